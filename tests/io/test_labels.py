"""Masks and label images, as other programs save them."""

import struct
import zlib

import cv2
import imagecodecs
import numpy as np
import PIL.Image
import pytest
import tifffile
from PIL.PngImagePlugin import putchunk

import segviewer as sv

ROWS, COLUMNS = np.indices((80, 100))
BLOB = np.hypot(ROWS - 35, (COLUMNS - 60) / 1.3) < 22
LINES = (ROWS + 2 * COLUMNS) % 40 < 4
WHITE = BLOB * np.uint8(255)


def blurred(pixels, sigma):
    return cv2.GaussianBlur(pixels, (0, 0), sigma)


def saved(pixels, path, **options):
    if path.suffix == ".npy":
        np.save(path, pixels)
    else:
        PIL.Image.fromarray(pixels).save(path, **options)
    return path


@pytest.mark.parametrize("options", [{}, {"metadata": None}, {"photometric": "minisblack"}])
def test_true_is_the_object_in_a_boolean_tiff(options, tmp_path):
    tifffile.imwrite(tmp_path / "a.tif", BLOB, **options)
    assert np.array_equal(sv.read_labels(tmp_path / "a.tif")[0] != 0, BLOB)


@pytest.mark.parametrize("name", ["a.tif", "a.png", "a.pbm", "a.bmp"])
def test_white_is_the_object_in_a_bilevel_picture(name, tmp_path):
    assert np.array_equal(sv.read_labels(saved(BLOB, tmp_path / name))[0], WHITE)


def test_a_fax_style_mask_is_taken_as_it_looks(tmp_path):
    tifffile.imwrite(tmp_path / "a.tif", ~BLOB, metadata=None, software="A scanner")
    assert np.array_equal(sv.read_labels(tmp_path / "a.tif")[0] != 0, BLOB)


@pytest.mark.parametrize("top", [3, 15, 100, 1000])
def test_low_depth_ids_are_not_stretched(top, tmp_path):
    (tmp_path / "a.pgm").write_text(f"P2 4 1 {top}\n0 1 2 3\n")
    assert sv.read_labels(tmp_path / "a.pgm")[0].tolist() == [[0, 1, 2, 3]]


@pytest.mark.parametrize("bits", [2, 4])
def test_packed_ids_are_not_stretched(bits, tmp_path):
    ids = np.uint8([[0, 1, 2, 3]])
    tifffile.imwrite(tmp_path / "a.tif", ids, bitspersample=bits, metadata=None)
    (tmp_path / "a.pgm").write_bytes(f"P5 4 1 {2**bits - 1}\n".encode() + ids.tobytes())
    row = b"\0\x1b" if bits == 2 else b"\0\x01\x23"
    with (tmp_path / "a.png").open("wb") as png:
        png.write(b"\x89PNG\r\n\x1a\n")
        putchunk(png, b"IHDR", struct.pack(">2I5B", 4, 1, bits, 0, 0, 0, 0))
        putchunk(png, b"IDAT", zlib.compress(row))
        putchunk(png, b"IEND")
    for name in "a.tif", "a.pgm", "a.png":
        assert np.array_equal(sv.read_labels(tmp_path / name)[0], ids), name


BLURRED_MASKS = {
    "q90.jpg": (WHITE, {"quality": 90}),
    "q30.jpg": (WHITE, {"quality": 30}),
    "red.jpg": (WHITE[..., None] * np.uint8([1, 0, 0]), {}),
    "lossy.webp": (WHITE, {"quality": 50}),
    "lossy.avif": (WHITE, {"quality": 50}),
    "was-jpeg.png": (imagecodecs.jpeg8_decode(imagecodecs.jpeg8_encode(WHITE, 75)), {}),
    "soft.png": (blurred(WHITE, 0.5), {}),
    "softer.png": (blurred(WHITE, 3), {}),
    "soft.gif": (blurred(WHITE, 1), {}),
    "deep.png": (blurred(BLOB * np.uint16(65535), 1), {}),
    "green.png": (blurred(WHITE[..., None] * np.uint8([0, 1, 0]), 1), {}),
    "alpha.png": (np.dstack([0 * WHITE, blurred(WHITE, 2)]), {}),
    "floats.tif": (blurred(WHITE.astype("f4"), 1), {}),
    "fraction.npy": (blurred(BLOB.astype("f4"), 1), {}),
}


