"""The built-in settings, which are files under `resources/presets`."""

import json

from segviewer.core.errors import Error
from segviewer.core.resources import resource
from segviewer.settings.saved import from_saved
from segviewer.settings.whole import Settings


def preset_names() -> list[str]:
    return sorted(path.stem for path in resource("presets").glob("*.json"))


def preset(name: str) -> Settings:
    """Return built-in settings by name.

    Parameters
    ----------
    name : str
        Such as "stain" or "photo-ncut". An unknown name gets a list of them all.

    Returns
    -------
    Settings

    Examples
    --------
    >>> sv.preset("stain").method.k
    3
    """
    if name not in preset_names():
        raise Error(f"there is no preset {name!r}; the presets are {', '.join(preset_names())}")
    return from_saved(json.loads(resource("presets", f"{name}.json").read_bytes()))
