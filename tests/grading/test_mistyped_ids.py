"""A mistyped id can open a classmate's sheet in the handout. That work is never the classmate's."""

import pytest
from click.testing import CliRunner

from grader.cli import cli
from grader.grading.grade import grade
from grader.issuing.generate import generate
from grader.store.records import Person

CLASS = [Person(str(2024100 + n), email=f"{name}@example.com") for n, name in enumerate("abcdef")]


def handed_in(tmp_path, typed):
    """The results, from the file that is saved after typing this id."""
    generate("study-hours", out := tmp_path / "hw", roster=CLASS, seed="1")
    (tmp_path / "typed.txt").write_text("mean_x = 3\nmean_y = 4\n")
    given = [out / "sheets/handout.html", tmp_path / "typed.txt", "--out", tmp_path]
    assert CliRunner().invoke(cli, ["submit", *map(str, given), "--id", typed]).exit_code == 0
    [saved] = tmp_path.glob("answers-*")
    assert typed not in saved.read_text()
    return grade(out, [saved]).results


@pytest.mark.parametrize("typed", ["2024101", "02024101", " B@Example.com", "b@mail.example.com"])
def test_any_spelling_of_ones_own_id_needs_no_review(tmp_path, typed):
    results = handed_in(tmp_path, typed)
    assert [e.student.person for e in results.outcomes if e.status == "graded"] == [CLASS[1]]


def test_work_under_a_false_id_waits_and_may_be_anyones(tmp_path):
    results = handed_in(tmp_path, "2024191")
    [item] = results.reviews
    assert item.kind == "unmatched" and item.anyones and "mistyped" in item.reason
    assert all(each.status == "no_submission" for each in results.outcomes)
