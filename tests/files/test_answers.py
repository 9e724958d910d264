"""Answers as students hand them in. Each case is followed through to the number that is marked."""

import io
import zipfile

import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

from grader.errors import DataError
from grader.files.answers import (
    answers_text,
    pairs_in,
    pairs_in_html,
    parse_answers,
    point_in,
    take_identity,
)
from grader.marking.problem import read_answer
from grader.marking.scheme import Scheme
from grader.parsing.labels import Labels
from grader.parsing.reading import Unreadable

ASK = ("mean_x", "mean_y", "r", "slope", "intercept", "direction", "prediction", "equation")
SCHEME = Scheme(ask=(*ASK, "r_squared"), x_names=("hours",), y_names=("score",))
FIVE = {"mean_x": 3, "mean_y": 7, "r": -0.93, "slope": -1.1, "intercept": 10.3}
LINE = {"slope": -1.1, "intercept": 10.3}


def understood(pairs, problems=1):
    """What each stage would be marked on: a number, a letter, or None if it is unreadable."""
    placed = Labels([SCHEME] * problems).place(take_identity(pairs)[3])
    found = [{s: meaning(s, text) for s, text in each.items()} for each in placed.by_problem]
    for problem, stage in placed.repeated:
        found[problem][stage] = None
    return found if problems > 1 else found[0]


def meaning(stage, text):
    if stage == "direction":
        return text
    read = read_answer(stage, text, SCHEME)
    if isinstance(read, dict):
        return {name: readings[0].value for name, readings in read.items()}
    return None if isinstance(read, Unreadable) else round(read[0].value, 9)


