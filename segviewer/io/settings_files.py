"""Settings as JSON files."""

from segviewer.io.files import FilePath, load_json, reading, write_json
from segviewer.settings.saved import from_saved, to_saved
from segviewer.settings.whole import Settings


def read_settings(path: FilePath) -> Settings:
    """Read a settings file. Values that it leaves out take their defaults."""
    with reading(path) as file:
        return from_saved(load_json(file))


def write_settings(settings: Settings, path: FilePath) -> None:
    """Save settings as JSON, with every value listed."""
    write_json(to_saved(settings), path)
