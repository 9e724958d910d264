"""Decisions: how the program changes assignment.toml, but for what `generate` carries over.

Each is checked as `grade` would check it, recorded with who made it, and can be undone.
"""

import getpass
import sqlite3
import tomllib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from math import isclose
from pathlib import Path
from typing import Any, NamedTuple

from grader.authoring.settings_edits import Keys, SettingsText
from grader.authoring.settings_files import key_text, parse_settings, value_text
from grader.errors import AuthorError, InstructorError
from grader.files.atomic import write_file
from grader.files.text import read_bytes, read_text
from grader.folder import DATABASE, RESULTS, SETTINGS, AssignmentFolder, sole_writer
from grader.grading.class_marks import read_policy
from grader.grading.deciding.pending import clear_pending, keep_pending, pending_entry
from grader.grading.outcomes import Marker
from grader.store.database import Database, open_database
from grader.store.decision_log import (
    HandingInEvent,
    LogEntry,
    LoggedEdit,
    LoggedTime,
    add_to_log,
    last_number,
    log_entries,
    log_entry,
    value_of,
)
from grader.store.history import RELEASED, REOPENED, SET_SCORES, note_set_days, note_set_scores
from grader.store.records import Student
from grader.store.roster import Roster

# What marking decides about a student, as against their dates, their attempts and excusal.
_MARKING_A_STUDENT = ("score", "out_of", "marks", "comment")
_TIMES = {"released": RELEASED, "reopened": REOPENED}


class Edit(NamedTuple):
    """A new value for one key of assignment.toml. None takes the setting out."""

    keys: Keys
    value: Any


class Proposal(NamedTuple):
    """A decision that has yet to be made: its edits, and the words that its record will have."""

    edits: Sequence[Edit]
    summary: str


class Decider(NamedTuple):
    """Who makes a decision. An `assistant` reviews and marks, and changes nothing else."""

    name: str
    assistant: bool = False

    def may_change(self, keys: Keys) -> bool:
        if not self.assistant:
            return True
        if len(keys) < 3:
            return False
        table, _, setting = keys[:3]
        if table == "students":
            return setting in _MARKING_A_STUDENT
        return table in ("submissions", "written")

    def may_undo(self, entry: LogEntry) -> bool:
        if self.assistant and entry.times:
            return False
        return all(self.may_change(edit.keys) for edit in entry.edits)


class NotAllowedError(InstructorError):
    """An assistant has tried to decide what only the instructor may."""


def local_user() -> Decider:
    """The instructor, under the name with which they are logged in to this computer."""
    try:
        return Decider(getpass.getuser())
    except (KeyError, OSError):  # an account with no name, as in some containers
        return Decider("instructor")


def decide(
    path: Path, edits: Sequence[Edit], by: Decider, summary: str, *, seen: int | None = None
) -> LogEntry | None:
    """Make all of the edits or none. Returns None if the settings already say as much.

    A student may be named by any of their ids. `seen` is the number of the last decision that
    had been made when the decider looked: a key that somebody else has changed since is refused.
    """
    with _editing(path) as editor:
        for edit in edits:
            editor.change(edit, by)
        editor.tie_scores_to_the_total(edits, by)
        editor.tie_days_to_the_due_date(edits, by)
        if seen is not None:
            editor.refuse_if_changed_since(seen, by)
        return editor.save(by, summary) if editor.edits else None


def decide_handing_in(
    path: Path, event: HandingInEvent, students: Sequence[str], by: Decider, summary: str
) -> LogEntry:
    """Record a release or a reopening as of now. These are events, and so are not settings."""
    if by.assistant:
        raise NotAllowedError("only the instructor can close or reopen handing in")
    with _editing(path) as editor:
        now = datetime.now(UTC)
        for student in students:
            editor.set_time(event, student, now)
        return editor.save(by, summary)


