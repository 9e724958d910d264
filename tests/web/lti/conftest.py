"""A course of two assignments, with an LMS registered in it."""

import re
import shutil
from datetime import timedelta
from html import unescape
from urllib.parse import parse_qsl, urlsplit

import pytest

from grader.course import Course
from grader.folder import open_folder
from grader.issuing.generate import generate
from grader.store.course.lti import ACTIVITIES, LMS_COURSES, USERS
from grader.store.students import all_students
from grader.web.lti import launches, scores
from grader.web.lti.platforms import public_key
from tests.servers import right_answers
from tests.web.lti.platforms import TEACHER, Canvas, Moodle, User
from tests.web.staff import app_for, signed_in

ROSTER = """id,name,email
s1,Ada Abara,ada@example.com
s2,Sam Lee,sam.lee@example.com
s3,Sam Lee,s.lee@example.com
"""
TESS = User("90", "Tess Teacher", "tess", roles=TEACHER)
ADA = User("11", "Ada Abara", "s1", "ada@example.com")
SAM = User("12", "Sam Lee", "s2", "sam.lee@example.com")

OTHER_SAM = User("13", "Sam Lee", "s3")


def action_of(page):
    return unescape(re.search(r'<form[^>]* action="([^"]+)"', page.text)[1])


class Connected:
    """The app, called in this process; its instructor; and an LMS."""

    def __init__(self, path, kind):
        self.path = path
        self.restart()
        self.lms = kind(lambda: self.app.test_client().get("/lti/keys").json)
        self.lms.members = [TESS, ADA, SAM]

    def restart(self):
        self.app = app_for(self.path)
        self.site, self.sender = self.app.extensions["site"], self.app.extensions["lti"].sender
        self.instructor = signed_in(self.app, name=f"Instructor {id(self.app)}")

    def register(self, **changes):
        return self.instructor.submit("/staff/lms/platforms", self.lms.form() | changes)

    def log_in(self, browser):
        """The query with which the browser is sent to the LMS."""
        asked = {"iss": self.lms.issuer, "client_id": self.lms.client_id, "login_hint": "hint"}
        onward = browser.get(browser.post("/lti/login", data=asked).location).location
        assert onward.startswith(f"{self.lms.site}/auth?")
        return dict(parse_qsl(urlsplit(onward).query))

    def launch(self, user, changes=None, browser=None, **options):
        """The page at which a launch ends. A claim that is changed to None is left out."""
        browser = browser or self.app.test_client()
        asked = self.log_in(browser)
        claims = self.lms.claims(user, asked["nonce"], **options) | (changes or {})
        token = self.lms.sign({name: value for name, value in claims.items() if value is not None})
        form = {"state": asked["state"], "id_token": token}
        return browser.post("/lti/launch", data=form, follow_redirects=True)

    def records(self, notes):
        with self.site.course.database() as database:
            return list(notes.all(database).values())

    def course_url(self, context="7"):
        course = next(each for each in self.records(LMS_COURSES) if each.context == context)
        return f"/staff/lms/courses/{course.key}"

    def allow(self, context="7", usernames_issued=True, **form):
        self.launch(TESS, context=context)
        form |= {"usernames_issued": "yes"} if usernames_issued else {}
        return self.instructor.submit(self.course_url(context), {"which": "all"} | form)

    def course_page(self):
        return self.instructor.get(self.course_url()).text

    def fetch_class(self):
        return self.instructor.submit(f"{self.course_url()}/class-list")

    def account(self, user):
        return next(each for each in self.records(USERS) if each.profile.user == user.id)

    def match(self, user, student_id, work=None):
        """`work` is the answer for each attempt that is asked about."""
        url = f"{self.course_url()}/matches"
        page = self.instructor.submit(url, account=self.account(user).key, student_id=student_id)
        if work is None:
            return page
        form = dict(re.findall(r'name="(is-\w+)" value="(\w+)"', page.text))
        return self.instructor.submit(
            url, form | dict.fromkeys(re.findall(r'"(work-\w+)', page.text), work)
        )

    def confirm(self, **button):
        """Send the table of students to confirm as it is filled in."""
        page = self.course_page()
        rows = re.findall(r'<select id="(is-\w+)"(.*?)</select>', page, re.DOTALL)
        form = {name: "".join(re.findall(r'value="(\w+)" selected', row)) for name, row in rows}
        form["stranger"] = re.findall(r'name="stranger" value="(\w+)"', page)
        return self.instructor.submit(f"{self.course_url()}/matches", form | button)

    def about_scores(self, wanted, **form):
        url = f"/staff/lms/activities/{self.records(ACTIVITIES)[0].key}"
        return self.instructor.submit(url, wanted=wanted, **form)

    def students(self, name="hw"):
        with open_folder(self.path / name) as folder:
            return {each.person.id: each for each in all_students(folder.database)}

    def sheet_of(self, page, name="hw"):
        """The id of the student whose sheet a page shows."""
        return next((key for key, s in self.students(name).items() if s.code in page.text), None)

    def hand_in(self, user, **changes):
        """Returns the share of the points that the receipt gives."""
        page = self.launch(user)
        answers = right_answers(self.path / "hw")[self.sheet_of(page)] | changes
        reply = self.app.test_client().post(page.request.path, json={"answers": [*answers.items()]})
        receipt = reply.json["receipt"]
        return round(receipt["score"] / receipt["out_of"], 4)

    def set(self, *lines):
        (self.path / "hw/assignment.toml").write_text("\n".join(lines), encoding="utf-8")


@pytest.fixture(scope="session")
def issued(tmp_path_factory):
    root = tmp_path_factory.mktemp("issued")
    (root / "roster.csv").write_text(ROSTER, encoding="utf-8")
    (root / "course").mkdir()
    generate(["study-hours"], root / "course/hw", roster=root / "roster.csv", seed="1")
    generate(["taxi-fares"], root / "course/other", roster=root / "roster.csv", seed="2")
    with Course(root / "course").database() as database:
        public_key(database)  # made once, since that is slow
    return root / "course"


@pytest.fixture(params=[Moodle])
def unregistered(request, issued, tmp_path, monkeypatch):
    monkeypatch.setattr(scores, "FIRST_PAUSE", timedelta(0))
    monkeypatch.setattr(launches, "SECONDS_BETWEEN_FETCHES", 0)
    connected = Connected(shutil.copytree(issued, tmp_path / "course"), request.param)
    yield connected
    connected.lms.close()


@pytest.fixture
def lti(unregistered):
    """With the LMS registered, and its course 7 allowed."""
    unregistered.register()
    unregistered.allow()
    return unregistered


@pytest.fixture
def all_matched(lti):
    """With an account for everyone on the roster."""
    lti.lms.members.append(OTHER_SAM)
    for each in (ADA, SAM, OTHER_SAM):
        lti.launch(each)


on_both = pytest.mark.parametrize("unregistered", [Moodle, Canvas], indirect=True)
on_canvas = pytest.mark.parametrize("unregistered", [Canvas], indirect=True)
