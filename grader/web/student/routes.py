"""A bare link, which is a student's for the course or for one assignment; and refusals."""

from flask import Blueprint, Response, g, request, url_for

from grader.errors import GraderError
from grader.rendering.templates import Templates
from grader.store.links import INSTRUCTOR
from grader.store.replies import Refusal
from grader.web import jobs
from grader.web.access import Role, allow
from grader.web.site import current_site
from grader.web.staff.deciding import class_cache
from grader.web.student import course_pages
from grader.web.student.classroom import Classroom
from grader.web.student.course_links import is_listed
from grader.web.student.identity import admit, student_with_link
from grader.web.student.json_requests import wants_json
from grader.web.student.sheet_pages import as_json, as_one_file, serve_sheet
from grader.web.student.visit import Visit
from grader.web.student.waiting import NotYetMarked

blueprint = Blueprint("link", __name__)

_REASONS = {404: "unknown_link", 413: "too_large", 429: "too_frequent", 500: "failed"}
_OUR_TEMPLATES = Templates()


@blueprint.route("/<token:token>/", methods=["GET", "POST"])
@blueprint.route("/<folder>/<token:token>/", methods=["GET", "POST"])
@allow(Role.STUDENT)
def link(token: str, folder: str | None = None) -> Response:
    site = current_site()
    if folder is None and not site.course.alone and (student := student_with_link(token)):
        g.token = token
        admit(student)
        return course_pages.home() if request.method != "POST" or wants_json() else refuse(400)
    classroom = g.classroom = site.classrooms.for_link(token, folder)
    holder = classroom.holder(token) if classroom else None
    # All unknown links share one allowance, which no student's link draws on.
    g.allowance = None if holder is None else token
    if not site.rate_limit.allows(g.allowance):
        return refuse(429)
    if classroom and holder:
        visit = Visit(classroom, holder)
        listed = is_listed(site.course, classroom.path.name, visit.folder.versions)
        if not (listed or visit.has_work):
            return refuse(404)
        home = url_for(f"{course_pages.BY_LINK}.home", token=token) if site.course.alone else None
        return serve_sheet(visit, home)
    # This link shows the report and nothing else, since it may have been shared as such.
    if classroom and holder == INSTRUCTOR and not wants_json():
        return as_one_file(_report(classroom))
    return refuse(404)


@blueprint.app_errorhandler(NotYetMarked)
def _keep_waiting(waiting: NotYetMarked) -> Response:
    """We ask for the reload, so it costs the link none of its allowance."""
    current_site().rate_limit.give_back(g.get("allowance"))
    return as_one_file(Response(waiting.page, headers={"Refresh": "0"}))


def refuse(status: int) -> Response:
    """The answer to any request outside the staff's pages that is not taken."""
    site, classroom = current_site(), g.get("classroom")
    if classroom is None and site.course.alone and status != 500:
        classroom = site.classrooms.named(site.course.name)
    templates = classroom.marker().folder.templates if classroom else _OUR_TEMPLATES
    message = templates.wording.text(f"refusals.{_REASONS.get(status, 'bad_request')}")
    if wants_json():
        response = as_json(Refusal(message), status)
    else:
        response = Response(templates.render("notice.html", message=message), status)
    if status == 429:
        response.headers["Retry-After"] = "5"
    return as_one_file(response)


def _report(classroom: Classroom) -> Response:
    from grader.rendering.report.page import report_page

    cache = class_cache(classroom.path)
    try:
        with cache.lock:
            marked = cache.current()
            if marked.mark_for(jobs.SECONDS_TO_MARK) < len(marked.roster.students):
                raise NotYetMarked(marked.folder)
            folder, results = marked.folder, marked.results_with_effects
        return Response(report_page(folder.templates, folder.exercise_texts, folder.title, results))
    except GraderError as error:
        return Response(
            classroom.marker().folder.templates.render("notice.html", message=str(error)), 409
        )
