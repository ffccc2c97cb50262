"""The saved form of settings."""

from typing import Any

from segviewer.core.errors import Error
from segviewer.settings import registry
from segviewer.settings.migration import from_version_1
from segviewer.settings.whole import Settings

FORMAT = "segviewer-settings"
VERSION = 2


def to_saved(settings: Settings) -> dict[str, Any]:
    """Return the JSON form, which lists every value so that it outlives a change of defaults."""
    values = settings.model_dump(mode="json")
    # A plug-in that is off leaves no trace, so that the file opens where it is not installed.
    for name, feature in registry.features().items():
        if not (feature.__module__.startswith("segviewer.") or name in settings.features.weights):
            values["method"].pop(f"sigma_{name}", None)
            values["features"]["scales"].pop(name, None)
            for own in name, *feature.model_fields.keys() & settings.features.unused().keys():
                values["features"].pop(own, None)
    return {"format": FORMAT, "version": VERSION, **values}


def from_saved(saved: object) -> Settings:
    """Return the settings in a JSON form of any version. One that names no version is of 1."""
    content = versioned_content(saved, FORMAT, VERSION)
    assert isinstance(saved, dict)
    is_old = saved.get("version", 1) == 1
    return Settings.model_validate(from_version_1(content) if is_old else content)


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
