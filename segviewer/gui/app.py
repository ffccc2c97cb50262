"""Starts Qt and opens the window."""

import gc
import os
import sys
from types import EllipsisType

from pyqtgraph.util.garbage_collector import GarbageCollector
from PySide6.QtCore import QLoggingCategory
from PySide6.QtWidgets import QApplication
from shiboken6 import isValid

from segviewer.core.errors import Error
from segviewer.document.document import Document
from segviewer.gui.window import Window
from segviewer.io.inputs import embedded_inputs
from segviewer.io.opening import open_inputs
from segviewer.pipeline import MethodLike, SourceLike, as_settings, as_source
from segviewer.settings.features import Features
from segviewer.settings.merging import Merging
from segviewer.settings.tokens import AnyTokens
from segviewer.workspace.samples import FIRST_SAMPLE, SAMPLES

_open_windows: list[Window] = []  # A window must outlive the call that made it.


def view(
    source: SourceLike | None = None,
    method: MethodLike = None,
    *,
    tokens: AnyTokens | None = None,
    features: Features | None = None,
    merging: Merging | EllipsisType | None = ...,
) -> Window:
    """Open the window on a source, or on a sample. The arguments are those of `segment`.

    If a QApplication exists, the window is returned at once. Otherwise this returns when it closes.
    """
    settings = as_settings(method, tokens, features, merging)
    given = source if source is None or isinstance(source, str | os.PathLike) else as_source(source)
    is_ours = QApplication.instance() is None
    window = new_window()
    workspace = window.workspace
    if given is None:
        sample = SAMPLES[FIRST_SAMPLE].document()
        workspace.storage.open(lambda: Document(sample.inputs, settings, sample.view))
    elif isinstance(given, str | os.PathLike):
        inputs = open_inputs(given, workspace.draft.files)
        workspace.storage.open(lambda: Document(inputs, settings))
    else:
        workspace.storage.open(lambda: Document(embedded_inputs(given), settings))
    window.show()
    if is_ours:
        QApplication.exec()
        gc.enable()  # The timer that collected garbage has stopped with the event loop.
    return window


def new_window(on_screen: bool = True) -> Window:
    if QApplication.instance() is None:
        _start_qt(on_screen)
    if not isinstance(QApplication.instance(), QApplication):
        raise Error("the window needs a QApplication, and this program has made another kind")
    _open_windows[:] = [
        window for window in _open_windows if isValid(window) and window.isVisible()
    ]
    _open_windows.append(Window(remembers=on_screen))
    return _open_windows[-1]


def _start_qt(on_screen: bool) -> None:
    has_display = any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")))
    needs_display = sys.platform not in ("win32", "darwin")
    if on_screen and needs_display and not has_display:
        raise Error("there is no display; use --screenshot OUT.png, or the segment command")
    # Other systems keep their own platform, as the offscreen one finds no fonts there.
    app = QApplication(
        ["segviewer", *["-platform", "offscreen"] * (needs_display and not on_screen)]
    )
    if not on_screen:  # The offscreen platform warns of every thing that it need not do.
        QLoggingCategory.setFilterRules("default.warning=false")
    app.setApplicationName("segviewer")
    app.setStyle("Fusion")
    # Python's collector would otherwise destroy widgets from whichever thread set it off.
    app.setProperty("collector", GarbageCollector(interval=2))
    sys.setswitchinterval(0.0005)  # So that a worker's Python code never holds up the pointer.