def undo(path: Path, number: int, by: Decider) -> LogEntry:
    """Put back what a decision changed. That is a decision too, so it can be undone in turn."""
    with _editing(path) as editor:
        entry = log_entry(editor.database, number)
        if entry is None:
            raise InstructorError(f"{path}: there is no decision {number} in its history")
        if not by.may_undo(entry):
            raise NotAllowedError(f"only the instructor can undo decision {number}")
        for each in entry.times:
            if _TIMES[each.event].get(editor.database, each.student) != each.new:
                cause = f"handing in has since been {each.event} again, or that has been undone"
                raise InstructorError(f"decision {number} cannot be undone: {cause}")
            editor.set_time(each.event, each.student, each.old)
        for edit in reversed(entry.edits):
            if (now := editor.text.get(edit.keys)) != value_of(edit.new):
                state = "taken out" if now is None else f"changed to {value_text(now)}"
                raise InstructorError(
                    f"decision {number} cannot be undone: {edit.key} has since been {state}"
                )
            editor.change(Edit(edit.keys, value_of(edit.old)), by)
        return editor.save(by, f"Undid decision {number}: {entry.summary}", undoes=number)


def history(path: Path) -> list[LogEntry]:
    """Every decision, the earliest first."""
    if pending_entry(path):
        with suppress(AuthorError), _editing(path):  # faulty settings are reported elsewhere
            pass
    with open_database(path / DATABASE) as database:
        return log_entries(database)


def results_are_stale(path: Path) -> bool:
    """Whether results have been written, and a setting, a release or a reopening is newer."""
    report = path / RESULTS / "report.html"
    if not report.is_file():
        return False
    with open_database(path / DATABASE) as database:
        last = log_entry(database, last_number(database))
    changed = max((path / SETTINGS).stat().st_mtime, last.time.timestamp() if last else 0)
    return changed > report.stat().st_mtime


@contextmanager
def _editing(path: Path) -> Iterator["_Editor"]:
    """Nobody else writes between the reading of the file and the recording of the decision."""
    with sole_writer(path), open_database(path / DATABASE) as database:
        before, editor = read_bytes(path / SETTINGS), _Editor(path, database)
        editor.record_what_was_cut_short()
        try:
            with database.transaction():
                yield editor
        except sqlite3.Error:
            # If the settings cannot be put back either, the pending record stays for next time.
            if pending_entry(path):
                write_file(path / SETTINGS, before)
                clear_pending(path)
            raise
        clear_pending(path)


