"""Fresh problems to practise on, hints that grow, and a tally of what went wrong."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import count, cycle
from random import Random
from string import ascii_uppercase

from grader.authoring.exercise import Exercise
from grader.authoring.exercise_files import request_for
from grader.generation.generator import Generator
from grader.marking.problem import mark_problem
from grader.marking.results import ProblemMarks
from grader.regression.stages import COEFFICIENTS, EQUATION, TOTALS
from grader.rendering.document import Block, Heading, Paragraph, Text, Working, joined, plain
from grader.rendering.feedback import comment
from grader.rendering.maths import equals
from grader.rendering.numerals import Numerals
from grader.rendering.sheet import line_equation
from grader.rendering.solution import taught_steps, worked
from grader.rendering.voice import Voice
from grader.rendering.wording import Wording
from grader.workflows.homework import Homework

# How many hints come before the worked step.
HINTS = 2


def fresh_problems(exercises: Sequence[Exercise], seed: str) -> Iterator[Homework]:
    """Endless. The first exercise comes first, and the others in an order drawn from the seed."""
    order = [0, *Random(seed).sample(range(1, len(exercises)), len(exercises) - 1)]
    generators: dict[int, Generator] = {}
    wording = Wording()
    for number, at in zip(count(), cycle(order)):
        if at not in generators:
            generators[at] = Generator(request_for(exercises[at]))
        # No seed here can be that of a student's sheet, whose solution it would then show.
        problem = generators[at].draw(f"{seed}/{number}/practice")
        yield Homework([Voice(exercises[at], wording, Numerals())], [problem])


class Coach:
    """Marks one problem an answer at a time."""

    def __init__(self, homework: Homework) -> None:
        self.voice, self.problem = homework.voices[0], homework.problems[0]
        self._scheme = homework.schemes[0]
        self._right: dict[str, str] = {}

    def mark(self, stage: str, text: str) -> ProblemMarks:
        """Only right answers are carried forward, since the student is told of each wrong one."""
        marks = mark_problem(self.problem, self._scheme, self._right | {stage: text})
        if marks.stages[stage].verdict == "correct":
            self._right[stage] = text
        return marks

    def hint(self, stage: str, level: int, marks: ProblemMarks | None) -> Text:
        """Level 1 is a nudge, and level 2 the method. `marks` are for the last wrong answer."""
        voice = self.voice
        named = marks.stages[stage].mistakes if marks else []
        if level == 1 and named:
            title = voice.text(f"mistakes.{named[0]}.title")
            return voice.say("practice.nudge", title=title)
        if level == 1:
            key = f"stages.{stage}.hint"
            return voice.say(key if key in voice.wording else "practice.reread")
        if marks and named:
            return joined(comment(voice, self.problem, marks, stage, "hint"))
        return self._method(stage)

    def _method(self, stage: str) -> Text:
        voice, symbols = self.voice, self.voice.symbols
        if options := self.problem.choices.get(stage):
            wrong = next(at for at, option in enumerate(options) if option.mistake)
            return voice.say("practice.rule_out", letter=ascii_uppercase[wrong])
        if stage in TOTALS:
            return voice.say(
                "practice.column", count=str(len(self.problem.x)), total=symbols[stage]
            )
        if stage == EQUATION:
            formula = line_equation(voice, *(symbols[name] for name in COEFFICIENTS))
        else:
            formula = equals(
                symbols[stage], voice.formula(taught_steps(voice, self.problem)[stage])
            )
        return voice.say("practice.formula", formula=formula)

    def solution(self) -> list[Block]:
        return worked(None, self.voice, self.problem)

    def worked_step(self, stage: str) -> list[Block]:
        """The part of the solution that leads from the question before to this one."""
        voice = self.voice
        titles = {
            voice.text(
                "solution.question", number=voice.question_number(s), title=voice.title(s)
            ): s
            for s in voice.exercise.ask
        }
        part: list[Block] = []
        for block in self.solution():
            part.append(block)
            answers = titles.get(plain(block.title)) if isinstance(block, Working) else None
            if answers == stage:
                return part[-1:] if stage in self.problem.choices or stage == EQUATION else part
            if answers:
                part = []
        return self.solution()


class Tally:
    """A mistake counts once for each question at which it was made."""

    def __init__(self) -> None:
        self.tried = 0
        self.right = 0
        self._mistakes: Counter[str] = Counter()
        self._advice: dict[str, str] = {}

    def add(self, first_time: bool, faults: Mapping[str, str]) -> None:
        """`faults` holds the advice for each title."""
        self.tried += 1
        self.right += first_time
        self._mistakes.update(list(faults))
        self._advice |= faults

    def summary(self, wording: Wording) -> list[Block]:
        total = wording.text("practice.total", count=str(self.tried), right=str(self.right))
        blocks: list[Block] = [Heading((wording.text("practice.summary"),)), Paragraph((total,))]
        group = None
        for title, times in self._mistakes.most_common():
            if group != (group := "recurring" if times > 1 else "once"):
                blocks.append(Paragraph((wording.text(f"practice.{group}"),)))
            counted = wording.text("practice.times", title=title, count=str(times))
            blocks.append(Working((counted if times > 1 else title,), (), (self._advice[title],)))
        if self.tried and not self._mistakes:
            blocks.append(Paragraph((wording.text("practice.clean"),)))
        return blocks


def faults_in(coach: Coach, stage: str, marks: ProblemMarks) -> dict[str, str]:
    """The title of each mistake behind a wrong answer, and what to do about it."""
    voice, mark = coach.voice, marks.stages[stage]
    advice = plain(comment(voice, coach.problem, marks, stage, "hint").advice)
    if not mark.mistakes:
        return {voice.text("practice.slips", title=voice.title(stage)): advice}
    named = [name for name in mark.mistakes if name != "impossible_value"] or mark.mistakes
    # Explanations that fit equally well are one fault, and not several.
    return {" / ".join(voice.text(f"mistakes.{name}.title") for name in named): advice}
