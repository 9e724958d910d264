"""The numeric steps of a worked solution, each with the student's own numbers in it."""

from collections.abc import Callable, Mapping
from fractions import Fraction

from grader.marking.precision import magnitude
from grader.regression.formula import Formula, Number
from grader.regression.problem import Problem, divisors
from grader.regression.stages import TOTALS
from grader.regression.surd import Exact, Surd
from grader.rendering.document import Table, Text, Working, joined
from grader.rendering.maths import Maths, link, number
from grader.rendering.notations import PLAIN
from grader.rendering.numerals import exact_form
from grader.rendering.symbols import written
from grader.rendering.voice import Voice

# Digits shown in working, beyond those asked of an answer.
_GUARD_DIGITS = 2
_TABLE_PLACES = 4
_SIMPLE = 1000
_KEPT_EXACT = ("mean_x", "mean_y", "slope", "intercept", "fitted")


class Steps:
    """Writes out the steps of one problem. `values` holds each step's exact result."""

    def __init__(self, voice: Voice, problem: Problem, values: Mapping[str, Exact]) -> None:
        self._voice = voice
        self._problem = problem
        self._values = values
        # Nobody who starts from decimals works in fractions, or wants any but a simple one.
        self._whole = problem.table and all(v == int(v) for v in (*problem.x, *problem.y))

    def answer(self, stage: str) -> str:
        """The value as a student is asked to give it."""
        return self._voice.numerals.brief(self._values[stage], self._places(stage))

    def working(self, step: str, formula: Formula, title: Text) -> Working:
        voice, value = self._voice, self._values[step]
        chain = [voice.symbols[step]]
        if step not in TOTALS:  # a total's symbol is its formula
            chain.append(link(voice.formula(formula)))
        rough = False
        if "xs" not in formula.inputs and "ys" not in formula.inputs:
            inputs = {name: self._carried(name) for name in formula.inputs}
            rough = any(is_rough for _, is_rough in inputs.values())
            figures = {name: figure for name, (figure, _) in inputs.items()}
            chain.append(link(written(formula, figures), roughly=rough))
        ending = voice.numerals.ending(value, self._places(step) + _GUARD_DIGITS)
        exact = None
        if not ending:
            exact = exact_form(value) if self._whole else exact_form(value, _SIMPLE)
        if exact and not rough and PLAIN.show(link(exact)) != PLAIN.show(chain[-1]):
            chain.append(link(exact))
        chain.append(link(number(ending or self.answer(step)), roughly=rough or not ending))
        exactly = voice.say("solution.exactly", value=exact) if exact and rough else ()
        units = voice.units(step)
        return Working(title, chain, joined([(units,) if units else (), exactly]))

    def _places(self, step: str) -> int:
        precision, value = self._voice.precision(step), float(self._values[step])
        return precision.carried_places(value)

    def _carried(self, name: str) -> tuple[Maths, bool]:
        """An input as it goes into a formula, and whether it had to be rounded for that."""
        numerals, value = self._voice.numerals, self._values[name]
        if name in self._problem.given:
            return number(numerals.figure(self._problem.given[name])), False
        if name == "divisor":
            return divisors(self._carried("n")[0], self._problem.sd_divisor)[0], False
        places = self._places(name) + _GUARD_DIGITS
        if ending := numerals.ending(value, places):
            return number(ending), False
        # Only here does a fraction stay exact without standing inside another fraction.
        kept = self._whole and name in _KEPT_EXACT and not isinstance(value, Surd)
        if kept and (exact := exact_form(value)):
            return exact, False
        if name == "slope":  # which is multiplied by an x, and its rounding with it
            stated = [self._problem.given.get(key, 1) for key in ("mean_x", "predict_at")]
            places += magnitude(max(1, *(abs(float(x)) for x in [*self._problem.x, *stated])))
        return number(numerals.brief(value, places)), numerals.ending(value, places) is None

    def deviations_table(self) -> Table:
        return self._table(
            "solution.deviations",
            ("mean_x", "mean_y"),
            lambda x, y, mx, my: (dx := x - mx, dy := y - my, dx**2, dy**2, dx * dy),
        )

    def totals_table(self) -> Table:
        return self._table("solution.totals", (), lambda x, y: (x**2, y**2, x * y))

    def residuals_table(self) -> Table:
        fitted = self._voice.symbols["fitted"]

        def columns(x: Number, y: Number, a: Number, b: Number) -> tuple[Number, ...]:
            on_line = fitted if isinstance(x, Maths) else a + b * x
            return on_line, y - on_line, (y - on_line) ** 2

        return self._table("solution.residuals", ("intercept", "slope"), columns)

    def _table(
        self, caption: str, using: tuple[str, ...], columns: Callable[..., tuple[Number, ...]]
    ) -> Table:
        """The same `columns` give the headings, from symbols, and the cells, from numbers."""
        voice, symbols = self._voice, self._voice.symbols
        x, y = symbols["x"], symbols["y"]
        head = [(each,) for each in (x, y, *columns(x, y, *(symbols[name] for name in using)))]
        constants = [_plainest(self._values[name]) for name in using]
        pairs = zip(map(_plainest, self._problem.x), map(_plainest, self._problem.y), strict=True)
        rows = [(x, y, *columns(x, y, *constants)) for x, y in pairs]
        totals = map(sum, zip(*rows, strict=True))
        brief = voice.numerals.brief
        cells = [
            [label, *(brief(cell, _TABLE_PLACES) for cell in row)]
            for label, row in (
                *zip(map(str, range(1, len(rows) + 1)), rows, strict=True),
                ("Σ", totals),
            )
        ]
        return Table(voice.say(caption), [voice.say("solution.row"), *head], cells[:-1], cells[-1])


def _plainest(value: Number) -> Number:
    """An int where that will do: fractions are many times slower."""
    return int(value) if value == int(value) else Fraction(value)
