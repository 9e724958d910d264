"""Making an assignment folder, or running again on one: late joiners, mended text, a make-up."""

import re
import secrets
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from grader.authoring.assignment import Assignment, Layout, Paper
from grader.authoring.assignment_files import load_sources
from grader.authoring.exercise import Exercise
from grader.authoring.exercise_files import request_for
from grader.authoring.least_precision import as_to_be_issued
from grader.authoring.settings import Settings
from grader.authoring.settings_files import settings_text
from grader.errors import AuthorError, GraderError, InstructorError
from grader.files.atomic import new_folder, write_file
from grader.folder import DATABASE, LOCK, SETTINGS, TEMPLATES, AssignmentFolder, sole_writer
from grader.generation.generator import Generator
from grader.issuing.changes import USE_A_NEW_FOLDER, Mending, mend
from grader.issuing.edition import next_edition, stored_edition
from grader.issuing.enrolment import enrol
from grader.issuing.publishing import Published, publish
from grader.issuing.sheet_seeds import class_seed
from grader.issuing.source_settings import (
    SourceSettings,
    plan_change,
    record_source,
    source_settings,
)
from grader.issuing.student_files import STUDENTS_PER_PROCESS, StudentFiles
from grader.issuing.versions import plan_make_up, require_count, with_more_versions
from grader.issuing.workbooks import write_workbooks
from grader.issuing.written_files import count_mending
from grader.lms.roster import people_on
from grader.parallel import Progress, Team, no_progress
from grader.rendering.screening import screening_notes
from grader.store.database import Database, create_database, open_database
from grader.store.leavers import record_roster
from grader.store.records import Person
from grader.store.settings_copy import keep_settings_copy, settings_copy
from grader.store.spare_sheets import save_spares
from grader.store.students import all_students, count_students, save_students
from grader.store.versions import deal_make_up, save_versions


class Generated(NamedTuple):
    """What a run did. `notes` are for the instructor, such as what a font cannot print."""

    students: int
    added: int
    notes: list[str]
    # The file names, less the suffix, of those who were added to a class that had its sheets.
    joiners: list[str]
    published: Published
    workbooks: list[str]
    # The keys whose text was mended.
    mended: list[str]


class _Order(NamedTuple):
    """What one run was asked for."""

    source: Assignment
    people: Sequence[Person]
    versions: int | None = None
    make_up: Sequence[str] = ()
    formats: Sequence[str] | None = None
    paper: str | None = None
    layout: Layout | None = None
    templates: Path | None = None
    namesakes: bool = False
    processes: int = 1
    progress: Progress = no_progress
    # None where the settings came from no file, as in the browser.
    source_settings: SourceSettings | None = None


def generate(
    sources: str | Path | Sequence[str | Path],
    out: str | Path,
    *,
    roster: str | Path | Sequence[Person] | None = None,
    students: int = 0,
    seed: str | None = None,
    ask: Sequence[str] | None = None,
    versions: int | None = None,
    make_up: Sequence[str] = (),
    formats: Sequence[str] | None = None,
    paper: str | None = None,
    layout: Layout | None = None,
    templates: str | Path | None = None,
    namesakes: bool = False,
    processes: int = 1,
    progress: Progress = no_progress,
) -> Generated:
    """Give a sheet to everyone on the roster, or to so many numbered `students`.

    The `roster` is a file, or the address of a course or an assignment in Canvas or Moodle.
    With `versions`, the class shares so many sheets, and those named in `make_up` get one more.
    `formats` add to those that the folder has; a new folder's default is HTML. With no `sources`,
    `out` is an assignment already, and its exercises stay as they were issued.
    """
    out, names = Path(out), _listed(sources)
    ask = None if ask is None else _listed(ask)
    if names:
        issued = _issued_exercises(out)
        assignment, settings = load_sources(names, ask, issued)
        assignment = as_to_be_issued(assignment, issued)
    else:
        assignment, settings = _as_issued(out), Settings()
    order = _Order(
        source=assignment,
        people=people_on(roster) if roster else numbered_students(students),
        versions=assignment.versions if versions is None else versions,
        make_up=_listed(make_up),
        formats=None if formats is None else _listed(formats),
        paper=paper,
        layout=layout,
        templates=Path(templates) if templates else None,
        namesakes=namesakes,
        processes=processes,
        progress=progress,
        source_settings=source_settings(names, settings),
    )
    if not order.people:
        raise InstructorError(f"{roster or out}: there are no students")
    if order.templates and out.resolve().is_relative_to(order.templates.resolve()):
        raise InstructorError(
            f"{templates}: this holds {out}; give templates a folder of their own"
        )
    for own in filter(None, (order.templates, out / TEMPLATES)):
        _require_self_contained(own)

    _clear_killed_runs(out)
    if (out / DATABASE).exists():
        with sole_writer(out), open_database(out / DATABASE) as database:
            as_issued, issued_seed = database.issue()
            if seed not in (None, issued_seed):
                raise InstructorError(
                    f"{out}: this was made with another --seed. {USE_A_NEW_FOLDER}"
                )
            own_files = {Path(name).stem for name in names if Path(name).is_file()}
            mending = Mending(as_issued, [], [])
            if names:
                mending = mend(out, as_issued, assignment, ask, own_files)
            restored = _restore_settings(out, database)
            done = _fill(AssignmentFolder(out, database), order, mending)
        return done._replace(notes=restored + done.notes)
    return _make_folder(out, settings, seed, order)


