"""`grader links`."""

from pathlib import Path

import click

from grader.cli.grade import harmless
from grader.cli.options import folder_argument
from grader.cli.output import warn
from grader.cli.serve import public_url
from grader.course import Course
from grader.web.security import exposure_warnings
from grader.web.student import course_links
from grader.web.student.enrolled import EnrolledCache
from grader.web.student.links import reissue_course_link


@click.command()
@folder_argument
@click.option("--url", callback=public_url, help="The address that students reach, for links.")
@click.option("--reissue", metavar="ID", help="End a student's links, and print the new one.")
@click.option("--hide", metavar="NAME", multiple=True, help="Leave an assignment off the links.")
@click.option("--show", metavar="NAME", multiple=True, help="List an assignment on the links.")
def links(
    folder: Path, url: str | None, reissue: str | None, hide: tuple[str, ...], show: tuple[str, ...]
) -> None:
    """Write each student's course link, and choose what it lists.

    DIR is a course: a folder of assignments. The links go to its links.csv, which `grader serve`
    writes too.
    """
    course = Course.existing(folder)
    enrolled = EnrolledCache(course).current()
    for name in (*hide, *show):
        course.assignment(name)  # a mistyped name changes nothing
    for name in (*hide, *show):
        course_links.set_listed(course, name, name not in hide)
    if reissue is not None:
        student = enrolled.roster.called(reissue)
        click.echo(link := reissue_course_link(course, enrolled.roster, student, url))
        warn(exposure_warnings(link))
        return
    if url or not (hide or show):
        written = course_links.write_course_links(course, enrolled.roster, url)
        warn(exposure_warnings(*written.values()))
        click.echo(f"Students' links: {folder / course_links.LINKS}")
    listed = course_links.listed_assignments(course, enrolled)
    for name in enrolled.assignments:
        click.echo(harmless(f"{name}: {'listed' if name in listed else 'hidden'}"))
