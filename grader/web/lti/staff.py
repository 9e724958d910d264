"""The instructor's pages: registering an LMS, allowing its courses, and seeing how scores go."""

import secrets
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from flask import Response, abort, flash, render_template, request, url_for
from msgspec.structs import replace

from grader.errors import GraderError, InstructorError, describe
from grader.folder import DATABASE
from grader.grading.review.items import who
from grader.lms.lti_dialects import dialect_of
from grader.parallel import Progress
from grader.store import outbox
from grader.store.course.lti import (
    ACTIVITIES,
    INVITATIONS,
    LMS_COURSES,
    PLATFORMS,
    Activity,
    LmsCourse,
    LmsUser,
    Platform,
    change_user,
    users_of,
)
from grader.store.course.staff import StaffRole, served_url
from grader.store.database import Database, open_database
from grader.store.outbox import OutgoingScore
from grader.store.students import student_by_id
from grader.web.access import Role, allow, current_user
from grader.web.jobs import JobResult
from grader.web.lti.moved_work import leave_out, work_at_stake
from grader.web.lti.people import AccountMatcher, give_sheets, limit_staff, take_class_list
from grader.web.lti.platforms import (
    ToolAddresses,
    add_platform,
    is_safe_address,
    library_registration,
    origin_of,
    public_key,
    require_safe_address,
)
from grader.web.lti.scores import (
    delivery_of,
    in_place_of_a_student,
    next_try,
    try_again,
    waiting_for,
)
from grader.web.lti.services import read_class_list
from grader.web.lti.tool import current_tool
from grader.web.site import current_site
from grader.web.staff.deciding import decider
from grader.web.staff.jobs import start_job
from grader.web.staff.pages import course_blueprint, go_to
from grader.web.staff.text import counted

blueprint = course_blueprint("lms", "/lms")

INVITATION_LIFETIME = timedelta(days=7)

_STAFF_ROLES: dict[str, StaffRole] = {"assistant": "assistant", "instructor": "instructor"}
_PLATFORM_FIELDS = ("site", "issuer", "client_id", "login_url", "token_url", "keys_url", "audience")


class _StuckScore(NamedTuple):
    name: str
    score: OutgoingScore
    next_try: datetime
    # Whether a person's entry in the gradebook is in its way.
    kept: bool


class _ScoreReport(NamedTuple):
    """How one activity's scores stand."""

    activity: Activity
    fault: str
    taken: int = 0
    waiting: int = 0
    stuck: tuple[_StuckScore, ...] = ()
    # Those under review whose earlier mark stays in the gradebook.
    outdated: tuple[str, ...] = ()


@blueprint.get("/")
@allow(Role.INSTRUCTOR)
def index() -> str:
    return _index({})


def _index(typed: dict[str, str]) -> str:
    site, url, now = current_site(), _public_url(), datetime.now(UTC)
    roster = site.enrolled.current().roster
    with site.course.database() as database:
        courses = sorted(LMS_COURSES.all(database).values(), key=lambda c: (c.allowed, c.title))
        return render_template(
            "lti/index.html",
            addresses=ToolAddresses(url) if url else None,
            public_key=public_key(database) if url else "",
            platforms=PLATFORMS.all(database),
            invitations={t: until for t, until in INVITATIONS.all(database).items() if until > now},
            courses=courses,
            doubts={
                c.key: len(AccountMatcher(database, roster, c).doubts().accounts) for c in courses
            },
            reports={course.key: _reports(database, course) for course in courses},
            typed=typed,
        )


def _public_url() -> str | None:
    """Where an LMS can reach the class server. `grader open` is not that server."""
    site = current_site()
    with site.course.database() as database:
        url = served_url(database) if site.private else site.url
    return url if url and is_safe_address(url, url) else None


def _require_public_url() -> str:
    if url := _public_url():
        return url
    raise InstructorError("an LMS needs the class server, behind HTTPS: `grader serve --url`")


@blueprint.post("/invitation")
@allow(Role.INSTRUCTOR)
def invite() -> Response:
    """There is one address at a time."""
    _require_public_url()
    with current_site().course.database() as database, database.transaction():
        for old in INVITATIONS.all(database):
            INVITATIONS.remove(database, old)
        if "withdraw" not in request.form:
            until = datetime.now(UTC) + INVITATION_LIFETIME
            INVITATIONS.save(database, {secrets.token_hex(16): until})
    return go_to("lms.index", _anchor="register")


