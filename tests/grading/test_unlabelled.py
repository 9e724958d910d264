"""Sound work that is loosely labelled gets its marks, and work in doubt still goes to review."""

import pytest

from grader.lms.downloads import LARGEST_ANSWERS
from tests.courses import CLASS, INES, OLGA, WEI, Course, write_files, write_table, write_zip

FIRST = "mean_x = {mean_x}\nmean_y = {mean_y}\nr = {r}\n"
NO_R = "\nmean_x = {mean_x}\nmean_y = {mean_y}\nslope = {slope}\nintercept = {intercept}"


def scores_of(course, texts):
    files = {
        f"{member.login}.txt": text.format(**course.answers(member))
        for member, text in zip(CLASS, texts, strict=False)
    }
    return list(course.grade(write_files("in", files)).scores.values())


@pytest.mark.parametrize(
    "cases",
    [
        {
            FIRST + "a = {intercept}\nb = {slope}": 5,
            FIRST + "A: {slope}\nB: {intercept}": 5,
            FIRST + "a = -777.7\nb = {slope}": 4,
            FIRST + "a = -777.7\nb = -888.8": "?",
            FIRST + "b = {slope}": "?",
            FIRST + "slope = -777.7\na = {intercept}\nb = {slope}": 4,
        },
        {
            FIRST + "ŷ = {intercept} + {slope}x": 5,
            FIRST + "Regression line: y = {slope}x + {intercept}": 5,
            FIRST + "intercept = -777.7\ny = {intercept} + {slope}x": 4,
            FIRST + "y = {slope}(x - {mean_x}) + {mean_y}": "?",
            FIRST + "equation: {slope}x": "?",
            FIRST + "y = {intercept} + {slope}x\ny = 1.5 + 2.5x": "?",
        },
        {
            "{mean_x}\n{mean_y}\n{r}\n{slope}\n{intercept}": 5,
            "a) {mean_x}\nb) {mean_y}\nc) {r}\nd) {slope}\ne) {intercept}": 5,
            "{mean_x}\n{mean_y}\n{r}\n{intercept}\n{slope}": "?",
            "{mean_x}\n{mean_y}\n{r}\n{slope}": "?",
        },
        {
            "Date: 1/2/2027\nSection: 3\nCourse: STAT 101\nn = 8\nSxx = 12" + NO_R: 4,
            "STAT 101, Homework 3\nJanuary 2, 2027\nI could not do question 3." + NO_R: 4,
            "x: 1, 2, 3, 4\ny: 3, 4, 5, 6" + NO_R: 4,
            "For question 3 I get {r}" + NO_R: "?",
            "rho = {r}" + NO_R: "?",
            "Homework 3\n{r} is what I got" + NO_R: "?",
        },
    ],
    ids=["letters", "line", "order", "asides"],
)
def test_answers_with_no_sure_label(grader, cases):
    assert scores_of(Course(grader), cases) == list(cases.values())


def test_each_problem_has_its_own_letters_and_line(grader):
    course = Course(grader, sources=("study-hours", "car-value"))
    text = "Problem 1\n" + (FIRST + "a = {slope}\nb = {intercept}\n").format(**course.answers(WEI))
    second = (FIRST + "y = {intercept} + {slope}x").format(**course.answers(WEI, 1))
    files = {"wzhao.txt": f"{text}Problem 2\n{second.replace('+ -', '- ')}"}
    assert course.grade(write_files("in", files)).scores == {WEI: 10}


def test_a_table_headed_a_and_b(grader):
    course = Course(grader)
    table = write_table("t.csv", [("id", "mean_x", "mean_y", "r", "b", "a"), course.row(WEI)])
    assert course.grade(table).scores == {WEI: 5}


def test_a_sheet_code_from_another_assignment(grader):
    course = Course(grader)
    old = "sheet code: K7Q-2XF\n"
    files = {
        "wzhao.txt": old + course.text(WEI),
        "osorok.txt": old + "mean_x = 1\nmean_y = 2\nr = -0.1\nslope = 70\nintercept = 5000",
        "answers.txt": old + "slope = 70",
    }
    marks = course.grade(write_files("in", files))
    assert marks.scores == {WEI: 5, OLGA: "?"}
    unknown, elsewhere = marks.reviews
    assert "unknown student" in unknown["reason"]
    assert "'K7Q-2XF', is not in this assignment" in elsewhere["reason"]
    assert course.follow(elsewhere, 1, NUMBER=3).scores == {WEI: 5, OLGA: 3}


