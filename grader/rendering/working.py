"""The numeric steps of a worked solution, each with the student's own numbers in it."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from decimal import Decimal, localcontext
from fractions import Fraction
from itertools import repeat
from operator import itemgetter

from grader.marking.precision import magnitude
from grader.regression.exact_value import ExactValue
from grader.regression.formula import ONE, Formula, Number
from grader.regression.key import exact_key
from grader.regression.problem import Figure, Problem, divisors
from grader.rendering.document import DataTable, Text, Working, joined
from grader.rendering.exercise_text import ExerciseText
from grader.rendering.maths.expression import Maths, link, number
from grader.rendering.maths.notations import PLAIN
from grader.rendering.maths.numerals import exact_form
from grader.rendering.maths.symbols import UNPRINTED, written

# Digits shown in working, beyond those asked of an answer.
_GUARD_DIGITS = 2
_TABLE_PLACES = 4
# Nobody reads a working table longer than any exercise's, so only its ends are shown.
_MOST_ROWS, _ROWS_AT_EACH_END = 200, 10
_SIMPLE = 1000
# Nobody checks their work against a form such as 36√115045/1645.
_LARGEST_UNDER_A_ROOT = 1000
_NOT_NUMBERS = UNPRINTED | {"xs", "ys", ONE}


class Steps:
    """Writes out the steps of one problem. `values` holds the key to the `steps`, at least."""

    def __init__(self, exercise_text: ExerciseText, problem: Problem, steps: Iterable[str]) -> None:
        self._exercise_text = exercise_text
        self._problem = problem
        stated = problem.given | ({"n": len(problem.x)} if problem.table else {})
        if problem.inference:
            stated.setdefault("alpha", problem.inference.alpha)
        if problem.without:
            stated["refit_n"] = len(problem.x) - len(problem.without)
        self.values = {name: ExactValue(*each.as_integer_ratio()) for name, each in stated.items()}
        self.values |= exact_key(exercise_text.graph(problem), problem, steps)
        # Nobody who starts from decimals works in fractions, or wants any but a simple one.
        self._whole = problem.table and all(v == int(v) for v in (*problem.x, *problem.y))

    def answer(self, stage: str) -> str:
        """The value as a student is asked to give it."""
        return self._exercise_text.numerals.brief(self.values[stage].fraction, self._places(stage))

    def working(self, step: str, formula: Formula, title: Text) -> Working:
        exercise_text, value = self._exercise_text, self.values[step]
        chain = [exercise_text.symbols[step]]
        if exercise_text.stages[step].symbol:  # a total's symbol is its formula
            chain.append(link(exercise_text.formula(formula)))
        rough = False
        by_rows = not {"xs", "ys"}.isdisjoint(formula.inputs)
        if not by_rows or not exercise_text.stages[step].built_in_name:
            with_numbers, rough = self._with_numbers(step, formula)
            if not by_rows or PLAIN.show(link(with_numbers)) != PLAIN.show(chain[-1]):
                chain.append(link(with_numbers, roughly=rough))
        ending = exercise_text.numerals.ending(value.fraction, self._places(step) + _GUARD_DIGITS)
        exact = None
        # Stated and printed figures have been rounded, so nothing that comes from them is exact.
        from_pairs = self._problem.table and not self._problem.printed
        if from_pairs and not ending and value.radicand < _LARGEST_UNDER_A_ROOT:
            exact = exact_form(value) if self._whole else exact_form(value, _SIMPLE)
        if exact and not rough and PLAIN.show(link(exact)) != PLAIN.show(chain[-1]):
            chain.append(link(exact))
        result = link(number(ending or self.answer(step)), roughly=rough or not ending)
        if PLAIN.show(result) != PLAIN.show(chain[-1]):  # a formula may be just one stated value
            chain.append(result)
        exactly = exercise_text.say("solution.exactly", value=exact) if exact and rough else ()
        units = exercise_text.units(step)
        return Working(title, chain, joined([(units,) if units else (), exactly]))

    def _with_numbers(self, step: str, formula: Formula) -> tuple[Maths, bool]:
        """The formula with a number for all but its columns, and whether any had to be rounded."""
        names = (name for name in formula.inputs if name not in _NOT_NUMBERS)
        # In an author's formula, or a test's, a fraction could come to stand inside another.
        stage = self._exercise_text.stages[step]
        fractions = bool(stage.built_in_name) and not stage.inference
        inputs = {name: self._carried(name, fractions) for name in names}
        figures = self._exercise_text.symbols | {name: shown for name, (shown, _) in inputs.items()}
        with_numbers = written(formula, figures).with_mark(self._exercise_text.numerals.mark)
        rough = any(is_rough for _, is_rough in inputs.values())
        if "term" not in formula.inputs:
            return with_numbers, rough
        totals = self._totals(step)
        in_symbols = self._exercise_text.formula(formula)
        summed = _with_totals(with_numbers, in_symbols, {k: v for k, (v, _) in totals.items()})
        return summed, rough or any(is_rough for _, is_rough in totals.values())

    def _totals(self, step: str) -> dict[str, tuple[Maths, bool]]:
        """Each column's total in an author's sums, by its heading, and whether it is rounded."""
        exercise_text, numerals = self._exercise_text, self._exercise_text.numerals
        xs, ys = self._problem.x, self._problem.y
        terms = map(exercise_text.formula, exercise_text.stages[step].row_formulas)
        headings = (exercise_text.symbols["x"], exercise_text.symbols["y"], *terms)
        columns = (xs, ys, *zip(*map(self._row_terms(step), xs, ys), strict=True))
        totals = {}
        for heading, column in zip(headings, columns, strict=True):
            total = Fraction(sum(column))
            places = max(_TABLE_PLACES, _TABLE_PLACES - magnitude(float(total) or 1))
            ending = numerals.ending(total, places)
            totals[PLAIN.show(heading)] = (
                number(ending or numerals.brief(total, places)),
                not ending,
            )
        return totals

    def _row_terms(self, step: str) -> Callable[[Number, Number], tuple[Fraction, ...]]:
        """What one pair adds to each of an author's sums."""
        formulas = self._exercise_text.stages[step].row_formulas
        held = {name: float(value) for name, value in self.values.items()}

        def terms(x: Number, y: Number) -> tuple[Fraction, ...]:
            row = held | {"x": float(x), "y": float(y)}
            results = (each.compute(*(row[name] for name in each.inputs)) for each in formulas)
            return tuple(Fraction(f"{result:.12g}") for result in results)

        return terms

    def _places(self, step: str) -> int:
        precision, value = self._exercise_text.precision(step), float(self.values[step])
        return precision.carried_places(value)

    def _carried(self, name: str, fractions: bool = True) -> tuple[Maths, bool]:
        """An input as it goes into a formula, and whether it had to be rounded for that."""
        numerals = self._exercise_text.numerals
        if name in self._problem.given:
            return number(numerals.figure(self._problem.given[name])), False
        if name == "divisor":
            return divisors(self._carried("n")[0], self._problem.sd_divisor)[0], False
        value = self.values[name].fraction
        places = self._places(name) + _GUARD_DIGITS
        if ending := numerals.ending(value, places):
            return number(ending), False
        # Only here does a fraction stay exact without standing inside another fraction.
        kept = fractions and self._whole and self._exercise_text.stages[name].carried_as_fraction
        if kept and self.values[name].rational and (exact := exact_form(self.values[name])):
            return exact, False
        if name == "slope":  # which is multiplied by an x, and its rounding with it
            own = self._exercise_text.stages.own_givens(self._exercise_text.exercise.ask)
            stated = [self._problem.given.get(key, 1) for key in ("mean_x", "predict_at", *own)]
            places += magnitude(max(1, *(abs(float(x)) for x in [*self._problem.x, *stated])))
        return number(numerals.brief(value, places)), numerals.ending(value, places) is None

    def deviations_table(self, *, of_y: bool) -> DataTable:
        if not of_y:
            return self._table(
                "solution.deviations", ("mean_x",), lambda x, y, mx: (dx := x - mx, dx**2)
            )
        return self._table(
            "solution.deviations",
            ("mean_x", "mean_y"),
            lambda x, y, mx, my: (dx := x - mx, dy := y - my, dx**2, dy**2, dx * dy),
        )

    def totals_table(self, *, with_products: bool) -> DataTable:
        return self._table(
            "solution.totals", (), lambda x, y: (x**2, y**2, x * y) if with_products else ()
        )

    def residuals_table(self) -> DataTable:
        fitted = self._exercise_text.symbols["fitted"]

        def columns(x: Number, y: Number, a: Number, b: Number) -> tuple[Number, ...]:
            on_line = fitted if isinstance(x, Maths) else a + b * x
            return on_line, y - on_line, (y - on_line) ** 2

        return self._table("solution.residuals", ("intercept", "slope"), columns)

    def rows_table(self, step: str) -> DataTable:
        """Each row's part in an author's sums."""
        exercise_text = self._exercise_text
        formulas, terms = exercise_text.stages[step].row_formulas, self._row_terms(step)

        def columns(x: Number, y: Number) -> tuple[Number, ...]:
            if isinstance(x, Maths):
                return tuple(map(exercise_text.formula, formulas))
            return terms(x, y)

        caption = exercise_text.say("own.rows", title=exercise_text.name(step))
        return replace(self._table("own.rows", (), columns), caption=caption)

    def _table(
        self, caption: str, using: tuple[str, ...], columns: Callable[..., tuple[Number, ...]]
    ) -> DataTable:
        """The same `columns` give the headings, from symbols, and the cells, from numbers."""
        exercise_text, symbols = self._exercise_text, self._exercise_text.symbols
        x, y = symbols["x"], symbols["y"]
        head = [(each,) for each in (x, y, *columns(x, y, *(symbols[name] for name in using)))]
        constants = [_plainest(self.values[name].fraction) for name in using]
        xs, ys = self._problem.x, self._problem.y

        def row(at: int) -> tuple[Number, ...]:
            x, y = _plainest(xs[at]), _plainest(ys[at])
            return x, y, *columns(x, y, *constants)

        def cells(label: str, values: Iterable[Number]) -> list[str]:
            return [label, *(exercise_text.numerals.brief(each, _TABLE_PLACES) for each in values)]

        if len(xs) <= _MOST_ROWS:
            rows = list(map(row, range(len(xs))))
            body = [cells(str(number), each) for number, each in enumerate(rows, 1)]
            totals = list(map(sum, zip(*rows, strict=True)))
        else:
            ends = (*range(_ROWS_AT_EACH_END), *range(len(xs) - _ROWS_AT_EACH_END, len(xs)))
            body = [cells(str(at + 1), row(at)) for at in ends]
            body.insert(_ROWS_AT_EACH_END, ["…"] * len(body[0]))
            totals = _long_totals(xs, ys, columns, constants)
        return DataTable(
            exercise_text.say(caption),
            [exercise_text.say("solution.row"), *head],
            body,
            cells("Σ", totals),
        )


