"""Turns an image file or a table of points into Inputs."""

from pathlib import Path

from segviewer.core.axes import Axes
from segviewer.core.cache import Cache
from segviewer.core.errors import Error
from segviewer.document.dots import Dots
from segviewer.document.inputs import Inputs
from segviewer.io.decoded import Undecided
from segviewer.io.files import FilePath
from segviewer.io.inputs import file_picture, load_picture, load_source
from segviewer.io.points import POINT_SUFFIXES, read_points


def open_inputs(
    path: FilePath,
    cache: Cache,
    frame: int = 0,
    next_frame: FilePath | None = None,
    extra: FilePath | None = None,
    *,
    pyramid_level: int = 0,
    axes: Axes = "auto",
    may_guess: bool = False,
) -> Inputs:
    """With `may_guess`, a file that needs a choice of level or axes opens with the likeliest.

    That is for the window, which shows the picture and the choice.
    """
    if Path(path).suffix.lower() in POINT_SUFFIXES:
        if frame or next_frame or extra or pyramid_level or axes != "auto":
            raise Error("frames, levels, axes and extra files are for images, not points")
        return Inputs(dots=Dots(read_points(path)))
    if min(frame, pyramid_level) < 0:
        raise Error(f"frames and levels count from 0, not {min(frame, pyramid_level)}")
    picture = file_picture(path, frame).replace(pyramid_level=pyramid_level, axes=axes)
    try:
        load_picture(picture, cache)
    except Error as error:
        if not (may_guess and isinstance(error.__cause__, Undecided)):
            raise
        picture = picture.replace(**error.__cause__.likeliest)
    inputs = at_frame(Inputs(image=picture), frame, cache)
    return inputs.replace(
        next_frame=file_picture(next_frame) if next_frame else inputs.next_frame,
        extra=file_picture(extra) if extra else None,
    )


def reread(before: Inputs, after: Inputs, cache: Cache) -> Inputs:
    """Return `after`, once it loads. At another level or axes, what was drawn no longer fits."""
    assert before.image is not None and after.image is not None
    if after.image != before.image:
        if before.strokes or before.region or before.corrections:
            raise Error(
                "Clear the strokes, region and corrections before changing the level or the axes."
            )
        frame = before.image.frame if after.image.axes == before.image.axes else 0
        fresh = Inputs(
            image=after.image, pixel_size=after.pixel_size, channel_names=after.channel_names
        )
        after = at_frame(fresh, frame, cache)
    load_source(after, cache)
    return after


def at_frame(inputs: Inputs, frame: int, cache: Cache) -> Inputs:
    """Move to a frame. In a stack or video, the frame after it becomes the next frame."""
    assert inputs.image is not None
    picture = inputs.image.at_frame(frame)
    image, frame_count, *_ = load_picture(picture, cache)
    if inputs.next_frame and inputs.next_frame.path != picture.path:
        return inputs.replace(image=picture)
    following = picture.at_frame(frame + 1) if frame + 1 < frame_count else None
    try:
        if following and load_picture(following, cache).image.pixels.shape != image.pixels.shape:
            following = None
    except Error:  # Videos often claim a frame or two more than they hold.
        following = None
    return inputs.replace(image=picture, next_frame=following)
