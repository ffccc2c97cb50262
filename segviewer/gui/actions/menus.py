"""Arranges the window's commands in its menu bar and its toolbar."""

import sys
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QToolBar

from segviewer.gui.actions.toolbar import Commands, menu_button
from segviewer.gui.widgets.basic import action, action_button, menu

if TYPE_CHECKING:
    from segviewer.gui.window import Window

Standard = QKeySequence.StandardKey
_ZOOM_STEP = 1.5


def add_menus(window: "Window") -> None:
    files, edits, looks = window.files, window.edits, window.appearance
    new = partial(action, window)
    close = new("&Close", window.close, Standard.Close)
    leave = new("E&xit" if sys.platform == "win32" else "&Quit", window.close, "Ctrl+Q")
    leave.setMenuRole(QAction.MenuRole.QuitRole)
    opening = files.open, files.recent, files.samples, files.next, files.previous
    adding = files.add_next_frame, files.add_extra
    saving = files.save, files.save_as, files.save_settings, window.exports.menu
    clearing = edits.deselect, *edits.clears.values()
    choosing = *edits.methods.values(), None, files.presets, edits.reset
    zooming = (
        new("Zoom &in", partial(window.pictures.zoom, _ZOOM_STEP), (Standard.ZoomIn, "Ctrl+=")),
        new("Zoom &out", partial(window.pictures.zoom, 1 / _ZOOM_STEP), Standard.ZoomOut),
        new("&Fit both views", window.pictures.fit, "Ctrl+0"),
    )
    styling = *looks.themes.values(), None, looks.reset
    for one in (
        menu("&File", window, *opening, None, *adding, None, *saving, None, close, leave),
        menu("&Edit", window, edits.undo, edits.redo, None, files.paste, None, *clearing),
        menu("&View", window, *zooming, None, *window.presenter.actions, None, *styling),
        menu("&Method", window, *choosing, None, *window.timeline.actions()),
        window.tools.menu,
        window.tuning.menu,
        window.lessons.menu,
        window.help.menu,
    ):
        window.menuBar().addMenu(one)


def add_toolbar(window: "Window") -> QToolBar:
    files, edits = window.files, window.edits
    opening = [
        action_button(files.open, with_text=True),
        menu_button(files.samples, "image-multiple-outline", "Open a built-in image or dots."),
        menu_button(window.lessons.menu, "school-outline", "Follow a lesson, or write one."),
        menu_button(files.presets, "tune-variant", "Use settings made for a purpose."),
    ]
    export = menu_button(window.exports.menu, "export-variant", "Save results, figures and code.")
    others = [action_button(edits.undo), action_button(edits.redo), *window.tuning.buttons, export]
    toolbar = window.addToolBar("Main")
    toolbar.setMovable(False)
    toolbar.toggleViewAction().setVisible(False)
    toolbar.addWidget(Commands(opening, map(action_button, edits.methods.values()), others))
    return toolbar
