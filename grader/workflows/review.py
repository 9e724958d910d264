"""The items of the review list: what was found, and the line of assignment.toml that settles it.

A value in capitals is for the instructor to fill in.
"""

from collections.abc import Sequence
from typing import NamedTuple

from grader.authoring.settings_files import setting_line
from grader.lms import moodle
from grader.store.outcomes import Review
from grader.store.records import Student, Submission
from grader.store.submissions import Stored, joint_reference
from grader.workflows.attempts import Attempt


class Way(NamedTuple):
    """One way to settle an item. A `value` of None is a number for the instructor to choose."""

    purpose: str
    keys: tuple[str, ...]
    value: object = True

    @property
    def line(self) -> str:
        if self.value is None:
            return setting_line(self.keys, 0).removesuffix("0") + "NUMBER"
        return setting_line(self.keys, self.value)


def item(source: str, reason: str, ways: Sequence[Way], students: Sequence[Student]) -> Review:
    lines = "; ".join(f"{way.purpose}, `{way.line}`" for way in ways)
    settle = f"Add one line to assignment.toml: {lines}."
    ids = tuple(student.person.id for student in students)
    return Review(source=source, reason=reason, settle=settle, students=ids)


def about(attempt: Attempt, student: Student, reason: str, *ways: Way) -> Review:
    return item(attempt.source, f"{who(student)}: {reason}", ways, [student])


def who(student: Student) -> str:
    person = student.person
    return f"{person.name} ({person.id})" if person.name else person.id


def accept(attempt: Attempt, purpose: str = "to keep the marks as they stand") -> Way:
    return Way(purpose, ("submissions", attempt.reference, "accept"))


def ignore(stored: Stored, purpose: str = "to leave it out") -> Way:
    return Way(purpose, ("submissions", stored.reference, "ignore"))


def answer(attempt: Attempt, label: str) -> Way:
    keys = ("submissions", attempt.reference, "answers", label)
    return Way("to say what was meant", keys, "ANSWER")


def on_sheet(attempt: Attempt, owner: Student) -> Way:
    keys = ("submissions", attempt.reference, "sheet")
    return Way(f"to mark it against sheet {owner.code}", keys, owner.code)


def set_score(student: Student) -> Way:
    return Way("to give a score of your own", ("students", student.person.id, "score"), None)


def unassigned(parts: Sequence[Stored], maybe: Sequence[Student], fitted: Student | None) -> Review:
    """`fitted` is the one student whose data the answers fit, if there is one."""
    first = parts[0].submission
    if len(maybe) == 1:
        reason = f"{_sender(first)} could be {who(maybe[0])}, who has other work under another id"
    elif maybe:
        reason = f"{_sender(first)} could be {' or '.join(map(who, maybe[:6]))}"
    elif _sender(first):
        reason = f"unknown student: nobody on the roster matches {_sender(first)}"
    else:
        reason = "unknown student: it gives no id, name or sheet code"
    if fitted:
        reason += f". The answers fit the sheet of {who(fitted)}"
    if first.system == moodle.NAME and len(maybe) > 1:
        reason += ". The grading worksheet, given as --gradebook, tells participants apart"
    likeliest = fitted or (maybe[0] if len(maybe) == 1 else None)
    keys = ("submissions", joint_reference(parts), "student")
    ways = [Way("to say whose it is", keys, likeliest.person.id if likeliest else "ID")]
    if first.trouble:
        reason += f". Also, {first.trouble}"
    source = "; ".join(each.submission.source for each in parts)
    held = [*maybe, *([fitted] if fitted and fitted not in maybe else [])]
    ways.append(Way("to leave it out", (*keys[:2], "ignore")))
    return item(source, f"{reason}.", ways, held)


def _sender(submission: Submission) -> str:
    claims = (*submission.ids, submission.name, submission.code, submission.account)
    return ", ".join(repr(each[:80]) for each in claims if each)


def quoted(text: str) -> str:
    return repr(text if len(text) <= 60 else f"{text[:60]}…")
