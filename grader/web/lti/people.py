"""Who an LMS's user is here: which student, or what member of staff.

Only an id that its owner cannot have chosen, or the instructor's word, gives someone an existing
sheet. A name, or anything else that its owner can edit, can only make them wait for the instructor.
Nor does it show that they are new, while a student on the roster has no account.
"""

from collections import Counter
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import NamedTuple

from msgspec.structs import replace

from grader.errors import describe
from grader.issuing.generate import numbered_students, update
from grader.lms.connection import LmsError
from grader.lms.lti_dialects import dialect_of
from grader.store.course.lti import (
    LMS_COURSES,
    USERS,
    LmsCourse,
    LmsProfile,
    LmsUser,
    Platform,
    change_user,
    save_profile,
    users_of,
)
from grader.store.course.staff import (
    LONGEST_NAME,
    StaffLink,
    StaffRole,
    give_link,
    link_named,
    link_with_id,
    revoke_link,
)
from grader.store.course.students import CourseRoster, CourseStudent, remember
from grader.store.database import Database
from grader.store.identity import loose_id, same_name, share_a_word
from grader.store.records import Person
from grader.store.submissions import fingerprint
from grader.web.jobs import LOG
from grader.web.lti.platforms import library_registration
from grader.web.lti.services import read_class_list
from grader.web.site import Site


class Doubt(NamedTuple):
    """An account that waits for the instructor, and the students whom it resembles."""

    user: LmsUser
    candidates: list[CourseStudent]
    # Set where the LMS's whole class list shows that nobody else could be that student.
    likely: CourseStudent | None


class Doubts(NamedTuple):
    """The accounts that wait, and whom else those might be that resemble nobody."""

    accounts: list[Doubt]
    # The students who have no account, and are not the likely owner of one.
    unclaimed: list[CourseStudent]


