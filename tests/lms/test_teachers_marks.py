"""An upload file never undoes what a teacher has done in the LMS, unless the instructor says so."""

import os
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from bs4 import BeautifulSoup
from msgspec.structs import replace

from grader.folder import open_folder
from grader.store.received import GRADEBOOKS
from tests.courses import INES, OLGA, TAN1, TAN2, WEI, Course, read_rows, read_zip, snapshot
from tests.lms.test_round_trips import WRONG, canvas_gradebook, canvas_zip, uploaded, worksheet
from tests.web.staff import app_for, as_file, signed_in

HW = "/staff/assignments/hw"
MARKS = Path("hw/results/canvas-gradebook.csv")
THREE = TAN1, TAN2, WEI


def download(cells=None):
    """Dated by our clock, since a file system's may lag it by more than a test takes."""
    name, now = canvas_gradebook(cells), time.time_ns()
    os.utime(name, ns=(now, now))
    return name


def filed():
    return uploaded() if MARKS.exists() else {}


def asked(marks):
    assert [each["kind"] for each in marks.reviews] in ([], ["lms_marks"])
    return [student for each in marks.reviews for student in each["students"]]


def logins(*members):
    return [each.login for each in members]


def graded(grader, members=THREE):
    """Each has 16 of 20 in an upload file."""
    course = Course(grader)
    rows = [course.row(each, each.login, **WRONG) for each in members]
    course.set("lower_uploaded_marks = true")
    course.grade(course.table(*rows), download(), "--column", "801")
    return course


def reweigh(course, weight=4):
    """4 turns each 16 into 10, and 6 into 8."""
    course.run("decide", "rule", "hw", "weights.intercept", weight, "--no-grade")


def regraded(grader, members=THREE):
    """Each has had 16 in one upload file, and then 10 in another."""
    course = graded(grader, members)
    reweigh(course)
    course.grade()
    return course


def grow_old(hours):
    """Move each gradebook, and our record of it, so far into the past."""
    ago = timedelta(hours=hours)
    with open_folder(Path("hw")) as folder:
        for key, each in GRADEBOOKS.all(folder.database).items():
            older = replace(each, downloaded=each.downloaded - ago, modified=each.modified - ago)
            GRADEBOOKS.save(folder.database, {key: older})
            if Path(each.source).exists():
                os.utime(each.source, (older.modified.timestamp(),) * 2)


@pytest.mark.parametrize(
    ("shown", "in_doubt", "in_the_file"),
    [
        pytest.param(["10 10 10"], [], THREE, id="the later file went in"),
        pytest.param(["10 10 16"], [], [TAN1, TAN2], id="most classmates show that it did"),
        pytest.param(["10 10 10", "16 16 16"], [], [], id="an earlier gradebook showed it"),
        pytest.param(["10 16 16"], [TAN2, WEI], [TAN1], id="one classmate shows it"),
        pytest.param(["16 16 16"], THREE, [], id="all may have been put back"),
        pytest.param(["16 16 16", "16 13 16"], [TAN1, WEI], [], id="a doubt outlasts a download"),
        pytest.param(["10 10 -"], [WEI], [TAN1, TAN2], id="one has been cleared"),
        pytest.param(["10 10 10", "- - -"], THREE, [], id="all have been cleared"),
        pytest.param(["- - -"], [], THREE, id="nothing has been uploaded"),
        pytest.param(["- - 13", "- - -"], [], THREE, id="a teacher has cleared their own"),
    ],
)
def test_what_a_fresh_gradebook_shows_of_two_upload_files(grader, shown, in_doubt, in_the_file):
    course = regraded(grader)
    for cells in shown:
        first = course.grade(
            download(dict(zip(THREE, cells.replace("-", "").split(" "), strict=True)))
        )
    assert (asked(first), filed()) == (logins(*in_doubt), dict.fromkeys(logins(*in_the_file), "10"))
    assert first.scores == dict.fromkeys(THREE, 4)
    before = snapshot("hw/results")
    for again in (["gradebook.csv"], []):
        assert course.grade(*again).reviews == first.reviews
        assert snapshot("hw/results") == before


