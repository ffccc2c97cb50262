"""The step's equations, and why the token that was clicked is where it is."""

from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import QByteArray, QEvent, QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QFont,
    QFontInfo,
    QFontMetricsF,
    QPainter,
    QPaintEvent,
    QPalette,
    QPen,
    QShowEvent,
)
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QFrame, QScrollArea, QSizePolicy, QWidget

from segviewer.gui.panes.marks import paint_sketch, rgb
from segviewer.gui.widgets.basic import letters
from segviewer.render.typeset import FONT_PIXELS, typeset
from segviewer.views.borders import why_kept
from segviewer.views.explainer import explainer_for
from segviewer.views.explanation import Equation, Sketch, Value, Why
from segviewer.views.sight import Sight
from segviewer.workspace.viewer import Viewer

Role = QPalette.ColorRole
_MARGIN, _GAP = 8, 5
_PATIENCE_SECONDS = 0.06  # The pictures come first, but in Play they are never done.
_FORMULA_SCALE = 1.3  # Of the font's size.


@dataclass(frozen=True)
class Content:
    """What is on show. `formulas` holds each equation's SVG, by its LaTeX."""

    question: str
    why: Why | None
    equations: tuple[Equation, ...]
    formulas: dict[str, bytes]


def _explain(sight: Sight, ink: tuple[int, ...], paper: tuple[int, ...]) -> Content:
    explainer, token, noun = (
        explainer_for(sight.snapshot),
        sight.focus.token,
        sight.snapshot.tokens.noun,
    )
    why = None if token is None else why_kept(sight, token) or explainer.why(sight, token)
    equations = tuple(explainer.equations(sight))
    every = [*equations, *([why.equation] if why and why.equation else [])]
    question = f"Why is this {noun} here?" if why else f"Click a {noun} to see why it is there."
    return Content(question, why, equations, {e.latex: typeset(e.latex, ink, paper) for e in every})


