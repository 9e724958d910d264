"""Each student's one link for the course: getting them, replacing one, and what they list."""

from flask import Response, abort, flash, render_template, request

from grader.web.access import Role, allow
from grader.web.security import exposure_warnings, is_local_url
from grader.web.site import current_site
from grader.web.staff.pages import course_blueprint, go_to
from grader.web.student.course_links import (
    LINKS,
    course_links,
    links_table,
    listed_assignments,
    set_listed,
)
from grader.web.student.links import reissue_course_link

blueprint = course_blueprint("student_links", "/student-links")


@blueprint.get("/")
@allow(Role.INSTRUCTOR)
def index() -> str:
    site = current_site()
    enrolled, links = site.enrolled.current(), course_links(site.course)
    return render_template(
        "student_links.html",
        alone=site.course.alone,
        students=[each for each in enrolled.roster.students if each.key in links],
        links=links,
        local=any(map(is_local_url, links.values())),
        exposed=exposure_warnings(*links.values()),
        assignments=enrolled.assignments,
        listed=listed_assignments(site.course, enrolled),
    )


@blueprint.get(f"/{LINKS}")
@allow(Role.INSTRUCTOR)
def download() -> Response:
    site = current_site()
    table = links_table(site.enrolled.current().roster, course_links(site.course))
    headers = {"Content-Disposition": f"attachment; filename={LINKS}"}
    return Response(table, mimetype="text/csv", headers=headers)


@blueprint.post("/reissue")
@allow(Role.INSTRUCTOR)
def reissue() -> Response:
    site = current_site()
    roster = site.enrolled.current().roster
    student = roster.by_key.get(request.form.get("student", "")) or abort(404)
    reissue_course_link(site.course, roster, student)
    name = student.person.name or student.person.id
    flash(f"The old links of {name} have stopped working. Send them the new one, which is below.")
    return go_to("student_links.index")


@blueprint.post("/listed")
@allow(Role.INSTRUCTOR)
def choose_listed() -> Response:
    name, listed = request.form.get("assignment", ""), request.form.get("listed") == "yes"
    set_listed(current_site().course, name, listed)
    flash(f"Students' links {'now list' if listed else 'no longer list'} {name}.")
    return go_to("student_links.index")