def _restore_settings(out: Path, database: Database) -> list[str]:
    """Put back a missing assignment.toml, and return what to say of that."""
    if (out / SETTINGS).exists() or (copy := settings_copy(database)) is None:
        return []
    write_file(out / SETTINGS, copy)
    return [f"{out / SETTINGS} was missing, and is back as it was last used"]


def issue(
    assignment: Assignment,
    settings: Settings,
    out: Path,
    people: Sequence[Person],
    *,
    versions: int | None = None,
    formats: Sequence[str] | None = None,
    paper: str | None = None,
    progress: Progress = no_progress,
) -> Generated:
    """Make a new folder, from an assignment and a class that have been read already."""
    _clear_killed_runs(out)
    assignment = as_to_be_issued(assignment, ())
    order = _Order(assignment, people, versions, formats=formats, paper=paper, progress=progress)
    return _make_folder(out, settings, None, order)


def update(
    out: Path,
    people: Sequence[Person] = (),
    *,
    formats: Sequence[str] | None = None,
    namesakes: bool = False,
    progress: Progress = no_progress,
) -> Generated:
    """Write a folder's missing or outdated files. `people`, if given, are its newer roster."""
    _require_self_contained(out / TEMPLATES)
    with sole_writer(out), open_database(out / DATABASE) as database:
        order = _Order(
            _as_issued(out), people, formats=formats, namesakes=namesakes, progress=progress
        )
        folder = AssignmentFolder(out, database)
        return _fill(folder, order, Mending(folder.assignment, [], []))


def numbered_students(count: int) -> list[Person]:
    return [Person(f"s{number:04}") for number in range(1, count + 1)]


def _as_issued(out: Path) -> Assignment:
    """A folder's assignment, with the paper and the layout that it was last written in."""
    with open_database(out / DATABASE) as database:
        (assignment, _), edition = database.issue(), stored_edition(database)
    if edition is None:
        return assignment
    paper: Paper = "letter" if edition.paper == "letter" else "a4"
    return replace(assignment, paper=paper, layout=edition.layout)


def _make_folder(out: Path, settings: Settings, seed: str | None, order: _Order) -> Generated:
    assignment = order.source
    if out.exists() and not (out.is_dir() and not any(out.iterdir())):
        raise InstructorError(f"{out}: this exists and is not an assignment; choose another --out")
    with (
        _named_as(out),
        new_folder(out) as path,
        create_database(path / DATABASE, assignment, seed or secrets.token_hex(8)) as database,
    ):
        write_file(path / SETTINGS, settings_text(settings))
        keep_settings_copy(database, path / SETTINGS)
        if order.source_settings:
            record_source(database, order.source_settings)
        (path / LOCK).touch()  # so that a later run which is refused adds no file
        return _fill(AssignmentFolder(path, database), order, Mending(assignment, [], []))


