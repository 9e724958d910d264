"""A cheap first test of a theory, which spares most of them the full walk through the sheet."""

from collections.abc import Mapping

from grader.marking.acceptance import Acceptance
from grader.marking.diagnosis.answer import NumericAnswer
from grader.marking.diagnosis.trail import Theory
from grader.marking.spans import Points, sweep

# Past the slope, rounding is magnified, so a result this share out may still become the answer.
_LOOSELY = 0.12
# Inference adds several layers of steps, and each multiplies the values of the one before.
_MOST_VALUES = 6


class RoughWork:
    """Every route under one theory, worked with single numbers: no rounding, and no faults kept.

    `touched` holds the steps that the theory can change.
    """

    def __init__(
        self, acceptance: Acceptance, answers: Mapping[str, NumericAnswer], theory: Theory
    ) -> None:
        self._acceptance = acceptance
        self._graph = acceptance.graph
        self._answers = answers
        self._theory = theory
        self.touched = self._graph.reached_from(theory.changed)
        self._held: dict[str, Points] = {}

    def could_give(self, stage: str) -> bool:
        """Whether some route comes near enough to the answer for rounding to do the rest."""
        answer = self._answers[stage]
        # Early rounding is itself a matter of rounding, which is left out here.
        if stage in self._theory.values or self._theory.coarse:
            return True
        results = self.results(stage)
        if self._graph.stages[stage].steady:
            return any(map(answer.roughly, results))
        slack = _LOOSELY * abs(answer.value) + self._acceptance.sound_bounds(stage).width
        return any(abs(result - answer.value) <= slack + answer.names.width for result in results)

    def results(self, stage: str) -> list[float]:
        return self._results(stage, stage)

    def _results(self, node: str, stage: str) -> list[float]:
        wrong = self._theory.formulas.get(stage)
        if wrong is None:
            return self._by_routes(node)
        inputs = [
            tuple(self._by_routes(node)) if name == node else self._values(name)
            for name in self._graph.inputs_at(node, wrong.inputs)
        ]
        return sweep(wrong, inputs) if inputs else []

    def _by_routes(self, node: str) -> list[float]:
        results = []
        for formula, nodes in self._graph.routes[node]:
            results += sweep(formula, [self._values(name) for name in nodes])
        return results

    def _values(self, node: str) -> Points:
        """What the student may have carried forward from a node."""
        if node not in self._held:
            stage, keys = self._graph.stage_of.get(node, node), self._acceptance.keys
            answer = self._answers.get(stage)
            if stage in self._theory.values:
                values = self._theory.values[stage].ends
            elif stage in keys and (stage not in self.touched or (answer and answer.correct)):
                values = (keys[stage],)
            else:
                # Routes that agree give one value, and not several that differ by noise.
                values = tuple({f"{v:.9g}": v for v in self._results(node, stage)}.values())
                if self._acceptance.problem.inference:
                    values = _thinned(values)
            if answer and not answer.correct:
                values += (answer.value,)
            self._held[node] = values
        return self._held[node]


def _thinned(values: Points) -> Points:
    """The first few that differ plainly. The taught routes come first."""
    distinct: dict[str, float] = {}
    for value in values:
        distinct.setdefault(f"{value:.3g}", value)
    return tuple(distinct.values())[:_MOST_VALUES]
