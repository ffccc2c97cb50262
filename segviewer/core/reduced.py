"""A small copy of an image, for a preview."""

import numpy as np

from segviewer.core.arrays import Bytes
from segviewer.core.cache import Cache
from segviewer.core.sources import Image


class Reduced(Image):
    """Every `stride`-th pixel of the `full` image, in which fine detail can still be measured."""

    __slots__ = "full", "stride"  # Which keeps them out of what `replace` hands to the constructor.
    full: Image
    stride: int

    def __init__(self, full: Image, stride: int, cache: Cache) -> None:
        def sampled() -> Image:
            arrays = {
                name: getattr(full, name) for name in ("pixels", "mask", "extra", "next_frame")
            }
            small = {
                name: a[::stride, ::stride].copy() for name, a in arrays.items() if a is not None
            }
            return full.replace(**small, strokes=None)

        small = cache.get((full.key, "reduced"), sampled)  # Its key lasts, and so do its stages.
        strokes = None if full.strokes is None else _thickened(full.strokes, stride, small.shape)
        vars(self).update(vars(small.replace(strokes=strokes)))
        object.__setattr__(self, "full", full)
        object.__setattr__(self, "stride", stride)


def _thickened(strokes: Bytes, stride: int, shape: tuple[int, int]) -> Bytes:
    """A stroke marks every cell that it touches, or a thin one would fall between the samples."""
    small = np.zeros(shape, np.uint8)
    rows, columns = np.unravel_index(np.flatnonzero(strokes != 0), strokes.shape)
    small[rows // stride, columns // stride] = strokes[rows, columns]
    return small
