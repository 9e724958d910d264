"""The class list, and one student's attempts with the decisions that can be made about them."""

from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

from flask import Response, abort, flash, request, url_for

from grader.errors import InstructorError
from grader.grading.deciding import proposals, release
from grader.grading.deciding.decisions import Proposal, history
from grader.grading.marked_class import MarkedClass
from grader.grading.review.lms_marks import review_list
from grader.rendering.formats.html import html_page
from grader.rendering.outcome_text import outcome_document
from grader.store.decision_log import LogEntry, undone_by
from grader.store.identity import bare_letters
from grader.store.outcomes import KIND_TITLES, Outcome
from grader.store.records import Student
from grader.web.access import STAFF, Role, allow
from grader.web.staff.deciding import carry_out, decider, deciding_page, make, present_class
from grader.web.staff.marked_answers import marked_answers, problem_and_data
from grader.web.staff.originals import shown_files
from grader.web.staff.pages import assignment_blueprint, assignment_path, sandboxed

blueprint = assignment_blueprint("students", "/students")

_MOST_ROWS = 1000


class ClassRow(NamedTuple):
    """One student in the class list."""

    outcome: Outcome
    attempts: int
    last_handed_in: datetime | None
    late: bool


_ORDERS: dict[str, Callable[[ClassRow], Any]] = {
    "name": lambda row: bare_letters(row.outcome.student.person.name),
    "id": lambda row: (len(row.outcome.student.person.id), row.outcome.student.person.id),
    "section": lambda row: row.outcome.student.person.section,
    "status": lambda row: row.outcome.standing,
    "score": lambda row: -1 if row.outcome.score is None else row.outcome.score,
    "attempts": lambda row: row.attempts,
    "last": lambda row: row.last_handed_in or datetime.min.replace(tzinfo=UTC),
}


@blueprint.get("/")
@allow(*STAFF)
def index() -> str:
    search, standing = request.args.get("q", ""), request.args.get("status", "")
    order = request.args.get("sort", "")
    order = order if order.removeprefix("-") in _ORDERS else "name"
    with present_class() as marked:
        everyone = [_row(marked, student) for student in marked.roster.students]
    rows = [row for row in everyone if standing in ("", row.outcome.standing)]
    rows = [row for row in rows if _matches(row.outcome.student, search)]
    rows.sort(key=_ORDERS[order.removeprefix("-")], reverse=order.startswith("-"))
    return deciding_page(
        "students/index.html",
        rows=rows[:_MOST_ROWS],
        found=len(rows),
        total=len(everyone),
        search=search,
        standing=standing,
        standings=sorted({row.outcome.standing for row in everyone}),
        order=order,
        has_sections=any(row.outcome.student.person.section for row in everyone),
    )


def _row(marked: MarkedClass, student: Student) -> ClassRow:
    result, policy = marked.result(student), marked.policy
    attempts = [each for each in result.attempts if not (each.replaced or each.blank)]
    last = policy.handed_in_by(attempts[-1]) if attempts else None
    late = result.counted is not None and policy.seems_late(student, result.counted)
    return ClassRow(result.outcome, len(attempts), last, late)


def _matches(student: Student, search: str) -> bool:
    """Each word may be any part of a name, an id, a section or a code, with or without accents."""
    person = student.person
    known = [
        bare_letters(each) for each in (person.name, person.section, student.code, *person.ids)
    ]
    return all(any(bare_letters(word) in each for each in known) for word in search.split())


def _student(marked: MarkedClass, student_id: str) -> Student:
    """Links use a student's file name, since an id may hold what an address cannot."""
    by_stem = (each for each in marked.roster.students if each.stem == student_id)
    return next(by_stem, None) or marked.roster.by_id.get(student_id) or abort(404)


@blueprint.get("/<student_id>")
@allow(*STAFF)
def show(student_id: str) -> str:
    entries = history(assignment_path())
    with present_class() as marked:
        student, policy = _student(marked, student_id), marked.policy
        result = marked.result(student)
        wanted = request.args.get("attempt", 0, int)
        attempt = result.attempts[wanted - 1] if 0 < wanted <= len(result.attempts) else None
        attempt = attempt or result.counted
        problems = (attempt.sheet if attempt else student).problems
        return deciding_page(
            "students/show.html",
            seen=marked.last_decision,
            student=student,
            result=result,
            reviews=[each for each in review_list(marked) if student.person.id in each.students],
            kind_titles=KIND_TITLES,
            terms=policy.terms(student),
            own=policy.exceptions(student),
            own_due=_in_class_time(policy.exceptions(student).due, policy.settings.time_zone),
            has_penalty=bool(policy.settings.late.per_day),
            closed=policy.closed(student),
            scores=[marked.marker.marks(student, each).score for each in result.attempts],
            late=[policy.seems_late(student, each) for each in result.attempts],
            attempt=attempt,
            answers=marked_answers(marked, student, attempt) if attempt else [],
            files=shown_files(attempt.parts) if attempt and not attempt.direct else [],
            statements=list(map(problem_and_data, marked.folder.exercise_texts, problems)),
            entries=marked.decisions_about(student, entries)[::-1],
            undone=undone_by(entries),
        )


