"""Settings that have changed in an assignment file since it was last given to `generate`.

The folder's assignment.toml is the one that counts. A key that has changed only in the assignment
file is carried over to it, as a decision. One that may have changed in both is left, and named.
"""

import shlex
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct

from grader.authoring.exercise_files import open_source
from grader.authoring.settings import Settings
from grader.authoring.settings_edits import Keys, SettingsText
from grader.authoring.settings_files import chosen_values, key_text, parse_settings, value_text
from grader.errors import AuthorError
from grader.files.atomic import write_file
from grader.files.text import read_text
from grader.folder import SETTINGS, AssignmentFolder
from grader.store.database import Database
from grader.store.decision_log import LogEntry, LoggedEdit, add_to_log, last_number, value_of
from grader.store.notes import Notes

# What is decided about people and their work. An assignment file that lacks these is no news.
_DECIDED_LATER = ("students", "submissions", "files", "written")


class SourceSettings(Struct, frozen=True):
    """What `generate` was given, with each value as TOML writes it."""

    # The name of the instructor's own assignment file. Exercises and bundled files have none.
    file: str
    values: tuple[tuple[Keys, str], ...]
    # The keys on which it and the folder disagree, until the instructor has made them agree.
    unsettled: tuple[Keys, ...] = ()


# Under the key "". A folder made in the browser, or by release 0.1.0, has none.
_LAST_GIVEN = Notes("source settings", SourceSettings)


def source_settings(sources: Sequence[str], settings: Settings) -> SourceSettings:
    """The `settings` that were read from these `sources`."""
    path = Path(sources[0]) if sources else None
    own = path and path.is_file() and "problems" in open_source(sources[0]).content
    return SourceSettings(path.name if path and own else "", tuple(_as_written(settings).items()))


def record_source(database: Database, source: SourceSettings) -> None:
    if source != _LAST_GIVEN.get(database, ""):
        _LAST_GIVEN.save(database, {"": source})


class SettingsChange(NamedTuple):
    """What a second run is to do to assignment.toml. Planning one changes nothing."""

    source: SourceSettings
    edits: tuple[LoggedEdit, ...]
    # The whole file, with the edits made.
    text: str
    notes: list[str]

    def make(self, folder: AssignmentFolder) -> None:
        database = folder.database
        with database.transaction():
            record_source(database, self.source)
            if self.edits:
                entry = LogEntry(
                    number=last_number(database) + 1,
                    time=datetime.now(UTC),
                    who="generate",
                    summary=f"Carried over from {self.source.file}",
                    edits=self.edits,
                )
                add_to_log(database, entry)
                # Last, so that the record is rolled back if the file cannot be written.
                write_file(folder.path / SETTINGS, self.text)


def plan_change(folder: AssignmentFolder, source: SourceSettings) -> SettingsChange | None:
    """None unless the source is an assignment file of the instructor's own."""
    if not source.file:
        return None
    given, present = dict(source.values), _as_written(folder.settings)
    last = _LAST_GIVEN.get(folder.database, "")
    # Another file's settings are no evidence of what has been changed in this one.
    last = last if last and last.file in ("", source.file) else None
    earlier = dict(last.values) if last else {}
    carried, unsettled = [], []
    for keys in given | earlier | present:
        new, own, old = given.get(keys), present.get(keys), earlier.get(keys)
        if new == own or (new is None and old is None and keys[0] in _DECIDED_LATER):
            continue
        if last is None or keys in last.unsettled or old not in (new, own):
            unsettled.append(keys)
        elif new != old:
            carried.append(keys)

    file = folder.path / SETTINGS
    text, edits = SettingsText(read_text(file)), []
    for keys in carried:
        was, new = text.get(keys), given.get(keys)
        edits.append(LoggedEdit(keys, None if was is None else value_text(was), new))
        text.set(keys, value_of(new))
    try:
        parse_settings(str(text), str(file), folder.assignment)
    except AuthorError as error:
        cause = f"its new {', '.join(map(key_text, carried))} cannot be carried over"
        raise AuthorError(f"{source.file}: {cause}. {error}") from error
    notes = [*_carried_note(folder.path, source.file, edits)]
    notes += (
        _unsettled_note(folder.path, source.file, keys, given.get(keys), present.get(keys))
        for keys in unsettled
    )
    record = SourceSettings(source.file, source.values, tuple(unsettled))
    return SettingsChange(record, tuple(edits), str(text), notes)


def _carried_note(out: Path, source: str, edits: Sequence[LoggedEdit]) -> Iterator[str]:
    if edits:
        changes = (f"{e.key}: {e.old or 'not set'} -> {e.new or 'not set'}" for e in edits)
        yield (
            f"carried over from {source} to {out / SETTINGS}: {'; '.join(changes)}. "
            "Grade again to bring any results up to date"
        )


def _unsettled_note(out: Path, source: str, keys: Keys, given: str | None, own: str | None) -> str:
    # `decide rule` takes a comment as it is typed, quotes and all.
    typed = value_of(given) if given and keys[-1] == "comment" else given or "none"
    command = shlex.join(("grader", "decide", "rule", str(out), key_text(keys), typed))
    return (
        f"{key_text(keys)} is {own or 'not set'} in {out / SETTINGS}, which counts, and "
        f"{given or 'not set'} in {source}. To take the latter, run `{command}`; "
        f"otherwise make {source} agree"
    )


def _as_written(settings: Settings) -> dict[Keys, str]:
    """Taken from the settings and not from their file, so that 2 and 2.0 are the same."""
    return {keys: value_text(value) for keys, value in chosen_values(settings)}
