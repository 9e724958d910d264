"""Returning the marks: the files to upload with their steps, and releasing the answers."""

from flask import Response, render_template, request, url_for

from grader.folder import RESULTS
from grader.grading.deciding import release as releasing
from grader.grading.grade import grade, last_missing, regrade
from grader.grading.returning.gradebook_age import HOURS_FRESH
from grader.grading.returning.gradebooks import outdated_gradebook, remembered_columns
from grader.parallel import Progress
from grader.web.access import Role, allow
from grader.web.jobs import JobResult
from grader.web.staff.deciding import decider
from grader.web.staff.downloads import places
from grader.web.staff.grading_runs import grading_runs, summary
from grader.web.staff.jobs import start_job
from grader.web.staff.pages import assignment_blueprint, assignment_path, open_assignment

blueprint = assignment_blueprint("returning", "/return")


@blueprint.get("/")
@allow(Role.INSTRUCTOR)
def index() -> str:
    path = assignment_path()
    with open_assignment() as folder:
        released = releasing.released_at(folder.database)
        has_gradebook, outdated = bool(remembered_columns(folder)), outdated_gradebook(folder)
    return render_template(
        "returning.html",
        run=grading_runs().current(path),
        results=places(f"{RESULTS}/*"),
        zero_missing=last_missing(path) == "zero",
        released=released,
        has_gradebook=has_gradebook,
        outdated=outdated,
        hours_fresh=HOURS_FRESH,
        settings=folder.settings,
    )


@blueprint.post("/")
@allow(Role.INSTRUCTOR)
def make_files() -> Response:
    path, runs = assignment_path(), grading_runs()
    zero, overwrite = "zero" in request.form, "overwrite" in request.form

    def work(progress: Progress) -> JobResult:
        graded = grade(
            path, missing="zero" if zero else "leave", overwrite=overwrite, progress=progress
        )
        runs.record(path, graded)
        return JobResult(summary(graded))

    return start_job("Making the files", work, next_url=url_for("returning.index"))


@blueprint.post("/release")
@allow(Role.INSTRUCTOR)
def release() -> Response:
    path, runs, by = assignment_path(), grading_runs(), decider()

    def work(progress: Progress) -> JobResult:
        with_answers = releasing.release(path, by)
        if (path / RESULTS).is_dir():
            runs.record(path, regrade(path, progress=progress))
        if with_answers:
            return JobResult("Handing in has closed, and right answers are no longer withheld.")
        return JobResult("Handing in has closed. Under these rules, feedback has no right answers.")

    return start_job("Releasing the answers", work, next_url=url_for("returning.index"))


@blueprint.post("/reopen")
@allow(Role.INSTRUCTOR)
def reopen() -> Response:
    path, by = assignment_path(), decider()

    def work(_progress: Progress) -> JobResult:
        reopened = releasing.reopen(path, None, by)
        notes = []
        if count := sum(bool(each.still_closed) for each in reopened):
            notes.append(f"Students whom the due date or their attempts still keep out: {count}.")
        if count := sum(each.had_solution for each in reopened):
            notes.append(f"Students who have had the answers, whose new work you review: {count}.")
        return JobResult("Handing in is open again.", notes)

    return start_job("Reopening", work, next_url=url_for("returning.index"))
