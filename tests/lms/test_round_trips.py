"""Each LMS's own files in, and files that it accepts out."""

from pathlib import Path

import pytest

from grader.files.spreadsheets import xlsx_bytes
from grader.files.tables import read_table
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
    read_zip,
    snapshot,
    write_files,
    write_table,
    write_zip,
)

WRONG = {"intercept": "-777.7"}
HANDED_IN = {INES: 5, TAN1: 5, TAN2: 4, WEI: 5, OLGA: 5}
KEY = {member: 71 + at for at, member in enumerate(CLASS)}


def canvas_gradebook(cells=None, separator=",", points="20.00"):
    who = ["Student", "ID", "SIS User ID", "SIS Login ID", "Section"]
    rows = [
        [*who, "Essay (800)", "Lines (801)", "Current Score"],
        [*[""] * 6, "Manual Posting", ""],
        ["    Points Possible", *[""] * 4, "50", points, "(read only)"],
    ]
    for m in CLASS:
        cell = (cells or {}).get(m, "")
        rows.append([f"{m.last}, {m.first}", KEY[m], m.number, m.login, m.section, 41, cell, 82])
    rows.append(["Student, Test", 99, "", "9ab3f0", "A", "", "", ""])
    return write_table("gradebook.csv", rows, separator)


def canvas_zip(course):
    typed = course.text(WEI, between="<br>")
    page = f"<html><title>HW 3: 伟 赵</title><body><h1>HW 3: 伟 赵</h1><div>{typed}</div></body>"
    files = {
        "moradávilainés_71_9001_answers.txt": course.text(INES),
        "tankim_72_9002_my_answers-1.csv": course.text(TAN1).replace(" = ", ","),
        "tankim_LATE_73_9003_work.html": "<p>" + course.text(TAN2, between="<p>", **WRONG),
        "赵伟_74_text.html": page,
        "сорокинаольга_75_9005_ответы.txt": course.text(OLGA).encode("utf-16"),
    }
    return write_zip("submissions.zip", files)


@pytest.fixture
def on_canvas(grader):
    return Course(grader, canvas_gradebook())


def test_canvas(on_canvas):
    arguments = canvas_zip(on_canvas), "--gradebook", "gradebook.csv"
    assert '"Essay", "Lines"' in on_canvas.refusal(*arguments)
    marks = on_canvas.grade(*arguments, "--column", "lines")
    assert (marks.scores, marks.reviews) == (HANDED_IN, [])
    lines = Path("hw/results/canvas-gradebook.csv").read_text(encoding="utf-8").splitlines()
    assert lines == [
        "Student,ID,SIS User ID,SIS Login ID,Section,Lines (801)",
        "    Points Possible,,,,,20.00",
        '"Mora-D\'Ávila, Inés",71,004501,i_mora,A,20',
        '"Tan, Kim",72,004502,ktan1,A,20',
        '"Tan, Kim",73,004503,ktan2,B,16',
        '"赵, 伟",74,004504,wzhao,A,20',
        '"Сорокина, Ольга",75,004505,osorok,B,20',
    ]
    feedback = read_zip("canvas-feedback.zip")
    assert len(feedback) == 4
    assert feedback["moradávilainés_71_9001_answers.txt"].startswith("Your score: 5 out of 5")
    assert "<html" in feedback["tankim_LATE_73_9003_work.html"]
    assert "text entry. Send these their page from feedback/: 伟 赵 (wzhao)." in marks.said
    assert marks.said.index("1. ") < marks.said.index("Grades > Import") < marks.said.index("2. ")
    before = snapshot("hw/results")
    on_canvas.grade(*arguments)
    on_canvas.grade()
    assert snapshot("hw/results") == before


def uploaded(name="canvas-gradebook.csv", key=3, score=-1):
    return {row[key]: row[score] for row in read_rows(name)[1:] if row[key]}


