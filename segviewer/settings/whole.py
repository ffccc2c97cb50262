"""All the settings of a run in one object."""

from typing import Any

from pydantic import Field, SerializeAsAny, ValidationInfo, field_validator

from segviewer.core.errors import Error
from segviewer.settings.classes import LabelClass
from segviewer.settings.declaration import Auto, Parameters
from segviewer.settings.features import Features
from segviewer.settings.levels import Levels
from segviewer.settings.merging import Merging
from segviewer.settings.methods import Method
from segviewer.settings.registry import methods
from segviewer.settings.tokens import TOKENS, AnyTokens


class Settings(Parameters):
    """Method, tokens, features, merging and levels. "auto" parts follow the method."""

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
        if not isinstance(given, dict):
            return given
        kinds = methods() if info.field_name == "method" else TOKENS
        if (name := given.get("name")) not in list(kinds):
            raise Error(f'{info.field_name} needs a "name" out of {", ".join(kinds)}, not {name!r}')
        return kinds[str(name)](**given)

    @property
    def chosen_tokens(self) -> AnyTokens:
        return self.method.usual_tokens() if self.tokens == "auto" else self.tokens

    @property
    def chosen_merging(self) -> Merging | None:
        merging = self.method.usual_merging() if self.merging == "auto" else self.merging
        return None if merging == Merging() else merging
