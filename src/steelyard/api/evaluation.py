"""`evaluate` and `from_counts`."""

from collections.abc import Sequence
from dataclasses import replace
from numbers import Real
from typing import Any

from steelyard.api.calls import checked_call
from steelyard.api.champion import ChampionChoice
from steelyard.api.large import evaluate_large
from steelyard.api.options import Metrics, Names, Seed, report_options
from steelyard.api.parameters import OPTIONS
from steelyard.api.reference import read_reference
from steelyard.api.report import Report, check_output, worded
from steelyard.batches.accumulator import Accumulator
from steelyard.batches.setup import Setup
from steelyard.errors import InputError
from steelyard.inference.estimate import Interval
from steelyard.messages import Message
from steelyard.render.output import PathLike
from steelyard.reports.build import build_result
from steelyard.results.options import Options, Thresholds
from steelyard.results.result import Language
from steelyard.rows.answers import one_row_an_item, with_items
from steelyard.rows.classes import Labels, choose_classes, listed_labels
from steelyard.rows.column import Label, TaskName
from steelyard.rows.fairness import with_fairness
from steelyard.rows.features import Explored
from steelyard.rows.inputs import own_name, sort_inputs
from steelyard.rows.names import untyped
from steelyard.rows.periods import Unit
from steelyard.rows.quantiles import GivenQuantiles
from steelyard.rows.refits import Refits, arranged, with_refits
from steelyard.rows.rows import Missing, Reading, Rows
from steelyard.rows.scores import unfit_scores
from steelyard.sources.exploring import Exploring
from steelyard.sources.files import FileOptions
from steelyard.sources.named_columns import resolved
from steelyard.sources.tables import DataSource, as_paths, input_files
from steelyard.summaries.summaries import Summaries
from steelyard.tasks.registry import TASKS, matrix_reader

_NEED_ROWS = (
    "pred",
    "score",
    "proba",
    "logits",
    "quantiles",
    "ignore",
    "data",
    "model",
    "fold",
    "run",
    "by",
    "explore",
    "fairness",
    "weight",
    "frequency",
    "cluster",
    "time",
    "rows_out",
)


