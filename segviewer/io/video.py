"""Video through OpenCV, with frames found by their timestamps.

OpenCV's own frame numbers assume a constant rate and a stated length. Recordings from phones,
screens and browsers often have neither.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path

import cv2

from segviewer.core.errors import Error
from segviewer.core.limits import check_pixel_count
from segviewer.core.work import checkpoint
from segviewer.io.decoded import Decoded, check_frame

_NEAR_START = 30  # Frames that are quicker to decode than to seek past.


def decode_video(file: Path, frame: int) -> Decoded:
    status = file.stat()
    version = status.st_size, status.st_mtime_ns, status.st_ctime_ns
    times, can_seek = _frame_times(file.resolve(), version)
    check_frame(frame, len(times))
    with _at_frame(file, frame, times[frame] if can_seek else None) as video:
        found, samples = video.retrieve() if video else (False, None)
    if not found or samples is None:
        raise Error(f"frame {frame} is damaged or missing")
    return Decoded(samples[..., ::-1], "rgb", len(times))


@lru_cache(maxsize=8)
def _frame_times(file: Path, version: object) -> tuple[list[float], bool]:
    """Return each frame's time in milliseconds, and whether those times tell frames apart.

    `version` keeps a changed file out of the cache.
    """
    with _opened(file, as_packets=True) as video:
        times = sorted(_times(video))
    can_seek = len(set(times)) == len(times)
    # Listing packets is quick, and right if decoding the end confirms it. A trimmed clip has more.
    if len(times) > _NEAR_START and can_seek:
        with _opened(file) as video:
            if _seek(video, times[-1]) and not video.grab():
                return times, True
    with _opened(file) as video:
        times = list(_times(video))
    return times, can_seek and len(set(times)) == len(times)


@contextmanager
def _at_frame(file: Path, frame: int, time: float | None) -> Iterator[cv2.VideoCapture | None]:
    if frame > _NEAR_START and time is not None:
        with _opened(file) as video:
            if _seek(video, time):
                yield video
                return
    with _opened(file) as video:
        yield video if any(index == frame for index, _ in enumerate(_times(video))) else None


def _seek(video: cv2.VideoCapture, time: float) -> bool:
    """Grab the frame at `time`. A seek can overshoot, so each try aims further before it."""
    margin = 100.0
    while True:
        video.set(cv2.CAP_PROP_POS_MSEC, max(time - margin, 0))
        first = next(_times(video), None)
        if first is not None and first <= time:
            return first == time or next((t for t in _times(video) if t >= time), None) == time
        if margin >= time:
            return False
        margin *= 4


def _times(video: cv2.VideoCapture) -> Iterator[float]:
    while video.grab():
        checkpoint()
        yield round(video.get(cv2.CAP_PROP_POS_MSEC), 3)


@contextmanager
def _opened(file: Path, as_packets: bool = False) -> Iterator[cv2.VideoCapture]:
    options = [cv2.CAP_PROP_FORMAT, -1] if as_packets else []
    video = cv2.VideoCapture(str(file.resolve()), cv2.CAP_FFMPEG, options)
    try:
        if not video.isOpened():
            raise Error("it is not a video that can be decoded, or it is damaged")
        size = video.get(cv2.CAP_PROP_FRAME_HEIGHT), video.get(cv2.CAP_PROP_FRAME_WIDTH)
        check_pixel_count(int(size[0]), int(size[1]))
        yield video
    finally:
        video.release()
