"""An answers file, as labelled pieces of text. What the labels mean is for marking to say."""

import re
from pathlib import Path

from grader.errors import DataError
from grader.files.tables import parse_table
from grader.files.text import decode, read_bytes

Pairs = list[tuple[str, str]]

_LABELLED = re.compile(r"([^=:≈\t]{1,200}?)\s*[=:≈\t]\s*(.*)")
_NUMBERED = re.compile(
    r"((?:Q|Question ?)?\d{1,2}(?:\.\d{1,2})?(?:\)|\.(?=\s))|\(\d{1,2}\))\s*(.*)", re.I
)
_SPACED = re.compile(
    r"((?:\d{1,2}\.)?[^\W\d][^,;]{0,60}?)(?:\s*[,;]\s*|\s+(?:is\s+)?)\"?([-−–+(.√$\d].*?)\"?"
)
_NEXT_ANSWER = re.compile(
    r"(?:[,;]\s*|\s{2,}|(?<=\d)\s(?!x\b))(?=[^\W\d][\w\u0304\u0302² -]{0,24}[=:≈])"
)


def read_answers(path: Path) -> Pairs:
    return parse_answers(read_bytes(path), str(path))


def parse_answers(data: bytes, name: str) -> Pairs:
    """(label, text) pairs from a text file or a small table. A line with no label has ""."""
    suffix = Path(name).suffix.lower()
    if suffix in (".csv", ".tsv", ".xlsx", ".xls", ".ods"):
        rows = [row.cells for row in parse_table(data, name).rows]
        if len(rows) == 2 and len(rows[0]) > 2:
            return list(zip(*rows, strict=False))
        return pairs_in("\n".join("\t".join(row) for row in rows))
    text = decode(data)
    if "\0" in text or text.startswith("%PDF"):
        raise DataError(f"{name}: this is not a text file")
    return pairs_in(text)


def pairs_in(text: str) -> Pairs:
    pairs: Pairs = []
    for line in map(str.strip, text.splitlines()):
        if line and not line.startswith("#"):
            pairs += map(_pair, _NEXT_ANSWER.split(line) if len(line) < 1000 else [line])
    return pairs


def _pair(line: str) -> tuple[str, str]:
    found = _LABELLED.fullmatch(line) or _NUMBERED.fullmatch(line) or _SPACED.fullmatch(line)
    return (found[1].strip(), found[2].strip()) if found else ("", line)
