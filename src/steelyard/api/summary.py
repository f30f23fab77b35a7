"""`summarize` and `Summary`: one report on rows that come in batches."""

from collections.abc import Sequence
from dataclasses import replace
from inspect import signature
from pathlib import Path
from typing import Any

from steelyard.api.binned import binning_for, result_of
from steelyard.api.calls import checked_call
from steelyard.api.options import report_options
from steelyard.api.parameters import OPTIONS
from steelyard.api.reference import read_reference
from steelyard.api.report import Report, worded
from steelyard.errors import InputError, counted, listing
from steelyard.render.output import PathLike, check_not_input, local_path, write_whole
from steelyard.rows.classes import Labels
from steelyard.rows.column import Label, Task
from steelyard.rows.inputs import Inputs, own_name, sort_inputs
from steelyard.rows.rows import Missing, Reading
from steelyard.sources.large.lazy import is_lazy
from steelyard.sources.tables import Table, input_files
from steelyard.summaries.batches.accumulator import Accumulator
from steelyard.summaries.batches.loading import load_accumulator
from steelyard.summaries.batches.saving import save_accumulator
from steelyard.summaries.batches.setup import Setup


@checked_call("summarize(truth, pred=labels) or summarize(truth, score=scores).report(level=0.9)")
@OPTIONS.fill
def summarize(
    truth: Any,
    *,
    pred: Any = None,
    score: Any = None,
    proba: Any = None,
    data: Any = None,
    positive: Label | None = None,
    labels: Labels | None = None,
    task: Task | None = None,
    by: Any = None,
    weight: Any = None,
    frequency: Any = None,
    cluster: None = None,
    missing: Missing = "error",
    bins: int | None = None,
) -> "Summary":
    """Summarize one batch of rows, to be added to others and reported on together.

    A batch may lack some of the classes or slices.

    Parameters
    ----------
    {truth, pred, score, proba, data, positive, labels, task, by, weight, frequency}
    cluster : None
        It is refused, since clusters need the rows themselves. Use `evaluate`.
    {missing, bins}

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
    if cluster is not None:
        raise InputError(
            "`cluster=` needs the rows themselves, which a summary does not keep. Use `evaluate`."
        )
    if is_lazy(data):
        raise InputError(
            "`summarize` takes one batch in memory. Give a lazy or distributed frame to `evaluate`."
        )
    inputs = sort_inputs(truth, pred, score, proba, by, data is not None, weight=weight, frequency=frequency)
    setup = Setup.of(inputs, Reading(task, labels, positive, missing), binning_for(bins))
    accumulator = Accumulator(setup).update(Table(data).columns(inputs, task))
    return Summary(accumulator, own_name(truth, "") or None, () if data is None else input_files(data))


class Summary:
    """All that a report needs of some rows.

    Get one from `summarize` or `Summary.load`. Add summaries with `+` or `sum`, in any order and grouping.

    Parameters
    ----------
    accumulator, truth, inputs : internal
        `summarize` and `load` supply these.

    Examples
    --------
    >>> batches = [([0, 1], [0, 1]), ([1, 1], [0, 1])]
    >>> sum(summarize(truth, pred=pred) for truth, pred in batches).report()["accuracy"].value
    0.75
    """

    def __init__(self, accumulator: Accumulator, truth: str | None, inputs: Sequence[Path] = ()) -> None:
        self._accumulator = accumulator
        self._truth = truth
        self._inputs = inputs

    def __add__(self, other: "Summary") -> "Summary":
        if not isinstance(other, Summary):
            return NotImplemented
        inputs = list(dict.fromkeys([*self._inputs, *other._inputs]))
        return Summary(self._accumulator.merge(other._accumulator), self._truth or other._truth, inputs)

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
        task: Task | None = None,
        reference: Any = None,
        **options: Any,
    ) -> Report:
        """The report that `evaluate` gives on all the rows, without the paired tests between models.

        Parameters
        ----------
        {positive, labels, task, reference}
        **options
            The `threshold`, `prevalence`, `metrics`, `require`, `level`, `interval`, `replicates`, `rng` and
            `lang` of `evaluate`.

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
        _check_for_report(options)
        asked = report_options(**options)
        setup = self._accumulator.setup.read_as(Reading(task, labels, positive))
        scores = Inputs(setup.models, None, {}, {name: name for name in setup.score}, {}, {}, {})
        asked = replace(asked, truth=self._truth, reference=read_reference(reference, scores))
        result = result_of(replace(self._compacted(), setup=setup), asked)
        return Report(worded(result, asked.lang), [*self._inputs, *input_files(reference)])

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


def _check_for_report(options: dict[str, Any]) -> None:
    for option in options:
        if option in signature(summarize).parameters:
            raise InputError(f"`{option}=` concerns the rows, so give it to `summarize` with each batch.")
        if option not in signature(report_options).parameters:
            raise InputError(f"The report on a summary takes no `{option}=`.")
