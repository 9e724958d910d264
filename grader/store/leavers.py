"""Who has dropped the course, as later rosters and gradebooks show. Their work is kept.

Work that arrives after the list that dropped someone brings them back, until another lacks them.
"""

from collections.abc import Collection, Sequence
from datetime import UTC, datetime

from msgspec import Struct

from grader.store.database import Database
from grader.store.identity import share_a_word
from grader.store.notes import Notes
from grader.store.received import ReceivedFile, received_files
from grader.store.records import Person, Student
from grader.store.roster import Roster
from grader.store.submissions import Stored, fingerprint, last_handed_in

# A list that lacks more than this share of the class is a list of part of it.
_MOST_LEAVING = 0.2


class RosterChange(Struct, frozen=True):
    """A roster that a student had dropped from, or on which they joined or came back."""

    time: datetime
    dropped: bool
    # A fingerprint of the roster that dropped them. The same one over again is not a later list.
    roster: str = ""


# By student id. There is none for a student who has been on every roster.
_CHANGES = Notes("roster change", RosterChange)


def leavers(
    students: Sequence[Student], people: Sequence[Person], gone: Collection[str] = ()
) -> tuple[list[str], list[str]]:
    """The ids of the students among these `people`, and of those whose absence shows they left.

    Only a list of the whole class shows that. `gone` are those already known to have left, who
    do not make a list look partial. It shows again that they have left.
    """
    links = Roster(students).link(people)
    listed = [student for student in links if student]
    listed_ids = [student.person.id for student in listed]
    accounted_for = {*listed_ids, *gone}
    absent = [each for each in students if each.person.id not in accounted_for]
    sections = {each.person.section for each in listed}

    def covered(student: Student) -> bool:
        return student.person.section in sections or not student.person.section

    whole_class = (
        all(map(covered, absent))
        and len(absent) <= max(1, _MOST_LEAVING * (len(listed) + len(absent)))
        and len(absent) < len(listed)
    )
    # A row that matches nobody may be an absent student's, under another id.
    strangers = [person for person, student in zip(people, links, strict=True) if not student]
    present = set(listed_ids)
    left = [
        each.person.id
        for each in (students if whole_class else ())
        if each.person.id not in present and covered(each)
        if not any(_may_be(stranger, each.person) for stranger in strangers)
    ]
    return listed_ids, left


def _may_be(one: Person, other: Person) -> bool:
    return not (one.name and other.name) or share_a_word(one.name, other.name)


def record_roster(
    database: Database, issued: Sequence[Student], new: Sequence[Student], people: Sequence[Person]
) -> list[str]:
    """Take in a later roster, which adds the `new` students. Returns the ids of those it drops."""
    gone = {student: each for student, each in _CHANGES.all(database).items() if each.dropped}
    listed, left = leavers([*issued, *new], people, gone)
    # Newcomers say nothing of how much of the earlier class the roster covers.
    if len(listed) - len(new) <= len(set(left) - gone.keys()):
        left = []
    now, roster = datetime.now(UTC), fingerprint(sorted(listed))
    left = [each for each in left if each not in gone or gone[each].roster != roster]
    back = gone.keys() | _listed_as_gone(database, received_files(database)).keys()
    joined = [*(student.person.id for student in new), *back.intersection(listed)]
    _CHANGES.save(database, dict.fromkeys(joined, RosterChange(now, dropped=False)))
    _CHANGES.save(database, dict.fromkeys(left, RosterChange(now, dropped=True, roster=roster)))
    return left


def dropped_students(database: Database, files: Sequence[ReceivedFile]) -> dict[str, datetime]:
    """By id, when a list last showed that each had left, unless they have used their link since.

    Whose the work in a file is takes more to tell: `ClassWork` brings its senders back.
    """
    gone = _listed_as_gone(database, files)
    for student, time in last_handed_in(database, gone).items():
        if time > gone[student]:
            del gone[student]
    return gone


def came_since(
    left: datetime, work: Stored, first_read: datetime, files: Sequence[ReceivedFile]
) -> bool:
    """Whether work from a file came after the list that was read when someone `left`."""
    # A run reads its gradebook first, and records it after the work that came with it.
    place = next((at for at, file in enumerate(files) if file.left and file.time == left), 0)
    return first_read > left and not any(work.digest in file.held for file in files[:place])


def _listed_as_gone(database: Database, files: Sequence[ReceivedFile]) -> dict[str, datetime]:
    """Those who have left, and when, by the latest word of a roster or of these gradebooks."""
    latest = _CHANGES.all(database)
    # A gradebook that has never listed a late joiner may be older than their joining.
    joiners = {student for student, change in latest.items() if not change.dropped}
    for file in files:
        joiners.difference_update(file.listed)
        said = dict.fromkeys(file.listed, False) | dict.fromkeys(set(file.left) - joiners, True)
        for student, dropped in said.items():
            if student not in latest or latest[student].time < file.time:
                latest[student] = RosterChange(file.time, dropped)
    return {student: change.time for student, change in latest.items() if change.dropped}
