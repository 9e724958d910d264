"""Doubts about whole files, listing and withdrawing them, and students who leave."""

import json
import shutil
import threading
from pathlib import Path

import pytest
from xlsxwriter import Workbook

from grader.files.tables import read_table
from grader.folder import open_folder, sole_writer
from grader.grading.deciding.decisions import Decider
from grader.grading.grade import grade
from grader.grading.intake.collect import NamedFile
from grader.grading.intake.files_read import list_files, withdraw
from grader.store.students import all_students
from tests.benchmarks.students import Working
from tests.courses import (
    CLASS,
    INES,
    NOOR,
    OLGA,
    STAGES,
    TAN1,
    TAN2,
    WEI,
    Course,
    read_rows,
    snapshot,
    write_files,
    write_table,
    write_zip,
)
from tests.lms.test_round_trips import KEY, canvas_gradebook, worksheet

HEADER = ("student", *STAGES)
INVENTED = dict(zip(STAGES, ("771.3", "882.1", "0.013", "993.7", "-664.9"), strict=True))


@pytest.fixture
def course(grader):
    return Course(grader)


@pytest.fixture
def other_week(grader, course):
    """Each student's right answers to the same exercise, on other data."""
    grader("generate", "study-hours", "--roster", "roster.csv", "--out", "other", "--seed", 6)
    keys = json.loads(grader("key", "other", "--json").stdout)["students"]
    return {
        member: {stage: f"{a['value']:.4f}" for stage, a in key["problems"][0]["answers"].items()}
        for member, key in zip(CLASS, keys, strict=True)
    }


def kinds(marks):
    return [review["kind"] for review in marks.reviews]


def rows(answers):
    return [[member.login, *own.values()] for member, own in answers.items()]


def texts(answers, heading=""):
    return {
        f"{member.login}.txt": heading + "\n".join(f"{s} = {text}" for s, text in own.items())
        for member, own in answers.items()
    }


def workbook(answers):
    with Workbook("r.xlsx") as book:
        for tab in range(3):
            sheet = book.add_worksheet(f"Group {tab}")
            for at, row in enumerate([HEADER, *rows(answers)[2 * tab : 2 * tab + 2]]):
                sheet.write_row(at, 0, row)
    return "r.xlsx"


WAYS = {
    "table": lambda answers: [write_table("r.csv", [HEADER, *rows(answers)])],
    "tabs": lambda answers: [workbook(answers)],
    "zip": lambda answers: [write_zip("r.zip", texts(answers))],
    "folder": lambda answers: [write_files("in", texts(answers))],
    "one by one": lambda answers: sorted(Path(write_files("in", texts(answers))).iterdir()),
    "its codes": lambda answers: [write_zip("r.zip", texts(answers, "sheet code: K7Q-2XF\n"))],
}


@pytest.mark.parametrize("way", WAYS)
def test_another_weeks_answers_are_one_item(course, other_week, way):
    marks = course.grade(*WAYS[way](other_week), "--missing", "zero")
    assert (marks.scores, kinds(marks)) == (dict.fromkeys(CLASS, "?"), ["other_assignment"])
    assert all(entry["score"] is not None for entry in marks.students.values())
    accepted = course.follow(*marks.reviews, 1)
    assert (accepted.reviews, len(accepted.scores)) == ([], len(CLASS))
    assert course.follow(*marks.reviews, 0).scores == {}


def test_a_mixed_download_holds_only_those_whose_work_is_in_doubt(course, other_week):
    here = {member: course.answers(member) for member in (INES, TAN1, TAN2)}
    marks = course.grade(*WAYS["table"](other_week | here))
    assert marks.scores == dict.fromkeys(CLASS, "?") | dict.fromkeys(here, 5)
    assert course.follow(*marks.reviews).scores == dict.fromkeys(here, 5)


def test_one_right_mean_each_does_not_vouch_for_a_file_but_codes_do(course):
    course.set('feedback = "hint"')
    weak = {member: INVENTED | {"mean_x": course.answers(member)["mean_x"]} for member in CLASS}
    assert kinds(course.grade(*WAYS["table"](weak))) == ["other_assignment"]
    coded = [[course.code(member), *INVENTED.values()] for member in CLASS]
    assert course.grade(course.table(*coded, who=("code",), name="r.csv")).reviews == []


def test_a_class_that_exchanges_x_and_y_is_not_taken_for_another_week(course):
    with open_folder(Path("hw")) as folder:
        problems = {each.code: each.problems[0] for each in all_students(folder.database)}
    exchanged = {}
    for member in CLASS:
        problem = problems[course.code(member)]
        working = Working(problem, pairs=(problem.y, problem.x))
        exchanged[member] = working.answers(STAGES) | {"r": ""}
    assert kinds(course.grade(*WAYS["table"](exchanged))) == []


