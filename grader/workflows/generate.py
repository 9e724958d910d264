"""Making an assignment folder, or adding late joiners to one."""

import re
import secrets
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from grader.authoring.assignment import Assignment
from grader.authoring.assignment_files import load_sources
from grader.authoring.exercise_files import request_for
from grader.authoring.settings import Settings
from grader.authoring.settings_files import settings_text
from grader.errors import AuthorError, GraderError, InstructorError
from grader.files.atomic import new_folder, write_file
from grader.generation.generator import Generator
from grader.lms.roster import read_roster
from grader.rendering.screening import screening_notes
from grader.store.database import Database, create_database, open_database
from grader.store.records import Person
from grader.store.students import all_students, save_students
from grader.workflows.edition import next_edition, stored_edition
from grader.workflows.enrolment import enrol
from grader.workflows.folder import DATABASE, SETTINGS, TEMPLATES, Folder
from grader.workflows.parallel import Progress, no_progress
from grader.workflows.publishing import Published, publish
from grader.workflows.student_files import StudentFiles
from grader.workflows.workbooks import write_workbooks


class Generated(NamedTuple):
    """`notes` are for the instructor: what the data cannot expose, or a font cannot print."""

    students: int
    added: int
    notes: list[str]
    # The file names, less the suffix, of those who were added to a class that had its sheets.
    joiners: list[str]
    published: Published
    workbooks: list[str]


def generate(
    sources: Sequence[str],
    out: Path,
    *,
    roster: Path | None = None,
    students: int = 0,
    seed: str | None = None,
    ask: tuple[str, ...] | None = None,
    formats: Sequence[str] | None = None,
    paper: str | None = None,
    templates: Path | None = None,
    namesakes: bool = False,
    processes: int = 1,
    progress: Progress = no_progress,
) -> Generated:
    """Give a sheet to everyone on the roster, or to so many numbered `students`.

    `formats` add to those that the folder has; a new folder's default is HTML.
    """
    assignment, settings = load_sources(sources, ask)
    people = read_roster(roster) if roster else [Person(f"s{n + 1:04}") for n in range(students)]
    if not people:
        raise InstructorError(f"{roster or out}: there are no students")
    if templates and out.resolve().is_relative_to(templates.resolve()):
        raise InstructorError(
            f"{templates}: this holds {out}; give templates a folder of their own"
        )
    for own in filter(None, (templates, out / TEMPLATES)):
        _require_self_contained(own)
    generators = [Generator(request_for(exercise)) for exercise in assignment.exercises]

    def fill(folder: Folder) -> Generated:
        edition = next_edition(stored_edition(folder.database), formats, paper, assignment.paper)
        issued = list(all_students(folder.database))
        enrolment = enrol(people, issued, generators, folder.seed, processes, progress, namesakes)
        titled = replace(assignment, title=folder.title)
        proof = StudentFiles(templates or folder.path / TEMPLATES, titled, edition)
        proof.try_out((enrolment.new or issued)[0])
        _copy_templates(templates, folder.path)
        # Stored before any sheet is written: a sheet must never exist without its key.
        save_students(folder.database, enrolment.new + enrolment.updated)
        added, notes = len(enrolment.new), enrolment.notes
        joiners = [student.stem for student in enrolment.new if issued]
        del issued, enrolment
        folder = Folder(folder.path, folder.database)  # now with the templates just copied
        everyone = list(all_students(folder.database))
        published = publish(folder, everyone, edition, processes, progress)
        workbooks, about_workbooks = write_workbooks(folder, everyone)
        notes += [note for each in generators for note in screening_notes(each)] + published.notes
        return Generated(
            len(everyone), added, notes + about_workbooks, joiners, published, workbooks
        )

    _clear_killed_runs(out)
    if (out / DATABASE).exists():
        with open_database(out / DATABASE) as database:
            _require_unchanged(out, database, assignment, seed)
            restored = not (out / SETTINGS).exists()
            if restored:
                write_file(out / SETTINGS, settings_text(settings))
            done = fill(kept := Folder(out, database))
        if restored:
            done.notes.append(f"{out / SETTINGS} was missing, and has its first settings again")
        elif settings not in (Settings(), kept.settings):
            done.notes.append(f"{out / SETTINGS} is kept, and counts; {sources[0]} differs from it")
        return done
    if out.exists() and not (out.is_dir() and not any(out.iterdir())):
        raise InstructorError(f"{out}: this exists and is not an assignment; choose another --out")
    with (
        _named_as(out),
        new_folder(out) as path,
        create_database(path / DATABASE, assignment, seed or secrets.token_hex(8)) as database,
    ):
        write_file(path / SETTINGS, settings_text(settings))
        return fill(Folder(path, database))


def _unfinished(out: Path) -> str:
    """A pattern for the name of the folder that stands in for `out` until it is whole."""
    return rf"\.{re.escape(out.resolve().name)}\.\d+\.partial"


def _clear_killed_runs(out: Path) -> None:
    for left in list(out.resolve().parent.glob(".*.partial")):
        if re.fullmatch(_unfinished(out), left.name):
            # Renamed first: were its run still alive, it must not publish half a folder.
            with suppress(OSError):
                shutil.rmtree(left.replace(left.with_name(f".{out.resolve().name}.0.partial")))


@contextmanager
def _named_as(out: Path) -> Iterator[None]:
    """Errors speak of `out`, and not of the folder that stood in for it, which is gone."""
    stand_in = re.compile(rf"{re.escape(str(out.resolve().parent))}[\\/]?{_unfinished(out)}")
    try:
        yield
    except OSError as error:
        place = stand_in.sub(lambda _: str(out), str(error.filename or out))
        raise OSError(error.errno, error.strerror or str(error), place) from error
    except GraderError as error:
        raise type(error)(stand_in.sub(lambda _: str(out), str(error))) from error


def _require_self_contained(templates: Path) -> None:
    """A template can read any file in its folder, so none of them may stand for one outside."""
    for entry in templates.rglob("*"):
        if not entry.resolve().is_relative_to(templates.resolve()):
            raise AuthorError(f"{entry}: this links to a file outside the templates; copy it in")


def _copy_templates(templates: Path | None, out: Path) -> None:
    """The folder keeps its own copy, so that feedback is worded as the sheets were."""
    if templates is None or templates.resolve() == (out / TEMPLATES).resolve():
        return
    for source in [entry for entry in templates.rglob("*") if entry.is_file()]:
        target = out / TEMPLATES / source.relative_to(templates)
        target.parent.mkdir(parents=True, exist_ok=True)
        write_file(target, source.read_bytes())


def _require_unchanged(
    out: Path, database: Database, assignment: Assignment, seed: str | None
) -> None:
    stored, stored_seed = database.issue()
    # Another size of paper changes nobody's problem.
    assignment = replace(assignment, paper=stored.paper)
    advice = "Students may hold these sheets already, so use a new --out"
    if seed is not None and seed != stored_seed:
        raise InstructorError(f"{out}: this was made with another --seed. {advice}")
    issued, wanted = stored.exercises, assignment.exercises
    if [each.name for each in issued] != [each.name for each in wanted]:
        names = ", ".join(each.name for each in issued)
        raise InstructorError(f"{out}: this was made from {names}. {advice}")
    for before, now in (*zip(issued, wanted, strict=True), (stored, assignment)):
        changed = [
            field
            for field in before.__struct_fields__
            if getattr(before, field) != getattr(now, field)
        ]
        if changed:
            name = getattr(before, "name", "the assignment")
            raise InstructorError(
                f"{out}: {name} has changed since it was issued ({', '.join(changed)}). {advice}"
            )
