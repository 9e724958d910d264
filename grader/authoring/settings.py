"""What an instructor may change after issuing an assignment: the contents of assignment.toml."""

from datetime import datetime
from typing import Annotated, Any, Literal
from zoneinfo import ZoneInfo

from msgspec import Meta, Struct

from grader.authoring.exercise import Weight
from grader.marking.precision import Tolerance
from grader.marking.scheme import Credit, Share
from grader.marking.written import PersonsMark

FeedbackLevel = Literal["verdict", "hint", "solution"]
Zone = Annotated[str, Meta(max_length=100)]
Attempts = Annotated[int, Meta(ge=1)]


class SettingsTable(
    Struct, frozen=True, kw_only=True, omit_defaults=True, forbid_unknown_fields=True
):
    """A TOML table, in which a key that we do not know is an error."""


class Late(SettingsTable, frozen=True):
    """The late penalty: a share of the possible score for each day or part of one, up to `most`."""

    per_day: Share = 0.0
    most: Share = 1.0
    grace_minutes: Annotated[int, Meta(ge=0)] = 0


class Section(SettingsTable, frozen=True):
    due: datetime | None = None


class QuestionMark(SettingsTable, frozen=True):
    """The instructor's word on one answer: its share of the question's weight, and a comment."""

    credit: Share | None = None
    comment: str = ""


class Exceptions(SettingsTable, frozen=True):
    """What differs for one student."""

    due: datetime | None = None
    attempts: Attempts | None = None
    score: Annotated[float, Meta(ge=0)] | None = None
    # What that is out of, where it is not the total under which the number was first set.
    out_of: Annotated[float, Meta(gt=0)] | None = None
    # In place of whatever the times say.
    days_late: Annotated[int, Meta(ge=0)] | None = None
    # The date that those days run from, where it is not the one under which they were first set.
    days_from: datetime | None = None
    # Agrees to a score in place of a higher one, by a fingerprint of that upload and of the total.
    lowered_to: dict[str, Annotated[float, Meta(ge=0)]] = {}
    # By a question's label, and then by the answer as it was typed.
    marks: dict[str, dict[str, QuestionMark]] = {}
    # Shown to them with their score.
    comment: str = ""
    # Whether the assignment does not count for them.
    excused: bool = False
    # Whether they have left the course, whatever the rosters and gradebooks show.
    dropped: bool | None = None


class FileRuling(SettingsTable, frozen=True):
    """What the instructor has settled about one file that `grade` has read."""

    # To leave it all out, or to leave out the submissions with these references.
    withdrawn: bool = False
    leave_out: tuple[str, ...] = ()
    # That its answers are for this assignment; of a gradebook, that its statuses mean submitted.
    accept: bool = False
    # That questions for which it has no one column earn nothing.
    accept_columns: bool = False
    # That the work in it was on time, though it gives no times.
    accept_times: bool = False
    # Of a gradebook, by student id: whether a mark there that may be a teacher's is to stay.
    # The number is that of the question answered, so that no later one is taken as answered too.
    keep_marks: dict[str, int] = {}
    replace_marks: dict[str, int] = {}


class Decision(SettingsTable, frozen=True):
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


class Settings(SettingsTable, frozen=True):
    """The whole of assignment.toml."""

    title: str = ""
    # Here and in `stage_tolerance`, "slope" is every problem's and "2.slope" is one's.
    weights: dict[str, Weight] = {}
    # Questions that count for nobody, named in the same way.
    drop: tuple[str, ...] = ()
    tolerance: Tolerance = Tolerance()
    stage_tolerance: dict[str, Tolerance] = {}
    credit: Credit = Credit()
    # What students see once their work is marked for good; before that, hints at most.
    feedback: FeedbackLevel = "solution"
    due: datetime | None = None
    time_zone: Zone | None = None
    # The zone of the times in downloads that do not give one.
    download_time_zone: Zone | None = None
    attempts: Attempts | None = None
    keep: Literal["last", "best", "first"] = "last"
    late: Late = Late()
    sections: dict[str, Section] = {}
    students: dict[str, Exceptions] = {}
    submissions: dict[str, Decision] = {}
    files: dict[str, FileRuling] = {}
    # People's marks for written answers, under the keys that the review list gives.
    written: dict[str, PersonsMark] = {}
    # Whether a file that cannot be read, beside a full set of answers, is just their working.
    working_attached: bool = False
    # Whether a changed rule may lower marks that have been uploaded, with no review.
    lower_uploaded_marks: bool = False

    def drops(self, problem: int, stage: str) -> bool:
        """Whether a question is dropped. Problems are numbered from 1."""
        return stage in self.drop or f"{problem}.{stage}" in self.drop

    def due_for(self, section: str, own: Exceptions | None = None) -> datetime | None:
        """A student's own date, or else their section's or the class's, in any `time_zone`."""
        of_section = self.sections.get(section)
        due = (own and own.due) or (of_section and of_section.due) or self.due
        if due and due.tzinfo is None and self.time_zone:
            return due.replace(tzinfo=ZoneInfo(self.time_zone))
        return due
