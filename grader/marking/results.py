"""The one record of marks that feeds the terminal, the pages, JSON and every LMS."""

from __future__ import annotations

from collections.abc import Callable
from typing import Literal

from msgspec import Struct, msgpack

Verdict = Literal["correct", "follow_through", "mistake", "wrong", "unreadable", "missing"]
# Why an answer that follows from an earlier one earned nothing for it.
Bar = Literal["impossible", "trivial", "repeated", "classmate"]


class Cause(Struct, frozen=True, gc=False):
    """A named mistake, and the facts that show it.

    `stages` is where it was made, which may be steps that were not asked. A mistake in a formula
    has that formula at `MISTAKES[mistake].formulas[stages[0]][variant]`. `facts` holds what else
    the feedback can quote; `grader.marking.mistakes` lists the facts of each mistake.
    """

    mistake: str
    stages: tuple[str, ...] = ()
    variant: int = 0
    facts: dict[str, float | str] = {}


class StageMark(Struct, frozen=True, omit_defaults=True, gc=False):
    """What one answer earned, and why."""

    typed: str
    verdict: Verdict
    credit: float = 0.0
    # The number that a numeric answer was read as.
    value: float | None = None
    causes: tuple[Cause, ...] = ()
    # Whether the causes were all at work together, as against each being enough alone.
    compound: bool = False
    # The stages whose faults this answer carries forward.
    follows: tuple[str, ...] = ()
    barred: Bar | None = None
    # The reading passed over, where "1,581" could be two numbers.
    other_reading: float | None = None
    # Why the answer is unreadable, as a key into the wording catalogue.
    unreadable: str | None = None
    # An equation's marks for "slope" and "intercept".
    parts: dict[str, StageMark] | None = None
    # The place, from 0, of the option that a choice answer was read as.
    option: int | None = None
    # The right value, beside a number that is not correct.
    key: float | None = None

    @property
    def mistakes(self) -> list[str]:
        return list(dict.fromkeys(cause.mistake for cause in self.causes))


class ProblemMarks(Struct, frozen=True):
    """A mark for each asked stage, in the order asked."""

    stages: dict[str, StageMark]
    score: float
    out_of: float
    # The weights that are not 1.
    weights: dict[str, float] = {}

    def __reduce__(self) -> tuple[Callable[[bytes], ProblemMarks], tuple[bytes]]:
        """Marks pass between processes by the thousand, and pickle is slow at small records."""
        return _unpacked, (msgpack.encode(self),)


_DECODER = msgpack.Decoder(ProblemMarks)


def _unpacked(packed: bytes) -> ProblemMarks:
    return _DECODER.decode(packed)
