"""Settings as JSON files."""

from segviewer.io.files import FilePath, load_json, reading, write_json
from segviewer.settings.saved import from_saved, to_saved
from segviewer.settings.whole import Settings


def read_settings(path: FilePath) -> Settings:
    """Read a settings file, of this release or an earlier one.

    Parameters
    ----------
    path : str or Path
        A JSON file. Values that it leaves out take their defaults.

    Returns
    -------
    Settings

    Examples
    --------
    >>> sv.write_settings(sv.Settings(method=sv.KMeans(k=3)), "settings.json")
    >>> sv.read_settings("settings.json").method
    KMeans(k=3)
    """
    with reading(path) as file:
        return from_saved(load_json(file))


def write_settings(settings: Settings, path: FilePath) -> None:
    """Save settings as JSON, with every value listed. Your own method's code is not saved.

    Parameters
    ----------
    settings : Settings
        Such as a result's `settings`, or its `fitted`.
    path : str or Path
        The file to write.

    Examples
    --------
    >>> sv.write_settings(sv.preset("stain"), "stain.json")
    """
    write_json(to_saved(settings), path)
