"""Makes the tokens that the settings ask for."""

import numpy as np

from segviewer.core.arrays import Bools
from segviewer.core.sources import Points
from segviewer.maps.catalog import Maps
from segviewer.settings.tokens import AnyTokens, Blobs, Pixels, Superpixels
from segviewer.tokens.blobs import find_blobs
from segviewer.tokens.glass import find_glass
from segviewer.tokens.sets import DOTS, PIXELS, Singles, Tokens
from segviewer.tokens.superpixels import find_superpixels
from segviewer.tokens.waterpixels import find_waterpixels


def dot_tokens(points: Points) -> Tokens:
    complete = np.isfinite(points.coordinates).all(axis=1)
    return Singles(DOTS, points.shape, np.asarray(complete))


def image_tokens(maps: Maps, settings: AnyTokens) -> tuple[Tokens, AnyTokens]:
    """Return the tokens, and the settings with "auto" resolved."""

    def noted() -> tuple[Tokens, AnyTokens]:
        tokens, resolved = build()
        if settings.omit_glass and settings.max_lightness is None:
            tokens.notes += _glass(maps)[1]
        return tokens, resolved

    def build() -> tuple[Tokens, AnyTokens]:
        mask = _included_pixels(maps, settings)
        match settings:
            case Pixels():
                return Singles(PIXELS, maps.image.shape, mask), settings
            case Superpixels(follow="learned"):
                return find_waterpixels(maps, mask, settings), settings
            case Superpixels():
                return find_superpixels(maps.appearance(), mask, settings), settings
            case Blobs():
                return find_blobs(maps, mask, settings)

    return maps.cached(settings.name, settings, noted)


def _glass(maps: Maps) -> tuple[Bools, tuple[str, ...]]:
    return maps.cached(
        "the glass", (), lambda: find_glass(maps.appearance(), maps.rgb, maps.image.mask)
    )


def _included_pixels(maps: Maps, settings: AnyTokens) -> Bools | None:
    tests = [] if maps.image.mask is None else [maps.image.mask]
    slack = 1e-3  # White's L* is 100 only to within rounding.
    if settings.max_lightness is not None:
        tests.append(maps.lightness()[0] <= settings.max_lightness + slack)
    elif settings.omit_glass:
        tests.append(~_glass(maps)[0])
    if settings.min_lightness is not None:
        tests.append(maps.lightness()[0] >= settings.min_lightness - slack)
    return np.logical_and.reduce(tests) if tests else None
