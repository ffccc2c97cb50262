"""Remembers what a batch wrote, and from what, so that it can resume and spare others' files."""

import hashlib
import json
import shutil
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from segviewer.core.errors import Error
from segviewer.io.files import reading, write_json, writing

FOLDER = ".segviewer"


def file_digest(path: Path) -> str:
    with reading(path) as file, file.open("rb") as stream:
        return _stream_digest(stream)


def _stream_digest(stream: Any) -> str:
    stream.seek(0)
    return hashlib.file_digest(stream, "sha256").hexdigest()


def fingerprint(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()


@dataclass(frozen=True)
class Ledger:
    """An entry lists files in `out` with their digests. Each is a file, so workers share none."""

    out: Path
    overwrite: bool = False

    def recall(self, entry: str, made_from: str) -> Any:
        """Return what was noted with an entry, or None unless it is current and whole."""
        record = self._read(entry)
        if record.get("made_from") != made_from:
            return None
        is_whole = all(self._digest(name) == digest for name, digest in record["files"].items())
        return record["noted"] if is_whole else None

    def noted(self, entry: str) -> Any:
        return self._read(entry).get("noted")

    def claim(self, entry: str, names: Iterable[str]) -> list[str]:
        """Refuse names that hold someone else's file. Return the digests of what is there."""
        own, found = self._own(entry), []
        for name in names:
            if digest := self._digest(name):
                if digest not in own and not self.overwrite:
                    raise Error(
                        f"Cannot write {self.out / name}: it is not a batch's own file, or it was "
                        "edited since. Move it, or choose another folder"
                    )
                found.append(digest)
        return found

    def write(
        self,
        entry: str,
        files: Mapping[str, IO[bytes]],
        made_from: str = "",
        noted: object = None,
        protect: Iterable[Path] = (),
    ) -> None:
        """The entry goes first, and names old and new files, so a kill leaves none disowned."""
        record = {
            "made_from": made_from,
            "files": {name: _stream_digest(data) for name, data in files.items()},
            "earlier": sorted(set(self.claim(entry, files)) & self._own(entry)),
            "noted": noted,
        }
        write_json(record, self._path(entry))
        for name, data in files.items():
            with writing(self.out / name, protect) as stream:
                data.seek(0)
                shutil.copyfileobj(data, stream)

    def withdraw(self, entry: str, names: Iterable[str]) -> None:
        """Remove an entry's files, where they are still as they were written."""
        for name in names:
            if (self.out / name).is_file() and self._digest(name) in self._own(entry):
                (self.out / name).unlink()

    def _path(self, entry: str) -> Path:
        return self.out / FOLDER / f"{entry}.json"

    def _read(self, entry: str) -> dict[str, Any]:
        try:
            return dict(json.loads(self._path(entry).read_bytes()))
        except (OSError, ValueError, TypeError):
            return {}

    def _own(self, entry: str) -> set[str]:
        record = self._read(entry)
        return {*record.get("files", {}).values(), *record.get("earlier", ())}

    def _digest(self, name: str) -> str | None:
        path = self.out / name
        if not path.exists():
            return None
        return file_digest(path) if path.stat().st_size else "empty"
