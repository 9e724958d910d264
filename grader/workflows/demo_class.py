"""A made-up class, and the answers that each of them would hand in."""

from typing import NamedTuple

from grader.marking.mistakes import MISTAKES
from grader.marking.theories import rearranged
from grader.regression.problem import Problem


class Pupil(NamedTuple):
    """`habit` is a named mistake, or one of the ways of working below."""

    name: str
    habit: str = ""


ABSENT = "hands in nothing"
EXACT = "gives fractions"
COMMAS = "writes decimal commas"
SLIP = "slips in the arithmetic for r"
STOPS = "gets no further than the means"
TORN = "gives two answers for the slope"

CLASS = (
    Pupil("Ada Abara"),
    Pupil("José Núñez", "inverted_sd_ratio"),
    Pupil("王芳"),
    Pupil("Priya Raman", EXACT),
    Pupil("Sam Lee", "mean_y_for_intercept"),
    Pupil("Zoë O'Neill"),
    Pupil("ليلى حداد", "unpaired_sort"),
    Pupil("Jürgen Weiß", COMMAS),
    Pupil("Nguyễn Thị Mai", "inverted_sd_ratio"),
    Pupil("Kwame Mensah", "rounded_too_early"),
    Pupil("Hana Kovač", STOPS),
    Pupil("Tom Baker", ABSENT),
    Pupil("김민준", "inverted_sd_ratio"),
    Pupil("Amara Okafor"),
    Pupil("Ольга Иванова", "mean_wrong_count"),
    Pupil("Sam Lee"),
    Pupil("Mateo Rossi", TORN),
    Pupil("Aiko Tanaka", "mean_x_for_intercept"),
    Pupil("Noah Cohen", SLIP),
    Pupil("Fatima Diallo", STOPS),
    Pupil("Łukasz Wójcik", "mean_y_for_intercept"),
    Pupil("Emma Lindqvist", "inverted_sd_ratio"),
    Pupil("Tane Parata", "uncentred_sum"),
    Pupil("Deniz Yılmaz", EXACT),
)


def answers(habit: str, problem: Problem, stages: tuple[str, ...]) -> dict[str, str]:
    """What a student with this habit types at each stage."""
    if habit == EXACT:
        exact = problem.exact(stages)
        return {stage: str(exact[stage]) for stage in stages}
    stages = stages[:2] if habit == STOPS else stages
    values = _worked(habit, problem, stages)
    typed = {stage: f"{values[stage]:.4f}".rstrip("0").rstrip(".") for stage in stages}
    if habit == TORN:
        typed["slope"] += f" or {-values['slope']:.3f}"
    return {s: text.replace(".", ",") for s, text in typed.items()} if habit == COMMAS else typed


def _worked(habit: str, problem: Problem, stages: tuple[str, ...]) -> dict[str, float]:
    """The working step by step, with one fault that all later steps carry forward."""
    values, graph = problem.known(float), problem.graph
    columns = values["xs"], values["ys"]
    values["xs"], values["ys"] = rearranged(*columns).get(habit, columns)
    wrong = MISTAKES[habit].formulas if habit in MISTAKES else {}
    faulty = next(iter(wrong), None)
    written: dict[str, float] = {}
    for step, sound in graph.steps(stages).items():
        for formula in (sound, wrong[step][0]) if step == faulty else (sound,):
            missing = tuple(name for name in formula.inputs if name not in values)
            known = graph.evaluate(values, missing) | values
            values[step] = formula.compute(*(known[name] for name in formula.inputs))
        if step == "r" and habit == SLIP:
            values[step] *= 0.937
        written[step] = values[step]
        if step == "r" and habit == "rounded_too_early":
            values[step] = round(values[step], 1)
    return written
