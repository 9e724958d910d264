"""Drawing problems until one passes screening."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice
from random import Random

from grader.errors import AuthorError
from grader.generation.choices import QUESTIONS, with_choices
from grader.generation.givens import Column, pose
from grader.generation.patterns import Pattern
from grader.generation.recipe import FORMS, Request
from grader.generation.screening import Clash, clashes
from grader.generation.sketch import Plan, draw_plan, draw_x, sketch_y
from grader.generation.whole import make_whole
from grader.regression.problem import Problem

_SAMPLE = 120
# Screening is kept whole as long as this many of the sample pass it.
_ENOUGH = 4
_PATIENCE = 4000
# Once a request is known to be possible, one unlucky seed must not end the run.
_LONG_PATIENCE = 200_000
# A plan is kept for many tries, or the shapes that are easy to draw would crowd out the others.
_TRIES_OF_A_PLAN = 200
# What to loosen when tries fail at each test, in the order of testing.
_LOOSEN = {
    "numbers": 'set data.numbers to "{easier}", or widen data.x_range and data.y_range',
    "y_range": "widen data.y_range",
    "shape": (
        "the data.shape or data.outlier asked for does not show; raise data.pairs, widen "
        'data.y_range, start data.x_range and data.y_range nearer 0, or set data.numbers to "free"'
    ),
    "r": "widen data.r",
    "slope": "widen data.slope, or make data.x_range and data.y_range suit it",
    "intercept": "widen data.intercept, or make data.x_range and data.y_range suit it",
    "pairs": "raise data.pairs, since one point always dominates the fit",
}


class Generator:
    """Makes the problems of one exercise. `waived` holds the clashes that its data cannot avoid."""

    def __init__(self, request: Request) -> None:
        self.request = request
        self.waived = self._unavoidable()

    def draw(self, seed: str) -> Problem:
        """The same seed gives the same problem."""
        for problem in islice(self._candidates(Random(seed), _LONG_PATIENCE), _PATIENCE):
            if all(clash in self.waived for clash in clashes(problem, self.request.scheme)):
                return problem
        raise AuthorError(f"{self.request.name}: no data pass screening; widen the data's ranges")

    def _unavoidable(self) -> frozenset[Clash]:
        """Give up the commonest clashes, one at a time, until enough candidates pass."""
        sample: list[set[Clash]] = []
        for problem in islice(self._candidates(Random("screening"), _PATIENCE), _SAMPLE):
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

    def _candidates(self, rng: Random, patience: int) -> Iterator[Problem]:
        recipe = self.request.recipe
        failures: Counter[str] = Counter()
        plan, tries = draw_plan(recipe, rng), 0
        while failures.total() < (_TRIES_OF_A_PLAN if recipe.x else patience):
            tries += 1
            if tries % _TRIES_OF_A_PLAN == 0:
                plan = draw_plan(recipe, rng)
            found = self._candidate(plan, rng)
            if isinstance(found, str):
                failures[found] += 1
            else:
                failures.clear()
                patience = _LONG_PATIENCE
                yield found
        raise AuthorError(f"{self.request.name}: {self._obstacle(failures)}")

    def _obstacle(self, failures: Counter[str]) -> str:
        """The last test that a fair share of the tries reached is the one in the way."""
        recipe = self.request.recipe
        unclear = Counter({stage: failures[stage] for stage in QUESTIONS})
        if unclear.total() > failures.total() // 100:
            stage = unclear.most_common(1)[0][0]
            data = "this table" if recipe.x else "data like these"
            return f"{stage} has no clear right option for {data}; it needs {QUESTIONS[stage].data}"
        setting = next(s for s in reversed(_LOOSEN) if failures[s] > failures.total() // 20)
        advice = _LOOSEN[setting].format(easier="rational" if recipe.numbers == "tidy" else "free")
        return f"no data meet these settings; {advice}"

    def _candidate(self, plan: Plan, rng: Random) -> Problem | str:
        """A problem, or the setting or choice stage that this try fell foul of."""
        recipe = self.request.recipe
        pairs = (recipe.x, recipe.y) if recipe.x else self._pairs(plan, rng)
        if isinstance(pairs, str):
            return pairs
        return with_choices(self.request, pose(self.request, *pairs, rng), rng)

    def _pairs(self, plan: Plan, rng: Random) -> tuple[Column, Column] | str:
        """Pairs that keep the recipe's promises."""
        recipe = self.request.recipe
        xs = draw_x(recipe, plan, rng)
        ys = xs and make_whole(xs, sketch_y(recipe, plan, xs, rng), recipe.numbers, rng)
        if not xs or not ys:
            return "numbers"
        if not recipe.y_range[0] <= min(ys) < max(ys) <= recipe.y_range[1]:
            # A sketch starts inside the range, and leaves it to meet the intercept's band.
            return "intercept" if "intercept" in recipe.line_bands else "y_range"
        fit = Pattern(xs, ys)
        if plan.outlier:
            if fit.outlier is None:
                return "shape"
            fit = fit.without(fit.outlier)
        if plan.shape != "linear":
            shows = fit.form == FORMS[plan.shape] and abs(fit.r) > 0.01
            return (tuple(xs), tuple(ys)) if shows else "shape"
        if not plan.r[0] <= fit.r <= plan.r[1]:
            return "r"
        for name, (low, high) in recipe.line_bands.items():
            if not low <= getattr(fit, name) <= high:
                return name
        by_chance = fit.dominated or fit.bent or fit.outlier is not None
        return "pairs" if by_chance else (tuple(xs), tuple(ys))
