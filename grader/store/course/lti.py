"""What LTI keeps: registered platforms, their courses, people and activities.

All of it is in the course's private database, apart from `DELIVERIES`, which is in an assignment's.
"""

import secrets
from datetime import UTC, datetime, timedelta
from hashlib import sha256
from typing import Any, Literal

from msgspec import Struct
from msgspec.structs import replace

from grader.store.course.staff import StaffRole
from grader.store.database import Database, as_json
from grader.store.notes import Notes
from grader.store.submissions import fingerprint

LmsRole = Literal["student", "teacher", "assistant", "other"]


class Platform(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """One registration of this server in one LMS."""

    issuer: str
    client_id: str
    login_url: str
    token_url: str
    keys_url: str
    # Where people reach the LMS, without a path. Only this may put our pages in a frame.
    site: str
    # Whom a request for a token is addressed to, where that is not `token_url`.
    audience: str = ""
    # With none, any is taken; each of its courses has still to be allowed.
    deployments: tuple[str, ...] = ()
    # The instructor who registered or accepted it. Until one has, it launches nothing.
    accepted_by: str = ""

    @property
    def key(self) -> str:
        return fingerprint(self.issuer, self.client_id)


class LmsCourse(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A course in an LMS, which LTI calls a context, and what the instructor allows it."""

    platform: str
    deployment: str
    context: str
    # Stands for the LMS itself, whose ids for people are the same under each registration.
    signer: str = ""
    title: str = ""
    # The teacher whose launch made it known.
    asked_by: str = ""
    # The LMS's code for what product it is.
    product: str = ""
    members_url: str = ""
    members_read: datetime | None = None
    allowed: bool = False
    # None stands for all, with any that are made later.
    assignments: tuple[str, ...] | None = None
    # The most that its teachers may be here.
    staff_role: StaffRole | None = None
    # The instructor's word that nobody chooses their own username. No launch says so.
    usernames_issued: bool = False

    @property
    def key(self) -> str:
        return fingerprint(self.platform, self.deployment, self.context)

    def may_open(self, assignment: str) -> bool:
        return self.allowed and (self.assignments is None or assignment in self.assignments)


class LmsProfile(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """What an LMS says of one person in one course. `user` is its own lasting id for them."""

    user: str
    role: LmsRole
    name: str = ""
    # Ids that only the LMS's administrators can set.
    vouched_ids: tuple[str, ...] = ()
    # Ids that the person may have typed in themselves, such as an e-mail address.
    claimed_ids: tuple[str, ...] = ()
    # Its owner cannot change it, but chose it if they registered themselves.
    username: str = ""

    @property
    def ids(self) -> tuple[str, ...]:
        return tuple(filter(None, (*self.vouched_ids, self.username, *self.claimed_ids)))

    def trusted_ids(self, course: LmsCourse) -> tuple[str, ...]:
        """Those that this person cannot have chosen."""
        issued = course.usernames_issued and self.username
        return (*self.vouched_ids, self.username) if issued else self.vouched_ids


class LmsUser(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A person in an LMS's course, and who they are here."""

    course: str
    profile: LmsProfile
    # False once the LMS's class list has come without them.
    active: bool = True
    # The student's key in our course, and how that was settled.
    student: str = ""
    matched: Literal["", "id", "instructor", "new"] = ""
    # Whether the instructor has said that they are none of the students whom they resemble.
    declared_new: bool = False
    # The assignments that they have launched.
    opened: tuple[str, ...] = ()
    # For a teacher: the id of the staff link that their launches sign in with.
    staff_link: str = ""

    @property
    def key(self) -> str:
        return fingerprint(self.course, self.profile.user)


class Activity(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """One of our assignments, as it is placed in an LMS's course."""

    course: str
    resource: str
    title: str = ""
    assignment: str = ""
    # The address of its column in the gradebook, and what we may do with that.
    line_item: str = ""
    scopes: tuple[str, ...] = ()
    paused: bool = False

    @property
    def key(self) -> str:
        return fingerprint(self.course, self.resource)


class StudentPass(Struct, frozen=True):
    """What a student's launch lets their browser open, and until when."""

    user: str
    assignment: str
    expires: datetime


class GradebookEntry(Struct, frozen=True):
    """What a gradebook holds for one student. With no `share` of the points, it is not a mark."""

    share: float | None


class Delivery(Struct, frozen=True, omit_defaults=True):
    """What is known of one cell of an LMS's gradebook."""

    # Entries that we wrote, or may have, or that the instructor has told us to replace.
    replaceable: tuple[GradebookEntry, ...] = ()
    # What waits for the instructor's word: a person's entry, or ours if it risks a second penalty.
    kept: GradebookEntry | None = None
    # Whether the LMS has been told when the work was handed in, and so may penalise it itself.
    timed: bool = False
    # The ids of the students whose marks we wrote, or may have.
    students: tuple[str, ...] = ()


PLATFORMS = Notes("lti platform", Platform)
LMS_COURSES = Notes("lti course", LmsCourse)
USERS = Notes("lti user", LmsUser)
ACTIVITIES = Notes("lti activity", Activity)
# By `delivery_key`.
DELIVERIES = Notes("lti delivery", Delivery)
# Under the key "": the private key and the public one, as PEM.
KEY_PAIR = Notes("lti key pair", tuple[str, str])
# By secret: until when an LMS's administrator may register with it.
INVITATIONS = Notes("lti invitation", datetime)

_PASSES = Notes("lti pass", StudentPass)
_USED_NONCES = Notes("lti nonce", datetime)


def delivery_key(line_item: str, user: str) -> str:
    return as_json((line_item, user))


def users_of(database: Database, course: LmsCourse) -> list[LmsUser]:
    found = (each for each in USERS.all(database).values() if each.course == course.key)
    return sorted(found, key=lambda each: (each.profile.name.casefold(), each.profile.user))


def save_profile(database: Database, course: LmsCourse, profile: LmsProfile) -> LmsUser:
    """Record what the LMS now says of someone. Who they are here stays as it was."""
    user = LmsUser(course=course.key, profile=profile)
    with database.transaction():
        known = USERS.get(database, user.key)
        user = replace(known or user, profile=profile, active=True)
        if user != known:
            USERS.save(database, {user.key: user})
    return user


def change_user(database: Database, user: LmsUser, **changes: Any) -> LmsUser:
    """Change some fields, keeping what another request has done to the rest meanwhile."""
    with database.transaction():
        changed = replace(USERS.get(database, user.key) or user, **changes)
        USERS.save(database, {user.key: changed})
    return changed


def use_nonce(database: Database, nonce: str, lifetime: timedelta) -> bool:
    """Whether this is its first use. It is remembered for as long as it could be taken."""
    now = datetime.now(UTC)
    with database.transaction():
        used = _USED_NONCES.all(database)
        if nonce in used:
            return False
        for old in (each for each, expires in used.items() if expires < now):
            _USED_NONCES.remove(database, old)
        _USED_NONCES.save(database, {nonce: now + lifetime})
    return True


def issue_pass(database: Database, user: LmsUser, assignment: str, lifetime: timedelta) -> str:
    """A new secret for a student's address. Those of their other tabs go on working."""
    token, now = secrets.token_hex(16), datetime.now(UTC)
    with database.transaction():
        for key, old in _PASSES.all(database).items():
            if old.expires < now:
                _PASSES.remove(database, key)
        _PASSES.save(database, {_hashed(token): StudentPass(user.key, assignment, now + lifetime)})
    return token


def pass_with_token(database: Database, token: str) -> StudentPass | None:
    found = _PASSES.get(database, _hashed(token))
    return found if found and found.expires > datetime.now(UTC) else None


def _hashed(token: str) -> str:
    return sha256(token.encode()).hexdigest()
