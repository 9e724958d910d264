"""Drawing problems until one passes screening."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice
from operator import mul
from random import Random

from grader.errors import AuthorError
from grader.generation.givens import pose
from grader.generation.recipe import Request
from grader.generation.screening import Clash, clashes
from grader.generation.sketch import draw_x, sketch_y
from grader.generation.whole import make_whole
from grader.regression.problem import Problem

_SAMPLE = 120
# Screening is kept whole as long as this many of the sample pass it.
_ENOUGH = 4
_PATIENCE = 4000
_LOOSEN = {
    "numbers": 'set data.numbers to "{easier}", or widen data.x_range and data.y_range',
    "y_range": "widen data.y_range",
    "r": "widen data.r",
    "pairs": "raise data.pairs, since one point always dominates the fit",
}


class Generator:
    """Makes the problems of one exercise. `waived` holds the clashes that its data cannot avoid."""

    def __init__(self, request: Request) -> None:
        self.request = request
        self.waived = self._unavoidable()

    def draw(self, seed: str) -> Problem:
        """The same seed gives the same problem."""
        for problem in islice(self._candidates(Random(seed)), _PATIENCE):
            if all(clash in self.waived for clash in clashes(problem, self.request.scheme)):
                return problem
        raise AuthorError(f"{self.request.name}: no data pass screening; widen the data's ranges")

    def _unavoidable(self) -> frozenset[Clash]:
        """Give up the commonest clashes, one at a time, until enough candidates pass."""
        sample: list[set[Clash]] = []
        for problem in islice(self._candidates(Random("screening")), _SAMPLE):
            sample.append(set(clashes(problem, self.request.scheme)))
            if sample.count(set()) == _ENOUGH:
                return frozenset()
        waived: set[Clash] = set()
        while sum(found <= waived for found in sample) < _ENOUGH:
            counts = Counter(clash for found in sample for clash in found - waived)
            # Confusing two mistakes misnames one; only a clash with the key gives away marks.
            waived.add(max(sorted(counts), key=lambda c: counts[c] * (4 if c.other else 1)))
        for clash in sorted(waived, key=lambda each: (bool(each.other), each)):
            if sum(found <= waived - {clash} for found in sample) >= _ENOUGH:
                waived.remove(clash)
        return frozenset(waived)

    def _candidates(self, rng: Random) -> Iterator[Problem]:
        recipe = self.request.recipe
        failures: Counter[str] = Counter()
        while failures.total() < _PATIENCE:
            pairs = (recipe.x, recipe.y) if recipe.x else self._pairs(rng)
            if isinstance(pairs, str):
                failures[pairs] += 1
            else:
                failures.clear()
                yield pose(self.request, *pairs, rng)
        # The last test that anything reached is the one that stands in the way.
        setting = next(name for name in reversed(_LOOSEN) if failures[name] > _PATIENCE // 20)
        advice = _LOOSEN[setting].format(easier="rational" if recipe.numbers == "tidy" else "free")
        raise AuthorError(f"{self.request.name}: no data meet these settings; {advice}")

    def _pairs(self, rng: Random) -> tuple[tuple[int, ...], tuple[int, ...]] | str:
        """Pairs that keep the recipe's promises, or the setting that this try fell foul of."""
        recipe = self.request.recipe
        xs = draw_x(recipe, rng)
        ys = xs and make_whole(xs, sketch_y(recipe, xs, rng), recipe.numbers, rng)
        if not xs or not ys:
            return "numbers"
        if not recipe.y_range[0] <= min(ys) < max(ys) <= recipe.y_range[1]:
            return "y_range"
        fit = Problem(tuple(xs), tuple(ys)).floats(("intercept",))
        if not recipe.r[0] <= fit["r"] <= recipe.r[1]:
            return "r"
        return "pairs" if _dominated(xs, ys, fit) else (tuple(xs), tuple(ys))


def _dominated(xs: list[int], ys: list[int], fit: dict[str, float]) -> bool:
    """Whether a Cook's distance is over 1. Among fewer than five points, one nearly always is."""
    n = len(xs)
    residuals = [y - fit["intercept"] - fit["slope"] * x for x, y in zip(xs, ys, strict=True)]
    variance = sum(map(mul, residuals, residuals)) / (n - 2)
    leverages = (1 / n + (x - fit["mean_x"]) ** 2 / fit["sxx"] for x in xs)
    return n >= 5 and any(
        residual**2 * leverage > 2 * variance * (1 - leverage) ** 2 + 1e-9
        for residual, leverage in zip(residuals, leverages, strict=True)
    )
