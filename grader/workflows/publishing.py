"""Writing the sheets and solutions of an assignment, and the files for the whole class."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from functools import partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from grader.authoring.assignment import Assignment
from grader.files.atomic import write_file
from grader.marking.scheme import Scheme
from grader.rendering.handout import LARGEST_CLASS, handout_page
from grader.rendering.key_table import KeyRow, key_page, key_row, relabelled
from grader.store.records import Student
from grader.workflows.class_pdfs import PRINT, write_class_pdfs
from grader.workflows.edition import Edition, save_edition, stored_edition
from grader.workflows.folder import SETTINGS, SHEETS, SOLUTIONS, TEMPLATES, Folder
from grader.workflows.parallel import Progress, in_batches
from grader.workflows.student_files import StudentFiles

HANDOUT = f"{SHEETS}/handout.html"
_MOST_NAMED = 5
# Not those in results/, which `grade` may be writing now.
_PARTIAL_FILES = (
    *(f"{name}/.*.partial" for name in (SHEETS, SOLUTIONS, PRINT, f"{TEMPLATES}/**")),
    *(f".{name}.*.partial" for name in ("responses*", SETTINGS)),
)


class Published(NamedTuple):
    """The files for the whole class, by their places in the folder."""

    formats: tuple[str, ...]
    handout: str | None
    to_print: list[str]
    class_solutions: list[str]
    keys: list[str]
    notes: list[str]


class _Written(NamedTuple):
    row: KeyRow
    printed_row: KeyRow
    missing_fonts: list[str]


def publish(
    folder: Folder,
    students: Sequence[Student],
    edition: Edition,
    processes: int,
    progress: Progress,
) -> Published:
    """Write each student's file that is not there yet, and bring the class's files up to date."""
    _prepare(folder, students, edition)
    students = in_print_order(students)
    assignment = replace(folder.assignment, title=folder.title)
    pdf = "pdf" in edition.formats
    writer = partial(_writer, folder.path, assignment, folder.schemes, edition)
    tick = partial(progress, "Writing sheets")
    writing = in_batches(writer, students, processes, 25 if pdf else 250, tick)
    # Once it is under way, the other processes carry on while this one makes the handout.
    with closing(writing):
        written = list(islice(writing, 1))
        handout, notes = _write_handout(folder, assignment, students, edition)
        written += writing

    notes += _font_notes(students, written)
    keys = [f"{SOLUTIONS}/key.html"]
    rows = [each.row for each in written]
    write_file(folder.path / keys[0], key_page(folder.kit, folder.voices, folder.title, rows))
    if not pdf:
        return Published(edition.formats, handout, [], [], keys, notes)
    press = StudentFiles(folder.path / TEMPLATES, assignment, edition).press
    keys.append(f"{SOLUTIONS}/key.pdf")
    rows = [each.printed_row for each in written]
    write_file(folder.path / keys[1], press.key(folder.voices, folder.title, rows))
    sheets, solutions = write_class_pdfs(folder, students, progress)
    return Published(edition.formats, handout, sheets, solutions, keys, notes)


def _write_handout(
    folder: Folder, assignment: Assignment, students: Sequence[Student], edition: Edition
) -> tuple[str | None, list[str]]:
    """Its place, if it was written, and any note for the instructor."""
    if "html" not in edition.formats:
        return None, []
    if len(students) <= LARGEST_CLASS:
        page = handout_page(folder.kit, folder.voices, assignment, students, folder.seed)
        write_file(folder.path / HANDOUT, page)
        return HANDOUT, []
    # One from when the class was smaller would turn the newcomers away.
    (folder.path / HANDOUT).unlink(missing_ok=True)
    return None, [
        f"{HANDOUT} was not written, since it can hold {LARGEST_CLASS:,} students at most. "
        "Send each student their own sheet, or use `grader serve`"
    ]


def _prepare(folder: Folder, students: Sequence[Student], edition: Edition) -> None:
    for name in (SHEETS, SOLUTIONS):
        (folder.path / name).mkdir(exist_ok=True)
    for pattern in _PARTIAL_FILES:
        for left_by_a_kill in folder.path.glob(pattern):
            left_by_a_kill.unlink(missing_ok=True)
    before = stored_edition(folder.database)
    if before and before.paper != edition.paper:
        # Before the new paper is noted, so that no kill can leave the class on two sizes.
        for name in (SHEETS, SOLUTIONS):
            for student in students:
                (folder.path / name / f"{student.stem}.pdf").unlink(missing_ok=True)
    if before != edition:
        save_edition(folder.database, edition)


def in_print_order(students: Sequence[Student]) -> list[Student]:
    """By section, with 2 before 10, and then as issued."""

    def section(student: Student) -> list[str | int]:
        parts = re.split(r"(\d{1,18})", student.person.section.casefold())
        return [int(part) if at % 2 else part for at, part in enumerate(parts)]

    return sorted(students, key=section)


def _writer(
    path: Path, assignment: Assignment, schemes: Sequence[Scheme], edition: Edition
) -> Callable[[Student], _Written]:
    files = StudentFiles(path / TEMPLATES, assignment, edition)

    def write(student: Student) -> _Written:
        printable, fonts = files.printable(student)
        for place, make in files.makers(student, printable):
            if not (target := path / place).exists():
                write_file(target, make())
        row = key_row(files.voices, schemes, student)
        return _Written(row, relabelled(row, printable) if fonts else row, fonts)

    return write


def _font_notes(students: Sequence[Student], written: Sequence[_Written]) -> Iterator[str]:
    wanting: dict[str, list[str]] = {}
    for student, each in zip(students, written, strict=True):
        for font in each.missing_fonts:
            wanting.setdefault(font, []).append(student.stem)
    for font, stems in wanting.items():
        more = f" and {len(stems) - _MOST_NAMED} more" if len(stems) > _MOST_NAMED else ""
        yield (
            f"this computer lacks {font}, so the PDFs of {', '.join(stems[:_MOST_NAMED])}{more} "
            "show the id and leave out what cannot be printed. To mend that, install the font, "
            "delete those PDFs and run this again"
        )
