"""The handout's index opens every real id's sheet, and hides the real ids among false ones."""

from random import Random

import pytest

from grader.store.id_index import index_ids
from grader.store.records import Person


def numbered(numbers):
    return [Person(str(n), email=f"name{n}x@example.com") for n in numbers]


def opening(index, numbers):
    return {n for n in numbers if index.sheet_of(str(n)) is not None}


CLASS = Random(1).sample(range(1_000_000, 9_999_999), 300)


@pytest.mark.parametrize(
    "people",
    [
        numbered(CLASS),
        numbered(range(2024001, 2024300)),
        numbered(Random(1).sample(range(1000), 40)),
        numbered([7]),
        [Person("007"), Person("7"), Person("07", email="7@example.com")],
        [Person("kim@a.example"), Person("kim@b.example"), Person("kim")],
    ],
)
def test_every_real_id_opens_its_own_sheet(people):
    index = index_ids(people)
    for place, person in enumerate(people):
        assert {index.sheet_of(each) for each in person.ids} == {place}


def test_one_id_in_a_hundred_opens_and_the_same_ones_every_week():
    tried = range(3_000_000, 3_020_000)
    false = opening(index_ids(numbered(CLASS)), tried)
    assert 0.005 < len(false) / len(tried) < 0.02
    with_a_joiner = index_ids(numbered([5_555_555, *CLASS[::-1]]))
    assert opening(with_a_joiner, false) == false


def test_other_spellings_do_not_tell_a_real_id_from_a_false_one():
    index = index_ids(numbered(CLASS))
    for false in opening(index, range(3000)):
        assert index.sheet_of(f"00{false}") == index.sheet_of(f"{false}@example.com") is not None


def test_short_numbers_are_outnumbered_by_false_ones():
    real = range(103, 1000, 30)
    assert len(opening(index_ids(numbered(real)), range(1000))) > 8 * len(real)


def test_a_run_of_numbers_does_not_show():
    hundred = range(2024100, 2024200)
    assert opening(index_ids(numbered(hundred[20:50])), hundred) == set(hundred)


def test_the_ids_that_share_a_sheet_do_not_say_which_is_real():
    hundred = range(2024100, 2024200)
    real = Random(1).sample(hundred, 8)
    index = index_ids(numbered(real))
    sheets = [index.sheet_of(str(n)) for n in hundred]
    alike = 0
    for false in set(hundred) - set(real):
        swapped = [false if index.sheet_of(str(false)) == at else n for at, n in enumerate(real)]
        other = index_ids(numbered(swapped))
        alike += [other.sheet_of(str(n)) for n in hundred] == sheets
    assert alike > 4 * len(real)
