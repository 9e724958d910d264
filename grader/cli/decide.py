"""`grader decide`: marks, comments, extensions, excusals and rules."""

from collections.abc import Sequence
from pathlib import Path

import click

from grader.cli.decision_steps import decision_options, make
from grader.cli.options import folder_argument
from grader.folder import DATABASE
from grader.grading.deciding import proposals
from grader.grading.deciding.decisions import Decider
from grader.grading.deciding.release import student_called
from grader.grading.marked_class import marked_class
from grader.store.database import open_database
from grader.store.records import Student
from grader.store.roster import Roster

# In place of a value, this takes an earlier decision out.
_NONE = "none"

_students_argument = click.argument("ids", metavar="ID...", nargs=-1, required=True)


@click.group()
def decide() -> None:
    """Change a mark, comment, extend, excuse, or change a rule.

    Each is written to assignment.toml and to `grader history`, and `grader undo` takes it back.
    In place of a value, the word none removes what was decided before.
    """


@decide.command()
@folder_argument
@click.argument("student_id", metavar="ID")
@click.argument("question")
@click.argument("points", required=False)
@click.option("--met", metavar="1,2", help="The rubric's lines that a written answer meets.")
@click.option("--comment", metavar="TEXT", help="What the student is told about this answer.")
@click.option("--attempt", type=int, metavar="N", help="By default, the attempt that counts.")
@decision_options
def mark(
    folder: Path,
    student_id: str,
    question: str,
    points: str | None,
    met: str | None,
    comment: str | None,
    attempt: int | None,
    by: Decider,
    no_grade: bool,
) -> None:
    """Give one answer a mark of your own, or mark a written answer.

    QUESTION is its label or its number. The mark holds for as long as the student's answer to
    that question stays the same.
    """
    if (points is None) == (met is None) and (met is not None or comment is None):
        raise click.UsageError("Give POINTS or --met, or a --comment alone.")
    with marked_class(folder) as marked:
        student = student_called(student_id, marked.roster, folder)
        marks = marked.marker.marks(student, marked.attempt(student, attempt)).marks
        answer = proposals.Answer(
            marked.folder, student, marks, proposals.question_called(marked.folder, question)
        )
    if met is not None:
        lines = [] if met == _NONE else [proposals.typed_number(each) for each in met.split(",")]
        proposal = answer.mark_by_rubric(lines, comment)
    elif points is not None:
        proposal = answer.mark(_number(points), comment)
    else:
        proposal = answer.comment(comment or "")
    make(folder, proposal, by, no_grade)


@decide.command()
@folder_argument
@_students_argument
@click.argument("points")
@decision_options
def score(folder: Path, ids: tuple[str, ...], points: str, by: Decider, no_grade: bool) -> None:
    """Set a student's final score, out of the assignment's own total."""
    make(folder, proposals.set_score(_students(folder, ids), _number(points)), by, no_grade)


@decide.command()
@folder_argument
@click.argument("student_id", metavar="ID")
@click.argument("text")
@decision_options
def comment(folder: Path, student_id: str, text: str, by: Decider, no_grade: bool) -> None:
    """Add a comment that the student sees with their score."""
    proposal = proposals.comment(_students(folder, [student_id]), "" if text == _NONE else text)
    make(folder, proposal, by, no_grade)


@decide.command()
@folder_argument
@_students_argument
@click.argument("date")
@decision_options
def extend(folder: Path, ids: tuple[str, ...], date: str, by: Decider, no_grade: bool) -> None:
    """Give students a due date of their own: 2027-02-07, or "2027-02-07 17:00"."""
    due = None if date == _NONE else proposals.typed_date(date)
    make(folder, proposals.extend(_students(folder, ids), due), by, no_grade)


@decide.command()
@folder_argument
@_students_argument
@click.argument("number")
@decision_options
def attempts(folder: Path, ids: tuple[str, ...], number: str, by: Decider, no_grade: bool) -> None:
    """Allow students this NUMBER of attempts in all."""
    make(folder, proposals.allow_attempts(_students(folder, ids), _number(number)), by, no_grade)


@decide.command()
@folder_argument
@_students_argument
@click.argument("days")
@decision_options
def late(folder: Path, ids: tuple[str, ...], days: str, by: Decider, no_grade: bool) -> None:
    """Say how many DAYS late students were; 0 waives the penalty."""
    make(folder, proposals.set_days_late(_students(folder, ids), _number(days)), by, no_grade)


@decide.command()
@folder_argument
@_students_argument
@click.option("--remove", is_flag=True, help="Have the assignment count for them again.")
@decision_options
def excuse(folder: Path, ids: tuple[str, ...], remove: bool, by: Decider, no_grade: bool) -> None:
    """Excuse students: they get no zero, and no mark is uploaded for them."""
    make(folder, proposals.excuse(_students(folder, ids), not remove), by, no_grade)


@decide.command()
@folder_argument
@click.argument("key")
@click.argument("value")
@decision_options
def rule(folder: Path, key: str, value: str, by: Decider, no_grade: bool) -> None:
    """Change any setting of assignment.toml, such as keep, late.per_day or weights.slope."""
    make(folder, proposals.change_rule(key, None if value == _NONE else value), by, no_grade)


def _students(folder: Path, ids: Sequence[str]) -> list[Student]:
    with open_database(folder / DATABASE) as database:
        roster = Roster.of(database)
    return [student_called(each, roster, folder) for each in ids]


def _number(text: str) -> float | None:
    return None if text == _NONE else proposals.typed_number(text)