@blueprint.post("/platforms")
@allow(Role.INSTRUCTOR)
def register() -> Response:
    typed = {key: request.form.get(key, "").strip() for key in _PLATFORM_FIELDS}
    platform = Platform(**typed, deployments=_deployments(), accepted_by=current_user().name)
    try:
        url = _require_public_url()
        with current_site().course.database() as database:
            add_platform(database, platform, url)
    except InstructorError as error:
        flash(describe(error), "error")
        return Response(_index(typed | {"deployments": " ".join(platform.deployments)}), 422)
    flash("Registered. Now add the tool to a course in the LMS, and open it there as a teacher.")
    return go_to("lms.index")


def _deployments() -> tuple[str, ...]:
    return tuple(request.form.get("deployments", "").replace(",", " ").split())


@blueprint.post("/platforms/<key>")
@allow(Role.INSTRUCTOR)
def accept(key: str) -> Response:
    """Accept a registration, or change what it leaves to the instructor."""
    url = _require_public_url()
    with current_site().course.database() as database, database.transaction():
        platform = PLATFORMS.get(database, key) or abort(404)
        site = require_safe_address(request.form.get("site", "").strip(), "the LMS's address", url)
        platform = replace(
            platform,
            site=origin_of(site),
            deployments=_deployments(),
            accepted_by=platform.accepted_by or current_user().name,
        )
        PLATFORMS.save(database, {key: platform})
    flash("Saved. A course appears here once a teacher has opened the tool in it.")
    return go_to("lms.index")


@blueprint.post("/platforms/<key>/remove")
@allow(Role.INSTRUCTOR)
def remove(key: str) -> Response:
    """Its courses stay on record, so that registering it again finds everyone as they were."""
    with current_site().course.database() as database, database.transaction():
        platform = PLATFORMS.get(database, key) or abort(404)
        for course in LMS_COURSES.all(database).values():
            if course.platform == key:
                _save_course(database, replace(course, allowed=False))
        PLATFORMS.remove(database, key)
    flash(f"Removed {platform.site}. Nobody can come from it, and no work or mark was deleted.")
    return go_to("lms.index")


@blueprint.get("/courses/<key>")
@allow(Role.INSTRUCTOR)
def course(key: str) -> str:
    site = current_site()
    roster = site.enrolled.current().roster
    with site.course.database() as database:
        found, platform = _course(database, key)
        users = [each for each in users_of(database, found) if each.profile.role == "student"]
        return render_template(
            "lti/course.html",
            course=found,
            platform=platform,
            assignments=site.course.assignments(),
            doubts=AccountMatcher(database, roster, found).doubts(),
            has_usernames=bool(dialect_of(found.product).username_paths),
            accounts=users,
            students=roster.by_key,
            reports=_reports(database, found),
        )


def _course(database: Database, key: str) -> tuple[LmsCourse, Platform]:
    found = LMS_COURSES.get(database, key) or abort(404)
    return found, PLATFORMS.get(database, found.platform) or abort(404)


def _save_course(database: Database, changed: LmsCourse) -> None:
    LMS_COURSES.save(database, {changed.key: changed})
    limit_staff(database, changed)


@blueprint.post("/courses/<key>")
@allow(Role.INSTRUCTOR)
def allow_course(key: str) -> Response:
    site, form = current_site(), request.form
    chosen = tuple(n for n in site.course.assignments() if n in form.getlist("assignment"))
    with site.course.database() as database, database.transaction():
        found, _ = _course(database, key)
        if "stop" in form:
            _save_course(database, replace(found, allowed=False))
            flash("Nobody can come from this course now, and no more marks go to it.")
        else:
            role = _STAFF_ROLES.get(form.get("staff_role", ""))
            open_to = None if form.get("which") == "all" else chosen
            found = replace(found, allowed=True, assignments=open_to, staff_role=role)
            _save_course(database, replace(found, usernames_issued="usernames_issued" in form))
            flash("Saved. Its teachers can choose an assignment in the LMS.")
    return go_to("lms.course", key=key)


@blueprint.post("/courses/<key>/class-list")
@allow(Role.INSTRUCTOR)
def fetch_class(key: str) -> Response:
    site, tool = current_site(), current_tool()
    with site.course.database() as database:
        found, platform = _course(database, key)
        registration = library_registration(database, platform)
        placed = {a.assignment for a in ACTIVITIES.all(database).values() if a.course == key}
    if not (found.allowed and found.members_url):
        raise InstructorError("the course is not allowed here, or the LMS offers no class list")

    def work(progress: Progress) -> JobResult:
        progress("Asking the LMS", 0, 0)
        profiles = read_class_list(registration, found)
        if not profiles:  # even a course with no students has the teacher who launched
            raise InstructorError("the LMS's class list is empty, so nothing was changed")
        with tool.matching:
            students = take_class_list(site, found, profiles)
            for name in filter(found.may_open, placed & site.course.assignments().keys()):
                progress(f"Giving sheets for {name}", 0, 0)
                give_sheets(site, found, students, name)
        return JobResult(f"The LMS lists {counted(len(students), 'student')}.")

    return start_job("Fetching the class list", work, next_url=url_for("lms.course", key=key))


