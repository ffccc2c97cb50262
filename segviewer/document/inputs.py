"""A source, described by the files and edits that it is made from."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from pydantic import Field

from segviewer.core.axes import Axes
from segviewer.core.calibration import PixelSize
from segviewer.core.corrections import Correction
from segviewer.core.resources import resource
from segviewer.document.dots import Dots
from segviewer.document.saved import Saved

Place = tuple[float, float]  # Row and column. A pixel's centre is at whole numbers.

_TAIL = 4096


class Picture(Saved):
    """One frame of a file, or of a sample. A pasted image or an array carries its own bytes."""

    path: str
    frame: int = Field(default=0, ge=0)
    pyramid_level: int = Field(default=0, ge=0)
    axes: Axes = "auto"
    checksum: str = ""
    origin: Literal["file", "sample", "pasted", "array"] = "file"
    png: str = Field(default="", repr=False)
    npz: str = Field(default="", repr=False)

    def __hash__(self) -> int:
        """Hashing all of a large array would stall the window. Its archive ends in checksums."""
        return hash((self.path, self.frame, self.checksum, self.png[-_TAIL:], self.npz[-_TAIL:]))

    @property
    def file(self) -> Path:
        return (
            resource("samples", Path(self.path).name)
            if self.origin == "sample"
            else Path(self.path)
        )

    def at_frame(self, frame: int) -> "Picture":
        return self.model_copy(update={"frame": frame})


class Stroke(Saved):
    """A brush stroke. `kind` is 1 for object, 2 for background, and 0 to erase."""

    kind: Literal[0, 1, 2]
    radius: float = Field(gt=0, le=10_000)
    places: tuple[Place, ...] = Field(min_length=1)


@dataclass(frozen=True)
class FrameCorrection(Correction):
    """A correction, and the frame of a stack or video that it belongs to."""

    frame: int = 0


class Inputs(Saved):
    """Either an image, with all that belongs to it, or dots."""

    image: Picture | None = None
    next_frame: Picture | None = None
    extra: Picture | None = None
    truth: Picture | None = None
    region: tuple[Place, ...] = ()
    strokes: tuple[Stroke, ...] = ()
    corrections: tuple[FrameCorrection, ...] = ()
    pixel_size: PixelSize | None = None  # As typed. It takes the place of the file's own.
    channel_names: tuple[str, ...] | None = None  # Likewise.
    dots: Dots = Field(default_factory=Dots)

    @property
    def pictures(self) -> dict[str, Picture]:
        return {role: picture for role, picture in self if isinstance(picture, Picture)}

    @property
    def frame_corrections(self) -> tuple[FrameCorrection, ...]:
        """The corrections of the frame that is open."""
        frame = self.image.frame if self.image else None
        return tuple(one for one in self.corrections if one.frame == frame)

    @property
    def files(self) -> list[Path]:
        return [picture.file for picture in self.pictures.values() if picture.origin != "pasted"]