class _Editor:
    """One decision in the making. The settings need not be sound until it is saved."""

    def __init__(self, path: Path, database: Database) -> None:
        self.database = database
        self.edits: list[LoggedEdit] = []
        self._times: list[LoggedTime] = []
        self._path = path
        self._roster = Roster.of(database)
        try:
            self.text = SettingsText(read_text(path / SETTINGS))
        except tomllib.TOMLDecodeError as error:
            raise AuthorError(f"{path / SETTINGS}: not valid TOML: {error}") from error

    def record_what_was_cut_short(self) -> None:
        """Add a decision to the history, if its run ended once the settings had been written."""
        entry = pending_entry(self._path)
        if entry and entry.number == last_number(self.database) + 1:
            made = {edit.keys: value_of(edit.new) for edit in entry.edits}
            if all(self.text.get(keys) == value for keys, value in made.items()):
                add_to_log(self.database, entry)
        clear_pending(self._path)

    def change(self, edit: Edit, by: Decider) -> None:
        if not by.may_change(edit.keys):
            raise NotAllowedError(f"only the instructor can change {key_text(edit.keys)}")
        keys = self._as_spelt(edit.keys)
        old = self.text.get(keys)
        # In Python, true equals 1.
        if old != edit.value or isinstance(old, bool) != isinstance(edit.value, bool):
            self.text.set(keys, edit.value)
            self.edits.append(LoggedEdit(keys, _written(old), _written(edit.value)))

    def tie_scores_to_the_total(self, edits: Sequence[Edit], by: Decider) -> None:
        """A score is out of the total as it is now, whatever the same number once meant."""
        if not (students := self._given("score", edits)):
            return
        marker = self._checked(str(self.text))
        for student in students:
            key, total = student.person.id, marker.out_of
            score, known = (
                marker.rulings.exceptions(student).score,
                SET_SCORES.get(self.database, key),
            )
            differs = any(each == score and not isclose(was, total) for each, was in known or ())
            self.change(Edit(("students", key, "out_of"), total if differs else None), by)

    def tie_days_to_the_due_date(self, edits: Sequence[Edit], by: Decider) -> None:
        """Likewise days late run from the due date as it is now."""
        if not (students := self._given("days_late", edits)):
            return
        policy = read_policy(self._checked(str(self.text)), self.database, students)
        for student in students:
            key, terms = student.person.id, policy.terms(student)
            due, days = terms.due, terms.days_late
            differs = due and days and note_set_days(self.database, key, days, due) != due
            self.change(Edit(("students", key, "days_from"), due if differs else None), by)

    def _given(self, setting: str, edits: Sequence[Edit]) -> list[Student]:
        """The students for whom the edits set this, or take it out."""
        ids = (e.keys[1:2] for e in edits if e.keys[0] == "students" and e.keys[2:] == (setting,))
        return [student for each in ids for student in self._roster.with_ids(each)]

    def set_time(self, event: HandingInEvent, student: str, time: datetime | None) -> None:
        notes = _TIMES[event]
        self._times.append(LoggedTime(event, student, notes.get(self.database, student), time))
        if time:
            notes.save(self.database, {student: time})
        else:
            notes.remove(self.database, student)

    def _as_spelt(self, keys: Keys) -> Keys:
        """The keys under which the file already has this setting, or this student."""
        if keys[0] == "students" and len(keys) > 1 and self.text.get(keys[:2]) is None:
            meant = self._roster.with_ids(keys[1:2])
            present = self.text.get(("students",)) or {}
            spelt = (key for key in present if meant and self._roster.with_ids((key,)) == meant)
            keys = ("students", next(spelt, keys[1]), *keys[2:])
        # TOML takes 2.slope without its quotes for a table within a table.
        unquoted = (*keys[:-1], *keys[-1].split("."))
        if keys[0] == "submissions" and self.text.get(unquoted) is not None:
            return unquoted
        return keys

    def refuse_if_changed_since(self, seen: int, by: Decider) -> None:
        ours = {edit.keys for edit in self.edits}
        for entry in log_entries(self.database)[max(seen, 0) :]:
            if entry.who != by.name and any(edit.keys in ours for edit in entry.edits):
                raise InstructorError(
                    f"{entry.who} has just decided this too ({entry.summary}), so nothing was "
                    "changed; look at it again"
                )

    def save(self, by: Decider, summary: str, undoes: int | None = None) -> LogEntry:
        text = str(self.text)
        marker = self._checked(text)
        note_set_scores(self.database, marker.rulings.scores(), marker.out_of)
        entry = LogEntry(
            number=last_number(self.database) + 1,
            time=datetime.now(UTC),
            who=by.name,
            summary=summary,
            edits=tuple(self.edits),
            times=tuple(self._times),
            undoes=undoes,
        )
        add_to_log(self.database, entry)
        # Last, so that the record is rolled back if the file cannot be written.
        if self.edits:
            keep_pending(self._path, entry)
            write_file(self._path / SETTINGS, text)
        return entry

    def _checked(self, text: str) -> Marker:
        """The marker under these settings. Raises for whatever would stop `grade`."""
        assignment, _ = self.database.issue()
        settings = parse_settings(text, str(self._path / SETTINGS), assignment)
        return Marker(AssignmentFolder(self._path, self.database, settings), self._roster)


def _written(value: Any) -> str | None:
    return None if value is None else value_text(value)
