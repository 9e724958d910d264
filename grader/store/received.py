"""All that has been handed in, and the files that it was read from.

Nothing is ever taken out of the folder. What counts is worked out from the files that the
instructor has not withdrawn, in the order in which they were read.
"""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import NamedTuple

from msgspec import Struct

from grader.authoring.settings import FileRuling
from grader.files.tables import Row
from grader.store.database import Database
from grader.store.notes import Notes
from grader.store.records import LmsAccount
from grader.store.submissions import Stored, stored_submissions

NO_RULING = FileRuling()


class ReceivedFile(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A table, zip, folder or gradebook as `grade` read it. With other contents, it is another."""

    # Its name in assignment.toml.
    reference: str
    # As the instructor gave it, and as a full path.
    name: str
    origin: str
    time: datetime
    # Its place in the order of reading.
    number: int = 0
    # The digests of its submissions, and of those that an earlier copy held and this one does not.
    held: tuple[str, ...] = ()
    replaced: tuple[str, ...] = ()
    # The origins of those of its tables that have a column for each answer.
    tables: tuple[str, ...] = ()
    # Only a gradebook has the rest: its LMS, and what it says of each account.
    gradebook_of: str = ""
    accounts: dict[str, LmsAccount] = {}
    # The ids of the students whom it lists, and of those whom it shows to have left the course.
    listed: tuple[str, ...] = ()
    left: tuple[str, ...] = ()


class RememberedGradebook(Struct, frozen=True):
    """A gradebook's cells and the options given with it, so that a regrade needs none."""

    source: str
    rows: list[Row]
    separator: str
    column: str | None
    points: float | None
    # When it was downloaded, as far as we can tell, and its file's own time when last given.
    downloaded: datetime | None = None
    modified: datetime | None = None


# Both go by a file's reference.
FILES = Notes("file", ReceivedFile)
GRADEBOOKS = Notes("gradebook", RememberedGradebook)


class StatedTime(NamedTuple):
    """When a gradebook says that someone last handed in."""

    time: datetime
    # The place, in the order of arrival, of the last submission that had been read by then.
    last_read: int


class ReceivedWork(NamedTuple):
    """Every stored submission, and what the files that count say of them."""

    stored: list[Stored]
    # The digests of those that a later copy of their file has come without.
    outdated: set[str]
    # The digests of those that the instructor has withdrawn, alone or with their files.
    withdrawn: set[str]
    accounts: dict[str, LmsAccount]
    # Those that are not withdrawn, the earliest first.
    files: list[ReceivedFile]

    @classmethod
    def of(
        cls, stored: list[Stored], files: Sequence[ReceivedFile], rulings: Mapping[str, FileRuling]
    ) -> "ReceivedWork":
        """What counts of the `stored` submissions, which came in these `files`."""
        counting = not_withdrawn(files, rulings)
        withdrawn = {digest for file in files for digest in file.held}
        outdated: set[str] = set()
        accounts: dict[str, LmsAccount] = {}
        for file in counting:
            withdrawn.difference_update(file.held)
            outdated.update(file.replaced)
            outdated.difference_update(file.held)
            accounts |= file.accounts
        if left_out := {each for ruling in rulings.values() for each in ruling.leave_out}:
            withdrawn.update(each.digest for each in stored if each.reference in left_out)
        return cls(stored, outdated, withdrawn, accounts, counting)

    def stated_times(self) -> dict[str, list[StatedTime]]:
        """By account: each new time of handing in that a gradebook has given, in turn."""
        places = {each.digest: at for at, each in enumerate(self.stored)}
        times: dict[str, list[StatedTime]] = {}
        last_read = -1
        for file in self.files:
            last_read = max([last_read, *(places.get(digest, -1) for digest in file.held)])
            for key, account in file.accounts.items():
                earlier = times.setdefault(key, [])
                if account.time and not (earlier and earlier[-1].time == account.time):
                    earlier.append(StatedTime(account.time, last_read))
        return times


def not_withdrawn(
    files: Sequence[ReceivedFile], rulings: Mapping[str, FileRuling]
) -> list[ReceivedFile]:
    return [file for file in files if not rulings.get(file.reference, NO_RULING).withdrawn]


def received_files(database: Database) -> list[ReceivedFile]:
    """Every file that has been read, the earliest first."""
    return sorted(FILES.all(database).values(), key=lambda file: file.number)


def read_received(database: Database, rulings: Mapping[str, FileRuling]) -> ReceivedWork:
    return ReceivedWork.of(stored_submissions(database), received_files(database), rulings)
