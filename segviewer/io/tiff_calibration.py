"""The pixel size, channel names and map position in a TIFF file's tags, read and written."""

import math
import re
from dataclasses import replace
from html import unescape
from typing import Any, BinaryIO

import numpy as np
import tifffile

from segviewer.core.arrays import Array
from segviewer.core.calibration import MapPosition, PixelSize, stated_pixel_size
from segviewer.core.sources import Image
from segviewer.io.decoded import Decoded
from segviewer.io.ome import ome_calibration

_PIXEL_SCALE, _TIE_POINTS, _MATRIX, _GDAL_METADATA = 33550, 33922, 34264, 42112
_GEO_KEYS = (34735, 34736, 34737)
_X_RESOLUTION = 282
_MAP_UNITS = {9001: "m", 9002: "ft", 9003: "ftUS"}
_PROJECTED, _PIXEL_IS_POINT, _USER_DEFINED = 1, 2, 32767
_UTM_ZONES = range(32601, 32761)
_WEB_MERCATOR = 3857  # Its metres are true only at the equator.


def calibrated(decoded: Decoded, tiff: Any, stack: Any, index: int) -> Decoded:
    """Add what the file states of its `index`th stack, scaled to the level that was decoded."""
    page = stack.keyframe
    size, names, position = None, _band_names(page), None
    if page.is_geotiff and decoded.orientation == 1:
        position, size = _on_the_map(page)
    if tiff.is_ome:
        size, names = ome_calibration(tiff.ome_metadata, index)
    elif tiff.is_imagej:
        size, names = _imagej_calibration(tiff.imagej_metadata or {}, page, stack.sizes)
    elif found := re.search(r"\|\s*MPP = ([\d.]+)", page.description):  # Aperio slides
        size = stated_pixel_size(float(found[1]), float(found[1]), "µm")
    down, across = np.divide(decoded.pyramid[0], decoded.samples.shape[:2]).tolist()
    if (down, across) != (1, 1):
        decoded = replace(decoded, pyramid_scale=(down, across))
    if size:
        size = PixelSize(size.rows * down, size.columns * across, size.unit)
    if position:
        a, b, c, d, e, f = position.transform
        position = replace(position, transform=(a * across, b * down, c, d * across, e * down, f))
    return replace(decoded, pixel_size=size, channel_names=tuple(names), map_position=position)


def _imagej_calibration(
    metadata: dict[str, Any], page: Any, sizes: dict[str, int]
) -> tuple[PixelSize | None, list[str]]:
    labels = metadata.get("Labels", [])
    labels = [labels] if isinstance(labels, str) else labels
    # Labels name planes. They name channels only if every frame repeats them.
    count = sizes.get("channel", 0)
    firsts = [label.partition("\n")[0] for label in labels]
    names = firsts[:count] if count and firsts[:-count] == firsts[count:] else []
    if any(re.match(r"[czt]:\d+", name) for name in names):  # Bio-Formats' "c:1/3 - file.czi"
        names = []
    across, down = page.resolution
    if not (across and down and _X_RESOLUTION in page.tags):
        return None, names
    unit = re.sub(
        r"\\u([\da-fA-F]{4})", lambda m: chr(int(m[1], 16)), str(metadata.get("unit", ""))
    )
    size = stated_pixel_size(1 / down, 1 / across, unit)
    # ImageJ turns a photograph's nominal dots per inch into a calibration.
    is_nominal = size and size.unit == "in" and round(across, 3) in (72, 96, 150, 180, 240, 300)
    return None if is_nominal and "segviewer" not in page.software else size, names


def _band_names(page: Any) -> list[str]:
    """Return GDAL's description of each band."""
    items = re.findall(
        r'<Item name="DESCRIPTION" sample="(\d+)"[^>]*>([^<]*)',
        page.tags.valueof(_GDAL_METADATA, ""),
    )
    # GDAL escapes its text twice.
    names = {int(band): unescape(unescape(name)) for band, name in items}
    return [names.get(band, "") for band in range(page.samplesperpixel)]


