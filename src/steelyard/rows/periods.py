"""From the keys of all the dates in a column to periods: days, weeks, months, quarters or years."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import date
from typing import Literal, get_args

import numpy as np

from steelyard.errors import InputError
from steelyard.limits import MAX_SLICES
from steelyard.messages import Message
from steelyard.rows.column import Array, Label
from steelyard.rows.dates import EXCEL_1970, EXCEL_DAYS, FORMS, Form, key_of
from steelyard.rows.quartiles import MOST_UNCUT_NUMBERS

Unit = Literal["day", "week", "month", "quarter", "year"]
UNITS: tuple[Unit, ...] = get_args(Unit)
# The title under which periods travel beside the slices. No column can have it.
TIME = "\0time"

# A unit is chosen to give no more periods than this.
_MOST_CHOSEN = 40
_MONTHS_IN = {"month": 1, "quarter": 3, "year": 12}
_YEARS = (1900, 2199)


@dataclass(frozen=True)
class PeriodCodes:
    """For each key, its place in `times` and its period, as a code into `names`, which are in time order.

    `times` has days, or the numbers of an index, for which `unit` is None.
    """

    unit: Unit | None
    times: Array
    codes: Array
    names: list[str]

    @classmethod
    def of(cls, keys: Array, unit: Unit | None, column: str) -> "PeriodCodes":
        """`unit` is chosen if it is None. `column` is how messages name the column."""
        times, finest = _settled(keys, column)
        if finest is None:
            if unit is not None:
                raise InputError(
                    "{column} holds an index, which has no {unit}s. Leave out `period=`.",
                    column=column,
                    unit=unit,
                )
            return cls(None, times, *_bands(times))
        if unit is not None and UNITS.index(unit) < UNITS.index(finest):
            raise InputError(
                '{column} holds {finest}s, so it cannot be cut into {unit}s. Use `period="{finest}"`.',
                column=column,
                finest=finest,
                unit=unit,
            )
        unit = unit or _chosen_unit(times, finest)
        ordinals, codes = np.unique(_ordinals(times, unit), return_inverse=True)
        if len(ordinals) > MAX_SLICES:
            raise InputError(
                "{column} has over {limit:,} {unit}s, which is the limit. Use a longer `period=`.",
                column=column,
                limit=MAX_SLICES,
                unit=unit,
            )
        return cls(unit, times, codes, [_name(ordinal, unit) for ordinal in ordinals.tolist()])


def group_keys(keys: Array, unit: Unit | None, column: str, whole: bool) -> tuple[Array, list[int]]:
    """A group for each key, and one key of each group. Keys share a group if they surely share a period.

    Unless the keys are those of the `whole` column, later ones may change what these mean.
    """
    if whole or (unit is not None and not np.isin(keys % FORMS, (Form.NUMBER, Form.UNORDERED)).any()):
        codes = PeriodCodes.of(keys, unit, column).codes
        return codes, keys[np.unique(codes, return_index=True)[1]].tolist()
    check_date_count(len(keys), column)
    return np.arange(len(keys)), keys.tolist()


def check_date_count(count: int, column: str) -> None:
    if count > MAX_SLICES:
        raise InputError(
            "{column} has over {limit:,} different times, and batches cannot know which periods they make. "
            "Give dates as in 2026-03-01 with `period=`, or number the periods yourself.",
            column=column,
            limit=MAX_SLICES,
        )


def periods_of_slices(values: Collection[Label], unit: Unit | None) -> dict[Label, str] | None:
    """The period of each value of a `by` column, in time order, or None where it is not to be cut.

    Dates are cut if they are many, or a `unit` is given. Numbers must have the form 202603 or 20260301.
    """
    if not values or (unit is None and len(values) <= MOST_UNCUT_NUMBERS):
        return None
    keys = []
    for value in values:
        key = key_of(value) if isinstance(value, str) or 190_000 < value < 22_000_000 else None
        if key is None or (isinstance(value, str) and key % FORMS == Form.NUMBER):
            return None
        keys.append(key)
    try:
        periods = PeriodCodes.of(np.array(keys), unit, "`by=`")
    except InputError:
        if unit is not None and all(key % FORMS != Form.NUMBER for key in keys):
            raise
        return None  # These are codes, or dates in an order that no cell shows.
    in_order = sorted(zip(periods.codes.tolist(), values, strict=True), key=lambda pair: pair[0])
    return None if periods.unit is None else {value: periods.names[code] for code, value in in_order}


def _settled(keys: Array, column: str) -> tuple[Array, Unit | None]:
    """The day of each key and the shortest unit that the dates allow, or else the numbers of an index."""
    times, forms = np.divmod(keys, FORMS)
    if (numeric := forms == Form.NUMBER).any():
        if (dated := _numbers_as_days(times[numeric])) is None:
            if not numeric.all():
                raise InputError(
                    "{column} mixes dates and numbers. Save them all as in 2026-03-01.", column=column
                )
            return times, None
        times[numeric], forms[numeric] = dated
    if (unordered := forms == Form.UNORDERED).any():
        times[unordered], forms[unordered] = _ordered(times[unordered], column), Form.DAY
    return times, UNITS[forms.max() - Form.DAY]


def _numbers_as_days(numbers: Array) -> tuple[Array, Form] | None:
    """Numbers are dates if all have the form 20260301 or 202603, or are Excel's days for recent years."""
    if EXCEL_DAYS[0] <= numbers.min() and numbers.max() <= EXCEL_DAYS[1]:
        return numbers - EXCEL_1970, Form.DAY
    for digits, form in ((numbers, Form.DAY), (numbers * 100 + 1, Form.MONTH)):
        year, month, day = digits // 10_000, digits // 100 % 100, digits % 100
        if _YEARS[0] <= year.min() and year.max() <= _YEARS[1] and ((month >= 1) & (month <= 12)).all():
            days = _days(year, month, day)
            if (_ordinals(days, "month") % 12 + 1 == month).all():
                return days, form
    return None


