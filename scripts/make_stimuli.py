"""Draws the lessons' Gestalt stimuli and the Müller-Lyer figure into resources/samples."""

import itertools
from collections.abc import Iterable

import cv2
import numpy as np
from make_samples import COLUMNS, ROWS, capsule, lay, save

from segviewer.core.arrays import Array

INK, RED, BLUE = (35, 35, 35), (215, 60, 45), (45, 105, 215)
SHAFT_LEFT, SHAFT_RIGHT = 105, 345


def paper() -> Array:
    return np.full((ROWS, COLUMNS, 3), 245.0)


def dots(centres: Iterable[Iterable[float]], radius: float, canvas: Array | None = None) -> Array:
    canvas = paper() if canvas is None else canvas
    for centre in centres:
        lay(canvas, capsule(np.array(centre), 0, radius, 0), INK)
    return canvas


def line(canvas: Array, start: Array, end: Array, radius: float, color: tuple[int, ...]) -> None:
    down, across = end - start
    degrees = np.degrees(np.arctan2(-down, across))
    lay(canvas, capsule((start + end) / 2, np.hypot(down, across), radius, degrees), color)


def proximity() -> Array:
    columns = [middle + offset for middle in (75, 225, 375) for offset in (-30, 0, 30)]
    return dots(itertools.product(range(95, 246, 30), columns), 9)


def similarity() -> Array:
    """Colour goes by rows, size by halves and slant by a middle block, so no two agree."""
    canvas = paper()
    for row, column in itertools.product(range(6), range(8)):
        scale = 1 if column < 4 else 0.6
        degrees = 135 if 1 <= row <= 4 and 2 <= column <= 5 else 45
        centre = np.array([38 + 53 * row, 40 + 53 * column])
        lay(canvas, capsule(centre, 30 * scale, 7 * scale, degrees), (RED, BLUE)[row // 2 % 2])
    return canvas


def common_fate() -> tuple[Array, Array]:
    """Like dots. Those on a diagonal band move down, and the rest move right."""
    cells = np.array(list(itertools.product(range(6), range(8))))
    in_band = np.abs(cells[:, 1] - cells[:, 0] - 1) <= 1
    centres = 38 + 53 * cells
    return dots(centres, 11), dots(centres + np.where(in_band[:, None], (5, 0), (0, 5)), 11)


def common_region() -> Array:
    """Each patch holds two dots that are further apart than dots in neighbouring patches."""
    canvas, middles = paper(), (85, 225, 365)
    for middle in middles:
        lay(canvas, capsule(np.array([170, middle]), 80, 25, 0), (200, 215, 235))
    return dots([(170, middle + side) for middle in middles for side in (-45, 45)], 9, canvas)


def curves(waves: list[int]) -> Array:
    """Evenly spaced curves of one area and one long axis. A negative wave is a mirror image."""
    canvas = paper()
    rows, columns = np.indices((ROWS, COLUMNS))
    along = (rows - ROWS / 2) / 140
    for place, wave in enumerate(waves):
        middle = 50 + 70 * place + 25 * np.sign(wave) * np.cos(np.pi * wave * along)
        lay(canvas, np.minimum(4 - np.abs(columns - middle), 140 * (1 - np.abs(along))), INK)
    return canvas


def continuity() -> Array:
    along = np.linspace(-1, 1, 20)
    rises = np.concatenate([np.sin(1.4 * along), -np.sin(1.4 * along)])
    return dots(np.column_stack([170 + 105 * rises, 225 + 200 * np.tile(along, 2)]), 5)


def closure() -> Array:
    """Kanizsa's triangle: three discs, each with a corner missing."""
    corners = np.array([(70, 225), (265, 112), (265, 338)])
    canvas = dots(corners, 48)
    cv2.fillPoly(canvas, [np.array(corners[:, ::-1], np.int32, order="C")], (245, 245, 245))
    return canvas


def muller_lyer(with_ruler: bool) -> Array:
    canvas = paper()
    if with_ruler:
        for column in range(SHAFT_LEFT, SHAFT_RIGHT + 1, 10):
            length = 14 if (column - SHAFT_LEFT) % 60 == 0 else 7
            canvas[295 : 295 + length, column] = RED
        canvas[295, SHAFT_LEFT:SHAFT_RIGHT] = canvas[30:295, [SHAFT_LEFT, SHAFT_RIGHT]] = RED
        numbers = np.zeros((ROWS, COLUMNS), np.uint8)
        for value in range(0, SHAFT_RIGHT - SHAFT_LEFT + 1, 60):
            corner = SHAFT_LEFT + value - 5 * len(str(value)), 326
            cv2.putText(
                numbers, str(value), corner, cv2.FONT_HERSHEY_SIMPLEX, 0.5, 255, 1, cv2.LINE_AA
            )
        lay(canvas, numbers / 255 - 0.5, RED)
    for row, outwards in (90, 1), (220, -1):
        left, right = np.array([row, SHAFT_LEFT]), np.array([row, SHAFT_RIGHT])
        line(canvas, left, right, 2, INK)
        for (end, side), down in itertools.product([(left, -1), (right, 1)], (-32, 32)):
            line(canvas, end, end + np.array([down, 42 * side * outwards]), 2, INK)
    return canvas


def main() -> None:
    drawn = {
        "proximity": proximity(),
        "similarity": similarity(),
        "region": common_region(),
        "parallelism": curves([2, -3, -3, 4, -2, 3]),
        "symmetry": curves([3, -2, 2, 4, 2, -3]),
        "continuity": continuity(),
        "closure": closure(),
        "muller-lyer": muller_lyer(with_ruler=False),
        "muller-lyer-ruler": muller_lyer(with_ruler=True),
    }
    drawn["fate"], drawn["fate-next"] = common_fate()
    for name, pixels in drawn.items():
        save(f"gestalt-{name}", pixels)


if __name__ == "__main__":
    main()
