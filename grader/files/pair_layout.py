"""Finding the header and the data in a table of pairs, however it is laid out.

Titles, rules and notes are left out, and a table that runs across the page is turned to run down.
"""

import re
from collections.abc import Callable, Collection, Iterator
from functools import lru_cache
from itertools import groupby, islice, takewhile, zip_longest
from typing import NamedTuple

from grader.errors import DataError
from grader.files.tables import Row, Table, is_workbook, parse_table
from grader.files.text import decode
from grader.parsing.numbers import read_number
from grader.parsing.reading import Readings, Unreadable

_LINES_COMPARED = 60
_MOST_TITLES = 10
_FIGURE = re.compile(r"[-−+]?[\d.,]+")
_BEGINS_AS_NUMBER = re.compile(r"[-−+$€£(]{0,2}[.,]?\d")
_MISSING = re.compile(r"na|nan|n/a|[-–—.?*]", re.I)
_YEAR = re.compile(r"(?:19|20)\d\d")
# A spreadsheet's error, such as #DIV/0! or #NV, begins no note: its row is a damaged pair.
# Nor does a star alone, which is Minitab's missing value.
_NOTE = re.compile(
    r"#(?![^\sa-z]+$)|\*.|†|(?i:(?:sources?|notes?|table|figure|number of cases)\b|n ?=|\[\d+ rows)"
)
# What R, pandas and textbooks print in place of rows that they leave out.
_LEFT_OUT = re.compile(r"(?:(?:\.{2,3}|[…⋮]) ?){2,}$|#.{0,12}\d more rows?|.{0,50}omitted \d+ rows")
# Below a heading: "(kg)", or "$1000s".
_SCALE = r"\W{0,2}1?0{2,9}'?s\)?"
_UNITS = re.compile(rf"|[(\[].*[)\]]|{_SCALE}")
# What R prints between a tibble's header and its rows, and Markdown below a header.
_RULE = re.compile(r"<\w{1,8}>|[\W_]*")
# A cell that was cut out wrongly: "5 2", "x: 1" or "c(1". A space may part thousands, though.
_UNCUT = re.compile(
    r"^[-−]?[\d.,]{1,30};?(?: [-−]?\d(?!\d\d\b)| {2,}[-−]?\d)"
    r"|(?<!\d)[:=] ?[-−]?\d[\d.]*$|\([-−]?\d[^)]{0,30}$"
)
# 1.5 and 200, or 1 and 5200.
_COMMA_OR_SPACE = re.compile(r"[-−]?(?:\d+,\d{1,3} \d{3}|\d{1,3} \d{3},\d+)")
_ORDERED_PAIR = re.compile(r"\( *([^(),; ]+) *[,;] *([^(),; ]+) *\)")
_LIST = re.compile(r"([^:=<\d][^:=<]{0,60})(?:[:=]|<-) *(?:c?\(|\[)?([^()\[\]]*)[)\]]?")


class DataRows(NamedTuple):
    """A table's header, which may be empty, and its rows of data, all of one width."""

    header: list[str]
    rows: list[Row]
    source: str
    # What parted the cells in the file, or "" in a workbook.
    separator: str
    # Whether the table ran across the page, so that each row here was a column there.
    across: bool = False

    def place(self, row: Row) -> str:
        return f"{self.source}, {self.direction} {row.number}"

    @property
    def direction(self) -> str:
        return "column" if self.across else "row"


@lru_cache(maxsize=1024)
def number_in(cell: str) -> Readings:
    """The numbers that a cell can mean: none, one, or two where its comma is in doubt."""
    readings = read_number(cell, "unit")
    return () if isinstance(readings, Unreadable) or "=" in cell or ":" in cell else readings


def units_in(cell: str) -> str:
    """The words after a cell's number, with no plural."""
    return re.split(r"\d", cell)[-1].strip(" .,;)").casefold().removesuffix("s")