@pytest.mark.parametrize(
    "text",
    [
        "mean_x = 3\nmean_y=7\nr: -0.93\nslope ≈ −1.1\nintercept\t10.3",
        "1. 3\n2. 7\n3. -0.93\n4. -1.1\n5. 10.3",
        "1) mean x 3\n(2) 7\nQ3: -.93\n4) slope -1.1\n#5 10.3",
        "1 3\n2 7\n3 -0.93\n4 -1.1\n5 10.3",
        "1. 3 2. 7 3. -0.93 4. -1.1 5. 10.3",
        "1) 3, 2) 7, 3) -0.93, 4) -1.1, 5) 10.3",
        "1.\n3\n2.\n7\n3.\n-0.93\n4.\n-1.1\n5.\n10.3",
        "- x̄ = 3\n* ȳ = 7\n• r = -0.93\n-slope = -1.1\n•\tintercept = 10.3",
        "xbar=3, ybar=7; r=-0,93, slope=-1,1 and intercept=10,3",
        "x̄ = 3 ȳ = 7 r = -0.93 b1 = -11/10 b0 = 10.3",
        "mean x = 3 hours, mean y = 7 points. r = -0.93\tslope = -1.1\tintercept = 10.3",
        "mean x 3 mean y 7 r -0.93, slope -1.1 intercept 10.3",
        "Mean of x\n3\n\nMean of y:\n7.\nr =\n\n-0.93\nSlope\n-1.1\n5. Intercept\n10.3",
        "mean x - 3\nmean y - 7\nr - -0.93\nslope – -1.1\nintercept - 10.3",
        "mean x:- 3\nmean y:- 7\nr:- -0.93\nslope:- -1.1\nintercept:- 10.3",
        "The mean of x is 3 and the mean of y is 7. The correlation is -0.93.\n"
        "The slope is -1.1, the intercept is 10.3.",
        "# slope = 5\nmean x -> 3 # hours\nmean y => 7 // sure\n"
        "**r**: -0.93\n`slope` = -1.1\nb0 = 10.3",
        "mean x = 15/5 = 3\nmean y 35/5 = 7\nr = -0.93\nslope = r * sy/sx\n  = -1.1\n"
        "intercept = 7 + 1.1 xbar = 10.3",
        "| Stage | Answer |\n|---|---|\n| mean x | 3 |\n| mean y | 7 |\n| r | -0.93 |\n"
        "| slope | -1.1 |\n| intercept | 10.3 |",
        "mean_x,mean_y,r,slope,intercept\n3,7,-0.93,-1.1,10.3",
        'mean_x,3\nmean_y,7\nr;-0,93\nslope,"-1,1"\nintercept, 10.3',
        "x\ty\n1\t9\n2\t8\n3 8\nmean x = 3\nmean y = 7\nr = -0.93\nslope = -1.1\nintercept = 10.3",
        "Question 1\n3\nQuestion 2\nmean = 7\nQuestion 3\nAnswer: -0.93\nQ4\nb = -1.1\nQ5:\n10.3",
        "1. Find the mean study time.\n3\n2. Find ȳ. 7\n3. Find r.\nAnswer: -0.93\n"
        "4. What is the slope? -1.1\n5. Find the intercept: 10.3",
        "Problem 1: Used cars\na) mean x = 3\nb) mean y = 7\nc) r = -0.93\nslope -1.1\nb0 10.3",
        "\u200bmean\u00a0x\u00a0=\u00a03\rmean y = 7\r\nr：-0.93\u2028"
        "slope = - 1.1\nintercept = 10.3",
    ],
)
def test_every_usual_layout_gives_the_same_answers(text):
    assert understood(pairs_in(text)) == FIVE


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("y = 10.3 - 1.1x", {"equation": LINE}),
        ("8. ŷ = 10.3 - 1.1 x", {"equation": LINE}),
        ("equation: score = 10.3 - 1.1 hours", {"equation": LINE}),
        ("Equation\ny = -1.1x + 10.3 r = -0.93", {"equation": LINE, "r": -0.93}),
        ("prediction at x = 7: 2.6", {"prediction": 2.6}),
        ("prediction at 7 is 2.6", {"prediction": 2.6}),
        ("prediction (x=7) = 2.6", {"prediction": 2.6}),
        ("prediction = 2.6 when x = 7", {"prediction": 2.6}),
        ("prediction = 2.6 for 7 hours", {"prediction": 2.6}),
        ("slope = Sxy/Sxx\nslope = -11/10\nslope = -1.1", {"slope": -1.1}),
        ("Slope\nSxy/Sxx = -11/10 = -1.1", {"slope": -1.1}),
        ("Step 1: slope = -1.1\n5.) 10.3", LINE),
        ("slope = -1.1\nThe slope says that scores fall by 1.1 points", {"slope": -1.1}),
        ("slope = -1.1\nSlope: each 1 hour more takes off 1.1 points", {"slope": -1.1}),
        ('{"slope": -1.1, "intercept": 10.3}', LINE),
        ('{\n  "slope": "-11/10",\n  "intercept": 10.3\n}\n', LINE),
        ("y = a + bx\ny = 10.3 - 1.1x", {"equation": LINE}),
        ("prediction at 7\n2.6", {"prediction": 2.6}),
        ("7. Predict the score when x = 7.\n2.6", {"prediction": 2.6}),
        ("r^2 = 81%\nr 0.9", {"r_squared": 0.81, "r": 0.9}),
        ("r**2 0.81", {"r_squared": 0.81}),
        ("slope = 0.9 litres per 100 km", {"slope": 0.9}),
        ("intercept\n10 1/2", {"intercept": 10.5}),
        ("direction B", {"direction": "B"}),
        ("6. B", {"direction": "B"}),
        ("6. Which way?\nA) Up\nB) Down\nAnswer: B", {"direction": "B"}),
        ("slope =\nintercept = 10.3", {"intercept": 10.3}),
        ("4.\n5.\n10.3", {"intercept": 10.3}),
        ("slope,intercept\n-1.1,10.3", LINE),
    ],
)
def test_equations_points_choices_and_blanks(text, expected):
    assert understood(pairs_in(text)) == expected


@pytest.mark.parametrize(
    "text",
    [
        "slope - 1.1",
        "r = -0.93\nslope - 1.1",
        "slope\n- 1.1",
        "slope = 0.9 or 0.8",
        "slope 0.9 or 0.8",
        "slope = 0.9, 0.8",
        "slope = 0.9\nslope = 0.8",
        "slope = 0.9\nslope: on second thoughts I make it 0.8",
        "slope\t0.9\t0.8",
        "slope\t#DIV/0!",
        "slope\t(1.1)",
        "slope,intercept\n(1.1),10.3",
    ],
)
def test_what_could_mean_two_numbers_is_unreadable(text):
    assert understood(pairs_in(text))["slope"] is None


@pytest.mark.parametrize(
    "text",
    ["slope\nintercept\n-1.1\n10.3", "a) 3\nb) 7", "x y\n1 9\n2 8\n3 8", "prediction at 7", "3\n7"],
)
def test_what_has_no_sure_label_is_kept_and_not_placed(text):
    pairs = pairs_in(text)
    assert understood(pairs) == {}
    assert text.split()[-1] in pairs[-1][1]


