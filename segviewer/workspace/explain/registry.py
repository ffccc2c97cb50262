"""Finds a method's explainer."""

from pkgutil import resolve_name

from segviewer.methods.steps import Step
from segviewer.workspace.explain.base import Explainer
from segviewer.workspace.frames import Frame
from segviewer.workspace.tools import DOT_TOOLS, IMAGE_TOOLS, SELECTION_TOOLS, Tool
from segviewer.workspace.workspace import Workspace

# Imported on first use, so that the window opens without the libraries of other methods.
_EXPLAINERS = {
    "kmeans": "kmeans:KMeansExplainer",
    "meanshift": "meanshift:MeanShiftExplainer",
    "ncut": "cuts:CutExplainer",
    "mincut": "cuts:MinCutExplainer",
}


def explainer_named(method: str) -> Explainer:
    explainer: Explainer = resolve_name(f"{__package__}.{_EXPLAINERS[method]}")()
    return explainer


def load_explainers() -> None:
    """Import them all, on a worker, so that a first change of method does not stall the window."""
    for method in _EXPLAINERS:
        explainer_named(method)


def explainer_for(frame: Frame) -> Explainer:
    if type(frame.method_step) is Step:
        return Explainer()
    return explainer_named(frame.space.scene.settings.method.name)


def tools_for(workspace: Workspace) -> tuple[Tool, ...]:
    explainer = explainer_named(workspace.settings.method.name)
    own = IMAGE_TOOLS + explainer.image_tools if workspace.inputs.image else DOT_TOOLS
    return SELECTION_TOOLS + own + explainer.tools


def every_tool() -> list[Tool]:
    explainers = map(explainer_named, _EXPLAINERS)
    own = [tool for one in explainers for tool in one.image_tools + one.tools]
    return list(dict.fromkeys([*SELECTION_TOOLS, *IMAGE_TOOLS, *DOT_TOOLS, *own]))


def active_tool(workspace: Workspace) -> Tool:
    """The chosen tool, or Select where the present method or source lacks it."""
    tools = tools_for(workspace)
    return next((tool for tool in tools if tool.name == workspace.tool), tools[0])
