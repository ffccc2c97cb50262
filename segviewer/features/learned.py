"""The learned feature: the principal components of DINOv2's descriptors."""

import base64
from functools import lru_cache
from typing import TYPE_CHECKING, Annotated, Self

from pydantic import AfterValidator, Field

from segviewer.settings.declaration import About
from segviewer.settings.feature import Feature

if TYPE_CHECKING:
    from collections.abc import Iterable

    from segviewer.features.measured import Measured
    from segviewer.features.scene import ImageScene

MOST_COMPONENTS = 16
_BASIS_BYTES = 2 * 384 * (1 + MOST_COMPONENTS)  # The mean and each axis, in half precision.


@lru_cache(maxsize=8)  # Every copy of the settings is checked anew.
def _checked_basis(text: str) -> str:
    if text != "auto":
        packed = base64.b64decode(text, validate=True)
        # A unit vector's values are under 2, and so have this bit clear. Infinity and NaN do not.
        if len(packed) != _BASIS_BYTES or any(high & 0x40 for high in packed[1::2]):
            raise ValueError
    return text


class Learned(Feature):
    name, title, meaning = "learned", "Learned", "what a network, DINOv2, sees at a place"
    noise, sigma_slider = 1.0, (0.5, 100)
    suits_previews, tells_kinds = False, True

    components: Annotated[
        int,
        About(
            "Components",
            "How many principal components of the network's 384 values are axes.",
            limits=(1, MOST_COMPONENTS),
            searched=False,
        ),
    ] = 8
    learned_basis: Annotated[str, AfterValidator(_checked_basis)] = Field(
        default="auto", description='"auto", or the components that a result or a batch saved'
    )

    def names(self, scene: "ImageScene") -> tuple[str, ...]:
        return tuple(f"learned {index + 1}" for index in range(self.components))

    def measure(self, scene: "ImageScene") -> "Measured":
        from segviewer.maps.learned.components import Components
        from segviewer.maps.learned.planes import full_size_components, region_components

        resolved = self.shared_by([scene])
        basis = Components.from_text(resolved.learned_basis).first(self.components)
        maps, tokens = scene.maps, scene.tokens
        if tokens.kind.on_grid:
            return scene.pooled(resolved, lambda: full_size_components(maps, basis))
        return scene.of_tokens(
            resolved, lambda: region_components(maps, basis, tokens.token_map, tokens.count)
        )

    def shared_by(self, scenes: "Iterable[ImageScene]") -> Self:
        from segviewer.maps.learned.planes import shared_components

        if self.learned_basis != "auto":
            return self
        basis = shared_components((scene.maps for scene in scenes), MOST_COMPONENTS)
        return self.replace(learned_basis=basis.as_text())