@checked_call("evaluate(truth, pred=labels) or evaluate(truth, score=scores)")
@OPTIONS.fill
def evaluate(
    truth: Any,
    *,
    pred: Any = None,
    score: Any = None,
    proba: Any = None,
    logits: Any = None,
    quantiles: Any = None,
    data: Any = None,
    positive: Label | None = None,
    labels: Labels | None = None,
    task: TaskName | None = None,
    model: Any = None,
    fold: Any = None,
    run: Any = None,
    threshold: Thresholds = None,
    cost_fp: Any = None,
    cost_fn: Any = None,
    lower_is_positive: bool = False,
    by: Any = None,
    categorical: Names = None,
    explore: Any = None,
    fairness: Any = None,
    time: Any = None,
    period: Unit | None = None,
    weight: Any = None,
    frequency: Any = None,
    cluster: Any = None,
    prevalence: float | None = None,
    higher_is_better: bool | None = None,
    reference: Any = None,
    metrics: Metrics = None,
    require: Names = None,
    champion: ChampionChoice = None,
    level: float = 0.95,
    interval: Interval = "auto",
    replicates: int = 1000,
    rng: Seed = 0,
    missing: Missing = "error",
    ignore: Label | Sequence[Label] | None = None,
    lang: Language = "en",
    bins: int | None = None,
    memory: int | str | None = None,
    rows_out: PathLike | None = None,
    on: Any = None,
    sheet: str | None = None,
    encoding: str | None = None,
    separator: str | None = None,
    decimal: str | None = None,
) -> Report:
    """Judge one model or several: every metric with an interval, a verdict, and findings.

    Each column is a list, an array or a series, or the name of a column of `data`. Give at least one of
    `pred`, `score`, `proba`, `logits` and `quantiles`.

    Parameters
    ----------
    {truth, pred, score, proba, logits, quantiles, data, positive, labels, task}
    model : array-like or str, optional
        For long format, with a row for each model and item: the column that names the model. It needs `on`.
    fold : array-like or str, optional
        For out-of-fold predictions: the fold that each row was held out in. The report is then that of
        `evaluate_model` with `cv`. Where a row is predicted in several folds, give its id in `on`.
    run : array-like or str, optional
        The training run, such as the seed, behind each prediction. It needs `on`. Metrics are means over the
        runs, and their intervals and comparisons allow for how the runs vary.
    threshold : float, Goal or dict, optional
        Where to cut the scores: a number, a `Goal` to choose it by, or a dict of them by model. A row is
        flagged when `score >= threshold`. The default is 0.5 for scores within [0, 1].
    cost_fp, cost_fn : float, array-like or str, optional
        What a false alarm and a miss cost. Either may be a column. The report then leads with what each
        model saves. Without a `threshold`, they choose the one of least cost.
    {lower_is_positive, by, categorical}
    explore : bool, list of str, dict or data frame, optional
        The columns to search, singly and in pairs, for weak spots: regions where a model does worse than its
        own outputs imply. True searches every column of `data` that has no other role.
    {fairness, time, period, weight, frequency, cluster}
    prevalence : float, optional
        The share of positives where the model will run. Every metric is restated for it.
    higher_is_better : bool, optional
        For a task without a truth: False where a lower score is the better one.
    {reference}
    metrics : str, metric or list of them, optional
        The metrics to report: their keys, or your own `MeanMetric`, `CountMetric` or `FunctionMetric`. The
        verdict rests on the first.
    require : str or list of str, optional
        Requirements such as "recall>=0.8", which are judged on one-sided bounds. See `Report.passed`.
        Other forms are "roc_auc>=champion-0.01", "no_drop(roc_auc)" and "recall>=0.8 in each region".
    champion : str, path or Report, optional
        The model to beat: the name of one of the models, or an earlier report or the path of its JSON. Of a
        report with several models, name one, as in "last.json:tree" or `(report, "tree")`.
    {level}
    interval : {"auto", "delong", "none"}, default "auto"
        "delong" gives DeLong's plain interval for the AUC. "none" gives the values alone, and no tests.
    replicates : int, default 1000
        How many random draws make an interval that has no closed form.
    {rng, missing, ignore}
    lang : {"en", "zh"}, default "en"
        The language of the report: English or Chinese.
    {bins}
    memory : int or str, optional
        How much of large files to hold, in bytes or as in "1GB". The rest goes to a temporary folder.
    rows_out : str or path, optional
        A CSV file to write each row's outcome to, worst mistakes first.
    on : array-like or str, optional
        The id column. With `model`, `run` or `fold` it pairs the predictions of one row. Otherwise it joins
        the files of `data`, which without it are stacked.
    sheet : str, optional
        The sheet to read from a workbook.
    encoding, separator, decimal : str, optional
        How to read a text file, where its content leaves doubt.

    Returns
    -------
    Report
        The metrics with their intervals, the verdict, the findings and the plots.

    Raises
    ------
    InputError
        For bad input, with what is wrong, where, and how to mend it.

    See Also
    --------
    evaluate_model : The same report from fitted models.
    from_counts : The same from a confusion matrix.
    summarize : The same from rows that come in batches.

    Examples
    --------
    >>> report = evaluate([0, 0, 1, 1], score=[0.1, 0.4, 0.35, 0.8])
    >>> report["roc_auc"].value
    0.75
    """
    options = report_options(
        threshold=threshold, cost_fp=cost_fp, cost_fn=cost_fn, lower_is_positive=lower_is_positive,
        prevalence=prevalence, higher_is_better=higher_is_better, metrics=metrics, require=require,
        champion=champion, level=level, interval=interval, replicates=replicates, rng=rng, lang=lang,
    )  # fmt: skip
    forecast = GivenQuantiles.of(quantiles)
    task, point = forecast.task(task), forecast.pred(pred, score=score, proba=proba, logits=logits)
    reading = Reading(task, labels, positive, missing, period, ignore, lower_is_positive)
    is_refitted, has_files = fold is not None or run is not None, len(as_paths(data) or ()) > 1
    joins = model is None and run is None and (has_files or (reading.has_truth and not is_refitted))
    table = DataSource(data, FileOptions(encoding, sheet, separator, decimal), on if joins else None)
    files = [*input_files(data), *input_files(reference), *options.champion_files]
    if rows_out is not None:
        check_output(rows_out, files, [".csv"])
    extras = {
        "weight": weight,
        "frequency": frequency,
        "cluster": cluster,
        "time": time,
        **options.cost_columns,
    }
    inputs = sort_inputs(
        truth,
        point,
        score,
        proba,
        by,
        data is not None,
        logits,
        matrix_reader(task),
        **extras,
    )
    inputs = forecast.added_to(inputs, pred, data is not None)
    inputs = resolved(with_fairness(inputs, fairness, data is not None), table)
    inputs, item = reading.for_task(inputs), None if joins else on
    inputs = with_refits(inputs, model, fold, run, item) if is_refitted else with_items(inputs, model, item)
    exploring = Exploring.of(explore, inputs, table)
    if exploring and interval == "none":
        raise InputError('`explore=` tests what it finds, so it cannot go with `interval="none"`.')
    inputs = exploring.with_categorical(inputs, categorical)
    if inputs.read_matrix and reference is not None:
        raise InputError("`reference=` is one score a row, so a {task} task cannot take it.", task=task)
    earlier = read_reference(reference, inputs, lower_is_positive)
    options = replace(options, truth=own_name(truth, "") or None, reference=earlier)

    held = evaluate_large(
        table, inputs, exploring, reading, options, bins=bins, memory=memory, rows_out=rows_out
    )
    if not isinstance(held, DataSource):  # The rows were streamed, and this is their result.
        return Report(worded(held, lang), files)

    ids = {"id": on} if on is not None and rows_out is not None else {}
    columns = reading.one_label_a_row(exploring.read(held, replace(inputs, extras=ids | inputs.extras), task))
    if "id" in inputs.extras:
        exploring, columns = exploring.of_items(columns)
    refitted = arranged(columns, missing, fold) if is_refitted else None
    if refitted:
        columns = refitted.columns
    elif "id" in inputs.extras:
        columns = one_row_an_item(columns, reading)
    columns, features = exploring.set_apart(columns)
    accumulator = Accumulator(Setup.of(columns, reading, row_values=options.row_values, named=inputs))
    summaries, rows = accumulator.update(columns, keep_rows=True).finalize()
    assert rows is not None
    _check_exact(rows, options, rows_out)
    explored = exploring.binned(features, rows) if exploring else None
    report = report_on(summaries, options, rows, files, explored, refitted.refits(rows) if refitted else None)
    if rows_out is not None:
        from steelyard.sources.outcomes import write_outcomes

        cutoff, models = TASKS[summaries.task].cutoff, report.result.models
        cutoffs = {name: cutoff(own, summaries.models[name]) for name, own in models.items()}
        write_outcomes(
            rows_out, TASKS[rows.task].with_options(options), rows, cutoffs, columns.extras.get("id")
        )
    return report