def _in_class_time(due: datetime | None, zone: str | None) -> datetime | None:
    """The form has no box for a zone, so saving it again must not move the date."""
    return due.astimezone(ZoneInfo(zone) if zone else None) if due and due.tzinfo else due


@blueprint.get("/<student_id>/feedback")
@allow(*STAFF)
def feedback(student_id: str) -> Response:
    """The page that `grade` would now write for them."""
    with present_class() as marked:
        folder, outcome = marked.folder, marked.result(_student(marked, student_id)).outcome
    if outcome.status == "no_submission":
        abort(404)
    document = outcome_document(folder.templates, folder.exercise_texts, folder.title, outcome)
    return sandboxed(html_page(folder.templates, document))


def _decide(student_id: str, propose: Callable[[MarkedClass, Student], Proposal]) -> Response:
    def decision() -> LogEntry | None:
        with present_class() as marked:
            proposal = propose(marked, _student(marked, student_id))
        return make(proposal)

    attempt = request.form.get("attempt", type=int)
    return carry_out(decision, url_for("students.show", student_id=student_id, attempt=attempt))


def _number(field: str) -> float | None:
    """An empty box takes the decision out."""
    text = request.form.get(field, "").strip()
    return proposals.typed_number(text) if text else None


@blueprint.post("/<student_id>/mark")
@allow(*STAFF)
def mark(student_id: str) -> Response:
    def propose(marked: MarkedClass, student: Student) -> Proposal:
        form = request.form
        attempt = marked.attempt(student, form.get("attempt", type=int))
        question = proposals.question_called(marked.folder, form.get("question", ""))
        marks = marked.marker.marks(student, attempt).marks
        answer = proposals.Answer(marked.folder, student, marks, question)
        if answer.key != form.get("answer"):
            raise InstructorError("that answer has changed since the page was made; look again")
        return answer.mark(_number("points"), form.get("comment", ""))

    return _decide(student_id, propose)


@blueprint.post("/<student_id>/comment")
@allow(*STAFF)
def comment(student_id: str) -> Response:
    text = request.form.get("comment", "")
    return _decide(student_id, lambda _, student: proposals.comment([student], text))


@blueprint.post("/<student_id>/score")
@allow(*STAFF)
def score(student_id: str) -> Response:
    return _decide(student_id, lambda _, student: proposals.set_score([student], _number("score")))


@blueprint.post("/<student_id>/extend")
@allow(Role.INSTRUCTOR)
def extend(student_id: str) -> Response:
    def propose(_marked: MarkedClass, student: Student) -> Proposal:
        day, time = request.form.get("day", ""), request.form.get("time", "")
        return proposals.extend([student], proposals.typed_date(f"{day} {time}") if day else None)

    return _decide(student_id, propose)


@blueprint.post("/<student_id>/attempts")
@allow(Role.INSTRUCTOR)
def attempts(student_id: str) -> Response:
    return _decide(
        student_id, lambda _, student: proposals.allow_attempts([student], _number("attempts"))
    )


@blueprint.post("/<student_id>/late")
@allow(Role.INSTRUCTOR)
def late(student_id: str) -> Response:
    return _decide(
        student_id, lambda _, student: proposals.set_days_late([student], _number("days_late"))
    )


@blueprint.post("/<student_id>/excuse")
@allow(Role.INSTRUCTOR)
def excuse(student_id: str) -> Response:
    excused = request.form.get("excused") == "yes"
    return _decide(student_id, lambda _, student: proposals.excuse([student], excused))


@blueprint.post("/<student_id>/keep")
@allow(Role.INSTRUCTOR)
def keep(student_id: str) -> Response:
    return _decide(student_id, lambda _, student: proposals.keep_in_course([student]))


@blueprint.post("/<student_id>/reopen")
@allow(Role.INSTRUCTOR)
def reopen(student_id: str) -> Response:
    def decision() -> LogEntry:
        with present_class() as marked:
            student = _student(marked, student_id)
        (reopening,) = release.reopen(assignment_path(), [student.person.id], decider())
        if reopening.had_solution:
            flash("They have had the right answers, so new work will wait for review.", "warning")
        return reopening.decision

    return carry_out(decision, url_for("students.show", student_id=student_id))
