"""The surroundings feature: the mean colour around a pixel, close by and further out."""

from typing import TYPE_CHECKING, Annotated

from segviewer.settings.declaration import About
from segviewer.settings.feature import Feature

if TYPE_CHECKING:
    from segviewer.core.arrays import Floats
    from segviewer.features.scene import ImageScene
    from segviewer.maps.catalog import Maps

_REACHES = {"near": 0.15, "around": 1.0}  # Each blur's σ, in units of `surround_scale`.


class Surround(Feature):
    name, title, meaning = "surround", "Surroundings", "the mean colour near a pixel and around it"
    noise, sigma_slider = 1.0, (1, 60)
    suits_previews = False

    surround_scale: Annotated[
        float,
        About(
            "Surroundings' scale",
            "Radius (σ) of the wider mean. The closer one has 0.15 of it.",
            limits=(1, 1000),
            slider=(2, 64),
            unit="px",
        ),
    ] = 10

    def names(self, scene: "ImageScene") -> tuple[str, ...]:
        maps = scene.maps
        channels = [f"channel {number}" for number in maps.channel_numbers]
        own = ["L*", "a*", "b*"] if maps.rgb else ["grey"] if maps.is_grey else channels
        return tuple(f"{name} {reach}" for reach in _REACHES for name in own)

    def planes(self, maps: "Maps") -> "Floats":
        import numpy as np

        from segviewer.core.limits import check_memory
        from segviewer.core.work import map_chunks
        from segviewer.maps.levels import rows_per_chunk
        from segviewer.maps.texture import blur

        colors, mask = maps.appearance(), maps.image.mask
        check_memory(len(_REACHES) * colors.nbytes, "surroundings", "Use a smaller image.")
        means = np.empty((len(_REACHES), *colors.shape), np.float32)
        for planes, reach in zip(means, _REACHES.values(), strict=True):
            sigma = reach * self.surround_scale
            for plane, color in zip(planes, colors, strict=True):
                blur(color if mask is None else np.where(mask, color, 0), sigma, out=plane)
            if mask is not None:  # Left-out pixels have no say.
                planes /= np.maximum(blur(mask.astype(np.float32), sigma), 1e-6)
        # Nearly a logarithm, so that near less around is a contrast, the same in a dimmer image.
        amounts = means[:, slice(1 if maps.rgb else None)]

        def compress(start: int, stop: int) -> None:
            amounts[:, :, start:stop] = 20 * np.arcsinh(amounts[:, :, start:stop] / 2)

        map_chunks(compress, colors.shape[1], rows_per_chunk(colors[0]))
        return means.reshape(-1, *colors.shape[1:])
