"""The records that an assignment folder keeps, and that LMS files are turned into."""

from datetime import datetime

from msgspec import Struct

from grader.regression.problem import Problem


class Person(Struct, frozen=True, omit_defaults=True, gc=False):
    """A row of a roster. `id` is a lasting id; `other_ids` holds the rest (login, LMS id)."""

    id: str
    name: str = ""
    email: str = ""
    other_ids: tuple[str, ...] = ()
    section: str = ""

    @property
    def name_and_id(self) -> str:
        """How a message to the instructor names them."""
        return f"{self.name} ({self.id})" if self.name else self.id

    @property
    def ids(self) -> tuple[str, ...]:
        """Every id by which the person is known."""
        return tuple(dict.fromkeys(filter(None, (self.id, self.email, *self.other_ids))))


class Student(Struct, frozen=True, gc=False):
    """A person and the sheet that they were given: one problem for each exercise."""

    person: Person
    code: str
    problems: tuple[Problem, ...]
    # The name of their files, less the suffix: safe on every system, and unique in the class.
    stem: str
    # The number, from 1, of the version whose code and problems these are. 0: a sheet of their own.
    version: int = 0
    # Whether the sheet is nobody's, and `person` holds the false id that opens it in the handout.
    spare: bool = False


class Submission(Struct, frozen=True, kw_only=True, omit_defaults=True, gc=False):
    """One attempt as it arrived, before it is matched to a student or marked.

    `answers` holds raw (label, text) pairs, labelled as the student or the table's header had it.
    `trouble` says why no answers could be read, as with a photo.
    """

    source: str
    ids: tuple[str, ...] = ()
    name: str = ""
    code: str = ""
    # In a file from the handout: the check letters of the id that was typed to open the sheet.
    id_check: str = ""
    answers: tuple[tuple[str, str], ...] = ()
    # Without a zone, the time is as the file had it, and says nothing certain about lateness.
    time: datetime | None = None
    # Letters such as EST that came with `time`. Which zone they name may hang on the settings.
    zone_letters: str = ""
    # Whether the LMS itself called it late.
    late: bool = False
    # Whether it was begun, and not submitted.
    draft: bool = False
    trouble: str = ""
    # Whether `time` is good for putting attempts in order, and for nothing else. With no `time`:
    # whether there is one that we do not have.
    guessed: bool = False
    # The LMS that it came through, its own key for the sender, and its own name for the file.
    system: str = ""
    account: str = ""
    file: str = ""
    # A student's files with one `origin` and one `bundle` were handed in together.
    bundle: str = ""
    # The path that `grade` was given, the row there, and the number of the run that first read it.
    origin: str = ""
    row: int = 0
    run: int = 0
    # How many more cells its row has than the table's header. It is negative for a short row.
    spare_cells: int = 0
    # Tells one unreadable file from another.
    checksum: str = ""


class LmsAccount(Struct, frozen=True, omit_defaults=True, gc=False):
    """What an LMS's gradebook says of one person, and of the work that they last handed in."""

    person: Person
    time: datetime | None = None
    late: bool = False
    draft: bool = False
    # The due date that the LMS has granted them. In a download it has no zone.
    extension: datetime | None = None
    # Only a connection tells these: when their work is due, and whether the LMS would itself take
    # a penalty from a late mark.
    due: datetime | None = None
    penalised: bool = False
    # Whether the LMS expects no work of them.
    excused: bool = False
    # The LMS's words for the state of their work, where we could not tell what they mean.
    unread_status: str = ""
