"""The class handout's index, which finds a student's sheet from their id and lists no ids.

The hash of an id's family (see false_ids.py) falls in one of many buckets, and a bucket that holds
a real id's family says what it opens. There are so few buckets that about one in a hundred of all
other ids opens some sheet too. That turns away most typing slips, and buries the real ids.

The hash has no salt on purpose. A class's handouts then accept the same false ids week after week,
so that comparing them weeds none out. handout.js looks ids up in the same way.
"""

import math
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from functools import lru_cache
from hashlib import sha256
from itertools import count, product
from typing import Annotated, NamedTuple

from msgspec import Meta, Struct
from msgspec.structs import replace

from grader.store.check_digits import lengths_with_a_check_digit
from grader.store.false_ids import false_ids, seat_of
from grader.store.identity import fold, loose_id
from grader.store.records import Person

_BUCKETS_PER_FAMILY = 100
_CHECK_LETTERS = "CDFHJKMNPQRTWX"
_LETTER_AFTER_A_NUMBER = re.compile(r"(?<=[0-9]{5})-?[a-z]\Z")
_LAST_OF_A_NUMBER = re.compile(r"(?<=[0-9]{5})[0-9]\Z")

# A sheet's number for each place in a family, or one for them all.
_Sheets = tuple[int | None, ...]
_Holders = tuple[Person | None, ...]


class IdSpelling(Struct, frozen=True):
    """How an id is spelt before it is hashed.

    Each id has one spelling. If two were stored, as with a login and its e-mail address, then
    trying both would tell a real id from a false one.
    """

    drop_zeros: bool
    drop_domain: bool
    # A last letter is often worked out from the digits, and would fit only the real id of a family.
    drop_letter: bool = False
    # So is the last digit, in ids of these lengths.
    check_digit_in: tuple[int, ...] = ()

    def of(self, identifier: str) -> str:
        bare = fold(identifier)
        bare = bare.partition("@")[0] if self.drop_domain else bare
        bare = _LETTER_AFTER_A_NUMBER.sub("", bare) if self.drop_letter else bare
        # JavaScript cannot fold case as Python does, but the two agree on the capitals that result.
        spelt = (loose_id(bare) if self.drop_zeros else bare).upper()
        return _LAST_OF_A_NUMBER.sub("#", spelt) if len(spelt) in self.check_digit_in else spelt


class IdIndex(Struct, frozen=True):
    """What each bucket opens. Where families share one, more of the hash picks among several."""

    spelling: IdSpelling
    size: Annotated[int, Meta(gt=0)]
    buckets: dict[int, list[_Sheets]]

    def sheet_of(self, typed: str) -> int | None:
        """The number of the sheet that an id opens, if it opens one."""
        seat = seat_of(self.spelling.of(typed))
        hashed = _hash(seat.family)
        families = self.buckets.get(hashed.bucket % self.size) or [(None,)]
        sheets = families[hashed.slot % len(families)] or (None,)
        return sheets[seat.place % len(sheets)]


class ClassIndex(NamedTuple):
    """A class's index, and who holds each sheet. A false id holds a spare one.

    Sheets are numbered as the index first mentions them. Any other order would say more.
    """

    ids: IdIndex
    holders: tuple[Person, ...]
    spares: frozenset[Person]
    # The spares, and the students among them. Nothing in the handout may tell the two apart.
    crowded: frozenset[Person]

    def holder_of(self, typed: str) -> Person | None:
        """Whose sheet an id opens."""
        number = self.ids.sheet_of(typed)
        return None if number is None else self.holders[number]


class _IdHash(NamedTuple):
    """Two independent parts of a family's hash, each exact as a number in JavaScript."""

    bucket: int
    slot: int


def _hash(family: str) -> _IdHash:
    digest = _digest(family)
    return _IdHash(int.from_bytes(digest[:6]), int.from_bytes(digest[6:12]))


def _digest(text: str) -> bytes:
    return sha256(text.encode(errors="replace")).digest()


def id_check(typed: str) -> str:
    """Two letters for an answers file, which show a mistyped id and keep blind marking blind."""
    spelt = IdSpelling(drop_zeros=True, drop_domain=True, drop_letter=True).of(typed)
    return "".join(_CHECK_LETTERS[byte % len(_CHECK_LETTERS)] for byte in _digest(spelt)[:2])


