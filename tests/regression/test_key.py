"""The key against known values and an independent calculation, in every arithmetic."""

import statistics
from decimal import Decimal
from fractions import Fraction
from math import sqrt

import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

from grader.marking.spans import sweep
from grader.regression.key import exact_key
from grader.regression.problem import Problem
from grader.regression.stages import NUMERIC_STAGES
from grader.regression.surd import Surd, as_fraction, exact_sqrt

pairs = st.lists(st.tuples(st.integers(-50, 2030), st.integers(-200, 200)), min_size=3, max_size=12)
usable = pairs.map(lambda rows: tuple(zip(*rows, strict=True))).filter(
    lambda columns: all(len(set(column)) > 1 for column in columns)
)


def posed(x, y):
    return Problem(x, y, {"predict_at": 7, "residual_x": x[1], "residual_y": y[1]})


@pytest.mark.parametrize(
    ("x", "y", "expected"),
    [
        ((1, 2, 3, 4, 5), (2, 3, 5, 4, 6), "3 4 10 10 9 sqrt(10)/2 sqrt(10)/2 9/10 9/10 13/10"),
        (
            (1, 2, 3, 4, 5),
            (9, 8, 8, 5, 5),
            "3 7 10 14 -11 sqrt(10)/2 sqrt(14)/2 -11*sqrt(35)/70 -11/10 103/10",
        ),
        (
            (2, 4, 6, 8, 10),
            (10, 13, 15, 19, 18),
            "6 15 40 54 44 sqrt(10) 3*sqrt(6)/2 11*sqrt(15)/45 11/10 42/5",
        ),
    ],
)
def test_known_values(x, y, expected):
    stages = NUMERIC_STAGES[5:15]
    assert [str(value) for value in exact_key(Problem(x, y), stages).values()] == expected.split()


def test_summaries_alone_give_the_line():
    summaries = {"n": 9, "mean_x": 4, "mean_y": 12, "sd_x": 2, "sd_y": 3, "r": Decimal("0.80")}
    key = exact_key(Problem(given=summaries, table=False), ("slope", "intercept", "r_squared"))
    assert list(map(str, key.values())) == ["6/5", "36/5", "16/25"]


def test_the_divisor_changes_standard_deviations_only():
    x, y = (2, 4, 6, 8, 10), (10, 13, 15, 19, 18)
    key = Problem(x, y, sd_divisor="n").floats(("slope",))
    assert key["sd_y"] == pytest.approx(statistics.pstdev(y))
    assert key["slope"] == pytest.approx(1.1)


@given(usable)
def test_the_key_agrees_with_the_statistics_module(columns):
    x, y = columns
    slope, intercept = statistics.linear_regression(x, y)
    r = statistics.correlation(x, y)
    sse = sum((b - intercept - slope * a) ** 2 for a, b in zip(x, y, strict=True))
    expected = {
        "mean_x": statistics.fmean(x),
        "mean_y": statistics.fmean(y),
        "sxx": statistics.variance(x) * (len(x) - 1),
        "sxy": statistics.covariance(x, y) * (len(x) - 1),
        "sd_x": statistics.stdev(x),
        "sd_y": statistics.stdev(y),
        "r": r,
        "slope": slope,
        "intercept": intercept,
        "prediction": intercept + slope * 7,
        "residual": y[1] - intercept - slope * x[1],
        "sse": sse,
        "r_squared": r * r,
        "std_error": sqrt(sse / (len(x) - 2)),
    }
    key = exact_key(posed(x, y), tuple(expected))
    assert {stage: float(value) for stage, value in key.items()} == pytest.approx(
        expected, abs=1e-6
    )


@given(usable)
def test_surds_and_sympy_give_the_same_exact_key(columns):
    problem = posed(*columns)
    ours = problem.exact(NUMERIC_STAGES)
    for stage, theirs in exact_key(problem, NUMERIC_STAGES).items():
        assert sympy.Rational(ours[stage] ** 2) == theirs**2
        assert (float(ours[stage]) < 0) == (theirs < 0)


@given(usable)
def test_every_route_gives_the_key(columns):
    problem = posed(*columns)
    values = problem.known(float) | {k: float(v) for k, v in problem.exact(NUMERIC_STAGES).items()}
    for stage in problem.graph.definitions:
        for formula, _ in problem.graph.routes[stage]:
            results = sweep(formula, [(values[name],) for name in formula.inputs])
            assert results == [pytest.approx(values[stage], abs=1e-5)]


def test_no_route_comes_back_to_its_own_stage():
    graph = posed((1, 2, 3), (2, 4, 5)).graph

    def visit(node, path):
        if node in graph.routes:
            assert graph.stage_of[node] not in path
            for each in {each for route in graph.routes[node] for each in route.nodes}:
                visit(each, {*path, graph.stage_of[node]})

    for stage in graph.definitions:
        visit(stage, set())


def test_roots_are_simplified_and_finely_approximated():
    assert exact_sqrt(Fraction(9, 4)) == Fraction(3, 2)
    assert exact_sqrt(Fraction(5, 8)) == Surd(Fraction(1, 4), 10)
    assert abs(as_fraction(exact_sqrt(2)) ** 2 - 2) < Fraction(1, 10**55)
