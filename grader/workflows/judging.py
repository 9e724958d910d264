"""One student's outcome: which attempt counts, what it scores, and whether that is final."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, datetime, timedelta

from msgspec.structs import replace

from grader.authoring.deadlines import due_for
from grader.authoring.settings import FeedbackLevel
from grader.authoring.settings_files import assignment_points
from grader.marking.labels import Labels
from grader.marking.problem import mark_problem
from grader.marking.results import ProblemMarks
from grader.marking.scheme import Scheme
from grader.regression.problem import Problem
from grader.store.outcomes import Outcome, Review, Status
from grader.store.records import Student
from grader.workflows import review
from grader.workflows.attempts import Attempt
from grader.workflows.classmates import Classmates
from grader.workflows.doubts import doubts
from grader.workflows.folder import Folder
from grader.workflows.lateness import days_late, penalty, seems_late
from grader.workflows.matching import Roster
from grader.workflows.review import Way, about, who
from grader.workflows.rulings import Rulings

Work = tuple[Sequence[Problem], Sequence[Mapping[str, str]]]


def mark_work(schemes: Sequence[Scheme], work: Work) -> tuple[ProblemMarks, ...]:
    return tuple(map(mark_problem, work[0], schemes, work[1]))


def total(marks: Sequence[ProblemMarks]) -> float:
    return marks[0].score if len(marks) == 1 else round(sum(each.score for each in marks), 9)


class Judge:
    def __init__(self, folder: Folder, roster: Roster, rulings: Rulings, labels: Labels) -> None:
        self._folder = folder
        self._settings = folder.settings
        self._roster = roster
        self._rulings = rulings
        self._labels = labels
        self._now = datetime.now(UTC)
        self.out_of = assignment_points(folder.assignment, folder.settings)
        self.classmates = [
            Classmates(roster.students, at, scheme) for at, scheme in enumerate(folder.schemes)
        ]

    def marks(self, attempt: Attempt) -> tuple[ProblemMarks, ...]:
        if not attempt.marks:
            work = attempt.sheet.problems, attempt.answers
            attempt.marks = mark_work(self._folder.schemes, work)
        return attempt.marks

    def contenders(self, attempts: list[Attempt]) -> list[Attempt]:
        """The attempts that may count: one, unless the best is to be kept."""
        if len(attempts) < 2:
            return attempts
        ruled = [each for each in attempts if each.decision.counts]
        standing = [each for each in attempts if not each.replaced]
        by_setting = {"last": standing[-1:], "first": standing[:1], "best": standing}
        return ruled[-1:] or by_setting[self._settings.keep]

    def outcome(
        self, student: Student, attempts: list[Attempt], held: bool
    ) -> tuple[Outcome, list[Review]]:
        """A student is `held` while work that may be theirs is under review."""
        own = self._rulings.exceptions(student)
        due = due_for(self._settings, own, student.person.section)
        attempt: Attempt | None = None
        reviews: list[Review] = []
        if contenders := self.contenders(attempts):
            attempt = contenders[0]
            if len(contenders) > 1:
                attempt = max(reversed(contenders), key=lambda a: self._score(a, student, due))
            self.marks(attempt)
            reviews = list(self._reviews(student, attempt, attempts, due))
            if attempt.blank:
                attempt = None
        if own.score is not None:
            reviews, held = [], False
        held = held or any(each.students for each in reviews)
        score, notes = (
            own.score,
            [self._folder.kit.wording.text("grading.set_score")] * (own.score is not None),
        )
        if attempt and score is None:
            score = self._score(attempt, student, due)
            if score != total(attempt.marks):
                notes.append(self._on_lateness(attempt, student, due, score))
        status: Status = "needs_review" if held else "no_submission" if score is None else "graded"
        if attempt and attempt.sheet is not student:
            student = replace(student, problems=attempt.sheet.problems, code=attempt.sheet.code)
        outcome = Outcome(
            student=student,
            status=status,
            score=score,
            out_of=self.out_of,
            marks=attempt.marks if attempt and any(attempt.answers) else (),
            source=attempt.source if attempt else "",
            notes=tuple(notes),
            level=self._level(status, due),
            submissions=tuple([part.submission for part in attempt.parts]) if attempt else (),
        )
        return outcome, reviews

    def _level(self, status: Status, due: datetime | None) -> FeedbackLevel:
        """No solution for someone who could still hand it in as their own."""
        level, grace = self._settings.feedback, self._settings.late.grace_minutes
        in_time = due is not None and self._now <= due.astimezone(UTC) + timedelta(minutes=grace)
        return "hint" if level == "solution" and (status != "graded" or in_time) else level

    def _days(self, attempt: Attempt, student: Student, due: datetime | None) -> int | None:
        given = self._rulings.exceptions(student).days_late
        return days_late(attempt, due, self._settings) if given is None else given

    def _score(self, attempt: Attempt, student: Student, due: datetime | None) -> float:
        score = total(self.marks(attempt))
        if not self._settings.late.per_day:
            return score
        lost = penalty(self._days(attempt, student, due) or 0, self._settings) * self.out_of
        return max(0.0, round(score - lost, 9))

    def _on_lateness(
        self, attempt: Attempt, student: Student, due: datetime | None, score: float
    ) -> str:
        voice, days = self._folder.voices[0], self._days(attempt, student, due)
        marks, lost = total(attempt.marks), total(attempt.marks) - score
        return voice.text(
            "grading.late_one_day" if days == 1 else "grading.late",
            days=str(days),
            marks=voice.numerals.short(marks, 5),
            lost=voice.numerals.short(lost, 5),
        )

    def _reviews(
        self, student: Student, attempt: Attempt, attempts: list[Attempt], due: datetime | None
    ) -> Iterator[Review]:
        found = [*self._on_the_sheet(student, attempt)]
        if not attempt.blank:
            found += doubts(attempt, student, self._folder, self._labels)
        if len(attempts) > 1 and not attempt.decision.counts:
            found += self._on_the_choice(student, attempt, attempts, due)
        if attempt.draft:
            reason = "this is a draft, which they did not submit."
            found.append(about(attempt, student, reason, review.accept(attempt)))
        if not attempt.decision.accept:
            yield from found
        if self._settings.late.per_day and self._days(attempt, student, due) is None:
            ways = [Way("to say how many days", ("students", student.person.id, "days_late"), None)]
            reason = "it may have been late, and the download does not say by how much."
            if due and attempt.time and not attempt.guessed:
                zone = self._settings.time_zone or "ZONE"
                ways.insert(0, Way("to give the zone of all such times", (_ZONE,), zone))
                reason = f"its time, {attempt.time}, has no zone, so it may have been late."
            yield about(attempt, student, reason, *ways)

    def _on_the_sheet(self, student: Student, attempt: Attempt) -> Iterator[Review]:
        """Whether the work was done on the student's own data. Copied answers are marked again."""
        if attempt.decision.sheet:
            return
        schemes, score = self._folder.schemes, total(attempt.marks)
        fits = []
        for at, marks in enumerate(attempt.marks):
            if fit := self.classmates[at].fit(student, attempt.answers[at], marks):
                again = mark_problem(
                    student.problems[at], schemes[at], attempt.answers[at], copied=True
                )
                attempt.marks = (*attempt.marks[:at], again, *attempt.marks[at + 1 :])
                fits.append((fit.classmate, map(self._folder.voices[at].label, fit.stages)))
        for code in {part.submission.code for part in attempt.parts} - {"", student.code}:
            owner = self._roster.with_code(code)
            if owner and owner is not student:
                theirs = total(mark_work(schemes, (owner.problems, attempt.answers)))
                reason = (
                    f"the sheet code given, {owner.code}, is that of {who(owner)}. It scores "
                    f"{total(attempt.marks):g} of {self.out_of:g} on their own sheet, "
                    f"{student.code}, and {theirs:g} on {owner.code}."
                )
                keys = ("submissions", attempt.reference, "student")
                moved = Way(f"if it is the work of {owner.person.id}", keys, owner.person.id)
                ways = (
                    review.accept(attempt, "to use their own sheet"),
                    review.on_sheet(attempt, owner),
                )
                yield about(attempt, student, reason, *ways, moved)
                return
            if owner is None and not fits and 2 * score < self.out_of:
                reason = (
                    f"the sheet code given, {review.quoted(code)}, is not in this assignment, and "
                    "few answers are right. It may be the work for another sheet."
                )
                yield about(
                    attempt, student, reason, review.accept(attempt), review.set_score(student)
                )
        for classmate, stages in fits:
            reason = (
                f"the answers for {', '.join(stages)} do not fit their own data, but do fit the "
                f"data of {who(classmate)}, sheet {classmate.code}. Sheets may have been mixed up."
            )
            yield about(
                attempt,
                student,
                reason,
                review.accept(attempt),
                review.on_sheet(attempt, classmate),
            )

    def _on_the_choice(
        self, student: Student, attempt: Attempt, attempts: list[Attempt], due: datetime | None
    ) -> Iterator[Review]:
        """Whether another attempt has a claim to count in place of this one."""
        settings, score = self._settings, self._score(attempt, student, due)
        if score == self.out_of:
            return
        late = seems_late(attempt, due, settings)
        rivals = []
        for other in attempts:
            if other is attempt or (other.replaced and other.arrived > attempt.arrived):
                continue
            self.marks(other)
            if settings.keep == "best" and not other.replaced:
                unsure = (
                    each.students for each in doubts(other, student, self._folder, self._labels)
                )
                if any(unsure) and not other.blank and self._could_beat(other, score):
                    rivals.append(
                        (other, "may not be their best, since not all of another was read")
                    )
            elif self._score(other, student, due) <= score:
                continue
            elif (settings.keep == "last" or other.replaced) and attempt.leaves_out_any_of(other):
                rivals.append((other, "leaves out answers that an earlier one gave"))
            elif other.replaced:
                continue
            elif settings.keep == "last" and late:
                rivals.append((other, "is late"))
            elif bool(other.origin) != bool(attempt.origin) and other.clock() != attempt.clock():
                rivals.append((other, f"may not be their {settings.keep}"))
        if rivals:
            other, why = max(rivals, key=lambda each: self._score(each[0], student, due))
            reason = (
                f"this attempt {why}. It scores {score:g} of {self.out_of:g}, and "
                f"{other.source} scored {self._score(other, student, due):g}."
            )
            counts = Way("to count that one", ("submissions", other.reference, "counts"))
            yield about(
                attempt, student, reason, counts, review.accept(attempt, "to count this one")
            )

    def _could_beat(self, other: Attempt, score: float) -> bool:
        unread = sum(
            marks.weights.get(stage, 1.0)
            for marks in other.marks
            for stage, mark in marks.stages.items()
            if mark.verdict in ("missing", "unreadable")
        )
        return total(other.marks) + unread > score


_ZONE = "download_time_zone"
