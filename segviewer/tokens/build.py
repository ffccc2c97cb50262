"""Makes the tokens that the settings ask for."""

import numpy as np

from segviewer.core.arrays import Bools
from segviewer.core.sources import Points
from segviewer.maps.catalog import Maps
from segviewer.settings.tokens import AnyTokens, Blobs, Pixels, Superpixels
from segviewer.tokens.blobs import background_contrast, find_blobs
from segviewer.tokens.sets import DOTS, PIXELS, Singles, Tokens
from segviewer.tokens.superpixels import find_superpixels


def dot_tokens(points: Points) -> Tokens:
    complete = np.isfinite(points.coordinates).all(axis=1)
    return Singles(DOTS, points.shape, np.asarray(complete))


def image_tokens(maps: Maps, settings: AnyTokens) -> tuple[Tokens, AnyTokens]:
    """Return the tokens, and the settings with "auto" resolved."""

    def build() -> tuple[Tokens, AnyTokens]:
        mask = _counted_pixels(maps, settings)
        match settings:
            case Pixels():
                return Singles(PIXELS, maps.image.shape, mask), settings
            case Superpixels():
                return find_superpixels(maps.appearance(), mask, settings), settings
            case Blobs():
                contrast = maps.cached(
                    "the background",
                    (),
                    lambda: background_contrast(maps.appearance(), maps.image.mask),
                )
                return find_blobs(*contrast, mask, settings)

    return maps.cached(settings.name, settings, build)


def _counted_pixels(maps: Maps, settings: AnyTokens) -> Bools | None:
    tests = [] if maps.image.mask is None else [maps.image.mask]
    slack = 1e-3  # White's L* is 100 only to within rounding.
    if settings.max_lightness is not None:
        tests.append(maps.lightness()[0] <= settings.max_lightness + slack)
    if settings.min_lightness is not None:
        tests.append(maps.lightness()[0] >= settings.min_lightness - slack)
    return np.logical_and.reduce(tests) if tests else None
