"""`sync`: fetch work from an LMS, mark it, plan what would change there, and carry that out."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from grader.errors import InstructorError
from grader.folder import AssignmentFolder, open_folder, sole_writer
from grader.grading.grade import Graded, GradingRun
from grader.grading.returning.anonymity import Pseudonyms
from grader.grading.returning.gradebooks import fetched_target
from grader.grading.returning.lms_penalties import LmsPenalties, record_lateness
from grader.grading.returning.posting import (
    MarkChange,
    PostingReport,
    is_delivered,
    post_marks,
    record_delivered,
)
from grader.grading.returning.uploads import UploadOptions
from grader.grading.review.items import named, who
from grader.lms.connection import Connection, LmsPage
from grader.lms.fetched import Fetched, fetch
from grader.lms.systems import page_at
from grader.parallel import Progress, no_progress
from grader.store import outbox
from grader.store.outbox import SYNC_ADDRESS

_UNSEEN = (
    "The LMS does not show the feedback that someone has saved for these until it is released, so "
    "their marks are kept (--overwrite replaces mark and feedback):"
)


class SyncPlan(NamedTuple):
    """What a sync would do. Making one changes nothing, here or in the LMS."""

    fetched: Fetched
    options: UploadOptions
    graded: Graded
    changes: list[MarkChange]
    # Final marks that the LMS has already, with their feedback.
    settled: list[MarkChange]


class Synced(NamedTuple):
    """What a sync came to."""

    plan: SyncPlan
    report: PostingReport


def remembered_page(path: Path) -> LmsPage | None:
    """The assignment in an LMS with which the folder was last synced."""
    with open_folder(path, dry_run=True) as folder:
        address = SYNC_ADDRESS.get(folder.database, "")
    return page_at(address) if address else None


def page_to_sync(path: Path, address: str | None) -> LmsPage:
    """The assignment at this address, or else the one that is remembered."""
    remembered = remembered_page(path)
    page = page_at(address) if address else remembered
    if page is None:
        raise InstructorError(
            f"{path}: give the address of the assignment's page in Canvas or Moodle, this once"
        )
    if not page.assignment:
        raise InstructorError(
            f"{page.url}: this is the course's page; open the assignment, and copy its address"
        )
    return page


def plan_sync(
    path: Path,
    connection: Connection,
    options: UploadOptions,
    processes: int = 1,
    progress: Progress = no_progress,
) -> SyncPlan:
    """Fetch everything, and mark it with all that the folder holds."""
    fetched = fetch(connection, progress)
    with open_folder(path, dry_run=True) as folder:
        run = _marked(folder, fetched, options, processes, progress)
        return _plan(folder, connection, run, fetched, options)


def carry_out(
    path: Path,
    connection: Connection,
    agreed: SyncPlan,
    processes: int = 1,
    progress: Progress = no_progress,
) -> Synced:
    """Store the work, write the results and post the marks. Nothing but what was `agreed` goes."""
    fetched, options = agreed.fetched, agreed.options
    with sole_writer(path), open_folder(path) as folder:
        # Marked again, since the folder may have changed while the plan was being read.
        run = _marked(folder, fetched, options, processes, progress)
        plan = _plan(folder, connection, run, fetched, options)
        allowed = {each.content for each in (*agreed.changes, *agreed.settled)}
        if not allowed.issuperset(each.content for each in plan.changes):
            raise InstructorError(
                f"{path}: marks have changed since they were shown, so none was posted; sync again"
            )
        run.save()
        _queue(folder, plan)
        report = post_marks(folder.database, connection, plan.changes, progress)
    return Synced(plan, report)


def _marked(
    folder: AssignmentFolder,
    fetched: Fetched,
    options: UploadOptions,
    processes: int,
    progress: Progress,
) -> GradingRun:
    run = GradingRun(folder, options, processes, progress)
    run.collection.add_fetched(fetched)
    run.mark(fetched_target(fetched))
    return run


def _plan(
    folder: AssignmentFolder,
    connection: Connection,
    run: GradingRun,
    fetched: Fetched,
    options: UploadOptions,
) -> SyncPlan:
    page, assignment = fetched.page, fetched.assignment
    _require_this_class(run, fetched)
    held = {each.key: each.mark for each in assignment.participants}
    sent = outbox.scores_for(folder.database, page.url)
    changes, settled, unseen = [], [], []
    results = dict(zip(run.roster.by_id, run.marked, strict=True))
    penalties = LmsPenalties(folder, run.policy, connection, assignment)
    for posting in run.uploads.postings():
        name, last = who(run.roster.by_id[posting.student]), sent.get(posting.student)
        mark = held[posting.key]
        seconds, obstacle = penalties.fit(results[posting.student], posting, mark.lateness)
        posting = posting._replace(seconds_late=seconds)
        change = MarkChange(name, posting, mark, page.url, assignment.points, last, obstacle)
        if is_delivered(connection, change, change.held):
            settled.append(change)
        elif change.held.unseen in ("", last.receipt if last else "") or options.overwrite:
            changes.append(change)
        else:
            unseen.append(name)
    graded = run.summary()
    graded.notes.extend([f"{_UNSEEN} {named(unseen)}."] if unseen else [])
    plan = SyncPlan(fetched, options, graded, changes, settled)
    if assignment.anonymous:
        people = (each.account.person for each in assignment.participants)
        plan = _without_names(plan, Pseudonyms(run.roster, people))
    # These tell of nobody's work, and a late joiner has to be named to be given a sheet.
    plan.graded.notes.extend(_notes(folder, run, fetched))
    return plan


def _without_names(plan: SyncPlan, pseudonyms: Pseudonyms) -> SyncPlan:
    """The plan as it may be shown under blind marking. The roster's order would name them too."""

    def renamed(changes: list[MarkChange]) -> list[MarkChange]:
        unnamed = (each._replace(name=pseudonyms.text(each.name)) for each in changes)
        return sorted(unnamed, key=lambda each: each.name)

    results = plan.graded.results
    graded = plan.graded._replace(
        results=replace(results, reviews=list(map(pseudonyms.review, results.reviews))),
        notes=list(map(pseudonyms.text, plan.graded.notes)),
    )
    return plan._replace(
        graded=graded, changes=renamed(plan.changes), settled=renamed(plan.settled)
    )


