"""The addresses that an LMS sends people to: login, launch, and what a teacher does next."""

from typing import Any, cast

from flask import Blueprint, Response, abort, current_app, jsonify, request, url_for
from msgspec.structs import replace
from pylti1p3.deep_link import DeepLink
from pylti1p3.deep_link_resource import DeepLinkResource
from pylti1p3.lineitem import LineItem
from pylti1p3.registration import Registration

from grader.errors import GraderError
from grader.folder import open_folder
from grader.lms.lti_dialects import dialect_of
from grader.store.course.lti import (
    ACTIVITIES,
    LMS_COURSES,
    USERS,
    Activity,
    LmsCourse,
    LmsUser,
    Platform,
)
from grader.store.database import Database
from grader.web import access
from grader.web.access import Role, allow
from grader.web.lti import students
from grader.web.lti.claims import one_line
from grader.web.lti.launches import (
    DEEP_LINKING,
    LOGIN_LIFETIME,
    Launch,
    LaunchRefused,
    Login,
    authentication_url,
    check_launch,
)
from grader.web.lti.pages import framed_by, framed_page, posts_to
from grader.web.lti.people import check_teacher, staff_link_for, staff_role, take_launch
from grader.web.lti.platforms import (
    LTI_PREFIX,
    ToolAddresses,
    accepted_platforms,
    library_registration,
    origin_of,
    public_key,
)
from grader.web.lti.tool import current_tool
from grader.web.site import current_site
from grader.web.staff.pages import go_to, see_other

blueprint = Blueprint("lti", __name__, url_prefix=LTI_PREFIX)

_LOGIN_FIELDS = ("iss", "client_id", "login_hint", "lti_message_hint")
_TEACHING = ("teacher", "assistant")


@blueprint.app_errorhandler(LaunchRefused)
def _refused(refusal: LaunchRefused) -> Response:
    return framed_page("refused", refusal.status, reason=refusal.reason, detail=refusal.detail)


@blueprint.get("/keys")
@allow(Role.NONE)
def keys() -> Response:
    with current_site().course.database() as database:
        return jsonify(keys=[Registration.get_jwk(public_key(database))])


@blueprint.route("/login", methods=["GET", "POST"])
@allow(Role.NONE)
def login() -> Response:
    """Set the cookie. Whether it comes back is seen before the LMS's one-time hint is spent."""
    asked = _login_request()
    found = [
        each
        for each in _platforms().values()
        if each.issuer == asked.get("iss") and asked.get("client_id") in (None, each.client_id)
    ]
    if len(found) != 1 or "login_hint" not in asked:
        raise LaunchRefused("unregistered", status=400)
    begun = Login.begin(found[0])
    response = go_to("lti.proceed", state=begun.state(_secret()), **asked)
    response.set_cookie(begun.cookie, begun.nonce, LOGIN_LIFETIME, **_cookie_options())
    return response


@blueprint.get("/proceed")
@allow(Role.NONE)
def proceed() -> Response:
    begun, platform = _login(request.args.get("state", ""))
    if request.cookies.get(begun.cookie) != begun.nonce:
        again = url_for("lti.login", **cast(Any, _login_request()))
        return framed_page("new-window", again=again)
    return see_other(authentication_url(platform, begun, request.args, current_site()))


@blueprint.post("/launch")
@allow(Role.NONE)
def launch() -> Response:
    form, site = request.form, current_site()
    begun, platform = _login(form.get("state", ""))
    if request.cookies.get(begun.cookie) != begun.nonce:
        raise LaunchRefused("again", "it was not begun in this browser, or has been used already")
    if "id_token" not in form:
        raise LaunchRefused("again", f"the LMS sent no launch: {one_line(form.get('error'))}", 400)
    checked = check_launch(site, platform, begun, form["id_token"], current_tool().platform_keys)
    response = _answer(checked)
    response.delete_cookie(begun.cookie, **_cookie_options())
    return response


def _answer(launch: Launch) -> Response:
    site, role = current_site(), launch.profile.role
    course = _noted_course(launch)
    if not course.allowed:
        if role in _TEACHING:
            return framed_page("not-allowed", 403, course=course)
        raise LaunchRefused("not_open")
    with site.course.database() as database:
        user = take_launch(database, course, launch.profile)
    if role == "other" or (role == "student" and launch.claims.message_type == DEEP_LINKING):
        raise LaunchRefused("no_role")
    if launch.claims.message_type == DEEP_LINKING:
        return _choosing_page(launch, course)
    activity = _noted_activity(launch, course)
    if role == "student":
        if not _is_open(course, activity.assignment):
            raise LaunchRefused("not_open")
        return students.let_in(course, user, activity.assignment, launch.claims.due)
    if not _is_open(course, activity.assignment):
        return _choosing_page(launch, course)
    return _teachers_page(launch, course, user, activity)


@blueprint.post("/choose/<token:token>")
@allow(Role.NONE)
def choose(token: str) -> Response:
    launch, course, user = _teachers_launch(token)
    name, site = request.form.get("assignment", ""), current_site()
    if not _is_open(course, name):
        raise LaunchRefused("again", "that assignment is not open to this course")
    if launch.claims.message_type != DEEP_LINKING:
        return _teachers_page(launch, course, user, _noted_activity(launch, course, name))
    with open_folder(site.course.assignment(name)) as folder:
        title, points = folder.title, folder.out_of
    resource = DeepLinkResource().set_title(title).set_url(ToolAddresses(site.url).launch)
    due = dialect_of(course.product).due_variable
    resource.set_custom_params({"assignment": name} | ({"due": due} if due else {}))
    resource.set_lineitem(LineItem().set_score_maximum(points).set_label(title))
    with site.course.database() as database:
        registration = library_registration(database, launch.platform)
    settings = launch.claims.deep_linking
    link = DeepLink(registration, course.deployment, cast(Any, settings))
    # The library sends the LMS's `data` back as null even where there was none.
    message = {k: v for k, v in link.get_message_jwt([resource]).items() if v is not None}
    address = settings["deep_link_return_url"]
    signed = cast(Any, link).encode_jwt(message)
    page = framed_page("chosen", address=address, message=signed, chosen=title)
    return posts_to(page, origin_of(address))


