"""The rows of each part of the settings, made from the declarations."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMenu, QToolButton

from segviewer.core.sources import Image, Points
from segviewer.features.obstacles import obstacles, without_obstacles
from segviewer.gui.panel.contrast import ContrastRows
from segviewer.gui.panel.controls import CHOICE_LETTERS, ParameterRow
from segviewer.gui.widgets.basic import (
    action,
    button,
    column,
    label,
    letters,
    menu_button,
    small_button,
)
from segviewer.gui.widgets.fields import Choice
from segviewer.gui.widgets.fold import SPACING, Fold
from segviewer.io.inputs import load_source
from segviewer.settings import registry
from segviewer.settings.declaration import Parameter, Parameters, declared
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


class Section(Fold):
    """The rows of one part of the settings that apply just now.

    They are remade when that part changes its kind.
    """

    resets = True

    def __init__(self, draft: Draft, viewer: Viewer, part: str, title: str, is_open: bool) -> None:
        super().__init__(title, is_open)
        self.resetter = small_button(
            f"Reset {title}", "Reset these to their defaults.", self._reset, "restore"
        )
        self.top.insertWidget(1, self.resetter)
        self.draft, self.viewer = draft, viewer
        self.part = part
        self.rows: dict[str, ParameterRow] = {}
        self.advanced = Fold("Advanced", is_open=False, role="fold")
        self._main = column()
        self._main.setSpacing(SPACING)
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
            is_idle = name in unused or (reason is not None and value == getattr(usual, name))
            one.setVisible(self.shows(name, value, is_idle) and not can_never_apply)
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
        self.resetter.setVisible(self.resets and bool(self.rows) and group != usual)
        shown = (one for one in self.rows.values() if not one.isHidden())
        self.advanced.setVisible(any(map(self.advanced.isAncestorOf, shown)))

    def shows(self, name: str, value: object, is_idle: bool) -> bool:
        """A parameter `is_idle` while it can have no effect."""
        if is_idle:
            return False
        if self.rows[name].parameter.kind is tuple:
            return value is not None
        return not sigma_feature(name) or is_main(self.rows[name].parameter, self.draft)

    def _scale_for_dots(self, one: ParameterRow) -> tuple[str | None, tuple[float, float] | None]:
        """Dots have no units, so a length's slider follows their spread."""
        snapshot = self.viewer.snapshot
        if not (isinstance(self.draft.source, Points) and one.parameter.about.unit):
            return None, None
        spread = (snapshot.space.spread if snapshot else 0) or 1
        return "", (spread / 100, spread * 2) if one.parameter.kind is float else None

    def _rebuild(self, model: type[Parameters]) -> None:
        for one in self.rows.values():
            one.hide()
            one.deleteLater()
        self.rows = {}
        inherited = declared(model.__bases__[0]) if self.part != "features" else {}
        for name in sorted(declared(model), key=lambda name: name in inherited):
            parameter = declared(model)[name]
            self.rows[name] = ParameterRow(
                parameter, partial(self._change, name), self._is_removable(name)
            )
            is_folded = not (sigma_feature(name) or is_main(parameter, self.draft))
            (self.advanced.content if is_folded else self._main).addWidget(self.rows[name])

    def _is_removable(self, name: str) -> bool:
        return False

    def _change(self, name: str, value: object) -> None:
        self.draft.set_values(**{f"{self.part}.{name}": value})

    def _reset(self) -> None:
        if self.resetter.hasFocus():  # It is about to hide.
            self.focusNextChild()
        settings = self.draft.settings
        usual = type(settings.method)() if self.part == "method" else getattr(Settings(), self.part)
        self.draft.set_settings(settings.replace(**{self.part: usual}))


class MethodSection(Section):
    def __init__(self, draft: Draft, viewer: Viewer) -> None:
        super().__init__(draft, viewer, "method", "Method", is_open=True)
        self.title = self.keep_open()
        self._summary = label(role="faint", wrap=True)
        self.content.insertWidget(0, self._summary)

    def refresh(self) -> None:
        super().refresh()
        self.title.setText(self.draft.settings.method.title)
        self._summary.setText(self.draft.settings.method.summary())


