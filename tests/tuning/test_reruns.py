"""A rerun takes the earlier run's place only when it is whole."""

import errno
import os

import PIL.Image
import pytest

import segviewer as sv
from segviewer.core.errors import Cancelled
from segviewer.core.work import Job

FIRST, SECOND = sv.KMeans(k=3), sv.KMeans(k=2)


def results(out):
    files = [*out.glob("[!.]*.*"), *out.glob("overlays/*")]
    return {path.relative_to(out): path.read_bytes() for path in files}


@pytest.fixture
def earlier(tissue):
    for path in sorted(tissue.images.iterdir())[2:]:
        path.unlink()
    sv.batch(tissue.images, tissue.out, FIRST)
    return results(tissue.out)


def failing_once(function, at, error):
    calls = iter(range(10**6))

    def failing(*arguments):
        if next(calls) == at:
            raise error
        return function(*arguments)

    return failing


@pytest.mark.parametrize(
    ("name", "error"),
    [
        ("fsync", OSError(errno.ENOSPC, "No space left on device")),
        ("replace", PermissionError(errno.EACCES, "Access is denied")),
        ("replace", KeyboardInterrupt()),
    ],
    ids=["full disk", "locked file", "Ctrl+C"],
)
def test_a_failure_at_any_write_leaves_the_earlier_run(tissue, earlier, monkeypatch, name, error):
    real = getattr(os, name)
    for at in range(100):
        monkeypatch.setattr(os, name, failing_once(real, at, error))
        try:
            done = sv.batch(tissue.images, tissue.out, SECOND)
            break
        except (sv.Error, KeyboardInterrupt):
            assert results(tissue.out) == earlier
    monkeypatch.undo()
    assert at > 5 and not done.problems
    sv.batch(tissue.images, tissue.out.with_name("fresh"), SECOND)
    assert results(tissue.out) == results(tissue.out.with_name("fresh"))
    assert [p.name for p in (tissue.out / ".segviewer").iterdir() if p.is_dir()] == ["measured"]


def test_a_rerun_in_which_every_image_fails_changes_nothing(tissue, earlier):
    moving = sv.Settings(method=sv.MeanShift(), features=sv.Features(motion=1))
    with pytest.raises(sv.Error, match="next frame"):
        sv.batch(tissue.images, tissue.out, moving)
    assert results(tissue.out) == earlier


def test_a_cancelled_rerun_changes_nothing_and_resumes(tissue, earlier):
    job = Job()

    def stop_midway(state):
        job.cancelled = state == ("Segmenting", 1, 2)

    with job.running(), pytest.raises(Cancelled):
        sv.batch(tissue.images, tissue.out, SECOND, progress=stop_midway)
    assert results(tissue.out) == earlier
    assert sv.batch(tissue.images, tissue.out, SECOND).reused >= 1
    assert sv.read_labels(tissue.out / "tile0.png")[0].max() == 2


def test_a_bad_image_holds_nothing_back_and_its_earlier_result_is_set_aside(tissue, earlier):
    (tissue.images / "tile0.tif").write_text("damaged since")
    done = sv.batch(tissue.images, tissue.out, SECOND)
    assert (done.segmented, len(done.problems)) == (1, 1)
    assert not (tissue.out / "tile0.png").exists()
    assert results(tissue.out / "earlier-1") == earlier


def test_a_write_protected_table_is_refused_before_any_work(tissue, earlier):
    (tissue.out / "counts.csv").chmod(0o444)
    with pytest.raises(sv.Error, match="write-protected"):
        sv.batch(tissue.images, tissue.out, SECOND, progress=pytest.fail)
    assert results(tissue.out) == earlier


def test_another_format_replaces_the_labels(tissue, earlier):
    before = sv.read_labels(tissue.out / "tile1.png")[0]
    sv.batch(tissue.images, tissue.out, FIRST, label_format="tif")
    assert (sv.read_labels(tissue.out / "tile1.tif")[0] == before).all()
    assert not list(tissue.out.glob("*.png"))


def test_a_name_too_long_for_its_results_fails_alone(tissue, earlier):
    PIL.Image.fromarray((tissue.tile(9, 0)[0] >> 8).astype("u1")).save(
        tissue.images / f"{'x' * 249}.png"
    )
    done = sv.batch(tissue.images, tissue.out, SECOND)
    assert (done.segmented, len(done.problems)) == (2, 1)
