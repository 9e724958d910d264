"""The record of decisions: who changed what, when, and what it was before."""

import tomllib
from collections.abc import Sequence
from datetime import datetime
from typing import Any, Literal

from msgspec import Struct

from grader.authoring.settings_files import key_text
from grader.store.database import Database
from grader.store.notes import Notes

HandingInEvent = Literal["released", "reopened"]


class LoggedEdit(Struct, frozen=True):
    """One key of assignment.toml, with its values as TOML writes them. None is no value."""

    keys: tuple[str, ...]
    old: str | None
    new: str | None

    @property
    def key(self) -> str:
        return key_text(self.keys)


def value_of(written: str | None) -> Any:
    """The value that an edit's `old` or `new` stands for."""
    return None if written is None else tomllib.loads(f"value = {written}")["value"]


class LoggedTime(Struct, frozen=True):
    """When handing in was closed for the class, or reopened for one student, before and after."""

    event: HandingInEvent
    # Empty for the class.
    student: str
    old: datetime | None
    new: datetime | None


class LogEntry(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """One decision. They are numbered from 1, and none is ever changed or removed."""

    number: int
    time: datetime
    who: str
    summary: str
    edits: tuple[LoggedEdit, ...] = ()
    times: tuple[LoggedTime, ...] = ()
    # The number of the decision that this one takes back.
    undoes: int | None = None


_LOG = Notes("decision", LogEntry)


def log_entries(database: Database) -> list[LogEntry]:
    """Every decision, the earliest first."""
    return sorted(_LOG.all(database).values(), key=lambda entry: entry.number)


def log_entry(database: Database, number: int) -> LogEntry | None:
    return _LOG.get(database, str(number))


def last_number(database: Database) -> int:
    query = "SELECT count(*) FROM notes WHERE kind = 'decision'"
    return int(database.connection.execute(query).fetchone()[0])


def undone_by(entries: Sequence[LogEntry]) -> dict[int, int]:
    """For each decision that stands undone, the number of the one that took it back."""
    undone: dict[int, int] = {}
    for entry in reversed(entries):
        if entry.undoes is not None and entry.number not in undone:
            undone.setdefault(entry.undoes, entry.number)
    return undone


def add_to_log(database: Database, entry: LogEntry) -> None:
    _LOG.save(database, {str(entry.number): entry})
