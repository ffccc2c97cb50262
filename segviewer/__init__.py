"""See why an image splits the way it does: k-means, mean shift and graph cuts.

Names load on first use, so that importing segviewer is quick and imports no Qt.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from segviewer.core.errors import Error
    from segviewer.core.sources import Image, Points
    from segviewer.gui.app import view
    from segviewer.io.exports import export
    from segviewer.io.images import read_image
    from segviewer.io.labels import read_labels
    from segviewer.io.settings_files import read_settings, write_settings
    from segviewer.io.workspaces import read_workspace
    from segviewer.methods.steps import Result, Step
    from segviewer.pipeline import cluster, optical_flow, segment, steps
    from segviewer.settings import (
        Blobs,
        Features,
        KMeans,
        Levels,
        MeanShift,
        Merging,
        MinCut,
        NormalizedCut,
        Pixels,
        Settings,
        Superpixels,
        preset,
    )
    from segviewer.tuning.batches import batch
    from segviewer.tuning.scores import score
    from segviewer.tuning.search import tune
    from segviewer.tuning.suggestions import suggest
    from segviewer.tuning.sweeps import sweep

__all__ = [
    "Blobs",
    "Error",
    "Features",
    "Image",
    "KMeans",
    "Levels",
    "MeanShift",
    "Merging",
    "MinCut",
    "NormalizedCut",
    "Pixels",
    "Points",
    "Result",
    "Settings",
    "Step",
    "Superpixels",
    "batch",
    "cluster",
    "export",
    "optical_flow",
    "preset",
    "read_image",
    "read_labels",
    "read_settings",
    "read_workspace",
    "score",
    "segment",
    "steps",
    "suggest",
    "sweep",
    "tune",
    "view",
    "write_settings",
]

_HOMES = {
    "core.errors": ("Error",),
    "core.sources": ("Image", "Points"),
    "gui.app": ("view",),
    "io.exports": ("export",),
    "io.images": ("read_image",),
    "io.labels": ("read_labels",),
    "io.settings_files": ("read_settings", "write_settings"),
    "io.workspaces": ("read_workspace",),
    "methods.steps": ("Result", "Step"),
    "pipeline": ("cluster", "optical_flow", "segment", "steps"),
    "tuning.batches": ("batch",),
    "tuning.scores": ("score",),
    "tuning.search": ("tune",),
    "tuning.suggestions": ("suggest",),
    "tuning.sweeps": ("sweep",),
}


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module 'segviewer' has no attribute {name!r}")
    home = next((home for home, names in _HOMES.items() if name in names), "settings")
    return getattr(import_module(f"segviewer.{home}"), name)


def __dir__() -> list[str]:
    return __all__
