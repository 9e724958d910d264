"""Every choice stage: how its right option is found, and what it needs of the sheet."""

from collections.abc import Callable
from random import Random
from typing import NamedTuple

from msgspec.structs import replace

from grader.generation import clear_cases as clear
from grader.generation import inference_options as inference
from grader.generation import influence
from grader.generation import meaning_options as meaning
from grader.generation import picture_options as picture
from grader.generation import plot_options as plot
from grader.generation import real_cases as real
from grader.generation import stated_cases as stated
from grader.generation.options import Case, Judgement
from grader.generation.patterns import CURVES
from grader.generation.recipe import Request, RightOption
from grader.regression.problem import Option, Problem
from grader.regression.stage_set import StageSet

Judge = Callable[[Case], Judgement | None]

POINTS = ("data", "plot")
_POINTS_OR_R = (*POINTS, "r", "summaries")
_A_CLEAR_SHAPE = "6 or more pairs with a clear shape and no outlier"
_A_READABLE_R = "10 or more pairs, no curve or outlier, and the size of r under 0.2 or over 0.45"
_A_CLEAR_OUTLIER = "7 or more pairs close to a line, with one point far off it or none"


class ChoiceRule(NamedTuple):
    """How one choice stage is judged, how its options are made, and what it needs."""

    options: Callable[[Case, Judgement], list[Option]]
    # The options that can be the right one.
    answers: tuple[str, ...]
    # The judges of data that leave no doubt, of an author's own data, and of `[given]`. A stage
    # with only one possible answer has none.
    clear: Judge | None = None
    real: Judge | None = None
    stated: Judge | None = None
    # The sheet must give one of these, if any are listed.
    shown: tuple[str, ...] = ()
    # With `[given]`, one of these must be stated or follow, if any are listed.
    from_values: tuple[str, ...] = ()
    # What drawn data must be like, for the message when they are not.
    data: str = ""
    # Whether arithmetic settles it, so that `[right]` cannot overrule the program.
    factual: bool = False
    # Whether a student answers it from the scatterplot, where the sheet has one.
    read_from_plot: bool = False
    # Whether the solution's plot needs the fitted line.
    about_the_line: bool = False
    # Whether data are drawn so that each answer is right for about as many students.
    balanced: bool = False

    @property
    def needs_points(self) -> bool:
        """Whether it cannot be asked of `[given]`."""
        return self.clear is not None and self.stated is None


def _inferred(
    options: Callable[[Case, Judgement], list[Option]],
    judge: Judge,
    *answers: str,
    rests_on: str = "",
) -> ChoiceRule:
    """The rule of a stage that is judged alike from any data. `rests_on` is what settles it."""
    rule = ChoiceRule(options, answers, judge, judge, judge, factual=True)
    if not rests_on:
        return rule
    return rule._replace(
        shown=("data", "summaries"),
        from_values=(rests_on,),
        data=f"a {rests_on} that is not borderline at this level",
        balanced=True,
    )


_ALTERNATIVES = ("two_sided", "less", "greater")
_OUTCOMES = ("significant", "not_significant")
_HYPOTHESES = _inferred(inference.hypotheses_options, inference.alternative, *_ALTERNATIVES)
_INTERVAL_AT_X = _inferred(
    inference.interval_at_x_options, inference.reach_of_interval, "plain", "outside"
)

