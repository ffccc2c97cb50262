import cv2
import numpy as np
import pytest
from examples import agreement, bands, every_token, sample, small_photo
from skimage import color

import segviewer as sv
from segviewer import pipeline
from segviewer.core.cache import Cache
from segviewer.features.measured import Enlarged
from segviewer.features.obstacles import without_obstacles
from segviewer.features.texture import ANGLES, WAVELENGTHS
from segviewer.maps import gabor, texture
from segviewer.tokens.sets import SUPERPIXELS, Regions

COLORS = np.random.default_rng(0).integers(0, 256, (50, 60, 3), np.uint8)


def space_of(source, tokens=None, **features):
    return next(sv.steps(source, tokens=tokens, features=sv.Features(**features))).space


def values_of(source, tokens=None, **features):
    space = space_of(source, tokens, **features)
    return space.unweighted(space.planes.T)


def plain_hsv(pixels):
    hue, saturation, value = np.moveaxis(color.rgb2hsv(pixels), 2, 0)
    turn = np.exp(2j * np.pi * hue)
    return 100 * np.dstack([saturation * turn.real, saturation * turn.imag, value])


PEERS = {
    "lab": color.rgb2lab,
    "ab": lambda pixels: color.rgb2lab(pixels)[..., 1:],
    "luv": color.rgb2luv,
    "rgb": lambda pixels: pixels / 2.55,
    "hsv": plain_hsv,
}


@pytest.mark.parametrize("space", PEERS)
@pytest.mark.parametrize("depth", [np.uint8(1), np.uint16(257), 1 / 255], ids=["8", "16", "float"])
def test_colour_spaces_match_scikit_image(space, depth):
    ours = values_of(COLORS * depth, color_space=space)
    np.testing.assert_allclose(ours, PEERS[space](COLORS).reshape(len(ours), -1), atol=0.06)


@pytest.mark.parametrize(
    ("values", "levels"),
    [
        (np.uint8([3, 9]), (0, 255)),
        (np.uint16([3, 200]), (0, 255)),
        (np.uint16([3, 1024]), (0, 4095)),
        (np.uint32([3, 70_000]), (3, 70_000)),
        (np.int16([3, 200]), (0, 255)),
        (np.int16([-3, 200]), (-3, 200)),
        (np.float32([0.25, 0.5]), (0, 1)),
        (np.float32([-2, np.nan, 9]), (-2, 9)),
    ],
)
def test_automatic_levels(values, levels):
    used = sv.segment(values[None]).settings.levels
    assert (used.black, used.white) == levels


def test_chosen_channels_and_levels():
    settings = sv.Settings(method=sv.KMeans(k=1), levels=sv.Levels(white=200, channels=(4, 2)))
    result = sv.segment(np.uint8([[[0, 50, 0, 100, 0]]]), settings)
    assert result.feature_names == ("channel 4", "channel 2")
    assert result.centers.tolist() == [[50, 25]]


def test_reds_on_both_sides_of_zero_cluster_together():
    hues = np.repeat([[355, 5, 60]], 4, axis=0) / 360
    pixels = color.hsv2rgb(np.dstack([hues, np.ones_like(hues), np.ones_like(hues)]))
    labels = sv.segment(pixels, sv.KMeans(k=2), features=sv.Features(color_space="hsv")).labels
    assert labels[0, 0] == labels[0, 1] != labels[0, 2]


def stripes(degrees, wavelength=8):
    rows, columns = np.indices((64, 64))
    across = columns * np.sin(np.radians(degrees)) + rows * np.cos(np.radians(degrees))
    return 0.5 + 0.4 * np.sin(2 * np.pi * across / wavelength)


def test_lines_on_both_sides_of_horizontal_cluster_together():
    pixels = np.hstack([stripes(1), stripes(179), stripes(45)])
    features = sv.Features(color=0, orientation=1, texture_scale=4)
    first, second, third = sv.segment(pixels, sv.KMeans(k=2), features=features).labels[32, 32::64]
    assert first == second != third


@pytest.mark.parametrize("degrees", [0, 30, 90, 120])
def test_direction_and_texture_point_along_the_stripes(degrees):
    cos, sin = values_of(stripes(degrees), color=0, orientation=1)[32 * 64 + 32]
    assert complex(cos, sin) == pytest.approx(np.exp(2j * np.radians(degrees)), abs=0.06)
    space = space_of(stripes(degrees, 6), color=0, texture=1)
    assert space.names[space.planes[:, 32 * 64 + 32].argmax()] == f"texture 6 px {degrees}°"


