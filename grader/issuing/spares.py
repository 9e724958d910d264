"""Which spare sheets a class's handout lacks, and which of them pass to late joiners."""

from collections.abc import Sequence
from typing import NamedTuple

from grader.rendering.handout import LARGEST_CLASS
from grader.store.id_index import index_class
from grader.store.records import Person, Student


class SparePlan(NamedTuple):
    """The false ids that have no sheet yet, and the spare that each joiner's id has been opening.

    A joiner takes that one. Any other would show who had joined, and they may have begun on it.
    """

    wanted: list[Person]
    inherited: dict[Person, Student]


def plan_spares(
    everyone: Sequence[Person], joiners: Sequence[Person], stored: Sequence[Student]
) -> SparePlan:
    if not 0 < len(everyone) <= LARGEST_CLASS:
        return SparePlan([], {})
    indexed = index_class(everyone)
    by_id = {spare.person.id: spare for spare in stored}
    spelt = ((person, indexed.ids.spelling.of(person.id)) for person in joiners)
    return SparePlan(
        [each for each in indexed.holders if each in indexed.spares and each.id not in by_id],
        {person: by_id[identifier] for person, identifier in spelt if identifier in by_id},
    )
