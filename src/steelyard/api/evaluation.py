"""`evaluate` and `from_counts`."""

from collections.abc import Sequence
from dataclasses import replace
from numbers import Real
from typing import Any

from steelyard.api.calls import checked_call
from steelyard.api.large import evaluate_large
from steelyard.api.options import Metrics, Names, Seed, report_options
from steelyard.api.reference import read_reference
from steelyard.api.report import Report, check_output, worded
from steelyard.errors import InputError
from steelyard.inference.estimate import Interval
from steelyard.render.output import PathLike
from steelyard.results.build import build_result
from steelyard.results.options import Options, Thresholds, miss_costs
from steelyard.results.result import Language
from steelyard.rows.classes import Labels, choose_classes, listed_labels
from steelyard.rows.column import Label, Task
from steelyard.rows.inputs import own_name, sort_inputs
from steelyard.rows.names import untyped
from steelyard.rows.rows import Missing, Reading, Rows
from steelyard.rows.scores import unfit_scores
from steelyard.sources.files import FileOptions
from steelyard.sources.tables import Table, input_files
from steelyard.summaries.batches.accumulator import Accumulator
from steelyard.summaries.batches.setup import Setup
from steelyard.summaries.summaries import Summaries

_NEED_ROWS = ("pred", "score", "proba", "data", "by", "weight", "frequency", "cluster", "rows_out")


@checked_call("evaluate(truth, pred=labels) or evaluate(truth, score=scores)")
def evaluate(
    truth: Any,
    *,
    pred: Any = None,
    score: Any = None,
    proba: Any = None,
    data: Any = None,
    positive: Label | None = None,
    labels: Labels | None = None,
    task: Task | None = None,
    threshold: Thresholds = None,
    by: Any = None,
    weight: Any = None,
    frequency: Any = None,
    cluster: Any = None,
    prevalence: float | None = None,
    reference: Any = None,
    metrics: Metrics = None,
    require: Names = None,
    level: float = 0.95,
    interval: Interval = "auto",
    replicates: int = 1000,
    rng: Seed = 0,
    missing: Missing = "error",
    lang: Language = "en",
    bins: int | None = None,
    memory: int | str | None = None,
    rows_out: PathLike | None = None,
    on: str | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    separator: str | None = None,
    decimal: str | None = None,
) -> Report:
    """Judge one model or several: every metric with an interval, a verdict, and findings.

    Each column is a list, an array or a series, or the name of a column of `data`.

    Args:
        truth: What really happened: labels, or numbers for a regression.
        pred: Predicted labels or numbers. A list of column names, or a dict, means several models.
        score: One number a row, higher for the positive class. Several models as for `pred`.
        proba: One column for each class. A list of column names is one model, and a dict several.
        data: A data frame, a dict of columns, a path or a list of paths.
        positive: The class to find. It is 1 or True for 0/1, -1/1 and boolean labels, and never guessed.
        labels: The classes in order, or a dict that also gives them display names.
        task: "binary", "multiclass" or "regression", where the columns leave it open.
        threshold: A number, a `Goal`, or a dict of them by model. Rows with `score >= threshold` are
            flagged. The default is 0.5 for scores within [0, 1].
        by: One or more columns to slice the rows by. Numbers are cut at their quartiles.
        weight: Sampling weights; their scale does not matter.
        frequency: How many rows each line stands for.
        cluster: The independent unit, such as the customer, where one gives several rows.
        prevalence: The share of positives where the model will run. Every metric is restated for it.
        reference: Earlier scores, to measure the population's shift (PSI) against.
        metrics: The metrics to report, by key or as your own. The verdict rests on the first.
        require: Requirements such as "recall>=0.8", judged on one-sided bounds; see `Report.passed`.
        level: The confidence of intervals, tests and guarantees.
        interval: "auto", "delong" for plain DeLong on the AUC, or "none" for values alone.
        replicates: How many draws make an interval that has no closed form.
        rng: The seed of those draws.
        missing: "error", or "drop" to leave rows with a missing value out for all models alike.
        lang: "en" or "zh".
        bins: Rank scores in one pass with about this many bins, and report the error bound.
        memory: How much to hold of large files, such as "1GB". The rest goes to a temporary folder.
        rows_out: A CSV to write each row's outcome to, worst mistakes first.
        on: Join the files of `data` by this id column, where they would be stacked.
        sheet, encoding, separator, decimal: How to read files, where their content leaves doubt.

    Raises:
        InputError: With what is wrong, where, and how to mend it.

    >>> report = evaluate([0, 0, 1, 1], score=[0.1, 0.4, 0.35, 0.8])
    >>> report["roc_auc"].value
    0.75
    """
    options = report_options(
        threshold=threshold, prevalence=prevalence, metrics=metrics, require=require,
        level=level, interval=interval, replicates=replicates, rng=rng, lang=lang,
    )  # fmt: skip
    reading = Reading(task, labels, positive, missing)
    table = Table(data, FileOptions(encoding, sheet, separator, decimal), on)
    files = input_files(data) + input_files(reference)
    if rows_out is not None:
        check_output(rows_out, files, [".csv"])
    extras = {"weight": weight, "frequency": frequency, "cluster": cluster, "cost_fn": miss_costs(threshold)}
    inputs = sort_inputs(truth, pred, score, proba, by, data is not None, **extras)
    options = replace(options, truth=own_name(truth, "") or None, reference=read_reference(reference, inputs))

    held = evaluate_large(table, inputs, reading, options, bins=bins, memory=memory, rows_out=rows_out)
    if not isinstance(held, Table):  # The rows were streamed, and this is their result.
        return Report(worded(held, lang), files)

    ids = {"id": on} if on is not None and rows_out is not None else {}
    columns = held.columns(replace(inputs, extras=inputs.extras | ids), task)
    summaries, rows = (
        Accumulator(Setup.of(inputs, reading))
        .update(columns, keep_rows=True)
        .finalize(row_values=options.row_values)
    )
    assert rows is not None
    _check_exact(rows, options, rows_out)
    report = report_on(summaries, options, rows, files)
    if rows_out is not None:
        from steelyard.sources.outcomes import write_outcomes

        chosen = {name: model.threshold for name, model in report.result.models.items()}
        cutoffs = {name: summaries.models[name].cutoff(cut.value) for name, cut in chosen.items() if cut}
        write_outcomes(rows_out, rows, cutoffs, columns.extras.get("id"))
    return report


