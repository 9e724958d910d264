"""What a student can do with their link, whether from a browser or from `grader submit`."""

from collections.abc import Sequence

from grader.errors import StudentError
from grader.files.answers import take_identity
from grader.marking.problem import mark_problem
from grader.marking.results import ProblemMarks
from grader.rendering.document import plain
from grader.rendering.feedback import comment
from grader.rendering.portal import Returned, closure, portal_page, receipt, terms
from grader.rendering.public import public_sheet
from grader.store.attempts import Standing
from grader.store.identity import as_code
from grader.store.public import PublicSheet
from grader.store.records import Student
from grader.store.replies import RemoteSheet, Reply, Unread
from grader.workflows.classroom import Classroom


class Visit:
    """One request, served throughout under one reading of the settings."""

    def __init__(self, classroom: Classroom, student: Student) -> None:
        self._classroom = classroom
        self._student = student
        self._folder = classroom.folder()
        self._voice = self._folder.voices[0]

    def sheet(self) -> RemoteSheet:
        standing = self._standing()
        return RemoteSheet(
            sheet=self._public(),
            answers=standing.attempts[-1].answers if standing.attempts else {},
            attempts_left=standing.attempts_left,
            due=standing.due,
            closed=closure(self._voice, standing),
            lines=terms(self._voice, standing),
        )

    def page(self, returned: Returned | None = None) -> str:
        standing, marks = self._standing(), []
        if standing.attempts and not returned:
            # Someone who has handed in nothing may be about to ask for an extension, so must ask.
            if standing.closed and standing.may_see_solution and not standing.solution_seen:
                standing = self.open_solution()
            marks = self._marks(standing.attempts[-1].answers)
        kit, voices, title = self._folder.kit, self._folder.voices, self._folder.title
        return portal_page(kit, voices, title, self._public(), standing, marks, returned)

    def open_solution(self) -> Standing:
        return self._classroom.open_solution(self._folder, self._student)

    def hand_in(self, pairs: Sequence[tuple[str, str]], key: str = "") -> Reply:
        """Raises StudentError where the answers are refused."""
        answers, unread = self._placed(pairs)
        marks = self._marks(answers)
        unread += self._unreadable(marks)
        if unread:
            if (standing := self._standing()).closed:
                raise self._refusal(standing)
            return Reply(unreadable=tuple(unread))
        if all(mark.verdict == "missing" for own in marks for mark in own.stages.values()):
            raise StudentError(self._voice.text("refusals.empty"))
        standing, attempt = self._classroom.take(self._folder, self._student, answers, key)
        if attempt is None:
            raise self._refusal(standing)
        return Reply(receipt(self._folder.voices, standing, attempt, marks))

    def _placed(self, pairs: Sequence[tuple[str, str]]) -> tuple[dict[str, str], list[Unread]]:
        """The answers under the sheet's own labels, and those whose label fits no question."""
        pairs = [(label, text.strip()) for label, text in pairs]
        asked = [
            voice.label(stage) for voice in self._folder.voices for stage in voice.exercise.ask
        ]
        given = dict(pairs)
        if len(given) == len(pairs) and given.keys() <= set(asked):  # the usual case, and quick
            return {label: given[label] for label in asked if given.get(label)}, []
        code, _, _, rest = take_identity(pairs)
        if code and as_code(code) != (own := self._student.code):
            raise StudentError(self._voice.text("refusals.other_sheet", given=code[:40], code=own))
        placed = self._folder.labels().place(rest)
        unread = []
        for label, text, reason in placed.strays:
            if reason != "not_asked" and (label or any(map(str.isdigit, text))):  # not mere prose
                why = self._voice.text("server.no_such_question", label=(label or text)[:80])
                unread.append(Unread(label, text, why))
        answers = {
            voice.label(stage): typed[stage]
            for voice, typed in zip(self._folder.voices, placed.answers, strict=True)
            for stage in voice.exercise.ask
            if stage in typed
        }
        return answers, unread

    def _marks(self, answers: dict[str, str]) -> list[ProblemMarks]:
        problems = zip(
            self._folder.voices, self._student.problems, self._folder.schemes, strict=True
        )
        return [
            mark_problem(problem, scheme, {s: answers.get(voice.label(s), "") for s in scheme.ask})
            for voice, problem, scheme in problems
        ]

    def _unreadable(self, marks: Sequence[ProblemMarks]) -> list[Unread]:
        unread = []
        voices, problems = self._folder.voices, self._student.problems
        for voice, problem, own in zip(voices, problems, marks, strict=True):
            for stage, mark in own.stages.items():
                if mark.verdict == "unreadable":
                    why = plain(comment(voice, problem, own, stage, "verdict").happened)
                    unread.append(Unread(voice.label(stage), mark.typed, why))
        return unread

    def _refusal(self, standing: Standing) -> StudentError:
        reason = closure(self._voice, standing)
        return StudentError(self._voice.text("refusals.not_handed_in", reason=reason))

    def _standing(self) -> Standing:
        return self._classroom.standing(self._folder, self._student)

    def _public(self) -> PublicSheet:
        return public_sheet(self._folder.voices, self._folder.assignment, self._student)
