"""An assignment as a Moodle question bank, or as a Gradescope autograder."""

from collections.abc import Callable
from functools import partial
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from msgspec.structs import replace

from grader.authoring.settings_files import settings_text
from grader.authoring.written_settings import written_points
from grader.errors import InstructorError
from grader.files.atomic import write_file
from grader.folder import DATABASE, SETTINGS, SHEETS, TEMPLATES, AssignmentFolder, open_folder
from grader.lms.gradescope_zip import autograder_zip
from grader.lms.moodle.cloze import ClozeBank, essays, question_bank
from grader.parallel import Progress, in_batches, no_progress
from grader.store.database import create_database
from grader.store.records import Student
from grader.store.students import all_students, save_students
from grader.store.versions import save_versions

EXPORTS = "exports"
# Moodle draws variants at random, so more only make a file that is too large to upload.
USUAL_VARIANTS = 500
MOST_VARIANTS = 2000


class Exported(NamedTuple):
    """What was written. `notes` are for the instructor, and so are the `steps` that set it up."""

    path: Path
    sheets: int
    out_of: float
    notes: list[str]
    steps: tuple[str, ...]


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
        everyone = iter(folder.versions.masters or all_students(folder.database))
        sheets = list(enumerate(islice(everyone, variants), 1))
        notes = []
        if next(everyone, None):
            notes.append(f"the bank holds the first {variants} sheets; --variants sets how many")
    if not _marked_by_program(folder):
        raise InstructorError(f"{path}: only written answers earn points here; set them as essays")
    written = list(essays(folder.templates, folder.exercise_texts, folder.schemes))
    if written:
        notes.append(
            "written answers are in a second category, as essay questions. Add each to the quiz "
            "below the random question, on the same page, and mark them in Moodle"
        )
    tick = partial(progress, "Writing questions")
    questions = list(in_batches(partial(_question_writer, path), sheets, processes, 25, tick))
    _write(out, question_bank(folder.templates, folder.title, questions, written))
    out_of = _marked_by_program(folder)
    steps = (
        "In Moodle's question bank, import it as Moodle XML, with the category from the file.",
        f"Add one random question from that category to a quiz, and set its mark to {out_of:.10g}.",
        "In the quiz's review options, show General feedback and Right answer only after the quiz "
        "is closed.",
    )
    return Exported(out, len(sheets), out_of, notes, steps)


def _question_writer(path: Path) -> Callable[[tuple[int, Student]], str]:
    with open_folder(path) as folder:
        level = folder.settings.feedback
        bank = ClozeBank(
            folder.templates, folder.exercise_texts, folder.schemes, level, str(path / SETTINGS)
        )
    return lambda sheet: bank.question(sheet[0], sheet[1].code, sheet[1].problems)


def export_gradescope(path: Path, out: Path | None = None) -> Exported:
    """The zip gets a new database: it has no seed, no submissions and no server links."""
    with open_folder(path) as folder, TemporaryDirectory() as scratch:
        out = _target(path, out, "gradescope.zip")
        students = list(all_students(folder.database))
        with create_database(Path(scratch, DATABASE), folder.assignment, "") as database:
            save_students(database, students)
            save_versions(database, folder.versions.all)
        files = {DATABASE: Path(scratch, DATABASE).read_bytes()}
    files[SETTINGS] = settings_text(replace(folder.settings, submissions={}, written={})).encode()
    own = (file for file in sorted((path / TEMPLATES).rglob("*")) if file.is_file())
    files |= {file.relative_to(path).as_posix(): file.read_bytes() for file in own}
    _write(out, autograder_zip(files))
    notes = []
    if unnamed := sum(not each.person.name and not each.person.email for each in students):
        notes.append(
            f"{unnamed} sheets have no name or e-mail address. An account that is not on the "
            "roster keeps the first of them whose code it gives, and Gradescope cannot tell when "
            "two accounts give the same one. To prevent that, run `grader generate` again with a "
            "roster that has each id's address, and export again"
        )
    if by_hand := written_points(folder.assignment, folder.settings):
        notes.append(
            f"written answers are worth {by_hand:g} more points, which the autograder does not "
            "give. Turn on manual grading, and add a question of that many points to the outline"
        )
    out_of = _marked_by_program(folder)
    steps = (
        f"In Gradescope, create a programming assignment with {out_of:.10g} autograder points, and "
        "group submission off.",
        "Upload the zip under Configure Autograder.",
        "Give out the sheets. Each student uploads a file with their answers and sheet code.",
        "If you ever upload a newer zip, press Regrade All Submissions after uploads have closed.",
    )
    return Exported(out, len(students), out_of, notes, steps)


def _marked_by_program(folder: AssignmentFolder) -> float:
    """The assignment's points, less those for written answers."""
    everything = folder.out_of
    return round(everything - written_points(folder.assignment, folder.settings), 9)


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
