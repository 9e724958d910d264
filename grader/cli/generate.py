"""`grader generate`."""

from pathlib import Path

import click

from grader.cli.options import PATH, comma_list
from grader.cli.output import PROCESSES, progress_bar, warn
from grader.workflows import generate as workflow
from grader.workflows.folder import SETTINGS, SHEETS, SOLUTIONS
from grader.workflows.publishing import FORMATS

MOST_STUDENTS = 1_000_000


@click.command()
@click.argument("sources", metavar="SOURCE...", nargs=-1, required=True)
@click.option("--roster", type=PATH, metavar="FILE", help="A class list, or an LMS's gradebook.")
@click.option("--students", type=click.IntRange(1, MOST_STUDENTS), metavar="N", help="No roster.")
@click.option("--out", type=PATH, metavar="DIR", required=True, help="The assignment's folder.")
@click.option("--seed", help="The same seed and roster give the same data.")
@click.option("--ask", metavar="STAGES", callback=comma_list, help="For example r,slope,sse.")
@click.option("--format", "formats", default="html", callback=comma_list, help=", ".join(FORMATS))
@click.option(
    "--templates",
    type=click.Path(path_type=Path, exists=True, file_okay=False),
    help="Your own templates and wording.toml, which override ours.",
)
def generate(
    sources: tuple[str, ...],
    roster: Path | None,
    students: int | None,
    out: Path,
    seed: str | None,
    ask: tuple[str, ...] | None,
    formats: tuple[str, ...],
    templates: Path | None,
) -> None:
    """Give every student a sheet with data of their own.

    SOURCE is a bundled exercise's name, an exercise file, or an assignment file. Run it again to
    add late joiners: nobody else's sheet changes.
    """
    if (roster is None) == (students is None):
        raise click.UsageError("Give either --roster or --students.")
    if not formats or not set(formats) <= set(FORMATS):
        raise click.BadParameter(f"choose from {', '.join(FORMATS)}", param_hint="--format")
    with progress_bar() as progress:
        done = workflow.generate(
            sources,
            out,
            roster=roster,
            students=students or 0,
            seed=seed,
            ask=ask,
            formats=formats,
            templates=templates,
            processes=PROCESSES,
            progress=progress,
        )
    warn(done.notes)
    click.echo(f"Students: {done.students}, of whom {done.added} are new.")
    click.echo(f"For students:  {out / SHEETS}")
    click.echo(f"For you alone: {out / SOLUTIONS} and {out / SETTINGS}")
