"""Writing the sheets and solutions of an assignment."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from grader.authoring.assignment import Assignment
from grader.files.atomic import write_file
from grader.rendering.kit import Kit
from grader.rendering.pages import html_page
from grader.rendering.sheet import sheet
from grader.rendering.solution import solution
from grader.store.records import Student
from grader.workflows.folder import SHEETS, SOLUTIONS, TEMPLATES, Folder
from grader.workflows.parallel import Progress, in_batches

FORMATS = ("html",)


def publish(
    folder: Folder,
    students: Sequence[Student],
    formats: Sequence[str],
    processes: int,
    progress: Progress,
) -> list[str]:
    """Write each file that is not there yet. Returns anything that the instructor should know."""
    for name in (SHEETS, SOLUTIONS):
        (folder.path / name).mkdir(exist_ok=True)
    writer = partial(_writer, folder.path, folder.assignment, folder.title)
    list(in_batches(writer, students, processes, 250, partial(progress, "Writing sheets")))
    return []


def _writer(path: Path, assignment: Assignment, title: str) -> Callable[[Student], None]:
    kit = Kit(path / TEMPLATES)
    voices = kit.voices(assignment)

    def write(student: Student) -> None:
        for name, compose in ((SHEETS, sheet), (SOLUTIONS, solution)):
            target = path / name / f"{student.stem}.html"
            if not target.exists():
                write_file(target, html_page(kit, compose(kit, voices, title, student)))

    return write
