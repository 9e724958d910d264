"""What an LMS's own files say of students, columns and comments is heeded."""

import re
from datetime import datetime
from pathlib import Path

import pytest
from xlsxwriter import Workbook

from grader.files.tables import parse_table
from grader.lms.comments import merged_comment
from grader.lms.moodle.status import WorksheetStatus, read_statuses
from grader.lms.roster import read_roster
from grader.lms.systems import as_gradebook
from grader.lms.times import in_lettered_zone, read_time, zone_letters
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
    write_table,
    write_zip,
)
from tests.lms.test_round_trips import (
    HANDED_IN,
    KEY,
    WRONG,
    canvas_gradebook,
    canvas_zip,
    moodle_zip,
    uploaded,
    worksheet,
)

EXTENDED = datetime(2027, 3, 4, 23, 59)
STATUS, GRADE, COMMENT = 3, 4, 10


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("Submitted for grading - Not marked -  - ", {}),
        ("Remis pour évaluation - En retard de 2 heures -  - ", {"late": True}),
        ("評定のために提出済み - 2 日 遅く提出 -  - ", {"late": True}),
        ("Brouillon (non remis) -  - ", {"draft": True}),
        ("Juodraštis (nepateiktas)", {"draft": True}),
        ("Reopened -  - ", {"unread": "Reopened"}),
        (
            "Submitted for grading - Extension granted until: Thursday, 4 March 2027, 11:59 PM - ",
            {"extension": EXTENDED},
        ),
        (
            "Zur Bewertung abgegeben - 3 Stunden zu spät - Verlängert bis 4. März 2027, 23:59",
            {"late": True, "extension": EXTENDED},
        ),
        ("Submitted for grading - Until: 2027", {"unread": "Submitted for grading - Until: 2027"}),
    ],
)
def test_a_moodle_status(cell, expected):
    assert read_statuses([cell], [True]) == [WorksheetStatus(True, **expected)]


def test_in_an_unknown_language_even_the_usual_status_is_doubt():
    cells = ["Avattu uudelleen"] * 3 + ["Lähetetty", "Luonnos (ei lähetetty)", "Ei - 2 päivää"]
    *unknown, draft, nothing = read_statuses(cells, [True] * 5 + [False])
    assert [each.unread for each in unknown] == cells[:4]
    assert (draft.draft, nothing) == (True, WorksheetStatus())


def grade_export(header, comments=None):
    """With `comments`, the item and the course's total each have a column of feedback."""
    rows = [header.split("|")]
    for m in CLASS:
        marks = ["-", "-"] if comments is None else ["-", comments.get(m, ""), "-", ""]
        rows.append([m.first, m.last, m.number, "", m.email, *marks, 1803891600])
    return write_table("grades.csv", rows)


@pytest.mark.parametrize(
    "people",
    [
        "Voornaam|Achternaam|Nummer (ID)|Instituut|E-mailadres",
        "Имя|Фамилия|Индивидуальный номер|Учреждение (организация)|Адрес электронной почты",
        "Nom|Cognoms|Número ID|Institució|Adreça electrònica",
    ],
)
def test_a_moodle_export_is_read_whatever_its_first_columns_are_called(grader, people):
    export = grade_export(f"{people}|Test: Lines (Real)|Total (Real)|Download")
    book = as_gradebook(parse_table(Path(export).read_bytes(), "grades.csv"))
    assert [column.title for column in book.columns] == ["Lines"]
    found = [(row.account.person.id, row.account.person.name) for row in book.rows]
    assert found == [(m.email, m.name) for m in CLASS]


@pytest.mark.parametrize("commented", [[WEI], CLASS])
def test_short_feedback_in_a_translated_export_is_kept(grader, commented):
    course = Course(grader)
    header = (
        "Vorname|Nachname|ID-Nummer|Institution|E-Mail-Adresse|Aufgabe: Lines (Punkte)|"
        "Aufgabe: Lines (Rückmeldung)|Kurs gesamt (Punkte)|Kurs gesamt (Rückmeldung)|Geladen"
    )
    export = grade_export(header, dict.fromkeys(commented, "Sehr gut"))
    course.grade(course.table(course.row(WEI, WEI.email)), "--gradebook", export, "--points", 10)
    comment = read_rows("moodle-gradebook.csv")[1][2]
    assert comment.startswith("<p>Sehr gut</p><p>Your score: 10 out of 10")


def test_feedback_that_an_export_does_not_show_is_not_replaced(grader):
    course = Course(grader)
    people = "First name|Last name|ID number|Institution|Email address"
    export = grade_export(f"{people}|Lines (Real)|Course total (Real)|Last downloaded")
    work = course.table(course.row(WEI, WEI.email))
    assert "Include feedback" in course.grade(work, "--gradebook", export, "--points", 10).said
    assert read_rows("moodle-gradebook.csv")[1] == [WEI.email, "10"]


