"""A quick first answer for a large image, from a reduced copy."""

import numpy as np

from segviewer.core.cache import Cache
from segviewer.core.errors import Error
from segviewer.core.reduced import Reduced
from segviewer.core.sources import Image, Source
from segviewer.methods.steps import Step
from segviewer.pipeline import run
from segviewer.settings.parts import parameters_in_force, value_of, with_values
from segviewer.settings.whole import Settings

_LARGE = 1_500_000
_PREVIEW_PIXELS = 130_000


def preview(source: Source, settings: Settings, cache: Cache) -> tuple[Step, int] | None:
    """Return the last step of a run on every n-th pixel, and n. None if that would not help."""
    if not isinstance(source, Image) or source.pixels[..., 0].size < _LARGE:
        return None
    features = settings.features
    in_pixels = features.position and (
        vars(features.scales)["position"] != "auto" or settings.method.places
    )
    suited = all(features.feature(name).suits_previews for name in features.weights)
    if in_pixels or not suited:
        return None  # These would come out quite differently at another size.
    stride = int(np.ceil(np.sqrt(source.pixels[..., 0].size / _PREVIEW_PIXELS)))

    try:
        *_, last = run(Reduced(source, stride, cache), _shrunk(settings, stride), cache)
    except Error:  # The full run will say what is wrong, in the user's own numbers.
        return None
    return last, stride


def _shrunk(settings: Settings, stride: int) -> Settings:
    """Scale every length and area, but keep each large enough to mean something."""
    changes: dict[str, float] = {}
    for name, parameter in parameters_in_force(settings).items():
        value = value_of(settings, name)
        if parameter.about.unit == "px" and isinstance(value, int | float):
            is_area = parameter.kind is int
            changes[name] = (
                max(2, value // stride**2) if is_area else max(min(value, 1.5), value / stride)
            )
    return with_values(settings, changes)
