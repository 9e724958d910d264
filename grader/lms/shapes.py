"""What every LMS's files are turned into, and what each LMS's module has to provide."""

import html
import re
from collections.abc import Callable, Sequence
from datetime import datetime
from typing import NamedTuple

from grader.files.answers import Pairs
from grader.files.tables import Table
from grader.store.records import Account


class Column(NamedTuple):
    """An assignment's column in a gradebook. One with no place (`at`) is yet to be made."""

    at: int | None
    header: str
    title: str
    points: float | None
    # Where its comments are.
    comments: int | None = None
    # Why marks cannot be written to it.
    obstacle: str = ""


class Line(NamedTuple):
    """A person's row in a gradebook. `key` is what the LMS's zip calls them, if the row says."""

    source: str
    cells: list[str]
    account: Account
    key: str = ""
    handed_in: bool = False
    locked: bool = False


class Mark(NamedTuple):
    """A score as the gradebook writes numbers, and a comment in HTML."""

    line: Line
    score: str
    comment: str


class Upload(NamedTuple):
    """A file for the LMS, and where in the LMS it goes."""

    name: str
    content: bytes
    where: str


class Gradebook(NamedTuple):
    """`write` makes the upload file for one column."""

    system: str
    lines: list[Line]
    columns: list[Column]
    write: Callable[[Column, Sequence[Mark]], Upload]
    decimal_mark: str = "."
    # Cells that stand for no mark.
    unmarked: tuple[str, ...] = ("",)
    takes_comments: bool = False


class Entry(NamedTuple):
    """What an LMS's name for a file says. Files of one `account` and `time` are one attempt.

    `ids` holds what may be the sender's id, the likeliest first.
    """

    account: str
    name: str = ""
    ids: tuple[str, ...] = ()
    time: datetime | None = None
    late: bool = False
    # Reads a file in which the LMS wraps typed answers. It also gives the sender's id, or "".
    unwrap: Callable[[bytes], tuple[Pairs, str]] | None = None


class System(NamedTuple):
    """One LMS. Each function returns None for what is not this LMS's."""

    name: str
    read_gradebook: Callable[[Table], Gradebook | None]
    read_name: Callable[[str], Entry | None]
    # The name of every file that we may write for it.
    uploads: tuple[str, ...]


def as_points(cell: str) -> float | None:
    """A gradebook's number, in which the last point or comma is the decimal mark."""
    found = re.fullmatch(r"(-?[0-9][0-9.,\s]{0,20}?)(?:[.,]([0-9]{1,20}))?", cell)
    return float(re.sub(r"[.,\s]", "", found[1]) + f".{found[2] or 0}") if found else None


def decimal_mark_in(cells: Sequence[str]) -> str:
    return "," if any(re.fullmatch(r"[\d.]+,\d+", cell) for cell in cells) else "."


def as_html(paragraphs: Sequence[str]) -> str:
    return "".join(f"<p>{'<br>'.join(html.escape(each).splitlines())}</p>" for each in paragraphs)


def as_text(comment: str) -> str:
    """A comment from a gradebook, which may have come with or without its markup."""
    return html.unescape(re.sub(r"</?[a-z][a-z0-9]*(?: [^<>]*)?/?>", " ", comment)).strip()
