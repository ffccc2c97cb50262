"""Pixel sizes, names and map positions: read from files, and read back by other libraries."""

import json

import numpy as np
import PIL.Image
import pytest
import rasterio
import rasterio.features
import shapely
import tifffile
from rasterio import Affine

import segviewer as sv
from segviewer.cli import main
from segviewer.core.cache import Cache
from segviewer.core.calibration import parse_pixel_size
from segviewer.document.document import Document
from segviewer.io.inputs import embedded_inputs
from segviewer.io.opening import open_inputs
from segviewer.io.workspaces import write_document
from segviewer.maps.outlines import outlines
from segviewer.render.viewport import Viewport
from segviewer.views.scale_bar import scale_bar

SPECKLE = np.random.default_rng(0).choice(np.uint8([0, 120, 255]), (24, 30), p=[0.6, 0.3, 0.1])
PLACES = {
    "projected": ("EPSG:32633", Affine(10, 0, 5e5, 0, -20, 4e6), sv.PixelSize(20, 10, "m")),
    "turned": ("EPSG:32633", Affine(4, 3, 5e5, 3, -4, 4e6), sv.PixelSize(5, 5, "m")),
    "degrees": ("EPSG:4326", Affine(0.01, 0, 12, 0, -0.01, 48), None),
    "its own": ("+proj=laea +lat_0=5 +lon_0=7", Affine(2, 0, 0, 0, -2, 9), sv.PixelSize(2, 2, "m")),
}


def map_file(path, crs, transform, **tags):
    size = {"count": 1, "height": 24, "width": 30, "dtype": "uint8"}
    with rasterio.open(path, "w", driver="GTiff", crs=crs, transform=transform, **size) as file:
        file.write(SPECKLE[None])
        file.set_band_description(1, "NIR & red")
        file.update_tags(**tags)
    return path


def features_of(path):
    content = json.loads(path.read_text())
    return [(shapely.geometry.shape(f["geometry"]), f["properties"]) for f in content["features"]]


@pytest.mark.parametrize(
    ("text", "size"),
    [
        ("0.65um", (0.65, 0.65, "µm")),
        (" 2 x .5 Microns", (0.5, 2, "µm")),
        ("1e-3 m", (1e-3, 1e-3, "m")),
    ],
)
def test_typed_sizes(text, size):
    assert (
        parse_pixel_size(text) == sv.PixelSize(*size) == parse_pixel_size(str(sv.PixelSize(*size)))
    )


@pytest.mark.parametrize("text", ["0.65", "0 um", "-1 um", "um", "1,5 um"])
def test_a_doubtful_size_is_refused(text):
    with pytest.raises(sv.Error, match="size"):
        sv.Image(SPECKLE, pixel_size=text)


@pytest.mark.parametrize("kind", ["imagej", "ome"])
def test_a_microscopes_calibration(kind, tmp_path):
    metadata = {
        "imagej": {"unit": "micron", "Labels": ["DAPI", "GFP"] * 3},
        "ome": {"PhysicalSizeX": 0.25, "PhysicalSizeY": 0.5, "Channel": {"Name": ["DAPI", "GFP"]}},
    }[kind] | {"axes": "TCYX"}
    stack = np.tile(SPECKLE, (3, 2, 1, 1))
    tifffile.imwrite(
        tmp_path / "a.tif", stack, resolution=(4, 2), metadata=metadata, **{kind: True}
    )
    image = sv.read_image(tmp_path / "a.tif", 1)
    assert (image.pixel_size, image.channel_names) == (
        sv.PixelSize(0.5, 0.25, "µm"),
        ("DAPI", "GFP"),
    )


@pytest.mark.parametrize("name", ["a.jpg", "a.png", "a.tif", "imagej.tif"])
def test_dots_per_inch_are_no_calibration(name, tmp_path):
    description = {"description": "ImageJ=1.54\nunit=inch\n"} if "imagej" in name else {}
    PIL.Image.fromarray(SPECKLE).save(tmp_path / name, dpi=(300, 300), **description)
    assert sv.read_image(tmp_path / name).pixel_size is None


@pytest.mark.parametrize("pixel_is", ["Area", "Point"])
@pytest.mark.parametrize("place", PLACES)
def test_exports_lie_where_the_map_does(place, pixel_is, tmp_path):
    crs, transform, size = PLACES[place]
    image = sv.read_image(map_file(tmp_path / "a.tif", crs, transform, AREA_OR_POINT=pixel_is))
    assert (image.pixel_size, image.channel_names) == (size, ("NIR & red",))
    result = sv.segment(image, sv.KMeans(k=3))
    for kind in "overlay", "cutout", "labels":
        sv.export(result, tmp_path / "out.tif", kind, segment=1 if kind == "cutout" else None)
        with rasterio.open(tmp_path / "out.tif") as file:
            assert file.crs == rasterio.CRS.from_user_input(crs)
            assert file.transform.almost_equals(transform)
            first_band = file.read(1)
    assert np.array_equal(first_band, result.labels)

    sv.export(result, tmp_path / "out.geojson", "outlines")
    shapes = [(shape, about["label"]) for shape, about in features_of(tmp_path / "out.geojson")]
    assert all(part.exterior.is_ccw for shape, _ in shapes for part in shapely.get_parts(shape))
    drawn = rasterio.features.rasterize(shapes, SPECKLE.shape, transform=transform)
    assert np.array_equal(drawn, result.labels)
    assert ("EPSG::32633" in (tmp_path / "out.geojson").read_text()) == (crs == "EPSG:32633")


