"""One student's submissions, put together into attempts and set in order."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from itertools import pairwise

from grader.authoring.settings import Decision
from grader.grading.answers import AnswerReader
from grader.grading.rulings import UNDECIDED
from grader.grading.sheet_marks import SheetMarks, Work
from grader.lms.fetched import is_fetched
from grader.marking.results import ProblemMarks, StageMark
from grader.parsing.labels import Labels, QuestionKey, SheetAnswers
from grader.store.records import Student, Submission
from grader.store.submissions import Stored, joint_reference, with_answers


@dataclass(eq=False, slots=True)
class Attempt:
    """One try at a sheet: a row, a hand-in to the server, or files that came together."""

    parts: list[Stored]
    # Whose data it is marked on.
    sheet: Student
    answers: SheetAnswers
    # Its place in the order of arrival.
    arrived: int
    # Whether the file that held it has since come without it.
    outdated: bool
    # As its last part has them, unless a gradebook knows better.
    time: datetime | None
    guessed: bool
    late: bool
    draft: bool = False
    # The LMS's words for its state, where we could not tell what they mean.
    unread_status: str = ""
    # Whether the instructor has said that its file is for this assignment.
    file_accepted: bool = False
    # The labels of the questions for which its table has no one column.
    without_column: tuple[str, ...] = ()
    # Whether a corrected copy of the same file has taken its place; and what it is a correction of.
    replaced: bool = False
    corrects: tuple[str, ...] = ()
    # The same work as a connection fetched it, if it came in a download first.
    fetched: Submission | None = None
    decision: Decision = UNDECIDED
    # The questions whose answers are the instructor's word.
    ruled: frozenset[QuestionKey] = frozenset()
    # The letters that it gave for choices that were already fixed otherwise.
    changed_choices: dict[QuestionKey, str] = field(default_factory=dict)
    # Filled in by marking: first, in a large class, by another process with no class at hand.
    alone: tuple[ProblemMarks, ...] = ()
    marked: SheetMarks | None = None

    @classmethod
    def of(
        cls, parts: list[Stored], sheet: Student, reader: AnswerReader, arrived: int, outdated: bool
    ) -> "Attempt":
        answers = reader.read([part.submission.answers for part in parts], sheet.problems)
        last = parts[-1].submission
        attempt = cls(parts, sheet, answers, arrived, outdated, last.time, last.guessed, last.late)
        attempt.draft = last.draft or (is_fetched(last) and last.time is None)
        return attempt

    @property
    def last(self) -> Submission:
        return self.parts[-1].submission

    @property
    def direct(self) -> bool:
        """Whether the student handed it to us, with no file in between."""
        return self.parts[-1].student is not None

    @property
    def marks(self) -> tuple[ProblemMarks, ...]:
        return self.marked.marks if self.marked else ()

    @property
    def has_blanks(self) -> bool:
        return any(m.verdict == "missing" for each in self.marks for m in each.stages.values())

    @property
    def answered(self) -> dict[QuestionKey, StageMark]:
        """The marks of the questions that it does not leave blank."""
        return {
            QuestionKey(at, stage): mark
            for at, marks in enumerate(self.marks)
            for stage, mark in marks.stages.items()
            if mark.verdict != "missing"
        }

    @property
    def references(self) -> tuple[str, ...]:
        """Those of its parts, and of the submissions that it corrects."""
        return (*(part.reference for part in self.parts), *self.corrects)

    @property
    def source(self) -> str:
        return "; ".join([part.submission.source for part in with_answers(self.parts)])

    @property
    def work(self) -> Work:
        return self.sheet.problems, self.answers

    @property
    def origin(self) -> str:
        return self.last.origin

    @property
    def reference(self) -> str:
        return joint_reference(self.parts)

    @property
    def blank(self) -> bool:
        """Whether it is a table's row with nothing in it."""
        return not self.answers and not any(
            each.bundle or each.trouble or {text for _, text in each.answers} - {"", "-"}
            for each in (part.submission for part in self.parts)
        )

    def leaves_out_any_of(self, other: "Attempt") -> bool:
        return bool(other.answered.keys() - self.answered.keys())

    def at_most(self) -> float:
        """Its score if every answer that was not read were right."""
        return sum(marks.score for marks in self.marks) + sum(
            marks.weights.get(stage, 1.0)
            for marks in self.marks
            for stage, mark in marks.stages.items()
            if mark.verdict in ("missing", "unreadable", "unmarked")
        )

    def clock(self) -> object:
        """Times can be compared only when they come from one clock."""
        if self.time is None:
            return None
        aware = self.time.tzinfo is not None
        return aware or (self.last.system, self.guessed)


