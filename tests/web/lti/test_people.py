"""Who a launch makes someone here, and what each course of an LMS reaches."""

import re
import shutil
from dataclasses import replace
from datetime import timedelta

import pytest
from werkzeug.wrappers import Response

from grader.issuing.generate import generate, update
from grader.store.course.lti import LMS_COURSES, USERS
from grader.store.course.staff import revoke_link, staff_links
from grader.store.records import Person
from grader.web.lti import students
from grader.web.lti.claims import role_among
from tests.web.lti.conftest import ADA, OTHER_SAM, SAM, TESS, action_of, on_both
from tests.web.lti.platforms import ASSISTANT, CORE, ROLES, User
from tests.web.staff import signed_in

NEWCOMER = User("20", "Nia Novak", "nnovak", "nia@example.com", "0099")
IMPOSTOR = User("66", "Ada Abara", "mallory", "ada@example.com", "s1")


def as_staff(lti, user, **options):
    """The browser of someone who has launched, and pressed the button for the staff's pages."""
    browser = lti.app.test_client()
    page = lti.launch(user, browser=browser, **options)
    if "/lti/sign-in/" in page.text:
        browser.post(action_of(page))
    return browser


def role_of(browser):
    statuses = [browser.get(url).status_code for url in ("/staff/", "/staff/lms/")]
    return {(200, 200): "instructor", (200, 403): "assistant", (403, 403): None}[*statuses]


@on_both
def test_namesakes_get_their_own_sheets_by_the_id_that_the_lms_vouches_for(lti):
    assert [lti.sheet_of(lti.launch(each)) for each in (OTHER_SAM, SAM, ADA)] == ["s3", "s2", "s1"]
    assert lti.sheet_of(lti.launch(replace(SAM, name="Ada Abara", email=ADA.email))) == "s2"


@on_both
@pytest.mark.parametrize("copied", ["name", "email"])
def test_what_people_can_edit_gives_nobody_anothers_sheet(lti, copied):
    impostor = replace(User("66", "Mal Lory", "mallory"), **{copied: getattr(ADA, copied)})
    reply = lti.launch(impostor)
    assert reply.status_code == 409 and "has to confirm" in reply.text
    assert lti.sheet_of(lti.launch(ADA)) == "s1"
    assert lti.sheet_of(lti.launch(impostor)) in (None, "mallory")


def test_moodles_id_number_is_its_owners_to_edit_and_so_proves_nothing(lti):
    assert lti.launch(IMPOSTOR).status_code == 409
    assert "1 student to confirm" in lti.instructor.get("/staff/lms/").text


@pytest.mark.parametrize("name", ["Ada Abara", "Mal Abara", ""])
def test_a_username_gives_no_sheet_unless_the_instructor_says_that_they_are_issued(lti, name):
    lti.allow(usernames_issued=False)
    chooser, ada = User("66", name, "s1"), replace(ADA, fixed_id="ada")
    assert lti.launch(chooser).status_code == 409
    lti.lms.members = [TESS, chooser, ada, SAM]
    lti.fetch_class()
    lti.confirm()
    assert [lti.sheet_of(lti.launch(each)) for each in (chooser, ada, SAM)] == [None, None, "s2"]


def test_a_classmates_id_on_an_account_with_a_name_from_the_roster_is_not_suggested(lti):
    lti.allow(usernames_issued=False)
    update(lti.path / "hw", [Person("s4", "Mal Abara")])
    lti.lms.members = [TESS, User("66", "Mal Abara", "s1")]
    page = lti.fetch_class().text
    assert "Mal Abara (s4)</option>" in page and " selected" not in page


def test_one_button_confirms_a_class_and_a_chosen_username_becomes_no_id(lti):
    lti.allow(usernames_issued=False)
    lti.lms.members += [OTHER_SAM, NEWCOMER]
    assert "Students to confirm: 4" in lti.fetch_class().text and len(lti.students()) == 3
    assert "Students to confirm" not in lti.confirm().text
    *known, new = [lti.sheet_of(lti.launch(each)) for each in (ADA, SAM, OTHER_SAM, NEWCOMER)]
    assert known == ["s1", "s2", "s3"] and "nnovak" not in lti.students()[new].person.ids