class FeatureSection(Section):
    """The features that are on, and a menu of the others."""

    def __init__(self, draft: Draft, viewer: Viewer) -> None:
        super().__init__(draft, viewer, "features", "Features", is_open=True)
        self.keep_open()
        self.shares = label(role="faint", wrap=True)
        self.content.addWidget(self.shares)
        self.others = QMenu("+ Add a feature", self, toolTipsVisible=True)
        self.others.aboutToShow.connect(self.list_others)
        self.adder = menu_button(self.others, "", "Measure something more for each token.")
        self.adder.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextOnly)
        self.adder.setProperty("role", "link")
        self.top.addWidget(self.adder)

    def shows(self, name: str, value: object, is_idle: bool) -> bool:
        return bool(value) if self._is_removable(name) else super().shows(name, value, is_idle)

    def list_others(self) -> None:
        settings, source = self.draft.settings, self.draft.source
        refused = obstacles(source, settings) if source else {}
        self.others.clear()
        for name, feature in registry.features().items():
            if name not in settings.features.weights:
                reason = refused.get((self.part, name, None))
                title = f"{feature.title} ({reason})" if reason else feature.title
                entry = action(
                    self.others,
                    title,
                    partial(self._change, name, 1),
                    tip=_sentence(feature.meaning),
                )
                entry.setData(name)
                entry.setEnabled(reason is None)
                self.others.addAction(entry)

    def _is_removable(self, name: str) -> bool:
        return name in registry.features()

    def refresh(self) -> None:
        super().refresh()
        weights, method = self.draft.settings.features.weights, self.draft.settings.method
        for name, weight in weights.items():
            one = self.rows[name]
            assert one.remover is not None
            is_alone = len(weights) == 1
            one.remover.setEnabled(not is_alone)
            one.offer_reset(1, is_changed=False)
            # A lone feature has nothing to be weighed against.
            one.show_amount((not is_alone and not method.is_teachable) or weight != 1)
        snapshot = self.viewer.snapshot
        shares = (
            snapshot.memory.get("shares", snapshot.space.shares)
            if snapshot and len(snapshot.space.axes_by_feature()) > 1 and not method.is_teachable
            else {}
        )
        parts = [
            f"{registry.features()[name].title.lower()} {share:.0%}"
            for name, share in shares.items()
        ]
        self.shares.setText(f"Share of the distance: {', '.join(parts)}")
        self.shares.setVisible(bool(parts))


class TokenSection(Section):
    def __init__(self, draft: Draft, viewer: Viewer) -> None:
        super().__init__(draft, viewer, "tokens", "Tokens", is_open=False)
        self.kind = Choice("Kind of token", "What becomes a point in feature space.")
        self.kind.activated.connect(self._choose)
        self.top.addWidget(self.kind)
        self._decides_all = False

    def refresh(self) -> None:
        super().refresh()
        # Under a method with no parameters, these are the controls that matter.
        method = self.draft.settings.method
        decides_all = not (declared(type(method)) or method.is_teachable)
        if decides_all and not self._decides_all:
            self.heading.setChecked(True)
        self._decides_all = decides_all
        titles = {name: model.title for name, model in TOKENS.items()}
        self.kind.setMinimumWidth(letters(self, CHOICE_LETTERS))
        self.kind.show_options(titles, self.draft.settings.chosen_tokens.name)

    def _choose(self) -> None:
        settings, source = self.draft.settings, self.draft.source
        model = TOKENS[self.kind.currentData()]
        shared = {name: value for name, value in settings.chosen_tokens if name in declared(model)}
        self.heading.setChecked(True)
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
        self.contrast = ContrastRows(viewer)
        self.content.addWidget(self.contrast)

    def refresh(self) -> None:
        super().refresh()
        self.contrast.refresh()
        source = self.draft.source
        self.channels.setVisible(
            isinstance(source, Image) and (source.every_band or source).channel_count > 1
        )

    def list_channels(self) -> None:
        source, menu = load_source(self.draft.inputs, self.draft.files), self.channels.menu()
        assert isinstance(source, Image)
        every, widest = set(range(1, source.channel_count + 1)), source.every_band or source
        chosen = set(self.draft.settings.levels.channels or every)
        menu.clear()
        for number in range(1, widest.channel_count + 1):
            after = chosen ^ {number}
            name = f": {widest.channel_name(number)}" if widest.channel_names else ""
            entry = action(
                menu,
                f"Channel {number}{name}".replace("&", "&&"),
                partial(self._change, "channels", None if after == every else sorted(after)),
            )
            entry.setCheckable(True)
            entry.setChecked(number in chosen)
            entry.setEnabled(bool(after))
            menu.addAction(entry)
