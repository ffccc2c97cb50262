"""Teaches a document's classes afresh from its examples, before each run."""

import numpy as np

from segviewer.core.arrays import Bytes
from segviewer.core.cache import Cache
from segviewer.core.sources import Image, Source
from segviewer.document.document import Document
from segviewer.document.teaching import MarkedImage
from segviewer.io.inputs import draw_stroke, load_source
from segviewer.settings.whole import Settings


def retrained(document: Document, files: Cache, stages: Cache) -> Settings:
    """Return the settings with a model of the examples. One that came without any is kept."""
    settings, teaching = document.settings, document.teaching
    if not (settings.method.is_teachable and teaching.images and document.inputs.image):
        return settings
    from segviewer.tuning.teaching import fitted, gather  # The window opens without it.

    def read(index: int) -> Image:
        marked = teaching.images[index]
        is_open = marked.image == document.inputs.image
        added = document.inputs.pictures if is_open else {}  # Since the last stroke.
        image = load_source(marked.inputs.model_copy(update=added), files)
        assert isinstance(image, Image)
        return image.replace(strokes=_painted(marked, image.shape, files))

    shared, examples = gather(read, len(teaching.images), settings, stages)
    return fitted(shared, examples, teaching.names) if examples.classes.any() else shared


def with_examples(source: Source, document: Document, files: Cache) -> Source:
    """Under a method that is taught, an image's strokes are its examples, and not a cut's."""
    if not (document.settings.method.is_teachable and isinstance(source, Image)):
        return source
    marked = document.teaching.on(document.inputs.image)
    return source.replace(strokes=marked and _painted(marked, source.shape, files))


def _painted(marked: MarkedImage, shape: tuple[int, int], files: Cache) -> Bytes:
    def paint() -> Bytes:
        strokes = np.zeros(shape, np.uint8)
        for one in marked.examples:
            if one.radius:
                draw_stroke(strokes, one.places, one.radius, one.number)
            else:
                places = np.clip(one.places, 0, np.subtract(shape, 1)).astype(np.intp)
                strokes[*places.T] = one.number
        return strokes

    return files.get(marked, paint)
