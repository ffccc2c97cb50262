"""What a method yields while it works, and what it ends with."""

from collections.abc import Generator
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, TypeAlias, cast

import numpy as np

from segviewer.core.arrays import Array, Doubles, Floats, Ints
from segviewer.core.groups import group_sizes, look_up
from segviewer.core.sources import Source
from segviewer.features.space import FeatureSpace
from segviewer.settings.methods import Method
from segviewer.settings.whole import Settings
from segviewer.tokens.sets import Stage, Tokens

if TYPE_CHECKING:
    from scipy.sparse import csr_array

    from segviewer.graphs.affinity import Graph


@dataclass(frozen=True, eq=False, kw_only=True)
class Result:
    """A finished segmentation, as `segment` and `cluster` return it.

    A notebook shows it as both pictures and its table.

    Attributes
    ----------
    labels : (rows, columns) or (points,) array of int32
        Segments are 1 to n, and 0 is left out. With classes, they are the classes' numbers, unless
        merging splits those into pieces.
    class_names : tuple of str
        Entry i names class i + 1. Empty if the settings have no classes.
    unsure : float or None
        For taught classes, the share of the tokens near a border or unlike every example.
    centers : (n, features) array
        Row i is the centre or mode of label i + 1, in the features' own units.
    feature_names : tuple of str
        The columns of `centers` and `points`.
    points : (tokens, features) array
        Every token, weighted, as the method saw it.
    settings : Settings
        The settings that were used, with every "auto" resolved.
    notes : tuple of str
        Anything about this result that might surprise.
    cost : float or None
        The method's own cost: squared distances for k-means, the cut's value for cuts.
    affinity, eigenvalues, eigenvectors
        For cuts, the sparse matrix W and its first eigenpairs. Otherwise None.
    source : Image or Points
        What was segmented.

    Examples
    --------
    >>> result = sv.cluster([1, 3, 11], sv.KMeans(centers=[[0], [9]]))
    >>> result.labels.tolist(), result.centers.tolist()
    ([1, 1, 2], [[2.0], [11.0]])
    """

    labels: Ints
    centers: Doubles
    feature_names: tuple[str, ...]
    settings: Settings
    notes: tuple[str, ...]
    cost: float | None = None
    unsure: float | None = None
    kinds: Ints | None = field(default=None, repr=False)
    affinity: "csr_array | None" = field(default=None, repr=False)
    eigenvalues: Doubles | None = field(default=None, repr=False)
    eigenvectors: Doubles | None = field(default=None, repr=False)
    source: Source = field(repr=False)
    points: Floats = field(repr=False)
    tokens: Tokens = field(repr=False)
    _fitted_method: Method | None = field(default=None, repr=False)
    token_modes: Floats | None = field(default=None, repr=False)

    @property
    def token_map(self) -> Ints:
        """Each pixel's token, and -1 where it is left out."""
        return self.tokens.token_map

    @cached_property
    def class_names(self) -> tuple[str, ...]:
        return tuple(one.name for one in self.settings.chosen_classes)

    @cached_property
    def class_shares(self) -> dict[str, float]:
        """Each class's share of the segmented pixels, or points, by its name."""
        if not self.class_names:
            return {}
        numbers = np.arange(len(self.sizes)) if self.kinds is None else self.kinds - 1
        sizes = np.bincount(numbers, self.sizes, len(self.class_names))
        return dict(zip(self.class_names, (sizes / max(sizes.sum(), 1)).tolist(), strict=True))

    @property
    def class_labels(self) -> Ints:
        """Each pixel's class number. They are the `labels`, unless merging made pieces of those."""
        if self.kinds is None:
            return self.labels
        return look_up(np.append(0, self.kinds).astype(np.int32), self.labels)

    @property
    def fitted(self) -> Settings | None:
        """Settings that apply these very centres or classes to other images, if there are any."""
        method = self._fitted_method
        return None if method is None else self.settings.replace(method=method)

    @cached_property
    def sizes(self) -> Array:
        """Entry i is the number of pixels, or points, with label i + 1."""
        return group_sizes(self.labels, len(self.centers) + 1)[1:].astype(np.int64)

    @cached_property
    def filtered(self) -> Floats:
        """(rows, columns, features): each pixel's mode or centre, and NaN where it is left out."""
        if self.token_modes is not None:
            return np.stack([self.tokens.paint(mode, np.nan) for mode in self.token_modes], -1)
        nothing = np.full((1, len(self.feature_names)), np.nan)
        return np.concatenate([nothing, self.centers]).astype(np.float32)[self.labels]

    def _repr_html_(self) -> str:
        from segviewer.publishing.notebooks import result_html

        return result_html(self)


@dataclass(frozen=True, eq=False, kw_only=True)
class Step:
    """One moment of a run, as `steps` yields it. Its labels are computed on demand.

    Attributes
    ----------
    text : str
        One sentence on what the step does.
    progress : float or None
        The number that the timeline plots, which may be an estimate of `cost`.
    result : Result or None
        None until the last step.

    Examples
    --------
    >>> start = next(sv.steps(sv.Points([1, 3, 11]), sv.KMeans(centers=[[0], [9]])))
    >>> start.labels().tolist(), start.cost
    ([1, 1, 2], 14.0)
    """

    text: str
    space: FeatureSpace = field(repr=False)
    progress: float | None = None
    result: Result | None = field(default=None, repr=False)
    # What a method that works on a graph has built and solved for so far.
    graph: "Graph | None" = field(default=None, repr=False)
    eigenvectors: Doubles | None = field(default=None, repr=False)

    @property
    def cost(self) -> float | None:
        """The method's own cost at this step, if it has one."""
        return self.progress

    def clusters(self) -> Ints:
        """Return a new array of each token's cluster from 0, or -1 if it has none yet."""
        return np.full(self.space.tokens.count, -1, np.int32)

    def labels(self) -> Ints:
        """Return the label image as it stands at this step."""
        if self.result is not None:
            return self.result.labels
        clusters = self.clusters()
        clusters += 1
        return self.space.tokens.paint(clusters)

    def token_labels(self, labels: Ints) -> Ints:
        """Return each token's label, given this step's `labels`."""
        return self.space.tokens.pick(labels)


@dataclass(frozen=True, eq=False, kw_only=True)
class StageStep(Step):
    """A stage of finding the tokens, which comes before the method's own steps."""

    stage: Stage = field(repr=False)


@dataclass(frozen=True, eq=False, kw_only=True)
class Outcome:
    """What a method's generator returns. `centers` and `token_modes` are weighted."""

    step: Step
    method: Method
    centers: Doubles | None = None  # The clusters' means, unless given.
    notes: tuple[str, ...] = ()
    token_modes: Floats | None = None
    fitted_method: Method | None = None
    unsure: float | None = None
    affinity: "csr_array | None" = None
    eigenvalues: Doubles | None = None
    eigenvectors: Doubles | None = None


Run: TypeAlias = Generator[Step, None, Outcome]


def drain(run: Run) -> Outcome:
    """Run a method to its end without looking at its steps."""
    try:
        while True:
            next(run)
    except StopIteration as end:
        return cast(Outcome, end.value)
