"""`grader sync`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from grader.cli import connecting
from grader.cli.grade import harmless, summary_lines, to_review_lines
from grader.cli.options import folder_argument, json_option
from grader.cli.output import PROCESSES, print_json, progress_bar, warn
from grader.errors import InstructorError
from grader.folder import RESULTS
from grader.grading.returning import sync as workflow
from grader.grading.returning.posting import MarkChange, PostingReport
from grader.grading.returning.uploads import UploadOptions
from grader.grading.review.items import named
from grader.lms import tokens
from grader.lms.connection import Connection
from grader.rendering.json_entries import review_entry

# Each step waits on the network, so even a small class is worth a bar.
_LONG_JOB = 5


@click.command()
@folder_argument
@click.argument("address", metavar="[URL]", required=False)
@click.option(
    "--missing",
    type=click.Choice(["leave", "zero"]),
    default="leave",
    help="For a student with no submission: post nothing, or post 0.",
)
@click.option("--overwrite", is_flag=True, help="Replace marks and excusals entered in the LMS.")
@click.option("--yes", "-y", is_flag=True, help="Post without asking.")
@click.option("--dry-run", is_flag=True, help="Show what would change; post and store nothing.")
@click.option("--forget-token", is_flag=True, help="Only take this LMS's token out of the keyring.")
@json_option
def sync(
    folder: Path,
    address: str | None,
    missing: str,
    overwrite: bool,
    yes: bool,
    dry_run: bool,
    forget_token: bool,
    as_json: bool,
) -> None:
    """Fetch work from Canvas or Moodle, and post marks and feedback.

    URL is the assignment's page, and is remembered. What would change is shown before anything is
    posted. Run it again at any time: nothing is posted twice.
    """
    page = workflow.page_to_sync(folder, address)
    if forget_token:
        gone = tokens.forget_token(page)
        click.echo(f"The keyring {'no longer has a' if gone else 'has no'} token for {page.host}.")
        return
    options = UploadOptions(missing == "zero", overwrite)

    def make_plan(connection: Connection) -> workflow.SyncPlan:
        with progress_bar(_LONG_JOB) as progress:
            return workflow.plan_sync(folder, connection, options, PROCESSES, progress)

    report = None
    with connecting.connected(page, make_plan) as (connection, plan):
        _say(_plan_lines(plan), as_json)
        warn(map(harmless, plan.graded.notes))
        if not dry_run and (yes or _agrees(plan)):
            with progress_bar(_LONG_JOB) as progress:
                _, report = workflow.carry_out(folder, connection, plan, PROCESSES, progress)
    if as_json:
        print_json(_as_json(plan, report))
    _say(_report_lines(plan, report, folder), as_json)
    if report and (report.not_posted or report.stopped):
        cause = f"{report.stopped}. " if report.stopped else ""
        raise InstructorError(harmless(f"{cause}Run `grader sync {folder}` again to finish"))


def _agrees(plan: workflow.SyncPlan) -> bool:
    if not plan.changes:
        return True
    if not connecting.at_a_terminal():
        raise InstructorError("nothing was posted or stored; to post these marks, add --yes")
    question = f"\nPost to {plan.fetched.page.system} for these {len(plan.changes)}?"
    return click.confirm(question, err=True)


def _say(lines: Iterator[str], as_json: bool) -> None:
    for line in lines:
        click.echo(harmless(line), err=as_json)


def _plan_lines(plan: workflow.SyncPlan) -> Iterator[str]:
    page, assignment = plan.fetched.page, plan.fetched.assignment
    place = f"in {assignment.course} at {page.host}"
    yield f"{assignment.title}, {place}: out of {assignment.points:g}."
    yield from summary_lines(plan.graded._replace(changes=[]), dry_run=True)
    yield ""
    yield f"To post: {len(plan.changes)}. Already in {page.system}: {len(plan.settled)}."
    for change in plan.changes:
        score = change.posting.score_text
        said = (
            f"{score}, new feedback"
            if change.feedback_only
            else f"{change.was or 'none'} -> {score}"
        )
        said += f", {change.lateness}" if change.lateness else ""
        yield f"  {change.name}: {said}" + (f" (stuck: {change.stuck})" if change.stuck else "")


def _report_lines(
    plan: workflow.SyncPlan, report: PostingReport | None, folder: Path
) -> Iterator[str]:
    reviews = plan.graded.results.reviews
    if report is None:
        # No item can be settled until its work is stored.
        yield from (f"To review: {each.source}: {each.reason}" for each in reviews)
        yield from ("", "Nothing was posted or stored.")
        return
    yield from to_review_lines(reviews, folder, listed=True)
    yield ""
    yield report.summary
    for reason, names in report.names_by_reason().items():
        yield f"  {named(names)}: {reason}"
    yield f"Report: {folder / RESULTS / 'report.html'}"


def _as_json(plan: workflow.SyncPlan, report: PostingReport | None) -> dict[str, Any]:
    def ids(changes: list[MarkChange]) -> list[str]:
        return [each.posting.student for each in changes]

    done = report or PostingReport()
    return {
        "url": plan.fetched.page.url,
        "title": plan.fetched.assignment.title,
        "out_of": plan.fetched.assignment.points,
        "students": list(plan.graded.entries()),
        "needs_review": list(map(review_entry, plan.graded.results.reviews)),
        "to_post": [
            {"id": each.posting.student, "was": each.held.score, "now": each.posting.score}
            for each in plan.changes
        ],
        "posted": ids(done.posted),
        "already_there": ids(plan.settled + done.already_there),
        "not_posted": [
            {"id": each.change.posting.student, "reason": each.reason} for each in done.not_posted
        ],
    }
