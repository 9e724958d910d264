"""A student's own sheet and the class handout, in a browser and as `check` reads them."""

import re
import subprocess
import sys
import zlib
from base64 import b64decode
from pathlib import Path
from random import Random
from types import SimpleNamespace

import pytest
from msgspec.structs import replace

from grader.errors import StudentError
from grader.files.answers import read_answers
from grader.folder import open_folder
from grader.generation.recipe import Recipe
from grader.issuing.edition import Edition
from grader.issuing.generate import generate
from grader.issuing.student_files import OwnFiles, StudentFiles
from grader.rendering.formats.html import sheet_page
from grader.rendering.handout import handout_page, id_prompt
from grader.rendering.public import public_sheet
from grader.rendering.wording import Wording
from grader.store.id_index import id_check, index_class
from grader.store.records import Person
from grader.store.students import all_students
from grader.student.sheet_files import NeedsId, UnknownId, is_sheet, open_sheet
from tests.store.test_id_index import luhn

PEOPLE = [
    Person("0012345", "Ada Abara", "ada@example.com", ("aabara", "shared")),
    Person("67890", "Brandt, </script>Ben", "ben@example.com", ("Straße", "shared", "0012345")),
    Person("ΟΔΥΣΣΕΥΣ", other_ids=("04500123-K",)),
]
# What is typed, and whose sheet it opens.
TYPED = {
    **{"0012345": 0, "12345": 0, " ADA@example.com ": 0, "ａａｂａｒａ": 0},
    **{"067890": 1, "STRASSE": 1, "straẞe": 1, "οδυσσευς": 2, "shared": None, "1234": None},
    **{"04500123-K": 2, "4500123k": 2},
}


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    root = tmp_path_factory.mktemp("pages")
    ask = ("direction", "mean_x", "r", "slope")
    generate(["study-hours", "car-value"], root / "hw", students=3, seed="1", ask=ask)
    with open_folder(root / "hw") as folder:
        issued = zip(all_students(folder.database), PEOPLE, strict=True)
        students = [replace(student, person=person) for student, person in issued]
    templates, exercise_texts = folder.templates, folder.exercise_texts
    assignment = replace(folder.assignment, title='Week 3\n"<b>" {{ 1 }}')
    sheet, handout = root / "sheet.html", root / "handout.html"
    sheet.write_bytes(sheet_page(templates, exercise_texts, assignment, students[0]).encode())
    files = StudentFiles(None, assignment, Edition(("html",), "a4"))
    entries = {each.person: OwnFiles(files, each).handout_entry(None) for each in students}
    page = handout_page(templates, assignment.title, PEOPLE, entries)
    handout.write_bytes(page.encode())
    public = [public_sheet(exercise_texts, assignment, student) for student in students]
    return SimpleNamespace(sheet=sheet, handout=handout, public=public, folder=folder)


def open_as(page, typed):
    page.evaluate("document.getElementById('whose').textContent = ''")
    page.fill("#student-id", typed)
    page.keyboard.press("Enter")
    page.locator("#whose:not(:empty)").wait_for()


def test_a_sheet_carries_its_problems_and_no_key(made):
    public = open_sheet(made.sheet, None)
    assert public == made.public[0]
    assert all(problem.x and not problem.choices for problem in public.problems)
    assert all(e.name == "" and e.data == Recipe() for e in public.assignment.exercises)
    assert len(public.options[0]["direction"]) > 1


@pytest.mark.parametrize("kind", ["sheet", "handout"])
def test_answering_by_keyboard_and_saving(made, page, assert_accessible, tmp_path, kind):
    def load():
        page.goto(getattr(made, kind).as_uri())
        if kind == "handout":
            assert_accessible(page)
            open_as(page, "aabara")

    load()
    page.get_by_role("button", name="Save answers").press("Enter")
    assert "nothing to save" in page.inner_text("form [role=status]")
    page.locator("[name='1.direction']").first.focus()
    for keys in ("ArrowDown", "Tab", "7", "Enter", "Enter"):
        page.keyboard.press(keys)
    signs = page.locator(".box", has=page.locator("[name='1.slope']")).get_by_role("button")
    for sign, text in ((0, "11"), (1, ""), (2, "140")):
        signs.nth(sign).click()
        page.keyboard.type(text)
    load()
    assert "3 of 8 answered" in page.inner_text("form")
    assert_accessible(page)
    with page.expect_download() as saved:
        page.get_by_role("button", name="Save answers").press("Enter")
    code = made.public[0].code
    assert saved.value.suggested_filename == f"answers-{code}.txt"
    assert "not handed in yet" in page.inner_text("form [role=status]")
    saved.value.save_as(file := tmp_path / "answers.txt")
    answers = [("1.direction", "B"), ("1.mean_x", "7"), ("1.slope", "-11/√(140)")]
    check = [("id check", id_check("aabara"))] if kind == "handout" else []
    assert list(read_answers(file)) == [("sheet code", code), *check, *answers]
    page.get_by_role("button", name="Copy answers").press("Enter")
    assert page.input_value("textarea") == file.read_text(encoding="utf-8")
    page.emulate_media(media="print")
    assert page.locator("button:visible").count() == 0


