"""How taught classes are shown."""

from segviewer.views.explainer import Explainer


class TaughtExplainer(Explainer): ...
