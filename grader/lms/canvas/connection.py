"""Canvas's REST API, through canvasapi."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from functools import partial
from typing import Any, TypeVar
from urllib.parse import urljoin

import requests
from canvasapi import exceptions
from canvasapi.paginated_list import PaginatedList
from canvasapi.requester import Requester
from canvasapi.util import combine_kwargs
from msgspec import Struct

from grader.errors import InstructorError
from grader.files.zips import Member
from grader.lms.columns import person_of
from grader.lms.connection import (
    Connection,
    Counted,
    FetchedAttempt,
    HeldFile,
    HeldMark,
    LmsAssignment,
    LmsLateness,
    LmsPage,
    LmsPenalty,
    LmsRefusal,
    Participant,
    Posting,
    TokenRefused,
    is_feedback_file,
    seconds_late,
)
from grader.lms.transport import Transport
from grader.store.records import LmsAccount, Person

T = TypeVar("T")

_MOST_RECORDS = 100_000


class _Named(Struct):
    id: int
    name: str = ""


class _Enrolment(Struct):
    course_section_id: int | None = None


class _User(_Named):
    login_id: str | None = None
    sis_user_id: str | None = None
    email: str | None = None
    enrollments: list[_Enrolment] = []


class _Assignment(_Named):
    points_possible: float | None = None
    grading_type: str = "points"
    due_at: datetime | None = None
    published: bool = True
    post_manually: bool = False
    anonymize_students: bool = False
    moderated_grading: bool = False
    grades_published: bool = True
    group_category_id: int | None = None


class _LatePolicy(Struct):
    late_submission_deduction_enabled: bool = False
    late_submission_deduction: float = 0.0
    late_submission_interval: str = "day"
    late_submission_minimum_percent_enabled: bool = False
    late_submission_minimum_percent: float = 0.0


class _Attachment(Struct):
    id: int
    display_name: str = ""
    url: str = ""
    size: int | None = None


class _Comment(Struct):
    id: int
    attachments: list[_Attachment] = []


class _Version(Struct):
    submitted_at: datetime | None = None
    submission_type: str | None = None
    body: str | None = None
    url: str | None = None
    attachments: list[_Attachment] = []


class _Submission(_Version, kw_only=True):
    user_id: int
    entered_score: float | None = None
    grader_id: int | None = None
    excused: bool | None = None
    cached_due_date: datetime | None = None
    late_policy_status: str | None = None
    custom_grade_status_id: int | str | None = None
    seconds_late: float | None = None
    submission_history: list[_Version] = []
    submission_comments: list[_Comment] = []


class _UploadTicket(Struct):
    upload_url: str
    upload_params: dict[str, Any] = {}
    file_param: str = "file"


class _Session:
    """Stands in for canvasapi's own, which has no time limits and follows redirects.

    The token is added here, so that canvasapi, which logs its requests, never sees it.
    """

    def __init__(self, transport: Transport, token: str) -> None:
        self._transport = transport
        self._token = token
        self.get, self.put, self.post = (partial(self.send, m) for m in ("GET", "PUT", "POST"))

    def send(self, method: str, url: str, **options: Any) -> requests.Response:
        response = self.send_for_file(method, url, **options)
        self._transport.refuse_redirect(response)
        return response

    def send_for_file(self, method: str, url: str, **options: Any) -> requests.Response:
        options["headers"] = {"Authorization": f"Bearer {self._token}"}
        return self._transport.send(method, url, reads=method == "GET", **options)


class CanvasConnection(Connection):
    """A course in Canvas, and one of its assignments."""

    sets_lateness = True

    def __init__(self, page: LmsPage, token: str) -> None:
        super().__init__(page)
        self._transport = Transport(page, token)
        self._session = _Session(self._transport, token)
        self._requester = Requester(page.site, "")
        self._requester._session = self._session
        self._course = f"courses/{page.course}"
        self._assignment = f"{self._course}/assignments/{page.assignment}"

    def close(self) -> None:
        self._transport.close()

    def people(self) -> list[Person]:
        return list(self._people().values())

    def _people(self) -> dict[int, Person]:
        sections = {each.id: each.name for each in self._list(f"{self._course}/sections", _Named)}
        # This kind of enrolment leaves out the Test Student.
        users = self._list(
            f"{self._course}/users", _User, enrollment_type=["student"], include=["enrollments"]
        )
        people = {}
        for user in users:
            own = sorted(
                {sections.get(each.course_section_id or 0, "") for each in user.enrollments}
            )
            ids = user.login_id or "", user.sis_user_id or "", str(user.id)
            people[user.id] = person_of(ids, user.name, user.email or "", " and ".join(own))
        return people

    def assignment(self, counted: Counted) -> LmsAssignment:
        course = self._ask("GET", self._course, _Named)
        found = self._ask("GET", self._assignment, _Assignment, override_assignment_dates=False)
        if obstacle := _obstacle(found):
            raise InstructorError(f"{found.name}, in Canvas: {obstacle}")
        penalty, people = self._late_penalty(), self._people()
        submissions = {}
        include = ["submission_history", "submission_comments"]
        for each in self._list(f"{self._assignment}/submissions", _Submission, include=include):
            submissions[each.user_id] = each
            counted(min(len(submissions), len(people)), len(people))
        participants = [
            self._participant(user, person, submissions.get(user), found.due_at, bool(penalty))
            for user, person in people.items()
        ]
        hidden = "This assignment is posted by hand, so students see nothing until you Post Grades."
        advice = [hidden] if found.post_manually else []
        points = found.points_possible or 0.0
        penalises = bool(penalty) and any(each.account.due for each in participants)
        return LmsAssignment(
            found.name, course.name, points, participants, penalises, advice, penalty=penalty
        )

    def _late_penalty(self) -> LmsPenalty | None:
        try:
            reply = self._ask("GET", f"{self._course}/late_policy", dict[str, _LatePolicy])
        except LmsRefusal as refusal:
            if refusal.code == "404":  # the course has never had one
                return None
            raise
        policy = reply.get("late_policy", _LatePolicy())
        if not (policy.late_submission_deduction_enabled and policy.late_submission_deduction > 0):
            return None
        floored = policy.late_submission_minimum_percent_enabled
        return LmsPenalty(
            share=policy.late_submission_deduction / 100,
            interval_seconds=3600 if policy.late_submission_interval == "hour" else 24 * 3600,
            least=policy.late_submission_minimum_percent / 100 if floored else 0.0,
        )

    def _participant(
        self,
        user: int,
        person: Person,
        submission: _Submission | None,
        class_due: datetime | None,
        penalises: bool,
    ) -> Participant:
        if submission is None:
            refusal = "The assignment is not assigned to these in Canvas:"
            return Participant(str(user), LmsAccount(person, excused=True), (), HeldMark(), refusal)
        # The history has a version for each change of mark too, with the time of its attempt.
        versions = {
            each.submitted_at: each
            for each in (*submission.submission_history, submission)
            if each.submitted_at
        }
        attempts = [self._attempt(time, versions[time]) for time in sorted(versions)]
        due = submission.cached_due_date
        own_dates = [due] if due and due != class_due else []
        # The teacher has taken the word "late" off this work, which puts off its due date.
        if submission.late_policy_status in ("none", "extended") and submission.submitted_at:
            own_dates.append(submission.submitted_at)
        can_be_late = bool(attempts and due) or submission.late_policy_status == "late"
        account = LmsAccount(
            person,
            due=due,
            extension=max(own_dates, default=None),
            excused=bool(submission.excused),
            penalised=penalises and can_be_late,
        )
        mark = _held(submission)
        return Participant(
            str(user), account, attempts, mark if penalises else mark._replace(lateness=None)
        )

    def _attempt(self, time: datetime, version: _Version) -> FetchedAttempt:
        # A version keeps the text of an earlier one that was of another kind.
        typed = {"online_text_entry": version.body, "online_url": version.url}
        if version.submission_type in typed:
            return FetchedAttempt(time, typed[version.submission_type] or "")
        files = [
            Member(each.display_name, each.size or 0, partial(self._download, each))
            for each in version.attachments
        ]
        return FetchedAttempt(time, "", files)

    def _download(self, attachment: _Attachment) -> bytes:
        transport, url = self._transport, attachment.url
        if transport.is_own(url):
            response = self._session.send_for_file("GET", url)
        else:
            response = transport.send_without_token("GET", url)
        content = transport.file_from(response)
        # A page that asks for a password must not be marked as the student's answers.
        if attachment.size is not None and len(content) != attachment.size:
            raise transport.error("a student's file did not arrive whole")
        return content

    def held(self, key: str) -> HeldMark:
        path = f"{self._assignment}/submissions/{key}"
        return _held(self._ask("GET", path, _Submission, include=["submission_comments"]))

    def shows_feedback(self, posting: Posting, held: HeldMark) -> bool:
        """Comments are a thread, in which our latest has to be this one."""
        ours = [each.name for each in held.files if is_feedback_file(each.name)]
        # Canvas may put -1 after a name that it has seen before.
        stem = posting.file_name.removesuffix(".html")
        return not posting.page or (bool(ours) and ours[-1].startswith(stem))

    def post(self, posting: Posting, held: HeldMark) -> None:
        path = f"{self._assignment}/submissions/{posting.key}"
        # Sent even if it has not changed, so that a new attempt no longer shows as needing a grade.
        grade = {"posted_grade": "" if posting.score is None else f"{posting.score:.2f}"}
        if posting.seconds_late is not None:
            # Late by 0 seconds costs nothing. The status None would read as a teacher's waiver.
            grade |= {
                "late_policy_status": "late",
                "seconds_late_override": str(posting.seconds_late),
            }
        changes: dict[str, Any] = {"submission": grade, "prefer_points_over_scheme": True}
        if not self.shows_feedback(posting, held):
            # Some releases take a comment as HTML and some as text. This reads alike in both.
            text = "\n\n".join(posting.lines).replace("<", "＜")
            changes["comment"] = {"text_comment": text, "file_ids": [self._upload(path, posting)]}
        self._ask("PUT", path, _Submission, **changes)

    def _upload(self, submission_path: str, posting: Posting) -> int:
        """Put the feedback page where a comment can have it, and return its id."""
        transport, name = self._transport, posting.file_name
        ticket = self._ask(
            "POST",
            f"{submission_path}/comments/files",
            _UploadTicket,
            name=name,
            size=len(posting.page),
            content_type="text/html",
        )
        files = {ticket.file_param: (name, posting.page, "text/html")}
        response = transport.send_without_token(
            "POST", ticket.upload_url, data=ticket.upload_params, files=files
        )
        if response.is_redirect:
            # The upload is complete once Canvas itself has been told of it.
            confirmation = urljoin(ticket.upload_url, response.headers["Location"])
            response = self._session.send("GET", confirmation)
        if response.status_code not in (200, 201):
            raise transport.error(f"the feedback file was not taken (HTTP {response.status_code})")
        return transport.convert(response.content.removeprefix(b"while(1);"), _Attachment).id

    def _ask(self, method: str, path: str, shape: type[T], **parameters: Any) -> T:
        with self._explained():
            response = self._requester.request(method, path, _kwargs=combine_kwargs(**parameters))
        return self._transport.convert(response.content, shape)

    def _list(self, path: str, shape: type[T], **parameters: Any) -> Iterator[T]:
        def record(_requester: object, attributes: object) -> T:
            return self._transport.convert(attributes, shape)

        pages = PaginatedList(
            record, self._requester, "GET", path, _kwargs=combine_kwargs(**parameters)
        )
        with self._explained():
            for count, each in enumerate(pages):
                if count > _MOST_RECORDS:
                    raise self._transport.error("its list of pages has no end")
                yield each

    @contextmanager
    def _explained(self) -> Iterator[None]:
        """Turns canvasapi's errors into ours."""
        host = self.page.host
        try:
            yield
        except exceptions.InvalidAccessToken:
            raise TokenRefused(
                f"{host}: Canvas refused the token, which may have expired"
            ) from None
        except (exceptions.Unauthorized, exceptions.Forbidden):
            cause = "Canvas does not let this token's owner do that; it has to be a teacher's"
            raise LmsRefusal(f"{host}: {cause}", "403") from None
        except exceptions.ResourceDoesNotExist:
            cause = "Canvas has no such course, assignment or student"
            raise LmsRefusal(f"{host}: {cause}", "404") from None
        except exceptions.CanvasException as error:
            raise LmsRefusal(f"{host}: Canvas said: {self._transport.quote(error)}") from None
        # canvasapi's paging fails so on a reply that is no list, or whose next page is elsewhere.
        except (AttributeError, TypeError, ValueError):
            raise self._transport.unexpected() from None


