"""The method that applies taught classes, and its model as plain data."""

from typing import TYPE_CHECKING, Annotated, Literal, Self

from pydantic import Field, model_validator

from segviewer.core.errors import Error
from segviewer.settings.classes import MOST_CLASSES
from segviewer.settings.declaration import Parameters
from segviewer.settings.methods import Method

if TYPE_CHECKING:
    from segviewer.features.space import FeatureSpace
    from segviewer.methods.steps import Run
    from segviewer.views.explainer import Explainer

MOST_AXES, MOST_DIRECTIONS, MOST_PROTOTYPES = 1024, 32, 512

_Number = Annotated[float, Field(ge=-1e30, le=1e30)]
_Row = Annotated[tuple[_Number, ...], Field(min_length=1, max_length=MOST_AXES)]
_Index = Annotated[int, Field(ge=0)]
_Spread = Annotated[float, Field(ge=1e-30, le=1e30)]


class Familiar(Parameters):
    """Where the examples lay on a few plain axes, such as colour's, to notice what is new."""

    title = "Familiar"
    axes: tuple[_Index, ...] = Field(max_length=MOST_AXES, description="places among the axes")
    spreads: tuple[_Spread, ...] = Field(max_length=MOST_AXES, description="numbers above 0")
    means: tuple[_Row, ...] = Field(
        min_length=1, max_length=MOST_PROTOTYPES, description=f"1 to {MOST_PROTOTYPES} rows"
    )


class Discriminant(Parameters):
    """What was taught. A token x lies at `directions` · (x − `origin`), in the features' own units.

    It takes the class of the nearest of the `prototypes` there, which `owners` gives.
    """

    title = "Model"
    axes: tuple[Annotated[str, Field(max_length=200)], ...] = Field(
        max_length=MOST_AXES, description=f"a list of up to {MOST_AXES:,} names"
    )
    origin: _Row = Field(description="a number for each axis")
    directions: tuple[_Row, ...] = Field(
        min_length=1, max_length=MOST_DIRECTIONS, description=f"1 to {MOST_DIRECTIONS} rows"
    )
    prototypes: tuple[_Row, ...] = Field(
        min_length=1, max_length=MOST_PROTOTYPES, description=f"1 to {MOST_PROTOTYPES} rows"
    )
    owners: tuple[int, ...] = Field(
        max_length=MOST_PROTOTYPES, description="a class for each prototype"
    )
    classes: int = Field(ge=1, le=MOST_CLASSES, description=f"a number from 1 to {MOST_CLASSES}")
    familiar: Familiar = Field(description="the examples' means and spreads, from the origin")

    @model_validator(mode="after")
    def _check_shapes(self) -> Self:
        if any(len(row) != len(self.axes) for row in (self.origin, *self.directions)):
            raise Error("the model's origin and directions need a number for each of its axes")
        if any(len(row) != len(self.directions) for row in self.prototypes):
            raise Error("the model's prototypes need a number for each of its directions")
        seen = self.familiar
        is_even = all(len(row) == len(seen.axes) for row in (seen.spreads, *seen.means))
        if not is_even or max(seen.axes) >= len(self.axes):
            raise Error("the model's familiar means and spreads do not fit its axes")
        is_known = all(1 <= owner <= self.classes for owner in self.owners)
        if len(self.owners) != len(self.prototypes) or not is_known:
            raise Error(f"each of the model's prototypes needs an owner from 1 to {self.classes}")
        return self


class Taught(Method):
    """Give each token the class whose examples it is most like.

    `teach` makes its `model`. Without one, it learns from the image's own strokes.

    Examples
    --------
    >>> image = sv.Image([[0, 9, 240, 255]], strokes=[[2, 0, 0, 1]])
    >>> sv.segment(image, sv.Taught()).labels.tolist()
    [[2, 2, 1, 1]]
    """

    title = "Taught classes"
    name: Literal["taught"] = "taught"
    uses_weights = False
    is_teachable = True
    added_features = ("surround", "texture")
    model: Discriminant | None = Field(default=None, description="a model that teach made")

    @property
    def is_fitted(self) -> bool:
        return self.model is not None

    @property
    def label_count(self) -> int:
        return self.model.classes if self.model else 0

    def without_places(self) -> Self:
        return self.replace(model=None)

    def run(self, space: "FeatureSpace") -> "Run":
        from segviewer.methods.taught.run import run

        return run(space, self)

    def explainer(self) -> "Explainer":
        from segviewer.methods.taught.explain.explainer import TaughtExplainer

        return TaughtExplainer()
