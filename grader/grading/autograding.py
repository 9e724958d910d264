"""One student's upload to Gradescope: its marks, and whether they are the ones that count."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta
from functools import partial

from msgspec.structs import replace

from grader.errors import StudentError
from grader.files.answers import Pairs
from grader.grading.answers import by_label, possible_answers
from grader.grading.attempts import Attempt
from grader.grading.lateness import LmsTerms
from grader.grading.outcomes import Marker, StudentResult, fix_choices, student_result
from grader.grading.policy import Policy
from grader.grading.sheet_marks import mark_sheet
from grader.lms.gradescope import EarlierUpload, Metadata, Results, Test, Uploads
from grader.marking.results import ProblemMarks
from grader.parsing.labels import SheetAnswers
from grader.rendering.feedback import feedback_text
from grader.rendering.formats.terminal import as_text
from grader.rendering.sheet import heading
from grader.rendering.solution import worked
from grader.store.direct_submissions import direct_submission
from grader.store.history import Facts, FeedbackShown, History
from grader.store.records import Student
from grader.store.submissions import Stored, fingerprint

_MOST_UNPLACED = 10
# Longer than any number that can be read, and long enough for a page of written answer.
_LONGEST_KEPT = 5000


class Autograding:
    """Grades one upload with those before it. What to tell the student is added to `notes`."""

    def __init__(
        self, marker: Marker, metadata: Metadata, student: Student, notes: list[str]
    ) -> None:
        self._marker = marker
        self._metadata = metadata
        self._student = student
        self._notes = notes
        self._folder = marker.folder
        self._before = metadata.last_results()
        self._say = self._folder.templates.wording.text
        self._short = self._folder.exercise_texts[0].numerals.short

    def results(self, pairs: Pairs, coded: Student | None, code: str) -> Results:
        """Raises StudentError for an upload that is not marked. `coded` owns its `code`."""
        marker, student, before = self._marker, self._student, self._before.extra_data
        policy = self._policy(self._stored(before.history))
        if policy.attempts_left(student) == 0:
            raise StudentError(self._say("gradescope.no_attempts"))
        versions = self._folder.versions
        sheet = versions.sheet_for(student, [code])
        if not versions.is_open_to(student, sheet.code):
            raise StudentError(self._say("gradescope.other_sheet", code=student.code))
        answers = self._read(pairs, coded, sheet)
        version_code = sheet.code if sheet.version else ""
        upload = EarlierUpload(policy.now, self._to_keep(answers), code=version_code)
        history = (*before.history, upload)
        stored = self._stored(history)
        attempts = [
            Attempt.of([each], student, marker.reader, at, False) for at, each in enumerate(stored)
        ]
        for attempt in attempts:
            marker.put_on_version(student, attempt)
        latest = attempts[-1]
        latest.answers.repeated = answers.repeated
        fix_choices(policy, student, attempts)
        verdicts = _verdicts(marker.marks(student, latest).marks)
        pardon = "unreadable" in verdicts and not before.pardoned
        used = before.used + (not pardon)
        self._note_attempt(policy, used, "unreadable" in verdicts, pardon)
        history = (*before.history, replace(history[-1], pardoned=pardon))
        # Under keep = "first", the free second try takes the place of the first.
        if policy.settings.keep == "first" and history[0].pardoned:
            attempts = attempts[1:] or attempts
        terms = policy.terms(student)
        rulings = fingerprint(terms.score, terms.days_late)
        ruled = before.ruled_uploads if rulings == before.rulings else len(history)
        result = self._result(policy, attempts, ruled)
        uploads = Uploads(
            used,
            before.pardoned or pardon,
            history=history,
            unrecorded=False,
            answered=_answered(result.outcome.marks),
            rulings=rulings,
            ruled_uploads=ruled,
        )
        if self._unrecorded_stands(policy, result, latest):
            self._note_not_counted(policy, latest)
            kept = replace(uploads, unrecorded=True, answered=before.answered)
            return replace(self._before, extra_data=kept)
        if result.counted is not latest:
            self._note_not_counted(policy, latest)
        return self._shown(policy, result, uploads)

    def _result(self, policy: Policy, attempts: Sequence[Attempt], ruled: int) -> StudentResult:
        """A `score` or `days_late` is about the first `ruled` uploads, and not about later ones.

        Nobody is here to review those, so the better of the ruled and the later work counts.
        """
        student, settings = self._student, policy.settings
        grade = partial(student_result, self._marker, student=student, has_work=lambda _: True)
        terms = policy.terms(student)
        earlier = [each for each in attempts if each.arrived < ruled]
        later = [each for each in attempts if each.arrived >= ruled]
        days = terms.days_late
        if earlier and later and days is not None:
            # The days that have passed since the ruled upload are added to the ruling.
            then, now = (policy.days_late_by_the_clock(student, e[-1]) for e in (earlier, later))
            days += max(0, (now or 0) - (then or 0))
        if not (earlier and later) or (terms.score is None and days == terms.days_late):
            return grade(policy=policy, attempts=attempts)
        as_ruled = grade(policy=policy, attempts=earlier)
        if settings.keep == "first":
            return as_ruled
        key = policy.exception_key(student)
        own = replace(settings.students[key], score=None, days_late=days)
        afresh = grade(policy=policy.with_exceptions(key, own), attempts=later)
        return max(afresh, as_ruled, key=lambda each: each.outcome.score or 0.0)

    def _stored(self, history: Sequence[EarlierUpload]) -> list[Stored]:
        sheet_for = partial(self._folder.versions.sheet_for, self._student)
        return [
            direct_submission(sheet_for([each.code]), "upload ", number, each.answers, each.time)
            for number, each in enumerate(history, 1)
        ]

    def _policy(self, earlier: Sequence[Stored]) -> Policy:
        """As of this upload. Each earlier one had its verdicts shown at once."""
        metadata, student_id = self._metadata, self._student.person.id
        shown = tuple(
            FeedbackShown(each.submission.time, (each.reference,))
            for each in earlier
            if each.submission.time
        )
        now = (metadata.created_at or datetime.now(UTC)).astimezone(UTC)
        # Two uploads may bear one time, and still have an order.
        now = max([now, *(each.time + timedelta(microseconds=1) for each in shown)])
        facts = Facts(
            link_attempts={student_id: self._before.extra_data.used},
            histories={student_id: History(shown)},
        )
        due, own = metadata.assignment.due_date, metadata.user_dates.due_date
        terms = {student_id: LmsTerms(own, extension=own if own != due else None)}
        marker = self._marker
        return Policy(self._folder, marker.roster, marker.rulings, facts, now, terms, True)

    def _read(self, pairs: Pairs, coded: Student | None, sheet: Student) -> SheetAnswers:
        """They are marked on the student's `sheet`, and never on a classmate's own."""
        student, schemes = self._student, self._folder.schemes
        # An upload with no answers is free, so it may tell no more than `grader check` would.
        problems = sheet.problems if self._folder.assignment.check else None
        answers = self._marker.reader.read([pairs], problems)
        for each in possible_answers(answers.unplaced, in_words=False)[:_MOST_UNPLACED]:
            self._notes.append(self._say("gradescope.stray", line=each.line[:80]))
        if not answers:
            first = self._folder.exercise_texts[0]
            example = first.label(first.exercise.ask[0])
            raise StudentError(self._say("gradescope.no_answers", example=example))
        if coded and coded is not student:
            theirs, own = (mark_sheet(schemes, s.problems, answers).score for s in (coded, student))
            if theirs > own:
                raise StudentError(self._say("gradescope.other_sheet", code=student.code))
            self._notes.append(self._say("gradescope.other_code", code=student.code))
        return answers

    def _to_keep(self, answers: SheetAnswers) -> dict[str, str]:
        labelled = by_label(self._folder.exercise_texts, answers)
        return {label: text[:_LONGEST_KEPT] for label, text in labelled.items()}

    def _note_attempt(self, policy: Policy, used: int, unreadable: bool, pardon: bool) -> None:
        if unreadable:
            self._notes.append(self._say("gradescope.unreadable"))
        if allowed := policy.terms(self._student).attempts:
            key = "gradescope.not_counted" if pardon else "gradescope.attempt"
            self._notes.append(self._say(key, used=str(used), allowed=str(allowed)))
        if any(problem.choices for problem in self._student.problems):
            self._notes.append(self._say("grading.choices_now_fixed"))

    def _unrecorded_stands(self, policy: Policy, result: StudentResult, latest: Attempt) -> bool:
        """Whether an earlier score still counts, although its answers are not known."""
        before = self._before
        if not (before.extra_data.unrecorded and before.extra_data.marked):
            return False
        emptier = _answered(latest.marks) < before.extra_data.answered
        return policy.keeps_bare_score(
            self._student, latest, before.score, result.outcome.score or 0.0, emptier
        )

    def _note_not_counted(self, policy: Policy, latest: Attempt) -> None:
        marks = self._marker.marks(self._student, latest)
        score = self._marker.score(policy, self._student, latest)
        self._notes.append(self._say("gradescope.earlier_stands"))
        self._notes.append(self._say("gradescope.this_one", score=self._short(score, 5)))
        for test in self._stage_tests(policy, latest.sheet, marks.marks):
            if test.status == "failed":
                self._notes.append(f"{test.number}. {test.name}: {test.output}")

    def _shown(self, policy: Policy, result: StudentResult, uploads: Uploads) -> Results:
        outcome = result.outcome
        marks = result.counted.marks if result.counted else ()
        score, tests = outcome.score or 0.0, list(self._stage_tests(policy, outcome.student, marks))
        if change := round(score - sum(each.score for each in marks), 9):
            why = " ".join(outcome.notes)
            tests.append(Test(name=why, score=change, max_score=0, visibility="visible"))
        else:
            self._notes += outcome.notes
        return Results(
            score=score,
            tests=[*tests, *self._solution(policy, outcome.student)],
            extra_data=uploads,
        )

    def _stage_tests(
        self, policy: Policy, sheet: Student, marks: Sequence[ProblemMarks]
    ) -> Iterator[Test]:
        level = policy.level(solution=False)
        texts, problems = self._folder.exercise_texts, sheet.problems
        for exercise_text, problem, each in zip(texts, problems, marks, strict=True):
            for stage, mark in each.stages.items():
                weight = each.weights.get(stage, 1.0)
                if exercise_text.stages[stage].kind == "written":
                    # It has no score here: a person gives that in Gradescope's manual grading.
                    said = feedback_text(exercise_text, problem, each, stage, level)
                    yield Test(
                        name=exercise_text.text(f"stages.{stage}.title"),
                        number=exercise_text.question_number(stage),
                        output=f"{mark.typed}\n\n{said}".strip(),
                        visibility="visible",
                    )
                    continue
                yield Test(
                    name=exercise_text.text(f"stages.{stage}.title"),
                    number=exercise_text.question_number(stage),
                    score=round(weight * mark.credit, 9),
                    max_score=weight,
                    status="passed" if mark.credit == 1 else "failed",
                    output=feedback_text(exercise_text, problem, each, stage, level),
                    visibility="visible",
                )

    def _solution(self, policy: Policy, sheet: Student) -> Iterator[Test]:
        """Gradescope hides it until uploads close; or, if anyone has longer, until publishing."""
        if policy.level(solution=True) != "solution":
            return
        closes, own = self._metadata.assignment.closes, self._metadata.user_dates.closes
        on_closing = (
            closes and (own or closes) <= closes and policy.may_show_at(self._student, closes)
        )
        pairs = zip(self._folder.exercise_texts, sheet.problems, strict=True)
        blocks = (b for text, p in pairs for b in (heading(text), *worked(None, text, p)))
        yield Test(
            name=self._say("feedback.solution"),
            score=0,
            max_score=0,
            output=as_text(blocks).strip(),
            visibility="after_due_date" if on_closing else "after_published",
        )


def _verdicts(marks: Sequence[ProblemMarks]) -> list[str]:
    return [mark.verdict for each in marks for mark in each.stages.values()]


def _answered(marks: Sequence[ProblemMarks]) -> int:
    return sum(verdict not in ("missing", "unreadable") for verdict in _verdicts(marks))
