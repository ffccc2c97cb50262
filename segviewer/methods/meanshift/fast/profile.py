"""The Gaussian profile, for lanes of squared distances."""

from segviewer.core.jit import inlined
from segviewer.core.lanes import Lanes, minimum


@inlined
def gaussian(squared: Lanes) -> Lanes:
    """Return exp(−squared / 2) to about six digits: a short series, squared four times."""
    x = minimum(squared, 48) * (-1 / 32)
    series = 1 / 24 + x * (1 / 120 + x * (1 / 720))
    series = 1 + x * (1 + x * (1 / 2 + x * (1 / 6 + x * series)))
    series *= series
    series *= series
    series *= series
    return series * series
