"""Tables of pairs as people save them."""

import io
from decimal import Decimal

import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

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
        "x y\n1 2,5\n2 3\n4 -1,25\n",
        "1st test,2nd test\n1,2.5\n2,3\n4,-1.25\n",
        "2019 sales,2020 sales\n1,2.5\n2,3\n4,-1.25\n",
        "#,y,x\n1,2.5,1\n2,3,2\n3,-1.25,4\n",
        "Town,2019,2020\nA,1,2.5\nB,2,3\nC,4,-1.25\n",
        "hours,score\n1 hour,$2.5\n2 hours,$3\n4 hours,-$1.25\n",
        # As R and pandas write them.
        "rownames,hours,score\n1,1,2.5\n5,2,3\n9,4,-1.25\n",
        '"","hours","score"\n"3",1,2.5\n"7",2,3\n"8",4,-1.25\n',
        "X,x,y\n1,1,2.5\n2,2,3\n3,4,-1.25\n",
        '"hours" "score"\n"1" 1 2.5\n"2" 2 3\n"3" 4 -1.25\n',
        "hours\tscore\n1\t1\t2.5\n2\t2\t3\n3\t4\t-1.25\n",
        (
            "            hours score\nMazda RX4       1   2.5\n"
            "Datsun B        2     3\nHornet          4 -1.25\n"
        ),
        (
            "            hours score\nMazda RX4       1   2.5\n"
            "Datsun 710      2     3\nFiat 128        4  -1.25\n"
        ),
        (
            "# A tibble: 3 × 2\n  hours score\n  <dbl> <dbl>\n"
            "1     1  2.5\n2     2  3\n3     4 -1.25\n"
        ),
        "x <- c(1, 2, 4)\ny <- c(2.5, 3, -1.25)\n",
        "  hours score\n1     1  2.5\n2     2    3\n3     4  -1.25\n",
        "# y x\n2.5 1\n3 2\n-1.25 4\n",
        "hours mark\n1 2.5\n2 3\n4 -1.25\n\nNumber of cases read:  3  Number of cases listed:  3\n",
        # As textbooks print them.
        "Mark (y),Hours (x)\n2.5,1\n3,2\n-1.25,4\n",
        '"Mark, y (%)",x\n2.5,1\n3,2\n-1.25,4\n',
        "Y = mark,X = hours\n2.5,1\n3,2\n-1.25,4\n",
        "y_i,x_i,x²\n2.5,1,1\n3,2,4\n-1.25,4,16\n",
        "Sales (y)  2.5 3 -1.25\nAdverts (x)  1 2 4\n",
        "y,x\n(kg),(cm)\n2.5,1\n3,2\n-1.25,4\n",
        "price,sales\n$1000s,1000s\n1,2.5\n2,3\n4,-1.25\n",
        "Hours,Age (y)\n1,2.5\n2,3\n4,-1.25\n",
        (
            "Town        Hours  Mark\nNew Alder       1   2.5\n"
            "Birch,N.W.      2     3\nCedar           4  -1.25\n"
        ),
        "Table 12.3\nStudy hours Exam score\n1 2.5\n2 3\n4 -1.25\nSource: our survey of 2020\n",
        "| x | y |\n|---|--:|\n| 1 | 2.5 |\n| 2 | 3 |\n| 4 | -1.25 |\n",
        "hours,1,2,4\nscore,2.5,3,-1.25\n",
        "Student\tA\tB\tC\tTotal\nhours\t1\t2\t4\t7\nscore\t2.5\t3\t-1.25\t4.25\n",
        "Student 1 2 3\nStudy hours 1 2 4\nExam score 2.5 3 -1.25\n",
        "x: 1, 2, 4\ny: 2.5, 3, -1.25\n",
        "(1, 2.5), (2, 3), (4, -1.25)",
        "(1,2.5)\n(2,3)\n(4,-1.25)\n",
        "3\n1 2.5\n2 3\n4 -1.25\n",
        "y,x\n3\n2.5,1\n3,2\n-1.25,4\n",
        "y,x\nMorning\n2.5,1\n3,2\n-1.25,4\n",
        "2019\n1,2.5\n2,3\n4,-1.25\n",
        # With totals and notes.
        "G,x,y\nA,1,2.5\nA,2,3\nA Total,3,5.5\nB,4,-1.25\nB Total,4,-1.25\nGrand Total,7,4.25\n",
        "G,x,y\nTotal,7,4.25\nA,1,2.5\nB,2,3\nC,4,-1.25\n",
        "x,y\n1,2.5\n2,3\n4,-1.25\nTotal,4.25\n",
        "Name,x,y\nA,1,2.5\nB,2,3\nMax,4,-1.25\nSum,7,4.25\nMean,2.3,1.4\nSD,1.5,2.3\n",
        "Rating,x,y\nGood,1,2.5\nAverage,2,3\nPoor,4,-1.25\n",
        'x,y\n1,2.5\n2,3\n4,-1.25\n,\n"Collected in May, by the class",\nn = 3,\n',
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
    assert read(tmp_path, "x;y\n1;1.500\n2;1.200,5\n3;2\n").y[0] == 1500
    assert read(tmp_path, "x;y\n1;1.500\n2;1.200.000\n3;2\n").y[0] == 1500
    assert read(tmp_path, "x,y\n1,1.500\n2,1.200\n3,2\n").y[0] == Decimal("1.5")


