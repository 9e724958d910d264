"""Keeping each student's problem unlike every classmate's."""

from collections.abc import Iterable

from grader.errors import AuthorError
from grader.generation.generator import Generator
from grader.regression.problem import Problem
from grader.regression.stages import numeric_stages

_TRIES = 200
# Some sheets have few possible answers (only a mean, say), and then new data have to do.
_TRIES_FOR_NEW_ANSWERS = 20


class Distinct:
    """Remembers the problems issued for one exercise, by their data and by their answers."""

    def __init__(self, generator: Generator, issued: Iterable[Problem] = ()) -> None:
        self._generator = generator
        self._stages = numeric_stages(generator.request.scheme.ask)
        self._answers_can_differ = bool(self._stages)
        self._seen: set[int] = set()
        for problem in issued:
            self._seen.update(self._prints(problem))

    def admit(self, problem: Problem, seed: str) -> Problem:
        """The problem that was drawn from the seed or, if a classmate has its like, another."""
        if self._generator.request.recipe.x:
            return problem  # an instructor's own table is the same for everyone
        for attempt in range(_TRIES):
            data, answers = self._prints(problem)
            if attempt == _TRIES_FOR_NEW_ANSWERS:
                self._answers_can_differ = False
            if data not in self._seen and not (self._answers_can_differ and answers in self._seen):
                self._seen.update((data, answers))
                return problem
            problem = self._generator.draw(f"{seed}/{attempt}")
        raise AuthorError(
            f"{self._generator.request.name}: there are too few different datasets for this "
            "class; widen data.x_range, data.y_range or data.pairs"
        )

    def _prints(self, problem: Problem) -> tuple[int, int]:
        """Hashes of numbers are the same in every run, and far smaller than the numbers."""
        shown = problem.table or not problem.given
        data = (problem.x, problem.y) if shown else tuple(problem.given.values())
        keys = problem.floats(self._stages)
        return hash(data), hash((0.5, *(round(keys[stage], 2) for stage in self._stages)))
