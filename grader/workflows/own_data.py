"""Any table of pairs, as a problem that can be solved or checked."""

from grader.authoring.exercise import Exercise, Variable
from grader.errors import DataError
from grader.files.pairs import Pairs
from grader.generation.recipe import Recipe
from grader.marking.precision import Precision
from grader.marking.scheme import Notation
from grader.regression.problem import Divisor, Figure, Problem
from grader.regression.stages import NUMERIC_STAGES
from grader.rendering.kit import Kit
from grader.rendering.numerals import Numerals
from grader.rendering.voice import Voice


def own_problem(
    kit: Kit,
    pairs: Pairs,
    ask: tuple[str, ...] | None = None,
    *,
    predict_at: Figure | None = None,
    residual_at: Figure | None = None,
    precision: Precision | None = None,
    notation: Notation = "b0+b1x",
    sd_divisor: Divisor = "n-1",
) -> tuple[Voice, Problem]:
    """Without `ask`, every numeric stage that these data and points allow."""
    given: dict[str, Figure] = {} if predict_at is None else {"predict_at": predict_at}
    if residual_at is not None:
        observed = {y for x, y in zip(pairs.x, pairs.y, strict=True) if x == residual_at}
        if len(observed) != 1:
            count = "more than one pair has" if observed else "no pair has"
            raise DataError(f"--residual-at: {count} {pairs.x_name} = {residual_at}")
        given |= {"residual_x": residual_at, "residual_y": observed.pop()}
    problem = Problem(pairs.x, pairs.y, given, sd_divisor=sd_divisor)
    possible = tuple(stage for stage in NUMERIC_STAGES if stage in problem.graph.definitions)
    for stage, option in (("prediction", "--predict-at"), ("residual", "--residual-at")):
        if stage in (ask or ()) and stage not in possible:
            raise DataError(f"the {stage} needs the x that it is for: give {option}")
    exercise = Exercise(
        name="data",
        title=kit.wording.text("solution.own_data", x=pairs.x_name, y=pairs.y_name),
        story="",
        x=Variable(name=pairs.x_name, label=pairs.x_name),
        y=Variable(name=pairs.y_name, label=pairs.y_name),
        data=Recipe(),
        ask=ask or possible,
        precision=precision or Precision(),
        notation=notation,
        sd_divisor=sd_divisor,
    )
    return Voice(exercise, kit.wording, Numerals()), problem
