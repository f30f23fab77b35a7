"""Which slice each value of a `by` column belongs to, what the slices are called, and their order."""

import math
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

import numpy as np

from steelyard.rows.column import Label
from steelyard.rows.periods import Unit, periods_of_slices
from steelyard.rows.quartiles import MOST_UNCUT_NUMBERS, Quartiles

MISSING_SLICE = "(missing)"

_OTHER_WIDTH = re.compile("[\uff01-\uffef]+")
_INVISIBLE = re.compile("[\u200b\ufeff]")
# In a code as short as the genotypes AA and Aa, case can be the whole difference.
_LONGEST_CODE = 2


def slice_names(
    sizes: Mapping[Label, float], order: list[Label] | None, unit: Unit | None = None
) -> dict[Label, str]:
    """The name of each value's slice, in the slices' order, from how many rows have each value.

    `order` is None for numbers, which are cut at their quartiles if they are many. For other values it is
    the order that their owner declared, which may be empty. Dates are cut into periods of `unit`.
    """
    missing = [value for value in sizes if isinstance(value, str) and _plain(value) in ("", MISSING_SLICE)]
    values = [
        value for value in dict.fromkeys([*(order or ()), *sizes]) if value in sizes and value not in missing
    ]
    are_codes = order is not None and not all(isinstance(value, str) for value in values)
    if not (order or are_codes) and (periods := periods_of_slices(values, unit)):
        values, names = list(periods), list(periods.values())
    elif is_banded(values, order):
        values.sort()
        numbers = np.array(values, float)
        quartiles = Quartiles.of_values(numbers, np.array([sizes[value] for value in values], float))
        names = [str(quartiles.names[code]) for code in quartiles.edges.searchsorted(numbers)]
    else:
        usual = _usual_spellings({value: sizes[value] for value in values if isinstance(value, str)})
        if not order:
            values.sort(key=lambda value: _naturally(usual.get(value) or value))
        names = [str(usual.get(value, value)) for value in values]
    return dict(zip(values, names, strict=True)) | dict.fromkeys(missing, MISSING_SLICE)


def is_banded(values: Iterable[Label], order: list[Label] | None) -> bool:
    """Whether `slice_names` cuts a column with these distinct values at its quartiles."""
    numbers: list[Label] = [value for value in values if not isinstance(value, str)]
    return order is None and len(numbers) > MOST_UNCUT_NUMBERS and not periods_of_slices(numbers, None)


def look_alike(names: list[str]) -> list[list[str]]:
    """The sets of slices that were kept apart though their names differ only in case or spaces."""
    alike = defaultdict(list)
    for name in names:
        alike[_plain(name).replace(" ", "").casefold()].append(name)
    return [spellings for spellings in alike.values() if len(spellings) > 1]


def _plain(text: str) -> str:
    """The text with characters of the usual width, and with single spaces between its words only."""
    narrow = _OTHER_WIDTH.sub(lambda match: unicodedata.normalize("NFKC", match[0]), _INVISIBLE.sub("", text))
    return " ".join(unicodedata.normalize("NFC", narrow).split())


def _usual_spellings(sizes: dict[str, float]) -> dict[Label, Label]:
    """For each text, the commonest spelling of the same word."""
    plain = {text: _plain(text) for text in sizes}
    # Lower case, capitals and initial capitals are ways to type a word. Other mixtures are ids or codes.
    mixtures = Counter(
        form.casefold()
        for form in set(plain.values())
        if form not in (form.lower(), form.upper(), form.title(), form.capitalize())
    )
    words = defaultdict(list)
    for text, form in plain.items():
        case_matters = (len(form) <= _LONGEST_CODE) or mixtures[form.casefold()] > 1
        words[form if case_matters else form.casefold()].append(text)
    usual: dict[Label, Label] = {}
    for texts in words.values():
        usual |= dict.fromkeys(texts, min(texts, key=lambda text: (-sizes[text], text != plain[text], text)))
    return usual


def _naturally(label: Label) -> list[tuple[float, str]]:
    """A key that sorts "2 rooms" before "10 rooms"."""
    if not isinstance(label, str):
        return [(label, "")]
    return [
        (float(part), part) if part.isdecimal() else (math.inf, part)
        for part in re.findall(r"\d+|\D+", label)
    ]
