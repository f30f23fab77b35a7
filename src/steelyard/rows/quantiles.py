"""`quantiles=`: each model's column for each level, and the prediction that goes with them."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from numbers import Integral
from typing import Any

from steelyard.errors import InputError, listing
from steelyard.rows.column import TaskName
from steelyard.rows.inputs import UNNAMED_MODEL, Inputs, by_text
from steelyard.rows.schema import QUANTITIES

MEDIAN = 0.5
_MOST_LEVELS = 199
_EXAMPLE = '`quantiles={0.1: "q10", 0.9: "q90"}`'


def quantile_key(level: float, model: str) -> str:
    """The key of one column in `Inputs.quantiles`."""
    return f"{level} of {model}"


@dataclass(frozen=True)
class GivenQuantiles:
    """Each model's columns by rising level. It is empty where `quantiles=` was left out."""

    models: dict[str, dict[float, Any]]

    @classmethod
    def of(cls, quantiles: Any) -> "GivenQuantiles":
        if quantiles is None:
            return cls({})
        given = quantiles.values() if isinstance(quantiles, Mapping) else ()
        by_model = (
            quantiles if any(isinstance(each, Mapping) for each in given) else {UNNAMED_MODEL: quantiles}
        )
        models = {name: _by_level(columns) for name, columns in by_text(by_model, "quantiles").items()}
        (first, levels), *others = ((name, list(columns)) for name, columns in models.items())
        for name, own in others:
            if own != levels:
                raise InputError(
                    "`quantiles=` has the levels {levels} for {first!r} but {own} for {name!r}. Losses at "
                    "different levels do not compare, so give every model the same.",
                    levels=listing(levels),
                    first=first,
                    own=listing(own),
                    name=name,
                )
        return cls(models)

    @property
    def levels(self) -> list[float]:
        return list(next(iter(self.models.values()), ()))

    def task(self, task: TaskName | None) -> TaskName | None:
        """The task that was asked for, which quantiles settle even where every value is a whole number."""
        if self.models and task not in (None, QUANTITIES.task):
            raise InputError(
                "`quantiles=` is for a regression, so it cannot go with `task={task!r}`.", task=task
            )
        return QUANTITIES.task if self.models else task

    def pred(self, pred: Any, **other_outputs: Any) -> Any:
        """`pred`, or where it is left out, each model's quantile that is nearest the median."""
        if not self.models:
            return pred
        if others := [option for option, value in other_outputs.items() if value is not None]:
            raise InputError(
                "`quantiles=` is for a regression, so it cannot go with `{other}=`.", other=others[0]
            )
        middle = min(self.levels, key=lambda level: abs(level - MEDIAN))
        return {name: columns[middle] for name, columns in self.models.items()} if pred is None else pred

    def added_to(self, inputs: Inputs, pred: Any, named: bool) -> Inputs:
        """The inputs with these quantiles. `pred` is the user's own, and `named` says there is a table."""
        if not self.models:
            return inputs
        preds, models = inputs.pred, self.models
        if list(models) == [UNNAMED_MODEL] and len(preds) == 1:
            models = {next(iter(preds)): models[UNNAMED_MODEL]}
        elif len(preds) == len(models) and preds.keys().isdisjoint(models) and not isinstance(pred, Mapping):
            preds = dict(zip(models, preds.values(), strict=True))
        if preds.keys() != models.keys():
            raise InputError(
                "`pred=` has {preds} but `quantiles=` has {models}. Give each model both, under the same "
                "key or in the same order.",
                preds=listing(list(preds)),
                models=listing(list(models)),
            )
        columns = {
            quantile_key(level, name): str(column) if named and isinstance(column, Integral) else column
            for name, own in models.items()
            for level, column in own.items()
        }
        return replace(
            inputs, models=list(preds), pred=preds, quantiles=columns, levels=self.levels,
            has_point=pred is not None or MEDIAN in self.levels,
        )  # fmt: skip


def _by_level(columns: Any) -> dict[float, Any]:
    if not (isinstance(columns, Mapping) and columns) or any(each is None for each in columns.values()):
        raise InputError(
            "`quantiles=` takes a column for each level, as in {example}, or a dict of those by model.",
            example=_EXAMPLE,
        )
    by_level = {read_level(level): column for level, column in columns.items()}
    if len(by_level) < len(columns):
        raise InputError(
            "`quantiles=` has a level twice among {columns}. Give each once.", columns=listing(list(columns))
        )
    if len(by_level) > _MOST_LEVELS:
        raise InputError(
            "`quantiles=` has {count:,} levels, and the limit is {limit}.",
            count=len(by_level),
            limit=_MOST_LEVELS,
        )
    return {level: by_level[level] for level in sorted(by_level)}


def read_level(given: object) -> float:
    """A level without the rounding error that `np.arange` or float32 leaves in it."""
    try:
        level = round(float(str(given)), 10)
    except ValueError:
        level = 0.0
    if not 0 < level < 1:
        raise InputError(
            "A level of `quantiles=` lies between 0 and 1, as 0.9 for the 90th percentile, not {given!r}.",
            given=given,
        )
    return level
