"""What grading a class comes to. Grade files, feedback and the report are all made from this."""

from typing import Literal

from msgspec import Struct

from grader.authoring.settings import FeedbackLevel
from grader.marking.results import ProblemMarks
from grader.store.records import Student, Submission

Status = Literal["graded", "no_submission", "needs_review"]


class Outcome(Struct, frozen=True, kw_only=True, gc=False):
    """`score` is after any penalty or override, and is provisional while under review."""

    student: Student
    status: Status
    score: float | None
    out_of: float
    # One for each problem, from the attempt that counts; none if nothing was marked.
    marks: tuple[ProblemMarks, ...] = ()
    # Where the attempt that counts came from.
    source: str = ""
    # For the student: why the score is not just the sum of the marks.
    notes: tuple[str, ...] = ()
    # How much the student may be shown now. The solution waits until the mark is final.
    level: FeedbackLevel = "hint"
    # The files or the row of the attempt that counts.
    submissions: tuple[Submission, ...] = ()


class Review(Struct, frozen=True, kw_only=True):
    """Something that only the instructor can settle. `settle` spells out how, in `backticks`."""

    source: str
    reason: str
    settle: str
    # The ids of the students whose marks wait on it.
    students: tuple[str, ...] = ()


class ClassResults(Struct, frozen=True):
    """An outcome for everyone on the roster, in its order."""

    outcomes: list[Outcome]
    reviews: list[Review]
    # For the instructor: what is worth knowing, and holds up no mark.
    notes: list[str] = []
