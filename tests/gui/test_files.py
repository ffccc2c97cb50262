"""Files through the window: opening, saving, exporting and repeating a run elsewhere."""

import shlex
import shutil
import sys
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import PIL.Image
import pytest
import tifffile
from PySide6.QtCore import QMimeData, QPointF, Qt, QTimer, QUrl
from PySide6.QtGui import QDropEvent, QGuiApplication, QImage
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog, QLabel, QMessageBox

import segviewer as sv
from segviewer.cli import main
from segviewer.gui.widgets import questions
from segviewer.gui.widgets.questions import ask_open

Button = QMessageBox.StandardButton


def drop(ui, path):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(str(path))])
    mouse = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
    ui.window.dropEvent(QDropEvent(QPointF(200, 200), Qt.DropAction.CopyAction, data, *mouse))
    ui.window.wait()


def paint_strokes(ui):
    ui.method("mincut")
    for tool, column in ("object", 60), ("background", 10):
        ui.tool(tool)
        ui.drag(ui.image, [(column, 20), (column, 60)])


def test_an_odd_name_opens_from_the_real_dialog(launch, stripes_file, monkeypatch):
    ui, path = launch(), stripes_file.rename(stripes_file.with_name("Фото 1.JPG"))
    monkeypatch.setattr(questions, "ask_open", ask_open)
    QApplication.setAttribute(Qt.ApplicationAttribute.AA_DontUseNativeDialogs)
    questions.preferences().setValue("folder", str(path.parent))

    def pick():
        dialog = ui.window.findChild(QFileDialog)
        assert "*.JPG" in dialog.nameFilters()[0]
        dialog.selectFile(path.name)
        dialog.accept()

    QTimer.singleShot(0, pick)
    ui.trigger(ui.window.files.open)
    assert ui.window.result.labels.shape == (80, 120)


@pytest.mark.parametrize("content", [b"", b"just text", "half", None])
def test_a_bad_file_is_named_and_the_open_image_stays(launch, stripes_file, tmp_path, content):
    ui, bad = launch(stripes_file), tmp_path / "bad.png"
    result = ui.window.result
    if content is None:
        bad.mkdir()
    else:
        bad.write_bytes(stripes_file.read_bytes()[:3000] if content == "half" else content)
    drop(ui, bad)
    assert "bad.png" in ui.window.status.error.text() and ui.window.status.error.isVisible()
    assert ui.window.result is result


@pytest.mark.skipif(sys.platform == "win32", reason="Windows forbids these names")
def test_a_name_with_markup_stays_text(launch, stripes_file):
    ui = launch()
    drop(ui, stripes_file.rename(stripes_file.with_name("<b>x&y.png")))
    showing = [label for label in ui.window.findChildren(QLabel) if "<b>" in label.text()]
    assert showing
    for label in showing:
        assert label.textFormat() == Qt.TextFormat.PlainText and "<b>" not in label.toolTip()
    ui.window.files.recent.refresh()
    assert ui.window.files.recent.actions()[0].text().endswith("<b>x&&y.png")


def test_next_and_previous_keep_the_settings_and_pass_a_bad_file(launch, stripes, tmp_path):
    for name, width in ("tile1.png", 50), ("tile10.png", 70), ("tile2.png", 60):
        PIL.Image.fromarray(stripes[:, :width]).save(tmp_path / name)
    (tmp_path / "tile3.png").write_text("broken")
    ui = launch(tmp_path / "tile1.png", sv.KMeans(k=2))
    widths = []
    for action in [ui.window.files.next] * 3 + [ui.window.files.previous] * 3:
        ui.trigger(action)
        widths.append(ui.window.result.labels.shape[1])
    assert widths == [60, 60, 70, 70, 60, 50] and len(ui.window.result.centers) == 2


def test_frames_and_channels_are_chosen(launch, tmp_path):
    stack = np.random.default_rng(0).integers(0, 4000, (4, 5, 20, 30), dtype=np.uint16)
    tifffile.imwrite(tmp_path / "stack.tif", stack, imagej=True, metadata={"axes": "TCYX"})
    ui = launch()
    drop(ui, tmp_path / "stack.tif")
    QTest.keyClick(ui.window.panel.frames.slider, Qt.Key.Key_Right)
    ui.window.wait()
    source = ui.window.result.source
    assert np.array_equal(source.pixels[..., 2], stack[1, 2])
    assert np.array_equal(source.next_frame[..., 2], stack[2, 2])
    levels = ui.window.panel.levels
    levels.list_channels()
    ui.trigger(levels.channels.menu().actions()[1])
    assert ui.window.result.feature_names == tuple(f"channel {n}" for n in (1, 3, 4, 5))


