"""What a batch wrote, and from what, so that it can resume and spare other people's files.

A rerun is written apart, in the output folder's own layout, and takes the earlier run's place only
when it is whole.
"""

import errno
import hashlib
import json
import os
import shutil
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

from segviewer.core.errors import Error
from segviewer.io.files import check_writable, naming_target, reading

FOLDER = ".segviewer"


class OutputError(Error):
    """The output folder takes no more, which is no fault of one image and ends the run."""


class Kept(NamedTuple):
    """A current entry: the folder that its files are under, and what was noted with them."""

    root: Path
    noted: Any


def file_digest(path: Path) -> str:
    with reading(path) as file, file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def fingerprint(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()


def record_name(entry: str) -> str:
    return f"{FOLDER}/{entry}.json"


@dataclass(frozen=True)
class Ledger:
    """The records of a batch's files. Each entry is a file of its own, so workers share none.

    is_rerun: whether `out` holds a finished run. If not, files appear there as they are done.
    """

    out: Path
    overwrite: bool
    is_rerun: bool

    @property
    def pending(self) -> Path:
        return self.out / FOLDER / "pending"

    @property
    def _replaced(self) -> Path:
        return self.out / FOLDER / "replaced"

    def recall(self, entry: str, made_from: str) -> Kept | None:
        """Find an entry that is current and whole, from the earlier run or a stopped one."""
        for root in (self.out, self.pending):
            record = _read(root, entry)
            if record.get("made_from") == made_from and all(
                _digest(root / name) == digest for name, digest in record["files"].items()
            ):
                return Kept(root, record["noted"])
        return None

    def claim(self, entry: str, names: Iterable[str], protect: Sequence[Path] = ()) -> None:
        """Refuse names that hold someone else's file, or one that cannot be replaced."""
        for name in names:
            if (self.out / name).exists():
                check_writable(self.out / name, protect)
                if not (self.overwrite or self._owns(entry, name)):
                    raise Error(
                        f"Cannot write {self.out / name}: it is not a batch's own file, or it was "
                        "edited since. Move it, or choose another folder"
                    )

    def entries(self, ending: str) -> set[str]:
        """Return the entries with an ending whose first file is among the results."""
        names = (path.stem for path in (self.out / FOLDER).glob(f"*{ending}.json"))
        firsts = {name: next(iter(_read(self.out, name).get("files", ())), "") for name in names}
        return {name for name, file in firsts.items() if (self.out / file).is_file()}

    def stage(
        self,
        entry: str,
        files: Mapping[str, Iterable[bytes]],
        made_from: str = "",
        noted: object = None,
    ) -> Kept:
        """Write an entry's files apart from the results, each from its pieces."""
        digests = {name: self._write(name, pieces) for name, pieces in files.items()}
        record = {"made_from": made_from, "files": digests, "noted": noted}
        self._write(record_name(entry), [json.dumps(record).encode()])
        return Kept(self.pending, noted)

    def publish_early(self, entry: str, kept: Kept) -> Kept:
        """Move an entry into the results at once, if there is no finished run to spare."""
        if self.is_rerun or kept.root == self.out:
            return kept
        self._swap([entry], [])
        return kept._replace(root=self.out)

    def publish(self, staged: Sequence[str], failed: Sequence[str]) -> Path | None:
        """Put the staged entries in place of the earlier ones: all of them, or none.

        An image that has failed must not keep a result from other settings, nor lose its only one.
        If there is such a result, return the folder that now holds all that was replaced.
        """
        stale = [name for entry in failed for name in self._own_files(entry)]
        self._swap(staged, stale)
        shutil.rmtree(self.pending, ignore_errors=True)
        if not stale:
            shutil.rmtree(self._replaced, ignore_errors=True)
            return None
        shutil.rmtree(self._replaced / FOLDER, ignore_errors=True)
        folders = (self.out / f"earlier-{number}" for number in count(1))
        earlier = next(folder for folder in folders if not folder.exists())
        with _ending_the_run(earlier):
            return self._replaced.rename(earlier)

    def _swap(self, entries: Sequence[str], stale: Sequence[str]) -> None:
        """The last entry leaves first and arrives last, so a kill leaves nothing that looks whole.

        A record leaves after its files and arrives before them, so that none is ever disowned.
        """
        leaving: list[str] = []
        arriving: list[str] = []
        for entry in entries:
            names = list(_read(self.pending, entry)["files"])
            self.claim(entry, [name for name in names if not name.startswith(FOLDER)])
            arriving += [record_name(entry), *names]
            leaving += dict.fromkeys([record_name(entry), *names, *self._own_files(entry)])
        moves = [
            (self.out / name, self._replaced / name)
            for name in reversed([*stale, *leaving])
            if (self.out / name).exists()
        ]
        _move_all([*moves, *((self.pending / name, self.out / name) for name in arriving)])

    def _write(self, name: str, pieces: Iterable[bytes]) -> str:
        path, digest = self.pending / name, hashlib.sha256()
        with _ending_the_run(self.out / name):
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("wb") as stream:
                for piece in pieces:
                    stream.write(piece)
                    digest.update(piece)
                stream.flush()
                os.fsync(stream.fileno())
        return digest.hexdigest()

    def _owns(self, entry: str, name: str) -> bool:
        written = _read(self.out, entry).get("files", {})
        return name in written and _digest(self.out / name) == written[name]

    def _own_files(self, entry: str) -> list[str]:
        """Return an entry's files in the results that are still as they were written."""
        names = _read(self.out, entry).get("files", {})
        inside = (name for name in names if not Path(name).anchor and ".." not in Path(name).parts)
        return [name for name in inside if self._owns(entry, name)]


def _move_all(moves: Sequence[tuple[Path, Path]]) -> None:
    """Rename every file, or put back those that were renamed."""
    done = []
    try:
        for source, target in moves:
            with _ending_the_run(source if FOLDER in target.parts else target):
                target.parent.mkdir(parents=True, exist_ok=True)
                source.replace(target)
            done.append((source, target))
    except BaseException:
        for source, target in reversed(done):
            with _ending_the_run(source):
                target.replace(source)
        raise


@contextmanager
def _ending_the_run(target: Path) -> Iterator[None]:
    try:
        with naming_target(target):
            yield
    except Error as error:
        if getattr(error.__cause__, "errno", None) == errno.ENAMETOOLONG:
            raise
        raise OutputError(str(error)) from error


def _read(root: Path, entry: str) -> dict[str, Any]:
    try:
        return dict(json.loads((root / record_name(entry)).read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}


def _digest(path: Path) -> str | None:
    return file_digest(path) if path.is_file() and path.stat().st_size else None