@on_both
def test_someone_like_nobody_waits_while_a_student_on_the_roster_has_no_account(lti):
    disguised = User("13", "Zed Zane", "zz", "zed@example.com")
    lti.lms.members += [disguised, NEWCOMER]
    assert lti.launch(disguised).status_code == 409
    assert "no account so far: <bdi>Sam Lee (s3)</bdi>" in lti.fetch_class().text
    lti.confirm()
    assert lti.launch(disguised).status_code == 409 and len(lti.students()) == 3
    lti.match(disguised, "s3")
    assert [lti.sheet_of(lti.launch(each)) for each in (disguised, NEWCOMER)] == ["s3", "nnovak"]


def test_one_button_takes_those_like_nobody_as_new_and_no_others(lti):
    lti.lms.members += [NEWCOMER, IMPOSTOR]
    lti.fetch_class()
    lti.confirm(rest_are_new="yes")
    assert [lti.sheet_of(lti.launch(each)) for each in (NEWCOMER, IMPOSTOR)] == ["nnovak", None]


def test_numbered_sheets_keep_no_newcomer_waiting(lti):
    for name in ("hw", "other"):
        shutil.rmtree(lti.path / name)
    generate(["study-hours"], lti.path / "hw", students=2)
    lti.restart()
    assert lti.sheet_of(lti.launch(NEWCOMER)) == "nnovak"


def test_an_id_under_a_strangers_name_or_on_a_second_account_waits(lti):
    assert lti.launch(User("30", "Omar Oz", "s1")).status_code == 409
    assert lti.sheet_of(lti.launch(ADA)) == "s1"
    assert lti.launch(replace(ADA, id="31")).status_code == 409


def test_a_match_is_suggested_only_where_the_whole_class_list_leaves_no_rival(lti):
    ada, sam = replace(ADA, fixed_id="aa"), replace(SAM, fixed_id="sl")
    lti.lms.members = [TESS, ada, sam, IMPOSTOR]
    lti.launch(IMPOSTOR)
    assert " selected" not in lti.course_page()
    page = lti.fetch_class().text
    ((key, name),) = re.findall(r'value="(\w+)" selected>([^<]+)', page)
    assert name == "Sam Lee (s2)" and lti.launch(sam).status_code == 409
    matches = f"{lti.course_url()}/matches"
    twice = {f"is-{lti.account(each).key}": key for each in (sam, IMPOSTOR)}
    assert "nothing was changed" in lti.instructor.submit(matches, twice).text
    lti.instructor.submit(matches, twice | {f"is-{lti.account(IMPOSTOR).key}": "new"})
    assert [lti.sheet_of(lti.launch(each)) for each in (sam, IMPOSTOR)] == ["s2", "mallory"]
    assert lti.students()["s1"].person.ids == ("s1", "ada@example.com")


def test_putting_a_match_right_takes_the_sheet_from_the_wrong_account_at_once(lti):
    lti.launch(IMPOSTOR)
    assert "no student of the course" in lti.match(IMPOSTOR, "s9").text.lower()
    lti.match(IMPOSTOR, "s1")
    wrongly = lti.launch(IMPOSTOR).request.path
    assert lti.launch(ADA).status_code == 409
    lti.match(ADA, "s1")
    assert lti.sheet_of(lti.launch(ADA)) == "s1"
    assert lti.app.test_client().get(wrongly).status_code == 404


@on_both
def test_a_late_joiner_gets_one_sheet_for_each_assignment_on_first_launch(lti, all_matched):
    before = lti.students()
    assert [lti.sheet_of(lti.launch(NEWCOMER)) for _ in range(2)] == ["nnovak"] * 2
    after = lti.students()
    joined = after.pop("nnovak").person
    assert after == before and joined.name == "Nia Novak"
    assert not {NEWCOMER.email, NEWCOMER.typed_id} & set(joined.ids)
    assert (lti.path / "hw/sheets/nnovak.html").is_file() and len(lti.students("other")) == 3
    elsewhere = lti.launch(NEWCOMER, assignment="other", resource="2")
    assert lti.sheet_of(elsewhere, "other") == "nnovak"
    assert lti.hand_in(NEWCOMER) > 0


def test_a_newcomer_who_is_then_put_on_the_roster_gets_no_second_sheet(lti, all_matched):
    lti.lms.members.append(NEWCOMER)
    lti.allow(which="some")
    lti.fetch_class()
    update(lti.path / "hw", [Person("s4", "Nia Novak", other_ids=("nnovak",))])
    lti.allow()
    assert lti.sheet_of(lti.launch(NEWCOMER)) == "s4"