def test_own_features_attach_only_if_they_fit(launch, stripes, answers, tmp_path):
    ui, answers.path = launch(stripes), tmp_path / "extra.npy"
    np.save(answers.path, np.zeros((5, 5)))
    ui.trigger(ui.window.files.add_extra)
    assert "5×5" in ui.window.status.error.text() and ui.workspace.draft.inputs.extra is None
    np.save(answers.path, np.indices((80, 120))[0])
    ui.trigger(ui.window.files.add_extra)
    assert "extra 1" in ui.window.result.feature_names


def test_a_pasted_image_is_saved_inside_its_workspace(launch, stripes_file, answers, tmp_path):
    ui, answers.path = launch(), tmp_path / "pasted.segviewer"
    QGuiApplication.clipboard().setImage(QImage(str(stripes_file)))
    ui.trigger(ui.window.files.paste)
    ui.trigger(ui.window.files.save)
    labels = sv.segment(stripes_file).labels
    assert np.array_equal(ui.window.result.labels, labels)
    assert np.array_equal(sv.segment(*sv.read_workspace(answers.path)).labels, labels)


def test_a_workspace_moved_with_its_image_reopens_whole(
    launch, stripes_file, answers, tmp_path_factory
):
    ui, answers.path = launch(stripes_file), stripes_file.with_name("work.segviewer")
    paint_strokes(ui)
    ui.tool("region")
    ui.drag(ui.image, [(2, 2), (100, 5), (100, 75), (2, 75)])
    ui.choose(ui.window.source_pane.mode, "labels")
    ui.wheel(ui.image, (30, 30), 2)
    ui.trigger(ui.window.files.save)
    moved = Path(shutil.move(stripes_file.parent, tmp_path_factory.mktemp("elsewhere")))

    again = launch()
    drop(again, moved / "work.segviewer")
    assert np.array_equal(again.window.result.labels, ui.window.result.labels)
    assert again.workspace.viewer.view == ui.workspace.viewer.view and not answers.questions
    assert again.image.grid().step_x == pytest.approx(ui.image.grid().step_x, rel=0.05)


@pytest.mark.parametrize("problem", ["missing", "changed"])
def test_a_workspace_asks_for_an_image_that_is_gone(launch, stripes_file, answers, problem):
    ui, saved = launch(stripes_file), stripes_file.with_name("work.segviewer")
    answers.path = saved
    ui.trigger(ui.window.files.save)
    answers.path, answers.button = (
        stripes_file.rename(stripes_file.with_name("new.png")),
        Button.Open,
    )
    if problem == "changed":
        PIL.Image.new("RGB", (9, 9)).save(stripes_file)
    again = launch()
    drop(again, saved)
    assert problem in answers.questions[0]
    assert np.array_equal(again.window.result.labels, ui.window.result.labels)


def test_a_version_1_workspace_still_opens(launch):
    ui = launch()
    drop(ui, Path(__file__).parents[1] / "data" / "workspace-v1.segviewer")
    document = ui.workspace.draft.document
    assert len(document.inputs.strokes) == 2 and len(document.inputs.region) == 4
    assert tuple(document.pins[0].inputs.dots) == ((1, 2), (3, None))
    assert (document.view.image, document.view.switched) == ("labels", ("graph",))
    labels = ui.window.result.labels
    assert (labels[170, 225], labels[25, 25], labels[2, 2]) == (1, 2, 0)


def test_unsaved_strokes_are_not_lost_without_asking(launch, stripes_file, answers, tmp_path):
    ui = launch(stripes_file)
    paint_strokes(ui)
    answers.button = Button.Cancel
    ui.sample("coins")
    assert not ui.window.close()
    answers.button = Button.Save  # Then the file dialog is cancelled.
    drop(ui, stripes_file)
    assert len(answers.questions) == 3 and len(ui.workspace.draft.inputs.strokes) == 2
    answers.path = tmp_path / "kept.segviewer"
    ui.sample("coins")
    assert (
        sv.read_workspace(answers.path)[0].strokes.any() and not ui.workspace.draft.inputs.strokes
    )


