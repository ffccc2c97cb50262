"""Starts Qt and opens the window."""

from __future__ import annotations  # So that help() shows the aliases by name.

import gc
import os
import sys
import time
from dataclasses import replace
from functools import partial
from types import EllipsisType

from pyqtgraph.util.garbage_collector import GarbageCollector
from PySide6.QtCore import QLoggingCategory, QThread, QTimer
from PySide6.QtWidgets import QApplication, QMessageBox
from shiboken6 import isValid

from segviewer.api import MethodLike, SourceLike, as_settings, as_source
from segviewer.core.errors import Error
from segviewer.document.document import Document
from segviewer.gui.recovery import abandoned_copies
from segviewer.gui.widgets import questions
from segviewer.gui.window import Window
from segviewer.io.inputs import embedded_inputs
from segviewer.io.opening import open_inputs
from segviewer.methods.steps import Result
from segviewer.settings.features import Features
from segviewer.settings.merging import Merging
from segviewer.settings.tokens import AnyTokens
from segviewer.workspace.samples import FIRST_SAMPLE, SAMPLES

_Button = QMessageBox.StandardButton
_COLLECTOR_THRESHOLDS = 700, 10, 10  # A few objects can hold a whole image.
_open_windows: list[Window] = []  # A window must outlive the call that made it.


def view(
    source: SourceLike | Result | None = None,
    method: MethodLike = None,
    *,
    tokens: AnyTokens | None = None,
    features: Features | None = None,
    merging: Merging | EllipsisType | None = ...,
) -> Window:
    """Open the window on an image, on points or on a result.

    Parameters
    ----------
    source : Image, Points, path, array or Result, optional
        What to segment; a sample by default. A result brings its source and its settings.
    method, tokens, features, merging : optional
        As for `segment`.

    Returns
    -------
    QMainWindow
        At once if the program has made a QApplication, as IPython's ``%gui qt`` does. Otherwise
        when the window closes. Its `result` is None while a method works.

    Examples
    --------
    >>> import segviewer as sv
    >>> window = sv.view("photo.jpg", sv.MeanShift())  # doctest: +SKIP
    >>> labels = window.result.labels  # doctest: +SKIP
    """
    if isinstance(source, Result):
        method = source.settings if method is None else method
        source = source.source
    settings = as_settings(method, tokens, features, merging)
    given = source if source is None or isinstance(source, str | os.PathLike) else as_source(source)
    window = new_window()
    workspace = window.workspace
    # In the application that an earlier call made, nobody else would run the event loop.
    runs_the_loop = _is_our_application() and QThread.currentThread().loopLevel() == 0
    try:
        if given is None:
            workspace.storage.open(
                lambda: replace(SAMPLES[FIRST_SAMPLE].document(), settings=settings)
            )
        elif isinstance(given, str | os.PathLike):
            inputs = open_inputs(given, workspace.draft.files)  # Now, so that a bad file raises.
            workspace.storage.open(lambda: Document(inputs, settings))
        else:
            workspace.storage.open(lambda: Document(embedded_inputs(given), settings))
        window.show()
        if runs_the_loop:
            run_windows(window, is_spare=given is None)
    finally:
        if runs_the_loop:
            gc.enable()  # The timer that collects garbage runs only with the event loop.
    return window


def run_windows(window: Window, is_spare: bool) -> int:
    """Offer what a crash left, and run until every window has closed. Return Qt's exit status.

    Recovered work takes the place of what `window` shows only if that `is_spare`.
    """
    QTimer.singleShot(0, window, partial(offer_recovery, window, is_spare))
    return QApplication.exec()


def offer_recovery(window: Window, is_spare: bool) -> None:
    for copy in abandoned_copies():
        when = time.localtime(max(file.stat().st_mtime for file in copy.files))
        text = (
            f"segviewer stopped with unsaved work, from {time.strftime('%d %B at %H:%M', when)}. "
            "Open it?\nChoose Cancel to be asked again at the next start."
        )
        answer = questions.ask(window, text, _Button.Open | _Button.Discard | _Button.Cancel)
        if answer == _Button.Open:
            target, is_spare = window if is_spare else new_window(), False
            target.show()
            target.recovery.restore(copy)
        elif answer == _Button.Discard:
            copy.discard()
        else:
            copy.release()


def new_window(on_screen: bool = True) -> Window:
    if QApplication.instance() is None:
        _start_qt(on_screen)
    if not isinstance(QApplication.instance(), QApplication):
        raise Error("the window needs a QApplication, and this program has made another kind")
    # In our own application, the collector of `_start_qt` takes over for good.
    resumes_collecting = gc.isenabled() and not _is_our_application()
    # So that a worker's Python code never holds up the pointer, in anyone's application.
    sys.setswitchinterval(min(sys.getswitchinterval(), 0.0005))
    is_first = not _open_windows
    _open_windows[:] = [
        window for window in _open_windows if isValid(window) and window.isVisible()
    ]
    gc.disable()  # Or a closed window's widgets could be destroyed in the middle of a Qt call.
    try:
        _open_windows.append(Window(remembers=on_screen))
    finally:
        if resumes_collecting:
            gc.enable()
    if is_first:  # Searching all the libraries' objects for garbage would stall it for 0.1 s.
        gc.freeze()
        _open_windows[-1].closed.connect(gc.unfreeze)
    return _open_windows[-1]


def _is_our_application() -> bool:
    """Whether segviewer made the application, and ``%gui qt`` has not since taken it over."""
    app = QApplication.instance()
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    is_taken_over = shell is not None and str(shell.active_eventloop).startswith("qt")
    return app is not None and app.property("collector") is not None and not is_taken_over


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
    collector = GarbageCollector(interval=2)
    collector.threshold = _COLLECTOR_THRESHOLDS
    app.setProperty("collector", collector)
