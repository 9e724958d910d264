"""`grader grade`."""

import gc
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Literal

import click

from grader.cli.options import PATH, folder_argument, json_option
from grader.cli.output import PROCESSES, print_json_list, progress_bar, warn
from grader.workflows import grade as workflow
from grader.workflows.folder import RESULTS
from grader.workflows.parallel import LAZY_GC
from grader.workflows.review import who

_MOST_LISTED = 50


@click.command()
@folder_argument
@click.argument("submissions", metavar="[SUBMISSIONS]...", nargs=-1, type=PATH)
@click.option("--gradebook", type=PATH, metavar="FILE", help="The LMS's gradebook or worksheet.")
@click.option("--column", metavar="NAME", help="This assignment's column in the gradebook.")
@click.option(
    "--points",
    type=click.FloatRange(0, 1e6, min_open=True),
    metavar="N",
    help="What the column is out of, where the gradebook does not say.",
)
@click.option(
    "--missing",
    type=click.Choice(["leave", "zero"]),
    default="leave",
    help="What to do about a student with no submission.",
)
@click.option("--overwrite", is_flag=True, help="Replace marks that we did not write, and EX.")
@click.option("--dry-run", is_flag=True, help="Write nothing; show whose marks would move.")
@json_option
def grade(
    folder: Path,
    submissions: tuple[Path, ...],
    gradebook: Path | None,
    column: str | None,
    points: float | None,
    missing: Literal["leave", "zero"],
    overwrite: bool,
    dry_run: bool,
    as_json: bool,
) -> None:
    """Mark the class, and write grades, feedback and the class report.

    SUBMISSIONS are tables of responses, an LMS's zips, folders or files of answers. They are kept
    in DIR, so to regrade, edit assignment.toml and run this again with none.
    """
    gc.set_threshold(*LAZY_GC)
    with progress_bar() as progress:
        graded = workflow.grade(
            folder,
            submissions,
            gradebook=gradebook,
            column=column,
            points=points,
            missing=missing,
            overwrite=overwrite,
            dry_run=dry_run,
            processes=PROCESSES,
            progress=progress,
        )
    if as_json:
        changes = [
            {"id": now.student.person.id, "was": was.score, "now": now.score, "status": now.status}
            for was, now in graded.changes
        ]
        reviews = graded.results.reviews
        print_json_list("students", graded.entries(), needs_review=reviews, changes=changes)
    else:
        _say(_summary(graded, dry_run), err=False)
    warn(map(_harmless, graded.notes))
    _say(_next_steps(graded, folder / RESULTS, dry_run), err=as_json)


def _say(lines: Iterator[str], *, err: bool) -> None:
    for line in lines:
        click.echo(_harmless(line), err=err)


def _harmless(line: str) -> str:
    """Students name their own files, and a terminal obeys control characters."""
    return "".join(c if c.isprintable() else " " for c in line)


def _summary(graded: workflow.Graded, dry_run: bool) -> Iterator[str]:
    outcomes, reviews = graded.results.outcomes, graded.results.reviews
    count = Counter(each.status for each in outcomes)
    yield (
        f"Graded: {count['graded']}. No submission: {count['no_submission']}. "
        f"Under review: {count['needs_review']}."
    )
    if scores := [each.score or 0.0 for each in outcomes if each.status == "graded"]:
        yield f"Mean score: {sum(scores) / len(scores):.2f} out of {outcomes[0].out_of:g}."
    if graded.changes:
        yield ""
        yield f"Marks that {'would move' if dry_run else 'have moved'}: {len(graded.changes)}"
    for was, now in graded.changes if dry_run else graded.changes[:_MOST_LISTED]:
        before, after = _standing(was.status, was.score), _standing(now.status, now.score)
        yield f"  {who(now.student)}: {before} -> {after}"
    if reviews:
        yield ""
        yield f"To review: {len(reviews)}"
    for review in reviews[:_MOST_LISTED]:
        yield from (f"- {review.source}", f"  {review.reason}", f"  {review.settle}")
    if len(reviews) > _MOST_LISTED:
        yield f"The report and --json list the other {len(reviews) - _MOST_LISTED}."


def _standing(status: str, score: float | None) -> str:
    if status == "graded":
        return f"{score:g}"
    return "no submission" if status == "no_submission" else "under review"


def _next_steps(graded: workflow.Graded, out: Path, dry_run: bool) -> Iterator[str]:
    yield ""
    if dry_run:
        yield "This was a dry run: nothing was stored or written."
        return
    yield f"Grades:   {out / 'grades.csv'}"
    yield f"Feedback: {out / 'feedback'}"
    yield f"Report:   {out / 'report.html'}"
    if graded.uploads:
        yield ""
        yield "Upload, in this order:" if len(graded.uploads) > 1 else "Upload:"
    for step, (path, where) in enumerate(graded.uploads, 1):
        yield f"  {step}. {path} at {where}"
