"""A table with a row for each attempt: from a form, a quiz report, or typed in from paper."""

import re
from collections.abc import Iterator
from datetime import datetime
from typing import NamedTuple

from grader.errors import InstructorError
from grader.files.answers import pairs_in
from grader.files.tables import Row, Table
from grader.lms import canvas, paper
from grader.lms.columns import Identity, all_match, cell_at, filled, heading, role_of
from grader.lms.times import read_times
from grader.marking.labels import Labels
from grader.store.records import Submission

# What forms and quizzes add. Some of it quotes a question, and must not pass for the answer.
_NOT_ANSWERS = re.compile(
    r"(?:points|feedback|punkte|puntos) - .*|.* \[(?:score|feedback)\]|(?:total |quiz )?"
    r"(?:score|points|feedback)|(?:start|last modified) time|started(?: on)?|status|state"
    r"|duration|time taken|attempt|grade/.*|right answer \d+|n (?:in)?correct|root_account"
    r"|section_(?:sis_)?id|institution|department",
    re.IGNORECASE | re.DOTALL,
)
_QUIZ_QUESTION = re.compile(r"\d+: (.*)", re.DOTALL)
_WHO = ("id", "email", "name", "last", "code")


class Responses(NamedTuple):
    """Rows with no answers are in `blank`. `notes` are for the instructor."""

    submissions: list[Submission]
    blank: list[Submission]
    notes: list[str]


def from_header(table: Table, labels: Labels) -> Table | None:
    """The table from its header on, if it says who each row is from."""

    def says_who(cells: list[str]) -> bool:
        return any(found[0] in _WHO for found in map(role_of, cells) if found)

    def has_stages(cells: list[str]) -> bool:
        places = labels.places(tuple(cells)) if sum(map(bool, cells)) > 1 else []
        return any(not isinstance(place, str) for place in places)

    found = table.from_header(lambda cells: says_who(cells) and has_stages(cells))
    found = found or table.from_header(lambda cells: says_who(cells) and sum(map(bool, cells)) > 1)
    if found is None and (found := table.from_header(has_stages)):
        return found if Identity(found.rows[0].cells, found.rows[1:]).has_id else None
    return found


def read_responses(table: Table, labels: Labels, asked: list[list[str]], origin: str) -> Responses:
    """`table` starts at its header. `asked` holds each problem's labels."""
    header, rows = list(table.rows[0].cells), table.rows[1:]
    words = list(map(heading, header))
    system = paper.NAME if tuple(words[: len(paper.HEADER)]) == paper.HEADER else ""
    if "ncorrect" in words and any(map(_QUIZ_QUESTION.fullmatch, header)):
        system, rows = canvas.NAME, rows[::-1]
        header = _canvas_questions(header)
    identity = Identity(header, rows)
    taken = {at for columns in identity.columns.values() for at in columns}
    # In Microsoft Forms, ID numbers the responses.
    if words[0] == "id" and len(identity.columns["id"] + identity.columns["email"]) > 1:
        timed = all(all_match(r".*\d:\d\d.*", rows, at) for at in (1, 2))
        identity.columns["id"] = [at for at in identity.columns["id"] if at or not timed]
    shown = any(re.fullmatch(r"response\d+", word) for word in words)
    columns = [
        at
        for at, cell in enumerate(header)
        if at not in taken and not _NOT_ANSWERS.fullmatch(cell)
        if not (shown and re.fullmatch(r"question\d+", words[at]))
    ]
    if any(cell.startswith("part 1:") for at in columns for cell in filled(rows, at)):
        raise InstructorError(
            f"{table.source}: this is a report on cloze questions, which Moodle has marked "
            "itself, on data that it drew; take the marks from Moodle's gradebook"
        )
    heads = tuple(header[at] for at in columns)
    places = labels.places(heads)
    free_text = all(isinstance(place, str) for place in places)
    if free_text and rows and not any("=" in c for at in columns for c in filled(rows, at)):
        wanted = ", ".join(label for each in asked for label in each)
        raise InstructorError(f"{table.source}: no column is headed as an answer ({wanted})")
    times, guessed = _times(identity, rows)
    responses = Responses([], [], [] if free_text else [*_gaps(table, heads, labels, asked)])
    width = len(header)
    for row, time in zip(rows, times, strict=True):
        cells = row.cells if len(row.cells) >= width else row.cells + [""] * width
        if cells == header:
            continue  # two downloads, one pasted below the other
        texts = [cells[at] for at in columns]
        answers = pairs_in("\n".join(texts)) if free_text else zip(heads, texts, strict=True)
        spilt = len(cells) > width and any(cells[width:])
        ids = identity.ids(cells)
        submission = Submission(
            source=table.place(row),
            ids=tuple(each for each in ids if each != "anonymous") if "anonymous" in ids else ids,
            name=identity.name(cells),
            code=identity.cell("code", cells),
            answers=(*answers, *(("", c) for c in cells[width:] if c)) if spilt else tuple(answers),
            time=time,
            trouble=_SPILT.format(len(row.cells), width) if spilt else "",
            guessed=guessed,
            system=system,
            origin=origin,
            row=-row.number if system == canvas.NAME else row.number,
        )
        answered = spilt or not _EMPTY.issuperset(texts)
        (responses.submissions if answered else responses.blank).append(submission)
    return responses


_EMPTY = frozenset(("", "-"))
_SPILT = (
    "the row has {} cells in a table of {}, so its answers may be under the wrong headers; "
    "a number with a comma needs quotes"
)


def _canvas_questions(header: list[str]) -> list[str]:
    """Each question is headed by Canvas's id for it, and followed by a column of its points."""
    found = list(map(_QUIZ_QUESTION.fullmatch, header))
    return [
        question[1] if question else "points" if before else cell
        for cell, question, before in zip(header, found, [None, *found], strict=False)
    ]


def _times(identity: Identity, rows: list[Row]) -> tuple[list[datetime | None], bool]:
    for at in identity.columns["time"]:
        times, guessed = read_times([cell_at(row.cells, at) for row in rows])
        if any(times):
            return times, guessed
    return [None] * len(rows), False


def _gaps(
    table: Table, heads: tuple[str, ...], labels: Labels, asked: list[list[str]]
) -> Iterator[str]:
    places = labels.places(heads)
    wanted = tuple(label for each in asked for label in each)
    absent = [w for w, at in zip(wanted, labels.places(wanted), strict=True) if at not in places]
    unused = [head for head, at in zip(heads, places, strict=True) if head and isinstance(at, str)]
    if absent:
        yield f"{table.source} has no column headed {', '.join(absent)}."
    if unused:
        yield f"{table.source}: these columns are not marked: {', '.join(map(repr, unused))}."