def _strangers(run: GradingRun, fetched: Fetched) -> list[str]:
    """The names of those in the LMS who match no student here."""
    people = [each.account.person for each in fetched.assignment.participants]
    linked = zip(people, run.roster.link(people), strict=True)
    return [person.name or person.id for person, student in linked if student is None]


def _require_this_class(run: GradingRun, fetched: Fetched) -> None:
    """A mistyped address must not pour another class's work into the folder."""
    assignment = fetched.assignment
    if len(_strangers(run, fetched)) == len(assignment.participants) and not run.uploads.linked:
        raise InstructorError(
            f"{fetched.page.url}: no student of {assignment.course} has a sheet here. Check the "
            "address, or make the sheets with `grader generate --roster` and that address"
        )


def _notes(folder: AssignmentFolder, run: GradingRun, fetched: Fetched) -> Iterator[str]:
    page = fetched.page
    if (before := SYNC_ADDRESS.get(folder.database, "")) and before != page.url:
        yield f"This folder was last used with another assignment: {before}."
    if strangers := _strangers(run, fetched):
        yield (
            f"These are in {page.system}, and match no student here. `grader generate` with "
            f"--roster {page.url} gives a late joiner a sheet: {named(strangers)}."
        )
    if fetched.assignment.takes_late_penalty and folder.settings.late.per_day:
        yield (
            f"{page.system} takes a late penalty of its own from work that was handed in there, so "
            "the one in assignment.toml is not taken too."
        )


def _queue(folder: AssignmentFolder, plan: SyncPlan) -> None:
    """Make the outbox say what is now to go to this assignment, and nothing else."""
    database, url = folder.database, plan.fetched.page.url
    wanted = {each.posting.student for each in (*plan.changes, *plan.settled)}
    with database.transaction():
        before = SYNC_ADDRESS.get(database, "")
        waiting = [s for s in outbox.waiting_scores(database) if s.destination in (url, before)]
        outbox.cancel_scores(
            database, (s for s in waiting if s.destination != url or s.student not in wanted)
        )
        SYNC_ADDRESS.save(database, {"": url})
        outbox.queue_scores(database, (each.outgoing for each in plan.changes), again=True)
        record_lateness(database, url, ((e.posting, e.held.lateness) for e in plan.changes))
        # These were taken without our hearing so, or were uploaded in a file.
        for each in plan.settled:
            if not (each.last and each.last.taken and each.outgoing.says_the_same(each.last)):
                record_delivered(database, each, "")
