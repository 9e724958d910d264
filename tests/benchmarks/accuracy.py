"""How well the marker reads a simulated class: `python -m tests.benchmarks.accuracy`.

Each student gets a fresh dataset and draws routes and habits at random: some round the variances on
the way, and one in four cuts digits instead of rounding. No case is left out for anything that the
marker says about it. A mistake is *named* when its id is listed at any stage, and a stage is
*charged* when it earns less than full credit. The *reach* of a stage is the furthest from the key
that 400 sound students land, and at least one unit of the last place asked.

The first columns set `study-hours` and `car-value` with so many stages. "Large x" is heights (150
to 195) or calendar years (1995 to 2024), and "tiny slopes" has x in tens of thousands. "Bundled" is
every bundled exercise that asks for a number, as it stands, less those of "Inference": the ones
with a test, an interval or a refit, whose students read critical values from a calculator or from a
table of two or three decimals. "Coarse" is those, fifteen stages and
years, at one decimal, two decimals and three figures; its data are not screened at those
precisions, so it has only the rows that need no screening. These students cannot work an author's
own formulas, read software output or draw: tests/marking/test_bundled_exercises.py tries those.

Sound method
    No fault. Every stage must be `correct`.
One ★ mistake
    Drawn evenly from every (mistake, asked stage) and the whole-dataset ones, and carried on from.
    A step that ends in a calculator error is left blank. "Charged at one stage only" leaves out
    pages with a blank or an impossible value, in an asked step or not.
Two mistakes
    ★ mistakes in the formulas of two asked stages. Left out where either leaves no trace: its stage
    is blank, or within two units of the key, or of what the other mistake alone gives there.
A step that was not asked
    A ★ mistake in Sxx, Syy, Sxy or a standard deviation, which only five-stage sheets hide. Left
    out where r or the slope is blank, or no answer is over twice its reach from the key.
A random wrong value
    One stage is 2% to 60% off either way (of 1, for a smaller key other than r or R²), drawn again
    until it is possible and, for df, whole and not n or n − 1.
    Half of the students carry it on. Any id but `impossible_value` is a name. A name is *false*
    unless one of 40 classmates who make that very mistake gets that number, to its digits:
    no marker could name theirs and not this one. A row without a target counts those names as well.
    Another has values 0.3% to 2% off, carried on, which early rounding could often have given.
Sound steps after a wrong value
    Such a random value, carried on. All answers but one must be correct, follow through, or be
    barred from it by one of the stated rules. Left out where any step has an impossible value.
One repeated number
    A round number, a random one or one of the right answers, in every box.
An answer that does not follow
    One ★ mistake, and at a later stage a random value, as above, off the one that would follow
    (by a share of the key, where that is larger). Left out where it does follow: it is under two
    units from what one of 400 classmates gets from the same mistake, by their own routes.
Beyond sound rounding
    An exact sheet with one answer 3 to 12 times its reach from the key. It must be charged. The
    sample misses rare mixtures of routes and roundings, so this row cannot be held to 100%.
Guesses
    Every number is 3% to 15% out, either way, and given to two figures. The rate is the share of
    the marks withheld, at the default precision. A guess that comes to the key is drawn again.
Early rounding
    A mean, a standard deviation, r or the slope is used with too few places, but two figures or
    more. Left out where all answers lie within twice their reach of the key, or the first that is
    out is also the key cut short.

The rows without a target are for information. They leave out students whose answers all lie within
twice their reach of the key. "In x and y alike" is one mistake made in every sum, or in both
standard deviations, asked or not.
"""

import argparse
import random
import secrets
import sys
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field, replace
from decimal import ROUND_DOWN, ROUND_HALF_UP
from functools import cache, partial
from itertools import product
from math import floor

from grader.marking.problem import mark_problem
from tests.benchmarks import faults
from tests.benchmarks.classes import COLUMNS
from tests.benchmarks.faults import draw_starred, in_formula, invented, starred_at, work
from tests.benchmarks.students import (
    SHARES,
    Instruction,
    Working,
    asked_places,
    draw_habits,
    is_possible,
    places_for_figures,
    sound_reach,
    unit,
    written,
)