def test_only_marks_that_we_wrote_are_replaced(on_canvas):
    on_canvas.grade(canvas_zip(on_canvas), canvas_gradebook(), "--column", "801")
    on_canvas.set("weights = { intercept = 4 }", "lower_uploaded_marks = true")
    canvas_gradebook({INES: "EX", TAN1: "17.50", TAN2: "16.00", WEI: "N/A", NOOR: "3"})
    marks = on_canvas.grade("--gradebook", "gradebook.csv", "--missing", "zero")
    assert uploaded() == {"ktan2": "10", "osorok": "20"}
    assert "(i_mora): EX" in marks.said
    assert len(read_zip("canvas-feedback.zip")) == 2
    on_canvas.grade("--overwrite", "--missing", "zero")
    assert [*uploaded().values()] == ["20", "20", "10", "20", "20", "0"]


def test_an_upload_file_from_before_a_review_does_not_stay(on_canvas):
    good = {"tankim_72_1_a.txt": on_canvas.text(TAN1)}
    on_canvas.grade(write_zip("a.zip", good), canvas_gradebook(), "--column", "Lines (801)")
    assert uploaded() == {"ktan1": "20"}
    marks = on_canvas.grade(write_zip("a.zip", {"tankim_72_2_a.jpg": b"\xff\xd8\xff\xe0"}))
    assert marks.scores == {TAN1: "?"}
    assert "may hold an earlier mark" in marks.said
    assert not list(Path("hw/results").glob("canvas*"))


def test_canvas_with_decimal_commas_and_a_roster_of_our_own(grader):
    course = Course(grader)
    canvas_gradebook(separator=";", points="7,00")
    course.grade(canvas_zip(course), "--gradebook", "gradebook.csv", "--column", "Lines")
    written = Path("hw/results/canvas-gradebook.csv").read_text(encoding="utf-8")
    assert "Tan, Kim;73;004503;ktan2;B;5,6" in written


def test_anonymous_canvas_files_are_known_by_their_codes(on_canvas):
    files = {"LATE_anon_Qw3rt_55_a.txt": on_canvas.text(OLGA, code=True)}
    assert on_canvas.grade(write_zip("a.zip", files)).scores == {OLGA: 5}


def test_a_canvas_quiz_lists_the_newest_attempt_first(on_canvas):
    questions = [cell for n, s in enumerate(STAGES) for cell in (f"70{n}: Find the {s}.", "1.0")]
    header = ["name", "id", "sis_id", "section", "attempt", *questions, "n correct", "score"]

    def row(attempt, **changed):
        cells = [c for text in on_canvas.answers(TAN2, **changed).values() for c in (text, "0.0")]
        return ["Kim Tan", 73, "004503", "B", attempt, *cells, 0, 0]

    marks = on_canvas.grade(write_table("quiz.csv", [header, row(2, **WRONG), row(1)]))
    assert (marks.scores, marks.reviews) == ({TAN2: 4}, [])


WORKSHEETS = {
    "English": (
        "Identifier|Full name|Email address|Status|Grade|Maximum grade|Grade can be changed|"
        "Last modified (submission)|Online text|Last modified (grade)|Feedback comments",
        *("Participant ", "Submitted for grading -  - ", "No submission", "7.00", "Yes"),
        "Monday, 1 March 2027, 9:00 AM",
    ),
    "German": (
        "ID|Vollständiger Name|E-Mail-Adresse|Status|Bewertung|Bestwertung|Bewertung kann geändert "
        "werden|Zuletzt geändert (Abgabe)|Texteingabe online|Zuletzt geändert (Bewertung)|Feedback "
        "als Kommentar",
        *("Teilnehmer/in", "Zur Bewertung abgegeben", "Keine Abgabe", "7,00", "Ja"),
        "Montag, 1. März 2027, 09:00",
    ),
}


