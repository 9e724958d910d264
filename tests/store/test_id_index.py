"""The handout's index opens every real id's sheet, and hides the real ids among false ones."""

from collections import Counter
from functools import partial
from itertools import combinations
from random import Random

import pytest

from grader.store.id_index import index_class
from grader.store.records import Person


def with_logins(numbers):
    """A class whose logins do not depend on their numbers, and end in no digits."""
    logins = ("".join(Random(at).choices("abcdefgh", k=9)) for at in range(len(numbers)))
    return [
        Person(str(n), email=f"{login}@example.com")
        for n, login in zip(numbers, logins, strict=True)
    ]


def opening(people, numbers):
    indexed = index_class(people)
    return {n for n in numbers if indexed.holder_of(str(n))}


def drawn_from(span, size=300):
    return with_logins(Random(span).sample(range(20240000, 20240000 + span), size))


NUMBERS = Random(1).sample(range(1_000_000, 9_999_999), 300)
FAMILY = [2024100 + 10 * tens + (7 * tens) % 10 for tens in range(10)]


@pytest.mark.parametrize(
    "people",
    [
        with_logins(NUMBERS),
        with_logins(range(2024001, 2024300)),
        with_logins([*range(1001, 1031), 2000, 98765]),
        with_logins([n for n in range(1, 140) if n % 9]),
        with_logins([7]),
        [
            Person(f"u{n}", email=f"student{n}@x.org", other_ids=(str(n + 94),))
            for n in range(1, 31)
        ],
        [Person("007"), Person("7"), Person("07", email="7@example.com")],
        [Person("kim@a.example"), Person("kim@b.example"), Person("kim")],
        [Person("202401a"), Person("202401b"), Person("202401")],
    ],
)
def test_every_id_opens_its_own_sheet(people):
    indexed = index_class(people)
    assert not indexed.spares
    for person in people:
        assert {indexed.holder_of(each) for each in person.ids} == {person}


def test_whatever_the_roster_a_main_id_opens_its_sheet_and_no_login_opens_a_classmates():
    rng = Random(5)
    for _ in range(150):
        shape, span = rng.choice(["{}", "{:05}", "s{}", "s{:03}x"]), rng.choice([40, 150, 3000])
        numbers = rng.sample(range(span), rng.randint(1, 38))
        people = [
            Person(shape.format(n), other_ids=(f"login{rng.randrange(span)}",)) for n in numbers
        ]
        indexed = index_class(people)
        for person in people:
            assert indexed.holder_of(person.id) == person
            assert indexed.holder_of(person.other_ids[0]) in (person, None)


def test_one_id_in_a_hundred_opens_and_the_same_ones_every_week():
    tried = range(3_000_000, 3_040_000)
    false = opening(with_logins(NUMBERS), tried)
    assert 0.005 < len(false) / len(tried) < 0.02
    assert opening(with_logins([*NUMBERS, 5_555_555])[::-1], false) == false


def test_a_slip_in_one_digit_is_turned_away():
    real = [str(n) for n in NUMBERS[:40]]
    for at in range(7):
        slips = {f"{n[:at]}{d}{n[at + 1 :]}" for n in real for d in range(1, 10)} - set(real)
        assert len(opening(with_logins(NUMBERS), slips)) < 0.04 * len(slips)


def test_other_spellings_do_not_tell_a_real_id_from_a_false_one():
    people = with_logins(NUMBERS)
    indexed = index_class(people)
    for false in opening(people, range(3000)):
        spellings = (str(false), f"00{false}", f"{false}@example.com")
        assert len(set(map(indexed.holder_of, spellings))) == 1


@pytest.mark.parametrize("span", [600, 1500, 3000, 10_000, 100_000])
def test_no_number_is_singled_out_even_by_its_owners_login(span):
    people = drawn_from(span)
    indexed = index_class(people)
    for person in people:
        hundred = (indexed.holder_of(f"{person.id[:-2]}{ending:02}") for ending in range(100))
        sharing = Counter(hundred)[person]
        by_login = indexed.holder_of(person.email)
        assert (sharing >= 4 and by_login == person) or (person in indexed.crowded and not by_login)


