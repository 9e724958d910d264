"""`export DIR moodle`, read back and answered as Moodle would."""

import json
import struct
from decimal import Decimal
from fractions import Fraction
from importlib.resources import files
from pathlib import Path
from xml.etree import ElementTree

import pytest
from bs4 import BeautifulSoup

from grader.errors import InstructorError
from grader.folder import open_folder
from grader.lms.expected_windows import Window
from grader.lms.moodle.cloze_fields import as_html, multiple_choice, numerical, whole_weights
from grader.marking.problem import mark_problem
from grader.store.students import all_students
from tests.lms.moodle_quiz import cut_fields, read_bank

BANK = Path("hw/exports/moodle.xml")
AWKWARD = [
    *("y ~ x", r"\hat{y}", "#1 <b>&amp;</b>", "ends in &", "ends in \\", r"\} \# \~"),
    *("=first", "%50%off", "{1:NUMERICAL:=1}", "{#1}", "$$x$$ @@PLUGINFILE@@", "]]>", "王 'a\""),
]


@pytest.fixture
def export(grader):
    def run(*options, settings="", source="study-hours", students=2):
        grader("generate", source, "--students", students, "--seed", 1, "--out", "hw", *options)
        Path("hw/assignment.toml").write_text(settings, encoding="utf-8")
        grader("export", "hw", "moodle")
        return json.loads(grader("key", "hw", "--json").stdout)["students"], read_bank(BANK)[1]

    return run


def exact(student):
    answers = student["problems"][0]["answers"]
    return {stage: Fraction(answer["exact"]) for stage, answer in answers.items()}


def test_each_sheet_becomes_a_question_with_its_table_and_plot(export):
    students, questions = export()
    plots = set()
    for student, question in zip(students, questions, strict=True):
        problem = student["problems"][0]
        cells = [int(cell.text) for cell in question.body.select("td")]
        assert (cells[::2], cells[1::2]) == (problem["x"], problem["y"])
        plot = question.files[question.body.img["src"].removeprefix("@@PLUGINFILE@@/")]
        assert plot.startswith(b"\x89PNG") and struct.unpack(">II", plot[16:24]) == (400, 300)
        plots.add(plot)
        assert "as a decimal" in question.body.text
        assert "exactly" not in question.body.text
        assert student["code"] in question.name
        assert student["code"] not in question.body.text
        assert f"{student['id']}<" not in BANK.read_text(encoding="utf-8")
        assert "least-squares line" in question.solution
        for field, key in zip(question.fields, exact(student).values(), strict=True):
            assert float(field.answers[0].text.split(":")[0]) == pytest.approx(key, abs=1e-6)
            for edge in (key - Fraction(1, 1000), key + Fraction(1, 1000)):
                assert field.mark(edge).credit == 1
    assert len(plots) == 2


@pytest.mark.parametrize(
    ("source", "settings"), [("study-hours", ""), ("car-value", "tolerance = { absolute = 0.2 }")]
)
def test_moodle_accepts_what_the_marker_accepts(export, source, settings):
    ask = "mean_y,sd_x,r,slope,intercept,prediction"
    _, questions = export("--ask", ask, source=source, settings=settings, students=1)
    with open_folder(Path("hw")) as folder:
        (problem,), (scheme,) = next(all_students(folder.database)).problems, folder.schemes
    for stage, field in zip(scheme.ask, questions[0].fields, strict=True):
        windows = [map(Decimal, a.text.split(":")) for a in field.answers if a.credit == 1]
        centre, reach = windows[-1]
        ends = (round(centre - reach, 4), round(centre + reach, 4))
        tried = [end + Decimal(step) / 10_000 for end in ends for step in range(-3, 4)]
        right = [
            mark_problem(problem, scheme, {stage: str(value)}).stages[stage].verdict == "correct"
            for value in tried
        ]
        assert [field.mark(value).credit == 1 for value in tried] == right, stage
        assert set(right) == {True, False}


def test_named_mistakes_get_their_feedback_and_credit(export):
    students, questions = export(settings="credit.mistakes.mean_x_for_intercept = 0.125")
    for student, question in zip(students, questions, strict=True):
        key, (*_, r, slope, intercept) = exact(student), question.fields
        inverted = slope.mark(round(key["r"] ** 2 / key["slope"], 4))
        assert inverted.credit == 0
        assert "r·sx/sy" in inverted.feedback
        assert "ȳ" in intercept.mark(key["mean_y"]).feedback.replace("y\u0304", "ȳ")
        assert intercept.mark(key["mean_x"]).credit == 0.125
        assert "wrong sign" in r.mark(round(-key["r"], 3)).feedback
        assert slope.mark(987.654) == slope.answers[-1]
        assert slope.answers[-1].feedback
    key, field = exact(students[0]), questions[0].fields[3]
    assert field.mark(round(key["slope"], 1)).credit == 0.5
    assert field.mark(round(key["slope"] / key["r"] * round(key["r"], 1), 3)).credit == 0.5


