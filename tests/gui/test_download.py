"""Fetching the network's weights, from a stand-in for the hub on this computer."""

import hashlib
import os
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest
from huggingface_hub import constants, file_download
from polish import flaws_in
from PySide6.QtCore import Qt

import segviewer as sv
from segviewer.cli import main
from segviewer.document.document import Document
from segviewer.document.inputs import Inputs
from segviewer.gui.widgets import questions
from segviewer.io.inputs import file_picture
from segviewer.io.workspaces import write_document
from segviewer.maps.learned import description, download

CONTENT = bytes(range(256)) * 400
LEARNED = sv.Features(learned=1)


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.server.requests.append((self.path, dict(self.headers)))
        self.send_response(self.server.status)
        self.send_header("X-Repo-Commit", download.REVISION)
        self.send_header("ETag", "weights")
        self.send_header("Content-Length", len(CONTENT))
        self.end_headers()

    def do_GET(self):
        self.do_HEAD()
        self.wfile.write(self.server.content[:50_000])
        self.server.goes_on.wait(60)
        self.wfile.write(self.server.content[50_000:])

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(monkeypatch, tmp_path):
    server = ThreadingHTTPServer(("127.0.0.1", 0), Hub)
    server.requests, server.status, server.content = [], 200, CONTENT
    server.goes_on = threading.Event()
    server.goes_on.set()
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    address = f"http://127.0.0.1:{server.server_port}"
    template = address + "/{repo_id}/resolve/{revision}/{filename}"
    monkeypatch.setattr(constants, "ENDPOINT", address)
    monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    monkeypatch.setattr(constants, "DOWNLOAD_CHUNK_SIZE", 10_000)
    monkeypatch.setattr(file_download, "time", SimpleNamespace(sleep=lambda seconds: None))
    monkeypatch.setattr(download, "SHA256", hashlib.sha256(CONTENT).hexdigest())
    monkeypatch.setattr(os, "environ", {**os.environ, download.FOLDER_VARIABLE: ""})
    del os.environ[download.FOLDER_VARIABLE]
    yield server
    server.goes_on.set()
    server.shutdown()
    server.server_close()


@pytest.fixture
def network_needs_weights(hub, monkeypatch):
    """Stands in for the network, whose session outlives a test."""

    def describe(picture):
        download.weights_file()
        return (picture[7::14, 7::14] + 0.1).repeat(128, axis=2)[None]

    monkeypatch.setattr(description, "describe_patches", describe)


def test_a_script_says_what_it_fetches_and_then_needs_no_connection(hub, capsys, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "a token of the user's")
    assert download.weights_file().read_bytes() == CONTENT
    assert "facebook/dinov2-small, 88 MB" in capsys.readouterr().err
    for path, headers in hub.requests:
        assert path == f"/facebook/dinov2-small/resolve/{download.REVISION}/model.safetensors"
        assert "authorization" not in map(str.lower, headers)
        assert "agent/" not in str(headers)
    hub.requests.clear()
    assert download.weights_file().read_bytes() == CONTENT
    assert (hub.requests, capsys.readouterr().err) == ([], "")


@pytest.mark.parametrize(
    ("status", "content", "message"),
    [
        (404, CONTENT, "could not be fetched"),
        (200, CONTENT[:60_000], "could not be fetched"),
        (200, CONTENT[::-1], "arrived damaged"),
    ],
    ids=["refused", "cut off", "damaged"],
)
def test_a_failed_download_says_what_to_do_and_can_be_repeated(hub, status, content, message):
    hub.status, hub.content = status, content
    with pytest.raises(sv.Error, match=f"{message}.*again.*SEGVIEWER_MODEL_FOLDER"):
        download.weights_file()
    hub.status, hub.content = 200, CONTENT
    assert download.weights_file().read_bytes() == CONTENT


def test_with_no_connection_all_else_works(hub, network_needs_weights, stripes):
    hub.shutdown()
    hub.server_close()
    with pytest.raises(sv.Error, match="Check the connection"):
        sv.segment(stripes, features=LEARNED)
    assert sv.segment(stripes, sv.KMeans(k=3)).labels.max() == 3


def test_a_named_folder_is_used_and_checked(hub, tmp_path):
    os.environ[download.FOLDER_VARIABLE] = str(tmp_path)
    with pytest.raises(sv.Error, match=r"cannot be read.* Copy it"):
        download.weights_file()
    (tmp_path / download.FILE_NAME).write_bytes(CONTENT[:-1])
    with pytest.raises(sv.Error, match="is damaged"):
        download.weights_file()
    (tmp_path / download.FILE_NAME).write_bytes(CONTENT)
    assert (download.weights_file().parent, hub.requests) == (tmp_path, [])


@pytest.fixture
def asked(launch, network_needs_weights, stripes):
    window = launch(stripes, features=LEARNED).window
    assert window.download.dialog.isVisible()
    return window, window.download.dialog


def press(qtbot, button):
    qtbot.mouseClick(button, Qt.MouseButton.LeftButton)


def test_the_window_asks_once_and_fetches_nothing_unasked(asked, hub, qtbot):
    window, dialog = asked
    assert flaws_in(dialog) == []
    press(qtbot, dialog.cancel)
    window.workspace.draft.set_values(k=4)
    window.wait()
    assert (dialog.isVisible(), window.result, hub.requests) == (False, None, [])
    for weight in 0, 1:
        window.workspace.draft.set_values(learned=weight)
        window.wait()
        assert dialog.isVisible() == bool(weight) == (window.result is None)
    press(qtbot, dialog.start)
    window.wait()
    assert not dialog.isVisible()
    assert "learned 1" in window.result.feature_names


def test_the_window_shows_progress_and_can_cancel(asked, hub, qtbot, tmp_path):
    window, dialog = asked
    hub.goes_on.clear()
    press(qtbot, dialog.start)
    qtbot.waitUntil(lambda: dialog.progress.value() == 50_000, timeout=30_000)
    press(qtbot, dialog.cancel)
    assert not window.workspace.workers.busy
    hub.goes_on.set()
    qtbot.waitUntil(lambda: not list(tmp_path.glob("hub/**/*.incomplete")), timeout=30_000)
    assert not list(tmp_path.glob("hub/**/*.safetensors"))


def test_the_window_says_why_it_failed_and_takes_a_folder(asked, hub, qtbot, tmp_path, monkeypatch):
    window, dialog = asked
    hub.status = 404
    press(qtbot, dialog.start)
    window.wait()
    assert "could not be fetched" in dialog.problem.text()
    (tmp_path / download.FILE_NAME).write_bytes(CONTENT)
    monkeypatch.setattr(questions, "ask_folder", lambda *_: tmp_path)
    press(qtbot, dialog.folder)
    window.wait()
    assert window.result is not None
    assert questions.preferences().value("model folder") == str(tmp_path)


@pytest.mark.parametrize(("terminal", "typed"), [(False, "y\n"), (True, "\n"), (True, "y\n")])
def test_a_command_on_a_workspace_fetches_only_if_told_to(
    hub, network_needs_weights, stripes_file, terminal, typed, monkeypatch
):
    path = stripes_file.with_suffix(".segviewer")
    settings = sv.Settings(features=sv.Features(learned=1))
    write_document(Document(Inputs(image=file_picture(stripes_file)), settings), path)
    monkeypatch.setattr(
        "sys.stdin", SimpleNamespace(isatty=lambda: terminal, readline=lambda: typed)
    )
    agreed = terminal and typed == "y\n"
    assert main(["segment", str(path)]) == (not agreed)
    assert bool(hub.requests) == agreed
