"""Reading what `grade` was given: tables, zips, folders and single files."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from grader.errors import DataError, InstructorError
from grader.files.tables import Table, parse_table
from grader.files.text import read_bytes
from grader.files.zips import Member, folder_members, open_zip
from grader.lms import downloads, responses
from grader.lms.downloads import Arrival
from grader.lms.systems import as_gradebook
from grader.store.records import Submission
from grader.workflows.folder import RESULTS, SHEETS, SOLUTIONS, Folder
from grader.workflows.matching import Roster
from grader.workflows.parallel import Progress

_TABLES = (".csv", ".tsv", ".xlsx", ".xls", ".xlsm", ".ods")


class Collection:
    """`arrivals` are by origin: the path that they came from, in full."""

    def __init__(self, folder: Folder, roster: Roster, progress: Progress) -> None:
        self.arrivals: dict[str, list[Arrival]] = {}
        self.blank: dict[str, list[Submission]] = {}
        self.gradebooks: list[Table] = []
        self.notes: list[str] = []
        self._home = folder.path.resolve()
        self._known = roster.knows
        self._progress = progress
        self._labels = folder.labels()
        self._asked = [[*map(voice.label, voice.exercise.ask)] for voice in folder.voices]

    def add(self, path: Path) -> None:
        origin = _printable(path.resolve())
        if origin in self.arrivals:
            return
        source = _printable(path)
        if path.is_dir():
            self._add_folder(path, source, origin)
        elif path.suffix.lower() == ".zip":
            with open_zip(path) as members:
                self._add_members(members, source, origin)
        else:
            data = read_bytes(path)
            member = Member(_printable(Path(path.name)), len(data), lambda: data)
            if not self._add_table(member, source, origin, given=True):
                self._add_members([member], _printable(path.parent), origin, "/")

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
            whole = parse_table(member.read(), source)
            if not whole.rows:
                raise DataError(f"{source}: the file is empty")
            if as_gradebook(whole):
                self.gradebooks.append(whole)
                return True
            table = responses.from_header(whole, self._labels)
            if table is None or not self._of_a_class(table, given and tabular):
                if given and tabular and not self._one_students(whole):
                    raise InstructorError(
                        f"{source}: no column says whose each row is; head one student, "
                        "email, name or code"
                    )
                return False
            read = responses.read_responses(table, self._labels, self._asked, origin)
        except (DataError, InstructorError):
            if given and tabular:
                raise
            return False
        self.arrivals[origin] = [(submission, None) for submission in read.submissions]
        self.blank[origin] = read.blank
        self.notes += read.notes
        return True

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
