"""What a choice stage's options are made from, and the ways of making them."""

from collections.abc import Mapping
from random import Random
from typing import NamedTuple

from grader.generation.patterns import Pattern
from grader.generation.recipe import Request
from grader.regression.problem import Option, Problem

# None where the data leave the right option in any doubt.
Options = list[Option] | None


class Case(NamedTuple):
    """One student's problem, and what can be seen in it."""

    request: Request
    problem: Problem
    pattern: Pattern
    rng: Random


def all_of(right: str | None, mistakes: Mapping[str, str]) -> Options:
    """`mistakes` says what each option stands for when it is not the right one."""
    if right is None:
        return None
    return [Option(right), *(Option(key, m) for key, m in mistakes.items() if key != right)]
