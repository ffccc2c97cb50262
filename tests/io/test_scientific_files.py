"""Stacks, series, pyramids and bands, from microscopes, maps and scripts."""

import base64
import io
import pickle
import shutil
import subprocess
import zipfile

import imagecodecs
import numpy as np
import PIL.Image
import pytest
import rasterio
import tifffile
from examples import bands

import segviewer as sv
from segviewer.core.cache import Cache
from segviewer.document.inputs import Picture
from segviewer.io import inputs, tiff
from segviewer.io.images import read_frame
from segviewer.io.opening import open_inputs

INSIDE = np.hypot(*(np.indices((32, 48)) - 16)) < 12
PLACE = {"crs": "EPSG:32633", "transform": rasterio.Affine(10, 0, 5e5, 0, -10, 4e6)}


def noise(*shape, dtype="u1"):
    return np.random.default_rng(0).integers(1, 120, shape).astype(dtype)


def write_with_gdal(path, planes, mask=None, **options):
    count, height, width = planes.shape
    size = {"count": count, "height": height, "width": width, "dtype": planes.dtype}
    with rasterio.open(path, "w", driver="GTiff", **size, **PLACE, **options) as file:
        file.write(planes)
        if mask is not None:
            file.write_mask(mask)
    return path


@pytest.mark.parametrize(
    ("dtype", "value"),
    [
        ("f4", -9999),
        ("f4", np.finfo("f4").min),
        ("f4", 0.1),
        ("i2", -32768),
        ("u1", 0),
        ("u2", 65535),
    ],
)
@pytest.mark.parametrize("count", [1, 3])
def test_no_data_is_left_out(dtype, value, count, tmp_path):
    planes = noise(count, 32, 48, dtype=dtype)
    planes[:, ~INSIDE] = value
    planes[1:2, 16, 16] = 0
    image = sv.read_image(write_with_gdal(tmp_path / "a.tif", planes, nodata=value))
    assert np.array_equal(image.mask, INSIDE)


def test_a_mask_page_is_a_mask_and_not_a_frame(tmp_path):
    with rasterio.Env(GDAL_TIFF_INTERNAL_MASK=True):
        path = write_with_gdal(tmp_path / "a.tif", noise(3, 32, 48), INSIDE)
        with rasterio.open(path, "r+") as file:
            file.build_overviews([2])
    image, count = read_frame(path, 0)
    assert count == 1
    assert np.array_equal(image.mask, INSIDE)
    assert sv.read_image(path, pyramid_level=1).mask.shape == (16, 24)


@pytest.mark.parametrize(
    ("photometric", "extras", "own"),
    [
        ("minisblack", [0, 0, 2], [0, 1, 2]),
        ("minisblack", [2, 0], [0, 2]),
        ("rgb", [0, 2], [0, 1, 2]),
    ],
)
def test_alpha_among_other_extra_samples(photometric, extras, own, tmp_path):
    samples = noise(32, 48, len(extras) + (3 if photometric == "rgb" else 1))
    samples[..., extras.index(2) - len(extras)] = INSIDE * 255
    options = {"planarconfig": "contig", "extrasamples": extras, "metadata": None}
    tifffile.imwrite(tmp_path / "a.tif", samples, photometric=photometric, **options)
    image = sv.read_image(tmp_path / "a.tif")
    assert np.array_equal(image.mask, INSIDE)
    assert np.array_equal(image.pixels, samples[..., own])


@pytest.mark.parametrize("tag", ["unassalpha", "unspecified"])
def test_a_fourth_band_is_not_colour_but_can_be_chosen(tag, tmp_path):
    samples = np.dstack([noise(32, 48, 3), INSIDE * np.uint8(200)])
    path = tmp_path / "a.tif"
    tifffile.imwrite(path, samples, photometric="rgb", extrasamples=[tag], metadata=None)
    image = sv.read_image(path)
    assert image.rgb and np.array_equal(image.pixels, samples[..., :3])
    settings = sv.Settings(method=sv.KMeans(k=2), levels=sv.Levels(channels=[4]))
    labels = sv.segment(image, settings).labels
    assert labels.all() and np.array_equal(labels == labels[16, 16], INSIDE)
    assert np.array_equal(sv.segment(image.within(INSIDE), settings).labels > 0, INSIDE)
    stored = inputs.load_source(inputs.embedded_inputs(image), Cache())
    assert np.array_equal(sv.segment(stored, settings).labels, labels)