@pytest.mark.parametrize(
    "text",
    [
        "1.slope = 0.9\n2.slope = -1.1",
        "1.4 0.9\n2.4 -1.1",
        "1.4: 0.9\n2.4) slope = -1.1",
        "1.slope 0.9, 2.slope -1.1",
        "Problem 1\nslope = 0.9\nProblem 2: CO2 and cars\nslope = -1.1",
        "## Problem 1\n4. 0.9\n## Problem 2\n1. slope -1.1",
        "Problem 1: slope = 0.9\nProblem 2 - slope: -1.1",
        "Question 1\nslope = 0.9\nQuestion 2\n4. -1.1",
        "# Problem 2 of the term\n1.slope = 0.9\n2.slope = -1.1",
    ],
)
def test_several_problems(text):
    assert understood(pairs_in(text), 2) == [{"slope": 0.9}, {"slope": -1.1}]


@pytest.mark.parametrize(
    "text",
    [
        "Name: Ada Abara\nStudent ID: 007\nsheet code: K7Q-2XF\nslope = 1",
        "name = Ada Abara  student id: 007, code: K7Q-2XF\nslope = 1",
        "Name\nAda Abara\nID 007\nK7Q-2XF\nslope = 1",
        "Name\tAda Abara\nStudent number\t007\nSheet code K7Q-2XF\nslope\t1",
        "name,id,code,slope\nAda Abara,007,K7Q-2XF,1",
    ],
)
def test_identity_is_taken_out(text):
    assert take_identity(pairs_in(text))[:4] == ("K7Q-2XF", ("007",), "Ada Abara", [("slope", "1")])


@pytest.mark.parametrize("title", ["Problem 2", "Exercise 12: lines", "Q3", "Task 1 slope = 4"])
def test_a_title_changes_no_label(title):
    text = answers_text([title], "K7Q-2XF", [(stage, str(value)) for stage, value in FIVE.items()])
    assert understood(pairs_in(text)) == FIVE


def test_two_codes_are_not_one():
    assert take_identity(pairs_in("code: K7Q-2XF\ncode: k7q2xf"))[0] == "K7Q-2XF"
    assert take_identity(pairs_in("code: K7Q-2XF\ncode: C22-333"))[0] == "K7Q-2XF or C22-333"


def test_a_label_may_name_its_point():
    labels = ("prediction at 7", "residual (x = -2.5)", "prediction(12)", "slope", "b1")
    assert list(map(point_in, labels)) == ["7", "-2.5", "12", None, None]


@pytest.mark.parametrize(
    "table",
    [
        "slope,-1.1\nintercept,10.3",
        "Homework 1,\nquestion,answer\n4,-1.1\n5,10.3",
        "answer,stage\n-1.1,slope\n10.3,intercept",
        "slope;-1,1\nintercept;10,3",
        "slope,-1,1\nintercept,10,3",
        "slope = -1,1\nintercept = 10,3",
        "student,slope,intercept\ns1,-1.1,10.3",
        "slope,intercept,r\n-1.1,10.3,",
        "no,stage,working,answer\n4,slope,-11/10,-1.1\n5,intercept,7+3.3,10.3\n3,r,,",
        ",slope,-1.1,points per hour\n,intercept,10.3,points",
        "slope,-1.1,intercept,10.3",
    ],
)
def test_small_tables(table):
    assert understood(parse_answers(table.encode("utf-8-sig"), "a.csv")) == LINE


def test_a_spreadsheet():
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as book:
        sheet = book.add_worksheet()
        for at, row in enumerate([("x", "y"), (1, 9), (2, 8), (3, 8), (), *LINE.items()]):
            sheet.write_row(at + 1, 1, row)
    assert understood(parse_answers(file.getvalue(), "a.xlsx")) == LINE


@pytest.mark.parametrize(
    "html",
    [
        "<p>slope&nbsp;=\n&minus;1.1<br>inter<b>cept</b> = 10.3</p>",
        '<ol start="4"><li><p>-1.1</p></li>\n<li>10.3</li></ol>',
        "<table><tr><th>slope</th><td><p>-1.1</p></td></tr><tr><td>b<sub>0</sub></td><td>10.3</td>",
        "<div>slope = <s>1.1</s> -1.1</div><div>b0 = 1.03×10<sup>1</sup></div><!-- r = 1 -->",
        "<p>slope = <math><mo>-</mo><mfrac><mn>11</mn><mn>10</mn></mfrac></math></p>"
        '<p><img data-equation-content="b_0=\\frac{103}{10}"></p><script>r = 1</script>',
        "slope = -1.1\nintercept = 10.3",
    ],
)
def test_online_text(html):
    assert understood(pairs_in_html(html)) == LINE


