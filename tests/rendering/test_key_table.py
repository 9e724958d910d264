"""The key table agrees with the key and with the marker."""

import json
from decimal import Decimal
from pathlib import Path

import pytest
from bs4 import BeautifulSoup

from grader.folder import open_folder
from grader.marking.acceptance import Acceptance
from grader.rendering.formats import pdf as press
from grader.store.students import all_students
from tests.printing import pdf_pages, write_exercise, write_roster

MANY = "mean_x,mean_y,sxx,syy,sxy,sd_x,sd_y,r,equation,prediction,residual,sse"


def tables():
    """Each table's rows, as the strings of each cell."""
    page = BeautifulSoup(Path("hw/solutions/key.html").read_bytes(), "html.parser")
    return [
        [[list(cell.stripped_strings) for cell in row("td")] for row in table.tbody("tr")]
        for table in page("table")
    ]


def figure(text):
    return Decimal(text.replace("−", "-"))


def test_answers_and_ranges_by_hand(grader):
    """Sxx = 66, Sxy = 96 and the means are 5 and 10, so the slope is 16/11."""
    grader("generate", write_exercise(), "--students", 1, "--out", "hw")
    _, _, slope, intercept = tables()[0][0]
    assert slope[0] == "1.455 (16/11)"
    assert intercept[0] == "2.727 (30/11)"
    low, high = map(figure, intercept[1].split(" to "))
    assert 2.7 < low <= 10 - Decimal("1.455") * 5 < high < 2.75


def test_a_range_is_all_that_the_marker_accepts_at_its_digits(grader):
    grader("generate", "car-value", "--students", 8, "--out", "hw", "--seed", 3)
    with open_folder(Path("hw")) as folder:
        scheme = folder.schemes[0]
        for student, (code, *cells) in zip(all_students(folder.database), tables()[0], strict=True):
            assert code == [student.code]
            acceptance = Acceptance(student.problems[0], scheme, scheme.ask)
            for stage, (_, shown) in zip(scheme.ask, cells, strict=True):
                first = shown.splitlines()[0].removesuffix(" *")
                low, high = (float(figure(end)) for end in first.split(" to "))
                least, most = acceptance.accepted_range(stage)
                assert least - 1e-9 <= low < least + 1e-4
                assert most - 1e-4 < high <= most + 1e-9


def test_a_choice_shows_its_right_letter(grader):
    grader("generate", "study-hours", "--ask", "direction,r", "--students", 4, "--out", "hw")
    students = json.loads(grader("key", "hw", "--json").stdout)["students"]
    letters = [[each["problems"][0]["answers"]["direction"]["value"]] for each in students]
    assert [row[1] for row in tables()[0]] == letters


def test_a_wider_tolerance_shows_on_the_next_run(grader):
    command = ("generate", write_exercise(), "--students", 1, "--out", "hw")
    grader(*command)
    Path("hw/assignment.toml").write_text("tolerance = { absolute = 0.5 }", encoding="utf-8")
    grader(*command)
    assert tables()[0][0][2][1] == "0.9546 to 1.9545"


def test_many_questions_take_several_tables(grader, monkeypatch):
    monkeypatch.setattr(press, "_KEY_ROWS", 2)
    grader("generate", "study-hours", "--ask", MANY, "--students", 3, "--out", "hw", "--seed", 1,
           "--format", "pdf")  # fmt: skip
    first, second = tables()
    for at, student in enumerate(json.loads(grader("key", "hw", "--json").stdout)["students"]):
        answers = student["problems"][0]["answers"]
        line = answers["equation"]
        expected = [*list(answers.values())[:8], line["slope"], line["intercept"]]
        expected += list(answers.values())[9:]
        shown = [float(figure(cell[0].split()[0])) for cell in first[at][1:] + second[at][1:]]
        assert shown == pytest.approx([each["value"] for each in expected], abs=5e-4)
    pages = pdf_pages("hw/solutions/key.pdf")
    assert [page[-6:] for page in pages] == [f"Page {n}" for n in (1, 2, 3, 4)]
    assert ["s0003" in page for page in pages] == [False, True, False, True]


def test_the_page_is_accessible_and_names_stay_text(grader, page, assert_accessible):
    roster = write_roster(("a1", "<b>Ada</b> {{ 7*7 }}"))
    grader("generate", "study-hours", "--ask", MANY, "--roster", roster, "--out", "hw")
    page.goto(Path("hw/solutions/key.html").resolve().as_uri())
    assert "<b>Ada</b> {{ 7*7 }}" in page.inner_text("main")
    assert_accessible(page)
