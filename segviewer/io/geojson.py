"""Outlines as GeoJSON, for QuPath and for GIS programs."""

import json
from typing import Any, BinaryIO

import numpy as np

from segviewer.core.arrays import Array
from segviewer.core.sources import Image
from segviewer.maps.outlines import outlines
from segviewer.measuring.tables import measure, object_labels, table_rows
from segviewer.methods.steps import Result
from segviewer.render.palette import class_colors

_PROPERTIES = ("label", "kind", "class", "pixels", "area", "unit")
_MOST_ANNOTATIONS = 200  # QuPath is slow with many annotations, and meant for many detections.
_LONGITUDE_LATITUDE = 4326  # GeoJSON's own system.


def encode_outlines(result: Result, stream: BinaryIO) -> None:
    """Write a feature for each row of the table of objects, one to a line."""
    image = result.source
    assert isinstance(image, Image)
    polygons = outlines(object_labels(result))
    table = measure(result, objects=True)
    columns = {name: table[name] for name in _PROPERTIES if name in table}
    object_type = "annotation" if len(polygons) <= _MOST_ANNOTATIONS else "detection"
    matrix, position, names = _placement(image), image.map_position, result.class_names

    head: dict[str, Any] = {"type": "FeatureCollection"}
    if position and position.epsg not in (None, _LONGITUDE_LATITUDE):
        name = f"urn:ogc:def:crs:EPSG::{position.epsg}"
        head["crs"] = {"type": "name", "properties": {"name": name}}
    stream.write(f'{json.dumps(head)[:-1]}, "features": ['.encode())
    for index, row in enumerate(table_rows(columns)):
        properties: dict[str, Any] = dict(zip(columns, row, strict=True))
        properties |= {"objectType": object_type, "name": str(properties["label"])}
        if "class" in properties:
            color = class_colors(len(names))[names.index(properties["class"]) + 1].tolist()
            properties["classification"] = {"name": properties["class"], "color": color}
        geometry = _geometry(polygons[properties["label"]], matrix)
        feature = {"type": "Feature", "geometry": geometry, "properties": properties}
        stream.write(f"{',' * bool(index)}\n{json.dumps(feature, separators=(',', ':'))}".encode())
    stream.write(b"\n]}\n")


def _placement(image: Image) -> Array:
    """Return the matrix from (column, row, 1) to the map, or else to the full-size image."""
    if image.map_position:
        return np.reshape(image.map_position.transform, (2, 3))
    down, across = image.pyramid_scale
    return np.array([[across, 0, 0], [0, down, 0]])


def _geometry(polygons: list[list[Array]], matrix: Array) -> dict[str, Any]:
    (a, b, _), (d, e, _) = matrix
    order = 1 if a * e > b * d else -1  # Outer rings must run anticlockwise, with y upward.
    placed = [
        [(ring[::order] @ matrix[:, :2].T + matrix[:, 2]).tolist() for ring in rings]
        for rings in polygons
    ]
    if len(placed) == 1:
        return {"type": "Polygon", "coordinates": placed[0]}
    return {"type": "MultiPolygon", "coordinates": placed}