def worksheet(language="English", blind=False, changed=None):
    header, participant, sent, unsent, most, yes, time = WORKSHEETS[language]
    rows = [header.split("|")]
    for m in CLASS:
        status, when = (unsent, "-") if m == NOOR else (sent, time)
        row = [
            f"{participant}{KEY[m]}",
            m.name,
            m.email,
            status,
            "",
            most,
            yes,
            when,
            "=1",
            "-",
            "",
        ]
        rows.append([(changed or {}).get((m, at), cell) for at, cell in enumerate(row)])
    kept = [row[:1] + row[3:] for row in rows] if blind else rows
    return write_table("worksheet.csv", kept, encoding="utf-8-sig")


def moodle_zip(course, between="/", blind=False, time=(2027, 3, 1, 9, 0, 0)):
    def name(member, kind, file):
        who = "Participant" if blind else member.name.replace("'", "")
        return f"{who}_{KEY[member]}_assignsubmission_{kind}{between}{file}"

    online = f"<html><body><p>{course.text(OLGA, blind, '<br>')}</p></body></html>"
    files = {
        name(INES, "file", "answers.txt"): course.text(INES, blind),
        name(TAN1, "file", "answers.txt"): course.text(TAN1, blind),
        name(TAN2, "file", "my_2_answers.txt"): course.text(TAN2, blind, **WRONG),
        name(WEI, "file", "答案.txt"): course.text(WEI, blind),
        name(WEI, "onlinetext", "onlinetext.html"): "<html><body>see my file</body></html>",
        name(OLGA, "onlinetext", "onlinetext.html"): online.replace("-", "−"),
    }
    return write_zip("moodle.zip", files, time)


@pytest.mark.parametrize(
    ("language", "between", "blind"),
    [
        ("English", "/", False),
        ("German", "_", False),
        ("English", "_/", True),
        ("German", "/", True),
    ],
)
def test_moodle_worksheet(grader, language, between, blind):
    course = Course(grader, None if blind else worksheet(language))
    marks = course.grade(
        moodle_zip(course, between, blind), "--gradebook", worksheet(language, blind)
    )
    assert (marks.scores, marks.reviews) == (HANDED_IN, [])
    header, *rows = read_rows("moodle-worksheet.csv")
    given = WORKSHEETS[language][0].split("|")
    assert [header[0], header[-6], *header[-2:]] == [given[0], given[4], *given[-2:]]
    part = "5,6" if language == "German" else "5.6"
    expected = [
        (f"{WORKSHEETS[language][1]}{KEY[m]}", part if m == TAN2 else "7") for m in HANDED_IN
    ]
    assert [(row[0], row[-6]) for row in rows] == expected
    assert all(len(row) == len(header) and row[-2] == "-" for row in rows)
    assert rows[2][-1].startswith(
        "<p>Your score: 5.6 out of 7</p><p>On the sheet, that is 4 out of 5"
    )
    feedback = read_zip("moodle-feedback.zip")
    assert [name.split("_")[1:] for name in feedback] == [
        [str(KEY[member]), "assignsubmission", "file/feedback.html"] for member in HANDED_IN
    ]
    assert "-777.7" in list(feedback.values())[2]
    assert marks.said.index("moodle-worksheet.csv") < marks.said.index("moodle-feedback.zip")
    assert "fresh worksheet" not in marks.said
    assert "fresh worksheet" in course.grade().said


def test_moodle_comments_stay_text_and_keep_what_a_tutor_wrote(grader):
    course = Course(grader)
    typed = course.text(TAN1, slope="<img src=x> x<y")
    write_zip("a.zip", {"Kim Tan_72_assignsubmission_file/a.txt": typed})
    old = {(TAN1, 10): "Come & see me.   Your score: 1 out of 5   old"}
    marks = course.grade("a.zip", "--gradebook", worksheet(changed=old), "--missing", "zero")
    assert "not among the submissions given: Inés" in marks.said
    course.follow(marks.reviews[0], 1)
    comment = read_rows("moodle-worksheet.csv")[1][-1]
    assert comment.startswith("<p>Come &amp; see me.</p><p>Your score: ")
    assert comment.count("Your score") == 1
    assert "<" not in comment.replace("<p>", "").replace("</p>", "")


