"""An assignment as a Moodle question bank, or as a Gradescope autograder."""

from collections.abc import Callable
from functools import partial
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from msgspec.structs import replace

from grader.authoring.settings_files import assignment_points, settings_text
from grader.errors import InstructorError
from grader.files.atomic import write_file
from grader.lms.gradescope_zip import autograder_zip
from grader.lms.moodle_cloze import ClozeBank, question_bank
from grader.store.database import create_database
from grader.store.records import Student
from grader.store.students import all_students, save_students
from grader.workflows.folder import DATABASE, SETTINGS, SHEETS, TEMPLATES, open_folder
from grader.workflows.parallel import Progress, in_batches, no_progress

EXPORTS = "exports"
# Moodle draws variants at random, so more only make a file that is too large to upload.
USUAL_VARIANTS = 500
MOST_VARIANTS = 2000


class Exported(NamedTuple):
    """`notes` are for the instructor."""

    path: Path
    sheets: int
    out_of: float
    notes: list[str]


def export_moodle(
    path: Path,
    out: Path | None = None,
    variants: int = USUAL_VARIANTS,
    processes: int = 1,
    progress: Progress = no_progress,
) -> Exported:
    """A cloze question for each sheet, or for the first so many `variants`."""
    with open_folder(path) as folder:
        out = _target(path, out, "moodle.xml")
        everyone = all_students(folder.database)
        sheets = list(enumerate(islice(everyone, variants), 1))
        notes = []
        if next(everyone, None):
            notes.append(f"the bank holds the first {variants} sheets; --variants sets how many")
    tick = partial(progress, "Writing questions")
    questions = list(in_batches(partial(_question_writer, path), sheets, processes, 25, tick))
    _write(out, question_bank(folder.kit, folder.title, questions))
    return Exported(out, len(sheets), assignment_points(folder.assignment, folder.settings), notes)


def _question_writer(path: Path) -> Callable[[tuple[int, Student]], str]:
    with open_folder(path) as folder:
        level = folder.settings.feedback
        bank = ClozeBank(folder.kit, folder.voices, folder.schemes, level, str(path / SETTINGS))
    return lambda sheet: bank.question(sheet[0], sheet[1].code, sheet[1].problems)


def export_gradescope(path: Path, out: Path | None = None) -> Exported:
    """The zip gets a new database: it has no seed, no submissions and no server links."""
    with open_folder(path) as folder, TemporaryDirectory() as scratch:
        out = _target(path, out, "gradescope.zip")
        students = list(all_students(folder.database))
        with create_database(Path(scratch, DATABASE), folder.assignment, "") as database:
            save_students(database, students)
        files = {DATABASE: Path(scratch, DATABASE).read_bytes()}
    files[SETTINGS] = settings_text(replace(folder.settings, submissions={})).encode()
    own = (file for file in sorted((path / TEMPLATES).rglob("*")) if file.is_file())
    files |= {file.relative_to(path).as_posix(): file.read_bytes() for file in own}
    _write(out, autograder_zip(files))
    notes = []
    if unnamed := sum(not each.person.name and not each.person.email for each in students):
        notes.append(
            f"{unnamed} sheets have no name or e-mail address, so whoever gives such a sheet's "
            "code is marked on it. Generate from a roster to tie each sheet to one account"
        )
    return Exported(
        out, len(students), assignment_points(folder.assignment, folder.settings), notes
    )


def _target(path: Path, out: Path | None, name: str) -> Path:
    if out is None:
        return path / EXPORTS / name
    out = out / name if out.is_dir() else out
    if out.resolve().is_relative_to((path / SHEETS).resolve()):
        raise InstructorError(f"{out}: this would put the answers among the students' files")
    if out.suffix.lower() != Path(name).suffix:
        raise InstructorError(f"{out}: the file's name must end in {Path(name).suffix}")
    return out


def _write(out: Path, content: str | bytes) -> None:
    out.parent.mkdir(parents=True, exist_ok=True)
    write_file(out, content)
