"""Marking a choice stage by the letter of its option."""

import re
from string import ascii_lowercase

from grader.marking.results import Cause, StageMark
from grader.marking.scheme import Credit
from grader.marking.typed import LONGEST, tidy
from grader.regression.problem import Option

# "b", "(B)", "option b", or "B) ..." with the option's wording after it.
_LETTER = re.compile(r"(?:option |answer |choice )?[(\[]?([a-z])(?:[)\].:](?: .*)?| - .*)?")
_SECOND_LETTER = re.compile(r"\W* ?(?:or|and|,) ?[(\[]?[a-z]\W*")


def read_choice(text: str, count: int) -> int | None:
    """The place, from 0, of the one option among `count` that the text names."""
    text = tidy(text[: 3 * LONGEST])
    found = _LETTER.fullmatch(text)
    if found is None or _SECOND_LETTER.fullmatch(text, found.end(1)):
        return None
    place = ascii_lowercase.index(found[1])
    return place if place < count else None


def mark_choice(stage: str, text: str, options: tuple[Option, ...], credit: Credit) -> StageMark:
    place = read_choice(text, len(options))
    if place is None:
        return StageMark(text, "unreadable", unreadable="not_an_option")
    mistake = options[place].mistake
    if mistake is None:
        return StageMark(text, "correct", 1.0, option=place)
    causes = (Cause(mistake, (stage,)),)
    return StageMark(text, "mistake", credit.for_mistake(mistake), causes=causes, option=place)
