"""The report on a tally that holds its rankings itself, exact or in bins."""

from dataclasses import replace
from numbers import Real

import numpy as np

from steelyard.errors import InputError
from steelyard.results.build import build_result
from steelyard.results.model import assess
from steelyard.results.options import Options, Thresholds, cuts_of
from steelyard.results.result import Finding, Result
from steelyard.summaries.batches.settling import Layout, assemble, laid_out
from steelyard.summaries.batches.tally import Tally
from steelyard.summaries.binning import Binned, BinnedModel, Grid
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
    at_edges = _exact_losses(
        assemble(tally, layout, {key: grid.at_edges(part) for key, part in binned.items()})
    )
    _check_thresholds(at_edges, grid, options)
    result = build_result(at_edges, options)
    if calibrated := [name for name, model in at_edges.models.items() if model.scores_are_probabilities]:
        at_means = assemble(tally, layout, {key: grid.at_means(part) for key, part in binned.items()})
        result = _with_calibration(result, at_means, calibrated, options)
    bound = max(
        grid.auc_bound(part, 1 if layout.task == "binary" else key.column) for key, part in binned.items()
    )
    finding = Finding(code="binned-scores", details={"bins": grid.bins, "bound": bound})
    return replace(result, findings=[*result.findings, finding])


def _exact_losses(summaries: Summaries) -> Summaries:
    return replace(
        summaries,
        models={name: BinnedModel(**vars(model)) for name, model in summaries.models.items()},
        slices={
            by: {value: _exact_losses(part) for value, part in parts.items()}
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


def _with_calibration(result: Result, at_means: Summaries, names: list[str], options: Options) -> Result:
    """Scores at their bins' lower edges would all look too low."""
    models = dict(result.models)
    findings = [finding for finding in result.findings if finding.code != "miscalibrated"]
    for name in names:
        centred = assess(name, at_means, Options(settings=options.settings), None)
        estimates = {key: value for key, value in centred.result.diagnostics.items() if "calibration" in key}
        diagnostics = models[name].diagnostics | estimates
        models[name] = replace(models[name], reliability=centred.result.reliability, diagnostics=diagnostics)
        findings += [finding for finding in centred.findings if finding.code == "miscalibrated"]
    return replace(result, models=models, findings=findings)
