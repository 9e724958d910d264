"""The assignment's SQLite file: opening it, its format version, and what was issued."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec

from grader.authoring.assignment import Assignment
from grader.errors import InstructorError

FORMAT_VERSION = 1
_APPLICATION_ID = 0x52475244
_SECONDS_TO_WAIT = 60

# The default rollback journal keeps the assignment in one file that is always safe to copy.
_SCHEMA = f"""
PRAGMA application_id = {_APPLICATION_ID};
PRAGMA user_version = {FORMAT_VERSION};
CREATE TABLE issue (assignment TEXT NOT NULL, seed TEXT NOT NULL);
CREATE TABLE students (
    id TEXT NOT NULL UNIQUE, code TEXT NOT NULL UNIQUE, stem TEXT NOT NULL,
    person TEXT NOT NULL, problems TEXT NOT NULL
);
-- `student` is set where the sender is certain, as on the server. `digest` keeps out repeats.
CREATE TABLE submissions (
    digest TEXT NOT NULL UNIQUE, student TEXT, record TEXT NOT NULL, original BLOB
);
CREATE INDEX submissions_by_student ON submissions (student) WHERE student IS NOT NULL;
-- Small named records, each kind for one module to define: the last marks written, links.
CREATE TABLE notes (
    kind TEXT NOT NULL, key TEXT NOT NULL, value TEXT NOT NULL, PRIMARY KEY (kind, key)
) WITHOUT ROWID;
"""


class Database:
    """One connection, for one thread. Use `open_database` or `create_database`."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self.connection = connection

    def issue(self) -> tuple[Assignment, str]:
        """The assignment as issued, and its seed."""
        record, seed = self.connection.execute("SELECT assignment, seed FROM issue").fetchone()
        return msgspec.json.decode(record, type=Assignment), seed

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All or nothing, with no other writer in between; on disk once the block has ended."""
        if self.connection.in_transaction:
            yield
            return
        self.connection.execute("BEGIN IMMEDIATE")
        with self.connection:
            yield


@contextmanager
def open_database(path: Path) -> Iterator[Database]:
    if not path.is_file():
        raise InstructorError(f"{path.parent}: not an assignment folder; it has no {path.name}")
    with _connected(path) as connection:
        application, version = (
            connection.execute(f"PRAGMA {name}").fetchone()[0]
            for name in ("application_id", "user_version")
        )
        if application != _APPLICATION_ID:
            raise InstructorError(f"{path}: this is not an assignment's database")
        if version > FORMAT_VERSION:
            raise InstructorError(
                f"{path}: made by a newer regression-grader (format {version}; this one reads "
                f"format {FORMAT_VERSION}). Upgrade to open it"
            )
        yield Database(connection)


@contextmanager
def create_database(path: Path, assignment: Assignment, seed: str) -> Iterator[Database]:
    with _connected(path) as connection:
        connection.executescript(f"BEGIN; {_SCHEMA} COMMIT;")
        connection.execute("INSERT INTO issue VALUES (?, ?)", (as_json(assignment), seed))
        yield Database(connection)


@contextmanager
def _connected(path: Path) -> Iterator[sqlite3.Connection]:
    try:
        connection = sqlite3.connect(path, timeout=_SECONDS_TO_WAIT, isolation_level=None)
        try:
            # EXTRA also syncs the folder, so that a commit outlasts a power cut.
            connection.execute("PRAGMA synchronous = EXTRA")
            yield connection
        finally:
            connection.close()
    except sqlite3.Error as error:
        raise InstructorError(f"{path}: {error}") from error


def as_json(record: object) -> str:
    return msgspec.json.encode(record).decode()
