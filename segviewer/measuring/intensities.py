"""Each region's stored values, in every channel."""

import numpy as np

from segviewer.core.arrays import Array, Doubles, Ints
from segviewer.core.jit import jit
from segviewer.core.sources import Image
from segviewer.core.work import TOKENS_PER_CHUNK, map_chunks


def measure_intensities(labels: Ints, count: int, image: Image) -> dict[str, Array]:
    """Return columns for labels 1 to `count`, named as scikit-image names them, or by channel."""
    names = image.channel_names or range(image.channel_count)
    endings = [f"-{name}" for name in names] if image.channel_names or len(names) > 1 else [""]
    channels = map_chunks(
        lambda channel, _: _statistics(labels, count, image.pixels[..., channel]), len(names), 1
    )
    return {
        f"intensity_{statistic}{ending}": channel[place]
        for place, statistic in enumerate(["mean", "std", "min", "max"])
        for ending, channel in zip(endings, channels, strict=True)
    }


def _statistics(labels: Ints, count: int, plane: Array) -> Doubles:
    sums = np.zeros((count + 1, 6))
    step = max(1, TOKENS_PER_CHUNK // labels.shape[1])
    for top in range(0, len(labels), step):
        band = slice(top, top + step)
        _add(sums, labels[band].reshape(-1), plane[band].astype(np.float64, "C").reshape(-1))
    pixels, first, total, squares, lowest, highest = np.where(sums[:, :1] > 0, sums, np.nan)[1:].T
    mean = total / pixels
    spread = np.sqrt(np.maximum(squares / pixels - mean**2, 0))
    return np.array([first + mean, spread, lowest, highest])


@jit
def _add(sums: Doubles, labels: Ints, values: Doubles) -> None:
    """Sums are taken from a region's first value, so that a large offset costs no digits."""
    for place in range(labels.size):
        label, value = labels[place], values[place]
        if label:
            if sums[label, 0] == 0:
                sums[label, 1] = sums[label, 4] = sums[label, 5] = value
            difference = value - sums[label, 1]
            sums[label, 0] += 1
            sums[label, 2] += difference
            sums[label, 3] += difference * difference
            sums[label, 4] = min(sums[label, 4], value)
            sums[label, 5] = max(sums[label, 5], value)