def _on_the_map(page: Any) -> tuple[MapPosition | None, PixelSize | None]:
    keys, tags = page.geotiff_tags or {}, page.tags
    if matrix := tags.valueof(_MATRIX):
        a, b, _, c, d, e, _, f = np.ravel(matrix)[:8].tolist()
    elif _PIXEL_SCALE in tags and _TIE_POINTS in tags:
        (a, height), b, d = tags.valueof(_PIXEL_SCALE)[:2], 0.0, 0.0
        column, row, _, x, y = tags.valueof(_TIE_POINTS)[:5]
        c, e, f = x - column * a, -height, y + row * height
    else:
        return None, None
    if keys.get("GTRasterTypeGeoKey") == _PIXEL_IS_POINT:
        c, f = c - (a + b) / 2, f - (d + e) / 2
    is_projected = keys.get("GTModelTypeGeoKey") == _PROJECTED or "ProjectedCSTypeGeoKey" in keys
    code = int(keys.get("ProjectedCSTypeGeoKey" if is_projected else "GeographicTypeGeoKey", 0))
    system = tuple(
        (tag.code, int(tag.dtype), tag.count, tag.value) for tag in map(tags.get, _GEO_KEYS) if tag
    )
    position = MapPosition((a, b, c, d, e, f), code if 0 < code < _USER_DEFINED else None, system)
    if not is_projected or code == _WEB_MERCATOR:  # Degrees are no length.
        return position, None
    unit = _MAP_UNITS.get(keys.get("ProjLinearUnitsGeoKey", 0), "m" if code in _UTM_ZONES else "")
    return position, stated_pixel_size(math.hypot(b, e), math.hypot(a, d), unit)


def encode_tiff(pixels: Array, stream: BinaryIO, like: Image | None = None) -> None:
    """Write grey, RGB or RGBA pixels, with the pixel size and map position of the image `like`."""
    options: dict[str, Any] = {}
    if like and like.pixel_size:
        size = like.pixel_size
        unit = "".join(c if c.isascii() else f"\\u{ord(c):04X}" for c in size.unit)
        # ImageJ reads the unit from its own kind of description.
        options = {
            "description": f"ImageJ=1.11a\nunit={unit}\n",
            "resolution": (1 / size.columns, 1 / size.rows),
            "resolutionunit": "none",
        }
    tifffile.imwrite(
        stream,
        pixels,
        photometric="rgb" if pixels.ndim == 3 else "minisblack",
        compression="zlib",
        software="segviewer",
        metadata=None,
        extratags=_map_tags(like.map_position) if like and like.map_position else [],
        **options,
    )


def _map_tags(position: MapPosition) -> list[Any]:
    a, b, c, d, e, f = position.transform
    system = list(position.tags)
    directory = system[0][3] if system else ()
    keys = {directory[at]: directory[at + 3] for at in range(4, len(directory) - 3, 4)}
    if keys.get(1025) == _PIXEL_IS_POINT:
        c, f = c + (a + b) / 2, f + (d + e) / 2
    if not system and position.epsg:
        is_geographic = 4000 <= position.epsg < 5000
        model, key = (2, 2048) if is_geographic else (_PROJECTED, 3072)
        directory = (1, 1, 0, 3, 1024, 0, 1, model, 1025, 0, 1, 1, key, 0, 1, position.epsg)
        system = [(_GEO_KEYS[0], 3, len(directory), directory)]
    if b == d == 0 and a > 0 > e:
        place = [(_PIXEL_SCALE, 12, 3, (a, -e, 0)), (_TIE_POINTS, 12, 6, (0, 0, 0, c, f, 0))]
        return [*place, *system]
    return [(_MATRIX, 12, 16, (a, b, 0, c, d, e, 0, f, 0, 0, 0, 0, 0, 0, 0, 1)), *system]
