"""The rows of each part of the settings, made from the declarations."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QMenu, QToolButton, QWidget

from segviewer.core.sources import Image, Points
from segviewer.features.obstacles import obstacles, without_obstacles
from segviewer.gui.panel.controls import ParameterRow
from segviewer.gui.widgets.basic import action, button, column, label, row
from segviewer.gui.widgets.fields import Choice
from segviewer.settings.declaration import Parameter, Parameters, declared
from segviewer.settings.features import Features
from segviewer.settings.parts import part_of, sigma_feature, usual_group
from segviewer.settings.tokens import TOKENS
from segviewer.settings.whole import Settings
from segviewer.workspace.draft import Draft
from segviewer.workspace.viewer import Viewer


def _sentence(reason: str) -> str:
    return f"{reason[:1].upper()}{reason[1:]}."


def is_main(parameter: Parameter, draft: Draft) -> bool:
    """Whether it shows without unfolding. The σ of whatever tells the tokens apart does."""
    if parameter.name == "sigma_distance":
        return draft.inputs.image is None
    if feature := sigma_feature(parameter.name):
        return draft.inputs.image is not None and feature in draft.settings.features.weights
    return not parameter.about.advanced


class Fold(QWidget):
    """A heading that shows and hides what is under it."""

    def __init__(self, title: str, is_open: bool, reset: Callable[[], None] | None = None) -> None:
        super().__init__()
        self.heading = button(title, f"Show or hide: {title}.")
        self.heading.setCheckable(True)
        self.heading.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.heading.setIconSize(QSize(10, 10))
        self.heading.setProperty("role", "section")
        self.body, self.content = QWidget(), column()
        self.content.setSpacing(2)
        self.body.setLayout(self.content)
        resets = (
            [button(f"Reset {title}", "Reset these to their defaults.", reset, "restore")]
            if reset
            else []
        )
        self.setLayout(column(row(self.heading, None, *resets), self.body))
        self.heading.toggled.connect(self._open)
        self.heading.setChecked(is_open)
        self._open(is_open)

    def _open(self, is_open: bool) -> None:
        self.heading.setArrowType(Qt.ArrowType.DownArrow if is_open else Qt.ArrowType.RightArrow)
        self.body.setVisible(is_open)


class Section(Fold):
    """The rows of one part of the settings. They are remade when that part changes its kind."""

    resets = True

    def __init__(self, draft: Draft, viewer: Viewer, part: str, title: str, is_open: bool) -> None:
        super().__init__(title, is_open, self._reset)
        self.draft, self.viewer = draft, viewer
        self.part = part
        self.rows: dict[str, ParameterRow] = {}
        self.advanced = Fold("Advanced", is_open=False)
        self._main = column()
        self._main.setSpacing(2)
        self.content.addLayout(self._main)
        self.content.addWidget(self.advanced)
        self._made_for: tuple[type[Parameters], bool] | None = None

    def refresh(self) -> None:
        settings, source, result = self.draft.settings, self.draft.source, self.draft.run.result
        group, usual = part_of(settings, self.part), usual_group(settings, self.part)
        if (type(group), isinstance(source, Points)) != self._made_for:
            self._made_for = type(group), isinstance(source, Points)
            self._rebuild(type(group))
        resolved = part_of(result.settings, self.part) if result else None
        refused = obstacles(source, settings) if source else {}
        unused = group.unused()
        for name, one in self.rows.items():
            value, reason = getattr(group, name), refused.get((self.part, name, None))
            can_never_apply = reason is not None and isinstance(source, Points)
            one.setVisible(self.shows(name, value) and not can_never_apply)
            if one.isHidden():
                continue
            can_reset = self.resets or one.parameter.kind is tuple  # A list has no other control.
            one.offer_reset(getattr(usual, name), can_reset and value != getattr(usual, name))
            choices = {
                choice: _sentence(why)
                for (part, owner, choice), why in refused.items()
                if (part, owner) == (self.part, name) and choice
            }
            one.show_value(
                value,
                getattr(resolved, name, None),
                _sentence(reason) if reason else unused.get(name, ""),
                choices,
                *self._scale_for_dots(one),
            )
        shown = (one for one in self.rows.values() if not one.isHidden())
        self.advanced.setVisible(any(map(self.advanced.isAncestorOf, shown)))

    def shows(self, name: str, value: object) -> bool:
        if self.rows[name].parameter.kind is tuple:
            return value is not None
        return not sigma_feature(name) or is_main(self.rows[name].parameter, self.draft)

    def _scale_for_dots(self, one: ParameterRow) -> tuple[str | None, tuple[float, float] | None]:
        """Dots have no units, so a length's slider follows their spread."""
        frame = self.viewer.frame
        if not (isinstance(self.draft.source, Points) and one.parameter.about.unit):
            return None, None
        spread = (frame.space.spread if frame else 0) or 1
        return "", (spread / 100, spread * 2) if one.parameter.kind is float else None

    def _rebuild(self, model: type[Parameters]) -> None:
        for one in self.rows.values():
            one.hide()
            one.deleteLater()
        self.rows = {}
        inherited = declared(model.__bases__[0]) if self.part != "features" else {}
        for name in sorted(declared(model), key=lambda name: name in inherited):
            parameter = declared(model)[name]
            self.rows[name] = ParameterRow(parameter, partial(self._change, name))
            is_folded = not (sigma_feature(name) or is_main(parameter, self.draft))
            (self.advanced.content if is_folded else self._main).addWidget(self.rows[name])

    def _change(self, name: str, value: object) -> None:
        self.draft.set_values(**{f"{self.part}.{name}": value})

    def _reset(self) -> None:
        settings = self.draft.settings
        usual = type(settings.method)() if self.part == "method" else getattr(Settings(), self.part)
        self.draft.set_settings(settings.replace(**{self.part: usual}))


