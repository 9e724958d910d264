"""The right option of each choice stage, against the data and the story."""

import tomllib
from collections import Counter
from importlib.resources import files
from random import Random
from statistics import correlation, linear_regression

import pytest
from msgspec.structs import asdict, replace

from grader.authoring.assignment import Assignment
from grader.authoring.exercise_files import bundled_names, load_exercise, request_for
from grader.errors import AuthorError
from grader.generation.choices import CHOICE_RULES, options_for
from grader.generation.generator import Generator
from grader.generation.options import Case
from grader.generation.recipe import Recipe
from grader.regression.problem import Problem
from grader.regression.stages import built_in_stages, plots
from grader.rendering.choices import line_caveat, option_feedback, option_texts, right_option
from grader.rendering.document import plain
from grader.rendering.templates import Templates

WORDING = files("grader.templates").joinpath("wording", "en", "choices.toml").read_text("utf-8")
CHOICE_MISTAKES = (
    *tomllib.loads(WORDING)["mistakes"],
    *("points_misplotted", "fan_missed"),
    *("leverage_misjudged", "influence_assumed", "influence_missed"),
)


def drawn(name, ask=None, count=40, **recipe):
    exercise = load_exercise(name, ask)
    exercise = replace(exercise, data=Recipe(**recipe)) if recipe else exercise
    return list(map(Generator(request_for(exercise)).draw, map(str, range(count))))


def right(problem, stage):
    (option,) = (each for each in problem.choices[stage] if each.mistake is None)
    return option


def voice_of(name):
    return Templates().exercise_texts(Assignment(title="", exercises=(load_exercise(name),)))[0]


def test_direction_and_strength_follow_r():
    seen = set()
    for p in drawn("river-mayflies"):
        r = correlation(p.x, p.y)
        way = "none" if abs(r) < 0.2 else "positive" if r > 0 else "negative"
        size = "weak" if abs(r) < 0.3 else "strong" if abs(r) > 0.85 else "moderate"
        assert (right(p, "direction").key, right(p, "strength").key) == (way, size)
        assert size != "moderate" or 0.5 < abs(r) < 0.7
        seen |= {way, size}
    assert len(seen) == 6


def test_the_outlier_is_the_point_whose_removal_helps_most_and_its_pull_is_as_said():
    effects = set()
    for p in drawn("tree-heights"):
        effects.add(effect := right(p, "outlier_effect").key)
        rests = [(p.x[:i] + p.x[i + 1 :], p.y[:i] + p.y[i + 1 :]) for i in range(len(p.x))]
        best = max(rests, key=lambda rest: correlation(*rest))
        if right(p, "outlier").key == "none":
            assert effect == "unchanged"
            assert correlation(*best) - correlation(p.x, p.y) < 0.05
        else:
            assert {right(p, "outlier").figures["point_x"]} == set(p.x) - set(best[0])
            steeper = linear_regression(*best).slope > linear_regression(p.x, p.y).slope
            assert effect == ("steeper" if steeper else "flatter")
    assert effects == {"steeper", "flatter", "unchanged"}


def test_a_residual_goes_by_the_stated_line():
    for p in drawn("taxi-fares"):
        g = p.given
        above = g["residual_y"] > g["intercept"] + g["slope"] * g["residual_x"]
        assert right(p, "residual_meaning").key == ("positive_under" if above else "negative_over")


def test_trust_goes_by_the_range():
    found = {
        (min(p.x) < p.given["predict_at"] < max(p.x), right(p, "prediction_trust").key)
        for p in drawn("child-height")
    }
    assert found == {(True, "inside"), (False, "outside")}


def test_the_sign_of_the_slope_is_that_of_r():
    found = {(p.given["r"] > 0, right(p, "slope_sign").key) for p in drawn("rain-and-yield")}
    assert found == {(True, "positive"), (False, "negative")}


@pytest.mark.parametrize(
    ("name", "stage", "key"),
    [
        ("ice-cream-rescues", "causation", "association"),
        ("child-height", "intercept_meaning", "no_meaning"),
        ("heating-gas", "residual_pattern", "scatter"),
    ],
)
def test_the_story_settles_the_option(name, stage, key):
    assert {right(p, stage).plain_key for p in drawn(name, count=10)} == {key}


@pytest.mark.parametrize(
    ("name", "shape", "keys"),
    [
        ("yeast-growth", "exponential", {"form": "exponential", "line_suitable": "curved"}),
        ("typing-practice", "logarithmic", {"form": "logarithmic", "residual_pattern": "curve"}),
        ("wheat-fertiliser", "quadratic", {"form": "quadratic", "direction": "turns"}),
        ("shoe-size-quiz", "none", {"form": "none", "line_suitable": "none"}),
    ],
)
def test_the_shape_settles_the_option_and_differs_between_students(name, shape, keys):
    one_shape = asdict(load_exercise(name).data) | {"shape": shape}
    for p in drawn(name, count=8, **one_shape):
        assert {stage: right(p, stage).key for stage in keys} == keys
    assert {keys["form"], "linear"} <= {right(p, "form").key for p in drawn(name, count=20)}


def test_the_right_option_moves_about():
    problems = drawn("cricket-chirps", count=200)
    places = Counter(p.choices["roles"].index(right(p, "roles")) for p in problems)
    assert len(places) == 4
    assert min(places.values()) > 30


