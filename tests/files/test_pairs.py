"""Tables of pairs as people save them."""

import io
from decimal import Decimal

import pytest
import xlsxwriter

from grader.errors import DataError
from grader.files.pairs import read_pairs

X, Y = (1, 2, 4), (Decimal("2.5"), 3, Decimal("-1.25"))


def read(tmp_path, content, **columns):
    path = tmp_path / "data.csv"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_pairs(path, **columns)


@pytest.mark.parametrize(
    "content",
    [
        "x,y\n1,2.5\n2,3\n4,-1.25\n",
        "1,2.5\n2,3\n4,-1.25",
        "Y;X\r\n2,5;1\r\n3;2\r\n−1,25;4\r\n",
        "Week 3 data\n\nhours\tscore\n1\t2.5\n\n2\t3\n4\t-1.25\n\t\n".encode("utf-16"),
        "\ufeffsep=;\ncafé;thé\n1;2.5\n2;3\n4;-1.25\n",
        'name, hours, score,\nAda, 1, "2,5",\nBo, 2, 3,\nCy, 4, "-1,25",\n'.encode("cp1252"),
        ",hours,score\n0,1,2.5\n1,2,3\n2,4,-1.25\n",
        "No.,hours,score\n1,1,2.5\n2,2,3\n3,4,-1.25\n",
        "x y\n1 2.5\n2  3\n4 -1.25\n",
    ],
)
def test_the_same_pairs_however_saved(tmp_path, content):
    assert read(tmp_path, content)[2:] == (X, Y)


def test_a_workbook(tmp_path):
    data = io.BytesIO()
    with xlsxwriter.Workbook(data) as book:
        sheet = book.add_worksheet()
        for at, row in enumerate([("x", "y"), (1, 2.5), (2, 3), (4, -1.25)]):
            sheet.write_row(at + 2, 1, row)
    assert read(tmp_path, data.getvalue())[2:] == (X, Y)


def test_columns_can_be_named(tmp_path):
    table = "a,b,c\n9,2.5,1\n8,3,2\n6,-1.25,4\n"
    assert read(tmp_path, table, x="C", y="b")[2:] == (X, Y)


def test_other_cells_settle_what_a_comma_means(tmp_path):
    assert read(tmp_path, "x;y\n1;1,250\n2;0,5\n3;2\n").y[0] == Decimal("1.25")
    assert read(tmp_path, "x;y\n1;1,250\n2;0.5\n3;2\n").y[0] == 1250


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("x,y\n2,1\n2,3\n2,4\n", "rows 2 to 4: every x is 2"),
        ("x,y\n1,5\n2,5\n3,5\n", "every y is 5"),
        ("x,y\n1,5\n2,6\n", "at least 3 pairs, and there are 2"),
        ("x,y\n1,5\n2\n3,7\n4,8\n", "row 3: no value for y"),
        ("x,y\n1,\n2,6\n3,7\n4,9\n", "row 2: no value for y"),
        ("x,y\n1,5\n2,6,7\n3,7\n", "row 3: 3 cells, in a table of 2"),
        ("x,y\n1,5\n2,six\n3,7\n", "row 3: y is 'six'"),
        ("x,y\n1,5\n2,6\n3,8\nTotal,19\n", "row 5: x is 'Total'"),
        ("x;y\n1;1,250\n2;3\n3;2\n", "row 2: 1,250 could be 1.25 or 1250"),
        ("a,b,c\n1,2,3\n2,4,5\n3,5,9\n", "--x and --y"),
        ("row,score\n1,2\n2,4\n3,5\n", "--x and --y"),
        ("", "no pairs"),
        (b"%PDF-1.7", "not a table"),
        (b"PK\x03\x04 broken", "not a spreadsheet"),
    ],
)
def test_a_table_that_cannot_be_used_says_where_and_why(tmp_path, content, message):
    with pytest.raises(DataError, match=r"data\.csv") as error:
        read(tmp_path, content)
    assert message in str(error.value)
