"""The set-up scripts, with the commands that they would run recorded instead."""

import ast
import sys
from pathlib import Path

import pytest

SCRIPTS = Path(__file__).parents[1] / "scripts"


@pytest.fixture
def environment(monkeypatch, tmp_path):
    monkeypatch.syspath_prepend(SCRIPTS)
    import environment

    monkeypatch.setattr(environment, "_RECEIPT", tmp_path / "installed.json")
    monkeypatch.setattr(environment, "PYTHON", Path(sys.executable))
    monkeypatch.setattr(environment, "_loads", lambda library: True)
    monkeypatch.setattr(environment.shutil, "which", lambda program: None)
    return environment


@pytest.fixture
def modules_run(environment, monkeypatch):
    def run(extras=(), pip=lambda: 0):
        modules = []

        def call(command, cwd=None):
            modules.append("compile" if command[-1] == "compile" else command[2])
            return 0

        def install(project):
            modules.append("pip")
            return pip()

        monkeypatch.setattr(environment, "_pip_install", install)
        monkeypatch.setattr(environment.subprocess, "call", call)
        environment.run_python(["-m", "segviewer"], list(extras))
        return modules

    return run


@pytest.mark.parametrize("name", ["run", "test", "environment"])
def test_an_old_python_can_parse_them(name):
    ast.parse((SCRIPTS / f"{name}.py").read_bytes(), feature_version=(3, 6))


def test_only_what_is_new_is_installed(modules_run):
    assert modules_run() == ["venv", "pip", "compile", "segviewer"]
    assert modules_run() == ["segviewer"]
    assert modules_run(["heic"]) == ["pip", "segviewer"]
    assert modules_run() == ["segviewer"]


def test_running_installs_no_test_tools_and_says_little(environment, monkeypatch, capfd):
    popen, commands = environment.subprocess.Popen, []
    chatter = """
print("Collecting tqdm\\n  Downloading tqdm-4.70-py3-none-any.whl (78 kB)\\n" * 100)
print("  Downloading scipy-1.17.1-cp311-cp311-win_amd64.whl (35.3 MB)")
print("Installing collected packages: tqdm, scipy")
"""

    def start(command, **options):
        commands.append(command)
        return popen([sys.executable, "-c", chatter], **options)

    monkeypatch.setattr(environment.subprocess, "Popen", start)
    monkeypatch.setattr(environment.subprocess, "call", lambda *_, **__: 0)
    assert environment.run_python([], []) == 0
    assert [command[-1] for command in commands] == ["."]
    lines = capfd.readouterr().out.splitlines()
    assert lines[2:-1] == ["  Downloading scipy (35 MB)", "  Unpacking 2 packages"]


@pytest.mark.parametrize(("kernel", "fits"), [("22.6.0", False), ("23.0.0", True), ("25.1", True)])
def test_a_mac_whose_python_reports_10_16_is_judged_rightly(environment, monkeypatch, kernel, fits):
    mac = {"system": "Darwin", "machine": "arm64", "release": kernel, "mac_ver": ("10.16", (), "")}
    for name, value in mac.items():
        monkeypatch.setattr(environment.platform, name, lambda value=value: value)
    assert environment.unsupported() == (None if fits else "it needs macOS 14 or later")


def test_an_interrupted_install_starts_again(modules_run):
    def interrupt():
        raise KeyboardInterrupt

    modules_run()
    assert modules_run(["heic"], interrupt) == ["pip"]
    assert modules_run() == ["venv", "pip", "compile", "segviewer"]


def test_a_failed_extra_keeps_what_worked(modules_run):
    modules_run()
    with pytest.raises(SystemExit, match="install failed"):
        modules_run(["heic"], lambda: 1)
    assert modules_run() == ["segviewer"]


@pytest.mark.parametrize("version", [(3, 10), (3, 15)])
def test_an_unsupported_python_is_told_first(environment, version, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(SystemExit, match=r"Python 3\.11 to 3\.14"):
        patch.setattr(sys, "version_info", version)
        environment.run_python([], [])


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux needs system packages")
def test_without_root_the_apt_command_is_printed(environment, modules_run, monkeypatch):
    monkeypatch.setattr(environment, "_loads", lambda library: "EGL" not in library)
    monkeypatch.setattr(environment.shutil, "which", lambda program: program)
    monkeypatch.setattr(environment.os, "geteuid", lambda: 1000)
    with pytest.raises(SystemExit, match=r"sudo apt-get install .* libegl1"):
        modules_run()


@pytest.mark.parametrize(
    ("words", "added"),
    [([], True), (["a.png"], True), (["segment", "a.png"], False), (["--screenshot=a.png"], False)],
)
def test_with_no_display_the_window_is_drawn_to_a_file(environment, words, added, monkeypatch):
    import run

    commands = []
    monkeypatch.setattr(run, "run_python", lambda *command: commands.append(command) or 0)
    monkeypatch.setattr(sys, "argv", ["run.py", "--with-heic", *words])
    monkeypatch.setenv("QT_QPA_PLATFORM", "offscreen")
    assert run.main() == 0
    screenshot = ["--screenshot", "segviewer-screenshot.png"] * added
    assert commands == [(["-m", "segviewer", *words, *screenshot], ["heic"])]


def test_the_networks_graph_is_what_its_script_makes(weights_file, monkeypatch):
    monkeypatch.syspath_prepend(SCRIPTS)
    import make_network

    assert make_network.graph(make_network.used_weights()) == make_network.GRAPH_FILE.read_bytes()
