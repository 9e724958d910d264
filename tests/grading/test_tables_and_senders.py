"""Work is not dated, credited or passed over on the word of the wrong file, column or sender."""

import shutil
from pathlib import Path

import pytest
from xlsxwriter import Workbook

from grader.files.tables import read_table
from grader.lms import paper
from tests.courses import (
    CLASS,
    INES,
    NOOR,
    OLGA,
    STAGES,
    WEI,
    Course,
    read_rows,
    write_files,
    write_table,
    write_zip,
)
from tests.lms.test_round_trips import KEY, WRONG, canvas_gradebook, worksheet

HEADER = ("student", *STAGES)
PENALTY = (
    'time_zone = "UTC"',
    'download_time_zone = "UTC"',
    "due = 2020-03-01 12:00:00",
    "late.per_day = 0.1",
)
SUBMITTED_AT = 7


@pytest.fixture
def course(grader):
    return Course(grader)


def kinds(marks):
    return [review["kind"] for review in marks.reviews]


def workbook(*tabs):
    with Workbook("r.xlsx") as book:
        for rows in tabs:
            sheet = book.add_worksheet()
            for at, row in enumerate(rows):
                sheet.write_row(at, 0, row)
    return "r.xlsx"


def from_moodle(course, **changed):
    return {f"{OLGA.name}_{KEY[OLGA]}_assignsubmission_file/a.txt": course.text(OLGA, **changed)}


def listed_at(day):
    return worksheet(changed={(OLGA, SUBMITTED_AT): f"{day} March 2020, 11:00 AM"})


def test_an_old_worksheet_does_not_date_new_work(course):
    course.set(*PENALTY, 'feedback = "hint"')
    first = write_zip("m.zip", from_moodle(course, **WRONG))
    assert course.grade(first, listed_at(1)).scores == {OLGA: 4}
    second = write_zip("m.zip", from_moodle(course), (2027, 3, 2, 0, 0, 0))
    assert kinds(course.grade(second)) == kinds(course.grade(listed_at(1))) == ["no_times"]
    assert course.grade(listed_at(2)).scores == {OLGA: 4.5}


def test_a_worksheet_from_before_any_zip_dates_no_later_one(course):
    course.set(*PENALTY, 'feedback = "hint"')
    course.grade(listed_at(1))
    files = from_moodle(course, **WRONG)
    assert course.grade(write_zip("m.zip", files), listed_at(2)).scores == {OLGA: 3.5}
    assert course.grade(write_files("unpacked", files)).scores == {OLGA: 3.5}
    second = write_zip("m.zip", from_moodle(course), (2027, 3, 2, 0, 0, 0))
    assert kinds(course.grade(second)) == ["no_times"]


def test_a_fresh_worksheet_may_come_before_its_zip(course):
    course.set(*PENALTY, 'feedback = "hint"')
    course.grade(write_zip("m.zip", from_moodle(course, **WRONG)), listed_at(1))
    course.grade(listed_at(2))
    second = write_zip("m.zip", from_moodle(course), (2027, 3, 2, 0, 0, 0))
    assert course.grade(second).scores == {OLGA: 4.5}


@pytest.mark.parametrize("unpacked", [False, True])
def test_a_resubmission_after_the_solution_waits(course, unpacked):
    def download(files, day):
        shutil.rmtree("in", ignore_errors=True)
        time = (2027, 3, day, 0, 0, 0)
        return write_files("in", files) if unpacked else write_zip("m.zip", files, time)

    course.grade(download(from_moodle(course, **WRONG), 1), listed_at(1))
    assert kinds(course.grade(download(from_moodle(course), 2))) == ["after_answers"]


def test_a_second_worksheet_from_another_assignment_is_refused(course):
    course.grade(course.table(course.row(WEI)), worksheet())
    worksheet(changed={(m, 0): f"Participant {KEY[m] + 100}" for m in CLASS})
    said = course.refusal("worksheet.csv")
    course.run("withdraw", "hw", said.split()[-1].strip("`"))
    assert course.grade("worksheet.csv").scores == {WEI: 5}


@pytest.mark.parametrize("header", ["Tijdstempel", "Recorded Date"])
def test_a_forms_times_are_found_under_any_header(course, header):
    course.set(*PENALTY)
    row = course.row(WEI, "2020-03-03 10:00:00", WEI.login)
    assert course.grade(course.table(row, who=(header, "student"))).scores == {WEI: 4}


