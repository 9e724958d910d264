"""The policy's defaults, as `grade`, `release` and `reopen` show them."""

import json
import sqlite3
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from grader.store.database import Database
from grader.store.format_1_records import rebuild_histories
from tests.courses import CLASS, OLGA, WEI, Course, read_rows, write_table, write_zip

WRONG = {"intercept": "-777.7"}
SOLUTION = "Worked solution"
TIMED = ("student", "timestamp")


@pytest.fixture
def course(grader):
    return Course(grader)


def page(member):
    return Path(f"hw/results/feedback/{member.login}.html").read_text(encoding="utf-8")


def kinds(marks):
    return [review["kind"] for review in marks.reviews]


def gradebook():
    header = ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "HW (5)"]
    rows = [[each.name, 70 + at, each.number, each.login, "A", ""] for at, each in enumerate(CLASS)]
    points = ["    Points Possible", "", "", "", "", "10"]
    return "--gradebook", write_table("canvas.csv", [header, points, *rows])


@pytest.mark.parametrize(("way", "score"), [(0, 5), (1, 4)])
def test_work_after_the_solution_waits(course, way, score):
    course.grade(course.table(course.row(WEI, **WRONG)))
    marks = course.grade(course.table(course.row(WEI), name="again.csv"))
    assert (marks.scores, kinds(marks)) == ({WEI: "?"}, ["after_answers"])
    assert course.grade().reviews[0]["id"] == marks.reviews[0]["id"]
    marks = course.follow(*marks.reviews, way)
    assert (marks.scores, marks.reviews) == ({WEI: score}, [])


def test_a_correction_or_work_from_before_the_solution_does_not_wait(course):
    course.grade(course.table(course.row(WEI, **WRONG), course.row(OLGA, **WRONG)))
    course.table(course.row(WEI), course.row(OLGA, **WRONG))
    early = course.table(course.row(OLGA, "osorok", "2020-03-01 10:00"), who=TIMED, name="b.csv")
    assert course.grade("responses.csv").scores == {WEI: 5, OLGA: 4}
    assert course.grade(early).scores == {WEI: 5, OLGA: 5}


def test_shared_data_waits_for_the_last_student_or_a_release(grader):
    course = Course(grader, sources=("spring-stretch",))
    stages = list(course.answers(WEI))
    rows = [["student", *stages], *(course.row(each) for each in CLASS)]
    marks = course.grade(write_table("some.csv", rows[:-1]), "--missing", "zero")
    assert "5 who share their data" in marks.said and SOLUTION not in page(WEI)
    course.grade(write_table("all.csv", rows), "--dry-run")
    assert SOLUTION not in page(WEI)
    grader("release", "hw")
    assert SOLUTION in page(WEI)
    assert read_rows("grades.csv")[-1][4:6] == ["no_submission", "0"]
    grader("reopen", "hw", CLASS[-1].number)
    course.grade()
    assert SOLUTION not in page(WEI)
    course.grade("all.csv")
    assert SOLUTION in page(WEI)


def test_only_work_that_is_surely_after_a_release_waits(course):
    course.set("due = 2999-01-01 00:00:00Z")
    course.run("release", "hw")
    later = datetime.now(UTC) + timedelta(seconds=2)
    rows = course.row(WEI, "wzhao", later.isoformat()), course.row(OLGA, "osorok", "")
    assert course.grade(course.table(*rows, who=TIMED)).scores == {WEI: "?", OLGA: 5}
    assert SOLUTION in page(OLGA)


def test_late_work_is_shown_as_late_without_a_penalty(course):
    course.set("due = 2020-03-01 12:00:00Z")
    row = course.row(WEI, "wzhao", "2020-03-04T11:00:00Z")
    assert course.grade(course.table(row, who=TIMED)).scores == {WEI: 5}
    assert "3 days late" in page(WEI) and "3 days late" in str(read_rows("grades.csv"))


