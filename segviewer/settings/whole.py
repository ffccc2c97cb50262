"""All the settings of a run in one object, and their saved form."""

import json
from typing import Any

from pydantic import Field, ValidationInfo, field_validator

from segviewer.core.errors import Error
from segviewer.core.resources import resource
from segviewer.settings.classes import LabelClass
from segviewer.settings.declaration import Auto, Parameters
from segviewer.settings.features import Features, Levels
from segviewer.settings.merging import Merging
from segviewer.settings.methods import METHODS, AnyMethod, KMeans
from segviewer.settings.tokens import TOKENS, AnyTokens

FORMAT = "segviewer-settings"
VERSION = 1


class Settings(Parameters):
    """Method, tokens, features, merging and levels. "auto" parts follow the method."""

    title = "Settings"
    method: AnyMethod = Field(
        default=KMeans(), description=f"one of the methods ({', '.join(METHODS)})"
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
        kinds = METHODS if info.field_name == "method" else TOKENS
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


def to_saved(settings: Settings) -> dict[str, Any]:
    """Return the JSON form, which lists every value so that it outlives a change of defaults."""
    return {"format": FORMAT, "version": VERSION, **settings.model_dump(mode="json")}


def from_saved(saved: object) -> Settings:
    return Settings(**versioned_content(saved, FORMAT, VERSION))


def versioned_content(saved: object, format_name: str, newest: int) -> dict[str, Any]:
    """Check a saved object's "format" and "version", and return the rest of it."""
    if not isinstance(saved, dict) or saved.get("format", format_name) != format_name:
        raise Error(f"it is not a {format_name.replace('-', ' ')} file")
    if not isinstance(version := saved.get("version", 1), int | float):
        raise Error(f"version must be a whole number, not {version!r}")
    if version not in range(1, newest + 1):
        raise Error(
            f"its version is {version!r}, and this segviewer reads up to version {newest}; "
            "upgrade segviewer to open it"
        )
    return {key: value for key, value in saved.items() if key not in ("format", "version")}


def preset_names() -> list[str]:
    return sorted(path.stem for path in resource("presets").glob("*.json"))


def preset(name: str) -> Settings:
    """Return built-in settings by name, such as "stain"."""
    if name not in preset_names():
        raise Error(f"there is no preset {name!r}; the presets are {', '.join(preset_names())}")
    return from_saved(json.loads(resource("presets", f"{name}.json").read_bytes()))
