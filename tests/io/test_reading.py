"""Files made here, whose right contents are known."""

import struct
import sys
import zlib

import cv2
import imagecodecs
import numpy as np
import PIL.Image
import pytest
from examples import agreement, bands, every_method, small_photo
from PIL import ImageOps

import segviewer as sv
from segviewer.io.images import images_in, read_frame
from segviewer.render.display import display_pixels


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("suffix", ["jpg", "png", "tif", "webp", "avif"])
def test_every_orientation_is_undone(orientation, suffix, tmp_path):
    stored = np.zeros((32, 48, 3), np.uint8)
    stored[:16, :16] = 255
    picture = PIL.Image.fromarray(stored)
    picture.getexif()[0x0112] = orientation
    path = tmp_path / f"corner.{suffix}"
    picture.save(path, exif=picture.getexif().tobytes())
    upright = np.asarray(ImageOps.exif_transpose(picture)) > 127
    assert np.array_equal(sv.read_image(path).pixels > 127, upright)
    if suffix in ("png", "tif"):
        assert np.array_equal(sv.read_labels(path)[0] > 0, upright[..., 0])


@every_method
@pytest.mark.parametrize("suffix", ["png", "tif"])
def test_hidden_colours_have_no_say(method, suffix, tmp_path):
    visible = small_photo(12)
    hidden = np.zeros(visible.shape[:2], bool)
    hidden[5:20, :15] = True
    labels = []
    for seed in 0, 1:
        visible[hidden] = np.random.default_rng(seed).integers(0, 256, (hidden.sum(), 3))
        path = tmp_path / f"{seed}.{suffix}"
        PIL.Image.fromarray(np.dstack([visible, ~hidden * np.uint8(255)])).save(path)
        features = sv.Features(texture=0.5, size=0.5, orientation=0.5)
        labels.append(sv.segment(path, method, features=features).labels)
    assert np.array_equal(*labels)
    assert np.array_equal(labels[0] == 0, hidden)


RAMPS = {
    "16-bit": np.linspace(0, 65535, 200).astype(np.uint16),
    "12-bit": np.linspace(0, 4095, 200).astype(np.uint16),
    "unit": np.linspace(0, 1, 200, dtype=np.float32),
    "thousands": np.linspace(0, 4000, 200, dtype=np.float32),
    "negative": np.linspace(-3, -1, 200),
    "signed": np.linspace(-1000, 3000, 200).astype(np.int16),
    "widest": np.linspace(-1, 1, 200) * 1e308,
}


@pytest.mark.parametrize("ramp", RAMPS.values(), ids=RAMPS)
def test_deep_ramps_span_the_whole_range(ramp, tmp_path):
    np.save(tmp_path / "ramp.npy", np.tile(ramp, (8, 1)))
    image = sv.read_image(tmp_path / "ramp.npy")
    assert image.pixels.dtype == ramp.dtype
    result = sv.segment(image, sv.KMeans(k=2))
    np.testing.assert_allclose(np.sort(result.centers.ravel()), [25, 75], atol=1.5)
    shown = display_pixels(image, sv.Levels())
    np.testing.assert_allclose(shown[0, :, 0], np.linspace(0, 255, 200), atol=3)
    assert 2 < sv.segment(image, sv.MeanShift()).settings.method.bandwidth < 20


@pytest.mark.parametrize("channels", [1, 3])
@pytest.mark.parametrize("suffix", ["png", "pnm", "tif"])
def test_sixteen_bits_are_kept(channels, suffix, tmp_path):
    pixels = np.random.default_rng(0).integers(0, 65536, (9, 7, channels), np.uint16)
    (tmp_path / "deep").write_bytes(cv2.imencode(f".{suffix}", pixels[..., ::-1])[1])
    assert np.array_equal(sv.read_image(tmp_path / "deep").pixels, pixels)


def test_a_wide_gamut_profile_is_applied(tmp_path):
    pixels = bands()[0]
    wide = imagecodecs.cms_profile("adobergb")
    stored = imagecodecs.cms_transform(
        pixels, imagecodecs.cms_profile("srgb"), wide, colorspace="rgb", outcolorspace="rgb"
    )
    assert np.abs(stored - pixels.astype(int)).max() > 20
    for name in "wide.png", "wide.tif":
        PIL.Image.fromarray(stored).save(tmp_path / name, icc_profile=wide)
        np.testing.assert_allclose(sv.read_image(tmp_path / name).pixels, pixels, atol=5)


@pytest.mark.parametrize(
    ("mode", "suffix"),
    [
        *(("P", suffix) for suffix in ("png", "gif", "bmp", "tif")),
        *(("RGB", suffix) for suffix in ("png", "jpg", "bmp", "ppm", "webp", "avif", "jp2")),
        *(("CMYK", suffix) for suffix in ("jpg", "tif")),
        ("YCbCr", "tif"),
    ],
)
def test_one_picture_in_many_encodings(mode, suffix, tmp_path):
    pixels, truth = bands(48, 96, noise=0)
    picture = PIL.Image.fromarray(pixels)
    (picture.quantize() if mode == "P" else picture.convert(mode)).save(tmp_path / f"a.{suffix}")
    image = sv.read_image(tmp_path / f"a.{suffix}")
    assert np.abs(image.pixels - pixels.astype(int)).mean() < 3
    assert agreement(sv.segment(image, sv.KMeans(k=3)).labels, truth) == 1


