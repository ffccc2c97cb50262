"""Pages through a batch's overlays, the least sure first."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QPoint, QRect, QSize, Qt
from PySide6.QtGui import QImage, QImageReader, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from segviewer.batches.outcome import Overlay
from segviewer.gui.widgets.basic import Caption, button, column, described, push_button, row
from segviewer.workspace.running.workers import Workers

_LARGEST = QSize(1600, 1600)


class _Picture(QWidget):
    """An image, as large as fits."""

    def __init__(self) -> None:
        super().__init__()
        self.image = QImage()
        self.setMinimumSize(160, 160)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)

    def show_image(self, image: QImage) -> None:
        self.image = image
        self.update()

    def paintEvent(self, _: QPaintEvent) -> None:
        size = self.image.size().scaled(self.size(), Qt.AspectRatioMode.KeepAspectRatio)
        place = QRect(QPoint(), size)
        place.moveCenter(self.rect().center())
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(place, self.image)


class Review(QWidget):
    """One overlay at a time. `open_image` takes its image into the window."""

    def __init__(self, workers: Workers, open_image: Callable[[Path], None]) -> None:
        super().__init__()
        self._reader = workers.add("replace")
        self.overlays: Sequence[Overlay] = ()
        self.index = 0
        self.picture = described(_Picture(), "Overlay", "This image's result in the last run.")
        self.caption = Caption()
        self.caption.setAlignment(Qt.AlignmentFlag.AlignHCenter)
        self.previous = button(
            "Previous image", "The one before (Page Up).", partial(self._step, -1), "chevron-left"
        )
        self.next = button(
            "Next image", "The one after (Page Down).", partial(self._step, 1), "chevron-right"
        )
        self.previous.setShortcut("PgUp")
        self.next.setShortcut("PgDown")
        self.open = push_button(
            "Open in the window",
            "Open this image with the window's settings. Paint where it is wrong, and run again.",
            lambda: open_image(self.overlays[self.index].image),
        )
        self.setLayout(column(self.picture, row(self.previous, self.caption, self.next, self.open)))
        self.hide()

    def show_overlays(self, overlays: Sequence[Overlay]) -> None:
        self.overlays, self.index = overlays, 0
        self.show()
        self._step(0)

    def _step(self, by: int) -> None:
        self.index += by
        one, count = self.overlays[self.index], len(self.overlays)
        unsure = [] if one.unsure is None else [f"unsure of {one.unsure:.0%}"]
        self.caption.show_text(
            " · ".join([f"{self.index + 1:,} of {count:,}", *unsure, one.image.name])
        )
        self.previous.setEnabled(self.index > 0)
        self.next.setEnabled(self.index < count - 1)
        self._reader.call(partial(_read, one.file), self.picture.show_image)


def _read(file: Path) -> QImage:
    reader = QImageReader(str(file))
    if reader.size().boundedTo(_LARGEST) != reader.size():
        reader.setScaledSize(reader.size().scaled(_LARGEST, Qt.AspectRatioMode.KeepAspectRatio))
    return reader.read()
