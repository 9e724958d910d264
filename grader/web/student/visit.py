"""What a student can see and do in one assignment, from a browser or from `grader submit`."""

from collections.abc import Mapping, Sequence
from functools import cached_property

from grader.errors import StudentError
from grader.files.answers import take_identity
from grader.grading.answers import by_label, possible_answers
from grader.grading.attempts import Attempt
from grader.grading.class_marks import ClassWork
from grader.grading.fixed_choices import rests_on
from grader.grading.outcomes import StudentResult
from grader.grading.progress.mistake_history import Evidence, evidence_in
from grader.grading.sheet_marks import mark_sheet
from grader.marking.results import ProblemMarks
from grader.parsing.labels import QuestionKey, SheetAnswers
from grader.rendering.document import plain
from grader.rendering.feedback import comment
from grader.rendering.link_page import (
    AttemptLine,
    LinkStatus,
    MarkedAttempt,
    RefusedAnswers,
    SheetPage,
    Standing,
    closure,
    portal_page,
    receipt,
    standing,
    terms,
)
from grader.rendering.outcome_text import question_numbers
from grader.rendering.public import public_sheet
from grader.store.identity import as_code
from grader.store.public import PublicSheet
from grader.store.records import Student
from grader.store.replies import RemoteSheet, Reply, Unread
from grader.store.submissions import Stored
from grader.web.student.classroom import Classroom

# The review items that a student is told of by name. Any other is for the instructor's eyes.
_EXPLAINED = ("after_answers", "after_ruling", "other_attempt", "lowered")


class BlanksError(StudentError):
    """Answers that will be taken as they are only if the student says so."""