def test_a_worksheets_comment_tells_a_teachers_mark_from_a_row_that_was_skipped(grader):
    course = Course(grader)
    rows = [course.row(each, each.email, **WRONG) for each in (TAN1, TAN2, WEI)]
    course.grade(course.table(*rows), worksheet())
    course.set("weights = { intercept = 4 }", "lower_uploaded_marks = true")
    course.grade()
    changed = {}
    for member, mark, told in [(TAN1, "3.5", "3.5"), (TAN2, "5.6", "3.5"), (WEI, "5.6", "5.6")]:
        changed |= {(member, 4): mark, (member, 10): f"Your score: {told} out of 7"}
    assert "are kept" in course.grade(worksheet(changed=changed)).said
    assert uploaded("moodle-worksheet.csv", 2, 4) == {TAN1.email: "3.5", WEI.email: "3.5"}


def test_a_translated_worksheets_times_go_back_as_moodle_can_read_them(grader):
    course = Course(grader)
    graded = {(INES, 9): "Montag, 1. März 2027, 15:26", (WEI, 9): "lundi 1 mars 2027, 09:05"}
    said = course.grade(moodle_zip(course), worksheet("German", changed=graded)).said
    times = uploaded("moodle-worksheet.csv", 2, -2)
    expected = ["2027-03-01 15:26", "2027-03-01 09:05", "-"]
    assert [times[each.email] for each in (INES, WEI, OLGA)] == expected
    assert "Allow updating" not in said
    unread = {(INES, 9): "astelehena, 2027(e)ko martxoaren 1(e)an, 15:26(e)tan"}
    assert "Allow updating" in course.grade(worksheet("German", changed=unread)).said


def test_moodle_drafts_locks_and_namesakes(grader):
    course = Course(grader)
    marks = course.grade(moodle_zip(course))
    assert marks.scores == HANDED_IN | {TAN1: "?", TAN2: "?"}
    assert "--gradebook" in marks.reviews[0]["reason"]
    changed = {(INES, 3): "Draft (not submitted)", (WEI, 6): "No"}
    marks = course.grade("--gradebook", worksheet(changed=changed))
    assert marks.scores == HANDED_IN | {INES: "?"}
    assert "unlock them there: 伟 赵" in marks.said
    assert course.follow(marks.reviews[0]).scores == HANDED_IN
    assert len(read_rows("moodle-worksheet.csv")) == 5


def test_downloading_again_does_not_undo_a_late_penalty(grader):
    course = Course(grader)
    course.set('keep = "best"', "due = 2027-02-28 12:00:00", 'time_zone = "Europe/Berlin"')
    course.set("late.per_day = 0.2", 'download_time_zone = "Europe/Berlin"')
    late = {member: score - 1 for member, score in HANDED_IN.items()}
    assert course.grade(moodle_zip(course), worksheet("German")).scores == late
    assert course.grade(moodle_zip(course, time=(2027, 3, 9, 9, 0, 0))).scores == late


@pytest.mark.parametrize(
    "header",
    [
        "First name|Last name|ID number|Email address|Assignment: Lines (Real)|Course total (Real)|"
        "Last downloaded from this course",
        "Vorname|Nachname|ID-Nummer|E-Mail-Adresse|Aufgabe: Lines (Punkte)|Kurs gesamt (Punkte)|"
        "Zuletzt aus diesem Kurs geladen",
    ],
)
def test_moodle_gradebook(grader, header):
    rows = [[m.first, m.last, m.number, m.email, "-", "-", 1803891600] for m in CLASS]
    course = Course(grader, write_table("grades.csv", [header.split("|"), *rows]))
    course.table(course.row(TAN2, "4503", **WRONG), course.row(WEI, WEI.email.upper()))
    assert "--points" in course.grade("responses.csv", "--gradebook", "grades.csv").said
    assert uploaded("moodle-gradebook.csv", 0, 1) == {TAN2.email: "80", WEI.email: "100"}
    course.grade("--points", 10)
    assert uploaded("moodle-gradebook.csv", 0, 1) == {TAN2.email: "8", WEI.email: "10"}
    assert read_rows("moodle-gradebook.csv")[0][:2] == header.split("|")[3:5]


