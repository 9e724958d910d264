"""Whose a submission or a gradebook row is: by ids, by sheet code, then by a unique name."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from grader.grading.classmates import FEWEST_STAGES
from grader.lms.systems import lms_named
from grader.store.id_index import id_check
from grader.store.identity import holds_a_word
from grader.store.records import LmsAccount, Student, Submission
from grader.store.roster import Roster


class Match(NamedTuple):
    """Whose a submission is. With no one `student`, `maybe` holds those whose it could be."""

    student: Student | None
    maybe: Sequence[Student] = ()
    # Whether an id settled it, and not just a sheet code or a name.
    by_id: bool = False


class Matcher:
    """Finds the student who sent a submission.

    `accounts` holds what gradebooks have said of each LMS's keys, under `account_key`.
    """

    def __init__(self, roster: Roster, accounts: Mapping[str, LmsAccount]) -> None:
        self._roster = roster
        self._accounts = accounts
        self._linked: dict[str, Student | None] = {}
        # Where two systems speak of one student, the one that came into use later is believed.
        for system in dict.fromkeys(key.partition(":")[0] for key in accounts):
            keys = [key for key in accounts if key.startswith(f"{system}:")]
            linked = roster.link([accounts[key].person for key in keys])
            self._linked |= zip(keys, linked, strict=True)
        self._by_student = {s.person.id: accounts[key] for key, s in self._linked.items() if s}

    def account(self, submission: Submission) -> LmsAccount | None:
        """What a gradebook has said of the account that a submission came from."""
        account = self._accounts.get(account_key(submission.system, submission.account))
        lms = lms_named(submission.system)
        return account if account and lms.sent_from(submission, account, self._roster) else None

    def account_of(self, student: Student) -> LmsAccount | None:
        """What a gradebook has said of a student, however they handed in, or if they did not."""
        return self._by_student.get(student.person.id)

    def match(self, submission: Submission) -> Match:
        found = self._by_account(submission) if submission.account else []
        match = self._match(submission, found)
        if match.student is None or found:
            return match
        person = match.student.person
        # Someone who is not on the roster has no sheet, and may have borrowed a classmate's.
        if submission.account and lms_named(submission.system).names_sender(submission):
            if person.name and not holds_a_word(submission.name, person.name):
                return Match(None, [match.student])
        # A form records its sender's address, and anybody can type an id into it.
        elif person.email and not all(self._roster.knows(e) for e in submission.ids if "@" in e):
            return Match(match.student)
        return match

    def _match(self, submission: Submission, found: list[Student]) -> Match:
        """`found` holds those whose account it came from."""
        roster, name = self._roster, submission.name
        # The LMS's word for the sender outranks whatever is written in the file.
        vouched = (
            bool(found) or not submission.account or lms_named(submission.system).vouches_for_ids
        )
        if not vouched and len(named := roster.with_name(name)) == 1:
            return Match(named[0])
        found = found or roster.with_ids(submission.ids, name)
        if len(found) == 1 and not roster.belies(name, found[0]):
            return Match(found[0], by_id=vouched)
        # A column headed "student" may hold a code or a name.
        owner = next(filter(None, map(roster.with_code, (submission.code, *submission.ids))), None)
        named = next(filter(None, map(roster.with_name, (name, *submission.ids))), [])
        if owner and not (found or owner in named or _opened_by_its_owner(submission, owner)):
            owner = None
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
        return lms_named(submission.system).find_sender(submission, self._roster)


def _opened_by_its_owner(submission: Submission, owner: Student) -> bool:
    """Whether the sheet's code says whose work it is. A mistyped id can open a classmate's."""
    checks = submission.id_check.upper().split()
    return not checks or any(id_check(each) in checks for each in owner.person.ids)


def has_telling_answers(submission: Submission, roster: Roster) -> bool:
    """Whether the same answers elsewhere would be the same work.

    Classmates often agree in their letters, in a mean or two, and in all that shared data give.
    """
    numbers = sum(any(map(str.isdigit, text)) for _, text in submission.answers)
    return numbers >= FEWEST_STAGES and not roster.shares_data


def account_key(system: str, account: str) -> str:
    return f"{system}:{account}"
