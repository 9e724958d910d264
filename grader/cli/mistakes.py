"""`grader mistakes`."""

from itertools import groupby

import click

from grader.authoring.toml_files import no_such
from grader.cli.options import json_option
from grader.cli.output import print_json
from grader.errors import GraderError
from grader.rendering.catalogue import Entry, as_markdown, entries
from grader.rendering.terminal import wrapped
from grader.rendering.wording import Wording


@click.command()
@click.argument("ids", metavar="[ID]...", nargs=-1)
@click.option("--markdown", is_flag=True, help="Print the catalogue as the manual has it.")
@json_option
def mistakes(ids: tuple[str, ...], markdown: bool, as_json: bool) -> None:
    """List the named mistakes, or explain some of them."""
    known = {entry.id: entry for entry in entries(Wording())}
    for name in ids:
        if name not in known:
            raise GraderError(no_such("mistake", name, known))
    chosen = [known[name] for name in ids or known]
    if as_json:
        print_json({"mistakes": [entry._asdict() for entry in chosen]})
    elif markdown:
        click.echo(as_markdown(Wording()))
    elif ids:
        click.echo("\n\n".join(map(_explained, chosen)))
    else:
        for group, members in groupby(chosen, lambda entry: entry.group):
            click.echo(group)
            for entry in members:
                click.echo(f"  {entry.id:<27} {entry.title}")
        click.echo("\n`grader mistakes ID` explains one.")


def _explained(entry: Entry) -> str:
    parts = {
        "Gives": "; ".join(entry.formulas),
        "Feedback": entry.what,
        "Next": entry.advice,
        "To teach": entry.teach,
        "Credit": f"{entry.credit:g}, unless credit.mistakes.{entry.id} is set in assignment.toml",
    }
    lines = (wrapped(text, f"  {name + ':':<10}") for name, text in parts.items() if text)
    return "\n".join((f"{entry.id}: {entry.title}", *lines))
