"""Remakes the manual's pictures from the real window, and its parameter reference."""

from collections.abc import Iterator
from pathlib import Path

import PIL.Image

from segviewer.gui.app import new_window
from segviewer.gui.window import Window
from segviewer.settings.declaration import Parameter, Parameters, declared
from segviewer.settings.flags import flag
from segviewer.settings.graph import GraphMethod
from segviewer.settings.parts import PARTS
from segviewer.settings.tokens import ImageTokens
from segviewer.views.playback import schedule_of

FRAME_RATE, FILM_SIZE = 12, (1024, 576)
DOCS = Path(__file__).parents[1] / "docs"
SHARED: dict[type[Parameters], str] = {GraphMethod: "Both cuts", ImageTokens: "Every kind of token"}
INTRODUCTION = """# Parameters

`scripts/make_docs.py` makes this page from the declarations in the code. A name is
the same in Python and in a settings file. `"auto"` means from the data, and `None` (`off` on the
command line, `null` in a file) means off. Lengths are in full-size pixels. ΔE is a distance in the
weighted feature space, which is a Lab colour difference under the default features; dots have
their own units.
"""


def reference() -> str:
    sections = [INTRODUCTION]
    for models in PARTS.values():
        bases = [base for base in SHARED if any(issubclass(model, base) for model in models)]
        for model in (*models, *bases):
            inherited = {
                name for base in bases if base in model.__bases__ for name in declared(base)
            }
            own = [one for name, one in declared(model).items() if name not in inherited]
            title = SHARED.get(model, f"`sv.{model.__name__}`")
            table = "| Name | Flag | Default | Values | Meaning |\n|---|---|---|---|---|\n"
            parts = (
                f"## {title}\n",
                model.__doc__ and f"{model.summary()}\n",
                own and table + "".join(map(row, own)),
            )
            sections += [str(part) for part in parts if part]
    return "\n".join(sections)


def row(parameter: Parameter) -> str:
    unit = (
        f"; in {parameter.about.unit}"
        if parameter.about.unit and parameter.kind is not tuple
        else ""
    )
    default = repr(parameter.default).replace("'", '"')
    cells = (
        f"`{parameter.name}`",
        f"`{flag(parameter.name)}`",
        f"`{default}`",
        parameter.accepted + unit,
        parameter.about.help,
    )
    return f"| {' | '.join(cells)} |\n".replace("*", r"\*")


def photograph(window: Window) -> PIL.Image.Image:
    window.wait()
    return PIL.Image.fromqpixmap(window.grab()).convert("RGB")


def begin(window: Window, sample: str, method: str) -> None:
    window.files.open_sample(sample)
    window.wait()
    window.workspace.draft.choose_method(method)
    window.wait()


def film(window: Window) -> Iterator[PIL.Image.Image]:
    """Play each method as the Play button does, one frame at a time."""
    draft = window.workspace.draft
    for method, values, speed in (
        ("meanshift", {}, 1.2),
        ("kmeans", {"restarts": 1}, 2),
        ("ncut", {"regions": 2, "sigma_color": 15}, 1.5),
    ):
        begin(window, "coffee", method)
        draft.set_values(**values)
        window.wait()
        schedule = schedule_of(draft.run.steps)
        for frame in range(round((schedule.seconds / speed + 1) * FRAME_RATE)):
            while not draft.runner.show_moment(schedule.moment(frame * speed / FRAME_RATE)):
                window.wait()
            yield photograph(window).resize(FILM_SIZE, PIL.Image.Resampling.LANCZOS)


def stills(window: Window) -> Iterator[str]:
    workspace = window.workspace
    begin(window, "tissue", "kmeans")
    yield "kmeans"
    begin(window, "unequal", "meanshift")
    workspace.draft.set_values(bandwidth=0.6, kernel="gaussian")
    workspace.toolbox.choose("probe")
    workspace.viewer.set_focus(place=(6.0, 7.4))
    yield "meanshift"
    begin(window, "coffee", "ncut")
    window.inspectors.open_at("ncut")
    workspace.draft.set_values(sigma_color=15, regions=6)
    workspace.viewer.set_view(
        image="eigenvector 2", axes=("eigenvector 2", "eigenvector 3"), switched=("graph",)
    )
    yield "ncut"


def main() -> None:
    (DOCS / "parameters.md").write_text(reference(), "utf-8")
    folder = DOCS / "pictures"
    folder.mkdir(exist_ok=True)
    window = new_window(on_screen=False)
    window.show_unseen()
    window.appearance.set_theme("dark")
    for method in "meanshift", "kmeans", "ncut":  # So that no picture shows a first run's time.
        begin(window, "coffee", method)
    first, *others = film(window)
    first.save(
        folder / "window.webp",
        save_all=True,
        append_images=others,
        duration=1000 // FRAME_RATE,
        loop=0,
        quality=60,
    )
    window.appearance.set_theme("light")
    for name in stills(window):
        photograph(window).save(folder / f"{name}.png", optimize=True)


if __name__ == "__main__":
    main()
