"""Files of answers, from an LMS's zip or from anywhere else, as submissions."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

from msgspec.structs import replace

from grader.errors import DataError
from grader.files.answers import Pairs, parse_answers, take_identity
from grader.files.documents import PICTURE
from grader.files.zips import Member
from grader.lms.system import SubmittedFile
from grader.lms.systems import SYSTEMS
from grader.store.identity import as_code
from grader.store.records import Submission
from grader.store.submissions import fingerprint

LARGEST_ANSWERS = 20_000_000
_LARGEST_KEPT = 50_000
# The bundle of files that no LMS has grouped: one student's are all one attempt.
LOOSE = "loose"

# A submission, and the file that it was read from.
Arrival = tuple[Submission, bytes | None]
# Whether a text is the id of someone on the roster.
Known = Callable[[str], bool]


class Download(NamedTuple):
    """The files that an LMS has named, and the rest."""

    system: str
    named: list[tuple[Member, SubmittedFile]]
    others: list[Member]


def recognise(members: Sequence[Member]) -> Download:
    """The files of a zip or a folder, sorted by the LMS that named most of them, if any did."""
    for system in SYSTEMS:
        entries = [(member, system.read_file_name(member.name)) for member in members]
        named = [(member, entry) for member, entry in entries if entry]
        others = [
            member
            for member, entry in entries
            if not entry and PurePosixPath(member.name).name not in system.own_files
        ]
        # A student may happen to name one file as an LMS would.
        if named and len(named) >= len(others):
            return Download(system.name, named, others)
    return Download("", [], list(members))


def read_named(download: Download, source: str, origin: str, known: Known) -> Iterator[Arrival]:
    """A submission for each file that the LMS has named."""
    attempts = defaultdict(list)
    for member, entry in download.named:
        attempts[entry.account, entry.time].append((member, entry))
    for files in attempts.values():
        read = [_read(member, f"{source}, {member.name}", entry) for member, entry in files]
        entry = files[0][1]
        # A receipt's word on who sent the attempt outranks a guess from the file's name.
        stated = [sender for _, _, sender in read if sender in entry.ids]
        ids = [*stated, *filter(known, entry.ids), *entry.ids[-1:]][:1]
        time = entry.time or max(filter(None, (member.time for member, _ in files)), default=None)
        bundle = fingerprint([(each.answers, each.checksum) for each, _, _ in read], time)
        for (member, _), (submission, original, _) in zip(files, read, strict=True):
            whole = replace(
                submission,
                ids=tuple(ids) or submission.ids,
                name=entry.name or submission.name,
                time=time,
                guessed=entry.time is None,
                late=any(each.late for _, each in files),
                system=download.system,
                account=entry.account,
                file=member.name,
                bundle=bundle,
                origin=origin,
            )
            yield whole, original


def read_loose(member: Member, source: str, origin: str, known: Known) -> Arrival:
    """Whose file it is may be written in it, or be its name, part of that, or its folder's."""
    submission, original, _ = _read(member, source, None)
    path = PurePosixPath(member.name)
    whole = [path.stem, path.name, *path.parts[-2:-1]]
    pieces = [piece for each in whole for piece in _pieces(each)]
    ids = [*filter(known, whole)][:1]
    if not ids and not submission.ids:
        # A short piece, such as the 1 of "hw_1", may be someone's id by chance.
        ids = [piece for piece in pieces if len(piece) > 2 and known(piece)]
    code = submission.code or next(filter(None, map(as_code, pieces)), "")
    named = replace(
        submission,
        ids=tuple(dict.fromkeys((*ids, *submission.ids))),
        name=submission.name or path.stem,
        code=code,
        file=member.name,
        bundle=LOOSE,
        origin=origin,
    )
    return named, original


def _pieces(name: str) -> list[str]:
    """Cut at the plainest separators first, since an id may hold the others."""
    return [piece for marks in (r"[\s()]", r"[\s()_]", r"[\W_]") for piece in re.split(marks, name)]


def _read(
    member: Member, source: str, entry: SubmittedFile | None
) -> tuple[Submission, bytes | None, str]:
    pairs: Pairs = []
    data, sender, trouble = b"", "", ""
    try:
        if member.size > LARGEST_ANSWERS:
            raise DataError(f"it is over the limit of {LARGEST_ANSWERS // 10**6} MB for answers")
        data = member.read()
        if entry and entry.unwrap:
            pairs, sender = entry.unwrap(data)
        else:
            pairs = parse_answers(data, member.name)
    except DataError as error:
        trouble = str(error).removeprefix(f"{member.name}: ")
    code, ids, name, answers, id_check = take_identity(pairs)
    submission = Submission(
        source=source,
        ids=ids,
        name=name,
        code=code,
        id_check=id_check,
        answers=tuple(answers),
        trouble=trouble,
        checksum="" if answers else fingerprint(member.name, member.size, data),
    )
    # A person may have to read it: a PDF or a picture can hold more than was read from it.
    to_be_read = trouble or data.startswith(b"%PDF-") or any(PICTURE in text for _, text in answers)
    kept = data and (to_be_read or len(data) <= _LARGEST_KEPT)
    return submission, data if kept else None, sender
