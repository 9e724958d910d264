"""Reading and writing assignment.toml."""

import re
from collections.abc import Iterator
from datetime import datetime
from importlib.resources import files
from pathlib import Path
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError, available_timezones

import msgspec

from grader.authoring.assignment import Assignment
from grader.authoring.exercise_files import Fault
from grader.authoring.settings import Settings
from grader.authoring.toml_files import TomlFile, no_such
from grader.files.text import read_text
from grader.marking.mistakes import MISTAKES


def read_settings(path: Path, assignment: Assignment) -> Settings:
    file = TomlFile(read_text(path), str(path))
    settings = file.convert(Settings)
    for keys, cause in faults_in_settings(settings, assignment):
        raise file.error(keys, cause)
    return settings


def settings_text(settings: Settings) -> str:
    """A new assignment.toml: what is set, and then every setting explained in comments."""
    import tomlkit

    chosen = tomlkit.dumps(msgspec.to_builtins(settings, builtin_types=(datetime,)))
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
    if settings.time_zone:
        try:
            ZoneInfo(settings.time_zone)
        except (ZoneInfoNotFoundError, ValueError, OSError):
            zones = sorted(available_timezones())
            yield ("time_zone",), no_such("time zone", settings.time_zone, zones)[:200]
