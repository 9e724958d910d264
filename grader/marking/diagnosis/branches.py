"""Values that a student may have reached, each with the faults on the way to it."""

from collections.abc import Iterable
from functools import cache

from msgspec import Struct

from grader.marking.spans import Points, Span
from grader.regression.graph import Graph

# Faults are sets of bits: these four, and above them one for each stage, from `fault_bits`.
THEORY = 1
FROM_IMPOSSIBLE = 2
FROM_TRIVIAL = 4
# An unexplained value is among the faults.
UNSURE = 8
_FIRST_STAGE = 16
AT_ANY_STAGE = -_FIRST_STAGE
BARRED = FROM_IMPOSSIBLE | FROM_TRIVIAL


class Branch(Struct, frozen=True, gc=False):
    """The span of a value that was reached in one way, and the faults on that way."""

    low: float
    high: float
    faults: int = 0
    # The unasked steps that it took with a fault in them, and those that it took with none, as
    # `fault_bits`. No step can be in both: a student works each one out once.
    faulty_steps: int = 0
    sound_steps: int = 0

    def between(self, low: float, high: float, faults: int | None = None) -> "Branch":
        """The branch with other ends, and perhaps other faults."""
        faults = self.faults if faults is None else faults
        return Branch(low, high, faults, self.faulty_steps, self.sound_steps)

    @property
    def span(self) -> Span:
        return Span(self.low, self.high)

    @property
    def ends(self) -> Points:
        """Both ends, or the one number where they are the same."""
        return (self.low,) if self.low == self.high else (self.low, self.high)

    def meets(self, window: Span) -> bool:
        return bool(self.low <= window.high and window.low <= self.high)


def exactly(value: float, faults: int = 0) -> Branch:
    """A branch of one number."""
    return Branch(value, value, faults)


@cache
def fault_bits(graph: Graph) -> dict[str, int]:
    """The bit that stands for a fault which is charged at each stage."""
    return {stage: _FIRST_STAGE << place for place, stage in enumerate(graph.definitions)}


def told_apart(branches: list[Branch], step: int) -> list[Branch]:
    """The values of one unasked step, each marked as taking it with a fault or with none."""
    if len(branches) < 2:
        return branches
    return [
        Branch(b.low, b.high, b.faults, b.faulty_steps | step, b.sound_steps)
        if b.faults
        else Branch(b.low, b.high, 0, b.faulty_steps, b.sound_steps | step)
        for b in branches
    ]


def best_fit(branches: Iterable[Branch], window: Span, needing: int | None = None) -> Branch | None:
    """The branch in the window with the fewest faults; with one of `needing`, if that is given."""
    least, most = window
    fitting = [
        branch
        for branch in branches
        if branch.low <= most
        and least <= branch.high
        and (needing is None or branch.faults & needing)
    ]
    return min(fitting, key=simplicity) if fitting else None


def simplicity(branch: Branch) -> tuple[bool, int]:
    """A sort key that puts first the branches that can earn credit, then those of fewer faults."""
    return bool(branch.faults & BARRED), branch.faults.bit_count()


def merged(branches: list[Branch]) -> list[Branch]:
    """The branches, with those that overlap and have the same faults made one. Simplest first."""
    if len(branches) < 2:
        return branches
    found: list[Branch] = []
    for branch in sorted(branches, key=_simplest_first):
        last = found[-1] if found else None
        if (
            last
            and last.faults == branch.faults
            and branch.low <= last.high + 1e-9 * abs(last.high)
        ):
            found[-1] = Branch(
                last.low,
                max(last.high, branch.high),
                last.faults,
                last.faulty_steps & branch.faulty_steps,
                last.sound_steps & branch.sound_steps,
            )
        else:
            found.append(branch)
    return found


def _simplest_first(branch: Branch) -> tuple[int, int, float]:
    return branch.faults.bit_count(), branch.faults, branch.low
