"""Data on which a mistake would earn marks are screened out."""

from grader.generation.screening import Clash, clashes
from grader.marking.problem import mark_problem
from grader.marking.scheme import Scheme
from grader.regression.problem import Problem


def test_a_mistake_may_not_give_what_another_books_formula_does():
    # SSE is 9.863, so s is 1.570. Dividing by n gives 1.282, and so does a rearranged SSE.
    problem = Problem((5, 6, 7, 8, 10, 12), (204, 203, 205, 204, 204, 209))
    scheme = Scheme(ask=("std_error",))
    marks = mark_problem(problem, scheme, {"std_error": "1.282"})
    assert marks.stages["std_error"].verdict == "correct"
    assert Clash("std_error_divisor", "std_error") in set(clashes(problem, scheme))
