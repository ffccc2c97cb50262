"""Reading that names the file in every error, and writing that never leaves half a file."""

import json
import os
import re
import secrets
import shutil
import time
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO, TypeAlias

from segviewer.core.errors import Cancelled, Error

FilePath: TypeAlias = str | os.PathLike[str]

_ABANDONED_SECONDS = 3600


@contextmanager
def reading(path: FilePath) -> Iterator[Path]:
    """Turn whatever goes wrong inside into an `Error` that names the file and the cause."""
    file = Path(path)
    try:
        if file.is_dir():
            raise Error("it is a folder, not a file")
        if file.stat().st_size == 0:
            raise Error("the file is empty")
        yield file
    except Cancelled:
        raise
    except Error as error:
        raise Error(f"Cannot open {file}: {error}") from error
    except Exception as error:  # Decoders raise all sorts for a damaged file.
        cause = getattr(error, "strerror", None) or f"it is damaged or truncated ({error})"
        raise Error(f"Cannot open {file}: {cause}") from error


@contextmanager
def writing(path: FilePath, protect: Iterable[FilePath] = ()) -> Iterator[BinaryIO]:
    """Write beside `path`, and take its place once whole. Never replace a file in `protect`."""
    check_writable(path, protect)
    with naming_target(path):
        target = Path(path).resolve()
        prefix = f".segviewer-{zlib.crc32(os.fsencode(target.name)):08x}-"
        _remove_abandoned_parts(target.parent, prefix)
        part = target.with_name(f"{prefix}{secrets.token_hex(4)}.part")
        try:
            with part.open("x+b") as stream:
                yield stream
                stream.flush()
                os.fsync(stream.fileno())
            if target.exists():
                shutil.copymode(target, part)
            part.replace(target)
        finally:
            part.unlink(missing_ok=True)


def check_writable(path: FilePath, protect: Iterable[FilePath] = ()) -> None:
    """Refuse a target that must not, or cannot, be replaced. Call it before any long work."""
    target = Path(path)
    with naming_target(path):
        if not target.exists():
            target.resolve().parent.stat()
            return
        if any(same_file(target, original) for original in protect):
            raise Error(f"Cannot write {path}: it is one of the inputs")
        if not target.is_file():
            raise Error(f"Cannot write {path}: it is a folder or a device")
        # Renaming over a file asks only for its folder's permission.
        if not (target.stat().st_mode & 0o222 and os.access(target, os.W_OK)):
            raise Error(f"Cannot write {path}: it is write-protected")
        target.open("r+b").close()  # Windows refuses while a spreadsheet has it open.


@contextmanager
def naming_target(path: FilePath) -> Iterator[None]:
    """Turn the system's refusal to write into an `Error` that names the file and the cause."""
    try:
        yield
    except OSError as error:
        cause = error.strerror or str(error)
        if isinstance(error, PermissionError) and os.path.isfile(path):  # noqa: PTH113
            cause += ". If another program, such as a spreadsheet, has it open, close it there"
        raise Error(f"Cannot write {path}: {cause}") from error


def _remove_abandoned_parts(folder: Path, prefix: str) -> None:
    """A kill leaves a part file. Those of this target go now, and those of others once old."""
    for part in folder.glob(".segviewer-*.part"):
        with suppress(OSError):
            age = time.time() - part.stat().st_mtime
            if part.name.startswith(prefix) or age > _ABANDONED_SECONDS:
                part.unlink()


def write_bytes(content: bytes, path: FilePath, protect: Iterable[FilePath] = ()) -> None:
    with writing(path, protect) as stream:
        stream.write(content)


def same_file(first: FilePath, second: FilePath) -> bool:
    return Path(first).exists() and Path(second).exists() and Path(first).samefile(second)


def load_json(file: Path) -> Any:
    try:
        return json.loads(file.read_bytes(), object_pairs_hook=_without_repeats)
    except json.JSONDecodeError as error:
        raise Error(f"it is not valid JSON: {error}") from error
    except UnicodeDecodeError as error:
        raise Error("it is not a JSON text file in UTF-8") from error


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    content = dict(pairs)
    if len(content) < len(pairs):
        repeated = Counter(name for name, _ in pairs).most_common(1)[0][0]
        raise Error(f'"{repeated}" is given twice')
    return content


def write_json(content: object, path: FilePath, protect: Iterable[FilePath] = ()) -> None:
    text = json.dumps(content, indent=2, allow_nan=False)
    # Lists of numbers go on one line.
    text = re.sub(r"\[\n[-+\d\s.,e]+\]", lambda found: json.dumps(json.loads(found[0])), text)
    write_bytes(f"{text}\n".encode(), path, protect)


def natural_order(path: Path) -> list[str | int]:
    """A sort key under which "tile2" comes before "tile10"."""
    parts = re.split(r"(\d+)", path.name.casefold())
    return [int(part) if index % 2 else part for index, part in enumerate(parts)]
