"""Every bundled exercise, as its students see it."""

import json
import re
from math import log
from pathlib import Path

import pytest
from msgspec.structs import replace

from grader.authoring.exercise_files import bundled_names, load_exercise, request_for
from grader.generation.generator import Generator
from grader.marking.precision import Precision
from grader.marking.problem import mark_problem
from grader.rendering.document import Working, plain
from grader.rendering.exercise_text import ExerciseText
from grader.rendering.feedback import feedback_text
from grader.rendering.formats.terminal import as_text
from grader.rendering.maths.numerals import Numerals
from grader.rendering.plots import residual_plot
from grader.rendering.sheet import instructions, questions, statement
from grader.rendering.solution import worked
from grader.rendering.templates import Templates
from grader.rendering.wording import Wording
from tests.servers import right_answers


def drawn(name, mark="."):
    exercise = load_exercise(name)
    return ExerciseText(exercise, Wording(), Numerals(mark)), Generator(request_for(exercise)).draw(
        "1"
    )


# Between them these have each thing that a page can hold. Checking a page of all takes minutes.
VARIED = [
    *("market-stall", "heating-gas", "flat-rents", "bacteria-counts", "checking-a-report"),
    *("candle-burning", "puppy-weights", "commute-r", "advertising-excel", "screen-time"),
    "kayak-rentals",
]


@pytest.mark.parametrize("names", [VARIED, ["heating-gas"]], ids=["varied", "alone"])
def test_pages_are_accessible_and_fit_a_phone(grader, page, assert_accessible, names):
    settings = f'feedback = "solution"\nproblems = {json.dumps(names)}'
    Path("all.toml").write_text(settings, encoding="utf-8")
    grader("generate", "all.toml", "--students", 1, "--seed", 1, "--out", "hw")
    right = right_answers(Path("hw"))["s0001"]
    typed = [text if at % 3 else str(-float(text)) for at, text in enumerate(right.values())]
    # A table that lacks many of the questions would wait for review.
    prefixes = [f"{number}." * (len(names) > 1) for number in range(1, len(names) + 1)]
    asked = (
        p + s for p, name in zip(prefixes, names, strict=True) for s in load_exercise(name).ask
    )
    others = [label for label in asked if label not in right]
    drawn_lines = ["(2 3) (9 31)" * ("draw_" in label) for label in others]
    rows = (["student", *right, *others], ["s0001", *typed, *drawn_lines])
    Path("typed.csv").write_text("\n".join(map(",".join, rows)), encoding="utf-8")
    grader("grade", "hw", "typed.csv")
    for folder in ("sheets", "solutions", "results/feedback"):
        page.goto(Path("hw", folder, "s0001.html").resolve().as_uri())
        text = page.inner_text("body")
        assert all(load_exercise(name).title in text for name in names)
        assert_accessible(page)


def test_words_keep_their_distance_from_symbols(grader, page):
    grader("generate", "rain-and-yield", "--students", 1, "--seed", 1, "--out", "hw")
    page.goto(Path("hw/solutions/s0001.html").resolve().as_uri())
    margins = "all => all.map(math => getComputedStyle(math).marginLeft)"
    assert set(page.eval_on_selector_all(".maths:not(.link)", margins)) == {"0px"}
    assert page.inner_text("body").count("Rainfall and barley") == 1


@pytest.mark.parametrize("name", bundled_names())
def test_a_solution_keeps_the_sheets_order_and_its_decimal_mark(name):
    exercise_text, problem = drawn(name, ",")
    solution = worked(None, exercise_text, problem)
    titles = "\n".join(plain(block.title) for block in solution if isinstance(block, Working))
    numbers = re.findall(r"^(\d+)\. ", titles, re.MULTILINE)
    assert numbers == [question.number for question in questions(exercise_text, problem)]
    # A program's output keeps its own decimal point.
    solution = [block for block in solution if block.kind != "output"]
    text = as_text(
        [*statement(exercise_text, problem), *questions(exercise_text, problem), *solution]
    )
    assert not re.search(r"\d\.\d", text)


def test_a_sheet_with_no_table_or_plot_states_the_units():
    said = as_text(statement(*drawn("taxi-fares")))
    assert "Here x is distance (miles) and y is fare (dollars)." in said


