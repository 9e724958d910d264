"""Answers that no label placed: which of them can still be marked, and which are no answers."""

import re
from collections.abc import Iterator, Sequence
from fractions import Fraction

from msgspec.structs import replace

from grader.files.answer_lines import is_number, stage_named
from grader.files.documents import PICTURE
from grader.marking.equation import read_equation
from grader.marking.labels import Labels, Stray
from grader.marking.reading import Readings, Unreadable
from grader.marking.scheme import Scheme
from grader.marking.sheet import mark_work, total
from grader.regression.stages import EQUATION
from grader.workflows.attempts import Attempt

_LETTER = re.compile(r"(?<![^\W\d_])[ab](?![^\W\d_])", re.I)
_CONVENTIONS = {"a": "intercept", "b": "slope"}, {"a": "slope", "b": "intercept"}
_TWO_TERMS = re.compile(r"\D*\d[^-+−–]*[-+−–]\D*\d")
_COUNTED_OFF = re.compile(r"^\(?[a-z][).] +")
# What stands at the head of a page, and the data copied out.
_PARTICULARS = re.compile(
    r"(?:due )?date|due|course|class|section|group|period|module|term|semester|year|room|page"
    r"|instructor|teacher|professor|tutor|title|assignment|homework|hw|n|sample size",
    re.I,
)
_DATA_ROW = re.compile(r"[xy] (?:[-−]?[\d.]+[,; ]+){2}", re.I)
_NO_QUANTITY = re.compile(
    r"(?i:\b(?:homework|hw|assignment|question|problem|exercise|chapter|section|week|page|lab)"
    r" ?#?\d{1,2}|\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.? [\d, ]*\d{4})"
    r"(?![.,/]?\d)|\b[A-Z]{4,5} ?\d{3,4}(?![.,/]?\d)|\b\d+[-/.]\d+[-/.]\d+\b"
)
_COULD_BE_AN_ANSWER = re.compile(rf"\d|^\W*\w\W*$|{re.escape(PICTURE)}")


def could_be_an_answer(stray: Stray) -> bool:
    """A date, a course's number or a remark is no reason to hold back a mark."""
    line = f"{stray.label} {stray.text}"
    if is_aside(stray) or not _COULD_BE_AN_ANSWER.search(stray.text):
        return False
    return not _NO_QUANTITY.search(line) or bool(re.search(r"\d", _NO_QUANTITY.sub("", line)))


def is_aside(stray: Stray) -> bool:
    """Whether its label shows it to be working, data or a detail of the course."""
    if stray.reason == "not_asked":
        return stage_named(stray.label) != EQUATION  # a line holds its two coefficients
    if _PARTICULARS.fullmatch(stray.label):
        return True
    return bool(_DATA_ROW.match(f"{stray.label} {stray.text}".lstrip()))


class Strays:
    """Fills the blanks of an attempt from its strays. An answer with a label is never changed."""

    def __init__(self, schemes: Sequence[Scheme], labels: Labels) -> None:
        self._schemes = schemes
        self._labels = labels
        self._lines = Labels([replace(scheme, ask=(EQUATION,)) for scheme in schemes])

    def place(self, attempt: Attempt) -> None:
        if attempt.strays and any(self._blanks(attempt)):
            self._by_either_convention(attempt)
            self._from_the_line(attempt)
            self._in_order(attempt)

    def _blanks(self, attempt: Attempt) -> Iterator[str]:
        for scheme, answers in zip(self._schemes, attempt.answers, strict=True):
            yield from (stage for stage in scheme.ask if stage not in answers)

    def _by_either_convention(self, attempt: Attempt) -> None:
        """Books write both a + bx and ax + b, so the values have to say which was meant."""
        lettered = [stray for stray in attempt.strays if stray.reason == "ambiguous"]
        if len(lettered) < 2:
            return
        readings = [
            self._labels.place([(_spelt_out(s.label, names), s.text) for s in lettered]).answers
            for names in _CONVENTIONS
        ]
        for at, answers in enumerate(attempt.answers):
            ways = [each[at] | answers for each in readings if len(each[at]) == 2]
            sheet = self._schemes[at : at + 1], attempt.sheet.problems[at : at + 1]
            scores = [total(mark_work(sheet[0], (sheet[1], [way]))) for way in ways]
            if len(set(scores)) == 2:
                answers.update(ways[scores.index(max(scores))])
                used = readings[0][at].values()
                attempt.strays = [
                    s for s in attempt.strays if s not in lettered or s.text not in used
                ]

    def _from_the_line(self, attempt: Attempt) -> None:
        """The line, written out whole, gives its slope and its intercept."""
        lines = [each[:2] for each in attempt.strays if _TWO_TERMS.match(each.text)]
        placed = self._lines.place(lines).answers
        for scheme, answers, found in zip(self._schemes, attempt.answers, placed, strict=True):
            line = read_equation(found.get(EQUATION, ""), scheme)
            if isinstance(line, Unreadable) or line.keys().isdisjoint(scheme.ask):
                continue
            for stage, readings in line.items():
                if stage in scheme.ask and (text := _as_typed(readings)):
                    answers.setdefault(stage, text)
            if all(stage in answers for stage in line if stage in scheme.ask):
                attempt.strays = [s for s in attempt.strays if s.text != found[EQUATION]]

    def _in_order(self, attempt: Attempt) -> None:
        """A number for each question, with no labels. Only full marks prove the order."""
        if any(attempt.answers):
            return
        bare = (_COUNTED_OFF.sub("", text) for label, text, _ in attempt.strays if not label)
        numbers = list(filter(is_number, bare))
        if len(numbers) == sum(len(scheme.ask) for scheme in self._schemes):
            left = iter(numbers)
            answers = tuple({stage: next(left) for stage in s.ask} for s in self._schemes)
            marks = mark_work(self._schemes, (attempt.sheet.problems, answers))
            if all(each.score == each.out_of for each in marks):
                attempt.answers, attempt.strays = answers, []


def _spelt_out(label: str, names: dict[str, str]) -> str:
    return _LETTER.sub(lambda letter: names[letter[0].lower()], label)


def _as_typed(readings: Readings) -> str:
    """Empty for a number that could be read in two ways, or a root."""
    number, *others = readings
    if others:
        return ""
    if number.places is None:
        return str(number.exact) if isinstance(number.exact, Fraction) else ""
    return f"{number.value:.{max(number.places, 0)}f}"