def test_moodle_quiz_reports(grader):
    course = Course(grader)
    who = ["Last name", "First name", "Email address", "Status", "Completed", "Grade/10.00"]
    row = [TAN2.last, TAN2.first, TAN2.email, "Finished", "1 March 2027  9:00 AM", "0.00"]
    write_table("cloze.csv", [[*who, "Response 1"], [*row, "part 1: 2; part 2: 3"]])
    assert "Moodle has marked" in course.refusal("cloze.csv")
    heads = [
        f"{word} {n}" for n in range(1, 6) for word in ("Question", "Response", "Right answer")
    ]
    cells = [
        c for text in course.answers(TAN2, intercept="-").values() for c in ("Q 2?", text, "*")
    ]
    marks = course.grade(write_table("quiz.csv", [[*who, *heads], [*row, *cells]]))
    assert (marks.scores, marks.reviews) == ({TAN2: 4}, [])


@pytest.mark.parametrize(
    ("name", "separator", "encoding", "column"),
    [
        ("blackboard-gradebook.csv", ",", "utf-8-sig", "HW_1 [Total Pts: 10 Score] |5512"),
        ("blackboard-gradebook.xls", "\t", "utf-16", "HW_1 [Puntos totales: 10 Puntuación] |5512"),
    ],
)
def test_blackboard(grader, name, separator, encoding, column):
    who = ["Last Name", "First Name", "Username", "Student ID", "Last Access", "Availability"]
    rows = [[*who, "Total [Total Pts: up to 10 Score] |5500", column]]
    for m in CLASS:
        cell = "" if m == NOOR else "Needs Grading"
        rows.append([m.last, m.first, m.login, m.number, "2027-03-01 09:00:00", "Yes", "", cell])
    course = Course(grader, write_table(name, rows, separator, encoding))
    files = {}

    def hand_in(member, day, text, typed=False):
        stem = f"HW_1_{member.login}_attempt_2027-03-0{day}-09-00-00"
        field = text if typed else "There is no student submission text data for this assignment."
        files[f"{stem}.txt"] = (
            f"Name: {member.name} ({member.login})\nAssignment: HW_1\nDate Submitted: 1 March 2027"
            f"\n\nSubmission Field:\n{field}\n\nComments:\nTook 2 hours\n\nFiles:\n\tName: 1.txt"
        )
        files.update({} if typed else {f"{stem}_answers.txt": text})

    hand_in(TAN1, 2, course.text(TAN1))
    hand_in(TAN1, 1, course.text(TAN1, **WRONG))
    hand_in(INES, 1, course.text(INES))
    hand_in(TAN2, 1, course.text(TAN2, intercept=""))
    hand_in(WEI, 1, course.text(WEI), typed=True)
    hand_in(OLGA, 1, f"<p>{course.text(OLGA, between='</p><p>')}</p>", typed=True)
    marks = course.grade(write_zip("gradebook_HW_1.zip", files), "--gradebook", name)
    assert (marks.scores, marks.reviews) == (HANDED_IN, [])
    assert (
        Path("hw/results", name).read_bytes().decode(encoding).startswith(f'"Last Name"{separator}')
    )
    header, *rows = read_rows(name)
    assert header == [*who, column] and {len(row) for row in rows} == {len(header)}
    assert {row[2]: row[6] for row in rows} == {m.login: str(2 * s) for m, s in HANDED_IN.items()}
    assert "Include Comments" in grader("grade", "hw").stderr

    comments = ["Grading Notes", "Notes Format", "Feedback to Learner", "Feedback Format"]
    rows = [[*row[:6], "", "", "", "See me.", "SMART_TEXT"] for row in rows]
    write_table(name, [[*header, *comments], *rows], separator, encoding)
    assert "Include Comments" not in grader("grade", "hw", "--gradebook", name).stderr
    assert read_rows(name)[0] == [*header, *comments]
    assert read_rows(name)[3][9].startswith("<p>See me.</p><p>Your score: 8 out of 10")