class Visit:
    """One request, served throughout under one reading of the settings."""

    def __init__(self, classroom: Classroom, student_id: str) -> None:
        self.classroom = classroom
        self._marker = classroom.marker()
        self._student = self._marker.roster.by_id[student_id]
        self.folder = self._marker.folder
        self._texts = self.folder.exercise_texts
        self._say = self._texts[0].text

    @cached_property
    def _held(self) -> tuple[ClassWork, list[Stored]]:
        """Their work, and their attempts on the server, as this request first found them."""
        return self.classroom.work(self._marker, self._student)

    @cached_property
    def _result(self) -> StudentResult:
        work, _ = self._held
        with self.classroom.marking:
            return work.result(self._student, work.attempts(self._student))

    @property
    def has_link(self) -> bool:
        """Whether the policy knows that they can hand in here, and so holds answers back."""
        return self._student.person.id in self._held[0].policy.facts.linked

    @property
    def has_work(self) -> bool:
        return self._held[0].has_work(self._student)

    @property
    def is_finished(self) -> bool:
        """Whether this assignment's right answers are no longer a secret from them."""
        policy = self._held[0].policy
        given = any(shown.solution for shown in policy.history(self._student).feedback)
        return given or policy.closed(self._student) == "released"

    def standing(self) -> Standing:
        status, result = self._status(self._held[0], self._result.attempts), self._result
        shown = self._is_shown(result.counted) if result.counted else True
        provisional = self._why_provisional(result) if result.counted else None
        outcome = result.outcome if shown else None
        return standing(
            self._texts[0], self.folder.title, status, len(result.attempts), outcome, provisional
        )

    def evidence(self) -> Evidence:
        """Only what their feedback has told them, or would."""
        marks = [self._marks(each) for each in self._result.attempts if self._is_shown(each)]
        return evidence_in(self._texts, marks, named=self.folder.settings.feedback != "verdict")

    def _is_shown(self, attempt: Attempt) -> bool:
        """Work from a file has feedback only where it counts, and once it waits for nobody."""
        result = self._result
        return attempt.direct or (attempt is result.counted and result.outcome.status == "graded")

    def _marks(self, attempt: Attempt) -> tuple[ProblemMarks, ...]:
        with self.classroom.marking:
            return self._marker.marks(self._student, attempt).marks

    def sheet(self) -> RemoteSheet:
        work, sent = self._held
        status = self._status(work, work.attempts(self._student))
        answers = dict(sent[-1].submission.answers) if sent else {}
        fixed = {self._texts[at].label(stage): text for (at, stage), text in status.fixed.items()}
        return RemoteSheet(
            sheet=self._public(),
            answers=answers | fixed,
            attempts_left=status.attempts_left,
            due=status.due,
            closed=closure(self._texts[0], status),
            lines=terms(self._texts, status),
        )

    def page(
        self, in_course: bool, refused: RefusedAnswers | None = None, number: int | None = None
    ) -> str:
        """`number` picks the attempt whose feedback is shown. By default that is the last."""
        work, sent = self._held
        shown = last = self._marked(sent[-1]) if sent else None
        if number and 1 <= number <= len(sent):
            shown = self._marked(sent[number - 1])
        counted = self._result.counted
        if counted and not counted.direct and self._is_shown(counted) and (number == 0 or not sent):
            shown = self._from_file(counted)
        page = SheetPage(
            status=self._status(work, self._result.attempts),
            standing=self.standing(),
            last=last,
            shown=shown,
            attempts=self._attempt_lines(),
            refused=refused,
            in_course=in_course,
        )
        folder = self.folder
        return portal_page(folder.templates, self._texts, folder.title, self._public(), page)

    def _attempt_lines(self) -> list[AttemptLine]:
        (work, sent), lines = self._held, []
        for attempt in self._result.attempts:
            if attempt.replaced:
                continue
            stored = attempt.parts[-1]
            marks = score = None
            if self._is_shown(attempt):
                marks = round(sum(each.score for each in self._marks(attempt)), 9)
                score = work.policy.after_penalty(self._student, attempt, marks)
            line = AttemptLine(
                number=sent.index(stored) + 1 if stored in sent else 0,
                time=work.policy.first_held(stored) if attempt.direct else None,
                marks=marks,
                score=score,
                counts=attempt is self._result.counted,
            )
            lines.append(line)
        return lines

    def open_solution(self) -> None:
        self.classroom.open_solution(self._marker, self._student)

    def hand_in(
        self, pairs: Sequence[tuple[str, str]], key: str = "", *, ask_about_blanks: bool = False
    ) -> Reply:
        """Raises StudentError where the answers are refused."""
        sheet, answers = self._read(pairs)
        marks = mark_sheet(self.folder.schemes, sheet.problems, answers).marks
        if unread := self._unread(answers, marks):
            self._require_open()
            return Reply(unreadable=tuple(unread))
        if all(mark.verdict == "missing" for own in marks for mark in own.stages.values()):
            raise StudentError(self._say("refusals.empty"))
        labelled = by_label(self._texts, answers)
        if ask_about_blanks:
            self._ask_about_blanks(marks, labelled)
        stored = self.classroom.take(self._marker, self._student, sheet, labelled, key)
        if stored is None:
            self._require_open()
            raise StudentError(self._say("refusals.failed"))  # it was reopened in that very instant
        work, _ = self._held = self.classroom.work(self._marker, self._student)
        attempts = work.attempts(self._student)
        for each in attempts:  # diagnosing a wrong answer is most of what a request costs
            if each.sheet is self._student and each.answers.by_problem == answers.by_problem:
                each.alone = marks
        with self.classroom.marking:
            self._result = work.result(self._student, attempts)
        return Reply(receipt(self._texts, self._status(work, attempts), self._marked(stored)))

    def _ask_about_blanks(self, marks: Sequence[ProblemMarks], given: Mapping[str, str]) -> None:
        """Where blanks would waste a limited attempt, or drop answers handed in from elsewhere."""
        work, sent = self._held
        policy, student = work.policy, self._student
        earlier = dict(sent[-1].submission.answers) if sent else {}
        if policy.closed(student) or earlier == given:
            return
        asked = [
            (QuestionKey(at, s), m) for at, own in enumerate(marks) for s, m in own.stages.items()
        ]
        blank = [question for question, mark in asked if mark.verdict == "missing"]
        labels = {each: self._texts[each.problem].label(each.stage) for each in blank}
        if dropped := [each for each in blank if labels[each] in earlier.keys() - given.keys()]:
            numbers = question_numbers(self._texts, dropped)
            raise BlanksError(self._say("server.drops_answers", numbers=numbers))
        left = policy.attempts_left(student)
        # Where the first attempt counts, it is the only one that matters.
        if policy.settings.keep == "first" and not sent:
            left = 1
        if left and 2 * len(blank) >= len(asked):
            entry = "server.mostly_blank_last" if left == 1 else "server.mostly_blank"
            done, count = str(len(asked) - len(blank)), str(len(asked))
            raise BlanksError(self._say(entry, done=done, all=count, left=str(left)))

    def _read(self, pairs: Sequence[tuple[str, str]]) -> tuple[Student, SheetAnswers]:
        """The sheet that the answers are for, which may be another version; and the answers."""
        student, versions = self._student, self.folder.versions
        given = take_identity([(label, text.strip()) for label, text in pairs])
        code, rest = given.code, given.pairs
        sheet = versions.sheet_for(student, [code])
        if code and (as_code(code) != sheet.code or not versions.is_open_to(student, sheet.code)):
            raise StudentError(
                self._say("refusals.other_sheet", given=code[:40], code=student.code)
            )
        # A refusal costs no attempt, so it may tell no more than `grader check` would.
        problems = sheet.problems if self.folder.assignment.check else None
        return sheet, self._marker.reader.read([rest], problems)

    def _unread(self, answers: SheetAnswers, marks: Sequence[ProblemMarks]) -> list[Unread]:
        """What `grade` would hold for review. Here, the student can mend it at once."""
        unread = []
        for text, problem, own in zip(self._texts, self._student.problems, marks, strict=True):
            for stage, mark in own.stages.items():
                if mark.verdict == "unreadable" and own.weights.get(stage, 1.0):
                    why = plain(comment(text, problem, own, stage, "verdict").happened)
                    unread.append(Unread(text.label(stage), mark.typed, why))
        lost = self._marker.reader.lost(answers)
        if unread and not lost:
            lost = possible_answers(answers.unplaced, in_words=False)
        for each in lost:
            why = self._say("server.no_such_question", label=(each.label or each.text)[:80])
            unread.append(Unread(each.label, each.text, why))
        return unread

    def _require_open(self) -> None:
        work, _ = self.classroom.work(self._marker, self._student)
        if (status := self._status(work, ())).closed:
            reason = closure(self._texts[0], status)
            raise StudentError(self._say("refusals.not_handed_in", reason=reason))

    def _marked(self, stored: Stored) -> MarkedAttempt:
        """One attempt on the server, beside their grade."""
        (work, sent), result, student = self._held, self._result, self._student
        attempt = next((each for each in result.attempts if stored in each.parts), None)
        # The instructor may have ruled it out, and it still has a receipt.
        attempt = attempt or Attempt.of([stored], student, self._marker.reader, 0, False)
        time = work.policy.first_held(stored)
        return MarkedAttempt(
            id=stored.digest[:10].upper(),
            number=sent.index(stored) + 1,
            time=time,
            sheet=attempt.sheet,
            marks=self._marks(attempt),
            late=work.policy.is_late(student, time),
            counts=attempt is result.counted,
            outcome=result.outcome,
            provisional=self._why_provisional(result),
        )

    def _from_file(self, attempt: Attempt) -> MarkedAttempt:
        """The attempt that counts, where it came through an LMS or on paper. It has no receipt."""
        policy = self._held[0].policy
        return MarkedAttempt(
            id="",
            number=0,
            time=policy.arrived(attempt),
            sheet=attempt.sheet,
            marks=self._marks(attempt),
            late=policy.seems_late(self._student, attempt),
            counts=True,
            outcome=self._result.outcome,
            provisional=None,
        )

    def _why_provisional(self, result: StudentResult) -> str | None:
        if result.outcome.status == "graded":
            return None if self.classroom.sound else "settings"
        kinds = {each.kind for each in result.reviews}
        return next((kind for kind in _EXPLAINED if kind in kinds), "review")

    def _status(self, work: ClassWork, attempts: Sequence[Attempt]) -> LinkStatus:
        policy, student, schemes = work.policy, self._student, self.folder.schemes
        allowed = policy.terms(student)
        choices = (
            QuestionKey(at, stage)
            for at, problem in enumerate(student.problems)
            for stage in problem.choices
        )
        fixed = policy.fixed_choices(student, attempts)
        return LinkStatus(
            student=student,
            settings=policy.settings,
            due=allowed.due,
            past_due=policy.is_late(student, policy.now),
            late_cost=policy.late_cost(student),
            schemes=schemes,
            closed=policy.closed(student),
            attempts_used=policy.facts.link_attempts.get(student.person.id, 0),
            attempts_allowed=allowed.attempts,
            attempts_left=policy.attempts_left(student),
            level=policy.level(solution=policy.solution_is_open(student)),
            offer_solution=self.classroom.offers_solution(work, student),
            fixed=fixed.for_next_attempt(attempts[-1]) if attempts else {},
            resting=[each for each in choices if rests_on(schemes[each.problem], each.stage)],
        )

    def _public(self) -> PublicSheet:
        return public_sheet(self._texts, self.folder.assignment, self._student)
