"""`grade`: read what was handed in, mark the class, and write what goes back."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, Literal, NamedTuple

from msgspec import Struct

from grader.files.tables import read_table
from grader.lms.shapes import Upload
from grader.rendering.entries import student_entry
from grader.rendering.voice import Voice
from grader.store.notes import Notes
from grader.store.outcomes import ClassResults, Outcome, Status
from grader.store.students import all_students
from grader.workflows.collecting import Collection
from grader.workflows.folder import RESULTS, Folder, open_folder
from grader.workflows.gradebooks import find_target
from grader.workflows.intake import Intake
from grader.workflows.leniency import passing_mistakes
from grader.workflows.marking import mark_class
from grader.workflows.matching import Roster
from grader.workflows.parallel import Progress, no_progress
from grader.workflows.uploads import WRITTEN, Choices, Uploads


class Standing(Struct, frozen=True, array_like=True, gc=False):
    status: Status = "no_submission"
    score: float | None = None


_LAST_WRITTEN = Notes("marks", Standing)


class Change(NamedTuple):
    """A student whose mark is not the one that was last written."""

    before: Standing
    now: Outcome


class Graded(NamedTuple):
    """`uploads` are files with where each goes, in the order in which to upload them."""

    results: ClassResults
    changes: list[Change]
    uploads: list[tuple[Path, str]]
    notes: list[str]
    voices: Sequence[Voice]

    def entries(self) -> Iterator[dict[str, Any]]:
        """An entry for each student, in the form that `--json` prints."""
        for each in self.results.outcomes:
            yield student_entry(
                *(self.voices, each.student.problems, each.marks, each.level),
                student_id=each.student.person.id,
                status=each.status,
                score=each.score,
                out_of=each.out_of,
            )


def grade(
    path: Path,
    submissions: Sequence[Path] = (),
    *,
    gradebook: Path | None = None,
    column: str | None = None,
    points: float | None = None,
    missing: Literal["leave", "zero"] = "leave",
    overwrite: bool = False,
    dry_run: bool = False,
    processes: int = 1,
    progress: Progress = no_progress,
) -> Graded:
    """Mark the `submissions` (tables, zips, folders, files) with all that the folder holds."""
    with open_folder(path) as folder:
        roster = Roster(list(all_students(folder.database)))
        collection = Collection(folder, roster, progress)
        for each in submissions:
            collection.add(each)
        tables = [read_table(gradebook)] if gradebook else collection.gradebooks
        unused = (each.source for each in collection.gradebooks if each.rows != tables[0].rows)
        collection.notes += (f"{each} is another gradebook, and is not used." for each in unused)
        target = find_target(folder, tables, column, points)
        intake = Intake(folder.database, collection, target.accounts() if target else {})
        results = mark_class(
            folder, intake.holdings, roster, processes=processes, progress=progress
        )
        uploads = Uploads(folder, roster, results, target, Choices(missing == "zero", overwrite))
        changes = _changes(folder, results)
        files: list[Upload] = []
        if not dry_run:
            # Loaded here, since a dry run makes no page.
            from grader.workflows.results import clear_uploads, write_results

            files = list(uploads.files())
            clear_uploads(folder, keep=files)
            # A mark is on record as ours before any file that holds it can be uploaded.
            with folder.database.transaction():
                intake.save(folder.database)
                WRITTEN.save(folder.database, uploads.written)
                if target:
                    target.save(folder)
            write_results(folder, results, files, missing == "zero", processes, progress)
            now = {o.student.person.id: Standing(o.status, o.score) for o in results.outcomes}
            _LAST_WRITTEN.save(folder.database, now)
        notes = [*collection.notes, *results.notes, *passing_mistakes(folder, results.outcomes)]
        steps = [(path / RESULTS / each.name, each.where) for each in files]
        return Graded(results, changes, steps, notes + uploads.notes, folder.voices)


def _changes(folder: Folder, results: ClassResults) -> list[Change]:
    last = _LAST_WRITTEN.all(folder.database)
    pairs = ((last.get(each.student.person.id, Standing()), each) for each in results.outcomes)
    moved = (Change(was, now) for was, now in pairs if was != Standing(now.status, now.score))
    return list(moved) if last else []
