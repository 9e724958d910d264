"""Marking a whole class from what has been handed in. Nothing here writes anything."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from grader.lms import canvas
from grader.marking.labels import Labels
from grader.marking.results import ProblemMarks
from grader.marking.scheme import Scheme
from grader.store.holdings import Holdings, read_holdings
from grader.store.outcomes import ClassResults, Review
from grader.store.records import Student
from grader.store.students import all_students
from grader.workflows import review
from grader.workflows.assigning import Arrivals, Unassigned, assign
from grader.workflows.attempts import Attempt, attempts_of
from grader.workflows.folder import Folder
from grader.workflows.judging import Judge, Work, mark_work, total
from grader.workflows.matching import Matcher, Roster
from grader.workflows.parallel import Progress, in_batches, no_progress
from grader.workflows.rulings import Rulings

_ATTEMPTS_PER_PROCESS = 4000
_MOST_SEARCHED = 50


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


def _marker(schemes: Sequence[Scheme]) -> Callable[[Work], tuple[ProblemMarks, ...]]:
    return partial(mark_work, schemes)


class _Marking:
    def __init__(self, folder: Folder, holdings: Holdings, roster: Roster) -> None:
        self._folder = folder
        self._holdings = holdings
        self._roster = roster
        self._labels: Labels = folder.labels()
        self._rulings = Rulings(folder, roster, self._labels)
        self._matcher = Matcher(roster, holdings.accounts)
        self._judge = Judge(folder, roster, self._rulings, self._labels)

    def run(self, processes: int, progress: Progress) -> ClassResults:
        students, judge = self._roster.students, self._judge
        by_student, unassigned = assign(self._holdings, self._roster, self._matcher, self._rulings)
        attempts = [self._attempts(each, by_student.get(each.person.id)) for each in students]
        if self._holdings.outdated:
            self._drop_misfiled(attempts)
        wanted = [attempt for own in attempts for attempt in judge.contenders(own)]
        work: list[Work] = [(attempt.sheet.problems, attempt.answers) for attempt in wanted]
        marker, tick = partial(_marker, self._folder.schemes), partial(progress, "Marking")
        marked = in_batches(marker, work, processes, _ATTEMPTS_PER_PROCESS, tick)
        for attempt, marks in zip(wanted, marked, strict=True):
            attempt.marks = marks
        reviews: list[Review] = []
        held: set[str] = set()
        for each in unassigned:
            # Of two namesakes, the one who has handed nothing else in is the likely sender.
            maybe = [s for s in each.maybe if not by_student.get(s.person.id)] or each.maybe
            held.update(student.person.id for student in maybe)
            reviews.append(review.unassigned(each.parts, each.maybe, self._fitted(each)))
        outcomes = []
        for student, own in zip(students, attempts, strict=True):
            outcome, found = judge.outcome(student, own, student.person.id in held)
            outcomes.append(outcome)
            reviews += found
        return ClassResults(outcomes, reviews, [*self._rulings.unused(), *self._untimed(wanted)])

    def _attempts(self, student: Student, arrivals: Arrivals | None) -> list[Attempt]:
        if not arrivals:
            return []
        if self._rulings:
            arrivals = self._chosen_files(arrivals)
        order_matters = self._folder.settings.keep != "best"
        attempts = attempts_of(
            student, arrivals, self._holdings.outdated, self._labels, order_matters
        )
        latest = attempts[-1]
        sent = latest.parts[-1].submission
        if sent.account and (account := self._matcher.account(sent)):
            # A worksheet speaks of the latest attempt only.
            latest.late, latest.draft = latest.late or account.late, account.draft
            if account.time:
                latest.time, latest.guessed = account.time, False
        if self._rulings:
            for attempt in attempts:
                decision = attempt.decision = self._rulings.on(attempt.reference)
                attempt.sheet = self._roster.with_code(decision.sheet) or student
                for read, meant in zip(
                    attempt.answers, self._rulings.answers(decision), strict=True
                ):
                    read.update(meant)
        return attempts

    def _chosen_files(self, arrivals: Arrivals) -> Arrivals:
        """A file or row that the instructor has said counts is taken alone."""
        ruled = [each for each in arrivals if self._rulings.on_submission(each[1]).counts]
        return ruled[-1:] or arrivals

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
                owner = current.get(attempt.parts[-1].submission.answers)
                if owner and owner is not attempt.sheet:
                    theirs = mark_work(self._folder.schemes, (owner.problems, attempt.answers))
                    if total(theirs) > total(self._judge.marks(attempt)):
                        own.remove(attempt)

    def _fitted(self, unassigned: Unassigned) -> Student | None:
        """Whose data the answers of an unknown sender fit, as a lead for the instructor."""
        students = self._roster.students
        attempt = Attempt(unassigned.parts, students[0], self._labels, 0, False)
        if not any(attempt.answers):
            return None
        for student in unassigned.maybe[:_MOST_SEARCHED] or students[:1]:
            marks = mark_work(self._folder.schemes, (student.problems, attempt.answers))
            right = [m.verdict == "correct" for each in marks for m in each.stages.values()]
            if sum(right) >= 3 and 2 * sum(right) > len(right):
                return student
        fit = self._judge.classmates[0].fit(student, attempt.answers[0], marks[0])
        return fit.classmate if fit else None

    def _untimed(self, attempts: list[Attempt]) -> Iterator[str]:
        if self._folder.settings.late.per_day:
            # Canvas says when work is late, so its silence means that it was on time.
            untimed = [a for a in attempts if (a.time is None or a.guessed) and not a.late]
            if count := sum(a.parts[-1].submission.system != canvas.NAME for a in untimed):
                yield f"Attempts that come with no time, and so have no late penalty: {count}."
