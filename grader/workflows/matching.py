"""Whose a submission or a gradebook row is: by ids, by sheet code, then by a unique name."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from grader.lms import blackboard, canvas, moodle
from grader.lms.columns import heading
from grader.store.identity import as_code, fold
from grader.store.records import Account, Person, Student, Submission

_NUMBER = re.compile(r"0*(\d+?)(?:[.,]0+)?")
Index = dict[str, list[Student]]


class Match(NamedTuple):
    """With no one `student`, `maybe` holds those whose it could be."""

    student: Student | None
    maybe: Sequence[Student] = ()
    # Whether an id settled it, and not just a sheet code or a name.
    by_id: bool = False


class Roster:
    """Each index is built when it is first needed."""

    def __init__(self, students: Sequence[Student]) -> None:
        self.students = students
        self.by_id = {student.person.id: student for student in students}

    def _index(self, keys_of: Callable[[Student], Iterable[str]]) -> Index:
        index: Index = defaultdict(list)
        for student in self.students:
            for key in set(keys_of(student)) - {""}:
                index[key].append(student)
        return dict(index)

    @cached_property
    def _ids(self) -> Index:
        return self._index(lambda student: map(fold, student.person.ids))

    @cached_property
    def _loose_ids(self) -> Index:
        return self._index(lambda student: map(_loosely, (*student.person.ids, student.stem)))

    @cached_property
    def _names(self) -> Index:
        return self._index(lambda student: _orders(student.person.name))

    @cached_property
    def _codes(self) -> dict[str, Student]:
        return {student.code: student for student in self.students}

    def holders(self, identifier: str) -> list[Student]:
        """Those who have this id, allowing for what a spreadsheet or a form may have done to it."""
        if found := self._ids.get(fold(identifier)) or self._loose_ids.get(_loosely(identifier)):
            return found
        # A form gives an address where the roster has only the login.
        login = self._ids.get(fold(identifier.partition("@")[0]), [])
        return [student for student in login if not student.person.email]

    def knows(self, identifier: str) -> bool:
        return bool(self.holders(identifier))

    def with_code(self, code: str) -> Student | None:
        return self._codes.get(code) or self._codes.get(as_code(code) or "") if code else None

    def with_name(self, name: str) -> list[Student]:
        return self._names.get(heading(name), []) if name else []

    def with_ids(self, ids: Sequence[str], name: str = "") -> list[Student]:
        """One student, or the several to whom the ids point."""
        if len(ids) == 1 and not name and ids[0] in self.by_id:
            return [self.by_id[ids[0]]]
        groups = [group for each in ids if (group := self.holders(each))]
        anyone = list({s.person.id: s for group in groups for s in group}.values())
        if len(anyone) < 2:
            return anyone
        agreed = [student for student in anyone if all(student in group for group in groups)]
        named = [student for student in agreed or anyone if student in self.with_name(name)]
        own = [student for student in agreed if fold(student.person.id) in map(fold, ids)]
        return next((each for each in (agreed, named, own) if len(each) == 1), agreed or anyone)

    def belies(self, name: str, student: Student) -> bool:
        """Whether the name is a classmate's, and not this student's."""
        if not name or name == student.person.name:
            return False
        return bool(named := self.with_name(name)) and student not in named

    def link(self, people: Sequence[Person]) -> list[Student | None]:
        """The student for each row of a gradebook. Nobody gets two rows."""
        found = [self.with_ids(person.ids, person.name) for person in people]
        # An LMS's own number for one student may be the roster's for another.
        found = [
            [s for s in each if not self.belies(person.name, s)]
            for person, each in zip(people, found, strict=True)
        ]
        taken = {each[0].person.id for each in found if len(each) == 1}
        for at, person in enumerate(people):
            named = [] if found[at] else self.with_name(person.name)
            if len(named) == 1 and named[0].person.id not in taken:
                found[at] = named
        rows = Counter(each[0].person.id for each in found if len(each) == 1)
        return [e[0] if len(e) == 1 and rows[e[0].person.id] == 1 else None for e in found]


class Matcher:
    """`accounts` holds what gradebooks have said of each LMS's keys, under `account_key`."""

    def __init__(self, roster: Roster, accounts: Mapping[str, Account]) -> None:
        self._roster = roster
        self._accounts = accounts
        self._linked: dict[str, Student | None] = {}
        for system in {key.partition(":")[0] for key in accounts}:
            keys = [key for key in accounts if key.startswith(f"{system}:")]
            linked = roster.link([accounts[key].person for key in keys])
            self._linked |= zip(keys, linked, strict=True)

    def account(self, submission: Submission) -> Account | None:
        account = self._accounts.get(account_key(submission.system, submission.account))
        if account and submission.system == moodle.NAME and account.person.name:
            # A group's number may be some participant's too, so the names have to agree.
            agree = heading(submission.name) in _orders(account.person.name)
            return account if agree or self._blind(submission) else None
        return account

    def _blind(self, submission: Submission) -> bool:
        return len(submission.name.split()) == 1 and not self._roster.with_name(submission.name)

    def match(self, submission: Submission) -> Match:
        roster, name = self._roster, submission.name
        found = self._by_account(submission) if submission.account else []
        # The LMS's word for the sender outranks whatever is written in the file.
        vouched = bool(found) or not submission.account or submission.system == blackboard.NAME
        if not vouched and len(named := roster.with_name(name)) == 1:
            return Match(named[0])
        found = found or roster.with_ids(submission.ids, name)
        if len(found) == 1 and not roster.belies(name, found[0]):
            return Match(found[0], by_id=vouched)
        # A column headed "student" may hold a code or a name.
        owner = next(filter(None, map(roster.with_code, (submission.code, *submission.ids))), None)
        named = next(filter(None, map(roster.with_name, (name, *submission.ids))), [])
        if found:
            maybe = found + [student for student in named if student not in found]
            return Match(owner) if owner in found else Match(None, maybe)
        if owner and (owner in named or not named):
            return Match(owner)
        return Match(named[0]) if len(named) == 1 else Match(None, named)

    def _by_account(self, submission: Submission) -> list[Student]:
        if self.account(submission):
            student = self._linked[account_key(submission.system, submission.account)]
            return [student] if student else []
        if submission.system == moodle.NAME:
            # The roster may be another assignment's worksheet, so the name has to agree.
            numbered = self._roster.holders(moodle.participant_id(submission.account))
            return [each for each in numbered if each in self._roster.with_name(submission.name)]
        if submission.system == canvas.NAME:
            # Canvas's number for a student is in its gradebook, and so may be in the roster.
            return self._roster.with_ids((submission.account,), submission.name)
        return []


def account_key(system: str, account: str) -> str:
    return f"{system}:{account}"


def _loosely(identifier: str) -> str:
    """Less leading zeros, which spreadsheets drop, and the ' or # put there to keep them."""
    bare = fold(identifier).lstrip("#'")
    number = _NUMBER.fullmatch(bare)
    return number[1] if number else bare


def _orders(name: str) -> list[str]:
    """A name as `heading` leaves it, starting from each of its words in turn."""
    words = list(map(heading, re.split(r"[\s,]+", name)[:12]))
    return ["".join(words[at:] + words[:at]) for at in range(len(words))]
