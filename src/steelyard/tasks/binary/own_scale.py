"""The way back from negated scores to the user's own scale, under `lower_is_positive`.

Such scores are negated as they are read, so that all other code flags the higher ones.
"""

from dataclasses import replace

from steelyard.results.result import ModelResult, Result
from steelyard.rows.scores import negated


def in_own_scale(result: Result) -> Result:
    """The result of negated scores, with every score and threshold in it negated again."""
    models = {name: _model(model) for name, model in result.models.items()}
    return replace(result, lower_is_positive=True, models=models)


def sign_of(result: Result) -> str:
    """The comparison of a score with the threshold that flags a row."""
    return "<=" if result.lower_is_positive else ">="


def _model(model: ModelResult) -> ModelResult:
    threshold, curve, fitted = model.threshold, model.curves.score, model.recalibration
    if threshold is not None:
        rounded = None if threshold.rounded is None else negated(threshold.rounded)
        threshold = replace(threshold, value=negated(threshold.value), rounded=rounded)
    if curve is not None:
        curve = replace(curve, thresholds=list(map(negated, curve.thresholds)))
    return replace(
        model,
        threshold=threshold,
        curves=replace(model.curves, score=curve),
        deciles=[replace(decile, lowest_score=negated(decile.lowest_score)) for decile in model.deciles],
        recalibration=fitted and replace(fitted, slope=negated(fitted.slope)),
    )
