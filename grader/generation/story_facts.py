"""The drawn values that built-in choices go by, where a story differs between students."""

from collections.abc import Sequence
from typing import Literal

from msgspec.structs import replace

from grader.generation.recipe import Recipe
from grader.regression.problem import Problem
from grader.regression.stage_set import StageSet

# A value of one of these names, with these words, says how the student's own story runs.
DESIGN, EXPLAINS, RECORDS, PREDICTED = "design", "explains", "records", "predicted"
_WORDS = {
    DESIGN: {"observed", "experiment"},
    EXPLAINS: {"x", "y"},
    RECORDS: {"paired", "separate", "categories"},
    PREDICTED: {"x", "y"},
}
_EITHER_WAY_ROUND = {"data_suitable", "roles", "pairing"}


def words_of(fact: str, stages: StageSet) -> tuple[str, ...]:
    """The words that the fact is drawn from. Empty if the story is the same for everyone."""
    among = stages[fact].among if fact in stages else None
    return among.words if among and _WORDS[fact].issuperset(among.words) else ()


def _drawn(fact: str, stages: StageSet, problem: Problem) -> str:
    """The student's word or, before that is drawn, the first."""
    words = words_of(fact, stages)
    return words[int(problem.given.get(fact, 0))] if words else ""


def has_story_facts(stages: StageSet) -> bool:
    return any(words_of(fact, stages) for fact in _WORDS)


def with_own_design(recipe: Recipe, stages: StageSet, problem: Problem) -> Recipe:
    """The recipe, with the design of the study that this student is told of."""
    if not (word := _drawn(DESIGN, stages, problem)):
        return recipe
    design: Literal["observed", "experiment"] = "observed" if word == "observed" else "experiment"
    return replace(recipe, design=design)


def y_explains(stages: StageSet, problem: Problem) -> bool:
    """Whether this student's story predicts the exercise's x from its y."""
    return _drawn(EXPLAINS, stages, problem) == "y"


def kind_of_records(stages: StageSet, problem: Problem) -> str:
    """What `data_suitable` is asked about. An exercise's own data are always paired."""
    return _drawn(RECORDS, stages, problem) or "paired"


def units_are_for_x(stages: StageSet, problem: Problem) -> bool:
    """Whether this student is asked for the units of the line that predicts x from y."""
    return _drawn(PREDICTED, stages, problem) == "x"


def roles_are_open(ask: Sequence[str], gives: tuple[str, ...]) -> bool:
    """Whether a sheet asks which variable explains, and nothing else on it takes a side."""
    return "roles" in ask and _EITHER_WAY_ROUND.issuperset(ask) and gives == ("data",)
