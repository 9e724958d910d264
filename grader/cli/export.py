"""`grader export`."""

from pathlib import Path

import click

from grader.cli.options import PATH, folder_argument
from grader.cli.output import PROCESSES, progress_bar, warn
from grader.rendering.terminal import wrapped
from grader.workflows import export as workflow


@click.command()
@folder_argument
@click.argument("system", type=click.Choice(("moodle", "gradescope"), case_sensitive=False))
@click.option("--out", type=PATH, metavar="FILE", help="Where to write it, if not in DIR/exports.")
@click.option(
    "--variants",
    type=click.IntRange(1, workflow.MOST_VARIANTS),
    metavar="N",
    help=f"For Moodle: the most questions to write; {workflow.USUAL_VARIANTS} unless given.",
)
def export(folder: Path, system: str, out: Path | None, variants: int | None) -> None:
    """Make a Moodle question bank or a Gradescope autograder.

    Either gives away the answers, so keep it from students. Export again after a change to
    assignment.toml or the roster.
    """
    if system == "gradescope":
        if variants:
            raise click.UsageError("--variants is for Moodle: an autograder marks every sheet.")
        done = workflow.export_gradescope(folder, out)
        click.echo(f"An autograder for {done.sheets} sheets: {done.path}")
        steps = (
            f"In Gradescope, create a programming assignment with {done.out_of:.10g} autograder "
            "points, and group submission off.",
            "Upload the zip under Configure Autograder.",
            "Give out the sheets. Each student uploads a file with their answers and sheet code.",
        )
    else:
        with progress_bar() as progress:
            done = workflow.export_moodle(
                folder, out, variants or workflow.USUAL_VARIANTS, PROCESSES, progress
            )
        click.echo(f"A question bank of {done.sheets} variants: {done.path}")
        steps = (
            "In Moodle's question bank, import it as Moodle XML, with the category from the file.",
            "Add one random question from that category to a quiz, and set its mark to "
            f"{done.out_of:.10g}.",
            "In the quiz's review options, show General feedback and Right answer only after "
            "the quiz is closed.",
        )
    for number, step in enumerate(steps, 1):
        click.echo(wrapped(step, f"  {number}. "))
    warn(done.notes)
