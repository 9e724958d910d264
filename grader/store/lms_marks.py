"""What has been put in upload files for each student, and what gradebooks have since shown."""

from typing import Literal

from msgspec import Struct

from grader.store.notes import Notes

Whose = Literal["ours", "theirs", "unknown"]


class Filed(Struct, frozen=True):
    """A number that has been in upload files, and that no gradebook has shown yet."""

    score: float
    # Their fingerprints.
    files: tuple[str, ...]
    # Whether each goes in whole or not at all, so that a classmate's mark speaks for this one.
    together: bool


class Sighting(Struct, frozen=True, omit_defaults=True):
    """A student's cell in one gradebook. An empty one is ours to fill, unless it was cleared."""

    gradebook: str
    column: str
    mark: str
    whose: Whose
    # Where that is unknown: the number of the question, and the work that our last mark was for.
    question: int = 0
    work: str = ""


class MarkTrail(Struct, frozen=True, omit_defaults=True):
    """One student's marks, on their way to the LMS and back. Each list has the earliest first."""

    filed: tuple[Filed, ...] = ()
    seen: tuple[Sighting, ...] = ()
    # The numbers that we have given in place of the mark last seen.
    given: tuple[float, ...] = ()
    # A fingerprint of the work that our last mark was for.
    work: str = ""


class MarkInDoubt(Struct, frozen=True):
    """A gradebook's cell that a teacher may have changed."""

    mark: str
    question: int


class MarksInDoubt(Struct, frozen=True):
    """The cells of a gradebook that the last run would have replaced, had it been sure of them."""

    gradebook: str
    source: str
    points: float
    # By student id.
    marks: dict[str, MarkInDoubt]


TRAILS = Notes("mark trail", MarkTrail)
# Both under the key "". Each download that raises a doubt is the next question.
MARKS_IN_DOUBT = Notes("marks in doubt", MarksInDoubt)
LAST_QUESTION = Notes("last question", int)
