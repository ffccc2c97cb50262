"""What every method declares."""

from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Self

from segviewer.core.errors import Error
from segviewer.settings.declaration import About, Obstacles, Parameters
from segviewer.settings.merging import Merging
from segviewer.settings.tokens import AnyTokens, Pixels

if TYPE_CHECKING:
    from segviewer.core.arrays import Doubles
    from segviewer.core.sources import Source
    from segviewer.features.space import FeatureSpace
    from segviewer.methods.steps import Run
    from segviewer.settings.whole import Settings
    from segviewer.views.explainer import Explainer

LENGTHS = (1e-15, 1e15)
Seed = Annotated[
    int,
    About("Seed", "The same seed gives the same labels.", (0, 2**31 - 1), (0, 30), advanced=True),
]


class Method(Parameters):
    """The base of a method: a way of grouping tokens, with its parameters.

    A subclass gives `name` and `title`, declares its parameters with `About`, and writes `fit`.

    Attributes
    ----------
    name : str
        Its name in settings files and on the command line.
    title : str
        Its name for people.

    Examples
    --------
    >>> from typing import Annotated
    >>> class Threshold(sv.Method):
    ...     name: str = "threshold"
    ...     title = "Threshold"
    ...     level: Annotated[float, sv.About("Level", "Where to part.", (0, 100))] = 50
    ...
    ...     def fit(self, points):
    ...         return (points[:, 0] > self.level).astype(int)
    >>> sv.cluster([1, 2, 9], Threshold(level=5)).labels.tolist()
    [1, 1, 2]
    """

    name: str = ""
    usual_tokens: ClassVar[type[AnyTokens]] = Pixels
    count_parameter: ClassVar[str | None] = None  # The one that says how many clusters to make.
    uses_weights: ClassVar[bool] = True  # If not, a feature's weight is only a switch.
    is_portable: ClassVar[bool] = True  # Whether its saved form can be run.
    can_be_fitted: ClassVar[bool] = False  # Whether it has `fitted_to` and `label_count`.
    is_teachable: ClassVar[bool] = False  # Whether its model comes from marked examples.
    added_features: ClassVar[tuple[str, ...]] = ()  # Those that choosing it turns on.

    def fit(self, points: "Doubles") -> Any:
        """Return each point's cluster from 0, or yield the clusters once for each step.

        `points` is (tokens, axes), weighted. -1 leaves a token out. In place of the clusters,
        give a pair (clusters, centres), or a `Clustering`.
        """
        raise NotImplementedError("the method has no fit(points)")

    def run(self, space: "FeatureSpace") -> "Run":
        """Yield the steps. The built-in methods write this instead of `fit`."""
        from segviewer.methods.own.run import run

        return run(space, self)

    def explainer(self) -> "Explainer":
        from segviewer.methods.own.explain.explainer import OwnExplainer

        return OwnExplainer()

    def refuse_unless_portable(self, purpose: str) -> None:
        if not self.is_portable:
            raise Error(
                f"{purpose} needs a method that settings can name, and “{self.title}” is your own "
                "code. Make it a plug-in, as “Your own methods and features” in the manual shows."
            )

    def usual_merging(self) -> Merging | None:
        return None

    def obstacles(self, is_image: bool, settings: "Settings") -> Obstacles:
        """Return the choices that this kind of source, or its tokens, rule out."""
        return {}

    @property
    def places(self) -> tuple[tuple[float, ...], ...]:
        """The points of the feature space that it was given. They suit one set of axes only."""
        return ()

    def starting_from(self, places: "Doubles") -> Self:
        """Return the method that starts from some centres and runs to its very end, if it can."""
        return self

    def without_places(self) -> Self:
        return self

    @property
    def is_fitted(self) -> bool:
        """Whether it only applies a model, so that a label means the same in every image."""
        return False

    @property
    def label_count(self) -> int:
        """How many labels its model has, or will have once it is fitted."""
        raise NotImplementedError

    def fitted_to(self, values: "Doubles", factors: "Doubles") -> Self:
        """Return a model of some tokens, (tokens, axes), whose axes `factors` weight."""
        raise NotImplementedError

    def object_label(self, source: "Source") -> int | None:
        """Return the label of the one object that it cuts out of a source, if it does."""
        return None

    def with_spectrum(self, count: int) -> Self | None:
        """Return a variant whose result has the eigenvalues for up to `count` clusters, if any."""
        return None
