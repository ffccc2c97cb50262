"""Wording shared by messages."""

from decimal import Decimal

_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def quantity(number: int, noun: str, plural: str | None = None) -> str:
    """Return, for example, "1 mode" or "1,200 modes"."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def size_text(shape: tuple[int, ...]) -> str:
    """Return an array's size as people state an image's: width first."""
    return f"{shape[1]:,}×{shape[0]:,}" if len(shape) > 1 else f"shape {shape}"


def subscript(number: int) -> str:
    return str(number).translate(str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉"))


def number_text(value: float, digits: int = 3) -> str:
    """Keep `digits` digits, and write the number out unless it is vast or minute."""
    if 10**digits - 0.5 <= abs(value) < 1e15:
        return f"{value:,.0f}"
    text = f"{value + 0.0:,.{digits}g}"
    mantissa, _, power = text.partition("e")
    if not power:
        return text
    if -7 < int(power) < 0:
        return f"{Decimal(text):f}"
    return f"{mantissa}×10{str(int(power)).translate(_SUPERSCRIPTS)}"
