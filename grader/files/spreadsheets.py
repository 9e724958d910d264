"""Writing CSV and xlsx files, in which text stays text and never runs as a formula."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from datetime import datetime

Cell = str | float | None

_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")
_HARMLESS = re.compile(r"-|[-+]?[\d.,]+(?:[eE][-+]?\d+)?")
_NARROWEST, _WIDEST = 12, 50


class Verbatim(str):
    """An id or a header that an LMS has to get back exactly as it gave it."""


def csv_bytes(
    rows: Iterable[Sequence[Cell]],
    separator: str = ",",
    encoding: str = "utf-8-sig",
    *,
    quote_all: bool = False,
) -> bytes:
    """Text that a spreadsheet would run gets an apostrophe. Excel needs the default's BOM."""
    out = io.StringIO()
    writer = csv.writer(
        out, delimiter=separator, quoting=csv.QUOTE_ALL if quote_all else csv.QUOTE_MINIMAL
    )
    writer.writerows(map(_safe, row) for row in rows)
    return out.getvalue().encode(encoding, "replace")


def _safe(cell: Cell) -> Cell:
    if isinstance(cell, float):
        return f"{cell:.12g}"
    if type(cell) is str and _FORMULA.match(cell) and not _HARMLESS.fullmatch(cell):
        return f"'{cell}"
    return cell


def xlsx_bytes(rows: Iterable[Sequence[Cell]], name: str = "Sheet1", frozen: int = 1) -> bytes:
    """One sheet, with a header row and so many `frozen` columns kept in view.

    Empty cells are formatted as text, so that a 3/4 typed into one does not become a date.
    """
    from xlsxwriter import Workbook

    table = list(rows)
    out = io.BytesIO()
    with Workbook(out, {"in_memory": True}) as book:
        # A fixed date, so that the same rows make the same file.
        book.set_properties({"created": datetime(2000, 1, 1)})
        sheet = book.add_worksheet(name)
        text, number = book.add_format({"num_format": "@"}), book.add_format()
        heading = book.add_format({"num_format": "@", "bold": True, "bottom": 1})
        for at in range(len(table[0]) if table else 0):
            longest = max(len(str(row[at] or "")) for row in table[:200] if at < len(row))
            sheet.set_column(at, at, min(max(longest + 2, _NARROWEST), _WIDEST), text)
        for down, row in enumerate(table):
            for at, cell in enumerate(row):
                if cell is None or cell == "":
                    sheet.write_blank(down, at, None, text)
                elif isinstance(cell, str):
                    sheet.write_string(down, at, cell, text if down else heading)
                else:
                    sheet.write_number(down, at, cell, number)
        sheet.freeze_panes(1, frozen)
        sheet.ignore_errors({"number_stored_as_text": "A1:XFD1048576"})
    return out.getvalue()
