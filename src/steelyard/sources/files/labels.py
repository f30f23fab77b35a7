"""The distinct spellings in some columns, and the labels that they stand for."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import chain

import numpy as np
import polars as pl

from steelyard.messages import Message
from steelyard.rows.column import Array, Column, Label
from steelyard.rows.names import folded
from steelyard.rows.numbers import EXACT_FLOATS
from steelyard.sources.files import numbers

_MOST_CLASSES = 20
_INVISIBLE = r"^[\s\u200b\ufeff]+|[\s\u200b\ufeff]+$"
# Parquet and Excel give a date a time of midnight, and a time a fraction of zeros.
_ZERO_TIME = r"^([0-9]{4}-[0-9]{2}-[0-9]{2})(?: 00:00:00(?:\.0+)?|( [0-9:]{8})\.0+)$"


class Vocabulary:
    """The distinct spellings met so far, each with a code and a count for every column."""

    def __init__(self, names: Sequence[str]) -> None:
        self._categories = pl.Categories.random()
        # Polars forgets the codes once no series uses them.
        self._anchor = pl.Series([""], dtype=pl.Categorical(self._categories))
        self._counts = {name: np.zeros(1, np.int64) for name in names}

    def __len__(self) -> int:
        return max(map(len, self._counts.values()))

    def encode(self, name: str, cells: pl.Series) -> Array:
        codes = cells.cast(pl.String).cast(self._anchor.dtype).to_physical().fill_null(0).to_numpy()
        counts = np.bincount(codes, minlength=len(self._counts[name]))
        counts[: len(self._counts[name])] += self._counts[name]
        self._counts[name] = counts
        return codes.astype(np.min_scalar_type(len(counts)))

    def texts(self) -> pl.Series:
        """Return the spellings in the order of their codes. The first is the empty text."""
        return self._categories.to_series().head(len(self))

    def spellings(self) -> "Spellings":
        size = len(self)
        counts = np.array([np.pad(counts, (0, size - len(counts))) for counts in self._counts.values()])
        return Spellings(self.texts(), counts)


@dataclass(frozen=True)
class CodeLabels:
    """What each code of a vocabulary stands for."""

    values: Array
    categories: list[Label] | None
    absent: Array
    markers: dict[int, str] = field(default_factory=dict)
    """The words that were taken for missing, though they might be classes."""

    def column(self, name: str, codes: Array, locate: Callable[[int], str]) -> Column:
        absent = self.absent[codes] if self.absent[1:].any() else codes == 0
        if self.markers:
            locate = partial(self._explained, codes, locate)
        return Column(name, self.values[codes], self.categories, absent if absent.any() else None, locate)

    def _explained(self, codes: Array, locate: Callable[[int], str], row: int) -> str:
        if (marker := self.markers.get(int(codes[row]))) is None:
            return locate(row)
        return Message(
            '{place} ({marker!r}; if that is a class, pass `task="multiclass"`)',
            place=locate(row),
            marker=marker,
        )


class Spellings:
    """What each spelling of a vocabulary could be: a number, a word or a missing value."""

    def __init__(self, raw: pl.Series, counts: Array) -> None:
        self.text = raw.str.replace_all(_INVISIBLE, "").str.replace_all("\u00a0", " ").str.normalize("NFC")
        self.text = self.text.str.replace(_ZERO_TIME, "${1}${2}")
        self.counts = counts
        """How often each spelling occurs, with a row for each column of the table."""
        tidied = numbers.tidy(self.text)
        value = numbers.values_with(".", tidied).fill_null(numbers.values_with(",", tidied))
        self.missing = numbers.means_missing(self.text).to_numpy()
        self.is_number = value.is_not_null().to_numpy()
        self.is_word = ~self.is_number & ~self.missing
        self.padded = bool(tidied.str.contains(r"^[+-]?0[0-9]+$").any())
        self.whole = _whole_numbers(self.text, tidied)
        self.is_fraction = (
            self.is_number & (self.whole.is_null() & ~tidied.str.contains("^-?[0-9]+$")).to_numpy()
        )
        self.fit_floats = not (self.whole.abs() > EXACT_FLOATS).any()

    def empty_columns(self) -> Array:
        """Mark the columns that have rows, but only blanks or words for a missing value such as `NA`.

        Such a word is a class after all if a column with other labels holds it too.
        """
        used = (self.counts > 0) & (self.text != "").to_numpy()
        from_tools = self.text.str.to_lowercase().is_in(numbers.TOOL_MARKERS).to_numpy()
        bare = ~used[:, ~self.missing].any(axis=1)
        bare &= (used.sum(axis=1) < 2) | ~used[:, ~from_tools].any(axis=1)
        return np.asarray(bare & self.counts.any(axis=1) & ~used[:, used[~bare].any(axis=0)].any(axis=1))

    def are_all_quantities(self) -> bool:
        return bool(self.is_fraction.any() and not self.is_word.any())

    def are_quantities(self, many: bool) -> bool:
        """Tell whether outcomes are meant as numbers, so that a word among them is a mistake."""
        numeric, words = self.counts[:, self.is_number].sum(axis=1), self.counts[:, self.is_word].sum(axis=1)
        mostly_numeric = self.counts[numeric > words].any(axis=0)
        if (mostly_numeric & self.is_fraction).any():
            return True
        if self.padded or not self.fit_floats:
            return False
        if (mostly_numeric & self.is_number).sum() > _MOST_CLASSES:
            return bool(many or words.any())
        # A class occurs often, or in both truth and prediction; a slip or a note does neither.
        in_one_column = (self.counts > 0).sum(axis=0) == 1
        rare = self.counts.sum(axis=0) <= max(1, numeric.sum() // 100)
        has_slip = (self.is_word & in_one_column & rare).any()
        return bool(has_slip and self.is_number.sum() > 1 and numeric.sum() >= 5 * words.sum())

    def labels(self, merge: bool, find_markers: bool) -> CodeLabels:
        """Read all spellings as numbers or booleans, else as text. `merge` unites those of one word."""
        absent, meant, markers = self.missing, self.whole, {}
        if self.is_fraction.any():
            meant = self.text.cast(pl.Float64, strict=False)
        if self.padded or not self.is_number.any() or (meant.is_null().to_numpy() & ~absent).any():
            meant = self._united() if merge else self.text
            absent = ((self.text == "") | self.text.str.contains(numbers.SPREADSHEET_ERROR)).to_numpy()
            if find_markers:
                marked = self._markers(meant) & ~absent
                markers = {code: self.text[code] for code in np.flatnonzero(marked).tolist()}
                absent = absent | marked
        elif self.text.filter(~absent).str.to_lowercase().is_in(["true", "false"]).all():
            meant = meant.cast(pl.Boolean)
        if absent.all():
            return CodeLabels(np.zeros(len(absent), np.uint8), None, absent)
        distinct = meant.filter(~absent).unique().sort()
        codes = distinct.search_sorted(meant).to_numpy() * ~absent
        return CodeLabels(
            codes.astype(np.min_scalar_type(len(distinct))), distinct.to_list(), absent, markers
        )

    def _markers(self, words: pl.Series) -> Array:
        """Mark the words that mean a missing value. Beside fewer than two classes, such words are classes."""
        classes = words.filter(~self.missing).n_unique()
        if (
            self.missing & (self.text != "").to_numpy() & (self.counts[0] > 0) & self.counts[1:].any(axis=0)
        ).any():
            classes = 0  # A word that is both true and predicted is a class, such as NA for North America.
        if classes > 2:  # Here `None` or `-` is as likely a class as any.
            return self.text.str.to_lowercase().is_in(numbers.TOOL_MARKERS).to_numpy()
        return self.missing if classes == 2 else np.zeros_like(self.missing)

    def _united(self) -> pl.Series:
        """Respell each word in its commonest form, where its other forms are plainly slips."""
        totals, words = self.counts.sum(axis=0), self.text.to_list()
        alike: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
        for code, word in enumerate(words):
            key = folded(unicodedata.normalize("NFKC", word))
            alike[re.sub(r"^(-?[0-9]+)\.0+$", r"\1", key)][word].append(code)
        two_classes = len(alike.keys() - {""}) == 2
        for key, forms in alike.items():
            if len(forms) > 1 and self._are_one_label(key, list(forms.values()), two_classes):
                usual = max(sorted(forms), key=lambda form: totals[forms[form]].sum())
                for code in chain(*forms.values()):
                    words[code] = usual
        return pl.Series(words, dtype=pl.String)

    def _are_one_label(self, key: str, forms: list[list[int]], two_classes: bool) -> bool:
        """Tell slips from forms that may be classes, such as `a` and `A`. The rows layer asks about those."""
        used = np.array([self.counts[:, codes].any(axis=1) for codes in forms])
        if key.isdigit() or used.sum(axis=0).max() == 1:
            return True
        return bool((used.sum(axis=1) > 1).sum() < 2 and (two_classes or len(key) > 2))


def _whole_numbers(text: pl.Series, tidied: pl.Series) -> pl.Series:
    """Parse whole numbers exactly, with null for other cells. `$5` and `(5)` are amounts, not labels."""
    exact = tidied.str.replace(r"(\.0{0,2}|\.0{4,}|,00?)$|^([01])\.000$", "${2}").cast(
        pl.Int128, strict=False
    )
    near = tidied.cast(pl.Float64, strict=False)
    spelt_out = (near == near.round()) & (near.abs() < EXACT_FLOATS) & tidied.str.contains("e")
    whole = exact.fill_null(near.set(~spelt_out.fill_null(False), None).cast(pl.Int128))
    return whole.set(text.str.contains(r"[\p{Sc}(%]|-$"), None)