def _check_exact(rows: Rows, options: Options, rows_out: PathLike | None) -> None:
    """Refuse the options that need the scores' values, for a model of which only their order is kept."""
    for name, model in rows.models.items():
        given = {"threshold": options.cut_for(name), "reference": options.reference.get(name)}
        for option, value in (given | {"rows_out": rows_out}).items():
            if model.approximate and value is not None:
                raise unfit_scores(f"The score of {name!r}", f"with `{option}=`")


def report_on(
    summaries: Summaries, options: Options, rows: Rows | None = None, files: Sequence[PathLike] = ()
) -> Report:
    """`files` are the inputs, which the report then refuses to be saved over."""
    return Report(worded(build_result(summaries, options, rows), options.lang), files)


@checked_call("from_counts(tp=45, fp=20, fn=5, tn=930)", options_of=evaluate)
def from_counts(*, tp: int, fp: int, fn: int, tn: int, **options: Any) -> Report:
    """The report on a confusion matrix alone. `options` are those of `evaluate`.

    `labels` names the two classes, and `positive` the one that `tp` counts.

    >>> print(f"{from_counts(tp=45, fp=20, fn=5, tn=930)['recall']:.4f}")
    0.9000 [0.7864, 0.9565]
    """
    counts = {"tn": tn, "fp": fp, "fn": fn, "tp": tp}
    for name, count in counts.items():
        if not (isinstance(count, Real) and 0 <= float(count) <= 2**53 and float(count).is_integer()):
            raise InputError(f"`{name}=` is a count of rows, a whole number from 0 up, not {count!r}.")
    if not any(counts.values()):
        raise InputError("All four counts are zero, so there are no rows to evaluate.")
    if needing_rows := [option for option in _NEED_ROWS if options.get(option) is not None]:
        raise InputError(
            f"`{needing_rows[0]}=` needs the rows, which four counts do not give. Use `evaluate`."
        )
    labels = options.get("labels")
    negative, positive = _two_labels(labels, Reading.among(options).positive)
    options |= {"labels": [negative, positive] if labels is None else labels, "positive": positive}
    truth, pred = [negative, negative, positive, positive], [negative, positive, negative, positive]
    return evaluate(truth, pred=pred, frequency=list(counts.values()), **options)


def _two_labels(labels: Labels | None, positive: Label | None) -> tuple[Label, Label]:
    if labels is None:
        typed = 1 if positive is None else untyped(positive)
        if typed in (0, 1):
            return (0, 1) if typed else (1, 0)
        return f"not {positive}", str(positive)
    named = listed_labels(labels, [])
    if len(named) != 2:
        raise InputError("Four counts have two classes, so `labels=` must list two.")
    classes = choose_classes(named, positive, "binary", False)
    return classes.labels[0], classes.labels[1]
