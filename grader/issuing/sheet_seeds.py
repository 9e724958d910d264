"""Which seed each newcomer's sheet is drawn from, in a way that tells nobody an id.

Were a sheet drawn from its owner's id, anyone who guessed the seed could draw the sheet of each id
that opens the handout, and see which ids are real. So sheets are drawn by number, and go to the
students in the order in which the handout lists them. Both rest only on what the handout shows
anyway: a class with a false id in place of a real one gets the very same handout.
"""

from collections.abc import Sequence
from hashlib import sha256
from typing import NamedTuple

from grader.rendering.handout import LARGEST_CLASS, in_handout_order
from grader.store.id_index import are_running_numbers, index_ids
from grader.store.identity import fold
from grader.store.records import Person


class SheetSeed(NamedTuple):
    """A newcomer, and the seed of their sheet."""

    person: Person
    seed: str


def seeds_for_newcomers(
    joiners: Sequence[Person], issued: Sequence[Person], seed: str
) -> list[SheetSeed]:
    """A seed for each newcomer, in the order in which they must be given their sheets."""
    everyone = [*issued, *joiners]
    if not joiners or _nothing_to_hide(everyone):
        return [SheetSeed(person, f"{seed}/{fold(person.id)}") for person in joiners]
    new, shared = set(joiners), class_seed(everyone, seed)
    in_order = (person for person in in_handout_order(everyone) if person in new)
    return [SheetSeed(person, f"{shared}/{at}") for at, person in enumerate(in_order, len(issued))]


def class_seed(people: Sequence[Person], seed: str) -> str:
    """The seed, tied to this class, so that the seed alone does not remake its solutions."""
    if _nothing_to_hide(people):
        return seed
    buckets = list(index_ids(people).buckets)
    return f"{seed}/{sha256(str(buckets).encode()).hexdigest()}"


def _nothing_to_hide(people: Sequence[Person]) -> bool:
    """Whether the class gets no handout, or has ids that only count it."""
    return len(people) > LARGEST_CLASS or are_running_numbers(people)