@pytest.mark.parametrize(
    ("header", "time"),
    [("Timestamp", "2020-03-03"), ("Timestamp", "########"), ("Seen", "2020-03-03 10:00")],
)
def test_a_time_that_cannot_be_read_is_not_on_time(course, header, time):
    course.set(*PENALTY)
    rows = course.row(WEI, WEI.login, time), course.row(OLGA, OLGA.login, "")
    marks = course.grade(course.table(*rows, who=("student", header)))
    assert (marks.scores, kinds(marks)) == ({WEI: "?", OLGA: "?"}, ["no_times"])
    assert course.follow(*marks.reviews).scores == {WEI: 5, OLGA: 5}


@pytest.mark.parametrize("loose", [False, True])
def test_work_with_no_time_is_not_on_time_until_the_instructor_says(course, loose):
    def given(*members):
        if loose:
            return write_files("in", {f"{m.login}.txt": course.text(m) for m in members})
        return course.table(*map(course.row, members))

    course.set(*PENALTY, "students.osorok.days_late = 2")
    marks = course.grade(given(WEI, OLGA))
    assert (marks.scores, kinds(marks)) == ({WEI: "?", OLGA: 4}, ["no_times"])
    assert course.follow(*marks.reviews).scores == {WEI: 5, OLGA: 4}
    assert course.grade(given(WEI, OLGA, NOOR)).scores == {WEI: 5, OLGA: 4, NOOR: "?"}


def test_paper_is_on_time_unless_the_instructor_who_collected_it_says(course):
    course.set(*PENALTY, "students.osorok.days_late = 2")
    rows = (course.row(m, m.login, m.name, m.section, course.code(m)) for m in (WEI, OLGA))
    marks = course.grade(workbook([(*paper.HEADER, *STAGES), *rows]))
    assert (marks.scores, marks.reviews) == ({WEI: 5, OLGA: 4}, [])
    assert "have no late penalty: 1" in marks.said


def test_accepting_marks_does_not_waive_a_penalty(course):
    course.set(*PENALTY)
    marks = course.grade(course.table(course.row(WEI, slope="lots")))
    assert kinds(marks) == ["no_times", "unreadable_answer"]
    assert kinds(course.follow(marks.reviews[1], 1)) == ["no_times"]


FORMS = ("ID", "Start time", "Completion time", "Email", "Name", "Last modified time")


def in_forms(course, member, edited="", **changed):
    who = "1", "2020-03-01 10:00:00", "2020-03-01 10:05:00", member.email, member.name, edited
    return course.row(member, *who, **changed)


@pytest.mark.parametrize("header", [FORMS[-1], "Zeitpunkt der letzten Änderung"])
def test_a_response_that_was_edited_goes_by_that_time(course, header):
    course.set(*PENALTY)
    rows = in_forms(course, WEI, "2020-03-03 10:00:00"), in_forms(course, OLGA)
    assert course.grade(course.table(*rows, who=(*FORMS[:-1], header))).scores == {WEI: 4, OLGA: 5}


@pytest.mark.parametrize("second", ["slope2", "Slope 2", "slope.1"])
def test_a_header_with_a_counter_is_that_question_again(course, second):
    rows = [
        [*in_forms(course, WEI, slope="77"), course.answers(WEI)["slope"]],
        [*in_forms(course, OLGA, slope=""), course.answers(OLGA)["slope"]],
    ]
    marks = course.grade(write_table("r.csv", [(*FORMS, *STAGES, second), *rows]))
    assert (marks.scores, kinds(marks)) == ({WEI: "?", OLGA: 5}, ["missing_column"])


def test_an_anonymous_forms_own_question_called_id_is_read(course):
    row = [*in_forms(course, WEI), WEI.number]
    row[3:5] = "anonymous", ""
    assert course.grade(write_table("r.csv", [(*FORMS, *STAGES, "ID2"), row])).scores == {WEI: 5}


@pytest.mark.parametrize("lost", STAGES[:-1])
def test_a_row_that_has_lost_a_cell_is_not_marked_as_it_stands(course, lost):
    short = [cell for cell in course.row(WEI, **{lost: None}) if cell]
    marks = course.grade(course.table(short, course.row(OLGA)))
    assert (marks.scores, kinds(marks)) == ({WEI: "?", OLGA: 5}, ["shifted_row"])
    course.run("settle", "hw", "shifted_row", "answer")
    assert course.grade().scores == {WEI: 4, OLGA: 5}


