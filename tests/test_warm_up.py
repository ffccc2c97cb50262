"""Kernels are compiled once, ahead of their first use, and processes can share them."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from segviewer.document.document import Document
from segviewer.maps.learned import download
from segviewer.settings.presets import preset, preset_names
from segviewer.settings.registry import features, methods
from segviewer.workspace import rehearsals, warm_up

ROOT = Path(__file__).parents[1]
KERNEL = """
from segviewer.core.jit import jit

@jit
def doubled(values):
    return values * 2
"""
# Each process has looked in the cache, and found nothing, before either writes to it.
RACE = """
import sys, numpy, kernel
from numba.core.caching import IndexDataCacheFile as Files

write = Files._open_for_write
def wait_then_write(*arguments):
    print(flush=True)
    sys.stdin.readline()
    return write(*arguments)

Files._open_for_write = wait_then_write
kernel.doubled(numpy.ones(2, sys.argv[1]))
"""
LOAD = """
import sys, numpy, kernel

sums = [kernel.doubled(numpy.ones(2, kind)).sum() for kind in ("int64", "float64")]
print(*sums, len(kernel.doubled.stats.cache_hits), "scipy.linalg" in sys.modules)
"""


def test_two_processes_that_compile_at_once_keep_both_signatures(tmp_path):
    (tmp_path / "kernel.py").write_text(KERNEL)
    where = {"cwd": tmp_path, "env": os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    racers = [
        subprocess.Popen([sys.executable, "-c", RACE, kind], **pipes, **where)
        for kind in ("int64", "float64")
    ]
    for racer in racers:
        racer.stdout.readline()
    for racer in racers:
        racer.communicate()

    def load():
        return subprocess.check_output([sys.executable, "-c", LOAD], text=True, **where).split()

    assert load() == ["4", "4.0", "2", "False"]
    damaged = next(tmp_path.rglob("*.nbc"))
    damaged.write_bytes(damaged.read_bytes()[:100])
    assert load()[:3] == ["4", "4.0", "1"]


@pytest.fixture(scope="module")
def planned():
    return rehearsals.rehearsals()


def test_every_method_feature_and_preset_is_rehearsed(planned):
    settings = [one.args[0].settings for one in planned if isinstance(one.args[0], Document)]
    assert {one.method.name for one in settings} == set(methods())
    assert {name for one in settings for name in one.features.weights} == set(features())
    assert all(preset(name) in settings for name in preset_names())


def test_rehearsals_run_without_a_fault_and_fetch_nothing(planned, monkeypatch, caplog):
    fetched = []
    monkeypatch.delenv(download.FOLDER_VARIABLE, raising=False)
    monkeypatch.setattr(download, "window_asks", type(download.window_asks)())
    monkeypatch.setattr(download, "_downloaded_file", lambda: None)
    monkeypatch.setattr(download, "download", lambda: fetched.append(True))
    first = len(methods()) + len(preset_names())
    for rehearsal in *planned[:first], *planned[first::12]:
        rehearsals.rehearse(rehearsal)
    assert not fetched and not caplog.records


@pytest.fixture
def started(monkeypatch, tmp_path):
    """The commands of the processes that would have been started."""
    commands = []
    monkeypatch.setattr(warm_up, "_children", [])
    monkeypatch.setattr(warm_up, "kernel_folder", lambda: tmp_path)
    monkeypatch.setattr(warm_up.subprocess, "Popen", lambda command, **_: commands.append(command))
    return commands


def test_tests_start_no_process(started):
    assert not warm_up.start_warming_up(outlives_us=False) and not started


def test_one_process_is_started_until_a_warm_up_has_finished(started, monkeypatch):
    monkeypatch.delenv(warm_up.SWITCH)
    assert [warm_up.start_warming_up(outlives_us=False) for _ in range(2)] == [True, False]
    warm_up._children.clear()
    monkeypatch.setattr(rehearsals, "rehearsals", list)
    warm_up.warm_up()
    assert not warm_up.start_warming_up(outlives_us=False)
    monkeypatch.setattr(warm_up, "_stamp", lambda: "after an update")
    assert warm_up.start_warming_up(outlives_us=False)
    assert len(started) == 2


def test_the_other_process_ends_with_the_window(tmp_path):
    script = "from segviewer.workspace import warm_up as w; import time\n"
    script += "w.warm_up = lambda: time.sleep(600); w.serve(outlives_parent=False)"
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    command = [sys.executable, "-c", script]
    subprocess.run(command, input=b"", cwd=ROOT, env=environment, check=True, timeout=300)