def test_work_that_we_held_before_its_due_date_is_never_late(course):
    course.set("late.per_day = 0.1", "due = 2999-01-01 00:00:00Z")
    flagged = write_zip("canvas.zip", {"ольга_LATE_75_1_a.txt": course.text(OLGA, code=True)})
    assert course.grade(flagged).scores == {OLGA: 5}
    course.set(f"students.osorok.due = {datetime.now(UTC).isoformat()}")
    assert course.grade().scores == {OLGA: 5}


@pytest.mark.parametrize("ruling", ["score", "counts"])
def test_a_ruling_does_not_silence_later_work(course, ruling):
    course.set('feedback = "hint"')
    marks = course.grade(course.table(course.row(WEI, **WRONG), course.row(WEI, r="", **WRONG)))
    if ruling == "score":
        course.set('students."4504".score = 4')
    else:
        course.follow(*marks.reviews)
    assert course.grade().scores == {WEI: 4}
    marks = course.grade(course.table(course.row(WEI), name="later.csv"))
    assert (marks.scores, kinds(marks)) == ({WEI: "?"}, ["after_ruling"])
    keep, withdraw = marks.reviews[0]["actions"]
    assert (keep["remove"], withdraw["remove"], withdraw["keys"][-1]) == (False, True, ruling)
    assert course.follow(*marks.reviews).scores == {WEI: 4}


@pytest.mark.parametrize(("way", "score"), [(0, 4), (1, 5), (2, 4)])
def test_a_changed_rule_holds_an_uploaded_mark_that_it_would_lower(course, way, score):
    course.set("due = 2020-03-01 12:00:00Z")
    late, early = "2020-03-03T11:00:00Z", "2020-03-01T11:00:00Z"
    rows = [course.row(WEI, "wzhao", late), course.row(OLGA, "osorok", early)]
    course.grade(course.table(*rows, who=TIMED), *gradebook())
    course.set("late.per_day = 0.1")
    for marks in (course.grade(), course.grade()):
        assert (marks.scores, kinds(marks)) == ({WEI: "?", OLGA: 5}, ["lowered"])
    assert course.follow(*marks.reviews, way).scores == {WEI: score, OLGA: 5}


@pytest.mark.parametrize(("way", "score"), [("score", 9), ("keep", 4.5)])
def test_a_score_that_was_set_waits_when_the_total_changes(course, way, score):
    course.run("decide", "score", "hw", WEI.login, 4.5)
    course.set("weights.slope = 6")
    for marks in (course.grade(), course.grade()):
        assert (marks.scores, kinds(marks)) == ({WEI: "?"}, ["changed_total"])
    course.run("settle", "hw", "changed_total", way)
    assert course.grade().scores == {WEI: score}
    course.run("undo", "hw")
    assert course.grade().scores == {WEI: "?"}


def reweigh(course, slope):
    """The total becomes 4 more than this."""
    course.run("decide", "rule", "hw", "weights.slope", slope)
    return course.grade()


@pytest.mark.parametrize(
    ("first", "slope", "share"), [("keep", 16, 9), ("keep", 1, 2.25), ("score", 16, 18)]
)
def test_each_change_of_the_total_is_asked_about(course, first, slope, share):
    course.run("decide", "score", "hw", WEI.login, 4.5)
    (earlier,) = reweigh(course, 6).reviews
    course.run("settle", "hw", "changed_total", first)
    assert kinds(reweigh(course, slope)) == ["changed_total"]
    course.run("settle", "hw", earlier["id"], "keep", status=1)
    course.run("settle", "hw", "changed_total", "score")
    assert course.grade().scores == {WEI: share}


def test_a_number_that_is_set_again_is_out_of_the_new_total(course):
    course.run("decide", "score", "hw", WEI.login, 4)
    reweigh(course, 6)
    course.run("settle", "hw", "changed_total", "score")
    course.run("decide", "score", "hw", WEI.login, 4)
    assert course.grade().scores == {WEI: 4}
    assert "4 out of 10" in reweigh(course, 1).reviews[0]["reason"]


