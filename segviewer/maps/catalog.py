"""All the maps of one image, each made when first asked for and then cached."""

from collections.abc import Callable, Hashable
from typing import TypeVar

import numpy as np

from segviewer.core.arrays import Floats
from segviewer.core.cache import Cache
from segviewer.core.errors import Error
from segviewer.core.limits import check_memory
from segviewer.core.reduced import Reduced
from segviewer.core.sources import Image
from segviewer.core.work import checkpoint
from segviewer.maps import color
from segviewer.maps.contours import contour_plane
from segviewer.maps.cues import cue_planes, filled, resized
from segviewer.maps.flow import flow_planes
from segviewer.maps.levels import channel_numbers, channel_planes, is_rgb, levelled
from segviewer.maps.weights import fitted_weights
from segviewer.settings.levels import Levels

T = TypeVar("T")


class Maps:
    """The maps of one image, under its levels.

    Each method returns planes (values, rows, columns), which callers must not change.
    """

    def __init__(self, image: Image, levels: Levels, cache: Cache) -> None:
        self.image = image
        self.cache, self._asked_levels = cache, levels
        found = cache.get((image.key, "levels", levels), lambda: levelled(image, levels))
        self._pixels, self.levels, self.notes = found.pixels, found.levels, found.notes
        self.rgb = is_rgb(image, levels)
        self.key = image.key, self.levels
        self.channel_numbers = channel_numbers(image, levels)
        self.is_grey = image.channel_count == 1 or (
            image.rgb and not self.rgb and not levels.channels
        )

    def cached(self, what: str, settings: Hashable, compute: Callable[[], T]) -> T:
        def announced() -> T:
            checkpoint(f"Computing {what}")
            return compute()

        return self.cache.get((self.key, what, settings), announced)

    def in_full_detail(self) -> tuple["Maps", int]:
        """Return the maps of the image that this one samples, and how far apart the samples are."""
        if not isinstance(self.image, Reduced):
            return self, 1
        return Maps(self.image.full, self._asked_levels, self.cache), self.image.stride

    def channels(self) -> Floats:
        self.check_room(len(self.channel_numbers), "the channels", "Choose fewer channels")
        return self.cached("channels", (), lambda: channel_planes(self._pixels, self.levels))

    def appearance(self) -> Floats:
        """Lab for an RGB image, and its own channels for any other."""
        if not self.rgb:
            return self.channels()
        return self.cached("Lab", (), lambda: color.lab_planes(self._pixels, self.levels))

    def luv(self) -> Floats:
        return self._converted("Luv", color.luv_planes)

    def hsv(self) -> Floats:
        return self._converted("HSV", color.hsv_planes)

    def stains(self) -> Floats:
        return self._converted("stain amounts", color.stain_planes)

    def _converted(self, what: str, convert: Callable[[Floats], Floats]) -> Floats:
        self.check_room(3, what, "Use Lab")
        return self.cached(
            what, (), lambda: color.converted_planes(self._pixels, self.levels, convert)
        )

    def lightness(self) -> Floats:
        if self.rgb or len(self.channel_numbers) == 1:
            return self.appearance()[:1]
        return self.cached("lightness", (), lambda: np.asarray(self.channels().mean(axis=0))[None])

    def contours(self) -> Floats:
        """Edge strength from 0 to 1, and 0 where pixels are left out."""

        def enlarge() -> Floats:
            strength = resized(self.working_contours()[0], self.image.shape).clip(0, 1)
            return (strength if self.image.mask is None else strength * self.image.mask)[None]

        return self.cached("edge strength", (), enlarge)

    def working_contours(self) -> Floats:
        """Edge strength as it is measured: at the size of the cues."""
        return self.cached(
            "contours", (), lambda: contour_plane(self.cues(), fitted_weights("contours"))[None]
        )

    def cues(self) -> Floats:
        """Lightness, colour and texture as histogram bins, on a copy of bounded size."""
        return self.cached(
            "contour cues", (), lambda: cue_planes(self.appearance(), self.rgb, self.image.mask)
        )

    def flow(self) -> Floats:
        if self.image.next_frame is None:
            raise Error("motion needs a next frame, and this image has none")
        self.check_room(10, "motion")
        full, stride = self.in_full_detail()
        return self.cached("motion", (), lambda: full._flow(stride))

    def _flow(self, stride: int) -> Floats:
        assert self.image.next_frame is not None
        following = Image(self.image.next_frame, mask=self.image.mask)
        if following.channel_count != self.image.channel_count:
            raise Error(
                f"the next frame has {following.channel_count} channels, but the image has "
                f"{self.image.channel_count}"
            )
        # Frames of one type share their levels, so that equal values stay equal.
        same_type = following.pixels.dtype == self.image.pixels.dtype
        levels = self.levels if same_type else self.levels.replace(black="auto", white="auto")
        second = Maps(following.replace(rgb=self.image.rgb), levels, Cache())
        return flow_planes(self.filled_lightness(), second.filled_lightness(), stride)

    def filled_lightness(self) -> Floats:
        """Lightness for filters: left-out pixels copy the nearest included one, to have no say."""
        lightness: Floats = self.lightness()[0]
        mask = self.image.mask
        if mask is None or not mask.any():
            return lightness
        return self.cached("the left-out pixels", (), lambda: filled(lightness, mask))

    def check_room(self, planes: int, what: str, way_out: str = "Turn it off") -> None:
        rows, columns = self.image.shape
        check_memory(4 * planes * rows * columns, what, f"{way_out}, or use a smaller image.")
