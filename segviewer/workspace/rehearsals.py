"""Small runs that between them call the kernels that users will, so that those are compiled.

They come from the registries, presets and samples, so a new method or feature is covered too.
"""

import io
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial

import numpy as np

from segviewer.api import segment
from segviewer.core.cache import Cache
from segviewer.core.corrections import Correction
from segviewer.core.errors import Error
from segviewer.core.sources import Image
from segviewer.document.document import Document
from segviewer.document.view import View
from segviewer.evaluation.scores import score
from segviewer.io.exports import encode_export, export_suffixes
from segviewer.io.images import read_image
from segviewer.io.inputs import embedded_inputs
from segviewer.maps.learned import download
from segviewer.methods.steps import Step
from segviewer.render.trails import with_crowds_as_pixels
from segviewer.render.viewport import Viewport
from segviewer.settings import registry
from segviewer.settings.declaration import Parameter, declared
from segviewer.settings.parts import parameters_in_force, value_of, with_values
from segviewer.settings.presets import preset, preset_names
from segviewer.settings.tokens import TOKENS
from segviewer.settings.whole import Settings
from segviewer.views.explainer import explainer_for
from segviewer.views.image import draw_source
from segviewer.views.playback import film_sights
from segviewer.views.projection import project
from segviewer.views.sight import Focus, Sight
from segviewer.views.snapshots import Snapshot
from segviewer.views.space import draw_space
from segviewer.workspace.running.runs import perform
from segviewer.workspace.running.workers import Workers
from segviewer.workspace.samples import FIRST_SAMPLE, SAMPLES, sample_picture

Rehearsal = Callable[[], object]

_STRIDE = 8
_CELLS = 48
_MOMENTS = 6


def rehearsals() -> list[Rehearsal]:
    """Return what to do, with what people try first at the start."""
    methods = [Settings(method=one()) for one in registry.methods().values() if _is_built_in(one)]
    features = [
        Settings().features.replace(**{name: 1})
        for name, feature in registry.features().items()
        if _is_built_in(feature)
    ]
    tokens = [kind() for kind in TOKENS.values()]
    usual = [*methods, *map(preset, preset_names())]
    varied = [variant for settings in methods for variant in _variants(settings)]
    varied_for_images = [
        *(settings.replace(tokens=kind) for settings in methods for kind in tokens),
        *(Settings(tokens=kind, features=chosen) for kind in tokens for chosen in features),
        # Some kernels compile anew for more than three axes.
        *(one.replace(features={"intensity": 1}) for one in varied),
    ]
    images = [embedded_inputs(image) for image in _small_images()]
    dots = SAMPLES["blobs"].document().inputs
    shown = [
        *(Document(images[0], settings) for settings in usual),
        *(sample.document() for sample in SAMPLES.values()),
        *(Document(dots, settings) for settings in methods + varied),
        *(Document(images[0], settings) for settings in varied + varied_for_images),
    ]
    put_out = [Document(inputs, settings) for inputs in (*images, dots) for settings in usual]
    return [
        *(partial(_show, one) for one in shown),
        *(partial(_put_out, one) for one in put_out),
        *_rare_paths(),
    ]


def _rare_paths() -> Iterator[Rehearsal]:
    """What only a large image, or two switches together, lead to."""
    pixels = read_image(sample_picture(FIRST_SAMPLE).file).pixels
    small, large = pixels[::4, ::4], pixels.repeat(2, axis=0).repeat(2, axis=1)
    joint = {"name": "meanshift", "kernel": "gaussian", "spatial_bandwidth": 2}
    yield partial(segment, small, Settings().replace(method=joint))
    yield partial(segment, small, Settings().replace(method="meanshift", features={"texture": 1}))
    yield partial(segment, large, preset("photo-learned"))
    yield partial(score, pixels[..., 0] // 64, pixels[..., 2] // 64)


def rehearse(rehearsal: Rehearsal) -> None:
    """Settings that do not suit their source are let go, as are those that need a download."""
    download.window_asks.set()  # On a worker, then, nothing is fetched.
    worker = Workers(report=lambda _: None).add("queue")
    worker.call(rehearsal, lambda _: None)
    worker.finish()


def _is_built_in(kind: type) -> bool:
    """A plug-in's code runs only when its user asks."""
    return kind.__module__.startswith("segviewer.")


def _small_images() -> Iterator[Image]:
    """Each number type and layout compiles anew, so yield the usual ones."""
    pixels = read_image(sample_picture(FIRST_SAMPLE).file).pixels[::_STRIDE, ::_STRIDE].copy()
    grey, strokes = pixels[..., 1].copy(), np.zeros(pixels.shape[:2], np.uint8)
    strokes[20:24, 30:40], strokes[:3] = 1, 2
    yield Image(pixels, next_frame=np.roll(pixels, 1, axis=1))
    yield Image(pixels, strokes=strokes)
    yield Image(pixels, mask=strokes < 2)
    yield Image(pixels, corrections=[Correction("split", ((20, 0), (20, 60)))])
    for plain in grey, grey * np.uint16(200), pixels * np.uint16(200), pixels / np.float32(255):
        yield Image(plain)


def _variants(settings: Settings) -> Iterator[Settings]:
    """Yield settings with one of the method's switches thrown. Numbers compile nothing anew."""
    own = declared(type(settings.method))
    switches = [
        {name: value}
        for name, parameter in parameters_in_force(settings).items()
        if parameter.name in own
        for value in _positions(parameter)
        if value != value_of(settings, name)
    ]
    for switch in switches:
        with suppress(Error):
            yield with_values(settings, switch)


def _positions(parameter: Parameter) -> tuple[object, ...]:
    if parameter.kind is bool:
        return True, False
    return parameter.choices or (parameter.about.when_on,) * parameter.allows_off


def _show(document: Document) -> Snapshot:
    """Run a document, and draw it in motion, with every layer, and in each of its own plots."""
    *answers, final = perform(document, Cache(), Cache(), None, None)
    assert isinstance(final, Snapshot)
    if final.tokens.count:
        steps = [answer for answer in answers if isinstance(answer, Step)]
        for _, sight in film_sights(steps, final, Sight(final), _MOMENTS):
            _draw(sight)
        explainer, asking = explainer_for(final), Sight(final, focus=Focus(token=0))
        layers = tuple(layer.name for layer in explainer.layers if not layer.is_on)
        for plot in View().plot, *explainer.plots(final):
            _draw(replace(asking, view=View(plot=plot, switched=layers)))
        explainer.why(asking, 0)
        project(final, View()).within(np.eye(3, 2))
    return final


def _draw(sight: Sight) -> None:
    for draw in draw_source, draw_space:
        left, right, top, bottom = draw(sight, Viewport(0, 0, 1, 1, 2, 2)).bounds
        steps = (right - left) / _CELLS, (bottom - top) / _CELLS
        viewport = Viewport(left, top, *steps, _CELLS, _CELLS)
        with_crowds_as_pixels(draw(sight, viewport).marks, viewport, (0, 0, 0), (255, 255, 255))


def _put_out(document: Document) -> None:
    result = _show(document).step.result
    assert result is not None
    for kind, suffixes in export_suffixes(isinstance(result.source, Image)).items():
        with suppress(Error):
            encode_export(result, kind, suffixes[0], io.BytesIO(), result.labels == 1)
    for truths in [result.labels[::-1]], [result.labels[::-1], result.labels]:
        score(result, truths)
