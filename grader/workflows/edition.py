"""The formats and the paper that a folder is written in, which later runs keep to."""

from collections.abc import Sequence

from msgspec import Struct

from grader.errors import InstructorError
from grader.store.database import Database
from grader.store.notes import Notes

FORMATS = ("html", "pdf", "md")
PAPERS = ("a4", "letter")


class Edition(Struct, frozen=True):
    """A paper that was `chosen` on the command line outlasts the one in the assignment file."""

    formats: tuple[str, ...]
    paper: str
    chosen: bool = False


_EDITIONS = Notes("edition", Edition)


def stored_edition(database: Database) -> Edition | None:
    return _EDITIONS.get(database, "")


def save_edition(database: Database, edition: Edition) -> None:
    _EDITIONS.save(database, {"": edition})


def next_edition(
    before: Edition | None, formats: Sequence[str] | None, paper: str | None, usual_paper: str
) -> Edition:
    """Formats are only ever added, so that late joiners get all that their classmates have."""
    if unknown := set(formats or ()) - set(FORMATS):
        raise InstructorError(
            f"there is no format {min(unknown)}; choose from {', '.join(FORMATS)}"
        )
    if paper not in (None, *PAPERS):
        raise InstructorError(f"there is no paper {paper}; choose from {', '.join(PAPERS)}")
    wanted = {*(formats or ()), *(before.formats if before else ())} or {"html"}
    chosen = paper or (before.paper if before and before.chosen else None)
    return Edition(tuple(filter(wanted.__contains__, FORMATS)), chosen or usual_paper, bool(chosen))
