"""The methods and features that can be chosen by name: the built-in ones, then plug-ins."""

import logging
from collections.abc import Callable
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from typing import TypeVar

from segviewer.settings.declaration import Parameters
from segviewer.settings.feature import Feature
from segviewer.settings.methods import Method

Kind = TypeVar("Kind", bound=Parameters)

_METHODS = {
    "kmeans": "segviewer.methods.kmeans.parameters:KMeans",
    "meanshift": "segviewer.methods.meanshift.parameters:MeanShift",
    "ncut": "segviewer.methods.ncut.parameters:NormalizedCut",
    "mincut": "segviewer.methods.mincut.parameters:MinCut",
    "count": "segviewer.methods.count.parameters:Count",
    "taught": "segviewer.methods.taught.parameters:Taught",
}
# Axes come in this order, and saved centres rely on it, so a new feature goes at the end.
_FEATURES = {
    "color": "segviewer.features.color:Color",
    "intensity": "segviewer.features.intensity:Intensity",
    "position": "segviewer.features.position:Position",
    "texture": "segviewer.features.texture:Texture",
    "motion": "segviewer.features.motion:Motion",
    "size": "segviewer.features.size:Size",
    "orientation": "segviewer.features.orientation:Orientation",
    "extra": "segviewer.features.extra:Extra",
    "learned": "segviewer.features.learned:Learned",
    "shape": "segviewer.features.shape:Shape",
    "surround": "segviewer.features.surround:Surround",
}

skipped_plugins: list[str] = []  # A sentence for each that could not be loaded.


@cache
def methods() -> dict[str, type[Method]]:
    return _load("segviewer.methods", _METHODS, Method, _check_method)


@cache
def features() -> dict[str, type[Feature]]:
    return _load("segviewer.features", _FEATURES, Feature, _check_feature)


def _load(
    group: str,
    built_in: dict[str, str],
    base: type[Kind],
    check: Callable[[str, type[Kind], dict[str, type[Kind]]], None],
) -> dict[str, type[Kind]]:
    own = [EntryPoint(name, value, group) for name, value in built_in.items()]
    loaded: dict[str, type[Kind]] = {}
    for entry in *own, *sorted(entry_points(group=group), key=lambda entry: entry.name):
        try:
            model = entry.load()
            if not (isinstance(model, type) and issubclass(model, base)):
                raise TypeError(f"it is not a subclass of segviewer.{base.__name__}")
            if entry.name in loaded:
                raise ValueError("its name is taken")
            check(entry.name, model, loaded)
        except (Exception, SystemExit) as error:
            if entry.dist is None:
                raise
            problem = f'The plug-in "{entry.name}" of {entry.dist.name} was skipped: {error}'
            skipped_plugins.append(problem)
            logging.getLogger("segviewer").warning("%s", problem)
        else:
            loaded[entry.name] = model
    return loaded


def _check_method(name: str, model: type[Method], _: dict[str, type[Method]]) -> None:
    if model().name != name or name == "own" or not model.title:
        raise ValueError("it needs a title, and the same name as its entry point")


def _check_feature(name: str, model: type[Feature], others: dict[str, type[Feature]]) -> None:
    """Refuse a feature that is incomplete, or whose names are taken.

    `Features` holds every feature's weight and parameters, so their names must not clash.
    """
    if model().name != name or not (name.isidentifier() and model.title and model.meaning):
        raise ValueError("it needs a title, a meaning, and the same name as its entry point")
    taken = {"only", "scales", "weights", "distance", "contour", "title", *dir(Parameters), *others}
    for other in others.values():  # Relatives share the parameters of their common base.
        common = next(base for base in model.__mro__ if issubclass(other, base))
        assert issubclass(common, Feature)
        taken |= other.model_fields.keys() - common.model_fields.keys()
    if clashes := taken & {name, *model.model_fields} or {name} & model.model_fields.keys():
        raise ValueError(f'the name "{min(clashes)}" is taken')
