"""Answers that are laid out over several lines: under headings, below labels, or in tables."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from grader.files.answer_lines import (
    DASH,
    IDENTITY,
    LETTER,
    NUMBERED,
    VALUE,
    Pair,
    is_number,
    names_a_stage,
    number_of,
    pairs_on,
    undecided,
)
from grader.regression.stages import STAGES

# A line of text is a row of one cell.
Row = Sequence[str]

_HEADING = re.compile(
    r"(#+ ?)?\W{0,9}(?:problem|exercise|part|task) ?#?(\d{1,2})(?!\.?\d)[.:)\]=* –—-]*(.*)", re.I
)
_QUESTION_HEADING = re.compile(r"(?:#+ ?)?(?:question|q) ?(\d{1,2})[.:)]?", re.I)
_COMMENT = re.compile(r"(?:^| )(?:#(?![\d:])|//).*")
_BULLET = re.compile(r"^(?:[•◦▪●·‣>\uf0b7] ?|[*+o] (?![=:])|[-–—](?: (?!\W{0,3}\d)|(?=[^\W\d])))")
_NUMBERED_BULLET = re.compile(r"^[-–—] (?=\d{1,2}(?:[.)] |\.[^\W\d]|\.\d{1,2}[:)]))")
_BOLD = re.compile(r"(?<![\w)])\*\*(\S.{0,80}?)\*\*|`")
_BARE_NUMBER = re.compile(r"\d{1,2}(?:\.\d{1,2})?")
_ANSWER_WORD = re.compile(r"(?:my |your |final )?(?:answers?|ans\.?|values?|results?|responses?)")
_BARE_CODE = re.compile(r"[C-X][^\W_AEIOUa-z]{2}-[^\W_AEIOUa-z]{3}")
_OWN_PROBLEM = re.compile(r"\d{1,2}\.(\w+)")
# Stands before a label that is a number alone, which could as well be an x from the data.
_WEAK = "\1"
# With this many answers and a dash before each, the dashes are not minus signs.
_A_HABIT = 3


def pairs_in_rows(rows: Sequence[Row]) -> list[Pair]:
    pairs: list[Pair] = []
    for scope, commented, section in _sections(rows):
        # A heading with a bare answer beneath it is that answer's label.
        found = _joined([(scope, ""), *_pieces(section)])
        if scope and (under := found.pop(0)[1]):
            pairs.append((scope, under))
        pairs += ((_within(scope, commented, label), text) for label, text in found)
    return _dashes_settled(_numbers_settled(pairs))


def _sections(rows: Sequence[Row]) -> Iterator[tuple[str, bool, list[Row]]]:
    """Each heading, whether it was written as a comment, and the rows below it."""
    scope, commented = "", False
    section: list[Row] = []
    for row in rows:
        cells = [_BOLD.sub(r"\1", cell).strip() for cell in row]
        filled = list(filter(None, cells))
        alone = filled[0] if len(filled) == 1 else ""
        heading, question = _HEADING.fullmatch(alone), _QUESTION_HEADING.fullmatch(alone)
        if heading and not VALUE.match(heading[3]):
            yield scope, commented, section
            scope, commented, section = f"Problem {heading[2]}", bool(heading[1]), []
            # What follows the number is the problem's title, or else a first answer.
            rest = "" if commented else heading[3]
            if names_a_stage(pairs_on(rest)[0][0]) or NUMBERED.match(rest):
                section.append([heading[3]])
        elif question and not scope.startswith("Problem"):
            yield scope, commented, section
            scope, commented, section = question[1], False, []
        elif filled and not _COMMENT.match(filled[0]):
            cells = [_COMMENT.sub("", cell).strip() for cell in cells]
            cells[0] = _NUMBERED_BULLET.sub("", _BULLET.sub("", cells[0])).strip()
            if len(cells) > 1 and re.fullmatch(r"\W?", cells[0]) and filled[0] == row[0].strip():
                cells.pop(0)
            if any(re.search(r"\w|[¼½¾]", cell) for cell in cells):
                section.append(cells)
    yield scope, commented, section


def _within(scope: str, commented: bool, label: str) -> str:
    weak, bare = _WEAK * label.startswith(_WEAK), label.lstrip(_WEAK)
    if not scope or not bare or IDENTITY.fullmatch(bare) or re.match(r"\d+\.\d|Problem", bare):
        return label
    own = _OWN_PROBLEM.fullmatch(bare)
    if own and own[1] in STAGES and (commented or bare.partition(".")[0] == scope.split()[-1]):
        return label
    if bare[0].isdigit():
        restates = bare.partition(".")[0] == scope and not _BARE_NUMBER.fullmatch(bare)
        return label if restates else f"{weak}{scope}.{bare}"
    return f"{scope}: {bare}"


def _pieces(rows: Sequence[Row]) -> Iterator[Pair]:
    for tabular, group in groupby(rows, lambda row: sum(map(bool, row)) > 1):
        if tabular:
            yield from _table(list(group))
        else:
            for row in group:
                yield from _line("".join(row))


def _line(line: str) -> list[Pair]:
    if _BARE_CODE.fullmatch(line):
        return [("sheet code", line)]
    number, _, rest = line.partition(" ")
    one_number = re.match(r"\d+/\d|\d{3}\b", rest)  # "10 1/2", or "1 234"
    counted = _BARE_NUMBER.fullmatch(number) and not NUMBERED.match(line)
    if counted and not one_number and is_number(rest.strip()):
        return [(_WEAK + number, rest.strip())]
    return pairs_on(line)


def _table(rows: list[Row]) -> Iterator[Pair]:
    at, answers = 0, None
    while at < len(rows):
        row, below = rows[at], rows[at + 1 : at + 3]
        heads = [n for n, cell in enumerate(row) if n and _ANSWER_WORD.fullmatch(cell.lower())]
        if heads:
            answers = heads[-1]
        elif _heads_columns(row, below):
            yield from (pair for pair in zip(row, below[0], strict=False) if any(pair))
            yield from (("", cell) for cell in below[0][len(row) :] if cell)
            at += 1
        elif answers is not None and answers > 1 and not IDENTITY.fullmatch(row[0].strip(":")):
            names = [cell for cell in row[: min(answers, 2)] if cell]
            named = names if names and _BARE_NUMBER.fullmatch(names[0].strip(".)")) else names[:1]
            yield " ".join(named), "".join(row[answers : answers + 1])
        else:
            yield from _row([cell for cell in row if cell and cell not in "=:"], answers is None)
        at += 1


def _heads_columns(row: Row, below: Sequence[Row]) -> bool:
    """Whether the row is labels, with one row of answers beneath it."""
    if not below or not any(map(is_number, below[0])) or any(map(names_a_stage, below[0][:1])):
        return False
    if len(below) > 1 and sum(map(is_number, below[1])) > 1:
        return False
    if list(row) == [str(n + 1) for n in range(max(len(row), 3))]:
        return True
    if any((is_number(cell) and not names_a_stage(cell)) or "=" in cell for cell in row):
        return False
    return any(map(names_a_stage, row[1:])) or (len(row) > 2 and row[0].lower() != "x")


def _row(cells: list[str], unheaded: bool) -> Iterator[Pair]:
    if len(cells) < 2 or (all(pairs_on(cells[0])[0]) and re.search(r"[=:≈]|^\d+[.)] ", cells[0])):
        yield from (pair for cell in cells for pair in pairs_on(cell))
        return
    label, *rest = cells
    label = label.rstrip(" =:")
    if _BARE_NUMBER.fullmatch(label.strip(".()")) and not VALUE.match(rest[0]):
        if len(rest) == 1:
            yield from pairs_on(f"{label.strip('.()')}. {rest[0]}")
            return
        label = f"{label.strip('.()')}. {rest.pop(0).rstrip(' =:')}"
    while len(rest) > 2 and not VALUE.match(rest[1]) and VALUE.match(rest[2]):
        yield label, rest[0]
        label, *rest = rest[1:]
    figures = [cell for cell in rest if re.search(r"\d", cell)]
    if _BARE_NUMBER.fullmatch(label) and unheaded:
        label = _WEAK + label
    data = label.lower() in ("x", "y") or label.startswith(_WEAK)
    a_figure = re.fullmatch(r"[-−+]?[\d.,]+", label) and not NUMBERED.fullmatch(
        f"{label.rstrip('.')}."
    )
    if a_figure or (data and (len(figures) > 1 or rest[0].lower() == "y")):
        yield "", "  ".join(cells)
    else:
        yield label, figures[0] if len(figures) == 1 else " | ".join(rest)


def _joined(pieces: list[Pair]) -> list[Pair]:
    """Gives a label the answer on the line below it, and an answer the lines that carry it on."""
    pairs: list[Pair] = []
    asked: int | None = None  # where the last label stands in `pairs`
    for at, (label, text) in enumerate(pieces):
        last, so_far = pairs[-1] if pairs else ("", "")
        if not text and _BARE_NUMBER.fullmatch(label) and _is_value_with_stop(last, so_far, label):
            label, text = "", label
        waiting = bool(last) and not so_far
        bare = not label and (_is_value(text) or (waiting and bool(IDENTITY.fullmatch(last))))
        after = pieces[at + 1] if at + 1 < len(pieces) else ("", "")
        # Of two values in a row, nothing says which the label above them is for.
        single = bool(after[0] or IDENTITY.fullmatch(last)) or not _is_value(after[1])
        if _ANSWER_WORD.fullmatch(label.lower()) and text and asked is not None:
            question, earlier = pairs[asked]
            pairs[asked] = question, f"{earlier} = {text}" if re.search(r"\d", earlier) else text
        elif not label and text[:1] in ("=", "≈") and last:
            pairs[-1] = last, f"{so_far} {text}" if so_far else text[1:].strip()
        elif bare and single and waiting:
            pairs[-1] = last, undecided(text)
        elif bare and single and pairs and not last and not _is_value(so_far):
            above = pairs[-2] if len(pairs) > 1 else ("", "")
            if above[0] and not above[1] and not names_a_stage(so_far):
                pairs.append((label, text))
            else:
                pairs[-1], asked = (so_far, undecided(text)), len(pairs) - 1
        elif bare and single and _BARE_NUMBER.fullmatch(last) and _is_wording(so_far):
            pairs[-1] = f"{last}. {so_far}", undecided(text)
        elif text or (label and not _ANSWER_WORD.fullmatch(label.lower())):
            if label and not IDENTITY.fullmatch(label):
                asked = len(pairs)
            pairs.append((label, text))
    return pairs


def _is_value(text: str) -> bool:
    return bool(VALUE.match(text) or LETTER.match(text))


def _is_wording(text: str) -> bool:
    return " " in text and not _is_value(text.lstrip(DASH))


def _is_value_with_stop(label: str, text: str, number: str) -> bool:
    """Whether "3." is the answer to the label above, as against the next question's number."""
    numbered = NUMBERED.match(f"{label}.")
    if text or not label:
        return False
    if numbered is None:
        return names_a_stage(label)
    return "." in number and "." not in number_of(numbered)