def test_local_scale_grows_with_the_pattern():
    sizes = [np.median(values_of(stripes(30, w), color=0, size=1)) for w in (6, 12, 24)]
    np.testing.assert_allclose(np.diff(sizes), 1, atol=0.35)


@pytest.mark.parametrize("sigma", [2, 10, 20])
def test_the_quick_blur_matches_scipy(sigma):
    from scipy.ndimage import gaussian_filter

    plane = sample("coins").pixels[..., 0].astype(np.float32)
    assert (
        np.abs(texture.blur(plane, sigma) - gaussian_filter(plane, sigma))[40:-40, 40:-40].mean()
        < 0.005 * 255
    )


def test_a_blobs_size_and_orientation_match_scikit_image():
    from skimage.measure import regionprops

    space = space_of(sample("pills"), sv.Blobs(), color=0, size=1, orientation=1)
    peers = regionprops(space.tokens.token_map + 1)
    for (size, cos, sin), peer in zip(space.unweighted(space.planes.T), peers, strict=True):
        assert 2**size == pytest.approx(peer.equivalent_diameter_area, rel=1e-4)
        if peer.eccentricity > 0.7:  # The peer measures from the vertical.
            assert np.angle(-complex(cos, sin) / np.exp(2j * peer.orientation)) == pytest.approx(
                0, abs=1e-3
            )


@pytest.mark.parametrize("shape", [(120, 160), (30, 200)], ids=str)
def test_flow_gives_rows_then_columns(shape):
    scene = sample("moving").pixels
    first, second = (scene[r : r + shape[0], c : c + shape[1]] for r, c in ((9, 9), (8, 12)))
    np.testing.assert_allclose(np.median(sv.optical_flow(first, second), (0, 1)), [1, -3], atol=0.1)


def test_flow_on_the_middlebury_pairs(test_data):
    errors = []
    for folder in (test_data / "flow").iterdir():
        flow = sv.optical_flow(folder / "frame10.png", folder / "frame11.png")
        truth = np.fromfile(folder / "flow10.flo", "<f4", offset=12).reshape(flow.shape)[..., ::-1]
        errors.append(np.linalg.norm((flow - truth)[(truth < 1e9).all(axis=2)], axis=1).mean())
    assert np.mean(errors) <= 0.30


def test_the_texture_preset_on_the_outex_mosaics(test_data):
    folder = test_data / "texture" / "outex_us_00000"
    truth = sv.read_labels(folder / "gt.png")[0]
    mosaics = [path for path in folder.glob("*.png") if path.stem != "gt"]
    shares = [agreement(sv.segment(path, sv.preset("texture")).labels, truth) for path in mosaics]
    assert np.mean(shares) >= 0.90


@pytest.mark.parametrize("feature", ["position", "texture", "motion", "size", "extra"])
def test_a_weight_of_one_is_as_strong_as_colour(feature):
    pixels = small_photo(4)
    moved = np.vstack([np.roll(pixels[:50], 3, axis=1), pixels[50:]])
    image = sv.Image(pixels, next_frame=moved, extra=1e6 * pixels[..., 0])
    assert space_of(image, **{feature: 1}).shares()[feature] == pytest.approx(0.5, abs=0.02)
    assert space_of(image, **{feature: 2}).shares()[feature] == pytest.approx(0.8, abs=0.02)


@every_token
def test_centres_are_unweighted_means(tokens):
    pixels = sample("pills").pixels[::4, ::4]
    image = sv.Image(pixels, extra=1e9 + pixels[..., 0].astype(float))
    features = sv.Features(color=3, color_space="rgb", extra=0.2)
    red, _, _, extra = sv.segment(image, tokens=tokens, features=features).centers.T
    np.testing.assert_allclose(2.55 * red, extra - 1e9, atol=0.01)


@pytest.mark.parametrize("color_space", ["lab", "luv", "hsv"])
def test_features_repeat_to_the_last_bit(color_space):
    pixels, ballast, seen = small_photo(9), [], set()
    for attempt in range(8):
        ballast.append(np.empty(1000 * attempt + 3))  # Moves later arrays in memory.
        image = sv.Image(pixels, next_frame=np.roll(pixels, 1, axis=0))
        weights = dict.fromkeys(["texture", "motion", "size", "orientation"], 1)
        seen.add(space_of(image, color_space=color_space, **weights).planes.tobytes())
    assert len(seen) == 1


