"""Marking a whole class from what has been handed in. Nothing here writes anything."""

from collections.abc import Iterator
from functools import partial

from grader.lms import canvas
from grader.marking.sheet import mark_work, marker, total
from grader.store.holdings import Holdings, read_holdings
from grader.store.outcomes import ClassResults, Review
from grader.store.records import Student
from grader.store.students import all_students
from grader.store.submissions import with_answers
from grader.workflows import review
from grader.workflows.assigning import Arrivals, assign
from grader.workflows.attempts import Attempt, attempts_of
from grader.workflows.folder import Folder
from grader.workflows.judging import Judge
from grader.workflows.matching import Matcher, Roster
from grader.workflows.parallel import Progress, in_batches, no_progress
from grader.workflows.provenance import Provenance
from grader.workflows.rulings import Rulings
from grader.workflows.strays import Strays

_ATTEMPTS_PER_PROCESS = 1000


def mark_class(
    folder: Folder,
    holdings: Holdings | None = None,
    roster: Roster | None = None,
    *,
    processes: int = 1,
    progress: Progress = no_progress,
) -> ClassResults:
    """Mark what the database holds, or `holdings` in its place, under the present settings."""
    holdings = holdings or read_holdings(folder.database)
    roster = roster or Roster(list(all_students(folder.database)))
    return _Marking(folder, holdings, roster).run(processes, progress)


class _Marking:
    def __init__(self, folder: Folder, holdings: Holdings, roster: Roster) -> None:
        self._folder = folder
        self._holdings = holdings
        self._roster = roster
        self._labels = folder.labels()
        self._rulings = Rulings(folder, roster, self._labels)
        self._strays = Strays(folder.schemes, self._labels)
        self._matcher = Matcher(roster, holdings.accounts)
        self._provenance = Provenance(folder, roster)
        self._judge = Judge(folder, self._provenance, self._labels)

    def run(self, processes: int, progress: Progress) -> ClassResults:
        students, judge = self._roster.students, self._judge
        by_student, unassigned = assign(self._holdings, self._roster, self._matcher, self._rulings)
        attempts = [self._attempts(each, by_student.get(each.person.id)) for each in students]
        if self._holdings.outdated:
            self._drop_misfiled(attempts)
        wanted = [attempt for own in attempts for attempt in judge.contenders(own)]
        work = [attempt.work for attempt in wanted]
        start, tick = partial(marker, self._folder.schemes), partial(progress, "Marking")
        marked = in_batches(start, work, processes, _ATTEMPTS_PER_PROCESS, tick)
        for attempt, marks in zip(wanted, marked, strict=True):
            attempt.marks = marks
        reviews: list[Review] = []
        held: set[str] = set()
        for each in unassigned:
            # Of two namesakes, the one who has handed nothing else in is the likely sender.
            maybe = [s for s in each.maybe if not by_student.get(s.person.id)] or each.maybe
            held.update(student.person.id for student in maybe)
            nobodys = Attempt(each.parts, students[0], self._labels, 0, False)
            likely = self._provenance.likely_sender(nobodys)
            # Work that fits someone who has their own in, or has another name, may be a copy.
            free = likely and not each.maybe and not by_student.get(likely.person.id)
            likely = likely if free or likely in each.maybe else None
            reviews.append(review.unassigned(each.parts, each.maybe, likely))
        outcomes = []
        for student, own in zip(students, attempts, strict=True):
            exceptions = self._rulings.exceptions(student)
            outcome, found = judge.outcome(student, exceptions, own, student.person.id in held)
            outcomes.append(outcome)
            reviews += found
        return ClassResults(outcomes, reviews, [*self._rulings.unused(), *self._untimed(wanted)])

    def _attempts(self, student: Student, arrivals: Arrivals | None) -> list[Attempt]:
        if not arrivals:
            return []
        outdated, order_matters = self._holdings.outdated, self._folder.settings.keep != "best"
        attempts = attempts_of(student, arrivals, outdated, self._labels, order_matters)
        if self._rulings:
            attempts = list(map(self._as_ruled, attempts))
        for attempt in attempts:
            self._strays.place(attempt)
        # A worksheet speaks of the latest attempt only.
        for latest in reversed(attempts if self._holdings.accounts else []):
            if account := self._matcher.account(latest.parts[-1].submission):
                latest.late, latest.draft = latest.late or account.late, account.draft
                if account.time:
                    latest.time, latest.guessed = account.time, False
                break
        return attempts

    def _as_ruled(self, attempt: Attempt) -> Attempt:
        """Of files that disagree, the one that the instructor has said counts is taken alone."""
        rulings = self._rulings
        chosen = [part for part in attempt.parts if rulings.on_submission(part).counts]
        if chosen and len(with_answers(attempt.parts)) > 1:
            attempt = Attempt(chosen[-1:], attempt.sheet, self._labels, attempt.arrived, False)
        decision = attempt.decision = rulings.on(attempt.reference)
        attempt.sheet = self._roster.with_code(decision.sheet) or attempt.sheet
        for read, meant in zip(attempt.answers, rulings.answers(decision), strict=True):
            read.update(meant)
        return attempt

    def _drop_misfiled(self, attempts: list[list[Attempt]]) -> None:
        """Answers that were typed on the wrong student's row, and have been moved since."""
        current = {
            part.submission.answers: attempt.sheet
            for own in attempts
            for attempt in own
            for part in attempt.parts
            if not attempt.outdated and part.submission.answers
        }
        for own in attempts:
            for attempt in [each for each in own if each.outdated]:
                sent = attempt.parts[-1].submission
                owner = current.get(sent.answers)
                if owner and owner is not attempt.sheet and not sent.account:
                    theirs = mark_work(self._folder.schemes, (owner.problems, attempt.answers))
                    if total(theirs) > total(mark_work(self._folder.schemes, attempt.work)):
                        own.remove(attempt)

    def _untimed(self, attempts: list[Attempt]) -> Iterator[str]:
        if self._folder.settings.late.per_day:
            # Canvas says when work is late, so its silence means that it was on time.
            untimed = [a for a in attempts if (a.time is None or a.guessed) and not a.late]
            if count := sum(a.parts[-1].submission.system != canvas.NAME for a in untimed):
                yield f"Attempts that come with no time, and so have no late penalty: {count}."