def test_a_score_that_an_undo_brings_back_is_out_of_its_own_total(course):
    course.run("decide", "score", "hw", WEI.login, 4)
    course.run("decide", "score", "hw", WEI.login, "none")
    reweigh(course, 6)
    course.run("undo", "hw", 2)
    assert kinds(course.grade()) == ["changed_total"]


@pytest.mark.parametrize(
    ("answer", "score"), [(["keep"], 4), (["days-late", 2], 4), (["days-late", 1], 4.5)]
)
@pytest.mark.parametrize("by_hand", [False, True])
def test_days_late_that_were_set_wait_when_the_due_date_moves(course, by_hand, answer, score):
    course.set("due = 2020-03-01 12:00:00", 'time_zone = "Europe/Paris"', "late.per_day = 0.1")
    if by_hand:
        course.set("students.wzhao.days_late = 2")
    else:
        course.run("decide", "late", "hw", WEI.login, 2)
    row = course.row(WEI, "wzhao", "2020-03-03T10:00:00Z")
    assert course.grade(course.table(row, who=TIMED)).scores == {WEI: 4}
    course.run("decide", "extend", "hw", WEI.login, "2020-03-02")
    assert kinds(course.grade()) == ["changed_due"]
    course.run("settle", "hw", "changed_due", *answer)
    assert course.grade().scores == {WEI: score}
    course.run("decide", "extend", "hw", WEI.login, "2020-03-09")
    assert kinds(course.grade()) == ["changed_due"]


def test_to_lower_a_mark_once_is_not_to_lower_the_next_upload(course):
    course.set("due = 2020-03-01 12:00:00Z")
    row = course.row(WEI, "wzhao", "2020-03-03T11:00:00Z")
    course.grade(course.table(row, who=TIMED), *gradebook())
    for _ in range(2):
        course.run("decide", "rule", "hw", "late.per_day", 0.1)
        assert kinds(course.grade()) == ["lowered"]
        course.run("settle", "hw", "lowered", "lower")
        assert course.grade().scores == {WEI: 4}
        course.run("decide", "rule", "hw", "late.per_day", 0)


def test_to_lower_a_mark_is_not_to_keep_its_number_out_of_a_larger_total(course):
    course.grade(course.table(course.row(WEI, **WRONG)), *gradebook())
    for weight in (2, 6):
        course.run("decide", "rule", "hw", "weights.intercept", weight)
        assert kinds(course.grade()) == ["lowered"]
        course.run("settle", "hw", "lowered", "lower", "--no-grade")


def test_a_correction_or_a_ruling_lowers_an_uploaded_mark_at_once(course):
    course.grade(course.table(course.row(WEI), course.row(OLGA)), *gradebook())
    course.set("students.osorok.score = 1")
    marks = course.grade(course.table(course.row(WEI, **WRONG), course.row(OLGA)))
    assert (marks.scores, marks.reviews) == ({WEI: 4, OLGA: 1}, [])


def test_what_release_0_1_0_sent_and_uploaded_is_respected(course):
    course.grade(course.table(course.row(WEI, **WRONG), course.row(OLGA, **WRONG)), *gradebook())
    with sqlite3.connect("hw/assignment.db") as database:
        database.execute("DELETE FROM notes WHERE kind IN ('history', 'first read')")
        rebuild_histories(Database(database), Path("hw"))
    database.close()
    course.set("weights.intercept = 2")
    marks = course.grade(course.table(course.row(WEI), name="again.csv"))
    assert kinds(marks) == ["after_answers", "lowered"]
    assert kinds(course.grade()) == ["after_answers", "lowered"]


