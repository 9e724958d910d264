"""Whether an attempt was worked on the student's own sheet."""

from collections.abc import Iterator

from grader.marking.problem import mark_problem
from grader.marking.sheet import mark_work, total
from grader.store.outcomes import Review
from grader.store.records import Student
from grader.store.submissions import Stored
from grader.workflows.attempts import Attempt
from grader.workflows.classmates import Classmates
from grader.workflows.folder import Folder
from grader.workflows.matching import Roster
from grader.workflows.review import Way, about, accept, on_sheet, quoted, set_score, who


class Provenance:
    def __init__(self, folder: Folder, roster: Roster) -> None:
        self._voices, self._schemes = folder.voices, folder.schemes
        self._roster = roster
        self._classmates = [
            Classmates(roster.students, at, scheme) for at, scheme in enumerate(folder.schemes)
        ]

    def check(self, student: Student, attempt: Attempt) -> list[Review]:
        """Answers that fit a classmate's data are marked again, with no follow-through."""
        if attempt.decision.sheet:
            return []
        reviews = [*self._fits(student, attempt)]
        for part in attempt.parts:
            code = part.submission.code
            owner = self._roster.with_code(code) if code else student
            if owner is not None and owner is not student:
                return [self._other_code(student, attempt, part, owner)]
            if owner is None and not reviews and _mostly_wrong(attempt):
                reason = (
                    f"the sheet code given, {quoted(code)}, is not in this assignment, and few "
                    "answers are right. It may be the work for another sheet."
                )
                return [about(attempt, student, reason, accept(attempt), set_score(student))]
        return reviews

    def _fits(self, student: Student, attempt: Attempt) -> Iterator[Review]:
        for at, marks in enumerate(attempt.marks):
            answers = attempt.answers[at]
            if fit := self._classmates[at].fit(student, answers, marks):
                again = mark_problem(student.problems[at], self._schemes[at], answers, copied=True)
                attempt.marks = (*attempt.marks[:at], again, *attempt.marks[at + 1 :])
                reason = (
                    f"the answers for {', '.join(map(self._voices[at].label, fit.stages))} do not "
                    f"fit their own data, but do fit the data of {who(fit.classmate)}, sheet "
                    f"{fit.classmate.code}. Sheets may have been mixed up."
                )
                ways = accept(attempt), on_sheet(attempt, fit.classmate)
                yield about(attempt, student, reason, *ways)

    def _other_code(
        self, student: Student, attempt: Attempt, part: Stored, owner: Student
    ) -> Review:
        theirs = mark_work(self._schemes, (owner.problems, attempt.answers))
        reason = (
            f"the sheet code given, {owner.code}, is that of {who(owner)}. It scores "
            f"{total(attempt.marks):g} of {sum(each.out_of for each in theirs):g} on their own "
            f"sheet, {student.code}, and {total(theirs):g} on {owner.code}."
        )
        keys = ("submissions", part.reference, "student")
        moved = Way(f"if it is the work of {owner.person.id}", keys, owner.person.id)
        own = accept(attempt, "to use their own sheet")
        return about(attempt, student, reason, own, on_sheet(attempt, owner), moved)

    def likely_sender(self, attempt: Attempt) -> Student | None:
        """Whose data the answers of an unknown sender fit, as a lead for the instructor."""
        return next(filter(None, map(Classmates.owner, self._classmates, attempt.answers)), None)


def _mostly_wrong(attempt: Attempt) -> bool:
    return 2 * total(attempt.marks) < sum(each.out_of for each in attempt.marks)
