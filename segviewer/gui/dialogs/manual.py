"""The manual, shown from the files that come with the program."""

from pathlib import Path
from typing import Any

import PIL.Image
from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices, QTextDocument
from PySide6.QtWidgets import QDialog, QTextBrowser, QWidget

from segviewer.core.resources import resource
from segviewer.gui.widgets.basic import column, described, push_button, row

_PICTURE_WIDTH = 800


class _Pages(QTextBrowser):
    def loadResource(self, kind: int, name: QUrl | str) -> Any:
        file = Path(self.source().resolved(QUrl(name)).toLocalFile())
        if kind != QTextDocument.ResourceType.ImageResource.value or not file.is_file():
            return super().loadResource(kind, name)
        with PIL.Image.open(file) as picture:
            shown = picture.convert("RGB")
        shown.thumbnail((_PICTURE_WIDTH, _PICTURE_WIDTH), PIL.Image.Resampling.LANCZOS)
        return shown.toqpixmap()


class Manual(QDialog):
    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self.setWindowTitle("segviewer's manual")
        self.pages = described(_Pages(openLinks=False), "Manual", "Click a link to follow it.")
        self.pages.document().setDocumentMargin(20)
        self.pages.anchorClicked.connect(self.follow)
        back = push_button("Back", "Go to the page before.", self.pages.backward)
        home = push_button("Contents", "Go to the first page.", self.pages.home)
        self.setLayout(column(row(back, home, None), self.pages, margin=6))
        self.resize(_PICTURE_WIDTH + 90, 700)
        self.follow(QUrl.fromLocalFile(resource().parent / "README.md"))

    def follow(self, link: QUrl) -> None:
        url = self.pages.source().resolved(link)
        if not url.isLocalFile():
            QDesktopServices.openUrl(url)
        elif (file := Path(url.toLocalFile())).suffix == ".md":
            self.pages.setSource(url, QTextDocument.ResourceType.MarkdownResource)
        else:  # Some systems would run a Python file, so its folder is shown.
            QDesktopServices.openUrl(QUrl.fromLocalFile(file if file.is_dir() else file.parent))