def find_data(data: bytes, source: str, names: Collection[str]) -> DataRows:
    """The data in a file. `names` are those of any columns that are wanted."""
    table = _cells(data, source)
    for row in table.rows:
        if _LEFT_OUT.match(" ".join(filter(None, row.cells))[:200]):
            raise DataError(f"{table.place(row)}: rows are left out here; give the whole table")
    rows = [row for row in table.rows if not all(map(_RULE.fullmatch, row.cells))]
    rows = [row for row in rows if not _is_note(row)]
    with_pairs = list(
        islice((at for at, row in enumerate(rows) if _holds_a_pair(row)), _MOST_TITLES)
    )
    if not with_pairs:
        raise DataError(f"{source}: no row holds two numbers, so there are no pairs")
    start = next((at for at in with_pairs if not _is_heading(rows, at)), with_pairs[0])
    # A first pair with a gap or a typing error in it is still a pair, and not a title.
    while start and _is_damaged_pair(rows[start - 1]) and not _is_heading(rows, start - 1):
        start -= 1
    body = rows[start:]
    while len(body) > 1 and _is_remark(body[-1]):
        body.pop()
    start = _above_count_line(table, rows[:start], body)
    # A line of one cell below the header, such as a group's name, is not the header.
    if start > 1 and _is_alone(rows[start - 1]) and not _is_alone(rows[start - 2]):
        start -= len(rows[start - 2].cells) == len(body[0].cells)
    above = rows[start - 1].cells if start else []
    if start > 1 and all(map(_UNITS.fullmatch, above)) and len(rows[start - 2].cells) == len(above):
        above = rows[start - 2].cells
    header = above if sum(map(bool, above)) > 1 else []
    if _runs_across(header, body, names):
        # The names of the cases are kept, since one of them may be "Total".
        cases = [rows[start - 1]] if len(header) == len(body[0].cells) else []
        return _turned(table, cases + body)
    if not header and body[0].cells == [str(len(body) - 1), str(len(body[0].cells))]:
        raise DataError(
            f"{table.place(body[0])}: this could be a pair, or the number of rows and columns; "
            "delete it, or put a header above it if it is a pair"
        )
    return _squared(table, header, body)


def _is_alone(row: Row) -> bool:
    return sum(map(bool, row.cells)) == 1


def _above_count_line(table: Table, above: list[Row], body: list[Row]) -> int:
    """How many rows stand above the data, less one that only says how many pairs there are."""
    if not (above and _is_alone(above[-1]) and _FIGURE.fullmatch(cell := _first_cell(above[-1]))):
        return len(above)
    counts = len(body), sum(map(bool, map(number_in, body[0].cells)))
    if cell in map(str, counts) or (_YEAR.fullmatch(cell) and _heads_column(cell, _firsts(body))):
        return len(above) - 1
    raise DataError(
        f"{table.place(above[-1])}: {cell} stands alone, and is not the number of pairs; "
        "complete the pair, or delete the row"
    )


def _firsts(rows: list[Row]) -> list[str]:
    return list(map(_first_cell, rows[:_LINES_COMPARED]))


def _cells(data: bytes, source: str) -> Table:
    """The file cut into cells, in whichever way gives the most rows that hold two numbers."""
    table = parse_table(data, source)
    if is_workbook(data):
        return table._replace(separator="")
    lines = [line.strip() for line in decode(data).splitlines()]
    ways: list[Callable[[list[str]], Iterator[Row]]] = [_as_lists, _aligned, _spaced, _as_points]
    sample = list(filter(None, lines))[:_LINES_COMPARED]
    best = max(ways, key=lambda way: _merit(list(way(sample))))
    gain = _clean_rows(list(best(sample))) - _clean_rows(table.rows[:_LINES_COMPARED])
    if gain < 0 or (gain == 0 and not _is_parted_by_spaces(table, lines)):
        return table
    return Table(source, [row for row in best(lines) if any(row.cells)], " ")


def _is_parted_by_spaces(table: Table, lines: list[str]) -> bool:
    """Whether the comma in rows such as "1,5 200" is a decimal mark. Only a header can say."""
    at = next((at for at, line in enumerate(lines) if _COMMA_OR_SPACE.fullmatch(line)), None)
    if at is None:
        return False
    pairs = [row for row in table.rows if _holds_a_pair(row)]
    # A row such as "2,950" has no space, so its comma must part the cells.
    if not pairs or not all(" " in "".join(row.cells) for row in pairs):
        return False
    header = next((line for line in reversed(lines[: pairs[0].number - 1]) if line), "")
    if "," in header or len(header.split()) == 2:
        return "," not in header
    raise DataError(
        f"{table.source}, row {at + 1}: in {lines[at]!r}, either the comma or the space could part "
        "x from y; put a semicolon between them in every row"
    )


