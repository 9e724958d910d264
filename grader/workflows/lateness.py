"""How late an attempt was. A penalty never rests on a guess."""

from datetime import UTC, datetime, timedelta
from math import ceil
from zoneinfo import ZoneInfo

from grader.authoring.settings import Settings
from grader.workflows.attempts import Attempt

# How far behind UTC the clocks of any zone stand.
_BEHIND = timedelta(hours=12)


def days_late(attempt: Attempt, due: datetime | None, settings: Settings) -> int | None:
    """Days or parts of days; None where it may have been late, but how late is not known."""
    time = attempt.time
    if due is None or time is None or attempt.guessed:
        # Only a table's time is the time of handing in. A zip's may be that of the download.
        doubtful = due and time and not attempt.parts[-1].submission.bundle
        return None if attempt.late or doubtful else 0
    if time.tzinfo is None and settings.download_time_zone:
        time = time.replace(tzinfo=ZoneInfo(settings.download_time_zone))
    if time.tzinfo is None:
        return None if days_after(time.replace(tzinfo=UTC) + _BEHIND, due, settings) else 0
    return days_after(time, due, settings)


def days_after(time: datetime, due: datetime, settings: Settings) -> int:
    """Days or parts of days from the end of the grace to a time that has a zone."""
    over = time - due.astimezone(UTC) - timedelta(minutes=settings.late.grace_minutes)
    return max(0, ceil(over / timedelta(days=1)))


def seems_late(attempt: Attempt, due: datetime | None, settings: Settings) -> bool:
    """A guess, taking a time with no zone to be on the due date's clock. It can ask for review."""
    days = days_late(attempt, due, settings)
    if days is None and due and attempt.time and not attempt.late:
        return attempt.time.replace(tzinfo=None) > due.replace(tzinfo=None)
    return days != 0


def after_penalty(score: float, out_of: float, days: int, settings: Settings) -> float:
    share = min(days * settings.late.per_day, settings.late.most)
    return max(0.0, round(score - share * out_of, 9))
