"""The manual's examples run, its links lead somewhere, and its reference is current."""

import re
import runpy
import shlex
from pathlib import Path

import PIL.Image
import pytest

import segviewer as sv
from segviewer.cli import main
from segviewer.core.resources import resource

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.S | re.M)


@pytest.fixture
def users_folder(tmp_path, monkeypatch):
    """The files that the examples speak of."""
    monkeypatch.chdir(tmp_path)
    for name, sample in ("photo.jpg", "cat.png"), ("other.jpg", "coffee.png"):
        with PIL.Image.open(resource("samples", sample)) as picture:
            picture.save(name)
    Path("points.csv").write_text("x,y\n0,0\n0,1\n1,0\n8,8\n8,9\n9,8\n")
    Path("images").mkdir()
    Path("masks").mkdir()
    with PIL.Image.open(resource("samples", "tissue.png")) as tissue:
        for left in (0, 100, 200):
            tile = tissue.crop((left, 0, left + 96, 96))
            tile.save(f"images/{left}.png")
            tile.getchannel("B").point(lambda blue: 255 * (blue < 120)).save(
                f"masks/{left}_mask.png"
            )


@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, "python")], ids=lambda p: p.name)
def test_python_examples_run(page, users_folder, qapp):
    names = {"__name__": "example", "sv": sv}
    for block in blocks(page, "python"):
        exec(block, names)


@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, "sh")], ids=lambda p: p.name)
def test_commands_run(page, users_folder, qapp):
    for line in "".join(blocks(page, "sh")).replace("\\\n", " ").splitlines():
        assert main(shlex.split(line, comments=True)[1:]) == 0, line


@pytest.mark.parametrize("page", PAGES, ids=lambda p: p.name)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\(([^)#:]+)[)#]", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_parameter_reference_is_current():
    reference = runpy.run_path(str(ROOT / "scripts" / "make_docs.py"))["reference"]
    assert (ROOT / "docs" / "parameters.md").read_text("utf-8") == reference()
