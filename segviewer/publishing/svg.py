"""Shapes as SVG elements, and rasters as WebP.

Coordinates always have one decimal and colours eight digits. The page's script finds them by that,
and glides from one recorded moment to the next.
"""

import base64
import io
from collections.abc import Iterable, Sequence
from html import escape

import cv2
import numpy as np
import PIL.Image

from segviewer.core.arrays import Array, Bytes
from segviewer.render.drawing import Raster
from segviewer.render.shapes import (
    DASHES,
    TEXT_HALO_PIXELS,
    Circles,
    Outlines,
    Pen,
    Shape,
    Strokes,
    Words,
)
from segviewer.render.viewport import Viewport

INK, FAINT, PAPER = (28, 31, 36), (95, 102, 114), (255, 255, 255)
TEXT_PIXELS = 14
_MOST_FLAT_COLORS = 64
_PASSING_SCALE = 2 / 3
_ANCHORS = {0: "start", 0.5: "middle", 1: "end"}


def text_width(text: str) -> float:
    """Return an estimate, as the reader's font is not known."""
    return 0.55 * TEXT_PIXELS * len(text)


def svg_element(inside: str, size: Sequence[int], attributes: str = "") -> str:
    """Return a whole SVG of (width, height), which is shown at any scale."""
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {size[0]} {size[1]}" '
        'font-family="system-ui, sans-serif" stroke-linecap="round" stroke-linejoin="round" '
        f"{attributes}>{inside}</svg>"
    )


def shapes_svg(shapes: Iterable[Shape]) -> str:
    return "".join(map(_shape, shapes))


def flattened(rasters: Sequence[Raster], onto: Viewport) -> Bytes:
    """Return rasters laid over each other on paper, as RGB for each cell of a grid."""
    sheet = PIL.Image.new("RGB", (onto.width, onto.height), PAPER)
    for raster in rasters:
        grid, pixels = raster.viewport, raster.pixels
        start = grid.cells_of(np.array([onto.xs[0], onto.ys[0]])) - 0.5
        scales = np.diag([onto.step_x / grid.step_x, onto.step_y / grid.step_y])
        layer = PIL.Image.fromarray(
            cv2.warpAffine(
                pixels if pixels.shape[2] == 4 else cv2.cvtColor(pixels, cv2.COLOR_RGB2RGBA),
                np.column_stack([scales, start]),
                sheet.size,
                flags=cv2.INTER_NEAREST | cv2.WARP_INVERSE_MAP,
            )
        )
        sheet.paste(layer, mask=layer)
    return np.asarray(sheet)


def webp_address(pixels: Bytes, is_passing: bool = False) -> str:
    """A picture that `is_passing` in a motion may be coarser. One of flat colours is exact."""
    picture, stream = PIL.Image.fromarray(pixels), io.BytesIO()
    if picture.getcolors(_MOST_FLAT_COLORS):
        picture.save(stream, "webp", lossless=True, quality=30, method=1)
    elif is_passing:
        size = [round(side * _PASSING_SCALE) for side in picture.size]
        picture = picture.resize(size, PIL.Image.Resampling.BOX)
        picture.save(stream, "webp", quality=55, method=2)
    else:
        picture.save(stream, "webp", quality=82, method=2)
    return data_address("image/webp", stream.getvalue())


def data_address(kind: str, content: bytes) -> str:
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"


def _shape(shape: Shape) -> str:
    match shape:
        case Circles(centres, radius, fill, pen):
            circles = [
                f'circle cx="{x:.1f}" cy="{y:.1f}" r="{radius:.1f}"'
                for x, y in np.nan_to_num(centres, nan=-1e3).tolist()
            ]
            return _group(circles, fill, pen)
        case Outlines(corners, fill, pen):
            return _group([f'path d="{_path(one)}Z"' for one in corners], fill, pen)
        case Strokes(paths, pen, dashed):
            dashes = " ".join(f"{length * pen.width:.1f}" for length in DASHES)
            lines = [f'path d="{_path(one)}"' for one in paths]
            return _group(lines, None, pen, f' stroke-dasharray="{dashes}"' * dashed)
        case Words():
            return _words(shape)


def _path(points: Array) -> str:
    """A path breaks at a point that is not finite. One that goes nowhere is not drawn."""
    is_finite = np.isfinite(points.sum(axis=1))
    starts = ~np.append(False, is_finite[:-1]) | (points == points[:1]).all()
    return (
        "".join(
            f"{'M' if is_start else 'L'}{x:.1f} {y:.1f}"
            for (x, y), is_start in zip(points[is_finite].tolist(), starts[is_finite], strict=True)
        )
        or "M0 0"
    )


def _group(elements: list[str], fill: Bytes | None, pen: Pen | None, shared: str = "") -> str:
    """A colour that all the elements have is written once."""
    if not elements:
        return ""
    shared += f' stroke-width="{pen.width:.1f}"' if pen else ""
    for name, colors in ("fill", fill), ("stroke", pen.colors if pen else None):
        if colors is None or (colors == colors[0]).all():
            shared += f' {name}="{"none" if colors is None else _hex(colors[0])}"'
        else:
            pairs = zip(elements, colors, strict=True)
            elements = [f'{element} {name}="{_hex(color)}"' for element, color in pairs]
    return f"<g{shared}><{'/><'.join(elements)}/></g>"


def _words(words: Words) -> str:
    if not np.isfinite([words.x, words.y]).all():
        return ""
    style = f'font-size="{words.size:.1f}" fill="{_hex(words.color)}"'
    style += ' font-weight="bold"' * words.bold
    if words.halo is not None:
        style += f' stroke="{_hex(words.halo)}" stroke-width="{TEXT_HALO_PIXELS}"'
        style += ' paint-order="stroke"'
    place = f'x="{words.x:.1f}" y="{words.y + 0.36 * words.size:.1f}"'
    return (
        f'<text {place} text-anchor="{_ANCHORS[words.along]}" {style}>{escape(words.text)}</text>'
    )


def _hex(color: Bytes) -> str:
    return f"#{color.tobytes().hex()}"