class AccountMatcher:
    """Matches the accounts of one LMS course with students. Hold the tool's `matching` lock."""

    def __init__(self, database: Database, roster: CourseRoster, course: LmsCourse) -> None:
        self._database = database
        self._roster = roster
        self._course = course
        self._signers = {key: each.signer for key, each in LMS_COURSES.all(database).items()}
        matched = (u for u in USERS.all(database).values() if u.student in roster.by_key)
        self._matched = {each.key: each for each in matched}
        self._by_id: dict[str, list[CourseStudent]] = {}
        for student in roster.students:
            for each in set(map(loose_id, student.person.ids)):
                self._by_id.setdefault(each, []).append(student)
        # A sheet from `--students` is nobody's, so nobody can be hiding from it.
        numbered = set(numbered_students(len(roster.students)))
        self._people = [each for each in roster.students if each.person not in numbered]

    def settle(self, users: Sequence[LmsUser]) -> list[LmsUser]:
        """Match the accounts that are beyond doubt, and then find which are newcomers'."""
        users = [self._match_if_sure(each) for each in users]
        everyone_has_one = not self._without_accounts()
        for at, user in enumerate(users):
            if user.student not in self._roster.by_key:
                made = self._with_ids([self._made_up_id(user)])
                stranger = everyone_has_one and not self.candidates(user)
                matched = "new" if not made and (user.declared_new or stranger) else ""
                users[at] = change_user(self._database, user, student="", matched=matched)
        return users

    def _match_if_sure(self, user: LmsUser) -> LmsUser:
        if user.student in self._roster.by_key:
            return user
        for other in self._matched.values():
            if self._same_account(user, other):
                return self.match(user, self._roster.by_key[other.student], other.matched)
        if made := self._with_ids([self._made_up_id(user)]):
            if not self._holders(made[0], user):
                return self.match(user, made[0], "new")
        elif user.declared_new:
            return user
        found = self._with_ids(user.profile.trusted_ids(self._course))
        if len(found) == 1 and _could_be(user, found[0]) and not self._holders(found[0], user):
            return self.match(user, found[0], "id")
        return user

    def match(self, user: LmsUser, student: CourseStudent, how: str) -> LmsUser:
        """Any other account that had this student loses them."""
        with self._database.transaction():
            for other in self._holders(student, user):
                change_user(self._database, other, student="", matched="")
                del self._matched[other.key]
            remember(self._database, [student])
            user = change_user(
                self._database, user, student=student.key, matched=how, declared_new=False
            )
        self._matched[user.key] = user
        return user

    def losers(self, user: LmsUser, student: CourseStudent | None) -> list[LmsUser]:
        """The accounts that would lose their student, if this one were given that one or none."""
        moves = user.key in self._matched and not (student and user.student == student.key)
        return [*([user] if moves else []), *(self._holders(student, user) if student else [])]

    def candidates(self, user: LmsUser) -> list[CourseStudent]:
        """The students who might be this person. A namesake who has an account is not."""
        profile = user.profile
        found = self._with_ids(profile.ids)
        if any(_same_name(profile.name, student.person.name) for student in found):
            return found
        named = (s for s in self._roster.students if _same_name(profile.name, s.person.name))
        return [*found, *(student for student in named if not self._holders(student, user))]

    def doubts(self) -> Doubts:
        users = [each for each in users_of(self._database, self._course) if each.active]
        waiting = [
            (user, self.candidates(user))
            for user in users
            if user.profile.role == "student" and user.key not in self._matched
            if user.matched != "new"
        ]
        wanted = Counter(student.key for _, found in waiting for student in found)
        doubts = []
        for user, found in waiting:
            alone = len(found) == 1 and wanted[found[0].key] == 1
            sure = alone and _could_be(user, found[0]) and not self._holders(found[0], user)
            doubts.append(
                Doubt(user, found, found[0] if sure and self._course.members_read else None)
            )
        likely = {each.likely for each in doubts}
        return Doubts(doubts, [each for each in self._without_accounts() if each not in likely])

    def new_person(self, user: LmsUser) -> Person:
        """A newcomer's row. It has no id that they could have chosen: that could be another's."""
        trusted = user.profile.trusted_ids(self._course)
        free = [each for each in trusted if not self._with_ids([each])]
        main, *others = *free, self._made_up_id(user)
        return Person(main, user.profile.name, other_ids=tuple(others))

    def _without_accounts(self) -> list[CourseStudent]:
        taken = {each.student for each in self._matched.values()}
        return [each for each in self._people if each.key not in taken]

    def _made_up_id(self, user: LmsUser) -> str:
        return f"lti-{fingerprint(self._course.signer, user.profile.user)[:12]}"

    def _with_ids(self, ids: Sequence[str]) -> list[CourseStudent]:
        found = (student for each in ids for student in self._by_id.get(loose_id(each), ()))
        return list(dict.fromkeys(found))

    def _same_account(self, user: LmsUser, other: LmsUser) -> bool:
        same_lms = self._signers[user.course] == self._signers[other.course]
        return same_lms and user.profile.user == other.profile.user

    def _holders(self, student: CourseStudent, user: LmsUser) -> list[LmsUser]:
        """The accounts, other than this one, that are this student's."""
        theirs = (each for each in self._matched.values() if each.student == student.key)
        return [each for each in theirs if not self._same_account(user, each)]


def _same_name(one: str, other: str) -> bool:
    return bool(one and other) and same_name(one, other)


def _could_be(user: LmsUser, student: CourseStudent) -> bool:
    """One system's number for one person may be another system's for another."""
    ours, theirs = user.profile.name, student.person.name
    return not (ours and theirs) or same_name(ours, theirs) or share_a_word(ours, theirs)


def give_sheets(site: Site, course: LmsCourse, users: Sequence[LmsUser], assignment: str) -> None:
    """Match these students, and give a sheet to any who lacks one and is not in doubt."""
    enrolled, joining = site.enrolled.current(), []
    with site.course.database() as database, database.transaction():
        matcher = AccountMatcher(database, enrolled.roster, course)
        for user in matcher.settle([USERS.get(database, each.key) or each for each in users]):
            student = enrolled.roster.by_key.get(user.student)
            if student and assignment not in student.sheets:
                joining.append(student.person)
            elif not student and user.matched == "new":
                joining.append(matcher.new_person(user))
    path, issued = site.course.assignment(assignment), enrolled.assignments.get(assignment)
    # Issuing would take a row that shares an id for the same person, which the course does not.
    joining = [p for p in joining if issued and not any(map(issued.roster.knows, p.ids))]
    if joining:
        update(path, joining, namesakes=True)
        roster = site.enrolled.current().roster
        with site.course.database() as database, database.transaction():
            matcher = AccountMatcher(database, roster, course)
            matcher.settle([USERS.get(database, each.key) or each for each in users])