def test_a_row_may_leave_off_its_last_blanks(course):
    rows = (
        course.row(WEI)[:-1],
        course.row(OLGA, mean_y="777")[:-2],
        [*course.row(NOOR, **WRONG), ""],
    )
    assert course.grade(course.table(*rows)).scores == {WEI: 4, OLGA: 2, NOOR: 4}


def test_a_typist_who_skips_a_question_is_asked(course):
    skipped = [*(cell for cell in course.row(WEI, r=None) if cell), ""]
    marks = course.grade(workbook([HEADER, skipped]))
    assert kinds(marks) == ["shifted_row"]
    assert course.follow(*marks.reviews).scores == {WEI: 4}


def test_a_decimal_comma_that_pushes_a_blank_off_the_row_is_asked_about(course):
    row = course.row(WEI, r=course.answers(WEI)["r"].replace(".", ","), intercept="")
    Path("r.csv").write_text(f"{','.join(HEADER)}\n{','.join(row)}\n", encoding="utf-8")
    marks = course.grade("r.csv")
    assert kinds(marks) == ["shifted_row"]
    assert course.follow(*marks.reviews).scores == {WEI: 4}


def test_an_unfinished_quiz_attempt_is_a_draft(course):
    time = "2 January 2027  10:24 AM"
    rows = course.row(WEI, WEI.email, time, time), course.row(WEI, WEI.email, time, "-", **WRONG)
    marks = course.grade(course.table(*rows, who=("Email address", "Started", "Completed")))
    assert kinds(marks) == ["draft"]
    assert course.follow(*marks.reviews, 1).scores == {WEI: 5}


def test_pasted_downloads_keep_their_own_headers(course):
    rows = [HEADER, course.row(WEI), HEADER[::-1], course.row(OLGA)[::-1], HEADER, course.row(NOOR)]
    assert course.grade(write_table("r.csv", rows)).scores == {WEI: 5, OLGA: 5, NOOR: 5}


def test_a_question_that_has_moved_to_a_new_column_is_no_blank(course):
    moved = [*course.row(OLGA, intercept=""), course.answers(OLGA)["intercept"]]
    marks = course.grade(write_table("r.csv", [(*HEADER, "Untitled"), course.row(WEI), moved]))
    assert (marks.scores, kinds(marks)) == ({WEI: 5, OLGA: "?"}, ["missing_column"])


@pytest.mark.parametrize("above", [[], [("Learner", *STAGES)]])
def test_a_tab_of_work_is_never_passed_over(course, above):
    first, second = [HEADER, course.row(WEI)], [*above, course.row(OLGA)]
    assert OLGA.login in course.refusal(workbook(first, second))
    assert course.grade(workbook(first, [*above, course.row(WEI)])).scores == {WEI: 5}


def test_a_gradebooks_tab_does_not_hide_the_answers(course):
    gradebook = [row.cells for row in read_table(Path(canvas_gradebook())).rows]
    book = workbook([HEADER, course.row(WEI)], gradebook)
    assert course.grade(book, "--column", "Lines").scores == {WEI: 5}


@pytest.mark.parametrize(
    "name",
    [
        "strangerjo_99_1_a.txt",
        "Jo Stranger_99_assignsubmission_file/a.txt",
        "99-22 - Jo Stranger - Jan 12, 2027 1035 PM/a.txt",
    ],
)
def test_a_strangers_work_on_a_borrowed_sheet_is_not_its_owners(course, name):
    marks = course.grade(write_zip("s.zip", {name: course.text(INES, code=True)}))
    assert (marks.scores, kinds(marks)) == ({INES: "?"}, ["unmatched"])


def test_an_id_typed_from_an_unknown_address_replaces_nobodys_work(course):
    own = course.row(WEI, WEI.email, WEI.number)
    other = course.row(WEI, "jo@example.org", WEI.number, **WRONG)
    private = course.row(OLGA, "olga@example.org", OLGA.number)
    marks = course.grade(course.table(own, other, private, who=("Email", "Student ID")))
    assert (marks.scores, kinds(marks)) == ({WEI: "?", OLGA: 5}, ["unmatched"])