def attempts_of(
    student: Student,
    arrivals: Sequence[tuple[int, Stored]],
    outdated: set[str],
    reader: AnswerReader,
    order_matters: bool,
) -> list[Attempt]:
    """Earliest first. Each submission comes with its place in the order of arrival."""
    if len(arrivals) == 1:
        at, stored = arrivals[0]
        return [Attempt.of([stored], student, reader, at, stored.digest in outdated)]
    bundles = defaultdict(list)
    for at, stored in arrivals:
        each = stored.submission
        bundles[each.origin, each.bundle or at, stored.digest in outdated].append((at, stored))
    attempts = [
        Attempt.of([stored for _, stored in parts], student, reader, parts[-1][0], gone)
        for (_, _, gone), parts in bundles.items()
    ]
    attempts = _downloaded_once(attempts)
    for old in [each for each in attempts if each.outdated]:
        for new in [each for each in attempts if _replaces(each, old)]:
            old.replaced = True
            if new.last.run > old.last.run:
                new.corrects += old.references
    joined: list[Attempt] = []
    for attempt in _in_order(_fetched_once([each for each in attempts if not each.replaced])):
        if joined and _belong_together(joined[-1], attempt, reader.labels, order_matters):
            earlier = joined.pop()
            parts, corrects = earlier.parts + attempt.parts, earlier.corrects + attempt.corrects
            attempt = Attempt.of(parts, student, reader, attempt.arrived, attempt.outdated)
            attempt.corrects = corrects
        joined.append(attempt)
    return [each for each in attempts if each.replaced] + joined


def _downloaded_once(attempts: list[Attempt]) -> list[Attempt]:
    """Each download of a zip stamps the same work with a new time, which makes no new attempt."""
    stamped = [a for a in attempts if a.guessed and a.time and a.last.account]
    stamped.sort(key=lambda a: (a.time, not a.outdated, a.arrived))
    repeats = []
    for earlier, later in pairwise(stamped):
        if earlier.reference == later.reference:
            later.arrived = min(earlier.arrived, later.arrived)
            repeats.append(earlier)
    return [each for each in attempts if each not in repeats]


def _fetched_once(attempts: list[Attempt]) -> list[Attempt]:
    """Work that came both in a download and over a connection is one attempt.

    The first to arrive stays, with all that was ruled on it. The time is the connection's.
    """
    fetched = [each for each in attempts if is_fetched(each.last)]
    fetched.sort(key=lambda each: (each.outdated, each.arrived))
    repeats = []
    for download in (each for each in attempts if each.last.account and each not in fetched):
        twin = next((e for e in fetched if e not in repeats and _same_work(e, download)), None)
        if twin and twin.arrived < download.arrived:
            repeats.append(download)
        elif twin:
            download.fetched, download.late, download.draft = twin.last, twin.late, twin.draft
            download.time, download.guessed = twin.time, twin.guessed
            repeats.append(twin)
    return [each for each in attempts if each not in repeats]


def _same_work(fetched: Attempt, download: Attempt) -> bool:
    """By their answers. With none that could be read, by the names of the student's files."""
    ours, theirs = ([part.submission for part in each.parts] for each in (fetched, download))
    if answers := {each.answers for each in ours} - {()}:
        return answers == {each.answers for each in theirs} - {()}
    names = tuple(each.file.rpartition("/")[2] for each in ours)
    return all(not each.answers and each.file.endswith(names) for each in theirs)


def _replaces(new: Attempt, old: Attempt) -> bool:
    """An edited file is a correction. In a download, zipped or not, a change is the student's."""
    if new.outdated or new.origin != old.origin:
        return False
    if old.last.account:
        return old.draft
    if old.time is None or new.time is None:
        return True
    return new.clock() != old.clock() or old.time >= new.time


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
    first, second = one.last, other.last
    if first.origin == second.origin or not (first.origin and second.origin):
        return False
    in_order = one.clock() is not None and one.clock() == other.clock() and one.time != other.time
    if order_matters and first.run == second.run and not in_order:
        return True
    if first.bundle or second.bundle:
        return False
    ours, theirs = (labels.places(tuple(name for name, _ in s.answers)) for s in (first, second))
    return all(isinstance(place, str) for place in set(ours) & set(theirs))
