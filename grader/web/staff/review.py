"""The review list: one item to a screen, or like items together."""

from collections import defaultdict
from typing import NamedTuple

from flask import Response, flash, request, url_for

from grader.errors import InstructorError
from grader.grading.deciding import settling
from grader.grading.marked_class import MarkedClass
from grader.grading.review.lms_marks import marks_asked_about, review_list
from grader.store.decision_log import LogEntry
from grader.store.outcomes import KIND_TITLES, Review
from grader.web.access import STAFF, allow
from grader.web.staff.deciding import (
    StillMarking,
    carry_out,
    deciding_page,
    make,
    page_given,
    present_class,
)
from grader.web.staff.marked_answers import marked_answers
from grader.web.staff.originals import shown_files
from grader.web.staff.pages import assignment_blueprint, go_to

blueprint = assignment_blueprint("review", "/review")

_MOST_TOGETHER = 60
_ANSWER_FIELD = "answer:"


class ItemGroup(NamedTuple):
    """The items of one kind, and the names of the actions that can settle them together."""

    kind: str
    title: str
    items: list[Review]

    @property
    def shared_actions(self) -> list[str]:
        return settling.shared_actions(self.items) if len(self.items) > 1 else []


@blueprint.app_errorhandler(StillMarking)
def _still_marking(marking: StillMarking) -> Response:
    return marking.page


def _groups(marked: MarkedClass) -> list[ItemGroup]:
    """Written answers are left out, since they have pages of their own."""
    by_kind = defaultdict(list)
    for review in review_list(marked):
        if review.kind != "written_answer":
            by_kind[review.kind].append(review)
    return [ItemGroup(kind, KIND_TITLES[kind], items) for kind, items in by_kind.items()]


def _items(marked: MarkedClass) -> list[Review]:
    return [review for group in _groups(marked) for review in group.items]


@blueprint.get("/")
@allow(*STAFF)
def index() -> str:
    with present_class() as marked:
        reviews = marked.results.reviews
        return deciding_page(
            "review/index.html",
            groups=_groups(marked),
            written=sum(each.kind == "written_answer" for each in reviews),
            held=len({student for each in reviews for student in each.students}),
        )


@blueprint.get("/items/<item_id>")
@allow(*STAFF)
def item(item_id: str) -> str | Response:
    with present_class() as marked:
        items = _items(marked)
        place = next((at for at, each in enumerate(items) if each.id == item_id), None)
        if place is None:
            flash("That item is no longer on the list. It may just have been settled.", "warning")
            return go_to("review.index")
        review = marked.work.with_effects(items[place])
        found = marked.attempt_under(review)
        return deciding_page(
            "review/item.html",
            seen=marked.last_decision,
            review=review,
            title=KIND_TITLES[review.kind],
            number=place + 1,
            items=items,
            group=next(group for group in _groups(marked) if group.kind == review.kind),
            outcomes=[marked.result(marked.roster.by_id[each]).outcome for each in review.students],
            answers=marked_answers(marked, *found) if found and found[1].answers else [],
            files=shown_files(marked.submissions_under(review)),
            questions=marked.question_titles,
            questions_asked=settling.questions_asked,
            roster=marked.roster.students,
            lms_marks=marks_asked_about(marked) if review.kind == "lms_marks" else [],
        )


@blueprint.get("/kinds/<kind>")
@allow(*STAFF)
def together(kind: str) -> str | Response:
    with present_class() as marked:
        group = next((each for each in _groups(marked) if each.kind == kind), None)
        if group is None or not group.shared_actions:
            return go_to("review.index")
        return deciding_page(
            "review/together.html",
            seen=marked.last_decision,
            group=group,
            items=list(map(marked.work.with_effects, group.items[:_MOST_TOGETHER])),
        )


@blueprint.post("/")
@allow(*STAFF)
def settle() -> Response:
    form, chosen = request.form, request.form.getlist("item")
    held: set[str] = set()

    def decision() -> LogEntry | None:
        if not chosen:
            raise InstructorError("choose at least one item")
        with present_class() as marked:
            items = settling.items_called(chosen, review_list(marked))
        held.update(items[0].students if len(items) == 1 else ())
        answers = {
            name.removeprefix(_ANSWER_FIELD): text
            for name, text in form.items()
            if name.startswith(_ANSWER_FIELD)
        }
        return make(
            settling.settle(items, form.get("action", ""), answers or form.get("value", ""))
        )

    def next_page() -> str:
        """Whatever else holds the same student's mark comes first, while their work is in mind."""
        if "number" not in form:
            return url_for("review.index")
        with present_class() as marked:
            items = _items(marked)
        own = [each for each in items if held.intersection(each.students)]
        following = own or items[form.get("number", 1, int) - 1 :] or items
        if not following:
            return url_for("review.index")
        return url_for("review.item", item_id=following[0].id)

    return carry_out(decision, page_given(url_for("review.index")), next_page)
