"""What the class server tells a student: their receipt, where they stand, and their page."""

from collections.abc import Sequence
from datetime import datetime
from string import ascii_uppercase
from typing import NamedTuple
from zoneinfo import ZoneInfo

from grader.marking.results import ProblemMarks
from grader.rendering.document import Block, Document, Heading, Paragraph, Question, plain
from grader.rendering.feedback import feedback_text, marked
from grader.rendering.kit import Kit
from grader.rendering.pages import form_values
from grader.rendering.sheet import heading, sheet
from grader.rendering.solution import solution
from grader.rendering.voice import Voice
from grader.store.attempts import Attempt, Standing
from grader.store.public import PublicSheet, pack
from grader.store.replies import Receipt, StageReply, Unread


class Returned(NamedTuple):
    """Answers that were not taken, to be shown again with the reason."""

    answers: dict[str, str]
    reason: str
    unreadable: Sequence[Unread] = ()


def terms(voice: Voice, standing: Standing) -> tuple[str, ...]:
    """The due date and the attempts left, or why nothing more can be handed in."""
    due = [voice.text("server.due", time=_when(standing, standing.due))] if standing.due else []
    if standing.closed:
        return (*(due if standing.closed != "past_due" else ()), closure(voice, standing))
    if standing.is_late(standing.now):
        due.append(voice.text("server.late_open"))
    counts = {"left": str(standing.attempts_left), "allowed": str(standing.allowed)}
    left = voice.text("server.attempts_left" if standing.allowed else "server.unlimited", **counts)
    kept = [voice.text(f"server.keep_{standing.settings.keep}")] if standing.allowed != 1 else []
    return (*due, left, *kept)


def closure(voice: Voice, standing: Standing) -> str:
    if standing.closed is None:
        return ""
    due = _when(standing, standing.due) if standing.due else ""
    return voice.text(f"refusals.{standing.closed}", time=due)


def receipt(
    voices: Sequence[Voice], standing: Standing, attempt: Attempt, marks: Sequence[ProblemMarks]
) -> Receipt:
    stages = tuple(
        StageReply(
            label=voice.label(stage),
            number=voice.question_number(stage),
            title=plain(voice.title(stage)),
            typed=mark.typed,
            verdict=mark.verdict,
            mistakes=[] if standing.level == "verdict" else mark.mistakes,
            credit=mark.credit,
            feedback=feedback_text(voice, problem, own, stage, standing.level),
        )
        for voice, problem, own in zip(voices, standing.student.problems, marks, strict=True)
        for stage, mark in own.stages.items()
    )
    score, out_of = _total(marks)
    return Receipt(
        id=_receipt_id(attempt),
        attempt=attempt.number,
        time=attempt.time,
        attempts_left=standing.attempts_left,
        score=score,
        out_of=out_of,
        stages=stages,
        lines=(*_acknowledgement(voices[0], standing, attempt, marks), *terms(voices[0], standing)),
    )


def portal_page(
    kit: Kit,
    voices: Sequence[Voice],
    title: str,
    public: PublicSheet,
    standing: Standing,
    marks: Sequence[ProblemMarks] = (),
    returned: Returned | None = None,
) -> str:
    """`marks` are the last attempt's. A page of `returned` answers has none."""
    voice, student = voices[0], standing.student
    last = standing.attempts[-1] if standing.attempts else None
    results: list[Block] = []
    if last and marks:
        results.append(Heading(voice.say("server.feedback", attempt=str(last.number))))
        for each, problem, own in zip(voices, student.problems, marks, strict=True):
            results += [Heading(heading(each).text, 3)] if each.number else []
            results += marked(each, problem, own, standing.level)
    solved = standing.level == "solution" and not returned
    if solved:
        results.append(Heading(voice.say("feedback.solution")))
        results += solution(kit, voices, title, student).blocks
    document = sheet(kit, voices, title, student)
    # The link says whose answers these are, so there is no code to hand in.
    about_code = Paragraph(voice.say("sheet.hand_in", code=student.code), "note")
    return kit.render(
        "portal.html",
        document=Document(title, document.details, [b for b in document.blocks if b != about_code]),
        packed=pack(public),
        acknowledgement=_acknowledgement(voice, standing, last, marks) if last and marks else (),
        terms=terms(voice, standing),
        results=results,
        solved=solved,
        offer_solution=standing.may_see_solution and not solved,
        open=standing.closed is None,
        attempts=len(standing.attempts),
        typed=returned.answers if returned else _as_in_boxes(voices, marks),
        refusal=returned.reason if returned else "",
        numbers={b.label: b.number for b in document.blocks if isinstance(b, Question)},
        faults={each.label: each.reason for each in returned.unreadable} if returned else {},
        **form_values(public),
    )


def _as_in_boxes(voices: Sequence[Voice], marks: Sequence[ProblemMarks]) -> dict[str, str]:
    """An option handed in from the terminal as "(b)" must come up ticked."""
    return {
        voice.label(stage): mark.typed if mark.option is None else ascii_uppercase[mark.option]
        for voice, own in zip(voices, marks, strict=False)
        for stage, mark in own.stages.items()
    }


def _acknowledgement(
    voice: Voice, standing: Standing, attempt: Attempt, marks: Sequence[ProblemMarks]
) -> list[str]:
    number, time = str(attempt.number), _when(standing, attempt.time)
    score, out_of = (voice.numerals.short(each, 5) for each in _total(marks))
    return [
        voice.text("server.receipt", attempt=number, time=time, receipt=_receipt_id(attempt)),
        voice.text("server.score", score=score, out_of=out_of),
        *([voice.text("server.late")] if standing.is_late(attempt.time) else ()),
    ]


def _total(marks: Sequence[ProblemMarks]) -> tuple[float, float]:
    return round(sum(m.score for m in marks), 9), round(sum(m.out_of for m in marks), 9)


def _receipt_id(attempt: Attempt) -> str:
    return attempt.digest[:10].upper()


def _when(standing: Standing, time: datetime) -> str:
    """In the class's zone, or else the due date's, or else this machine's."""
    named, due = standing.settings.time_zone, standing.due
    zone = ZoneInfo(named) if named else due.tzinfo if due else None
    return time.astimezone(zone).strftime("%Y-%m-%d %H:%M %Z")
