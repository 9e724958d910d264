"""An answers file, as labelled pieces of text. What the labels mean is for marking to say."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from grader.errors import DataError
from grader.files import documents
from grader.files.tables import OLD_OFFICE, ZIP, is_workbook, parse_table
from grader.files.text import decode, read_bytes
from grader.parsing.answer_layout import pairs_in_rows
from grader.parsing.answer_lines import CODE, ID, ID_CHECK, NAME, POINT, is_number, names_a_stage
from grader.parsing.answer_rows import Cells

# Each answer as (label, text), in the order written.
Pairs = list[tuple[str, str]]

# Far more than anyone's answers, and little enough to read in moments.
LONGEST_TEXT = 100_000
_LARGEST_TABLE = 2_000_000
_NOT_TEXT = (
    (rb"\s{0,9}%PDF", "a PDF"),
    (rb"\xff\xd8\xff|\x89PNG|GIF8[79]a|II\*\0|MM\0\*|RIFF....WEBP", "a photo or picture"),
    (rb"....ftyp(?:hei|hev|mif|avif)", "a photo or picture"),
    (rb"....ftyp|ID3[\2-\4]|OggS|RIFF....(?:WAVE|AVI )", "a video or sound recording"),
    (rb"\x1f\x8b|7z\xbc\xaf|Rar!\x1a", "a compressed archive"),
)
_ADVICE = "type the answers into a text file or a Word document"
# "slope,1,5" with no quotation marks: a decimal comma, typed by hand into a CSV file.
_SPLIT_DECIMAL = re.compile(r"(?:^|(?<=[\r,]))([^,\r\n]+,[-−]?\d+,\d+)[, ]*(?=[\r\n]|\Z)", re.M)
_HTML = re.compile(r"\s*<(?:!doctype|!--|html|head|body|meta|p|div|span|h\d|[ou]l|table)\b", re.I)


class IdentifiedAnswers(NamedTuple):
    """An answers file's sheet code, ids and name as they were typed, and its other pairs."""

    code: str
    ids: tuple[str, ...]
    name: str
    pairs: Pairs
    # What the handout wrote in place of the id that opened it.
    id_check: str


def read_answers(path: Path) -> Pairs:
    return parse_answers(read_bytes(path), str(path))


def parse_answers(data: bytes, name: str) -> Pairs:
    """(label, text) pairs from text, a small table, a web page, or a Word or RTF document.

    Nothing but comments and headings is left out: a line with no label has the label "".
    """
    for start, kind in _NOT_TEXT:
        if re.match(start, data, re.DOTALL):
            raise DataError(f"{name}: this is {kind}, which cannot be marked; {_ADVICE}")
    suffix = Path(name).suffix.lower()
    if data.startswith(ZIP):
        text = documents.word_text(data, name)
        if text is None:
            return _table_pairs(data, name)
    elif data.startswith(OLD_OFFICE) and suffix != ".xls":
        raise DataError(f"{name}: this is an old or locked Office file; save it as .docx or .xlsx")
    elif suffix in (".csv", ".tsv", ".xls"):
        return _table_pairs(data, name)
    else:
        text = _plain_text(data, name)
    _require_short(len(text), LONGEST_TEXT, name)
    pairs = pairs_in(text)
    if documents.PICTURE in text and not any(all(pair) for pair in take_identity(pairs).pairs):
        raise DataError(f"{name}: this holds a picture and no typed answers; {_ADVICE}")
    return pairs


def _require_short(size: int, most: int, name: str) -> None:
    if size > most:
        raise DataError(f"{name}: this is too long to be one student's answers")


def _plain_text(data: bytes, name: str) -> str:
    _require_short(len(data), documents.LARGEST, name)
    text = decode(data)
    if "\0" in text:
        raise DataError(f"{name}: this is not a text file; {_ADVICE}")
    if text.startswith("{\\rtf"):
        return documents.rtf_text(text)
    return documents.html_text(text, name) if _HTML.match(text) else text


def _table_pairs(data: bytes, name: str) -> Pairs:
    _require_short(len(data), _LARGEST_TABLE, name)
    table = parse_table(data, name)
    _require_short(sum(len(cell) for row in table.rows for cell in row.cells), LONGEST_TEXT, name)
    split_decimals = set() if is_workbook(data) else set(_SPLIT_DECIMAL.findall(decode(data)))
    rows = [_table_row(row.cells, table.separator, split_decimals) for row in table.rows]
    _require_short(sum(len(cell) + 1 for row in rows for cell in row), LONGEST_TEXT, name)
    return pairs_in_rows(rows)