def _listed(given: str | Path | Sequence[str | Path]) -> tuple[str, ...]:
    return (str(given),) if isinstance(given, str | Path) else tuple(map(str, given))


def _fill(folder: AssignmentFolder, order: _Order, mending: Mending) -> Generated:
    """Store what is new, all at once, and then write the files that are missing or outdated."""
    with Team(order.processes) as team:
        if not order.versions:
            newcomers = len(order.people) - count_students(folder.database)
            keyed = any(exercise.numeric for exercise in mending.assignment.exercises)
            team.get_ready(partial(_load_libraries, keyed), newcomers, STUDENTS_PER_PROCESS)
        return _store_and_write(folder, order, mending, team)


def _load_libraries(keyed: bool) -> None:
    """What a helper can do while the first process is still trying the exercises out."""
    if keyed:
        import_module("grader.regression.symbolic")


def _store_and_write(
    folder: AssignmentFolder, order: _Order, mending: Mending, team: Team
) -> Generated:
    database, assignment = folder.database, mending.assignment
    new_settings = plan_change(folder, order.source_settings) if order.source_settings else None
    generators = [Generator(request_for(each)) for each in assignment.exercises]
    issued, stored_versions = list(all_students(database)), folder.versions.all
    require_count(folder.path, order.versions, stored_versions, bool(issued))
    wanting = (order.versions or 0) - sum(not version.make_up for version in stored_versions)
    # Only versions need it, and a large class would wait for it.
    shared_seed = class_seed(order.people, folder.seed) if wanting > 0 or order.make_up else ""
    versions = with_more_versions(stored_versions, wanting, generators, shared_seed)
    edition = next_edition(
        stored_edition(database),
        order.source,
        order.formats,
        order.paper,
        order.layout,
        has_versions=bool(versions),
    )
    enrolment = enrol(
        *(order.people, issued, generators, folder.seed, team, order.progress),
        namesakes=order.namesakes,
        versions=versions,
        spares=folder.spares,
    )
    make_up = None
    if order.make_up:
        everyone = issued + enrolment.new
        make_up = plan_make_up(order.make_up, everyone, versions, generators, shared_seed)
    titled = replace(assignment, title=folder.settings.title or assignment.title)
    proof = StudentFiles(order.templates or folder.path / TEMPLATES, titled, edition)
    proof.try_out(versions[0].master if versions else (enrolment.new or issued)[0])
    _copy_templates(order.templates, folder.path)

    # Stored before any sheet is written: a sheet must never exist without its key.
    with database.transaction():
        if mending.keys:
            database.reissue(assignment)
            count_mending(database)
        save_versions(database, versions[len(stored_versions) :])
        save_students(database, enrolment.new + enrolment.updated)
        save_spares(database, enrolment.new_spares, enrolment.taken_spares)
        left = record_roster(database, issued, enrolment.new, order.people) if issued else []
        if make_up and make_up.students:
            save_versions(database, [make_up.version])
            deal_make_up(database, make_up.version, make_up.students)
    added, notes = len(enrolment.new), enrolment.notes + mending.notes
    if new_settings:
        new_settings.make(folder)
        notes += new_settings.notes
    if left:
        notes.append(f"taken to have dropped the course: {', '.join(left)}")
    joiners = [student.stem for student in enrolment.new if issued]
    del issued, enrolment

    # Opened again, for the settings, the text and the templates that have just changed.
    folder = AssignmentFolder(folder.path, database)
    everyone = list(all_students(database))
    published = publish(folder, everyone, edition, team, order.progress, joining=bool(joiners))
    workbooks, about_workbooks = write_workbooks(folder, everyone)
    notes += [note for each in generators for note in screening_notes(each)]
    notes += published.notes + about_workbooks
    return Generated(len(everyone), added, notes, joiners, published, workbooks, mending.keys)


def _issued_exercises(out: Path) -> tuple[Exercise, ...]:
    """Those of a folder that is there already. They hold the pairs of any data file."""
    if not (out / DATABASE).exists():
        return ()
    with open_database(out / DATABASE) as database:
        assignment, _ = database.issue()
    return assignment.exercises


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