def _merit(rows: list[Row]) -> tuple[int, int, bool]:
    """Most clean rows, then rows of one width, then a header that is cut up too."""
    widths = {len(row.cells) for row in rows if _holds_a_pair(row)}
    above = [*takewhile(lambda row: not _holds_a_pair(row), rows)][-1:]
    return _clean_rows(rows), -len(widths), any(map(_is_header_in_words, above))


def _clean_rows(rows: list[Row]) -> int:
    """How many rows hold two numbers, and no cell in which numbers have been left together."""
    return sum(_holds_a_pair(row) and not any(map(_UNCUT.search, row.cells)) for row in rows)


def _aligned(lines: list[str]) -> Iterator[Row]:
    """Cells that are parted by two spaces or more, and may hold single ones."""
    for number, line in enumerate(lines, 1):
        yield Row(number, [cell.strip('"') for cell in re.split(r"\s{2,}|\t", line)])


def _spaced(lines: list[str]) -> Iterator[Row]:
    """Cells that are parted by any space. Beside numbers, a run of words is one name."""
    for number, line in enumerate(lines, 1):
        cells = [cell.strip('"') for cell in re.findall(r'"[^"]*"|\S+', line)]
        if any(map(_is_value, cells)):
            runs = [(is_value, list(run)) for is_value, run in groupby(cells, _is_value)]
            cells = [
                cell for is_value, run in runs for cell in (run if is_value else [" ".join(run)])
            ]
        yield Row(number, cells)


def _is_value(cell: str) -> bool:
    return bool(_BEGINS_AS_NUMBER.match(cell) or _MISSING.fullmatch(cell))


def _as_lists(lines: list[str]) -> Iterator[Row]:
    """Lines such as "x: 1, 2, 3" and "x <- c(1, 2, 3)"."""
    for number, line in enumerate(lines, 1):
        if listed := _LIST.fullmatch(line):
            name, values = (part.strip() for part in listed.groups())
            gap = r"[,;]?\s+|;" if re.search(r"[\s;]", values) else ","
            yield Row(number, [name, *re.split(gap, values)])
        else:
            yield Row(number, [line])


def _as_points(lines: list[str]) -> Iterator[Row]:
    """Ordered pairs, such as "(1, 2), (3, 5)"."""
    for number, line in enumerate(lines, 1):
        points = _ORDERED_PAIR.findall(line)
        if len(points) == line.count("(") == line.count(")") > 0:
            yield from (Row(number, list(point)) for point in points)
        else:
            yield Row(number, [line])


def _first_cell(row: Row) -> str:
    return next(filter(None, row.cells))


def _holds_a_pair(row: Row) -> bool:
    numbers = filter(number_in, filter(None, row.cells))
    return next(numbers, None) is not None and next(numbers, None) is not None


def _is_damaged_pair(row: Row) -> bool:
    is_title = _NOTE.match(_first_cell(row))
    return len(row.cells) > 1 and any(map(_FIGURE.fullmatch, row.cells)) and not is_title


def _is_heading(rows: list[Row], at: int) -> bool:
    """Whether a row is a title or a header, though it holds numbers: "1st test", or "2019"."""
    row, below = rows[at], rows[at + 1 : at + _LINES_COMPARED]
    if not below:
        return False
    has_words = not all(map(_is_value, filter(None, row.cells)))
    if has_words and _is_header_in_words(below[0]):
        return True
    columns = [
        (cell, [other.cells[column] for other in below if column < len(other.cells)])
        for column, cell in enumerate(row.cells)
        if number_in(cell)
    ]
    return len(columns) > 1 and all(_heads_column(cell, others) for cell, others in columns)


def _is_header_in_words(row: Row) -> bool:
    filled = list(filter(None, row.cells))
    return len(filled) > 1 and not any(map(_is_value, filled))


