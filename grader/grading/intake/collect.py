"""Reading what `grade` was given: tables, zips, folders and single files."""

import re
from collections.abc import Sequence
from functools import partial
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from grader.errors import DataError, InstructorError
from grader.files.tables import Table, parse_tables
from grader.files.text import read_bytes
from grader.files.zips import Member, folder_members, open_zip
from grader.folder import RESULTS, SHEETS, SOLUTIONS, AssignmentFolder
from grader.lms import downloads, responses
from grader.lms.downloads import Arrival
from grader.lms.fetched import Fetched
from grader.lms.systems import as_gradebook
from grader.parallel import Progress
from grader.store.records import Submission
from grader.store.roster import Roster

_TABLES = (".csv", ".tsv", ".xlsx", ".xls", ".xlsm", ".ods")
_DECIMAL = re.compile(r"\d[.,]\d")


class NamedFile(NamedTuple):
    """A file that goes by another name than its path, as one uploaded to a temporary place does.

    A later table or zip with the same `name` is a new copy of it. One student's file never is.
    """

    path: Path
    name: str


class CollectedFile(NamedTuple):
    """What the instructor would call one file: a table, a workbook, a zip or a folder."""

    name: str
    origin: str
    # The origins of its arrivals, and those of them that have a column for each answer.
    parts: tuple[str, ...]
    tables: tuple[str, ...] = ()


class CollectedGradebook(NamedTuple):
    """A gradebook, and the full path or the name that it came under."""

    table: Table
    origin: str


def name_and_origin(given: Path | NamedFile) -> tuple[str, str]:
    """What a file is called in messages, and what tells it from files that came before."""
    if isinstance(given, NamedFile):
        return (_printable(Path(given.name)),) * 2
    return _printable(given), _printable(given.resolve())


def read_gradebook(given: Path | NamedFile) -> CollectedGradebook:
    source, origin = name_and_origin(given)
    data = read_bytes(given.path if isinstance(given, NamedFile) else given)
    return CollectedGradebook(parse_tables(data, source)[0], origin)


