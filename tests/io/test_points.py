import numpy as np
import pytest

import segviewer as sv
from segviewer.core.cache import Cache
from segviewer.document.document import Document
from segviewer.document.dots import Dots
from segviewer.document.inputs import Inputs
from segviewer.io.opening import open_inputs
from segviewer.io.points import parse_points, read_points
from segviewer.io.workspaces import write_document
from segviewer.workspace.history import History

NAN = np.nan


@pytest.mark.parametrize(
    "text",
    [
        "1.5,2\n-3,40\n",
        "x,y\r\n1.5,2\r\n-3,40\r\n,\r\n",
        "Results, week 2\n\nx1;x2\n1,5;2\n-3;40",
        "Exported,2024\nx,y\n1.5,2\n\n-3,40",
        '"1.5","2"\n"-3","4E+1"',
        '"1,5",2\n-3,40',
        "1.5\t2\t\n−3\t40\t",
        "  15e-1   2\n -3.   40",
        "x,y\nmm,-\n1.5,2\n  \n-3,40",
        "# x y\n1.5 2\n-3 40",
        "(1.5, 2)\n(-3, 40)",
        "[[1.5, 2],\n [-3, 40]]",
        ",x,y\n7,1.5,2\n9,-3,40",
        ",0,1\n0,1.5,2\n1,-3,40",
        '"x" "y"\n"1" 1.5 2\n"2" -3 40',
        "Cell ID,x,y,label\n31,1.5,2,1\n5,-3,40,2",
        'name,x,y\n"Smith; J",1.5,2\n"1a",-3,40',
        "1.5,cat,2\n-3,dog,40",
    ],
)
def test_points_as_people_write_them(text, tmp_path):
    (tmp_path / "a.csv").write_bytes(text.encode("utf-8-sig"))
    assert read_points(tmp_path / "a.csv").coordinates.tolist() == [[1.5, 2], [-3, 40]]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1,\nn/a,2\n3,4", [[1, NAN], [NAN, 2], [3, 4]]),
        ("x,y\n1,2\n,\n3,4", [[1, 2], [NAN, NAN], [3, 4]]),
        ("x,y\n,\n1,2", [[NAN, NAN], [1, 2]]),
        ("name,x\na,\nb,1\nc,\nd,\ne,2\nf,3", [[NAN], [1], [NAN], [NAN], [2], [3]]),
        ("sample,450,550\na,1,2\nb,3,4", [[1, 2], [3, 4]]),
        ("450 nm,550 nm\n1,2\n3,4", [[1, 2], [3, 4]]),
        ("row,x\n1,7\n2,7", [[7], [7]]),
        ("x\n1\n\n3\n\n", [[1], [NAN], [3]]),
        ("seed length\n1,5\n2\n3,25", [[1.5], [2], [3.25]]),
        ("1,5\n2,05", [[1.5], [2.05]]),
        ("1,5\n2,7", [[1, 5], [2, 7]]),
        ("1.200;0,5\n950;1.000,25", [[1200, 0.5], [950, 1000.25]]),
        ('"1,200",0.5\n950,2', [[1200, 0.5], [950, 2]]),
        ("1.200,3\n950,2", [[1.2, 3], [950, 2]]),
        ("1 200,5;3\n950;2", [[1200.5, 3], [950, 2]]),
        ("x,y\n1,7\n2,7\n3,7\n4,7\n5,7", [[x, 7] for x in range(1, 6)]),
        ("cell,y\n1,7\n2,7\n3,7\n4,7\n5,7", [[7]] * 5),
    ],
)
def test_every_row_keeps_its_place_and_its_value(text, expected):
    np.testing.assert_equal(parse_points(text).coordinates, expected)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_headings_name_the_axes_and_are_saved(encoding, tmp_path):
    (tmp_path / "a.csv").write_bytes("y,Länge (µm),kind\n1,100,a\n9,900,b\n".encode(encoding))
    inputs = open_inputs(tmp_path / "a.csv", Cache())
    assert inputs.dots.points.notes == ("Not used as coordinates: “kind”.",)
    write_document(Document(inputs), tmp_path / "a.segviewer")
    result = sv.segment(sv.read_workspace(tmp_path / "a.segviewer")[0], sv.KMeans(k=1))
    assert result.feature_names == ("y", "Länge (µm)")
    assert result.centers.tolist() == [[5, 500]]
    assert sv.cluster(tmp_path / "a.csv", sv.KMeans(k=1)).feature_names == result.feature_names


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1,2\n(3.5),4", "line 2"),
        ("(3.5),(4)\n1,2", "line 1"),
        ("(3.5)\n1", "line 1"),
        ("1;2\n1,250;4", "decimal or thousands"),
        ("1.200;2\n950;4", "line 1 has '1.200'"),
        ("1,2\n3,4,5", "line 2 has 3 values"),
        ("x,y\noops,2\n3,4\n5,6", "line 2 has 'oops'"),
        ("1,2\n3,oops\n5,6", "line 2 has 'oops'"),
        ("x,y\n1,2\nx,y\n5,6\n7,8", "line 3 has 'x'"),
        ("1,2 mm\n3,4 mm", "'2 mm'"),
        ("name,x\na,1\nb,2\nTotal,3", "line 4 has 'Total'"),
        ("1,7\n2,7\n3,7\n4,7\n5,7", "row numbers"),
        ("x,y", "no numbers"),
        pytest.param("1,2\n3," + "9" * 5000, "line 2 has a cell of over", id="long"),
        pytest.param("1,2\n3," + "9 " * 10**6, "line 2 has a cell of over", id="longer"),
    ],
)
def test_a_doubtful_table_is_refused_with_its_line(text, cause):
    with pytest.raises(sv.Error, match=cause) as refusal:
        parse_points(text)
    assert len(str(refusal.value)) < 200


@pytest.mark.parametrize(("encoding", "cause"), [("cp1252", "heading 'size .m'"), ("utf-16", "it")])
def test_another_encoding_is_named(encoding, cause, tmp_path):
    (tmp_path / "a.csv").write_bytes("size µm,y\n1,2\n".encode(encoding))
    with pytest.raises(sv.Error, match=f"{cause} is not UTF-8"):
        read_points(tmp_path / "a.csv")


def test_many_edits_to_many_dots_take_bounded_memory():
    history, dots = History(), Dots(np.zeros((100_000, 2)), ["a", "b"])
    for _ in range(80):
        history.record(Document(Inputs(dots=dots)), None)
        dots = dots.edited(dots.coordinates + 1)
    assert 50e6 < sum(one.inputs.dots.coordinates.nbytes for one in history.past) <= 100e6
    assert history.undo(Document()).inputs.dots.given_names == ("a", "b")
