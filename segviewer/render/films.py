"""Encodes the frames of an animation: GIF, WebP, PNG, MP4 or WebM."""

import io
import tempfile
from abc import ABC, abstractmethod
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

import cv2
import PIL.Image

from segviewer.core.arrays import Bytes
from segviewer.core.errors import Error
from segviewer.core.work import checkpoint

FILM_SUFFIXES = (".gif", ".webp", ".png", ".mp4", ".webm")
LEAST_FRAMES = 40
_CODECS = {".mp4": "mp4v", ".webm": "VP80"}  # Every OpenCV wheel with FFmpeg has these.
_LAST_FRAME_SECONDS = 2
_VIDEO_RATE, _PICTURE_RATE = 30, 20
_MOST_VIDEO_FRAMES, _MOST_PIXELS_HELD = 3600, 150_000_000


class Film(ABC):
    """Wants `count` frames of (height, width, 3) RGB, evenly spaced in time. The last is held."""

    count: int

    @abstractmethod
    def add(self, pixels: Bytes) -> None: ...

    @abstractmethod
    def finish(self) -> bytes: ...


def new_film(suffix: str, size: tuple[int, int], seconds: float) -> Film:
    """Return a film of (width, height) in the format of a file name's ending."""
    if suffix not in FILM_SUFFIXES:
        raise Error(f"an animation's name must end in {', '.join(FILM_SUFFIXES)}, not {suffix!r}")
    return _Video(suffix, size, seconds) if suffix in _CODECS else _Picture(suffix, size, seconds)


class _Picture(Film):
    """Pillow holds every frame at once, so a long or large film gets fewer a second."""

    def __init__(self, suffix: str, size: tuple[int, int], seconds: float) -> None:
        most = _MOST_PIXELS_HELD // (size[0] * size[1])
        self.count = max(LEAST_FRAMES, min(round(seconds * _PICTURE_RATE), most))
        # A GIF counts in hundredths of a second, and browsers slow down anything under two.
        self._milliseconds = 10 * max(2, round(100 * seconds / self.count))
        self._format, self._frames = suffix[1:], list[Future[PIL.Image.Image]]()
        self._helper = ThreadPoolExecutor(1)  # It picks a GIF's colours while the next is drawn.

    def add(self, pixels: Bytes) -> None:
        self._frames.append(self._helper.submit(self._frame, pixels))

    def _frame(self, pixels: Bytes) -> PIL.Image.Image:
        frame = PIL.Image.fromarray(pixels)
        is_gif = self._format == "gif"
        return frame.quantize(method=PIL.Image.Quantize.FASTOCTREE) if is_gif else frame

    def finish(self) -> bytes:
        checkpoint("Encoding the animation")
        stream, (first, *others) = io.BytesIO(), (frame.result() for frame in self._frames)
        durations = [self._milliseconds] * len(others) + [1000 * _LAST_FRAME_SECONDS]
        first.save(
            stream, self._format, save_all=True, append_images=others, duration=durations, loop=0
        )
        return stream.getvalue()


class _Video(Film):
    def __init__(self, suffix: str, size: tuple[int, int], seconds: float) -> None:
        self.count = max(LEAST_FRAMES, min(round(seconds * _VIDEO_RATE), _MOST_VIDEO_FRAMES))
        self._rate = max(1, min(round(self.count / seconds), 120))
        self._folder = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        self._file = Path(self._folder.name, f"film{suffix}")
        codec = cv2.VideoWriter.fourcc(*_CODECS[suffix])
        self._writer = cv2.VideoWriter(str(self._file), codec, self._rate, size)
        if not self._writer.isOpened():
            self._folder.cleanup()
            raise Error(f"This copy of OpenCV cannot write {suffix}. Choose another format.")

    def add(self, pixels: Bytes) -> None:
        self._last = cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR)
        self._writer.write(self._last)

    def finish(self) -> bytes:
        with self._folder:
            for _ in range(_LAST_FRAME_SECONDS * self._rate):
                self._writer.write(self._last)
            self._writer.release()
            return self._file.read_bytes()