CHOICE_RULES: dict[str, ChoiceRule] = {
    "data_suitable": ChoiceRule(meaning.data_suitable, ("paired",)),
    "roles": ChoiceRule(meaning.roles, ("x_explains",)),
    "direction": ChoiceRule(
        plot.direction,
        ("positive", "negative", "turns", "none"),
        clear.direction,
        real.direction,
        stated.direction,
        shown=_POINTS_OR_R,
        from_values=("r", "slope"),
        data="r over 0.7 in size, a clear curve, or no association at all",
        read_from_plot=True,
    ),
    "strength": ChoiceRule(
        plot.strength,
        ("strong", "moderate", "weak"),
        clear.strength,
        real.strength,
        stated.strength,
        shown=_POINTS_OR_R,
        from_values=("r", "r_squared"),
        data="no curve or outlier, and the size of r under 0.25, from 0.55 to 0.68, or over 0.87",
        read_from_plot=True,
    ),
    "form": ChoiceRule(
        plot.form,
        ("linear", *CURVES, "none"),
        clear.form,
        real.form,
        shown=POINTS,
        data=_A_CLEAR_SHAPE,
        read_from_plot=True,
    ),
    "outlier": ChoiceRule(
        plot.outlier,
        ("none", "point"),
        clear.outlier,
        real.outlier,
        shown=POINTS,
        data=_A_CLEAR_OUTLIER,
        read_from_plot=True,
    ),
    "outlier_effect": ChoiceRule(
        plot.outlier_effect,
        ("steeper", "flatter", "steeper_weaker", "flatter_weaker", "unchanged"),
        clear.outlier_effect,
        real.outlier_effect,
        shown=POINTS,
        data=_A_CLEAR_OUTLIER,
        read_from_plot=True,
        about_the_line=True,
    ),
    "line_suitable": ChoiceRule(
        plot.line_suitable,
        ("straight", "curved", "none"),
        clear.line_suitable,
        real.line_suitable,
        shown=POINTS,
        data=_A_CLEAR_SHAPE,
        read_from_plot=True,
        about_the_line=True,
    ),
    "slope_sign": ChoiceRule(
        meaning.slope_sign,
        ("positive", "negative"),
        clear.slope_sign,
        real.slope_sign,
        stated.slope_sign,
        shown=_POINTS_OR_R,
        from_values=("r", "slope"),
        data="an r that is further from 0",
        factual=True,
    ),
    "units": ChoiceRule(meaning.units, ("y_per_x",)),
    "slope_meaning": ChoiceRule(meaning.slope_meaning, ("predicted",)),
    "intercept_meaning": ChoiceRule(
        meaning.intercept_meaning,
        ("at_zero", "no_meaning", "predicted"),
        clear.intercept_meaning,
        real.intercept_meaning,
        stated.intercept_meaning,
        shown=POINTS,
        data="x = 0 far outside the data, or else among them (or just outside, with "
        "data.zero_x_makes_sense = true) on a straight trend with a believable intercept",
    ),
    "least_squares_meaning": ChoiceRule(meaning.least_squares_meaning, ("vertical",)),
    "residual_meaning": ChoiceRule(
        meaning.residual_meaning,
        ("positive_under", "negative_over"),
        clear.residual_meaning,
        real.residual_meaning,
        real.residual_meaning,
        shown=("data", "line", "summaries"),
        from_values=("residual",),
        data="a point that is off the line",
        factual=True,
    ),
    "residual_pattern": ChoiceRule(
        plot.residual_pattern,
        ("scatter", "curve", "fan"),
        clear.residual_pattern,
        real.residual_pattern,
        shown=("residual_plot",),
        data="6 or more pairs whose residuals show a clear curve, a fan or no pattern at all",
        about_the_line=True,
    ),
    "r_squared_meaning": ChoiceRule(meaning.r_squared_meaning, ("variation",)),
    "std_error_meaning": ChoiceRule(meaning.std_error_meaning, ("typical",)),
    "prediction_trust": ChoiceRule(
        meaning.prediction_trust,
        ("inside", "outside"),
        clear.prediction_trust,
        real.prediction_trust,
        stated.prediction_trust,
        shown=POINTS,
        data='a prediction well outside the data (data.predict = "outside"), or a strong straight '
        "trend",
    ),
    "causation": ChoiceRule(
        meaning.causation,
        ("cause", "association"),
        clear.causation,
        real.causation,
        stated.causation,
        data="an association that is too strong to be put down to chance",
    ),
    "r_of_plot": ChoiceRule(
        picture.r_of_plot,
        ("own",),
        picture.readable_r,
        shown=("plot",),
        data=_A_READABLE_R,
        factual=True,
        read_from_plot=True,
    ),
    "plot_of_r": ChoiceRule(
        picture.plot_of_r,
        ("own",),
        picture.readable_r,
        shown=("r", "summaries"),
        data=_A_READABLE_R,
        factual=True,
    ),
    "plot_of_table": ChoiceRule(
        picture.plot_of_table,
        ("own",),
        picture.readable_table,
        shown=("data",),
        data="at most 20 pairs, which look different when they are plotted wrongly",
        factual=True,
    ),
    "influence": ChoiceRule(
        influence.influence_options,
        influence.ANSWERS,
        influence.influence,
        shown=POINTS,
        data='one point whose leverage and pull are plain, as data.outlier = "leverage" draws',
        read_from_plot=True,
        about_the_line=True,
    ),
    "pairing": ChoiceRule(meaning.pairing, ("same_case",)),
    "conditions": ChoiceRule(
        inference.conditions_options,
        ("met", "curve", "fan", "outlier"),
        inference.conditions,
        inference.conditions_of_own_data,
        shown=("residual_plot",),
        data="residuals that show a clear curve, a fan, one stray point or no pattern at all",
        about_the_line=True,
    ),
    "hypotheses": _HYPOTHESES,
    "r_hypotheses": _HYPOTHESES,
    "decision": _inferred(
        inference.decision_options, inference.outcome, *_OUTCOMES, rests_on="p_value"
    ),
    "conclusion": _inferred(
        inference.conclusion_options, inference.outcome, *_OUTCOMES, rests_on="p_value"
    ),
    "slope_interval_meaning": _inferred(
        inference.slope_interval_options,
        inference.side_of_zero,
        *("rises", "falls", "open"),
        rests_on="slope_low",
    ),
    "mean_interval_meaning": _INTERVAL_AT_X,
    "prediction_interval_meaning": _INTERVAL_AT_X,
}


