"""A table of x and y values, as someone saved it."""

import re
from decimal import Decimal
from pathlib import Path
from typing import NamedTuple

from grader.errors import DataError
from grader.files.tables import Row, Table, read_table
from grader.marking.reading import Readings, Unreadable
from grader.marking.typed import read_number
from grader.regression.problem import Figure, require_fit
from grader.regression.surd import as_fraction

MOST_ROWS = 100_000
_ROW_NUMBER = re.compile(r"|#|no\.?|nr\.?|n|i|id|row|index|obs\.?|observation|unnamed: 0|.*[ _]id")


class Pairs(NamedTuple):
    x_name: str
    y_name: str
    x: tuple[Figure, ...]
    y: tuple[Figure, ...]


def read_pairs(path: Path, x: str | None = None, y: str | None = None) -> Pairs:
    """x and y are the columns so named, or else the table's only two numeric columns."""
    table = read_table(path)
    if all(len(row.cells) == 1 for row in table.rows):
        # Columns typed with spaces between them.
        table = table._replace(rows=[Row(row.number, row.cells[0].split()) for row in table.rows])
    start = next((at for at, row in enumerate(table.rows) if _count_numbers(row) >= 2), None)
    if start is None:
        raise DataError(f"{path}: no row holds two numbers, so there are no pairs")
    # A first pair with a gap or a typing error in it is still a pair, and not a title.
    while start and len(table.rows[start - 1].cells) > 1 and _damaged_pair(table.rows[start - 1]):
        start -= 1
    rows = table.rows[start:]
    if len(rows) > MOST_ROWS:
        raise DataError(f"{path}: a table may have up to {MOST_ROWS:,} rows")
    above = table.rows[start - 1].cells if start else []
    header = above if sum(map(bool, above)) > 1 else []
    width = len(header or rows[0].cells)
    for row in rows:
        if any(row.cells[width:]):
            raise DataError(f"{table.place(row)}: {len(row.cells)} cells, in a table of {width}")
    columns = _choose(table, header, rows, width, x, y)
    names = [(header[at] if header else "") or name for at, name in zip(columns, "xy", strict=True)]
    xs, ys = (_column(table, rows, at, name) for at, name in zip(columns, names, strict=True))
    require_fit(xs, ys, f"{path}, rows {rows[0].number} to {rows[-1].number}")
    return Pairs(names[0], names[1], xs, ys)


def _read(cell: str) -> Readings:
    readings = read_number(cell, "unit")
    return () if isinstance(readings, Unreadable) or "=" in cell or ":" in cell else readings


def _count_numbers(row: Row) -> int:
    return sum(bool(_read(cell)) for cell in row.cells)


def _damaged_pair(row: Row) -> bool:
    return any(re.fullmatch(r"[-−+]?[\d.,]+", cell) for cell in row.cells)


def _choose(
    table: Table, header: list[str], rows: list[Row], width: int, x: str | None, y: str | None
) -> tuple[int, int]:
    names = [name.casefold() for name in header]
    for wanted in filter(None, (x, y)):
        if wanted.casefold() not in names:
            have = f"its columns are {', '.join(header)}" if header else "it has no header"
            raise DataError(f"{table.source}: no column is called {wanted!r}; {have}")
    wanted_names = ((x or "x").casefold(), (y or "y").casefold())
    named = [names.index(name) if name in names else None for name in wanted_names]
    others = [at for at in range(width) if at not in named]
    numeric = [at for at in others if width == 2 or _mostly_numbers(rows, at)]
    left = [at for at in numeric if not _counts_rows(names, rows, at)]
    if None in named and len(left) != named.count(None):
        found = ", ".join((header[at] if header else "") or f"column {at + 1}" for at in numeric)
        raise DataError(
            f"{table.source}: cannot tell which columns are x and y (numeric: {found or 'none'}); "
            "head them x and y, or name them with --x and --y"
        )
    first, second = (left.pop(0) if at is None else at for at in named)
    if first == second:
        raise DataError(f"{table.source}: x and y are the same column")
    return first, second


def _mostly_numbers(rows: list[Row], at: int) -> bool:
    sample = rows[:50]
    return 2 * sum(bool(_read(row.cells[at])) for row in sample if at < len(row.cells)) > len(
        sample
    )


def _counts_rows(names: list[str], rows: list[Row], at: int) -> bool:
    """Whether a column is headed as a row number or an id. 1, 2, 3 alone could be real data."""
    if not names or not _ROW_NUMBER.fullmatch(names[at]):
        return False
    cells = [row.cells[at] for row in rows if at < len(row.cells)]
    counting = any(cells == list(map(str, range(s, s + len(cells)))) for s in (0, 1))
    return counting or names[at].endswith("id")


def _column(table: Table, rows: list[Row], at: int, name: str) -> tuple[Figure, ...]:
    cells = []
    for row in rows:
        cell = row.cells[at] if at < len(row.cells) else ""
        if not cell:
            raise DataError(f"{table.place(row)}: no value for {name}; every row needs both")
        readings = _read(cell)
        if not readings or readings[0].places is None:
            raise DataError(f"{table.place(row)}: {name} is {cell[:40]!r}, which is not a decimal")
        cells.append((row, cell, readings))
    marks = _decimal_marks(rows) if any(len(readings) > 1 for *_, readings in cells) else set()
    figures: list[Figure] = []
    for row, cell, readings in cells:
        if len(readings) > 1 and len(marks) != 1:
            raise DataError(
                f"{table.place(row)}: {cell} could be {readings[0].value:g} or "
                f"{readings[1].value:g}; write it as one of those"
            )
        reading = readings[-1 if marks == {"."} else 0]
        places = max(reading.places or 0, 0)
        digits = int(as_fraction(reading.exact) * 10**places)
        figures.append(Decimal(f"{digits}e-{places}") if places else digits)
    return tuple(figures)


def _decimal_marks(rows: list[Row]) -> set[str]:
    """Those in the cells that can be read only one way, which show what a comma means here."""
    sure = (cell for row in rows for cell in row.cells if len(_read(cell)) == 1)
    found = (re.search(r"([.,])\d+\D*$", cell) for cell in sure)
    return {mark[1] for mark in found if mark and mark.string.count(mark[1]) == 1}
