"""The routes that are open once a problem's given values have cut the graph."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from operator import itemgetter
from typing import Any, NamedTuple

from grader.regression.formula import Formula, Number
from grader.regression.stages import ROUTES, ROUTES_FROM_SUMMARIES, STEPS, TOTALS


class Route(NamedTuple):
    """A formula, with the node that supplies each of its inputs."""

    formula: Formula
    nodes: tuple[str, ...]


class Graph:
    """What can be worked out from the `known` quantities, and how.

    A node is a stage, or a stage on the way to another: "slope|r" is the slope as it may be found
    while working towards r, that is, without r. So no route revisits a stage on its own path.
    """

    def __init__(self, known: frozenset[str]) -> None:
        self.known = known
        self._formulas = ROUTES if "xs" in known else ROUTES | ROUTES_FROM_SUMMARIES
        self.definitions: dict[str, Formula] = {}
        for step in STEPS:
            ready = known | self.definitions.keys()
            usable = [f for f in self._formulas[step] if ready.issuperset(f.inputs)]
            if usable and step not in known:
                self.definitions[step] = usable[0]
        self.upstream = {step: self.sources(step) for step in self.definitions}
        self.routes: dict[str, tuple[Route, ...]] = {}
        self.stage_of: dict[str, str] = {}
        for step in self.definitions:
            self.node(step)
        self.downstream = {
            step: [n for n, s in self.stage_of.items() if s == step or step in self.upstream[s]]
            for step in self.definitions
        }
        self._inputs: dict[tuple[str, tuple[str, ...]], tuple[str, ...]] = {}
        self._reached: dict[frozenset[str], frozenset[str]] = {}
        self._plans: dict[tuple[str, ...], list[tuple[str, Callable[..., Number], Any]]] = {}

    def can_use(self, formula: Formula) -> bool:
        return all(name in self.known or name in self.definitions for name in formula.inputs)

    def sources(self, stage: str, stop: Iterable[str] = ()) -> frozenset[str]:
        """Everything that some route to the stage draws on, looking no further back than `stop`."""
        found: set[str] = set()
        waiting = [stage]
        while waiting:
            for formula in filter(self.can_use, self._formulas[waiting.pop()]):
                fresh = set(formula.inputs) - found
                found |= fresh
                waiting += fresh - self.known - set(stop)
        return frozenset(found - {stage})

    def reached_from(self, names: frozenset[str]) -> frozenset[str]:
        """The named quantities, and every step that can draw on them."""
        if names not in self._reached:
            steps = (step for step, sources in self.upstream.items() if sources & names)
            self._reached[names] = names.union(steps)
        return self._reached[names]

    def node(self, stage: str, path: frozenset[str] = frozenset()) -> str:
        """The node for a stage that is needed on the way to those in `path`."""
        if stage in self.known:
            return stage
        avoided = path & self.upstream[stage]
        node = "|".join([stage, *sorted(avoided)])
        if node not in self.stage_of:
            self.stage_of[node] = stage
            self.routes[node] = tuple(
                Route(f, tuple(self.node(name, avoided | {stage}) for name in f.inputs))
                for f in self._formulas[stage]
                if self.can_use(f) and avoided.isdisjoint(f.inputs)
            )
        return node

    def inputs_at(self, node: str, names: tuple[str, ...]) -> tuple[str, ...]:
        """The nodes that supply some other formula at a node; none if that would go in a circle.

        Where the formula starts from its own stage's value, that input is the node itself.
        """
        nodes = self._inputs.get((node, names))
        if nodes is None:
            stage, *avoided = node.split("|")
            path = frozenset((stage, *avoided))
            nodes = tuple(node if name == stage else self.node(name, path) for name in names)
            nodes = self._inputs[node, names] = nodes if set(avoided).isdisjoint(names) else ()
        return nodes

    def steps(self, stages: Iterable[str], *, shortcut: bool = False) -> dict[str, Formula]:
        """The working that leads to the stages, in order; by the totals if `shortcut` is set."""
        chosen: dict[str, Formula] = {}
        needed = set(stages)
        for step in reversed(self.definitions):
            if step in needed:
                routes = [route.formula for route in self.routes[step]]
                by_totals = [f for f in routes if shortcut and set(TOTALS) & set(f.inputs)]
                chosen[step] = by_totals[0] if by_totals else self.definitions[step]
                needed.update(chosen[step].inputs)
        return dict(reversed(chosen.items()))

    def evaluate(self, known: Mapping[str, Number], stages: tuple[str, ...]) -> dict[str, Number]:
        """The known values, the stages and the steps between, in the known values' arithmetic."""
        plan = self._plans.get(stages)
        if plan is None:
            plan = self._plans[stages] = [
                (step, f.compute, _picker(f.inputs)) for step, f in self.steps(stages).items()
            ]
        values = dict(known)
        for step, compute, pick in plan:
            values[step] = compute(*pick(values))
        return values


def _picker(names: tuple[str, ...]) -> Callable[[Mapping[str, Number]], tuple[Number, ...]]:
    return itemgetter(*names) if len(names) > 1 else lambda values: (values[names[0]],)
