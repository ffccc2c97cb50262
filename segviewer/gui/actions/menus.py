"""The menus that gather commands from several groups of actions."""

import sys
from collections.abc import Sequence
from functools import partial

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu, QWidget

from segviewer.gui.actions.editing import EditActions
from segviewer.gui.actions.files import FileActions
from segviewer.gui.appearance import Appearance
from segviewer.gui.panes.pictures import Pictures
from segviewer.gui.widgets.basic import action, menu

Standard = QKeySequence.StandardKey
_ZOOM_STEP = 1.5


def file_menu(window: QWidget, files: FileActions, gallery: QAction, exports: QMenu) -> QMenu:
    close = action(window, "&Close", window.close, Standard.Close)
    leave = action(window, "E&xit" if sys.platform == "win32" else "&Quit", window.close, "Ctrl+Q")
    leave.setMenuRole(QAction.MenuRole.QuitRole)
    opening = files.open, files.recent, gallery, files.next, files.previous
    adding = files.properties, files.add_next_frame, files.add_extra
    saving = files.save, files.save_as, files.save_settings, exports
    return menu("&File", window, *opening, None, *adding, None, *saving, None, close, leave)


def edit_menu(window: QWidget, edits: EditActions, paste: QAction) -> QMenu:
    clearing = edits.deselect, *edits.clears.values(), edits.clear_classes
    return menu(
        "&Edit", window, edits.undo, edits.redo, None, paste, edits.make_class, None, *clearing
    )


def view_menu(
    window: QWidget, pictures: Pictures, showing: Sequence[QAction], looks: Appearance
) -> QMenu:
    new = partial(action, window)
    zooming = (
        new("Zoom &in", partial(pictures.zoom, _ZOOM_STEP), (Standard.ZoomIn, "Ctrl+=")),
        new("Zoom &out", partial(pictures.zoom, 1 / _ZOOM_STEP), Standard.ZoomOut),
        new("&Fit both views", pictures.fit, "Ctrl+0"),
    )
    styling = *looks.themes.values(), None, looks.reset
    return menu("&View", window, *zooming, None, *showing, None, *styling)


def method_menu(
    window: QWidget, edits: EditActions, presets: QAction, playing: Sequence[QAction]
) -> QMenu:
    choosing = *edits.main_methods, *edits.other_methods.actions()
    return menu("&Method", window, *choosing, None, presets, edits.reset, None, *playing)
