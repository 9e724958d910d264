"""Concept questions that go by each student's own numbers and story."""

import re
from math import exp, log, log10
from pathlib import Path

import pytest
from msgspec.structs import replace

from grader.authoring.exercise_files import load_exercise, request_for
from grader.errors import AuthorError
from grader.generation.generator import Generator
from grader.marking.problem import mark_problem
from grader.regression.problem import Option
from grader.rendering.choices import option_texts, right_option
from grader.rendering.document import plain
from grader.rendering.exercise_text import ExerciseText
from grader.rendering.formats.terminal import as_text
from grader.rendering.maths.numerals import Numerals
from grader.rendering.sheet import questions, statement
from grader.rendering.wording import Wording

OWN = """
title = "Own"
story = "It is {animal}."
x = { name = "x", label = "x" }
y = { name = "y", label = "y" }
gives = []
ask = ["legs"]

[values]
animal = ["a hen", "a dog", "an ant"]
count = { goes_with = "animal", one_of = [2, 4, 6] }

[questions.legs]
text = "Which is true?"
offer = 3
options = [
  { text = "two legs", right = "count == 2", why = "Birds have two." },
  { text = "four legs", right = "count == 4" },
  { text = "six legs", right = "count == 6" },
  { text = "some legs", right = true },
  { text = "no legs" },
]
"""


def drawn(name, count, ask=None):
    exercise = load_exercise(name, ask)
    request = request_for(exercise)
    problems = list(map(Generator(request).draw, map(str, range(count))))
    return ExerciseText(exercise, Wording(), Numerals()), request.scheme, problems


def right(problem, stage):
    (option,) = (each for each in problem.choices[stage] if each.mistake is None)
    return option


def own_file(tmp_path, old="", new=""):
    assert old in OWN
    path = Path(tmp_path, "own.toml")
    path.write_text(OWN.replace(old, new), encoding="utf-8")
    return str(path)


def test_options_quote_a_stated_slope():
    text, _, problems = drawn("ice-cream-rescues", 10)
    for p in problems:
        said = plain(right_option(text, p, "slope_meaning")[1])
        step, size = re.fullmatch(r"For every (\d+) extra cones, .* ([\d.]+) \w+\.", said).groups()
        assert float(size) == pytest.approx(int(step) * float(p.given["slope"]), rel=0.005)


def test_an_asked_slope_is_quoted_too_roughly_to_earn_a_mark():
    _, scheme, problems = drawn("car-value", 15, ("slope", "slope_meaning"))
    # A slope so round that every rough number would give it away is not quoted at all.
    quoting = [p for p in problems if right(p, "slope_meaning").figures]
    assert len(quoting) >= 12
    for p in quoting:
        option = right(p, "slope_meaning")
        implied = -float(option.figures["size"]) / option.figures["step"]
        assert option.key == "predicted.falls"
        assert implied == pytest.approx(float(p.key["slope"]), rel=0.081)
        for typed in (f"{implied:.2g}", f"{implied:.3f}"):
            assert mark_problem(p, scheme, {"slope": typed}).stages["slope"].credit == 0


def test_no_option_quotes_an_asked_intercept_r_squared_or_standard_error():
    meanings = ("intercept_meaning", "r_squared_meaning", "std_error_meaning")
    _, _, problems = drawn("study-hours", 3, ("intercept", "r_squared", "std_error", *meanings))
    assert not any(o.figures for p in problems for s in meanings for o in p.choices[s])


def test_the_share_explained_goes_by_r():
    _, _, problems = drawn("rain-and-yield", 20)
    found = {(p.given["r"] ** 2 > 0.5, right(p, "r_squared_meaning").key) for p in problems}
    forms = {each for each in found if each[1] != "variation"}
    assert forms == {(True, "variation.over_half"), (False, "variation.under_half")}


