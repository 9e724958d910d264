"""What an instructor may change after issuing an assignment: the contents of assignment.toml."""

from datetime import datetime
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from grader.authoring.exercise import Weight
from grader.marking.precision import Tolerance
from grader.marking.scheme import Credit, Share

FeedbackLevel = Literal["verdict", "hint", "solution"]
Attempts = Annotated[int, Meta(ge=1)]


class Table(Struct, frozen=True, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    """A TOML table, in which a key that we do not know is an error."""


class Late(Table, frozen=True):
    """The share of the possible score lost for each day or part of a day late, up to `most`."""

    per_day: Share = 0.0
    most: Share = 1.0
    grace_minutes: Annotated[int, Meta(ge=0)] = 0


class Section(Table, frozen=True):
    due: datetime | None = None


class Exceptions(Table, frozen=True):
    """What differs for one student."""

    due: datetime | None = None
    attempts: Attempts | None = None
    score: Annotated[float, Meta(ge=0)] | None = None
    # In place of whatever the times say.
    days_late: Annotated[int, Meta(ge=0)] | None = None


class Decision(Table, frozen=True):
    """What the instructor has settled about one submission on the review list."""

    # Whose it is, and the code of the sheet to mark it against.
    student: str = ""
    sheet: str = ""
    # Answers in place of, or beside, those that were read: text or numbers.
    answers: dict[str, Any] = {}
    # To take its marks as they stand, to leave it out, or to count it above all other attempts.
    accept: bool = False
    ignore: bool = False
    counts: bool = False


class Settings(Table, frozen=True):
    """In `weights` and `stage_tolerance`, "slope" is every problem's and "2.slope" is one's."""

    title: str = ""
    weights: dict[str, Weight] = {}
    tolerance: Tolerance = Tolerance()
    stage_tolerance: dict[str, Tolerance] = {}
    credit: Credit = Credit()
    # What students see once their work is marked for good; before that, hints at most.
    feedback: FeedbackLevel = "solution"
    due: datetime | None = None
    time_zone: str | None = None
    # The zone of the times in downloads that do not give one.
    download_time_zone: str | None = None
    attempts: Attempts | None = None
    keep: Literal["last", "best", "first"] = "last"
    late: Late = Late()
    sections: dict[str, Section] = {}
    students: dict[str, Exceptions] = {}
    submissions: dict[str, Decision] = {}
    # Whether a file that cannot be read, beside a full set of answers, is just their working.
    working_attached: bool = False
