"""From (label, text) pairs to answers by question. Every way of handing in comes through here."""

import re
from collections.abc import Sequence
from functools import cached_property

from msgspec.structs import replace

from grader.files.documents import PICTURE
from grader.grading.sheet_marks import without_choices
from grader.marking.choices import read_choice
from grader.marking.problem import mark_problem, read_answer
from grader.marking.scheme import Scheme
from grader.parsing.answer_lines import is_number, stage_named
from grader.parsing.equation import read_equation
from grader.parsing.labels import Labels, SheetAnswers, UnplacedAnswer
from grader.parsing.reading import Readings, Unreadable
from grader.regression.problem import Problem
from grader.regression.stages import EQUATION
from grader.rendering.exercise_text import ExerciseText

_WORDS_IN_PROSE = 4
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


class AnswerReader:
    """Places one assignment's answers. An answer under a question's own label is never changed."""

    def __init__(self, schemes: Sequence[Scheme], labels: Labels) -> None:
        self._schemes = schemes
        self.labels = labels
        self._written = {
            (at, stage)
            for at, scheme in enumerate(schemes)
            for stage in scheme.ask
            if scheme.stages[stage].kind == "written"
        }

    def read(
        self, files: Sequence[Sequence[tuple[str, str]]], problems: Sequence[Problem] | None
    ) -> SheetAnswers:
        """The answers in the files of one attempt. A later file's replace an earlier one's.

        Some answers can be placed only by marking them on the sheet's `problems`. Give None where
        the sheet is not known, or where a free try must not show whether they are right.
        """
        # Each file is read alone, since a label's meaning may hang on those beside it.
        files = list(map(self._with_paragraphs_joined, files)) if self._written else files
        answers = self._placed(files[0])
        for pairs in files[1:]:
            answers.update(self._placed(pairs))
        for (problem, stage), texts in list(answers.repeated.items()):
            if all_agree(stage, texts, self._schemes[problem]):
                answers.put(problem, stage, max(texts, key=len))
        if answers.unplaced and self._blanks(answers):
            if problems:
                self._by_either_convention(answers, problems)
            self._from_the_line(answers)
            if problems and not answers:
                self._in_order(answers, problems)
        return answers

    def _placed(self, pairs: Sequence[tuple[str, str]]) -> SheetAnswers:
        """By their labels. But ŷ labels both the line and a prediction: the text says which."""
        # Working may carry straight on from the line to the prediction.
        openings = ((label, text.partition(" = ")[0]) for label, text in pairs)
        lines = dict.fromkeys(each for each in openings if self._is_the_line(*each))
        answers = self.labels.place([pair for pair in pairs if pair not in lines])
        answers.unplaced += (UnplacedAnswer(label, text, "not_asked") for label, text in lines)
        return answers

    def _is_the_line(self, label: str, text: str) -> bool:
        """Whether it is the line, under a label that would otherwise place it as a number."""
        place = self.labels.places((label,))[0] if _TWO_TERMS.match(text) else "unknown"
        if isinstance(place, str):
            return False
        at, stage = place
        scheme = self._schemes[at]
        return (
            scheme.stages[stage].kind == "number"
            and self._line_labels.places((label,)) == [(at, EQUATION)]
            and isinstance(read_answer(stage, text, scheme), Unreadable)
            and not isinstance(read_equation(text, scheme), Unreadable)
        )

    def _with_paragraphs_joined(self, pairs: Sequence[tuple[str, str]]) -> list[tuple[str, str]]:
        """A written answer runs on over the lines below it, as far as the next question's."""
        places = self.labels.places(tuple(label for label, _ in pairs))
        joined: list[tuple[str, str]] = []
        writing = False
        for (label, text), place in zip(pairs, places, strict=True):
            # A name with a bare number after it is an answer that we cannot place, and no prose.
            prose = not label or len(f"{label} {text}".split()) >= _WORDS_IN_PROSE
            if writing and isinstance(place, str) and prose and text != PICTURE:
                line = f"{label} = {text}" if label and text else label or text
                joined[-1] = joined[-1][0], f"{joined[-1][1]}\n{line}".strip()
            else:
                joined.append((label, text))
                writing = place in self._written
        return joined

    def lost(self, answers: SheetAnswers) -> list[UnplacedAnswer]:
        """The unplaced lines that may be the answer to a question that has none."""
        blanks = self._blanks(answers)
        in_words = any(self._schemes[at].stages[s].kind == "choice" for at, s in blanks)
        in_prose = not self._written.isdisjoint(blanks)
        return possible_answers(answers.unplaced, in_words, in_prose) if blanks else []

    def _blanks(self, answers: SheetAnswers) -> list[tuple[int, str]]:
        asked = ((at, stage) for at, scheme in enumerate(self._schemes) for stage in scheme.ask)
        return [question for question in asked if not answers.has(*question)]

    def _by_either_convention(self, answers: SheetAnswers, problems: Sequence[Problem]) -> None:
        """Books write both a + bx and ax + b, so the values have to say which was meant."""
        lettered = [each for each in answers.unplaced if each.reason == "ambiguous"]
        if len(lettered) < 2:
            return
        readings = [
            self.labels.place([(_spelt_out(s.label, names), s.text) for s in lettered]).by_problem
            for names in _CONVENTIONS
        ]
        for at, given in enumerate(answers.by_problem):
            ways = [each[at] | given for each in readings if len(each[at]) == 2]
            scheme = without_choices(self._schemes[at])
            scores = [mark_problem(problems[at], scheme, way).score for way in ways]
            if len(set(scores)) == 2:
                given.update(ways[scores.index(max(scores))])
                used = readings[0][at].values()
                answers.unplaced = [
                    each
                    for each in answers.unplaced
                    if not (each in lettered and each.text in used)
                ]

    @cached_property
    def _line_labels(self) -> Labels:
        return Labels([replace(scheme, ask=(EQUATION,)) for scheme in self._schemes])

    def _from_the_line(self, answers: SheetAnswers) -> None:
        """The line, written out whole, gives its slope and its intercept."""
        lines = [(s.label, s.text) for s in answers.unplaced if _TWO_TERMS.match(s.text)]
        if not lines:
            return
        for at, found in enumerate(self._line_labels.place(lines).by_problem):
            ask = self._schemes[at].ask
            line = read_equation(found.get(EQUATION, ""), self._schemes[at])
            if isinstance(line, Unreadable) or line.keys().isdisjoint(ask):
                continue
            for stage, readings in line.items():
                if stage in ask and not answers.has(at, stage) and (text := _as_typed(readings)):
                    answers.put(at, stage, text)
            if all(answers.has(at, stage) for stage in line if stage in ask):
                answers.unplaced = [s for s in answers.unplaced if s.text != found[EQUATION]]

    def _in_order(self, answers: SheetAnswers, problems: Sequence[Problem]) -> None:
        """A number for each question, with no labels. Only full marks prove the order."""
        bare = (_COUNTED_OFF.sub("", each.text) for each in answers.unplaced if not each.label)
        numbers = list(filter(is_number, bare))
        if len(numbers) != sum(len(scheme.ask) for scheme in self._schemes):
            return
        if any(without_choices(scheme).ask != scheme.ask for scheme in self._schemes):
            return
        left = iter(numbers)
        in_order = tuple({stage: next(left) for stage in each.ask} for each in self._schemes)
        marks = map(mark_problem, problems, self._schemes, in_order)
        if all(each.score == each.out_of for each in marks):
            answers.by_problem, answers.unplaced = in_order, []