def test_every_stage_can_be_asked_of_an_ordinary_exercise():
    stages = built_in_stages().of_kind("choice")
    assert set(CHOICE_RULES) == set(stages)
    # Those about plots each need a sheet or data of their own, and are tested on those.
    stages = tuple(name for name in stages if built_in_stages()[name] not in plots.STAGES)
    (problem,) = drawn("study-hours", stages, count=1)
    assert tuple(problem.choices) == stages


def test_an_own_table_is_judged_or_refused():
    x = (1, 2, 3, 4, 5, 6, 7, 8)
    (doubling,) = drawn("study-hours", ("form",), 1, x=x, y=tuple(2**n for n in x))
    assert right(doubling, "form").key == "exponential"
    with pytest.raises(AuthorError, match=r"form has no clear right option for this table.*right"):
        drawn("study-hours", ("form",), 1, x=x, y=(2, 1, 7, 3, 8, 4, 3, 6))


def test_every_option_is_worded_and_no_hint_quotes_the_right_one():
    mistakes, longest, asked = set(), 0, 0
    for name in bundled_names():
        exercise_text = voice_of(name)
        if set(exercise_text.exercise.ask).isdisjoint(CHOICE_RULES):
            continue
        for p in drawn(name, count=12):
            for stage, options in p.choices.items():
                _, answer, why = map(plain, right_option(exercise_text, p, stage))
                texts = list(map(plain, option_texts(exercise_text, p, stage)))
                hints = [
                    plain(part)
                    for place, option in enumerate(options)
                    if option.mistake
                    for part in option_feedback(exercise_text, p, stage, place)
                ]
                assert "{" not in "".join([*texts, *hints, why])
                assert not any(answer in hint or why in hint for hint in hints)
                mistakes |= {option.mistake for option in options}
                longest += answer == max(texts, key=len)
                asked += 1
    assert mistakes >= {*CHOICE_MISTAKES, None}
    assert longest / asked < 0.35
    for mistake in mistakes - {None}:
        assert all(
            f"mistakes.{mistake}.{p}" in exercise_text.wording for p in ("title", "next", "teach")
        )


@pytest.mark.parametrize(
    ("y", "words"),
    [
        ((1, 2, 4, 8, 16, 32, 64, 128), "curve"),
        ((2, 4, 7, 8, 10, 13, 1, 16), "One point"),
        ((5, 1, 6, 2, 2, 7, 1, 5), "so weak"),
        ((2, 5, 5, 9, 9, 13, 13, 17), None),
    ],
)
def test_a_misleading_line_gets_a_caveat(y, words):
    caveat = plain(line_caveat(voice_of("study-hours"), Problem(tuple(range(1, 9)), y)))
    assert words in caveat if words else not caveat


def test_a_weak_fit_does_not_offer_its_standard_error_as_the_spread_about_the_mean():
    def offered(r):
        problems = drawn("study-hours", ("std_error_meaning",), 8, r=r, numbers="free")
        return {each.plain_key for p in problems for each in p.choices["std_error_meaning"]}

    assert "about_mean" not in offered((0.3, 0.5))
    assert "about_mean" in offered((0.9, 0.97))


def test_nothing_that_is_true_of_an_exact_line_is_offered_as_wrong():
    ask = ("slope_meaning", "intercept_meaning", "r_squared_meaning")
    for p in drawn("study-hours", ask, 8, x=(1, 2, 3, 4, 5), y=(27, 34, 41, 48, 55)):
        keys = {each.key for stage in ask for each in p.choices[stage]}
        assert not any(key.startswith("certain") or key.endswith("over_half") for key in keys)


def offered(stage, x, y):
    request = request_for(load_exercise("tree-heights", (stage,)))
    options = options_for(CHOICE_RULES[stage], Case(request, Problem(x, y), Random(1)), None)
    return {each.key for each in options}


@pytest.mark.parametrize(
    ("stage", "option"), [("outlier", "none"), ("outlier_effect", "unchanged")]
)
def test_an_outlier_at_one_end_could_be_taken_for_a_bend(stage, option):
    x = (8, 11, 12, 16, 17, 20, 22, 25, 27, 28)
    assert option not in offered(stage, x, (45, 69, 71, 73, 75, 78, 81, 86, 87, 88))
    assert option in offered(stage, x, (66, 45, 71, 73, 75, 78, 81, 86, 87, 88))


def test_a_curve_that_fits_as_well_as_the_line_is_not_offered():
    x, y = (1, 4, 5, 10, 12, 13, 15, 18, 19), (19, 58, 66, 87, 78, 91, 127, 117, 125)
    assert offered("form", x, y) == {"linear", "quadratic", "exponential", "none"}
    assert "curved" not in offered("line_suitable", x, y)
    straight = (25, 44, 41, 77, 80, 93, 97, 121, 120)
    assert {"logarithmic", "exponential"} < offered("form", x, straight)


def test_a_valley_that_one_point_hides_is_not_offered():
    x = (20, 40, 75, 90, 135, 165, 195, 235, 250, 290, 300, 350)
    y = (55, 81, 79, 84, 74, 69, 69, 62, 62, 77, 74, 82)
    assert offered("form", x, y) == {"none", "linear", "exponential", "logarithmic"}
    assert offered("direction", x, y) == {"none", "positive", "negative"}