def test_brightspace(grader):
    column = "Lines Points Grade <Numeric MaxPoints:15 Weight:5>"
    header = ["OrgDefinedId", "Username", "Last Name", "First Name", column]
    rows = [[f"#{m.number}", f"#{m.login}", m.last, m.first, "", "", "#"] for m in CLASS]
    final = ["Calculated Final Grade Numerator", "End-of-Line Indicator"]
    course = Course(grader, write_table("export.csv", [header + final, *rows]))
    files = {
        f"{KEY[m]}-600 - {m.name} - Mar 1, 2027 105 PM/answers.txt": course.text(m, m == TAN1)
        for m in HANDED_IN
    }
    files["73-600 - Kim Tan - Mar 1, 2027 105 PM/answers.txt"] = course.text(TAN2, **WRONG)
    files["74-600 - 伟 赵 - Mar 1, 2027 1159 AM - first.txt"] = course.text(WEI, **WRONG)
    marks = course.grade(write_zip("d2l.zip", files | {"index.html": "<p>6"}), "export.csv")
    assert marks.scores == HANDED_IN | {TAN2: "?"}
    assert course.follow(*marks.reviews).scores == HANDED_IN
    assert read_rows("brightspace-grades.csv") == [
        [*header[:2], column, final[1]],
        *([f"#{m.number}", f"#{m.login}", str(3 * score), "#"] for m, score in HANDED_IN.items()),
    ]


def test_google_forms(grader):
    course = Course(grader)
    asked = ["Mean of x ", "Mean of y", "What is the correlation?", "Slope", "y-intercept"]
    rows = [
        course.row(TAN1, "2027/03/01 1:04:05 pm GMT+5:30", TAN1.email),
        course.row(TAN1, "2027/03/01 11:04:05 AM GMT+5:30", TAN1.email, **WRONG),
        course.row(TAN2, "2027/03/01 1:04:05 PM GMT+5:30", TAN2.email, **WRONG),
        course.row(WEI, "2027/03/01 1:04:05 PM GMT+5:30", WEI.email),
    ]
    write_table("form.csv", [["Timestamp", "Username", *asked, "Slope [Score]"], *rows])
    marks = course.grade(write_zip("form.csv.zip", {"form.csv": Path("form.csv").read_bytes()}))
    assert (marks.scores, marks.reviews) == ({TAN1: 5, TAN2: 4, WEI: 5}, [])
    assert read_rows("grades.csv")[3][:7] == [
        *["ktan2", "Kim Tan", "B"],
        course.code(TAN2),
        "graded",
        "4",
        "5",
    ]


def test_microsoft_forms_number_the_responses_and_not_the_students(grader):
    numbered = [(n, member.name, member.email) for n, member in enumerate(CLASS, 1)]
    course = Course(grader, write_table("roster.csv", [("id", "name", "email"), *numbered]))
    who = ["ID", "Start time", "Completion time", "Email", "Name", "Your sheet code"]
    times = "3/1/27 9:00:00", "3/1/27 9:30:00"
    rows = [
        [*course.row(OLGA, 1, *times, OLGA.email, OLGA.name, ""), 0],
        [*course.row(TAN2, 2, *times, "anonymous", "", course.code(TAN2).lower()), 0],
    ]
    Path("form.xlsx").write_bytes(xlsx_bytes([[*who, *STAGES, "Points - slope"], *rows]))
    marks = course.grade("form.xlsx")
    assert (marks.scores, marks.reviews) == ({TAN2: 5, OLGA: 5}, [])


