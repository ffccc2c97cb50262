"""Teaches classes from the strokes or masks of some images."""

from __future__ import annotations  # So that help() shows the aliases by name.

import hashlib
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from segviewer.api import SourceLike, as_source
from segviewer.batches import sharing
from segviewer.core.arrays import Array, Bytes
from segviewer.core.cache import Cache
from segviewer.core.errors import Error
from segviewer.core.sources import Image
from segviewer.core.text import quantity, size_text
from segviewer.core.work import checkpoint
from segviewer.evaluation.conventions import as_meant
from segviewer.evaluation.truths import truth_kind
from segviewer.features.obstacles import refuse_obstacles
from segviewer.features.scene import ImageScene
from segviewer.features.space import build_space
from segviewer.methods.taught.examples import Examples, examples_in, together
from segviewer.methods.taught.fitting import fit
from segviewer.methods.taught.parameters import Taught
from segviewer.settings.classes import MOST_CLASSES, LabelClass
from segviewer.settings.features import Features
from segviewer.settings.levels import Levels
from segviewer.settings.tokens import AnyTokens
from segviewer.settings.whole import Settings

REST = "other"  # What a lone class is set against.
_LEARNED_COMPONENTS = 16
_MOST_UNNAMED_IDS = 8  # A mask with more, each in one piece, numbers objects and not classes.
_TEACHING_CACHE_BYTES = 1e9


def teach(
    images: SourceLike | Iterable[SourceLike],
    *,
    names: Sequence[str] | None = None,
    masks: Iterable[ArrayLike] | None = None,
    learned: bool = False,
    features: Features | None = None,
    tokens: AnyTokens | None = None,
) -> Settings:
    """Learn classes from examples, to apply them to any image.

    Parameters
    ----------
    images : Image, or a list of them
        Their `strokes` are the examples: 1 to n for the classes, and 0 where nothing is marked.
        A lone class is set against all that is not marked, which becomes class 2.
    names : sequence of str, optional
        One for each class.
    masks : list of arrays, optional
        One for each image, in place of strokes, with every pixel marked. Ids become classes in
        ascending order, with 0 last. Masks with an id for each object give object and background.
    learned : bool
        Add the learned feature, which helps most on photographs.
    features : Features, optional
        In place of colour, surroundings and texture. A weight is only a switch.
    tokens : Pixels, Superpixels or Blobs, optional
        What is classified. Pixels by default.

    Returns
    -------
    Settings
        They hold the model as plain numbers. Their labels are the class numbers. A feature that
        the model does not use is off.

    Examples
    --------
    >>> image = sv.Image([[0, 9, 240, 255]], strokes=[[1, 0, 0, 2]])
    >>> taught = sv.teach([image], names=["dark", "bright"], features=sv.Features())
    >>> result = sv.segment([[200, 30, 250]], taught)
    >>> result.labels.tolist(), result.class_names
    ([[2, 1, 2]], ('dark', 'bright'))
    """
    is_one = isinstance(images, str | np.ndarray) or not isinstance(images, Iterable)
    listed: Any = [images] if is_one else images
    sources = [as_source(one) for one in listed]
    pictures = [one for one in sources if isinstance(one, Image)]
    if len(pictures) < len(sources):
        raise Error("classes are taught on images, not points")
    names = [names] if isinstance(names, str) else list(names or ())
    if masks is not None:
        is_one_mask = isinstance(masks, np.ndarray) and masks.ndim == 2
        given = [np.asarray(one) for one in ([masks] if is_one_mask else masks)]
        if len(given) != len(pictures):
            raise Error(f"{quantity(len(given), 'mask')} cannot mark {len(pictures)} images")
        convert = numbering(given, len(names), is_mask=True)
        pictures = [marked(*pair) for pair in zip(pictures, map(convert, given), strict=True)]
    start = untaught()
    start = start.replace(features=features or start.features, tokens=tokens or "auto")
    if learned:
        start = start.replace(features=start.features.replace(learned=1))
    return teach_each(pictures.__getitem__, len(pictures), start, names)


def untaught() -> Settings:
    """Return the settings that teaching starts from."""
    added = dict.fromkeys(Taught.added_features, 1)
    return Settings(method=Taught(), features=Features(**added, components=_LEARNED_COMPONENTS))


def marked(image: Image, strokes: Bytes) -> Image:
    if strokes.shape != image.shape:
        sizes = size_text(strokes.shape), size_text(image.shape)
        raise Error("the marks are {}, but {name} is {}".format(*sizes, name=_called(image)))
    return image.replace(strokes=strokes)


