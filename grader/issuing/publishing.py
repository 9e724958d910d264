"""Writing the sheets and solutions of an assignment, and the files for the whole class."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from functools import partial
from pathlib import Path
from statistics import mode
from typing import NamedTuple

from msgspec.structs import replace

from grader.authoring.assignment import Assignment, Layout
from grader.files.atomic import write_file
from grader.files.spreadsheets import Cell, csv_bytes
from grader.folder import SETTINGS, SHEETS, SOLUTIONS, TEMPLATES, AssignmentFolder
from grader.issuing.class_pdfs import write_class_pdfs
from grader.issuing.edition import Edition, save_edition, stored_edition
from grader.issuing.student_files import (
    PRINT,
    STUDENTS_PER_PROCESS,
    OwnFiles,
    StudentFiles,
    places_of,
)
from grader.issuing.written_files import (
    BASES,
    DIGESTS,
    REPLACED,
    Basis,
    clear_away,
    digest,
    mendings,
)
from grader.marking.scheme import Scheme
from grader.parallel import Progress, Team
from grader.rendering.handout import LARGEST_CLASS, handout_page
from grader.rendering.key_table import KeyRow, key_page, key_row, relabelled
from grader.rendering.terms import SheetTerms
from grader.store.id_index import index_class
from grader.store.records import Person, Student
from grader.store.roster import Roster
from grader.store.versions import Version

HANDOUT = f"{SHEETS}/handout.html"
_KEY_PAGE, _KEY_PDF = f"{SOLUTIONS}/key.html", f"{SOLUTIONS}/key.pdf"
_DEALT = f"{SOLUTIONS}/versions.csv"
_MOST_NAMED = 5
_PDFS_PER_PROCESS = 12
# Not those in results/, which `grade` may be writing now.
_PARTIAL_FILES = (
    *(f"{name}/.*.partial" for name in (SHEETS, SOLUTIONS, PRINT, f"{TEMPLATES}/**")),
    *(f".{name}.*.partial" for name in ("responses*", SETTINGS)),
)


class Published(NamedTuple):
    """The files for the whole class, by their places in the folder."""

    # The formats in which each student has a sheet.
    formats: tuple[str, ...]
    handout: str | None
    to_print: list[str]
    class_solutions: list[str]
    keys: list[str]
    notes: list[str]
    layout: Layout
    # Each version's sheet, and the list of who was dealt which.
    masters: list[str]
    dealt: str | None


class _Page(NamedTuple):
    """A student, a spare sheet or a version's master, and the date that the sheet shows."""

    student: Student
    due: datetime | None
    # Anyone can open any sheet of the handout, so it shows nobody's own extension.
    due_in_handout: datetime | None = None


class _Written(NamedTuple):
    """The key's row for a sheet, as HTML and on paper, and the files that were written for it."""

    row: KeyRow | None
    printed_row: KeyRow | None
    missing_fonts: list[str]
    digests: dict[str, str]
    handout_entry: bytes