@blueprint.post("/courses/<key>/matches")
@allow(Role.INSTRUCTOR)
def match(key: str) -> Response:
    """From the table of doubts, or for one account and an id that was typed."""
    site, form = current_site(), request.form
    roster = site.enrolled.current().roster
    wanted = dict.fromkeys(form.getlist("stranger") if "rest_are_new" in form else (), "new")
    wanted |= {name[3:]: value for name, value in form.items() if name.startswith("is-") and value}
    try:
        if "account" in form:
            wanted[form["account"]] = roster.called(form.get("student_id", "").strip()).key
        chosen = [each for each in wanted.values() if each != "new"]
        if len(set(chosen)) < len(chosen):
            raise InstructorError("two accounts were given one student, so nothing was changed")
    except InstructorError as error:
        flash(describe(error), "error")
        return go_to("lms.course", key=key)
    with current_tool().matching, site.course.database() as database:
        found = _course(database, key)[0]
        users = {each.key: each for each in users_of(database, found)}
        if not (wanted.keys() <= users.keys() and set(chosen) <= roster.by_key.keys()):
            abort(404)
        matcher = AccountMatcher(database, roster, found)
        matches = [(users[k], roster.by_key.get(student)) for k, student in wanted.items()]
        losers = [each for user, student in matches for each in matcher.losers(user, student)]
        work = work_at_stake(site, roster, losers)
        if any(each.field not in form for each in work):
            page = render_template("lti/whose-work.html", course=found, wanted=wanted, work=work)
            return Response(page)
        leave_out(site, [each for each in work if form[each.field] == "leave-out"], decider())
        with database.transaction():
            for user, student in matches:
                if student:
                    matcher.match(user, student, "instructor")
                else:
                    change_user(database, user, student="", matched="new", declared_new=True)
    flash(f"Matched {counted(len(wanted), 'account')}.")
    return go_to("lms.course", key=key)


@blueprint.post("/activities/<key>")
@allow(Role.INSTRUCTOR)
def scores(key: str) -> Response:
    """Pause an activity's scores, resume them, try them again, or replace one student's mark."""
    site, action = current_site(), request.form.get("wanted")
    with site.course.database() as database, database.transaction():
        activity = ACTIVITIES.get(database, key) or abort(404)
        if action in ("pause", "resume"):
            ACTIVITIES.save(database, {key: replace(activity, paused=action == "pause")})
    if action in ("retry", "replace"):
        path = site.course.assignment(activity.assignment)
        with open_database(path / DATABASE) as database, database.transaction():
            waiting = waiting_for(database, activity)
            if action == "replace":
                waiting = [each for each in waiting if each.student == request.form.get("student")]
            try_again(database, waiting, replacing=action == "replace")
        flash(f"Sending {counted(len(waiting), 'mark')}. Reload in a moment to see how it went.")
    return go_to("lms.course", key=activity.course)


def _reports(database: Database, found: LmsCourse) -> list[_ScoreReport]:
    activities = (each for each in ACTIVITIES.all(database).values() if each.course == found.key)
    users = users_of(database, found)
    return [_report(each, users) for each in sorted(activities, key=lambda each: each.title)]


def _report(activity: Activity, users: list[LmsUser]) -> _ScoreReport:
    names = {
        in_place_of_a_student(each.user): f"The account of {each.name or each.user}"
        for each in (user.profile for user in users)
    }
    try:
        path = current_site().course.assignment(activity.assignment)
        with open_database(path / DATABASE) as database:
            sent = outbox.scores_for(database, activity.line_item).values()
            waiting = [each for each in sent if not each.taken]
            failed = [each for each in waiting if each.error]
            students = filter(None, (student_by_id(database, each.student) for each in failed))
            names |= {each.person.id: who(each) for each in students}
            stuck = tuple(
                _StuckScore(
                    names[each.student],
                    each,
                    next_try(each),
                    each.score is not None and bool(delivery_of(database, each).kept),
                )
                for each in failed
                if each.student in names
            )
    except GraderError as error:
        return _ScoreReport(activity, describe(error))
    sender = current_tool().sender
    fault, outdated = sender.faults.get(activity.key, ""), tuple(sender.outdated(activity))
    taken = sum(bool(each.taken) and each.score is not None for each in sent)
    return _ScoreReport(activity, fault, taken, len(waiting), stuck, outdated)