def test_the_boxes_work_where_no_draft_can_be_kept(made, page):
    page.add_init_script("Storage.prototype.setItem = () => { throw new Error('full') }")
    page.goto(made.sheet.as_uri())
    page.fill("[name='2.r']", "0.5")
    page.get_by_role("button", name="Copy answers").click()
    assert "not keeping a draft" in page.inner_text("form")
    assert "2.r = 0.5" in page.input_value("textarea")


def test_any_id_opens_the_same_sheet_in_the_browser_and_the_terminal(made, page):
    page.goto(made.handout.as_uri())
    for typed, owner in TYPED.items():
        open_as(page, typed)
        if owner is None:
            assert "No sheet opens with that id" in page.inner_text("#whose")
            assert page.inner_text("#sheet") == ""
            with pytest.raises(UnknownId):
                open_sheet(made.handout, typed)
            continue
        expected = replace(made.public[owner], student_id="", id_check=id_check(typed))
        assert open_sheet(made.handout, typed) == expected
        assert made.public[owner].code in page.inner_text("#sheet")
        assert page.get_attribute("#sheet", "data-id-check") == expected.id_check
        assert typed.strip() in page.inner_text("#whose")
        assert "Abara" not in page.content()
        assert (page.input_value("[name='1.r']") == "") or owner == 0
        if owner == 0:
            page.fill("[name='1.r']", "0.9")


def test_the_browser_and_the_terminal_agree_on_false_ids_too(page, tmp_path):
    ids = ["s4100x", "s4117x", "s4124x", "s4101x", "s4118x", "s4102x", "12"]
    generate("study-hours", tmp_path / "hw", roster=[Person(each) for each in ids])
    page.goto((handout := tmp_path / "hw/sheets/handout.html").as_uri())
    indexed = index_class(Person(each) for each in ids)
    tried = [f"S{n}x" for n in range(4090, 4200)] + [str(n) for n in range(100)]
    opened = page.evaluate("tried => Promise.all(tried.map(sheetNumber))", tried)
    assert opened == [indexed.ids.sheet_of(each) for each in tried] and len(set(opened)) == 15
    open_as(page, "s4131x")
    assert open_sheet(handout, "s4131x").code in page.inner_text("#sheet")


def test_the_browser_passes_over_a_check_digit(page, tmp_path):
    ids = [f"B{luhn(stem)}" for stem in Random(1).sample(range(202000, 205000), 25)]
    generate("study-hours", tmp_path / "hw", roster=[Person(each) for each in ids])
    page.goto((tmp_path / "hw/sheets/handout.html").as_uri())
    tried = [*ids, *(f"{each[:-1].lower()}0" for each in ids)]
    opened = page.evaluate("tried => Promise.all(tried.map(sheetNumber))", tried)
    assert opened == 2 * [index_class(map(Person, ids)).ids.sheet_of(each) for each in ids]


def test_the_handout_holds_no_name_initials_or_id(made):
    text = made.handout.read_text(encoding="utf-8")
    packed = text.split('handout="')[1].split('"')[0].split(".")[1:]
    prompt, index, opening, *rest = map(b64decode, packed)
    sheets = [zlib.decompress(opening + each).rpartition(b"\0")[2] for each in rest]
    assert all(sum(each.code.encode() in sheet for sheet in sheets) == 1 for each in made.public)
    everything = b"".join([text.encode(), prompt, index, *sheets]).lower()
    secrets = ["Abara", "Brandt", "A. A.", "12345", "67890", "@example"]
    assert not [secret for secret in secrets if secret.lower().encode() in everything]
    with pytest.raises(NeedsId) as raised:
        open_sheet(made.handout, None)
    assert raised.value.prompt in text


