"""Marking every problem on a sheet."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

from grader.marking.problem import mark_problem
from grader.marking.results import ProblemMarks
from grader.marking.scheme import Scheme
from grader.regression.problem import Problem

# A sheet's problems, and the answers to each.
Work = tuple[Sequence[Problem], Sequence[Mapping[str, str]]]


def mark_work(schemes: Sequence[Scheme], work: Work) -> tuple[ProblemMarks, ...]:
    return tuple(map(mark_problem, work[0], schemes, work[1]))


def marker(schemes: Sequence[Scheme]) -> Callable[[Work], tuple[ProblemMarks, ...]]:
    """For another process to start from: it then loads this package and little else."""
    return partial(mark_work, schemes)


def total(marks: Sequence[ProblemMarks]) -> float:
    return marks[0].score if len(marks) == 1 else round(sum(each.score for each in marks), 9)
