"""Running `grade` for a page, and remembering what it said for as long as its files stay true."""

from collections import Counter
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from flask import current_app

from grader.folder import DATABASE, SETTINGS, open_folder
from grader.grading.grade import Graded
from grader.grading.returning.gradebooks import outdated_gradebook
from grader.store.outcomes import Review
from grader.web.staff.text import counted


class GradingRun(NamedTuple):
    """What the last run wrote for the LMS, and the state in which it left the folder."""

    time: datetime
    state: object
    # Each file's name in the results folder, with where it goes.
    uploads: list[tuple[str, str]]
    notes: list[str]
    under_review: int
    # The review item about marks that may be a teacher's, if there is one.
    lms_marks: Review | None


class GradingRuns:
    """The last run in each folder. Get it in the request; a job may then record in it."""

    def __init__(self) -> None:
        self._runs: dict[Path, GradingRun] = {}

    def record(self, path: Path, graded: Graded) -> None:
        uploads = [(file.name, where) for file, where in graded.uploads]
        waiting = sum(each.status == "needs_review" for each in graded.results.outcomes)
        asked = next((each for each in graded.results.reviews if each.kind == "lms_marks"), None)
        self._runs[path] = GradingRun(
            datetime.now(UTC), _state(path), uploads, graded.notes, waiting, asked
        )

    def current(self, path: Path) -> GradingRun | None:
        """None after a hand-in, a decision or an edit, or once its gradebook has grown too old."""
        run = self._runs.get(path)
        return run if run and run.state == _state(path) else None


def grading_runs() -> GradingRuns:
    runs: GradingRuns = current_app.extensions.setdefault("grading runs", GradingRuns())
    return runs


def _state(path: Path) -> object:
    with open_folder(path) as folder:
        outdated = outdated_gradebook(folder)
    database = (path / DATABASE).stat()
    return (path / SETTINGS).read_bytes(), database.st_mtime_ns, database.st_size, outdated


def summary(graded: Graded) -> str:
    count = Counter(each.status for each in graded.results.outcomes)
    moved = f" {counted(len(graded.changes), 'mark')} moved." if graded.changes else ""
    return (
        f"Graded: {count['graded']}. Under review: {count['needs_review']}. "
        f"Nothing handed in: {count['no_submission']}.{moved}"
    )
