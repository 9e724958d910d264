"""`grader demo`."""

from collections import Counter
from pathlib import Path

import click

from grader.cli.options import PATH
from grader.rendering.terminal import as_text
from grader.workflows import demo as workflow
from grader.workflows.folder import RESULTS, SETTINGS, SHEETS, SOLUTIONS
from grader.workflows.results import FEEDBACK, GRADES, REPORT


@click.command()
@click.argument("folder", metavar="[DIR]", type=PATH, default="grader-demo")
def demo(folder: Path) -> None:
    """See the whole week on a made-up class.

    It gives out sheets, hands in answers with the usual mistakes, and grades them, all in DIR
    (grader-demo, unless you name another).
    """
    results, student, feedback = workflow.demo(folder)
    count = Counter(outcome.status for outcome in results.outcomes)
    click.echo(
        f"{count.total()} made-up students each got data of their own.\n"
        f"Graded: {count['graded']}. For you to review: {count['needs_review']}. "
        f"Nothing handed in: {count['no_submission']}."
    )
    if feedback:
        click.echo(f"\nFrom the feedback for {student.person.name}:\n\n{as_text(feedback)}")
    page = f"{student.stem}.html"
    files = {
        "What to teach again": folder / RESULTS / REPORT,
        "One student's sheet": folder / SHEETS / page,
        "What they handed in": folder / workflow.SUBMISSIONS / f"{student.stem}.txt",
        "Their feedback": folder / RESULTS / FEEDBACK / page,
        "Their solution": folder / SOLUTIONS / page,
        "Everyone's grades": folder / RESULTS / GRADES,
    }
    click.echo("\nOpen these:")
    for what, path in files.items():
        click.echo(f"  {what:<21}{path}")
    click.echo(f"\nTo regrade, edit {folder / SETTINGS} and run the demo again.")
    click.echo("For a class of your own: grader generate study-hours --roster roster.csv --out hw1")
