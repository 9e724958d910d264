"""Lines and the rows of tables, as labels and answers."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from grader.files.answer_lines import (
    IDENTITY,
    NUMBERED,
    VALUE,
    Pair,
    is_number,
    names_a_stage,
    pairs_on,
)

# A line of text is a row of one cell.
Row = Sequence[str]

BARE_NUMBER = re.compile(r"\d{1,2}(?:\.\d{1,2})?")
ANSWER_WORD = re.compile(r"(?:my |your |final )?(?:answers?|ans\.?|values?|results?|responses?)")
_BARE_CODE = re.compile(r"[C-X][^\W_AEIOUa-z]{2}-[^\W_AEIOUa-z]{3}")
# Stands before a label that is a number alone, which could as well be an x from the data.
WEAK = "\1"


def pieces_in(rows: Sequence[Row]) -> Iterator[Pair]:
    for tabular, group in groupby(rows, lambda row: sum(map(bool, row)) > 1):
        if tabular:
            yield from _table(list(group))
        else:
            for row in group:
                yield from _line("".join(row))


def _line(line: str) -> list[Pair]:
    if _BARE_CODE.fullmatch(line):
        return [("sheet code", line)]
    number, _, rest = line.partition(" ")
    one_number = re.match(r"\d+/\d|\d{3}\b", rest)  # "10 1/2", or "1 234"
    counted = BARE_NUMBER.fullmatch(number) and not NUMBERED.match(line)
    if counted and not one_number and is_number(rest.strip()):
        return [(WEAK + number, rest.strip())]
    return pairs_on(line)


def _table(rows: list[Row]) -> Iterator[Pair]:
    if len(rows[0]) == 2 and ANSWER_WORD.fullmatch(rows[0][0].lower()) and rows[0][1].isalpha():
        rows = [row[::-1] for row in rows] if len(rows[0][1]) > 1 else rows  # answers on the left
    at, answers = 0, None
    while at < len(rows):
        row, below = rows[at], rows[at + 1 : at + 3]
        heads = [n for n, cell in enumerate(row) if n and ANSWER_WORD.fullmatch(cell.lower())]
        if heads:
            answers = heads[-1]
        elif _heads_columns(row, below):
            yield from (pair for pair in zip(row, below[0], strict=False) if any(pair))
            yield from (("", cell) for cell in below[0][len(row) :] if cell)
            at += 1
        elif answers is not None and answers > 1 and not IDENTITY.fullmatch(row[0].strip(":")):
            names = [cell for cell in row[: min(answers, 2)] if cell]
            named = names if names and BARE_NUMBER.fullmatch(names[0].strip(".)")) else names[:1]
            yield " ".join(named), "".join(row[answers : answers + 1])
        else:
            yield from _row([cell for cell in row if cell and cell not in "=:"], answers is None)
        at += 1


def _heads_columns(row: Row, below: Sequence[Row]) -> bool:
    """Whether the row is labels, with one row of answers beneath it."""
    if not below or not any(map(is_number, below[0])) or any(map(names_a_stage, below[0][:1])):
        return False
    if len(below) > 1 and sum(map(is_number, below[1])) > 1:
        return False
    if list(row) == [str(n + 1) for n in range(max(len(row), 3))]:
        return True
    if any((is_number(cell) and not names_a_stage(cell)) or "=" in cell for cell in row):
        return False
    return any(map(names_a_stage, row[1:])) or (len(row) > 2 and row[0].lower() != "x")


def _row(cells: list[str], unheaded: bool) -> Iterator[Pair]:
    if len(cells) < 2 or (all(pairs_on(cells[0])[0]) and re.search(r"[=:≈]|^\d+[.)] ", cells[0])):
        yield from (pair for cell in cells for pair in pairs_on(cell))
        return
    label, *rest = cells
    label = label.rstrip(" =:")
    if BARE_NUMBER.fullmatch(label.strip(".()")) and not VALUE.match(rest[0]):
        if len(rest) == 1:
            yield from pairs_on(f"{label.strip('.()')}. {rest[0]}")
            return
        label = f"{label.strip('.()')}. {rest.pop(0).rstrip(' =:')}"
    while len(rest) > 2 and not VALUE.match(rest[1]) and VALUE.match(rest[2]):
        yield label, rest[0]
        label, *rest = rest[1:]
    figures = [cell for cell in rest if re.search(r"\d", cell)]
    if BARE_NUMBER.fullmatch(label) and unheaded:
        label = WEAK + label
    data = label.lower() in ("x", "y") or label.startswith(WEAK)
    a_figure = re.fullmatch(r"[-−+]?[\d.,]+", label) and not NUMBERED.fullmatch(
        f"{label.rstrip('.')}."
    )
    if a_figure or (data and (len(figures) > 1 or rest[0].lower() == "y")):
        yield "", "  ".join(cells)
    else:
        yield label, figures[0] if len(figures) == 1 else " | ".join(rest)