@pytest.mark.parametrize(
    ("content", "first"),
    [
        ("x y\n1,5 200\n2,5 300\n3,5 450\n", (1.5, 200)),
        ("1,5  200\n2,5  300\n3,5  450\n", (1.5, 200)),
        ("x,y\n1,5 200\n2,5 300\n3,5 450\n", (1, 5200)),
        ("1,5 200\n2,950\n3,5 450\n", (1, 5200)),
    ],
)
def test_the_rest_of_a_table_says_whether_a_comma_or_a_space_parts_it(tmp_path, content, first):
    pairs = read(tmp_path, content)
    assert (pairs.x[0], pairs.y[0]) == first


def test_a_pair_at_the_means_is_a_pair_where_nothing_sets_it_apart(tmp_path):
    assert read(tmp_path, "x,y\n1,2\n2,5\n6,8\n3,5\n").x == (1, 2, 6, 3)
    assert read(tmp_path, "n,x,y\nA,1,2\nD,3,5\nB,2,5\nC,6,8\n").x == (1, 3, 2, 6)


def test_a_first_pair_that_the_others_add_up_to_is_a_pair(tmp_path):
    assert read(tmp_path, "x,y\n1,2\n-3,-4\n1,2\n3,4\n").x == (1, -3, 1, 3)


