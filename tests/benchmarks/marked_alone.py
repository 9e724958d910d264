"""Sound work in a Moodle quiz and against the printed key: `-m tests.benchmarks.marked_alone`.

The students and the columns are those of `accuracy`. A class works each dataset. The quiz's fields
are written as the export writes them and read as Moodle reads them, and the key's cells are read
from their text. A sheet that is marked wrongly is left out if `grade` does the same with it.

Quiz, as it tells them
    Each answer is used again unrounded. Any other value may be rounded or cut.
Quiz, as on paper
    The students of `accuracy`, who pay no heed to that.
Quiz, short answers used as typed
    At a coarse precision, they carry each answer just as they gave it, even with under 3 figures.
Key, by its ranges alone
    Every answer is in a range that is printed as correct.
Key, with the working checked
    Or else it is in the range in which the key says to check the last step.
Guesses, and one ★ mistake
    As in `accuracy`. The key is read by its ranges alone, since a guess has no working.
"""

import argparse
import random
import re
import secrets
import sys
from collections import defaultdict
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cache

from msgspec import structs

from grader.authoring.exercise_files import bundled_names, load_exercise
from grader.lms.expected_windows import ExpectedWindows
from grader.lms.moodle.cloze_fields import numerical
from grader.marking.problem import mark_problem
from grader.rendering.exercise_text import ExerciseText
from grader.rendering.key_table import answer_cells
from grader.rendering.maths.numerals import Numerals
from grader.rendering.templates import Templates
from tests.benchmarks.accuracy import Student, Tally, guesses, overall, report_misses
from tests.benchmarks.classes import COLUMNS
from tests.benchmarks.faults import draw_starred
from tests.benchmarks.students import ALL_STEPS, Instruction, draw_habits
from tests.lms.moodle_quiz import cut_fields

AS_TOLD = "Quiz, as it tells them: full marks"
AS_ON_PAPER = "Quiz, as on paper: full marks"
SHORT = "Quiz, short answers used as typed: full marks"
QUIZ_MISTAKE = "Quiz, one ★ mistake: not full marks"
QUIZ_GUESSES = "Quiz, guesses 3 to 15% out: marks withheld"
BY_RANGES = "Key, by its ranges alone: full marks"
CHECKED = "Key, with the working checked: full marks"
KEY_GUESSES = "Key, guesses 3 to 15% out: marks withheld"
# Every column must reach these, but "Coarse", whose data are not screened, only for sound work.
TARGETS = {AS_TOLD: 1, QUIZ_MISTAKE: 1, QUIZ_GUESSES: 0.9, CHECKED: 1, KEY_GUESSES: 0.9}
ROWS = (AS_TOLD, AS_ON_PAPER, SHORT, QUIZ_MISTAKE, QUIZ_GUESSES, BY_RANGES, CHECKED, KEY_GUESSES)
_LINE = re.compile(r"(or |check )?(\S+)(?: to (\S+))?( \*)?")


@dataclass(frozen=True)
class _AsTyped(Instruction):
    """A student who keeps no more of an answer than was asked."""

    answers: tuple = ()

    def kept(self, step, value):
        return self.asked(step, value) if step in self.answers else super().kept(step, value)


class Pupil(Student):
    """A student whose answers `accepts` marks, one at a time."""

    def hand_in(self, typed, *made):
        self.typed, self.made = typed, made
        self.credits = [bool(text) and self.accepts(stage, text) for stage, text in typed.items()]

    def full_marks(self, accepts, typed, *made):
        self.accepts = accepts
        self.hand_in(typed, *made)
        return all(self.credits)

    def sound(self, accepts, habits):
        """Whether sound work gets full marks. None where it would not from `grade` either."""
        self.habits = habits
        if self.full_marks(accepts, self.answers()):
            return True
        return False if self._is_correct_by_grade() else None

    def caught(self, accepts, fault):
        """Whether a mistake loses a mark. None where it would not with `grade` either."""
        if not self.full_marks(accepts, self.answers(fault), fault):
            return True
        return None if self._is_correct_by_grade() else False

    def _is_correct_by_grade(self):
        marks = mark_problem(self.problem, structs.replace(self.scheme, ask=self.ask), self.typed)
        return all(mark.verdict == "correct" for mark in marks.stages.values())

    def replay(self):
        lost = [stage for stage, right in zip(self.ask, self.credits, strict=True) if not right]
        return f"{super().replay()}\n#   no mark at {', '.join(lost)}"


@cache
def _exercise_text(label, ask):
    """The wording, which no range depends on."""
    name = label.partition(",")[0]
    exercise = load_exercise(name) if label in bundled_names() else load_exercise(name, ask)
    return ExerciseText(structs.replace(exercise, ask=ask), Templates().wording, Numerals())


