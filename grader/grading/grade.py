"""`grade`: read what was handed in, mark the class, and write what goes back."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Any, Literal, NamedTuple

from grader.errors import InstructorError
from grader.files.tables import Table
from grader.folder import RESULTS, AssignmentFolder, open_folder, sole_writer
from grader.grading.class_marks import ClassWork, read_policy
from grader.grading.intake.collect import (
    CollectedFiles,
    CollectedGradebook,
    NamedFile,
    read_gradebook,
)
from grader.grading.intake.importing import SubmissionImport, still_withdrawn
from grader.grading.outcomes import Marker, StudentResult
from grader.grading.policy import Policy
from grader.grading.returning.gradebooks import GradebookTarget, find_target, gradebook_reference
from grader.grading.returning.uploads import UploadOptions, UploadPlan
from grader.grading.review import holds
from grader.grading.review.lms_marks import with_lms_marks
from grader.grading.tolerance_notes import passing_mistakes
from grader.lms.gradebook import UploadFile
from grader.lms.systems import as_gradebook
from grader.parallel import Progress, no_progress
from grader.rendering.exercise_text import ExerciseText
from grader.rendering.json_entries import student_entry
from grader.store.history import (
    FIRST_READ,
    LAST_WRITTEN,
    FeedbackShown,
    History,
    UploadedMark,
    WrittenMark,
    add_to_histories,
    note_set_days,
    note_set_scores,
)
from grader.store.notes import Notes
from grader.store.outcomes import ClassResults, Outcome, Withheld
from grader.store.received import GRADEBOOKS, NO_RULING
from grader.store.records import Student
from grader.store.roster import Roster

# Under the key "": whether the last run gave 0 for no submission.
ZERO_MISSING = Notes("zero missing", bool)

_WITHHELD: dict[Withheld, str] = {
    "not_due": "whose due date has not passed",
    "link_open": "whose link still takes attempts",
    "shared_data": "who share their data with someone who can still hand in",
}


class Change(NamedTuple):
    """A student whose mark is not the one that was last written."""

    before: WrittenMark
    now: Outcome


class Graded(NamedTuple):
    """What one run of `grade` came to."""

    results: ClassResults
    changes: list[Change]
    # Files, with where each goes, in the order in which to upload them.
    uploads: list[tuple[Path, str]]
    notes: list[str]
    exercise_texts: Sequence[ExerciseText]

    def entries(self) -> Iterator[dict[str, Any]]:
        """An entry for each student, in the form that `--json` prints."""
        for each in self.results.outcomes:
            yield student_entry(
                *(self.exercise_texts, each.student.problems, each.marks, each.level),
                student_id=each.student.person.id,
                status=each.status,
                score=each.score,
                out_of=each.out_of,
            )


class GradingRun:
    """One run, of `grade` or of `sync`: add to its `collection`, `mark`, and perhaps `save`."""

    def __init__(
        self, folder: AssignmentFolder, options: UploadOptions, processes: int, progress: Progress
    ) -> None:
        self._folder = folder
        self._options = options
        self._processes = processes
        self._progress = progress
        self.roster = Roster.of(folder.database)
        self._marker = Marker(folder, self.roster)
        self.collection = CollectedFiles(folder, self.roster, progress)

    def mark(self, target: GradebookTarget | None) -> None:
        """Mark the class, and decide what would go into the `target`. Nothing is written."""
        folder, roster = self._folder, self.roster
        self._target = target
        as_file = target.as_file(folder, roster) if target else None
        self._intake = SubmissionImport(folder, roster, self.collection, as_file)
        received = self._intake.received
        self.policy = read_policy(self._marker, folder.database, roster.students, received)
        work = ClassWork(self._marker, self.policy, received)
        self.marked = work.mark_everyone(self._processes, self._progress)
        self._results = work.class_results(self.marked)
        self.uploads = UploadPlan(folder, roster, self._results, target, self._options)
        self._results = with_lms_marks(self._results, self.uploads.marks_in_doubt, folder.settings)
        self._changes = _changes(folder, self._results)

    def save(self, files: Sequence[UploadFile] = ()) -> None:
        """Store the work and what goes out, and write the results with these upload files."""
        # Loaded here, since a dry run makes no page.
        from grader.grading.returning.results import clear_uploads, require_closed, write_results

        folder, policy, results = self._folder, self.policy, self._results
        zero_missing, uploaded = self._options.zero_missing, self.uploads.students
        require_closed(folder.path)
        clear_uploads(folder, keep=files)
        histories = {
            student.person.id: _history(policy, student, each, student.person.id in uploaded)
            for student, each in zip(self.roster.students, self.marked, strict=True)
        }
        # What goes out is on record before anybody can be sent it.
        with folder.database.transaction():
            self._intake.save(folder.database)
            self.uploads.save()
            FIRST_READ.save(folder.database, policy.facts.first_read)
            add_to_histories(folder.database, histories)
            note_set_scores(folder.database, self._marker.rulings.scores(), self._marker.out_of)
            for student_id in self._marker.rulings.student_keys:
                terms = policy.terms(self.roster.by_id[student_id])
                if terms.days_late and terms.due:
                    note_set_days(folder.database, student_id, terms.days_late, terms.due)
            ZERO_MISSING.save(folder.database, {"": zero_missing})
            if self._target:
                self._target.save(folder)
        write_results(folder, results, files, self.uploads.zeros, self._processes, self._progress)
        now = {o.student.person.id: WrittenMark(o.status, o.score) for o in results.outcomes}
        LAST_WRITTEN.save(folder.database, now)

    def summary(self, files: Sequence[UploadFile] = ()) -> Graded:
        folder, results = self._folder, self._results
        notes = [*self.collection.notes, *self._intake.notes, *results.notes]
        notes += passing_mistakes(folder, results.outcomes)
        notes += _withheld_notes(folder.path, results.outcomes)
        notes += self.uploads.notes
        steps = [(folder.path / RESULTS / each.name, each.where) for each in files]
        return Graded(results, self._changes, steps, notes, folder.exercise_texts)


def grade(
    path: Path,
    submissions: Sequence[Path | NamedFile] = (),
    *,
    gradebook: Path | NamedFile | None = None,
    column: str | None = None,
    points: float | None = None,
    missing: Literal["leave", "zero"] = "leave",
    overwrite: bool = False,
    dry_run: bool = False,
    processes: int = 1,
    progress: Progress = no_progress,
) -> Graded:
    """Mark the `submissions` (tables, zips, folders, files) with all that the folder holds."""
    lock = nullcontext() if dry_run else sole_writer(path)
    with lock, open_folder(path, dry_run=dry_run) as folder:
        run = GradingRun(folder, UploadOptions(missing == "zero", overwrite), processes, progress)
        for each in submissions:
            run.collection.add(each)
        run.mark(
            find_target(folder, _gradebooks(folder, run.collection, gradebook), column, points)
        )
        if dry_run:
            return run.summary()
        files = list(run.uploads.files())
        run.save(files)
        return run.summary(files)


def regrade(path: Path, *, processes: int = 1, progress: Progress = no_progress) -> Graded:
    """Write the results again after a decision, treating missing work as the last run did."""
    with sole_writer(path):
        return grade(path, missing=last_missing(path), processes=processes, progress=progress)


def last_missing(path: Path) -> Literal["leave", "zero"]:
    """What the last run did about students with no submission."""
    with open_folder(path) as folder:
        return "zero" if ZERO_MISSING.get(folder.database, "") else "leave"


def _gradebooks(
    folder: AssignmentFolder, collection: CollectedFiles, given: Path | NamedFile | None
) -> list[CollectedGradebook]:
    """The one that was given as such, or else any among the submissions; but none withdrawn."""
    found = [read_gradebook(given)] if given else collection.gradebooks
    for table, _ in collection.gradebooks if given else ():
        if table.rows != found[0].table.rows:
            _require_nothing_lost(folder, table, found[0].table)
            collection.notes.append(f"{table.source} is another gradebook, and is not used.")
    counting = []
    for each in found:
        reference = gradebook_reference(each.table)
        if folder.settings.files.get(reference, NO_RULING).withdrawn:
            collection.notes.append(still_withdrawn(folder, each.table.source, reference))
        else:
            counting.append(each)
    return counting


def _require_nothing_lost(folder: AssignmentFolder, unused: Table, used: Table) -> None:
    """Refuse to pass over the one gradebook that tells of drafts, extensions and times."""

    def dates_work(table: Table) -> bool:
        book = as_gradebook(table)
        accounts = (row.account for row in (book.rows if book else ()))
        return any(each.time or each.draft or each.extension for each in accounts)

    read_before = GRADEBOOKS.get(folder.database, gradebook_reference(unused)) is not None
    if not read_before and dates_work(unused) and not dates_work(used):
        raise InstructorError(
            f"{unused.source}: this tells of drafts, extensions and times, and {used.source} does "
            "not; run this first without --gradebook, and then again with it"
        )


def _history(policy: Policy, student: Student, result: StudentResult, uploaded: bool) -> History:
    """The student's history, once this result has been written."""
    outcome, attempts, before = result.outcome, result.attempts, policy.history(student)
    feedback, mark = before.feedback, before.uploaded
    if outcome.status == "graded" and outcome.marks and result.counted:
        # The best score of several says something of each. The letters that were shown come first.
        scored = dict.fromkeys((result.counted, *policy.contenders(attempts)))
        marked = tuple(part.reference for attempt in scored for part in attempt.parts)
        shown = FeedbackShown(policy.now, marked, solution=outcome.level == "solution")
        feedback = policy.with_feedback(student, shown)
    if uploaded:
        rulings = holds.rulings_fingerprint(policy, student, attempts)
        mark = UploadedMark(policy.now, outcome.score or 0.0, outcome.out_of, rulings)
    return History(feedback, mark, holds.ruling_times(policy, student, attempts))


def _withheld_notes(path: Path, outcomes: Sequence[Outcome]) -> list[str]:
    counts = Counter(each.withheld for each in outcomes if each.marks)
    reasons = [f"{counts[why]} {words}" for why, words in _WITHHELD.items() if counts[why]]
    if not reasons:
        return []
    return [
        f"Right answers are withheld from students' feedback: {'; '.join(reasons)}. "
        f"`grader release {path}` closes handing in and lets them out."
    ]


def _changes(folder: AssignmentFolder, results: ClassResults) -> list[Change]:
    last = LAST_WRITTEN.all(folder.database)
    pairs = ((last.get(each.student.person.id, WrittenMark()), each) for each in results.outcomes)
    moved = (Change(was, now) for was, now in pairs if was != WrittenMark(now.status, now.score))
    return list(moved) if last else []
