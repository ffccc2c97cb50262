"""Reading that names the file in every error, and writing that never leaves half a file."""

import json
import os
import re
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO, TypeAlias

from segviewer.core.errors import Cancelled, Error

FilePath: TypeAlias = str | os.PathLike[str]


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
    target = Path(path).resolve()
    temporary = target.with_name(f".{secrets.token_hex(6)}.part")
    try:
        if any(same_file(target, original) for original in protect):
            raise Error(f"Cannot write {path}: it is one of the inputs")
        try:
            with temporary.open("x+b") as stream:
                yield stream
                stream.flush()
                os.fsync(stream.fileno())
            if target.exists():
                if not target.is_file():
                    raise Error(f"Cannot write {path}: it is a folder or a device")
                shutil.copymode(target, temporary)
            temporary.replace(target)
        finally:
            temporary.unlink(missing_ok=True)
    except OSError as error:
        raise Error(f"Cannot write {path}: {error.strerror or error}") from error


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
    names = [name for name, _ in pairs]
    if repeated := [name for name in names if names.count(name) > 1]:
        raise Error(f'"{repeated[0]}" is given twice')
    return dict(pairs)


def write_json(content: object, path: FilePath, protect: Iterable[FilePath] = ()) -> None:
    text = json.dumps(content, indent=2, allow_nan=False)
    # Lists of numbers go on one line.
    text = re.sub(r"\[\n[-+\d\s.,e]+\]", lambda found: json.dumps(json.loads(found[0])), text)
    write_bytes(f"{text}\n".encode(), path, protect)


def natural_order(path: Path) -> list[str | int]:
    """A sort key under which "tile2" comes before "tile10"."""
    parts = re.split(r"(\d+)", path.name.casefold())
    return [int(part) if index % 2 else part for index, part in enumerate(parts)]
