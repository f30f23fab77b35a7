"""`summarize` and `Summary`: one report on rows that come in batches."""

from collections.abc import Sequence
from dataclasses import replace
from inspect import signature
from pathlib import Path
from typing import Any

from steelyard.api.binned import binning_for, result_of
from steelyard.api.calls import checked_call
from steelyard.api.options import report_options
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
    """Summarize one batch, which may lack classes or slices. The arguments are those of `evaluate`.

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
    """All that a report needs of some rows. Add them with `+` or `sum`, in any order and grouping."""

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

    def report(
        self,
        *,
        positive: Label | None = None,
        labels: Labels | None = None,
        task: Task | None = None,
        reference: Any = None,
        **options: Any,
    ) -> Report:
        """The report that `evaluate` gives on all the rows, but for paired tests between models.

        `options` are its `threshold`, `prevalence`, `metrics`, `require`, `level`, `interval`,
        `replicates`, `rng` and `lang`.
        """
        _check_for_report(options)
        asked = report_options(**options)
        setup = self._accumulator.setup.read_as(Reading(task, labels, positive))
        scores = Inputs(setup.models, None, {}, {name: name for name in setup.score}, {}, {}, {})
        asked = replace(asked, truth=self._truth, reference=read_reference(reference, scores))
        result = result_of(replace(self._compacted(), setup=setup), asked)
        return Report(worded(result, asked.lang), [*self._inputs, *input_files(reference)])

    def save(self, path: PathLike) -> None:
        """Write a file that this release and every later one can `load`."""
        check_not_input(path, self._inputs)
        with write_whole(path) as draft:
            save_accumulator(draft, self._compacted(), self._truth)

    @classmethod
    def load(cls, path: PathLike) -> "Summary":
        """Read a saved summary. The file holds data only, and no code is run."""
        return cls(*load_accumulator(local_path(path)))


def _check_for_report(options: dict[str, Any]) -> None:
    for option in options:
        if option in signature(summarize).parameters:
            raise InputError(f"`{option}=` concerns the rows, so give it to `summarize` with each batch.")
        if option not in signature(report_options).parameters:
            raise InputError(f"The report on a summary takes no `{option}=`.")
