"""Turns an image file or a table of points into Inputs."""

from pathlib import Path

from segviewer.core.cache import Cache
from segviewer.core.errors import Error
from segviewer.document.dots import Dots
from segviewer.document.inputs import Inputs
from segviewer.io.files import FilePath
from segviewer.io.inputs import file_picture, load_picture
from segviewer.io.points import POINT_SUFFIXES, read_points


def open_inputs(
    path: FilePath,
    cache: Cache,
    frame: int = 0,
    next_frame: FilePath | None = None,
    extra: FilePath | None = None,
) -> Inputs:
    if Path(path).suffix.lower() in POINT_SUFFIXES:
        return Inputs(dots=Dots(read_points(path)))
    if frame < 0:
        raise Error(f"frame must be 0 or more, not {frame}")
    inputs = at_frame(Inputs(image=file_picture(path)), frame, cache)
    return inputs.replace(
        next_frame=file_picture(next_frame) if next_frame else inputs.next_frame,
        extra=file_picture(extra) if extra else None,
    )


def at_frame(inputs: Inputs, frame: int, cache: Cache) -> Inputs:
    """Move to a frame. In a stack or video, the frame after it becomes the next frame."""
    assert inputs.image is not None
    picture = inputs.image.at_frame(frame)
    image, frame_count = load_picture(picture, cache)
    if inputs.next_frame and inputs.next_frame.path != picture.path:
        return inputs.replace(image=picture)
    following = picture.at_frame(frame + 1) if frame + 1 < frame_count else None
    try:
        if following and load_picture(following, cache).image.pixels.shape != image.pixels.shape:
            following = None
    except Error:  # Videos often claim a frame or two more than they hold.
        following = None
    return inputs.replace(image=picture, next_frame=following)
