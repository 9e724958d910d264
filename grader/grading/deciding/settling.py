"""Settling review items: from an action and what was typed for it, to edits of the settings."""

from collections.abc import Mapping, Sequence

from grader.authoring.toml_files import no_such
from grader.errors import InstructorError
from grader.grading.deciding.decisions import Edit, Proposal
from grader.grading.deciding.proposals import typed_number
from grader.store.outcomes import KIND_TITLES, NAMED_STUDENT, Action, Review

_SHORTEST_ID = 4


def items_called(names: Sequence[str], reviews: Sequence[Review]) -> list[Review]:
    """The items that are named: each by its id, by the start of that, or by its kind."""
    found: dict[str, Review] = {}
    for name in names:
        by_kind = [each for each in reviews if each.kind == name.replace("-", "_")]
        by_id = [each for each in reviews if each.id.startswith(name.lower())]
        if not by_kind and (len(by_id) != 1 or len(name) < _SHORTEST_ID):
            raise InstructorError(
                f"no one item on the review list is called {name!r}; it may have been settled"
            )
        found |= {each.id: each for each in by_kind or by_id}
    return list(found.values())


def shared_actions(reviews: Sequence[Review]) -> list[str]:
    """The names of the actions that mean the same for every item, and need nothing typed."""
    offered = [{(a.name, a.purpose) for a in each.actions if not a.asks} for each in reviews]
    shared = set.intersection(*offered)
    return [each.name for each in reviews[0].actions if (each.name, each.purpose) in shared]


def settle(reviews: Sequence[Review], name: str, typed: str | Mapping[str, str] = "") -> Proposal:
    """Take the action of that `name` on each item. Answers may be `typed` by question."""
    edits: list[Edit] = []
    for review in reviews:
        actions = review.named_actions
        if name not in actions:
            raise InstructorError(f"item {review.id}: {no_such('action', name, actions)}")
        edits += _edits(review, actions[name], name, typed)
    first = reviews[0]
    if len(reviews) > 1:
        what = f"{len(reviews)} items"
    else:
        what = f"the item of {first.students[0] if len(first.students) == 1 else first.source}"
    kinds = ", ".join(dict.fromkeys(KIND_TITLES[each.kind].lower() for each in reviews))
    given = f" ({typed.strip()})" if typed and isinstance(typed, str) else ""
    action = first.named_actions[name]
    # Its own words may name the likeliest student, where another has been given.
    chosen = "Say whose it is" if given and not action.asks else action.label
    return Proposal(edits, f"Settled {what} ({kinds}). {chosen}{given}")


def questions_asked(action: Action) -> list[str]:
    """The labels of the questions whose answers the action asks for."""
    if action.asks != "answer":
        return []
    return list(action.value) if isinstance(action.value, dict) else [action.keys[-1]]


def _edits(review: Review, action: Action, name: str, typed: str | Mapping[str, str]) -> list[Edit]:
    if action.asks == "answer":
        return _answers(action, typed)
    text = typed.strip() if isinstance(typed, str) else ""
    if action.asks and not text:
        raise InstructorError(f"{name} needs a value: give the {action.asks}")
    if text and not action.takes_a_value:
        raise InstructorError(f"{name} takes no value, and was given {text!r}")
    if action.remove:
        return [Edit(action.keys, None)]
    if action.keys[-1] == NAMED_STUDENT and action.asks:
        if text not in review.students:
            raise InstructorError(f"item {review.id}: {no_such('student', text, review.students)}")
        return [Edit((*action.keys[:-1], text), action.value)]
    if text:
        return [Edit(action.keys, typed_number(text) if action.asks == "number" else text)]
    if isinstance(action.value, dict):
        return [Edit((*action.keys, key), value) for key, value in action.value.items()]
    return [Edit(action.keys, action.value)]


def _answers(action: Action, typed: str | Mapping[str, str]) -> list[Edit]:
    """A question that is left empty is recorded as one that the student did not answer."""
    labels = questions_asked(action)
    if isinstance(typed, str):
        if len(labels) > 1:
            raise InstructorError(f"give each answer as QUESTION=ANSWER, for {', '.join(labels)}")
        typed = {labels[0]: typed}
    for label in typed:
        if label not in labels:
            raise InstructorError(no_such("question", label, labels))
    if not any(text.strip() for text in typed.values()):
        raise InstructorError("type at least one answer")
    table = action.keys if isinstance(action.value, dict) else action.keys[:-1]
    return [Edit((*table, label), typed.get(label, "").strip()) for label in labels]
