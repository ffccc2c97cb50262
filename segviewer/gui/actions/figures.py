"""Views as figures: PNG at any size, SVG, and the timeline as an animation."""

import io
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import PIL.Image
from PySide6.QtCore import QBuffer, QPoint, QRect, QRectF, QSize, Qt
from PySide6.QtGui import QImage, QPaintDevice, QPainter, QPalette
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QWidget

from segviewer.core.errors import Error
from segviewer.core.work import checkpoint
from segviewer.gui.panes.canvas import Canvas
from segviewer.views.frames import make_frame
from segviewer.views.sight import Sight
from segviewer.workspace.running.runs import RunState
from segviewer.workspace.running.workers import Workers

FIGURE_SUFFIXES = (".png", ".svg")
ANIMATION_SUFFIXES = (".gif", ".webp", ".png")
LARGEST_SIDE = 8000
_LOGICAL_WIDTH = 620  # A figure of any size is laid out at this width, so its text stays readable.
_USUAL_PANE = QSize(560, 420)
_MOST_FILM_FRAMES = 120


class _StandIn(Canvas):
    """An unseen copy of a canvas, of another size."""

    def __init__(self, original: Canvas, size: QSize) -> None:
        super().__init__("figure", original.draw, Workers(print))
        self.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
        self.setPalette(original.palette())
        self.setFont(original.font())
        self.restyle()
        self.setMinimumSize(1, 1)
        self.resize(size)
        self.show()
        self._original_area = original.area

    def _redraw(self, *_: object) -> None:
        pass

    def paint_sight(self, sight: Sight, painter: QPainter, target: QRectF, density: float) -> None:
        self.show_sight(sight, self._original_area)
        self.draw_now(density)
        self.render(painter, target, self.rect(), Qt.AspectRatioMode.IgnoreAspectRatio)


def natural_size(view: QWidget, scale: int) -> tuple[int, int]:
    """A figure is shaped as its view is, unless that is a canvas that is hidden or stretched."""
    size = view.size()
    is_stretched = not 1 / 2 < size.width() / max(size.height(), 1) < 1.6
    if isinstance(view, Canvas) and (is_stretched or not view.isVisible()):
        size = _USUAL_PANE
    return scale * size.width(), scale * size.height()


def figure_bytes(view: QWidget, suffix: str, size: tuple[int, int] | None = None) -> bytes:
    """Return a view as a PNG or an SVG. A canvas is redrawn for the size; a chart is scaled."""
    width, height = size or natural_size(view, 2)
    if suffix not in FIGURE_SUFFIXES:
        raise Error(f"a figure's name must end in {' or '.join(FIGURE_SUFFIXES)}, not {suffix!r}")
    if not all(16 <= side <= LARGEST_SIDE for side in (width, height)):
        raise Error(f"a figure's sides must be from 16 to {LARGEST_SIDE:,} pixels")
    buffer = QBuffer()
    if suffix == ".svg":
        generator = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)  # The tiny profile cannot clip.
        generator.setOutputDevice(buffer)
        generator.setSize(QSize(width, height))
        generator.setViewBox(QRect(0, 0, width, height))
        generator.setResolution(view.logicalDpiX())
        _paint_view(view, generator, width, height)
    else:
        image = QImage(width, height, QImage.Format.Format_RGB32)
        _paint_view(view, image, width, height)
        image.save(buffer, "PNG")  # type: ignore[call-overload]
    return bytes(buffer.data().data())


def _paint_view(view: QWidget, device: QPaintDevice, width: int, height: int) -> None:
    with QPainter(device) as painter:
        painter.fillRect(0, 0, width, height, view.palette().color(QPalette.ColorRole.Base))
        if isinstance(view, Canvas) and view.sight is not None:
            scale = max(width, height) / _LOGICAL_WIDTH
            stand_in = _StandIn(
                view, QSize(max(1, round(width / scale)), max(1, round(height / scale)))
            )
            stand_in.paint_sight(view.sight, painter, QRectF(0, 0, width, height), scale)
            stand_in.deleteLater()
        else:
            scale = min(width / view.width(), height / view.height())
            painter.scale(scale, scale)
            QWidget.render(view, painter, QPoint())


def film_frames(
    run: RunState, sight: Sight, canvases: Sequence[Canvas]
) -> Iterator[PIL.Image.Image]:
    """Yield each step of a finished run: the canvases side by side, over the step's sentence."""
    stand_ins = [_StandIn(canvas, _USUAL_PANE) for canvas in canvases]
    palette, (width, height) = canvases[0].palette(), (_USUAL_PANE.width(), _USUAL_PANE.height())
    caption = QRect(8, height, width * len(canvases) - 16, 2 * canvases[0].fontMetrics().height())
    try:
        for index in film_steps(run):
            step = run.steps[index]
            frame = (
                run.final
                if step.result and run.final
                else make_frame(step, sight.frame.backdrop, run.final)
            )
            image = QImage(
                width * len(canvases), caption.bottom() + 1, QImage.Format.Format_RGBX8888
            )
            image.fill(palette.color(QPalette.ColorRole.Base))
            with QPainter(image) as painter:
                for place, stand_in in enumerate(stand_ins):
                    stand_in.paint_sight(
                        Sight(frame, sight.view),
                        painter,
                        QRectF(place * width, 0, width, height),
                        1,
                    )
                painter.setPen(palette.color(QPalette.ColorRole.Text))
                painter.setFont(canvases[0].font())
                painter.drawText(
                    caption,
                    Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextWordWrap,
                    f"Step {index + 1} of {len(run.steps)}. {step.text}",
                )
            yield PIL.Image.frombytes(
                "RGBX", (image.width(), image.height()), bytes(image.constBits())
            ).convert("RGB")
    finally:
        for stand_in in stand_ins:
            stand_in.deleteLater()


def film_steps(run: RunState) -> list[int]:
    return sorted({round(index) for index in np.linspace(0, len(run.steps) - 1, _MOST_FILM_FRAMES)})


def check_animation_name(path: Path) -> None:
    if path.suffix.lower() not in ANIMATION_SUFFIXES:
        raise Error(
            f"Cannot write {path}: an animation's name must end in {', '.join(ANIMATION_SUFFIXES)}"
        )


def film_bytes(frames: list[PIL.Image.Image], suffix: str) -> bytes:
    checkpoint("Encoding the animation")
    stream, durations = io.BytesIO(), [350] * (len(frames) - 1) + [2000]
    if suffix == ".gif":
        frames = [frame.quantize(method=PIL.Image.Quantize.FASTOCTREE) for frame in frames]
    frames[0].save(
        stream, suffix[1:], save_all=True, append_images=frames[1:], duration=durations, loop=0
    )
    return stream.getvalue()
