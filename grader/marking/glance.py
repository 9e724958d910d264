"""A quick look at whether a theory comes near the answers, before it is tested in earnest."""

from collections.abc import Mapping

from grader.marking.acceptance import Acceptance
from grader.marking.answer import Answer
from grader.marking.spans import Points, sweep
from grader.marking.trail import Theory


class Glance:
    """Works through every route under a theory, with no rounding and no account of faults."""

    def __init__(
        self,
        acceptance: Acceptance,
        answers: Mapping[str, Answer],
        theory: Theory,
        touched: frozenset[str],
    ) -> None:
        self._graph = acceptance.graph
        self._keys = acceptance.keys
        self._answers = answers
        self._theory = theory
        self._touched = touched
        self._held: dict[str, Points] = {}

    def comes_near(self, stage: str) -> bool:
        answer = self._answers[stage]
        if span := self._theory.values.get(stage):
            return answer.roughly(min(max(answer.value, span[0]), span[-1]))
        return any(map(answer.roughly, self._results(stage, stage)))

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
        values = self._held.get(node)
        if values is None:
            stage = self._graph.stage_of.get(node, node)
            answer = self._answers.get(stage)
            if stage in self._theory.values:
                values = self._theory.values[stage]
            elif stage in self._keys and (
                stage not in self._touched or (answer and answer.correct)
            ):
                values = (self._keys[stage],)
            else:
                # Routes that agree give one value, and not several that differ by noise.
                values = tuple({f"{v:.9g}": v for v in self._results(node, stage)}.values())
            if answer and not answer.correct and node == stage:
                values += (answer.value,)
            self._held[node] = values
        return values