def _table_row(cells: list[str], separator: str, split_decimals: set[str]) -> Cells:
    """A table's row, with any cells put back together that were typed as one."""
    cells = [_plain(cell) for cell in cells]
    filled = list(filter(None, cells))
    if filled and re.search(r"[=:≈] ?[-−]?\d", POINT.sub("", filled[0])):
        # A typed line that happens to be in a table: its commas are its own.
        return [separator.join(filled).replace("\t", "  ")]
    if ",".join(filled) in split_decimals and len(filled) == 3 and names_a_stage(filled[0]):
        return [filled[0], ",".join(filled[1:])]
    return cells


def pairs_in_html(html: str) -> Pairs:
    """The pairs in an LMS's online-text box."""
    return pairs_in(documents.html_text(html, "the online text"))


def pairs_in(text: str) -> Pairs:
    """The pairs in typed text, in the order written."""
    if len(text) > LONGEST_TEXT:
        return [("", text)]
    if braced := re.fullmatch(r'\s*\{(\s*"[^{}]*)\}\s*', text):
        text = braced[1]  # a JSON object is labels and answers too
    rows = [_cells(line) for line in text.splitlines() if line.strip()]
    for at, (above, below) in enumerate(pairwise(list(rows))):
        if len(above) == len(below) == 1 and (table := _header_and_row(above[0], below[0])):
            rows[at : at + 2] = table
    return pairs_in_rows(rows)


def _header_and_row(above: str, below: str) -> list[list[str]] | None:
    """Two lines as labels and their answers, if commas or semicolons cut them up that way."""
    for mark in ";,":
        labels, answers = ([cell.strip() for cell in line.split(mark)] for line in (above, below))
        if len(labels) == len(answers) > 1:
            words = not any(is_number(each) or re.search(r"[=:#]| \W?\d", each) for each in labels)
            if words and names_a_stage(labels[-1]) and any(map(is_number, answers)):
                return [labels, answers]
    return None


def _cells(line: str) -> list[str]:
    if line.lstrip().startswith("|"):
        return [_plain(cell) for cell in line.strip().strip("|").split("|")]
    return [_plain(cell) for cell in line.split("\t")]


def _plain(text: str) -> str:
    """The text with nothing invisible in it, and one kind of space."""
    if text.isascii() and text.isprintable():
        return text.strip()
    seen = (c for c in re.sub(r"\s", " ", text) if unicodedata.category(c) not in ("Cc", "Cf"))
    return "".join(seen).strip()


def take_identity(pairs: Iterable[tuple[str, str]]) -> IdentifiedAnswers:
    """The pairs, with those that say who wrote them set apart.

    Two different codes come back joined by " or ", which is no sheet's code.
    """
    found: dict[str, dict[str, str]] = {CODE: {}, ID: {}, NAME: {}, ID_CHECK: {}}
    rest = []
    for label, text in pairs:
        kind = next((kind for kind in found if re.fullmatch(kind, label, re.I)), None)
        if not label and re.fullmatch(r"[\w.+-]{1,64}@[\w.-]{1,200}", text):
            kind = ID
        if kind is None:
            rest.append((label, text))
        elif text:
            same = re.sub(r"\W", "", text) if kind == CODE else text
            found[kind].setdefault(same.casefold(), text)
    codes, ids, names, checks = (tuple(each.values()) for each in found.values())
    return IdentifiedAnswers(" or ".join(codes), ids, " ".join(names), rest, " ".join(checks))


def point_in(label: str) -> str | None:
    """The x in a label such as "prediction at 7" or "residual (x = 3)"."""
    point = POINT.search(label)
    return point["x"] if point else None


def answers_text(comments: Sequence[str], code: str, pairs: Iterable[tuple[str, str]]) -> str:
    """The file that a student hands in."""
    lines = [f"# {comment}" for comment in comments]
    lines.append(f"sheet code: {code}")
    lines += (f"{label} = {text}" if label else text for label, text in pairs)
    return "".join(f"{' '.join(line.split())}\n" for line in lines)
