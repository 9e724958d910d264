"""Answers that belong to tests and intervals: "(a, b)", "m ± e", "p < 0.001" and "±2.306"."""

import re
from collections.abc import Iterator, Mapping
from fractions import Fraction
from typing import NamedTuple

from grader.parsing.asides import without_asides
from grader.parsing.numbers import LONGEST, Percent, read_number, tidy
from grader.parsing.reading import Reading, Readings, Unreadable
from grader.regression.stage_set import StageSet

# A looser bound says too little of a p-value to be its answer.
LOOSEST_BOUND = 0.001

_PLUS_OR_MINUS = r"±|∓|\+ ?(?:/|or) ?-|\+-|\\pm|plus or minus"
_CALLED = re.compile(r"^(?:the )?(?:[cp]\.?i\.?|(?:confidence |prediction )?interval)(?: is)? ?")
_BRACKETED = re.compile(r"[(\[\]{](?P<inside>.*)[)\]\[}](?P<units>[^\d()\[\]]*)")
_NAME = r"[^\W\d][^<>≤=]{0,30}"
_BETWEEN = re.compile(rf"(?P<low>[^<≤]+)(?:<=?|≤) ?{_NAME}(?:<=?|≤)(?P<high>[^<≤]+)")
_IN_WORDS = re.compile(r"(?:from |between )?(?P<low>.+?) (?:to|and) (?P<high>.+)")
_BOUND = re.compile(
    r"(?:p(?:[ -]?val(?:ue)?)? ?)?(?:is |[=:] ?)?(?:<[=<]?|≤|(?:less|smaller) than|below|under)(.*)"
)
# The "P(T > 2.3)" that names a p-value, and the "< 0.05" or the stars that judge it.
_TAIL_AREA = re.compile(r"(?<![a-z])pr? ?\((?=[^=]*[<>≤≥])(?:[^()]|\([^()]*\))*\)")
_VERDICT = re.compile(
    r"(?<=\d)(?: ?[<>≤≥]=? ?(?:(?:α|alpha)(?: ?= ?[\d.,]+)?|0?[.,](?:05|10?|0?01))| ?\*{1,3})$"
)
# Smaller than any number that is read, and than any probability that is told from 0.
_NEXT_TO_NOTHING = re.compile(r"\d(?:[.,]\d+)?e-0*(?:4[1-9]|[5-9]\d|\d{3})")


class Interval(NamedTuple):
    low: Readings
    high: Readings


def read_interval(text: str, percent: Percent = None) -> Interval | None:
    """The two ends of an interval, or None if the text is not plainly one."""
    if len(text) > LONGEST:
        return None
    text = without_asides(tidy(text)).rstrip(". ")
    # In "5 ± 1.338 = (3.662, 6.338)", the result is the last link.
    text = re.split(r"(?<![<>])=|[≈:→⇒]|->", text)[-1].strip()
    text = _CALLED.sub("", text)
    if (found := _BRACKETED.fullmatch(text)) and _is_balanced(found["inside"]):
        text = found["inside"].strip()
    parts = re.split(_PLUS_OR_MINUS, text)
    if len(parts) == 2:
        centre, margin = (read_number(part.strip(), percent) for part in parts)
        if isinstance(centre, Unreadable) or isinstance(margin, Unreadable):
            return None
        return _around(centre, margin)
    for texts in _ways_to_part(text, percent, bracketed=bool(found)):
        low, high = (read_number(part.strip(), percent) for part in texts)
        if not isinstance(low, Unreadable) and not isinstance(high, Unreadable):
            backwards = min(each.value for each in low) > max(each.value for each in high)
            return Interval(high, low) if backwards else Interval(low, high)
    return None


def with_both_ends(answers: Mapping[str, str], stages: StageSet) -> dict[str, str]:
    """The answers, in which a whole interval also stands for its other end if that has none."""
    filled = dict(answers)
    for name, text in answers.items():
        ends = stages[name].end_of if name in stages else None
        if ends and read_interval(text, "unit"):
            filled |= {end: text for end in ends if not filled.get(end, "").strip()}
    return filled


def read_probability(text: str) -> Readings | Unreadable:
    """A probability, or a bound on a very small one."""
    if len(text) > LONGEST:
        return Unreadable("too_long")
    tidied = _VERDICT.sub("", without_asides(_TAIL_AREA.sub("p", tidy(text))))
    bound = _BOUND.fullmatch(tidied)
    if _NEXT_TO_NOTHING.fullmatch(re.split("[=≈<]", tidied)[-1].strip()):
        return read_number("0")
    if bound is None:
        in_a_range = re.search(r"\d.*[<≤]|[>≥] ?[\d.,]", tidied)
        return Unreadable("loose_bound") if in_a_range else read_number(tidied, "share")
    readings = read_number(bound[1].strip(), "share")
    if isinstance(readings, Unreadable):
        return readings
    limit = readings[0]
    if not 0 <= limit.value <= LOOSEST_BOUND:
        return Unreadable("loose_bound")
    # Whoever writes "p < 0.000" has seen 0.000 printed.
    return (Reading(limit.value, limit.places, limit.source, is_bound=limit.value > 0),)


def read_size(text: str) -> Readings | Unreadable:
    """A critical value, which may be typed with either sign, or with both."""
    both = read_interval(re.sub(r"(?<=\d) or ", " and ", text))
    if both and both.low[0].value == -both.high[0].value:
        return both.high
    readings = read_number(re.sub(_PLUS_OR_MINUS, "", text, count=1).strip())
    if isinstance(readings, Unreadable):
        return readings
    return tuple(each.negated() if each.value < 0 else each for each in readings)


def _is_balanced(text: str) -> bool:
    """Whether no bracket closes before it has opened, as one does within "(1/2), (3/4)"."""
    return re.match(r"[^(]*\)", text) is None


def _ways_to_part(text: str, percent: Percent, *, bracketed: bool) -> Iterator[tuple[str, str]]:
    for pattern in (_BETWEEN, _IN_WORDS):
        if found := pattern.fullmatch(text):
            yield found["low"], found["high"]
    # A comma with no space after it may be a decimal mark, unless a sign follows it.
    for separator in (";", r", | ,|,(?=[-+])"):
        if len(parts := re.split(separator, text)) == 2:
            yield parts[0], parts[1]
    # With the larger number first, a dash is a subtraction that is still to be done.
    if len(parts := re.split(r"(?<=\d) ?- ?", text)) == 2:
        first, second = (read_number(part, percent) for part in parts)
        if (
            isinstance(first, tuple)
            and isinstance(second, tuple)
            and first[0].value < second[0].value
        ):
            yield parts[0], parts[1]
    pieces = text.split(",")
    if len(pieces) == 2 and (bracketed or isinstance(read_number(text, percent), Unreadable)):
        yield pieces[0], pieces[1]
    if len(pieces) == 4 and bracketed:
        yield ",".join(pieces[:2]), ",".join(pieces[2:])


def _around(centre: Readings, margin: Readings) -> Interval:
    """Where a comma could be either mark, it is taken as the same one in both numbers."""
    count = max(len(centre), len(margin))
    pairs = [(centre[at % len(centre)], margin[at % len(margin)]) for at in range(count)]

    def end(middle: Reading, half: Reading, way: int) -> Reading:
        exact = middle.exact + way * abs(half.exact)
        typed = [each.places for each in (middle, half) if each.places is not None]
        return Reading(float(exact), max(typed, default=None), Fraction(exact))

    low, high = (tuple(end(middle, half, way) for middle, half in pairs) for way in (-1, 1))
    return Interval(low, high)
