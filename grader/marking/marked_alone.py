"""Which answers are correct where each is marked alone, as in a quiz's box or from a printed key.

`Acceptance` goes by the student's own earlier answers. Here they have been given but cannot be
seen, so an answer is correct if it would be after any that are the key rounded or cut as asked, or
sound results of those. Where the range is wide, it is still only those results that count.
"""

from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise, product, starmap

from grader.marking.acceptance import Acceptance
from grader.marking.precision import cut
from grader.marking.sound_range import SoundRange
from grader.marking.sound_results import Family, SoundResults
from grader.marking.spans import (
    Coefficients,
    Span,
    joined_spans,
    numbers_across,
    parts_within,
    span_of,
    sweep,
)
from grader.regression.formula import Number
from grader.regression.graph import Route
from grader.regression.stages.line import COEFFICIENTS, INTERCEPT
from grader.regression.stages.summaries import MEANS

# A span with more answers than this at the asked place is not gone through one by one.
_MOST_ANSWERS = 100
# With more intercepts than this behind one slope, their lines would fill the wide range up.
_MOST_INTERCEPTS = 8


class _AfterAnyAnswers(SoundResults):
    """The sound results, with what `SoundResults` adds for each answer that it may be shown."""

    def _too_many_to_list(self, stage: str, route: Route, spans: list[Span]) -> list[Span]:
        found = super()._too_many_to_list(stage, route, spans)
        if self._turns_on_an_answer(stage, route):
            found += self._from_points(stage, route, self._behind_each_answer, self._widest(stage))
            # Answers with a digit or two more than is asked give every number that is this near.
            found += self._near_the_key(stage, spans)
        return found

    def _turns_on_an_answer(self, stage: str, route: Route) -> bool:
        """Whether it is the rounding of an earlier answer that spreads the route's results."""
        return any(
            self._is_asked(node) or (self.is_wide(node) and self._follows_an_answer(node, stage))
            for node in route.nodes
            if self._matters(route, node, self._widest(stage))
        )

    def _behind_each_answer(self, node: str) -> list[Span]:
        """What may be carried forward from a node, parted at each answer that may be given."""
        if not self._is_asked(node):
            return self._range_of(node)
        stage, parts = self._graph.stage_of[node], []
        places = self._scheme.precision_of(stage).places(self._keys[stage])
        for span in self._range_of(node):
            answers = numbers_across(span, places, _MOST_ANSWERS)
            parts += parts_within(starmap(Span, pairwise(answers)), span) or [span]
        return parts

    def _slopes_to_the_digit(self, node: str) -> list[Span]:
        """Any digits may stand behind an answer, so between them the answers leave no gaps."""
        if self._is_asked(node):
            behind_one = min(2 * self._unit("slope"), float(self._extent(node).width))
            if behind_one * abs(self._keys["mean_x"]) <= self._widest("intercept"):
                return self._range_of(node)
        return super()._slopes_to_the_digit(node)

    def _is_asked(self, node: str) -> bool:
        return self._graph.stage_of.get(node) in self._scheme.numeric

    def _follows_an_answer(self, node: str, marked: str) -> bool:
        earlier = self._graph.upstream[self._graph.stage_of[node]] - {marked}
        return not earlier.isdisjoint(self._scheme.numeric)


class _WithWorkingUnseen(_AfterAnyAnswers):
    """The same, and what a marker on paper would allow only after a look at the other answers."""

    def _pairs(self) -> list[Family]:
        lines = {line for family in super()._pairs() for line in family}
        if any(map(self._is_asked, COEFFICIENTS)):
            # One may be rounded and the other cut.
            as_asked = (self._bounds.as_asked(name, self._key(name)) for name in COEFFICIENTS)
            lines.update(starmap(Coefficients, product(*as_asked)))
        fitted = self._graph.definitions.get("intercept") is INTERCEPT
        if fitted and all(map(self._is_asked, COEFFICIENTS)):
            lines.update(self._lines_of_few_digits())
        return [[line] for line in lines]

    def _lines_of_few_digits(self) -> Iterator[Coefficients]:
        """Each sound slope as it is written, with each intercept from the digits behind it."""
        mean_x, mean_y = (self._extent(name).ends for name in MEANS)
        sound, unit = self._extent("slope"), self._carried_unit("slope")
        of_slope, of_intercept = (
            self._bounds.carried_places(name, self._keys[name]) for name in COEFFICIENTS
        )
        for slope in numbers_across(sound, of_slope, _MOST_ANSWERS):
            for behind in parts_within([sound], Span(slope - unit, slope + unit)):
                fitting = span_of(sweep(INTERCEPT, [mean_y, behind.ends, mean_x]))
                for intercept in numbers_across(fitting, of_intercept, _MOST_INTERCEPTS):
                    yield Coefficients(slope, intercept)

    def _rounds_on_the_way(self, stage: str) -> bool:
        """Any earlier answer may have been cut, and so have shown rounding."""
        return self._follows_an_answer(stage, stage)


class _WithShortAnswers(SoundRange):
    """The bounds when each answer is used as it was given, though it has under three figures."""

    def carried_places(self, stage: str, value: Number) -> int:
        places = super().carried_places(stage, value)
        if stage not in self.scheme.numeric:
            return places
        return min(places, self.scheme.precision_of(stage).places(value))

    def _cut(self, stage: str, value: Number, places: int) -> Number:
        if stage not in self.scheme.numeric:
            return super()._cut(stage, value, places)
        return cut(value, max(places, self.scheme.precision_of(stage).places(value)))


class AfterSoundAnswers(Acceptance):
    """What is correct at sight, for a marker who can check the working behind anything else."""

    results_type = _AfterAnyAnswers

    def by_the_rounded_line(self, stage: str) -> float:
        """What the exact line gives once it is rounded as asked: the commonest other result."""
        values = dict(self.keys)
        for step, (compute, pick) in self.graph.working((stage,)).items():
            if step in COEFFICIENTS:
                key = self.keys[step]
                values[step] = round(key, self.scheme.carried_places(step, key))
            elif "intercept" in self.graph.upstream[step]:
                with suppress(ArithmeticError, ValueError):
                    values[step] = compute(*pick(values))
        return float(values[stage])


class _AfterUnseenAnswers(Acceptance):
    results_type = _WithWorkingUnseen


class _AfterShortAnswers(Acceptance):
    range_type = _WithShortAnswers


class MarkedAlone:
    """All that a box must accept when nobody will look at the other boxes.

    `acceptance` has seen no answers, and speaks for a student who left the others blank.
    """

    def __init__(self, acceptance: Acceptance) -> None:
        self._blank = acceptance
        problem, scheme, stages = acceptance.problem, acceptance.scheme, acceptance.stages
        self._sound = _AfterUnseenAnswers(problem, scheme, stages)
        self._short = _AfterShortAnswers(problem, scheme, stages)
        self._short_answers = {
            stage
            for stage, key in ((stage, acceptance.keys[stage]) for stage in stages)
            if scheme.precision_of(stage).places(key) < scheme.carried_places(stage, key)
        }

    def accepted_ranges(self, stage: str) -> list[Span]:
        """Everything that is correct, in order."""
        found = self._blank.accepted_ranges(stage)
        if self._blank.is_wide(stage):
            found += self._sound.accepted_ranges(stage)
        if self._short_answers & self._blank.graph.upstream[stage]:
            found += self._short.accepted_ranges(stage)
        return joined_spans(found)