def numbering(each: Iterable[Array], named: int, is_mask: bool) -> Callable[[Array], Bytes]:
    """Return what turns a label image into strokes, so that an id is one class in them all."""
    ids: set[int] = set()
    are_objects = False
    for labels in each:
        if labels.ndim != 2 or labels.dtype.kind not in "buif" or np.any(labels % 1 != 0):
            raise Error("a mask must be (rows, columns) of whole numbers")
        own = np.unique(labels[_is_sure(labels, is_mask)]).astype(int).tolist()
        ids.update(own)
        if is_mask and len(own) > max(named, 2 if named else _MOST_UNNAMED_IDS):
            are_objects |= truth_kind(labels.astype(np.int32)) == "objects"
    ordered = sorted(ids - {0})
    count = 1 if are_objects else len(ordered)
    has_background = is_mask and 0 in ids
    if count + has_background > MOST_CLASSES:
        raise Error(f"the marks hold {len(ids):,} ids, and the limit is {MOST_CLASSES} classes")

    def convert(labels: Array) -> Bytes:
        classes = np.minimum(np.searchsorted(ordered, labels) + 1, count)
        classes[labels == 0] = count + 1 if has_background else 0
        return np.asarray(classes * _is_sure(labels, is_mask), np.uint8)

    return convert


def _is_sure(labels: Array, is_mask: bool) -> Array:
    with suppress(Error):  # It cannot tell the object from the background, and need not.
        if is_mask and (unsure := as_meant(labels).unsure) is not None:
            return ~unsure
    return np.ones(labels.shape, np.bool_)


def teach_each(
    read: Callable[[int], Image], count: int, start: Settings, names: Sequence[str]
) -> Settings:
    """Teach on `count` images, holding one at a time. Every class must have examples."""
    if not count:
        raise Error("there are no images to teach on")
    settings, examples = gather(read, count, start, Cache(_TEACHING_CACHE_BYTES))
    last = int(examples.classes.max(initial=0))
    if not last:
        raise Error("there are no strokes to learn from; mark each class with its number, from 1")
    is_rest_named = last == 1 and len(names) == 2 and names[1] == REST
    if names and len(names) < last:
        raise Error(f"the marks hold {last} classes, and need as many names, not {len(names)}")
    names = names[: 1 if is_rest_named else None] or [f"class {n + 1}" for n in range(last)]
    for number, name in enumerate(names, start=1):
        if number not in examples.classes:
            raise Error(f'"{name}" has no examples: no pixel that counts is marked {number}')
    return _without_idle_features(fitted(settings, examples, names), examples)


def _without_idle_features(settings: Settings, examples: Examples) -> Settings:
    """Turn off what the model does not use, so that no image need measure it."""
    assert isinstance(settings.method, Taught) and settings.method.model is not None
    model, features = settings.method.model, np.array(examples.features)
    is_used = np.any(model.directions, axis=0)
    is_used[list(model.familiar.axes)] = True
    idle = set(examples.features) - set(features[is_used].tolist())
    if settings.features.only:
        return settings
    kept = np.flatnonzero(~np.isin(features, list(idle)))
    model = model.replace(
        axes=[model.axes[at] for at in kept],
        origin=np.take(model.origin, kept),
        directions=np.take(model.directions, kept, axis=1),
        familiar=model.familiar.replace(axes=kept.searchsorted(model.familiar.axes)),
    )
    lean = settings.features.replace(**dict.fromkeys(idle, 0))
    return settings.replace(method=Taught(model=model), features=lean)


def gather(
    read: Callable[[int], Image], count: int, start: Settings, cache: Cache
) -> tuple[Settings, Examples]:
    """Return settings with the levels and axes that the images share, and their examples."""

    def image_at(index: int) -> Image:
        return read(index).having(start.levels.channels)

    def own_levels(image: Image) -> tuple[str, Levels]:
        key = image.key, "own levels", start.levels
        return cache.get(key, partial(sharing.own_levels, image, start.levels))

    levels = sharing.widest_levels(own_levels(image_at(index)) for index in range(count))
    settings = sharing.with_levels(start.replace(method=Taught(), classes=()), levels)
    settings = sharing.with_shared_features(settings, image_at, count, lambda: cache)
    each: list[Examples] = []
    for image in map(image_at, range(count)):
        checkpoint("Reading the examples")
        found = _examples(image, sharing.for_image(settings, levels, image), count, cache)
        if each and found.axes != each[0].axes:
            raise Error(f"{_called(image)} has other channels than the first image that is taught")
        each.append(found)
    return settings, together(each)


def _examples(image: Image, settings: Settings, images: int, cache: Cache) -> Examples:
    """They are kept, so that a new stroke on one image does not measure the others again."""
    strokes = np.zeros(image.shape, np.uint8) if image.strokes is None else image.strokes

    def measure() -> Examples:
        refuse_obstacles(image, settings)
        space = build_space(ImageScene(image, settings, cache), settings.features)
        return examples_in(space, strokes, images)

    drawn = hashlib.sha256(strokes.data).digest()
    return cache.get((image.key, "examples", drawn, settings, images), measure)


def fitted(settings: Settings, examples: Examples, names: Sequence[str]) -> Settings:
    """Return the settings with a model of the examples, and with its classes named."""
    model = fit(examples, len(names))
    every = [*names, REST + "s" * (REST in names)][: model.classes]
    if repeated := [name for at, name in enumerate(every) if name in every[:at]]:
        raise Error(f'two classes are called "{repeated[0]}"')
    return settings.replace(
        method=Taught(model=model),
        classes=[LabelClass(name=name, labels=(at + 1,)) for at, name in enumerate(every)],
    )


def _called(image: Image) -> str:
    return image.path.name if image.path else "an image"
