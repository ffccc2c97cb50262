import json
import re
from pathlib import Path

import numpy as np
import pytest

import segviewer as sv
from segviewer.settings.declaration import declared
from segviewer.settings.parts import PARTS
from segviewer.settings.presets import preset_names

MODELS = [model for models in PARTS.values() for model in models]


def test_a_version_1_file_still_opens():
    assert sv.read_settings(Path(__file__).parents[1] / "data" / "settings-1.json") == sv.Settings(
        method=sv.NormalizedCut(regions=4, mode="k-way", sigma_distance=None),
        tokens=sv.Superpixels(count=150, max_lightness=95),
        features=sv.Features(color_space="luv", texture=0.5),
        merging=sv.Merging(connected=True, min_size=30),
        levels=sv.Levels(white=250, outliers=0, clip=True, grey_as_rgb=True),
    )


@pytest.mark.parametrize("name", preset_names())
def test_presets_survive_saving_with_every_value_listed(name, tmp_path):
    settings = sv.preset(name)
    sv.write_settings(settings, tmp_path / "a.json")
    assert sv.read_settings(tmp_path / "a.json") == settings
    saved = json.loads((tmp_path / "a.json").read_bytes())
    assert saved["method"].keys() == type(settings.method).model_fields.keys()


@pytest.mark.parametrize("model", MODELS)
def test_every_parameter_refuses_bad_values_by_name(model):
    for name, parameter in declared(model).items():
        wrong = ["nonsense", {}, float("nan"), float("inf")]
        if limits := parameter.about.limits:
            wrong += [-2 * abs(limits[0]) - 1, 2 * limits[1] + 1, True]
        for value in wrong:
            with pytest.raises(sv.Error, match=f"{name} must be"):
                model().replace(**{name: value})


@pytest.mark.parametrize("model", [model for model in MODELS if declared(model)])
def test_unknown_names_are_refused(model):
    name = next(iter(declared(model)))
    with pytest.raises(sv.Error, match=f'no parameter "{name}x". Did you mean'):
        model(**{f"{name}x": 1})


def test_numpy_numbers_are_accepted():
    assert sv.KMeans(k=np.int64(3), epsilon=np.float32(0.5)) == sv.KMeans(k=3, epsilon=0.5)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"method": {"name": "kmeans", "restart": 2}}', 'Did you mean "restarts"'),
        ('{"method": {"name": "kmeans", "k": 0}}', "k must be"),
        ('{"method": {"name": "k-means"}}', "kmeans, meanshift"),
        ('{"method": {"name": ["kmeans"]}}', "kmeans, meanshift"),
        ('{"feature": {}}', 'Did you mean "features"'),
        ('{"features": {"scales": {"size": -1}}}', "size must be"),
        ('{"features": 3}', "features must be"),
        ('{"levels": {}, "levels": {}}', "twice"),
        ('{"version": 99}', "upgrade"),
        ('{"levels": {},}', "line 1"),
        ("[]", "not a segviewer settings file"),
    ],
)
def test_a_bad_file_is_explained(text, cause, tmp_path):
    (tmp_path / "bad.json").write_text(text)
    with pytest.raises(sv.Error, match=rf"bad\.json: .*{re.escape(cause)}"):
        sv.read_settings(tmp_path / "bad.json")