def test_a_match_carries_over_to_a_new_registration_of_the_same_lms_only(lti):
    assert lti.sheet_of(lti.launch(ADA)) == "s1"
    for number, keys, sheet in (("8", "keys", "s1"), ("9", "another/keys", None)):
        lti.lms.client_id = f"client-{number}"
        lti.register(keys_url=f"{lti.lms.site}/{keys}")
        lti.allow(number)
        assert lti.sheet_of(lti.launch(ADA, context=number)) == sheet


def test_newcomers_of_whom_the_lms_says_nothing_are_kept_apart(lti, all_matched):
    sheets = [lti.sheet_of(lti.launch(User(each, ""))) for each in ("40", "41", "40")]
    assert sheets[0] == sheets[2] != sheets[1] and len(lti.students()) == 5


@on_both
def test_the_class_list_is_read_to_its_last_page(lti):
    suspended = User("21", "Sue Spended", "sue", status="Inactive")
    lti.lms.members += [suspended, NEWCOMER, OTHER_SAM]
    lti.launch(TESS)
    assert "The LMS lists 4 students" in lti.fetch_class().text
    assert list(lti.students()) == ["s1", "s2", "s3", "nnovak"]
    sheet = lti.launch(ADA).request.path
    lti.lms.members.remove(ADA)
    assert "Has left" in lti.fetch_class().text
    assert lti.app.test_client().get(sheet).status_code == 404


def test_half_a_class_list_changes_nothing(lti):
    lti.launch(SAM)
    before = lti.records(USERS)
    away = {"Link": f'<http://localhost:{lti.lms.host.partition(":")[2]}/members>; rel="next"'}
    for step, fault, skip in (
        ("token", Response(status=400), 0),
        ("token", Response("{}"), 0),
        ("members", Response(status=500), 1),
        ("members", Response(status=429), 1),
        ("members", "cut", 1),
        ("members", Response('{"members": [{}]}'), 1),
        ("members", Response('{"members": []}', headers=away), 0),
    ):
        lti.lms.fail(step, fault, skip=skip)
        assert f'role="alert">{lti.lms.host}: ' in lti.fetch_class().text, fault
    assert lti.records(USERS) == before
    assert not any("Host: localhost" in request for _, request in lti.lms.seen)


@on_both
def test_a_course_is_allowed_for_one_issuer_client_deployment_and_context(lti):
    lti.allow(staff_role="instructor")
    first = lti.records(LMS_COURSES)[0]
    lti.instructor.submit(f"/staff/lms/platforms/{first.platform}", site=lti.lms.site)
    lti.register(client_id="client-2")
    for client, options in (
        ("client-1", {"context": "8"}),
        ("client-1", {"changes": {f"{CORE}deployment_id": "5"}}),
        ("client-2", {}),
    ):
        lti.lms.client_id, known = client, lti.records(LMS_COURSES)
        assert "not opened" in lti.launch(ADA, **options).text
        assert lti.records(LMS_COURSES) == known
        assert role_of(as_staff(lti, TESS, **options)) is None
        page = lti.launch(TESS, choosing=True, **options)
        assert page.status_code == 403 and "Study time" not in page.text
    assert {each.course for each in lti.records(USERS)} == {first.key}


def test_a_course_reaches_only_the_assignments_that_it_is_allowed(lti):
    lti.allow("8", which="some", assignment="other")
    assert lti.launch(ADA, context="8").status_code == 403
    page = lti.launch(TESS, context="8", choosing=True)
    assert 'value="other"' in page.text and 'value="hw"' not in page.text
    client = lti.app.test_client()
    assert client.post(action_of(page), data={"assignment": "hw"}).status_code == 403
    assert lti.sheet_of(lti.launch(ADA)) == "s1"
    base = lti.launch(ADA, context="8", assignment="other").request.path.removesuffix("/sheet")
    statuses = [client.get(f"{base}/assignments/{name}").status_code for name in ("other", "hw")]
    assert statuses == [200, 404] and "Study time" not in client.get(f"{base}/home").text


def test_a_pass_opens_no_assignment_before_it_is_launched_and_runs_out(lti, monkeypatch):
    client, sheet = lti.app.test_client(), lti.launch(ADA).request.path
    base = sheet.removesuffix("/sheet")
    assert client.get(f"{base}/assignments/other").status_code == 404
    assert client.get(f"{base}/practice").status_code == 200
    assert client.get(f"/{base[-32:]}/home").status_code == 404
    lti.restart()
    assert lti.sheet_of(lti.app.test_client().get(sheet)) == "s1"
    monkeypatch.setattr(students, "PASS_LIFETIME", timedelta(seconds=-1))
    reply = lti.launch(ADA)
    assert reply.status_code == 404 and "has run out" in reply.text