@pytest.mark.parametrize(
    ("name", "stage", "words", "if_so", "if_not"),
    [
        ("caffeine-tapping", "causation", "at random", "cause", "association"),
        ("cricket-chirps", "roles", "forecast", "x_explains", "y_explains"),
    ],
)
def test_the_right_option_goes_by_the_students_own_story(name, stage, words, if_so, if_not):
    text, _, problems = drawn(name, 16)
    stories = (" ".join(as_text(statement(text, p)).split()) for p in problems)
    found = {
        (words in s, right(p, stage).plain_key) for s, p in zip(stories, problems, strict=True)
    }
    assert found == {(True, if_so), (False, if_not)}


@pytest.mark.parametrize(
    ("name", "stage", "right_by_words"),
    [
        (
            "cricket-chirps",
            "data_suitable",
            {
                "and measured the (humidity|depth of the water)\\.": "Yes: both variables",
                "in August|last year": "No: the two variables were recorded on two separate",
                "its kind|three ponds": "No: one of the variables only sorts",
            },
        ),
        (
            "car-weight",
            "units",
            {
                "fuel use from mass": "Slope: L per kg. Intercept: L.",
                "mass from fuel use": "Slope: kg per L. Intercept: kg.",
            },
        ),
    ],
)
def test_the_right_option_goes_by_the_students_own_question(name, stage, right_by_words):
    text, _, problems = drawn(name, 24)
    seen = set()
    for p in problems:
        [prompt] = (plain(each.prompt) for each in questions(text, p) if each.stage == stage)
        [words] = (each for each in right_by_words if re.search(each, prompt))
        assert plain(right_option(text, p, stage)[1]).startswith(right_by_words[words])
        seen.add(words)
    assert seen == set(right_by_words)


def test_the_story_predicts_y_where_another_question_does():
    _, _, problems = drawn("cricket-chirps", 10, ("roles", "r"))
    assert {right(p, "roles").key for p in problems} == {"x_explains"}


def test_an_instructors_wording_of_an_option_stands_for_its_forms():
    text, _, (problem,) = drawn("ice-cream-rescues", 1)
    wording = Wording({"options.slope_meaning.predicted.text": "Pente : {slope}."})
    reworded = ExerciseText(text.exercise, wording, Numerals())
    said = plain(right_option(reworded, problem, "slope_meaning")[1])
    assert said == f"Pente : {problem.given['slope']}."


def test_options_that_were_issued_with_no_figures_still_read():
    text, _, (problem,) = drawn("plumber-bills", 1)
    keys = ("predicted", "certain", "causal", "reversed", "at_zero")
    issued = replace(problem, choices={"slope_meaning": tuple(map(Option, keys))})
    texts = list(map(plain, option_texts(text, issued, "slope_meaning")))
    assert (
        texts[0] == "It is the change in predicted total bill for each extra hour of time worked."
    )
    assert len(set(texts)) == 5 and "{" not in "".join(texts)


def test_values_go_together_and_one_true_option_is_offered(tmp_path):
    text, _, problems = drawn(own_file(tmp_path), 30)
    seen = set()
    for p in problems:
        story = as_text(statement(text, p))
        true = {"some legs", {2: "two legs", 4: "four legs", 6: "six legs"}[p.given["count"]]}
        assert {2: "a hen", 4: "a dog", 6: "an ant"}[p.given["count"]] in story
        assert "count" not in story
        texts = list(map(plain, option_texts(text, p, "legs")))
        _, answer, why = map(plain, right_option(text, p, "legs"))
        assert len(texts) == 3 and true & set(texts) == {answer}
        assert (why == "Birds have two.") == (answer == "two legs")
        seen.add(answer)
    assert len(seen) == 4


