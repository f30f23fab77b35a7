"""Tables of out-of-fold predictions, and tables with the predictions of several training runs."""

import re
from typing import NamedTuple

import polars as pl

from steelyard.sources.suggest.columns import Profile
from steelyard.sources.suggest.items import id_columns, model_columns

_FOLD = re.compile(r"(cv |k |outer |test )?(k?fold|resample)( id| index| idx| number| no)?|折|折号")
# In tidymodels the column is called `id`, and only its values say what it is.
_FOLD_NAME = re.compile(r"(?i)fold[ _]?\d")
_RUN = re.compile(r"(random |train |training )?(seed|run|repeat|repetition)( id| index| number)?|(随机)?种子")


class RefitColumns(NamedTuple):
    """The columns of folds and of runs, by their flags, and the id of rows that are predicted again."""

    by_flag: dict[str, Profile]
    item: Profile | None = None

    def added_to(self, arguments: list[str]) -> list[str]:
        flags = [word for flag, column in self.by_flag.items() for word in (flag, column.name)]
        if self.item is not None and "--on" not in arguments:
            flags += ["--on", self.item.name]
        return arguments and arguments + flags


def refit_columns(columns: list[Profile]) -> RefitColumns:
    """Runs count only beside an id that each of them has once."""
    named = {
        flag: column
        for flag, pattern in (("--fold", _FOLD), ("--run", _RUN))
        for column in columns
        if 1 < column.distinct <= len(column.column) / 2
        if pattern.fullmatch(column.words) or (pattern is _FOLD and _FOLD_NAME.match(str(column.present[0])))
        if not (column.has_fractions or column.column.has_nulls())
    }
    if not named:
        return RefitColumns({})
    models = model_columns(columns)[:1]
    folds = {flag: column for flag, column in named.items() if flag == "--fold"}
    for item in id_columns([column for column in columns if column not in (*named.values(), *models)])[:1]:
        lines = len(item.column)
        if _combinations(*models, item) == lines:
            break
        runs = [named["--run"]] if "--run" in named else []
        if runs and _combinations(*models, *runs, item) == lines:
            if 2 * lines > _combinations(*models, *runs) * item.distinct:
                return RefitColumns(named, item)
        elif folds and _combinations(*models, *folds.values(), item) == lines:
            holds_every_row = lines == _combinations(*models, *folds.values()) * item.distinct
            return RefitColumns({}) if holds_every_row else RefitColumns(folds, item)
    return RefitColumns(folds)


def _combinations(*columns: Profile) -> int:
    return pl.DataFrame([column.column for column in columns]).n_unique()
