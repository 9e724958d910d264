"""The gradebook that marks go back into, and the one column of it that is this assignment's."""

from typing import NamedTuple

from msgspec import Struct

from grader.authoring.settings_files import assignment_points
from grader.errors import InstructorError
from grader.files.tables import Row, Table
from grader.lms import blackboard, moodle
from grader.lms.columns import heading
from grader.lms.shapes import Column, Gradebook
from grader.lms.systems import as_gradebook
from grader.store.notes import Notes
from grader.store.records import Account
from grader.workflows.folder import Folder
from grader.workflows.matching import account_key

# Moodle makes every item that an import creates out of this.
_NEW_MOODLE_ITEM = 100.0


class Remembered(Struct, frozen=True):
    """The last gradebook given, so that a regrade needs no options."""

    source: str
    rows: list[Row]
    separator: str
    column: str | None
    points: float | None


_REMEMBERED = Notes("gradebook", Remembered)


class Target(NamedTuple):
    """`fresh` is whether the gradebook was given in this run."""

    gradebook: Gradebook
    column: Column
    points: float
    remembered: Remembered
    fresh: bool
    notes: list[str]

    def accounts(self) -> dict[str, Account]:
        system, lines = self.gradebook.system, self.gradebook.lines
        return {account_key(system, line.key): line.account for line in lines if line.key}

    def save(self, folder: Folder) -> None:
        _REMEMBERED.save(folder.database, {"": self.remembered})


def find_target(
    folder: Folder, tables: list[Table], column: str | None, points: float | None
) -> Target | None:
    if len(tables) > 1:
        sources = " and ".join(table.source for table in tables)
        raise InstructorError(f"{sources} are each a gradebook; give one at a time")
    last = _REMEMBERED.get(folder.database, "")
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
    chosen = _choose(gradebook, column, table.source, folder.title)
    if chosen.obstacle:
        raise InstructorError(f"{table.source}, {chosen.title}: {chosen.obstacle}")
    if points and chosen.points and points != chosen.points:
        if last is None or points != last.points:
            cause = f"it is out of {chosen.points:g}, so leave out --points"
            raise InstructorError(f"{table.source}, {chosen.title}: {cause}")
        points = None
    remembered = Remembered(table.source, table.rows, table.separator, chosen.header, points)
    notes = []
    if gradebook.system == moodle.NAME and (chosen.at is None or not (chosen.points or points)):
        if chosen.at is not None:
            notes.append(
                f"Moodle's export does not say what {chosen.title} is out of, so the marks are out "
                "of 100, for a new grade item. To fill that item itself, run again with --points N."
            )
        name = f"{chosen.title} (out of {_NEW_MOODLE_ITEM:g})"
        chosen = Column(None, name, name, _NEW_MOODLE_ITEM)
    elif chosen.at is None:
        chosen = chosen._replace(
            points=points or assignment_points(folder.assignment, folder.settings)
        )
    possible = chosen.points or points
    if not possible:
        cause = "the file does not say what it is out of, or says 0; give --points"
        raise InstructorError(f"{table.source}, {chosen.title}: {cause}")
    return Target(gradebook, chosen, possible, remembered, bool(tables), notes)


def _choose(gradebook: Gradebook, wanted: str | None, source: str, title: str) -> Column:
    columns = gradebook.columns
    if not columns:
        if gradebook.system == blackboard.NAME:
            cause = "it has no column for marks; make one in Blackboard, and download it again"
            raise InstructorError(f"{source}: {cause}")
        return Column(None, wanted or title, wanted or title, None)
    if wanted is None and len(columns) == 1:
        return columns[0]
    if wanted is not None:
        bare = heading(wanted)
        for found in (
            [each for each in columns if wanted == each.header],
            [each for each in columns if wanted == each.title],
            [each for each in columns if bare in _names(each)],
        ):
            if len(found) == 1:
                return found[0]
    titles = [each.title for each in columns]
    listed = ", ".join(f'"{c.title if titles.count(c.title) == 1 else c.header}"' for c in columns)
    cause = (
        f"no one column is called {wanted!r}"
        if wanted
        else "several columns could be this assignment's"
    )
    raise InstructorError(f"{source}: {cause}; give --column with one of {listed}")


def _names(column: Column) -> set[str]:
    """Its title, its header, the header as far as the title, and the LMS's number for it."""
    before, _, after = column.header.partition(column.title or column.header)
    number = heading(after.rpartition("|")[2])
    return set(map(heading, (column.title, column.header, before + column.title, number))) - {""}
