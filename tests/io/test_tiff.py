import numpy as np
import pytest
import tifffile
from examples import bands

import segviewer as sv
from segviewer.io.images import read_frame

STORAGE = {
    "plain": {},
    "big-endian": {"byteorder": ">"},
    "compressed": {"compression": "zlib"},
    "tiled": {"tile": (16, 16)},
    "bigtiff": {"bigtiff": True},
}
every_storage = pytest.mark.parametrize("storage", STORAGE.values(), ids=STORAGE)


@pytest.fixture
def saved(tmp_path):
    def save(array, **options):
        tifffile.imwrite(tmp_path / "a.tif", array, **options)
        return tmp_path / "a.tif"

    return save


def noise(*shape, dtype="u2"):
    return np.random.default_rng(0).integers(0, 120, shape).astype(dtype)


@every_storage
@pytest.mark.parametrize("dtype", ["u1", "u2", "i2", "u4", "f2", "f4", "f8"])
@pytest.mark.parametrize("planar", ["contig", "separate"])
def test_rgb_at_any_depth(saved, storage, dtype, planar):
    pixels = noise(20, 24, 3, dtype=dtype)
    stored = pixels if planar == "contig" else np.moveaxis(pixels, 2, 0)
    image = sv.read_image(saved(stored, photometric="rgb", planarconfig=planar, **storage))
    assert (image.rgb, image.pixels.dtype) == (True, dtype)
    assert np.array_equal(image.pixels, pixels)


@every_storage
@pytest.mark.parametrize("axes", ["ZYX", "CYX", "TZCYX", "CZYX", "TYXS"])
def test_stacks_part_frames_from_channels(saved, storage, axes):
    sizes = {"T": 2, "Z": 5, "C": 4, "Y": 20, "X": 24, "S": 3}
    array = noise(*map(sizes.get, axes))
    photometric = "rgb" if "S" in axes else "minisblack"
    path = saved(array, ome=True, metadata={"axes": axes}, photometric=photometric, **storage)
    array = np.moveaxis(array, axes.index("C"), -1) if "C" in axes else array
    frames = array.reshape(-1, 20, 24, 4 if "C" in axes else 3 if "S" in axes else 1)
    for index, frame in enumerate(frames):
        image, count = read_frame(path, index)
        assert (count, image.rgb, image.mask) == (len(frames), "S" in axes, None)
        assert np.array_equal(image.pixels, frame)


def test_an_imagej_hyperstack(saved):
    array = noise(3, 2, 20, 24)
    image, count = read_frame(saved(array, imagej=True, metadata={"axes": "TCYX"}), 2)
    assert count == 3
    assert np.array_equal(image.pixels, np.moveaxis(array[2], 0, -1))


@every_storage
@pytest.mark.parametrize("channels", [2, 4, 7])
@pytest.mark.parametrize("planar", [None, "contig"])
def test_an_array_with_channels_last(saved, storage, channels, planar):
    array = noise(40, 48, channels)
    photometric = "rgb" if channels == 4 and not planar else "minisblack"
    image = sv.read_image(saved(array, photometric=photometric, planarconfig=planar, **storage))
    assert np.array_equal(image.pixels, array)


@pytest.mark.parametrize("dtype", ["?", "u1", "u2"])
def test_min_is_white(saved, dtype):
    pixels = noise(9, 9, dtype=dtype) if dtype != "?" else noise(9, 9) > 60
    image = sv.read_image(saved(~pixels, photometric="miniswhite"))
    assert np.array_equal(image.pixels[..., 0], pixels * 255 if dtype == "?" else pixels)


@pytest.mark.parametrize(("dtype", "white"), [("u1", 255), ("u2", 65535), ("f4", 1)])
def test_cmyk_at_any_depth(saved, dtype, white):
    rgb = bands()[0] / 255
    inks = np.dstack([1 - rgb, np.zeros(rgb.shape[:2])]) * white
    image = sv.read_image(saved(inks.astype(dtype), photometric="separated"))
    np.testing.assert_allclose(image.pixels / white, rgb, atol=0.005)


@pytest.mark.parametrize("kind", ["assocalpha", "unassalpha"])
def test_alpha_is_taken_out_of_the_colours(saved, kind):
    pixels = np.uint8([[[200, 100, 50, 255], [200, 100, 50, 51], [0, 0, 0, 0]]])
    if kind == "assocalpha":
        pixels[0, 1, :3] //= 5
    image = sv.read_image(saved(pixels, photometric="rgb", extrasamples=[kind]))
    assert image.pixels[0, :2].tolist() == [[200, 100, 50]] * 2
    assert image.mask.tolist() == [[True, True, False]]


@pytest.mark.parametrize("compression", [None, "jpeg"])
def test_jpeg_compression_and_thumbnails(tmp_path, compression):
    pixels = bands(48, 96, noise=0)[0]
    with tifffile.TiffWriter(tmp_path / "a.tif") as tiff:
        tiff.write(pixels[::4, ::4], subfiletype=1, metadata=None)
        tiff.write(pixels, compression=compression, metadata=None)
    image, count = read_frame(tmp_path / "a.tif", 0)
    assert count == 1
    assert np.abs(image.pixels - pixels.astype(int)).mean() < 3


def test_pages_of_mixed_sizes_keep_their_order(tmp_path):
    with tifffile.TiffWriter(tmp_path / "a.tif") as tiff:
        for page, rows in enumerate([9, 7, 9, 7]):
            tiff.write(np.full((rows, 8), page, np.uint8), metadata=None)
    assert [sv.read_image(tmp_path / "a.tif", i).pixels.max() for i in range(4)] == [0, 1, 2, 3]


@pytest.mark.parametrize("shape", [(1, 1), (1, 9), (9, 1), (1, 9, 9), (5, 1, 9)], ids=str)
def test_axes_of_length_one(saved, shape):
    array = noise(*shape)
    image = sv.read_image(saved(array, photometric="minisblack"))
    assert np.array_equal(image.pixels[..., 0], array.reshape(-1, *shape[-2:])[0])


@pytest.mark.parametrize("compression", [None, "zlib", "lzw", "jpeg"])
def test_a_truncated_file_is_not_padded(saved, compression):
    path = saved(noise(200, 200, dtype="u1"), compression=compression, rowsperstrip=16)
    path.write_bytes(path.read_bytes()[:-900])
    with pytest.raises(sv.Error, match="truncated"):
        sv.read_image(path)


def test_complex_samples_are_refused(saved):
    with pytest.raises(sv.Error, match="real numbers"):
        sv.read_image(saved(noise(9, 9, dtype="c8")))