def _check_exact(rows: Rows, options: Options, rows_out: PathLike | None) -> None:
    """Refuse the options that need the scores' values, for a model of which only their order is kept."""
    for name, model in rows.models.items():
        given = {"threshold": options.cut_of_score(name), "reference": options.reference.get(name)}
        for option, value in (given | {"rows_out": rows_out}).items():
            if model.approximate and value is not None:
                raise unfit_scores(
                    Message("The score of {name!r}", name=name), Message("with `{option}=`", option=option)
                )


def report_on(
    summaries: Summaries, options: Options, rows: Rows | None = None, files: Sequence[PathLike] = (),
    explored: Explored | None = None, refits: Refits | None = None,
) -> Report:  # fmt: skip
    """`files` are the inputs, which the report then refuses to be saved over."""
    return Report(worded(build_result(summaries, options, rows, explored, refits), options.lang), files)


@checked_call("from_counts(tp=45, fp=20, fn=5, tn=930)", options_of=evaluate)
def from_counts(*, tp: int, fp: int, fn: int, tn: int, **options: Any) -> Report:
    """Judge a model by the four cells of its confusion matrix.

    Parameters
    ----------
    tp, fp, fn, tn : int
        The numbers of true positives, false positives, false negatives and true negatives.
    **options
        Those of `evaluate` that need no rows. `labels` names the two classes, and `positive` the one that
        `tp` counts.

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
    >>> print(f"{from_counts(tp=45, fp=20, fn=5, tn=930)['recall']:.4f}")
    0.9000 [0.7864, 0.9565]
    """
    counts = {"tn": tn, "fp": fp, "fn": fn, "tp": tp}
    for name, count in counts.items():
        if not (isinstance(count, Real) and 0 <= float(count) <= 2**53 and float(count).is_integer()):
            raise InputError(
                "`{name}=` is a count of rows, a whole number from 0 up, not {count!r}.",
                name=name,
                count=count,
            )
    if not any(counts.values()):
        raise InputError("All four counts are zero, so there are no rows to evaluate.")
    if needing_rows := [option for option in _NEED_ROWS if options.get(option) is not None]:
        raise InputError(
            "`{option}=` needs the rows, which four counts do not give. Use `evaluate`.",
            option=needing_rows[0],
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
