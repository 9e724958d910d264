"""A live connection to one assignment in an LMS, and the records that pass over it."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from datetime import datetime
from hashlib import blake2b
from math import ceil
from typing import ClassVar, NamedTuple
from urllib.parse import urlsplit

from grader.errors import InstructorError
from grader.files.zips import Member
from grader.store.records import LmsAccount, Person

# Told how many students have been read, and of how many.
Counted = Callable[[int, int], None]

_FEEDBACK_FILE = re.compile(r"feedback-[0-9a-f]{8}(?:-\d+)?\.html")
_USUAL_PORTS = {"https": 443, "http": 80}


class LmsError(InstructorError):
    """A request failed. If it was to change something, it may have done so all the same."""


class LmsRefusal(LmsError):
    """The LMS answered one request with a no. `code` is its own word or number for why."""

    def __init__(self, message: str, code: str = "") -> None:
        super().__init__(message)
        self.code = code


class TokenRefused(LmsError):
    """The LMS does not know the token, or it has expired."""


class LmsPage(NamedTuple):
    """An assignment's page in an LMS, or a course's. Its address holds nothing but the ids."""

    system: str
    # The address of the LMS itself, with any path and no closing slash.
    site: str
    url: str
    course: str = ""
    assignment: str = ""

    @property
    def host(self) -> str:
        return host_of(self.site)


class HeldFile(NamedTuple):
    """A feedback file that is in the LMS."""

    name: str
    folder: str = "/"
    url: str = ""
    size: int = 0


class LmsLateness(NamedTuple):
    """What an LMS's own late penalty goes by, for one student."""

    due: datetime
    seconds: int
    # Whether `seconds` have been set, by a teacher or by us, in place of the latest attempt's.
    overruled: bool = False


class LmsPenalty(NamedTuple):
    """A share of the points for each interval begun, which leaves a mark at `least` that share."""

    share: float
    interval_seconds: int
    least: float = 0.0

    def after(self, mark: float, seconds: int) -> float:
        """What is left of a mark, as a share of the points."""
        return max(mark - self.share * ceil(seconds / self.interval_seconds), min(mark, self.least))


class HeldMark(NamedTuple):
    """What the LMS holds for one student. `score` is before any late penalty of its own."""

    score: float | None = None
    excused: bool = False
    # As HTML, where the LMS keeps one comment that a new one would replace.
    comment: str = ""
    # The earliest first.
    files: tuple[HeldFile, ...] = ()
    # Set where there may be feedback that the LMS will not show us. It changes with each edit.
    unseen: str = ""
    # The LMS's word for how far marking has got, which has to be sent back as it is.
    state: str = ""
    # None where no penalty can be taken. `Connection.held` need give it only if it `sets_lateness`.
    lateness: LmsLateness | None = None


class FetchedAttempt(NamedTuple):
    """Work that was handed in at one time. A file is downloaded when it is read."""

    time: datetime
    text: str = ""
    files: Sequence[Member] = ()
    draft: bool = False


class Participant(NamedTuple):
    """A student in the LMS. `key` is its own id for them."""

    key: str
    account: LmsAccount
    attempts: Sequence[FetchedAttempt]
    mark: HeldMark
    # Why the LMS would not take a mark for them, to go before a list of names.
    refusal: str = ""


class LmsAssignment(NamedTuple):
    """An assignment as the LMS has it now."""

    title: str
    course: str
    points: float
    participants: list[Participant]
    takes_late_penalty: bool = False
    # What the instructor should know before marks are posted.
    advice: Sequence[str] = ()
    # Whether the LMS is keeping from its markers who is who.
    anonymous: bool = False
    # Its late penalty, where it tells us the rule.
    penalty: LmsPenalty | None = None


class Posting(NamedTuple):
    """A final mark for one student, with its feedback. Missing work has a score alone."""

    student: str
    key: str
    # None clears the mark.
    score: float | None
    lines: Sequence[str] = ()
    page: bytes = b""
    # Every line that we have given them before, to tell ours from a teacher's.
    earlier_lines: Sequence[str] = ()
    # How late the LMS is to take the work to be. None leaves that as it is.
    seconds_late: int | None = None

    @property
    def score_text(self) -> str:
        return "none" if self.score is None else f"{self.score:g}"

    @property
    def file_name(self) -> str:
        """The page's name, which changes with the feedback, and so shows whether the LMS has it."""
        content = "\n".join(self.lines).encode() + self.page
        return f"feedback-{blake2b(content, digest_size=4).hexdigest()}.html" if self.page else ""


class Connection(ABC):
    """One assignment in one LMS, reached with the instructor's own token.

    Every method may raise `LmsError`.
    """

    # Whether `post` can carry out a posting's `seconds_late`.
    sets_lateness: ClassVar[bool] = False

    def __init__(self, page: LmsPage) -> None:
        self.page = page

    @abstractmethod
    def people(self) -> list[Person]:
        """The course's students, with the ids that the LMS's own files give them."""

    @abstractmethod
    def assignment(self, counted: Counted) -> LmsAssignment:
        """The assignment, with everyone's work and marks. Call this before those below."""

    @abstractmethod
    def held(self, key: str) -> HeldMark:
        """What the LMS holds for one student at this moment."""

    @abstractmethod
    def shows_feedback(self, posting: Posting, held: HeldMark) -> bool:
        """Whether the LMS has as much of this feedback as it can take."""

    @abstractmethod
    def post(self, posting: Posting, held: HeldMark) -> None:
        """Send the mark and any feedback not yet `held`, keeping all that a person wrote."""

    @abstractmethod
    def close(self) -> None:
        """Let go of the network, until the next request."""


def seconds_late(time: datetime, due: datetime) -> int:
    return max(0, int(time.timestamp() - due.timestamp()))


def is_feedback_file(name: str) -> bool:
    """Whether a file in the LMS is a page that we posted."""
    return bool(_FEEDBACK_FILE.fullmatch(name))


def host_of(address: str) -> str:
    """The host that an address names, with its port unless that is the usual one."""
    parts = urlsplit(address if "//" in address else f"https://{address}")
    name = parts.hostname or ""
    name = f"[{name}]" if ":" in name else name
    return name if parts.port in (None, _USUAL_PORTS.get(parts.scheme)) else f"{name}:{parts.port}"


def is_loopback(address: str) -> bool:
    """Whether an address is on this computer."""
    return urlsplit(address).hostname in ("localhost", "127.0.0.1", "::1")
