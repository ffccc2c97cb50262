"""The k-means cost, and the two steps that lower it, with their present numbers."""

from segviewer.core.arrays import Bytes
from segviewer.core.text import number_text, subscript
from segviewer.methods.kmeans.run import KMeansStep
from segviewer.views.explanation import Equation, Value, colored, place_text, rgb_of

_MOST_CENTRES = 6
_COST = r"J = \sum_k \sum_{x \in C_k} \Vert x - \mu_k \Vert^2"


def equations(step: KMeansStep, colors: Bytes, cluster: int) -> list[Equation]:
    """The same two at every step, so that they can be read while the run plays.

    The update is written out for one cluster, in its colour.
    """
    number = f"{{{cluster + 1}}}"
    centre, members, size = (
        colored(f"{one}_{number}", colors[cluster]) for one in (r"\mu", "C", "n")
    )
    update = (
        rf"\frac{{\partial J}}{{\partial {centre}}} = 2 \sum_{{x \in {members}}} ({centre} - x) = 0"
        rf" \Rightarrow {centre} = \frac{{1}}{{{size}}} \sum_{{x \in {members}}} x"
    )
    cost = f"J = {number_text(step.progress or 0, 4)}"
    centres = [
        Value(f"μ{subscript(index + 1)} = {place_text(place)}", rgb_of(colors[index]))
        for index, place in enumerate(step.centers)
        if index < _MOST_CENTRES or index == cluster
    ]
    return [
        Equation(
            _COST,
            (Value(cost + ", from a sample" * step.sampled),),
            "Joining the nearest centre lowers the cost J.",
        ),
        Equation(update, tuple(centres), "So does the mean, where J is least."),
    ]
