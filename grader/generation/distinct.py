"""Keeping each student's problem unlike every classmate's."""

from collections.abc import Iterable

from grader.errors import AuthorError
from grader.generation.generator import Generator
from grader.regression.problem import Problem
from grader.regression.stages import numeric_stages

_TRIES = 200
# Some sheets have few possible answers (only a mean, say) or state little (only r). After so many
# tries the strictest kind of difference is given up; the data themselves always differ.
_TRIES_AT_EACH_LEVEL = 20


class Distinct:
    """Remembers the problems issued for one exercise, by their data and by their answers."""

    def __init__(self, generator: Generator, issued: Iterable[Problem] = ()) -> None:
        self._generator = generator
        self._stages = numeric_stages(generator.request.scheme.ask)
        self._levels = 1 + (not generator.request.shows_points) + bool(self._stages)
        self._seen: set[int] = set()
        for problem in issued:
            self._seen.update(self._prints(problem))

    def admit(self, problem: Problem, seed: str) -> Problem:
        """The problem that was drawn from the seed or, if a classmate has its like, another."""
        if self._generator.request.recipe.x:
            return problem  # an instructor's own table is the same for everyone
        for attempt in range(_TRIES):
            if attempt and attempt % _TRIES_AT_EACH_LEVEL == 0:
                self._levels = max(1, self._levels - 1)
            prints = self._prints(problem)
            if self._seen.isdisjoint(prints):
                self._seen.update(prints)
                return problem
            problem = self._generator.draw(f"{seed}/{attempt}")
        raise AuthorError(
            f"{self._generator.request.name}: there are too few different datasets for this "
            "class; widen data.x_range, data.y_range or data.pairs"
        )

    def _prints(self, problem: Problem) -> list[int]:
        """Hashes of numbers are the same in every run, and far smaller than the numbers."""
        prints = [hash((problem.x, problem.y))]
        if not self._generator.request.shows_points:
            prints.append(hash(tuple(problem.given.values())))
        if len(prints) < self._levels:
            keys = problem.floats(self._stages)
            prints.append(hash((0.5, *(round(keys[stage], 2) for stage in self._stages))))
        return prints[: self._levels]