class CollectedFiles:
    """The submissions and gradebooks in the paths given to one run.

    `arrivals` are by origin: the path that they came from, in full. A table in a zip, or on a
    workbook's later tab, has an origin below that path.
    """

    def __init__(self, folder: AssignmentFolder, roster: Roster, progress: Progress) -> None:
        self.arrivals: dict[str, list[Arrival]] = {}
        self.blank: dict[str, list[Submission]] = {}
        self.gradebooks: list[CollectedGradebook] = []
        self.notes: list[str] = []
        self._files: list[CollectedFile] = []
        # Files that were given one by one, each with one student's answers.
        self._singles: list[CollectedFile] = []
        self._home = folder.path.resolve()
        self._roster = roster
        self._known = roster.knows
        self._progress = progress
        self._labels = folder.labels()
        self._asked = [
            [*map(exercise_text.label, exercise_text.exercise.ask)]
            for exercise_text in folder.exercise_texts
        ]

    def add(self, given: Path | NamedFile) -> None:
        path = given.path if isinstance(given, NamedFile) else given
        source, origin = name_and_origin(given)
        if origin in self.arrivals:
            return
        named = Path(source)
        if path.is_dir():
            self._add_folder(path, source, origin)
        elif named.suffix.lower() == ".zip":
            try:
                with open_zip(path) as members:
                    self._add_members(members, source, origin)
            except DataError as error:
                raise DataError(str(error).replace(str(path), source)) from error
            self._files.append(CollectedFile(source, origin, (origin,)))
        else:
            data = read_bytes(path)
            member = Member(named.name, len(data), lambda: data)
            if not self._add_table(member, source, origin, given=True):
                if isinstance(given, NamedFile):
                    # Many students call theirs answers.txt or image.jpg.
                    origin = str(Path(origin, sha256(data).hexdigest()[:10]))
                self._add_members([member], str(named.parent), origin, "/")
                self._singles.append(CollectedFile(source, origin, (origin,)))

    def add_fetched(self, fetched: Fetched) -> None:
        """Work from a connection is as one download, of which each sync is a new copy."""
        origin = fetched.page.url
        self.arrivals[origin] = fetched.arrivals
        self._files.append(CollectedFile(fetched.name, origin, (origin,)))

    def files(self) -> list[CollectedFile]:
        """What has been read. Students' files that were given side by side count as one folder."""
        if len(self._singles) < 2:
            return self._files + self._singles
        origins = tuple(each.origin for each in self._singles)
        name = f"{self._singles[0].name} and {len(origins) - 1} more"
        first = Path(origins[0])
        holding_all = (p for p in first.parents if all(Path(o).is_relative_to(p) for o in origins))
        shared = next(holding_all, first.parent)
        return [*self._files, CollectedFile(name, str(shared), origins)]

    def _add_folder(self, path: Path, source: str, origin: str) -> None:
        full = path.resolve()
        # Our own solutions, marked as answers, would give everyone full marks.
        ours = [self._home / name for name in (SHEETS, SOLUTIONS, RESULTS)]
        if self._home.is_relative_to(full) or any(map(full.is_relative_to, ours)):
            raise InstructorError(
                f"{path}: this holds the assignment's own files; give a folder of submissions alone"
            )
        members = folder_members(path)
        zips = [each for each in downloads.recognise(members).others if self._whole_zip(path, each)]
        for each in zips:
            self.add(path / each.name)
        if not zips or len(zips) < len(members):
            self._add_members([each for each in members if each not in zips], source, origin, "/")
            self._files.append(CollectedFile(source, origin, (origin,)))

    def _whole_zip(self, folder: Path, member: Member) -> bool:
        """Whether a file in a folder is an LMS's download, and not one student's own zip."""
        if not member.name.lower().endswith(".zip"):
            return False
        try:
            with open_zip(folder / member.name) as members:
                return bool(downloads.recognise(members).system)
        except DataError:
            return False

    def _add_members(
        self, members: Sequence[Member], source: str, origin: str, between: str = ", "
    ) -> None:
        if not members:
            self.notes.append(f"{source} holds no files.")
        download = downloads.recognise(members)
        arrivals = self.arrivals[origin] = []
        tick = partial(self._progress, f"Reading {source}")
        for arrival in downloads.read_named(download, source, origin, self._known):
            arrivals.append(arrival)
            tick(len(arrivals), len(members))
        for member in download.others:
            place = f"{source}{between}{member.name}".removeprefix("./")
            inner = str(Path(origin, member.name))
            if not self._add_table(member, place, inner, given=False):
                arrivals.append(downloads.read_loose(member, place, origin, self._known))
            tick(len(arrivals), len(members))

    def _add_table(self, member: Member, source: str, origin: str, *, given: bool) -> bool:
        """Take a gradebook or a class's responses. A table `given` by name has to be usable."""
        tabular = member.name.lower().endswith(_TABLES)
        if not (tabular or (given and member.name.lower().endswith(".txt"))):
            return False
        if not given and member.size > downloads.LARGEST_ANSWERS:
            return False
        try:
            tabs = parse_tables(member.read(), source)
            if not tabs[0].rows:
                raise DataError(f"{source}: the file is empty")
            tabs = [tab for tab in tabs if not responses.holds_our_marks(tab)]
            if not tabs:
                cause = "this holds marks, and not answers; to change a mark, use `grader decide`"
                if given:
                    raise InstructorError(f"{source}: {cause}")
                self.notes.append(f"{source} is passed over: {cause}.")
                return True
            books = [tab for tab in tabs if as_gradebook(tab)]
            tabs = [tab for tab in tabs if tab not in books]
            answered = self._response_tabs(tabs)
            if books and not answered:
                self.gradebooks.append(CollectedGradebook(books[0], origin))
                return True
            whole = tabs[0]
            table, *later = answered or [responses.from_header(whole, self._labels)]
            if table is None or not self._of_a_class(table, given and tabular):
                if given and tabular and not self._one_students(whole):
                    raise InstructorError(
                        f"{source}: no column says whose each row is; head one student, "
                        "email, name or code"
                    )
                return False
            tables = {origin: table} | {str(Path(origin, t.tab)): t for t in later if t}
            read = {
                place: responses.read_responses(each, self._labels, self._asked, place)
                for place, each in tables.items()
            }
        except (DataError, InstructorError):
            if given and tabular:
                raise
            return False
        unread = [tab for tab in tabs if all(tab.tab != each.tab for each in tables.values())]
        self._require_no_work_in(unread, [s for each in read.values() for s in each.submissions])
        self.gradebooks += (CollectedGradebook(b, str(Path(origin, b.tab))) for b in books[:1])
        for place, each in read.items():
            self.arrivals[place] = [(submission, None) for submission in each.submissions]
            self.blank[place] = each.blank
            self.notes += each.notes
        if not any(each.submissions for each in read.values()):
            self.notes.append(f"{source} has no row with answers.")
        headed = tuple(place for place, each in read.items() if each.headed)
        self._files.append(CollectedFile(source, origin, tuple(read), headed))
        return True

    def _require_no_work_in(self, unread: Sequence[Table], read: Sequence[Submission]) -> None:
        """Refuse to pass over a tab that has numbers for someone who is on no tab that was read."""
        if not unread:
            return
        holders = self._roster.holders
        found = (s for each in read for s in self._roster.with_ids(each.ids, each.name))
        named = (s for each in read for s in self._roster.with_name(each.name))
        with_work = {student.person.id for student in (*found, *named)}
        for tab, row in ((each, row) for each in unread for row in each.rows):
            if len(_DECIMAL.findall(" ".join(row.cells))) < 3:
                continue
            # A short number may be someone's id by chance.
            owners = (s for cell in row.cells if len(cell) > 2 for s in holders(cell))
            if (owner := next(owners, None)) and owner.person.id not in with_work:
                raise InstructorError(
                    f"{tab.place(row)}: this may be the work of {owner.person.name_and_id}, but "
                    "the tab is not headed as the others are; give it their header, or hide it"
                )

    def _response_tabs(self, tabs: list[Table]) -> list[Table | None]:
        """The tabs, each from its header on, that say whose each row is and have answers."""
        headed = (responses.from_header(tab, self._labels) for tab in tabs)
        return [
            tab
            for tab in headed
            if tab and responses.has_answer_columns(tab, self._labels)
            if self._of_a_class(tab, expected=True)
        ]

    def _of_a_class(self, table: Table, expected: bool) -> bool:
        """One student's answers may be a table too, with the labels down its side."""
        down = self._labels.places(tuple(row.cells[0] for row in table.rows[1:60]))
        labelled = sum(not isinstance(place, str) for place in down)
        named = any(self._known(row.cells[0]) for row in table.rows[1:60])
        across = len(table.rows[0].cells) > 2 or not labelled or named
        return across and (expected or (len(table.rows) > 2 and (named or not labelled)))

    def _one_students(self, table: Table) -> bool:
        across = self._labels.places(tuple(table.rows[0].cells))
        headed = sum(not isinstance(place, str) for place in across) > 2
        return len(table.rows) <= 2 or not (headed or self._of_a_class(table, expected=False))


def _printable(path: Path) -> str:
    return str(path).encode(errors="replace").decode()
