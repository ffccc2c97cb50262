"""Questions to the user, and what the window remembers between launches."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from PySide6.QtCore import QSettings, Qt
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

_Button = QMessageBox.StandardButton
_SHORT_SUFFIXES = {".jpeg": ".jpg", ".tiff": ".tif"}


def preferences() -> QSettings:
    ini = QSettings.Format.IniFormat
    if folder := os.environ.get("SEGVIEWER_HOME"):
        return QSettings(str(Path(folder, "segviewer.ini").absolute()), ini)
    return QSettings(ini, QSettings.Scope.UserScope, "segviewer", "segviewer")


def own_folder() -> Path:
    """Where the preferences and recovery copies are."""
    return Path(preferences().fileName()).parent


def _filter(title: str, suffixes: Sequence[str]) -> str:
    # Some systems' dialogs match the case of a pattern.
    return f"{title} ({' '.join(f'*{suffix} *{suffix.upper()}' for suffix in suffixes)})"


def _last_folder() -> Path:
    return Path(str(preferences().value("folder", str(Path.home()))))


def _run(dialog: QFileDialog) -> Path | None:
    chosen = Path(dialog.selectedFiles()[0]) if dialog.exec() else None
    dialog.deleteLater()
    if chosen:
        preferences().setValue("folder", str(chosen.parent))
    return chosen


def ask_open(parent: QWidget, title: str, kinds: Mapping[str, Sequence[str]]) -> Path | None:
    dialog = QFileDialog(parent, title, str(_last_folder()))
    dialog.setOption(QFileDialog.Option.HideNameFilterDetails)
    dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
    dialog.setNameFilters([*(_filter(*kind) for kind in kinds.items()), "All files (*)"])
    return _run(dialog)


def ask_folder(parent: QWidget, title: str) -> Path | None:
    dialog = QFileDialog(parent, title, str(_last_folder()))
    dialog.setFileMode(QFileDialog.FileMode.Directory)
    return _run(dialog)


def ask_save(parent: QWidget, title: str, stem: str, suffixes: Sequence[str]) -> Path | None:
    """Return a name with one of `suffixes`. If the file exists, the user has agreed to replace it.

    A missing ending is added here. Qt would add it after the system's dialog has asked about
    replacing, and not at all to a name with a dot in it.
    """
    filters = {
        f"{suffix[1:].upper()} (*{suffix})": suffix
        for suffix in suffixes
        if _SHORT_SUFFIXES.get(suffix) not in suffixes
    }
    path = _last_folder() / (stem + suffixes[0])
    while True:
        dialog = QFileDialog(parent, title, str(path.parent))
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setNameFilters(list(filters))
        dialog.selectFile(str(path))  # GTK's dialog takes its folder from this.
        typed = _run(dialog)
        if typed is None or typed.suffix.lower() in suffixes:
            return typed
        suffix = filters.get(dialog.selectedNameFilter(), suffixes[0])
        path = typed.with_name(typed.name + suffix)
        question = f"{path.name} already exists. Replace it?"
        if not path.exists() or ask(parent, question, _Button.Yes | _Button.No) == _Button.Yes:
            return path


def ask(parent: QWidget, text: str, buttons: _Button) -> _Button:
    has_choice = buttons != _Button.Ok
    icon = QMessageBox.Icon.Question if has_choice else QMessageBox.Icon.NoIcon
    box = QMessageBox(icon, "segviewer", text, buttons, parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setDefaultButton(_Button.No)  # Where it is offered, Enter replaces nothing.
    answer = _Button(box.exec())
    box.deleteLater()
    return answer


def tell(parent: QWidget, text: str) -> None:
    ask(parent, text, _Button.Ok)