class Explanation(QWidget):
    """A column of words, small pictures and formulas. Its height follows from its width."""

    grew = Signal()  # Or shrank.

    def __init__(self, viewer: Viewer) -> None:
        super().__init__()
        self.content: Content | None = None
        self._viewer, self._worker = viewer, viewer.workers.add("replace", _PATIENCE_SECONDS)
        self._subject: object = None
        self._renderers: dict[str, QSvgRenderer] = {}
        self.setAccessibleName("Explanation")
        policy = QSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Preferred)
        policy.setHeightForWidth(True)
        self.setSizePolicy(policy)
        viewer.changed.connect(viewer.workers.unhurried(self._refresh))

    def heightForWidth(self, width: int) -> int:
        return round(self._lay_out(None, width))

    def sizeHint(self) -> QSize:
        return QSize(letters(self, 40), self.heightForWidth(self.width()))

    def showEvent(self, _: QShowEvent) -> None:
        self._refresh()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange:
            self._refresh()

    def paintEvent(self, _: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self._lay_out(painter, self.width())

    def _refresh(self) -> None:
        sight = self._viewer.sight
        if sight is None:
            self._worker.cancel()
            self.content = self._subject = None
            self.update()
        if sight is None or sight.snapshot.reduction > 1 or not self.isVisible():
            return
        ink, paper = (rgb(self.palette().color(role)) for role in (Role.Text, Role.Window))
        if (subject := (sight.snapshot, sight.focus, ink)) != self._subject:
            self._subject = subject
            self._worker.call(partial(_explain, sight.still, ink, paper), self._receive)

    def _receive(self, content: Content) -> None:
        earlier, height = self.content, self.heightForWidth(self.width())
        self._renderers = {
            latex: self._renderers[latex]
            if earlier and earlier.formulas.get(latex) == svg
            else QSvgRenderer(QByteArray(svg))
            for latex, svg in content.formulas.items()
        }
        self.content = content
        self.setAccessibleDescription(content.why.sentence if content.why else content.question)
        if height != self.heightForWidth(self.width()):
            self.updateGeometry()
            self.grew.emit()
        self.update()

    def _lay_out(self, painter: QPainter | None, width: float) -> float:
        """Return the height of the content, and paint it if there is a painter."""
        if (content := self.content) is None:
            return 0
        page = _Page(self, painter, max(width - 2 * _MARGIN, 1))
        if (why := content.why) is not None:
            page.words(content.question, bold=True)
            page.words(why.sentence)
            if why.picture:
                page.sketch(why.picture)
            if why.equation:
                page.equation(why.equation, self._renderers[why.equation.latex])
        else:
            page.words(content.question, Role.Link)
        for equation in content.equations:
            page.y += _GAP
            page.equation(equation, self._renderers[equation.latex])
        return page.y + _MARGIN


class _Page:
    """Puts one thing under another. With no painter it only measures them."""

    def __init__(self, widget: QWidget, painter: QPainter | None, width: float) -> None:
        self.y: float = _MARGIN
        self._painter, self._width = painter, width
        self._font, self._color = widget.font(), widget.palette().color
        self._line = QFontMetricsF(self._font).lineSpacing()

    def words(self, text: str, role: Role = Role.Text, bold: bool = False) -> None:
        font, wrap = QFont(self._font), Qt.TextFlag.TextWordWrap
        font.setBold(bold)
        room = QRectF(0, 0, self._width, 1e4)
        place = self._take(QFontMetricsF(font).boundingRect(room, wrap, text).height())
        if self._painter:
            self._painter.setFont(font)
            self._painter.setPen(self._color(role))
            self._painter.drawText(place, wrap, text)

    def equation(self, equation: Equation, formula: QSvgRenderer) -> None:
        if equation.title:
            self.words(equation.title, Role.PlaceholderText)
        size = formula.viewBoxF().size()
        usual = _FORMULA_SCALE * QFontInfo(self._font).pixelSize() / FONT_PIXELS
        size *= min(usual, self._width / max(size.width(), 1))
        place = self._take(size.height())
        if self._painter:
            formula.render(self._painter, QRectF(place.topLeft(), size))
        if equation.values:
            self._values(equation.values)

    def sketch(self, sketch: Sketch) -> None:
        place = self._take(sketch.lines * self._line)
        if self._painter:
            colors = self._color(Role.Text), self._color(Role.Window)
            paint_sketch(self._painter, sketch, place, *colors, self._font)

    def _values(self, values: tuple[Value, ...]) -> None:
        metrics, painter, x = QFontMetricsF(self._font), self._painter, 0.0
        for value in values:
            dot = 0.9 * self._line if value.color else 0
            text = metrics.elidedText(value.text, Qt.TextElideMode.ElideMiddle, self._width - dot)
            width = dot + metrics.horizontalAdvance(text)
            if x and x + width > self._width:
                x, self.y = 0, self.y + self._line
            if painter:
                painter.setFont(self._font)
                painter.setPen(self._color(Role.Text))
                painter.drawText(QPointF(_MARGIN + x + dot, self.y + metrics.ascent()), text)
            if painter and value.color:
                painter.setPen(QPen(self._color(Role.PlaceholderText), 1))
                painter.setBrush(QColor(*value.color))
                middle = QPointF(_MARGIN + x + 0.35 * dot, self.y + self._line / 2)
                painter.drawEllipse(middle, 0.33 * dot, 0.33 * dot)
            x += width + self._line
        self._take(self._line)

    def _take(self, height: float) -> QRectF:
        place = QRectF(_MARGIN, self.y, self._width, height)
        self.y += height + _GAP
        return place


class ExplanationArea(QScrollArea):
    """Asks for the explanation's whole height, and scrolls where it is given less."""

    def __init__(self, viewer: Viewer) -> None:
        super().__init__(widgetResizable=True)
        self.explanation = Explanation(viewer)
        self.setWidget(self.explanation)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Maximum)
        self.explanation.grew.connect(self.updateGeometry)

    def sizeHint(self) -> QSize:
        return QSize(0, self.explanation.heightForWidth(self.viewport().width()) + 2)
