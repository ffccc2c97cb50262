"""Finds the generator for a method's settings."""

from importlib import import_module

from segviewer.features.space import FeatureSpace
from segviewer.methods.steps import Run
from segviewer.settings.methods import AnyMethod

# Imported on first use, so that a command pays only for the method that it runs.
_MODULES = {
    "kmeans": "segviewer.methods.kmeans.lloyd",
    "meanshift": "segviewer.methods.meanshift.climb",
    "ncut": "segviewer.methods.cuts.normalized",
    "mincut": "segviewer.methods.cuts.minimum",
}


def run_method(space: FeatureSpace, method: AnyMethod) -> Run:
    run: Run = import_module(_MODULES[method.name]).run(space, method)
    return run
