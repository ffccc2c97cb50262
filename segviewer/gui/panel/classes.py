"""The panel's list of classes: their colours, names and shares, and the one that is painted."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QLineEdit, QMenu, QWidget

from segviewer.core.text import quantity
from segviewer.document.inputs import Inputs
from segviewer.gui.widgets.basic import (
    action,
    button,
    column,
    described,
    label,
    letters,
    menu,
    menu_button,
    row,
    small_button,
)
from segviewer.gui.widgets.tables import swatch
from segviewer.render.palette import class_colors
from segviewer.workspace.draft import Draft
from segviewer.workspace.teacher import Teacher

_BEGIN = "Paint on the image, or select something in either view and add a class."
_LONE = "A lone class is set against all the rest. Add a class for each other kind of thing."
_WITHOUT_EXAMPLES = "These came without their examples, so teaching here starts afresh."


class ClassRow(QWidget):
    """One class. Its colour is the button that puts it on the brush."""

    def __init__(self, teacher: Teacher, number: int) -> None:
        super().__init__()
        self._teacher, self._number = teacher, number
        self.chooser = button(f"Paint class {number}", "Paint this class with the brush.")
        self.chooser.setCheckable(True)
        self.chooser.setIcon(swatch(QColor(*class_colors(number)[number].tolist())))
        self.chooser.setText(str(number))
        self.chooser.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.chooser.clicked.connect(lambda: teacher.choose(number))
        self.name = described(QLineEdit(maxLength=200), f"Name of class {number}", "Its name.")
        self.name.editingFinished.connect(self._rename)
        self.name.returnPressed.connect(self.name.clearFocus)  # So that the tools' keys work.
        self.name.installEventFilter(self)
        self.share = label(role="faint")
        self.share.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.share.setMinimumWidth(letters(self, 5))
        self.adder = small_button(
            f"Add the selection to class {number}",
            "Add the selection to this class.",
            partial(teacher.add_selection, number),
            "plus",
        )
        self.remover = small_button(
            f"Remove class {number}",
            "Remove this class and its examples.",
            partial(teacher.remove, number),
            "close",
        )
        self.setLayout(row(self.chooser, self.name, self.share, self.adder, self.remover))

    def show_class(self, name: str, share: float | None, is_editable: bool) -> None:
        if not self.name.isModified() and self.name.text() != name:
            self.name.setText(name)
            self.name.home(False)
        self.name.setReadOnly(not is_editable)
        self.chooser.setChecked(is_editable and self._teacher.number == self._number)
        self.chooser.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents, not is_editable)
        self.share.setText("" if share is None else f"{share:.1%}")
        self.adder.setVisible(is_editable and self._teacher.has_selection)
        self.remover.setVisible(is_editable)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.MouseButtonPress and not self.name.isReadOnly():
            self._teacher.choose(self._number)
        return False

    def _rename(self) -> None:
        if self.name.isModified():
            self.name.setModified(False)
            self.name.home(False)
            if self._number <= len(self._teacher.teaching.names):
                self._teacher.rename(self._number, self.name.text())


class ClassList(QWidget):
    """It shows only where there are classes, or they are being taught."""

    def __init__(
        self, draft: Draft, teacher: Teacher, open_image: Callable[[Inputs], None] | None
    ) -> None:
        """Without `open_image`, the images that hold examples are not listed."""
        super().__init__()
        self._draft, self._teacher, self._open_image = draft, teacher, open_image
        self.rows: list[ClassRow] = []
        self._found: dict[str, float] = {}
        self._rows = column()
        self._rows.setSpacing(2)
        self.adder = button(
            "+ Add a class", "Make a class of the selection, or one to paint.", teacher.make_class
        )
        self.images = QMenu("Images", self)
        self.images.aboutToShow.connect(self.list_images)
        self.sources = menu_button(self.images, "", "The images that hold examples.")
        self.sources.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextOnly)
        for link in self.adder, self.sources:
            link.setProperty("role", "link")
        self.advice = label(role="faint", wrap=True)
        self.setLayout(column(self._rows, row(self.adder, None, self.sources), self.advice))
        self.hide()
        for event in draft.changed, draft.run_changed, teacher.changed:
            event.connect(draft.runner.workers.unhurried(self.refresh))
        teacher.class_made.connect(self._ask_for_name)

    def refresh(self) -> None:
        settings, teaching = self._draft.settings, self._teacher.teaching
        is_taught = settings.method.is_teachable and self._draft.inputs.image is not None
        own = teaching.names if is_taught else ()
        if not self._draft.run.is_working:  # Until then the last result's stay, and nothing jumps.
            result = self._draft.run.result
            self._found = result.class_shares if result else {}
        found = list(self._found)
        names = (*own, *found[len(own) :]) if teaching.images or not own else own
        self.setVisible(is_taught or bool(names))
        self._make_rows(len(names))
        for at, (one, name) in enumerate(zip(self.rows, names, strict=True)):
            one.show_class(name, self._found.get(name), at < len(own))
        self.adder.setVisible(is_taught)
        self.sources.setVisible(is_taught and bool(teaching.images and self._open_image))
        self.sources.setText(f"Taught on {quantity(len(teaching.images), 'image')}")
        advice = _LONE * (len(own) == 1) if teaching.images else _WITHOUT_EXAMPLES * bool(found)
        self.advice.setText(advice if teaching.images or found else _BEGIN)
        self.advice.setVisible(is_taught and bool(self.advice.text()))

    def list_images(self) -> None:
        assert self._open_image is not None
        self.images.clear()
        forgetting = menu("Forget the examples on", self.images)
        for marked in self._teacher.teaching.images:
            image = marked.image
            title = image.file.name.replace("&", "&&") + f", frame {image.frame + 1}" * bool(
                image.frame
            )
            opening = action(self.images, title, partial(self._open_image, marked.inputs))
            opening.setEnabled(image != self._draft.inputs.image)
            self.images.addAction(opening)
            forgetting.addAction(
                action(forgetting, title, partial(self._teacher.forget_image, image))
            )
        self.images.addSeparator()
        self.images.addMenu(forgetting)

    def _make_rows(self, count: int) -> None:
        for extra in self.rows[count:]:
            extra.hide()
            extra.deleteLater()
        del self.rows[count:]
        for number in range(len(self.rows) + 1, count + 1):
            self.rows.append(ClassRow(self._teacher, number))
            self._rows.addWidget(self.rows[-1])
            self.rows[-1].show()

    def _ask_for_name(self) -> None:
        self.refresh()
        name = self.rows[self._teacher.number - 1].name
        if name.isVisible():  # A lesson's card has a list too, and only one of them shows.
            name.setFocus()
            name.selectAll()
