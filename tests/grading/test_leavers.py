"""Work from a student who was taken to have dropped the course."""

from pathlib import Path

import pytest

from grader.web.staff.rosters import present_class
from grader.web.student.links import write_links
from tests.courses import CLASS, NOOR, WEI, Course, Member, write_table, write_zip
from tests.grading.test_files import listing, statuses
from tests.lms.test_round_trips import canvas_gradebook
from tests.web.staff import app_for

JOINER = Member("slee", "004507", "Sam", "Lee")


@pytest.fixture
def course(grader):
    return Course(grader)


@pytest.fixture(params=["roster", "gradebook"])
def give_list(request, grader, course):
    def give(members):
        if request.param == "roster":
            rows = [(each.login, each.name, each.section) for each in members]
            roster = write_table("later.csv", [("id", "name", "section"), *rows])
            grader("generate", "--roster", roster, "--out", "hw")
        else:
            book = listing(canvas_gradebook(), members)
            if JOINER in members:
                with Path(book).open("a", encoding="utf-8") as file:
                    file.write('"Lee, Sam",907,004507,slee,A\n')
            grader("grade", "hw", "--gradebook", book, "--column", "Lines")

    return give


@pytest.fixture(params=["zip", "link"])
def hand_in(request, course):
    def send():
        if request.param == "zip":
            course.grade(write_zip("work.zip", {f"{NOOR.login}.txt": course.text(NOOR, code=True)}))
        else:
            link = write_links(Path("hw"), "http://localhost")[NOOR.login]
            answers = list(course.answers(NOOR).items())
            assert app_for(Path("hw")).test_client().post(link, json={"answers": answers}).json

    return send


@pytest.fixture
def noor(grader):
    def status():
        grader("grade", "hw")
        on_the_next_roster = NOOR.login in (each.id for each in present_class(Path("hw")))
        assert on_the_next_roster == (statuses()[NOOR.login][0] != "dropped")
        return statuses()[NOOR.login]

    return status


def test_new_work_brings_them_back_until_another_list_lacks_them(give_list, hand_in, noor):
    give_list(CLASS[:-1])
    assert noor() == ("dropped", "")
    hand_in()
    assert noor() == ("graded", "5")
    assert list(Path("hw/results/feedback").glob(f"{NOOR.login}.*"))
    give_list(CLASS[:-1])
    assert noor() == ("graded", "5")
    give_list((*CLASS[:-1], JOINER))
    assert noor() == ("dropped", "5")


def test_work_from_before_the_list_brings_nobody_back(course, give_list, noor):
    course.grade(course.table(course.row(NOOR)))
    give_list(CLASS[:-1])
    course.grade(course.table(course.row(NOOR), course.row(WEI)))
    assert noor() == ("dropped", "5")


def test_the_instructors_word_outranks_new_work(course, hand_in, noor):
    course.set(f"students.{NOOR.login}.dropped = true")
    hand_in()
    assert noor() == ("dropped", "5")


def test_a_roster_brings_back_someone_whom_a_gradebook_dropped(grader, course, noor):
    course.grade("--gradebook", listing(canvas_gradebook(), CLASS[:-1]), "--column", "Lines")
    grader("generate", "--roster", "roster.csv", "--out", "hw")
    assert noor() == ("no_submission", "")
