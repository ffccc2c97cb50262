"""The Export menu: results, figures, animations, and text that repeats the run."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import QObject
from PySide6.QtGui import QAction, QGuiApplication, QImage
from PySide6.QtWidgets import (
    QMenu,
    QWidget,
)

from segviewer.gui.actions import figures
from segviewer.gui.actions.animations import VIEWS, Shooting, ask_film_options, shoot
from segviewer.gui.widgets import questions
from segviewer.gui.widgets.basic import action
from segviewer.io.exports import Kind, export, export_suffixes, object_label
from segviewer.io.files import write_bytes
from segviewer.render.films import FILM_SUFFIXES
from segviewer.workspace import snippets
from segviewer.workspace.draft import Draft
from segviewer.workspace.messages import Messages
from segviewer.workspace.storage import Storage
from segviewer.workspace.viewer import Viewer

_RESULTS: dict[Kind, str] = {
    "labels": "Labels",
    "overlay": "Image with outlines",
    "mean": "Mean colours",
    "filtered": "Filtered image",
    "mask": "Selection as a mask",
    "cutout": "Selection cut out",
    "table": "Segment table",
    "objects": "Object table",
    "outlines": "Outlines as GeoJSON",
}
_VIEWS = {**VIEWS, "chart": "Chart under them"}


class ExportActions(QObject):
    def __init__(
        self,
        draft: Draft,
        viewer: Viewer,
        storage: Storage,
        messages: Messages,
        window: QWidget,
        view_named: Callable[[str], QWidget],
        file_for_code: Callable[[], Path],
    ) -> None:
        super().__init__(window)
        self._draft, self._viewer, self._storage, self._messages = draft, viewer, storage, messages
        self._window, self._view_named = window, view_named
        self._file_for_code = file_for_code
        self.menu = QMenu("Ex&port", window)
        self.results = {
            kind: self._add(self.menu, f"{title}…", partial(self._export, kind))
            for kind, title in _RESULTS.items()
        }
        self.results["labels"].setShortcut("Ctrl+E")
        self.menu.addSeparator()
        saved, copied = (
            self.menu.addMenu("Save as a figure"),
            self.menu.addMenu("Copy as a picture"),
        )
        self.figures = {
            name: self._add(saved, f"{title}…", partial(self._save_figure, name))
            for name, title in _VIEWS.items()
        }
        self.copies = {
            name: self._add(copied, title, partial(self._copy_figure, name))
            for name, title in _VIEWS.items()
        }
        self.animation = self._add(self.menu, "Timeline as an animation…", self._save_animation)
        self.menu.addSeparator()
        self.python = self._add(self.menu, "Copy as Python", partial(self._copy_text, "python"))
        self.command = self._add(self.menu, "Copy as command", partial(self._copy_text, "shell"))
        draft.run_changed.connect(self._refresh)
        draft.changed.connect(self._refresh)

    def _add(self, menu: QMenu, text: str, slot: Callable[[], object]) -> QAction:
        menu.addAction(made := action(self._window, text, slot))
        return made

    def _refresh(self) -> None:
        is_done = self._draft.run.result is not None
        kinds = export_suffixes(self._draft.inputs.image is not None)
        for kind, one in self.results.items():
            one.setEnabled(is_done and kind in kinds)
        for one in (*self.figures.values(), *self.copies.values(), self.animation):
            one.setEnabled(is_done)

    def _export(self, kind: Kind) -> None:
        result, selection = self._draft.run.result, self._viewer.selection
        assert result is not None
        pixels = None
        if kind in ("mask", "cutout") and (selection or object_label(result) is None):
            if selection is None or selection.tokens.shape != result.labels.shape:
                self._messages.complain("Click a segment or draw a lasso first, to select pixels.")
                return
            # Those that are lit, which may be of other tokens than were selected.
            pixels = result.tokens.paint(np.asarray(selection.among(result.tokens)))
        stem = f"{self._storage.stem}-{kind}"
        suffixes = export_suffixes(self._draft.inputs.image is not None)[kind]
        if path := questions.ask_save(self._window, f"Export: {_RESULTS[kind]}", stem, suffixes):
            self._storage.write(
                partial(
                    export, result, path, kind, selection=pixels, protect=self._draft.inputs.files
                ),
                path,
            )

    def _save_figure(self, name: str) -> None:
        view = self._view_named(name)
        size = figures.ask_size(self._window, view)
        if size and (
            path := questions.ask_save(
                self._window, "Save figure", f"{self._storage.stem}-{name}", figures.FIGURE_SUFFIXES
            )
        ):
            with self._messages.complaining():
                content = figures.figure_bytes(view, path.suffix.lower(), size)
                self._storage.write(
                    partial(write_bytes, content, path, self._draft.inputs.files), path
                )

    def _copy_figure(self, name: str) -> None:
        with self._messages.complaining():
            QGuiApplication.clipboard().setImage(
                QImage.fromData(figures.figure_bytes(self._view_named(name), ".png"))
            )
            self._messages.say("Copied the picture.")

    def _save_animation(self) -> None:
        options = ask_film_options(self._window)
        stem = f"{self._storage.stem}-steps"
        path = options and questions.ask_save(self._window, "Save animation", stem, FILM_SUFFIXES)
        run, sight, protect = self._draft.run, self._viewer.sight, self._draft.inputs.files
        if not (options and path and sight):
            return
        with self._messages.complaining():
            canvases = figures.canvases_of(self._view_named(options.view))
            film, frames = shoot(run, sight, canvases, options, path)
            shooting = Shooting(self._window, frames, film.count)
            shooting.exec()
            if shooting.drawn == film.count:
                self._storage.write(lambda: write_bytes(film.finish(), path, protect), path)
            shooting.deleteLater()

    def _copy_text(self, language: str) -> None:
        write = snippets.as_python if language == "python" else snippets.as_command
        with self._messages.complaining():
            needs_file = snippets.needs_workspace(self._draft.document, language)
            file = self._file_for_code() if needs_file else None
            QGuiApplication.clipboard().setText(write(self._draft.document, file))
            self._messages.say("Copied.")
