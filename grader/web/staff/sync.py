"""Syncing with Canvas or Moodle: a form, then what would change, then a button that posts it."""

import secrets
import time
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from flask import Response, current_app, flash, render_template, request, url_for

from grader.errors import GraderError, InstructorError, describe
from grader.grading.returning import sync as workflow
from grader.grading.returning.uploads import UploadOptions
from grader.grading.review.items import named, who
from grader.lms import tokens
from grader.lms.connection import Connection, LmsPage
from grader.lms.systems import SYSTEMS, connect, lms_named
from grader.parallel import Progress
from grader.store.outbox import waiting_scores
from grader.store.students import student_by_id
from grader.web.access import Role, allow, current_user
from grader.web.jobs import JobResult
from grader.web.staff.jobs import start_job
from grader.web.staff.pages import assignment_blueprint, assignment_path, go_to, open_assignment

blueprint = assignment_blueprint("sync", "/sync")

_SECONDS_TO_DECIDE = 3600


class _Credentials(NamedTuple):
    """What was typed in to reach the LMS. With none of it, a token that is kept is used."""

    token: str
    username: str
    password: str
    keep: bool

    def new_token(self, page: LmsPage) -> str | None:
        lms = lms_named(page.system)
        if self.token:
            return tokens.as_token(self.token)
        if self.password and lms.signs_in:
            return lms.sign_in(page, self.username, self.password)
        if not tokens.find_token(page):
            raise InstructorError(f"there is no token for {page.host}. {lms.token_help}")
        return None


class _Preview(NamedTuple):
    """A plan that waits for a yes. It stays in memory, since its connection has the token."""

    id: str
    made: float
    plan: workflow.SyncPlan
    connection: Connection


def _previews() -> dict[tuple[str, Path], _Preview]:
    """The latest preview of each instructor for each assignment."""
    previews: dict[tuple[str, Path], _Preview] = current_app.extensions.setdefault("sync", {})
    for key, each in list(previews.items()):
        if time.monotonic() - each.made > _SECONDS_TO_DECIDE:
            previews.pop(key, None)
    return previews


def _own_key() -> tuple[str, Path]:
    return current_user().id, assignment_path()


@blueprint.get("/")
@allow(Role.INSTRUCTOR)
def index() -> str:
    page = workflow.remembered_page(assignment_path())
    with open_assignment() as folder:
        waiting = [
            (who(student), score)
            for score in waiting_scores(folder.database)
            if (student := student_by_id(folder.database, score.student))
        ]
    return render_template(
        "sync.html",
        address=request.args.get("address") or (page.url if page else ""),
        token_kept_for=page.host if page and tokens.find_token(page) else "",
        systems=[lms for lms in SYSTEMS if lms.token_help],
        waiting=waiting,
    )


@blueprint.post("/")
@allow(Role.INSTRUCTOR)
def fetch() -> Response:
    form, path, previews, key = request.form, assignment_path(), _previews(), _own_key()
    try:
        page = workflow.page_to_sync(path, form.get("address", "").strip())
    except GraderError as error:
        flash(describe(error), "error")
        return go_to("sync.index")
    options = UploadOptions("zero_missing" in form, "overwrite" in form)
    typed = _Credentials(
        token=form.get("token", "").strip(),
        username=form.get("username", "").strip(),
        password=form.get("password", ""),
        keep="keep" in form,
    )

    def work(progress: Progress) -> JobResult:
        token = typed.new_token(page)
        with closing(connect(page, token)) as connection:
            plan = workflow.plan_sync(path, connection, options, progress=progress)
        previews[key] = _Preview(secrets.token_hex(8), time.monotonic(), plan, connection)
        if token and typed.keep and not tokens.store_token(page, token):
            return JobResult("No keyring could be opened, so the token is used this once only.")
        return JobResult("")

    return start_job(
        f"Fetching from {page.system}",
        work,
        next_url=url_for("sync.preview"),
        back_url=url_for("sync.index", address=page.url),
    )


@blueprint.get("/preview")
@allow(Role.INSTRUCTOR)
def preview() -> str | Response:
    waiting = _previews().get(_own_key())
    if waiting is None:
        return go_to("sync.index")
    return render_template("sync-preview.html", plan=waiting.plan, preview_id=waiting.id)


@blueprint.post("/preview")
@allow(Role.INSTRUCTOR)
def confirm() -> Response:
    path, previews = assignment_path(), _previews()
    agreed = previews.get(_own_key())
    if agreed is None or agreed.id != request.form.get("preview"):
        flash("That preview is out of date, so it was not posted. Fetch again.", "warning")
        return go_to("sync.index")
    previews.pop(_own_key(), None)

    def work(progress: Progress) -> JobResult:
        with closing(agreed.connection) as connection:
            _, report = workflow.carry_out(path, connection, agreed.plan, progress=progress)
        if report.not_posted or report.stopped:
            reasons = (f"{named(names)}: {why}." for why, names in report.names_by_reason().items())
            stopped = [] if report.not_posted else [f"{report.stopped}."]
            raise InstructorError(
                " ".join([report.summary, *reasons, *stopped, "Sync again to finish"])
            )
        return JobResult(f"The work is stored and marked. {report.summary}")

    system = agreed.plan.fetched.page.system
    return start_job(f"Posting to {system}", work, next_url=url_for("sync.index"))
