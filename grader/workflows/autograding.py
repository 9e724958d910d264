"""One student's upload to Gradescope: its marks, and whether they are the ones that count."""

import re
from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import islice

from msgspec.structs import replace

from grader.authoring.deadlines import attempts_for, due_for
from grader.errors import StudentError
from grader.files.answers import Pairs
from grader.lms.gradescope import Attempts, Dates, Metadata, Results, Test
from grader.marking.problem import mark_problem
from grader.marking.results import ProblemMarks
from grader.marking.sheet import mark_work, total
from grader.rendering.feedback import feedback_text
from grader.rendering.graded import late_note
from grader.rendering.sheet import heading
from grader.rendering.solution import worked
from grader.rendering.terminal import as_text
from grader.store.records import Student, Submission
from grader.store.submissions import Stored
from grader.workflows.attempts import Attempt
from grader.workflows.classmates import Classmates
from grader.workflows.folder import Folder
from grader.workflows.lateness import after_penalty, days_late
from grader.workflows.strays import Strays

_MOST_STRAYS = 10


class Autograding:
    """What the student should be told, besides the marks, is added to `notes`."""

    def __init__(
        self, folder: Folder, metadata: Metadata, student: Student, notes: list[str]
    ) -> None:
        self._folder, self._metadata, self._student, self._notes = folder, metadata, student, notes
        self._settings, self._own = folder.settings, folder.exceptions_for(student.person)
        self._say = folder.kit.wording.text
        self._short = folder.voices[0].numerals.short

    def results(
        self, pairs: Pairs, coded: Student | None, roster: Sequence[Student], standing: Results
    ) -> Results:
        """Raises StudentError for an upload that is not marked."""
        allowed, before = attempts_for(self._settings, self._own), standing.extra_data
        if allowed and before.used >= allowed:
            raise StudentError(self._say("gradescope.no_attempts"))
        attempt = self._attempt(pairs)
        marks = self._marks(attempt.answers, coded, roster)
        verdicts = [mark.verdict for each in marks for mark in each.stages.values()]
        pardon = "unreadable" in verdicts and not before.pardoned
        attempts = Attempts(
            before.used + (not pardon),
            before.pardoned or pardon,
            answered=sum(verdict not in ("missing", "unreadable") for verdict in verdicts),
        )
        if "unreadable" in verdicts:
            self._notes.append(self._say("gradescope.unreadable"))
        if allowed:
            key = "not_counted" if pardon else "attempt"
            used = str(attempts.used)
            self._notes.append(self._say(f"gradescope.{key}", used=used, allowed=str(allowed)))
        tests = list(self._stage_tests(marks))
        days = self._own.days_late
        if days is None:
            days = days_late(attempt, self._due(), self._settings) or 0
        score, adjustments = self._adjusted(marks, days)
        if not self._earlier_counts(
            standing, score, days > 0 or attempts.answered < before.answered
        ):
            tests += *adjustments, *self._solution()
            return Results(score=score, tests=tests, extra_data=attempts)
        self._notes.append(self._say("gradescope.earlier_stands"))
        self._notes.append(self._say("gradescope.this_one", score=self._short(score, 5)))
        self._notes += (f"{t.number}. {t.name}: {t.output}" for t in tests if t.status == "failed")
        return replace(standing, extra_data=replace(attempts, answered=before.answered))

    def _attempt(self, pairs: Pairs) -> Attempt:
        sent = Submission(source="", answers=tuple(pairs), time=self._metadata.created_at)
        labels = self._folder.labels()
        attempt = Attempt([Stored("", sent)], self._student, labels, 0, False)
        Strays(self._folder.schemes, labels).place(attempt)
        lines = (f"{label} = {text}" if label else text for label, text, _ in attempt.strays)
        # A line with no digit in it is prose.
        for line in islice((line for line in lines if re.search(r"\d", line)), _MOST_STRAYS):
            self._notes.append(self._say("gradescope.stray", line=line[:80]))
        if not any(attempt.answers):
            voice = self._folder.voices[0]
            example = voice.label(voice.exercise.ask[0])
            raise StudentError(self._say("gradescope.no_answers", example=example))
        return attempt

    def _marks(
        self, answers: Sequence[dict[str, str]], coded: Student | None, roster: Sequence[Student]
    ) -> list[ProblemMarks]:
        """Always against the student's own sheet, whatever code they gave."""
        student, schemes = self._student, self._folder.schemes
        marks = list(mark_work(schemes, (student.problems, answers)))
        if coded and coded is not student:
            if total(mark_work(schemes, (coded.problems, answers))) > total(marks):
                raise StudentError(self._say("gradescope.other_sheet", code=student.code))
            self._notes.append(self._say("gradescope.other_code", code=student.code))
        for at, scheme in enumerate(schemes):
            if Classmates(roster, at, scheme).fit(student, answers[at], marks[at]):
                marks[at] = mark_problem(student.problems[at], scheme, answers[at], copied=True)
        return marks

    def _stage_tests(self, marks: Sequence[ProblemMarks]) -> Iterator[Test]:
        verdicts_only = self._settings.feedback == "verdict"
        for voice, problem, each in zip(
            self._folder.voices, self._student.problems, marks, strict=True
        ):
            for stage, mark in each.stages.items():
                weight = each.weights.get(stage, 1.0)
                said = feedback_text(
                    voice, problem, each, stage, "verdict" if verdicts_only else "hint"
                )
                yield Test(
                    name=voice.text(f"stages.{stage}.title"),
                    number=voice.question_number(stage),
                    score=round(weight * mark.credit, 9),
                    max_score=weight,
                    status="passed" if mark.credit == 1 else "failed",
                    output=said,
                    visibility="visible",
                )

    def _adjusted(self, marks: Sequence[ProblemMarks], days: int) -> tuple[float, list[Test]]:
        """The score after lateness or the instructor's own say, and a box that shows why."""
        earned, score, why = total(marks), self._own.score, self._say("grading.set_score")
        if score is None:
            score = after_penalty(earned, sum(each.out_of for each in marks), days, self._settings)
            why = late_note(self._folder.voices[0], days, earned, score)
        box = Test(name=why, score=round(score - earned, 9), max_score=0, visibility="visible")
        return score, [] if score == earned else [box]

    def _earlier_counts(self, standing: Results, score: float, late_or_emptier: bool) -> bool:
        """A late or emptier upload never lowers a mark, as there is no review to catch it."""
        if self._settings.keep == "first":
            return standing.extra_data.used > 0
        return score < standing.score and (self._settings.keep == "best" or late_or_emptier)

    def _user_dates(self) -> Dates:
        own = next((user.assignment for user in self._metadata.users), None)
        return own or self._metadata.assignment

    def _due(self) -> datetime | None:
        """Ours or else Gradescope's, put off by an extension there. None if it would be a guess."""
        ours = due_for(self._settings, self._own, self._student.person.section)
        theirs = self._user_dates().due_date
        if ours is None:
            return theirs
        if ours.tzinfo is None:
            return None
        extended = theirs != self._metadata.assignment.due_date
        return max(ours, theirs) if theirs and extended else ours

    def _solution(self) -> Iterator[Test]:
        """Gradescope keeps it hidden. For someone with longer than the class, until publishing."""
        if self._settings.feedback != "solution":
            return
        closes = self._metadata.assignment.closes
        own = filter(None, (self._due(), self._user_dates().closes))
        with_the_class = closes and all(date <= closes for date in own)
        pairs = zip(self._folder.voices, self._student.problems, strict=True)
        yield Test(
            name=self._say("feedback.solution"),
            score=0,
            max_score=0,
            output=as_text(b for v, p in pairs for b in (heading(v), *worked(None, v, p))).strip(),
            visibility="after_due_date" if with_the_class else "after_published",
        )
