"""Labels as people write them, and the stage that each one means."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from grader.parsing.intervals import with_both_ends
from grader.parsing.vocabulary import Vocabulary, label_words, spellings_of
from grader.regression.stages import COEFFICIENTS

_REMEMBERED = 10_000
# Words that make another quantity of the one beside them: "adjusted R²", "the slope's error".
_DERIVED = frozenset(("adj", "adjusted", "squared", "numerator", "denominator"))
_SPREAD = frozenset(("err", "error", "deviation"))
# These do so wherever they stand: "slope under H0", "critical r". A bare "ha" is the hectare.
_SUPPOSED = re.compile(r"\b(?:h0|under h[1a]|null|hypothe[st]\w+|critical)\b")
# "2c)" is the third question of problem 2. In "3(r)" and "1(x)", the letter is a symbol.
LETTERED_PART = re.compile(r"(?P<problem>\d{1,2})\.?\(?(?P<letter>[a-q])\)")
_NUMBERED = re.compile(
    r"\W*(?:(?:q|question|problem|part|answer|response) ?)?"
    r"(\d{1,3})(?:[.) _-]*(\d{1,3}))?(?!\d)(.*)",
    re.DOTALL | re.IGNORECASE,
)


class UnplacedAnswer(NamedTuple):
    """An answer that belongs to no one question. `reason` is a key of the [unplaced] wording."""

    label: str
    text: str
    reason: Literal["unknown", "ambiguous", "not_asked", "which_problem", "no_point", "other_point"]

    @property
    def line(self) -> str:
        return f"{self.label} = {self.text}" if self.label else self.text


class QuestionKey(NamedTuple):
    """One question of a sheet: the place from 0 of its problem, and its stage."""

    problem: int
    stage: str


@dataclass(slots=True)
class SheetAnswers:
    """What was typed for a sheet, sorted by question."""

    # For each problem, the text at each stage that has one answer.
    by_problem: tuple[dict[str, str], ...]
    unplaced: list[UnplacedAnswer] = field(default_factory=list)
    # The questions that were given several different answers.
    repeated: dict[QuestionKey, list[str]] = field(default_factory=dict)

    def __bool__(self) -> bool:
        """Whether any question has an answer."""
        return any(self.by_problem) or bool(self.repeated)

    def has(self, problem: int, stage: str) -> bool:
        return stage in self.by_problem[problem] or (problem, stage) in self.repeated

    def put(self, problem: int, stage: str, text: str) -> None:
        """Make this the question's one answer."""
        self.by_problem[problem][stage] = text
        self.repeated.pop(QuestionKey(problem, stage), None)

    def update(self, later: "SheetAnswers") -> None:
        """Take in answers that replace any given so far to the same questions."""
        for problem, answers in enumerate(later.by_problem):
            for stage, text in answers.items():
                self.put(problem, stage, text)
        for question, texts in later.repeated.items():
            self.by_problem[question.problem].pop(question.stage, None)
            self.repeated[question] = texts
        self.unplaced += later.unplaced


_Place = tuple[int, str] | Literal["unknown", "ambiguous", "not_asked", "which_problem"]


