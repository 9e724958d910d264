"""The work on a sheet that an account is about to lose, which may not be that student's own.

Only the instructor knows whether the account was the student's earlier one or somebody else's, so
a match is not changed until they have said.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from grader.folder import DATABASE
from grader.grading.deciding.decisions import Decider, Edit, decide
from grader.grading.deciding.proposals import allow_attempts, named
from grader.store.course.lti import LmsUser
from grader.store.course.students import CourseRoster
from grader.store.database import open_database
from grader.store.records import Student
from grader.store.submissions import Stored, fingerprint, stored_submissions
from grader.web.site import Site
from grader.web.staff.deciding import class_cache


class MovedAttempt(NamedTuple):
    """An attempt that came to the server, for an assignment that the account has opened."""

    account: LmsUser
    assignment: str
    student: Student
    stored: Stored

    @property
    def field(self) -> str:
        """The name under which a form says what becomes of it."""
        return f"work-{fingerprint(self.assignment, self.stored.digest)}"


def work_at_stake(
    site: Site, roster: CourseRoster, losers: Sequence[LmsUser]
) -> list[MovedAttempt]:
    """The attempts that these accounts may have made, less any that are left out already."""
    found = {}
    for user in losers:
        for name, student in roster.by_key[user.student].sheets.items():
            if name not in user.opened:
                continue
            path = site.course.assignment(name)
            with open_database(path / DATABASE) as database:
                handed_in = stored_submissions(database, student.person.id)
            with (cache := class_cache(path)).lock:
                rulings = cache.current().policy.settings.submissions
            for stored in handed_in:
                if not ((ruling := rulings.get(stored.reference)) and ruling.ignore):
                    attempt = MovedAttempt(user, name, student, stored)
                    found[attempt.field] = attempt
    return list(found.values())


def leave_out(site: Site, attempts: Sequence[MovedAttempt], by: Decider) -> None:
    """Stop these from counting, and give back the attempts that they used. It can be undone."""
    by_sheet = defaultdict(list)
    for each in attempts:
        by_sheet[each.assignment, each.student.person.id].append(each)
    for (name, _), theirs in by_sheet.items():
        path, student = site.course.assignment(name), theirs[0].student
        edits = [Edit(("submissions", each.stored.reference, "ignore"), True) for each in theirs]
        with (cache := class_cache(path)).lock:
            allowed = cache.current().policy.terms(student).attempts
        if allowed is not None:
            edits += allow_attempts([student], allowed + len(theirs)).edits
        decide(
            path, edits, by, f"Left out another account's work on the sheet of {named([student])}"
        )
