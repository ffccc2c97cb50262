import numpy as np
import PIL.Image
import pytest
import tifffile
from examples import agreement, sample
from skimage import color

import segviewer as sv
from segviewer.render.display import display_pixels

TISSUE = sample("tissue").pixels[::4, ::4]
DISC = np.hypot(*(np.indices((96, 128)) - 48)) < 30
STORED = {
    "int64": lambda pixels: pixels.astype(np.int64),
    "int16": lambda pixels: pixels.astype(np.int16),
    "whole floats": lambda pixels: pixels.astype(np.float32),
    "12 bits": lambda pixels: pixels.astype(np.uint16) * 16,
    "shifted to 16": lambda pixels: pixels.astype(np.uint16) << 8,
    "16 bits": lambda pixels: pixels.astype(np.uint16) * 257,
    "big-endian": lambda pixels: (pixels.astype(np.uint16) * 257).astype(">u2"),
    "fractions": lambda pixels: pixels / np.float32(255),
}


def field(ground=2150, disc=2400, dtype=np.uint16):
    grain = np.random.default_rng(0).normal(0, 15, DISC.shape)
    return (np.where(DISC, disc, ground) + grain).astype(dtype)


def points(pixels, **levels):
    settings = sv.Settings(method=sv.KMeans(k=1), levels=sv.Levels(**levels))
    return sv.segment(pixels, settings).points


