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
    """An account. `sid` and its own dates are not documented, and may be absent."""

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


class EarlierUpload(Struct, frozen=True):
    """The answers in an upload that was marked, under the sheet's own labels."""

    time: datetime
    answers: dict[str, str]
    # Whether it was the one that used no attempt.
    pardoned: bool = False
    # The version that it was for, where the class shares versions.
    code: str = ""


class Uploads(Struct, frozen=True):
    """A student's uploads so far, passed on in each run's results, since nothing else lasts."""

    used: int
    # Whether the one free second try, after an answer that could not be read, has been given.
    pardoned: bool = False
    # Whether the score is that of marked work.
    marked: bool = True
    history: tuple[EarlierUpload, ...] = ()
    # Whether the score is that of an upload which is not in `history`, as one marked by 0.1.0 is.
    unrecorded: bool = True
    # How many readable answers the upload that counts had.
    answered: int = 0
    # The instructor's rulings on this student, and how many uploads there were when they appeared.
    rulings: str = ""
    ruled_uploads: int = 0
    # The code of the sheet that an account which is not on the roster has claimed.
    claimed: str = ""


class Results(Struct, frozen=True, kw_only=True):
    """results.json."""

    score: float
    output: str = ""
    output_format: str = "text"
    tests: list[Test] = []
    extra_data: Uploads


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

    @property
    def user_dates(self) -> Dates:
        """The uploader's own dates, with any extension."""
        return next((user.assignment for user in self.users), None) or self.assignment

    def last_results(self) -> Results:
        """The results so far. Gradescope keeps only the latest upload's in full."""
        earlier = [each for each in self.previous_submissions if not each.autograder_error]
        earlier.sort(
            key=lambda each: each.submission_time.timestamp() if each.submission_time else 0
        )
        if not earlier:
            return Results(score=0, extra_data=Uploads(0, marked=False, unrecorded=False))
        try:
            return msgspec.convert(_without_nulls(earlier[-1].results), Results, strict=False)
        except msgspec.ValidationError:
            # Each score that we gave was already the one that counted by then.
            return Results(score=float(earlier[-1].score or 0), extra_data=Uploads(len(earlier)))


def read_metadata(data: bytes) -> Metadata:
    return msgspec.convert(_without_nulls(msgspec.json.decode(data)), Metadata)


def _without_nulls(value: Any) -> Any:
    """Gradescope gives null for every key that was left out."""
    if isinstance(value, dict):
        return {key: _without_nulls(each) for key, each in value.items() if each is not None}
    return list(map(_without_nulls, value)) if isinstance(value, list) else value
