"""A copy of assignment.toml as the program last saw it, from which a lost file is put back."""

from pathlib import Path

from grader.files.text import read_text
from grader.store.database import Database
from grader.store.notes import Notes

# Under the key "".
_COPY = Notes("settings copy", str)


def keep_settings_copy(database: Database, file: Path) -> None:
    """Nothing is written if the copy is up to date, or if the file has gone."""
    if file.is_file() and (text := read_text(file)) != settings_copy(database):
        _COPY.save(database, {"": text})


def settings_copy(database: Database) -> str | None:
    """None for a folder of release 0.1.0 that nothing has written to since."""
    return _COPY.get(database, "")
