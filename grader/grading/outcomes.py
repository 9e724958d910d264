"""From one student's attempts to their outcome. Every score that is shown comes from here."""

from collections.abc import Callable, Iterator, Sequence
from copy import copy
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from grader.authoring.settings import Settings
from grader.folder import AssignmentFolder
from grader.grading.answers import AnswerReader
from grader.grading.attempts import Attempt
from grader.grading.classmates import Classmates
from grader.grading.overridden_marks import question_notes, with_question_marks
from grader.grading.policy import Policy
from grader.grading.review import holds
from grader.grading.review.items import about, accept, count
from grader.grading.review.shifted_row import shifted_row_reviews
from grader.grading.review.unread import unread_reviews
from grader.grading.review.wrong_sheet import wrong_sheet_reviews
from grader.grading.rulings import Rulings
from grader.grading.sheet_marks import InClass, SheetMarks, mark_sheet
from grader.grading.written import with_written_marks, written_reviews
from grader.rendering.outcome_text import kept_choices_note, late_note
from grader.store.outcomes import Outcome, Review, Status
from grader.store.records import Student
from grader.store.roster import Roster

_WHY_UNFAIR = {
    "emptier": "leaves out answers that an earlier one gave",
    "late": "is late",
    "order_unknown": "may not be their {keep}",
}


# The program's own marks, by all that they depend on besides the rules.
KnownMarks = dict[object, SheetMarks]


class StudentResult(NamedTuple):
    """A student's outcome, with what it was made from and what it waits on."""

    outcome: Outcome
    reviews: list[Review]
    attempts: Sequence[Attempt]
    counted: Attempt | None


class Marker:
    """What marking a class needs besides the work itself. It lasts until settings or roster change.

    Making one raises for any setting that does not fit the class. With `known`, which must have
    been filled under the same rules of marking, no set of answers is marked twice.
    """

    def __init__(
        self, folder: AssignmentFolder, roster: Roster, known: KnownMarks | None = None
    ) -> None:
        self.folder = folder
        self._known = known
        self._known_in_trials: KnownMarks = {}
        self.roster = roster
        self.reader = AnswerReader(folder.schemes, folder.labels())
        self.rulings = Rulings(folder, roster, self.reader.labels)
        # Classmates on one version have one sheet, so answers are compared with the versions.
        sheets = folder.versions.masters or [*roster.students, *folder.spares]
        self.classmates = [
            Classmates(sheets, at, scheme) for at, scheme in enumerate(folder.schemes)
        ]
        self.out_of = folder.out_of

    def under(self, settings: Settings) -> "Marker":
        """The marker once a review item's action has been taken. None changes a rule of marking."""
        marker = copy(self)
        marker.folder, marker.rulings = copy(self.folder), self.rulings.under(settings)
        marker.folder.settings = settings
        marker._known = self._known if self._known is not None else self._known_in_trials
        return marker

    def sheet_with_code(self, code: str) -> Student | None:
        """A student's own sheet or a spare one. A version is neither."""
        return self.roster.with_code(code) or self.folder.spare_with_code(code)

    def put_on_sheet(self, attempt: Attempt, sheet: Student) -> None:
        """Have an attempt marked against another sheet. Do this before it is marked."""
        if sheet is not attempt.sheet:
            files = [part.submission.answers for part in attempt.parts]
            attempt.sheet, attempt.answers = sheet, self.reader.read(files, sheet.problems)

    def put_on_version(self, student: Student, attempt: Attempt) -> None:
        """Have it marked against the version whose code it gives, or else the one dealt."""
        if student.version:
            codes = [part.submission.code for part in attempt.parts]
            sheet = self.folder.versions.sheet_for(student, codes, attempt.arrived)
            self.put_on_sheet(attempt, sheet)

    def marks(self, student: Student, attempt: Attempt) -> SheetMarks:
        if attempt.marked is None:
            marked = with_written_marks(self.folder, student, self._programs_marks(attempt))
            own = self.rulings.exceptions(student)
            attempt.marked = with_question_marks(self.folder.exercise_texts, own, marked)
        return attempt.marked

    def score(self, policy: Policy, student: Student, attempt: Attempt) -> float:
        """What one attempt is worth under the rules."""
        return policy.after_penalty(student, attempt, self.marks(student, attempt).score)

    def _programs_marks(self, attempt: Attempt) -> SheetMarks:
        key = None if self._known is None else _work_key(attempt)
        if self._known and key in self._known:
            return self._known[key]
        # The instructor's word on which sheet it is settles any likeness to a classmate's.
        in_class = None if attempt.decision.sheet else InClass(attempt.sheet, self.classmates)
        marked = mark_sheet(self.folder.schemes, *attempt.work, in_class, attempt.alone)
        if self._known is not None:
            self._known[key] = marked
        return marked