def publish(
    folder: AssignmentFolder,
    students: Sequence[Student],
    edition: Edition,
    team: Team,
    progress: Progress,
    *,
    joining: bool = False,
) -> Published:
    """Write each file that is missing or outdated, and bring the class's files up to date.

    While students are `joining`, a changed date or weight does not outdate their classmates' files.
    """
    students = in_print_order(students)
    versions = folder.versions.all
    pages = _pages(folder, students, versions)
    notes = _prepare(folder, pages, edition, joining)
    assignment = replace(folder.assignment, title=folder.title)
    pdf = "pdf" in edition.formats
    with_handout = "html" in edition.formats and len(students) <= LARGEST_CLASS
    if with_handout:
        pages = _for_the_handout(folder, pages)
    writer = partial(_writer, folder.path, assignment, folder.schemes, edition, with_handout)
    tick = partial(progress, "Writing sheets")
    per_process = _PDFS_PER_PROCESS if pdf and not versions else STUDENTS_PER_PROCESS
    written = list(team.share(writer, pages, per_process, tick))
    if digests := {place: own for each in written for place, own in each.digests.items()}:
        DIGESTS.save(folder.database, digests)

    if with_handout:
        entries = {
            page.student.person: own.handout_entry for page, own in zip(pages, written, strict=True)
        }
        people = [student.person for student in students]
        handout = handout_page(folder.templates, folder.title, people, entries)
        write_file(folder.path / HANDOUT, handout)
        notes += _id_notes(people)
    elif "html" in edition.formats:
        # One from when the class was smaller would turn the newcomers away.
        (folder.path / HANDOUT).unlink(missing_ok=True)
        notes.append(
            f"{HANDOUT} was not written, since it can hold {LARGEST_CLASS:,} students at most. "
            "Send each student their own sheet, or use `grader serve`"
        )
    notes += _font_notes([page.student for page in pages], written)
    keys = _write_keys(folder, assignment, edition, written, students, versions)
    masters = folder.versions.masters
    sheets: list[str] = []
    solutions: list[str] = []
    if pdf:
        compact = edition.layout == "compact"
        sheets, solutions = write_class_pdfs(folder, masters or students, progress, compact=compact)
    best_to_print = "pdf" if pdf else edition.formats[0]
    return Published(
        formats=tuple(places_of(students[0], edition.formats).sheets),
        handout=HANDOUT if with_handout else None,
        to_print=sheets,
        class_solutions=solutions,
        keys=keys,
        notes=notes,
        layout=edition.layout,
        masters=[places_of(each, edition.formats).sheets[best_to_print] for each in masters],
        dealt=_write_dealt(folder, students) if versions else None,
    )


def _pages(
    folder: AssignmentFolder, students: Sequence[Student], versions: Sequence[Version]
) -> list[_Page]:
    """Every student, and then each version. A master shows the date that most of its own have."""
    settings, roster = folder.settings, Roster(students)
    exceptions = {
        found[0].person.id: own
        for key, own in settings.students.items()
        if len(found := roster.with_ids((key,))) == 1
    }
    pages = [
        _Page(
            each,
            settings.due_for(each.person.section, exceptions.get(each.person.id)),
            settings.due_for(each.person.section),
        )
        for each in students
    ]
    for version in versions:
        dues = [page.due for page in pages if page.student.version == version.number]
        pages.append(_Page(version.master, mode(dues) if dues else settings.due_for("")))
    return pages


def _for_the_handout(folder: AssignmentFolder, pages: Sequence[_Page]) -> list[_Page]:
    """The pages, and then the spare ones, from which a section's date would tell a student's."""
    students = [page for page in pages if page.student.person.id]
    indexed = index_class(page.student.person for page in students)
    dates = {page.due_in_handout for page in students}
    common = dates.pop() if len(dates) == 1 else None
    spares = (_Page(each, None) for each in folder.spares if each.person in indexed.spares)
    return [
        page._replace(due_in_handout=common) if page.student.person in indexed.crowded else page
        for page in (*pages, *spares)
    ]


def _id_notes(people: Sequence[Person]) -> Iterator[str]:
    indexed = index_class(people)
    if limited := [each for each in people if each in indexed.crowded and len(each.ids) > 1]:
        yield (
            f"students who open the handout by an id such as {limited[0].id}, and not by a login "
            f"or an e-mail address: {len(limited)}. Their numbers are so close together that a "
            "classmate could otherwise look one up"
        )


def _write_keys(
    folder: AssignmentFolder,
    assignment: Assignment,
    edition: Edition,
    written: Sequence[_Written],
    students: Sequence[Student],
    versions: Sequence[Version],
) -> list[str]:
    """The key table, with a row for each student or for each version. Returns its places."""
    rows = [each.row for each in written if each.row]
    printed_rows = [each.printed_row for each in written if each.printed_row]
    held = Counter(student.version for student in students)
    for at, version in enumerate(versions):
        entry = "key_table.make_up" if version.make_up else "key_table.dealt"
        count = folder.templates.wording.text(entry, count=str(held[version.number]))
        row = rows[at]._replace(student=(str(version.number), count), of_version=True)
        rows[at] = printed_rows[at] = row
    texts = folder.exercise_texts
    write_file(folder.path / _KEY_PAGE, key_page(folder.templates, texts, folder.title, rows))
    if "pdf" not in edition.formats:
        return [_KEY_PAGE]
    compiler = StudentFiles(folder.path / TEMPLATES, assignment, edition).pdf_compiler
    write_file(folder.path / _KEY_PDF, compiler.key(texts, folder.title, printed_rows))
    return [_KEY_PAGE, _KEY_PDF]