@pytest.mark.parametrize("blind", [False, True])
def test_extensions_count_and_an_unread_status_is_doubt(grader, blind):
    course = Course(grader)
    course.set("due = 2020-02-28 12:00:00", 'time_zone = "UTC"', 'download_time_zone = "UTC"')
    course.set("late.per_day = 0.1", "late.most = 0.2")
    extended = "Submitted for grading - Extension granted until: Thursday, 4 March 2027, 11:59 PM"
    changed = {(INES, STATUS): extended, (OLGA, STATUS): "Reopened"}
    marks = course.grade(moodle_zip(course, blind=blind), worksheet(blind=blind, changed=changed))
    assert marks.scores == {INES: 5, TAN1: 4, TAN2: 3, WEI: 4, OLGA: "?"}
    assert "Reopened" in marks.reviews[0]["reason"]
    assert course.follow(marks.reviews[0]).scores == marks.scores | {OLGA: 4}


def test_a_forms_zone_letters_settle_lateness(grader):
    course = Course(grader)
    course.set("due = 2020-12-04 23:59:00", 'time_zone = "America/Chicago"', "late.per_day = 0.1")
    rows = [
        course.row(INES, "2020/12/04 11:58:00 PM CST", INES.email),
        course.row(WEI, "2020/12/05 12:01:00 AM CST", WEI.email),
        course.row(OLGA, "2020/12/05 12:01:00 AM IST", OLGA.email),
    ]
    marks = course.grade(course.table(*rows, who=("Timestamp", "Username")))
    assert marks.scores == {INES: 5, WEI: 4.5, OLGA: "?"}


def test_a_teachers_lines_stay_wherever_they_are(grader):
    course = Course(grader, worksheet())
    course.set("weights = { r = 2 }")
    course.grade(moodle_zip(course), worksheet())
    _, _, _, _, mark, *_, comment = read_rows("moodle-worksheet.csv")[3]
    lines = re.findall("<p>(.*?)</p>", comment)
    edited = ["Hello.", *lines[:3], "1. Neat work.", *lines[3:-1], f"{lines[-1]} See me."]
    course.set('feedback = "verdict"')
    changed = {(TAN2, GRADE): mark, (TAN2, COMMENT): "   ".join(edited)}
    course.grade(worksheet(changed=changed))
    again = re.findall("<p>(.*?)</p>", read_rows("moodle-worksheet.csv")[3][-1])
    assert [again[0], *again[-2:]] == ["Hello.", "1. Neat work.", "See me."]
    assert len(again) == len(lines) + 3


def test_a_comment_of_which_there_is_no_record_is_known_by_its_shape():
    old = "Good.   Your score: 1 out of 2   1. Slope: 3 — Correct.   Why x < 5?   "
    merged = merged_comment(old, ["new"], [], ["Your score:", "1. Slope:"])
    assert merged == "<p>Good.</p><p>new</p><p>Why x &lt; 5?</p>"


@pytest.mark.parametrize("blind", [False, True])
def test_another_assignments_worksheet_is_refused(grader, blind):
    course = Course(grader)
    other = worksheet(blind=blind, changed={(m, 0): f"Participant 9{KEY[m]}" for m in CLASS})
    assert "different assignments" in course.refusal(moodle_zip(course, blind=blind), other)


def test_a_fresh_worksheet_is_not_called_stale(grader):
    course = Course(grader, worksheet())
    course.grade(moodle_zip(course), worksheet())
    marks = {(m, GRADE): f"{1.4 * score:.2f}" for m, score in HANDED_IN.items()}
    assert "fresh worksheet" not in course.grade(worksheet(changed=marks)).said


@pytest.mark.parametrize(
    "item", ["Aufgabe: {} (Punkte)", "Tarea:{} (Real)", "Devoir {} (Brut)", "Devoir\xa0{} (Brut)"]
)
def test_a_moodle_item_is_found_by_its_title_in_any_language(grader, item):
    course = Course(grader)
    items = [item.format(title) for title in ("HW 1", "HW 1 resit", "HW 10", "HW 3 paper")]
    row = [WEI.first, WEI.last, WEI.email, *"----", 1803891600]
    write_table("grades.csv", [["Nombre", "Apellido", "Correo", *items, "Descarga"], row])
    table = course.table(course.row(WEI))
    for wanted, header in (("HW 1", items[0]), ("hw 3", items[3])):
        course.grade(table, "grades.csv", "--column", wanted, "--points", 10)
        assert read_rows("moodle-gradebook.csv")[0][1] == header
    assert "no one column" in course.refusal("grades.csv", "--column", "HW")


