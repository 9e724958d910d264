"""Labels as people write them, and the stage that each one means."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from typing import Literal, NamedTuple

from grader.marking.scheme import Notation, Scheme
from grader.regression.stages import COEFFICIENTS, STAGES

# Each spelling is also read with its spaces left out. "{v}" stands for x and for y.
_SPELLINGS = {
    "sum_{v}": "sum {v}, total {v}, {v} total, {v} sum",
    "sum_{v}{v}": "sum {v}2, sum {v} squared, sum {v} {v}",
    "sum_xy": "sum x y, sum y x, sum products",
    "mean_{v}": "{v} bar, bar {v}, mean {v}, {v} mean, average {v}, {v} average, avg {v}, m{v}",
    "s{v}{v}": "ss{v}, ss{v}{v}, sum squares {v}",
    "sxy": "syx, ssxy, sp, spxy",
    "sd_{v}": "s{v}, standard deviation {v}, {v} standard deviation, std {v}, stdev {v}, {v} sd, "
    "std dev {v}, sigma {v}",
    "r": "correlation, correlation coefficient, corr, pearson r, pearsons r, rxy",
    "slope": "gradient, b1, beta1, regression coefficient",
    "intercept": "y intercept, y int, constant, b0, beta0",
    "equation": "line, regression line, regression equation, equation line, fitted line, "
    "least squares line, line best fit",
    "prediction": "predicted, predict, predicted value, predicted y",
    "residual": "resid, e",
    "sse": "rss, ssres, sum squared errors, sum squared residuals, residual sum squares, "
    "error sum squares",
    "r_squared": "r2, r square, rsq, coefficient determination",
    "std_error": "se, see, s, standard error, standard error estimate, residual standard error",
}
_LETTERS: dict[Notation, dict[str, str]] = {
    "b0+b1x": {},
    "a+bx": {"a": "intercept", "b": "slope"},
    "ax+b": {"a": "slope", "b": "intercept"},
    "mx+b": {"b": "intercept"},
    "mx+c": {},
}
_ALWAYS = {"m": "slope", "c": "intercept"}
_SIGNS = {"\u0304": " bar ", "\u0305": " bar ", "\u0302": " hat ", "σ": " sum ", "∑": " sum "}
_SIGNS |= {"β": "beta", "^": "", "'": "", "’": ""}
_REMEMBERED = 10_000
_FILLERS = {"of", "the", "for", "value", "values"}
_NUMBERED = re.compile(
    r"\W*(?:(?:q|question|problem|part|answer|response) ?)?"
    r"(\d{1,3})(?:[.) _-]*(\d{1,3}))?(?!\d)(.*)",
    re.DOTALL | re.IGNORECASE,
)


class Stray(NamedTuple):
    """An answer that belongs to no one stage."""

    label: str
    text: str
    reason: Literal["unknown", "ambiguous", "not_asked", "which_problem"]


class Placed(NamedTuple):
    """For each problem, the text at each stage; and what could not be placed."""

    answers: tuple[dict[str, str], ...]
    strays: list[Stray]


_Place = tuple[int, str] | Literal["unknown", "ambiguous", "not_asked", "which_problem"]


class Labels:
    """Reads labels for one assignment. `printed` maps other wordings, such as a translation's."""

    def __init__(self, schemes: Sequence[Scheme], printed: Mapping[str, str] | None = None) -> None:
        self._schemes = schemes
        self._spellings = [_spellings(scheme, printed or {}) for scheme in schemes]
        self._seen: dict[tuple[str, ...], list[_Place]] = {}

    def place(self, pairs: Sequence[tuple[str, str]]) -> Placed:
        """Sort (label, text) pairs by problem and stage. Two for one stage are both kept."""
        answers: tuple[dict[str, str], ...] = tuple({} for _ in self._schemes)
        strays = []
        places = self.places(tuple(label for label, _ in pairs))
        for (label, text), place in zip(pairs, places, strict=True):
            if not text:
                continue
            if isinstance(place, str):
                strays.append(Stray(label, text, place))
            elif (earlier := answers[place[0]].setdefault(place[1], text)) != text:
                answers[place[0]][place[1]] = f"{earlier} or {text}"
        return Placed(answers, strays)

    def places(self, labels: tuple[str, ...]) -> list[_Place]:
        """The (problem index, stage) of each label, or why it has none."""
        if labels not in self._seen:
            if len(self._seen) > _REMEMBERED:
                self._seen.clear()
            found = [self._read(label) for label in labels]
            self._seen[labels] = [self._settled(place, found) for place in found]
        return self._seen[labels]

    def _read(self, label: str) -> _Place:
        numbered = _NUMBERED.fullmatch(label.strip())
        if numbered is None:
            return self._named(label, range(len(self._schemes)))
        first, second, rest = int(numbered[1]), numbered[2], numbered[3]
        headed = re.match(r"\W*(?:problem|part)", label, re.IGNORECASE) and _words(rest)
        if second is None and headed and len(self._schemes) == 1:
            return self._named(rest, [0])  # the number could be the problem's or the question's
        if second is None and len(self._schemes) > 1:
            if not 1 <= first <= len(self._schemes):
                return "unknown"
            return self._named(rest, [first - 1]) if _words(rest) else "which_problem"
        problem, question = (first, int(second)) if second else (1, first)
        if not 1 <= problem <= len(self._schemes):
            return "unknown"
        ask = self._schemes[problem - 1].ask
        by_number = (problem - 1, ask[question - 1]) if 1 <= question <= len(ask) else None
        # A stage's very name outranks a number, since students renumber their lists.
        stage = self._spellings[problem - 1].get("".join(_words(rest)))
        if stage in STAGES or by_number is None:
            return self._named(rest, [problem - 1])
        return by_number

    def _named(self, label: str, problems: Iterable[int]) -> _Place:
        words = _words(label)
        found = [(at, stage) for at in problems if (stage := self._stage(words, at))]
        asked = [(at, s) for at, s in found if s in self._schemes[at].ask or s in ("a", "b")]
        if len(asked) > 1:
            return "which_problem"
        return asked[0] if asked else "not_asked" if found else "unknown"

    def _stage(self, words: list[str], problem: int) -> str | None:
        """The stage that the words spell, or else the one asked stage that they mention."""
        spellings, ask = self._spellings[problem], self._schemes[problem].ask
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
        if len(mentions) > 1:
            mentions.pop("equation", None)  # "the slope of the regression line"
        stages = [stage for stage in mentions if stage in ask]
        return stages[0] if len(mentions) == 1 and stages else None

    def _settled(self, place: _Place, others: list[_Place]) -> _Place:
        """A bare a or b is whichever coefficient the other labels leave for it."""
        if isinstance(place, str) or place[1] not in ("a", "b"):
            return place
        problem = place[0]
        left = [stage for stage in COEFFICIENTS if (problem, stage) not in others]
        both = (problem, "a") in others and (problem, "b") in others
        if len(left) != 1 or both:
            return "ambiguous"
        return (problem, left[0]) if left[0] in self._schemes[problem].ask else "not_asked"


def _words(label: str) -> list[str]:
    # Lower-cased, Σ becomes σ, so only the capital may be read as a sum.
    label = label[:300].replace("σ", " sigma ").lower().replace("ς", "σ")
    text = "".join(_SIGNS.get(c, c) for c in unicodedata.normalize("NFKD", label))
    return [word for word in re.findall(r"[^\W_]+", text) if word not in _FILLERS]


def _spellings(scheme: Scheme, printed: Mapping[str, str]) -> dict[str, str]:
    spelt = {"a": "a", "b": "b"} | _ALWAYS | _LETTERS[scheme.notation]
    for variable, names in (("x", scheme.x_names), ("y", scheme.y_names)):
        for stage, spellings in _SPELLINGS.items():
            for spelling in spellings.split(", "):
                own = names if " {v}" in spelling or "{v} " in spelling else ()
                for name in (*own, variable):
                    spelt[spelling.format(v=name)] = stage.format(v=variable)
    spelt |= dict(printed) | {stage: stage for stage in STAGES}
    return {key: stage for text, stage in spelt.items() if (key := "".join(_words(text)))}
