"""An outcome as its student gets it: a page, a comment for an LMS, or a slip of paper."""

from collections.abc import Sequence

from grader.rendering.document import Block, Document, Paragraph, plain
from grader.rendering.feedback import feedback, feedback_text, marked
from grader.rendering.kit import Kit
from grader.rendering.sheet import details
from grader.rendering.voice import Voice
from grader.store.outcomes import Outcome


def outcome_document(kit: Kit, voices: Sequence[Voice], title: str, outcome: Outcome) -> Document:
    """Work under review shows nothing yet: neither its marks nor why it waits."""
    student, marks = outcome.student, outcome.marks
    if outcome.status == "graded" and marks:
        level, score, notes = outcome.level, outcome.score, outcome.notes
        return feedback(kit, voices, title, student, marks, level, score, notes)
    title = kit.wording.text("feedback.title", title=title)
    return Document(title, details(kit.wording, student), _opening(voices[0], outcome))


def _opening(voice: Voice, outcome: Outcome) -> list[Paragraph]:
    if outcome.status != "graded":
        return [Paragraph(voice.say("grading.waiting"), "note")]
    score, out_of = (voice.numerals.short(n or 0.0, 5) for n in (outcome.score, outcome.out_of))
    total = Paragraph(voice.say("feedback.score", score=score, out_of=out_of), "result")
    return [total, *(Paragraph((note,), "note") for note in outcome.notes)]


def late_note(voice: Voice, days: int, marks: float, score: float) -> str:
    """Why the score is less than the marks."""
    short = voice.numerals.short
    key = "grading.late_one_day" if days == 1 else "grading.late"
    return voice.text(key, days=str(days), marks=short(marks, 5), lost=short(marks - score, 5))


def outcome_lines(voices: Sequence[Voice], outcome: Outcome) -> list[str]:
    """The score, and then a line for each answer, as plain text."""
    lines = [plain(paragraph.text) for paragraph in _opening(voices[0], outcome)]
    for voice, problem, marks in zip(voices, outcome.student.problems, outcome.marks, strict=False):
        for stage, mark in marks.stages.items():
            number, typed = voice.question_number(stage), " ".join(mark.typed[:200].split())
            answer = voice.text(
                "grading.answer", number=number, stage=voice.title(stage), typed=typed
            )
            said = feedback_text(voice, problem, marks, stage, outcome.level)
            lines.append(f"{answer} — {said}" if typed else f"{answer}{said}")
    return lines


def slips_page(kit: Kit, voices: Sequence[Voice], title: str, outcomes: Sequence[Outcome]) -> str:
    """A slip for each student who is graded. Each section starts a new page."""
    slips = []
    for outcome in outcomes:
        if outcome.status == "graded":
            person = outcome.student.person
            blocks: list[Block] = [*_opening(voices[0], outcome)]
            for each in zip(voices, outcome.student.problems, outcome.marks, strict=False):
                blocks += marked(*each, outcome.level)
            heading = " · ".join(filter(None, (person.name, person.id, person.section, title)))
            slips.append({"heading": heading, "section": person.section, "blocks": blocks})
    return kit.render(
        "slips.html", title=kit.wording.text("grading.slips", title=title), slips=slips
    )
