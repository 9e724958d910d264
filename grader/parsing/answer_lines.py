"""One typed line, cut into labels and answers."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from grader.parsing.asides import LEVEL
from grader.parsing.equation import read_equation
from grader.parsing.labels import LETTERED_PART, Labels
from grader.parsing.numbers import read_number
from grader.parsing.reading import Unreadable
from grader.parsing.vocabulary import Vocabulary, label_words, spellings_of
from grader.regression.stages import built_in_stages

LONGEST_LINE = 2000
# How far into a piece of a line we look for its label. It also bounds the work on each piece.
_LONGEST_LABEL = 300

# The labels of the lines that say whose answers these are.
CODE = r"(?:sheet[ _-]?)?code"
ID = (
    r"(?:student|user|sis|canvas)[ _-]?(?:id|number|no\.?|#)|id(?: number| no\.?)?|sid|student"
    r"|e-?mail(?: address)?|user ?name|login|net ?id"
)
NAME = r"(?:(?:student|full|my|first|last|given|family)[ _-]?|sur)?name"
ID_CHECK = r"id check"
IDENTITY = re.compile(rf"{CODE}|{ID_CHECK}|{ID}|{NAME}", re.I)

_DASHES = "-−–—"
_NUMBER = rf"[{_DASHES}+]?\d+(?:[.,]\d+)?"
# How a number begins, and how an option's letter does.
VALUE = re.compile(
    rf"(?:(?:about|approx\w*\.?|roughly|minus|negative) )?[{_DASHES}+(≈~$€£ ]{{0,6}}"
    r"(?:[.,]?\d|[√¼½¾]|sqrt|\\[(\[dfs])",
    re.I,
)
LETTER = re.compile(r"\(?[A-Ha-h][).]?$|\(?[A-H][).] ")
# The x that a prediction or a residual is for: part of the label, though it may hold an "=".
POINT = re.compile(
    rf"(?:(?:\b(?:at|when|for|if)|@) ?\(?(?:[^\W\d]\w{{0,20}} ?(?:=|is) ?)?"
    rf"|\([^\W\d]\w{{0,20}} ?= ?|(?<=\w)\()(?P<x>{_NUMBER})(?![.,]?\d)(?:, {_NUMBER}(?=\)))?\)?",
    re.I,
)
# A question's number at the start of a line: "Q3", "3)" or, before words, a bare "3".
NUMBERED = re.compile(
    r"(?:(?:q|question|answer|no\.|#) ?(?P<worded>\d{1,2}(?:\.\d{1,2})?)(?!\.?\d)[.):]?"
    r"|\(?(?P<punctuated>\d{1,2}(?:\.\d{1,2})?)(?:\.?\)[.:]?|\.?:(?!\d\d\b)|\.(?=\s|$)| ?=)"
    rf"|(?P<bare>\d{{1,2}}(?:\.\d{{1,2}})?)(?= [{_DASHES}] | [A-H]$| [^\W\d].*\d))\s*",
    re.I,
)
# A problem's number and a letter for its question, before an answer: "1a)", "1(a)" or "1a:".
_LETTERED = re.compile(
    rf"(?:[Qq] ?)?(?:{LETTERED_PART.pattern}[.:]?|(?P<open>\d{{1,2}}[a-h])[.:] )\s*(?=\S)"
)
_SEPARATOR = re.compile(r":- |:=|[-=]{1,2}>|[=:≈~→⇒＝：]|\b(?:is|equals|was)\b")
_WORD = r"[^\W\d][\w\u0300-\u036f'’^-]{0,30}"
_LABEL = rf"(?:\d{{1,2}}\.)?{_WORD}(?: {_WORD}){{0,7}}(?: ?[({{_]+|[)}}])?"
_LABEL_AHEAD = re.compile(
    rf"(?!(?:x|or|is)\b(?! ?(?:bar|mean|[\u0304\u0305])))[\"']?{_LABEL}\)?[\"']? *"
)
_GAP = re.compile(r"(?:[,;|&]|\.(?= )| and(?= ))(?: and(?= ))? *| +")
_JOINS_NUMBERS = re.compile(r"(?:per|to|and|over|times|by|plus|minus|out|in|sqrt|not)\b", re.I)
# These carry on the working of the answer before them, as in "0.9 squared = 0.81".
_CARRIES_ON = re.compile(
    r"(?:because|since|using|squared(?! [^\W\d])|times|plus|minus|over|divided|multiplied)\b", re.I
)
_SPACED = re.compile(r" *[,;] *\"?| +")
_IDENTITY_FIRST = re.compile(rf"({IDENTITY.pattern})(?: ?[:=,;]| is\b| [{_DASHES}] | |$)(.*)", re.I)
_QUANTITY = re.compile(
    r"\b(?:mean|average|sum|total|sd|deviation|predicted|answer|ans|value|result)\b|[\u0300-\u036f]",
    re.I,
)
# The < of "p < 0.001" also ends the label.
_BOUND_ON_P = re.compile(r"\b(p(?:[ _-]?val(?:ue)?)?) ?(?=[<≤])", re.I)
_COUNTED_OFF = re.compile(r"\(?[a-h][).] +")
_LOOSE_DASH = re.compile(f"[{_DASHES}] +(?=.)")


class AnswerPiece(NamedTuple):
    """A label and the answer typed after it. Either may be empty."""

    label: str = ""
    text: str = ""
    # A dash stood apart before the text, as in "slope - 1.1". It may be a minus or punctuation.
    after_dash: bool = False
    # The label is a number alone, as in "1 2", so this could as well be a row of the data.
    may_be_data: bool = False
    # The line is one answer to a question of the author's own, and is kept as it was typed.
    verbatim: bool = False

    def text_with_either_sign(self) -> str:
        """The text, as two answers where its sign is in doubt, so that neither is marked."""
        if self.after_dash and re.match(r"[\d.√(]|sqrt", self.text):
            return f"{self.text} or -{self.text}"
        return self.text


def answer_after(label: str, text: str) -> AnswerPiece:
    """The piece for text that follows its label with no "=" between them."""
    if dash := _LOOSE_DASH.match(text):
        return AnswerPiece(label, text[dash.end() :], after_dash=True)
    return AnswerPiece(label, text)


@cache
def _any_stage() -> Labels:
    return Labels([Vocabulary(ask=built_in_stages().askable)])


@cache
def _stage_spellings() -> frozenset[str]:
    return frozenset(spellings_of(Vocabulary(ask=built_in_stages().askable), {})) | {"y", "yhat"}


def spells_a_stage(label: str) -> bool:
    """Whether the label is a built-in stage's own name, and does not merely mention one."""
    return "".join(label_words(label)) in _stage_spellings()