def test_features_are_kept_while_other_settings_change(monkeypatch):
    image, cache = sv.Image(small_photo()), Cache()
    pipeline.finish(pipeline.run(image, sv.preset("texture"), cache))
    monkeypatch.setattr(gabor, "texture_planes", None)
    changed = sv.preset("texture").replace(method=sv.KMeans(k=2), tokens=sv.Superpixels())
    assert len(pipeline.finish(pipeline.run(image, changed, cache)).centers) == 2


@pytest.mark.parametrize(
    ("source", "settings", "reason"),
    [
        (sv.Image(bands()[0]), {"features": sv.Features(motion=1)}, "no next frame"),
        (sv.Image(bands()[0]), {"features": sv.Features(extra=1)}, "no extra"),
        (sv.Image(bands()[0]), {"features": sv.Features(color=0)}, "every feature is off"),
        (sv.Image(np.eye(4)), {"features": sv.Features(color_space="ab")}, "not RGB"),
        (
            sv.Image(np.eye(4)),
            {"tokens": sv.Blobs(), "method": sv.MinCut(graph="adjacent")},
            "touch",
        ),
        (sv.Points(np.eye(4)), {"features": sv.Features(texture=1)}, "only their coordinates"),
        (
            sv.Points(np.eye(4)),
            {"method": sv.MeanShift(spatial_bandwidth=2)},
            "not lie in an image",
        ),
        (sv.Points(np.eye(4)), {"merging": sv.Merging(min_size=2)}, "not lie in an image"),
        (sv.Points(np.eye(4)), {"tokens": sv.Blobs()}, "token already"),
    ],
)
def test_a_senseless_choice_is_refused_and_can_be_reset(source, settings, reason):
    with pytest.raises(sv.Error, match=reason):
        sv.segment(source, sv.Settings(**settings))
    sv.segment(source, without_obstacles(source, sv.Settings(**settings)))


@pytest.mark.parametrize("shape", [(400, 50), (193, 45), (45, 60)], ids=str)
@pytest.mark.parametrize("scale", [1, 10])
def test_texture_matches_plain_gabor_filters(shape, scale):
    from scipy.signal import correlate

    lightness = 100 * np.random.default_rng(0).random(shape, np.float32)
    planes = iter(gabor.texture_planes(lightness, WAVELENGTHS, ANGLES, scale))
    for wavelength in WAVELENGTHS:
        sigma = 0.56 * wavelength
        reach = round(3 * sigma)
        down, across = np.mgrid[-reach : reach + 1, -reach : reach + 1]
        envelope = np.exp(-(down**2 + across**2) / (2 * sigma**2))
        detail = np.pad(lightness - texture.blur(lightness, wavelength / 2), reach, "reflect")
        for angle in np.radians(ANGLES):
            wave = np.exp(2j * np.pi * (across * np.sin(angle) + down * np.cos(angle)) / wavelength)
            energy = np.abs(correlate(detail, envelope / envelope.sum() * wave, "valid"))
            expected = texture.blur(np.log(energy + 0.1), scale)
            np.testing.assert_allclose(cv2.resize(next(planes), shape[::-1]), expected, atol=1e-3)


@pytest.mark.parametrize("seed", range(6))
def test_small_planes_give_the_same_values_by_every_way_of_reading_them(seed):
    random = np.random.default_rng(seed)
    shape = tuple(random.integers(1, 60, 2).tolist())
    small = random.random((2, *random.integers(1, 9, 2)), np.float32)
    measured, count = Enlarged(small, np.zeros(2), shape), shape[0] * shape[1]
    whole = np.array([cv2.resize(plane, shape[::-1]).ravel() for plane in small])
    measured.weigh(1, 3, weighted := np.empty(count, np.float32))
    np.testing.assert_allclose(weighted, 3 * whole[1], atol=1e-5)
    np.testing.assert_allclose(measured.sample(np.arange(count)), whole, atol=1e-5)
    regions = Regions(SUPERPIXELS, random.integers(-1, 4, shape, np.int32), 4)
    np.testing.assert_allclose(measured.pooled(regions), regions.pool(whole), atol=1e-5)
