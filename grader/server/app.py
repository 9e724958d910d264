"""The web app. It has one kind of address, a personal link, which speaks HTML or JSON."""

import logging
from threading import Lock

import msgspec
from flask import Flask, Response, abort, request
from werkzeug.exceptions import HTTPException

from grader.errors import GraderError, StudentError
from grader.rendering.portal import Returned
from grader.server.limits import RateLimit
from grader.store.links import INSTRUCTOR, TOKEN
from grader.store.replies import LARGEST_REQUEST, HandIn, Refusal
from grader.workflows.classroom import Classroom
from grader.workflows.folder import open_folder
from grader.workflows.visit import Visit

LOG = logging.getLogger("grader.server")

_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": (
        "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; "
        "img-src data:; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "X-Robots-Tag": "noindex, nofollow",
}
_REASONS = {404: "unknown_link", 413: "too_large", 429: "too_frequent", 500: "failed"}
# No sheet has this many questions, and reading a label takes time.
_MOST_ANSWERS = 500


def create_app(classroom: Classroom) -> Flask:
    app = Flask(__name__, static_folder=None)
    app.config["MAX_CONTENT_LENGTH"] = LARGEST_REQUEST
    limit = RateLimit()
    reporting = Lock()

    def refuse(status: int) -> Response:
        kit = classroom.folder().kit
        message = kit.wording.text(f"refusals.{_REASONS.get(status, 'bad_request')}")
        if _wants_json():
            response = _json(Refusal(message), status)
        else:
            response = Response(kit.render("notice.html", message=message), status)
        if status == 429:
            response.headers["Retry-After"] = "5"
        return response

    @app.route("/<token>/", methods=["GET", "POST"], strict_slashes=False)
    def link(token: str) -> Response:
        if not TOKEN.fullmatch(token):
            return refuse(404)
        holder, student = classroom.holder(token.lower())
        # All unknown links share one allowance, which no student's link draws on.
        if not limit.allows(holder):
            return refuse(429)
        if student:
            visit = Visit(classroom, student)
            return _for_terminal(visit) if _wants_json() else _for_browser(visit, classroom)
        if holder == INSTRUCTOR and not _wants_json():
            with reporting:  # one at a time, however often the page is reloaded
                return _report(classroom)
        return refuse(404)

    @app.errorhandler(Exception)
    def failed(error: Exception) -> Response:
        if isinstance(error, HTTPException):
            return refuse(error.code or 400)
        if isinstance(error, msgspec.DecodeError | UnicodeError):
            return refuse(400)
        # Flask's own line would name the path, which is the link.
        LOG.error("A request failed: %s", error, exc_info=not isinstance(error, GraderError))
        return refuse(500)

    @app.after_request
    def protect(response: Response) -> Response:
        response.headers.update(_HEADERS)
        return response

    return app


def _for_terminal(visit: Visit) -> Response:
    if request.method != "POST":
        return _json(visit.sheet())
    sent = msgspec.json.decode(request.get_data(), type=HandIn)
    try:
        reply = visit.hand_in(_bounded(sent.answers), sent.key)
    except StudentError as error:
        return _json(Refusal(str(error)), 409)
    return _json(reply, 200 if reply.receipt else 422)


def _for_browser(visit: Visit, classroom: Classroom) -> Response:
    if request.method != "POST":
        return Response(visit.page())
    if "solution" in request.args:
        visit.open_solution()
        return _back_to_the_link()
    typed = request.form.to_dict()
    try:
        reply = visit.hand_in(_bounded(list(request.form.items(multi=True))))
    except StudentError as error:
        return Response(visit.page(Returned(typed, str(error))), 409)
    if reply.receipt:
        return _back_to_the_link()
    reason = classroom.folder().kit.wording.text("server.unreadable")
    return Response(visit.page(Returned(typed, reason, reply.unreadable)), 422)


def _report(classroom: Classroom) -> Response:
    from grader.rendering.report import report_page
    from grader.workflows.marking import mark_class

    try:
        with open_folder(classroom.path) as folder:
            results = mark_class(folder)
            return Response(report_page(folder.kit, folder.voices, folder.title, results))
    except GraderError as error:
        return Response(classroom.folder().kit.render("notice.html", message=str(error)), 409)


def _bounded(pairs: list[tuple[str, str]]) -> list[tuple[str, str]]:
    if len(pairs) > _MOST_ANSWERS:
        abort(413)
    return pairs


def _back_to_the_link() -> Response:
    """So that reloading sends nothing again. It is relative, and so right behind any proxy."""
    return Response(status=303, headers={"Location": "?receipt"})


def _wants_json() -> bool:
    return request.is_json or request.accept_mimetypes.best == "application/json"


def _json(record: object, status: int = 200) -> Response:
    return Response(msgspec.json.encode(record), status, mimetype="application/json")