def test_paper_typed_in_over_several_sittings(grader):
    course = Course(grader)
    book = Path("hw/responses.xlsx")
    header, *empty = [row.cells for row in read_table(book).rows]

    def type_in(typed):
        answers = {member.login: [*each.values()] for member, each in typed.items()}
        book.write_bytes(
            xlsx_bytes([header, *(row[:4] + answers.get(row[0], []) for row in empty)])
        )
        return course.grade(book)

    assert course.grade(book).scores == {}
    course.set('keep = "first"')
    marks = type_in({TAN1: course.answers(TAN2), WEI: course.answers(WEI, slope="4-Mar")})
    assert marks.scores == {TAN1: "?", WEI: "?"}
    marks = type_in({TAN2: course.answers(TAN2), WEI: course.answers(WEI)})
    assert (marks.scores, marks.reviews) == ({TAN2: 5, WEI: 5}, [])
    assert [row[:6] for row in read_rows("grades.xlsx")] == [
        row[:6] for row in read_rows("grades.csv")
    ]
    slips = Path("hw/results/slips.html").read_text(encoding="utf-8")
    assert slips.index("伟 赵") < slips.index("ktan2")
    assert "ktan1" not in slips
    marks = type_in({TAN2: course.answers(TAN2)})
    assert marks.scores == {TAN2: 5, WEI: "?"}
    assert course.follow(marks.reviews[0], 1).scores == {TAN2: 5}


def test_a_download_that_was_unpacked_or_left_in_a_folder(on_canvas):
    files = {"moradávilainés_71_9001_answers.txt": on_canvas.text(INES), ".DS_Store": b"\0"}
    marks = on_canvas.grade(write_files("unpacked", files))
    assert (marks.scores, marks.reviews) == ({INES: 5}, [])
    write_files("downloads", {"submissions.zip": Path(canvas_zip(on_canvas)).read_bytes()})
    assert on_canvas.grade("downloads").scores == HANDED_IN


@pytest.mark.parametrize("extra", [["", ""], ["Remarks", "see me"]])
def test_a_column_added_to_a_gradebook_stays_out_of_the_upload(grader, extra):
    course = Course(grader)
    table = course.table(course.row(WEI))
    item = "HW Points Grade <Numeric MaxPoints:10>"
    header = ["Username", item, "End-of-Line Indicator"]
    write_table("d2l.csv", [[*header, extra[0]], ["#wzhao", "", "#", extra[1]]])
    course.grade(table, "--gradebook", "d2l.csv")
    assert read_rows("brightspace-grades.csv") == [header, ["#wzhao", "10", "#"]]
    header = ["First name", "Last name", "Email address", "Assignment: HW (Real)", "Downloaded"]
    row = [WEI.first, WEI.last, WEI.email, "-", "1798885500"]
    write_table("moodle.csv", [[*header, extra[0]], [*row, extra[1]]])
    course.grade("--gradebook", "moodle.csv", "--points", 20)
    assert read_rows("moodle-gradebook.csv")[1][:2] == [WEI.email, "20"]


def test_no_zero_is_given_before_a_students_own_due_date(on_canvas, grader):
    def zeros():
        on_canvas.grade("--gradebook", "gradebook.csv", "--column", "Lines", "--missing", "zero")
        uploaded = {row[3] for row in read_rows("canvas-gradebook.csv") if row[5] == "0"}
        listed = {row[0] for row in read_rows("grades.csv") if row[5] in ("0", "0.0")}
        assert uploaded == listed
        return listed

    everyone = {member.login for member in CLASS}
    assert zeros() == everyone
    extension = f"students.{NOOR.login}.due = 2999-01-01 00:00:00Z"
    on_canvas.set("due = 2001-01-01 00:00:00Z", extension)
    assert zeros() == everyone - {NOOR.login}
    assert f"no zero yet: {NOOR.name}" in grader("grade", "hw", "--missing", "zero").stderr
    grader("release", "hw")
    assert zeros() == everyone
