"""What an LMS's messages say, as records."""

import re
from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any

from msgspec import Struct, ValidationError, convert, field

from grader.lms.lti_dialects import LtiDialect
from grader.store.course.lti import LmsProfile, LmsRole

_CORE = "https://purl.imsglobal.org/spec/lti/claim/"
_COURSE_ROLE = re.compile(
    r"(?:http://purl\.imsglobal\.org/vocab/lis/v2/membership[#/])?(\w+)(?:#(\w+))?"
)
_LONGEST_TEXT = 200


class _Titled(Struct, frozen=True):
    id: str | int = ""
    title: str | None = None


class _Gradebook(Struct, frozen=True):
    scope: tuple[str, ...] = ()
    lineitem: str | None = None


class _ClassList(Struct, frozen=True):
    context_memberships_url: str = ""


class _Records(Struct, frozen=True):
    person_sourcedid: str | None = None


class _Product(Struct, frozen=True):
    product_family_code: str | None = None


class LaunchClaims(Struct, frozen=True, kw_only=True):
    """The parts of a launch that we use."""

    iss: str
    aud: str | list[str]
    azp: str | None = None
    iat: float
    nonce: str
    sub: str
    name: str | None = None
    email: str | None = None
    message_type: str = field(name=f"{_CORE}message_type")
    deployment: str = field(name=f"{_CORE}deployment_id")
    target: str = field(name=f"{_CORE}target_link_uri", default="")
    roles: list[str] = field(name=f"{_CORE}roles")
    context: _Titled = field(name=f"{_CORE}context", default=_Titled())
    resource: _Titled = field(name=f"{_CORE}resource_link", default=_Titled())
    records: _Records = field(name=f"{_CORE}lis", default=_Records())
    product: _Product = field(name=f"{_CORE}tool_platform", default=_Product())
    # PHP writes an empty table as a list.
    custom: dict[str, Any] | list[Any] = field(name=f"{_CORE}custom", default={})
    gradebook: _Gradebook = field(
        name="https://purl.imsglobal.org/spec/lti-ags/claim/endpoint", default=_Gradebook()
    )
    class_list: _ClassList = field(
        name="https://purl.imsglobal.org/spec/lti-nrps/claim/namesroleservice", default=_ClassList()
    )
    deep_linking: dict[str, Any] = field(
        name="https://purl.imsglobal.org/spec/lti-dl/claim/deep_linking_settings", default={}
    )

    @property
    def assignment(self) -> str:
        """The name that was put in the activity when its assignment was chosen."""
        return self._custom("assignment")

    @property
    def due(self) -> datetime | None:
        """This person's due date in the LMS. Where they have none, the variable comes unfilled."""
        try:
            due = convert(self._custom("due"), datetime)
        except ValidationError:
            return None
        return due if due.tzinfo else None

    def _custom(self, name: str) -> str:
        return str(self.custom.get(name, "")) if isinstance(self.custom, dict) else ""


class _Member(Struct, frozen=True):
    user_id: str | int
    roles: list[str]
    status: str = "Active"
    name: str | None = None
    email: str | None = None
    lis_person_sourcedid: str | None = None


def launch_profile(
    claims: LaunchClaims, message: Mapping[str, Any], dialect: LtiDialect
) -> LmsProfile:
    id_number = claims.records.person_sourcedid
    member = _Member(claims.sub, claims.roles, "Active", claims.name, claims.email, id_number)
    return _profile(member, message, dialect)


def member_profile(message: Mapping[str, Any], dialect: LtiDialect) -> LmsProfile | None:
    """A row of a class list, unless the person is suspended or has left."""
    member = convert(message, _Member)
    return _profile(member, message, dialect) if member.status == "Active" else None


def _profile(member: _Member, message: Mapping[str, Any], dialect: LtiDialect) -> LmsProfile:
    vouched: list[str] = []
    claimed = [member.email or ""]
    id_number = member.lis_person_sourcedid or ""
    # A value that the LMS lacks may come as the name of its variable.
    if not id_number.startswith("$"):
        (vouched if dialect.vouches_for_id_number else claimed).append(id_number)
    return LmsProfile(
        user=str(member.user_id),
        role=role_among(member.roles),
        name=one_line(member.name),
        vouched_ids=tuple(filter(None, map(one_line, vouched))),
        claimed_ids=tuple(filter(None, map(one_line, claimed))),
        username=one_line(dialect.username(message)),
    )


def role_among(roles: Sequence[str]) -> LmsRole:
    """Someone's role in the course. One in the institution or the system counts for nothing."""
    found = [match.groups("") for each in roles if (match := _COURSE_ROLE.fullmatch(each))]
    main = {role for role, _ in found}
    if "TeachingAssistant" in main or any(
        role == "Instructor" and part.startswith("TeachingAssistant") for role, part in found
    ):
        return "assistant"
    return "teacher" if "Instructor" in main else "student" if "Learner" in main else "other"


def one_line(text: str | None) -> str:
    printable = "".join(each if each.isprintable() else " " for each in text or "")
    return " ".join(printable.split())[:_LONGEST_TEXT]
