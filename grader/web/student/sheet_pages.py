"""One student's sheet for one assignment, as HTML or as JSON, by whichever link they came."""

import msgspec
from flask import Response, abort, request

from grader.errors import StudentError
from grader.rendering.link_page import RefusedAnswers
from grader.store.replies import HandIn, Refusal
from grader.web.security import SHEET_POLICY
from grader.web.student.json_requests import wants_json
from grader.web.student.visit import BlanksError, Visit

# No sheet has this many questions, and reading a label takes time.
_MOST_ANSWERS = 500


def serve_sheet(visit: Visit, home: str | None) -> Response:
    """`home` is the address of the student's page for the course, if their link opens that."""
    if wants_json():
        return _for_terminal(visit)
    # The sheet itself holds no link, since a student may save it and pass it on.
    if home and request.method != "POST" and "home" in request.args:
        return Response(status=303, headers={"Location": home})
    return as_one_file(_for_browser(visit, in_course=home is not None))


def _for_terminal(visit: Visit) -> Response:
    if request.method != "POST":
        return as_json(visit.sheet())
    sent = msgspec.json.decode(request.get_data(), type=HandIn)
    try:
        reply = visit.hand_in(_bounded(sent.answers), sent.key)
    except StudentError as error:
        return as_json(Refusal(str(error)), 409)
    return as_json(reply, 200 if reply.receipt else 422)


def _for_browser(visit: Visit, in_course: bool) -> Response:
    if request.method != "POST":
        return Response(visit.page(in_course, number=request.args.get("attempt", type=int)))
    if "solution" in request.args:
        visit.open_solution()
        return _back_to_the_link()
    typed, pairs = request.form.to_dict(), _bounded(list(request.form.items(multi=True)))
    try:
        reply = visit.hand_in(pairs, ask_about_blanks="anyway" not in request.args)
    except StudentError as error:
        refused = RefusedAnswers(typed, str(error), may_insist=isinstance(error, BlanksError))
        return Response(visit.page(in_course, refused), 409)
    if reply.receipt:
        return _back_to_the_link()
    reason = visit.folder.templates.wording.text("server.unreadable")
    return Response(visit.page(in_course, RefusedAnswers(typed, reason, reply.unreadable)), 422)


def _bounded(pairs: list[tuple[str, str]]) -> list[tuple[str, str]]:
    if len(pairs) > _MOST_ANSWERS:
        abort(413)
    return pairs


def _back_to_the_link() -> Response:
    """So that reloading sends nothing again. It is relative, and so right behind any proxy."""
    return Response(status=303, headers={"Location": "?receipt"})


def as_one_file(response: Response) -> Response:
    response.headers["Content-Security-Policy"] = SHEET_POLICY
    return response


def as_json(record: object, status: int = 200) -> Response:
    return Response(msgspec.json.encode(record), status, mimetype="application/json")