def docx(body, numbering=""):
    spaces = 'xmlns:w="urn:w" xmlns:m="urn:m"'
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("word/document.xml", f"<w:document {spaces}>{body}</w:document>")
        archive.writestr("word/numbering.xml", f"<w:numbering {spaces}>{numbering}</w:numbering>")
    return file.getvalue()


def run(text, style=""):
    return f"<w:r><w:rPr>{style}</w:rPr><w:t>{text}</w:t></w:r>"


def test_a_word_document_reads_as_it_looks():
    item = '<w:pPr><w:numPr><w:ilvl w:val="0"/><w:numId w:val="1"/></w:numPr></w:pPr>'
    numbering = (
        '<w:abstractNum w:abstractNumId="0"><w:lvl w:ilvl="0"><w:start w:val="1"/>'
        '<w:numFmt w:val="decimal"/></w:lvl></w:abstractNum>'
        '<w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>'
    )
    body = (
        f"<w:p>{item}{run('3')}</w:p><w:p>{item}{run('6', '<w:strike/>')}{run('7')}</w:p>"
        f"<w:p>{run('r = ')}<w:r><w:noBreakHyphen/></w:r><w:del>{run('1')}</w:del>"
        f"{run('.93')}</w:p>"
        f"<w:p>{run('slope = -')}<m:f><m:num>{run('11')}</m:num>"
        f"<m:den>{run('10')}</m:den></m:f></w:p>"
        f"<w:tr><w:tc><w:p>{run('intercept')}</w:p></w:tc>"
        f"<w:tc><w:p>{run('10.3')}</w:p></w:tc></w:tr>"
    )
    assert understood(parse_answers(docx(body, numbering), "a.docx")) == FIVE


def test_rich_text():
    rtf = (
        rb"{\rtf1\ansi{\fonttbl\f0\fswiss Helvetica;}{\*\generator r = 1;}"
        rb"\f0 slope = \u8722?1.1\par"
        b"\nmean y\\tab {\\strike 6}7\\\nr = \\'96.93\\\n"
        b"{\\listtext\t5.\t}10.3\\\n\\uc0 x\\u772  = 3}"
    )
    assert understood(parse_answers(rtf, "a.txt")) == FIVE


