"""What `generate` is pointed at, as an assignment and its first settings."""

from collections.abc import Sequence

from grader.authoring.assignment import Assignment
from grader.authoring.exercise_files import load_exercise
from grader.authoring.settings import Settings


def load_sources(
    sources: Sequence[str], ask: tuple[str, ...] | None = None
) -> tuple[Assignment, Settings]:
    exercises = tuple(load_exercise(source, ask) for source in sources)
    return Assignment(title="Regression homework", exercises=exercises), Settings()
