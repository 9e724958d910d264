"""The key table: a row of answers for each student, for marking on paper."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from grader.marking.acceptance import Acceptance
from grader.marking.precision import bracket
from grader.marking.scheme import Scheme
from grader.regression.problem import Problem
from grader.regression.stages import CHOICE_STAGES, numeric_stages
from grader.regression.surd import Exact
from grader.rendering.choices import right_option
from grader.rendering.document import Text, plain
from grader.rendering.kit import Kit
from grader.rendering.numerals import exact_form
from grader.rendering.voice import Voice
from grader.store.records import Student

# What fits across a page that is turned on its side.
_MOST_COLUMNS = 8
# Ranges are floats: one that needs more digits than this is left out.
_MOST_DIGITS = 12

# What a cell says, and the small print under that.
Cell = tuple[str, str]


class KeyRow(NamedTuple):
    student: Cell
    code: Cell
    answers: list[Cell]


class KeyTable(NamedTuple):
    head: Sequence[Text]
    rows: Sequence[Sequence[Cell]]


def key_row(voices: Sequence[Voice], schemes: Sequence[Scheme], student: Student) -> KeyRow:
    answers = [
        cell
        for voice, scheme, problem in zip(voices, schemes, student.problems, strict=True)
        for cell in _answers(voice, scheme, problem)
    ]
    return relabelled(KeyRow(("", ""), ("", ""), answers), student)


def relabelled(row: KeyRow, student: Student) -> KeyRow:
    person = student.person
    who = (person.name, person.id) if person.name else (person.id, "")
    return KeyRow(who, (student.code, person.section), row.answers)


def key_tables(voices: Sequence[Voice], rows: Sequence[KeyRow]) -> Iterator[KeyTable]:
    """One table where every question fits across the page, and otherwise some for each problem."""
    groups = [_headings(voice) for voice in voices]
    if sum(map(len, groups)) <= _MOST_COLUMNS:
        groups = [[heading for group in groups for heading in group]]
    who = [voices[0].say("key_table.student"), voices[0].say("key_table.code")]
    start = 0
    for group in groups:
        for at in range(0, len(group), _MOST_COLUMNS):
            head = group[at : at + _MOST_COLUMNS]
            own = slice(start, start := start + len(head))
            yield KeyTable([*who, *head], [(r.student, r.code, *r.answers[own]) for r in rows])


def key_page(kit: Kit, voices: Sequence[Voice], title: str, rows: Sequence[KeyRow]) -> str:
    title = kit.wording.text("key_table.title", title=title)
    return kit.render("key.html", title=title, tables=list(key_tables(voices, rows)))


def _columns(voice: Voice) -> list[tuple[str, str]]:
    """Each question, with each stage that it is marked as: an equation has two."""
    return [
        (asked, stage)
        for asked in voice.exercise.ask
        for stage in ((asked,) if asked in CHOICE_STAGES else numeric_stages((asked,)))
    ]


def _headings(voice: Voice) -> list[Text]:
    return [
        voice.say(
            "solution.question", number=voice.question_number(asked), title=voice.title(stage)
        )
        for asked, stage in _columns(voice)
    ]


def _answers(voice: Voice, scheme: Scheme, problem: Problem) -> Iterator[Cell]:
    stages = numeric_stages(voice.exercise.ask)
    values, acceptance = problem.exact(stages), Acceptance(problem, scheme, stages)
    for _, stage in _columns(voice):
        if stage in CHOICE_STAGES:
            yield right_option(voice, problem, stage)[0], ""
        else:
            places = voice.precision(stage).places(float(values[stage]))
            yield _answer(voice, values[stage], places), _range(voice, acceptance, stage, places)


def _answer(voice: Voice, value: Exact, places: int) -> str:
    """With its exact form beside it, since students may give that."""
    if ending := voice.numerals.ending(value, places + 1):
        return ending
    rounded, exact = voice.numerals.rounded(value, places), exact_form(value)
    return f"{rounded} ({plain((exact,))})" if exact else rounded


def _range(voice: Voice, acceptance: Acceptance, stage: str, places: int) -> str:
    """Rounded inwards, one place past the asked one: all that it shows as correct is so."""
    low, high = acceptance.accepted_range(stage)
    if max(abs(low), abs(high)) * 10 ** (places + 1) > 10**_MOST_DIGITS:
        return ""
    ends = bracket(low, places + 1)[1], bracket(high, places + 1)[0]
    first, last = (voice.numerals.short(end, _MOST_DIGITS) for end in ends)
    return voice.text("key_table.range", low=first, high=last)
