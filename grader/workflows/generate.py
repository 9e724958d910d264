"""Making an assignment folder, or adding late joiners to one."""

import secrets
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from grader.authoring.assignment import Assignment
from grader.authoring.assignment_files import load_sources
from grader.authoring.exercise_files import request_for
from grader.authoring.settings_files import settings_text
from grader.errors import InstructorError
from grader.files.atomic import new_folder, write_file
from grader.generation.generator import Generator
from grader.lms.roster import read_roster
from grader.rendering.kit import Kit
from grader.rendering.screening import screening_notes
from grader.store.database import create_database
from grader.store.records import Person
from grader.store.students import all_students, save_students
from grader.workflows.enrolment import enrol
from grader.workflows.folder import DATABASE, SETTINGS, TEMPLATES, Folder, open_folder
from grader.workflows.parallel import Progress, no_progress
from grader.workflows.publishing import publish


class Generated(NamedTuple):
    """`notes` are for the instructor: what the data cannot expose, or a font cannot print."""

    students: int
    added: int
    notes: list[str]


def generate(
    sources: Sequence[str],
    out: Path,
    *,
    roster: Path | None = None,
    students: int = 0,
    seed: str | None = None,
    ask: tuple[str, ...] | None = None,
    formats: Sequence[str] = ("html",),
    templates: Path | None = None,
    processes: int = 1,
    progress: Progress = no_progress,
) -> Generated:
    """Give a sheet to everyone on the roster, or to so many numbered `students`."""
    assignment, settings = load_sources(sources, ask)
    people = read_roster(roster) if roster else [Person(f"s{n + 1:04}") for n in range(students)]
    Kit(templates)  # a fault in the wording is reported under the name that its author knows
    generators = [Generator(request_for(exercise)) for exercise in assignment.exercises]

    def fill(folder: Folder) -> Generated:
        issued = list(all_students(folder.database))
        enrolment = enrol(people, issued, generators, folder.seed, processes, progress)
        # Stored before any sheet is written: a sheet must never exist without its key.
        save_students(folder.database, enrolment.new + enrolment.updated)
        del issued
        everyone = list(all_students(folder.database))
        notes = [note for each in generators for note in screening_notes(each)]
        notes += publish(folder, everyone, formats, processes, progress)
        return Generated(len(everyone), len(enrolment.new), notes)

    if (out / DATABASE).exists():
        _copy_templates(templates, out)
        with open_folder(out) as folder:
            _require_unchanged(folder, assignment, seed)
            return fill(folder)
    if out.exists() and not (out.is_dir() and not any(out.iterdir())):
        raise InstructorError(f"{out}: this exists and is not an assignment; choose another --out")
    with (
        new_folder(out) as path,
        create_database(path / DATABASE, assignment, seed or secrets.token_hex(8)) as database,
    ):
        write_file(path / SETTINGS, settings_text(settings))
        _copy_templates(templates, path)
        return fill(Folder(path, database))


def _copy_templates(templates: Path | None, out: Path) -> None:
    """The folder keeps its own copy, so that feedback is worded as the sheets were."""
    if templates and templates.resolve() != (out / TEMPLATES).resolve():
        shutil.copytree(
            templates, out / TEMPLATES, dirs_exist_ok=True, copy_function=shutil.copyfile
        )


def _require_unchanged(folder: Folder, assignment: Assignment, seed: str | None) -> None:
    advice = "Students may hold these sheets already, so use a new --out"
    if seed is not None and seed != folder.seed:
        raise InstructorError(f"{folder.path}: this was made with another --seed. {advice}")
    issued, wanted = folder.assignment.exercises, assignment.exercises
    if [each.name for each in issued] != [each.name for each in wanted]:
        names = ", ".join(each.name for each in issued)
        raise InstructorError(f"{folder.path}: this was made from {names}. {advice}")
    for before, now in (*zip(issued, wanted, strict=True), (folder.assignment, assignment)):
        changed = [
            field
            for field in before.__struct_fields__
            if getattr(before, field) != getattr(now, field)
        ]
        if changed:
            name = getattr(before, "name", "the assignment")
            raise InstructorError(
                f"{folder.path}: {name} has changed since it was issued "
                f"({', '.join(changed)}). {advice}"
            )
