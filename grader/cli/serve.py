"""`grader serve`."""

import re
import sys
from pathlib import Path

import click

from grader.cli.options import folder_argument
from grader.cli.output import warn

_URL = re.compile(r"https?://[^\s/?#@]+(/[\w.~/-]*)?", re.IGNORECASE)
_LOOPBACK = re.compile(r"https?://(localhost|127\.[\d.]+|\[::1\])(:\d+)?(/.*)?")


def _public_url(_context: click.Context, _option: click.Parameter, text: str | None) -> str | None:
    if text is not None and not _URL.fullmatch(text):
        raise click.BadParameter("expected an address such as https://stats.example.edu/hw1")
    return text and text.rstrip("/")


@click.command()
@folder_argument
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True)
@click.option("--url", callback=_public_url, help="The address that students reach, for links.")
@click.option("--reissue", metavar="ID", help="Replace a student's link, print it, and stop.")
@click.option("--reissue-instructor", is_flag=True, help="The same for your own link.")
def serve(
    folder: Path,
    host: str,
    port: int,
    url: str | None,
    reissue: str | None,
    reissue_instructor: bool,
) -> None:
    """Take answers from the class, and give feedback at once.

    Each student's link is written to DIR/links.csv. Changes to assignment.toml, late joiners and
    reissued links take effect while the server runs.
    """
    from grader.store.links import INSTRUCTOR
    from grader.workflows import links

    if reissue == "":
        raise click.BadParameter("give a student's id", param_hint="--reissue")
    holders = [*([reissue] if reissue else ()), *([INSTRUCTOR] if reissue_instructor else ())]
    for holder in holders:
        click.echo(links.reissue(folder, holder, url))
    if holders:
        return

    from grader.server.running import run
    from grader.workflows.classroom import Classroom

    classroom = Classroom(folder, warn)

    def ready(address: str, issued: dict[str, str]) -> None:
        # Anything but a terminal may be a log.
        own = issued[INSTRUCTOR] if sys.stdout.isatty() else folder / links.INSTRUCTOR_LINK
        warn(_notes_on(address))
        click.echo(f"Students' links:   {folder / links.LINKS}")
        click.echo(f"Your class report: {own}")
        click.echo(f"Serving at {address}. Press Ctrl-C to stop.")

    run(classroom, host, port, url, ready)


def _notes_on(address: str) -> list[str]:
    if _LOOPBACK.fullmatch(address):
        return [
            "These links work on this computer only. For a class, serve behind HTTPS with --url."
        ]
    if address.lower().startswith("http:"):
        return ["Without HTTPS, others on the network can read the links. Put it behind HTTPS."]
    return []