def take_class_list(site: Site, course: LmsCourse, profiles: Sequence[LmsProfile]) -> list[LmsUser]:
    """Record the whole of an LMS's class list, and return its students."""
    roster = site.enrolled.current().roster
    with site.course.database() as database, database.transaction():
        course = LMS_COURSES.get(database, course.key) or course
        course = replace(course, members_read=datetime.now(UTC))
        LMS_COURSES.save(database, {course.key: course})
        if dialect_of(course.product).lists_tutors_as_learners:
            profiles = _without_tutors(profiles, users_of(database, course))
        listed = {user.key: user for user in (save_profile(database, course, p) for p in profiles)}
        for user in users_of(database, course):
            if user.key not in listed:
                change_user(database, user, active=False)
        limit_staff(database, course)
        matcher = AccountMatcher(database, roster, course)
        return matcher.settle([u for u in listed.values() if u.profile.role == "student"])


def take_launch(database: Database, course: LmsCourse, profile: LmsProfile) -> LmsUser:
    """Record who has launched. Where a launch calls a tutor a teacher, the class list decides."""
    tells = dialect_of(course.product).lists_tutors_as_learners
    with database.transaction():
        known = USERS.get(database, LmsUser(course=course.key, profile=profile).key)
        if tells and profile.role == "teacher" and not (known and known.profile.role == "teacher"):
            profile = replace(profile, role="assistant")
        user = save_profile(database, course, profile)
        if user.staff_link:
            limit_staff(database, course)
    return user


def check_teacher(site: Site, platform: Platform, course: LmsCourse, user: LmsUser) -> LmsUser:
    """Ask the class list whether someone launched as a teacher is one. Unless it says so, no."""
    with site.course.database() as database:
        registration = library_registration(database, platform)
    try:
        listed = read_class_list(registration, course) if course.members_url else []
    except LmsError as error:
        LOG.warning("A teacher is an assistant, for want of the class list: %s", describe(error))
        listed = []
    teaches = any(each.user == user.profile.user and each.role == "teacher" for each in listed)
    profile = replace(user.profile, role="teacher" if teaches else "assistant")
    with site.course.database() as database, database.transaction():
        change_user(database, user, profile=profile)
        limit_staff(database, course)
        return USERS.get(database, user.key) or user


def _without_tutors(profiles: Sequence[LmsProfile], known: Sequence[LmsUser]) -> list[LmsProfile]:
    """A listed learner who was not one before has no role, until a launch says what they are."""
    staff = {each.profile.user for each in known if each.profile.role != "student"}
    return [
        replace(each, role="other") if each.role == "student" and each.user in staff else each
        for each in profiles
    ]


def staff_role(course: LmsCourse, user: LmsUser) -> StaffRole | None:
    """No more than the instructor allows the course, and no more than the LMS says."""
    if not (course.allowed and course.staff_role and user.active):
        return None
    if user.profile.role == "teacher":
        return course.staff_role
    return "assistant" if user.profile.role == "assistant" else None


def limit_staff(database: Database, course: LmsCourse) -> None:
    """Sign out whoever has a role that is no longer theirs."""
    with database.transaction():
        for user in users_of(database, course):
            link = link_with_id(database, user.staff_link)
            if link and link.role != staff_role(course, user):
                revoke_link(database, link)
                change_user(database, user, staff_link="")


def staff_link_for(database: Database, course: LmsCourse, user: LmsUser) -> StaffLink | None:
    """The link that a teacher signs in with. One that an instructor has revoked stays so."""
    role = staff_role(course, user)
    if role is None:
        return None
    if user.staff_link:
        return link_with_id(database, user.staff_link)
    # The name is theirs to edit, so the record also says where they came from.
    name = f"{user.profile.name[: LONGEST_NAME // 2] or 'Teacher'} (from the LMS)"
    with database.transaction():
        if link_named(database, name):
            name = f"{name[:-1]}, {user.key[:8]})"
        link = give_link(database, name, role)
        change_user(database, user, staff_link=link.id)
    return link
