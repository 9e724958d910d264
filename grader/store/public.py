"""What a student's own file says of their sheet, for `check` and `submit`. It holds no answer."""

import zlib
from base64 import b64decode, b64encode

import msgspec
from msgspec import Struct

from grader.authoring.assignment import Assignment
from grader.regression.problem import Problem


class PublicSheet(Struct, frozen=True, kw_only=True):
    """The exercises have lost their names and recipes, and the problems their `choices`.

    `options` holds, for each problem, the wording of each choice stage's options, in order.
    `wording` holds the instructor's changes to the catalogue. A sheet from the class handout has
    no `student_id`. Only one from a handout of release 0.1.0 has `initials`.
    """

    code: str
    assignment: Assignment
    problems: tuple[Problem, ...]
    options: tuple[dict[str, tuple[str, ...]], ...]
    wording: dict[str, str] = {}
    initials: str = ""
    student_id: str = ""
    # Set where classmates have this same sheet, so that its code does not say whose work it is.
    version: int = 0
    # Set once the handout has been opened: the check letters of the id that was typed.
    id_check: str = ""


def pack(sheet: PublicSheet) -> str:
    """The sheet in characters that no browser, editor or LMS has a reason to change."""
    return b64encode(zlib.compress(msgspec.json.encode(sheet), 1)).decode()


def unpack(packed: str) -> PublicSheet:
    """Raises ValueError or zlib.error for what `pack` did not make."""
    return msgspec.json.decode(zlib.decompress(b64decode(packed)), type=PublicSheet)