def _numbers_settled(pairs: list[Pair]) -> list[Pair]:
    """Among answers with proper labels, a row such as "1 2" is the data written out."""
    proper = any(
        text and (names_a_stage(label) or label[:1].isdigit() or (not label and text[0] in "xX"))
        for label, text in pairs
        if not label.startswith(_WEAK)
    )
    return [
        ("", f"{label[1:]}  {text}")
        if proper and label.startswith(_WEAK)
        else (label.lstrip(_WEAK), text)
        for label, text in pairs
    ]


def _dashes_settled(pairs: list[Pair]) -> list[Pair]:
    """A dash that could be a minus or mere punctuation makes two answers, which is unreadable."""
    texts = [
        text
        for label, text in pairs
        if text.startswith(DASH) or (text and (names_a_stage(label) or label[:1].isdigit()))
    ]
    dashed = [text[1:] for text in texts if text.startswith(DASH)]
    habit = len(dashed) == len(texts) and (
        len(dashed) >= _A_HABIT or any(text[:1] in "-−–" for text in dashed)
    )
    settled = []
    for label, text in pairs:
        if text.startswith(DASH):
            text = text[1:]
            if not habit and re.match(r"[\d.√(]|sqrt", text):
                text = f"{text} or -{text}"
        settled.append((label, text))
    return settled
