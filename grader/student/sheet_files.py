"""Reading a student's own sheet, or their part of the class handout, from its HTML file."""

import quopri
import re
import zlib
from pathlib import Path
from urllib.parse import urlsplit

import msgspec

from grader.errors import StudentError
from grader.files.text import decode, read_bytes
from grader.rendering.wording import Wording
from grader.store.handout import prompt_of, sheet_in_handout
from grader.store.id_index import id_check
from grader.store.public import PublicSheet, unpack

_PAGES = (".html", ".htm", ".xhtml", ".mhtml", ".mht", ".webarchive")
_PRINTED = (".pdf", ".md", ".markdown")
# An attribute, since a browser that saves a page may drop its scripts and comments.
_EMBEDDED = re.compile(r"""data-grader-(sheet|handout)=["']?([\w+/=.]+)""")
_OPENING = re.compile(rb"\W*(<!?(doctype|html|-- saved)|PDF-)", re.IGNORECASE)


class NeedsId(StudentError):
    """The file is the class handout. `prompt` says which id to type."""

    def __init__(self, message: str, prompt: str) -> None:
        super().__init__(message)
        self.prompt = prompt


class UnknownId(NeedsId):
    """The handout has no sheet for the id that was given."""


def is_sheet(path: Path) -> bool:
    """Whether the file is meant as a sheet, in any format, as against a table of data."""
    if path.suffix.lower() in (*_PAGES, *_PRINTED):
        return True
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return _OPENING.match(file.read(200)) is not None


def as_path(source: str) -> Path:
    """A file's name, or its address as copied from a browser that is showing it."""
    if not source.lower().startswith("file:"):
        return Path(source)
    from urllib.request import url2pathname

    return Path(url2pathname(urlsplit(source).path))


def refuse_sheet(path: Path, key: str) -> None:
    """For a sheet that was given in place of something else. `key` names the reason."""
    if path.is_file() and is_sheet(path) and _EMBEDDED.search(decode(read_bytes(path))):
        raise StudentError(_about(path, key))


def open_sheet(path: Path, student_id: str | None = None) -> PublicSheet:
    """`student_id` picks a sheet from the handout, and is not needed for a student's own."""
    data = read_bytes(path)
    if b"Content-Transfer-Encoding: quoted-printable" in data[:4000]:  # saved as a single file
        data = quopri.decodestring(data)
    printed = data.startswith(b"%PDF") or path.suffix.lower() in _PRINTED
    found = None if printed else _EMBEDDED.search(decode(data))
    if found is None:
        key = "printed" if printed else "not_a_sheet" if is_sheet(path) else "not_a_page"
        raise StudentError(_about(path, key))
    kind, packed = found.groups()
    try:
        return unpack(packed) if kind == "sheet" else _from_handout(path, packed, student_id)
    except (ValueError, IndexError, zlib.error) as error:
        raise StudentError(_about(path, "damaged")) from error


def _from_handout(path: Path, packed: str, student_id: str | None) -> PublicSheet:
    prompt = prompt_of(packed)
    if not (student_id and student_id.strip()):
        raise NeedsId(_about(path, "needs_id", prompt=prompt), prompt)
    content = sheet_in_handout(packed, student_id)
    if content is None:
        raise UnknownId(_about(path, "unknown_id", id=student_id, prompt=prompt), prompt)
    sheet = msgspec.json.decode(content.partition(b"\n")[0], type=PublicSheet)
    if sheet.version:
        return msgspec.structs.replace(sheet, student_id=student_id.strip())
    return msgspec.structs.replace(sheet, id_check=id_check(student_id))


def _about(path: Path, key: str, **values: str) -> str:
    return f"{path}: {Wording().text(f'sheet_file.{key}', **values)}"
