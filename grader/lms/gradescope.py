"""What Gradescope tells an autograder, and what it takes back."""

from datetime import datetime
from typing import Any, Literal

import msgspec
from msgspec import Struct


class Dates(Struct, frozen=True):
    due_date: datetime | None = None
    late_due_date: datetime | None = None

    @property
    def closes(self) -> datetime | None:
        return max(filter(None, (self.due_date, self.late_due_date)), default=None)


class User(Struct, frozen=True):
    """`sid` and the user's own dates, with any extension, are not documented and may be absent."""

    name: str | None = None
    email: str | None = None
    sid: str | int | None = None
    assignment: Dates | None = None


class Test(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """One box on the student's page. Its name and output are shown as plain text."""

    name: str
    visibility: Literal["visible", "after_due_date", "after_published"]
    output: str = ""
    number: str = ""
    score: float | None = None
    max_score: float | None = None
    status: Literal["passed", "failed"] | None = None


class Attempts(Struct, frozen=True):
    """Passed from each upload's results to the next, since nothing else outlasts a run."""

    used: int
    # Whether the one free second try, after an answer that could not be read, has been given.
    pardoned: bool = False
    # Whether the score is that of marked work.
    marked: bool = True
    # How many readable answers the upload that counts had.
    answered: int = 0


class Results(Struct, frozen=True, kw_only=True):
    score: float
    output: str = ""
    output_format: str = "text"
    tests: list[Test] = []
    extra_data: Attempts


class Previous(Struct, frozen=True):
    submission_time: datetime | None = None
    score: float | str | None = None
    autograder_error: bool | None = False
    results: dict[str, Any] | None = None


class Metadata(Struct, frozen=True):
    created_at: datetime | None = None
    assignment: Dates = Dates()
    users: list[User] = []
    previous_submissions: list[Previous] = []

    def standing(self, keep: Literal["last", "best", "first"]) -> Results:
        """The results that count so far. Gradescope keeps only the latest upload's in full."""
        earlier = [each for each in self.previous_submissions if not each.autograder_error]
        earlier.sort(
            key=lambda each: each.submission_time.timestamp() if each.submission_time else 0
        )
        if not earlier:
            return Results(score=0, extra_data=Attempts(0, marked=False))
        try:
            return msgspec.convert(earlier[-1].results, Results, strict=False)
        except msgspec.ValidationError:
            scores = [float(each.score or 0) for each in earlier]
            # Each score that we gave was already the one that counted by then.
            score = max(scores) if keep == "best" else scores[-1]
            return Results(score=score, extra_data=Attempts(len(earlier)))


def read_metadata(data: bytes) -> Metadata:
    return msgspec.json.decode(data, type=Metadata)
