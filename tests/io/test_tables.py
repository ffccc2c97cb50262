import numpy as np
import pytest

import segviewer as sv
from segviewer.io.tables import parse_points, read_points


@pytest.mark.parametrize(
    "text",
    [
        "1.5,2\n-3,40\n",
        "x,y\r\n1.5,2\r\n-3,40\r\n,\r\n",
        "Results, week 2\n\nx1;x2\n1,5;2\n-3;40",
        '"1.5","2"\n"-3","4E+1"',
        "1.5\t2\t\n−3\t40\t",
        "  15e-1   2\n -3.   40",
        "(1.5, 2)\n(-3, 40)",
        "[[1.5, 2],\n [-3, 40]]",
    ],
)
def test_points_as_people_write_them(text, tmp_path):
    (tmp_path / "a.csv").write_bytes(text.encode("utf-8-sig"))
    assert read_points(tmp_path / "a.csv").tolist() == [[1.5, 2], [-3, 40]]


def test_an_empty_cell_is_a_missing_coordinate():
    np.testing.assert_equal(parse_points("1,\nn/a,2\n3,4"), [[1, np.nan], [np.nan, 2], [3, 4]])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1,2\n(3.5),4", "line 2"),
        ("(3.5),(4)\n1,2", "line 1"),
        ("(3.5)\n1", "line 1"),
        ("1;2\n1,250;4", "decimal or thousands"),
        ("1,2\n3,4,5", "line 2 has 3 values"),
        ("1,cat\n3,dog", "'cat'"),
        ("x,y", "no numbers"),
    ],
)
def test_a_doubtful_table_is_refused_with_its_line(text, cause):
    with pytest.raises(sv.Error, match=cause):
        parse_points(text)
