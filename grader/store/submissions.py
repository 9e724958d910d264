"""Every submission, as it arrived. No answer is ever changed or removed: marks are derived."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from hashlib import blake2b
from typing import NamedTuple

import msgspec

from grader.store.database import Database, as_json
from grader.store.records import Submission

_RECORD = msgspec.json.Decoder(Submission)


class Stored(NamedTuple):
    """A submission as the folder keeps it. `student` is the sender's id, where that is certain."""

    digest: str
    submission: Submission
    student: str | None = None

    @property
    def reference(self) -> str:
        """Its name in assignment.toml, which is the same in every download that holds it."""
        each = self.submission
        sender = self.student, each.ids, each.name, each.code, each.account
        time = None if each.guessed else each.time
        return fingerprint(sender, each.answers, each.checksum, time, each.late)[:10]


def joint_reference(parts: Sequence[Stored]) -> str:
    """The name of files that were handed in together. Only those with answers bear on it."""
    references = sorted({part.reference for part in with_answers(parts)})
    return references[0] if len(references) == 1 else fingerprint(references)[:10]


def with_answers(parts: Sequence[Stored]) -> Sequence[Stored]:
    """Those that hold answers, or else them all."""
    return [part for part in parts if part.submission.answers] or parts


def fingerprint(*parts: object) -> str:
    return blake2b(msgspec.json.encode(parts), digest_size=12).hexdigest()


def save_submissions(database: Database, arrivals: Iterable[tuple[Stored, bytes | None]]) -> None:
    """Store each with the file that it came from, unless its digest is already there."""
    rows = ((s.digest, s.student, as_json(s.submission), original) for s, original in arrivals)
    with database.transaction():
        database.connection.executemany("INSERT OR IGNORE INTO submissions VALUES (?,?,?,?)", rows)


def relabel_submissions(database: Database, moved: Iterable[Stored]) -> None:
    """Record where submissions that are already stored have now been found."""
    rows = ((as_json(each.submission), each.digest) for each in moved)
    with database.transaction():
        database.connection.executemany("UPDATE submissions SET record = ? WHERE digest = ?", rows)


def last_handed_in(database: Database, students: Iterable[str]) -> dict[str, datetime]:
    """By id, when each of these students last handed in to us directly, if they ever have."""
    query = (
        "SELECT student, record, max(rowid) FROM submissions "
        "WHERE student IN (SELECT value FROM json_each(?)) GROUP BY student"
    )
    rows = database.connection.execute(query, (as_json(list(students)),))
    times = ((student, _RECORD.decode(record).time) for student, record, _ in rows)
    return {student: time for student, time in times if time}


def stored_submissions(database: Database, student: str | None = None) -> list[Stored]:
    """All of them, or those that certainly came from one student, in the order of arrival."""
    where, values = ("", ()) if student is None else ("WHERE student = ?", (student,))
    rows = database.connection.execute(
        f"SELECT digest, record, student FROM submissions {where} ORDER BY rowid", values
    ).fetchall()
    return [Stored(digest, _RECORD.decode(record), sender) for digest, record, sender in rows]
