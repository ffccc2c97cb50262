"""The built-in images and point sets, each with settings that show it off."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from segviewer.core.arrays import Doubles
from segviewer.document.document import Document
from segviewer.document.dots import Dots
from segviewer.document.inputs import Inputs, Picture
from segviewer.document.view import View
from segviewer.methods.kmeans.parameters import KMeans
from segviewer.methods.meanshift.parameters import MeanShift
from segviewer.methods.ncut.parameters import NormalizedCut
from segviewer.settings.features import Features
from segviewer.settings.presets import preset
from segviewer.settings.tokens import Blobs
from segviewer.settings.whole import Settings


@dataclass(frozen=True)
class Sample:
    """A built-in document, with the title and the line that the gallery gives it."""

    title: str
    line: str
    document: Callable[[], Document]


def sample_picture(name: str) -> Picture:
    return Picture(path=f"{name}.png", origin="sample")


def _image(
    title: str, line: str, name: str, settings: Settings, mode: str = "", **others: str
) -> Sample:
    pictures = {role: sample_picture(file) for role, file in {"image": name, **others}.items()}
    return Sample(
        title, line, lambda: Document(Inputs().replace(**pictures), settings, View(image=mode))
    )


def _dots(title: str, line: str, draw: Callable[[np.random.Generator], Doubles], k: int) -> Sample:
    def document() -> Document:
        dots = Dots(draw(np.random.default_rng(1)).round(2))
        return Document(Inputs(dots=dots), Settings(method=KMeans(k=k)))

    return Sample(title, line, document)


def _clouds(random: np.random.Generator, *clouds: tuple[float, float, float, int]) -> Doubles:
    return np.concatenate(
        [random.normal((x, y), sigma, (count, 2)) for x, y, sigma, count in clouds]
    )


def _arcs(
    random: np.random.Generator, *arcs: tuple[float, float, float, float, float, int]
) -> Doubles:
    parts = []
    for x, y, radius, start, stop, count in arcs:
        angles = np.radians(np.linspace(start, stop, count, endpoint=False))
        ring = np.column_stack([x + radius * np.cos(angles), y + radius * np.sin(angles)])
        parts.append(random.normal(ring, 0.16))
    return np.concatenate(parts)


def _by(k: int, **weights: float) -> Settings:
    return Settings(method=KMeans(k=k), features=Features(color=0).replace(**weights))


WELCOME = _image(
    "Coffee (mean shift)",
    "Every pixel climbs to a peak in the density of colours.",
    "coffee",
    Settings(method=MeanShift()),
)
IMAGES = {
    "welcome": WELCOME,
    "coffee": _image(
        "Coffee (k-means)",
        "Five centres settle on the photograph's main colours.",
        "coffee",
        Settings(),
    ),
    "cat": _image(
        "Cat",
        "Mean shift on colour and position together.",
        "cat",
        Settings(method=MeanShift(bandwidth=5, spatial_bandwidth=8)),
    ),
    "tissue": _image(
        "Stained tissue (a*b*)",
        "The classic case: three stains, in the a*b* plane.",
        "tissue",
        preset("stain"),
        "labels",
    ),
    "pills": _image(
        "Pills (colour)",
        "Each pill is one token, grouped by its colour.",
        "pills",
        Settings(method=MeanShift(), tokens=Blobs()),
        "mean",
    ),
    "coins": _image(
        "Coins (size)",
        "Each coin is one token, grouped by its size.",
        "coins",
        _by(3, size=1).replace(tokens=Blobs()),
        "labels",
    ),
    "nuclei": _image(
        "Nuclei (count)",
        "Dim, bright and touching nuclei, found in four stages.",
        "nuclei",
        preset("nuclei"),
    ),
    "mosaic": _image(
        "Mosaic (texture)",
        "Regions that differ only in their texture.",
        "mosaic",
        preset("texture"),
        "outlines",
    ),
    "moving": _image(
        "Camouflage (motion)",
        "Shapes that show only when they move.",
        "moving",
        _by(3, motion=1),
        "outlines",
        next_frame="moving-next",
    ),
    "bars": _image(
        "Bars (orientation)",
        "Regions that differ only in direction.",
        "bars",
        _by(2, orientation=1),
        "outlines",
    ),
    "shape": _image(
        "Shape (intensity)",
        "One feature, so the plot is a histogram.",
        "shape",
        _by(2, intensity=1),
    ),
    "landscape": _image(
        "Landscape (ground truth)",
        "A normalized cut, scored against the truth.",
        "landscape",
        Settings(method=NormalizedCut(regions=8)),
        truth="landscape-truth",
    ),
}
POINT_SETS = {
    "blank": _dots(
        "Blank canvas", "Click, spray or type dots of your own.", lambda _: np.empty((0, 2)), 3
    ),
    "blobs": _dots(
        "Blobs",
        "Three round clouds: what k-means expects.",
        lambda r: _clouds(r, (2.5, 3, 0.7, 90), (7.5, 3.5, 0.7, 90), (5, 7.5, 0.7, 90)),
        3,
    ),
    "rings": _dots(
        "Rings",
        "No straight line parts them, but a cut can.",
        lambda r: _arcs(r, (5, 5, 1.6, 0, 360, 110), (5, 5, 4, 0, 360, 240)),
        2,
    ),
    "moons": _dots(
        "Moons",
        "Two clusters that curl around each other.",
        lambda r: _arcs(r, (3.6, 4.3, 2.8, 0, 180, 140), (6.4, 5.7, 2.8, 180, 360, 140)),
        2,
    ),
    "unequal": _dots(
        "Unequal sizes",
        "One wide cloud beside two small ones.",
        lambda r: _clouds(r, (3.8, 5, 1.2, 340), (8.6, 6, 0.25, 25), (8.6, 4, 0.25, 25)),
        3,
    ),
    "outliers": _dots(
        "Outliers",
        "Four far dots that pull a centre away.",
        lambda r: _clouds(r, (2, 2, 0.4, 70), (4.4, 2, 0.4, 70), (15, 13, 0.9, 4)),
        2,
    ),
}
SAMPLES = IMAGES | POINT_SETS
FIRST_SAMPLE = "coffee"
