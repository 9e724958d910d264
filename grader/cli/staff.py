"""`grader staff`."""

from pathlib import Path

import click

from grader.cli.options import folder_argument
from grader.cli.output import warn
from grader.cli.serve import public_url
from grader.course import Course
from grader.errors import InstructorError
from grader.rendering.formats.terminal import table_text
from grader.store.course import staff as links


@click.command()
@folder_argument
@click.option("--add", metavar="NAME", help="Give a teaching assistant a link, and print it.")
@click.option("--instructor", is_flag=True, help="With --add: let them do all that you can.")
@click.option("--revoke", metavar="NAME", help="End someone's link, and sign them out.")
@click.option("--url", callback=public_url, help="The server's address, if not as last served.")
def staff(
    folder: Path, add: str | None, instructor: bool, revoke: str | None, url: str | None
) -> None:
    """List, give and revoke the links of colleagues and assistants.

    DIR is the folder that `grader serve` is given. A teaching assistant reviews and marks, and
    changes nothing else. Revoking your own link, "Instructor", gives you a new one.
    """
    from grader.web.security import exposure_warnings
    from grader.web.staff.sessions import OWNER_LINK, sign_in_url, write_owner_link

    if instructor and add is None:
        raise click.UsageError("--instructor goes with --add.")
    course = Course.existing(folder)
    with course.database() as database:
        url = url or links.served_url(database)
        if add is not None and url is None:
            raise InstructorError(f"{folder}: it has not been served yet, so give --url")
        owner_has_new_link = False
        if revoke is not None:
            if (link := links.link_named(database, revoke)) is None:
                raise InstructorError(f"{folder}: nobody called {revoke!r} has a link")
            links.revoke_link(database, link)
            click.echo(f"The link of {link.name} no longer works.", err=add is not None)
            if link.owner and url:
                write_owner_link(course, url)
                owner_has_new_link = True
                click.echo(f"Your new one is in {folder / OWNER_LINK}.", err=add is not None)
        if add is not None and url:
            link = links.give_link(database, add, "instructor" if instructor else "assistant")
            click.echo(sign_in_url(url, link.token))
        if add is not None or owner_has_new_link:
            warn(exposure_warnings(url))
        if add is None and revoke is None:
            rows = [
                (each.name, f"{each.role}, since {each.given.astimezone():%Y-%m-%d}")
                for each in links.staff_links(database)
            ]
            click.echo(table_text(rows) if rows else "Nobody has a link yet.")
