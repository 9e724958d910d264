"""What grading a class comes to. Grade files, feedback and the report are all made from this."""

from typing import Literal

from msgspec import Struct

from grader.marking.results import ProblemMarks
from grader.store.records import Student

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


class Review(Struct, frozen=True, kw_only=True):
    """Something that only the instructor can settle. `settle` spells out how."""

    source: str
    reason: str
    settle: str
    # The ids of the students whose marks wait on it.
    students: tuple[str, ...] = ()


class ClassResults(Struct, frozen=True):
    """An outcome for everyone on the roster, in its order."""

    outcomes: list[Outcome]
    reviews: list[Review]