@pytest.mark.parametrize(("action", "then"), [("keep", {}), ("replace", {"ktan2": "10"})])
def test_the_answer_is_remembered_and_can_be_undone(grader, action, then):
    course = regraded(grader, [TAN2])
    course.grade(download({TAN2: "16.00"}))
    assert "(ktan2): 16.00 there, 10 here" in course.run("review", "hw").stdout
    course.run("settle", "hw", "lms_marks", action)
    assert filed() == then
    for cells in ({TAN2: "16.00"}, {TAN2: "16", OLGA: "3"}):
        assert (asked(course.grade(download(cells))), filed()) == ([], then)
    course.run("undo", "hw")
    assert (asked(course.grade()), filed()) == (["ktan2"], {})


def test_some_marks_are_kept_and_the_rest_replaced(grader):
    course = regraded(grader)
    course.grade(download(dict.fromkeys(THREE, "16")))
    assert (
        "osorok" in course.run("settle", "hw", "lms_marks", "keep-one", "osorok", status=1).stderr
    )
    course.run("settle", "hw", "lms_marks", "keep-one", "ktan2")
    course.run("settle", "hw", "lms_marks", "replace")
    assert filed() == {"ktan1": "10", "wzhao": "10"}


def test_an_answer_does_not_cover_a_later_doubt(grader):
    course = regraded(grader, [TAN2])
    course.grade(download({TAN2: "16"}))
    course.run("settle", "hw", "lms_marks", "replace")
    reweigh(course, 6)
    assert (asked(course.grade()), filed()) == ([], {"ktan2": "8"})
    assert (asked(course.grade(download({TAN2: "16"}))), filed()) == (["ktan2"], {})


def test_a_return_is_seen_in_a_download_that_is_just_as_the_last_was(grader):
    course = graded(grader, [TAN2])
    reweigh(course)
    for given in (download({TAN2: "16"}), "gradebook.csv"):
        assert (asked(course.grade(given)), filed()) == ([], {"ktan2": "10"})
    assert (asked(course.grade(download({TAN2: "16"}))), filed()) == (["ktan2"], {})
    assert (asked(course.grade("--overwrite")), filed()) == ([], {"ktan2": "10"})


def test_an_earlier_gradebook_given_again_does_not_hide_what_a_later_one_showed(grader):
    course = graded(grader)
    Path("gradebook.csv").rename("first.csv")
    course.grade(download({TAN1: "16", TAN2: "13", WEI: "16"}))
    assert (asked(course.grade("first.csv")), filed()) == ([], {"ktan1": "16", "wzhao": "16"})


@pytest.mark.parametrize("others", ["16", ""])
def test_a_teacher_may_have_come_to_a_mark_of_ours_that_never_went_in(grader, others):
    course = regraded(grader)
    reweigh(course, 6)
    marks = course.grade(download({TAN1: "10", TAN2: others, WEI: others}))
    assert "ktan1" in asked(marks)
    assert "ktan1" not in filed()


def test_a_classmates_new_mark_says_nothing_of_one_who_was_left_out_of_the_file(grader):
    course = regraded(grader)
    course.run("decide", "excuse", "hw", "ktan2")
    course.run("undo", "hw", "--no-grade")
    assert asked(course.grade(download({TAN1: "10", TAN2: "16", WEI: "10"}))) == ["ktan2"]


@pytest.mark.parametrize("late_work_first", [False, True])
def test_late_work_and_a_fresh_gradebook_raise_no_question(grader, late_work_first):
    course = graded(grader)
    late = course.table(course.row(OLGA), name="late.csv")
    if late_work_first:
        course.grade(late)
    assert asked(course.grade(late, download(dict.fromkeys(THREE, "16")))) == []
    assert filed() == dict.fromkeys(logins(*THREE), "16") | {"osorok": "20"}
    reweigh(course)
    assert asked(course.grade(download(dict.fromkeys(THREE, "16") | {OLGA: "20"}))) == []
    assert filed() == dict.fromkeys(logins(*THREE), "10") | {"osorok": "20"}


