"""A student's pages for the whole course: their assignments, and practice.

No view sees a link. To let students in another way, register `blueprint` again under another name
and prefix, and have that way call `identity.admit` before each view.
"""

from typing import Any

from flask import Blueprint, Response, abort, g, request, url_for

from grader.rendering.wording import Wording
from grader.store.course.follow_ups import note_done
from grader.store.course.practice import PracticeRecord, practice_of, save_practice
from grader.store.replies import Refusal
from grader.student.coaching import HINTS
from grader.student.graded_sheets import PracticeLimits
from grader.student.practice_session import PracticeSession, begin
from grader.web.access import Role, allow
from grader.web.site import current_site
from grader.web.student.identity import admit, current_student, student_with_link
from grader.web.student.json_requests import wants_json
from grader.web.student.sheet_pages import as_json, serve_sheet
from grader.web.student.studies import Studies

BY_LINK = "course"

blueprint = Blueprint(BY_LINK, __name__, url_prefix="/<token:token>")

# Past these, a topic that cannot be drawn gives way to a problem on anything.
_TOPICS_TRIED = 3


@blueprint.before_request
def _recognise_link() -> None:
    if token := (request.view_args or {}).pop("token", None):
        g.token = token
        admit(student_with_link(token))


@blueprint.url_defaults
def _keep_link(_endpoint: str, values: dict[str, Any]) -> None:
    if "token" in g:
        values.setdefault("token", g.token)


@blueprint.get("/home")
@allow(Role.STUDENT)
def home() -> Response:
    studies = _studies()
    if wants_json():
        return as_json(Refusal(studies.templates.wording.text("course.not_one_sheet")), 409)
    standings, record = studies.standings(), _record()
    return _page("home", studies, standings=standings, **_to_practise(studies, record))


@blueprint.route("/assignments/<assignment>", methods=["GET", "POST"])
@allow(Role.STUDENT)
def assignment(assignment: str) -> Response:
    visit = _studies().visit(assignment) or abort(404)
    g.classroom = visit.classroom
    return serve_sheet(visit, _url("home"))


@blueprint.get("/practice")
@allow(Role.STUDENT)
def practice() -> Response:
    return _practice_page(_studies(), _record())


@blueprint.post("/practice/next")
@allow(Role.STUDENT)
def next_problem() -> Response:
    """The form may name one of the student's own topics. It has no say in the numbers."""
    studies, wanted = _studies(), request.form.get("topic")
    record = _record()
    topics = studies.topics(record)
    if wanted is not None:
        theirs = (*topics, *(habit.topic for habit in studies.habits))
        topics = [each for each in theirs if each.key == wanted][:1]
    possible = [each for each in topics if studies.can_practise(each)][:_TOPICS_TRIED]
    if problem := next(filter(None, map(studies.draw, (*possible, None))), None):
        with current_site().course.database() as database, database.transaction():
            record = practice_of(database, studies.student)
            begin(record, problem)
            save_practice(database, studies.student, record)
    return _see_other(_url("practice"))


@blueprint.post("/practice")
@allow(Role.STUDENT)
def respond() -> Response:
    """An answer to the question being asked, or a request for help with it."""
    studies, form, fault, typed = _studies(), request.form, "", ""
    limits, wording = studies.limits, studies.templates.wording
    with current_site().course.database() as database, database.transaction():
        record = practice_of(database, studies.student)
        session = _session(record, limits, wording)
        asked = session.asking if session else None
        # Our own fields start with an underscore, since the answer's is named after its question.
        # A form that was sent twice, or from an older tab, does nothing.
        if session and asked and form.get("_step") == _step(session):
            if wanted := form.get("_help"):
                session.help(asked, in_full=wanted == "solution")
            else:
                typed = form.get(asked.question.label, "")
                fault = session.answer(asked, typed)
            save_practice(database, studies.student, record)
            if topic := session.mastered:
                note_done(database, studies.student, topic)
    if fault:
        return _practice_page(studies, record, fault, typed[:2000])
    return _see_other(f"{_url('practice')}#now")


def _practice_page(
    studies: Studies, record: PracticeRecord, fault: str = "", typed: str = ""
) -> Response:
    session = _session(record, studies.limits, studies.templates.wording)
    values: dict[str, Any] = {"reached": [], "finished": True, "problem": []}
    if session:
        statement, questions = session.laid_out(studies.templates)
        values = {
            "problem": statement,
            "reached": session.reached(questions),
            "count": len(questions),
            "topic": session.current.topic,
            "step": _step(session),
            "hints": HINTS,
            "finished": session.asking is None,
        }
    if values["finished"]:
        values |= _to_practise(studies, record)
        values["mastered"] = bool(session and session.mastered)
        values["solution"] = session.solution() if session else []
    response = _page("practice", studies, fault=fault, typed=typed, **values)
    response.status_code = 422 if fault else 200
    return response


def _session(
    record: PracticeRecord, limits: PracticeLimits, wording: Wording
) -> PracticeSession | None:
    """None too where an assignment made since has the numbers or the questions of the problem."""
    current = record.current
    if current is None or not limits.allows(current.exercise, current.problem):
        return None
    return PracticeSession(record, current, wording)


def _step(session: PracticeSession) -> str:
    """Changes with each thing that the student does."""
    questions = session.current.questions.values()
    return f"{session.current.id}-{sum(each.level + each.finished for each in questions)}"


def _to_practise(studies: Studies, record: PracticeRecord) -> dict[str, Any]:
    topics = studies.topics(record)
    set_for_them = {topic.key for each in studies.follow_ups for topic in each.left}
    return {
        "follow_ups": studies.follow_ups,
        "topics": [topic for topic in topics if topic.key not in set_for_them],
        "waiting": [topic.key for topic in topics if not studies.can_practise(topic)],
        "tried": record.tried,
        "right": record.right,
    }


def _studies() -> Studies:
    return Studies(current_site(), current_student())


def _record() -> PracticeRecord:
    with current_site().course.database() as database:
        return practice_of(database, current_student())


def _url(view: str, **values: Any) -> str:
    """`home` is also served by the bare link, which belongs to another blueprint."""
    name = request.blueprint if request.blueprint != "link" else BY_LINK
    return url_for(f"{name}.{view}", **values)


def _page(name: str, studies: Studies, **values: Any) -> Response:
    person = studies.student.person
    urls = {view: _url(view) for view in ("home", "practice", "next_problem")}
    page = studies.templates.render(
        f"student/{name}.html",
        course=current_site().course.name,
        person=person.name or person.id,
        urls=urls,
        sheet_urls={each: _url("assignment", assignment=each) for each in studies.visits},
        unavailable=studies.unavailable,
        static=url_for("assets.sheet_styles").removesuffix("sheet.css"),
        **values,
    )
    return Response(page)


def _see_other(url: str) -> Response:
    return Response(status=303, headers={"Location": url})