@pytest.mark.parametrize("channels", [1, 2])
def test_each_file_of_an_ome_series_gives_its_own_planes(channels, tmp_path):
    planes = "".join(
        f'<TiffData FirstT="{time}" IFD="0" PlaneCount="{channels}">'
        f'<UUID FileName="{time}.ome.tif">urn:uuid:{time}</UUID></TiffData>'
        for time in range(3)
    )
    names = "".join(f'<Channel Name="dye {number}"/>' for number in range(channels))
    series = noise(3, channels, 32, 48)
    for time, stack in enumerate(series):
        description = (
            '<OME xmlns="http://www.openmicroscopy.org/Schemas/OME/2016-06" '
            f'UUID="urn:uuid:{time}">'
            f'<Image><Pixels DimensionOrder="XYCZT" SizeX="48" SizeY="32" SizeC="{channels}" '
            f'SizeZ="1" SizeT="3" PhysicalSizeX="0.5">{names}{planes}</Pixels></Image></OME>'
        )
        options = {"photometric": "minisblack", "metadata": None, "description": description}
        tifffile.imwrite(tmp_path / f"{time}.ome.tif", stack, **options)
    for time in 1, 0, 2:
        image, count = read_frame(tmp_path / f"{time}.ome.tif", 0)
        assert (count, image.channel_names[0], image.pixel_size.rows) == (1, "dye 0", 0.5)
        assert np.array_equal(image.pixels, np.moveaxis(series[time], 0, 2))
        (tmp_path / f"{time}.ome.tif").unlink()


def test_a_pyramid_past_the_limit_offers_its_smaller_levels(tmp_path, monkeypatch):
    monkeypatch.setattr(tiff, "MAX_PIXELS", 2000)
    pixels, path = noise(64, 96, 3), tmp_path / "slide.ome.tif"
    with tifffile.TiffWriter(path) as file:
        file.write(pixels, subifds=1, tile=(16, 16), metadata={"PhysicalSizeX": 0.25})
        file.write(pixels[::2, ::2], subfiletype=1, tile=(16, 16))
    with pytest.raises(sv.Error, match=r"--pyramid-level.*1 is 48×32"):
        sv.read_image(path)
    image = sv.read_image(path, pyramid_level=1)
    assert np.array_equal(image.pixels, pixels[::2, ::2])
    assert image.pixel_size == sv.PixelSize(0.5, 0.5, "µm")
    assert open_inputs(path, Cache(), may_guess=True).image.pyramid_level == 1


def test_each_page_has_its_own_mask(tmp_path):
    with tifffile.TiffWriter(tmp_path / "a.tif") as file:
        for mask in INSIDE, ~INSIDE:
            file.write(noise(32, 48), metadata=None)
            file.write(mask, photometric="mask", subfiletype=4, metadata=None)
    assert np.array_equal(sv.read_image(tmp_path / "a.tif", 1).mask, ~INSIDE)


