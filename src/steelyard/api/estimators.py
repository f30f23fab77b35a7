"""`evaluate_model`."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from steelyard.api.evaluation import evaluate
from steelyard.api.options import seed_of
from steelyard.api.report import Report, worded
from steelyard.errors import InputError, require_extra
from steelyard.inference.crossvalidation import across_folds
from steelyard.results.result import Result
from steelyard.rows.alignment import check_lengths, reordered_message, reordered_pair
from steelyard.rows.column import Array, Column
from steelyard.rows.containers import as_column
from steelyard.rows.groups import read_clusters
from steelyard.rows.inputs import UNNAMED_MODEL, is_names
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
    models = (
        {str(name): each for name, each in model.items()}
        if isinstance(model, Mapping)
        else {UNNAMED_MODEL: model}
    )
    return Trial(models, X, y, options).run(cv)


class Trial:
    """Models, the rows to try them on, and the options for the report."""

    def __init__(self, models: dict[str, Any], features: Any, truth: Any, options: dict[str, Any]) -> None:
        for name, model in models.items():
            check_model(name, model)
        if pair := reordered_pair({"X": features, "y": truth}):
            raise InputError(reordered_message(*pair))
        self.models, self.features, self.truth = models, features, truth
        column = as_column(truth, "y")
        count = features.shape[0] if hasattr(features, "shape") else len(features)
        check_lengths([column, Column("X", np.empty(count, bool))])
        reading = Reading.among(options)
        self.target = Target.of(column, models, reading)
        self.options = self._with_data(options) | {"task": "regression"}
        if (classes := self.target.classes) is not None:
            labels = dict(zip(classes.in_order(classes.labels), classes.in_order(classes.names), strict=True))
            self.options |= {"labels": labels, "positive": classes.positive, "task": reading.task}

    def _with_data(self, options: dict[str, Any]) -> dict[str, Any]:
        named = [options.get(key) for key in ("by", "weight", "frequency", "cluster")]
        named.append(getattr(options.get("threshold"), "cost_column", None))
        by_list = is_names(options.get("by")) and len(options["by"]) != len(self.target.values)
        return (
            {"data": self.features, **options}
            if by_list or any(isinstance(each, str) for each in named)
            else options
        )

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
        def of_kind(*kinds: str) -> dict[str, Array | None] | None:
            values = {
                name: output.values if output.kind in kinds else None for name, output in outputs.items()
            }
            return values if any(output.kind in kinds for output in outputs.values()) else None

        options = self.options | changes
        at_zero = {name: 0.0 for name, output in outputs.items() if output.kind == "margin"}
        if at_zero and isinstance(given := options.get("threshold", None), Mapping | None):
            options["threshold"] = at_zero | dict(given or {})
        return evaluate(
            self.truth,
            pred=of_kind("pred"),
            score=of_kind("score", "margin"),
            proba=of_kind("proba"),
            **options,
        )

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
        cuts = {name: model.threshold.value for name, model in result.models.items() if model.threshold}
        bare = {"interval": "none", "require": None, "rows_out": None, "cluster": None, "threshold": cuts}
        by_fold = {"fold": Column("fold", numbers, nominal=True)}
        columns = {key: self._column(key) for key in ("weight", "frequency")}
        parts = (
            self._report(outputs, **bare | columns | tested, by=by_fold, data=None)
            .result.slices["fold"]
            .values()
        )
        values = {
            name: {
                key: [_defined(part.models[name].metrics[key].value) for part in parts]
                for key in model.metrics
            }
            for name, model in result.models.items()
        }
        test_per_train = sum(len(fold.test) for fold in folds) / sum(len(fold.train) for fold in folds)
        result = replace(
            result,
            models={name: replace(model, folds=values[name]) for name, model in result.models.items()},
            comparisons=across_folds(result.comparisons, values, test_per_train, result.level),
        )
        return Report(worded(result, result.lang))


def _defined(value: float) -> float | None:
    return None if math.isnan(value) else value
