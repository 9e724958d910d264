"""The policy's defaults, as the class server shows them."""

import json
import sys
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from types import SimpleNamespace

import pytest

from grader.regression.stage_set import StageSet
from grader.web import jobs, rate_limit
from grader.web.student import class_work
from grader.web.student.links import write_links
from tests.web.staff import app_for

PAST = "due = 2001-01-01 12:00:00Z"
WORKING = 'class="working"'


def feedback(course, grader, student):
    said = grader("grade", course.path).stderr
    return said, (course.path / f"results/feedback/{student}.html").read_text(encoding="utf-8")


def test_a_receipt_has_the_penalty_the_override_and_keep(course):
    course.set(
        PAST, "late = { per_day = 0.1, most = 0.5 }", "students.s2.score = 1", 'keep = "first"'
    )
    assert course.send("s1").json["receipt"]["score"] == 2.5
    second = course.send("s1", r="0.01").json["receipt"]
    assert (second["score"], second["provisional"]) == (2.5, "")
    assert "not the one that counts" in " ".join(second["lines"])
    assert course.send("s2").json["receipt"]["score"] == 1
    assert (
        "ruled on your earlier work" in course.send("s2", r="0.01").json["receipt"]["provisional"]
    )


def test_a_receipt_takes_in_what_grade_holds_and_the_classmate_check(course, grader):
    course.set('keep = "best"')
    text = "".join(f"{label} = {typed}\n" for label, typed in course.right["s1"].items())
    Path("s1.txt").write_text(text, encoding="utf-8")
    grader("grade", course.path, "s1.txt")
    assert course.send("s1", r="0.01").json["receipt"]["score"] == 5
    copied = course.send("s2", **course.right["s3"]).json["receipt"]
    assert "provisional" in copied["provisional"] and "Chen" not in json.dumps(copied)
    grade = json.loads(grader("grade", course.path, "--json").stdout)["students"][1]
    assert (grade["status"], grade["score"]) == ("needs_review", copied["score"])


def test_loading_a_page_changes_nothing(course):
    course.send("s1", r="0.01")
    course.set(PAST)
    course.page("s2")  # the server copies an edit to the settings when it first sees it
    before = (course.path / "assignment.db").read_bytes()
    assert WORKING not in course.client.get(f"{course.links['s1']}?solution").text
    assert (course.path / "assignment.db").read_bytes() == before


def test_an_open_link_withholds_the_solution_until_the_release(course, grader):
    course.send("s1", r="0.01")
    said, page = feedback(course, grader, "s1")
    assert "1 whose link still takes attempts" in said and WORKING not in page
    grader("release", course.path)
    assert WORKING in feedback(course, grader, "s1")[1]
    assert "released the answers" in course.send("s1").json["error"]
    assert WORKING not in course.page("s2") and "Show the worked solution" in course.page("s2")
    grader("reopen", course.path, "--all")
    assert course.send("s2").json["receipt"]["provisional"] == ""
    assert "given the right answers" in course.send("s1").json["receipt"]["provisional"]


def test_the_instructor_can_reopen_after_the_solution(course, grader):
    course.set(PAST)
    course.client.post(f"{course.links['s1']}?solution")
    assert "grader decide extend" in grader("reopen", course.path, "ada@example.com").stdout
    course.set(PAST, "students.s1.due = 2999-01-01 12:00:00Z")
    assert WORKING not in course.page("s1")
    assert "given the right answers" in course.send("s1").json["receipt"]["provisional"]


def test_a_setting_that_stops_grade_is_a_fault_here_too(course, grader):
    course.set(PAST, "students.s9.due = 2999-01-01 12:00:00Z")
    assert "changing the settings" in course.send("s1").json["receipt"]["provisional"]
    assert "s9" in course.warnings[0]
    for command in (["serve", "--port", 0], ["release"], ["export", "gradescope"]):
        assert "s9" in grader(command[0], course.path, *command[1:], status=1).stderr


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such modes")
def test_links_are_their_owners_alone(course):
    for name in ("links.csv", "instructor-link.txt"):
        (course.path / name).chmod(0o644)
        write_links(course.path, "http://localhost")
        assert (course.path / name).stat().st_mode & 0o077 == 0