class FeatureSection(Section):
    def __init__(self, draft: Draft, viewer: Viewer) -> None:
        super().__init__(draft, viewer, "features", "Features", is_open=True)
        self.shares = label(role="faint", wrap=True)
        self.content.addWidget(self.shares)

    def refresh(self) -> None:
        super().refresh()
        frame = self.viewer.frame
        shares = (
            frame.memory.get("shares", frame.space.shares)
            if frame and len(frame.space.axes_by_feature()) > 1
            else {}
        )
        parts = [
            f"{declared(Features)[name].about.label.lower()} {share:.0%}"
            for name, share in shares.items()
        ]
        self.shares.setText(f"Share of the distance: {', '.join(parts)}")
        self.shares.setVisible(bool(parts))


class TokenSection(Section):
    def __init__(self, draft: Draft, viewer: Viewer) -> None:
        super().__init__(draft, viewer, "tokens", "Tokens", is_open=True)
        self.kind = Choice("Kind of token", "What becomes a point in feature space.")
        self.kind.activated.connect(self._choose)
        self.content.insertWidget(0, self.kind)

    def refresh(self) -> None:
        super().refresh()
        titles = {name: model.title for name, model in TOKENS.items()}
        self.kind.show_options(titles, self.draft.settings.chosen_tokens.name)

    def _choose(self) -> None:
        settings, source = self.draft.settings, self.draft.source
        model = TOKENS[self.kind.currentData()]
        shared = {name: value for name, value in settings.chosen_tokens if name in declared(model)}
        settings = settings.replace(tokens=model(**shared))
        self.draft.set_settings(without_obstacles(source, settings) if source else settings)


class LevelSection(Section):
    def __init__(self, draft: Draft, viewer: Viewer) -> None:
        super().__init__(draft, viewer, "levels", "Levels and channels", is_open=False)
        self.channels = button(
            "Choose channels…", "Choose which of the image's channels are used and shown."
        )
        self.channels.setProperty("role", "framed")
        self.channels.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self.channels.setMenu(QMenu(self))
        self.channels.menu().aboutToShow.connect(self.list_channels)
        self.content.addWidget(self.channels)

    def refresh(self) -> None:
        super().refresh()
        source = self.draft.source
        self.channels.setVisible(isinstance(source, Image) and source.channel_count > 1)

    def list_channels(self) -> None:
        source, menu = self.draft.source, self.channels.menu()
        assert isinstance(source, Image)
        every = set(range(1, source.channel_count + 1))
        chosen = set(self.draft.settings.levels.channels or every)
        menu.clear()
        for number in sorted(every):
            after = chosen ^ {number}
            entry = action(
                menu,
                f"Channel {number}",
                partial(self._change, "channels", None if after == every else sorted(after)),
            )
            entry.setCheckable(True)
            entry.setChecked(number in chosen)
            entry.setEnabled(bool(after))
            menu.addAction(entry)
