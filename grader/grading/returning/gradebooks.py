"""The gradebook that marks go back into, and the one column of it that is this assignment's."""

from datetime import UTC, datetime
from typing import NamedTuple

from grader.errors import InstructorError
from grader.files.tables import Table
from grader.folder import AssignmentFolder
from grader.grading.intake.collect import CollectedGradebook
from grader.grading.intake.identify import account_key
from grader.grading.returning.gradebook_age import download_of, is_outdated
from grader.lms.columns import heading
from grader.lms.fetched import Fetched, FetchedGradebook
from grader.lms.gradebook import Gradebook, GradeColumn
from grader.lms.systems import as_gradebook
from grader.store.leavers import dropped_students, leavers
from grader.store.received import (
    FILES,
    GRADEBOOKS,
    ReceivedFile,
    RememberedGradebook,
    not_withdrawn,
    received_files,
)
from grader.store.roster import Roster
from grader.store.submissions import fingerprint


class ColumnNeededError(InstructorError):
    """The instructor has to say which of a gradebook's `columns` to fill, or what it is out of."""

    def __init__(self, message: str, columns: list[GradeColumn]) -> None:
        super().__init__(message)
        self.columns = columns


class GradebookTarget(NamedTuple):
    """The column that marks go into. `is_new` is whether no run has seen this download."""

    gradebook: Gradebook
    column: GradeColumn
    points: float
    remembered: RememberedGradebook
    is_new: bool
    notes: list[str]
    reference: str
    origin: str
    # The gradebook whose place a fresh one takes.
    previous: Table | None = None

    def as_file(self, folder: AssignmentFolder, roster: Roster) -> ReceivedFile:
        """What it says of each account that its LMS's downloads name, and of who has left."""
        book = self.gradebook
        gone = dropped_students(folder.database, _counting_gradebooks(folder))
        listed, left = leavers(roster.students, [row.account.person for row in book.rows], gone)
        return ReceivedFile(
            reference=self.reference,
            name=self.remembered.source,
            origin=self.origin,
            time=datetime.now(UTC),
            gradebook_of=book.system,
            accounts={
                account_key(book.system, row.key): book.account(row, self.column)
                for row in book.rows
                if row.key
            },
            listed=tuple(listed),
            left=tuple(left),
        )

    def save(self, folder: AssignmentFolder) -> None:
        # A connection's has no cells to keep, so a later `grade` makes no upload file from it.
        if self.remembered.rows:
            GRADEBOOKS.save(folder.database, {self.reference: self.remembered})


def fetched_target(fetched: Fetched) -> GradebookTarget:
    """The assignment in the LMS itself."""
    book, points = FetchedGradebook(fetched), fetched.assignment.points
    remembered = RememberedGradebook(f"the class list of {fetched.name}", [], ",", None, None)
    origin = f"{fetched.page.url}#class"
    reference = fingerprint(origin, [row.account for row in book.rows])[:10]
    return GradebookTarget(book, book.columns[0], points, remembered, True, [], reference, origin)


def gradebook_reference(table: Table) -> str:
    """A gradebook's name in assignment.toml."""
    return fingerprint(table.rows)[:10]


def _counting_gradebooks(folder: AssignmentFolder) -> list[ReceivedFile]:
    files = not_withdrawn(received_files(folder.database), folder.settings.files)
    return [file for file in files if file.gradebook_of]


def _remembered(folder: AssignmentFolder) -> RememberedGradebook | None:
    """The gradebook that marks now go into, if there is one."""
    earlier = _counting_gradebooks(folder)
    return GRADEBOOKS.get(folder.database, earlier[-1].reference) if earlier else None


def outdated_gradebook(folder: AssignmentFolder) -> str | None:
    """The name of the remembered gradebook, if it is too old to make a file of marks from."""
    last = _remembered(folder)
    return last.source if last and is_outdated(last) else None


def remembered_columns(folder: AssignmentFolder) -> list[GradeColumn]:
    last = _remembered(folder)
    gradebook = last and as_gradebook(Table(last.source, last.rows, last.separator))
    return gradebook.columns if gradebook else []


