"""Sharing out an exercise's datasets, so that spare sheets take none that a student needs."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from grader.errors import AuthorError
from grader.generation.distinct import Distinct
from grader.generation.generator import Generator
from grader.regression.problem import Problem


class Draw(NamedTuple):
    """A problem as first drawn from its seed, for a student or for a spare sheet."""

    problem: Problem
    seed: str
    spare: bool


def admit_all(
    generator: Generator,
    draws: Sequence[Draw],
    issued: Sequence[Problem],
    spares: Sequence[Problem],
) -> list[Problem]:
    """A problem for each draw, given those that students and spare sheets have already.

    Spares are treated just as students are while the data go round, so that nothing tells them
    apart. Past that, only students are kept unlike each other: those who share data wait for each
    other's feedback.
    """
    if spares or any(each.spare for each in draws):
        with suppress(AuthorError):
            alike = Distinct(generator, (*issued, *spares))
            admitted = [alike.admit(each.problem, each.seed) for each in draws]
            new = [problem for problem, draw in zip(admitted, draws, strict=True) if not draw.spare]
            if _count_datasets(generator, *issued, *new) == (
                _count_datasets(generator, *issued) + len(new)
            ):
                return admitted
    distinct = Distinct(generator, issued)
    return [e.problem if e.spare else distinct.admit(e.problem, e.seed) for e in draws]


def _count_datasets(generator: Generator, *problems: Problem) -> int:
    return len({each.data_identity(generator.request.scheme.stages) for each in problems})
