"""One typed line, cut into labels and answers."""

import re
from collections.abc import Iterator
from functools import cache

from grader.marking.equation import read_equation
from grader.marking.labels import Labels
from grader.marking.reading import Unreadable
from grader.marking.scheme import Scheme
from grader.marking.typed import read_number
from grader.regression.stages import STAGES

Pair = tuple[str, str]

# Stands before an answer in place of a dash that may be a minus, until the whole text shows which.
DASH = "\0"
LONGEST_LINE = 2000
CODE = r"(?:sheet[ _-]?)?code"
ID = (
    r"(?:student|user|sis|canvas)[ _-]?(?:id|number|no\.?|#)|id(?: number| no\.?)?|sid|student"
    r"|e-?mail(?: address)?|user ?name|login|net ?id"
)
NAME = r"(?:(?:student|full|my|first|last|given|family)[ _-]?|sur)?name"
IDENTITY = re.compile(rf"{CODE}|{ID}|{NAME}", re.I)

_DASHES = "-−–—"
_NUMBER = rf"[{_DASHES}+]?\d+(?:[.,]\d+)?"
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
NUMBERED = re.compile(
    r"(?:(?:q|question|answer|no\.|#) ?(?P<a>\d{1,2}(?:\.\d{1,2})?)(?!\.?\d)[.):]?"
    r"|\(?(?P<b>\d{1,2}(?:\.\d{1,2})?)(?:\.?\)[.:]?|\.?:(?!\d\d\b)|\.(?=\s|$)| ?=)"
    rf"|(?P<c>\d{{1,2}}(?:\.\d{{1,2}})?)(?= [{_DASHES}] | [A-H]$| [^\W\d].*\d))\s*",
    re.I,
)
_SEPARATOR = re.compile(r":- |:=|[-=]{1,2}>|[=:≈~→⇒＝：]|\b(?:is|equals|was)\b")
_WORD = r"[^\W\d][\w\u0300-\u036f'’^-]{0,30}"
_LABEL = rf"(?:\d{{1,2}}\.)?{_WORD}(?: {_WORD}){{0,7}}(?: ?[({{_]+|[)}}])?"
_LABEL_AHEAD = re.compile(
    rf"(?!(?:x|or|is)\b(?! ?(?:bar|mean|[\u0304\u0305])))[\"']?{_LABEL}\)?[\"']? *"
)
_GAP = re.compile(r"(?:[,;|&]|\.(?= )| and(?= ))(?: and(?= ))? *| +")
_JOINS_NUMBERS = re.compile(r"(?:per|to|and|over|times|by|plus|minus|out|in|sqrt|not)\b", re.I)
_SPACED = re.compile(r" *[,;] *\"?| +")
_IDENTITY_FIRST = re.compile(rf"({IDENTITY.pattern})(?: ?[:=,;]| is\b| [{_DASHES}] | |$)(.*)", re.I)


@cache
def _any_stage() -> Labels:
    return Labels([Scheme(ask=STAGES)])


def names_a_stage(label: str) -> bool:
    """Whether the words alone could be a label on some sheet."""
    return stage_named(label) is not None


def stage_named(label: str) -> str | None:
    """A lone letter other than r names nothing here: it may as well be an option."""
    words = label[:200].lstrip("0123456789.) ")
    if len(words) < 2 or not words[0].isalpha():
        return "r" if words == "r" else None
    place = _any_stage().places((words,))[0]
    return None if isinstance(place, str) else place[1]


def is_number(text: str) -> bool:
    return bool(VALUE.match(text)) and not isinstance(read_number(text, "unit"), Unreadable)


def pairs_on(line: str) -> list[Pair]:
    """A label with no answer has the text "", and a piece with no label has the label ""."""
    if len(line) > LONGEST_LINE:
        label, *text = re.split("[=:]", line, maxsplit=1)
        return [(label.strip(), text[0].strip()) if text and len(label) < 200 else ("", line)]
    return [_pair(piece) for piece in _pieces(line)]


def _pieces(line: str) -> Iterator[str]:
    start = 0
    for gap in _GAP.finditer(line):
        before, after = line[start : gap.start()], line[gap.end() :]
        closed = before.count("(") <= before.count(")")
        if closed and len(before) < 300 and _starts_another(before, gap[0], after[:300]):
            yield before
            start = gap.end()
    yield line[start:]


