"""The Gaussian profile, in a form that compiled loops can vectorise."""

import numpy as np

from segviewer.core.jit import jit


@jit
def gaussian(squared: np.float32) -> np.float32:
    """Return exp(−squared / 2) to about six digits: a short series, squared four times."""
    x = min(squared, np.float32(48)) * np.float32(-1 / 32)
    series = np.float32(1 / 24) + x * (np.float32(1 / 120) + x * np.float32(1 / 720))
    series = np.float32(1 / 2) + x * (np.float32(1 / 6) + x * series)
    series = np.float32(1) + x * (np.float32(1) + x * series)
    series *= series
    series *= series
    series *= series
    return series * series
