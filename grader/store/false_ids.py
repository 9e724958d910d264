"""The false ids that stand round each real one in the handout, and whose sheet each opens.

A class's numbers often lie in a short range, and a classmate knows which. One false id in a hundred
would be too few there. So ids that end in two digits come in families of ten, one from each ten of
their hundred, and a family opens or stays shut as a whole. No slip in one digit stays in a family.

| Real ids in the family | What its ten ids open |
|---|---|
| one | all, that student's sheet |
| two | about five each, in a way that is the same for four or five other pairs |
| more | a sheet each, which for a false id is a spare one |

None of this needs a secret, so each week's handout has the same false ids.
"""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

_LAST_TWO_DIGITS = re.compile(r"(.*)([0-9])([0-9])([^0-9]*)", re.DOTALL)
_LAST_NUMBER = re.compile(r"(.*?)([0-9]{1,18})([^0-9]*)", re.DOTALL)
_MOST_SHARING_A_FAMILY = 2
# So many would show where in their hundred the real ids lie, and so which of a family are false.
_CROWDED_HUNDRED = 20
_SHORTEST_RUN = 5
# Numbers from 1 still only count the class when this share of them is left.
_SHARE_OF_A_COUNT = 0.75

# For each id of a family, the id whose sheet it opens. One stands for all ten, where they agree.
Openings = tuple[str | None, ...]


class Seat(NamedTuple):
    """An id's family, and its place there. One with no two digits to end in is a family itself."""

    family: str
    place: int


class FalseIds(NamedTuple):
    """What each family opens. `crowded` holds every id that has a sheet to itself, real or not."""

    families: dict[str, Openings]
    crowded: set[str]


class _Hundred(NamedTuple):
    """The ids that differ only in their last two digits."""

    head: str
    tail: str

    def families(self) -> Iterator[list[str]]:
        for check in range(10):
            yield [f"{self.head}{tens}{(check - 3 * tens) % 10}{self.tail}" for tens in range(10)]


def seat_of(identifier: str) -> Seat:
    """handout.js works this out in the same way."""
    if not (found := _LAST_TWO_DIGITS.fullmatch(identifier)):
        return Seat(identifier, 0)
    head, tens, units, tail = found.groups()
    return Seat(f"{head}\n{(3 * int(tens) + int(units)) % 10}\n{tail}", int(tens))


def false_ids(real: Collection[str], main: Collection[str]) -> FalseIds:
    """For a class's ids, of which the `main` ones have to open their sheets at any price.

    The rest are given up where they crowd, since spare sheets hide only one kind of id.
    """
    families: dict[str, Openings] = {each: (each,) for each in real if not _hundred_of(each)}
    crowded: set[str] = set()
    in_runs = _in_runs(real)
    with_runs = _by_hundred(in_runs)
    for hundred in with_runs:
        for family in hundred.families():
            opened = tuple(each if each in real else in_runs.get(each) for each in family)
            families[seat_of(family[0]).family] = opened
    for hundred, held in _by_hundred(real).items():
        if hundred in with_runs:
            continue
        all_crowded = sum(each in main for each in held) >= _CROWDED_HUNDRED
        for family in hundred.families():
            members = [each for each in family if each in held]
            if not (members or all_crowded):
                continue
            if len(members) > _MOST_SHARING_A_FAMILY or len(held) >= _CROWDED_HUNDRED:
                members = [each for each in members if each in main]
            if all_crowded or len(members) > _MOST_SHARING_A_FAMILY:
                crowded.update(family)
                families[seat_of(family[0]).family] = tuple(family)
            else:
                families[seat_of(family[0]).family] = _shared_out(family, members)
    return FalseIds(families, crowded)


def _hundred_of(identifier: str) -> _Hundred | None:
    found = _LAST_TWO_DIGITS.fullmatch(identifier)
    return _Hundred(found[1], found[4]) if found else None


def _by_hundred(ids: Collection[str]) -> dict[_Hundred, set[str]]:
    hundreds: defaultdict[_Hundred, set[str]] = defaultdict(set)
    for identifier in ids:
        if hundred := _hundred_of(identifier):
            hundreds[hundred].add(identifier)
    return hundreds


def _shared_out(family: Sequence[str], members: Sequence[str]) -> Openings:
    """A family with two real ids at most. Places pair off by their sum, and each pair is parted."""
    if len(members) < 2:
        return (members[0] if members else None,)
    first, second = members
    total = family.index(first) + family.index(second)
    return tuple(first if place <= (total - place) % 10 else second for place in range(10))


def _in_runs(real: Collection[str]) -> dict[str, str]:
    """The ids in and around runs of numbers, each with the real id whose sheet it opens."""
    series: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
    for found in filter(None, map(_LAST_NUMBER.fullmatch, real)):
        series[found[1], found[3]].append(found[2])
    opened = {}
    for (head, tail), digits in series.items():
        numbers, width = sorted(set(map(int, digits))), min(map(len, digits))
        counted = _count_from_one(numbers)
        for number, stands_for in (_round_runs(numbers, counted) | counted).items():
            if (identifier := f"{head}{stands_for:0{width}}{tail}") in real:
                opened[f"{head}{number:0{width}}{tail}"] = identifier
    return opened


def _count_from_one(numbers: Sequence[int]) -> dict[int, int]:
    """Those that only count the class. They are no secret, and get no false ids."""
    ranks = (rank for rank, number in enumerate(numbers, 1) if rank >= _SHARE_OF_A_COUNT * number)
    counted = numbers[: max(ranks, default=0)]
    return {number: number for number in counted} if 2 * len(counted) >= len(numbers) else {}


def _round_runs(numbers: Sequence[int], counted: Collection[int]) -> dict[int, int]:
    """A run with no gaps is repeated over a block of twice its length at least.

    Any stretch of its length could then be the class, and no spare sheets are needed.
    """
    opened: dict[int, int] = {}
    for _, ranked in groupby(enumerate(numbers), key=lambda each: each[1] - each[0]):
        run = [number for _, number in ranked]
        if len(run) < _SHORTEST_RUN or run[0] in counted:
            continue
        unit = max(100, 10 ** len(str(2 * len(run) - 1)))
        block = range(run[0] // unit * unit, (run[-1] // unit + 1) * unit)
        if bisect_left(numbers, block.stop) - bisect_left(numbers, block.start) == len(run):
            opened |= {number: run[(number - run[0]) % len(run)] for number in block}
    return opened