@pytest.mark.parametrize("subifds", [None, 2])
def test_a_pyramid_in_uneven_steps(subifds, tmp_path):
    with tifffile.TiffWriter(tmp_path / "a.tif") as file:
        file.write(noise(160, 320), subifds=subifds)
        for step in 8, 16:
            file.write(noise(160 // step, 320 // step), subfiletype=1)
    shapes = [sv.read_image(tmp_path / "a.tif", pyramid_level=level).shape for level in range(3)]
    assert shapes == [(160, 320), (20, 40), (10, 20)]


def test_a_slides_thumbnail_and_label_are_not_frames(tmp_path):
    pixels, options = noise(64, 96, 3), {"metadata": None, "description": "Aperio Image |MPP = 0.5"}
    with tifffile.TiffWriter(tmp_path / "a.svs") as file:
        file.write(pixels, tile=(16, 16), **options)
        file.write(pixels[::3, ::3], **options)
        file.write(pixels[::4, ::4], tile=(16, 16), **options)
    image, count = read_frame(tmp_path / "a.svs", 0)
    assert (count, str(image.pixel_size)) == (1, "0.5 µm")
    assert sv.read_image(tmp_path / "a.svs", pyramid_level=1).shape == (16, 24)


@pytest.mark.parametrize(
    ("shape", "read_as", "note"),
    [
        ((3, 20, 30), (20, 30, 3), "read as channels, rows, columns"),
        ((6, 20, 30), (20, 30, 1), "frame 0 of 6"),
        ((20, 30, 9), (20, 30, 9), "read as rows, columns, channels"),
        ((5, 2, 20, 30), (20, 30, 2), "frame 0 of 5"),
    ],
)
def test_a_run_says_how_an_array_was_read(shape, read_as, note, tmp_path):
    np.save(tmp_path / "a.npy", noise(*shape))
    result = sv.segment(tmp_path / "a.npy", sv.KMeans(k=1))
    assert result.source.pixels.shape == read_as
    assert note in " ".join(result.notes)


@pytest.mark.parametrize("name", ["a.npy", "a.tif"])
def test_a_cube_that_reads_several_ways_needs_a_choice(name, tmp_path):
    cube, path = noise(20, 20, 50), tmp_path / name
    (np.save if name == "a.npy" else tifffile.imwrite)(path, cube)
    with pytest.raises(sv.Error, match="--axes"):
        sv.read_image(path)
    assert np.array_equal(sv.read_image(path, axes="channels-last").pixels, cube)
    assert sv.read_image(path, axes="channels-first").pixels.shape == (20, 50, 20)
    assert np.array_equal(sv.read_image(path, 7, axes="frames").pixels[..., 0], cube[7])


def test_an_array_with_its_bands_first_is_refused():
    with pytest.raises(sv.Error, match="moveaxis"):
        sv.segment(noise(3, 20, 30))
    assert sv.Image(noise(3, 20, 30), rgb=False).channel_count == 30


@pytest.mark.parametrize("bits", [10, 12])
def test_deep_avif_with_a_profile(bits, tmp_path, monkeypatch):
    pixels, wide = bands(noise=0)[0], imagecodecs.cms_profile("adobergb")
    stored = imagecodecs.cms_transform(
        pixels, imagecodecs.cms_profile("srgb"), wide, colorspace="rgb", outcolorspace="rgb"
    )
    deep = np.rint(stored * ((2**bits - 1) / 255)).astype(np.uint16)
    (tmp_path / "a.avif").write_bytes(imagecodecs.avif_encode(deep, 100, bitspersample=bits))
    plain_open = PIL.Image.open

    def with_profile(*arguments, **options):  # No library here writes both depth and a profile.
        picture = plain_open(*arguments, **options)
        picture.info["icc_profile"] = wide
        return picture

    monkeypatch.setattr(PIL.Image, "open", with_profile)
    np.testing.assert_allclose(sv.read_image(tmp_path / "a.avif").pixels / 257, pixels, atol=6)


def test_cmyk_jpeg_2000(tmp_path):
    PIL.Image.fromarray(bands()[0]).convert("CMYK").save(tmp_path / "a.jp2")
    image = sv.read_image(tmp_path / "a.jp2")
    assert image.mask is None
    np.testing.assert_allclose(image.pixels, bands()[0], atol=1)


@pytest.mark.skipif(not shutil.which("ffmpeg"), reason="FFmpeg makes the videos")
@pytest.mark.parametrize("suffix", ["mp4", "mkv"])
def test_every_frame_of_a_streamed_video_of_varying_rate(suffix, tmp_path):
    frames = "nullsrc=s=32x32:r=30:d=2,geq=lum='20+3*N':cb=128:cr=128,setpts='max(N,3*N-60)'"
    container = ["matroska"] if suffix == "mkv" else ["mp4", "-movflags", "frag_keyframe"]
    command = [
        "ffmpeg",
        "-f",
        "lavfi",
        "-i",
        frames,
        "-fps_mode",
        "vfr",
        "-c:v",
        "mpeg4",
        "-q",
        "1",
    ]
    video = subprocess.run([*command, "-f", *container, "-"], capture_output=True, check=True)
    (path := tmp_path / f"a.{suffix}").write_bytes(video.stdout)
    assert read_frame(path, 0)[1] == 60
    greys = [sv.read_image(path, frame).pixels.mean() for frame in range(60)]
    assert (np.diff(greys) > 0).all()


@pytest.mark.parametrize(
    ("content", "kind"),
    [
        (bytes(128) + b"DICM", "DICOM"),
        (b"MATLAB 7.3 MAT-file", r"MATLAB v7\.3"),
        (b"II*\0\x10\0\0\0CR\x02\0", "camera raw"),
        (b"\0\0\0\x18ftypcrx ", "camera raw"),
        (pickle.dumps([1]), "pickle"),
    ],
)
@pytest.mark.parametrize("read", [sv.read_image, sv.read_labels])
def test_a_refusal_says_what_the_file_is(content, kind, read, tmp_path):
    (path := tmp_path / ("a.mat" if "MAT" in kind else "a.npy")).write_bytes(content + bytes(600))
    with pytest.raises(sv.Error, match=kind) as refusal:
        read(path)
    assert "damaged" not in str(refusal.value)


def test_a_raw_file_is_not_taken_for_its_preview(tmp_path):
    with tifffile.TiffWriter(tmp_path / "a.tif") as file:
        file.write(noise(8, 8, 3), subfiletype=1, subifds=1, metadata=None)
        file.write(noise(32, 48), photometric="cfa", metadata=None)
    with pytest.raises(sv.Error, match="camera raw"):
        sv.read_image(tmp_path / "a.tif")


def test_a_change_in_the_middle_of_a_large_file_is_seen(tmp_path, monkeypatch):
    monkeypatch.setattr(inputs, "_END_BYTES", 200)
    cache, path, pixels = Cache(), tmp_path / "a.npy", noise(32, 48)
    np.save(path, pixels)
    before = open_inputs(path, cache).image
    pixels[16] = 0
    np.save(path, pixels)
    assert inputs.has_changed(before)
    assert not inputs.has_changed(before.replace(checksum=before.checksum.rpartition(":")[0]))
    assert np.array_equal(
        inputs.load_source(open_inputs(path, cache), cache).pixels[..., 0], pixels
    )


def test_a_stored_array_is_refused_from_its_header():
    stream, header = io.BytesIO(), {"descr": "|u1", "fortran_order": False, "shape": (60_000,) * 2}
    with zipfile.ZipFile(stream, "w") as archive, archive.open("pixels.npy", "w") as member:
        np.lib.format.write_array_header_1_0(member, header)
    picture = Picture(
        path="array", origin="array", npz=base64.b64encode(stream.getvalue()).decode()
    )
    with pytest.raises(sv.Error, match="120 megapixels"):
        inputs.load_picture(picture, Cache())
