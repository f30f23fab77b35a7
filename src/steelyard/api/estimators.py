"""`evaluate_model`, which gets the predictions from models and hands them to `evaluate`."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence, Sized
from numbers import Integral
from typing import TYPE_CHECKING, Any

import numpy as np

from steelyard.api.calls import checked_call
from steelyard.api.evaluation import evaluate
from steelyard.api.options import report_options, seed_of
from steelyard.api.report import Report
from steelyard.errors import InputError, require_extra
from steelyard.results.options import Options
from steelyard.rows.alignment import check_lengths, check_order
from steelyard.rows.classes import Classes
from steelyard.rows.codes import hash_codes
from steelyard.rows.column import Array, Column
from steelyard.rows.containers import as_column
from steelyard.rows.crossing import single_columns
from steelyard.rows.fairness import fairness_columns
from steelyard.rows.groups import read_clusters
from steelyard.rows.inputs import UNNAMED_MODEL, by_text, is_names, slicing_columns
from steelyard.rows.numbers import as_floats, missing_rows
from steelyard.rows.refits import Splits
from steelyard.rows.rows import Reading
from steelyard.rows.scalars import is_sequence
from steelyard.sources.estimators.outputs import Output, as_arguments, check_model, output_of
from steelyard.sources.estimators.target import Target
from steelyard.sources.tables import columns_of

if TYPE_CHECKING:
    from steelyard.sources.estimators.folds import Fold


@checked_call("evaluate_model(model, X, y) or evaluate_model(model, X, y, cv=5)", options_of=evaluate)
def evaluate_model(
    model: Any, X: Any, y: Any, *, cv: Any = None, n_jobs: int | None = None, **options: Any
) -> Report:
    """Judge a model that has scikit-learn's interface, or several, on some rows.

    It uses `predict_proba`, else `decision_function` (cut at 0), else `predict`, and follows `classes_`.

    Parameters
    ----------
    model : estimator or dict
        A model, or a dict of them by name. Without `cv` each must be fitted already.
    X : array-like or data frame
        The rows for the models to predict.
    y : array-like or str
        The truth of those rows, or the name of its column.
    cv : int, splitter or list of (train, test) indices, optional
        Cross-validate: fit clones of the models on the same folds, and judge them on the rows that each fold
        leaves out. A number of folds is stratified by class, and keeps each `cluster` together. A
        splitter may test a row several times, or never.
    n_jobs : int, optional
        How many folds to fit at a time, as in scikit-learn: -1 uses every core. The report is the same.
    **options
        Those of `evaluate`. A column's name is looked up in `X`, or in `data` if that is given.

    Returns
    -------
    Report
        The metrics with their intervals, the verdict, the findings and the plots.

    Raises
    ------
    InputError
        For bad input, with what is wrong, where, and how to mend it.

    Examples
    --------
    >>> from sklearn.linear_model import LogisticRegression
    >>> X, y = [[row] for row in range(20)], [0] * 10 + [1] * 10
    >>> evaluate_model(LogisticRegression().fit(X, y), X, y)["roc_auc"].value
    1.0
    """
    if isinstance(model, list | tuple):
        raise InputError('Give several models as a dict, so that each has a name: {"tree": tree, ...}.')
    if given := [option for option in ("pred", "score", "proba", "logits", "quantiles") if option in options]:
        raise InputError(
            "The models make the predictions, so there is no `{given}=`. See `evaluate`.", given=given[0]
        )
    if made := [option for option in ("fold", "run") if options.get(option) is not None]:
        raise InputError(
            "`{made}=` describes predictions that are made already. Here, use `cv=`.", made=made[0]
        )
    if cv is not None and options.get("bins") is not None:
        raise InputError("`cv=` needs all the rows at hand, but `bins=` does not keep them. Leave it out.")
    if n_jobs is not None and not (isinstance(n_jobs, Integral) and n_jobs):
        raise InputError(
            "`n_jobs=` is how many folds to fit at a time, or -1 for every core, not {n_jobs!r}.",
            n_jobs=n_jobs,
        )
    models = by_text(model, "model") if isinstance(model, Mapping) else {UNNAMED_MODEL: model}
    return Trial(models, X, y, options, refit=cv is not None).run(cv, n_jobs)


class Trial:
    """Some models, the rows to try them on, and the options for the report."""

    def __init__(
        self, models: dict[str, Any], features: Any, truth: Any, options: dict[str, Any], refit: bool
    ) -> None:
        for name, model in models.items():
            check_model(name, model)
        check_order({"X": features, "y": truth})
        self.models, self.features, self.truth = models, features, truth
        column = as_column(truth, "y")
        check_lengths([column, Column("X", np.empty(_count_rows(features), bool))])
        # Cross-validation reads the options several times, which an iterator would not survive.
        options = {key: list(each) if isinstance(each, Iterator) else each for key, each in options.items()}
        reading = Reading.among(options)
        self.target = Target.of(column, models, reading, refit)
        self.options = options | _class_options(self.target.classes, reading)
        explore = options.get("explore")
        if explore is True and isinstance(features, np.ndarray):
            self.options["explore"] = features
        elif explore is True or isinstance(explore, str) or is_names(explore):
            self.options.setdefault("data", features)
        if _names_a_column(options, len(column)):
            self.options.setdefault("data", features)

    def _column(self, option: str) -> Column | None:
        value = self.options.get(option)
        if value is None:
            return None
        if isinstance(value, str):
            value = columns_of(self.options["data"], [value])[value]
        column = as_column(value, option)
        check_lengths([Column("y", self.target.values), column])
        return column

    def clusters(self) -> Array | None:
        """The number of each row's cluster, if `cluster=` was given."""
        column = self._column("cluster")
        # Numbered as they appear, so that the folds do not depend on how the ids are spelled.
        return None if column is None else hash_codes(read_clusters(column))[0]

    def run(self, cv: Any, n_jobs: int | None) -> Report:
        """Report on the models as they are fitted or, with `cv`, by cross-validation."""
        if cv is None:
            features, classes = self.features, self.target.classes
            return self._report(
                {name: output_of(name, model, features, classes) for name, model in self.models.items()}
            )
        require_extra("sklearn", "scikit-learn", "`cv=`")
        from steelyard.sources.estimators.folds import make_folds

        seed = seed_of(self.options.get("rng", 0))
        folds = make_folds(cv, self.features, self.target, self.clusters(), seed)
        return self.cross_validate(folds, n_jobs=n_jobs)

    def cross_validate(
        self,
        folds: Sequence["Fold"],
        announce: Callable[[str], None] = lambda _: None,
        n_jobs: int | None = None,
    ) -> Report:
        """Fit a clone of each model for each fold, and report on the rows that the folds test.

        `announce` is called with each model's name before it is fitted.
        """
        from steelyard.sources.estimators.folds import Lines
        from steelyard.sources.estimators.refitting import out_of_fold

        # Read before the fitting, so that a slip in them does not waste it.
        early = self.options.keys() & {"level", "metrics", "require", "champion"}
        report_options(**{key: self.options[key] for key in early})
        outputs, clusters = {}, self.clusters()
        for name, model in self.models.items():
            announce(name)
            outputs[name] = out_of_fold(name, model, self.features, self.target, clusters, folds, n_jobs)
        tested = self._only_tested(folds)
        if len(folds) == 1:
            return self._report(outputs, **tested)
        lines = Lines.of(folds, len(self.target.values))
        training_rows = sum(len(fold.train) for fold in folds) / len(folds)
        splits = Splits(lines.rows, lines.folds, _count_columns(self.features), training_rows)
        return self._report(outputs, **tested, fold=splits)

    def _report(self, outputs: dict[str, Output], **changes: Any) -> Report:
        options = self.options | changes
        asked = _cuts_and_costs(options)
        arguments = as_arguments(outputs, options.get("threshold"), asked.least_cost, asked.lower_is_positive)
        return evaluate(self.truth, **options | arguments)

    def _only_tested(self, folds: Sequence["Fold"]) -> dict[str, Any]:
        """The option that leaves out the rows that no fold tests, by giving them a frequency of zero."""
        only_trained = np.setdiff1d(self.target.known, np.concatenate([fold.test for fold in folds]))
        if not len(only_trained):
            return {}
        given = self._column("frequency")
        if given is not None and missing_rows(given) is not None:
            raise InputError("{given} has missing values. Fill them in.", given=given.name)
        frequency = np.ones(len(self.target.values)) if given is None else as_floats(given).copy()
        frequency[only_trained] = 0
        return {"frequency": frequency}