def test_new_work_fills_a_cell_that_was_cleared_for_it(grader):
    course = Course(grader)
    course.set('feedback = "hint"')
    rows = [course.row(each, each.login, **WRONG) for each in THREE]
    course.grade(course.table(*rows), download(), "--column", "801")
    again = course.table(course.row(WEI), name="again.csv")
    for marks in (course.grade(again, download({TAN1: "16", TAN2: "16"})), course.grade()):
        assert (asked(marks), filed()["wzhao"]) == ([], "20")


def test_a_mended_score_in_a_comment_does_not_pass_for_a_row_that_moodle_skipped(grader):
    course = Course(grader)
    course.grade(course.table(course.row(WEI, WEI.email, **WRONG)), worksheet())
    course.set("weights = { intercept = 4 }", "lower_uploaded_marks = true")
    course.grade()
    comment = read_rows("moodle-worksheet.csv")[1][-1].replace("3.5 out of 7", "5.6 out of 7")
    marks = course.grade(worksheet(changed={(WEI, 4): "5.6", (WEI, 10): comment}))
    assert asked(marks) == ["wzhao"]
    assert not list(Path("hw/results").glob("moodle*"))


@pytest.mark.parametrize(("held", "then"), [("16", {"ktan1": ""}), ("13", {})])
def test_our_mark_for_work_that_no_longer_counts_is_cleared_and_a_teachers_is_not(
    grader, held, then
):
    course = graded(grader, [TAN1])
    course.run("decide", "excuse", "hw", TAN1.login, "--no-grade")
    said = course.grade(download({TAN1: held})).said
    assert filed() == then and ("the upload clears" in said) == bool(then)
    grow_old(13)
    assert "clear it there" in course.grade().said and not filed()


def test_no_file_of_marks_is_made_from_an_old_gradebook(grader):
    course = Course(grader, canvas_gradebook())
    course.grade(canvas_zip(course), download({INES: "EX"}), "--column", "801")
    grow_old(11.9)
    assert "hours old" not in course.grade().said
    assert len(filed()) == 4
    grow_old(0.2)
    for arguments in ([], ["--gradebook", "gradebook.csv"], ["--overwrite"]):
        marks = course.grade(*arguments)
        assert "gradebook.csv is over 12 hours old" in marks.said
        assert (len(marks.scores), filed()) == (5, {})
    course.grade()
    assert len(read_zip("canvas-feedback.zip")) == 3
    assert "hours old" not in course.grade(download({INES: "EX"})).said
    assert len(filed()) == 4


def test_a_mark_that_was_in_no_file_is_not_ours(grader):
    course = graded(grader)
    grow_old(13)
    reweigh(course)
    course.grade()
    assert asked(course.grade(download({TAN1: "10", TAN2: "16", WEI: "16"}))) == []
    reweigh(course, 6)
    course.grade()
    assert filed() == {"ktan2": "8", "wzhao": "8"}


def test_a_file_dated_in_the_future_grows_old_too(grader):
    course = graded(grader)
    os.utime("gradebook.csv", (time.time() + 1e6,) * 2)
    course.grade("gradebook.csv")
    with open_folder(Path("hw")) as folder:
        ((key, book),) = GRADEBOOKS.all(folder.database).items()
        older = replace(book, downloaded=book.downloaded - timedelta(hours=13))
        GRADEBOOKS.save(folder.database, {key: older})
    assert "hours old" in course.grade("gradebook.csv").said


