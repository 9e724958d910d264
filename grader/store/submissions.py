"""Every submission, as it arrived. None is ever changed or removed: marks are derived."""

from collections.abc import Iterable
from typing import NamedTuple

import msgspec

from grader.store.database import Database, as_json
from grader.store.records import Submission

_RECORD = msgspec.json.Decoder(Submission)


class Stored(NamedTuple):
    """`digest` identifies the attempt. `student` is the sender's id, where that is certain."""

    digest: str
    submission: Submission
    student: str | None = None


def save_submissions(database: Database, arrivals: Iterable[tuple[Stored, bytes | None]]) -> None:
    """Store each with the file that it came from, unless its digest is already there."""
    rows = ((s.digest, s.student, as_json(s.submission), original) for s, original in arrivals)
    with database.transaction():
        database.connection.executemany("INSERT OR IGNORE INTO submissions VALUES (?,?,?,?)", rows)


def stored_submissions(database: Database, student: str | None = None) -> list[Stored]:
    """All of them, or those that certainly came from one student, in the order of arrival."""
    where, values = ("", ()) if student is None else ("WHERE student = ?", (student,))
    rows = database.connection.execute(
        f"SELECT digest, record, student FROM submissions {where} ORDER BY rowid", values
    ).fetchall()
    return [Stored(digest, _RECORD.decode(record), sender) for digest, record, sender in rows]