def test_one_students_file_past_the_limit_holds_only_them(grader):
    course = Course(grader)
    files = {
        "wzhao.txt": course.text(WEI).ljust(LARGEST_ANSWERS + 1),
        "osorok.txt": course.text(OLGA).ljust(200_000),
        "i_mora.txt": course.text(INES),
    }
    marks = course.grade(write_zip("in.zip", files))
    assert marks.scores == {INES: 5, WEI: "?", OLGA: "?"}
    assert "over the limit of 20 MB" in marks.reviews[0]["reason"]
    assert "too long" in marks.reviews[1]["reason"]


def test_a_roster_of_names_alone(grader):
    names = [f"{each.name} {at}" for at, each in enumerate(CLASS)]
    course = Course(grader, write_table("names.csv", [["Name"], *([name] for name in names)]))
    assert course.grade(course.table(course.row(WEI, names[3]), who=["name"])).scores == {WEI: 5}


@pytest.mark.parametrize(
    ("lines", "verdicts"),
    [
        ("y = {line}\nprediction = {prediction}", ["correct"] * 3),
        ("ŷ = {line}\nŷ = {prediction}", ["correct"] * 3),
        ("y = {line}", ["correct", "correct", "missing"]),
        ("prediction = {line}", ["missing", "missing", "unreadable"]),
    ],
)
def test_the_line_is_not_taken_for_the_prediction(grader, lines, verdicts):
    course = Course(grader, sources=("study-hours", "--ask", "slope,intercept,prediction"))
    key = course.answers(WEI)
    text = lines.format(line=f"{key['intercept']} + {key['slope']}x", **key)
    marks = course.grade(write_files("in", {"wzhao.txt": text}))
    stages = marks.students[WEI]["problems"][0]["stages"].values()
    assert [each["verdict"] for each in stages] == verdicts
    assert bool(marks.reviews) == ("unreadable" in verdicts)


def test_lettered_parts_are_the_questions_in_order(grader):
    course = Course(grader)
    given = zip(
        ("1a)", "1(b)", "1c.", "Q1d:", "1.e)"), course.answers(WEI, r="7").values(), strict=True
    )
    text = "\n".join(f"{label} {answer}" for label, answer in given)
    files = {"wzhao.txt": text, "osorok.txt": f"1a) 777 1b) {course.answers(OLGA)['mean_y']}"}
    assert course.grade(write_files("in", files)).scores == {WEI: 4, OLGA: 1}


@pytest.mark.parametrize("line", ["β1 = 0", "beta_1 ≠ 0", "We test whether the slope is 0"])
def test_a_hypothesis_is_not_the_slope(grader, line):
    course = Course(grader)
    files = {
        "wzhao.txt": f"{line}\n{course.text(WEI)}",
        "osorok.txt": f"{line}\n{course.text(OLGA).replace('slope =', 'mine =')}",
    }
    assert course.grade(write_files("in", files)).scores == {WEI: 5, OLGA: "?"}


def test_a_label_that_mentions_a_question_hides_no_right_answer(grader):
    course = Course(grader)
    files = {
        "wzhao.txt": f"slope upper limit = 77\n{course.text(WEI).replace('slope =', 'mine =')}",
        "osorok.txt": "7.77\n"
        + course.text(OLGA, intercept="777").replace("inter", "fitted inter"),
    }
    marks = course.grade(write_files("in", files))
    assert marks.scores == {WEI: "?", OLGA: 4}
    assert course.follow(*marks.reviews, ANSWER=course.answers(WEI)["slope"]).scores[WEI] == 5


def test_a_lines_number_does_not_say_which_letter_is_the_slope(grader):
    course = Course(grader)
    right = course.answers(WEI)
    files = {"wzhao.txt": f"4. a = {right['intercept']}, b = {right['slope']}"}
    assert course.grade(write_files("in", files)).scores == {WEI: 2}
