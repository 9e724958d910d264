"""The exact key, through sympy. Import this only where it is needed: sympy is slow to load."""

import sympy

from grader.regression.formula import root
from grader.regression.problem import Figure, Problem

root.register(sympy.Expr, sympy.sqrt)


def exact_key(problem: Problem, stages: tuple[str, ...]) -> dict[str, sympy.Expr]:
    """The value of each numeric stage, as a rational or a simplified surd."""
    values = problem.graph.evaluate(problem.known(_rational), stages)
    return {stage: values[stage] for stage in stages}


def _rational(figure: Figure) -> sympy.Rational:
    return sympy.Rational(*figure.as_integer_ratio())
