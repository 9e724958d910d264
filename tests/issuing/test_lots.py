"""A seed remakes a class's sheets, and guessing it tells nobody who is in the class."""

from itertools import count
from random import Random

import pytest

from grader.folder import open_folder
from grader.issuing.generate import generate, numbered_students
from grader.store.id_index import index_class
from grader.store.records import Person
from grader.store.students import all_students

NUMBERS = sorted(Random(1).sample(range(1_000_000, 9_999_999), 7))
CLASS = [Person(str(number), f"Name {number}") for number in NUMBERS]


@pytest.fixture
def make(tmp_path):
    """Makes a folder from each roster in turn, and gives its handout and everyone's sheet."""
    folders = (tmp_path / str(number) for number in count())

    def made(*rosters, **options):
        out = next(folders)
        for roster in rosters:
            generate("study-hours", out, roster=roster, seed="1", **options)
        with open_folder(out) as folder:
            sheets = {s.person.id: (s.code, s.problems) for s in all_students(folder.database)}
        return (out / "sheets/handout.html").read_bytes(), sheets

    return made


def impostors(people):
    """For each person, a false id that opens their sheet."""
    indexed = index_class(people)
    return [
        Person(
            str(next(n for n in count(5_000_000) if indexed.holder_of(str(n)) == each)), "Nobody"
        )
        for each in people
    ]


@pytest.mark.parametrize("versions", [None, 3])
@pytest.mark.parametrize("size", [1, 2, 7])
def test_a_class_of_false_ids_gets_the_very_same_handout(make, size, versions):
    real = CLASS[:size]
    false = impostors(real)[::-1]
    assert make(real, versions=versions)[0] == make(false, versions=versions)[0]


def test_nor_does_a_late_joiner_show(make):
    false = [*CLASS[:-1], impostors(CLASS)[-1]]
    assert make(CLASS[:-1], CLASS)[0] == make(CLASS[:-1], false)[0]


def test_the_same_seed_and_class_give_the_same_sheets_in_any_order(make):
    handout, sheets = make(CLASS)
    assert make(CLASS[::-1]) == (handout, sheets)
    assert list(sheets) == [person.id for person in CLASS]


@pytest.mark.parametrize("versions", [None, 3])
def test_the_seed_alone_remakes_nobodys_sheet(make, versions):
    def codes(roster):
        return {code for code, _ in make(roster, versions=versions)[1].values()}

    assert codes(CLASS).isdisjoint(codes(CLASS[:1]) | codes(numbered_students(len(CLASS))))
