"""A Moodle assignment, through the web services that Moodle's mobile app uses."""

import html
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from functools import cached_property, partial
from typing import NamedTuple

from grader.errors import DataError, InstructorError
from grader.files.zips import Member
from grader.lms.columns import person_of
from grader.lms.comments import has_lines, merged_html_comment
from grader.lms.connection import (
    Connection,
    Counted,
    FetchedAttempt,
    HeldFile,
    HeldMark,
    LmsAssignment,
    LmsLateness,
    LmsPage,
    LmsRefusal,
    Participant,
    Posting,
    is_feedback_file,
    seconds_late,
)
from grader.lms.moodle import services as ws
from grader.store.records import LmsAccount, Person

_AT_ONCE = 4
_LATEST_ATTEMPT = -1
_NO_MARK = "-1"
_HTML = 1
# What a feedback zip calls our page.
_UPLOADED_PAGE = "feedback.html"

_NOT_OFFERED = "The assignment is not open to these in Moodle:"
_LOCKED = "Moodle's gradebook has these marks locked or overridden; change them there:"
_REOPENED = "These have a reopened attempt in Moodle, whose mark waits for their new work:"


class _ClassRecords(NamedTuple):
    """What Moodle tells of the whole class at once, by user id."""

    offered: set[int]
    submissions: dict[int, ws.Submission]
    grades: dict[int, ws.Grade]
    flags: dict[int, ws.Flags]


