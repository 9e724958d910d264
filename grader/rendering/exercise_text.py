"""The catalogue's wording, in the terms of one exercise: its story, units and notation."""

from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property

from grader.authoring.assignment import Assignment
from grader.authoring.exercise import Exercise, Variable
from grader.marking.precision import Precision
from grader.parsing.labels import Labels, QuestionKey
from grader.parsing.vocabulary import Vocabulary
from grader.regression.formula import Formula
from grader.regression.graph import Graph
from grader.regression.problem import Problem
from grader.regression.stages import EQUATION
from grader.rendering.document import Text, plain
from grader.rendering.inference_text import hypothesis_slots, problem_slots, result_slots
from grader.rendering.maths.expression import Maths
from grader.rendering.maths.numerals import Numerals
from grader.rendering.maths.symbols import symbols, written
from grader.rendering.own_wording import QUOTED, own_entries
from grader.rendering.wording import Value, Wording


class ExerciseText:
    """Fills messages with one exercise's names, units and symbols.

    `number` is the problem's on a sheet that has several, and otherwise None.
    """

    def __init__(
        self, exercise: Exercise, wording: Wording, numerals: Numerals, number: int | None = None
    ) -> None:
        self.exercise = exercise
        self.stages = exercise.stages
        wording = wording.with_mark(numerals.mark)
        self.wording = wording.under(own_entries(exercise, wording.entries))
        self.numerals = numerals
        self.number = number
        self.symbols = symbols(self.stages, exercise.notation, exercise.sd_divisor)
        self.slots: dict[str, Value] = {f"${name}": s for name, s in self.symbols.items()}
        # Where no number is at hand, or it would be an answer, a quantity goes by its symbol.
        if exercise.questions:
            self.slots |= {f"{QUOTED}{name}": symbol for name, symbol in self.symbols.items()}
        self.slots |= hypothesis_slots(self.symbols)
        self.slots |= {"case": exercise.case, "cases": exercise.cases}
        for name, variable in (("x", exercise.x), ("y", exercise.y)):
            self.slots[name] = variable.label
            self.slots[f"{name}_unit"] = _unit(variable) or wording.text("words.unit")
            self.slots[f"{name}_units"] = _units(variable) or wording.text("words.units")
        self._precisions = exercise.precisions
        self._said: dict[str, Text] = {}
        self._formulas: dict[Formula, Maths] = {}
        self._last_quoted: dict[bool, tuple[Problem, dict[str, Value]]] = {}

    def say(self, key: str, /, **values: Value) -> Text:
        if values:
            return self.wording.say(key, values, self.slots)
        if key not in self._said:
            self._said[key] = self.wording.say(key, self.slots)
        return self._said[key]

    def text(self, key: str, /, **values: Value) -> str:
        return plain(self.say(key, **values))

    def formula(self, formula: Formula) -> Maths:
        """The formula in symbols."""
        if formula not in self._formulas:
            self._formulas[formula] = written(formula, self.symbols).with_mark(self.numerals.mark)
        return self._formulas[formula]

    def drawn_values(self, problem: Problem) -> dict[str, str]:
        """One student's numbers or words for the exercise's `[values]`."""
        return {name: self._stated(problem, name) for name in self.exercise.values}

    def quoted(self, problem: Problem, *, reveal: bool = False) -> dict[str, Value]:
        """The slots by which the wording quotes one student's numbers.

        Only with `reveal` do they hold any that the student has to work out.
        """
        # Every question and option of a sheet asks for the same ones.
        last, slots = self._last_quoted.get(reveal, (None, {}))
        if last is not problem:
            slots = self._slots_of(problem, reveal)
            self._last_quoted[reveal] = problem, slots
        return dict(slots)

    def _slots_of(self, problem: Problem, reveal: bool) -> dict[str, Value]:
        slots = problem_slots(problem, self.slots, self.numerals, self.say)
        if problem.inference:
            slots |= result_slots(self.exercise, problem, self.numerals, self.say, reveal)
        if not self.exercise.questions:
            return slots
        values = {name: self._stated(problem, name) for name in problem.given}
        if problem.table:
            values["n"] = str(len(problem.x))
        for name in self._quoted_results if reveal else ():
            if name in self.graph(problem).definitions:
                value = self.graph(problem).floats(problem, (name,))[name]
                value = round(value, 12)  # sheds the noise around an exact 0
                places = self.precision(name).carried_places(value)
                values[name] = self.numerals.brief(Fraction(f"{value:.14g}"), places)
        return slots | {f"{QUOTED}{name}": text for name, text in values.items()}

    @cached_property
    def _quoted_results(self) -> set[str]:
        questions = (q for name, q in self.exercise.questions.items() if name in self.exercise.ask)
        return {slot for each in questions for text in each.passages() for slot in text.slots}

    def _stated(self, problem: Problem, name: str) -> str:
        among = self.stages[name].among if name in self.stages else None
        figure = problem.given[name]
        return among.words[int(figure)] if among and among.words else self.numerals.figure(figure)

    def mistake_entry(self, mistake: str, *stages: str) -> str:
        """Where a mistake's wording is, when it is made at one of these stages."""
        own = (f"stages.{stage}.mistakes.{mistake}" for stage in stages)
        return next((key for key in own if f"{key}.title" in self.wording), f"mistakes.{mistake}")

    def hint(self, problem: Problem, stage: str) -> Text:
        """What to recheck at a stage."""
        usual = f"stages.{stage}.hint"
        reworded = stage in self.exercise.questions and self.exercise.questions[stage].hint
        if self.is_from_r_squared(problem, stage) and not (
            reworded or usual in self.wording.changes
        ):
            return self.say("stages.r.from_r_squared.hint")
        return self.say(usual, **self.quoted(problem))

    def is_from_r_squared(self, problem: Problem, stage: str) -> bool:
        """Whether the stage is r, on a sheet that leads to it only by way of R²."""
        route = self.graph(problem).definitions.get(stage) if stage == "r" else None
        return route is not None and "r_squared" in route.inputs

    def graph(self, problem: Problem) -> Graph:
        """The routes that are open in one of this exercise's problems."""
        return self.stages.graph(problem)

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
        if f"stages.{stage}.units" in self.wording:
            return self.text(f"stages.{stage}.units")
        x, y = self.exercise.x, self.exercise.y
        kind = self.stages[stage].units
        if kind == "y_per_x":
            return self.text("words.per") if _unit(x) and _units(y) else ""
        return _units(x) if kind == "x" else _units(y) if kind == "y" else ""

    def axis(self, variable: Variable) -> str:
        label = in_units(variable)
        return label[:1].upper() + label[1:]

    def precision(self, stage: str) -> Precision:
        own = self._precisions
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


def exercise_texts_of(assignment: Assignment, wording: Wording) -> tuple[ExerciseText, ...]:
    numerals, several = Numerals(assignment.decimal_mark), len(assignment.exercises) > 1
    return tuple(
        ExerciseText(exercise, wording, numerals, number if several else None)
        for number, exercise in enumerate(assignment.exercises, 1)
    )


def labels_for(exercise_texts: Sequence[ExerciseText], schemes: Sequence[Vocabulary]) -> Labels:
    """Reads labels in our words, and as these exercises' sheets print them."""
    questions = {
        QuestionKey(at, stage): text.text(f"stages.{stage}.ask")
        for at, text in enumerate(exercise_texts)
        for stage in text.exercise.ask
    }
    return Labels(schemes, exercise_texts[0].wording.stage_titles(), questions)


def in_units(variable: Variable) -> str:
    return f"{variable.label} ({_units(variable)})" if _units(variable) else variable.label


def _unit(variable: Variable) -> str:
    return variable.unit or variable.units


def _units(variable: Variable) -> str:
    return variable.units or variable.unit