def luhn(stem):
    doubled = (sum(divmod(int(d) * (2 - at % 2), 10)) for at, d in enumerate(str(stem)[::-1]))
    return 10 * stem + -sum(doubled) % 10


def weighted(modulus, weights, stem):
    total = sum(int(d) * weight for d, weight in zip(str(stem), weights, strict=False))
    return 10 * stem + -total % modulus % 10


@pytest.mark.parametrize(
    "rule", [luhn, partial(weighted, 11, range(8, 1, -1)), partial(weighted, 10, (7, 3, 1) * 3)]
)
@pytest.mark.parametrize("size", [25, 300])
def test_a_check_digit_does_not_pick_out_the_real_number(rule, size):
    stems = Random(size).sample(range(2020000, 2050000), size)
    people = with_logins([rule(stem) for stem in stems])
    indexed = index_class(people)
    for stem, person in zip(stems, people, strict=True):
        valid = (rule(stem // 100 * 100 + ending) for ending in range(100))
        sharing = sum(indexed.holder_of(str(each)) == person for each in valid)
        assert indexed.holder_of(person.id) == person and (
            sharing >= 4 or person in indexed.crowded
        )


def test_numbers_with_no_check_digit_keep_their_last_one():
    classes = [Random(seed).sample(range(2020000, 2090000), 8 + seed) for seed in range(40)]
    classes += (range(2020000, 2020000 + 30 * step, step) for step in (1, 5, 7, 10, 37, 100))
    assert not any(index_class(with_logins(each)).ids.spelling.check_digit_in for each in classes)


def test_two_in_a_family_give_the_index_that_other_pairs_would():
    indexes = {pair: index_class(with_logins(pair)).ids for pair in combinations(FAMILY, 2)}
    for index in indexes.values():
        alike = [pair for pair, other in indexes.items() if other == index]
        assert len(alike) >= 4 and len({n for pair in alike for n in pair}) == 2 * len(alike)


@pytest.mark.parametrize(("numbers", "size"), [(FAMILY, 3), (range(2024100, 2024200), 30)])
def test_a_crowd_gives_the_index_that_any_other_there_would(numbers, size):
    crowds = (with_logins(Random(seed).sample(numbers, size)) for seed in range(10))
    first, *others = map(index_class, crowds)
    assert len(first.holders) == len(numbers)
    assert all(other.ids == first.ids for other in others)


@pytest.mark.parametrize(("size", "starts"), [(30, (3, 41, 70)), (300, (1, 250, 688))])
def test_a_run_of_numbers_could_start_anywhere(size, starts):
    runs = ([Person(str(2024000 + start + n)) for n in range(size)] for start in starts)
    first, *others = (index_class(run).ids for run in runs)
    assert all(other == first for other in others)


def test_crowded_numbers_beside_a_login_open_nothing():
    numbers = Random(2).sample(range(2024100, 2024200), 30)
    people = [Person(each.email, other_ids=(each.id,)) for each in with_logins(numbers)]
    assert not opening(people, numbers) and not index_class(people).spares


def test_numbers_that_count_the_class_have_no_false_neighbours():
    counted = {n for n in range(1, 40) if n % 9}
    people = [Person(f"s{n:04}") for n in counted]
    assert {n for n in range(100) if index_class(people).holder_of(f"s{n:04}")} == counted


def with_check_letter(number):
    return f"{number}{'TRWAGMYFPDXBNJZSQVHLCKE'[number % 23]}"


def test_a_check_letter_does_not_pick_the_real_id_out_of_its_family():
    numbers = Random(3).sample(range(45_000_000, 45_100_000), 40)
    people = with_logins([with_check_letter(n) for n in numbers])
    indexed = index_class(people)
    for number, person in zip(numbers, people, strict=True):
        hundred = (with_check_letter(number // 100 * 100 + ending) for ending in range(100))
        assert indexed.holder_of(person.id) == person
        assert sum(indexed.holder_of(each) == person for each in hundred) >= 4
