"""What a choice stage's options are made from, and the ways of making them."""

from collections.abc import Mapping
from random import Random
from typing import NamedTuple

from grader.generation.patterns import Pattern
from grader.generation.recipe import Request
from grader.regression.problem import Option, Problem

# None where the data leave the right option in any doubt.
Options = list[Option] | None
_WRONG_OPTIONS = 3


class Case(NamedTuple):
    """One student's problem, and what can be seen in it."""

    request: Request
    problem: Problem
    pattern: Pattern
    rng: Random

    def some_of(self, right: str, wrong: Mapping[str, str]) -> Options:
        """The right option, and a few of the wrong ones."""
        keys = self.rng.sample([key for key in wrong if key != right], _WRONG_OPTIONS)
        return all_of(right, {key: wrong[key] for key in keys})


def all_of(right: str | None, mistakes: Mapping[str, str]) -> Options:
    """`mistakes` says what each option stands for when it is not the right one."""
    if right is None:
        return None
    return [Option(right), *(Option(key, m) for key, m in mistakes.items() if key != right)]