@pytest.mark.parametrize(
    ("data", "said"),
    [
        (b"%PDF-1.7\n", "a PDF"),
        (b"\xff\xd8\xff\xe0JFIF", "a photo"),
        (b"\0\0\0\x18ftypheic", "a photo"),
        (b"\xd0\xcf\x11\xe0", "old or locked"),
        (b"\x7fELF\0\0\1", "not a text file"),
        (b"PK\3\4broken", "damaged"),
        (docx("<w:p>"), "damaged"),
        (docx(f"<w:p>{run('Name: Ada')}<w:blip/></w:p>"), "a picture and no typed answers"),
        (docx(" " * 11_000_000), "too long"),
        (b"r = 1\n" * 20_000, "too long"),
        (b"<p>" + b"<br></p>" * 1_000_000, "too tangled"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_other_files_are_called_what_they_are(data, said):
    with pytest.raises(DataError, match=f"^answers.txt: .*{said}"):
        parse_answers(data, "answers.txt")


NUMBERS = st.decimals(-9999, 9999, places=3) | st.integers(-99, 99)


@given(
    st.dictionaries(st.sampled_from(list(FIVE)), NUMBERS, min_size=1),
    st.sampled_from(
        ["{s} = {v}", "{s}:{v}", "{s} {v}", "{n}) {s} = {v}", "{s}\n{v}", "{s} is {v}"]
    ),
    st.sampled_from(["\n", "\r\n\r\n", ", ", "; ", "\n- "]),
)
def test_any_numbers_survive_any_layout(answers, form, between):
    if "\n" in form or "{n}" in form:
        between = "\n"
    text = between.join(form.format(s=s, v=v, n=ASK.index(s) + 1) for s, v in answers.items())
    assert understood(pairs_in(text)) == {stage: float(v) for stage, v in answers.items()}


@given(st.lists(st.sampled_from([*"12.,-=:) \n\t#|(x", "slope", "Problem ", " at ", "name", "B"])))
def test_any_text_is_read_without_a_fault(words):
    for label, text in pairs_in("".join(words)):
        assert label or text
        assert (label + text).isprintable()


@pytest.mark.parametrize(
    "typed", ["- 1.1", "b = 9/10 = 0.9", "1,581", "y = 1 + 2 x", "B", "4. 5", "3 points per hour"]
)
@pytest.mark.parametrize("label", ["slope", "2.r_squared", "12.r"])
def test_the_file_that_is_handed_in_reads_back(label, typed):
    text = answers_text(["Week 3\nr = 1"], "K7Q-2XF", [("1.sxx", ""), (label, typed)])
    code, _, _, pairs, _ = take_identity(pairs_in(text))
    assert (code, pairs) == ("K7Q-2XF", [("1.sxx", ""), (label, typed)])


def test_a_file_that_the_first_release_saved():
    saved = (
        b"# Problem 2: Study hours\n# Upload this file where your course collects homework.\n"
        b"# Not used: remember the units\nsheet code: K7Q-2XF\nmean_x = 3\nmean_y = 35/5 = 7\n"
        b"r = -0,93\nslope = - 1.1\nintercept = 10.3\nprediction =\ndirection = B\n"
    )
    pairs = parse_answers(saved, "answers-K7Q-2XF.txt")
    assert take_identity(pairs).code == "K7Q-2XF"
    assert understood(pairs) == FIVE | {"direction": "B"}


WRITTEN = [
    "The slope is 0.9, and the intercept is 3. So r = 0.8 is strong.",
    "0.9 is the slope, so each hour adds 0.9; see #2 or http://example.org // **really**",
    "For each 1 hour more, the predicted score falls by 1.1 points",
    "B",
    "4.2",
]


@pytest.mark.parametrize("text", WRITTEN)
@pytest.mark.parametrize("label", ["change", "2.far", "slope_story", "part1", "step2", "größe"])
def test_an_authors_own_label_keeps_its_whole_answer(label, text):
    typed = f"slope = -1.1\n{label} = {text}\nintercept = 10.3"
    assert pairs_in(typed) == [("slope", "-1.1"), (label, text), ("intercept", "10.3")]


@pytest.mark.parametrize("text", WRITTEN)
@pytest.mark.parametrize("label", ["result", "answer", "q2", "k", "task1", "2.value"])
def test_in_a_saved_file_any_identifier_is_a_label(label, text):
    pairs = [("slope", "-1.1"), (label, text), ("intercept", "10.3")]
    assert take_identity(pairs_in(answers_text(["Week 3"], "K7Q-2XF", pairs))).pairs == pairs


def test_own_labels_may_share_a_line_or_follow_a_heading():
    assert pairs_in("change = 4.2, far = 31") == [("change", "4.2"), ("far", "31")]
    assert pairs_in("Problem 2: far = 31") == [("Problem 2: far", "31")]
    assert pairs_in("Problem 2\n2.far = 31") == [("2.far", "31")]


def test_a_loose_dash_after_working_leaves_the_sign_in_doubt():
    assert pairs_in("slope = Sxy/Sxx\nslope - 1.1") == [("slope", "Sxy/Sxx = 1.1 or -1.1")]


@pytest.mark.parametrize(
    "text",
    [
        *(f"4. {words} 1.1" for words in ("decreases by", "down", "baisse de", "less than", "<")),
        *(f"slope {words} 1.1" for words in ("falls by", "is not", "!=", "is over")),
        *(f"slope = 1.1 {words}" for words in ("decrease", "points less a year", "-> negative")),
        "4. decrease: 1.1",
        "4. The score drops by\n1.1",
        "slope: the decrease is 1.1",
        "slope\tdecreases by\t1.1",
        "slope\t1.1\tlower",
        "4\tfalls by\t1.1",
        "slope\t-\t1.1",
        "4. square root of 1.21",
    ],
)
def test_words_that_change_a_number_are_not_dropped(text):
    assert understood(pairs_in(text)) == {"slope": None}


@pytest.mark.parametrize(
    "text",
    [
        "4. negative 1.1",
        "slope -USD 1.1",
        "slope (negative): -1.1",
        "slope = -1.1 (a decrease)",
        "4. Find the slope, and do not round: -1.1",
        "4. least squares slope -1.1",
        "4. b -1.1",
        "slope\tper hour\t-1.1\tpoints",
    ],
)
def test_words_that_leave_a_number_as_it_is_do_no_harm(text):
    assert understood(pairs_in(text)) == {"slope": -1.1}


def test_a_denied_option_is_not_chosen():
    assert understood(pairs_in("6. not B")) == {"direction": "not B"}