SOUND = "Sound method: full marks"
CAUGHT = "One ★ mistake: not full marks"
NAMED = "One ★ mistake: named"
ONCE = "One ★ mistake: charged at one stage only"
BOTH = "Two mistakes: both named"
UNASKED = "A step that was not asked: named"
RANDOM = "A random wrong value: no false name"
UNNAMED = "A random wrong value: given no name at all"
KEPT = "Sound steps after a wrong value: not marked wrong"
REPEATED = "One repeated number: no follow-through"
UNFOLLOWED = "An answer that does not follow: no follow-through"
BEYOND = "Beyond sound rounding: not full marks"
GUESSES = "Guesses 3 to 15% out: marks withheld"
NEAR = "A value 0.3 to 2% out, and not marked correct: given no name"
RANDOM_COARSE = "A random wrong value, at a coarse precision: given no name"
GUESSES_COARSE = "Guesses, at a coarse precision: marks withheld"
EARLY = "rounded_too_early"
EARLY_NAMED = "Early rounding: named"
TARGETS = {
    SOUND: 1,
    CAUGHT: 1,
    NAMED: 0.99,
    ONCE: 0.98,
    BOTH: 0.97,
    UNASKED: 0.97,
    RANDOM: 0.995,
    KEPT: 0.995,
    REPEATED: 1,
    UNFOLLOWED: 1,
    BEYOND: 0.99,
    GUESSES: 0.9,
    EARLY_NAMED: 0.9,
}
# What every column must reach by itself.
COLUMN_TARGETS = {RANDOM: 0.99}
ALIKE = "In x and y alike"
OTHERS = (ALIKE, *faults.UNSTARRED_WHOLE, *faults.UNSTARRED_FORMULAS, *faults.SLIPS)
_SUMS, _SDS = ("sxx", "syy", "sxy"), ("sd_x", "sd_y")
_TRIES = 20
_CLASSMATES = 40
# Students enough to turn up most mixtures of routes and roundings.
_SAMPLE = 400


class Student:
    """A student with a problem of their own, who has yet to hand anything in."""

    def __init__(self, setting, rng):
        self.label, self.scheme, generator = setting
        self.rng = rng
        # An equation is worked as its two coefficients, and put together when it is handed in.
        self.ask = self.scheme.numeric
        self.problem = generator.draw(str(rng.getrandbits(64)))
        precision = self.scheme.precision
        self.instruction = Instruction(precision.decimals, precision.figures)
        self.habits = replace(draw_habits(rng), instruction=self.instruction)
        self.key = Working(self.problem)
        self.made, self.typed, self.marks, self.credits = (), {}, {}, []

    def work(self, *made):
        return work(self.problem, self.habits, made)

    def answers(self, *made):
        return self.work(*made).answers(self.ask)

    def hand_in(self, typed, *made):
        self.typed, self.made = typed, made
        if "equation" in self.scheme.ask and typed["slope"] and typed["intercept"]:
            line = f"y = {typed['intercept']} + {typed['slope']}x".replace("+ -", "- ")
            typed = typed | {"equation": line}
        marks = mark_problem(self.problem, self.scheme, typed).stages
        parts = (marks["equation"].parts or {}) if "equation" in marks else {}
        self.marks = parts | {stage: marks[stage] for stage in self.ask if stage in marks}
        self.credits = [marks[s].credit for s in marks if s in self.ask or s == "equation"]

    @property
    def names(self):
        return {name for mark in self.marks.values() for name in mark.mistakes}

    @property
    def charged(self):
        return [stage for stage, mark in self.marks.items() if mark.credit < 1]

    def followed(self, stages):
        return any(m.verdict == "follow_through" for s, m in self.marks.items() if s in stages)

    def shows_a_fault(self, typed):
        reach = sound_reach(self.problem, self.ask, self.rng, _SAMPLE)
        sound = self.answers()
        return any(
            abs(float(typed[stage]) - key) > 2 * max(furthest, abs(float(sound[stage]) - key))
            for stage, (key, furthest) in reach.items()
            if typed[stage]
        )

    def random_value(self, stage, near):
        """None where no possible value lies that near."""
        scale = max(abs(near), abs(self.key[stage]), stage not in (*SHARES, "r_critical"))
        for _ in range(_TRIES):
            value = near + self.rng.choice((-1, 1)) * self.rng.uniform(0.02, 0.6) * scale
            if stage == "df" and (value := round(value)) - self.key[stage] in (1, 2):
                continue  # that is `wrong_df` itself
            if is_possible(stage, value, self.problem) and value != near:
                return float(written(value, self.instruction.asked(stage, value)))
        return None

    def a_classmate_gets(self, value, fault, stage):
        """Whether others get the value, to its digits, from this fault and their own habits."""
        places = max(2, len(written(value, 12).partition(".")[2]))
        theirs = self.classmates_answers(fault, stage, _CLASSMATES)
        ways = product(theirs, (ROUND_HALF_UP, ROUND_DOWN))
        return any(float(written(each, places, way)) == value for each, way in ways)

    def classmates_answers(self, fault, stage, count):
        habits = (draw_habits(self.rng) for _ in range(count))
        typed = (work(self.problem, each, [fault]).answers([stage])[stage] for each in habits)
        return map(float, filter(None, typed))

    def could_have_made(self, name, stage):
        """Whether those who really make a mistake come to this student's answer at a stage."""
        value = float(self.typed[stage])
        if name in faults.SLIPS:
            return faults.is_slip(name, value, self.key[stage])
        ways = faults.ways_to_make(name, self.problem, self.rng)
        return any(self.a_classmate_gets(value, fault, stage) for fault in ways)

    def replay(self):
        made = ", ".join(f"{fault.name} at {fault.stage or 'the start'}" for fault in self.made)
        problem = self.problem
        lines = [
            f"# {self.label}; {made or 'no mistake'}",
            f"# routes: {self.habits.routes}; cuts: {self.habits.cuts}; {self.instruction}",
            f"Problem(x={problem.x}, y={problem.y}, given={problem.given})",
            repr(self.typed),
        ]
        lines += [
            f"#   {stage} {mark.typed!r} (key {self.key[stage]:.6g}): {mark.verdict}"
            f" {mark.credit:g} {' '.join(mark.mistakes)} {mark.barred or ''}".rstrip()
            for stage, mark in self.marks.items()
            if mark.verdict != "correct"
        ]
        return "\n".join(lines)


