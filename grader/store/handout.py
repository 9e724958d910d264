"""The class handout's contents: every student's sheet, and an index that finds one by id.

The packed form, which handout.js reads too, is pieces joined by dots: the format's number, and
then in base64 the prompt, the index as JSON, the opening, and each sheet. Sheets differ little, so
all continue one zlib stream, whose shared opening is stored once. Nothing is encrypted: the sheets
hold no names or ids, and anyone with the file can read them all.
"""

import zlib
from base64 import b64decode, b64encode
from collections.abc import Sequence

import msgspec

from grader.store.format_1_handout import open_first_handout
from grader.store.id_index import IdIndex

_FORMAT = "3."
_END_OF_OPENING = b"\0"
_ZLIB_WINDOW = 32_000


def pack_handout(prompt: str, index: IdIndex, sheets: Sequence[bytes]) -> str:
    """The handout's contents as text. `prompt` says which id to type."""
    shared = zlib.compressobj(4, memLevel=6)
    opening = shared.compress(sheets[0][-_ZLIB_WINDOW:] + _END_OF_OPENING)
    pieces = [
        prompt.encode(),
        msgspec.json.encode(index),
        opening + shared.flush(zlib.Z_SYNC_FLUSH),
    ]
    for sheet in sheets:
        own = shared.copy()
        pieces.append(own.compress(sheet) + own.flush())
    return _FORMAT + b".".join(map(b64encode, pieces)).decode()


def prompt_of(packed: str) -> str:
    """The sentence that says which id to type."""
    return b64decode(packed.removeprefix(_FORMAT).partition(".")[0]).decode()


def sheet_in_handout(packed: str, typed: str) -> bytes | None:
    """The sheet that an id opens, if any. Damage raises ValueError, IndexError or zlib.error."""
    if not packed.startswith(_FORMAT):
        return open_first_handout(packed, typed)
    _, index, opening, *sheets = packed.removeprefix(_FORMAT).split(".")
    number = msgspec.json.decode(b64decode(index), type=IdIndex).sheet_of(typed)
    if number is None:
        return None
    stream = b64decode(opening) + b64decode(sheets[number])
    return zlib.decompress(stream).rpartition(_END_OF_OPENING)[2]