def test_settings_save_and_load(launch, stripes, answers, tmp_path):
    ui, answers.path = launch(stripes, sv.MeanShift(bandwidth=9.5)), tmp_path / "mine.json"
    ui.trigger(ui.window.files.save_settings)
    ui.method("kmeans")
    drop(ui, answers.path)
    assert ui.window.result.settings.method == sv.MeanShift(bandwidth=9.5)
    answers.path.write_text('{"method": {"name": "kmeans", "kk": 3}}')
    drop(ui, answers.path)
    assert '"kk"' in ui.window.status.error.text()


def test_every_export_is_that_of_the_api(launch, stripes_file, answers, tmp_path):
    ui = launch(stripes_file, sv.KMeans(k=3))
    result = sv.segment(stripes_file, sv.KMeans(k=3))
    ui.click(ui.image, (60, 40))
    for kind, action in ui.window.exports.results.items():
        suffix = {"table": ".csv", "objects": ".csv", "outlines": ".geojson"}.get(kind, ".png")
        answers.path, plain = tmp_path / f"window{suffix}", tmp_path / f"api{suffix}"
        ui.trigger(action)
        sv.export(result, plain, kind, segment=int(result.labels[40, 60]))
        assert answers.path.read_bytes() == plain.read_bytes()
    answers.path, before = stripes_file, stripes_file.read_bytes()
    ui.trigger(ui.window.exports.results["labels"])
    assert (
        "one of the inputs" in ui.window.status.error.text() and stripes_file.read_bytes() == before
    )


def test_figures_have_the_size_asked_for_and_show_the_view(launch, stripes, tmp_path):
    ui = launch(stripes, sv.NormalizedCut(regions=3))
    ui.window.save_figure(tmp_path / "image.png", "image", (1800, 1200))
    with PIL.Image.open(tmp_path / "image.png") as figure:
        assert figure.size == (1800, 1200)
        assert (
            np.abs(
                np.asarray(figure)[600, [300, 900, 1500], :3] - stripes[40, 20::40].astype(int)
            ).max()
            < 30
        )
    ui.trigger(ui.window.exports.copies["space"])
    assert QGuiApplication.clipboard().image().width() == 2 * ui.space.width()
    for view in ("image", "space", "both", "chart", "window"):
        ui.window.save_figure(tmp_path / "figure.svg", view)
        assert len(list(ElementTree.parse(tmp_path / "figure.svg").iter())) > 5


def with_odd_settings(ui):
    ui.workspace.draft.set_values(
        position=0.7, color_space="hsv", max_lightness=61.5, black=-3, min_size=4
    )
    ui.window.wait()
    ui.tool("centres")
    ui.click(ui.image, (20, 30))
    ui.click(ui.image, (100, 60))


def joint_without_merging(ui):
    ui.workspace.draft.set_settings(
        sv.Settings(method=sv.MeanShift(bandwidth=3, spatial_bandwidth=4), merging=None)
    )


@pytest.mark.skipif(sys.platform == "win32", reason="the command is quoted for PowerShell")
@pytest.mark.parametrize(
    "prepare",
    [
        with_odd_settings,
        joint_without_merging,
        paint_strokes,
        lambda ui: ui.sample("moons"),
        lambda ui: ui.sample("moving"),
    ],
)
def test_copied_code_and_command_give_the_windows_labels(
    launch, stripes_file, answers, tmp_path, monkeypatch, prepare
):
    ui = launch(stripes_file.rename(tmp_path / "it's $(a) -file.png"))
    answers.path = tmp_path / "work.segviewer"
    monkeypatch.chdir(tmp_path)
    prepare(ui)
    ui.window.wait()
    labels, names = ui.window.result.labels, {}
    ui.trigger(ui.window.exports.python)
    exec(QGuiApplication.clipboard().text(), names)
    assert np.array_equal(names["result"].labels, labels)

    ui.trigger(ui.window.exports.command)
    words = shlex.split(QGuiApplication.clipboard().text())
    assert main(words[1:]) == 0
    written = (
        np.loadtxt(words[-1], skiprows=1) if labels.ndim == 1 else sv.read_labels(words[-1])[0]
    )
    assert np.array_equal(written, labels)
