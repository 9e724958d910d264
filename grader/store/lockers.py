"""The class handout's contents: a locker for each student, which any of their ids opens.

templates/handout.js opens the same lockers in a browser. The packed form is base64 pieces joined
by dots: the prompt, the salt, the opening, the keyring, and then each locker.

- Lockers differ little, so all continue one zlib stream, whose shared `opening` is stored once.
- The keyring has a record for each id: a tag to find it by, then a locker's number and key. The
  tag, and the cover over the rest, are derived from the id and the salt.
"""

import re
import struct
import zlib
from base64 import b64decode, b64encode
from collections import defaultdict
from collections.abc import Iterable, Sequence
from hashlib import pbkdf2_hmac, sha256

from grader.store.identity import fold
from grader.store.records import Person

_TAG = 8
_TICKET = struct.Struct(">I16s")
_RECORD = _TAG + _TICKET.size
_END_OF_OPENING = b"\0"
_ZLIB_WINDOW = 32_000


def pack_lockers(
    people: Sequence[Person], contents: Iterable[bytes], typical: bytes, prompt: str, seed: str
) -> str:
    """`typical` resembles the contents, and is open to anyone. `seed` is the assignment's."""
    salt = sha256(seed.encode() + typical).digest()[:16]
    shared = zlib.compressobj(4, memLevel=6)
    opening = shared.compress(typical[-_ZLIB_WINDOW:] + _END_OF_OPENING)
    opening += shared.flush(zlib.Z_SYNC_FLUSH)
    keys, lockers = [], []
    for person, content in zip(people, contents, strict=True):
        keys.append(sha256(f"{seed}/{person.id}/".encode() + content).digest()[:16])
        own = shared.copy()
        lockers.append(_covered(own.compress(content) + own.flush(), keys[-1], salt))
    records = sorted(
        _covered(bytes(_TAG) + _TICKET.pack(number, keys[number]), spelling.encode(), salt)
        for spelling, number in _owners(people).items()
    )
    pieces = (prompt.encode(), salt, opening, b"".join(records), *lockers)
    return b".".join(map(b64encode, pieces)).decode()


def prompt_of(packed: str) -> str:
    return b64decode(packed.partition(".")[0]).decode()


def open_locker(packed: str, typed: str) -> bytes | None:
    """What the id's locker holds, or None for an id that has none."""
    pieces = packed.split(".")
    salt, opening, keyring = map(b64decode, pieces[1:4])
    records = {
        keyring[at : at + _TAG]: keyring[at : at + _RECORD]
        for at in range(0, len(keyring), _RECORD)
    }
    for spelling in _spellings(typed):
        if record := records.get(_covered(bytes(_TAG), spelling.encode(), salt)):
            number, key = _TICKET.unpack(_covered(record, spelling.encode(), salt)[_TAG:])
            locker = _covered(b64decode(pieces[4 + number]), key, salt)
            return zlib.decompress(opening + locker).rpartition(_END_OF_OPENING)[2]
    return None


def _spellings(identifier: str) -> tuple[str, str]:
    """The id, then the id less any leading zeros, which spreadsheets and people leave off."""
    # JavaScript cannot fold case as Python does, but the two agree on the capitals that result.
    exact = fold(identifier).upper()
    return exact, re.sub(r"\A0+(?=[0-9]+\Z)", "", exact)


def _owners(people: Sequence[Person]) -> dict[str, int]:
    """Whose each spelling is. A main id outranks the others; one that is shared opens nothing."""
    claims: defaultdict[str, list[tuple[int, int]]] = defaultdict(list)
    for number, person in enumerate(people):
        for place, identifier in enumerate(person.ids):
            exact, short = _spellings(identifier)
            rank = min(place, 1)
            claims[exact].append((rank, number))
            claims[short].append((rank + 2, number))
    owners = {}
    for spelling, claimed in claims.items():
        best, owner = min(claimed)
        if all(number == owner for rank, number in claimed if rank == best):
            owners[spelling] = owner
    return owners


def _covered(data: bytes, secret: bytes, salt: bytes) -> bytes:
    """Covers data, or uncovers it. PBKDF2 is the key stream that Python and browsers both have."""
    stream = pbkdf2_hmac("sha256", secret, salt, 1, len(data))
    return (int.from_bytes(data) ^ int.from_bytes(stream)).to_bytes(len(data))
