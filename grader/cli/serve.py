"""`grader serve`."""

import re
import sys
from pathlib import Path

import click

from grader.cli.options import folder_argument
from grader.cli.output import warn

_URL = re.compile(r"https?://[^\s/?#@]+(/[\w.~/-]*)?", re.IGNORECASE)


def public_url(_context: click.Context, _option: click.Parameter, text: str | None) -> str | None:
    if text is not None and not _URL.fullmatch(text):
        raise click.BadParameter("expected an address such as https://stats.example.edu/hw1")
    return text and text.rstrip("/")


@click.command()
@folder_argument
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True)
@click.option("--url", callback=public_url, help="The address that students reach, for links.")
@click.option("--reissue", metavar="ID", help="Replace a student's link, print it, and stop.")
@click.option("--reissue-instructor", is_flag=True, help="The same for the report's link.")
def serve(
    folder: Path,
    host: str,
    port: int,
    url: str | None,
    reissue: str | None,
    reissue_instructor: bool,
) -> None:
    """Run the class server: students hand in and get feedback at once.

    DIR is an assignment, or a course: a folder of them. Each student's link is written to
    DIR/links.csv. Changes to assignment.toml, new assignments, late joiners and reissued
    links take effect while the server runs.
    """
    from grader.folder import DATABASE
    from grader.store.links import INSTRUCTOR
    from grader.web.security import exposure_warnings
    from grader.web.student import links

    if reissue == "":
        raise click.BadParameter("give a student's id", param_hint="--reissue")
    if reissue and folder.is_dir() and not (folder / DATABASE).is_file():
        from grader.cli.links import links as course_links

        click.get_current_context().invoke(course_links, folder=folder, url=url, reissue=reissue)
        return
    holders = [*([reissue] if reissue else ()), *([INSTRUCTOR] if reissue_instructor else ())]
    if holders:
        for holder in holders:
            click.echo(link := links.reissue(folder, holder, url))
        warn(exposure_warnings(link))
        return

    from grader.course import Course
    from grader.web import server
    from grader.web.site import Site
    from grader.web.staff.sessions import OWNER_LINK, write_owner_link

    course = Course.existing(folder)

    def shown(file: Path) -> str:
        """A file's link on a terminal. Anything else may be a log, and gets the file's name."""
        return file.read_text(encoding="utf-8").strip() if sys.stdout.isatty() else str(file)

    def ready() -> None:
        write_owner_link(course, site.url)
        warn(_notes_on(site.url))
        click.echo(f"Students' links:   {folder / links.LINKS}")
        if course.alone:
            click.echo(f"Your class report: {shown(folder / links.INSTRUCTOR_LINK)}")
        click.echo(f"Sign in:           {shown(folder / OWNER_LINK)}")
        click.echo(f"Serving at {site.url}. Press Ctrl-C to stop.")

    with server.listen(host, port) as listener:
        site = Site(course, url or server.address_of(host, listener), warn, host)
        server.run(site, listener, ready)


def _notes_on(address: str) -> list[str]:
    from grader.web.security import exposure_warnings, is_local_url

    if is_local_url(address):
        return [
            "These links work on this computer only. For a class, serve behind HTTPS with --url."
        ]
    return exposure_warnings(address)