def test_rows_can_be_named_in_a_table_that_runs_across(tmp_path):
    table = "town,A,B,C\nage,9,8,6\nscore,2.5,3,-1.25\nhours,1,2,4\n"
    assert read(tmp_path, table, x="hours", y="score") == ("hours", "score", X, Y)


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
        ("x,y\n1,5\n2,6\n3,8\nfour,19\n", "row 5: x is 'four'"),
        ("x,y\n1,5\n2,6\n3,8\n6,19\n", "row 5: these are the totals"),
        ("Ort,x,y\nA,1,5\nB,2,6\nC,4,8\nMittel,2.33,6.33\n", "row 5: these are the means"),
        ("Town,x,y\nA,1,5\nB,2,6\nC,6,10\n,3,7\n", "row 5: these are the means"),
        ("Ort;x;y\nA;1;2\nB;2;5\nC;6;8\nMittelwert;3;5\n", "row 5: these are the means"),
        ("Ort;x;y\nSchnitt;3;5\nA;1;2\nB;2;5\nC;6;8\n", "row 2: these are the means"),
        ("x,y\n1,2\n2,5\n6,8\n\n3,5\n", "row 6: these are the means"),
        ("O,x,y\nA,1,2\nB,2,5\nC,4,9\nAnzahl,3,3\nMittel,2.3,5.3\n", "row 6: these are the means"),
        ("O,x,y\nA,1,2\nB,2,5\nC,6,8\nStreuung,2.65,3\n", "row 5: these are the standard dev"),
        ("R,x,y\nAll regions,10,21\nN,1,2\nS,2,5\nE,3,6\nW,4,8\n", "row 2: these are the totals"),
        (
            "R,x,y\nAll,70.1,5.1\nN,10.0,2.2\nS,20.0,5.3\nE,40.0,6.1\n",
            "row 2: these are the totals",
        ),
        ("R,x,y\nA,1,2\nB,2,5\nC,4,6\nNord,7,13\n" + "D,3,3\n" * 9, "row 5: these are the totals"),
        ("3 2\n1 2\n2 5\n4 6\n", "row 1: this could be a pair, or the number of rows"),
        ("x y\n7\n1 2\n2 5\n4 6\n", "row 2: 7 stands alone"),
        ("1,5 200\n2,5 300\n3,5 450\n", "row 1: in '1,5 200', either the comma or the space"),
        ("1 200,5\n2 300,5\n3 450,1\n", "either the comma or the space"),
        ("Firm,x,y\nShell,1,2\nTotal,2,4\nBP,3,5\nEni,4,9\n", "row 3: 'Total' is among the pairs"),
        ("n,x,y\nA,1,2\nB,2,4\nC,3,5\nTotal,6,11\nSS,2,4.7\n", "row 5: 'Total' is among the pairs"),
        ("x y\n1 1 2\n2 2 4\n3 3 5\n# i 46 more rows\n", "row 5: rows are left out"),
        ("x,y\n1,2\n2,4\n...,...\n9,5\n", "row 4: rows are left out"),
        ("x\ty\n1\t2\n*\t7\n2\t4\n3\t5\n", "row 3: x is '*'"),
        ("Age (y),Height\n1,2\n2,4\n3,5\n", "could be y, or x in years"),
        ("x,1,2,3,4\ny,5,6,,8\n", "column 4: no value for y"),
        ("x,y,x,y\n1,5,4,9\n2,6,5,9\n3,8,6,11\n", "x is a heading 2 times"),
        ("x,y\n1,5 kg\n2,600 g\n3,8 kg\n", "row 3: y is '600 g', in other units"),
        ("x;y\n1;1.250\n2;980\n3;2.100\n", "row 2: 1.250 could be 1.25 or 1250"),
        ("x,y\n1,2,5\n2,3,5\n3,4,5\n", "3 cells, in a table of 2"),
        ("a,b,c\n1,2,3\n4,5,7\n", "--x and --y"),
        ("x,y\n1,5\n2,(6)\n3,8\n", "row 3: y is (6); write it with no brackets"),
        ("100m,200m\n11,23\n12,24\n13,27\n", "row 1: '100m' could be a heading or a value"),
        ("Note: a,1,2,3\n", "no pairs"),
        ("week,ads,sales\n1,2,3\n2,4,5\n3,5,9\n", "--x and --y"),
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


@given(st.lists(st.sampled_from([*'123,,;  \n\n\t.(x)":', "Total", "1.500", "NA", "1,2\n", "y"])))
def test_any_text_gives_pairs_or_a_reason(tmp_path_factory, words):
    try:
        pairs = read(tmp_path_factory.getbasetemp(), "".join(words))
    except DataError as error:
        assert "data.csv" in str(error)
    else:
        assert len(pairs.x) == len(pairs.y) >= 3


@pytest.mark.parametrize("error", ["#DIV/0!", "#N/A", "#NV", "#¡VALOR!", "####"])
@pytest.mark.parametrize("at", [1, 2, 5])
def test_a_row_that_begins_with_a_spreadsheets_error_is_no_note(tmp_path, error, at):
    lines = ["x,y", "1,2", "2,5", "4,7", "6,8"]
    lines.insert(at, f"{error},3")
    (path := tmp_path / "t.csv").write_text("\n".join(lines), encoding="utf-8")
    with pytest.raises(DataError, match=f"row {at + 1}: x is"):
        read_pairs(path)
