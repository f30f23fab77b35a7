"""`summarize` and `Summary`: one report on rows that come in batches."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from inspect import signature
from numbers import Real
from pathlib import Path
from typing import Any, NoReturn, cast

from steelyard.api.binned import binning_for, result_of
from steelyard.api.calls import checked_call
from steelyard.api.options import Metrics, Names, listed, report_options
from steelyard.api.parameters import OPTIONS
from steelyard.api.reference import read_reference
from steelyard.api.report import Report, worded
from steelyard.batches.accumulator import Accumulator
from steelyard.batches.loading import load_accumulator
from steelyard.batches.saving import save_accumulator
from steelyard.batches.setup import OwnMetricTraits, Setup
from steelyard.errors import InputError, counted, listing
from steelyard.families.means import MeanMetric
from steelyard.families.metric import Metric
from steelyard.inference.goal import checked_cost, costs_of
from steelyard.render.output import PathLike, check_not_input, local_path, write_whole
from steelyard.results.options import Options, cuts_of
from steelyard.rows.answers import one_row_an_item, with_items
from steelyard.rows.classes import Labels
from steelyard.rows.column import Label, TaskName
from steelyard.rows.fairness import with_fairness
from steelyard.rows.inputs import Inputs, own_name, sort_inputs
from steelyard.rows.periods import Unit
from steelyard.rows.quantiles import GivenQuantiles
from steelyard.rows.rows import Missing, Reading
from steelyard.sources.large.lazy import is_lazy
from steelyard.sources.named_columns import resolved
from steelyard.sources.tables import DataSource, input_files
from steelyard.tasks.registry import METRICS, matrix_reader

# A summary for which no metrics are named can still report every one that the manual lists.
_OF_EVERY_METRIC = [value for metric in METRICS.values() for value in metric.row_values]


@checked_call("summarize(truth, pred=labels) or summarize(truth, score=scores).report(level=0.9)")
@OPTIONS.fill
def summarize(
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
    lower_is_positive: bool = False,
    model: Any = None,
    on: Any = None,
    by: Any = None,
    categorical: Names = None,
    fairness: Any = None,
    time: Any = None,
    period: Unit | None = None,
    weight: Any = None,
    frequency: Any = None,
    cluster: Any = None,
    cost_fp: Any = None,
    cost_fn: Any = None,
    missing: Missing = "error",
    ignore: Label | Sequence[Label] | None = None,
    bins: int | None = None,
    metrics: Metrics = None,
) -> "Summary":
    """Summarize one batch of rows, to be added to the summaries of other batches.

    A batch may be empty, or lack classes or slices. The task and the classes are inferred from all the
    batches when the report is made.

    Parameters
    ----------
    {truth, pred, score, proba, logits, quantiles, data, positive, labels, task, lower_is_positive}
    model, on : array-like or str, optional
        For long format, the columns of models and of ids. All of an item's rows must be in one batch.
    {by, categorical, fairness, time, period, weight, frequency, cluster}
    cost_fp, cost_fn : float, array-like or str, optional
        What a false alarm and a miss cost. A column must be given here. A number may wait for `report`.
    {missing, ignore, bins}
    metrics : str, metric or list of them, optional
        The metrics that the report shows by default: their keys, or your own `MeanMetric` or `CountMetric`.
        Name the same ones in every batch.

    Returns
    -------
    Summary
        All that a report needs of these rows.

    Raises
    ------
    InputError
        For bad input, with what is wrong, where, and how to mend it.

    Examples
    --------
    >>> total = summarize([0, 0], score=[0.1, 0.4]) + summarize([1, 1], score=[0.35, 0.8])
    >>> total.report()["roc_auc"].value
    0.75
    """
    if is_lazy(data):
        raise InputError(
            "`summarize` takes one batch in memory. Give a lazy or distributed frame to `evaluate`."
        )
    forecast = GivenQuantiles.of(quantiles)
    task, point = forecast.task(task), forecast.pred(pred, score=score, proba=proba, logits=logits)
    given = {"cost_fp": cost_fp, "cost_fn": cost_fn}
    costs = {option: checked_cost(option, cost) for option, cost in given.items() if cost is not None}
    cost_columns = {option: cost for option, cost in costs.items() if not isinstance(cost, Real)}
    inputs = sort_inputs(
        truth, point, score, proba, by, data is not None, logits, matrix_reader(task),
        weight=weight, frequency=frequency, cluster=cluster, time=time, **cost_columns,
    )  # fmt: skip
    inputs = forecast.added_to(inputs, pred, data is not None)
    inputs = resolved(with_fairness(inputs, fairness, data is not None), DataSource(data), categorical)
    reading = Reading(task, labels, positive, missing, period, ignore, lower_is_positive)
    inputs = with_items(reading.for_task(inputs), model, on)
    columns = DataSource(data).columns(inputs, task)
    if on is not None:
        columns = one_row_an_item(columns, reading)
    setup = Setup.of(columns, reading, binning_for(bins), _OF_EVERY_METRIC, named=inputs)
    if setup.clustered and not setup.keeps_joint_rows:
        raise InputError(
            "A summary takes no `cluster=` with `bins=` or where the truth is a matrix. Use `evaluate`."
        )
    if setup.costs and not setup.keeps_joint_rows:
        raise InputError(
            "A summary takes no column of costs with `bins=` or where the truth is a matrix. Use `evaluate`."
        )
    names = {option: own_name(column, option) for option, column in cost_columns.items()}
    setup = replace(setup, given_costs=costs | names)
    own: Mapping[str, Metric] = {}
    if metrics is not None and (asked := report_options(metrics=metrics)).metrics:
        asked.check_without_rows()
        own = asked.own
        traits = {key: OwnMetricTraits(bool(each.higher_is_better), each.reads) for key, each in own.items()}
        setup = replace(setup, metrics=asked.metrics, own=traits, row_values=asked.row_values_to_keep)
    accumulator = Accumulator(setup).update(columns)
    return Summary(accumulator, own_name(truth, "") or None, () if data is None else input_files(data), own)


class Summary:
    """All that a report needs of some rows.

    Get one from `summarize` or `Summary.load`. Add summaries with `+` or `sum`, in any order and grouping.

    Parameters
    ----------
    accumulator, truth, inputs, own : internal
        `summarize` and `load` supply these.

    Examples
    --------
    >>> batches = [([0, 1], [0, 1]), ([1, 1], [0, 1])]
    >>> sum(summarize(truth, pred=pred) for truth, pred in batches).report()["accuracy"].value
    0.75
    """

    def __init__(
        self,
        accumulator: Accumulator,
        truth: str | None,
        inputs: Sequence[Path] = (),
        own: Mapping[str, Metric] | None = None,
    ) -> None:
        self._accumulator = accumulator
        self._truth = truth
        self._inputs = inputs
        self._own = dict(own or {})

    def __add__(self, other: "Summary") -> "Summary":
        if not isinstance(other, Summary):
            return NotImplemented
        accumulator, inputs = self._accumulator.merge(other._accumulator), [*self._inputs, *other._inputs]
        return Summary(
            accumulator, self._truth or other._truth, [*dict.fromkeys(inputs)], other._own | self._own
        )

    def __radd__(self, start: int) -> "Summary":
        """`sum` starts from 0."""
        return self if isinstance(start, int) and start == 0 else NotImplemented

    def __repr__(self) -> str:
        rows, models = self._accumulator.rows, self._accumulator.setup.models
        return f"<Summary of {counted(rows, 'row')}: {listing(models)}>"

    def _compacted(self) -> Accumulator:
        """Merge the batches now, so that a second report or file need not do it again."""
        self._accumulator = self._accumulator.compacted()
        return self._accumulator

    @OPTIONS.fill
    def report(
        self,
        *,
        positive: Label | None = None,
        labels: Labels | None = None,
        task: TaskName | None = None,
        reference: Any = None,
        **options: Any,
    ) -> Report:
        """The report that `evaluate` gives on all the rows.

        Parameters
        ----------
        {positive, labels, task, reference}
        **options
            Those of `evaluate` that need no rows: `threshold`, `cost_fp`, `cost_fn`, `prevalence`,
            `higher_is_better`, `metrics`, `require`, `champion`, `level`, `interval`, `replicates`, `rng`
            and `lang`. The default `metrics` and costs are those of `summarize`.

        Returns
        -------
        Report
            The metrics with their intervals, the verdict, the findings and the plots.

        Examples
        --------
        >>> total = summarize([0, 0], score=[0.1, 0.4]) + summarize([1, 1], score=[0.35, 0.8])
        >>> total.report(threshold=0.3)["recall"].value
        1.0
        """
        asked = self._options(options)
        setup = self._accumulator.setup.read_as(Reading(task, labels, positive))
        if setup.reading.names_matrices and reference is not None:
            raise InputError(
                "`reference=` is one score a row, so a {task} task cannot take it.", task=setup.reading.task
            )
        score, proba = ({name: name for name in names} for names in (setup.score, setup.proba))
        scores = Inputs(setup.models, None, {}, score, proba, {}, {}, logits=setup.logits)
        earlier = read_reference(reference, scores, asked.lower_is_positive)
        asked = replace(asked, truth=self._truth, reference=earlier)
        result = result_of(replace(self._compacted(), setup=setup), asked)
        files = [*self._inputs, *input_files(reference), *asked.champion_files]
        return Report(worded(result, asked.lang), files)

    def _options(self, given: dict[str, Any]) -> Options:
        """The report's options, in which the user's metrics may be named by their keys alone."""
        _check_for_report(given)
        setup = self._accumulator.setup
        own = {key: self._own.get(key) or _without_function(key, traits) for key, traits in setup.own.items()}
        named = listed(given.get("metrics")) or setup.metrics
        metrics = [own.get(name, name) if isinstance(name, str) else name for name in named]
        given = given | {"metrics": metrics, "lower_is_positive": setup.reading.lower_is_positive}
        if not any(map(costs_of, cuts_of(given.get("threshold")))):
            given |= {option: cost for option, cost in setup.given_costs.items() if given.get(option) is None}
        asked = report_options(**given)
        for option, column in asked.cost_columns.items():
            if not (isinstance(column, str) and column == setup.given_costs.get(option)):
                raise InputError(
                    "This summary does not hold that column of `{option}=`. Give it to `summarize` with each "
                    "batch, and leave it out here.",
                    option=option,
                )
        return replace(asked, own={key: own[key] for key in asked.named if key in own} | dict(asked.own))

    def save(self, path: PathLike) -> None:
        """Write the summary to a file that this release and every later one can `load`.

        Parameters
        ----------
        path : str or path
            The file. It is written whole or not at all, and never over an input.

        Examples
        --------
        >>> total = summarize([0, 0], score=[0.1, 0.4]) + summarize([1, 1], score=[0.35, 0.8])
        >>> total.save("monday.summary")
        >>> Summary.load("monday.summary").report()["roc_auc"].value
        0.75
        """
        check_not_input(path, self._inputs)
        with write_whole(path) as draft:
            save_accumulator(draft, self._compacted(), self._truth)

    @classmethod
    def load(cls, path: PathLike) -> "Summary":
        """Read a saved summary.

        Parameters
        ----------
        path : str or path
            A file that `save` wrote. It holds only data, so no code is run.

        Returns
        -------
        Summary
            The summary, which can be added to others.

        Examples
        --------
        >>> total = summarize([0, 0], score=[0.1, 0.4]) + summarize([1, 1], score=[0.35, 0.8])
        >>> total.save("monday.summary")
        >>> Summary.load("monday.summary").report()["roc_auc"].value
        0.75
        """
        return cls(*load_accumulator(local_path(path)))


def _without_function(key: str, traits: OwnMetricTraits) -> Metric:
    """A user's metric from a saved summary. It has the mean that was gathered from the rows, if any was."""

    def refuse(_truth: object, _output: object) -> NoReturn:
        raise InputError(
            "This report needs the function of the metric {key!r}, which a saved summary does not hold. "
            "Give the metric itself in the `metrics=` of `report`.",
            key=key,
        )

    metric = MeanMetric(key, refuse, higher_is_better=traits.higher_is_better, reads=cast(Any, traits.reads))
    metric.has_function = False
    return metric


def _check_for_report(options: dict[str, Any]) -> None:
    for option in options:
        if option in signature(report_options).parameters and option != "lower_is_positive":
            continue
        if option in signature(summarize).parameters:
            raise InputError(
                "`{option}=` concerns the rows, so give it to `summarize` with each batch.", option=option
            )
        raise InputError("The report on a summary takes no `{option}=`.", option=option)