def test_a_second_picture_of_no_stated_kind_is_not_a_frame(tmp_path):
    picture = PIL.Image.fromarray(bands()[0])
    picture.save(tmp_path / "a.jpg", "MPO", save_all=True, append_images=[picture.convert("L")])
    assert read_frame(tmp_path / "a.jpg", 0)[1] == 1


@pytest.mark.parametrize("name", ["PHOTO.JPG", "really a png.jpg", "写真 é ж.png", "a.mp4", "bare"])
def test_content_decides_and_any_name_opens(name, tmp_path):
    PIL.Image.fromarray(bands()[0]).save(tmp_path / name, "PNG")
    assert np.array_equal(sv.read_image(tmp_path / name).pixels, bands()[0])


@pytest.mark.parametrize(
    "suffix", ["png", "jpg", "tif", "gif", "bmp", "ppm", "webp", "avif", "jp2", "npy"]
)
@pytest.mark.parametrize("kept", [0.002, 0.5, 0.9])
def test_a_truncated_file_is_refused_by_name(suffix, kept, tmp_path):
    path, pixels = tmp_path / f"cut.{suffix}", small_photo()
    np.save(path, pixels) if suffix == "npy" else PIL.Image.fromarray(pixels).save(path)
    path.write_bytes(path.read_bytes()[: int(kept * path.stat().st_size)])
    with pytest.raises(sv.Error, match=rf"cut\.{suffix}: .*(damaged|truncated)"):
        sv.read_image(path)


@pytest.mark.parametrize("read", [sv.read_image, sv.read_labels, sv.read_settings])
def test_what_is_no_such_file_is_refused_by_name(read, tmp_path):
    (tmp_path / "empty.png").touch()
    (tmp_path / "text.png").write_text("Dear diary")
    (tmp_path / "folder.png").mkdir()
    causes = {"empty": "empty", "text": "not (an image|valid)", "folder": "folder", "gone": ""}
    for name, cause in causes.items():
        with pytest.raises(sv.Error, match=rf"{name}\.png: .*{cause}"):
            read(tmp_path / f"{name}.png")


def chunk(kind, body):
    return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))


@pytest.mark.parametrize("side", [11_000, 60_000])
@pytest.mark.parametrize("kind", ["png", "pgm", "tif"])
def test_a_huge_header_is_refused(kind, side, tmp_path):
    size = struct.pack(">IIBBBBB", side, side, 8, 2, 0, 0, 0)
    tags = {256: side, 257: side, 258: 8, 262: 1, 273: 8, 278: side, 279: 8}
    entries = b"".join(struct.pack("<HHII", tag, 4, 1, value) for tag, value in tags.items())
    headers = {
        "png": b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", size) + chunk(b"IDAT", b""),
        "pgm": f"P5 {side} {side} 255 0".encode(),
        "tif": b"II*\0" + struct.pack("<IH", 8, len(tags)) + entries + bytes(4),
    }
    (tmp_path / "huge").write_bytes(headers[kind])
    with pytest.raises(sv.Error, match="120 megapixels"):
        sv.read_image(tmp_path / "huge")


@pytest.mark.parametrize("suffix", ["avi", "gif", "png", "webp", "tif", "npy"])
def test_each_frame_can_be_read(suffix, tmp_path):
    frames = np.uint8([np.full((32, 48, 3), (40 * frame, 20, 200)) for frame in range(5)])
    path = tmp_path / f"film.{suffix}"
    if suffix == "avi":
        video = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"MJPG"), 10, (48, 32))
        for frame in frames:
            video.write(frame[..., ::-1].copy())
        video.release()
    elif suffix == "npy":
        np.save(path, frames)
    else:
        first, *others = map(PIL.Image.fromarray, frames)
        first.save(path, save_all=True, append_images=others)
    for frame in 3, 0, 4:
        image, count = read_frame(path, frame)
        assert count == 5
        np.testing.assert_allclose(image.pixels, frames[frame], atol=6)
    with pytest.raises(sv.Error, match="no frame 5"):
        sv.read_image(path, 5)


def test_an_array_of_objects_is_never_unpickled(tmp_path):
    np.save(tmp_path / "a.npy", np.array([[{}]]))
    with pytest.raises(sv.Error, match="plain numbers"):
        sv.read_image(tmp_path / "a.npy")


def test_heic_without_its_extra_gives_the_command(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "pillow_heif", None)
    (tmp_path / "a.heic").write_bytes(b"\0\0\0\x18ftypheic" + bytes(40))
    with pytest.raises(sv.Error, match="--with-heic"):
        sv.read_image(tmp_path / "a.heic")


def test_a_folder_lists_in_natural_order(tmp_path):
    for name in "b10.png", "B2.JPG", "._b1.png", "notes.txt", "a².png":
        (tmp_path / name).touch()
    assert [path.name for path in images_in(tmp_path)] == ["a².png", "B2.JPG", "b10.png"]
