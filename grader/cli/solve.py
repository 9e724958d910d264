"""`grader solve`."""

from pathlib import Path
from typing import Any

import click

from grader.cli.options import PATH, data_options, json_option
from grader.cli.output import print_json
from grader.files.atomic import write_file
from grader.files.pairs import read_pairs
from grader.rendering.document import Document
from grader.rendering.kit import Kit
from grader.rendering.pages import html_page
from grader.rendering.solution import worked
from grader.rendering.terminal import as_text, text_plot
from grader.workflows.own_data import own_problem


@click.command()
@click.argument("data", type=PATH)
@data_options
@click.option("--out", type=PATH, metavar="FILE", help="Also write the solution as a web page.")
@json_option
def solve(
    data: Path, x: str | None, y: str | None, out: Path | None, as_json: bool, **choices: Any
) -> None:
    """Show the worked solution and plot for a table of pairs."""
    kit = Kit()
    voice, problem = own_problem(kit, read_pairs(data, x, y), **choices)
    if out:
        if out.exists() and out.samefile(data):
            raise click.BadParameter("that would overwrite the data", param_hint="--out")
        page = Document(voice.exercise.title, (), worked(kit, voice, problem))
        write_file(out, html_page(kit, page))
    if as_json:
        from grader.workflows.keys import problem_key  # loads sympy

        print_json(problem_key(voice, problem))
    else:
        fit = problem.floats(("intercept",))
        click.echo(text_plot(voice, problem, (fit["slope"], fit["intercept"])))
        click.echo(as_text(worked(None, voice, problem)))