def find_target(
    folder: AssignmentFolder,
    given: list[CollectedGradebook],
    column: str | None,
    points: float | None,
) -> GradebookTarget | None:
    """The column to fill, in the gradebook that was given or else in the last one that counts."""
    tables = [each.table for each in given]
    if len(tables) > 1:
        sources = " and ".join(table.source for table in tables)
        raise InstructorError(f"{sources} are each a gradebook; give one at a time")
    last = _remembered(folder)
    if not tables and last is None:
        if column or points:
            raise InstructorError("--column and --points describe a gradebook; give --gradebook")
        return None
    before = Table(last.source, last.rows, last.separator) if last else None
    table = tables[0] if tables else before
    gradebook = as_gradebook(table) if table else None
    if table is None or gradebook is None:
        raise InstructorError(
            f"{tables[0].source}: this is not a gradebook from Canvas, Blackboard or Brightspace, "
            "nor Moodle's grading worksheet or gradebook export; give it as it was downloaded"
        )
    headers = [each.header for each in gradebook.columns]
    if last and last.column in headers and column is None:
        column, points = last.column, points or last.points
    if gradebook.columns:
        chosen = _choose(gradebook.columns, column, table.source)
    else:
        own_points = folder.out_of
        chosen = gradebook.new_column(column or folder.title, points or own_points)
        alike = (e for e in gradebook.header if _spaced(e).startswith(_spaced(chosen.title)))
        # A second column would have other points, and none of the marks that are there.
        if column and (header := next(alike, None)):
            cause = "its header is not as the LMS writes it; give the file as it was downloaded"
            raise InstructorError(f"{table.source}, {header}: {cause}")
    if chosen.obstacle:
        raise InstructorError(f"{table.source}, {chosen.title}: {chosen.obstacle}")
    if points and chosen.points and points != chosen.points:
        if last is None or points != last.points:
            cause = f"it is out of {chosen.points:g}, so leave out --points"
            raise InstructorError(f"{table.source}, {chosen.title}: {cause}")
        points = None
    reference = gradebook_reference(table)
    download = download_of(
        given[0].origin if given else None,
        GRADEBOOKS.get(folder.database, reference) if given else last,
        FILES.get(folder.database, reference),
    )
    remembered = RememberedGradebook(
        *(table.source, table.rows, table.separator, chosen.header, points),
        downloaded=download.time,
        modified=download.modified,
    )
    notes = []
    if not (chosen.points or points) and (stand_in := gradebook.stand_in_column(chosen)):
        chosen, note = stand_in
        notes.append(note)
    possible = chosen.points or points
    if not possible:
        raise ColumnNeededError(f"{table.source}, {chosen.title}: {chosen.why_no_points}", [chosen])
    origin = given[0].origin if given else _counting_gradebooks(folder)[-1].origin
    return GradebookTarget(
        *(gradebook, chosen, possible, remembered, download.is_new, notes),
        reference=reference,
        origin=origin,
        previous=before if tables else None,
    )


def _choose(columns: list[GradeColumn], wanted: str | None, source: str) -> GradeColumn:
    """The one column that the instructor names: exactly, or else by some of its words."""
    if wanted is None and len(columns) == 1:
        return columns[0]
    if wanted is not None:
        bare, words = heading(wanted), _spaced(wanted)
        for found in (
            [each for each in columns if wanted == each.header],
            [each for each in columns if wanted == each.title],
            [each for each in columns if bare in _names(each)],
            # In some languages nothing marks off the kind of item that comes before its title.
            [each for each in columns if _spaced(each.title).endswith(words)],
            [each for each in columns if words in _spaced(each.title)],
        ):
            if len(found) == 1:
                return found[0]
            if found:
                break
    titles = [each.title for each in columns]
    listed = ", ".join(f'"{c.title if titles.count(c.title) == 1 else c.header}"' for c in columns)
    cause = (
        f"no one column is called {wanted!r}"
        if wanted
        else "several columns could be this assignment's"
    )
    raise ColumnNeededError(f"{source}: {cause}; give --column with one of {listed}", columns)


def _spaced(title: str) -> str:
    """A title's words with a space on both sides of each, so that only whole words match."""
    return f" {' '.join(map(heading, title.split()))} "


def _names(column: GradeColumn) -> set[str]:
    """Its title, its header, the header as far as the title, and the LMS's number for it."""
    before, _, after = column.header.partition(column.title or column.header)
    number = heading(after.rpartition("|")[2])
    return set(map(heading, (column.title, column.header, before + column.title, number))) - {""}
