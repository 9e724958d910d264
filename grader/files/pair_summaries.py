"""Rows of totals and means in a table of pairs, which must never be fitted as data."""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate, islice
from statistics import fmean, pstdev, pvariance, stdev, variance
from typing import NamedTuple

from grader.errors import DataError
from grader.files.pair_layout import DataRows, number_in
from grader.files.tables import Row
from grader.regression.problem import Figure, places_in

_TOTAL = re.compile(
    r"(?:grand |sub-?|column )?(?:totals?|sums?)\b|.* (?:sub)?total$|[Σ∑](?![^\W\dxy])", re.I
)
_STATISTIC = re.compile(
    r"(?:means?|averages?|avg|median|variance|count|std|st\.? ?dev|standard deviation)\b"
    r"|[xy]\u0304|ȳ",
    re.I,
)
# These could as well be a person or a place, unless another summary stands above them.
_SHORT_STATISTIC = re.compile(r"(?:max|min)(?:imum)?|s\.?d\.?|var|n|range", re.I)
_SPREADS = (
    *(("standard deviations", each) for each in (stdev, pstdev)),
    *(("variances", each) for each in (variance, pvariance)),
)
# At the head or the foot of a table.
_MOST_SUMMARIES = 8
_ROWS_SAMPLED = 1000
_FEWEST_POSSIBLE_PAIRS = 400
_FEWEST_ROWS = 3


def without_summaries(data: DataRows) -> DataRows:
    """The data less its rows of totals, and the statistics at its foot."""
    rows = data.rows
    end = len(rows)
    for at in reversed(range(len(rows))):
        label = _label(rows[at])
        if _TOTAL.match(label) or _STATISTIC.match(label):
            end = at
        elif not _SHORT_STATISTIC.fullmatch(label):
            break
    kept: list[Row] = []
    group: list[Row] = []
    for at, row in enumerate(rows[:end]):
        if not _TOTAL.match(_label(row)):
            kept.append(row)
            group.append(row)
        # A total may head the table, or close each of its groups. Total is also a firm's name.
        elif _adds_up(row, group if end < len(rows) else []) or _adds_up(row, rows[at + 1 : end]):
            group = []
        else:
            raise DataError(
                f"{data.place(row)}: {_label(row)[:40]!r} is among the pairs; delete this "
                f"{data.direction} and any other summary, or give it another name if it is a pair"
            )
    return data._replace(rows=kept)


def _adds_up(total: Row, rows: Sequence[Row]) -> bool:
    """Whether any number in a row is the sum of its column in these rows."""

    def value(row: Row, at: int) -> float:
        return next((each.value for each in number_in(row.cells[at])), math.nan)

    return bool(rows) and any(
        math.isclose(math.fsum(value(row, at) for row in rows), value(total, at))
        for at in range(len(total.cells))
    )


def _label(row: Row) -> str:
    return next(filter(None, row.cells), "").strip("*_: ")


def refuse_unlabelled_summaries(data: DataRows, x: Sequence[Figure], y: Sequence[Figure]) -> None:
    """Asks about a row that summarises others, under a label that we do not know, or none."""
    table = _Table(data, (x, y))
    kinds = ((table.summary_kind(at, others), at, others) for at, others in table.candidates())
    if found := [each for each in kinds if each[0]]:
        # A total among the pairs spoils their means, so it is named first.
        kind, at, others = min(found, key=lambda each: each[0] != "totals")
        raise DataError(
            f"{data.place(data.rows[at])}: these are the {kind} of the values "
            f"{'before' if at > others.start else 'after'} them; delete this {data.direction} "
            "and any other summary, or make it the second of the pairs if it is one"
        )


