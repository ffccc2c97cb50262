"""Finds DINOv2's weights: in a folder that the user names, or else from the Hugging Face hub."""

import hashlib
import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

from segviewer.core.errors import Cancelled, Error
from segviewer.core.work import checkpoint

MODEL = "facebook/dinov2-small"
REVISION = "ed25f3a31f01632728cabb09d1542f84ab7b0056"
FILE_NAME = "model.safetensors"
FILE_BYTES = 88_249_960
SHA256 = "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1"
FOLDER_VARIABLE = "SEGVIEWER_MODEL_FOLDER"

WHAT = f"DINOv2 small ({MODEL}, {FILE_BYTES / 1e6:.0f} MB)"
_BY_HAND = f"put that model's {FILE_NAME} in a folder, and name the folder in {FOLDER_VARIABLE}"
NOT_DOWNLOADED = (
    f"Learned features need {WHAT}, and this computer has no whole copy. Turn them on in the "
    f"window and agree to the download, or {_BY_HAND}."
)

# Set by a window. Its workers open other people's files, so they leave fetching to its question.
window_asks = threading.Event()
_terminal_asks = threading.Event()


@contextmanager
def asking_first() -> Iterator[None]:
    """For a command that runs a lesson or a workspace: fetch only if the user says yes."""
    _terminal_asks.set()
    try:
        yield
    finally:
        _terminal_asks.clear()


def _agrees() -> bool:
    if not sys.stdin.isatty():
        return False
    print(f"Learned features need {WHAT}. Download it? [y/N] ", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")


def weights_file() -> Path:
    """Return a whole copy of the weights. Only the first call on a computer needs a connection."""
    if folder := os.environ.get(FOLDER_VARIABLE):
        try:
            return file_in_folder(Path(folder).expanduser())
        except Error as error:
            raise Error(f"{error} Or unset {FOLDER_VARIABLE}, to have it fetched.") from None
    file = _downloaded_file()
    if file is not None and _is_whole(file):
        return file
    if window_asks.is_set() and threading.current_thread() is not threading.main_thread():
        raise Error(NOT_DOWNLOADED)
    if _terminal_asks.is_set() and not _agrees():
        raise Error(NOT_DOWNLOADED)
    why = "This is needed only once" if file is None else "The earlier copy is damaged"
    print(f"segviewer: fetching {WHAT} from the Hugging Face hub. {why}.", file=sys.stderr)
    return download()


def file_in_folder(folder: Path) -> Path:
    """Return the weights in a folder that the user named, once they prove to be the right ones."""
    file = folder / FILE_NAME
    if not _is_whole(file):
        fault = "is damaged, or is another model" if os.access(file, os.R_OK) else "cannot be read"
        raise Error(f"{file} {fault}. Copy it there from {MODEL} on the Hugging Face hub.")
    return file


def download(report: Callable[[int], None] = lambda received: None) -> Path:
    """Fetch the weights into the hub's cache, reporting the bytes so far. It can be cancelled."""
    from huggingface_hub import constants, hf_hub_download

    class Progress:
        """Stands in for the client's progress bar."""

        def __init__(self, **_: object) -> None:
            self.received = 0

        def __enter__(self) -> Self:
            return self

        def __exit__(self, *_: object) -> None:
            pass

        def update(self, count: int) -> None:
            checkpoint()
            self.received += count
            report(self.received)

    progress: Any = Progress
    constants.HF_HUB_DISABLE_TELEMETRY = True
    # A transfer by Xet cannot be cancelled from its progress bar.
    without_xet, constants.HF_HUB_DISABLE_XET = constants.HF_HUB_DISABLE_XET, True
    try:
        again = _downloaded_file() is not None
        found = hf_hub_download(
            MODEL,
            FILE_NAME,
            revision=REVISION,
            token=False,
            force_download=again,
            tqdm_class=progress,
        )
    except Cancelled:
        raise
    except Exception as error:  # The client lets through those of its HTTP library.
        raise Error(
            f"{WHAT} could not be fetched: {_cause(error)}. Check the connection and try again, "
            f"or {_BY_HAND}."
        ) from error
    finally:
        constants.HF_HUB_DISABLE_XET = without_xet
    if not _is_whole(Path(found)):
        raise Error(f"{WHAT} arrived damaged. Try again, or {_BY_HAND}.")
    return Path(found)


def _cause(error: BaseException) -> str:
    while error.__cause__ is not None:
        error = error.__cause__
    return (str(error) or type(error).__name__).splitlines()[0][:160].rstrip(".")


def _downloaded_file() -> Path | None:
    from huggingface_hub import try_to_load_from_cache

    found = try_to_load_from_cache(MODEL, FILE_NAME, revision=REVISION)
    return Path(found) if isinstance(found, str) else None


def _is_whole(file: Path) -> bool:
    try:
        with file.open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest() == SHA256
    except OSError:
        return False
