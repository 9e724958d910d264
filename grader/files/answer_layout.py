"""Answers that are laid out over several lines: under headings, or below their labels."""

import re
from collections.abc import Iterator, Sequence

from grader.files.answer_lines import (
    DASH,
    IDENTITY,
    LETTER,
    NUMBERED,
    VALUE,
    Pair,
    names_a_stage,
    number_of,
    pairs_on,
    stage_named,
    undecided,
)
from grader.files.answer_rows import ANSWER_WORD, BARE_NUMBER, WEAK, Row, pieces_in
from grader.marking.reading import Unreadable
from grader.marking.typed import read_number
from grader.regression.stages import STAGES

_HEADING = re.compile(
    r"(#+ ?)?\W{0,9}(?:problem|exercise|part|task) ?#?(\d{1,2})(?!\.?\d)[.:)\]=* –—-]*(.*)", re.I
)
_QUESTION_HEADING = re.compile(r"(?:#+ ?)?(?:question|q) ?(\d{1,2})[.:)]?", re.I)
# "#4" is a question's number, and "#DIV/0!" is what a spreadsheet made of an answer.
_COMMENT = re.compile(r"(?:^| )(?:#(?![\d:]|[A-Z/0]+[!?]|N/A)|//).*")
_BULLET = re.compile(r"^(?:[•◦▪●·‣>\uf0b7] ?|[*+o] (?![=:])|[-–—](?: (?!\W{0,3}\d)|(?=[^\W\d])))")
_STEP = re.compile(r"^step ?\d{1,2}\W+(?=[^\W\d])", re.I)
_NUMBERED_BULLET = re.compile(r"^[-–—] (?=\d{1,2}(?:[.)] |\.[^\W\d]|\.\d{1,2}[:)]))")
_BOLD = re.compile(r"(?<![\w)])\*\*(\S.{0,80}?)\*\*|`")
_FIGURE = r"\d+(?:[.,]\d+)?"
_OWN_PROBLEM = re.compile(r"\d{1,2}\.(\w+)")
# With this many answers and a dash before each, the dashes are not minus signs.
_A_HABIT = 3
# A label of this many words is a sentence.
_A_SENTENCE = 6


def pairs_in_rows(rows: Sequence[Row]) -> list[Pair]:
    pairs: list[Pair] = []
    sections = list(_sections(rows))
    for scope, commented, section in sections:
        # The one comment above the sheet code is the homework's title, whatever it looks like.
        if commented and len(sections) == 2 and section and section[0][0].startswith("sheet code"):
            scope = ""
        # A heading with a bare answer beneath it is that answer's label.
        found = _joined([(scope, ""), *pieces_in(section)])
        if scope and (under := found.pop(0)[1]):
            pairs.append((scope, under))
        pairs += (
            (_within(scope, commented, label), text)
            for label, text in _said_once(_explained(found))
        )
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
            cells[0] = _NUMBERED_BULLET.sub("", _STEP.sub("", _BULLET.sub("", cells[0]))).strip()
            if len(cells) > 1 and re.fullmatch(r"\W?", cells[0]) and filled[0] == row[0].strip():
                cells.pop(0)
            if any(re.search(r"\w|[¼½¾]", cell) for cell in cells):
                section.append(cells)
    yield scope, commented, section


def _within(scope: str, commented: bool, label: str) -> str:
    weak, bare = WEAK * label.startswith(WEAK), label.lstrip(WEAK)
    if not scope or not bare or IDENTITY.fullmatch(bare) or re.match(r"\d+\.\d|Problem", bare):
        return label
    own = _OWN_PROBLEM.fullmatch(bare)
    if own and own[1] in STAGES and (commented or bare.partition(".")[0] == scope.split()[-1]):
        return label
    if bare[0].isdigit():
        restates = bare.partition(".")[0] == scope and not BARE_NUMBER.fullmatch(bare)
        return label if restates else f"{weak}{scope}.{bare}"
    return f"{scope}: {bare}"