class MoodleConnection(Connection):
    """A course in Moodle, and one of its assignments."""

    def __init__(self, page: LmsPage, token: str) -> None:
        super().__init__(page)
        self._services = ws.WebServices(page, token)
        self._read = self._services.read

    def close(self) -> None:
        self._services.transport.close()

    # The course and the assignment.

    @cached_property
    def _module(self) -> ws.Module:
        return self._read(
            "core_course_get_course_module", ws.ModuleReply, cmid=self.page.assignment
        ).cm

    @cached_property
    def _course_id(self) -> int:
        return int(self.page.course or self._module.course)

    @cached_property
    def _course(self) -> ws.Course:
        reply = self._read(
            "mod_assign_get_assignments",
            ws.CoursesReply,
            courseids=[self._course_id],
            includenotenrolledcourses=1,
        )
        return reply.courses[0] if reply.courses else ws.Course("", [])

    @cached_property
    def _assignment(self) -> ws.Assignment:
        for each in self._course.assignments:
            if self._module.modname == "assign" and each.id == self._module.instance:
                return each
        raise InstructorError(f"{self.page.url}: this is not an assignment that you can grade")

    @cached_property
    def _gradebook(self) -> dict[int, ws.UserGrades]:
        report = self._read(
            "gradereport_user_get_grade_items", ws.GradeReport, courseid=self._course_id
        )
        return {each.userid: each for each in report.usergrades}

    def people(self) -> list[Person]:
        return list(self._people().values())

    def _people(self) -> dict[int, Person]:
        """Those whom the gradebook lists, so no teachers. Only it gives every ID number."""
        gradebook = self._gradebook
        options = [
            {"name": "onlyactive", "value": 1},
            {"name": "userfields", "value": "id,fullname,email,idnumber,username,groups"},
        ]
        users = self._read(
            "core_enrol_get_enrolled_users",
            list[ws.User],
            courseid=self._course_id,
            options=options,
        )
        people = {}
        for user in users:
            if user.id in gradebook:
                ids = [user.email, user.idnumber or gradebook[user.id].useridnumber, user.username]
                groups = ", ".join(sorted(html.unescape(group.name) for group in user.groups))
                ids = ids if any(ids) else [f"moodle-{user.id}"]
                people[user.id] = person_of(ids, user.fullname, user.email, groups)
        return people

    def assignment(self, counted: Counted) -> LmsAssignment:
        found = self._assignment
        title = html.unescape(found.name)
        if obstacle := self._obstacle():
            raise InstructorError(f"{title}, in Moodle: {obstacle}")
        offered = self._read(
            "mod_assign_list_participants",
            list[ws.User],
            assignid=found.id,
            groupid=0,
            filter="",
            onlyids=1,
        )
        records = _ClassRecords(
            {each.id for each in offered},
            {each.userid: each for each in self._records("submissions").submissions},
            self._grades(),
            self._flags(),
        )
        people, participants = self._people(), []
        pool = ThreadPoolExecutor(_AT_ONCE)
        try:
            for each in pool.map(partial(self._participant, records), people, people.values()):
                participants.append(each)
                counted(len(participants), len(people))
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
        course = html.unescape(self._course.fullname)
        anonymous = bool(found.blindmarking and not found.revealidentities)
        return LmsAssignment(
            title, course, found.grade, participants, self._penalises, self._advice(), anonymous
        )

    @property
    def _penalises(self) -> bool:
        return bool(self._assignment.gradepenalty and self._assignment.duedate)

    def _obstacle(self) -> str:
        """Why marks cannot be posted to it, if they cannot."""
        if self._assignment.grade <= 0:
            return "it is not graded in points; set its grade type to Point"
        if any(each.method for each in self._module.advancedgrading):
            return "it is graded by a rubric or a guide; set its method to Simple direct grading"
        if self._assignment.teamsubmission:
            return "students submit in groups, and each has a sheet and a mark of their own"
        return ""

    def _advice(self) -> list[str]:
        found = self._assignment
        advice = [
            f"Students get no {what} until you tick {setting} in the assignment's Feedback types."
            for plugin, what, setting in (
                ("comments", "comment", "Feedback comments"),
                ("file", "feedback page", "Feedback files"),
            )
            if not found.takes_feedback(plugin)
        ]
        if found.markingworkflow:
            advice.append(
                "This assignment uses marking workflow, so students see no marks or feedback "
                "until you set their state to Released."
            )
        return advice

    def _records(self, kind: str) -> ws.AssignmentRecords:
        reply = self._read(
            f"mod_assign_get_{kind}", ws.RecordsReply, assignmentids=[self._assignment.id]
        )
        # To someone who may not see them, Moodle gives an empty list and this warning.
        if any(each.warningcode == "1" for each in reply.warnings):
            raise LmsRefusal(f"{self.page.host}: this token's owner may not grade the assignment")
        return reply.assignments[0] if reply.assignments else ws.AssignmentRecords()

    def _grades(self) -> dict[int, ws.Grade]:
        return {each.userid: each for each in self._records("grades").grades}

    def _flags(self) -> dict[int, ws.Flags]:
        return {each.userid: each for each in self._records("user_flags").userflags}

    # One student.

    def _participant(self, records: _ClassRecords, user: int, person: Person) -> Participant:
        if user not in records.offered:
            return Participant(
                str(user), LmsAccount(person, excused=True), (), HeldMark(), _NOT_OFFERED
            )
        latest, flags = records.submissions.get(user), records.flags.get(user)
        submissions = [latest] if latest else []
        if latest and latest.attemptnumber:
            earlier = self._status(user, as_written=False).previousattempts
            submissions += (each.submission for each in earlier if each.submission)
        attempts = [
            self._attempt(each)
            for each in sorted(submissions, key=lambda each: each.attemptnumber)
            if each.status == "submitted" or (each.status == "draft" and each is latest)
        ]
        attempts = [each for each in attempts if each.text or each.files or not each.draft]
        class_due = self._assignment.duedate
        due = self._due_date(user, attempts)
        extension = (flags and flags.extensionduedate) or (due if due != class_due else 0)
        draft = bool(attempts) and attempts[-1].draft
        account = LmsAccount(
            person,
            time=attempts[-1].time if draft else None,
            draft=draft,
            due=_time(due) if due else None,
            extension=_time(extension) if extension else None,
            penalised=self._penalises and bool(attempts),
        )
        mark = HeldMark()
        if user in records.grades or len(submissions) > 1:
            mark = self._held(user, records.grades.get(user), flags)
        if self._penalises and due and latest and attempts:
            # A mark reaches the gradebook only on the latest attempt, whose time then counts.
            until = _time(max(due, extension))
            mark = mark._replace(
                lateness=LmsLateness(until, seconds_late(_time(latest.timemodified), until))
            )
        refusal = _REOPENED if latest and latest.status == "reopened" else ""
        if item := self._locked_item(self._gradebook[user]):
            mark, refusal = mark._replace(score=item.graderaw), _LOCKED
        return Participant(str(user), account, attempts, mark, refusal)

    def _locked_item(self, grades: ws.UserGrades) -> ws.GradeItem | None:
        """This assignment's item in their gradebook, if no mark from here would reach it."""
        for item in grades.gradeitems:
            if str(item.cmid) == self.page.assignment and not item.itemnumber:
                return item if item.gradeislocked or item.gradeisoverridden else None
        return None

    def _due_date(self, user: int, attempts: Sequence[FetchedAttempt]) -> int:
        """Their due date, after any override for them or their group."""
        class_due = self._assignment.duedate
        try:
            return self._read(
                "mod_assign_get_participant", ws.OwnDates, assignid=self._assignment.id, userid=user
            ).duedate
        except LmsRefusal as refusal:
            if refusal.code != "userisfilteredout":
                raise
        if class_due and any(each.time > _time(class_due) for each in attempts):
            raise InstructorError(
                f"{self.page.host}: Moodle will not say when a late student's work was due while "
                "your view of the assignment's Submissions is filtered; clear its filters"
            )
        return class_due

    def _attempt(self, submission: ws.Submission) -> FetchedAttempt:
        files = [
            Member(
                f"{file.filepath}{file.filename}".lstrip("/"),
                file.filesize,
                partial(self._services.download, file.held),
            )
            for file in _files(submission.plugins, "file")
        ]
        text = _text(submission.plugins, "onlinetext")
        return FetchedAttempt(
            _time(submission.timemodified), text, files, submission.status == "draft"
        )

    def _status(self, user: int, as_written: bool) -> ws.SubmissionStatus:
        """With text `as_written`, a comment can be sent back with its links and images whole."""
        settings = {"moodlewssettingraw": "1", "moodlewssettingfileurl": "0"} if as_written else {}
        return self._read(
            "mod_assign_get_submission_status",
            ws.SubmissionStatus,
            assignid=self._assignment.id,
            userid=user,
            **settings,
        )

    def held(self, key: str) -> HeldMark:
        user, found = int(key), self._assignment
        # These keep a mark out of the gradebook, and so out of the student's own status.
        grade = self._grades().get(user) if found.markingworkflow or found.blindmarking else None
        return self._held(user, grade, self._flags().get(user) if found.markingworkflow else None)

    def _held(self, user: int, grade: ws.Grade | None, flags: ws.Flags | None) -> HeldMark:
        status = self._status(user, as_written=True)
        feedback = status.feedback or ws.Feedback()
        grade, plugins = feedback.grade or grade, feedback.plugins
        score = grade.score if grade else None
        graded = [
            each for each in status.previousattempts if each.grade and each.grade.score is not None
        ]
        if score is None and graded:
            # Until the new attempt is marked, the gradebook has the mark of the one before.
            before = max(graded, key=lambda each: each.attemptnumber)
            score = before.grade.score if before.grade else None
            latest = status.lastattempt and status.lastattempt.submission
            if latest and latest.status == "reopened":
                plugins = before.feedbackplugins
        # Under marking workflow, even a teacher is shown no feedback until it is released.
        hidden = self._assignment.markingworkflow and not status.feedback
        return HeldMark(
            score,
            comment=_text(plugins, "comments"),
            files=tuple(each.held for each in _files(plugins, "file")),
            unseen=str(grade.timemodified) if hidden and grade and (grade.grader or 0) > 0 else "",
            state=(flags and flags.workflowstate) or "",
        )

    # Posting.

    def shows_feedback(self, posting: Posting, held: HeldMark) -> bool:
        commented = not self._assignment.takes_feedback("comments") or has_lines(
            held.comment, posting.lines
        )
        return commented and not self._lacks_page(posting, held)

    def _lacks_page(self, posting: Posting, held: HeldMark) -> bool:
        wanted = bool(posting.page) and self._assignment.takes_feedback("file")
        return wanted and posting.file_name not in (each.name for each in held.files)

    def post(self, posting: Posting, held: HeldMark) -> None:
        # Moodle would pass over the mark in silence, and still save feedback that contradicts it.
        report = self._read(
            "gradereport_user_get_grade_items",
            ws.GradeReport,
            courseid=self._course_id,
            userid=posting.key,
        )
        if any(map(self._locked_item, report.usergrades)):
            raise LmsRefusal(f"{self.page.host}: the gradebook has this mark locked or overridden")
        feedback: dict[str, object] = {}
        if self._assignment.takes_feedback("comments"):
            # Moodle erases a comment that is not sent back.
            comment = merged_html_comment(held.comment, posting.lines, posting.earlier_lines)
            feedback["assignfeedbackcomments_editor"] = {"text": comment, "format": _HTML}
        if self._lacks_page(posting, held):
            feedback["files_filemanager"] = self._draft_area(posting, held)
        self._services.write(
            "mod_assign_save_grade",
            assignmentid=self._assignment.id,
            userid=posting.key,
            grade=_NO_MARK if posting.score is None else f"{posting.score:.2f}",
            attemptnumber=_LATEST_ATTEMPT,
            addattempt=0,
            workflowstate=held.state,
            applytoall=0,
            plugindata=feedback,
        )

    def _draft_area(self, posting: Posting, held: HeldMark) -> int:
        """A draft area replaces all of a student's feedback files, so a teacher's go in too."""
        services = self._services
        area = services.upload(HeldFile(posting.file_name), posting.page, 0)
        commented = any(has_lines(held.comment, [line]) for line in posting.earlier_lines)
        for file in held.files:
            uploaded_by_hand = commented and file.name == _UPLOADED_PAGE
            if not (is_feedback_file(file.name) or uploaded_by_hand):
                try:
                    services.upload(file, services.download(file), area)
                except DataError:
                    cause = "a teacher's feedback file could not be read, and would be lost"
                    raise LmsRefusal(f"{self.page.host}: {cause}") from None
        return area


def _time(seconds: int) -> datetime:
    return datetime.fromtimestamp(seconds, UTC)


def _text(plugins: Sequence[ws.Plugin], kind: str) -> str:
    fields = (field for plugin in plugins if plugin.type == kind for field in plugin.editorfields)
    return "".join(field.text or "" for field in fields)


def _files(plugins: Sequence[ws.Plugin], kind: str) -> list[ws.File]:
    areas = (area for plugin in plugins if plugin.type == kind for area in plugin.fileareas)
    return [file for area in areas for file in area.files]