def names_a_stage(label: str) -> bool:
    """Whether the words alone could be a label on some sheet."""
    return stage_named(label) is not None


def stage_named(label: str) -> str | None:
    """The built-in stage that a label names or mentions, if any.

    A lone letter other than r names nothing here: it may as well be an option.
    """
    words = LETTERED_PART.sub("", label[:200], 1).lstrip("0123456789.) ")
    if len(words) < 2 or not words[0].isalpha():
        return "r" if words == "r" else None
    place = _any_stage().places((words,))[0]
    return None if isinstance(place, str) else place[1]


def is_number(text: str) -> bool:
    """Whether the text is one number, with or without units."""
    return bool(VALUE.match(text)) and not isinstance(read_number(text, "unit"), Unreadable)


def pieces_on(line: str) -> list[AnswerPiece]:
    """The labels and answers on one line, of which there is always at least one."""
    if len(line) > LONGEST_LINE:
        label, *text = re.split("[=:]", line, maxsplit=1)
        if text and len(label) < _LONGEST_LABEL:
            return [AnswerPiece(label.strip(), text[0].strip())]
        return [AnswerPiece(text=line)]
    line = _BOUND_ON_P.sub(r"\1 = ", LEVEL.sub("", line))
    return [_read_piece(part) for part in _split_between_answers(line)]


def question_number(numbered: re.Match[str]) -> str:
    """The number in a match of `NUMBERED`."""
    return numbered["worded"] or numbered["punctuated"] or numbered["bare"]


def _split_between_answers(line: str) -> Iterator[str]:
    start = 0
    for gap in _GAP.finditer(line):
        if gap.start() - start >= _LONGEST_LABEL:
            break
        before, after = line[start : gap.start()], line[gap.end() : gap.end() + _LONGEST_LABEL]
        closed = before.count("(") <= before.count(")")
        if closed and _starts_another(before, gap[0], after):
            yield before
            start = gap.end()
    yield line[start:]


def _starts_another(before: str, gap: str, after: str) -> bool:
    """Whether one labelled answer ends at this gap, and another begins."""
    if not re.search(r"[\d=:A-H]", before):
        return False
    piece = _read_piece(before)
    if not (piece.label and piece.text):
        return False
    if (this := NUMBERED.match(before)) and (following := NUMBERED.match(after)):
        place, next_place = (int(question_number(n).rpartition(".")[2]) for n in (this, following))
        if next_place == place + 1 and (gap != " " or _is_complete(piece.text)):
            return True
    if _LETTERED.match(before) and (_LETTERED.match(after) or _COUNTED_OFF.match(after)):
        return True
    if (who := IDENTITY.match(after)) and after[who.end() :].lstrip().startswith((":", "=")):
        return not IDENTITY.fullmatch(f"{before.split()[-1]} {who[0]}")
    masked = _without_points(after)
    ahead = _LABEL_AHEAD.match(masked)
    if ahead is None or POINT.match(after) or _CARRIES_ON.match(after):
        return False
    rest = masked[ahead.end() :]
    if _SEPARATOR.match(rest) or _SEPARATOR.search(ahead[0]):
        return gap != " " or (_is_complete(piece.text) and not IDENTITY.fullmatch(piece.label))
    spaced = ahead[0].endswith(" ") and VALUE.match(rest) and not _JOINS_NUMBERS.match(after)
    return bool(spaced) and _is_complete(piece.text) and names_a_stage(ahead[0].strip())


