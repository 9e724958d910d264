"""Labels that mention one question and mean another, and numbered lists that look like data."""

import pytest

from grader.parsing.answer_layout import pairs_in_rows
from grader.parsing.labels import Labels
from grader.parsing.vocabulary import Vocabulary

ASK = ("slope", "intercept", "r_squared", "residual", "slope_se", "t", "p_value")


@pytest.mark.parametrize(
    ("label", "stage"),
    [
        ("p-value for slope", "p_value"),
        ("t for the slope", "t"),
        ("slope t", "t"),
        ("standard error of the slope", "slope_se"),
        ("my estimate of the slope", "slope"),
        ("the y-intercept is about", "intercept"),
        ("residual error", "residual"),
        ("adjusted R^2", None),
        ("R-sq(adj)", None),
        ("x-intercept", None),
        ("std err slope", None),
        ("slope numerator", None),
        ("residual squared", None),
        ("slope under H0", None),
        ("hypothesised value of the slope", None),
        ("slope under Ha", None),
        ("slope (t/ha)", "slope"),
        ("intercept in kg per ha", "intercept"),
        ("1b)", "intercept"),
        ("1b) slope of the line", "slope"),
        ("1(d)", "residual"),
        ("1a) intercept", "intercept"),
        ("4a) slope", "slope"),
        ("4a)", None),
    ],
)
def test_a_label_is_not_taken_for_a_stage_that_it_only_mentions(label, stage):
    (place,) = Labels([Vocabulary(ask=ASK)]).places((label,))
    assert place == ((0, stage) if stage else "unknown")


def test_the_words_of_a_form_outrank_its_letters():
    headers = "2a) Intercept of the line", "2b) My estimate of the slope", "2d)", "3a) slope"
    places = Labels([Vocabulary(ask=ASK)] * 2).places(headers)
    assert places == [(1, "intercept"), (1, "slope"), (1, "residual"), "unknown"]


def test_a_symbol_in_brackets_is_no_lettered_part():
    [(label, text)] = pairs_in_rows([["Q3(r) 0.9"]])
    assert Labels([Vocabulary(ask=("slope", "r"))]).place([(label, text)]).has(0, "r")


def labels_in(text):
    return [label for label, _ in pairs_in_rows([[line] for line in text.splitlines()])]


def test_a_letter_in_a_numbered_list_does_not_make_data_of_the_rest():
    assert labels_in("1.1 -2.9\n1.2 33.5\n2.1 B\n2.2 7.3") == ["1.1", "1.2", "2.1", "2.2"]
    assert labels_in("1 0.9\n2 B\n3 1.3") == ["1", "2", "3"]


def test_data_above_a_lettered_answer_are_still_data():
    assert labels_in("1 2\n2 3\n3 5\n1. B") == ["", "", "", "1"]