# Each trial has a student hand in a sheet, and says for each of its rows whether the marker met it.


def sound_method(student):
    student.hand_in(student.answers())
    return {SOUND: all(mark.verdict == "correct" for mark in student.marks.values())}


def one_mistake(student):
    fault = draw_starred(student.problem, student.ask, student.rng)
    working = student.work(fault)
    typed = working.answers(student.ask)
    blank = fault.stage and not typed[fault.stage]
    if blank and (not student.problem.table or student.problem.inference):
        return {}  # the sheet does not state what this mistake is made with, or has another test
    student.hand_in(typed, fault)
    met = {CAUGHT: bool(student.charged), NAMED: fault.name in student.names}
    possible = (is_possible(*worked, student.problem) for worked in working.worked.items())
    if all(typed.values()) and all(possible):
        met[ONCE] = len(student.charged) == 1
    return met


def two_mistakes(student):
    rng = student.rng
    if len({stage for _, stage in starred_at(student.ask)}) < 2:
        return {}
    first = in_formula(*rng.choice(starred_at(student.ask)), rng)
    second = in_formula(*rng.choice(starred_at(s for s in student.ask if s != first.stage)), rng)
    typed = student.answers(first, second)
    for fault, other in ((first, second), (second, first)):
        text, key = typed[fault.stage], student.key[fault.stage]
        alone = float(student.answers(other)[fault.stage] or key)
        if not text or any(abs(float(text) - value) <= 2 * unit(value) for value in (key, alone)):
            return {}
    student.hand_in(typed, first, second)
    return {BOTH: {first.name, second.name} <= student.names}


def unasked_step(student):
    hidden = starred_at(step for step in (*_SUMS, *_SDS) if step not in student.ask)
    if not hidden or not student.problem.table or not {"r", "slope"} <= set(student.ask):
        return {}
    fault = in_formula(*student.rng.choice(hidden), student.rng)
    typed = student.answers(fault)
    if not (typed["r"] and typed["slope"] and student.shows_a_fault(typed)):
        return {}
    student.hand_in(typed, fault)
    return {UNASKED: fault.name in student.names}


def _draw_invented(student):
    """An asked stage, and the fault of a random value there. That is None if no value will do."""
    stage = student.rng.choice(student.ask)
    value = student.random_value(stage, student.key[stage])
    return stage, None if value is None else invented(stage, value)


def random_value(student):
    stage, fault = _draw_invented(student)
    if fault is None:
        return {}
    typed = student.answers(fault)
    if student.rng.random() < 0.5:
        typed = student.answers() | {stage: typed[stage]}
    student.hand_in(typed, fault)
    names = student.names - {"impossible_value"}
    if student.instruction != Instruction():
        return {RANDOM_COARSE: not names}
    return {RANDOM: all(student.could_have_made(name, stage) for name in names), UNNAMED: not names}


def after_a_wrong_value(student):
    _, fault = _draw_invented(student)
    if fault is None:
        return {}
    working = student.work(fault)
    typed = working.answers(student.ask)
    if not all(is_possible(*worked, student.problem) for worked in working.worked.items()):
        return {}
    student.hand_in(typed, fault)
    marks = student.marks.values()
    return {KEPT: sum(m.verdict in ("wrong", "mistake") and not m.barred for m in marks) <= 1}