def _is_complete(text: str) -> bool:
    """Whether an answer could end here, as against being in the middle of its working."""
    last = _SEPARATOR.split(text)[-1].strip()
    if re.fullmatch("[A-H]", last) or (re.search(r"[\d)%]$", last) and is_number(last)):
        return True
    is_line = re.search(r"\d ?\*?x ?[-−+]" if last[-1:].isdigit() else r"\d ?\*?x$", last)
    return bool(is_line) and not isinstance(read_equation(last, Vocabulary()), Unreadable)


def _without_points(text: str) -> str:
    """The text with each point blanked out as letters, so that its "=" and digits cut nothing."""
    return POINT.sub(lambda point: "_" * len(point[0]), text)


def _read_piece(typed: str) -> AnswerPiece:
    """One answer, whose label may be a word for who wrote it, a question's number, or a name."""
    typed = typed.strip().rstrip(",;")
    if who := _IDENTITY_FIRST.fullmatch(typed):
        label, text = who.groups()
        spaced = typed[who.end(1) : who.start(2)] == " "
        if not spaced or not (_SEPARATOR.search(text) or " " in text):
            return AnswerPiece(label, text.strip())
    if numbered := _LETTERED.match(typed):
        number = f"{numbered['open'] or numbered['problem'] + numbered['letter']})"
    elif numbered := NUMBERED.match(typed):
        number = question_number(numbered)
    else:
        return _read_named(typed)
    rest = typed[numbered.end() :].lstrip("=: ")
    if not rest or VALUE.match(rest) or LETTER.match(rest):
        return AnswerPiece(number, rest) if "=" in numbered[0] else answer_after(number, rest)
    if re.match(f"[{_DASHES}] ", rest):
        rest = rest[2:]
    named = _read_named(rest)
    if named.text and _is_only_a_phrase(named.label, rest):
        return AnswerPiece(number, rest)
    if named.label:
        return named._replace(label=f"{number}. {named.label}")
    return AnswerPiece(f"{number}. {rest}") if names_a_stage(rest) else AnswerPiece(number, rest)


def _is_only_a_phrase(words: str, typed: str) -> bool:
    """Whether words between a question's number and a value are part of the answer.

    They are dropped as a label only if they name a quantity, or punctuation sets them apart. In
    any language, others may be saying "goes down by".
    """
    runs_on = words[-1:].isalpha() and re.match(
        r" +(?![ =:≈~→⇒＝：]|[-=]{1,2}>)", typed[len(words) :]
    )
    if not runs_on or len(words) == 1 or names_a_stage(words) or _QUANTITY.search(words):
        return False
    return not _SEPARATOR.match(typed[len(words) :].lstrip()) and not LETTER.fullmatch(typed[-1])


def _read_named(typed: str) -> AnswerPiece:
    """One answer whose label, if it has one, is in words."""
    unlabelled = AnswerPiece(text=typed)
    # "a)" counts off a list here: it is not the coefficient a.
    if lettered := _COUNTED_OFF.match(typed):
        rest = typed[lettered.end() :]
        piece = unlabelled if LETTER.match(rest.upper()) else _read_named(rest)
        return piece if piece.label else unlabelled
    if LETTER.match(typed) or (VALUE.match(typed) and not re.match(r"\d{1,2}[._][^\W\d]", typed)):
        return unlabelled
    masked = _without_points(typed)
    cut = _SEPARATOR.search(masked, 0, _LONGEST_LABEL)
    if cut and cut[0].isalpha() and not VALUE.match(masked[cut.end() :].lstrip(" :=")):
        cut = re.compile("[=:≈]").search(masked, 0, _LONGEST_LABEL)
    # In "slope 9/10 = 0.9" the answer has begun before the first sign.
    for gap in _SPACED.finditer(masked, 0, cut.start() if cut else _LONGEST_LABEL):
        label, rest = typed[: gap.start()], typed[gap.end() :]
        if VALUE.match(masked, gap.end()) or re.fullmatch(f"(?:[{_DASHES}] )?[A-H]", rest):
            arithmetic = label.endswith(("+", "*", "/", "×"))
            if not arithmetic and (cut is None or ("=" in cut[0] and names_a_stage(label))):
                return _tidied(answer_after(label, rest))
            break
    if cut is None or not cut.start():
        return unlabelled
    label, text = typed[: cut.start()], typed[cut.end() :].lstrip(" =:")
    return _tidied(AnswerPiece(label, text, after_dash=cut[0] == ":- " and bool(text)))


def _tidied(piece: AnswerPiece) -> AnswerPiece:
    """The piece with no quotation marks, and with any point moved into its label."""
    label, text = piece.label.strip(" \"'"), piece.text.strip(' "')
    # In "7.6 when x = 7" the last number is not the answer.
    point = POINT.search(text)
    if point and re.fullmatch(r"[^\W\d]*\.?", text[point.end() :].strip()):
        answer = text[: point.start()]
        if answer.endswith(" ") and is_number(answer.strip()):
            label, text = f"{label} {point[0]}", answer.strip(" ,")
    return piece._replace(label=label, text=text)