class Labels:
    """Reads labels for one assignment. `printed` maps other wordings, such as a translation's.

    `questions` holds the words in which the sheet asks each question.
    """

    def __init__(
        self,
        vocabularies: Sequence[Vocabulary],
        printed: Mapping[str, str] | None = None,
        questions: Mapping[QuestionKey, str] | None = None,
    ) -> None:
        self._vocabularies = vocabularies
        self._spellings = [spellings_of(vocabulary, printed or {}) for vocabulary in vocabularies]
        # Each student's sheet has its own numbers, so a question is known by what precedes them.
        self._openings = {
            question: _question_words(text.partition("{")[0])
            for question, text in (questions or {}).items()
        }
        self._seen: dict[tuple[str, ...], list[_Place]] = {}

    def place(self, pairs: Sequence[tuple[str, str]]) -> SheetAnswers:
        """Sort (label, text) pairs by their labels alone. `grading.answers` goes further."""
        placed = SheetAnswers(tuple({} for _ in self._vocabularies))
        texts: dict[tuple[int, str], dict[str, None]] = {}
        places = self.places(tuple(label for label, _ in pairs))
        for (label, text), place in zip(pairs, places, strict=True):
            if not text:
                continue
            if isinstance(place, str):
                placed.unplaced.append(UnplacedAnswer(label, text, place))
            else:
                texts.setdefault(place, {})[text] = None
        for (problem, stage), (first, *others) in texts.items():
            if others:
                placed.repeated[QuestionKey(problem, stage)] = [first, *others]
            else:
                placed.by_problem[problem][stage] = first
        for problem, (given, vocabulary) in enumerate(
            zip(placed.by_problem, self._vocabularies, strict=True)
        ):
            for stage, text in with_both_ends(given, vocabulary.stages).items():
                if stage in vocabulary.ask and not placed.has(problem, stage):
                    given[stage] = text
        return placed

    def places(self, labels: tuple[str, ...]) -> list[_Place]:
        """The (problem index, stage) of each label, or why it has none."""
        if labels not in self._seen:
            if len(self._seen) > _REMEMBERED:
                self._seen.clear()
            found = [self._read(label) for label in labels]
            # In "4. a = 1.3, b = 0.9" the number is the line's, and does not say what a is.
            stages = {place[1] for place in found if not isinstance(place, str)}
            if stages & {"a", "b"} and not stages.issuperset(COEFFICIENTS):
                found = [self._read(label, letters_first=True) for label in labels]
            self._seen[labels] = [self._settled(place, found) for place in found]
        return self._seen[labels]

    def only_mentions(self, label: str) -> bool:
        """Whether a label has words beside a question's name, and no number to say which it is."""
        whole = "".join(label_words(label))
        spelt = any(whole in each for each in self._spellings)
        return not (spelt or _NUMBERED.fullmatch(label.strip()) or self._asked_in(label))

    def _read(self, label: str, letters_first: bool = False) -> _Place:
        if lettered := LETTERED_PART.match(label.strip()):
            return self._lettered(lettered, letters_first)
        numbered = _NUMBERED.fullmatch(label.strip())
        # A form numbers its questions in its own way, so the sheet's words outrank a number.
        if question_key := self._asked_in(numbered[3] if numbered else label):
            return question_key
        if numbered is None:
            return self._named(label, range(len(self._vocabularies)))
        first, second, rest = int(numbered[1]), numbered[2], numbered[3]
        headed = re.match(r"\W*(?:problem|part)", label, re.IGNORECASE) and label_words(rest)
        if second is None and headed and len(self._vocabularies) == 1:
            return self._named(rest, [0])  # the number could be the problem's or the question's
        if second is None and len(self._vocabularies) > 1:
            if not 1 <= first <= len(self._vocabularies):
                return "unknown"
            return self._named(rest, [first - 1]) if label_words(rest) else "which_problem"
        problem, question = (first, int(second)) if second else (1, first)
        if not 1 <= problem <= len(self._vocabularies):
            return "unknown"
        ask = self._vocabularies[problem - 1].ask
        by_number = (problem - 1, ask[question - 1]) if 1 <= question <= len(ask) else None
        # A stage's very name outranks a number, since students renumber their lists.
        stage = self._spellings[problem - 1].get("".join(label_words(rest)))
        yields = (None,) if letters_first else (None, "a", "b")
        if stage not in yields or by_number is None:
            return self._named(rest, [problem - 1])
        return by_number

    def _lettered(self, part: re.Match[str], letters_first: bool) -> _Place:
        """No sheet prints such letters, so any words after one outrank it."""
        problem, rest = int(part["problem"]), part.string[part.end() :]
        if question_key := self._asked_in(rest):
            return question_key
        if not 1 <= problem <= len(self._vocabularies):
            # With one problem, "4a) slope" is a part of question 4.
            return self._named(rest, [0]) if len(self._vocabularies) == 1 else "unknown"
        named = self._named(rest, [problem - 1])
        if not isinstance(named, str) and named[1] not in ("a", "b"):
            return named
        question = ord(part["letter"]) - ord("a") + 1
        return self._read(f"{problem}.{question} {rest}", letters_first)

    def _asked_in(self, label: str) -> QuestionKey | None:
        """The one question that the label quotes: in full, with more after it, or cut short."""
        words = _question_words(label) if self._openings else []
        if len(words) < 2:
            return None
        whole = [key for key, opening in self._openings.items() if words == opening]
        partly = [
            key
            for key, opening in self._openings.items()
            if (len(opening) > 2 and words[: len(opening)] == opening)
            or words == opening[: len(words)]
        ]
        found = whole or partly
        return found[0] if len(found) == 1 else None

    def _named(self, label: str, problems: Iterable[int]) -> _Place:
        # A question's very name comes first, whatever else its words could spell.
        problems, name = list(problems), label.strip(" .:").lower()
        exact = [
            (at, s) for at in problems for s in self._vocabularies[at].ask if s.lower() == name
        ]
        if len(exact) == 1:
            return exact[0]
        words = label_words(label)
        found = [(at, stage) for at in problems if (stage := self._stage(words, at))]
        asked = [(at, s) for at, s in found if s in self._vocabularies[at].ask or s in ("a", "b")]
        if len(asked) > 1:
            return "which_problem"
        # Where none is to be drawn, "scatterplot" may label the answer to any question about one.
        unasked = any(stage != "draw_scatterplot" for _, stage in found)
        return asked[0] if asked else "not_asked" if unasked else "unknown"

    def _stage(self, words: list[str], problem: int) -> str | None:
        """The stage that the words spell, or else the one asked stage that they mention."""
        spellings, ask = self._spellings[problem], self._vocabularies[problem].ask
        whole = "".join(words)
        if whole in spellings:
            return spellings[whole]
        if whole in ("y", "yhat", "haty"):
            return next((stage for stage in ("equation", "prediction") if stage in ask), None)
        mentions: dict[str, set[int]] = {}
        for size in (4, 3, 2, 1):
            for start in range(min(len(words), 40) - size + 1):
                run, phrase = set(range(start, start + size)), "".join(words[start : start + size])
                inside_longer = any(run <= taken for taken in mentions.values())
                if (
                    phrase in spellings
                    and not inside_longer
                    and (len(phrase) > 3 or phrase[0] == "r")
                ):
                    mentions.setdefault(spellings[phrase], set()).update(run)
        # "The slope of the regression line on the scatterplot" is the slope.
        for setting in ("draw_scatterplot", "equation"):
            if len(mentions) > 1:
                mentions.pop(setting, None)
        if len(mentions) != 1:
            return None
        [(stage, run)] = mentions.items()
        # "The p-value for the slope" is the p-value.
        rest = spellings.get("".join(word for at, word in enumerate(words) if at not in run))
        tested = self._vocabularies[problem].stages.get(rest or "")
        if stage == "slope" and tested and tested.inference:
            return rest
        return stage if stage in ask and not _names_another_quantity(words, run, stage) else None

    def _settled(self, place: _Place, others: list[_Place]) -> _Place:
        """A bare a or b is whichever coefficient the other labels leave for it."""
        if isinstance(place, str) or place[1] not in ("a", "b"):
            return place
        problem = place[0]
        left = [stage for stage in COEFFICIENTS if (problem, stage) not in others]
        both = (problem, "a") in others and (problem, "b") in others
        if len(left) != 1 or both:
            return "ambiguous"
        return (problem, left[0]) if left[0] in self._vocabularies[problem].ask else "not_asked"


def _names_another_quantity(words: list[str], run: set[int], stage: str) -> bool:
    """Whether a word beside those in the `run` makes something else of the stage they spell."""
    first, last = min(run), max(run)
    beside = {*words[max(first - 1, 0) : first], *words[last + 1 : last + 2]}
    changing = _DERIVED | _SPREAD if stage in COEFFICIENTS else _DERIVED
    if stage in (*COEFFICIENTS, "r") and _SUPPOSED.search(" ".join(words)):
        return True
    return bool(beside & changing) or words[first - 1 : last + 1] == ["x", "intercept"]


def _question_words(text: str) -> list[str]:
    return [word for word in label_words(text) if not word.isdigit()]
