"""Finds what is unnamed, clipped, or empty without a word, in whatever a window now shows."""

import numpy as np
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSpinBox,
    QComboBox,
    QHeaderView,
    QLabel,
    QLineEdit,
    QPlainTextEdit,
    QSlider,
    QStyleOptionComboBox,
    QTabBar,
    QWidget,
)

from segviewer.gui.panes.canvas import Canvas
from segviewer.gui.widgets.basic import Caption, Note
from segviewer.gui.widgets.plot import Plot
from segviewer.gui.widgets.tables import Table

CONTROLS = QAbstractButton | QComboBox | QAbstractSpinBox | QSlider | QLineEdit | QPlainTextEdit


def seen_in(window):
    return [
        one for one in window.findChildren(QWidget) if one.isVisible() and one.window() is window
    ]


def controls_in(window):
    """Qt's own parts of a larger control are left out."""
    return [
        one
        for one in seen_in(window)
        if isinstance(one, CONTROLS | QAbstractItemView | Canvas)
        and not isinstance(one, QHeaderView)
        and not isinstance(one.parent(), QAbstractSpinBox | QTabBar)
    ]


def flaws_in(window):
    QTest.qWait(1)  # Layouts settle at the next turn of the event loop.
    unnamed = [
        f"unnamed: {one.accessibleName() or one}"
        for one in controls_in(window)
        if not (one.accessibleName() and (one.toolTip() or isinstance(one, Canvas)))
    ]
    widgets = seen_in(window)
    clipped = [f"clipped: {text}" for one in widgets if (text := clipped_text(one))]
    silent = [
        f"empty: {one.accessibleName()}"
        for one in widgets
        if is_empty(one) and not any(note.isVisible() for note in one.findChildren(Note))
    ]
    return unnamed + clipped + silent


def clipped_text(widget):
    if isinstance(widget, Caption):
        return widget.shown_text() != widget.text() and widget.text()
    if isinstance(widget, QLabel) and widget.wordWrap():
        return widget.heightForWidth(widget.width()) > widget.height() and widget.text()
    if isinstance(widget, QLabel | QAbstractButton):
        return widget.minimumSizeHint().width() > widget.width() and widget.text()
    if isinstance(widget, QComboBox):
        option, text = QStyleOptionComboBox(), widget.currentText()
        widget.initStyleOption(option)
        is_axis = widget.accessibleName().endswith("axis")  # The plot has their whole names.
        return option.currentText != text and not is_axis and text
    if isinstance(widget, Table):
        model = widget.model()
        for row, column in np.ndindex(min(model.rowCount(), 20), model.columnCount()):
            cell = model.index(row, column)
            if widget.sizeHintForIndex(cell).width() > widget.columnWidth(column):
                return cell.data()
    if isinstance(widget, QAbstractSpinBox):
        room = widget.findChild(QLineEdit).width() - 4
        return widget.fontMetrics().horizontalAdvance(widget.text()) > room and widget.text()
    return None


def is_empty(widget):
    if isinstance(widget, Canvas):
        return widget.drawing is None or widget.drawing.sight.snapshot.tokens.count == 0
    if isinstance(widget, Plot):
        curves = [one for one in widget.plotItem.listDataItems() if one.isVisible()]
        return not any(one.xData is not None and len(one.xData) for one in curves)
    if isinstance(widget, QPlainTextEdit):
        return widget.isReadOnly() and not (widget.toPlainText() or widget.placeholderText())
    is_table = isinstance(widget, QAbstractItemView) and not isinstance(widget, QHeaderView)
    return is_table and widget.model().rowCount() == 0
