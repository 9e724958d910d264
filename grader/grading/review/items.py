"""Making the items of the review list, and the actions that settle them."""

from collections.abc import Sequence

from msgspec.structs import replace

from grader.grading.attempts import Attempt
from grader.lms.systems import lms_named
from grader.store.outcomes import Action, Review, ReviewKind, with_names
from grader.store.records import Student, Submission
from grader.store.submissions import Stored, fingerprint, joint_reference

_MOST_NAMED = 20


def item(
    kind: ReviewKind,
    subject: str,
    source: str,
    reason: str,
    actions: Sequence[Action],
    students: Sequence[Student],
    reference: str = "",
) -> Review:
    """`subject` tells it from every other item of its kind, in this run and the next."""
    return Review(
        id=fingerprint(kind, subject)[:10],
        kind=kind,
        source=source,
        reason=reason,
        actions=with_names(actions),
        reference=reference,
        students=tuple(student.person.id for student in students),
    )


def about(
    kind: ReviewKind,
    attempt: Attempt,
    student: Student,
    reason: str,
    *actions: Action,
    detail: str = "",
) -> Review:
    """An item that holds one student's mark. `detail` is for an attempt with several of a kind."""
    subject = f"{student.person.id} {attempt.reference} {detail}"
    reason = f"{who(student)}: {reason}"
    return item(kind, subject, attempt.source, reason, actions, [student], attempt.reference)


def who(student: Student) -> str:
    return student.person.name_and_id


def named(names: Sequence[str]) -> str:
    """A list of students for a message, cut short if it is long."""
    more = len(names) - _MOST_NAMED
    return "; ".join(names[:_MOST_NAMED]) + (f"; and {more} more" if more > 0 else "")


def accept(attempt: Attempt, purpose: str = "to keep the marks as they stand") -> Action:
    return Action(purpose, ("submissions", attempt.reference, "accept"))


def count(work: Attempt | Stored, purpose: str) -> Action:
    return Action(purpose, ("submissions", work.reference, "counts"))


def ignore(stored: Stored) -> Action:
    return Action("to leave it out", ("submissions", stored.reference, "ignore"))


def answer(attempt: Attempt, label: str) -> Action:
    keys = ("submissions", attempt.reference, "answers", label)
    return Action("to say what was meant", keys, "ANSWER", asks="answer")


def type_in(attempt: Attempt, labels: Sequence[str]) -> Action:
    """Give the answers that are in a photo, or in any other file that could not be read."""
    keys = ("submissions", attempt.reference, "answers")
    return Action("to mark these answers", keys, dict.fromkeys(labels, "ANSWER"), asks="answer")


def on_sheet(attempt: Attempt, owner: Student) -> Action:
    keys = ("submissions", attempt.reference, "sheet")
    return Action(f"to mark it against sheet {owner.code}", keys, owner.code)


def set_score(student: Student) -> Action:
    keys = ("students", student.person.id, "score")
    return Action("to give a score of your own", keys, "NUMBER", asks="number")


def unassigned(parts: Sequence[Stored], maybe: Sequence[Student], fitted: Student | None) -> Review:
    """The item for work that is nobody's for sure. Its answers fit the data of any `fitted`."""
    first = parts[0].submission
    if len(maybe) == 1:
        reason = f"{_sender(first)} could be {who(maybe[0])}, but came under another name or id"
    elif maybe:
        reason = f"{_sender(first)} could be {' or '.join(map(who, maybe[:6]))}"
    elif first.id_check and first.code and not first.account:
        reason = (
            f"unknown student: nobody on the roster has both the sheet {quoted(first.code)} and "
            "the id that opened it in the handout, which may have been mistyped"
        )
    elif _sender(first):
        reason = f"unknown student: nobody on the roster matches {_sender(first)}"
    else:
        reason = "unknown student: it gives no id, name or sheet code"
    if fitted:
        reason += f". The answers fit the sheet of {who(fitted)}"
    if len(maybe) > 1 and (advice := lms_named(first.system).namesake_advice):
        reason += f". {advice}"
    likeliest = fitted or (maybe[0] if len(maybe) == 1 else None)
    reference = joint_reference(parts)
    keys = ("submissions", reference, "student")
    whose = Action("to say whose it is", keys, "ID", asks="student")
    if likeliest:
        whose = Action(f"if it is the work of {who(likeliest)}", keys, likeliest.person.id)
    if first.trouble:
        reason += f". Also, {first.trouble}"
    source = "; ".join(each.submission.source for each in parts)
    held = [*maybe, *([fitted] if fitted and fitted not in maybe else [])]
    leave = Action("to leave it out", ("submissions", reference, "ignore"))
    found = item("unmatched", reference, source, f"{reason}.", [whose, leave], held, reference)
    # A sender whom an LMS names, and the roster does not, is somebody else.
    stranger = first.account and lms_named(first.system).names_sender(first)
    return replace(found, anyones=not (held or stranger))


def _sender(submission: Submission) -> str:
    claims = (*submission.ids, submission.name, submission.code, submission.account)
    return ", ".join(repr(each[:80]) for each in claims if each)


def quoted(text: str) -> str:
    return repr(text if len(text) <= 60 else f"{text[:60]}…")