def test_the_slope_is_worked_by_the_route_that_the_sheet_takes():
    by_sums, by_r = (as_text(worked(None, *drawn(n))) for n in ("delivery-times", "car-value"))
    assert "b1 = Sxy/Sxx" in by_sums and "Correlation" not in by_sums
    assert "b1 = r·sy/sx" in by_r and "Check of the slope" in by_r


@pytest.mark.parametrize("name", ["flat-rents", "rain-and-yield", "spring-stretch"])
def test_working_from_decimals_has_no_long_fractions(name):
    assert not re.search(r"(?<![.\d])\d{4,}/|/\d{4,}(?![.\d])", as_text(worked(None, *drawn(name))))


def test_a_sheet_that_asks_for_figures_says_not_to_round_totals():
    usual = drawn("study-hours")[0]
    exercise = replace(usual.exercise, precision=Precision(figures=3))
    assert "round totals" in as_text(instructions(ExerciseText(exercise, Wording(), Numerals())))
    assert "round totals" not in as_text(instructions(usual))


def test_a_bad_prediction_inside_a_residual_is_shown_the_line():
    exercise_text, problem = drawn("taxi-fares")
    given = problem.given
    typed = {"residual": str(given["residual_y"] - given["slope"] * given["residual_x"])}
    marks = mark_problem(problem, request_for(exercise_text.exercise).scheme, typed)
    hint = feedback_text(exercise_text, problem, marks, "residual", "hint")
    assert "Use the whole equation: ŷ = b0 + b1x." in hint


def test_a_sheet_that_only_reads_output_sets_no_test():
    assert "significance level" not in as_text(statement(*drawn("phone-prices-minitab")))


@pytest.mark.parametrize("name", ["loaf-height", "puzzle-practice", "race-training"])
def test_a_solution_finds_both_means_before_their_table_and_brackets_a_remark_once(name):
    said = as_text(worked(None, *drawn(name)))
    assert max(said.index("Mean of x"), said.index("Mean of y")) < said.index("Row")
    assert not re.search(r"\(\([a-z]+[ (]\w", said)
    assert not re.search(r"√\d{4,}[/)]", "".join(re.findall(r"\(exactly .*", said)))


def step_of(name, title):
    text, problem = drawn(name)
    steps = (each for each in worked(None, text, problem) if isinstance(each, Working))
    [step] = (each for each in steps if plain(each.title).endswith(title))
    return problem, plain(tuple(step.chain))


def test_an_authors_sum_is_worked_with_its_total():
    problem, shown = step_of("bacteria-counts", "Intercept for ln y")
    assert shown.count("Σ") == 1
    assert f"{sum(map(log, problem.y)):.4f}/7" in shown


def test_r_is_worked_by_the_route_that_the_sheet_takes():
    assert "cov/(sx·sy)" in step_of("orchard-harvest", "Correlation")[1]
    problem, shown = step_of("job-ratings", "Correlation")
    assert f"−√{problem.given['r_squared']}" in shown
    assert "Sxy" not in plain(drawn("job-ratings")[0].hint(problem, "r"))


def test_the_zero_line_of_a_residual_plot_crosses_the_whole_plot():
    svg = residual_plot(Templates(), *drawn("battery-drain"), readable=True).svg
    frame = re.search(r'fill="none" d="M([\d.]+) [\d.]+V[\d.]+H([\d.]+)"', svg)
    line = re.search(r'stroke-width="2" d="M([\d.]+) [\d.]+L([\d.]+) ', svg)
    assert list(map(float, line.groups())) == pytest.approx(list(map(float, frame.groups())))


@pytest.mark.parametrize("name", ["orchard-harvest", "seedling-light", "bakery-orders"])
def test_a_sheet_states_the_divisor_that_its_answers_depend_on(name):
    assert "divide by n − 1" in plain(instructions(drawn(name)[0])[0].text)


def test_a_solution_restates_a_question_that_has_facts_of_its_own():
    text, problem = drawn("cricket-chirps")
    steps = (each for each in worked(None, text, problem) if isinstance(each, Working))
    assert text.drawn_values(problem)["kept"] in plain(list(steps)[-1].after)
