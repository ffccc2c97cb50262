"""Wording shared by messages."""


def counted(number: int, noun: str, plural: str | None = None) -> str:
    """Return, for example, "1 mode" or "1,200 modes"."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def size_text(shape: tuple[int, ...]) -> str:
    """Return an array's size as people state an image's: width first."""
    return f"{shape[1]:,}×{shape[0]:,}" if len(shape) > 1 else f"shape {shape}"


def number_text(value: float, digits: int) -> str:
    """Keep `digits` digits, but write a large number out and not as a power of ten."""
    return f"{value:,.0f}" if 10**digits - 0.5 <= abs(value) < 1e15 else f"{value:,.{digits}g}"
