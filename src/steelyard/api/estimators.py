"""`evaluate_model`."""

from collections.abc import Callable, Mapping, Sequence, Sized
from typing import TYPE_CHECKING, Any

import numpy as np

from steelyard.api.evaluation import evaluate
from steelyard.api.options import seed_of
from steelyard.api.report import Report, worded
from steelyard.errors import InputError, require_extra
from steelyard.results.folds import with_folds
from steelyard.results.result import Result
from steelyard.rows.alignment import check_lengths, reordered_message, reordered_pair
from steelyard.rows.column import Array, Column
from steelyard.rows.containers import as_column
from steelyard.rows.groups import read_clusters
from steelyard.rows.inputs import UNNAMED_MODEL, by_text
from steelyard.rows.numbers import as_floats, missing_rows
from steelyard.rows.rows import Reading
from steelyard.sources.estimators.outputs import Output, check_model, output_of
from steelyard.sources.estimators.target import Target
from steelyard.sources.tables import columns_of

if TYPE_CHECKING:
    from steelyard.sources.estimators.folds import Fold


def evaluate_model(model: Any, X: Any, y: Any, *, cv: Any = None, **options: Any) -> Report:
    """Judge a model with scikit-learn's interface, or a dict of them, on the rows of `X`.

    It uses `predict_proba`, else `decision_function` (cut at 0), else `predict`, and follows `classes_`.

    Args:
        cv: A number of folds, a splitter, or a list of (train, test) indices. Clones are then fitted on
            shared folds, stratified and grouped by `cluster=`, and judged on the rows that each left out.
        options: Those of `evaluate`. A column's name is looked up in `X`, or in `data=` if given.
    """
    if isinstance(model, list | tuple):
        raise InputError('Give several models as a dict, so that each has a name: {"tree": tree, ...}.')
    if given := [option for option in ("pred", "score", "proba") if option in options]:
        raise InputError(f"The models make the predictions, so there is no `{given[0]}=`. See `evaluate`.")
    models = by_text(model, "model") if isinstance(model, Mapping) else {UNNAMED_MODEL: model}
    return Trial(models, X, y, options, refit=cv is not None).run(cv)


class Trial:
    """Models, the rows to try them on, and the options for the report."""

    def __init__(
        self, models: dict[str, Any], features: Any, truth: Any, options: dict[str, Any], refit: bool
    ) -> None:
        for name, model in models.items():
            check_model(name, model)
        if pair := reordered_pair({"X": features, "y": truth}):
            raise InputError(reordered_message(*pair))
        self.models, self.features, self.truth = models, features, truth
        column = as_column(truth, "y")
        check_lengths([column, Column("X", np.empty(_count_rows(features), bool))])
        reading = Reading.among(options)
        self.target = Target.of(column, models, reading, refit)
        self.options: dict[str, Any] = self._with_data(options) | {"task": "regression"}
        if (classes := self.target.classes) is not None:
            labels = dict(zip(classes.in_order(classes.labels), classes.in_order(classes.names), strict=True))
            self.options |= {"labels": labels, "positive": classes.positive, "task": reading.task}

    def _with_data(self, options: dict[str, Any]) -> dict[str, Any]:
        by = options.get("by")
        named = [options.get(key) for key in ("by", "weight", "frequency", "cluster")]
        named.append(getattr(options.get("threshold"), "cost_column", None))
        if isinstance(by, Mapping):
            named += by.values()
        elif isinstance(by, list | tuple) and len(by) != len(self.target.values):
            named += by
        return {"data": self.features, **options} if any(isinstance(each, str) for each in named) else options

    def _column(self, option: str) -> Column | None:
        value = self.options.get(option)
        if value is None:
            return None
        column = as_column(
            columns_of(self.options["data"], [value])[value] if isinstance(value, str) else value, option
        )
        check_lengths([Column("y", self.target.values), column])
        return column

    def clusters(self) -> Array | None:
        column = self._column("cluster")
        return None if column is None else read_clusters(column)

    def run(self, cv: Any, announce: Callable[[str], None] = lambda _: None) -> Report:
        if cv is None:
            classes = self.target.classes
            return self._report(
                {name: output_of(name, model, self.features, classes) for name, model in self.models.items()}
            )
        require_extra("sklearn", "scikit-learn", "`cv=`")
        from steelyard.sources.estimators.folds import make_folds, out_of_fold

        folds = make_folds(
            cv, self.features, self.target, self.clusters(), seed_of(self.options.get("rng", 0))
        )
        outputs = {}
        for name, model in self.models.items():
            announce(name)
            outputs[name] = out_of_fold(name, model, self.features, self.target, folds)
        tested = self._only_tested(folds)
        report = self._report(outputs, **tested)
        return report if len(folds) == 1 else self._with_folds(report.result, outputs, folds, tested)

    def _report(self, outputs: dict[str, Output], **changes: Any) -> Report:
        options = self.options | changes
        given = options.get("threshold")
        cuts = by_text(given, "threshold") if isinstance(given, Mapping) else dict.fromkeys(outputs, given)
        pred, ranked = {}, {}
        for name, (kind, values, predicted, own_rule) in outputs.items():
            ranked[name] = None if kind == "pred" else values
            # A model with a rule of its own is judged by that rule, unless the user sets another.
            pred[name] = (
                values if kind == "pred" else predicted if own_rule and cuts.get(name) is None else None
            )
            if kind == "margin" and pred[name] is None and cuts.get(name) is None:
                cuts[name] = 0.0
        option = "proba" if any(output.kind == "proba" for output in outputs.values()) else "score"
        options |= {"threshold": {name: cut for name, cut in cuts.items() if cut is not None}}
        if any(values is not None for values in ranked.values()):
            options[option] = ranked
        return evaluate(self.truth, pred=pred, **options)

    def _only_tested(self, folds: Sequence["Fold"]) -> dict[str, Any]:
        """A frequency of zero for the rows that were only trained on."""
        only_trained = np.setdiff1d(self.target.known, np.concatenate([fold.test for fold in folds]))
        if not len(only_trained):
            return {}
        given = self._column("frequency")
        if given is not None and missing_rows(given) is not None:
            raise InputError(f"{given.name} has missing values. Fill them in.")
        frequency = np.ones(len(self.target.values)) if given is None else as_floats(given).copy()
        frequency[only_trained] = 0
        return {"frequency": frequency}

    def _with_folds(
        self, result: Result, outputs: dict[str, Output], folds: Sequence["Fold"], tested: dict[str, Any]
    ) -> Report:
        """Each fold is a slice of the pooled predictions, at the same thresholds."""
        numbers = np.zeros(len(self.target.values), np.int32)
        for number, fold in enumerate(folds):
            numbers[fold.test] = number
        changes = dict.fromkeys(("metrics", "require", "rows_out", "cluster", "data")) | {
            "interval": "none",
            "threshold": {
                name: model.threshold.value for name, model in result.models.items() if model.threshold
            },
            "by": {"fold": Column("fold", numbers, nominal=True)},
            "weight": self._column("weight"),
            "frequency": self._column("frequency"),
        }
        parts = self._report(outputs, **changes | tested).result.slices["fold"]
        test_per_train = sum(len(fold.test) for fold in folds) / sum(len(fold.train) for fold in folds)
        return Report(worded(with_folds(result, list(parts.values()), test_per_train), result.lang))


def _count_rows(features: Any) -> int:
    if getattr(features, "shape", ()):
        return int(features.shape[0])
    if not isinstance(features, Sized):
        raise InputError(f"X must be a table with a row for each of y, not {type(features).__name__}.")
    return len(features)