def _class_options(classes: Classes | None, reading: Reading) -> dict[str, Any]:
    """The options that make `evaluate` see the classes by which the outputs were arranged."""
    if classes is None:
        return {"task": "regression"}
    labels = {classes.labels[code]: classes.names[code] for code in classes.order}
    return {"labels": labels, "positive": classes.positive, "task": reading.task}


def _cuts_and_costs(options: dict[str, Any]) -> Options:
    keys = ("threshold", "cost_fp", "cost_fn", "lower_is_positive")
    return report_options(**{key: options[key] for key in keys if key in options})


def _names_a_column(options: dict[str, Any], rows: int) -> bool:
    given = [options.get(option) for option in ("weight", "frequency", "cluster")]
    by, fairness = options.get("by"), options.get("fairness")
    # A list with a text for each row is a column of labels.
    slicings = slicing_columns(by, named=not (isinstance(by, Sized) and len(by) == rows))
    if fairness is not None:
        is_column = isinstance(fairness, Sized) and len(fairness) == rows
        given += single_columns(
            {title: each for title, each, _ in fairness_columns(fairness, not is_column)}
        ).values()
    return any(
        isinstance(each, str)
        for each in (
            *given,
            *single_columns(slicings).values(),
            *_cuts_and_costs(options).cost_columns.values(),
        )
    )


def _count_columns(features: Any) -> int:
    """The number of features. Texts count as one, and so does a kernel, whose columns are rows."""
    shape = getattr(features, "shape", None)
    if shape is None:
        shape = (len(features), len(features[0]) if is_sequence(features[0]) else 1)
    return 1 if shape[1:] == shape[:1] else math.prod(shape[1:])


def _count_rows(features: Any) -> int:
    if getattr(features, "shape", ()):
        return int(features.shape[0])
    if not isinstance(features, Sized):
        raise InputError(
            "X must be a table with a row for each of y, not {kind}.", kind=type(features).__name__
        )
    return len(features)