@pytest.mark.parametrize(
    ("allowed", "teacher", "assistant"),
    [
        ("", None, None),
        ("assistant", *["assistant"] * 2),
        ("instructor", "instructor", "assistant"),
    ],
)
def test_staff_get_no_more_than_the_instructor_allows(lti, allowed, teacher, assistant):
    lti.allow(staff_role=allowed)
    namesake = User("91", "Tess Teacher", roles=ASSISTANT)
    observer = User("92", "Pat Parent", roles=[f"{ROLES}membership#Mentor"])
    roles = [role_of(as_staff(lti, each)) for each in (TESS, namesake, observer, ADA)]
    assert roles == [teacher, assistant, None, None]
    assert len(lti.students()) == 3


def test_on_moodle_only_the_class_list_as_it_is_at_signing_in_makes_an_instructor(lti):
    lti.allow(staff_role="instructor")
    tutor = User("91", "Nick Tutor", "nick", roles=TESS.roles)
    lti.lms.members.append(User("91", "Nick Tutor", "nick"))
    assert [role_of(as_staff(lti, each)) for each in (tutor, TESS)] == ["assistant", "instructor"]
    lti.lms.fail("members", Response(status=503))
    assert role_of(as_staff(lti, TESS)) == "assistant"
    earlier = as_staff(lti, TESS)
    assert role_of(earlier) == "instructor"
    lti.lms.members[0] = User(TESS.id, TESS.name)
    assert (role_of(as_staff(lti, TESS)), role_of(earlier)) == ("assistant", None)


def test_a_ticket_for_choosing_signs_nobody_in(lti):
    browser = lti.app.test_client()
    ticket = action_of(lti.launch(TESS, choosing=True))[-32:]
    assert browser.post(f"/lti/sign-in/{ticket}").status_code == 403 and role_of(browser) is None


@pytest.mark.parametrize("change", ["lowered", "stopped", "left", "demoted", "revoked"])
def test_a_teachers_session_ends_with_their_role(lti, change):
    lti.allow(staff_role="instructor")
    browser, waiting = as_staff(lti, TESS), action_of(lti.launch(TESS))
    assert role_of(browser) == "instructor"
    if change == "lowered":
        lti.allow(staff_role="")
    elif change == "stopped":
        lti.allow(stop="yes")
    elif change == "left":
        lti.lms.members.remove(TESS)
        lti.fetch_class()
    elif change == "demoted":
        lti.launch(User(TESS.id, TESS.name))
    else:
        with lti.site.course.database() as database:
            revoke_link(database, staff_links(database)[-1])
        assert role_of(as_staff(lti, TESS)) is None
    assert browser.post(waiting).status_code == 403 and role_of(browser) is None


def test_no_page_about_a_real_course_opens_to_an_assistant_or_a_student(lti):
    student = lti.app.test_client()
    lti.launch(ADA, browser=student)
    for client in (student, signed_in(lti.app, "assistant")):
        assert client.get(lti.course_url()).status_code == 403


@pytest.mark.parametrize(
    ("roles", "role"),
    [
        (["Learner"], "student"),
        (["Instructor", "Learner"], "teacher"),
        ([f"{ROLES}institution/person#Instructor", f"{ROLES}membership#Learner"], "student"),
        ([f"{ROLES}system/person#Administrator"], "other"),
        ([f"{ROLES}membership/Learner#Instructor"], "student"),
        (["https://other.example/membership#Instructor"], "other"),
        (ASSISTANT, "assistant"),
        ([], "other"),
    ],
)
def test_only_a_role_in_the_course_counts(roles, role):
    assert role_among(roles) == role


def test_a_teacher_whom_moodles_class_list_calls_a_learner_is_an_assistant_with_no_sheet(
    lti, all_matched
):
    tutor = User("91", "Nick Tutor", "nick")
    lti.lms.members.append(tutor)
    lti.launch(User("91", "Nick Tutor", "nick", roles=TESS.roles))
    for _ in range(2):
        lti.fetch_class()
        assert "nick" not in lti.students()
        lti.launch(User("91", "Nick Tutor", "nick", roles=TESS.roles))
        lti.launch(TESS)
        assert [lti.account(each).profile.role for each in (tutor, TESS)] == [
            "assistant",
            "teacher",
        ]
    assert lti.sheet_of(lti.launch(tutor)) == "nick"
