"""The sheets that are nobody's, which false ids open in the handout where real ids are crowded.

They are kept so that the handout stays the same, and so that work on one can be marked.
"""

from collections.abc import Iterable

from grader.store.database import Database
from grader.store.notes import Notes
from grader.store.records import Student

# By false id.
_SPARES = Notes("spare sheet", Student)


def all_spares(database: Database) -> list[Student]:
    return list(_SPARES.all(database).values())


def save_spares(database: Database, new: Iterable[Student], taken: Iterable[Student]) -> None:
    """Those that are `taken` have gone to the late joiners whose ids opened them."""
    with database.transaction():
        for spare in taken:
            _SPARES.remove(database, spare.person.id)
        _SPARES.save(database, {spare.person.id: spare for spare in new})
