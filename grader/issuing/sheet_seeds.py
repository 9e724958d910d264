"""Which seed each newcomer's sheet is drawn from, in a way that tells nobody an id.

Were a sheet drawn from its owner's id, anyone who guessed the seed could draw the sheet of each id
that opens the handout, and see which ids are real. So sheets are drawn by number, and go to the
students and the spares in the order in which the handout lists them. Both rest only on what the
handout shows anyway: a class with a false id in place of a real one gets the very same handout.
"""

from collections.abc import Collection, Sequence
from hashlib import sha256
from typing import NamedTuple

from grader.rendering.handout import LARGEST_CLASS
from grader.store.id_index import index_class
from grader.store.identity import fold
from grader.store.records import Person


class SheetSeed(NamedTuple):
    """A newcomer or a false id, and the seed of their sheet."""

    person: Person
    seed: str


def seeds_for_newcomers(
    newcomers: Sequence[Person], everyone: Sequence[Person], drawn: int, seed: str
) -> list[SheetSeed]:
    """A seed for each, in the order in which they must be given sheets, after those `drawn`."""
    if not newcomers or _nothing_to_hide(everyone):
        return [SheetSeed(person, f"{seed}/{fold(person.id)}") for person in newcomers]
    new, shared = set(newcomers), class_seed(everyone, seed)
    in_order = (person for person in index_class(everyone).holders if person in new)
    return [SheetSeed(person, f"{shared}/{at}") for at, person in enumerate(in_order, drawn)]


def class_seed(people: Sequence[Person], seed: str) -> str:
    """The seed, tied to this class, so that the seed alone does not remake its solutions."""
    if _nothing_to_hide(people):
        return seed
    buckets = list(index_class(people).ids.buckets)
    return f"{seed}/{sha256(str(buckets).encode()).hexdigest()}"


def _nothing_to_hide(people: Collection[Person]) -> bool:
    """Whether the class gets no handout, or has ids that only count it from 1, as s0001 does."""
    if len(people) > LARGEST_CLASS:
        return True
    prefixes = {person.id.rstrip("0123456789") for person in people}
    if len(prefixes) != 1:
        return False
    numbers = {person.id[len(min(prefixes)) :].lstrip("0") for person in people}
    return numbers == {str(number) for number in range(1, len(people) + 1)}
