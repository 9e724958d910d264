"""Reading and writing assignment.toml."""

import re
from collections.abc import Iterator, Sequence
from datetime import datetime
from importlib.resources import files
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError, available_timezones

import msgspec

from grader.authoring.assignment import Assignment
from grader.authoring.exercise_files import Fault
from grader.authoring.settings import Settings
from grader.authoring.toml_files import TomlFile, no_such
from grader.errors import AuthorError
from grader.files.text import read_text
from grader.marking.mistakes import MISTAKES


def read_settings(path: Path, assignment: Assignment) -> Settings:
    file = TomlFile(read_text(path), str(path))
    for keys in _swallowed(file.content):
        raise file.error(keys, f"this falls under [{keys[0]}]; move it to the top of the file")
    settings = file.convert(Settings)
    for keys, cause in faults_in_settings(settings, assignment):
        raise file.error(keys, cause)
    return settings


def _swallowed(table: dict[str, Any], within: tuple[str, ...] = ()) -> Iterator[tuple[str, ...]]:
    """A line from the review list that was pasted below a [table] becomes part of that table."""
    for key, value in table.items():
        if within and key in ("students", "submissions") and isinstance(value, dict):
            yield (*within, key)
        elif isinstance(value, dict) and len(within) < 3:
            yield from _swallowed(value, (*within, key))


def settings_error(path: Path, keys: tuple[str, ...], cause: str) -> AuthorError:
    """For a fault that shows only beside the roster."""
    return TomlFile(read_text(path), str(path)).error(keys, cause[:300])


def setting_line(keys: Sequence[str], value: object) -> str:
    """One line that can stand anywhere among the others: it opens no [table]."""
    import tomlkit

    if isinstance(value, dict):
        written = f"{{ {', '.join(setting_line([k], v) for k, v in value.items())} }}"
    else:
        written = tomlkit.item(value).as_string()
    return f"{tomlkit.key(keys).as_string()} = {written}"


def _lines(table: dict[str, Any], within: tuple[str, ...] = ()) -> Iterator[str]:
    for key, value in table.items():
        if isinstance(value, dict):
            yield from _lines(value, (*within, key))
        else:
            yield f"{setting_line((*within, key), value)}\n"


def settings_text(settings: Settings) -> str:
    """A new assignment.toml: every setting explained in comments, and then what is set."""
    chosen = "".join(_lines(msgspec.to_builtins(settings, builtin_types=(datetime,))))
    guide = files("grader.templates").joinpath("assignment.toml").read_text(encoding="utf-8")
    return f"{guide}\n{chosen}"


def faults_in_settings(settings: Settings, assignment: Assignment) -> Iterator[Fault]:
    asked = [
        label
        for number, exercise in enumerate(assignment.exercises, 1)
        for stage in exercise.ask
        for label in (stage, f"{number}.{stage}")
    ]
    for table in ("weights", "stage_tolerance"):
        for label in getattr(settings, table):
            if label not in asked:
                yield (table, re.sub(r"^\d+\.", "", label)), no_such("asked stage", label, asked)
    for mistake in settings.credit.mistakes:
        if mistake not in MISTAKES:
            yield ("mistakes", mistake), no_such("mistake", mistake, MISTAKES)
    for key in ("time_zone", "download_time_zone"):
        try:
            if zone := getattr(settings, key):
                ZoneInfo(zone)
        except (ZoneInfoNotFoundError, ValueError, OSError):
            yield (key,), no_such("time zone", zone, sorted(available_timezones()))[:200]
    dues = [settings.due, *(each.due for each in settings.sections.values())]
    dues += (each.due for each in settings.students.values())
    zoneless = not settings.time_zone and any(due and due.tzinfo is None for due in dues)
    if settings.late.per_day and zoneless:
        yield ("late",), 'a penalty needs the zone of the due date; add time_zone = "Europe/London"'
    out_of = assignment_points(assignment, settings)
    if not out_of:
        yield ("weights",), "every weight is 0, so there is nothing to score"
    for student, own in settings.students.items():
        if own.score is not None and own.score > out_of:
            cause = f"the assignment is out of {out_of:g}, before any scaling to an LMS's points"
            yield ("students", student, "score"), cause


def assignment_points(assignment: Assignment, settings: Settings) -> float:
    schemes = assignment.schemes(settings)
    return round(sum(each.weight_of(stage) for each in schemes for stage in each.ask), 9)
