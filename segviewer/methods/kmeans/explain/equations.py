"""The k-means cost, and the two steps that lower it, with their present numbers."""

from segviewer.core.arrays import Bytes
from segviewer.core.text import number_text
from segviewer.methods.kmeans.run import KMeansStep
from segviewer.views.explanation import Equation, Value, place_text, rgb_of

_MOST_CENTRES = 6
_COST = r"J = \sum_k \sum_{x \in C_k} \Vert x - \mu_k \Vert^2"
_UPDATE = (
    r"\frac{\partial J}{\partial \mu_k} = 2 \sum_{x \in C_k} (\mu_k - x) = 0"
    r" \;\Rightarrow\; \mu_k = \frac{1}{n_k} \sum_{x \in C_k} x"
)


def equations(step: KMeansStep, colors: Bytes) -> list[Equation]:
    """The same equations at every step, so that they can be read while the run plays."""
    cost = f"J = {number_text(step.progress or 0, 4)}"
    centres = [
        Value(f"μ{_subscript(index + 1)} = {place_text(centre)}", rgb_of(colors[index]))
        for index, centre in enumerate(step.centers[:_MOST_CENTRES])
    ]
    return [
        Equation(
            _COST,
            (Value(cost + ", from a sample" * step.sampled),),
            "Joining the nearest centre lowers the cost J.",
        ),
        Equation(_UPDATE, tuple(centres), "So does moving to the mean, where J is least."),
    ]


def _subscript(number: int) -> str:
    return str(number).translate(str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉"))