def _write_dealt(folder: AssignmentFolder, students: Sequence[Student]) -> str:
    rows: list[list[Cell]] = [["id", "name", "section", "version", "code"]]
    rows += ([s.person.id, s.person.name, s.person.section, s.version, s.code] for s in students)
    write_file(folder.path / _DEALT, csv_bytes(rows))
    return _DEALT


def _prepare(
    folder: AssignmentFolder, pages: Sequence[_Page], edition: Edition, joining: bool
) -> list[str]:
    """Clear away what is outdated, and only then note what the files are to be written from."""
    for name in (SHEETS, SOLUTIONS, *([PRINT] if pages[0].student.version else [])):
        (folder.path / name).mkdir(exist_ok=True)
    for pattern in _PARTIAL_FILES:
        for left_by_a_kill in folder.path.glob(pattern):
            left_by_a_kill.unlink(missing_ok=True)
    database = folder.database
    before = stored_edition(database) or edition
    bases, digests, mended = BASES.all(database), DIGESTS.all(database), mendings(database)
    changed: dict[str, Basis] = {}
    outdated: set[str] = set()
    behind = 0
    for student, due, _ in pages:
        sheets, solutions = places_of(student, edition.formats)
        was = bases.get(student.stem, Basis())
        terms = SheetTerms(folder.schemes, due).summary
        now = Basis(mended, student.version, folder.settings.title, terms)
        if not was.same_content(now):
            outdated.update(sheets.values(), solutions.values())
        elif before.layout != edition.layout or (was != now and not joining):
            outdated.update(sheets.values())
        elif was != now and any((folder.path / place).exists() for place in sheets.values()):
            behind, now = behind + 1, was
        if before.paper != edition.paper and "pdf" in sheets:
            outdated.update((sheets["pdf"], solutions["pdf"]))
        if was != now:
            changed[student.stem] = now
    kept = sum(clear_away(folder.path, place, digests) for place in sorted(outdated))
    if changed or stored_edition(database) != edition:
        with database.transaction():
            BASES.save(database, changed)
            save_edition(database, edition)
    notes = []
    if kept:
        notes.append(f"outdated files that may hold your own edits are now in {REPLACED}/: {kept}")
    if behind:
        notes.append(
            f"sheets that show an earlier due date or points: {behind}. Adding students changes "
            "nobody else's sheet, so run this once more to bring them up to date"
        )
    return notes


def in_print_order(students: Sequence[Student]) -> list[Student]:
    """By section, with 2 before 10, and then as issued."""

    def section(student: Student) -> list[str | int]:
        parts = re.split(r"(\d{1,18})", student.person.section.casefold())
        return [int(part) if at % 2 else part for at, part in enumerate(parts)]

    return sorted(students, key=section)


def _writer(
    path: Path,
    assignment: Assignment,
    schemes: Sequence[Scheme],
    edition: Edition,
    with_handout: bool,
) -> Callable[[_Page], _Written]:
    files = StudentFiles(path / TEMPLATES, assignment, edition, schemes)

    def write(page: _Page) -> _Written:
        student = page.student
        own = OwnFiles(files, student)
        if student.spare:
            return _Written(None, None, [], {}, own.handout_entry(page.due_in_handout))
        fonts, digests = own.missing_fonts, {}
        for place, make in own.makers(page.due):
            if not (target := path / place).exists():
                write_file(target, content := make())
                digests[place] = digest(content)
        entry = (
            own.handout_entry(page.due_in_handout) if with_handout and student.person.id else b""
        )
        if student.version and student.person.id:
            return _Written(None, None, fonts, digests, entry)  # the key has their version's row
        row = key_row(files.exercise_texts, schemes, student)
        return _Written(
            row, relabelled(row, own.printable) if fonts else row, fonts, digests, entry
        )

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