class Choices:
    """One student's link, to a sheet that asks two choices and a number."""

    def __init__(self, grader):
        grader("generate", "caffeine-tapping", "--students", 1, "--out", "hw", "--seed", 1)
        key = json.loads(grader("key", "hw", "--json").stdout)["students"][0]["problems"][0]
        self.right = {stage: str(each["value"]) for stage, each in key["answers"].items()}
        self.wrong = "B" if self.right["strength"] == "A" else "A"
        self.link = write_links(Path("hw"), "http://localhost")["s0001"]
        self.client = app_for(Path("hw")).test_client()

    def right_at(self, **changes):
        reply = self.client.post(self.link, json={"answers": list((self.right | changes).items())})
        return {s["label"] for s in reply.json["receipt"]["stages"] if s["verdict"] == "correct"}


def test_a_choice_is_fixed_once_shown_and_a_blank_stays_open(grader, page, assert_accessible):
    sheet = Choices(grader)
    assert "fixed once you hand it in" in sheet.client.get(sheet.link).text
    assert sheet.right_at(strength=sheet.wrong, causation="", r_squared="0.001") == set()
    page.set_content(sheet.client.get(sheet.link).text)
    assert page.locator("input[name=strength]:checked").is_disabled()
    assert page.locator("input[name=causation]").first.is_enabled()
    assert_accessible(page)
    assert sheet.right_at() == {"r_squared", "causation"}
    assert sheet.right_at(causation="") == {"r_squared", "causation"}


def test_a_choice_reopens_when_the_number_that_it_rests_on_changes(grader, monkeypatch):
    sheet, stage_of = Choices(grader), StageSet.__getitem__

    def resting(stages, name):
        stage = stage_of(stages, name)
        return replace(stage, rests_on=("r_squared",)) if name == "strength" else stage

    monkeypatch.setattr(StageSet, "__getitem__", resting)
    assert "strength" not in sheet.right_at(strength=sheet.wrong, r_squared="0.001")
    assert "strength" not in sheet.right_at(r_squared="0.0010")
    assert "strength" in sheet.right_at()
    rounded = f"{float(sheet.right['r_squared']):.4f}"
    assert "strength" in sheet.right_at(strength=sheet.wrong, r_squared=rounded)


def with_work_from_a_file(course, grader, *students):
    rows = [["id", *course.right["s1"]], *([s, *course.right[s].values()] for s in students)]
    Path("responses.csv").write_text("\n".join(map(",".join, rows)), encoding="utf-8")
    grader("grade", course.path, "responses.csv")


def test_a_class_s_files_are_sorted_once_until_the_folder_changes(course, grader, monkeypatch):
    with_work_from_a_file(course, grader, "s1")
    readings, read = [], class_work.read_received
    monkeypatch.setattr(class_work, "read_received", lambda *a: readings.append(a) or read(*a))
    assert "5 out of 5" in course.page("s1") and "not handed in yet" in course.page("s2")
    assert len(readings) == 1
    with_work_from_a_file(course, grader, "s1", "s2")
    assert "5 out of 5" in course.page("s2")
    course.send("s3", r="0.01")
    assert "Handed in: attempt 1" in course.page("s3")
    grader("decide", "score", course.path, "s1", 2)
    assert "2 out of 5" in course.page("s1")


def test_a_due_date_passes_though_the_sorted_class_is_kept(course, grader, monkeypatch):
    course.set("due = 2100-01-01 12:00:00Z")
    with_work_from_a_file(course, grader, "s1")
    assert "has passed" not in course.page("s2")
    later = SimpleNamespace(now=lambda zone: datetime(2101, 1, 1, tzinfo=zone))
    monkeypatch.setattr(class_work, "datetime", later)
    assert "has passed" in course.page("s2")


def test_a_page_with_much_to_mark_reloads_until_it_is_done(
    course, grader, monkeypatch, page, assert_accessible
):
    course.right = {student: dict.fromkeys(own, "777") for student, own in course.right.items()}
    with_work_from_a_file(course, grader, "s1", "s2", "s3")
    monkeypatch.setattr(jobs, "SECONDS_TO_MARK", -1)
    monkeypatch.setattr(rate_limit, "BURST", 2)
    *steps, last = (course.client.get(course.links["s1"]) for _ in range(5))
    assert [each.headers.get("Refresh") for each in steps] == ["0"] * 4
    assert "Your instructor will look at it" in last.text
    page.set_content(steps[0].text)
    assert_accessible(page)
    assert course.send("s2", r="0.5").json["receipt"]


def test_a_decision_has_no_attempt_marked_again(course, grader, monkeypatch):
    course.send("s1", r="0.01")
    monkeypatch.setattr(jobs, "SECONDS_TO_MARK", -1)
    grader("decide", "comment", course.path, "s1", "See me.")
    assert "See me." in course.page("s1")
    grader("decide", "rule", course.path, "weights.r", 2)
    assert "is being marked" in course.page("s1")
    assert "4 out of 6" in course.page("s1")