@blueprint.post("/sign-in/<token:token>")
@allow(Role.NONE)
def sign_in(token: str) -> Response:
    """In a window of its own, since no staff page can be framed."""
    launch, course, user = _teachers_launch(token)
    could_instruct = course.staff_role == "instructor" and launch.profile.role == "teacher"
    if could_instruct and dialect_of(course.product).lists_tutors_as_learners:
        user = check_teacher(current_site(), launch.platform, course, user)
    with current_site().course.database() as database:
        link = staff_link_for(database, course, user)
        activity = _activity_in(database, launch, course)
    if link is None:
        raise LaunchRefused("no_role", "the instructor has not given you the staff's pages")
    access.sign_in(link)
    if _is_open(course, activity.assignment):
        return go_to("overview.index", assignment=activity.assignment)
    return go_to("home.index")


def _choosing_page(launch: Launch, course: LmsCourse) -> Response:
    titles = {name: _title(name) for name in current_site().course.assignments()}
    offered = {name: title for name, title in titles.items() if course.may_open(name)}
    return framed_page("choose", offered=offered, ticket=current_tool().tickets.issue(launch))


def _teachers_page(
    launch: Launch, course: LmsCourse, user: LmsUser, activity: Activity
) -> Response:
    ticket = current_tool().tickets.issue(launch) if staff_role(course, user) else ""
    return framed_page(
        "teacher", heading=_title(activity.assignment), activity=activity, ticket=ticket
    )


def _teachers_launch(ticket: str) -> tuple[Launch, LmsCourse, LmsUser]:
    """The launch behind a button, with what is allowed now rather than what was then."""
    site, launch = current_site(), current_tool().tickets.take(ticket)
    if launch is None:
        if not site.rate_limit.allows(None):
            abort(429)
        raise LaunchRefused("again", "that button works once, within an hour", 404)
    framed_by(launch.platform.site)
    with site.course.database() as database:
        course = LMS_COURSES.get(database, launch.course.key)
        user = USERS.get(database, LmsUser(course=launch.course.key, profile=launch.profile).key)
    if not (course and course.allowed and user and user.active and user.profile.role in _TEACHING):
        raise LaunchRefused("not_open")
    return launch, course, user


def _noted_course(launch: Launch) -> LmsCourse:
    """A teacher's launch puts a new course before the instructor. A student's leaves no trace."""
    given = launch.course
    with current_site().course.database() as database, database.transaction():
        known = LMS_COURSES.get(database, given.key)
        course = replace(
            known or replace(given, asked_by=launch.profile.name),
            **{
                f: v
                for f in ("signer", "title", "product", "members_url")
                if (v := getattr(given, f))
            },
        )
        if course != known and (known or launch.profile.role in _TEACHING):
            LMS_COURSES.save(database, {course.key: course})
    return course


def _activity_in(database: Database, launch: Launch, course: LmsCourse) -> Activity:
    blank = Activity(course=course.key, resource=str(launch.claims.resource.id))
    return ACTIVITIES.get(database, blank.key) or blank


def _noted_activity(launch: Launch, course: LmsCourse, chosen: str = "") -> Activity:
    """An activity's own word on its assignment counts, unless that one cannot be opened."""
    site, claims = current_site(), launch.claims
    with site.course.database() as database, database.transaction():
        known = _activity_in(database, launch, course)
        only = site.course.name if site.course.alone else ""
        names = claims.assignment, known.assignment, chosen, only
        activity = replace(
            known,
            title=one_line(claims.resource.title),
            assignment=next((n for n in names if _is_open(course, n)), known.assignment),
            line_item=claims.gradebook.lineitem or "",
            scopes=claims.gradebook.scope,
        )
        if activity != known and activity.assignment:
            ACTIVITIES.save(database, {activity.key: activity})
    return activity


def _is_open(course: LmsCourse, name: str) -> bool:
    return course.may_open(name) and name in current_site().course.assignments()


def _title(name: str) -> str:
    try:
        with open_folder(current_site().course.assignment(name)) as folder:
            return folder.title
    except GraderError:
        return name


def _login_request() -> dict[str, str]:
    return {key: request.values[key] for key in _LOGIN_FIELDS if request.values.get(key)}


def _login(state: str) -> tuple[Login, Platform]:
    begun = Login.from_state(state, _secret())
    platform = _platforms().get(begun.platform)
    if platform is None:
        raise LaunchRefused("unregistered")
    framed_by(platform.site)
    return begun, platform


def _platforms() -> dict[str, Platform]:
    with current_site().course.database() as database:
        return accepted_platforms(database)


def _secret() -> str:
    return str(current_app.secret_key)


def _cookie_options() -> dict[str, Any]:
    """A launch is posted from another site. A partitioned cookie works inside its frame too."""
    path = f"{current_site().prefix}{LTI_PREFIX}"
    return {"path": path, "secure": True, "httponly": True, "samesite": "None", "partitioned": True}
