"""A table of x and y values, as someone saved it."""

import re
from collections.abc import Iterable
from decimal import Decimal
from pathlib import Path
from typing import NamedTuple

from grader.errors import DataError
from grader.files.pair_layout import DataRows, find_data, number_in, units_in
from grader.files.pair_summaries import refuse_unlabelled_summaries, without_summaries
from grader.files.tables import Row
from grader.files.text import read_bytes
from grader.parsing.qualifiers import is_bracketed
from grader.parsing.reading import Reading
from grader.regression.problem import Figure, require_fit

MOST_ROWS = 100_000
_ROWS_SAMPLED = 50
# Headings of a column that says which row this is.
_ROW_NAME = re.compile(r"|row[ ._]?names?|unnamed: 0|\.\.\.1|(?:.*[ _])?id")
# Headings that mean that only above 1, 2, 3, and those that could even then be a variable.
_ROW_NUMBER = re.compile(r"#|no\.?|nr\.?|n|i|row|index|obs\.?|observation")
_CASE = re.compile(
    r"(?:case|student|subject|person|patient|participant|item|pair)(?: no\.?| number| #)?"
)
# "Mark (y)", "Mark, y (%)", "y = mark", "y (kg)" and "y_i", but not "y²" or "(y - 4)".
_LETTERED = re.compile(
    r".*\w ?\(([xy])\)|.*\w(?:, | ?= ?)([xy])(?: \([^()]*\))?|([xy])(?:_?[iᵢ]| ?[=:,] ?\w.*| \(.*)?"
)
_POINT_OR_THOUSANDS = re.compile(r"\D*[1-9]\d{0,2}\.\d{3}\D*")


class PairedData(NamedTuple):
    """The x and y columns of a table, with their names."""

    x_name: str
    y_name: str
    x: tuple[Figure, ...]
    y: tuple[Figure, ...]


def read_pairs(
    path: Path,
    x: str | None = None,
    y: str | None = None,
    *,
    how_to_name: str = "--x and --y",
) -> PairedData:
    """The pairs in the columns named `x` and `y`, or else in the only two numeric columns.

    `how_to_name` is what a message tells the user to name the columns with.
    """
    data = find_data(read_bytes(path), str(path), (x or "x", y or "y"))
    if len(data.rows) > MOST_ROWS:
        raise DataError(f"{path}: a table may have up to {MOST_ROWS:,} rows")
    data = without_summaries(data)
    if not data.rows:
        raise DataError(f"{path}: it holds only totals, so there are no pairs")
    x_at, y_at = _choose_columns(data, x, y, how_to_name)
    x_name, y_name = _heading(data, x_at) or "x", _heading(data, y_at) or "y"
    xs, ys = _column(data, x_at, x_name), _column(data, y_at, y_name)
    first, last = data.rows[0].number, data.rows[-1].number
    require_fit(xs, ys, f"{path}, {data.direction}s {first} to {last}")
    refuse_unlabelled_summaries(data, xs, ys)
    return PairedData(x_name, y_name, xs, ys)


def _heading(data: DataRows, at: int) -> str:
    return data.header[at] if data.header else ""


def _choose_columns(
    data: DataRows, x: str | None, y: str | None, how_to_name: str
) -> tuple[int, int]:
    named = [_column_called(data, x or "x"), _column_called(data, y or "y")]
    if x is None and y is None and None in named:
        # A textbook gives the letter beside the words, and does not always put x first.
        letters = list(map(_letter_in, data.header))
        if letters.count("x") == 1:
            named[0] = letters.index("x")
            named[1] = letters.index("y") if letters.count("y") == 1 else named[1]
    for wanted, at in zip((x, y), named, strict=True):
        if wanted and at is None:
            have = (
                f"its columns are {', '.join(data.header)}" if data.header else "it has no header"
            )
            raise DataError(f"{data.source}: no column is called {wanted!r}; {have}")
    width = len(data.rows[0].cells)
    numeric = [at for at in range(width) if width == 2 or _mostly_numbers(data.rows, at)]
    left = [at for at in numeric if at not in named and not _names_rows(data, at, len(numeric))]
    if None in named and len(left) != named.count(None):
        found = ", ".join(_heading(data, at) or f"column {at + 1}" for at in numeric)
        raise DataError(
            f"{data.source}: cannot tell which columns are x and y (numeric: {found or 'none'}); "
            f"head them x and y, or name them with {how_to_name}"
        )
    first, second = (left.pop(0) if at is None else at for at in named)
    if named[0] is None and y is None and _letter_in(_heading(data, first)) == "y":
        raise DataError(
            f"{data.source}: {data.header[first]!r} could be y, or x in years; head the columns "
            f"x and y, or name them with {how_to_name}"
        )
    if first == second:
        raise DataError(f"{data.source}: x and y are the same column")
    return first, second


def _letter_in(heading: str) -> str:
    """The x or y by which a heading calls its variable, or ""."""
    found = _LETTERED.fullmatch(heading[:200].casefold())
    return "".join(found.groups("")) if found else ""