def _obstacle(assignment: _Assignment) -> str:
    """Why marks cannot be posted to it, if they cannot."""
    if not assignment.published:
        return "it is not published"
    if assignment.grading_type in ("pass_fail", "not_graded") or not assignment.points_possible:
        return "it is not graded in points; give it some, and display its grade as Points"
    if assignment.group_category_id:
        return "it is a group assignment, and each student has a sheet and a mark of their own"
    if assignment.anonymize_students:
        return "it is graded anonymously, which sync cannot do; use the files and `grader grade`"
    if assignment.moderated_grading and not assignment.grades_published:
        return "its grading is moderated, so Canvas takes no marks until the grades are released"
    return ""


def _held(submission: _Submission) -> HeldMark:
    comments = sorted(submission.submission_comments, key=lambda each: each.id)
    return HeldMark(
        # A score with no grader is the course's own for missing work, and is nobody's mark.
        score=submission.entered_score if submission.grader_id else None,
        excused=bool(submission.excused),
        files=tuple(HeldFile(file.display_name) for each in comments for file in each.attachments),
        lateness=_lateness(submission),
    )


def _lateness(submission: _Submission) -> LmsLateness | None:
    """A status outranks the times, until the next attempt clears it. Only Late has a penalty."""
    due, time = submission.cached_due_date, submission.submitted_at
    if due is None or submission.custom_grade_status_id:
        return None
    if submission.late_policy_status == "late":
        return LmsLateness(due, int(submission.seconds_late or 0), overruled=True)
    if submission.late_policy_status or time is None:
        return None
    return LmsLateness(due, seconds_late(time, due))