def built_in_choices(stages: StageSet, ask: tuple[str, ...]) -> list[str]:
    """The asked stages that have a rule here. An author's question may share a name with one."""
    own = {stage.name for stage in stages.own}
    return [stage for stage in ask if stage in CHOICE_RULES and stage not in own]


def with_choices(request: Request, problem: Problem, rng: Random) -> Problem | str:
    """The problem with its shuffled options, or the first stage that has no clear right one."""
    stages = built_in_choices(request.scheme.stages, request.scheme.ask)
    if not stages:
        return problem
    case = Case(request, problem, rng)
    choices = {}
    for stage in stages:
        options = options_for(CHOICE_RULES[stage], case, request.right.get(stage))
        if options is None:
            return stage
        choices[stage] = tuple(rng.sample(options, len(options)))
    return replace(problem, choices=choices)


def options_for(rule: ChoiceRule, case: Case, word: RightOption | None) -> list[Option] | None:
    """A stage's options, or None if no one of them is right. `word` is its entry in `[right]`."""
    firm, likely = _judgements(rule, case, tolerant=word is not None)
    judgement = firm or likely
    if word is None:
        return judgement and _offered(rule, case, judgement)
    said = _as_judgement(word, case.problem)
    if said is None:
        return None
    if judgement and (judgement.right, judgement.row) == (said.right, said.row):
        # The author has settled the doubts, but only about data that they have seen.
        return _offered(rule, case, said if case.request.same_for_all else judgement)
    if rule.factual or (firm and not case.request.same_for_all):
        return None
    if judgement:
        # A student who reads the data as the program does must not lose marks by it.
        rows = () if judgement.row is None else (judgement.row,)
        said = said._replace(doubtful=(judgement.right,) * (not rows), doubtful_rows=rows)
    return [replace(each, by_author=not each.mistake) for each in _offered(rule, case, said)]


def why_unclear(request: Request, stage: str) -> str:
    """What to tell an author whose data never give the stage a right option."""
    rule = CHOICE_RULES[stage]
    data = "these values" if request.given else "this table"
    data = data if request.same_for_all or request.given else "data like these"
    if stage in request.right:
        return f"right.{stage} disagrees with {data}; correct it, or leave it out"
    unclear = f"{stage} has no clear right option for {data}"
    if request.draws_pairs or rule.factual:
        return f"{unclear}; it needs {rule.data}"
    words = " or ".join(
        "a point as [x, y]" if key == "point" else f'"{key}"' for key in rule.answers
    )
    return f"{unclear}; give your own answer under [right], as {stage} = {words}"


def _judgements(
    rule: ChoiceRule, case: Case, *, tolerant: bool
) -> tuple[Judgement | None, Judgement | None]:
    """The judgement that is beyond doubt or, failing that, the soundest one that is allowed."""
    if rule.clear is None:
        return Judgement(rule.answers[0]), None
    if case.request.given:
        return None, rule.stated(case) if rule.stated else None
    if firm := rule.clear(case):
        return firm, None
    allowed = tolerant or not case.request.draws_pairs
    return None, rule.real(case) if rule.real and allowed else None


def _as_judgement(word: RightOption, problem: Problem) -> Judgement | None:
    """None for a point that this student's sample does not hold."""
    if isinstance(word, str):
        return Judgement(word)
    points = list(zip(problem.x, problem.y, strict=True))
    return Judgement("point", row=points.index(word)) if word in points else None


def _offered(rule: ChoiceRule, case: Case, judgement: Judgement) -> list[Option]:
    options = rule.options(case, judgement)
    doubtful = judgement.doubtful
    return [each for each in options if not each.mistake or each.plain_key not in doubtful]