def _with_totals(shown: Maths, in_symbols: Maths, totals: dict[str, Maths]) -> Maths:
    """A formula in numbers with a total for each sum, which is known by its term `in_symbols`."""
    if not shown.parts or shown.kind != in_symbols.kind:
        return shown
    if shown.kind == "sum":
        return totals.get(PLAIN.show(in_symbols.parts[0]), shown)
    pairs = zip(shown.parts, in_symbols.parts, strict=True)
    return Maths(shown.kind, *(_with_totals(*pair, totals) for pair in pairs), text=shown.text)


def _long_totals(
    xs: Sequence[Figure],
    ys: Sequence[Figure],
    columns: Callable[..., tuple[Number, ...]],
    constants: list[Number],
) -> list[Number]:
    """Each column's total to far more places than are shown, in decimals: fractions are slow."""
    with localcontext(prec=100):
        close = [repeat(Decimal(each.numerator) / each.denominator) for each in constants]
        rows = list(map(columns, xs, ys, *close))
        derived = (map(itemgetter(at), rows) for at in range(len(rows[0])))
        return [round(Fraction(sum(column)), 20) for column in (xs, ys, *derived)]


def _plainest(value: Number) -> Number:
    """An int where that will do: fractions are many times slower."""
    return int(value) if value == int(value) else Fraction(value)
