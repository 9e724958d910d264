"""The `grader` command. Each subcommand is a module here, loaded only when it is run."""

import sys
from importlib import import_module
from typing import Any

import click

from grader.errors import GraderError

COMMANDS = (
    *("demo", "generate", "key", "grade", "export", "serve"),
    *("exercises", "mistakes", "solve", "check", "submit", "practice"),
)


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = getattr(import_module(f"grader.cli.{cmd_name}"), cmd_name)
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except GraderError as error:
            raise click.ClickException(str(error)) from error
        except BrokenPipeError:
            raise  # click ends quietly when the reader of a pipe has gone
        except OSError as error:
            place = f"{error.filename}: " if error.filename else ""
            raise click.ClickException(f"{place}{error.strerror or error}") from error


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="regression-grader")
def cli() -> None:
    """Generate and mark simple linear regression homework."""


def main() -> None:
    # A pipe on Windows defaults to a code page that has no x̄ and few names.
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(encoding="utf-8", errors="replace")
    cli(prog_name="grader")
