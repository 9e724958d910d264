"""Times as downloads write them. A zone is kept where one is given, and never supplied."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta, timezone

from grader.lms.columns import heading

# How each month begins in English, German, French, Spanish, Italian, Dutch and Portuguese.
_MONTHS = (
    *("jan ene gen", "feb fev", "mar mrz maa mrt", "apr avr abr", "may mai mag mei"),
    *("jun juin giu", "jul juil lug", "aug aou ago", "sep set", "oct okt ott out", "nov"),
    "dec dez dic",
)
_CLOCK = re.compile(
    r"(?<![\d:+])(\d{1,2}):(\d\d)(?::(\d\d)(?:\.\d+)?)?\s*(?:([ap])\.?\s?m\b\.?)?", re.IGNORECASE
)
_ZONE = re.compile(r"\s*(?:(?:GMT|UTC|Z)|(?:GMT|UTC)?\s*([-+−])(\d{1,2}):?(\d\d)?)\s*")
_YEAR_FIRST = re.compile(r"(\d{4})[-/.](\d{1,2})[-/.](\d{1,2})")
_YEAR_LAST = re.compile(r"(\d{1,2})([-/.])(\d{1,2})\2(\d{4}|\d\d)")
_DAY_MONTH = re.compile(r"(\d{1,2})\.?[ -](?:de )?([^\W\d]{3,12})\.?,?[ -](?:de )?(\d{4})")
_MONTH_DAY = re.compile(r"([^\W\d]{3,12})\.? (\d{1,2}),? (\d{4})")


def read_time(text: str, day_first: bool = True) -> datetime | None:
    """None unless the text holds both a date and a time of day."""
    clock = _CLOCK.search(text[:100])
    date = _date(text[: clock.start()], day_first) if clock else None
    if clock is None or date is None:
        return None
    hour = int(clock[1])
    if clock[4]:
        hour = hour % 12 + (12 if clock[4] in "pP" else 0)
    try:
        zone = _zone(text[clock.end() :])
        return datetime(*date, hour, int(clock[2]), int(clock[3] or 0), tzinfo=zone)
    except ValueError:
        return None


def read_times(cells: Sequence[str]) -> tuple[list[datetime | None], bool]:
    """A column's times, and whether it had to be guessed which is the day in 1/2/2027."""
    one = [read_time(cell) for cell in cells]
    if not any(_YEAR_LAST.match(cell) for cell in cells):
        return one, False
    other = [read_time(cell, day_first=False) for cell in cells]
    if one == other or one.count(None) != other.count(None):
        return min(one, other, key=lambda times: times.count(None)), False
    # Homework comes in over days, and not over months.
    return min(one, other, key=_span), True


def _span(times: list[datetime | None]) -> int:
    days = [time.toordinal() for time in times if time]
    return max(days) - min(days)


def _date(text: str, day_first: bool) -> tuple[int, int, int] | None:
    if found := _YEAR_FIRST.search(text):
        year, month, day = int(found[1]), int(found[2]), int(found[3])
    elif found := _YEAR_LAST.search(text):
        day, month, year = int(found[1]), int(found[3]), int(found[4].rjust(3, "0").rjust(4, "2"))
        if not day_first and found[2] != ".":
            day, month = month, day
    elif found := _DAY_MONTH.search(text):
        year, month, day = int(found[3]), _month(found[2]), int(found[1])
    elif found := _MONTH_DAY.search(text):
        year, month, day = int(found[3]), _month(found[1]), int(found[2])
    else:
        return None
    return (year, month, day) if 1990 <= year < 2200 else None


def _month(word: str) -> int:
    starts = enumerate(_MONTHS, 1)
    return next((n for n, each in starts if heading(word).startswith(tuple(each.split()))), 0)


def _zone(text: str) -> timezone | None:
    """Letters such as EST or IST name several zones, so they count as none."""
    found = _ZONE.fullmatch(text)
    if found is None or found[1] is None:
        return UTC if found else None
    offset = timedelta(hours=int(found[2]), minutes=int(found[3] or 0))
    return timezone(offset if found[1] == "+" else -offset)
