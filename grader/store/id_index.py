"""The class handout's index, which finds a student's sheet from their id and lists no ids.

An id's hash falls in one of many buckets, and a bucket that holds a real id names its sheet. There
are so few buckets that about one in a hundred of all other ids opens some sheet too. That turns
away most typing slips, and buries the real ids among false ones.

The hash has no salt on purpose. A class's handouts then accept the same false ids week after week,
so that comparing them weeds none out. handout.js looks ids up in the same way.
"""

import math
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from hashlib import sha256
from itertools import count, product
from typing import Annotated, NamedTuple

from msgspec import Meta, Struct

from grader.store.identity import fold, loose_id
from grader.store.records import Person

_BUCKETS_PER_ID = 100
# However short the class's numbers are, each bucket holds about this many that could be real.
_FEWEST_CANDIDATES = 8
# This many real numbers within one hundred would stand out from the false ones around them.
_CROWD = 5


class IdSpelling(Struct, frozen=True):
    """How an id is spelt before it is hashed.

    Each id has one spelling. If two were stored, as with a login and its e-mail address, then
    trying both would tell a real id from a false one.
    """

    drop_zeros: bool
    drop_domain: bool

    def of(self, identifier: str) -> str:
        bare = fold(identifier)
        bare = bare.partition("@")[0] if self.drop_domain else bare
        # JavaScript cannot fold case as Python does, but the two agree on the capitals that result.
        return (loose_id(bare) if self.drop_zeros else bare).upper()


class IdIndex(Struct, frozen=True):
    """Sheet numbers by bucket. Where ids share a bucket, more of the hash picks among several."""

    spelling: IdSpelling
    size: Annotated[int, Meta(gt=0)]
    buckets: dict[int, list[int | None]]

    def sheet_of(self, typed: str) -> int | None:
        """The number of the sheet that an id opens, if it opens one."""
        hashed = _hash(self.spelling.of(typed))
        sheets = self.buckets.get(hashed.bucket % self.size) or [None]
        return sheets[hashed.slot % len(sheets)]


class _IdHash(NamedTuple):
    """Two independent parts of an id's hash, each exact as a number in JavaScript."""

    bucket: int
    slot: int


def _hash(spelt: str) -> _IdHash:
    digest = sha256(spelt.encode(errors="replace")).digest()
    return _IdHash(int.from_bytes(digest[:6]), int.from_bytes(digest[6:12]))


def index_ids(people: Sequence[Person]) -> IdIndex:
    """An index in which each person's ids give their place in `people`."""
    owners = _owners(people)
    spelling = _loosest_spelling(owners)
    sheets = {spelling.of(identifier): sheet for identifier, sheet in owners.items()}
    crowds = [] if are_running_numbers(people) else _crowds(sheets)
    decoys = _decoys(crowds, sheets)
    size = 2 ** round(math.log2(_BUCKETS_PER_ID * len(decoys | sheets)))
    hidden = {identifier for crowd in crowds for identifier in crowd}
    if not are_running_numbers(people) and any(spelling.of(p.id) not in hidden for p in people):
        size = min(size, _most_buckets(people) or size)
    slots: defaultdict[int, dict[int, int | None]] = defaultdict(dict)
    for identifier, sheet in (decoys | sheets).items():
        hashed = _hash(identifier)
        slots[hashed.bucket % size][hashed.slot] = sheet
    return IdIndex(spelling, size, {bucket: _spread(slots[bucket]) for bucket in sorted(slots)})


def _owners(people: Sequence[Person]) -> dict[str, int | None]:
    """Whose each id is. A main id outranks the others; one that is shared is nobody's."""
    exact = IdSpelling(drop_zeros=False, drop_domain=False)
    main: defaultdict[str, set[int]] = defaultdict(set)
    any_id: defaultdict[str, set[int]] = defaultdict(set)
    for place, person in enumerate(people):
        main[exact.of(person.id)].add(place)
        for identifier in person.ids:
            any_id[exact.of(identifier)].add(place)
    claims = any_id | main
    return {each: min(places) if len(places) == 1 else None for each, places in claims.items()}


def _loosest_spelling(owners: Mapping[str, int | None]) -> IdSpelling:
    """The spelling that forgives the most, and still keeps different people's ids apart."""
    for drop_zeros, drop_domain in product((True, False), repeat=2):
        spelling = IdSpelling(drop_zeros, drop_domain)
        spelt = {spelling.of(identifier): owner for identifier, owner in owners.items()}
        if all(spelt[spelling.of(identifier)] == owner for identifier, owner in owners.items()):
            break
    return spelling


def _numbers(people: Sequence[Person]) -> list[str]:
    """The digits of the main ids, if those are numbers after one prefix, such as s0123."""
    prefixes = {person.id.rstrip("0123456789") for person in people}
    numbers = [person.id[len(min(prefixes)) :] for person in people] if len(prefixes) == 1 else []
    return numbers if all(0 < len(number) < 20 for number in numbers) else []


def are_running_numbers(people: Sequence[Person]) -> bool:
    """Whether the ids only count the class from 1, and so are no secret."""
    return sorted(map(int, _numbers(people))) == list(range(1, len(people) + 1))


def _most_buckets(people: Sequence[Person]) -> int | None:
    """The limit for ids that are short numbers, of which one in a hundred would be too few."""
    if not (numbers := _numbers(people)):
        return None
    possible: int = 10 ** max(map(len, numbers))
    return 1 << ((possible // _FEWEST_CANDIDATES).bit_length() - 1)


def _crowds(sheets: Mapping[str, int | None]) -> list[list[str]]:
    """The groups of ids that differ only in their last two digits, and would show as a run."""
    hundreds: defaultdict[str, list[str]] = defaultdict(list)
    for identifier in sheets:
        if re.fullmatch("[0-9]{2}", identifier[-2:]):
            hundreds[identifier[:-2]].append(identifier)
    return [crowd for crowd in hundreds.values() if len(crowd) >= _CROWD]


def _decoys(crowds: list[list[str]], sheets: Mapping[str, int | None]) -> dict[str, int | None]:
    """Every number in a crowd's hundred, each with the sheet of one of that crowd."""
    decoys = {}
    for crowd in crowds:
        hashes = {real: _hash(real).slot for real in crowd}
        for ending in range(100):
            decoy = f"{crowd[0][:-2]}{ending:02}"
            # The real id with the nearest hash. It needs no secret, since the ids that share a
            # sheet are all near each other, and they are the same ones every week.
            own = _hash(decoy).slot
            _, chosen = min((own ^ hashed, real) for real, hashed in hashes.items())
            decoys[decoy] = sheets[chosen]
    return decoys


def _spread(slots: Mapping[int, int | None]) -> list[int | None]:
    """The shortest list in which each slot, taken modulo its length, finds its own sheet."""
    for length in count(1):
        placed = {slot % length: sheet for slot, sheet in slots.items()}
        if all(placed[slot % length] == sheet for slot, sheet in slots.items()):
            break
    # A gap would narrow down which of the bucket's ids are real.
    fillers = [placed[at] for at in sorted(placed)]
    return [placed.get(at, fillers[at % len(fillers)]) for at in range(length)]
