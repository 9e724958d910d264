"""Reading and writing assignment.toml."""

import json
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
from grader.authoring.toml_files import TomlFile, no_such, put_value
from grader.errors import AuthorError
from grader.files.text import read_text
from grader.marking.mistakes import named_mistakes

_BARE_KEY = re.compile(r"[A-Za-z0-9_-]+")


def read_settings(path: Path, assignment: Assignment) -> Settings:
    return parse_settings(read_text(path), str(path), assignment)


def parse_settings(text: str, source: str, assignment: Assignment) -> Settings:
    """The settings in a text, which `source` names in messages."""
    file = TomlFile(text, source)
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
    return f"{key_text(keys)} = {value_text(value)}"


def key_text(keys: Sequence[str]) -> str:
    """A dotted key, with quotes where TOML needs them."""
    return ".".join(key if _BARE_KEY.fullmatch(key) else value_text(key) for key in keys)


def value_text(value: object) -> str:
    """A value as TOML writes it on one line."""
    import tomlkit

    if isinstance(value, dict):
        return f"{{ {', '.join(setting_line([k], v) for k, v in value.items())} }}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(value_text, value))}]"
    if isinstance(value, str):
        # JSON's escapes are all in TOML 1.0, which is the version that Python reads.
        return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
    return value.isoformat(" ") if isinstance(value, datetime) else tomlkit.item(value).as_string()


def chosen_values(settings: Settings) -> Iterator[tuple[tuple[str, ...], Any]]:
    """Each value that is not the default, with its keys."""
    return _values(msgspec.to_builtins(settings, builtin_types=(datetime,)), ())


def _values(
    table: dict[str, Any], within: tuple[str, ...]
) -> Iterator[tuple[tuple[str, ...], Any]]:
    for key, value in table.items():
        if isinstance(value, dict):
            yield from _values(value, (*within, key))
        else:
            yield (*within, key), value


def settings_text(settings: Settings) -> str:
    """A new assignment.toml: every setting explained in comments, and then what is set."""
    chosen = "".join(f"{setting_line(keys, value)}\n" for keys, value in chosen_values(settings))
    guide = files("grader.templates").joinpath("assignment.toml").read_text(encoding="utf-8")
    return f"{guide}\n{chosen}"


def with_setting(settings: Settings, keys: Sequence[str], value: object) -> Settings:
    """The settings with one value changed, or with None taken out. No file is read or written."""
    top, present = keys[0], getattr(settings, keys[0])
    # Only the entry that changes is converted, since a table may have one for every student.
    by_entry = isinstance(present, dict) and len(keys) > 2
    part = {key: present[key] for key in keys[1:2] if key in present} if by_entry else present
    content = {top: msgspec.to_builtins(part, builtin_types=(datetime,))}
    put_value(content, tuple(keys), value)
    changed = getattr(msgspec.convert(content, Settings), top)
    if by_entry:
        changed = {key: each for key, each in present.items() if key != keys[1]} | changed
    return msgspec.structs.replace(settings, **{top: changed})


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
                yield (table, re.sub(r"^\d+\.", "", label)), no_such("asked question", label, asked)
    for label in settings.drop:
        if label not in asked:
            yield ("drop",), no_such("asked question", label, asked)
    mistakes = [name for each in assignment.exercises for name in named_mistakes(each.stages)]
    for mistake in settings.credit.mistakes:
        if mistake not in mistakes:
            yield ("mistakes", mistake), no_such("mistake", mistake, mistakes)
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
        cause = "every question is dropped or has a weight of 0, so there is nothing to score"
        yield ("drop" if settings.drop else "weights",), cause
    labels = [each for each in asked if ("." in each) == (len(assignment.exercises) > 1)]
    for student, own in settings.students.items():
        if own.score is not None and own.score > out_of:
            cause = f"the assignment is out of {out_of:g}, before any scaling to an LMS's points"
            yield ("students", student, "score"), cause
        for label in (each for each in own.marks if each not in labels):
            yield ("students", student, "marks", label), no_such("question", label, labels)


def assignment_points(assignment: Assignment, settings: Settings) -> float:
    schemes = assignment.schemes(settings)
    return round(sum(each.weight_of(stage) for each in schemes for stage in each.ask), 9)