@pytest.mark.parametrize("name", BLURRED_MASKS)
def test_a_blurred_mask_gives_two_tones(name, tmp_path):
    pixels, options = BLURRED_MASKS[name]
    (labels,) = sv.read_labels(saved(pixels, tmp_path / name, **options))
    assert len(np.unique(labels)) == 2
    assert np.mean((labels != 0) != BLOB) < 0.006


def test_a_jpeg_of_thin_lines_gives_two_tones(tmp_path):
    (labels,) = sv.read_labels(saved(LINES * np.uint8(255), tmp_path / "a.jpg", quality=90))
    assert np.array_equal(labels != 0, LINES)


TRUE_LABELS = {
    "classes with unsure": np.where(BLOB, 255, COLUMNS // 20),
    "a trimap": np.where(BLOB, 255, 128 * LINES),
    "tiles": (ROWS // 5 * 16 + COLUMNS // 7),
    "thin objects": np.where(ROWS % 2 * (COLUMNS < 50), 6 * (ROWS // 2) + 21, 0),
    "marked points": np.where((ROWS % 5 == 0) & (COLUMNS % 7 == 0), ROWS * 3 + COLUMNS // 7, 0),
    "specks and one large object": np.where(
        BLOB, 255, np.where((ROWS % 5 < 2) & (COLUMNS % 7 < 2), ROWS // 5 * 15 + COLUMNS // 7, 0)
    ),
    "noise": np.random.default_rng(0).integers(0, 256, BLOB.shape),
}


@pytest.mark.parametrize("labels", TRUE_LABELS.values(), ids=TRUE_LABELS)
def test_many_valued_labels_stay_exact(labels, tmp_path):
    assert np.array_equal(sv.read_labels(saved(labels.astype("u1"), tmp_path / "a.png"))[0], labels)


def test_a_jpeg_of_several_classes_is_refused(tmp_path):
    with pytest.raises(sv.Error, match="JPEG has blurred"):
        sv.read_labels(
            saved(np.where(BLOB, 255, COLUMNS // 45 * 70).astype("u1"), tmp_path / "a.jpg")
        )


@pytest.mark.parametrize("planes", [3, 5, 80])
def test_a_label_stack_gives_each_plane(planes, tmp_path):
    stack = np.stack([BLOB * (plane + 1) for plane in range(planes)]).astype("u1")
    tifffile.imwrite(tmp_path / "a.tif", stack, photometric="minisblack")
    for path in tmp_path / "a.tif", saved(stack, tmp_path / "a.npy"):
        assert np.array_equal(sv.read_labels(path), stack)


def test_no_data_in_labels_is_left_out(tmp_path):
    no_data = [(42113, "s", 0, "-9999", True)]
    tifffile.imwrite(tmp_path / "a.tif", np.where(BLOB, 1, -9999).astype("i2"), extratags=no_data)
    assert np.array_equal(sv.read_labels(tmp_path / "a.tif")[0], BLOB)


def banded(band, inside):
    edge = cv2.morphologyEx(WHITE, cv2.MORPH_GRADIENT, np.ones((5, 5))) > 0
    return np.where(edge, band, BLOB * inside)


MASKS = {
    "1 on 2": 2 - BLOB,
    "2 on 1": 1 + BLOB,
    "an unsure band": banded(255, 1),
    "class 15 with an unsure band": banded(255, 15),
    "an unsure corner": np.where((ROWS > 60) & (COLUMNS < 30), 255, BLOB),
    "a trimap": banded(128, 255),
}


@pytest.mark.parametrize("truth", MASKS.values(), ids=MASKS)
def test_a_mask_scores_as_its_author_meant(truth, tmp_path):
    scores = sv.score(BLOB + 1, sv.read_labels(saved(truth.astype("u1"), tmp_path / "a.png")))
    assert (scores.covering, scores.dice, scores.object_label) == (1, 1, 2)


@pytest.mark.parametrize("ids", [(0, 3, 7, 255), (0, 85, 170, 255), (0, 128, 128, 255)])
def test_a_wide_region_of_255_is_a_region(ids):
    quarters = COLUMNS // 25
    assert sv.score(BLOB, np.take(ids, quarters)) == sv.score(BLOB, np.take(ids, quarters) * 2)


@pytest.mark.parametrize("pixels", [~BLOB, ~WHITE])
def test_black_on_white_is_asked_about(pixels, tmp_path):
    (truth,) = sv.read_labels(saved(pixels, tmp_path / "a.png"))
    with pytest.raises(sv.Error, match="the black or the white"):
        sv.score(BLOB + 1, truth)
    assert sv.score(BLOB + 1, truth == 0).object_label == 2