def test_equation_choices_and_weights(export):
    settings = "weights = { equation = 1, r = 0.75, direction = 2 }"
    students, questions = export("--ask", "r,equation,direction", settings=settings)
    for student, question in zip(students, questions, strict=True):
        answers, (_, slope, intercept, direction) = (
            student["problems"][0]["answers"],
            question.fields,
        )
        assert [field.weight for field in question.fields] == [3, 2, 2, 8]
        assert slope.mark(answers["equation"]["slope"]["value"]).credit == 1
        assert intercept.mark(answers["equation"]["intercept"]["value"]).credit == 1
        right = [option.text for option in direction.answers if option.credit == 1]
        assert right == ["{value}. {text}".format(**answers["direction"])]
        assert all(option.feedback for option in direction.answers if option.credit == 0)


def test_no_form_of_answer_is_offered_that_a_numerical_field_marks_wrong(export):
    _, (question,) = export(source="advertising-excel", students=1)
    sheet = Path("hw/sheets/s0001.html").read_text(encoding="utf-8")
    for offer in ("may be given as", "may be typed whole"):
        assert offer in sheet and offer not in question.body.text
    assert "p-value as a number" in question.body.text


def test_students_are_told_to_go_on_from_unrounded_answers(export):
    text = files("grader.exercises").joinpath("study-hours.toml").read_text(encoding="utf-8")
    Path("short.toml").write_text(f"precision = {{ figures = 3 }}\n{text}", encoding="utf-8")
    _, (question,) = export("--ask", "slope,intercept,prediction", source="short.toml", students=1)
    assert "both as you wrote them" in Path("hw/sheets/s0001.html").read_text(encoding="utf-8")
    assert "both as you wrote them" not in question.body.text
    assert "use it unrounded" in question.body.text


@pytest.mark.parametrize("level", ["verdict", "hint"])
def test_the_feedback_setting_holds(export, level):
    _, (question,) = export(settings=f'feedback = "{level}"', students=1)
    assert not question.solution
    assert any(a.feedback for f in question.fields for a in f.answers) == (level == "hint")


@pytest.mark.parametrize("text", AWKWARD)
def test_text_stays_text(text):
    options = multiple_choice(1, [(text, 0, text), (text, 1, "")])
    number = numerical(2, [Window(Decimal(1), Decimal(2), 1, text)], otherwise=text)
    outside, (choice, numeric) = cut_fields(f"<p>{as_html(text)}{options}{number}</p>")
    assert choice.answers == [(0, text, text), (1, text, "")]
    assert numeric.answers == [(1, "1.5:0.5", text), (0, "*", text)]
    assert BeautifulSoup(outside, "html.parser").text == text
    assert not any(sign in outside for sign in ("{", "\\", "$$", "@@"))


def test_an_exercises_own_words_stay_text(export):
    words = "a~b} #c <i>d</i> {1:NUMERICAL:=1} ]]>"
    source = files("grader.exercises").joinpath("study-hours.toml").read_text(encoding="utf-8")
    Path("own.toml").write_text(source.replace('"study time"', f'"{words}"'), encoding="utf-8")
    _, (question,) = export(source="own.toml", settings='title = "Week 1/2 <b>"', students=1)
    assert len(question.fields) == 5
    assert words in question.body.text
    assert words in question.body.img["alt"]
    assert words in question.fields[0].answers[-1].feedback
    assert read_bank(BANK)[0] == "Week 1//2 <b>"


def test_weights_become_whole_numbers_or_are_refused():
    assert whole_weights([1, 0.5, 0, 1 / 3], "") == [6, 3, 0, 2]
    with pytest.raises(InstructorError, match=r"a\.toml: .* simpler weights"):
        whole_weights([1e6, 1], "a.toml")


def test_variants_and_out(grader):
    Path("roster.csv").write_text("id,name\nzq41,Ada Abara\nzq42,Sam Lee\n", encoding="utf-8")
    grader("generate", "study-hours", "--roster", "roster.csv", "--out", "hw", "--ask", "mean_x")
    result = grader("export", "hw", "moodle", "--variants", 1, "--out", "bank.xml")
    assert "first 1" in result.stderr
    assert len(read_bank("bank.xml")[1]) == 1
    bank = ElementTree.parse("bank.xml")
    assert not any("Abara" in e.text or "zq41" in e.text for e in bank.iter("text") if e.text)
    for out in ("hw/sheets/bank.xml", "hw/assignment.db"):
        assert out in grader("export", "hw", "moodle", "--out", out, status=1).stderr
    assert "not an assignment" in grader("export", "nowhere", "moodle", status=1).stderr
