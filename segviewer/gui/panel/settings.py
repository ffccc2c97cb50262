"""The panel beside the pictures, with a section for each part of the settings."""

from PySide6.QtCore import QEvent, QObject, QSize, Qt
from PySide6.QtWidgets import QFrame, QScrollArea, QWidget

from segviewer.gui.panel.controls import ParameterRow
from segviewer.gui.panel.sections import (
    FeatureSection,
    LevelSection,
    MethodSection,
    Section,
    TokenSection,
)
from segviewer.gui.widgets.basic import column, label, letters, row
from segviewer.gui.widgets.fields import Slider
from segviewer.workspace.draft import Draft
from segviewer.workspace.storage import Storage
from segviewer.workspace.viewer import Viewer

_WIDTH_IN_LETTERS = 36


class FrameChooser(QWidget):
    def __init__(self, draft: Draft, storage: Storage) -> None:
        super().__init__()
        self._draft, self._storage = draft, storage
        self.slider, self._text = Slider("Frame", "The frame of this stack or video."), label()
        self.slider.valueChanged.connect(storage.go_to_frame)
        self.setLayout(row(label("Frame", "title"), self.slider, self._text))

    def refresh(self) -> None:
        count, picture = self._draft.runner.frame_count, self._draft.inputs.image
        self.setVisible(count > 1)
        if picture is not None and not self._storage.opener.busy:
            self.slider.blockSignals(True)
            self.slider.setRange(0, count - 1)
            self.slider.blockSignals(False)
            self.slider.show_value(picture.frame)
        self._text.setText(f"{self.slider.value() + 1:,} of {count:,}")


class Panel(QScrollArea):
    """The settings. It asks for the height of its rows, and scrolls where it is given less."""

    def __init__(self, draft: Draft, viewer: Viewer, storage: Storage, classes: QWidget) -> None:
        super().__init__()
        self._draft, self._viewer, self._storage = draft, viewer, storage
        self.frames = FrameChooser(draft, storage)
        self.method = MethodSection(draft, viewer)
        self.method.content.insertWidget(1, classes)
        self.features, self.tokens = FeatureSection(draft, viewer), TokenSection(draft, viewer)
        self.merging = Section(draft, viewer, "merging", "Merging", is_open=False)
        self.levels = LevelSection(draft, viewer)
        self.sections = self.method, self.features, self.tokens, self.merging, self.levels
        self._for_dots = label(
            "Each dot is a token, and its coordinates are its features, used as they are.",
            "faint",
            wrap=True,
        )
        for rare in (self.merging, self.levels):
            rare.heading.setProperty("role", "fold")
        self._inside = inside = QWidget()
        layout = column(self.frames, *self.sections, self._for_dots, None)
        layout.setContentsMargins(6, 4, 12, 4)
        layout.setSpacing(4)
        inside.setLayout(layout)
        for part in (self.frames, *self.sections, self._for_dots):
            part.hide()  # Until there is a document to show.
        for section in self.sections:
            section.refresh()  # Rows are much quicker to make before the window has its style.
        self.setWidget(inside)
        self.setWidgetResizable(True)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        draft.changed.connect(viewer.workers.unhurried(self._refresh))
        draft.run_changed.connect(viewer.workers.unhurried(self._show_result))
        self._shown: object = None

    def row_for(self, name: str) -> ParameterRow:
        return next(section.rows[name] for section in self.sections if name in section.rows)

    def sizeHint(self) -> QSize:
        return QSize(
            letters(self, _WIDTH_IN_LETTERS), self._inside.heightForWidth(self.viewport().width())
        )

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.LayoutRequest:  # Rows came or went.
            self.updateGeometry()
        return super().eventFilter(watched, event)

    def minimumSizeHint(self) -> QSize:
        return QSize(letters(self, _WIDTH_IN_LETTERS), 100)

    def _show_result(self) -> None:
        run = self._draft.run
        if not run.is_working and self._shown != run.started:
            self._shown = run.started
            self._refresh()

    def _refresh(self) -> None:
        is_image = self._draft.inputs.image is not None
        self._for_dots.setVisible(not is_image)
        self.frames.refresh()
        for section in self.sections:
            section.setVisible(is_image or section is self.method)
            section.refresh()
