"""Which metrics a report shows, rests its verdict on, compares models by, and judges slices by."""

from collections.abc import Sequence
from typing import NamedTuple

from steelyard.errors import InputError, listing
from steelyard.formulas.registry import BINARY, METRICS, REGRESSION, Metric
from steelyard.results.fit import Fit
from steelyard.results.options import Options
from steelyard.summaries.model import SufficientStatistics

# The first of these that every model has carries the verdict, unless `metrics=` names another.
_PRIMARY = ("roc_auc", "roc_auc_ovr", "f1", "f1_macro", "rmse")
_COMPARED = (
    "roc_auc", "roc_auc_ovr", "average_precision", "f1", "f1_macro", "accuracy", "log_loss", "brier",
    "rmse", "mae", "r2",
)  # fmt: skip


class Selection(NamedTuple):
    shown: dict[str, list[str]]
    """By model."""
    primary: str
    compared: list[str]
    for_slices: str


def select_metrics(fits: dict[str, Fit], options: Options) -> Selection:
    _check_metrics([*options.metrics, *(key for key, _, _ in options.requirements if key in METRICS)], fits)
    shown = {name: options.metrics or fit.keys for name, fit in fits.items()}
    common = set(METRICS).intersection(*shown.values())
    if not common:
        uncut = [name for name, fit in fits.items() if fit.statistics.confusion is None]
        raise InputError(
            f"The models have no metric in common: some give labels alone, and {listing(uncut)} scores "
            "outside [0, 1]. Give those a `threshold=`, as a dict by model."
        )
    if options.metrics:
        primary = for_slices = options.metrics[0]
    else:
        primary = next(key for key in _PRIMARY if key in common)
        # F1 falls with a class's share, so it would call a slice weak for its mix of classes alone.
        for_slices = "balanced_accuracy" if primary in ("f1", "f1_macro") else primary
    compared = [key for key in dict.fromkeys([primary, *_COMPARED]) if key in common]
    return Selection(shown, primary, compared, for_slices)


def _check_metrics(keys: Sequence[str], fits: dict[str, Fit]) -> None:
    for name, fit in fits.items():
        if lacking := [key for key in keys if key not in fit.keys]:
            hint = _hint(METRICS[lacking[0]], fit.statistics)
            raise InputError(
                f"The metric {lacking[0]!r} does not apply to {name!r} in this {fit.statistics.task} task. "
                f"{hint}Choose from {listing(fit.keys, 40)}."
            )


def _hint(metric: Metric, statistics: SufficientStatistics) -> str:
    if statistics.task == "multiclass" and metric.tasks == BINARY:
        return "With two classes, name the one to find in `positive=`. "
    if statistics.task == "multiclass" and metric.tasks == REGRESSION:
        return 'If these are quantities, pass `task="regression"`. '
    uncut = statistics.task == "binary" and statistics.confusion is None and metric.reads == "counts"
    return "Scores outside [0, 1] need a `threshold=`. " if uncut else ""
