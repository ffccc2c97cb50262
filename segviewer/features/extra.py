"""The user's own features, which come with the image."""

from typing import TYPE_CHECKING

from segviewer.settings.declaration import Obstacles
from segviewer.settings.feature import Feature

if TYPE_CHECKING:
    from segviewer.core.sources import Image
    from segviewer.features.measured import Measured
    from segviewer.features.scene import ImageScene
    from segviewer.settings.whole import Settings


class Extra(Feature):
    name, title, meaning = "extra", "Own features", "the image's extra features"

    def names(self, scene: "ImageScene") -> tuple[str, ...]:
        count = 0 if scene.source.extra is None else scene.source.extra.shape[2]
        return tuple(f"extra {index + 1}" for index in range(count))

    def obstacles(self, image: "Image", settings: "Settings") -> Obstacles:
        if image.extra is None:
            return {(self.name, None): "this image has no extra features"}
        return {}

    def measure(self, scene: "ImageScene") -> "Measured":
        from segviewer.features.scene import users_values

        extra = scene.source.extra
        assert extra is not None
        return scene.cache.get(
            (scene.key, self), lambda: users_values(extra.transpose(2, 0, 1), scene.tokens, "extra")
        )
