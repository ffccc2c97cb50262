"""Any input gives valid labels or one of our errors: never a crash, a warning or a hang."""

import os

import numpy as np
import pytest
from examples import assert_valid, every_method, small_photo

import segviewer as sv
from segviewer.settings.declaration import declared

ROUNDS = int(os.environ.get("SEGVIEWER_TEST_ROUNDS", "40"))
TYPES = ["?", "u1", "i1", "u2", ">u2", "i2", "u4", "i4", "u8", "i8", "f2", "f4", ">f4", "f8", "g"]
LAYOUTS = {
    "fortran": np.asfortranarray,
    "reversed": lambda a: a[::-1, ::-1].copy()[::-1, ::-1],
    "strided": lambda a: a.repeat(2, axis=1)[:, ::2],
    "read-only": lambda a: np.frombuffer(a.tobytes(), a.dtype).reshape(a.shape),
    "swapped": lambda a: a.astype(a.dtype.newbyteorder()),
}


def pick(random, options):
    return list(options)[random.integers(len(options))]


def random_values(random, shape):
    dtype = np.dtype(pick(random, TYPES))
    values = pick(random, [random.random(shape), random.integers(0, 3, shape) / 2, np.ones(shape)])
    if dtype.kind == "f":
        top = min(float(np.finfo(dtype).max), 1e308)
        values = (values - pick(random, [0, 0.5])) * pick(random, [1, 1, 4000, 1 / top, top])
        if random.random() < 0.3:
            values[random.random(shape) < 0.1] = pick(random, [np.nan, np.inf])
    elif dtype.kind != "b":
        low, high = pick(random, [(0, 3), (0, 100), (np.iinfo(dtype).min, np.iinfo(dtype).max)])
        values = 0.99 * (low + values * (float(high) - low))
    return values.astype(dtype)


def random_group(random, model, chance=0.3):
    values = {}
    for name, parameter in declared(model).items():
        about = parameter.about
        if random.random() > chance or parameter.kind is tuple:
            continue
        if about.limits:
            options = [*about.limits, *random.uniform(*(about.slider or about.limits), 4)]
            values[name] = parameter.kind(pick(random, options))
        else:
            values[name] = pick(random, parameter.choices or (True, False))
        if parameter.allows_off and random.random() < 0.2:
            values[name] = None
    if "restarts" in values:
        values["restarts"] = min(values["restarts"], 4)
    return model(**values)


def random_image(random):
    shape = pick(random, [1, 2, 5, 19, 33]), pick(random, [1, 3, 8, 24])
    pixels = random_values(random, (*shape, pick(random, [1, 2, 3, 3, 3, 4, 7])))
    return sv.Image(
        pick(random, LAYOUTS.values())(pixels),
        mask=pick(random, [None, None, random.random(shape) < random.random()]),
        next_frame=pick(random, [np.roll(pixels, 1, 0), random_values(random, pixels.shape)]),
        extra=random_values(random, (*shape, 2)),
        strokes=pick(random, [None, None, random.integers(0, 3, shape)]),
    )


MODELS = [sv.KMeans, sv.MeanShift, sv.NormalizedCut, sv.MinCut]


def check_rounds(attempt):
    results = 0
    for seed in range(ROUNDS):
        try:
            assert_valid(attempt(np.random.default_rng(seed)))
            results += 1
        except sv.Error:
            pass
        except Exception as error:
            error.add_note(f"with seed {seed}")
            raise
    assert results > ROUNDS / 2


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("tokens", [sv.Pixels, sv.Superpixels, sv.Blobs])
def test_random_images_and_settings(model, tokens):
    check_rounds(
        lambda random: sv.segment(
            random_image(random),
            random_group(random, model),
            tokens=random_group(random, tokens, 0.2),
            features=random_group(random, sv.Features),
            merging=random_group(random, sv.Merging),
        )
    )


@pytest.mark.parametrize("model", MODELS)
def test_random_points_and_settings(model):
    def attempt(random):
        shape = pick(random, [0, 1, 2, 9, 60, 350]), pick(random, [1, 2, 2, 5])
        return sv.cluster(random_values(random, shape), random_group(random, model))

    check_rounds(attempt)


@every_method
@pytest.mark.parametrize("dtype", ["u1", "u2", "f4"])
def test_memory_layout_does_not_matter(method, dtype):
    pixels = small_photo(16).astype(dtype)
    expected = sv.segment(pixels, method).labels
    for name, arrange in LAYOUTS.items():
        assert np.array_equal(sv.segment(arrange(pixels), method).labels, expected), name


@pytest.mark.parametrize(
    "source",
    [None, 3, [], [[1, 2], [3]], [["a"]], np.zeros((0, 4)), np.zeros((2,) * 4), np.eye(3) * 1j],
    ids=lambda source: repr(source)[:20],
)
def test_what_is_not_an_image_is_refused(source):
    with pytest.raises(sv.Error, match="the image"):
        sv.segment(source)