def test_one_lucky_student_of_three_does_not_vouch_for_a_file(course, other_week):
    lucky = other_week[NOOR] | {s: course.answers(NOOR)[s] for s in ("mean_x", "mean_y")}
    three = {WEI: other_week[WEI], OLGA: other_week[OLGA], NOOR: lucky}
    assert course.grade(*WAYS["table"](three)).scores == dict.fromkeys(three, "?")


def test_one_number_vouches_for_nobody_in_another_weeks_file(course, other_week):
    alone = dict.fromkeys(STAGES, "") | {"mean_x": course.answers(NOOR)["mean_x"]}
    assert course.grade(*WAYS["table"](other_week | {NOOR: alone})).scores[NOOR] == "?"


def test_next_weeks_rows_can_be_left_out_of_a_form_that_is_used_again(course, other_week):
    ours = {member: course.answers(member) for member in CLASS}
    marks = course.grade(write_table("r.csv", [HEADER, *rows(ours), *rows(other_week)]))
    assert course.follow(*marks.reviews).scores == dict.fromkeys(CLASS, 5)


@pytest.mark.parametrize("way", ["table", "zip", "one by one"])
def test_one_students_answers_that_fit_another_assignment_are_held(course, other_week, way):
    Path("broken").mkdir()
    Path("broken/assignment.db").write_bytes(b"not a database")
    marks = course.grade(*WAYS[way]({WEI: other_week[WEI], OLGA: course.answers(OLGA)}))
    assert (marks.scores, kinds(marks)) == ({WEI: "?", OLGA: 5}, ["other_assignment"])
    assert "fit their sheet in other" in marks.reviews[0]["reason"]
    assert course.follow(*marks.reviews).scores == {OLGA: 5}


def test_weak_students_are_not_held_beside_other_assignments(course, other_week):
    shutil.copytree("hw", "backup")
    marks = course.grade(*WAYS["table"]({WEI: INVENTED, OLGA: INVENTED}))
    assert (marks.scores, marks.reviews) == ({WEI: 0, OLGA: 0}, [])


def test_numbers_from_nowhere_do_not_take_the_place_of_a_students_own_work(course):
    course.set('feedback = "hint"')
    course.grade(*WAYS["table"]({WEI: course.answers(WEI)}))
    marks = course.grade(*WAYS["table"]({WEI: INVENTED}))
    assert kinds(marks) == ["other_assignment"]
    assert course.follow(*marks.reviews).scores == {WEI: 5}


def test_wrong_choices_cast_no_doubt(grader):
    grader("generate", "wheat-fertiliser", "--students", 4, "--out", "hw", "--seed", 1)
    keys = json.loads(grader("key", "hw", "--json").stdout)["students"]
    answers = {each["id"]: each["problems"][0]["answers"] for each in keys}
    wrong = [[s, *("AB"[a["value"] == "A"] for a in own.values())] for s, own in answers.items()]
    table = write_table("r.csv", [["student", *answers["s0001"]], *wrong])
    graded = json.loads(grader("grade", "hw", table, "--json").stdout)
    assert [(each["status"], each["score"]) for each in graded["students"]] == [("graded", 0)] * 4


def test_a_ruling_on_a_file_does_not_cover_the_next_at_its_path(course, other_week):
    marks = course.grade(*WAYS["table"](other_week))
    course.follow(*marks.reviews, 0)
    assert "has been withdrawn" in course.grade("r.csv").said
    right = {member: course.answers(member) for member in CLASS}
    assert course.grade(*WAYS["table"](right)).scores == dict.fromkeys(CLASS, 5)


def first_four(course):
    return write_table("r.csv", [HEADER[:-1], course.row(WEI)[:-1], course.row(OLGA)[:-1]])


def test_a_question_with_no_column_waits_for_another_table(course):
    marks = course.grade(first_four(course))
    assert (marks.scores, kinds(marks)) == ({WEI: "?", OLGA: "?"}, ["missing_column"])
    rest = [("student", "intercept"), (WEI.login, course.row(WEI)[-1])]
    marks = course.grade(write_table("rest.csv", rest))
    assert marks.scores == {WEI: 5, OLGA: "?"}
    assert course.follow(*marks.reviews).scores == {WEI: 5, OLGA: 4}


