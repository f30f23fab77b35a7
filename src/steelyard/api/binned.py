"""The report on an accumulator that holds its own rankings, exact or in bins."""

from collections.abc import Iterator
from dataclasses import replace
from numbers import Real

import numpy as np

from steelyard.batches.accumulator import Accumulator
from steelyard.batches.rereading import Pass
from steelyard.errors import InputError
from steelyard.reports.build import build_result
from steelyard.results.options import Options, Thresholds, cuts_of
from steelyard.results.result import Finding, Result
from steelyard.rows.features import Explored
from steelyard.rows.scores import negated
from steelyard.summaries.binned_model import BinnedModel
from steelyard.summaries.binning import Binned, Binning
from steelyard.summaries.summaries import Summaries


def binning_for(bins: int | None, threshold: Thresholds = None) -> Binning | None:
    """With an edge at each fixed threshold, as scores of every float type round it."""
    if bins is None:
        return None
    cuts = [float(cut) for cut in cuts_of(threshold) if isinstance(cut, Real)]
    with np.errstate(over="ignore"):
        marks = {min(cut, float(kind(cut))) for cut in cuts for kind in (np.float16, np.float32, np.float64)}
    return Binning(int(bins) if isinstance(bins, np.integer) else bins, tuple(sorted(marks)))


def result_of(
    accumulator: Accumulator, options: Options, explored: Explored | None = None, again: Pass | None = None
) -> Result:
    summaries, binning = accumulator.finalize(again=again).summaries, accumulator.setup.bins
    if binning is None:
        return build_result(summaries, options, explored=explored)
    if options.reference:
        raise InputError("`reference=` compares exact scores, so it cannot go with `bins=`. Leave one out.")
    bound = max(_auc_bounds(summaries, binning), default=0.0)
    summaries = _binned(summaries, binning)
    _check_thresholds(summaries, binning, options)
    result = build_result(summaries, options, explored=explored)
    finding = Finding(code="binned-scores", details={"bins": binning.bins, "bound": bound})
    return replace(result, findings=[*result.findings, finding])


def _auc_bounds(summaries: Summaries, binning: Binning) -> Iterator[float]:
    """The most that each AUC can be off, in the whole and in every slice."""
    for model in (model for group in summaries.with_slices() for model in group.models.values()):
        # A binary task's one score is that of class 1.
        for code, ranking in enumerate(model.rankings, len(model.rankings) == 1):
            assert isinstance(ranking, Binned)
            yield binning.auc_bound(ranking, code)


def _binned(summaries: Summaries, binning: Binning) -> Summaries:
    return replace(
        summaries,
        models={name: BinnedModel.of(model, binning) for name, model in summaries.models.items()},
        periods={name: _binned(part, binning) for name, part in summaries.periods.items()},
        slices={
            by: {value: _binned(part, binning) for value, part in parts.items()}
            for by, parts in summaries.slices.items()
        },
    )


def _check_thresholds(summaries: Summaries, binning: Binning, options: Options) -> None:
    for name, model in summaries.models.items():
        cut = options.cut_for(name)
        if isinstance(cut, Real) and isinstance(model.score, Binned):
            cutoff = model.cutoff(float(cut))
            (edge,) = binning.floors(np.array([cutoff]), model.score.level).tolist()
            if edge != cutoff:
                if options.lower_is_positive:
                    raise InputError(
                        "With `bins=`, counts are known only at the bins' edges, and {cut!r} lies within a "
                        "bin of {name!r}. The edge above it is `threshold={edge!r}`.",
                        cut=negated(float(cut)),
                        name=name,
                        edge=negated(edge),
                    )
                raise InputError(
                    "With `bins=`, counts are known only at the bins' edges, and {cut!r} lies within a bin "
                    "of {name!r}. The edge below it is `threshold={edge!r}`.",
                    cut=cut,
                    name=name,
                    edge=edge,
                )
