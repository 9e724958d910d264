"""The course's staff: giving someone a link, and revoking it."""

from flask import Response, flash, render_template, request

from grader.errors import GraderError
from grader.store.course import staff
from grader.web.access import Role, allow, current_user
from grader.web.security import exposure_warnings, is_local_url
from grader.web.site import current_site
from grader.web.staff.pages import course_blueprint, go_to
from grader.web.staff.sessions import sign_in_url

blueprint = course_blueprint("team", "/team")


@blueprint.get("/")
@allow(Role.INSTRUCTOR)
def index() -> str:
    site = current_site()
    with site.course.database() as database:
        links = staff.staff_links(database)
        served = staff.served_url(database)
    # Others cannot reach `grader open`, so their links lead to where the course was last served.
    url = served if site.private and served and not is_local_url(served) else site.url
    # The owner's link is not shown, or another instructor could act under their name.
    return render_template(
        "team.html",
        links=[(link, "" if link.owner else sign_in_url(url, link.token)) for link in links],
        local=is_local_url(url),
        exposed=exposure_warnings(url),
        longest_name=staff.LONGEST_NAME,
    )


@blueprint.post("/")
@allow(Role.INSTRUCTOR)
def give() -> Response:
    role: staff.StaffRole = (
        "instructor" if request.form.get("role") == "instructor" else "assistant"
    )
    try:
        with current_site().course.database() as database:
            link = staff.give_link(database, request.form.get("name", ""), role)
        flash(f"{link.name} has a link. Send it to them, and to nobody else")
    except GraderError as error:
        flash(str(error), "error")
    return go_to("team.index")


@blueprint.post("/revoke")
@allow(Role.INSTRUCTOR)
def revoke() -> Response:
    with current_site().course.database() as database:
        link = staff.link_with_id(database, request.form.get("link", ""))
        if link is None or link.owner or link.id == current_user().id:
            flash("That link cannot be revoked here", "error")
        else:
            staff.revoke_link(database, link)
            flash(f"The link of {link.name} no longer works. Their decisions stand")
    return go_to("team.index")
