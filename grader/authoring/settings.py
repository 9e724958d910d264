"""What an instructor may change after issuing an assignment: the contents of assignment.toml."""

from datetime import datetime
from typing import Annotated, Literal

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
    attempts: Attempts | None = None
    keep: Literal["last", "best", "first"] = "last"
    late: Late = Late()
    sections: dict[str, Section] = {}
    students: dict[str, Exceptions] = {}
