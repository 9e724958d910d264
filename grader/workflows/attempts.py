"""One student's submissions, put together into attempts and set in order."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from itertools import pairwise

from grader.authoring.settings import Decision
from grader.marking.labels import Labels
from grader.marking.results import ProblemMarks
from grader.marking.sheet import Work, total
from grader.store.records import Student
from grader.store.submissions import Stored, joint_reference, with_answers
from grader.workflows.rulings import UNDECIDED


class Attempt:
    """A row, or the files that were handed in together. `sheet` is whose data it is marked on."""

    __slots__ = (
        *("answers", "arrived", "decision", "draft", "guessed", "late", "marks", "outdated"),
        *("parts", "replaced", "sheet", "strays", "time"),
    )

    def __init__(
        self, parts: list[Stored], sheet: Student, labels: Labels, arrived: int, outdated: bool
    ) -> None:
        self.parts = parts
        self.sheet = sheet
        self.arrived = arrived
        self.outdated = outdated
        # Whether a corrected copy of the same file has taken its place.
        self.replaced = False
        last = parts[-1].submission
        self.time: datetime | None = last.time
        self.guessed, self.late, self.draft = last.guessed, last.late, False
        self.decision: Decision = UNDECIDED
        self.marks: tuple[ProblemMarks, ...] = ()
        if len(parts) == 1:
            self.answers, self.strays = labels.place(last.answers)
            return
        # Each file is read alone, since a label's meaning may hang on those beside it.
        self.answers, self.strays = labels.place(())
        for part in parts:
            placed = labels.place(part.submission.answers)
            self.strays += placed.strays
            for ours, theirs in zip(self.answers, placed.answers, strict=True):
                ours.update(theirs)

    @property
    def source(self) -> str:
        return "; ".join([part.submission.source for part in with_answers(self.parts)])

    @property
    def work(self) -> Work:
        return self.sheet.problems, self.answers

    @property
    def origin(self) -> str:
        return self.parts[-1].submission.origin

    @property
    def reference(self) -> str:
        return joint_reference(self.parts)

    @property
    def blank(self) -> bool:
        """Whether it is a table's row with nothing in it."""
        return not any(self.answers) and not any(
            each.bundle or each.trouble or {text for _, text in each.answers} - {"", "-"}
            for each in (part.submission for part in self.parts)
        )

    def leaves_out_any_of(self, other: "Attempt") -> bool:
        pairs = zip(self.marks, other.marks, strict=True)
        return any(
            mark.verdict == "missing" != theirs.stages[stage].verdict
            for ours, theirs in pairs
            for stage, mark in ours.stages.items()
        )

    def at_most(self) -> float:
        """Its score if every answer that was not read were right."""
        return total(self.marks) + sum(
            marks.weights.get(stage, 1.0)
            for marks in self.marks
            for stage, mark in marks.stages.items()
            if mark.verdict in ("missing", "unreadable")
        )

    def clock(self) -> object:
        """Times can be compared only when they come from one clock."""
        if self.time is None:
            return None
        aware = self.time.tzinfo is not None
        return aware or (self.parts[-1].submission.system, self.guessed)


def attempts_of(
    student: Student,
    arrivals: Sequence[tuple[int, Stored]],
    outdated: set[str],
    labels: Labels,
    order_matters: bool,
) -> list[Attempt]:
    """Earliest first. Each submission comes with its place in the order of arrival."""
    if len(arrivals) == 1:
        at, stored = arrivals[0]
        return [Attempt([stored], student, labels, at, stored.digest in outdated)]
    bundles = defaultdict(list)
    for at, stored in arrivals:
        each = stored.submission
        bundles[each.origin, each.bundle or at, stored.digest in outdated].append((at, stored))
    attempts = [
        Attempt([stored for _, stored in parts], student, labels, parts[-1][0], gone)
        for (_, _, gone), parts in bundles.items()
    ]
    attempts = _downloaded_once(attempts)
    for attempt in attempts:
        attempt.replaced = attempt.outdated and any(_replaces(o, attempt) for o in attempts)
    joined: list[Attempt] = []
    for attempt in _in_order([each for each in attempts if not each.replaced]):
        if joined and _belong_together(joined[-1], attempt, labels, order_matters):
            parts = joined.pop().parts + attempt.parts
            attempt = Attempt(parts, student, labels, attempt.arrived, attempt.outdated)
        joined.append(attempt)
    return [each for each in attempts if each.replaced] + joined


def _downloaded_once(attempts: list[Attempt]) -> list[Attempt]:
    """Each download of a zip stamps the same work with a new time, which makes no new attempt."""
    stamped = [a for a in attempts if a.guessed and a.time and a.parts[-1].submission.account]
    stamped.sort(key=lambda a: (a.time, not a.outdated, a.arrived))
    repeats = []
    for earlier, later in pairwise(stamped):
        if earlier.reference == later.reference:
            later.arrived = min(earlier.arrived, later.arrived)
            repeats.append(earlier)
    return [each for each in attempts if each not in repeats]


def _replaces(new: Attempt, old: Attempt) -> bool:
    """An edited file is a correction. In a newer download, a change is the student's own."""
    if new.outdated or new.origin != old.origin:
        return False
    if old.time is None or new.time is None:
        return True
    rows = not old.parts[0].submission.bundle
    return rows and (new.clock() != old.clock() or old.time >= new.time)


def _in_order(attempts: list[Attempt]) -> list[Attempt]:
    latest = {each.origin: each.arrived for each in sorted(attempts, key=lambda a: a.arrived)}
    attempts.sort(key=lambda a: (latest[a.origin], not a.outdated, a.parts[0].submission.row))
    for clock in {attempt.clock() for attempt in attempts} - {None}:
        places = [at for at, attempt in enumerate(attempts) if attempt.clock() == clock]
        timed = sorted((attempts[at] for at in places), key=lambda a: a.time or datetime.min)
        for at, attempt in zip(places, timed, strict=True):
            attempts[at] = attempt
    return attempts


def _belong_together(one: Attempt, other: Attempt, labels: Labels, order_matters: bool) -> bool:
    """Files given in one command in no known order, or tables that ask different questions."""
    first, second = one.parts[-1].submission, other.parts[-1].submission
    if first.origin == second.origin or not (first.origin and second.origin):
        return False
    in_order = one.clock() is not None and one.clock() == other.clock() and one.time != other.time
    if order_matters and first.run == second.run and not in_order:
        return True
    if first.bundle or second.bundle:
        return False
    ours, theirs = (labels.places(tuple(name for name, _ in s.answers)) for s in (first, second))
    return all(isinstance(place, str) for place in set(ours) & set(theirs))
