"""Shows the HTML of `render.words`, with its formulas sharp and on the text's baseline."""

import base64
import math

from PySide6.QtCore import QByteArray, QPointF, QRectF, QSize, Qt, QUrl
from PySide6.QtGui import (
    QAbstractTextDocumentLayout,
    QDesktopServices,
    QFont,
    QFontMetricsF,
    QImage,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QTextCharFormat,
    QTextCursor,
    QTextDocument,
)
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QSizePolicy, QWidget

from segviewer.render.typeset import FONT_PIXELS

_FORMULA_SCALE = 1.1  # The formulas' font is smaller than the window's, size for size.
_STYLE = "p, ul, ol, table, pre { margin-top: 0; margin-bottom: %dpx; } td, th { padding: 2px; }"


class Words(QWidget):
    """Paragraphs whose height follows from their width. A formula that is too wide is shrunk."""

    def __init__(self, name: str, is_bold: bool = False) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self._html, self._pixels, self._is_bold = "", 12, is_bold
        self._documents: dict[tuple[int, int, float], QTextDocument] = {}
        policy = QSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        policy.setHeightForWidth(True)
        self.setSizePolicy(policy)

    def text(self) -> str:
        """Return the words as they are read, with a placeholder for each formula."""
        return self._document(self.width()).toPlainText()

    def show_html(self, html: str) -> None:
        if html != self._html:
            self._html, self._documents = html, {}
            self.setAccessibleDescription(self.text())
            self.updateGeometry()
            self.update()

    def set_size(self, pixels: int) -> None:
        if pixels != self._pixels:
            self._pixels = pixels
            self.updateGeometry()
            self.update()

    def heightForWidth(self, width: int) -> int:
        return math.ceil(self._document(width).size().height()) if self._html else 0

    def sizeHint(self) -> QSize:
        return QSize(1, 1)

    def paintEvent(self, _: QPaintEvent) -> None:
        context = QAbstractTextDocumentLayout.PaintContext()
        context.palette = self.palette()
        with QPainter(self) as painter:
            self._document(self.width()).documentLayout().draw(painter, context)

    def resizeEvent(self, _: object) -> None:
        self._documents = {}

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if link := self._document(self.width()).documentLayout().anchorAt(event.position()):
            QDesktopServices.openUrl(QUrl(link))

    def _document(self, width: int) -> QTextDocument:
        key = width, self._pixels, self.devicePixelRatioF()
        if key not in self._documents:
            font, document = QFont(self.font()), QTextDocument()
            font.setPixelSize(self._pixels)
            font.setBold(self._is_bold)
            document.setDefaultFont(font)
            document.setDocumentMargin(0)
            document.setIndentWidth(1.4 * self._pixels)
            document.setDefaultStyleSheet(_STYLE % (self._pixels // 2))
            document.setHtml(self._html.strip())
            _place_formulas(document, width, self.devicePixelRatioF())
            document.setTextWidth(width)
            self._documents[key] = document
        return self._documents[key]


def _place_formulas(document: QTextDocument, width: int, density: float) -> None:
    """Qt can only centre an image on a line, so each is padded until that is the right height."""
    font = document.defaultFont()
    middle = QFontMetricsF(font).xHeight() / 4  # Where Qt puts the centre, above the baseline.
    cursor = QTextCursor(document)
    while not (cursor := document.find("\ufffc", cursor)).isNull():
        if not cursor.charFormat().isImageFormat():  # The character came with pasted text.
            continue
        look = cursor.charFormat().toImageFormat()
        formula = QSvgRenderer(QByteArray(base64.b64decode(look.name().partition(",")[2])))
        box = formula.viewBoxF()
        scale = min(_FORMULA_SCALE * font.pixelSize() / FONT_PIXELS, width / max(box.width(), 1))
        top, size = box.top() * scale + middle, box.size() * scale
        is_alone = cursor.block().length() == 2
        half = math.ceil(size.height() / 2 if is_alone else max(-top, top + size.height()))
        whole = QSize(math.ceil(size.width()), 2 * half)
        image = QImage((whole * density).expandedTo(QSize(1, 1)), QImage.Format.Format_ARGB32)
        image.setDevicePixelRatio(density)
        image.fill(Qt.GlobalColor.transparent)
        with QPainter(image) as painter:
            formula.render(painter, QRectF(QPointF(0, 0 if is_alone else half + top), size))
        look.setName(f"formula:{cursor.position()}")
        look.setWidth(whole.width())
        look.setHeight(whole.height())
        look.setVerticalAlignment(QTextCharFormat.VerticalAlignment.AlignMiddle)
        document.addResource(QTextDocument.ResourceType.ImageResource, QUrl(look.name()), image)
        cursor.setCharFormat(look)
