"""The class, as a form gives it: a file, typed rows, an earlier assignment's, or a number."""

from pathlib import Path

from flask import request

from grader.errors import InstructorError
from grader.folder import open_folder
from grader.grading.class_marks import class_work
from grader.issuing.generate import numbered_students
from grader.lms.roster import parse_roster
from grader.store.records import Person
from grader.web.site import current_site
from grader.web.staff.rule_fields import whole_number

MOST_NUMBERED = 5000


def chosen_class() -> list[Person]:
    form = request.form
    # Choosing a file says more plainly what is meant than a button that was left as it was.
    if people := uploaded_class():
        return people
    match form.get("class"):
        case "earlier":
            return present_class(current_site().course.assignment(form.get("earlier", "")))
        case "typed" if form.get("typed", "").strip():
            return parse_roster(form["typed"].encode(), "The class list")
        case "numbered":
            count = whole_number(form.get("students", ""), "How many sheets", 1, MOST_NUMBERED)
            return numbered_students(count)
    raise InstructorError("say who is in the class: choose a roster, or one of the other ways")


def uploaded_class() -> list[Person]:
    sent = request.files.get("roster")
    return parse_roster(sent.read(), sent.filename) if sent and sent.filename else []


def present_class(path: Path) -> list[Person]:
    """An assignment's class, without those who have dropped the course."""
    with open_folder(path) as folder:
        work = class_work(folder)
        return [each.person for each in work.marker.roster.students if not work.has_dropped(each)]