@pytest.mark.parametrize("header", ["The last one", "What does the slope tell you?"])
def test_a_header_that_is_unclear_is_one_item(course, header):
    table = write_table("r.csv", [(*HEADER[:-1], header), course.row(WEI), course.row(OLGA)])
    marks = course.grade(table)
    assert (marks.scores, kinds(marks)) == ({WEI: "?", OLGA: "?"}, ["missing_column"])
    assert course.follow(*marks.reviews).reviews == []


def test_the_sheets_questions_serve_as_headers(grader):
    grader("generate", "taxi-fares", "--students", 1, "--out", "hw", "--seed", 1)
    key = json.loads(grader("key", "hw", "--json").stdout)["students"][0]["problems"][0]["answers"]
    right = [each["value"] for each in key.values()]
    for titles in (
        ("Use the line to predict fare", "Find the residual", "What is true of the residual?"),
        (
            "2. Use the line to predict fare when distance is ___ miles.",
            "3. Find the residual for the ride with x = 4 and y = 17.",
            "4. What is true of the residual?",
        ),
    ):
        table = write_table("r.csv", [("student", *titles), ("s0001", *right)])
        [student] = json.loads(grader("grade", "hw", table, "--json").stdout)["students"]
        assert (student["status"], student["score"]) == ("graded", 3)


def test_withdrawing_a_file_brings_back_the_one_that_it_replaced(grader, course, other_week):
    course.grade(*WAYS["table"]({member: course.answers(member) for member in CLASS}))
    course.grade(*WAYS["table"](other_week))
    assert "An earlier r.csv" in grader("withdraw", "hw", "r.csv").stdout
    assert [row[5] for row in read_rows("grades.csv")[1:]] == ["5"] * 6
    listed = json.loads(grader("files", "hw", "--json").stdout)["files"]
    assert [(f["name"], f["students"], f["withdrawn"]) for f in listed] == [
        ("r.csv", 6, False),
        ("r.csv", 6, True),
    ]
    grader("withdraw", "hw", "r.csv", "--undo")
    assert kinds(course.grade()) == ["other_assignment"]
    assert "no file called" in grader("withdraw", "hw", "s.csv", status=1).stderr


@pytest.mark.parametrize(
    ("way", "wanted", "left"),
    [
        ("tabs", "r.xlsx", 0),
        ("tabs", "r.xlsx/Group 1", 4),
        ("folder", "in", 0),
        ("folder", "in/wzhao.txt", 5),
        ("one by one", "in/wzhao.txt", 5),
        ("zip", "r.zip", 0),
    ],
)
def test_a_file_or_a_part_of_one_is_withdrawn_and_put_back(grader, course, way, wanted, left):
    course.grade(*WAYS[way]({member: course.answers(member) for member in CLASS}))
    grader("withdraw", "hw", wanted)
    assert len(course.grade().scores) == left
    grader("withdraw", "hw", wanted, "--undo")
    assert course.grade().scores == dict.fromkeys(CLASS, 5)


def test_an_upload_goes_by_its_name(course):
    Path(write_zip("r.zip", texts({WEI: course.answers(WEI)}))).rename("tmp123")
    grade(Path("hw"), [NamedFile(Path("tmp123"), "week 3.zip")])
    assert [(each.name, each.students) for each in list_files(Path("hw"))] == [("week 3.zip", 1)]
    assert withdraw(Path("hw"), "week 3.zip", Decider("Pat")) == ["Withdrew week 3.zip."]
    assert course.grade().scores == {}


def changed_table(name, change):
    return write_table(name, change([row.cells for row in read_table(Path(name)).rows]))


def moodle_work(course):
    files = {f"{m.name}_{KEY[m]}_assignsubmission_file/a.txt": course.text(m) for m in (WEI, OLGA)}
    return write_zip("moodle.zip", files)


def with_status(words):
    def change(table):
        return [table[0], *([*row[:3], words, *row[4:]] for row in table[1:])]

    return changed_table(worksheet(), change)


def test_unread_statuses_are_one_item_until_accepted_or_withdrawn(grader, course):
    work = moodle_work(course)
    sheet = with_status("Submitted for grading - Extension granted until: Smarch 2027")
    marks = course.grade(work, "--gradebook", sheet)
    assert (marks.scores, kinds(marks)) == ({WEI: "?", OLGA: "?"}, ["unread_status"])
    assert course.follow(*marks.reviews).scores == {WEI: 5, OLGA: 5}
    assert Path("hw/results/moodle-worksheet.csv").exists()
    grader("withdraw", "hw", sheet)
    assert not Path("hw/results/moodle-worksheet.csv").exists()


