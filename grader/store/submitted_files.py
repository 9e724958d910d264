"""The files that submissions were read from, where the folder has kept them."""

from typing import NamedTuple

from grader.store.database import Database


class Original(NamedTuple):
    """A file as a student sent it. Neither its name nor its content can be trusted."""

    name: str
    content: bytes


def original_file(database: Database, digest: str) -> Original | None:
    query = "SELECT json_extract(record, '$.file'), original FROM submissions WHERE digest = ?"
    name, content = database.connection.execute(query, (digest,)).fetchone() or (None, None)
    return Original(name or "", content) if content else None