def test_a_choice_is_fixed_by_feedback_unless_the_instructor_says_otherwise(grader):
    grader("generate", "wheat-fertiliser", "--students", 1, "--out", "hw", "--seed", 1)
    Path("hw/assignment.toml").write_text('feedback = "hint"\n', encoding="utf-8")
    key = json.loads(grader("key", "hw", "--json").stdout)["students"][0]["problems"][0]["answers"]
    right = [each["value"] for each in key.values()]

    def grade(name, time, *letters):
        table = write_table(name, [[*TIMED, *key], ["s0001", time, *letters]])
        return json.loads(grader("grade", "hw", table, "--json").stdout)

    grade("1.csv", "", "B" if right[0] == "A" else "A", "", right[2])
    again = grade("2.csv", datetime.now(UTC).isoformat(), *right)
    assert (again["students"][0]["score"], again["needs_review"]) == (2, [])
    assert "your earlier choice stands for: 1." in str(read_rows("grades.csv"))
    [review] = grade("3.csv", "", *right)["needs_review"]
    with Path("hw/assignment.toml").open("a", encoding="utf-8") as settings:
        settings.write(review["settle"].split("`")[3])
    assert grade("3.csv", "", *right)["students"][0]["score"] == 3


def test_work_on_a_classmates_sheet_gets_no_solution_while_they_have_time(course):
    course.set("due = 2020-03-01 12:00:00Z", "students.osorok.due = 2999-01-01 00:00:00Z")
    marks = course.grade(course.table(course.row(OLGA, "wzhao")))
    marks = course.follow(*marks.reviews, 1)
    assert marks.scores == {WEI: 5}
    assert "1 who share their data" in marks.said and SOLUTION not in page(WEI)
    course.grade(course.table(course.row(OLGA), name="later.csv"))
    assert SOLUTION in page(WEI)


@pytest.mark.parametrize(
    "way_out", ["students.nhadid.dropped = true", "students.nhadid.excused = true"]
)
def test_shared_data_waits_for_nobody_who_will_hand_nothing_in(grader, way_out):
    course = Course(grader, sources=("spring-stretch",))
    course.set(way_out)
    rows = [["student", *course.answers(WEI)], *(course.row(each) for each in CLASS[:-1])]
    course.grade(write_table("some.csv", rows))
    assert SOLUTION in page(WEI)


@pytest.fixture
def guessing(grader):
    """Grades one student's attempts at three choices, of which the best is kept.

    In each attempt, 1 stands for the right letter, 0 for a wrong one, and a space for a blank.
    """
    grader("generate", "wheat-fertiliser", "--students", 1, "--out", "hw", "--seed", 1)
    Path("hw/assignment.toml").write_text('feedback = "hint"\nkeep = "best"\n', encoding="utf-8")
    key = json.loads(grader("key", "hw", "--json").stdout)["students"][0]["problems"][0]["answers"]
    letters = [{"1": e["value"], "0": "AB"[e["value"] == "A"], " ": ""} for e in key.values()]

    def grade(*attempts):
        rows = [
            ["s0001", datetime.now(UTC).isoformat(), *map(dict.get, letters, attempt)]
            for attempt in attempts
        ]
        tables = [write_table(f"{'-'.join(attempts)}.csv", [[*TIMED, *key], *rows])] if rows else []
        graded = json.loads(grader("grade", "hw", *tables, "--json").stdout)
        return graded["students"][0]["score"], [each["kind"] for each in graded["needs_review"]]

    return grade


@pytest.mark.parametrize(("action", "score"), [("accept", 3), ("answer", 2)])
def test_the_best_of_several_guesses_waits(grader, guessing, action, score):
    assert guessing("111", "011") == (3, ["changed_choice"])
    grader("settle", "hw", "changed_choice", action)
    assert guessing() == (score, [])


def test_a_choice_that_is_put_right_before_any_verdict_stands(guessing):
    assert guessing("011", "111") == (3, [])


def test_a_best_score_that_did_not_rise_fixes_the_choice_that_was_tried(guessing):
    assert guessing("11 ") == (2, [])
    assert guessing("  0") == (2, [])
    assert guessing("111") == (2, [])


@pytest.mark.parametrize("key", ["# keep", "keep = 1\ndue", "keep = " + "[" * 2000])
def test_what_is_no_key_is_refused_as_a_rule(grader, course, key):
    refused = grader("decide", "rule", "hw", key, "best", status=1)
    assert "is not a key such as keep" in refused.output
