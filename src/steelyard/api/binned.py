"""The report on a tally that holds its rankings itself, exact or in bins."""

from dataclasses import replace
from numbers import Real

import numpy as np

from steelyard.errors import InputError
from steelyard.results.build import build_result
from steelyard.results.options import Options, Thresholds, cuts_of
from steelyard.results.result import Finding, Result
from steelyard.summaries.batches.settling import Layout, assemble, laid_out
from steelyard.summaries.batches.tally import Tally
from steelyard.summaries.binned_model import BinnedModel
from steelyard.summaries.binning import Binned, Grid
from steelyard.summaries.summaries import Summaries


def grid_for(bins: int | None, threshold: Thresholds = None) -> Grid | None:
    """With an edge at each fixed threshold, as scores of every float type round it."""
    if bins is None:
        return None
    cuts = [float(cut) for cut in cuts_of(threshold) if isinstance(cut, Real)]
    with np.errstate(over="ignore"):
        marks = {min(cut, float(kind(cut))) for cut in cuts for kind in (np.float16, np.float32, np.float64)}
    return Grid(int(bins) if isinstance(bins, np.integer) else bins, tuple(sorted(marks)))


def result_of(tally: Tally, layout: Layout, options: Options) -> Result:
    tally, grid = laid_out(tally, layout), tally.setup.bins
    if grid is None:
        return build_result(assemble(tally, layout, tally.ranks), options)
    if options.reference:
        raise InputError("`reference=` compares exact scores, so it cannot go with `bins=`. Leave one out.")
    binned = {key: part for key, part in tally.ranks.items() if isinstance(part, Binned)}
    summaries = _binned(assemble(tally, layout, binned), grid)
    _check_thresholds(summaries, grid, options)
    result = build_result(summaries, options)
    bound = max(
        grid.auc_bound(part, 1 if layout.task == "binary" else key.column) for key, part in binned.items()
    )
    finding = Finding(code="binned-scores", details={"bins": grid.bins, "bound": bound})
    return replace(result, findings=[*result.findings, finding])


def _binned(summaries: Summaries, grid: Grid) -> Summaries:
    return replace(
        summaries,
        models={name: BinnedModel.of(model, grid) for name, model in summaries.models.items()},
        slices={
            by: {value: _binned(part, grid) for value, part in parts.items()}
            for by, parts in summaries.slices.items()
        },
    )


def _check_thresholds(summaries: Summaries, grid: Grid, options: Options) -> None:
    for name, model in summaries.models.items():
        cut = options.cut_for(name)
        if isinstance(cut, Real) and isinstance(model.score, Binned):
            cutoff = model.cutoff(float(cut))
            (edge,) = grid.floors(np.array([cutoff]), model.score.level).tolist()
            if edge != cutoff:
                raise InputError(
                    f"With `bins=`, counts are known only at the bins' edges, and {cut!r} lies within a bin "
                    f"of {name!r}. The edge below it is `threshold={edge!r}`."
                )