class _Table:
    """The pairs, in which a summary is known by its values and by how it stands out."""

    def __init__(self, data: DataRows, columns: Sequence[Sequence[Figure]]) -> None:
        self._rows, self._figures = data.rows, columns
        self._columns = [list(map(float, column)) for column in columns]

    def candidates(self) -> Iterator[tuple[int, slice]]:
        """Rows, each with those that it may summarise. Other summaries may stand between."""
        count = len(self._rows)
        for end in range(max(_FEWEST_ROWS, count - _MOST_SUMMARIES), count):
            for at in range(end, count):
                if self._is_set_apart(at) or (at == end and at >= count - _FEWEST_ROWS):
                    yield at, slice(0, end)
        # Nobody heads a table with a summary and gives no sign of it.
        for start in range(1, min(_MOST_SUMMARIES, count - _FEWEST_ROWS) + 1):
            for at in range(start):
                if self._is_set_apart(at):
                    yield at, slice(start, count)
        # The first of a table's subtotals.
        sums = zip(*map(accumulate, self._columns), strict=True)
        for at, so_far in enumerate(islice(sums, count - 1), 1):
            here = (column[at] for column in self._columns)
            adds_up = at >= _FEWEST_ROWS and all(map(math.isclose, so_far, here))
            if adds_up and self._is_set_apart(at):
                yield at, slice(0, at)

    def _is_named(self, at: int) -> bool:
        return any(cell and not number_in(cell) for cell in self._rows[at].cells)

    def _is_set_apart(self, at: int) -> bool:
        """Whether a row has a name, or lacks the others' one, or follows the first empty line."""
        rows, row = self._rows, self._rows[at]
        if self._is_named(at) or (not row.cells[0] and all(each.cells[0] for each in rows[:at])):
            return True
        return at > 1 and row.number > rows[at - 1].number + 1 == rows[0].number + at

    def summary_kind(self, at: int, others: slice) -> str | None:
        cells = [
            _Cell(column[at], places_in(figures[at]), column[others])
            for column, figures in zip(self._columns, self._figures, strict=True)
        ]
        if all(cell.is_total for cell in cells):
            return "totals"
        # A pair may well lie at the means, but then it is written as the others are.
        finer = any(
            cell.places > max(map(places_in, figures[others][:_ROWS_SAMPLED]))
            for cell, figures in zip(cells, self._figures, strict=True)
        )
        all_others = len(cells[0].others) == len(self._rows) - 1
        outermost = all_others and self._is_set_apart(at)
        if (finer or outermost) and all(cell.shows(fmean) for cell in cells):
            exact = all(math.isclose(fmean(cell.others), cell.value) for cell in cells)
            # Among small whole numbers, a named pair often rounds to the means by chance.
            rare = math.prod(cell.steps for cell in cells) >= _FEWEST_POSSIBLE_PAIRS
            if finer or exact or rare or not self._is_named(at):
                return "means"
        # A total of people may stand beside a rate, which is some average of the others.
        no_totals = [cell for cell in cells if not cell.is_rounded_total] if outermost else cells
        if len(no_totals) < len(cells) and all(cell.is_between for cell in no_totals):
            return "totals"
        for kind, statistic in _SPREADS if finer else ():
            if all(cell.shows(statistic) for cell in cells):
                return kind
        label = _label(self._rows[at]).casefold()
        for name, extreme in (("max", max), ("min", min)):
            if label in (name, f"{name}imum") and all(cell.shows(extreme) for cell in cells):
                return "extremes"
        return None


class _Cell(NamedTuple):
    """A value that may be a summary, its decimal places, and the others in its column."""

    value: float
    places: int
    others: list[float]

    def shows(self, statistic: Callable[[list[float]], float]) -> bool:
        return abs(statistic(self.others) - self.value) <= 0.51 * 10.0**-self.places

    @property
    def steps(self) -> float:
        """How many values like it there are within the range of the others."""
        return (max(self.others) - min(self.others)) * 10.0**self.places

    @property
    def is_total(self) -> bool:
        return bool(self.value) and math.isclose(math.fsum(self.others), self.value)

    @property
    def is_rounded_total(self) -> bool:
        """Published figures are rounded one by one, and so miss their total by a little."""
        gap = abs(math.fsum(self.others) - self.value)
        near = gap <= min(len(self.others) * 0.5 * 10**-self.places, 0.01 * self.value)
        return near and min(self.others) >= 0 and max(self.others) < self.value

    @property
    def is_between(self) -> bool:
        return min(self.others) < self.value < max(self.others)