def near_miss(student):
    rng, stage = student.rng, student.rng.choice(student.ask)
    value = student.key[stage] * (1 + rng.choice((-1, 1)) * rng.uniform(0.003, 0.02))
    if stage == "df" or not is_possible(stage, value, student.problem):
        return {}
    fault = invented(stage, value)
    student.hand_in(student.answers(fault), fault)
    return {NEAR: not student.names} if stage in student.charged else {}


def repeated_number(student):
    rng = student.rng
    round_number = rng.choice(("0", "1", "-1", "2", "0.5", "5", "10", "100"))
    right = student.answers()[rng.choice(student.ask)]
    text = rng.choice((round_number, right, f"{rng.uniform(0, 100):.3f}"))
    student.hand_in(dict.fromkeys(student.ask, text))
    return {REPEATED: not student.followed(student.ask)}


def does_not_follow(student):
    rng, ask = student.rng, student.ask
    if not starred_at(ask[:-1]):
        return {}
    fault = in_formula(*rng.choice(starred_at(ask[:-1])), rng)
    stage = rng.choice(ask[ask.index(fault.stage) + 1 :])
    typed = student.answers(fault)
    value = student.random_value(stage, float(typed[stage])) if typed[stage] else None
    if value is None:
        return {}
    theirs = student.classmates_answers(fault, stage, _SAMPLE)
    if any(abs(each - value) < 2 * unit(value) for each in theirs):
        return {}
    student.hand_in(typed | {stage: written(value, 12)}, fault, invented(stage, value))
    return {UNFOLLOWED: not student.followed([stage])}


def beyond_rounding(student):
    rng = student.rng
    stage = rng.choice(student.ask)
    key, reach = sound_reach(student.problem, [stage], rng, _SAMPLE)[stage]
    value = key + rng.choice((-1, 1)) * 3 * 4 ** rng.random() * reach
    typed = student.key.answers(student.ask) | {stage: written(value, asked_places(value) + 1)}
    student.hand_in(typed, invented(stage, value, f"a value beyond ±{reach:.3g}"))
    return {BEYOND: stage in student.charged}


def guesses(student):
    typed = {}
    for stage in student.ask:
        key = student.key[stage]
        for _ in range(_TRIES):
            value = key * (1 + student.rng.choice((-1, 1)) * student.rng.uniform(0.03, 0.15))
            typed[stage] = written(value, places_for_figures(value, 2))
            if abs(float(typed[stage]) - key) >= 0.03 * abs(key):
                break
    student.hand_in(typed)
    row = GUESSES if student.instruction == Instruction() else GUESSES_COARSE
    return {row: 1 - sum(student.credits) / len(student.credits)}


def early_rounding(student):
    met = other_mistake(EARLY, student)
    return met and {EARLY_NAMED: all(met.values())}


def other_mistake(name, student):
    if not student.problem.table:
        return {}
    made = _other_faults(name, student)
    if not made or not all(made):
        return {}
    typed = student.answers(*made)
    if name == EARLY:
        # The rounded value is only used: in its own box, if it has one, stands the full one.
        full = student.answers()
        typed |= {stage: full[stage] for stage in student.ask if stage == made[0].stage}
    if not student.shows_a_fault(typed) or (name == EARLY and _looks_short(student, typed)):
        return {}
    student.hand_in(typed, *made)
    return {f"{name}: named": made[0].name in student.names}


def _looks_short(student, typed):
    """Whether the first answer that is out is also just the key, rounded or cut short."""
    for stage, text in typed.items():
        key = student.key[stage]
        if text and abs(float(text) - key) > unit(key):
            places = len(text.partition(".")[2])
            return text in (written(key, places), written(key, places, ROUND_DOWN))
    return False


def _other_faults(name, student):
    rng = student.rng
    if name == ALIKE:
        steps = rng.choice((_SUMS, _SDS))
        shared = [m for m, _ in starred_at(steps[:1]) if m in faults.FORMULAS[steps[-1]]]
        mistake = rng.choice(shared)
        way = rng.randrange(len(faults.FORMULAS[steps[0]][mistake]))
        return [faults.Fault(mistake, s, {s: faults.FORMULAS[s][mistake][way]}) for s in steps]
    if name in faults.UNSTARRED_WHOLE:
        return [faults.with_dataset(name, student.problem, rng)]
    if name in faults.UNSTARRED_FORMULAS:
        step = "sxy" if name == "product_signs_dropped" else "prediction"
        return [in_formula(name, step, rng)] if step in (*student.ask, "sxy") else []
    step = rng.choice(("mean_x", "mean_y", *_SDS, "r", "slope") if name == EARLY else student.ask)
    if (name, step) == ("wrong_sign", "residual"):
        return []  # That is `residual_reversed`.
    return [faults.slip(name, step, student.work().unrounded(step), rng)]