def test_a_gradebook_from_an_earlier_release_is_as_old_as_its_first_use(grader):
    course = regraded(grader)
    with open_folder(Path("hw")) as folder:
        ((key, book),) = GRADEBOOKS.all(folder.database).items()
        GRADEBOOKS.save(folder.database, {key: replace(book, downloaded=None, modified=None)})
    before, start = snapshot(), datetime.now(UTC)
    course.grade("--dry-run")
    assert snapshot() == before
    assert (asked(course.grade()), len(filed())) == ([], 3)
    with open_folder(Path("hw")) as folder:
        assert GRADEBOOKS.get(folder.database, key).downloaded >= start


def drop_in(instructor, name):
    return instructor.submit(f"{HW}/collect/", files=as_file(name, Path(name).read_bytes()))


def test_the_return_page_leads_to_the_question_and_one_button_settles_it(grader):
    regraded(grader)
    instructor = signed_in(app_for(Path("hw").resolve()))
    drop_in(instructor, download(dict.fromkeys(THREE, "16")))
    page = BeautifulSoup(instructor.get(f"{HW}/return/").text, "html.parser")
    link = page.find("a", string="Keep or replace")["href"]
    for other in ("report", "students/ktan1"):
        assert "A teacher may have set" in instructor.get(f"{HW}/{other}").text
    page = BeautifulSoup(instructor.get(link).text, "html.parser")
    assert [cell.text for cell in page.select("tbody tr")[0].select("td")] == ["16", "10"]
    form = {"item": page.find("input", {"name": "item"})["value"], "action": "replace"}
    assistant = signed_in(instructor.application, "assistant")
    assert assistant.submit(f"{HW}/review/", form).status_code == 403
    assert "Nothing needs review" in instructor.submit(f"{HW}/review/", form).text
    assert "canvas-gradebook.csv" in instructor.submit(f"{HW}/return/").text
    assert filed() == dict.fromkeys(logins(*THREE), "10")


def test_the_return_page_stops_offering_a_file_once_its_gradebook_is_old(grader, monkeypatch):
    graded(grader)
    instructor = signed_in(app_for(Path("hw").resolve()))
    assert "canvas-gradebook.csv" in instructor.submit(f"{HW}/return/").text
    with monkeypatch.context() as later:
        later.setattr("grader.grading.returning.gradebook_age.HOURS_FRESH", 0)
        for page in (instructor.get(f"{HW}/return/"), instructor.submit(f"{HW}/return/")):
            assert "hours old" in page.text
            assert "canvas-gradebook.csv" not in page.text
    grow_old(13)
    drop_in(instructor, "gradebook.csv")
    page = instructor.get(f"{HW}/return/").text
    assert "canvas-gradebook.csv" in page
    assert "hours old" not in page


@pytest.mark.parametrize(("action", "posted"), [("keep", 8), ("replace", 5)])
def test_a_sync_goes_by_the_answer(canvas, synced, action, posted):
    course = synced(canvas)
    course.set("lower_uploaded_marks = true")
    work = course.table(course.row(WEI, WEI.login, **WRONG))
    course.grade(work, canvas_gradebook(points="10"), "--column", "801")
    reweigh(course)
    course.grade()
    canvas.accounts[WEI].score = 8
    course.grade(canvas_gradebook({WEI: "8"}, points="10"))
    course.run("settle", "hw", "lms_marks", action)
    course.sync()
    assert canvas.scores == {WEI: posted}


@pytest.mark.parametrize(("action", "then"), [(None, {}), ("keep", {}), ("replace", {"ktan2": ""})])
def test_a_mark_that_may_be_a_teachers_is_cleared_only_if_it_was_to_be_replaced(
    grader, action, then
):
    course = regraded(grader, [TAN2])
    course.grade(download({TAN2: "16"}))
    if action:
        course.run("settle", "hw", "lms_marks", action)
    course.run("decide", "excuse", "hw", TAN2.login, "--no-grade")
    said = course.grade().said
    assert filed() == then and ("clear it there" in said) == (action is None)
