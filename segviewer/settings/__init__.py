"""Every parameter's declaration, and the presets. Imports no numerical library."""

from segviewer.settings.features import Features, Levels
from segviewer.settings.merging import Merging
from segviewer.settings.methods import KMeans, MeanShift, MinCut, NormalizedCut
from segviewer.settings.tokens import Blobs, Pixels, Superpixels
from segviewer.settings.whole import Settings, preset

__all__ = [
    "Blobs",
    "Features",
    "KMeans",
    "Levels",
    "MeanShift",
    "Merging",
    "MinCut",
    "NormalizedCut",
    "Pixels",
    "Settings",
    "Superpixels",
    "preset",
]