def _work_key(attempt: Attempt) -> object:
    answers = attempt.answers
    typed = msgspec.json.encode((answers.by_problem, list(answers.repeated.items())))
    return attempt.sheet.code, bool(attempt.decision.sheet), typed


def fix_choices(policy: Policy, student: Student, attempts: Sequence[Attempt]) -> None:
    """Do this before any of the attempts is marked."""
    if len(attempts) > 1:
        fixed = policy.fixed_choices(student, attempts)
        for attempt in attempts:
            fixed.apply(attempt, policy.handed_in_by(attempt))


def student_result(
    marker: Marker,
    policy: Policy,
    student: Student,
    attempts: Sequence[Attempt],
    has_work: Callable[[Student], bool],
    unmatched: bool = False,
) -> StudentResult:
    """`has_work` says who has handed in; `unmatched`, that unclaimed work may be theirs."""
    return _Grading(marker, policy, student, attempts).result(has_work, unmatched)


class _Grading:
    """One student's attempts, under one policy."""

    def __init__(
        self, marker: Marker, policy: Policy, student: Student, attempts: Sequence[Attempt]
    ) -> None:
        self._marker = marker
        self._policy = policy
        self._student = student
        self._attempts = attempts
        self._text = marker.folder.exercise_texts[0]

    def result(self, has_work: Callable[[Student], bool], unmatched: bool) -> StudentResult:
        policy, student, out_of = self._policy, self._student, self._marker.out_of
        attempt = policy.counting(student, self._attempts, self._score)
        if attempt and policy.unattended and (rival := self._rival(attempt)):
            attempt = rival[0]  # nobody will review it, so the student gets the benefit
        marks = self._marker.marks(student, attempt).marks if attempt else ()
        score = policy.terms(student).score
        overridden = score is not None
        reviews = [] if overridden or not attempt else self._reviews(attempt)
        reviews += holds.after_rulings(policy, student, self._attempts, attempt)
        reviews += holds.changed_total(policy, student)
        held = (unmatched and not overridden) or any(each.students for each in reviews)
        if attempt and not overridden and (attempt.answers or not (held or attempt.blank)):
            score = self._score(attempt)
            if not held:
                reviews += holds.lowered(policy, student, self._attempts, attempt, score, out_of)
                held = any(each.students for each in reviews)
        excused = policy.exceptions(student).excused
        if excused:
            reviews = []  # nothing hangs on them
        held = held and not (policy.unattended or excused)
        status: Status = "needs_review" if held else "no_submission" if score is None else "graded"
        withheld = None
        if status == "graded" and policy.settings.feedback == "solution":
            withheld = policy.withheld(student, has_work, sheet=attempt.sheet if attempt else None)
        shown = student
        if attempt and attempt.sheet is not student:
            sheet = attempt.sheet
            shown = replace(
                student, problems=sheet.problems, code=sheet.code, version=sheet.version
            )
        handed_in = attempt if status != "no_submission" else None
        outcome = Outcome(
            student=shown,
            status=status,
            score=score,
            out_of=out_of,
            marks=marks if attempt and attempt.answers else (),
            source=handed_in.source if handed_in else "",
            notes=tuple(self._notes(handed_in, overridden)),
            level=policy.level(solution=status == "graded" and withheld is None),
            withheld=withheld,
            excused=excused,
            uncounted=excused,
            still_has_time=policy.still_has_time(student),
            submissions=tuple(part.submission for part in handed_in.parts) if handed_in else (),
        )
        return StudentResult(outcome, list(map(self._as_spelt, reviews)), self._attempts, attempt)

    def _as_spelt(self, review: Review) -> Review:
        """A line about a student must use whichever of their ids the settings already do."""
        key = self._policy.exception_key(self._student)
        actions = (
            replace(each, keys=("students", key, *each.keys[2:]))
            if each.keys[0] == "students"
            else each
            for each in review.actions
        )
        return replace(review, actions=tuple(actions))

    def _score(self, attempt: Attempt) -> float:
        return self._marker.score(self._policy, self._student, attempt)

    def _notes(self, attempt: Attempt | None, overridden: bool) -> Iterator[str]:
        own = self._policy.exceptions(self._student)
        if own.excused:
            yield self._text.text("decisions.excused")
        if overridden:
            yield self._text.text("grading.set_score")
        if attempt:
            yield from self._notes_on(attempt, overridden)
            yield from question_notes(self._marker.folder.exercise_texts, own, attempt.marks)
        if comment := " ".join(own.comment.split()):
            yield self._text.text("decisions.comment", comment=comment)

    def _notes_on(self, attempt: Attempt, overridden: bool) -> Iterator[str]:
        folder = self._marker.folder
        for problem, text in enumerate(folder.exercise_texts, 1):
            for stage in text.exercise.ask:
                if folder.settings.drops(problem, stage):
                    yield text.text("dropped.note", number=text.question_number(stage))
        marks = self._marker.marks(self._student, attempt).score
        if days := self._policy.days_late(self._student, attempt):
            yield late_note(self._text, days, marks, marks if overridden else self._score(attempt))
        elif self._policy.seems_late(self._student, attempt):
            yield self._text.text("grading.seems_late")
        if attempt.changed_choices:
            yield kept_choices_note(self._marker.folder.exercise_texts, attempt.changed_choices)

    def _reviews(self, attempt: Attempt) -> list[Review]:
        """What keeps the attempt that counts from being final."""
        marker, policy, student = self._marker, self._policy, self._student
        found: list[Review] = []
        if not attempt.decision.accept:
            found += wrong_sheet_reviews(marker.folder, marker.roster, student, attempt)
            # What is unreadable under one header may be plain under the right one.
            shifted = [*shifted_row_reviews(marker.folder, marker.reader.labels, student, attempt)]
            found += shifted or self._unread(attempt)
            found += self._on_the_choice(attempt)
            found += holds.on_handing_in(marker.folder, policy, student, self._attempts, attempt)
        if policy.settings.late.per_day and policy.days_late(student, attempt) is None:
            found.append(holds.unknown_lateness(policy, student, attempt))
        found += holds.changed_due(policy, student, attempt)
        return found + self._written(attempt)

    def _written(self, counted: Attempt) -> list[Review]:
        """Where the best attempt is kept, any that could yet be the best has to be marked too."""
        marker, student = self._marker, self._student
        found: dict[str, Review] = {}
        for attempt in (counted, *self._policy.contenders(self._attempts)):
            marks = marker.marks(student, attempt).marks
            if attempt is counted or attempt.at_most() > self._score(counted):
                for review in written_reviews(marker.folder, student, attempt, marks):
                    found.setdefault(review.id, review)
        return list(found.values())

    def _unread(self, attempt: Attempt) -> list[Review]:
        if attempt.blank:
            return []
        marker = self._marker
        return list(unread_reviews(attempt, self._student, marker.folder, marker.reader.labels))

    def _in_parts(self, attempt: Attempt) -> list[Review]:
        """An attempt that is more days late, or came after the solution, is no part of this one."""
        if attempt.blank or attempt.decision.counts or not attempt.has_blanks:
            return []
        policy, student = self._policy, self._student
        late = policy.days_late(student, attempt) or 0
        others = [
            each
            for each in self._attempts
            if not (each is attempt or each.replaced or each.draft)
            if not policy.came_after_solution(student, each)
            if (policy.days_late(student, each) or 0) <= late
        ]
        for each in others:
            self._marker.marks(student, each)
        return list(holds.in_parts(self._marker.folder, student, attempt, others))

    def _on_the_choice(self, attempt: Attempt) -> Iterator[Review]:
        in_parts = self._in_parts(attempt)
        yield from in_parts
        if rival := self._rival(attempt):
            other, why = rival
            if in_parts and attempt.answered.keys().isdisjoint(other.answered):
                return  # it is one of the parts
            reason = (
                f"this attempt {why}. It scores {self._score(attempt):g} of "
                f"{self._marker.out_of:g}, and {other.source} scored {self._score(other):g}"
                f"{' before the file was changed' if other.replaced else ''}."
            )
            actions = count(other, "to count that one"), accept(attempt, "to count this one")
            yield about("other_attempt", attempt, self._student, reason, *actions)

    def _rival(self, attempt: Attempt) -> tuple[Attempt, str] | None:
        """Another attempt with a claim to count in place of this one, and what is amiss here."""
        score, keep = self._score(attempt), self._policy.settings.keep
        if attempt.decision.counts or score >= self._marker.out_of:
            return None
        others = [each for each in self._attempts if each is not attempt]
        if keep == "last" and not self._policy.seems_late(self._student, attempt):
            # Marking is the slow part, and a full attempt on the same clock has no rival.
            others = [e for e in others if attempt.has_blanks or e.direct != attempt.direct]
        for other in sorted(others, key=lambda each: (-self._score(each), -each.arrived)):
            if self._score(other) > score:
                if why := self._policy.unfair_to_prefer(self._student, attempt, other):
                    return other, _WHY_UNFAIR[why].format(keep=keep)
            elif keep == "best" and self._might_beat(other, score):
                return other, "may not be their best, since another could not all be read"
        return None

    def _might_beat(self, attempt: Attempt, score: float) -> bool:
        """Whether it could pass that score, once the instructor has read what we could not."""
        if attempt.replaced or self._policy.unattended or attempt.at_most() <= score:
            return False
        return any(each.students for each in self._unread(attempt))