def index_class(people: Iterable[Person]) -> ClassIndex:
    """The index of these people, in whatever order they come."""
    return _index_class(frozenset(people))


# One run asks for it to draw the sheets, and again to write the handout.
@lru_cache(maxsize=1)
def _index_class(people: frozenset[Person]) -> ClassIndex:
    as_listed = _owners(people)
    spelling = _loosest_spelling(as_listed)
    owners = {spelling.of(identifier): owner for identifier, owner in as_listed.items()}
    main = {spelling.of(person.id) for person in people}
    families, crowded_ids = false_ids(owners, main)
    # Where zeros are dropped, "07" is typed as another id, and so needs no spare.
    typable = (each for each in crowded_ids if spelling.of(each) == each)
    crowded = {each: owners[each] if each in main else Person(each) for each in typable}
    in_a_crowd = frozenset(filter(None, crowded.values()))
    # A login that opened one of a crowd's sheets would show that its number is real, and whose.
    opened = {each: owner for each, owner in owners.items() if owner not in in_a_crowd} | crowded

    size = 2 ** round(math.log2(_BUCKETS_PER_FAMILY * len(families)))
    slots: defaultdict[int, dict[int, _Holders]] = defaultdict(dict)
    for family, openings in families.items():
        hashed = _hash(family)
        slots[hashed.bucket % size][hashed.slot] = tuple(opened.get(e or "") for e in openings)
    buckets = {bucket: _spread(slots[bucket]) for bucket in sorted(slots)}
    mentioned = (each for bucket in buckets.values() for family in bucket for each in family)
    holders = tuple(dict.fromkeys(filter(None, mentioned)))
    numbers: dict[Person | None, int] = {holder: at for at, holder in enumerate(holders)}
    numbered = {
        bucket: [tuple(map(numbers.get, family)) for family in families_there]
        for bucket, families_there in buckets.items()
    }
    unopened = sorted(people - set(holders), key=lambda person: person.id)
    index = IdIndex(spelling, size, numbered)
    return ClassIndex(index, (*holders, *unopened), in_a_crowd - people, in_a_crowd)


def _owners(people: Collection[Person]) -> dict[str, Person | None]:
    """Whose each id is. A main id outranks the others; one that is shared is nobody's."""
    exact = IdSpelling(drop_zeros=False, drop_domain=False)
    main: defaultdict[str, set[Person]] = defaultdict(set)
    any_id: defaultdict[str, set[Person]] = defaultdict(set)
    for person in people:
        main[exact.of(person.id)].add(person)
        for identifier in person.ids:
            any_id[exact.of(identifier)].add(person)
    claims = any_id | main
    return {each: found.pop() if len(found) == 1 else None for each, found in claims.items()}


def _loosest_spelling(owners: Mapping[str, Person | None]) -> IdSpelling:
    """The spelling that forgives the most, and still keeps different people's ids apart."""
    for drop_zeros, drop_domain, drop_letter in product((True, False), repeat=3):
        spelling = IdSpelling(drop_zeros, drop_domain, drop_letter)
        if _keeps_apart(spelling, owners):
            break
    looser = replace(spelling, check_digit_in=lengths_with_a_check_digit(map(spelling.of, owners)))
    return looser if looser == spelling or _keeps_apart(looser, owners) else spelling


def _keeps_apart(spelling: IdSpelling, owners: Mapping[str, Person | None]) -> bool:
    spelt = {spelling.of(identifier): owner for identifier, owner in owners.items()}
    return all(spelt[spelling.of(identifier)] == owner for identifier, owner in owners.items())


def _spread(slots: Mapping[int, _Holders]) -> list[_Holders]:
    """The shortest list in which each slot, taken modulo its length, finds its own family."""
    for length in count(1):
        placed = {slot % length: family for slot, family in slots.items()}
        if all(placed[slot % length] == family for slot, family in slots.items()):
            break
    # A gap would narrow down which of the bucket's ids are real.
    fillers = [placed[at] for at in sorted(placed)]
    return [placed.get(at, fillers[at % len(fillers)]) for at in range(length)]