def test_an_offered_choice_follows_through_though_another_statement_is_true(tmp_path):
    source = own_file(tmp_path, 'ask = ["legs"]', 'ask = ["total", "legs"]')
    Path(source).write_text(
        Path(source).read_text(encoding="utf-8").replace("count ==", "total ==")
        + '[questions.total]\ntext = "How many?"\nanswer = "count"\n',
        encoding="utf-8",
    )
    _, scheme, problems = drawn(source, 20)
    p = next(p for p in problems if Option("3", "legs_3") in p.choices["legs"])
    letter = "ABC"[p.choices["legs"].index(Option("3", "legs_3"))]
    marks = mark_problem(p, scheme, {"total": "6", "legs": letter})
    assert marks.stages["legs"].verdict == "follow_through"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("[2, 4, 6]", "[2, 4, 6, 8]", "animal has 3 possible values, and this has 4"),
        ('= "animal"', '= "animl"', "did you mean 'animal'"),
        ('= "animal"', '= "count"', "count goes with another value itself"),
        ("offer = 3", "offer = 6", "no more than you list"),
        ("offer = 3", "offer = 5", "needs 4 wrong options, and has 3"),
        ("offer = 3", "", "are right together"),
    ],
)
def test_faults_are_named(tmp_path, old, new, message):
    with pytest.raises(AuthorError, match=message):
        load_exercise(own_file(tmp_path, old, new))


def verdicts(problem, scheme, typed):
    marks = mark_problem(problem, scheme, typed).stages
    return {marks[stage].verdict for stage in typed}


def test_logarithms_that_are_rounded_on_the_way_are_sound_work():
    _, scheme, problems = drawn("bacteria-counts", 3)
    for p in problems:
        logs = [round(log(y), 3) for y in p.y]
        mean_x, mean_log = round(sum(p.x) / 7, 3), round(sum(logs) / 7, 3)
        products = sum((x - mean_x) * (each - mean_log) for x, each in zip(p.x, logs, strict=True))
        slope = round(products / sum((x - mean_x) ** 2 for x in p.x), 3)
        intercept = round(mean_log - slope * mean_x, 3)
        count = exp(round(intercept + slope * float(p.given["predict_at"]), 3))
        typed = {"fitted_slope": f"{slope:.3f}", "fitted_intercept": f"{intercept:.3f}"}
        assert verdicts(p, scheme, typed | {"predicted_count": f"{count:.1f}"}) == {"correct"}


def test_an_exponent_that_is_rounded_is_sound_work():
    _, scheme, problems = drawn("animal-energy", 8)
    for p in problems:
        exponent = float(p.given["log_c"]) + float(p.given["power"]) * log10(p.given["mass"])
        estimate = 10 ** float(f"{exponent:.3g}")
        assert verdicts(p, scheme, {"estimate": f"{estimate:.3f}"}) == {"correct"}


def test_the_slopes_meaning_cannot_be_told_from_its_words_alone():
    text, _, problems = drawn("candle-burning", 12, ("slope", "slope_meaning"))
    quoting = [p for p in problems if right(p, "slope_meaning").figures]
    assert len(quoting) >= 9
    for p in quoting:
        [rival] = (o for o in p.choices["slope_meaning"] if o.plain_key == "wrong_size")
        ratio = float(rival.figures["size"]) / float(right(p, "slope_meaning").figures["size"])
        assert not 0.5 < ratio < 2
        words = [re.sub(r"[\d.]+", "", plain(o)) for o in option_texts(text, p, "slope_meaning")]
        assert len(set(words)) == len(words) - 1


def test_sorting_changes_nothing_just_where_the_columns_are_in_one_order():
    _, _, problems = drawn("cricket-chirps", 25)
    found = {(list(p.y) == sorted(p.y), right(p, "pairing").plain_key) for p in problems}
    assert found == {(True, "in_order"), (False, "same_case")}


@pytest.mark.parametrize(
    ("name", "stage", "count"),
    [("salty-seedlings", "intercept_meaning", 2), ("news-headlines", "next_study", 4)],
)
def test_a_class_has_several_right_options(name, stage, count):
    _, _, problems = drawn(name, 20)
    assert len({right(p, stage).plain_key for p in problems}) == count
