"""`generate`, and running it again."""

import json
from functools import partial
from pathlib import Path

import pytest

from grader.files.tables import read_table
from grader.folder import open_folder
from grader.issuing import generate as workflow
from grader.issuing import publishing
from grader.store.students import all_students
from tests.printing import contents, pdf_pages, write_exercise, write_roster

ADA, BO = ("a1", "Ada Abara"), ("b2", "Bo Berg")


@pytest.fixture
def generate(grader):
    return partial(grader, "generate", "study-hours", "--out", "hw")


@pytest.fixture
def key(grader):
    return lambda: json.loads(grader("key", "hw", "--json").stdout)["students"]


def test_helpers_write_the_same_files_as_one_process_does(tmp_path):
    one, two = tmp_path / "one", tmp_path / "two"
    for out, processes in ((one, 1), (two, 2)):
        workflow.generate("race-training", out, students=160, seed="1", processes=processes)
    assert contents(one, "*/*.html") == contents(two, "*/*.html")


def test_it_ends_by_saying_what_to_post_and_what_to_keep(generate):
    said = generate("--students", 2, "--format", "html,pdf").stdout.replace("\\", "/")
    for_students, to_keep = said.split("Keep to yourself")
    assert "hw/sheets/handout.html" in for_students
    assert "hw/print/sheets.pdf" in for_students
    assert "solutions" not in for_students
    for place in ("solutions/key.pdf", "responses.xlsx", "assignment.toml", "assignment.db"):
        assert f"hw/{place}" in to_keep
    places = [line.split()[0] for line in said.splitlines() if line.startswith("  ")]
    assert all(Path(place).exists() for place in places)


def test_a_late_joiner_gets_every_format_and_nobody_else_changes(generate, key):
    generate("--roster", write_roster(BO), "--format", "html,pdf,md")
    Path("hw/assignment.toml").write_text("weights = { slope = 2 }\n", encoding="utf-8")
    Path("hw/sheets/b2.md").write_text("edited by hand", encoding="utf-8")
    before, issued = contents("hw", "*/b2.*"), key()
    handout = Path("hw/sheets/handout.html").read_bytes()
    assert "New: 1: a1" in generate("--roster", write_roster(ADA, BO)).stdout
    assert contents("hw", "*/b2.*") == before
    assert key()[:1] == issued
    assert len(Path("hw/sheets/handout.html").read_bytes()) > len(handout)
    assert len(contents("hw", "*/a1.*")) == 6
    assert Path("hw/assignment.toml").read_text(encoding="utf-8") == "weights = { slope = 2 }\n"
    for place in ("print/sheets.pdf", "solutions/class.pdf", "solutions/key.pdf"):
        assert "Ada Abara" in " ".join(pdf_pages(f"hw/{place}"))
    assert "Ada Abara" in Path("hw/solutions/key.html").read_text(encoding="utf-8")


def test_a_second_run_with_nothing_new_changes_no_file(generate):
    generate("--students", 2, "--format", "html,pdf,md")
    before = contents("hw")
    generate("--students", 2)
    assert contents("hw") == before


def test_the_same_seed_gives_the_same_files(grader):
    for out in ("one", "two"):
        grader("generate", "car-value", "--students", 2, "--seed", 5, "--out", out,
               "--format", "html,pdf,md")  # fmt: skip
    assert contents("one", "*/s000*") == contents("two", "*/s000*")


def test_a_format_can_be_added_later(generate):
    generate("--students", 1, "--format", "md")
    generate("--students", 2, "--format", "pdf")
    assert set(contents("hw/sheets")) == {"s0001.md", "s0001.pdf", "s0002.md", "s0002.pdf"}


def test_a_changed_exercise_or_seed_is_refused(grader):
    command = ("generate", write_exercise(), "--out", "hw", "--students")
    grader(*command, 1, "--seed", 1)
    before = contents("hw")
    assert "another --seed" in grader(*command, 2, "--seed", 2, status=1).stderr
    assert "(ask)" in grader(*command, 2, "--ask", "r", status=1).stderr
    exercise = Path("rain.toml")
    exercise.write_bytes(exercise.read_bytes().replace(b"15, 18", b"15, 19"))
    assert "(data.y)" in grader(*command, 2, status=1).stderr
    assert contents("hw") == before


def test_a_student_is_known_by_any_stored_id(generate, key):
    header = ("id", "name", "email")
    generate("--roster", write_roster((*ADA, "ada@example.com"), header=header))
    generate("--roster", write_roster(("900", "Ada Berg", "ADA@example.com"), header=header))
    assert [(each["id"], each["name"]) for each in key()] == [("a1", "Ada Berg")]