def test_without_scripts_each_page_says_what_to_do(made, browser):
    with browser.new_context(java_script_enabled=False) as context:
        page = context.new_page()
        for path in (made.sheet, made.handout):
            page.goto(path.as_uri())
            assert "web browser" in page.inner_text("main")
            assert page.locator("button:visible").count() == 0


@pytest.mark.parametrize("kind", ["sheet", "handout"])
def test_a_page_saved_again_can_still_be_read(made, page, tmp_path, kind):
    page.goto(getattr(made, kind).as_uri())
    if kind == "handout":
        open_as(page, "67890")
    snapshot = page.context.new_cdp_session(page).send("Page.captureSnapshot")["data"]
    copies = {
        "complete.htm": page.content().encode(),
        "single.mhtml": snapshot.encode(),
        "notepad.html": page.content().replace("\n", "\r\n").encode("utf-16"),
        "no suffix": page.content().encode(),
    }
    for name, content in copies.items():
        (path := tmp_path / name).write_bytes(content)
        assert is_sheet(path) and open_sheet(path, "aabara").code == made.public[0].code


def test_other_files_get_a_reason(made, tmp_path):
    cut_short = re.split(rb'(?<=data-grader-sheet=".{300})', made.sheet.read_bytes())[0]
    files = {
        "sheet.pdf": (b"%PDF-1.7", "only for reading"),
        "sheet.md": (b"# Week 3", "only for reading"),
        "course.html": (b"<!doctype html><p>Sign in", "holds no sheet"),
        "cut.html": (cut_short, "damaged"),
    }
    for name, (content, words) in files.items():
        (path := tmp_path / name).write_bytes(content)
        assert is_sheet(path)
        with pytest.raises(StudentError, match=f"{name}: .*{words}"):
            open_sheet(path, None)
    (table := tmp_path / "data.txt").write_bytes(b"x,y\n1,2\n")
    assert not is_sheet(table) and not is_sheet(tmp_path / "absent.csv")


def test_reading_a_sheet_loads_nothing_slow(made):
    script = (
        "import sys, pathlib; from grader.student.sheet_files import open_sheet;"
        "open_sheet(pathlib.Path(sys.argv[1])); print({'jinja2', 'sympy'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script, made.sheet]).strip() == b"set()"


@pytest.mark.parametrize(
    ("people", "words"),
    [
        ([Person("0012"), Person("4567")], "Type your student number (4 digits)."),
        ([Person("s01", email="a@b.c"), Person("s02", email="d@b.c")], "s##"),
        ([Person("a@b.c"), Person("d@b.c")], "Type the e-mail address"),
        ([Person("ada"), Person("ben")], "Type your student id or login."),
    ],
)
def test_the_handout_says_which_id_to_type(people, words):
    assert words in id_prompt(Wording(), people)


def test_a_prompt_gives_no_name_away():
    assert "abara" not in id_prompt(Wording(), [Person("abara1"), Person("abara2")])


def test_typing_another_id_closes_the_open_sheet(made, page):
    page.goto(made.handout.as_uri())
    open_as(page, "aabara")
    page.fill("[name='1.mean_x']", "7")
    page.fill("#student-id", "67890")
    assert page.inner_text("#sheet") == page.inner_text("#whose") == ""
    open_as(page, "aabara")
    assert page.input_value("[name='1.mean_x']") == "7"


def test_a_handout_of_the_first_release_still_opens():
    path = Path(__file__).parents[1] / "store" / "handout-0.1.0.html"
    assert [open_sheet(path, typed).initials for typed in ("120", "BEN@example.com")] == [
        "A. A.",
        "B. B.",
    ]
    with pytest.raises(UnknownId):
        open_sheet(path, "121")


def test_a_reload_reopens_the_handout_and_a_fresh_visit_does_not(made, page):
    page.goto(made.handout.as_uri())
    open_as(page, "aabara")
    page.fill("[name='1.mean_x']", "7")
    page.reload()
    assert page.input_value("[name='1.mean_x']") == "7"
    page.goto("about:blank")
    page.goto(made.handout.as_uri())
    assert page.input_value("#student-id") == ""
