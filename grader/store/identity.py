"""Sheet codes, file names, and ids compared as people and spreadsheets write them."""

import re
import unicodedata
from collections.abc import Iterable
from random import Random

from grader.store.records import Student

# No vowels, so no words; nothing that handwriting confuses, such as 0 and O or 5 and S.
_LETTERS = "CDFHJKMNPQRTWX"
_CHARACTERS = f"{_LETTERS}234679"
_CODE = re.compile(rf"[{_LETTERS}][{_CHARACTERS}]{{5}}")
_RESERVED = re.compile(
    r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?|key|class|handout|index", re.IGNORECASE
)


def fold(identifier: str) -> str:
    """An id with letter case, stray spaces and Unicode's duplicate forms ironed out."""
    return unicodedata.normalize("NFKC", identifier).strip().casefold()


def as_code(text: str) -> str | None:
    """The sheet code that the text spells, in any case and with any dash or none."""
    bare = re.sub(r"[\W_]", "", fold(text)).upper()
    return f"{bare[:3]}-{bare[3:]}" if _CODE.fullmatch(bare) else None


class Names:
    """Hands out sheet codes and file names that nobody in the class has yet."""

    def __init__(self, issued: Iterable[Student]) -> None:
        self._taken = {name.lower() for s in issued for name in (f" {s.code}", s.stem)}

    def code(self, seed: str) -> str:
        rng = Random(seed)
        while True:
            bare = rng.choice(_LETTERS) + "".join(rng.choices(_CHARACTERS, k=5))
            if self._claim(f" {bare[:3]}-{bare[3:]}"):
                return f"{bare[:3]}-{bare[3:]}"

    def stem(self, student_id: str, code: str) -> str:
        """The id where it is a safe file name; otherwise its safe part and the sheet code."""
        safe = re.sub(r"[^A-Za-z0-9@._+-]+", "_", student_id)[:80].strip("._-+@")
        if safe == student_id and not _RESERVED.fullmatch(safe) and self._claim(safe):
            return safe
        stem = f"{safe.replace('.', '_') or 'student'}_{code}"
        while not self._claim(stem):
            stem += "_"
        return stem

    def _claim(self, name: str) -> bool:
        """Windows and macOS take two names that differ in case for one."""
        fresh = name.lower() not in self._taken
        self._taken.add(name.lower())
        return fresh
