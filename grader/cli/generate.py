"""`grader generate`."""

from collections.abc import Iterator
from pathlib import Path

import click

from grader.cli.options import PATH, comma_list
from grader.cli.output import PROCESSES, progress_bar, warn
from grader.workflows import generate as workflow
from grader.workflows.edition import FORMATS, PAPERS
from grader.workflows.folder import DATABASE, SETTINGS, SHEETS, SOLUTIONS

MOST_STUDENTS = 1_000_000
_MOST_JOINERS_NAMED = 10


@click.command()
@click.argument("sources", metavar="SOURCE...", nargs=-1, required=True)
@click.option("--roster", type=PATH, metavar="FILE", help="A class list, or an LMS's gradebook.")
@click.option("--students", type=click.IntRange(1, MOST_STUDENTS), metavar="N", help="No roster.")
@click.option("--out", type=PATH, metavar="DIR", required=True, help="The assignment's folder.")
@click.option("--seed", help="The same seed and roster give the same data.")
@click.option("--ask", metavar="STAGES", callback=comma_list, help="For example r,slope,sse.")
@click.option(
    "--format",
    "formats",
    metavar="FORMATS",
    callback=comma_list,
    help=f"Any of {','.join(FORMATS)}. The default is what the folder has, or else html.",
)
@click.option(
    "--paper",
    type=click.Choice(PAPERS, case_sensitive=False),
    help="For PDFs. The default is the assignment file's, or else a4.",
)
@click.option(
    "--templates",
    type=click.Path(path_type=Path, exists=True, file_okay=False),
    help="Your own templates and wording.toml, which override ours.",
)
@click.option(
    "--namesakes",
    is_flag=True,
    help="A late joiner who has the name of a student no longer listed is another person.",
)
def generate(
    sources: tuple[str, ...],
    roster: Path | None,
    students: int | None,
    out: Path,
    seed: str | None,
    ask: tuple[str, ...] | None,
    formats: tuple[str, ...] | None,
    paper: str | None,
    templates: Path | None,
    namesakes: bool,
) -> None:
    """Give every student a sheet with data of their own.

    SOURCE is a bundled exercise's name, an exercise file, or an assignment file. Run it again to
    add late joiners: nobody else's sheet changes.
    """
    if (roster is None) == (students is None):
        raise click.UsageError("Give either --roster or --students.")
    if formats is not None and not (formats and set(formats) <= set(FORMATS)):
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
            paper=paper,
            templates=templates,
            namesakes=namesakes,
            processes=PROCESSES,
            progress=progress,
        )
    warn(done.notes)
    click.echo("\n".join(_summary(out, done)))


def _summary(out: Path, done: workflow.Generated) -> Iterator[str]:
    def line(places: list[str], purpose: str) -> Iterator[str]:
        for place in places:
            yield f"  {out / place!s:<{len(str(out)) + 21}}  {purpose}"

    files = done.published
    named = f": {', '.join(done.joiners)}" if 0 < len(done.joiners) <= _MOST_JOINERS_NAMED else ""
    yield f"Students: {done.students}. New: {done.added}{named}."
    yield "\nFor students"
    if files.handout:
        again = " again" if done.joiners else ""
        yield from line([files.handout], f"post this one file{again}; each student types their id")
    yield from line(files.to_print, "print this, one- or two-sided; do not post it")
    instead = "or " if files.handout or files.to_print else ""
    yield from line([SHEETS], f"{instead}send each student their own ({', '.join(files.formats)})")
    yield "\nKeep to yourself"
    yield from line([SOLUTIONS], "each student's worked solution")
    yield from line(files.class_solutions, "the solutions together, to print")
    yield from line(files.keys, "the answers, for marking on paper")
    yield from line(done.workbooks, "type answers from paper here, for `grader grade`")
    yield from line([SETTINGS], "yours to edit: weights, tolerance, due date")
    yield from line([DATABASE], "everyone's data; nothing can be marked without it")