@pytest.mark.parametrize("seed", range(5))
def test_outlines_are_valid_and_hold_exactly_their_pixels(seed):
    labels = np.random.default_rng(seed).choice(4, (20, 25), p=[0.1, 0.65, 0.2, 0.05]).astype("i4")
    found = outlines(labels)
    assert sorted(found) == [1, 2, 3] and max(map(len, found[1])) > 1
    for label, polygons in found.items():
        shape = shapely.MultiPolygon([(outer, holes) for outer, *holes in polygons])
        assert shape.is_valid
        rows, columns = np.nonzero(labels == label)
        assert shape.equals(shapely.union_all(shapely.box(columns, rows, columns + 1, rows + 1)))


def test_outlines_of_nothing(tmp_path):
    result = sv.segment(sv.Image(SPECKLE, mask=np.zeros_like(SPECKLE)))
    sv.export(result, tmp_path / "a.geojson", "outlines")
    assert features_of(tmp_path / "a.geojson") == []


def test_outlines_from_a_smaller_level_lie_on_the_whole_slide(tmp_path):
    with tifffile.TiffWriter(tmp_path / "a.ome.tif") as file:
        file.write(np.kron(SPECKLE, np.ones((4, 4), "u1")), subifds=1)
        file.write(SPECKLE, subfiletype=1)
    words = f"segment {tmp_path}/a.ome.tif --pyramid-level 1 --outlines {tmp_path}/a.geojson"
    assert main(words.split()) == 0
    shapes = [shape for shape, _ in features_of(tmp_path / "a.geojson")]
    assert shapely.union_all(shapes).equals(shapely.box(0, 0, 120, 96))


@pytest.mark.parametrize("source", ["in/a.png --out out/a.tif", "in --out out --format tif"])
def test_a_typed_size_reaches_the_exported_tiff(source, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in").mkdir(), (tmp_path / "out").mkdir()
    PIL.Image.fromarray(SPECKLE).save("in/a.png")
    assert main(["segment", *source.split(), "--pixel-size", "0.25x0.5um"]) == 0
    with PIL.Image.open("out/a.tif") as peer:
        assert (peer.tag_v2[282], peer.tag_v2[283]) == (4, 2)
        assert r"unit=\u00B5m" in peer.tag_v2[270]
    assert sv.read_image("out/a.tif").pixel_size == sv.PixelSize(0.5, 0.25, "µm")


def test_a_workspace_keeps_the_calibration(tmp_path):
    crs, transform, _ = PLACES["its own"]
    path = map_file(tmp_path / "a.tif", crs, transform)
    typed = {"pixel_size": sv.PixelSize(3, 3, "km"), "channel_names": ("height",)}
    image = sv.read_image(path)
    for inputs in (
        open_inputs(path, Cache()).replace(**typed),
        embedded_inputs(image.replace(**typed)),
    ):
        write_document(Document(inputs), tmp_path / "a.segviewer")
        source = sv.read_workspace(tmp_path / "a.segviewer")[0]
        assert (source.pixel_size, source.channel_names) == tuple(typed.values())
        sv.export(sv.segment(source), tmp_path / "out.tif")
        with rasterio.open(tmp_path / "out.tif") as file:
            assert (file.crs, file.transform) == (rasterio.CRS.from_user_input(crs), transform)


@pytest.mark.parametrize(("name", "count"), [("a.npy", 3), ("a.tif", 24)])
def test_version_1_keeps_its_frames(name, count, tmp_path):
    stack = np.stack([np.tile(SPECKLE, 2) // (plane + 1) for plane in range(count)])
    (np.save if name == "a.npy" else tifffile.imwrite)(tmp_path / name, stack)
    pictures = {"image": {"path": name, "frame": 1}, "next_frame": {"path": name, "frame": 2}}
    settings = {"format": "segviewer-settings", "version": 1}
    content = {"format": "segviewer-workspace", "version": 1, "settings": settings}
    (tmp_path / "a.segviewer").write_text(json.dumps(content | {"inputs": pictures}))
    source = sv.read_workspace(tmp_path / "a.segviewer")[0]
    assert np.array_equal(source.pixels[..., 0], stack[1])


def test_channels_go_by_their_names_or_their_numbers():
    image = sv.Image(np.dstack([SPECKLE, SPECKLE[::-1]]), channel_names=["DAPI", "GFP"])
    assert sv.segment(image).feature_names == ("DAPI", "GFP")
    by_name, by_number = (
        sv.segment(image, features=sv.Features(only=[name])) for name in ("GFP", "channel 2")
    )
    assert np.array_equal(by_name.labels, by_number.labels)


@pytest.mark.parametrize(
    ("size", "zoom", "text", "pixels"),
    [
        ("0.3 um", 1, "50 µm", 50 / 0.3),
        ("0.3 um", 100, "500 nm", 0.5 / 0.3),
        ("30x1 m", 1, "5 km", 5000 / 30),
    ],
)
def test_the_scale_bar_is_as_long_as_it_says(size, zoom, text, pixels):
    _, bar, words = scale_bar(parse_pixel_size(size), Viewport(0, 0, 1 / zoom, 1 / zoom, 800, 600))
    assert list(words.texts) == [text]
    assert np.ptp(bar.corners[0][:, 0]) == pytest.approx(pixels)
