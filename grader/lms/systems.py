"""Telling from a file which LMS it came from."""

from grader.files.tables import Table
from grader.lms import blackboard, brightspace, canvas, moodle
from grader.lms.shapes import Gradebook

# Canvas's file names are the least distinctive, so it comes last.
SYSTEMS = (moodle.SYSTEM, blackboard.SYSTEM, brightspace.SYSTEM, canvas.SYSTEM)


def as_gradebook(table: Table) -> Gradebook | None:
    return next(filter(None, (system.read_gradebook(table) for system in SYSTEMS)), None)
