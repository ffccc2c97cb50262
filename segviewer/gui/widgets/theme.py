"""Light and dark colours, and icons."""

import json
from dataclasses import asdict, dataclass
from functools import lru_cache
from pathlib import Path
from string import Template

import qtawesome
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QGuiApplication, QIcon, QPalette

from segviewer.core.resources import resource


@dataclass(frozen=True)
class Theme:
    """A set of colours. `paper` is behind pictures and tables, and `well` behind buttons."""

    window: str
    paper: str
    well: str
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
        pictures = {
            name: json.dumps(resource(file).as_posix(), ensure_ascii=False)
            for name, file in (("tick", "check.svg"), ("chevron", "chevron.svg"))
        }
        washes = {"tint": f"#2c{self.accent[1:]}", "alarm": f"#20{self.error[1:]}"}
        template = Template(resource("style.qss").read_text("utf-8"))
        return template.substitute(asdict(self) | pictures | washes)


THEMES = {
    "light": Theme(
        window="#f3f4f6",
        paper="#ffffff",
        well="#e4e7ec",
        ink="#1c1f24",
        faint="#5f6672",
        line="#d5d9df",
        accent="#2166d1",
        error="#b3241a",
    ),
    "dark": Theme(
        window="#23262c",
        paper="#15171b",
        well="#30343c",
        ink="#e8eaee",
        faint="#9ea5b1",
        line="#3d424b",
        accent="#3f86ee",
        error="#ff9188",
    ),
}


def theme_named(name: str) -> Theme:
    """Any name but a theme's own follows the system, or the program that opened the window."""
    is_dark = QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
    if QGuiApplication.applicationName() != "segviewer":
        is_dark = QGuiApplication.palette().window().color().lightness() < 128
    return THEMES.get(name, THEMES["dark" if is_dark else "light"])


def icon(name: str, **options: object) -> QIcon:
    """A Material Design icon, by default in a grey that reads on both themes."""
    greys = {"color": "#7b8492", "color_disabled": "#507b8492"}
    found: QIcon = _icon_font(QGuiApplication.instance()).icon(f"mdi6.{name}", **greys | options)
    return found


@lru_cache(maxsize=1)
def _icon_font(_application: object) -> qtawesome.IconicFont:
    """Load the one font of icons that is used.

    `qtawesome.icon` would first load all twelve of its fonts.
    """
    folder, files = qtawesome.get_fonts_info()
    font = next(name for name in files if name.startswith("materialdesignicons6"))
    characters = next(Path(folder).glob("materialdesignicons6*.json")).name
    return qtawesome.IconicFont(("mdi6", font, characters))


def app_icon() -> QIcon:
    return QIcon(str(resource("icon.svg")))
