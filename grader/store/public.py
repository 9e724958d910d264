"""What a student's own file says of their sheet, for `check` and `submit`. It holds no answer."""

from msgspec import Struct

from grader.authoring.assignment import Assignment
from grader.regression.problem import Problem


class PublicSheet(Struct, frozen=True, kw_only=True):
    """The exercises have lost their names and recipes, and the problems their `choices`.

    `options` holds, for each problem, the wording of each choice stage's options, in order.
    `wording` holds the instructor's changes to the catalogue.
    """

    code: str
    assignment: Assignment
    problems: tuple[Problem, ...]
    options: tuple[dict[str, tuple[str, ...]], ...]
    wording: dict[str, str] = {}
