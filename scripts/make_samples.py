"""Remakes resources/samples: copies of scikit-image's free photographs, and drawn scenes."""

import shutil
from pathlib import Path

import cv2
import numpy as np
import PIL.Image
import skimage.data

from segviewer.core.arrays import Array

FOLDER = Path(__file__).parents[1] / "resources" / "samples"
PHOTOGRAPHS = {"coffee": "coffee", "cat": "chelsea", "tissue": "ihc", "coins": "coins"}
ROWS, COLUMNS = 340, 450


def save(name: str, pixels: Array) -> None:
    PIL.Image.fromarray(np.clip(np.rint(pixels), 0, 255).astype(np.uint8)).save(
        FOLDER / f"{name}.png", optimize=True
    )


def capsule(centre: Array, length: float, radius: float, degrees: float) -> Array:
    """Return each pixel's distance inside the edge of a rounded bar."""
    rows, columns = np.indices((ROWS, COLUMNS)) - np.reshape(centre, (2, 1, 1))
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    along, across = columns * cos - rows * sin, columns * sin + rows * cos
    return np.asarray(radius - np.hypot(np.maximum(np.abs(along) - length / 2, 0), across))


def lay(canvas: Array, depth: Array, color: Array | tuple[int, ...]) -> None:
    canvas += (np.asarray(color) - canvas) * np.clip(depth + 0.5, 0, 1)[..., None]


def grid(step: int, jitter: float, random: np.random.Generator) -> list[Array]:
    rows, columns = (np.arange(size % step / 2 + step / 2, size, step) for size in (ROWS, COLUMNS))
    return [np.array([r, c]) + random.uniform(-jitter, jitter, 2) for r in rows for c in columns]


def grain(
    random: np.random.Generator, sigma: float, shape: tuple[int, int] = (ROWS, COLUMNS)
) -> Array:
    noise = cv2.GaussianBlur(random.standard_normal(shape), (0, 0), sigma)
    return np.asarray(noise / noise.std())[..., None]


def pills(random: np.random.Generator) -> Array:
    canvas = np.full((ROWS, COLUMNS, 3), (52.0, 56, 64))
    colors = np.array(
        [(220, 60, 55), (245, 200, 60), (70, 140, 225), (80, 180, 110), (238, 234, 226)]
    )
    for index, centre in enumerate(random.permutation(grid(55, 4, random))):
        length, radius = (24, 9) if index % 2 else (0, 15)
        depth = capsule(centre, length, radius, random.uniform(0, 180))
        shading = 0.82 + 0.18 * np.sqrt(np.clip(depth / radius, 0, 1))
        lay(canvas, depth, (colors[index % 5] + random.normal(0, 4, 3)) * shading[..., None])
    return np.asarray(canvas + random.normal(0, 3, canvas.shape))


def bars(random: np.random.Generator) -> Array:
    canvas = np.full((ROWS, COLUMNS, 3), 240.0)
    for centre in grid(30, 1.5, random):
        inside = np.hypot(*(centre - (ROWS / 2, COLUMNS / 2))) < 105
        lay(
            canvas,
            capsule(centre, 18, 2.5, (135 if inside else 45) + random.normal(0, 4)),
            (35,) * 3,
        )
    return canvas


def shape() -> Array:
    rows, columns = np.indices((ROWS, COLUMNS)) - np.array([ROWS / 2, COLUMNS / 2])[:, None, None]
    outline = 105 + 38 * np.cos(5 * np.arctan2(columns, -rows))
    return np.where(np.hypot(rows, columns) > outline, 255, 0)


def mosaic(random: np.random.Generator) -> Array:
    """Five textures with one mean and one contrast, so that only texture tells them apart."""
    rows, columns = np.indices((384, 384))
    weave = np.sin((rows + columns) * 0.8) + 0.6 * grain(random, 1, (384, 384))[..., 0]
    photographs = skimage.data.brick(), skimage.data.grass(), skimage.data.gravel()
    brick, grass, gravel = (photograph[:384, :384].astype(float) for photograph in photographs)
    # Smaller bricks, so that the pattern repeats within the filters' reach.
    brick = np.pad(cv2.resize(brick, (128, 128), interpolation=cv2.INTER_AREA), 128, "symmetric")
    textures = np.array([brick, grass, cv2.GaussianBlur(gravel, (0, 0), 1.2), brick.T, weave])
    textures -= textures.mean(axis=(1, 2), keepdims=True)
    textures *= 36 / textures.std(axis=(1, 2), keepdims=True)
    layout = np.where(np.hypot(rows - 192, columns - 192) < 95, 4, rows // 192 * 2 + columns // 192)
    return np.asarray(128 + np.choose(layout, textures))


def moving(random: np.random.Generator) -> list[Array]:
    """Two patches of the background's own pattern, seen only when they move."""
    layers = [(105, 125, 80) + grain(random, 2) * (34, 32, 24) for _ in range(3)]
    patches = capsule(np.array([120, 140]), 0, 68, 0), capsule(np.array([220, 310]), 90, 48, 25)
    frames = [layers[0].copy(), layers[0].copy()]
    for time, frame in enumerate(frames):
        for layer, patch, velocity in zip(layers[1:], patches, ([0, 4], [-3, -2]), strict=True):
            shift = tuple(time * speed for speed in velocity)
            lay(frame, np.roll(patch, shift, (0, 1)), np.roll(layer, shift, (0, 1)))
    return frames


def landscape(random: np.random.Generator) -> tuple[Array, Array]:
    rows, columns = np.indices((ROWS, COLUMNS))
    parts = [
        (rows >= 0, (135, 185, 235), 1),
        (np.hypot(rows - 65, columns - 370) < 34, (252, 222, 100), 1),
        (rows > 150 + 32 * np.sin(columns / 70), (110, 120, 140), 6),
        (rows > 225 + 14 * np.cos(columns / 95), (105, 160, 70), 11),
        ((abs(columns - 130) < 55) & (abs(rows - 240) < 42), (228, 215, 190), 3),
        ((rows <= 198) & (rows > 145 + 0.75 * abs(columns - 130)), (175, 65, 50), 7),
        (np.hypot((rows - 288) * 3, columns - 320) < 85, (65, 120, 190), 4),
    ]
    canvas, truth = np.zeros((ROWS, COLUMNS, 3)), np.zeros((ROWS, COLUMNS))
    for label, (inside, color, roughness) in enumerate(parts, start=1):
        canvas[inside], truth[inside] = (color + roughness * grain(random, 1.2))[inside], label
    lighting = 1.05 - 0.2 * rows / ROWS
    return canvas * lighting[..., None] + random.normal(0, 2, canvas.shape), truth


def main() -> None:
    for name, original in PHOTOGRAPHS.items():
        shutil.copyfile(Path(skimage.data.data_dir, f"{original}.png"), FOLDER / f"{name}.png")
    random = np.random.default_rng(0)
    drawn = {
        "pills": pills(random),
        "bars": bars(random),
        "shape": shape(),
        "mosaic": mosaic(random),
    }
    drawn["moving"], drawn["moving-next"] = moving(random)
    drawn["landscape"], drawn["landscape-truth"] = landscape(random)
    for name, pixels in drawn.items():
        save(name, pixels)


if __name__ == "__main__":
    main()