@pytest.mark.parametrize("settle", ["accept", "worksheet"])
def test_a_zip_without_times_does_not_escape_a_late_penalty(course, settle):
    course.set("due = 2020-05-01 23:59:00Z", 'download_time_zone = "UTC"', "late.per_day = 0.1")
    marks = course.grade(moodle_work(course))
    assert (marks.scores, kinds(marks)) == ({WEI: "?", OLGA: "?"}, ["no_times"])
    if settle == "accept":
        assert course.follow(*marks.reviews).scores == {WEI: 5, OLGA: 5}
    else:
        assert course.grade("--gradebook", worksheet()).scores == {WEI: 0, OLGA: 0}


@pytest.mark.parametrize(
    "rules", [("due = 2099-05-01 12:00:00Z", "late.per_day = 0.1"), ("due = 2020-05-01 12:00:00Z",)]
)
def test_a_zip_without_times_is_not_held_where_no_penalty_could_be_due(course, rules):
    course.set(*rules)
    assert course.grade(moodle_work(course)).scores == {WEI: 5, OLGA: 5}


@pytest.mark.parametrize(
    "headers", [("From", "Due date", "Cut-off"), ("Début", "Remise", "Limite")]
)
def test_a_moodle_override_is_an_extension(course, headers):
    def change(table):
        def due(row):
            return f"{'1 May 2099' if WEI.email in row else '1 May 2020'}, 11:59 PM"

        dated = ([*row[:4], "", due(row), "", *row[4:]] for row in table[1:])
        return [[*table[0][:4], *headers, *table[0][4:]], *dated]

    course.set("due = 2020-05-01 23:59:00Z", 'download_time_zone = "UTC"', "late.per_day = 0.1")
    work = moodle_work(course)
    marks = course.grade(work, "--gradebook", changed_table(worksheet(), change))
    assert marks.scores == {WEI: 5, OLGA: 0}


def statuses():
    return {row[0]: (row[4], row[5]) for row in read_rows("grades.csv")[1:]}


def listing(name, members):
    """The roster or gradebook with only these students."""
    others = {member.login for member in CLASS if member not in members}
    return changed_table(name, lambda table: [row for row in table if others.isdisjoint(row)])


def test_a_student_whom_a_new_gradebook_lacks_has_dropped(grader, course):
    table = course.table(course.row(WEI), course.row(NOOR, r="0.013"))
    book = listing(canvas_gradebook(), CLASS[:-1])
    options = ("--gradebook", book, "--column", "Lines", "--missing", "zero")
    said = grader("grade", "hw", table, *options).output
    assert statuses()[NOOR.login][0] == "dropped"
    assert "Mean score: 5.00" in said
    assert "by hand" not in said
    course.set(f"students.{NOOR.login}.dropped = false")
    course.grade()
    assert statuses()[NOOR.login][0] == "graded"


def test_a_gradebook_of_one_section_drops_nobody(course):
    book = listing(canvas_gradebook(), (INES, TAN1, WEI))
    course.grade("--gradebook", book, "--column", "Lines")
    assert "dropped" not in str(statuses())


def test_a_new_roster_drops_a_student_and_another_brings_them_back(grader, course):
    everyone = Path("roster.csv").read_bytes()
    grader("generate", "study-hours", "--roster", listing("roster.csv", CLASS[:-1]), "--out", "hw")
    course.grade("--missing", "zero")
    assert statuses()[NOOR.login] == ("dropped", "")
    assert statuses()[WEI.login] == ("no_submission", "0")
    Path("roster.csv").write_bytes(everyone)
    grader("generate", "study-hours", "--roster", "roster.csv", "--out", "hw")
    assert "dropped" not in str(course.grade().students)


def test_a_result_that_is_open_elsewhere_stops_the_run_before_it_writes(course, monkeypatch):
    course.grade(course.table(course.row(WEI)))
    replace = Path.replace

    def as_on_windows(self, target):
        if Path(target).name == "grades.csv":
            raise PermissionError(13, "Access is denied")
        return replace(self, target)

    monkeypatch.setattr(Path, "replace", as_on_windows)
    said = course.refusal(course.table(course.row(OLGA), name="more.csv"))
    assert "grades.csv" in said
    assert "Close it" in said


def test_a_run_waits_for_the_one_that_is_writing(course):
    table, before = Path(course.table(course.row(WEI))), snapshot()
    second = threading.Thread(target=grade, args=(Path("hw"), [table]))
    with sole_writer(Path("hw")), sole_writer(Path("hw")):
        second.start()
        second.join(0.5)
        assert snapshot() == before
    second.join()
    assert statuses()[WEI.login] == ("graded", "5")