def by_label(exercise_texts: Sequence[ExerciseText], answers: SheetAnswers) -> dict[str, str]:
    """The questions that have one answer, under the sheet's own labels and in its order."""
    return {
        exercise_text.label(stage): given[stage]
        for exercise_text, given in zip(exercise_texts, answers.by_problem, strict=True)
        for stage in exercise_text.exercise.ask
        if stage in given
    }


def all_agree(stage: str, texts: Sequence[str], scheme: Scheme) -> bool:
    """Whether the texts are one answer written in several ways, as 0.9 and 9/10 are."""

    def meaning(text: str) -> object:
        if scheme.stages[stage].kind == "written":
            return " ".join(text.split())
        if scheme.stages[stage].kind == "choice":
            option = read_choice(text, 26)
            return text.casefold() if option is None else option
        read = read_answer(stage, text, scheme)
        return text.casefold() if isinstance(read, Unreadable | dict) else read[0].value

    return len(set(texts)) < 2 or len(set(map(meaning, texts))) == 1


def gives_the_key(stage: str, text: str, problem: Problem, scheme: Scheme) -> bool:
    """Whether the text is plainly a question's right number. It is far quicker than marking."""
    read = read_answer(stage, text, scheme) if stage in scheme.numeric else None
    if read is None or isinstance(read, Unreadable | dict):
        return False
    key = float(problem.key[stage])
    return abs(read[0].value - key) <= scheme.precision_of(stage).allowance(key)


def possible_answers(
    unplaced: Sequence[UnplacedAnswer], in_words: bool, in_prose: bool = False
) -> list[UnplacedAnswer]:
    """The lines that could be answers, numbers first.

    `in_words` is whether a choice is blank, and `in_prose` whether a written answer is.
    """
    numbers = [each for each in unplaced if _could_be_an_answer(each)]
    words = [each for each in unplaced if in_words and each.label and not _is_aside(each)]
    prose = (each for each in unplaced if in_prose and len(each.line.split()) >= _WORDS_IN_PROSE)
    return list(dict.fromkeys((*numbers, *words, *prose)))


def _could_be_an_answer(unplaced: UnplacedAnswer) -> bool:
    """A date, a course's number or a remark is no reason to hold back a mark."""
    line = f"{unplaced.label} {unplaced.text}"
    if _is_aside(unplaced) or not _COULD_BE_AN_ANSWER.search(unplaced.text):
        return False
    return not _NO_QUANTITY.search(line) or bool(re.search(r"\d", _NO_QUANTITY.sub("", line)))


def _is_aside(unplaced: UnplacedAnswer) -> bool:
    """Whether its label shows it to be working, data or a detail of the course."""
    if unplaced.reason == "not_asked":
        return stage_named(unplaced.label) != EQUATION  # a line holds its two coefficients
    if _PARTICULARS.fullmatch(unplaced.label):
        return True
    return bool(_DATA_ROW.match(f"{unplaced.label} {unplaced.text}".lstrip()))


def _spelt_out(label: str, names: dict[str, str]) -> str:
    return _LETTER.sub(lambda letter: names[letter[0].lower()], label)


def _as_typed(readings: Readings) -> str:
    """Empty for a number that could be read in two ways."""
    number, *others = readings
    if others:
        return ""
    if number.places is None:
        return str(number.exact.limit_denominator(10**20))
    return f"{number.value:.{max(number.places, 0)}f}"
