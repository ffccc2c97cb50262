"""Questions to the user, and what the window remembers between launches."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from PySide6.QtCore import QSettings, Qt
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget


def preferences() -> QSettings:
    return QSettings(
        QSettings.Format.IniFormat, QSettings.Scope.UserScope, "segviewer", "segviewer"
    )


def _filter(title: str, suffixes: Sequence[str]) -> str:
    # Some systems' dialogs match the case of a pattern.
    return f"{title} ({' '.join(f'*{suffix} *{suffix.upper()}' for suffix in suffixes)})"


def _run(dialog: QFileDialog) -> Path | None:
    dialog.setOption(QFileDialog.Option.HideNameFilterDetails)
    dialog.setDirectory(str(preferences().value("folder", Path.home())))
    chosen = Path(dialog.selectedFiles()[0]) if dialog.exec() else None
    dialog.deleteLater()
    if chosen:
        preferences().setValue("folder", str(chosen.parent))
    return chosen


def ask_open(parent: QWidget, title: str, kinds: Mapping[str, Sequence[str]]) -> Path | None:
    dialog = QFileDialog(parent, title)
    dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
    dialog.setNameFilters([*(_filter(*kind) for kind in kinds.items()), "All files (*)"])
    return _run(dialog)


def ask_folder(parent: QWidget, title: str) -> Path | None:
    dialog = QFileDialog(parent, title)
    dialog.setFileMode(QFileDialog.FileMode.Directory)
    return _run(dialog)


def ask_save(parent: QWidget, title: str, stem: str, suffixes: Sequence[str]) -> Path | None:
    """The dialog adds a missing ending itself, so that it asks before replacing that very file."""
    dialog = QFileDialog(parent, title)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setNameFilters([f"{suffix[1:].upper()} (*{suffix})" for suffix in suffixes])
    dialog.setDefaultSuffix(suffixes[0])
    dialog.filterSelected.connect(lambda text: dialog.setDefaultSuffix(text.split()[0].lower()))
    dialog.selectFile(stem + suffixes[0])
    return _run(dialog)


def ask(
    parent: QWidget, text: str, buttons: QMessageBox.StandardButton
) -> QMessageBox.StandardButton:
    has_choice = buttons != QMessageBox.StandardButton.Ok
    icon = QMessageBox.Icon.Question if has_choice else QMessageBox.Icon.NoIcon
    box = QMessageBox(icon, "segviewer", text, buttons, parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    answer = QMessageBox.StandardButton(box.exec())
    box.deleteLater()
    return answer


def tell(parent: QWidget, text: str) -> None:
    ask(parent, text, QMessageBox.StandardButton.Ok)
