"""What the images of a set have in common: black and white levels, features' axes, and centres."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import NamedTuple, TypeAlias

import numpy as np

from segviewer.core.arrays import Doubles, rounded, sample_indices
from segviewer.core.cache import Cache
from segviewer.core.errors import Error
from segviewer.core.sources import Image
from segviewer.features.obstacles import refuse_obstacles, without_obstacles
from segviewer.features.scene import ImageScene, build_scene
from segviewer.features.space import build_space
from segviewer.maps.levels import resolve_levels
from segviewer.settings.features import Scales
from segviewer.settings.levels import Levels
from segviewer.settings.whole import Settings

SAMPLED_TOKENS = 200_000  # From the whole set, however many images it has.
SAMPLED_IMAGES = 24

# By type of pixel: an 8-bit file would be black at the levels of 16-bit ones.
SharedLevels: TypeAlias = Mapping[str, Levels]


class TokenSample(NamedTuple):
    """Some of one image's tokens, (tokens, features) in the features' own units."""

    names: tuple[str, ...]
    values: Doubles
    factors: Doubles
    scales: Scales


def own_levels(image: Image, levels: Levels) -> tuple[str, Levels]:
    own = resolve_levels(image, levels)
    # With no mean, a dim image of the set is never taken for a bright one at a lesser depth.
    return image.pixels.dtype.name, own.replace(made_for=own.made_for and (*own.made_for[:2], None))


def widest_levels(each: Iterable[tuple[str, Levels]]) -> SharedLevels:
    by_type = defaultdict(list)
    for pixel_type, levels in each:
        by_type[pixel_type].append(levels)
    # A blank tile among colour ones is in colour too.
    has_color = any(levels.grey_as_rgb for found in by_type.values() for levels in found)
    shared = {}
    for pixel_type, found in by_type.items():
        widest = max(found, key=lambda levels: float(levels.white))
        black = min(float(levels.black) for levels in found)
        shared[pixel_type] = widest.replace(black=black, grey_as_rgb=has_color)
    return shared


def for_image(settings: Settings, levels: SharedLevels, image: Image) -> Settings:
    return settings.replace(levels=levels.get(image.pixels.dtype.name, settings.levels))


def with_levels(settings: Settings, levels: SharedLevels) -> Settings:
    """Put the shared levels into the settings, unless they differ by type of pixel."""
    found = set(levels.values())
    return settings.replace(levels=found.pop()) if len(found) == 1 else settings


def with_shared_features(
    settings: Settings, read: Callable[[int], Image], count: int, cache: Callable[[], Cache] = Cache
) -> Settings:
    """Give each feature axes that mean the same in all of `count` images, from a few of them."""

    def scenes() -> Iterator[ImageScene]:
        for index in sample_indices(count, SAMPLED_IMAGES):
            try:
                scene = ImageScene(read(index), settings, cache())
            except Error:  # It is reported when its own turn comes.
                continue
            yield scene

    features = settings.features
    for name in features.weights:
        features = features.with_feature(features.feature(name).shared_by(scenes()))
    return settings.replace(features=features)


def thawed(settings: Settings) -> Settings:
    """Undo `fitted`, so that the model is fitted afresh."""
    if not (settings.method.is_fitted and settings.method.can_be_fitted):
        return settings
    return settings.replace(method=settings.method.without_places(), classes=())


def sharing_obstacle(settings: Settings) -> str | None:
    """Say why a label could not mean the same in every image."""
    if not (settings.method.can_be_fitted or settings.method.is_fitted):
        return f"{settings.method.title} has no centres or other model to share"
    return "merging numbers each image's segments afresh" if settings.chosen_merging else None


def shared_label_count(settings: Settings) -> int:
    """Return how many labels mean the same in every image: all of them, or none."""
    is_shared = settings.method.is_fitted and not sharing_obstacle(settings)
    return settings.method.label_count if is_shared else 0


def shares_centers(settings: Settings, wanted: bool | None) -> bool:
    """None stands for the default: share wherever it is possible."""
    obstacle = sharing_obstacle(settings)
    if wanted and obstacle:
        raise Error(f"centres cannot be shared: {obstacle}")
    return not obstacle and wanted is not False


def sample_tokens(image: Image, settings: Settings, images: int, cache: Cache) -> TokenSample:
    """Take this image's share of the tokens that centres are fitted to."""
    if without_obstacles(image, settings) != settings:  # It may be a blank tile of a colour slide.
        settings = settings.replace(levels=settings.levels.replace(grey_as_rgb=True))
    refuse_obstacles(image, settings)
    space = build_space(build_scene(image, settings, cache), settings.features)
    chosen = sample_indices(space.tokens.count, max(1, SAMPLED_TOKENS // images))
    values = space.unweighted(space.planes[:, chosen].T)
    # Channels match by their place, whatever each file calls them.
    places = {name: f"channel {at + 1}" for at, name in enumerate(image.channel_names or ())}
    names = tuple(places.get(name, name) for name in space.names)
    return TokenSample(names, values, space.factors, space.features.scales)


def fitted(settings: Settings, samples: list[TokenSample]) -> Settings:
    """Return settings with frozen centres and scales, fitted to all the samples together."""
    samples = [sample for sample in samples if len(sample.values)]
    if not samples:
        raise Error("no image has any tokens to fit centres to")
    # A lone grey image among colour ones fails later, on its own.
    names = Counter(sample.names for sample in samples).most_common(1)[0][0]
    samples = [sample for sample in samples if sample.names == names]
    factors = np.median([sample.factors for sample in samples], axis=0)
    scales = {
        name: rounded(float(np.median([vars(sample.scales)[name] for sample in samples])))
        for name, scale in samples[0].scales
        if scale != vars(settings.features.scales)[name]
    }
    values = np.concatenate([sample.values for sample in samples])
    return settings.replace(
        method=settings.method.fitted_to(values, factors),
        features=settings.features.replace(scales=settings.features.scales.replace(**scales)),
    )
