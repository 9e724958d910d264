"""Where ids crowd, false ones open spare sheets, which nothing tells from the students' own."""

from collections import Counter

import pytest
from click.testing import CliRunner

from grader.cli import cli
from grader.folder import open_folder
from grader.grading.grade import grade
from grader.issuing.generate import generate, update
from grader.store.records import Person
from grader.store.roster import Roster
from grader.store.students import all_students
from grader.student.sheet_files import UnknownId, open_sheet

FAMILY = [str(2024100 + 10 * tens + (7 * tens) % 10) for tens in range(10)]
NAMES = ["ada", "ben", "cy", "di", "eve", "fay"]
SECTIONS = "due = 2027-03-01 12:00:00\nsections.ada.due = 2027-03-02 12:00:00\n"
FEW_DATASETS = """
title = "Few"
story = "There are {n} cases."
ask = ["slope"]
x = { name = "u", label = "u" }
y = { name = "v", label = "v" }
data = { numbers = "free", r = [0.3, 0.99], pairs = [4, 4], x_range = [1, 4], y_range = [1, 5] }
"""


def people_at(*places):
    named = zip(places, NAMES, strict=False)
    return [Person(FAMILY[at], name, f"{name}@example.com", section=name) for at, name in named]


def handout(out, people, **options):
    generate("study-hours", out, roster=people, seed="1", **options)
    return out / "sheets/handout.html"


def sheets(out):
    with open_folder(out) as folder:
        return {each.person.id: each for each in (*all_students(folder.database), *folder.spares)}


def test_the_handout_is_the_same_whichever_of_the_crowd_are_real(tmp_path):
    pages = []
    for name, places in (("a", (0, 1, 2)), ("b", (8, 3, 5))):
        page = handout(tmp_path / name, people_at(*places))
        (tmp_path / name / "assignment.toml").write_text(SECTIONS)
        update(tmp_path / name)
        pages.append(page.read_bytes())
    assert pages[0] == pages[1]
    assert len({open_sheet(page, each).code for each in FAMILY}) == 10


def test_only_students_get_files_and_only_their_numbers_open_the_handout(tmp_path):
    done = generate("study-hours", out := tmp_path / "hw", roster=people_at(0, 1, 2))
    assert done.students == 3 and len(list(out.glob("s*/2024*.html"))) == 6
    assert any("not by a login or an e-mail address: 3" in note for note in done.notes)
    with pytest.raises(UnknownId, match=r"Type your student number \(7 digits\)\.$"):
        open_sheet(out / "sheets/handout.html", "ada@example.com")


@pytest.mark.parametrize("versions", [None, 3])
def test_a_joiner_takes_the_sheet_that_their_id_opened(tmp_path, versions):
    page = handout(out := tmp_path / "hw", people_at(0, 1, 2), versions=versions)
    before = [open_sheet(page, each).code for each in FAMILY]
    handout(out, people_at(0, 1, 2, 6), versions=versions)
    assert [open_sheet(page, each).code for each in FAMILY] == before
    now = sheets(out)
    assert [now[each].code for each in FAMILY] == before
    assert {each for each in FAMILY if not now[each].spare} == {FAMILY[at] for at in (0, 1, 2, 6)}


def test_a_joiner_who_makes_a_crowd_changes_nobodys_sheet(tmp_path):
    handout(out := tmp_path / "hw", people_at(0, 1))
    before = sheets(out)
    page = handout(out, people_at(0, 1, 2))
    now = sheets(out)
    assert before.items() <= now.items() and len({each.code for each in now.values()}) == 10
    assert all(open_sheet(page, each).code == now[each].code for each in FAMILY)


def test_students_still_have_equal_shares_of_the_versions(tmp_path):
    handout(out := tmp_path / "quiz", people_at(0, 1, 2, 4, 7, 9), versions=3)
    dealt = Counter(each.version for each in sheets(out).values() if not each.spare)
    assert dealt == {1: 2, 2: 2, 3: 2}


@pytest.mark.parametrize(("with_code", "kind"), [(True, "other_code"), (False, "fits_classmate")])
def test_sound_work_on_a_spare_sheet_waits_and_then_gets_full_marks(tmp_path, with_code, kind):
    handout(out := tmp_path / "hw", people_at(0, 1, 2))
    spare = sheets(out)[FAMILY[5]]
    asked = ("mean_x", "mean_y", "r", "slope", "intercept")
    lines = [f"student id: {FAMILY[0]}", f"sheet code: {spare.code}" if with_code else ""]
    lines += (f"{stage} = {float(spare.problems[0].key[stage]):.5f}" for stage in asked)
    (answers := tmp_path / "answers.txt").write_text("\n".join(lines))
    [item] = grade(out, [answers]).results.reviews
    assert item.kind == kind and "nobody" in item.reason
    assert CliRunner().invoke(cli, ["settle", str(out), kind, "sheet"]).exit_code == 0
    results = grade(out, []).results
    assert not results.reviews and results.outcomes[0].score == 5


def crowd(size):
    return [Person(str(2024100 + 3 * at + at % 2)) for at in range(size)]


def data_of_students(out):
    with open_folder(out) as folder:
        assert len(folder.spares) > 60
        return Roster.of(folder.database)


def test_spares_do_not_make_students_share_data_that_would_go_round(tmp_path):
    """There are about 60 of these, and students who share wait for each other's feedback."""
    generate("screen-time", out := tmp_path / "hw", roster=crowd(30), seed="1")
    assert not data_of_students(out).shares_data
    update(out, [*crowd(30), *(Person(f"late{letter}") for letter in "abcdefgh")])
    assert not data_of_students(out).shares_data


def test_spares_do_not_use_up_the_data_that_can_be_drawn(tmp_path):
    (exercise := tmp_path / "few.toml").write_text(FEW_DATASETS)
    generate(exercise, out := tmp_path / "hw", roster=crowd(20), seed="1")
    assert not data_of_students(out).shares_data
