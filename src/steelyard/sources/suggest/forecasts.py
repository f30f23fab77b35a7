"""Columns that are named as a forecast's quantiles, or as the ends of its intervals."""

import re
from collections import defaultdict

import numpy as np

from steelyard.sources.suggest import columns as names
from steelyard.sources.suggest.columns import Profile

_NUMBER = r"(?P<number>0?\.\d+|\d{1,2}(?:\.\d+)?|\d{3})%?"
_MODEL = r"(?:(?P<model>.*?)[\W_]+)??"
# As in q10, lgbm_p90, quantile_0.1, 0.1 and 10%.
_QUANTILE = re.compile(
    rf"{_MODEL}(?:(?:quantile|percentile|q|p)[-_ ]?|(?=0\.\d+$|[\d.]+%$)){_NUMBER}", re.IGNORECASE
)
# As in ets-lo-80 and upper_95, where the number is the share that the interval holds.
_END = re.compile(rf"{_MODEL}(?:(?P<lower>lo|low|lower|lwr)|hi|high|upper|upr)[-_ ]?{_NUMBER}", re.IGNORECASE)
_POINT = re.compile("mean|median|point")
_MOSTLY = 0.8


def quantile_flags(columns: list[Profile], given: str | None) -> list[str]:
    """The flags of a quantile forecast, or none unless both the names and the values are those of one."""
    numbers = [column for column in columns if column.is_numeric]
    models: dict[str, dict[float, Profile]] = defaultdict(dict)
    for column in numbers:
        if column.name != given and (found := _model_and_level(column.name)):
            models[found[0]][found[1]] = column
    others = [column for column in numbers if not any(column in own.values() for own in models.values())]
    truth = _truth(others, given)
    if truth is None:
        return []
    models = {name: dict(sorted(own.items())) for name, own in models.items() if _is_forecast(own, truth)}
    if len({tuple(own) for own in models.values()}) != 1:
        return []
    flags = ["--truth", truth.name]
    for name, own in models.items():
        levels = ",".join(f"{level}={column.name}" for level, column in own.items())
        flags += ["--quantiles", f"{name}:{levels}" if name and len(models) > 1 else levels]
    points = [
        [column for column in others if column is not truth and _is_point(column, name, len(models) == 1)]
        for name in models
    ]
    if all(len(own) == 1 for own in points):
        flags += [word for (column,) in points for word in ("--pred", column.name)]
    return flags


def _model_and_level(name: str) -> tuple[str, float] | None:
    match = _END.fullmatch(name) or _QUANTILE.fullmatch(name)
    if match is None or re.search("[,，=]", name):  # The flag could not name such a column.
        return None
    digits = match["number"]
    if (
        digits.isdecimal()
        and len(digits) == 1
        and match.re is _QUANTILE
        and name[-1] != "%"
        and digits != "5"
    ):
        return None  # q1 is as likely a quarter, a quartile or a question.
    is_share = float(digits) < 1 and not name.endswith("%")
    level = float(digits) / (1 if is_share else 1000 if digits.isdecimal() and len(digits) == 3 else 100)
    if match.re is _END:
        level = (1 - level) / 2 if match["lower"] else (1 + level) / 2
    return (match["model"] or "", round(level, 10)) if 0 < level < 1 and digits != "100" else None


def _truth(columns: list[Profile], given: str | None) -> Profile | None:
    """The one column that is named as the truth, or else the only one that may be."""
    if given:
        return next((column for column in columns if column.name == given), None)
    left = [
        column
        for column in columns
        if column.distinct > 2 and not column.is_named(names.ID, names.PREDICTION, names.BYPRODUCT)
    ]
    choices = (
        [column for column in left if column.is_named(names.TRUTH)]
        or [column for column in left if column.is_named(names.LIKELY_TRUTH)]
        or [column for column in left if column.kind != "labels" and not _is_point(column, "", True)]
    )
    return choices[0] if len(choices) == 1 else None


def _is_forecast(quantiles: dict[float, Profile], truth: Profile) -> bool:
    """Whether most rows rise with the level, and the truth often lies among them, as no class's would."""
    table = np.array([quantiles[level].numbers for level in sorted(quantiles)])
    if len(table) < 2 or np.mean(np.diff(table, axis=0) >= 0) < _MOSTLY:
        return False
    inside = (table[0] <= truth.numbers) & (truth.numbers <= table[-1])
    return bool(inside.mean() > (max(quantiles) - min(quantiles)) / 8)


def _is_point(column: Profile, model: str, is_only_model: bool) -> bool:
    """Whether a column is named as this model's prediction."""
    if column.name == model:
        return True
    rest = column.words.removeprefix(names.words_of(model)).strip()
    is_own = is_only_model or rest != column.words
    is_named = bool(_POINT.fullmatch(rest) or names.PREDICTION.search(rest))
    return is_own and is_named and not column.is_named(names.BYPRODUCT)
