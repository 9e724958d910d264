"""Finding the course's other assignment on whose sheet a student's answers would be right."""

from collections.abc import Sequence
from contextlib import suppress

from grader.course import Course
from grader.errors import InstructorError
from grader.folder import AssignmentFolder, open_folder
from grader.grading.answers import AnswerReader
from grader.grading.attempts import Attempt
from grader.grading.classmates import Classmates
from grader.regression.stages import built_in_stages
from grader.store.records import Student
from grader.store.students import student_by_id


def fitting_assignments(
    folder: AssignmentFolder, work: Sequence[tuple[Student, Attempt]]
) -> dict[Attempt, str]:
    """For each attempt that fits its student's sheet in a folder beside this one, its name."""
    found: dict[Attempt, str] = {}
    home = folder.path.resolve()
    # A neighbour that cannot be opened is no evidence, and no reason to stop marking this one.
    with suppress(InstructorError, OSError):
        for name, path in Course(home.parent).assignments().items() if work else ():
            with suppress(InstructorError, OSError):
                if path != home:
                    with open_folder(path, dry_run=True) as other:
                        reader = AnswerReader(other.schemes, other.labels())
                        found |= {a: name for s, a in work if _fits(other, reader, s, a)}
    return found


def _fits(
    other: AssignmentFolder, reader: AnswerReader, student: Student, attempt: Attempt
) -> bool:
    there = (student_by_id(other.database, each) for each in student.person.ids)
    sheet = next(filter(None, there), None)
    if sheet is None:
        return False
    answers = reader.read([part.submission.answers for part in attempt.parts], None)
    # A copy of this folder has the same data, which fit no better there.
    data_here = [each.data_identity(built_in_stages()) for each in attempt.sheet.problems]
    return any(
        Classmates([sheet], at, other.schemes[at]).owner(answers.by_problem[at])
        for at, problem in enumerate(sheet.problems)
        if problem.data_identity(built_in_stages()) not in data_here
    )
