"""Dates as people save them, read as one whole number each, which is called the date's key.

A key holds a value and the form that the cell had. It does not depend on the other cells, so batches agree on
it. Whether 03/04/2026 is in March or April, and whether 202603 is a month or an index, is settled from all
the keys together by `rows.periods`.
"""

import re
import unicodedata
from dataclasses import replace
from datetime import date
from enum import IntEnum
from functools import lru_cache

import numpy as np

from steelyard.messages import Message
from steelyard.rows.codes import factorize
from steelyard.rows.column import Array, Column, Label
from steelyard.rows.dropping import without_missing
from steelyard.rows.numbers import refuse


class Form(IntEnum):
    """What a key's value is. Saved summaries hold these numbers.

    From `DAY` to `YEAR`, it is the span's first day, counted from 1970. `UNORDERED` has the year and then the
    day and the month, two digits each, in the order in which they were written.
    """

    NUMBER = 0
    DAY = 1
    WEEK = 2
    MONTH = 3
    QUARTER = 4
    YEAR = 5
    UNORDERED = 6


FORMS = 8
# Excel counts days from the end of 1899. These are its numbers for 1970, and for 1990 and 2050.
EXCEL_1970, EXCEL_DAYS = 25_569, (32_874, 54_789)

_EPOCH = date(1970, 1, 1).toordinal()
_LARGEST_INDEX = 10**15
_MONTHS = "january february march april may june july august september october november december"
_MONTH_NUMBERS = {name[:end]: at for at, name in enumerate(_MONTHS.split(), 1) for end in (3, 4, None)}
_TIME_OF_DAY = re.compile(r"(?:,? +|T|(?<=日))(?:[上下]午 ?)?\d{1,2}[:时点].*|(?<=^\d{8})T\d{4}.*")
_YEAR, _DAY, _NAME = r"(?P<year>\d{4})", r"(?P<day>\d{1,2})(?:st|nd|rd|th)?", r"(?P<month>[a-z]{3,9})\.?"
_ANY_YEAR, _MONTH = r"(?P<year>\d{4}|\d\d)", r"(?P<month>\d{1,2})"
_SPELLINGS = [
    rf"{_YEAR}(?:[-/.]| ?年 ?){_MONTH}(?:[-/.]| ?月 ?){_DAY} ?[日号]?\.?",
    rf"{_YEAR}(?P<month>\d\d)(?P<day>\d\d)",
    rf"{_YEAR}(?:[-/m]| ?年 ?){_MONTH} ?(?:月份?)?",
    rf"{_MONTH}[-/]{_YEAR}",
    rf"(?P<first>\d{{1,2}})[-/.](?P<second>\d{{1,2}})[-/.]{_ANY_YEAR}",
    rf"{_DAY}[-/ ]?{_NAME}[-/ ,]*{_ANY_YEAR}",
    rf"{_NAME} {_DAY},? {_YEAR}",
    rf"{_NAME}[-/ ]{_ANY_YEAR}",
    rf"{_YEAR}[-/ ]{_NAME}(?:[-/ ]{_DAY})?",
    rf"{_YEAR}[- 年]?[q第](?P<quarter>[1-4])(?:季度)?",
    rf"q(?P<quarter>[1-4])[-/ ]{_YEAR}",
    rf"{_YEAR}-?w(?P<week>\d\d?)",
    rf"{_YEAR}年",
]
_MEND = Message("Give dates such as 2026-03-01, months such as 2026-03, or whole numbers that count time.")


def read_dates(column: Column) -> Column:
    """The column with keys as its categories. A cell that is no date and no whole number is refused."""
    present, rows = without_missing(_with_blanks_missing(column))
    if not len(present):
        return replace(
            column, values=np.zeros(len(column), np.uint8), categories=[0], absent=_gaps(column, rows)
        )
    codes, labels = factorize(present)
    keys = {code: key_of(label) for code, label in labels.items()}
    if bad := [code for code, key in keys.items() if key is None]:
        first = labels[int(codes[np.isin(codes, bad).argmax()])]
        refuse(
            present,
            np.isin(codes, bad),
            Message("unreadable date"),
            Message("It is {first!r}. {mend}", first=first, mend=_MEND),
        )
    distinct, places = np.unique(np.array(list(keys.values()), np.int64), return_inverse=True)
    table, values = np.zeros(max(keys) + 1, np.int32), np.zeros(len(column), np.int32)
    table[list(keys)] = places
    values[rows] = table.take(codes)
    return Column(column.name, values, distinct.tolist(), _gaps(column, rows), column.locate)


def _with_blanks_missing(column: Column) -> Column:
    is_blank = np.array([isinstance(label, str) and not label.strip() for label in column.categories or ()])
    if not is_blank.any():
        return column
    blank = is_blank.take(column.values, mode="clip")
    return replace(column, absent=blank if column.absent is None else column.absent | blank)


def _gaps(column: Column, present: Array | slice) -> Array | None:
    if isinstance(present, slice):
        return None
    absent = np.ones(len(column), bool)
    absent[present] = False
    return absent


def day_of(label: Label) -> Label:
    """The text of a timestamp without its time of day. Any other label stays as it is."""
    return (
        _TIME_OF_DAY.sub("", label.strip()) if isinstance(label, str) and key_of(label) is not None else label
    )


def key_of(label: Label) -> int | None:
    """The key of one cell, or None where it is no date. A timestamp counts on the day that it shows."""
    if isinstance(label, str):
        return _key_of_text(_TIME_OF_DAY.sub("", label.strip()))
    if isinstance(label, bool):
        return None
    if 19 * 10**12 <= label < 22 * 10**12:  # Such as 20260301093000.
        return _key_of_text(str(int(label))[:8])
    for per_second in (1, 10**3, 10**6, 10**9):  # Unix time, from 2001 on.
        if 10**9 <= label / per_second < 4 * 10**9:
            return int(label // (86_400 * per_second)) * FORMS + Form.DAY
    is_whole = abs(label) < _LARGEST_INDEX and label == int(label)
    return int(label) * FORMS if is_whole or EXCEL_DAYS[0] <= label <= EXCEL_DAYS[1] else None


@lru_cache(maxsize=1 << 14)
def _key_of_text(text: str) -> int | None:
    text = unicodedata.normalize("NFKC", text).lower()
    if re.fullmatch(r"-?\d{1,19}", text) and len(text) != 8:
        return key_of(int(text))
    match = next(filter(None, (re.fullmatch(spelling, text) for spelling in _SPELLINGS)), None)
    try:
        return match and _key_of_parts({name: part for name, part in match.groupdict().items() if part})
    except ValueError:
        return None


def _key_of_parts(parts: dict[str, str]) -> int:
    """Raises ValueError where the calendar has no such date."""
    number = {name: _MONTH_NUMBERS.get(part) or int(part) for name, part in parts.items()}
    year = number["year"]
    if len(parts["year"]) == 2:  # As in POSIX, these years run from 1969 to 2068.
        year += 2000 if year < 69 else 1900
    if "first" in number:
        date(year, *sorted((number["first"], number["second"])))
        return (year * 10_000 + number["first"] * 100 + number["second"]) * FORMS + Form.UNORDERED
    if "week" in number:
        first, form = date.fromisocalendar(year, number["week"], 1), Form.WEEK
    elif "quarter" in number:
        first, form = date(year, 3 * number["quarter"] - 2, 1), Form.QUARTER
    else:
        first = date(year, number.get("month", 1), number.get("day", 1))
        form = Form.DAY if "day" in number else Form.MONTH if "month" in number else Form.YEAR
    return (first.toordinal() - _EPOCH) * FORMS + form