def _starts_another(before: str, gap: str, after: str) -> bool:
    if not re.search(r"[\d=:A-H]", before) or not all(pair := _pair(before)):
        return False
    label, text = pair
    if (this := NUMBERED.match(before)) and (following := NUMBERED.match(after)):
        place, next_place = (int(number_of(n).rpartition(".")[2]) for n in (this, following))
        if next_place == place + 1 and (gap != " " or _is_whole(text)):
            return True
    if (who := IDENTITY.match(after)) and after[who.end() :].lstrip().startswith((":", "=")):
        return not IDENTITY.fullmatch(f"{before.split()[-1]} {who[0]}")
    masked = _masked(after)
    ahead = _LABEL_AHEAD.match(masked)
    if ahead is None or POINT.match(after):
        return False
    rest = masked[ahead.end() :]
    if _SEPARATOR.match(rest) or _SEPARATOR.search(ahead[0]):
        return gap != " " or (_is_whole(text) and not IDENTITY.fullmatch(label))
    spaced = ahead[0].endswith(" ") and VALUE.match(rest) and not _JOINS_NUMBERS.match(after)
    return bool(spaced) and _is_whole(text) and names_a_stage(ahead[0].strip())


def _is_whole(text: str) -> bool:
    """Whether an answer could end here, as against being in the middle of its working."""
    last = _SEPARATOR.split(text.lstrip(DASH))[-1].strip()
    if re.fullmatch("[A-H]", last) or (re.search(r"[\d)%]$", last) and is_number(last)):
        return True
    is_line = re.search(r"\d ?\*?x(?:$| ?[-−+].*\d$)", last)
    return bool(is_line) and not isinstance(read_equation(last, Scheme()), Unreadable)


def number_of(numbered: re.Match[str]) -> str:
    return numbered["a"] or numbered["b"] or numbered["c"]


def _masked(text: str) -> str:
    """The text with each point blanked out as letters, so that its "=" and digits cut nothing."""
    return POINT.sub(lambda point: "_" * len(point[0]), text)


def _pair(piece: str) -> Pair:
    piece = piece.strip().rstrip(",;")
    if who := _IDENTITY_FIRST.fullmatch(piece):
        spaced = piece[who.end(1) : who.start(2)] == " "
        if not spaced or not (_SEPARATOR.search(who[2]) or " " in who[2]):
            return who[1], who[2].strip()
    numbered = NUMBERED.match(piece)
    if numbered is None:
        return _named(piece)
    number, rest = number_of(numbered), piece[numbered.end() :].lstrip("=: ")
    if not rest or VALUE.match(rest) or LETTER.match(rest):
        return number, rest if "=" in numbered[0] else undecided(rest)
    if re.match(f"[{_DASHES}] ", rest):
        rest = rest[2:]
    label, text = _named(rest)
    if label or names_a_stage(rest):
        return f"{number}. {label or rest}", text if label else ""
    return number, rest


def _named(piece: str) -> Pair:
    # "a)" counts off a list here: it is not the coefficient a.
    if lettered := re.match(r"\(?[a-h][).] +", piece):
        label, text = _named(piece[lettered.end() :][:300].replace(") ", ")\u00a0"))
        return (label, text.replace("\u00a0", " ")) if label else ("", piece)
    if LETTER.match(piece) or (VALUE.match(piece) and not re.match(r"\d{1,2}[._][^\W\d]", piece)):
        return "", piece
    masked = _masked(piece)
    cut = _SEPARATOR.search(masked, 0, 300)
    if cut and cut[0].isalpha() and not VALUE.match(masked[cut.end() :].lstrip(" :=")):
        cut = re.compile("[=:≈]").search(masked, 0, 300)
    # In "slope 9/10 = 0.9" the answer has begun before the first sign.
    for gap in _SPACED.finditer(masked, 0, cut.start() if cut else 300):
        label, rest = piece[: gap.start()], piece[gap.end() :]
        if VALUE.match(masked, gap.end()) or re.fullmatch(f"(?:[{_DASHES}] )?[A-H]", rest):
            arithmetic = re.search(r"[+*/×]$", label)
            if not arithmetic and (cut is None or ("=" in cut[0] and names_a_stage(label))):
                return _tidied(label, undecided(rest))
            break
    if cut is None or not cut.start():
        return "", piece
    label, text = piece[: cut.start()], piece[cut.end() :].lstrip(" =:")
    return _tidied(label, DASH + text if cut[0] == ":- " and text else text)


def undecided(text: str) -> str:
    """Marks a dash that stands apart from the number, as in "slope - 1.1"."""
    return re.sub(f"^[{_DASHES}] +(?=.)", DASH, text)


def _tidied(label: str, text: str) -> Pair:
    label, text = label.strip(" \"'"), text.strip(' "')
    # In "7.6 when x = 7" the last number is not the answer.
    point = POINT.search(text)
    if point and re.fullmatch(r"[^\W\d]*\.?", text[point.end() :].strip()):
        answer = text[: point.start()]
        if answer.endswith(" ") and is_number(answer.strip()):
            return f"{label} {point[0]}", answer.strip(" ,")
    return label, text
