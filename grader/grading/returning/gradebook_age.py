"""How old a gradebook is. A file of marks made from an old one could undo a teacher's changes."""

from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import NamedTuple

from grader.store.received import ReceivedFile, RememberedGradebook

HOURS_FRESH = 12


class Download(NamedTuple):
    """When a gradebook left the LMS, as far as we can tell."""

    time: datetime
    # Its file's modification time when it was last given.
    modified: datetime | None
    # Whether this run is the first to see this download.
    is_new: bool


def download_of(
    origin: str | None, known: RememberedGradebook | None, read: ReceivedFile | None
) -> Download:
    """`origin` is None unless it is given now. The others are our records of the same contents."""
    now = datetime.now(UTC)
    modified = None if origin is None else _modified(origin, now)
    if known is None:
        return Download(now, modified, True)
    # Release 0.1.0 kept no time, so the count starts now.
    time = known.downloaded or now
    seen = known.downloaded or (read.time if read else now)
    # A file that is dated in the future would otherwise be new each time that it is given.
    if modified and modified > seen and modified != known.modified:
        return Download(min(modified, now), modified, True)
    return Download(time, known.modified, False)


def is_outdated(gradebook: RememberedGradebook) -> bool:
    time = gradebook.downloaded
    return time is not None and datetime.now(UTC) - time > timedelta(hours=HOURS_FRESH)


def _modified(origin: str, now: datetime) -> datetime | None:
    """An upload has a name and no path, and is new. What is in a zip is as old as the zip."""
    path = Path(origin)
    if not path.is_absolute():
        return now
    for each in (path, *path.parents):
        with suppress(OSError, OverflowError, ValueError):
            if each.is_file():
                return datetime.fromtimestamp(each.stat().st_mtime, UTC)
    return None