def _heads_column(cell: str, below: list[str]) -> bool:
    if _YEAR.fullmatch(cell):
        values = [readings[0].value for readings in map(number_in, below) if readings]
        return len(values) > 2 and not any(1000 <= value <= 4000 for value in values)
    if re.fullmatch(_SCALE, cell):
        return not any(units_in(other) for other in below if number_in(other))
    # "100m" could be a heading or a value with its units, so it is left to be asked about.
    is_words = re.search(
        r"\d(?:st|nd|rd|th)\b|^(?:19|20)\d\d [^\W\d]{3}|\d[ -]?[a-z]{1,9} (?!per )[a-z]", cell, re.I
    )
    return bool(is_words) and not any(units_in(other) for other in below if number_in(other))


def _is_note(row: Row) -> bool:
    """Whether a row says that it is a note. "Table" and "#" may also begin a pair or a header."""
    first = _first_cell(row)
    if not _NOTE.match(first):
        return False
    return ":" in first or not (_holds_a_pair(row) or _is_header_in_words(row))


def _is_remark(row: Row) -> bool:
    """Whether a row below the data is words about it."""
    first, *others = filter(None, row.cells)
    if _NOTE.match(first):
        return not _holds_a_pair(row)
    in_words = not any(map(_BEGINS_AS_NUMBER.match, row.cells))
    return in_words and (not others or " " in first or not any(map(_MISSING.fullmatch, others)))


def _runs_across(header: list[str], body: list[Row], names: Collection[str]) -> bool:
    """Whether each row is a variable. Two rows are too few to be anything else."""
    if min(sum(map(bool, map(number_in, row.cells))) for row in body[:_LINES_COMPARED]) < 3:
        return False
    labels = {_first_cell(row).casefold() for row in body}
    wanted = {name.casefold() for name in names}
    named = wanted <= labels and not wanted <= {name.casefold() for name in header}
    labelled = not any(map(_FIGURE.fullmatch, labels))
    if header:
        return named or (labelled and len(body) == 2)
    return labelled or len(body) == 2


def _turned(table: Table, body: list[Row]) -> DataRows:
    columns = zip_longest(*(row.cells for row in body), fillvalue="")
    rows = [Row(number, list(cells)) for number, cells in enumerate(columns, 1) if any(cells)]
    header = [] if any(map(_FIGURE.fullmatch, rows[0].cells)) else rows.pop(0).cells
    names = [name.rstrip(" :=") for name in header]
    return DataRows(names, rows, table.source, table.separator, across=True)


def _squared(table: Table, header: list[str], body: list[Row]) -> DataRows:
    """The rows at the header's width, less any column that is empty throughout."""
    spaced, first = table.separator == " ", body[0].cells
    if header[:1] == ["#"] and len(header) == len(first) + 1:
        header = header[1:]  # NumPy writes its header as a comment
    if header and _has_unheaded_row_names(header, body, table.separator != ","):
        header = ["", *header]
    elif spaced and len(header) > len(first):
        header = []  # its names hold spaces, so nothing says where each begins
    width = len(header or first)
    for row in body:
        # Where spaces part the cells, nothing shows which one is missing.
        short = spaced and 2 < width > len(row.cells) and number_in(row.cells[0])
        if any(row.cells[width:]) or short:
            raise DataError(f"{table.place(row)}: {len(row.cells)} cells, in a table of {width}")
    rows = [Row(row.number, row.cells + [""] * (width - len(row.cells))) for row in body]
    used = [at for at in range(width) if (header and header[at]) or any(r.cells[at] for r in rows)]
    rows = [Row(row.number, [row.cells[at] for at in used]) for row in rows]
    return DataRows([header[at] for at in used if header], rows, table.source, table.separator)


def _has_unheaded_row_names(header: list[str], body: list[Row], may_be_numbers: bool) -> bool:
    """Whether each row begins with a name that has no heading, as R writes them."""
    if not all(len(row.cells) == len(header) + 1 and row.cells[-1] for row in body):
        return False
    names = [row.cells[0] for row in body]
    if not any(map(number_in, names)):
        return True
    # A decimal comma makes one more cell too, so numbers will not do between commas.
    return may_be_numbers and all(map(str.isdigit, names)) and len(set(names)) == len(names)