@pytest.mark.parametrize("name", ["Ada Abara", "ABARA, Adá"])
def test_a_name_that_returns_under_a_new_id_gets_no_second_sheet(generate, key, name):
    generate("--roster", write_roster(ADA))
    roster = write_roster(("900", name), BO)
    assert "shares no id with Ada Abara (a1)" in generate("--roster", roster, status=1).stderr
    assert len(key()) == 1
    generate("--roster", roster, "--namesakes")
    assert len(key()) == 3


def test_namesakes_on_one_roster_are_two_people(generate, key):
    generate("--roster", write_roster(ADA))
    assert "has the name of a1" in generate("--roster", write_roster(ADA, ("9", ADA[1]))).stderr
    assert len(key()) == 2


def test_a_student_who_left_the_roster_keeps_their_sheet(generate, key):
    generate("--roster", write_roster(ADA))
    assert "keep their sheets: 1" in generate("--roster", write_roster(BO)).stderr
    assert len(key()) == 2


def test_no_id_steers_a_file_or_takes_the_name_of_a_class_file(generate):
    ids = ["../../up", "/root", "a\\b", "..", "CON", "key", "class", "handout", "class part 1"]
    generate("--roster", write_roster(*((each, "") for each in ids)), "--format", "html,pdf,md")
    assert {path.name for path in Path().iterdir()} == {"hw", "roster.csv"}
    assert len(contents("hw/sheets", "*")) == len(contents("hw/sheets")) == 3 * len(ids) + 1
    assert len(contents("hw/solutions", "*")) == 3 * len(ids) + 3


def test_a_class_too_large_for_a_handout_is_told_so(generate, monkeypatch):
    monkeypatch.setattr(publishing, "LARGEST_CLASS", 2)
    generate("--students", 2)
    result = generate("--students", 3)
    assert "handout.html was not written" in result.stderr
    assert "handout" not in result.stdout
    assert set(contents("hw/sheets")) == {"s0001.html", "s0002.html", "s0003.html"}


def test_a_workbook_is_never_written_over(generate):
    generate("--roster", write_roster(ADA))
    Path("hw/responses.xlsx").write_bytes(b"typed in")
    assert "responses-2.xlsx" in generate("--roster", write_roster(ADA, BO)).stderr
    generate("--roster", write_roster(ADA, BO))
    assert Path("hw/responses.xlsx").read_bytes() == b"typed in"
    assert set(contents("hw", "*.xlsx")) == {"responses.xlsx", "responses-2.xlsx"}
    rows = read_table(Path("hw/responses-2.xlsx")).rows
    assert {cell for row in rows for cell in row.cells} & {"a1", "b2"} == {"b2"}


def test_faulty_templates_are_not_copied_into_an_issued_folder(generate):
    generate("--students", 1)
    before = contents("hw")
    Path("mine").mkdir()
    Path("mine/document.html").write_text("{{ nothing.here }}", encoding="utf-8")
    assert "line 1" in generate("--students", 2, "--templates", "mine", status=1).stderr
    assert contents("hw") == before


def test_a_folder_of_other_things_is_left_alone(generate):
    Path("hw").mkdir()
    Path("hw/notes.txt").write_text("mine", encoding="utf-8")
    generate("--students", 1, status=1)
    assert contents("hw") == {"notes.txt": b"mine"}


@pytest.mark.parametrize("options", [("--format", "docx"), ("--format", ""), ("--paper", "a3")])
def test_wrong_usage(generate, options):
    assert options[0] in generate("--students", 1, *options, status=2).stderr


def test_late_joiners_need_no_source(grader):
    grader("generate", "study-hours", "--ask", "r,slope", "--students", 2, "--out", "hw")
    before = Path("hw/sheets/s0001.html").read_bytes()
    assert "New: 1" in grader("generate", "--students", 3, "--out", "hw").stdout
    assert Path("hw/sheets/s0001.html").read_bytes() == before
    assert 'name="mean_x"' not in Path("hw/sheets/s0003.html").read_text(encoding="utf-8")
    assert "Give a SOURCE" in grader("generate", "--students", 3, "--out", "new", status=2).stderr


@pytest.mark.parametrize("more", [(), ("--versions", 2)])
def test_one_seed_gives_each_weeks_sheets_codes_of_their_own(grader, more):
    codes = []
    for at, exercise in enumerate(("study-hours", "car-value", "study-hours")):
        grader("generate", exercise, "--students", 4, "--seed", "s", "--out", f"hw{at}", *more)
        with open_folder(Path(f"hw{at}")) as folder:
            codes.append({student.code for student in all_students(folder.database)})
    assert codes[0].isdisjoint(codes[1]) and codes[0] == codes[2]


def test_the_key_shows_a_p_value_once_and_short(grader):
    grader("generate", "puzzle-practice", "--students", 1, "--out", "hw", "--format", "md")
    shown = dict(line.split(" = ", 1) for line in grader("key", "hw").output.split("\n    ")[3:])
    assert 0 < float(shown["p_value"]) < 1
    assert len(shown["p_value"]) < 15
