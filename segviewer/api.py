"""The public functions that run the pipeline, and what they accept as a source or a method."""

from __future__ import annotations  # So that help() shows the aliases by name.

import os
import reprlib
from collections.abc import Callable, Iterator
from pathlib import Path
from types import EllipsisType
from typing import Protocol, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from segviewer.core.arrays import Doubles, Floats
from segviewer.core.cache import Cache
from segviewer.core.errors import Error
from segviewer.core.sources import Image, Points, Source
from segviewer.io.files import FilePath
from segviewer.io.images import read_image
from segviewer.io.points import POINT_SUFFIXES, read_points
from segviewer.io.settings_files import read_settings
from segviewer.maps.catalog import Maps
from segviewer.methods.steps import Result, Step
from segviewer.pipeline import finish, run
from segviewer.settings import registry
from segviewer.settings.features import Features
from segviewer.settings.levels import Levels
from segviewer.settings.merging import Merging
from segviewer.settings.methods import Method
from segviewer.settings.own import is_own_method
from segviewer.settings.tokens import AnyTokens
from segviewer.settings.whole import Settings

SourceLike: TypeAlias = Source | FilePath | ArrayLike


class Estimator(Protocol):
    def fit_predict(self, points: Doubles, /) -> ArrayLike: ...


MethodLike: TypeAlias = Method | Settings | FilePath | Callable[..., object] | Estimator | None


def segment(
    source: SourceLike,
    method: MethodLike = None,
    *,
    tokens: AnyTokens | None = None,
    features: Features | None = None,
    merging: Merging | EllipsisType | None = ...,
) -> Result:
    """Segment an image, or a set of points.

    Parameters
    ----------
    source : Image, Points, path or array
        What to segment. An array is (rows, columns) or (rows, columns, channels).
    method : Method, Settings, str, path or callable, optional
        A method such as `KMeans(k=3)`, or its name; whole `Settings`, or their file; or your own
        method. That is a function from (tokens, features) points to each token's cluster from 0,
        a generator that yields those, or anything with `fit_predict`. k-means by default.
    tokens, features, merging : optional
        Each replaces that part of the settings. `merging=None` turns merging off.

    Returns
    -------
    Result
        The labels, the centres, and the settings with every "auto" resolved.

    Examples
    --------
    >>> sv.segment([[0, 0, 255, 255]], sv.KMeans(k=2)).sizes.tolist()
    [2, 2]
    >>> sv.segment([[0, 0, 0, 255]], lambda points: points[:, 0] > 50).labels.tolist()
    [[1, 1, 1, 2]]
    """
    return finish(steps(source, method, tokens=tokens, features=features, merging=merging))


def steps(
    source: SourceLike,
    method: MethodLike = None,
    *,
    tokens: AnyTokens | None = None,
    features: Features | None = None,
    merging: Merging | EllipsisType | None = ...,
) -> Iterator[Step]:
    """Segment as `segment` does, one step of the method at a time.

    Parameters
    ----------
    source, method, tokens, features, merging
        As for `segment`.

    Returns
    -------
    iterator of Step
        Only the last step has a `result`.

    Examples
    --------
    >>> first, *_, last = sv.steps([[0, 0, 255, 255]], sv.KMeans(k=2))
    >>> first.text
    'Start 1 of 3: pick 2 centres far apart.'
    >>> len(last.result.centers)
    2
    """
    return run(as_source(source), as_settings(method, tokens, features, merging), Cache())


def cluster(points: Points | FilePath | ArrayLike, method: MethodLike = None) -> Result:
    """Cluster points, whose coordinates are used as they are.

    Parameters
    ----------
    points : (n, d) array, Points or the path of a table
        A row for each point. One with a missing coordinate gets label 0.
    method : optional
        As for `segment`.

    Returns
    -------
    Result
        Its labels have shape (n,).

    Examples
    --------
    >>> sv.cluster([[0, 0], [0, 1], [9, 9]], sv.MeanShift(bandwidth=2)).sizes.tolist()
    [2, 1]
    """
    if isinstance(points, str | os.PathLike):
        points = read_points(points)
    return segment(points if isinstance(points, Points) else Points(points), method)


def optical_flow(image: SourceLike, next_frame: SourceLike) -> Floats:
    """Find how far each pixel moves between two frames.

    Parameters
    ----------
    image, next_frame : Image, path or array
        Two pictures of one size.

    Returns
    -------
    (rows, columns, 2) array of float32
        The movement in pixels: in rows, then in columns.

    Examples
    --------
    >>> first = np.random.default_rng(0).random((64, 64))
    >>> flow = sv.optical_flow(first, np.roll(first, 2, axis=1))
    >>> round(np.median(flow[..., 1]))
    2
    """
    first, second = as_source(image), as_source(next_frame)
    if not (isinstance(first, Image) and isinstance(second, Image)):
        raise Error("optical flow needs two images, not points")
    return np.stack(list(Maps(first.replace(next_frame=second), Levels(), Cache()).flow()), axis=-1)


def as_source(source: SourceLike) -> Source:
    if isinstance(source, Image | Points):
        return source
    if not isinstance(source, str | os.PathLike):
        return Image(source)
    is_table = Path(source).suffix.lower() in POINT_SUFFIXES
    return read_points(source) if is_table else read_image(source)


def as_settings(
    method: MethodLike,
    tokens: AnyTokens | None = None,
    features: Features | None = None,
    merging: Merging | EllipsisType | None = ...,
) -> Settings:
    if isinstance(method, str | os.PathLike) and method not in registry.methods():
        if isinstance(method, str) and method.isidentifier() and not Path(method).exists():
            names = ", ".join(registry.methods())
            raise Error(f"there is no method or file {method!r}; the methods are {names}")
        method = read_settings(method)
    if isinstance(method, Settings):
        settings = method
    elif method is None:
        settings = Settings()
    elif isinstance(method, Method | str) or is_own_method(method):
        settings = Settings().replace(method=method)
    else:
        raise Error(
            "the method must be one such as KMeans(k=3), Settings, a function, or an object with "
            f"fit_predict, not {reprlib.repr(method)}"
        )
    return settings.replace(
        tokens=settings.tokens if tokens is None else tokens,
        features=settings.features if features is None else features,
        merging=settings.merging if merging is ... else merging,
    )
