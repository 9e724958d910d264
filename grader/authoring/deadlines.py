"""What the settings allow one student: when their work is due, and how many attempts."""

from datetime import datetime
from zoneinfo import ZoneInfo

from grader.authoring.settings import Exceptions, Settings


def due_for(settings: Settings, own: Exceptions, section: str) -> datetime | None:
    """The student's own date, or else their section's, or else the class's.

    It carries a zone unless the instructor gave none, either with the date or as `time_zone`.
    """
    of_section = settings.sections.get(section)
    due = own.due or (of_section.due if of_section else None) or settings.due
    if due and due.tzinfo is None and settings.time_zone:
        return due.replace(tzinfo=ZoneInfo(settings.time_zone))
    return due


def attempts_for(settings: Settings, own: Exceptions) -> int | None:
    return own.attempts or settings.attempts
