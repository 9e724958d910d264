"""Arguments and options that several commands take."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, get_args

import click

from grader.marking.scheme import Notation
from grader.regression.problem import Divisor, as_figure

Command = TypeVar("Command", bound=Callable[..., Any])

# Whether a path exists is left to the job, which ends with status 1 and one line.
PATH = click.Path(path_type=Path)

folder_argument = click.argument("folder", metavar="DIR", type=PATH)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON, and nothing else.")


def comma_list(_context: click.Context, _option: click.Parameter, text: str | None) -> Any:
    return None if text is None else tuple(filter(None, map(str.strip, text.lower().split(","))))


def data_options(command: Command) -> Command:
    """How to take a bare table of pairs."""
    options = (
        click.option("--x", metavar="COLUMN", help="The column that holds x."),
        click.option("--y", metavar="COLUMN", help="The column that holds y."),
        click.option("--predict-at", metavar="X", type=as_figure, help="The x to predict at."),
        click.option("--residual-at", metavar="X", type=as_figure, help="The residual's x."),
        click.option("--notation", type=click.Choice(get_args(Notation)), default="b0+b1x"),
        click.option("--sd-divisor", type=click.Choice(get_args(Divisor)), default="n-1"),
    )
    for option in reversed(options):
        command = option(command)
    return command
