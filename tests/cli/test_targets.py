"""Files that must not be replaced, and what a failed write leaves behind."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import PIL.Image
import pytest
from examples import bands

import segviewer as sv
from segviewer.cli import main
from segviewer.io.files import write_bytes


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    PIL.Image.fromarray(bands()[0]).save("a.png")


def test_a_write_protected_target_stops_the_command_before_it_writes_anything(capsys):
    Path("table.csv").write_text("earlier")
    Path("table.csv").chmod(0o444)
    assert main(["segment", "a.png", "--out", "labels.png", "--table", "table.csv"]) == 1
    assert "table.csv: it is write-protected" in capsys.readouterr().err
    assert Path("table.csv").read_text() == "earlier"
    assert not Path("labels.png").exists()


def test_a_table_that_a_spreadsheet_holds_gets_a_plain_message(monkeypatch):
    def locked(*_):
        raise PermissionError(13, "Access is denied")

    Path("table.csv").write_text("earlier")
    monkeypatch.setattr(os, "replace", locked)
    with pytest.raises(sv.Error, match=r"table\.csv.*spreadsheet"):
        write_bytes(b"new", "table.csv")
    assert sorted(map(str, Path().iterdir())) == ["a.png", "table.csv"]


def test_part_files_of_killed_saves_do_not_build_up():
    script = "import os, sys\nfrom segviewer.io.files import writing\nwith writing(sys.argv[1]):"
    for name in ("a", "a", "b"):
        subprocess.run([sys.executable, "-c", f"{script} os._exit(0)", name], check=True)
    assert len(list(Path().glob("*.part"))) == 2
    write_bytes(b"whole", "a")
    (other,) = Path().glob("*.part")  # It could be a save that is still going on.
    os.utime(other, (0, 0))
    write_bytes(b"whole", "a")
    assert sorted(map(str, Path().iterdir())) == ["a", "a.png"]


def test_letters_that_the_code_page_lacks_do_not_stop_a_command():
    command = [sys.executable, "-m", "segviewer", "segment", "--help"]
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    assert b"--bandwidth" in subprocess.check_output(command, env=environment)


def test_a_selection_is_exported_exactly():
    result = sv.segment("a.png", sv.KMeans(k=3))
    chosen = np.random.default_rng(0).random(result.labels.shape) < 0.3
    sv.export(result, "mask.png", "mask", selection=chosen)
    sv.export(result, "cutout.png", "cutout", selection=chosen)
    assert np.array_equal(np.asarray(PIL.Image.open("mask.png")), 255 * chosen)
    assert np.array_equal(sv.read_image("cutout.png").mask, chosen)
    with pytest.raises(sv.Error, match="shape"):
        sv.export(result, "mask.png", "mask", selection=chosen[1:])
