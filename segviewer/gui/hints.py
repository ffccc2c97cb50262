"""The three hints of a first launch: what a token, the plot and Play are."""

from PySide6.QtCore import QEvent, QObject, QPoint, QPointF, QRectF, Qt, QTimer
from PySide6.QtGui import QPainter, QPaintEvent, QPalette, QPolygonF
from PySide6.QtWidgets import QWidget

from segviewer.gui.widgets import questions
from segviewer.gui.widgets.basic import action, button, label, row

_TEXTS = (
    "Each pixel is a token: one of the things to be grouped.",
    "Each token is a point here. Alike ones lie close together.",
    "Play shows the method at work, step by step.",
)
_SEEN = "has_seen_hints"
_TAIL = 8


class Hints(QObject):
    """A bubble on the image, one on the plot, and one over Play. They go together."""

    def __init__(self, window: QWidget, image: QWidget, plot: QWidget, play: QWidget) -> None:
        super().__init__(window)
        self._window, self._targets = window, (image, plot, play)
        self.bubbles: list[_Bubble] = []
        self._settling = QTimer(self, singleShot=True)  # Its parents move after a target does.
        self._settling.timeout.connect(self._place)
        self.show = action(window, "Show the &hints", self._show)
        self.done = button("Got it", "Put these hints away.", self.dismiss)
        self.done.setProperty("role", "hint")

    def show_if_unseen(self) -> None:
        if not questions.preferences().contains(_SEEN):
            self._show()

    def dismiss(self) -> None:
        if any(bubble.isVisible() for bubble in self.bubbles):
            questions.preferences().setValue(_SEEN, True)
        self._settling.stop()
        for bubble, target in zip(self.bubbles, self._targets, strict=False):
            target.removeEventFilter(self)
            bubble.hide()

    def _show(self) -> None:
        if not self.bubbles:
            self.bubbles = [_Bubble(self._window, text) for text in _TEXTS]
            self.bubbles[-1].content.addWidget(self.done)
        for target in self._targets:
            target.installEventFilter(self)
        self._place()

    def eventFilter(self, _: QObject, event: QEvent) -> bool:
        kinds = QEvent.Type
        if event.type() in (kinds.Resize, kinds.Move, kinds.Show, kinds.Hide):
            self._settling.start()
        return False

    def _place(self) -> None:
        """A bubble stands at the top of a picture, and above a button."""
        for bubble, target in zip(self.bubbles, self._targets, strict=True):
            size = bubble.sizeHint()
            is_inside = target.height() > 2 * size.height()
            tip = QPoint(target.width() // 2, size.height() + 8 if is_inside else 0)
            bubble.point_at(target.mapTo(self._window, tip))
            bubble.setVisible(target.isVisibleTo(self._window))
            bubble.raise_()


class _Bubble(QWidget):
    def __init__(self, window: QWidget, text: str) -> None:
        super().__init__(window)
        self._tail_x = 0
        self.words = label(text, "hint")
        self.content = row(self.words)
        self.content.setSpacing(10)
        self.content.setContentsMargins(12, 8, 10, 8 + _TAIL)
        self.setLayout(self.content)

    def point_at(self, tip: QPoint) -> None:
        size = self.sizeHint()
        left = max(_TAIL, tip.x() - size.width() // 2)
        self._tail_x = tip.x() - left
        self.setGeometry(left, tip.y() - size.height(), size.width(), size.height())

    def paintEvent(self, _: QPaintEvent) -> None:
        x, bottom = self._tail_x, self.height() - _TAIL
        tail = (x - _TAIL, bottom - 1), (x + _TAIL, bottom - 1), (x, bottom + _TAIL)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(self.palette().color(QPalette.ColorRole.Highlight))
            painter.drawRoundedRect(QRectF(0, 0, self.width(), bottom), 8, 8)
            painter.drawPolygon(QPolygonF([QPointF(*corner) for corner in tail]))
