"""Handing an assignment out: its files, students' links, exports, and late joiners."""

from pathlib import Path

from flask import Response, abort, flash, render_template, request, url_for

from grader.errors import GraderError, InstructorError
from grader.folder import DATABASE, SHEETS, SOLUTIONS
from grader.grading.class_marks import check_settings
from grader.issuing import export
from grader.issuing.generate import update
from grader.issuing.publishing import HANDOUT
from grader.issuing.student_files import PRINT
from grader.lms.columns import person_of
from grader.parallel import Progress
from grader.store.database import open_database
from grader.store.records import Person
from grader.store.students import count_students
from grader.web.access import Role, allow
from grader.web.jobs import JobResult
from grader.web.security import exposure_warnings, is_local_url
from grader.web.site import current_site
from grader.web.staff.downloads import places
from grader.web.staff.jobs import finished_value, start_job
from grader.web.staff.pages import assignment_blueprint, assignment_path, go_to, open_assignment
from grader.web.staff.rosters import present_class, uploaded_class
from grader.web.staff.text import counted
from grader.web.student import links

blueprint = assignment_blueprint("handout", "/hand-out")


@blueprint.get("/")
@allow(Role.INSTRUCTOR)
def index() -> str:
    with open_assignment() as folder:
        students = count_students(folder.database)
        url = links.links_url(folder.database)
    return render_template(
        "handout.html",
        students=students,
        versions=len(folder.versions.all),
        handout=list(places(HANDOUT)),
        to_print=list(places(f"{PRINT}/sheets*.pdf")),
        masters=[
            place for place in places(f"{PRINT}/*") if not place.startswith(f"{PRINT}/{SHEETS}")
        ],
        keys=list(places(f"{SOLUTIONS}/key.*")),
        class_solutions=list(places(f"{SOLUTIONS}/class.pdf", f"{SOLUTIONS}/class part *.pdf")),
        dealt=list(places(f"{SOLUTIONS}/versions.csv")),
        links=list(places(links.LINKS)),
        links_are_local=is_local_url(url or current_site().url),
        exposed=exposure_warnings(url),
    )


@blueprint.post("/sheets")
@allow(Role.INSTRUCTOR)
def sheets() -> Response:
    """Write what is missing or outdated, with PDFs if they are asked for."""
    path, formats = assignment_path(), ("pdf",) if "pdf" in request.form else None

    def work(progress: Progress) -> JobResult:
        done = update(path, formats=formats, progress=progress)
        if formats:
            return JobResult("The PDFs are ready.", done.notes)
        return JobResult("The sheets are up to date. Replace any that you have posted.", done.notes)

    return start_job("Writing the sheets", work, next_url=url_for("handout.index"))


@blueprint.post("/links")
@allow(Role.INSTRUCTOR)
def make_links() -> Response:
    site, path = current_site(), assignment_path()
    links.write_links(path, _links_url(path) or links.assignment_url(site, path.resolve().name))
    flash("Each student has a link")
    return go_to("handout.index")


@blueprint.post("/joiners")
@allow(Role.INSTRUCTOR, uploads=True)
def add_joiners() -> Response:
    path, namesakes = assignment_path(), "namesakes" in request.form
    try:
        people = uploaded_class() or [*present_class(path), _typed_person()]
    except GraderError as error:
        flash(str(error), "error")
        return go_to("handout.index")

    def work(progress: Progress) -> JobResult:
        done = update(path, people, namesakes=namesakes, progress=progress)
        if url := _links_url(path):
            links.write_links(path, url)
        if not done.added:
            return JobResult("Everyone on that roster has a sheet already.", done.notes)
        return JobResult(
            f"Added {counted(done.added, 'student')}. Nobody else's sheet has changed. If you have "
            "posted the handout, post it again.",
            done.notes,
        )

    return start_job("Adding students", work, next_url=url_for("handout.index"))


def _typed_person() -> Person:
    student_id, name, email, section = (
        " ".join(request.form.get(key, "").split()) for key in ("id", "name", "email", "section")
    )
    if not (student_id or email):
        raise InstructorError("give the student's id or e-mail address, or choose a roster")
    return person_of([student_id], name, email, section)


def _links_url(path: Path) -> str | None:
    """Links keep their address, since another server may be the one that students reach."""
    with open_database(path / DATABASE) as database:
        return links.links_url(database)


@blueprint.post("/exports/<system>")
@allow(Role.INSTRUCTOR)
def make_export(system: str) -> Response:
    path = assignment_path()
    if system not in ("moodle", "gradescope"):
        abort(404)

    def work(progress: Progress) -> JobResult:
        check_settings(path)
        if system == "moodle":
            done = export.export_moodle(path, progress=progress)
        else:
            done = export.export_gradescope(path)
        return JobResult("The file is ready.", done.notes, value=done)

    return start_job(
        "Making the export",
        work,
        next_url=url_for("handout.exported"),
        back_url=url_for("handout.index"),
    )


@blueprint.get("/exported")
@allow(Role.INSTRUCTOR)
def exported() -> str | Response:
    done = finished_value(request.args.get("after", ""), export.Exported)
    if done is None:
        return go_to("handout.index")
    return render_template("exported.html", done=done, place=f"{export.EXPORTS}/{done.path.name}")