def test_no_zero_in_any_file_where_the_lms_shows_work_that_we_lack(course):
    course.grade(write_zip("m.zip", from_moodle(course)), worksheet(), "--missing", "zero")
    scores = {row[0]: row[5] for row in read_rows("grades.csv")}
    assert [scores[each.login] for each in (OLGA, WEI, NOOR)] == ["5", "", "0"]


@pytest.mark.parametrize("name", ["grades.csv", "grades.xlsx"])
def test_our_own_marks_are_not_taken_for_answers(course, name):
    course.grade(course.table(course.row(WEI)))
    copy = write_files("in", {name: Path("hw/results", name).read_bytes()})
    assert "holds marks" in course.refusal(f"in/{name}")
    marks = course.grade(copy)
    assert (marks.scores, marks.reviews) == ({WEI: 5}, [])


def test_a_table_with_no_answers_says_so(course):
    assert "no row with answers" in course.grade(course.table()).said


def test_nobody_gets_a_zero_while_some_work_could_be_anyones(course):
    def noors_score():
        return next(row[5] for row in read_rows("grades.csv") if row[0] == NOOR.login)

    course.grade(write_zip("s.zip", {"strangerjo_99_1_a.txt": "slope = 1"}), "--missing", "zero")
    assert noors_score() == "0"
    marks = course.grade(write_files("in", {"IMG_1.jpg": b"\xff\xd8\xff"}), "--missing", "zero")
    assert noors_score() == ""
    course.run("settle", "hw", marks.reviews[-1]["id"], "ignore")
    assert noors_score() == "0"


def test_answers_that_came_in_parts_are_not_lost(course):
    first = course.row(WEI, r="", slope="", intercept="")
    second = course.row(WEI, mean_x="", mean_y="")
    again = course.row(OLGA, mean_y=""), course.row(OLGA, mean_x="")
    marks = course.grade(course.table(first, second, *again))
    assert (marks.scores, kinds(marks)) == ({WEI: "?", OLGA: 4}, ["in_parts"])
    assert course.follow(*marks.reviews).scores == {WEI: 5, OLGA: 4}


def test_parts_hide_no_whole_attempt_that_scored_more(course):
    parts = course.row(WEI)[:2], course.row(WEI, mean_x="")[:3]
    marks = course.grade(course.table(course.row(WEI), *parts))
    assert kinds(marks) == ["in_parts", "other_attempt"]
    assert "row 3" in marks.reviews[0]["reason"]
    course.run("settle", "hw", "other_attempt", "count")
    assert course.grade().scores == {WEI: 5}


def test_a_part_that_has_yet_to_be_read_is_not_lost(course):
    marks = course.grade(course.table([WEI.login, "about nine"], course.row(WEI, mean_x="")))
    assert kinds(marks) == ["in_parts"]
    assert kinds(course.follow(*marks.reviews)) == ["unreadable_answer"]


def test_a_photo_is_no_part_of_earlier_work(course):
    course.set('feedback = "hint"')
    course.grade(write_files("first", {"wzhao.txt": course.text(WEI)}))
    marks = course.grade(write_files("second", {"wzhao.jpg": b"\xff\xd8\xff"}))
    assert kinds(marks) == ["no_answers", "other_attempt"]


@pytest.mark.parametrize(
    ("header", "later", "earlier"), [("Attempt", 10, 9), ("Date", "13/03/2020", "28/02/2020")]
)
def test_a_table_with_the_newest_row_first_is_put_in_order(course, header, later, earlier):
    rows = course.row(WEI, WEI.login, later), course.row(WEI, WEI.login, earlier, **WRONG)
    assert course.grade(course.table(*rows, who=("student", header))).scores == {WEI: 5}


def test_a_worksheets_drafts_are_not_passed_over_for_another_gradebook(course):
    drafts = worksheet(changed={(OLGA, 3): "Draft (not submitted)"})
    work = write_zip("m.zip", from_moodle(course)), drafts
    other = "--gradebook", canvas_gradebook(), "--column", "Lines"
    assert "without --gradebook" in course.refusal(*work, *other)
    course.grade(*work)
    assert kinds(course.grade(*work, *other)) == ["draft"]


def test_no_column_is_made_beside_one_whose_header_has_been_changed(course):
    book = Path(canvas_gradebook())
    book.write_bytes(book.read_bytes().replace(b" (800)", b"").replace(b"(801)", b"[801]"))
    assert "Lines [801]" in course.refusal(course.table(course.row(WEI)), book, "--column", "Lines")
