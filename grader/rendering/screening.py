"""Telling an instructor which mistakes an exercise cannot expose, and what its rounding spoils."""

from collections import Counter

from grader.generation.generator import Generator
from grader.marking.acceptance import Acceptance
from grader.marking.sound_results import is_magnified_by_x
from grader.regression.stages.line import is_far_from_zero

_SHEETS_TRIED = 3
# An answer is spoilt where sound rounding can move it by this share, or by so many asked units.
_LARGE_SHARE = 0.1
_MANY_UNITS = 300


def screening_notes(generator: Generator) -> list[str]:
    name, waived = generator.request.name, sorted(generator.waived)
    hidden = [f"{c.mistake} at {c.stage}" if c.stage else c.mistake for c in waived if not c.other]
    alike = [f"{c.mistake} and {c.other} at {c.stage}" for c in waived if c.other]
    notes = []
    if hidden:
        notes.append(
            f"{name}: with these data and this precision, these mistakes can land on the right "
            f"answer, and then earn marks: {'; '.join(hidden)}. To tell them from it, vary the "
            "data more or ask for more digits."
        )
    if alike:
        notes.append(f"{name}: these mistakes can give the same number: {'; '.join(alike)}.")
    return notes + _rounding_notes(generator)


def _rounding_notes(generator: Generator) -> list[str]:
    """Where rounding as the sheet asks spoils later answers, and what would mend that."""
    name, scheme = generator.request.name, generator.request.scheme
    if not scheme.numeric:
        return []
    spoilt: Counter[str] = Counter()
    offset = 0
    for seed in range(_SHEETS_TRIED):
        problem = generator.draw(f"rounding/{seed}")
        acceptance = Acceptance(problem, scheme, scheme.numeric)
        spoilt.update(stage for stage in scheme.numeric if _is_spoilt(acceptance, stage))
        if problem.x and is_far_from_zero(acceptance.keys):
            offset += min(problem.x) > max(problem.x) - min(problem.x)
    stages = [stage for stage in scheme.numeric if spoilt[stage] > _SHEETS_TRIED / 2]
    if not stages:
        return []
    remedy = "Ask for more digits, as with precision = { decimals = 5 }"
    if offset > _SHEETS_TRIED / 2:
        remedy = (
            "Count x from a base year or value, such as years since 2000, or ask for more digits"
        )
    return [
        f"{name}: rounding as the sheet asks puts {', '.join(stages)} well away from the key, so "
        f"sound answers will differ from one student to the next. {remedy}."
    ]


def _is_spoilt(acceptance: Acceptance, stage: str) -> bool:
    key, bounds = acceptance.keys[stage], acceptance.sound_bounds(stage)
    error = max(key - bounds.low, bounds.high - key)
    unit = acceptance.near_range(stage).width / 2
    by_x = is_magnified_by_x(acceptance.graph, stage, acceptance.keys)
    magnified = by_x and error > _MANY_UNITS * unit
    # A key that rounds to 0, as a tiny slope may, is lost altogether.
    lost = 0 < abs(key) < unit
    return bool(magnified or lost or error > max(2 * unit, _LARGE_SHARE * abs(key)))
