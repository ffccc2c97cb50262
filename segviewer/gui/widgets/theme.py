"""Light and dark colours, and icons."""

import json
from dataclasses import dataclass

import qtawesome
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QGuiApplication, QIcon, QPalette

from segviewer.core.resources import resource


@dataclass(frozen=True)
class Theme:
    window: str
    paper: str
    ink: str
    faint: str
    line: str
    accent: str
    error: str

    def palette(self) -> QPalette:
        role = QPalette.ColorRole
        palette = QPalette(QColor(self.window), QColor(self.window))
        colors = {
            self.paper: [role.Base, role.ToolTipBase],
            self.ink: [role.WindowText, role.Text, role.ButtonText, role.ToolTipText],
            self.faint: [role.PlaceholderText],
            self.line: [role.Mid],
            self.accent: [role.Highlight, role.Accent, role.Link],
            self.error: [role.BrightText],
            "white": [role.HighlightedText],
        }
        for color, roles in colors.items():
            for one in roles:
                palette.setColor(one, QColor(color))
        disabled = QColor(self.faint)
        disabled.setAlpha(150)
        for one in (role.WindowText, role.Text, role.ButtonText):
            palette.setColor(QPalette.ColorGroup.Disabled, one, disabled)
        for one in (role.Highlight, role.Accent):
            palette.setColor(QPalette.ColorGroup.Disabled, one, QColor(self.line))
        return palette

    def style_sheet(self) -> str:
        tick = json.dumps(resource("check.svg").as_posix(), ensure_ascii=False)
        return f"""
            QToolBar {{ border: 0; spacing: 2px; padding: 2px 4px; background: {self.window}; }}
            QToolButton {{ border: 1px solid transparent; border-radius: 5px; padding: 3px; }}
            QToolButton:hover, QToolButton:focus {{ border-color: {self.faint}; }}
            QToolButton:checked {{ background: #40{self.accent[1:]}; border-color: {self.accent}; }}
            QToolButton[role="framed"]:!hover:!focus:!checked {{ border-color: {self.line}; }}
            QToolButton::menu-indicator {{ image: none; }}
            QToolButton[role="section"] {{
                font-weight: bold; background: none; border-color: transparent;
            }}
            QToolButton[role="section"]:focus {{ border-color: {self.faint}; }}
            QToolButton[role="auto"], QToolButton[role="small"] {{ padding: 1px; }}
            QToolButton[role="auto"]:!checked {{ color: {self.faint}; }}
            QLabel[role="title"] {{ font-weight: bold; }}
            QLabel[role="faint"] {{ color: {self.faint}; }}
            QLabel[role="error"] {{ color: {self.error}; font-weight: bold; }}
            QCheckBox::indicator, QAbstractItemView::indicator {{
                width: 0.8em; height: 0.8em; border-radius: 3px;
                border: 1px solid {self.faint}; background: {self.paper};
            }}
            QCheckBox::indicator:checked, QAbstractItemView::indicator:checked {{
                border-color: {self.accent}; background: {self.accent}; image: url({tick});
            }}
            QCheckBox::indicator:disabled {{ border-color: {self.line}; }}
            QCheckBox::indicator:checked:disabled {{ background: {self.line}; }}
            QSlider {{ min-height: 16px; }}
            QSlider::groove {{ height: 4px; border-radius: 2px; background: {self.line}; }}
            QSlider::sub-page:enabled {{ border-radius: 2px; background: {self.accent}; }}
            QSlider::handle {{
                width: 12px; margin: -5px 0; border-radius: 7px;
                border: 1px solid {self.faint}; background: white;
            }}
            QSlider::handle:focus {{ border-color: {self.ink}; background: {self.accent}; }}
            QSlider::handle:disabled {{ border-color: {self.line}; background: {self.window}; }}
            QSplitter::handle {{ background: {self.window}; }}
            QSplitter::handle:hover, QSplitter::handle:focus {{ background: {self.accent}; }}
            QTableView, QTreeView {{
                border: 0; gridline-color: {self.line};
                selection-background-color: #30{self.accent[1:]}; selection-color: {self.ink};
            }}
            QMenu::separator {{ height: 1px; margin: 3px 8px; background: {self.line}; }}
            QStatusBar::item {{ border: 0; }}
        """


THEMES = {
    "light": Theme("#f1f2f4", "#ffffff", "#1c1f24", "#5f6672", "#d3d6dc", "#1f6fd6", "#c0261b"),
    "dark": Theme("#282b31", "#17191d", "#e8eaee", "#9aa1ad", "#41454e", "#3d8bf0", "#ff8177"),
}


def theme_named(name: str) -> Theme:
    """Any name but a theme's own follows the system, or the program that opened the window."""
    is_dark = QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
    if QGuiApplication.applicationName() != "segviewer":
        is_dark = QGuiApplication.palette().window().color().lightness() < 128
    return THEMES.get(name, THEMES["dark" if is_dark else "light"])


def icon(name: str) -> QIcon:
    """A Material Design icon, in a grey that reads on both themes."""
    found: QIcon = qtawesome.icon(f"mdi6.{name}", color="#77808e", color_disabled="#5077808e")
    return found


def app_icon() -> QIcon:
    return QIcon(str(resource("icon.svg")))
