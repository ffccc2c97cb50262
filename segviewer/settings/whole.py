"""All the settings of a run in one object."""

import reprlib
from typing import Any

from pydantic import Field, SerializeAsAny, ValidationInfo, field_validator

from segviewer.core.errors import Error
from segviewer.settings.classes import LabelClass, every_class
from segviewer.settings.declaration import Auto, Parameters
from segviewer.settings.features import Features
from segviewer.settings.levels import Levels
from segviewer.settings.merging import Merging
from segviewer.settings.methods import Method
from segviewer.settings.own import OwnMethod, is_own_method, own_method
from segviewer.settings.registry import methods
from segviewer.settings.tokens import TOKENS, AnyTokens


class Settings(Parameters):
    """Everything that decides a result, but for the source. "auto" parts follow the method.

    Parameters
    ----------
    method : Method, optional
        k-means by default. A method's name, a function or an estimator will do too.
    tokens : Pixels, Superpixels, Blobs or "auto"
        What becomes a point.
    features : Features
        What is measured for each token.
    merging : Merging, "auto" or None
        How the method's segments are tidied.
    levels : Levels
        Which stored values are black and white, and which channels are used.
    classes : list of dict
        Names for the labels of shared centres or of a taught model. The result's labels are then
        the classes' numbers.

    Examples
    --------
    >>> settings = sv.Settings(method=sv.KMeans(k=3), tokens=sv.Superpixels())
    >>> settings.replace(method="meanshift").method
    MeanShift()
    """

    title = "Settings"
    method: SerializeAsAny[Method] = Field(
        default=methods()["kmeans"](), description=f"one of the methods ({', '.join(methods())})"
    )
    tokens: AnyTokens | Auto = Field(
        default="auto", description=f'a kind of token ({", ".join(TOKENS)}) or "auto"'
    )
    features: Features = Field(default=Features(), description="a Features")
    merging: Merging | Auto | None = Field(default="auto", description='a Merging, "auto" or None')
    levels: Levels = Field(default=Levels(), description="a Levels")
    classes: tuple[LabelClass, ...] = Field(default=(), description="a list of named labels")

    @field_validator("method", "tokens", mode="before")
    @classmethod
    def _choose_by_name(cls, given: Any, info: ValidationInfo) -> Any:
        is_method = info.field_name == "method"
        kinds: dict[str, type[Parameters]] = {**methods()} if is_method else {**TOKENS}
        if is_method and is_own_method(given):
            return own_method(given)
        values = {"name": given} if is_method and isinstance(given, str) else given
        if not isinstance(values, dict):
            return given
        if is_method and values.get("name") == OwnMethod().name:
            return OwnMethod.model_validate(values)
        if (name := values.get("name")) not in list(kinds):
            hint = "; is its plug-in installed?" * (is_method and isinstance(name, str))
            names, shown = ", ".join(kinds), reprlib.repr(name)
            raise Error(f'{info.field_name} needs a "name" out of {names}, not {shown}{hint}')
        return kinds[str(name)].model_validate(values)

    @property
    def chosen_tokens(self) -> AnyTokens:
        return self.method.usual_tokens() if self.tokens == "auto" else self.tokens

    @property
    def chosen_classes(self) -> tuple[LabelClass, ...]:
        """The classes that a result has, from number 1. Only a fitted model's labels have any."""
        if not (self.classes and self.method.is_fitted):
            return ()
        return every_class(self.classes, self.method.label_count)

    @property
    def chosen_merging(self) -> Merging | None:
        merging = self.method.usual_merging() if self.merging == "auto" else self.merging
        return None if merging == Merging() else merging