def quiz(exercise_text, problem, scheme):
    """Whether Moodle gives an answer its full mark."""
    expected = ExpectedWindows(exercise_text, problem, scheme, "verdict")
    text = "".join(numerical(1, expected.right(stage), "") for stage in scheme.numeric)
    fields = dict(zip(scheme.numeric, cut_fields(text)[1], strict=True))
    return lambda stage, typed: fields[stage].mark(typed).credit == 1


def printed_key(exercise_text, problem, scheme):
    """Whether an answer is in a correct range of the key, and whether in any of its ranges."""
    correct, to_check = defaultdict(list), defaultdict(list)
    cells = answer_cells(exercise_text, scheme, problem)
    for stage, (_, small) in zip(scheme.numeric, cells, strict=True):
        for line in small.replace("−", "-").splitlines():
            opening, low, high, _ = _LINE.fullmatch(line).groups()
            ranges = to_check if opening == "check " else correct
            ranges[stage].append((Decimal(low), Decimal(high or low)))

    def within(*kinds):
        return lambda stage, typed: any(
            low <= Decimal(typed) <= high for kind in kinds for low, high in kind[stage]
        )

    return within(correct), within(correct, to_check)


def trials(pupil, in_quiz, in_ranges, in_any):
    """One more student on the same data: each row, and whether it was met."""
    habits = replace(draw_habits(pupil.rng), instruction=pupil.instruction)
    unrounded = habits.carried | dict.fromkeys(pupil.ask)
    yield AS_TOLD, pupil.sound(in_quiz, replace(habits, carried=unrounded))
    if pupil.instruction != Instruction():
        as_typed = _AsTyped(pupil.instruction.decimals, pupil.instruction.figures, pupil.ask)
        short = {"typed": {}, "carried": dict.fromkeys(ALL_STEPS, 0), "recalled": {}}
        yield SHORT, pupil.sound(in_quiz, replace(habits, instruction=as_typed, **short))
    for row, accepts in ((AS_ON_PAPER, in_quiz), (BY_RANGES, in_ranges), (CHECKED, in_any)):
        yield row, pupil.sound(accepts, habits)
    for row, pupil.accepts in ((QUIZ_GUESSES, in_quiz), (KEY_GUESSES, in_ranges)):
        yield row, *guesses(pupil).values()
    yield QUIZ_MISTAKE, pupil.caught(in_quiz, draw_starred(pupil.problem, pupil.ask, pupil.rng))


def measure(seed, datasets, students, columns=tuple(COLUMNS)):
    """Tallies by row, then by column."""
    rows = defaultdict(lambda: defaultdict(Tally))
    for column in columns:
        settings = COLUMNS[column]()
        for place in range(datasets):
            rng = random.Random(f"{seed} {column} {place}")
            pupil = Pupil(rng.choice(settings), rng)
            sheet = _exercise_text(pupil.label, pupil.ask), pupil.problem, pupil.scheme
            markers = quiz(*sheet), *printed_key(*sheet)
            for _ in range(students):
                for row, met in trials(pupil, *markers):
                    if met is not None:
                        rows[row][column] += Tally(1, met, [] if met else [pupil.replay()])
    return rows


def missed(rows):
    return [
        f"{row} ({column})"
        for row, target in TARGETS.items()
        for column, tally in rows[row].items()
        if tally.rate < target and (column != "Coarse" or row in (AS_TOLD, CHECKED))
    ]


def table(rows):
    """Misses are counted, where a rate would hide the few that there are."""

    def cell(row, tally):
        if not tally.cases or row in (QUIZ_GUESSES, KEY_GUESSES):
            return str(tally).partition(" of ")[0]
        return f"{tally.cases - tally.met:g} missed" if tally.met < tally.cases else "100%"

    lines = [["Simulated students", "Target", "All", *COLUMNS], ["---"] * (3 + len(COLUMNS))]
    for row in ROWS:
        target = f"{100 * TARGETS[row]:g}%" if row in TARGETS else ""
        cells = (cell(row, rows[row][column]) for column in COLUMNS)
        everyone = overall(rows[row])
        lines.append([row, target, f"{cell(row, everyone)} of {everyone.cases}", *cells])
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--datasets", type=int, default=100, help="for each column")
    parser.add_argument("--students", type=int, default=20, help="on each dataset")
    parser.add_argument("--seed", default=secrets.token_hex(4), help="fresh unless given")
    parser.add_argument("--show", type=int, default=0, metavar="K", help="misses for each cell")
    options = parser.parse_args()
    print(f"Seed {options.seed}\n", flush=True)
    rows = measure(options.seed, options.datasets, options.students)
    print(table(rows))
    shown = {row: rows[row] for row in (AS_TOLD, AS_ON_PAPER, SHORT, QUIZ_MISTAKE, CHECKED)}
    return report_misses(shown, options.show, missed(rows))


if __name__ == "__main__":
    sys.exit(main())
