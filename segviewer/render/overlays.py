"""Pictures of a label image. Colour tables have a row for each label, from 0."""

import cv2
import numpy as np

from segviewer.core.arrays import Array, Bools, Bytes, Doubles, Ints, read_only
from segviewer.core.groups import group_means
from segviewer.core.work import map_chunks

OUTLINE_COLOR = (255, 235, 60)
_TINT = 0.45


def boundaries(labels: Array) -> Bools:
    """Mark each pixel whose label differs from that to its right or below."""
    marked = np.zeros(labels.shape, np.bool_)
    marked[:-1] = labels[:-1] != labels[1:]
    marked[:, :-1] |= labels[:, :-1] != labels[:, 1:]
    return marked


def thickened(marked: Bools, width: int) -> Bools:
    if width <= 1:
        return marked
    return cv2.dilate(marked.view(np.uint8), np.ones((width, width), np.uint8)).view(np.bool_)


def blended(start: Bytes, end: Bytes, share: float) -> Bytes:
    """Return colours `share` of the way from `start` to `end`."""
    return np.asarray(cv2.addWeighted(start, 1 - share, end, share, 0)) if end.size else end


def tinted(colors: Bytes, tints: Bytes) -> Bytes:
    """Lay RGBA over RGB of the same shape."""
    if not colors.size:
        return colors
    over = tints.reshape(1, -1, 4)
    shares = over[..., 3] * np.float32(1 / 255)
    rgb = cv2.cvtColor(over, cv2.COLOR_RGBA2RGB)
    mixed = cv2.blendLinear(rgb, colors.reshape(1, -1, 3), shares, 1 - shares)
    return np.asarray(mixed, np.uint8).reshape(colors.shape)


def export_line_width(shape: tuple[int, ...]) -> int:
    """Thick enough to see when the whole picture is on a screen."""
    return max(shape) // 900


def outlined(picture: Bytes, labels: Ints) -> Bytes:
    drawn = picture.copy()
    drawn[labels == 0] //= 3
    drawn[thickened(boundaries(labels), export_line_width(labels.shape))] = OUTLINE_COLOR
    return drawn


def tinted_by_label(picture: Bytes, labels: Ints, table: Bytes) -> Bytes:
    return blended(picture, painted(labels, table), _TINT)


def colors_and_sizes(picture: Bytes, labels: Ints, count: int) -> tuple[Doubles, Doubles]:
    """Return the exact mean colour and the size of label 0, and of each of `count` segments."""
    # One layout and one flag, so that numba compiles once.
    return group_means(read_only(picture.reshape(-1, 3).T), labels, count + 1)


def mean_colors(picture: Bytes, labels: Ints, count: int) -> Bytes:
    """Return the table of the mean colours of `count` segments."""
    table = np.rint(colors_and_sizes(picture, labels, count)[0]).astype(np.uint8)
    table[0] = 0
    return table


def painted(labels: Ints, table: Bytes) -> Bytes:
    picture = np.empty((*labels.shape, table.shape[1]), np.uint8)
    flat, colors = labels.reshape(-1), picture.reshape(-1, table.shape[1])
    map_chunks(lambda a, b: table.take(flat[a:b], 0, colors[a:b], "clip"), flat.size)
    return picture


def feature_colors(values: Array, names: tuple[str, ...]) -> Bytes | None:
    """Turn (points, features) into RGB, or return None if the features make up no whole colour."""
    columns = dict(zip(names, values.T, strict=True))

    def present(*wanted: str) -> Array | None:
        if not set(wanted) <= set(columns):
            return None
        return np.asarray(
            np.nan_to_num(np.stack([columns[name] for name in wanted], -1)[None].astype("f4"))
        )

    if (lab := present("L*", "a*", "b*")) is not None:
        rgb = cv2.cvtColor(lab, cv2.COLOR_Lab2RGB)
    elif (luv := present("L*", "u*", "v*")) is not None:
        rgb = cv2.cvtColor(luv, cv2.COLOR_Luv2RGB)
    elif (hsv := present("S cos H", "S sin H", "V")) is not None:
        saturation, hue = cv2.cartToPolar(hsv[..., 0], hsv[..., 1], angleInDegrees=True)
        hsv = np.stack([hue, saturation / 100, hsv[..., 2] / 100], -1)
        rgb = cv2.cvtColor(hsv, cv2.COLOR_HSV2RGB)
    else:
        plain = [("R", "G", "B"), ("grey",) * 3, ("intensity",) * 3]
        found = [percent for wanted in plain if (percent := present(*wanted)) is not None]
        if not found:
            return None
        rgb = found[0] / 100
    return np.asarray(np.rint(255 * np.clip(rgb[0], 0, 1)).astype(np.uint8))


def filtered_picture(picture: Bytes, labels: Ints, modes: Array, names: tuple[str, ...]) -> Bytes:
    """Give each pixel the colour of its mode, or its segment's mean where modes have no colour.

    `modes` is (segments, features), or (rows, columns, features) where each pixel has its own.
    """
    flat = modes.reshape(-1, len(names))
    if flat.size == 0 or feature_colors(flat[:1], names) is None:
        return painted(labels, mean_colors(picture, labels, int(labels.max())))
    colors = np.concatenate(map_chunks(lambda a, b: feature_colors(flat[a:b], names), len(flat)))
    if modes.ndim == 3:
        return colors.reshape(picture.shape)
    return painted(labels, np.concatenate([np.zeros((1, 3), np.uint8), colors]))
