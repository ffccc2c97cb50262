"""Other programs' files, against another decoder or the same picture in another encoding."""

import io

import cv2
import numpy as np
import PIL.Image
import pytest
import tifffile
from PIL import ImageCms, ImageOps

import segviewer as sv
from segviewer.io.images import images_in, read_frame


@pytest.fixture
def formats(test_data):
    return test_data / "formats"


def matching(folder, pattern):
    paths = list(folder.glob(pattern))
    assert paths, pattern
    return paths


def unit(pixels):
    bits = 12 if pixels.dtype == np.uint16 and pixels.max() < 4096 else 8 * pixels.itemsize
    return pixels if pixels.dtype.kind == "f" else pixels / (2**bits - 1)


def difference(first, second):
    return 255 * np.abs(unit(first) - unit(second)).mean()


def test_pngsuite_matches_opencv_exactly(formats):
    for path in images_in(formats / "pngsuite"):
        peer = np.atleast_3d(cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_UNCHANGED))
        image = sv.read_image(path)
        assert image.pixels.dtype == peer.dtype, path
        assert (image.pixels == peer[..., 2::-1]).all(), path
        opaque = peer[..., 3] > 0 if peer.shape[2] == 4 else True
        assert np.all((True if image.mask is None else image.mask) == opaque), path


@pytest.mark.parametrize(
    "folder", ["avif", "bmp", "exif_orientation", "gif", "icc", "jpeg", "webp"]
)
def test_everyday_pictures_match_pillows_colour_management(formats, folder):
    for path in images_in(formats / folder):
        image, count = read_frame(path, 0)
        with PIL.Image.open(path) as opened:
            peer, profile = ImageOps.exif_transpose(opened), opened.info.get("icc_profile")
        if profile:
            srgb = ImageCms.createProfile("sRGB")
            peer = peer if peer.mode in ("L", "CMYK") else peer.convert("RGB")
            peer = ImageCms.profileToProfile(peer, io.BytesIO(profile), srgb, outputMode="RGB")
        assert difference(image.pixels, np.asarray(peer.convert("RGBA"))[..., :3]) < 1.5, path
        assert sv.read_image(path, count - 1).shape == image.shape


@pytest.mark.parametrize(
    ("original", "others", "loss"),
    [
        ("pnm/hopper.ppm", "*/hopper.[abgtw]*", 7),
        ("pnm/hopper.ppm", "tiff_pillow/hopper[._][Lbl]*", 5),
        ("pnm/hopper_8bit.pgm", "*/hopper_gray*", 9),
        ("pnm/hopper_8bit.pgm", "tiff_pillow/hopper4.tif", 9),
        ("pnm/hopper_8bit.pgm", "pnm/hopper_8bit_plain.pgm", 0),
        ("pnm/hopper.ppm", "pnm/hopper_8bit_plain.ppm", 2),
        ("tiff_encodings/shapes_uncompressed.tif", "tiff_encodings/shapes_[dlmz]*", 5),
        ("exif_orientation/Landscape_1.jpg", "exif_orientation/Landscape_[46].jpg", 5),
        ("jpeg/flower.jpg", "tiff_pillow/*ycbcr*", 5),
        ("jpeg/pil_sample_cmyk.jpg", "tiff_pillow/*cmyk*", 3),
        ("tiff_pillow/tiff_adobe_deflate.tif", "tiff_pillow/tiff_strip_planar_lzw.tiff", 0),
    ],
)
def test_the_same_picture_in_other_encodings(formats, original, others, loss):
    expected = sv.read_image(formats / original).pixels
    for path in matching(formats, others):
        assert difference(sv.read_image(path).pixels, expected) <= loss, path


@pytest.mark.parametrize(
    "pattern",
    ["tiff_microscopy/*", "tiff_pillow/1*", "*/shapes_hyper.tif", "*/*planar_16bit*", "*/spring*"],
)
def test_measurements_keep_their_values(formats, pattern):
    for path in matching(formats, pattern):
        stored, pixels = tifffile.imread(path), sv.read_image(path).pixels
        if stored.ndim == 3 and len(stored) == 3:
            stored = np.moveaxis(stored, 0, -1)
        assert pixels.dtype == stored.dtype, path
        assert np.array_equal(pixels, np.atleast_3d(stored), equal_nan=True), path


@pytest.mark.parametrize("pattern", ["*/capitol.tif", "*/*g4[._]*", "*/issue_2278*"])
def test_bilevel_tiffs_match_opencv(formats, pattern):
    for path in matching(formats, pattern):
        assert difference(sv.read_image(path).pixels, cv2.imread(str(path))[..., ::-1]) < 1, path


@pytest.mark.parametrize("folder", ["heic", "pnm", "tiff_encodings", "tiff_pillow"])
def test_the_last_frame_opens_too(formats, folder):
    if folder == "heic":
        pytest.importorskip("pillow_heif")
    for path in images_in(formats / folder):
        if count := read_frame(path, 0)[1] - 1:
            assert np.ptp(sv.read_image(path, count).pixels) > 0, path


def test_a_turned_palette_tiff(formats):
    path = formats / "tiff_encodings" / "poppies.tif"
    with tifffile.TiffFile(path) as tiff:
        assert difference(sv.read_image(path).pixels, np.rot90(tiff.pages[0].asrgb(), -1)) < 1


def test_heic_keeps_its_depth_and_colours(formats):
    pytest.importorskip("pillow_heif")
    shallow, deep = (sv.read_image(formats / f"heic/RGB_{bits}__128x128.heif") for bits in (8, 10))
    assert (shallow.pixels.dtype, deep.pixels.dtype) == (np.uint8, np.uint16)
    assert difference(shallow.pixels, deep.pixels.swapaxes(0, 1)) < 3
    assert sv.read_image(formats / "heic" / "pug.heic").pixels.shape == (3024, 4032, 3)


def test_a_phones_gain_map_is_not_a_frame(formats):
    assert read_frame(formats / "icc" / "apple_gainmap_old.jpg", 0)[1] == 1
    assert read_frame(formats / "jpeg" / "frozenpond.mpo", 0)[1] == 2
