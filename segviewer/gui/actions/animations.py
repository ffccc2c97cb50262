"""A run as an animation: its options, and the drawing of its frames."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QImage, QPainter
from PySide6.QtWidgets import QProgressDialog, QSpinBox, QWidget

from segviewer.core.errors import Error
from segviewer.gui.actions.figures import ask_options
from segviewer.gui.panes.canvas import Canvas
from segviewer.gui.panes.plate import USUAL_PANE, Plate
from segviewer.gui.panes.timeline import SPEEDS
from segviewer.gui.widgets.basic import described
from segviewer.gui.widgets.fields import Choice
from segviewer.render.films import Film, new_film
from segviewer.views.playback import film_sights, schedule_of, step_caption
from segviewer.views.sight import Sight
from segviewer.workspace.running.runs import RunState

VIEWS = {"both": "Image and feature space", "image": "Image", "space": "Feature space"}
_WIDTHS = 160, 3840
_SPEEDS = 0.01, 100
_CAPTION_PIXELS = 44


@dataclass(frozen=True)
class FilmOptions:
    """The choices for an animation.

    `width` is in pixels, or None for the usual. At a `speed` of 1 it lasts as long as Play.
    """

    view: str = "both"
    width: int | None = None
    speed: float = 1

    def __post_init__(self) -> None:
        if self.view not in VIEWS:
            raise Error(f"an animation's views are {', '.join(VIEWS)}, not {self.view!r}")
        if self.width is not None and not _WIDTHS[0] <= self.width <= _WIDTHS[1]:
            raise Error(f"an animation's width must be from {_WIDTHS[0]} to {_WIDTHS[1]:,} pixels")
        if not _SPEEDS[0] <= self.speed <= _SPEEDS[1]:
            raise Error(f"an animation's speed must be from {_SPEEDS[0]} to {_SPEEDS[1]}")


def shoot(
    run: RunState, sight: Sight, canvases: Sequence[Canvas], options: FilmOptions, path: Path
) -> tuple[Film, Iterator[None]]:
    """Return an empty film of a finished run, and an iterator whose each turn adds a frame."""
    usual_width, usual_height = (
        USUAL_PANE.width() * len(canvases),
        USUAL_PANE.height() + _CAPTION_PIXELS,
    )
    width = (options.width or usual_width) // 2 * 2  # Video needs even sides.
    height = round(width * usual_height / usual_width / 2) * 2
    seconds = schedule_of(run.steps).seconds / options.speed
    film = new_film(path.suffix.lower(), (width, height), seconds)

    def draw() -> Iterator[None]:
        assert run.final is not None
        pixels = np.empty((height, width, 4), np.uint8)
        image = QImage(pixels.data, width, height, QImage.Format.Format_RGBX8888)
        with Plate(canvases, (width, height), has_caption=True) as plate:
            for number, (index, now) in enumerate(
                film_sights(run.steps, run.final, sight, film.count)
            ):
                with QPainter(image) as painter:
                    plate.paint(
                        painter, now, step_caption(run.steps, index), number / (film.count - 1)
                    )
                film.add(np.asarray(cv2.cvtColor(pixels, cv2.COLOR_RGBA2RGB), np.uint8))
                yield

    return film, draw()


def ask_film_options(parent: QWidget) -> FilmOptions | None:
    view, pace = Choice("Views", "What the animation shows."), Choice("Speed", "As for Play.")
    view.show_options(VIEWS, "both")
    pace.show_options(SPEEDS, "1")
    width = described(QSpinBox(minimum=_WIDTHS[0], maximum=_WIDTHS[1], suffix=" px"), "Width")
    width.setValue(2 * USUAL_PANE.width())
    if not ask_options(parent, "Animation", [view, width, pace]):
        return None
    return FilmOptions(view.currentData(), width.value(), float(pace.currentData()))


class Shooting(QProgressDialog):
    """Draws one frame at each turn of the event loop, so that it can be cancelled."""

    def __init__(self, parent: QWidget, frames: Iterator[None], count: int) -> None:
        super().__init__("Drawing the animation…", "Cancel", 0, count, parent)
        self.setWindowModality(Qt.WindowModality.WindowModal)
        self.drawn, self._frames = 0, frames
        QTimer.singleShot(0, self, self._draw_next)

    def _draw_next(self) -> None:
        if self.isVisible():
            next(self._frames)
            self.drawn += 1
            self.setValue(self.drawn)
            QTimer.singleShot(0, self, self._draw_next)
