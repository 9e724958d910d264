"""The review item about marks in the LMS that may be a teacher's. It holds up only their upload."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

from msgspec.structs import replace

from grader.authoring.settings import FileRuling, Settings
from grader.grading.marked_class import MarkedClass
from grader.grading.review.items import item, named, who
from grader.lms.gradebook import as_points
from grader.store.lms_marks import MarksInDoubt
from grader.store.outcomes import NAMED_STUDENT, Action, ClassResults, Review
from grader.store.records import Student


class MarkRulings:
    """The instructor's answers. One given for an earlier gradebook stands while its doubt does."""

    def __init__(self, rulings: Mapping[str, FileRuling]) -> None:
        self._rulings = [each for each in rulings.values() if each.keep_marks or each.replace_marks]

    def on(self, student: str, question: int) -> Literal["keep", "replace"] | None:
        if any(each.keep_marks.get(student, 0) >= question for each in self._rulings):
            return "keep"
        if any(each.replace_marks.get(student, 0) >= question for each in self._rulings):
            return "replace"
        return None


class RivalMarks(NamedTuple):
    """The LMS's mark for a student, which is "" if it has none, and ours out of the same points."""

    student: Student
    theirs: str
    ours: float


def review_list(marked: MarkedClass) -> list[Review]:
    """All of a class's items, with the one that the last run raised about the LMS's marks."""
    policy = marked.policy
    return with_lms_marks(marked.results, policy.facts.marks_in_doubt, policy.settings).reviews


def marks_asked_about(marked: MarkedClass) -> list[RivalMarks]:
    doubts = marked.policy.facts.marks_in_doubt
    return _unsettled(marked.results, doubts, marked.policy.settings) if doubts else []


def with_lms_marks(
    results: ClassResults, doubts: MarksInDoubt | None, settings: Settings
) -> ClassResults:
    """The results, with the item first on their list if any of the `doubts` is unsettled."""
    if doubts and (rivals := _unsettled(results, doubts, settings)):
        return replace(results, reviews=[_item(doubts, rivals), *results.reviews])
    return results


def _unsettled(results: ClassResults, doubts: MarksInDoubt, settings: Settings) -> list[RivalMarks]:
    rulings, found = MarkRulings(settings.files), []
    for outcome in results.outcomes:
        student, ours = outcome.student.person.id, outcome.scaled(doubts.points)
        doubt = doubts.marks.get(student)
        if doubt and as_points(doubt.mark) != ours and not rulings.on(student, doubt.question):
            found.append(RivalMarks(outcome.student, doubt.mark, ours))
    return found


def _item(doubts: MarksInDoubt, rivals: list[RivalMarks]) -> Review:
    students = [each.student for each in rivals]
    question = max(each.question for each in doubts.marks.values())
    listed = [f"{who(e.student)}: {e.theirs or 'none'} there, {e.ours:g} here" for e in rivals]
    reason = (
        "A teacher may have set or cleared these marks in the LMS, or else an upload file did not "
        f"go in. {named(listed)}."
    )
    file, everyone = ("files", doubts.gradebook), {each.person.id: question for each in students}
    actions = [
        Action("to keep the LMS's marks", (*file, "keep_marks"), everyone),
        Action("to replace them with the marks here", (*file, "replace_marks"), everyone),
    ]
    # A page that was loaded before another doubt arose must not settle that one.
    found = item("lms_marks", str(question), doubts.source, reason, actions, students)
    if len(students) == 1:
        return found
    keys = (*file, "keep_marks", NAMED_STUDENT)
    one = Action(
        "to keep the LMS's mark for one student", keys, question, "student", name="keep-one"
    )
    return replace(found, actions=(*found.actions, one))
