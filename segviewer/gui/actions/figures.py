"""Views as figures: PNG at any size, or SVG."""

from collections.abc import Sequence

from PySide6.QtCore import QBuffer, QPoint, QRect, QSize
from PySide6.QtGui import QImage, QPaintDevice, QPainter, QPalette
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFormLayout, QSpinBox, QWidget

from segviewer.core.errors import Error
from segviewer.gui.panes.canvas import Canvas
from segviewer.gui.panes.pictures import Pictures
from segviewer.gui.panes.plate import USUAL_PANE, Plate
from segviewer.gui.widgets.basic import described

FIGURE_SUFFIXES = (".png", ".svg")
LARGEST_SIDE = 8000
_LEGEND_PIXELS = 30


def canvases_of(view: QWidget) -> list[Canvas]:
    """Return the pictures that make up a view. A chart or a window has none to draw anew."""
    if isinstance(view, Pictures):
        return [pane.canvas for pane in view.distinct]
    return [view] if isinstance(view, Canvas) else []


def natural_size(view: QWidget, scale: int) -> tuple[int, int]:
    """A figure is shaped as its view is, unless that is a canvas that is hidden or stretched."""
    size = view.size()
    is_stretched = not 1 / 2 < size.width() / max(size.height(), 1) < 1.6
    if isinstance(view, Canvas) and (is_stretched or not view.isVisible()):
        size = USUAL_PANE
    elif isinstance(view, Pictures):
        size = QSize(USUAL_PANE.width() * len(view.distinct), USUAL_PANE.height() + _LEGEND_PIXELS)
    return scale * size.width(), scale * size.height()


def figure_bytes(view: QWidget, suffix: str, size: tuple[int, int] | None = None) -> bytes:
    """Return a view as a PNG or an SVG.

    A canvas is redrawn for the size, and both together get a legend. A chart is scaled.
    """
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
        if (canvases := canvases_of(view)) and (sight := canvases[0].sight) is not None:
            keyed = sight.snapshot if isinstance(view, Pictures) else None
            with Plate(canvases, (width, height), keyed) as plate:
                plate.paint(painter, sight)
        else:
            scale = min(width / view.width(), height / view.height())
            painter.scale(scale, scale)
            QWidget.render(view, painter, QPoint())


def ask_size(parent: QWidget, view: QWidget) -> tuple[int, int] | None:
    width, height = (
        described(QSpinBox(minimum=16, maximum=LARGEST_SIDE, suffix=" px", value=side), name)
        for name, side in zip(("Width", "Height"), natural_size(view, 3), strict=True)
    )
    is_accepted = ask_options(parent, "Figure size", [width, height])
    return (width.value(), height.value()) if is_accepted else None


def ask_options(parent: QWidget, title: str, controls: Sequence[QWidget]) -> bool:
    """Show controls in a form. They can be read until the event loop next runs."""
    dialog = QDialog(parent)
    dialog.setWindowTitle(title)
    form = QFormLayout(dialog)
    for control in controls:
        form.addRow(control.accessibleName(), control)
    buttons = QDialogButtonBox(
        QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel
    )
    buttons.accepted.connect(dialog.accept)
    buttons.rejected.connect(dialog.reject)
    form.addRow(buttons)
    is_accepted = bool(dialog.exec())
    dialog.deleteLater()
    return is_accepted