def _ordered(digits: Array, column: str) -> Array:
    """Dates whose day and month may be in either order. A number above 12 shows which is the day."""
    year, first, second = digits // 10_000, digits // 100 % 100, digits % 100

    def example(marked: Array) -> str:
        at = marked.argmax()
        return f"{first[at]:02}/{second[at]:02}/{year[at]}"

    mend = Message("Save the dates year first, as in 2026-03-01.")
    if first.max() > 12 and second.max() > 12:
        raise InputError(
            "{column} has day-first dates such as {example} and month-first dates such as {second_example}. "
            "{mend}",
            column=column,
            example=example(first > 12),
            second_example=example(second > 12),
            mend=mend,
        )
    if max(first.max(), second.max()) <= 12 and (first != second).any():
        raise InputError(
            "The dates of {column}, such as {example}, could be day-first or month-first, and no cell shows "
            "which. {mend}",
            column=column,
            example=example(first != second),
            mend=mend,
        )
    return _days(year, second, first) if first.max() > 12 else _days(year, first, second)


def _days(year: Array, month: Array, day: Array) -> Array:
    days: Array = ((year - 1970) * 12 + month - 1).astype("M8[M]").astype("M8[D]").astype(np.int64) + day - 1
    return days


def _ordinals(days: Array, unit: Unit) -> Array:
    """The number of each day's period, counted from 1970. Weeks begin on Monday."""
    if unit in _MONTHS_IN:
        return days.astype("M8[D]").astype("M8[M]").astype(np.int64) // _MONTHS_IN[unit]
    return days if unit == "day" else (days + 3) // 7


def _chosen_unit(days: Array, finest: Unit) -> Unit:
    """The shortest unit that gives few enough periods, unless a longer one only closes the gaps."""
    units = UNITS[UNITS.index(finest) :]
    ordinals = {unit: np.unique(_ordinals(days, unit)) for unit in units}
    spans = {unit: each[-1] - each[0] + 1 for unit, each in ordinals.items()}
    unit = next((unit for unit in units if spans[unit] <= _MOST_CHOSEN), units[-1])
    count = len(ordinals[unit])
    gapless = (
        longer for longer in units[units.index(unit) :] if spans[longer] == len(ordinals[longer]) == count
    )
    return next(gapless, unit)


def _name(ordinal: int, unit: Unit) -> str:
    if unit == "week":
        year, week, _ = date.fromordinal(date(1970, 1, 1).toordinal() + 7 * ordinal - 3).isocalendar()
        return f"{year}-W{week:02}"
    if unit == "quarter":
        return f"{1970 + ordinal // 4}-Q{ordinal % 4 + 1}"
    return str(np.array(ordinal).astype(f"M8[{unit[0].upper()}]"))


def _bands(index: Array) -> tuple[Array, list[str]]:
    """Each number of an index as a period or, where they are many, bands of a round width."""
    numbers, codes = np.unique(index, return_inverse=True)
    if len(numbers) <= _MOST_CHOSEN:
        return codes, list(map(str, numbers.tolist()))
    lowest, highest = numbers[[0, -1]].tolist()
    widths = (step * 10**power for power in range(17) for step in (1, 2, 5))
    width = next(width for width in widths if (highest - lowest) // width < _MOST_CHOSEN)
    bands, codes = np.unique((index - lowest) // width, return_inverse=True)
    starts = (lowest + bands * width).tolist()
    return codes, [f"{start}–{min(start + width - 1, highest)}" for start in starts]