def test_canvas_quiz_uploads_and_excusals(grader):
    course = Course(grader, canvas_gradebook({NOOR: "EX"}))
    write_zip("quiz.zip", {"tan_kim73_question_71_9001_a.txt": course.text(TAN2)})
    options = "--column", "Lines", "--missing", "zero", "--overwrite"
    assert course.grade("quiz.zip", "gradebook.csv", *options).scores == {TAN2: 5}
    assert uploaded()[TAN2.login] == "20"
    assert NOOR.login not in uploaded()
    scores = uploaded("grades.csv", 0, 5)
    assert (scores[NOOR.login], scores[WEI.login]) == ("", "0")
    assert not Path("hw/results/canvas-feedback.zip").exists()


def test_canvas_takes_no_marks_while_anonymous(grader):
    course = Course(grader, canvas_gradebook(dict.fromkeys(CLASS, "N/A")))
    marks = course.grade(canvas_zip(course), "gradebook.csv", "--column", "Lines", "--overwrite")
    assert "anonymous" in marks.said
    assert not Path("hw/results/canvas-gradebook.csv").exists()


def gradebook(text):
    return as_gradebook(parse_table(text.encode(), "g"))


def test_a_canvas_title_like_a_total_is_changed():
    book = gradebook("Student,ID,Section,Final Score (5)\nPoints Possible,,,10\nKim,1,A,")
    assert b"Final-Score (5)" in book.upload_file(book.columns[0], []).content


@pytest.mark.parametrize(
    ("details", "points", "refused"),
    [
        ("Total Pts: 10 Score", 10, False),
        ("Total Pts: 10", 10, False),
        ("Total Pts: 10 Campus Scale", None, True),
        ("Totalt: 10 Poäng", None, False),
    ],
)
def test_blackboard_columns_and_resubmissions(details, points, refused):
    book = gradebook(f"L,F,Username,Id,HW [{details}] |4\nTan,Kim,k,1,Needs Grading(6.00)")
    (column,), (row,) = book.columns, book.rows
    assert (column.points, bool(column.obstacle)) == (points, refused)
    assert (book.existing_mark(row, column), book.shows_work(row, column)) == ("6.00", True)


def test_brightspace_ids_before_names_and_an_export_without_points(grader):
    course = Course(grader)
    files = {
        "1-6 - ktan1 Kim Tan - Mar 1, 2027 105 PM/a.txt": course.text(TAN1),
        "2-6 - 004503 - Kim Tan- 1 March, 2027 924 AM - a.txt": course.text(TAN2),
        f"3-6 - i_mora_Inés_{INES.last}_Mar 1, 2027 105 PM/a.txt": course.text(INES),
    }
    assert course.grade(write_zip("a.zip", files)).scores == {INES: 5, TAN1: 5, TAN2: 5}
    rows = [["Username", "HW Scheme Symbol", "End-of-Line Indicator"], ["#ktan1", "90 %", "#"]]
    assert "Points grade" in course.refusal(write_table("export.csv", rows))


@pytest.mark.parametrize(
    ("letters", "home", "offset"),
    [
        ("EST", None, "-05:00"),
        ("CST", "America/Chicago", "-06:00"),
        ("CST", "Europe/London", ""),
        ("IST", None, ""),
    ],
)
def test_zone_letters_count_only_where_they_name_one_zone(letters, home, offset):
    text = f"2027/01/05 3:04:05 PM {letters}"
    time = in_lettered_zone(read_time(text), zone_letters(text), [home])
    assert time.isoformat() == f"2027-01-05T15:04:05{offset}"


def write_workbook(name, tabs):
    with Workbook(name) as book:
        for title, rows in tabs.items():
            sheet = book.add_worksheet(title)
            for down, row in enumerate(rows):
                for across, cell in enumerate(row):
                    if cell == "#DIV/0!":
                        sheet.write_formula(down, across, "=1/0", None, cell)
                    else:
                        sheet.write(down, across, cell)
            if title == "Hidden":
                sheet.hide()
    return name


def test_every_visible_tab_of_responses_is_read_and_errors_are_not_blanks(grader):
    course, header = Course(grader), ["student", *STAGES]
    tabs = {
        "Read me": [["Type each section on its own tab."]],
        "A": [header, course.row(INES), course.row(TAN1), course.row(WEI, slope="#DIV/0!")],
        "B": [header, course.row(TAN2, **WRONG), course.row(TAN1, **WRONG)],
        "Hidden": [header, course.row(OLGA)],
    }
    marks = course.grade(write_workbook("tabs.xlsx", tabs))
    assert marks.scores == {INES: 5, TAN1: "?", TAN2: 4, WEI: "?"}
    assert course.grade("tabs.xlsx").scores == marks.scores


def test_a_roster_with_a_tab_for_each_section(tmp_path):
    tabs = {
        "Cover": [["Statistics"]],
        "A": [["id", "name"], ["a1", "Kim"]],
        "B": [["name", "id"], ["Noor", "b1"]],
        "Tutors": [["email"], ["t@x.org"]],
    }
    people = read_roster(write_workbook(tmp_path / "roster.xlsx", tabs))
    assert [person.id for person in people] == ["a1", "b1"]
