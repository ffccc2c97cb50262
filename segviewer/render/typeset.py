"""Turns LaTeX into SVG, in colours that can be read on a given paper."""

import re
import threading
import warnings
from functools import lru_cache

from segviewer.render.palette import legible

FONT_PIXELS = 20
_COLOR = re.compile(r"#[0-9a-f]{6}")
_INK = "#fffffe"
_lock = threading.Lock()  # ziamath's fonts are shared, and are read through one file position.


def typeset(
    latex: str, ink: tuple[int, ...], paper: tuple[int, ...], inline: bool = False
) -> bytes:
    """Return a formula as SVG. Only a formula's first use is slow, whatever its colours.

    An `inline` formula keeps its sums and fractions low, to fit in a line of text.
    """
    colors = {_INK: ink}

    def stand_in(match: re.Match[str]) -> str:
        name = f"#{len(colors):06x}"
        colors[name] = legible(tuple(bytes.fromhex(match[0][1:])), paper)
        return name

    svg = _svg(_COLOR.sub(stand_in, latex), inline)
    for_real = {f'"{name}"': f'"#{bytes(rgb).hex()}"' for name, rgb in colors.items()}
    return re.sub("|".join(for_real), lambda match: for_real[match[0]], svg).encode()


@lru_cache(maxsize=256)
def _svg(latex: str, inline: bool) -> str:
    with _lock, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "path is deprecated")  # As ziamath finds its font.
        from ziamath.config import config
        from ziamath.zmath import Latex

        config.svg2 = False  # Qt draws no <symbol>.
        return str(Latex(latex, size=FONT_PIXELS, color=_INK, inline=inline).svg())