@pytest.mark.parametrize("store", STORED.values(), ids=STORED)
@pytest.mark.parametrize("picture", [TISSUE, TISSUE // 5], ids=["light", "dark"])
def test_storage_does_not_change_the_features(picture, store):
    np.testing.assert_allclose(points(store(picture)), points(picture), atol=0.4)


def test_twelve_bits_as_fractions_of_sixteen_are_still_twelve():
    np.testing.assert_allclose(points(field() / 65535), points(field()), atol=1e-3)


@pytest.mark.parametrize("first", ["int64", "12 bits", "16 bits", "fractions"])
def test_fitted_settings_follow_a_picture_to_any_depth(first, tmp_path):
    result = sv.segment(STORED[first](TISSUE), sv.preset("stain"))
    sv.write_settings(result.fitted, tmp_path / "fitted.json")
    for store in np.asarray, *STORED.values():
        labels = sv.segment(store(TISSUE), tmp_path / "fitted.json").labels
        assert (labels == result.labels).mean() > 0.99


def test_a_new_white_is_in_the_values_of_the_image_at_hand():
    levels = sv.segment(TISSUE).settings.levels.replace(white=4000)
    used = sv.segment(STORED["12 bits"](TISSUE), sv.Settings(levels=levels)).settings.levels
    assert used.white == 4000


@pytest.mark.parametrize("dtype", [np.uint16, np.float32])
def test_a_brighter_field_keeps_the_levels_and_is_not_clipped(dtype):
    first = sv.segment(field(150, 400, dtype), sv.KMeans(k=2))
    brighter = field(150, 400, dtype)
    brighter[:20, 100:], brighter[70:, 100:] = 2000, 3500
    second = sv.segment(brighter, first.fitted)
    assert np.array_equal(second.labels[:, :100], first.labels[:, :100])
    values = second.points.reshape(DISC.shape)
    assert values[-1, -1] > 1.5 * values[0, -1] > 150


@pytest.mark.parametrize("space", ["lab", "luv"])
@pytest.mark.parametrize("dtype", [np.uint8, np.float64])
def test_colours_past_white_match_scikit_image(space, dtype):
    settings = sv.Settings(features=sv.Features(color_space=space), levels=sv.Levels(white=120))
    expected = getattr(color, f"rgb2{space}")(TISSUE / 120).reshape(-1, 3)
    ours = sv.segment(TISSUE.astype(dtype), settings).points
    np.testing.assert_allclose(ours, expected, atol=0.06)


def test_stain_amounts_recover_a_mixture():
    stains = color.rgb_from_hed / np.linalg.norm(color.rgb_from_hed, axis=1, keepdims=True)
    amounts = np.random.default_rng(0).uniform(0, 0.6, (8, 8, 3))
    result = sv.segment(10 ** -(amounts @ stains), features=sv.Features(color_space="stains"))
    assert result.feature_names == ("haematoxylin", "eosin", "DAB")
    np.testing.assert_allclose(result.points, 100 * amounts.reshape(-1, 3), atol=0.01)


@pytest.mark.parametrize("dtype", [np.uint16, np.int32, np.float32])
@pytest.mark.parametrize("channels", [1, 3])
def test_strays_take_their_neighbours_value(dtype, channels):
    clean = np.dstack([field(dtype=dtype) + 40 * channel for channel in range(channels)])
    faulty, places = clean.copy(), ([0, 3, 48, 95, 60], [0, 70, 48, 127, 110], 0)
    faulty[places] = 65535, 0, 30000, 0, 4000
    result = sv.segment(faulty, sv.KMeans(k=2))
    assert agreement(result.labels, DISC) == 1
    assert result.settings.levels.white == sv.segment(clean).settings.levels.white
    assert any(note.startswith("5 stray pixels") for note in result.notes)
    shown = (display_pixels(sv.Image(one), sv.Levels()).astype(int) for one in (clean, faulty))
    assert abs(next(shown) - next(shown)).mean() < 1


def test_kept_strays_do_not_set_the_levels():
    faulty = field()
    faulty[0, 0] = 8190
    assert points(faulty, keep_strays=True)[0, 0] == pytest.approx(200)


@pytest.mark.parametrize("store", [np.asarray, *STORED.values()], ids=["bytes", *STORED])
def test_an_8_bit_picture_has_no_strays(store):
    night = TISSUE[..., 0] // 8
    night[5, 5] = 255
    assert points(store(night)).max() > 99


@pytest.mark.parametrize(
    "method", [sv.MeanShift(), sv.MeanShift(bandwidth=7), sv.preset("photo-ncut")], ids=repr
)
@pytest.mark.parametrize("dtype", [np.uint16, np.float32])
def test_bright_spots_are_signal_and_leave_the_rest_alone(method, dtype):
    spotted = field(150, 400, dtype)
    spotted[5:8, 100:103], spotted[80, 110:112] = 12_000, 40_000
    spotted[60:65, 90:95] = 30_000
    result = sv.segment(spotted, method)
    assert not result.notes
    assert agreement(result.labels, DISC) > 0.97
    values = points(spotted).reshape(DISC.shape)
    assert values[80, 110] > 3 * values[5, 100]


def test_a_sharp_point_of_light_is_no_stray():
    star = 30_000 * np.exp(-(np.hypot(*(np.indices(DISC.shape) - 10)) ** 2) / 0.6)
    assert not sv.segment(field(150, 400) + star.astype(np.uint16)).notes


@pytest.mark.parametrize("bad", [4096, 6000, 65535])
def test_one_bad_pixel_does_not_move_a_batch(bad, tmp_path):
    slide = STORED["12 bits"](TISSUE)
    tifffile.imwrite(tmp_path / "a.tif", slide, photometric="rgb")
    slide[3, 3, 0] = bad
    tifffile.imwrite(tmp_path / "b.tif", slide, photometric="rgb")
    assert sv.batch(tmp_path, tmp_path / "out", sv.preset("stain")).settings.levels.white == 4095


def test_grey_stored_as_rgb_is_grey():
    grey = TISSUE[..., 0]
    plain, tripled = (sv.segment(one, sv.MeanShift()) for one in (grey, np.dstack([grey] * 3)))
    assert tripled.feature_names == plain.feature_names == ("grey",)
    assert np.array_equal(tripled.labels, plain.labels)
    assert sv.segment(np.dstack([grey] * 3), plain.settings).feature_names == ("grey",)


@pytest.mark.parametrize(
    ("other", "method"),
    [(TISSUE[..., 0], sv.KMeans()), (TISSUE, sv.KMeans()), (TISSUE, sv.preset("stain"))],
    ids=["among grey", "among colour", "in a*b*"],
)
def test_grey_stored_as_rgb_goes_with_its_batch(other, method, tmp_path):
    PIL.Image.fromarray(other).save(tmp_path / "a.png")
    PIL.Image.fromarray(TISSUE[..., [0, 0, 0]]).save(tmp_path / "b.png")
    done = sv.batch(tmp_path, tmp_path / "out", method)
    assert (done.segmented, done.problems) == (2, ())


def test_display_contrast_stretches_the_picture():
    ramp = sv.Image(np.uint8([[0, 51, 102, 255]]))
    assert display_pixels(ramp, sv.Levels(), (20, 40))[0, :, 0].tolist() == [0, 0, 255, 255]


ROWS, COLUMNS = np.indices((256, 256)) / 256
LIGHTS = {
    "grey": np.full((256, 256), 0.72),
    "a slope": 0.55 + 0.45 * ROWS,
    "a vignette": 1 - 0.9 * ((ROWS - 0.5) ** 2 + (COLUMNS - 0.5) ** 2),
}


@pytest.mark.parametrize("light", LIGHTS.values(), ids=LIGHTS)
def test_glass_is_left_out_however_it_is_lit(light):
    tissue, is_tissue = (
        sample("tissue").pixels[:256, :256],
        np.hypot(ROWS - 0.4, COLUMNS - 0.4) < 0.3,
    )
    slide = np.where(is_tissue[..., None], tissue, 245) * light[..., None]
    slide += np.random.default_rng(0).normal(0, 2, slide.shape)
    kept = sv.segment(slide.clip(0, 255).astype(np.uint8), sv.preset("stain-area")).labels > 0
    assert kept[~is_tissue].mean() < 0.01
    assert kept[is_tissue].mean() > 0.95


def test_a_tile_with_no_glass_is_kept_whole():
    result = sv.segment(sample("tissue").pixels[40:170, :150], sv.preset("stain-area"))
    assert result.labels.all()
    assert "No bare glass" in result.notes[0]


def test_a_lightness_takes_the_place_of_finding_the_glass():
    found, plain = (
        sv.segment(TISSUE, tokens=sv.Pixels(omit_glass=omit, max_lightness=95)).labels
        for omit in (True, False)
    )
    assert np.array_equal(found, plain)