TARGET_TRIALS = (
    sound_method,
    one_mistake,
    two_mistakes,
    unasked_step,
    random_value,
    after_a_wrong_value,
    near_miss,
    repeated_number,
    does_not_follow,
    beyond_rounding,
    guesses,
    early_rounding,
)
_AT_ANY_PRECISION = (sound_method, random_value, repeated_number, guesses)
OTHER_TRIALS = tuple(partial(other_mistake, name) for name in OTHERS)


@dataclass
class Tally:
    cases: int = 0
    met: float = 0
    misses: list = field(default_factory=list)

    @property
    def rate(self):
        return self.met / self.cases if self.cases else 1

    def __add__(self, other):
        return Tally(self.cases + other.cases, self.met + other.met, self.misses + other.misses)

    def __str__(self):
        # Rounded down, so that 100% means every one.
        return f"{floor(1000 * self.rate + 1e-9) / 10}% of {self.cases}" if self.cases else "–"


@cache
def _settings(column):
    return COLUMNS[column]()


def measure(seed, students, trials=TARGET_TRIALS, columns=tuple(COLUMNS)):
    """Tallies by row, then by column. So many students try each trial in each column."""
    rows = defaultdict(lambda: defaultdict(Tally))
    for column in columns:
        for trial in trials:
            if column == "Coarse" and trial not in _AT_ANY_PRECISION:
                continue
            title = trial.args[0] if isinstance(trial, partial) else trial.__name__
            for place in range(students):
                rng = random.Random(f"{seed} {column} {title} {place}")
                student = Student(rng.choice(_settings(column)), rng)
                for row, met in trial(student).items():
                    rows[row][column] += Tally(1, met, [student.replay()] if met < 1 else [])
    return rows


def overall(tallies):
    return sum(tallies.values(), Tally())


def missed(rows):
    """The rows whose target is missed, over all columns together or in one."""
    found = [row for row, target in TARGETS.items() if overall(rows[row]).rate < target - 1e-12]
    for row, target in COLUMN_TARGETS.items():
        found += (f"{row} ({name})" for name, tally in rows[row].items() if tally.rate < target)
    return found


def table(rows):
    lines = [["Simulated students", "Target", "All", *COLUMNS], ["---"] * (3 + len(COLUMNS))]
    others = (UNNAMED, NEAR, RANDOM_COARSE, GUESSES_COARSE, *(f"{name}: named" for name in OTHERS))
    for row in (*TARGETS, *others):
        if row in rows:
            cells = (str(rows[row][column]).partition(" of ")[0] for column in COLUMNS)
            target = f"{100 * TARGETS[row]:g}%" if row in TARGETS else ""
            lines.append([row, target, str(overall(rows[row])), *cells])
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def report_misses(rows, most, targets_missed):
    """Print so many cases for each cell, then the targets. Returns whether any was missed."""
    for row, tallies in rows.items():
        for tally in tallies.values():
            for replay in tally.misses[:most]:
                print(f"\n# {row}\n{replay}")
    for row in targets_missed:
        print(f"\nTarget missed: {row}")
    return bool(targets_missed)


def _measure_column(seed, students, column):
    rows = measure(seed, students, columns=[column])
    rows |= measure(seed, max(1, students // 10), OTHER_TRIALS, [column])
    return {row: tallies[column] for row, tallies in rows.items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--students", type=int, default=100, help="for each cell with a target")
    parser.add_argument("--seed", default=secrets.token_hex(4), help="fresh unless given")
    parser.add_argument("--show", type=int, default=0, metavar="K", help="misses for each cell")
    options = parser.parse_args()
    print(f"Seed {options.seed}\n", flush=True)
    rows = defaultdict(lambda: defaultdict(Tally))
    with ProcessPoolExecutor(2) as pool:
        results = pool.map(partial(_measure_column, options.seed, options.students), COLUMNS)
        for column, tallies in zip(COLUMNS, results, strict=True):
            for row, tally in tallies.items():
                rows[row][column] = tally
    print(table(rows))
    return report_misses(rows, options.show, missed(rows))


if __name__ == "__main__":
    sys.exit(main())
