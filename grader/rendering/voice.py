"""The catalogue's wording, in the terms of one exercise: its story, units and notation."""

from collections.abc import Sequence

from grader.authoring.assignment import Assignment
from grader.authoring.exercise import Exercise, Variable
from grader.marking.precision import Precision
from grader.regression.formula import Formula
from grader.regression.stages import EQUATION
from grader.rendering.document import Text, plain
from grader.rendering.maths import Maths
from grader.rendering.numerals import Numerals
from grader.rendering.symbols import symbols, written
from grader.rendering.wording import Value, Wording

_IN_X_UNITS = ("mean_x", "sd_x", "predict_at")
_IN_Y_UNITS = ("mean_y", "sd_y", "intercept", "prediction", "fitted", "residual", "std_error")


class Voice:
    """`number` is the problem's on a sheet that has several, and otherwise None."""

    def __init__(
        self, exercise: Exercise, wording: Wording, numerals: Numerals, number: int | None = None
    ) -> None:
        self.exercise = exercise
        self.wording = wording = wording.with_mark(numerals.mark)
        self.numerals = numerals
        self.number = number
        self.symbols = symbols(exercise.notation, exercise.sd_divisor)
        self.slots: dict[str, Value] = {f"${name}": s for name, s in self.symbols.items()}
        self.slots |= {"case": exercise.case, "cases": exercise.cases}
        for name, variable in (("x", exercise.x), ("y", exercise.y)):
            self.slots[name] = variable.label
            self.slots[f"{name}_unit"] = _unit(variable) or wording.text("words.unit")
            self.slots[f"{name}_units"] = _units(variable) or wording.text("words.units")
        self._said: dict[str, Text] = {}
        self._formulas: dict[Formula, Maths] = {}

    def say(self, key: str, /, **values: Value) -> Text:
        if values:
            return self.wording.say(key, self.slots | values)
        if key not in self._said:
            self._said[key] = self.wording.say(key, self.slots)
        return self._said[key]

    def text(self, key: str, /, **values: Value) -> str:
        return plain(self.say(key, **values))

    def formula(self, formula: Formula) -> Maths:
        """The formula in symbols."""
        if formula not in self._formulas:
            self._formulas[formula] = written(formula, self.symbols)
        return self._formulas[formula]

    def name(self, stage: str) -> Text:
        """A stage as it reads within a sentence: "the slope"."""
        return self.say(f"stages.{stage}.name")

    def title(self, stage: str) -> Text:
        return self.say(f"stages.{stage}.title")

    def label(self, stage: str) -> str:
        return f"{self.number}.{stage}" if self.number else stage

    def question_number(self, stage: str) -> str:
        """As printed on the sheet; empty for a step that is not asked."""
        if stage not in self.exercise.ask:
            return ""
        place = self.exercise.ask.index(stage) + 1
        return f"{self.number}.{place}" if self.number else str(place)

    def units(self, stage: str) -> str:
        x, y = self.exercise.x, self.exercise.y
        if stage == "slope" and _unit(x) and _units(y):
            return self.text("words.per")
        return _units(x) if stage in _IN_X_UNITS else _units(y) if stage in _IN_Y_UNITS else ""

    def axis(self, variable: Variable) -> str:
        label = in_units(variable)
        return label[:1].upper() + label[1:]

    def precision(self, stage: str) -> Precision:
        own = self.exercise.stage_precision
        of_line = own.get(EQUATION) if stage in ("slope", "intercept") else None
        return own.get(stage) or of_line or self.exercise.precision

    def how_precise(self, precision: Precision) -> Text:
        """The asked precision as a phrase: "to at least 2 decimal places"."""
        short = self.numerals.short
        if precision.decimals is not None:
            key = {0: "whole", 1: "one_decimal"}.get(precision.decimals, "decimals")
            return self.say(f"precision.{key}", count=str(precision.decimals))
        if precision.figures:
            return self.say("precision.figures", count=str(precision.figures))
        if precision.absolute:
            return self.say("precision.absolute", margin=short(precision.absolute))
        if precision.relative:
            return self.say("precision.relative", margin=short(100 * precision.relative))
        return self.say("precision.default", tenth=short(0.1))

    def listed(self, items: Sequence[Text]) -> Text:
        """The items as "a, b and c"."""
        if len(items) == 1:
            return items[0]
        first = tuple(part for item in items[:-1] for part in (", ", *item))[1:]
        return self.say("words.and", first=first, last=items[-1])


def voices_of(assignment: Assignment, wording: Wording) -> tuple[Voice, ...]:
    numerals, several = Numerals(assignment.decimal_mark), len(assignment.exercises) > 1
    return tuple(
        Voice(exercise, wording, numerals, number if several else None)
        for number, exercise in enumerate(assignment.exercises, 1)
    )


def in_units(variable: Variable) -> str:
    return f"{variable.label} ({_units(variable)})" if _units(variable) else variable.label


def _unit(variable: Variable) -> str:
    return variable.unit or variable.units


def _units(variable: Variable) -> str:
    return variable.units or variable.unit
