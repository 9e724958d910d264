"""The key table: a row of answers for each student, for marking on paper."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import NamedTuple

from grader.marking.marked_alone import AfterSoundAnswers
from grader.marking.precision import bracket
from grader.marking.scheme import Scheme
from grader.marking.spans import Span, point, span_of
from grader.regression.exact_value import ExactValue
from grader.regression.key import exact_key
from grader.regression.problem import Problem
from grader.rendering.choices import right_option
from grader.rendering.document import Text, plain
from grader.rendering.drawn_line import model_points
from grader.rendering.drawn_scatterplot import how_near, table_as_points
from grader.rendering.exercise_text import ExerciseText
from grader.rendering.maths.numerals import exact_form
from grader.rendering.templates import Templates
from grader.store.records import Student

# What fits across a page that is turned on its side.
_MOST_COLUMNS = 8
# The same where most rows have a line of small print that is too long for such a column.
_MOST_WIDE_COLUMNS = 6
_LONGEST_LINE = 20
# Ranges are floats: one that needs more digits than this is left out.
_MOST_DIGITS = 14
# More ranges than this under one answer would be slower to read than the step is to check.
_MOST_RANGES = 3

# What a cell says, and the lines of small print under that.
Cell = tuple[str, str]


class KeyRow(NamedTuple):
    student: Cell
    code: Cell
    answers: list[Cell]
    # Whether the row is a version's, and not one student's.
    of_version: bool = False


class KeyTable(NamedTuple):
    head: Sequence[Text]
    rows: Sequence[Sequence[Cell]]


def key_row(
    exercise_texts: Sequence[ExerciseText], schemes: Sequence[Scheme], student: Student
) -> KeyRow:
    answers = [
        cell
        for exercise_text, scheme, problem in zip(
            exercise_texts, schemes, student.problems, strict=True
        )
        for cell in answer_cells(exercise_text, scheme, problem)
    ]
    return relabelled(KeyRow(("", ""), ("", ""), answers), student)


def relabelled(row: KeyRow, student: Student) -> KeyRow:
    person = student.person
    who = (person.name, person.id) if person.name else (person.id, "")
    return KeyRow(who, (student.code, person.section), row.answers)


def key_tables(
    exercise_texts: Sequence[ExerciseText], rows: Sequence[KeyRow]
) -> Iterator[KeyTable]:
    """One table where every question fits across the page, and otherwise some for each problem."""
    most = _MOST_WIDE_COLUMNS if 2 * sum(map(_is_wide, rows)) > len(rows) else _MOST_COLUMNS
    groups = [_headings(exercise_text) for exercise_text in exercise_texts]
    if sum(map(len, groups)) <= most:
        groups = [[heading for group in groups for heading in group]]
    whose = "sheet.version" if rows and rows[0].of_version else "key_table.student"
    who = [exercise_texts[0].say(whose), exercise_texts[0].say("key_table.code")]
    start = 0
    for group in groups:
        for at in range(0, len(group), most):
            head = group[at : at + most]
            own = slice(start, start := start + len(head))
            yield KeyTable([*who, *head], [(r.student, r.code, *r.answers[own]) for r in rows])


def key_page(
    templates: Templates, exercise_texts: Sequence[ExerciseText], title: str, rows: Sequence[KeyRow]
) -> str:
    title = templates.wording.text("key_table.title", title=title)
    return templates.render("key.html", title=title, tables=list(key_tables(exercise_texts, rows)))


def _is_wide(row: KeyRow) -> bool:
    lines = (line for _, small in row.answers if "\n" in small for line in small.splitlines())
    return any(len(line) > _LONGEST_LINE for line in lines)


def _columns(exercise_text: ExerciseText) -> list[tuple[str, str]]:
    """Each question, with each stage that it is marked as: an equation has two."""
    return [
        (asked, stage)
        for asked in exercise_text.exercise.ask
        for stage in exercise_text.stages[asked].parts or (asked,)
    ]


def _headings(exercise_text: ExerciseText) -> list[Text]:
    return [
        exercise_text.say(
            "solution.question",
            number=exercise_text.question_number(asked),
            title=exercise_text.title(stage),
        )
        for asked, stage in _columns(exercise_text)
    ]


def answer_cells(exercise_text: ExerciseText, scheme: Scheme, problem: Problem) -> Iterator[Cell]:
    acceptance = AfterSoundAnswers(problem, scheme, scheme.numeric)
    values = exact_key(acceptance.graph, problem, scheme.numeric)
    for _, stage in _columns(exercise_text):
        if stage in problem.choices:
            yield right_option(exercise_text, problem, stage)[0], ""
        elif exercise_text.stages[stage].kind == "points":
            yield model_points(exercise_text, problem), exercise_text.text("drawing.any_two")
        elif exercise_text.stages[stage].kind == "scatter":
            yield table_as_points(exercise_text, problem), how_near(exercise_text, problem)
        elif exercise_text.stages[stage].kind == "written":
            yield exercise_text.text("written.by_a_person"), ""
        else:
            places = scheme.precision_of(stage).places(float(values[stage]))
            yield (
                _answer(exercise_text, values[stage], places),
                _ranges(exercise_text, acceptance, stage, places),
            )


def _answer(exercise_text: ExerciseText, value: ExactValue, places: int) -> str:
    """With its exact form beside it, since students may give that."""
    if ending := exercise_text.numerals.ending(value.fraction, places + 1):
        return ending
    rounded, exact = exercise_text.numerals.rounded(value.fraction, places), exact_form(value)
    return f"{rounded} ({plain((exact,))})" if exact else rounded


def _ranges(
    exercise_text: ExerciseText, acceptance: AfterSoundAnswers, stage: str, places: int
) -> str:
    """A line for each range, the key's first, and for where else the working has to be checked."""
    accepted, key = acceptance.accepted_ranges(stage), acceptance.keys[stage]
    bounds = acceptance.sound_bounds(stage)
    whole = span_of((accepted[0].low, accepted[-1].high, *bounds))
    if max(map(abs, whole)) * 10 ** (places + 1) > 10**_MOST_DIGITS:
        return ""

    def line(entry: str, span: Span) -> str:
        low, high = (exercise_text.numerals.short(end, _MOST_DIGITS) for end in span)
        return exercise_text.text(f"key_table.{entry}", low=low, high=high, number=low)

    ranges = _as_printed(accepted, places + 1)
    own, *others = sorted(ranges, key=lambda span: span.gap_to(point(key)))
    # Where rounding is magnified, which results are correct turns on the student's own numbers.
    has_gaps = acceptance.is_wide(stage) and not all(map(own.holds, bounds))
    # A value that is looked up has no step to do again, so each row of a table is listed.
    looked_up = acceptance.graph.stages[stage].enough_places is not None
    left_out = not looked_up and (has_gaps or len(ranges) > _MOST_RANGES)
    if left_out and others:
        likeliest = acceptance.by_the_rounded_line(stage)
        others = [span for span in others if span.holds(likeliest)]
    lines = [line("range_or_own" if left_out else "range", own)]
    lines += (line("or_range" if span.width else "or_number", span) for span in sorted(others))
    if left_out:
        lines.append(line("check", acceptance.as_answered(stage, whole)))
    return "\n".join(lines)


def _as_printed(accepted: list[Span], places: int) -> list[Span]:
    """Rounded inwards, so that all they show as correct is so, and joined where they then meet."""
    printed: list[Span] = []
    for span in accepted:
        # As Decimals, since a float of many digits may lie a little off the end that it stands for.
        least, most = (Decimal(repr(end)) for end in span)
        low, high = float(bracket(least, places)[1]), float(bracket(most, places)[0])
        if printed and low - printed[-1].high < 1.5 * 10.0**-places:
            low = printed.pop().low
        if low <= high:
            printed.append(Span(low, high))
    return printed