def _joined(pieces: list[Pair]) -> list[Pair]:
    """Gives a label the answer on the line below it, and an answer the lines that carry it on."""
    pairs: list[Pair] = []
    asked: int | None = None  # where the last label stands in `pairs`
    for at, (label, text) in enumerate(pieces):
        last, so_far = pairs[-1] if pairs else ("", "")
        if not text and BARE_NUMBER.fullmatch(label) and _is_value_with_stop(last, so_far, label):
            label, text = "", label
        waiting = bool(last) and not so_far
        bare = not label and (_is_value(text) or (waiting and bool(IDENTITY.fullmatch(last))))
        after = pieces[at + 1] if at + 1 < len(pieces) else ("", "")
        # Of two values in a row, nothing says which the label above them is for.
        single = bool(after[0] or IDENTITY.fullmatch(last)) or not _is_value(after[1])
        if ANSWER_WORD.fullmatch(label.lower()) and text and asked is not None:
            question, earlier = pairs[asked]
            pairs[asked] = question, f"{earlier} = {text}" if re.search(r"\d", earlier) else text
        elif not label and text[:1] in ("=", "≈") and last:
            pairs[-1] = last, f"{so_far} {text}" if so_far else text[1:].strip()
        elif label and label == last and not IDENTITY.fullmatch(last) and _leads_to(so_far, text):
            pairs[-1] = last, f"{so_far} = {text}"
        elif re.search(r"\w ?[/*×·] ?\w", label) and text and _is_unanswered(last, so_far):
            pairs[-1] = last or so_far, f"{label} = {text}"
        elif bare and single and waiting:
            pairs[-1] = last, undecided(text)
        elif bare and single and pairs and not last and not _is_value(so_far):
            above = pairs[-2] if len(pairs) > 1 else ("", "")
            if above[0] and not above[1] and not names_a_stage(so_far):
                pairs.append((label, text))
            else:
                pairs[-1], asked = (so_far, undecided(text)), len(pairs) - 1
        elif bare and single and BARE_NUMBER.fullmatch(last) and _is_wording(so_far):
            pairs[-1] = f"{last}. {so_far}", undecided(text)
        elif text or (label and not ANSWER_WORD.fullmatch(label.lower())):
            if label and not IDENTITY.fullmatch(label):
                asked = len(pairs)
            pairs.append((label, text))
    return pairs


def _is_unanswered(label: str, text: str) -> bool:
    return not text if label else len(text) < 30 and names_a_stage(text)


def _leads_to(earlier: str, later: str) -> bool:
    """Whether the first of two lines with one label is working, as against another answer."""
    if not (earlier and later):
        return False
    first, second = read_number(earlier, "unit"), read_number(later, "unit")
    if isinstance(first, Unreadable):
        return re.search(r"[\w)\u0304] ?[-−+*/×·(]|√", earlier) is not None
    if isinstance(second, Unreadable) or second[0].places is None:
        return False
    return abs(first[0].value - second[0].value) <= 0.5000001 * 10.0 ** -max(second[0].places, 2)


def _said_once(pairs: list[Pair]) -> list[Pair]:
    """A sentence about a stage is no second answer to it, where it has a plain one."""
    wordy = [len(label.split()) >= _A_SENTENCE and not label[0].isdigit() for label, _ in pairs]
    if not any(wordy):
        return pairs
    both = list(zip(pairs, wordy, strict=True))
    plain = {stage_named(label) for (label, text), long in both if text and not long} - {None}
    return [
        ("", f"{label} {text.lstrip(DASH)}")
        if long and stage_named(label) in plain
        else (label, text)
        for (label, text), long in both
    ]


def _explained(pairs: list[Pair]) -> list[Pair]:
    """In "slope: each hour adds 0.9 points", a slope that was given before is only explained."""
    given: dict[str | None, str] = {}
    kept = []
    for label, text in pairs:
        stage = stage_named(label) if text else None
        answer = given.setdefault(stage, text)
        if stage and answer != text and _is_about(answer, text):
            label, text = "", f"{label}: {text}"
        kept.append((label, text))
    return kept


def _is_about(answer: str, text: str) -> bool:
    """Whether it is a sentence with no number of its own, but for a unit step or x = 0."""
    figures = re.findall(_FIGURE, answer)
    if not figures or len(text.split()) < _A_SENTENCE or _is_value(text.lstrip(DASH)):
        return False
    return {*re.findall(_FIGURE, text)} <= {figures[-1], "0", "1"}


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
        if not label.startswith(WEAK)
    )
    return [
        ("", f"{label[1:]}  {text}")
        if proper and label.startswith(WEAK)
        else (label.lstrip(WEAK), text)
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
