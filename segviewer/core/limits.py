"""The largest inputs that segviewer accepts."""

from segviewer.core.errors import Error
from segviewer.core.text import size_text

MAX_PIXELS = 120_000_000
MAX_STAGE_BYTES = 4_000_000_000


def check_pixel_count(rows: int, columns: int) -> None:
    if rows * columns > MAX_PIXELS:
        raise Error(
            f"the image is {size_text((rows, columns))} pixels, and the limit is "
            f"{MAX_PIXELS // 10**6} megapixels; crop or reduce it first"
        )


def check_memory(needed: float, what: str, way_out: str) -> None:
    """Refuse a stage before it takes `needed` bytes, if that is too many."""
    if needed > MAX_STAGE_BYTES:
        raise Error(
            f"{what} would need {needed / 1e9:,.1f} GB of memory, and the limit is "
            f"{MAX_STAGE_BYTES / 1e9:.0f} GB. {way_out}"
        )
