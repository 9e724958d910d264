"""A link's page that has much marking to do shows how far it has got, and reloads itself."""

from time import thread_time

from flask import g, has_request_context, request

from grader.folder import AssignmentFolder
from grader.grading.attempts import Attempt
from grader.grading.outcomes import KnownMarks, Marker
from grader.grading.sheet_marks import SheetMarks
from grader.store.records import Student
from grader.store.roster import Roster
from grader.web import jobs
from grader.web.student.json_requests import wants_json


class NotYetMarked(Exception):
    """Each reload of `page` takes the marking further."""

    def __init__(self, folder: AssignmentFolder) -> None:
        self.page = folder.templates.render("waiting.html", title=folder.title)


class PacedMarker(Marker):
    """Stops a browser's page once it has spent its time on answers that were never marked.

    Those marks are kept, so reloading always ends. A form is never stopped.
    """

    def __init__(self, folder: AssignmentFolder, roster: Roster, known: KnownMarks) -> None:
        super().__init__(folder, roster, known)
        self._kept = known

    def marks(self, student: Student, attempt: Attempt) -> SheetMarks:
        if attempt.marked is not None:
            return attempt.marked
        start, count = thread_time(), len(self._kept)
        marks = super().marks(student, attempt)
        if len(self._kept) > count:
            pace(self.folder, start)
        return marks


def pace(folder: AssignmentFolder, start: float) -> None:
    """Count work done since that `thread_time`. It must be work that a reload will not repeat.

    It goes by the processor's time, so that a busy server makes nobody wait twice.
    """
    if has_request_context() and request.method == "GET" and not wants_json():
        g.seconds_marking = g.get("seconds_marking", 0.0) + thread_time() - start
        if g.seconds_marking > jobs.SECONDS_TO_MARK:
            raise NotYetMarked(folder)
