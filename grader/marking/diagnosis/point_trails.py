"""Trails that hold single values, for where the spans of an ordinary trail are too wide."""

from collections.abc import Callable, Iterator
from itertools import product

from grader.marking.diagnosis.branches import (
    Branch,
    exactly,
    merged,
)
from grader.marking.diagnosis.trail import MOST_BRANCHES, LineFamily, Trail
from grader.marking.precision import cut
from grader.marking.spans import Coefficients, Points
from grader.regression.formula import Number
from grader.regression.stages.line import (
    COEFFICIENTS,
)

# How a value is shortened, and to how many places more than are asked. Nine leaves it whole.
_HABITS: tuple[tuple[Callable[[float, int], float], int], ...] = (
    *((round, finer) for finer in (9, 0, 1, 2)),
    *((cut, finer) for finer in (0, 1, 2)),
)


class WrittenTrail(Trail):
    """The same trail, holding only the separate values that the student can have written down.

    It decides where rounding is magnified, so that a span of the ordinary trail is too wide to
    say that an answer in it follows from anything.
    """

    most_values = MOST_BRANCHES // 4

    def _from_right_answer(self, node: str, stage: str) -> list[Branch]:
        values = [exactly(self.settled[stage].answer.value), exactly(self._keys[stage])]
        return self._carried(stage, values + self._faulty_yet_right(node, stage))

    def _from_wrong_answer(self, node: str, stage: str) -> list[Branch]:
        answer, faults, matched, formula, meant, _ = self.settled[stage]
        values = {answer.value, *self._as_asked(stage, answer.value)}
        if matched:
            results = self.through(formula, node) if formula else self.results(node)
            fuller = [each.low for each in results if each.meets(answer.names)]
            finer = self._scheme.carried_places(stage, answer.value) + 1
            values.update(fuller, (round(value, finer) for value in fuller))
        branches = [exactly(value, faults) for value in values]
        return (branches + ([meant] if meant else []))[:MOST_BRANCHES]

    def _with_table_rounding(self, branch: Branch) -> Branch:
        return branch

    def _lines_through_means(self, slopes: Points, faults: int) -> list[LineFamily]:
        families = super()._lines_through_means(slopes, faults)
        return [LineFamily([line], each.faults) for each in families for line in each.lines]

    def _carried(self, stage: str, branches: list[Branch]) -> list[Branch]:
        """The values rounded, cut, and as they are: the first few, if they are many."""
        written: list[Branch] = []
        for branch in branches:
            faults = self._barred(stage, branch)
            values: list[Number] = [v for end in branch.ends for v in self._as_asked(stage, end)]
            written += (branch.between(value, value, faults) for value in values)
        unrounded = [b.between(b.low, b.high, self._barred(stage, b)) for b in branches]
        most = self.most_values
        return list(dict.fromkeys([*_spread(merged(written), most), *_spread(unrounded, most)]))


class FullerTrail(WrittenTrail):
    """A written trail that thins few values out, and has the digits behind every typed answer.

    It is slow, and reaches too much to name a mistake by. It only keeps follow-through from being
    lost among the values that the other trails leave out.
    """

    most_values = 4 * MOST_BRANCHES

    def _from_right_answer(self, node: str, stage: str) -> list[Branch]:
        return super()._from_right_answer(node, stage) + self._behind(node, stage)

    def _from_wrong_answer(self, node: str, stage: str) -> list[Branch]:
        return super()._from_wrong_answer(node, stage) + self._behind(node, stage)

    def _behind(self, node: str, stage: str) -> list[Branch]:
        """What one step from the typed answers gives, where that was written as this answer."""
        answer, faults, *_ = self.settled[stage]
        places = self._scheme.carried_places(stage, answer.value)
        straight = TypedTrail.retracing(self).results(node)
        fuller = {each.low for each in straight if each.meets(answer.to_the_digit)}
        kept = {way(value, places + finer) for value in fuller for way, finer in _HABITS}
        return [exactly(value, faults) for value in sorted(kept)]

    def _typed_lines(self) -> list[LineFamily]:
        if not (lines := super()._typed_lines()):
            return []
        intercept = self.settled["intercept"]
        return lines + [
            LineFamily([Coefficients(b.low, intercept.answer.value)], b.faults | intercept.faults)
            for b in self._behind("slope", "slope")
        ]


class TypedTrail(Trail):
    """The same trail, going straight on from the typed answers with no further rounding.

    That is the commonest way to follow through, so it must never be lost among the other values.
    """

    most_values = MOST_BRANCHES

    def _from_right_answer(self, node: str, stage: str) -> list[Branch]:
        settled = self.settled[stage]
        return [exactly(settled.answer.value, settled.faults)]

    _from_wrong_answer = _from_right_answer

    def _with_table_rounding(self, branch: Branch) -> Branch:
        return branch

    def _lines(self) -> list[LineFamily]:
        return [
            LineFamily([Coefficients(slope.low, intercept.low)], slope.faults | intercept.faults)
            for slope, intercept in product(*map(self.held, COEFFICIENTS))
        ]

    def _carried(self, stage: str, branches: list[Branch]) -> list[Branch]:
        # Each step that was not asked multiplies the values of those before it.
        kept = _spread(merged(branches), self.most_values)
        return [each.between(each.low, each.high, self._barred(stage, each)) for each in kept]


class _HabitTrail(TypedTrail):
    """The trail of a student who treats every value that they did not type in the same way."""

    rounder: Callable[[float, int], float]
    finer = 0
    most_values = 4 * MOST_BRANCHES

    def _from_right_answer(self, node: str, stage: str) -> list[Branch]:
        typed = super()._from_right_answer(node, stage)
        return self._carried(stage, [exactly(self._keys[stage])]) + typed

    def _carried(self, stage: str, branches: list[Branch]) -> list[Branch]:
        kept = []
        for each in branches:
            places = self._scheme.carried_places(stage, each.low) + self.finer
            value = self.rounder(each.low, places)
            kept.append(each.between(value, value))
        return super()._carried(stage, kept)


def of_each_habit(trail: Trail) -> Iterator[Trail]:
    """The trail of one who keeps every digit, and of those who round or cut at each place."""
    for rounder, finer in _HABITS:
        again = _HabitTrail.retracing(trail)
        again.rounder, again.finer = rounder, finer
        yield again


def _spread(branches: list[Branch], most: int) -> list[Branch]:
    """At most so many of the branches, evenly chosen."""
    step = max(1.0, len(branches) / most)
    return [branches[int((at + 0.5) * step)] for at in range(min(most, len(branches)))]