def _column_called(data: DataRows, name: str) -> int | None:
    """Letter case counts only where it has to: R heads its row numbers X."""
    exact = [at for at, heading in enumerate(data.header) if heading == name]
    alike = [at for at, heading in enumerate(data.header) if heading.casefold() == name.casefold()]
    found = exact or alike
    if len(found) > 1:
        raise DataError(
            f"{data.source}: {name} is a heading {len(found)} times; "
            "join the parts into one table, or give each its own name"
        )
    return found[0] if found else None


def _mostly_numbers(rows: list[Row], at: int) -> bool:
    sample = rows[:_ROWS_SAMPLED]
    return 2 * sum(bool(number_in(row.cells[at])) for row in sample) > len(sample)


def _names_rows(data: DataRows, at: int, numeric_columns: int) -> bool:
    """Whether a column is headed as a row number or an id. 1, 2, 3 alone could be real data."""
    if not data.header:
        return False
    heading, cells = data.header[at].casefold(), [row.cells[at] for row in data.rows]
    counts = any(cells == list(map(str, range(s, s + len(cells)))) for s in (0, 1))
    if _ROW_NAME.fullmatch(heading):
        return counts or bool(heading) or (at == 0 and all(map(str.isdigit, cells)))
    spare = numeric_columns > 2 and _CASE.fullmatch(heading)
    return counts and bool(spare or _ROW_NUMBER.fullmatch(heading))


def _column(data: DataRows, at: int, name: str) -> tuple[Figure, ...]:
    cells = [row.cells[at] for row in data.rows]
    in_doubt = any(len(_readings(data, cell)) > 1 for cell in set(cells))
    marks: set[str] = set()
    if in_doubt:
        every_cell = (cell for row in data.rows for cell in row.cells)
        marks = _decimal_marks(data, cells) or _decimal_marks(data, every_cell)
    if (
        not data.header
        and cells[0][-1:].isalpha()
        and number_in(cells[0])
        and all(cell[-1:].isdigit() for cell in cells[1:])
    ):
        raise DataError(
            f"{data.place(data.rows[0])}: {cells[0]!r} could be a heading or a value; "
            "begin a heading with a letter, or leave a value's units off"
        )
    first_units = ""
    figures: dict[str, Figure] = {}
    for row, cell in zip(data.rows, cells, strict=True):
        if cell in figures:
            continue
        reading = _settled(data, row, cell, name, marks)
        units = "" if cell[-1].isdigit() else units_in(cell)
        first_units = first_units or units
        if units and units != first_units:
            raise DataError(
                f"{data.place(row)}: {name} is {cell!r}, in other units than those above"
            )
        places = max(reading.places or 0, 0)
        digits = int(reading.exact * 10**places)
        figures[cell] = Decimal(f"{digits}e-{places}") if places else digits
    return tuple(map(figures.__getitem__, cells))


def _readings(data: DataRows, cell: str) -> tuple[Reading, ...]:
    """What a cell can mean. Of two, the first takes its one mark as a decimal mark."""
    # A workbook's numbers reach us with a decimal point, whatever they were shown with.
    if data.separator and "," not in cell and _POINT_OR_THOUSANDS.fullmatch(cell):
        return number_in(cell) + number_in(cell.replace(".", "", 1))
    return number_in(cell)


def _settled(data: DataRows, row: Row, cell: str, name: str, marks: set[str]) -> Reading:
    """The cell's one number, given the decimal `marks` that the other cells use."""
    if not cell:
        raise DataError(
            f"{data.place(row)}: no value for {name}; every {data.direction} needs both"
        )
    readings = _readings(data, cell)
    if not readings or readings[0].places is None:
        raise DataError(f"{data.place(row)}: {name} is {cell[:40]!r}, which is not a decimal")
    if is_bracketed(cell):
        raise DataError(
            f"{data.place(row)}: {name} is {cell}; write it with no brackets, and with a minus "
            "sign if it is negative"
        )
    if len(readings) == 1:
        return readings[0]
    as_decimal, as_thousands = readings
    own_mark = "," if "," in cell else "."
    # Semicolons part the cells where a comma is the decimal mark, so a point there is in doubt.
    if marks == {own_mark} or (not marks and own_mark == "." and data.separator != ";"):
        return as_decimal
    if len(marks) == 1:
        return as_thousands
    raise DataError(
        f"{data.place(row)}: {cell} could be {as_decimal.value:g} or {as_thousands.value:g}; "
        "write it as one of those"
    )


def _decimal_marks(data: DataRows, cells: Iterable[str]) -> set[str]:
    """The decimal marks shown by the cells that can be read only one way."""
    marks = set()
    for cell in cells:
        if len(_readings(data, cell)) == 1 and (found := re.findall(r"[.,](?=\d)", cell)):
            last = found[-1]
            # A mark that comes twice parts thousands, so the decimal mark is the other one.
            marks.add(last if found.count(last) == 1 else "," if last == "." else ".")
    return marks
