"""Intervals of ROC AUC: Newcombe's (2006) score interval, scaled to DeLong's variance."""

import math

import numpy as np

from steelyard.formulas.counts import ratio
from steelyard.inference.estimate import Design, Estimate, Settings
from steelyard.inference.intervals.critical import critical
from steelyard.inference.intervals.proportions import effective_size, wilson
from steelyard.rows.column import Floats
from steelyard.summaries.walk import RankSums

# Up to this many rows in the smaller class, a sample may well hold none of the hard cases.
_FEW = 100
# Assumed between a row's placements in other classes' columns, which the summaries do not hold.
_CORRELATION = 0.1


def class_sizes(sums: RankSums) -> tuple[Floats, Floats]:
    """The effective numbers of positives and of negatives."""
    return (
        effective_size(sums.positives, sums.outranked.squared_weight_sum),
        effective_size(sums.negatives, sums.outranking.squared_weight_sum),
    )


def delong_parts(sums: RankSums) -> tuple[Floats, Floats]:
    """The variance of AUC that comes from the positives, and from the negatives (DeLong and others, 1988)."""
    positives, negatives = class_sizes(sums)
    pairs = sums.positives * sums.negatives
    of_positives = sums.outranked.around(ratio(sums.misordered, sums.positives))
    of_negatives = sums.outranking.around(ratio(sums.misordered, sums.negatives))
    return (
        ratio(of_positives, pairs * pairs) * positives / np.maximum(positives - 1, 1),
        ratio(of_negatives, pairs * pairs) * negatives / np.maximum(negatives - 1, 1),
    )


def estimate_auc(value: float, sums: RankSums, settings: Settings, design: Design) -> Estimate:
    positives, negatives = map(float, class_sizes(sums))
    variance = float(sum(delong_parts(sums)))
    if min(positives, negatives) < 1 + 1e-9:  # One row shows no spread.
        variance = value * (1 - value) / _binomial_size(value, positives, negatives)
    elif settings.interval == "delong" and variance > 1e-30:
        reach = critical(settings.level, design) * math.sqrt(variance)
        return Estimate(
            value, value - reach, value + reach, math.sqrt(variance * design.design_effect), "delong"
        )
    return _score_interval(value, variance, positives, negatives, settings.level, design)


def _binomial_size(auc: float, positives: float, negatives: float) -> float:
    """The n at which auc·(1 − auc)/n is Newcombe's variance."""
    shape = (1 - auc) / (2 - auc) + auc / (1 + auc)
    return positives * negatives / (1 + max((positives + negatives) / 2 - 1, 0) * shape)


def _score_interval(
    value: float, variance: float, positives: float, negatives: float, level: float, design: Design
) -> Estimate:
    auc, z = max(value, 1 - value), critical(level, design)
    fewer = min(positives, negatives) / design.design_effect
    doubt = min(_FEW / fewer, 1.0)
    modelled = auc * (1 - auc) / _binomial_size(auc, positives, negatives)
    found = variance / modelled if modelled > 0 else 1.0
    # The variance found counts by the errors that it rests on, and is never talked down by the model.
    errors = fewer * (1 - auc)
    scale = max((errors * found + doubt) / (errors + doubt), found)
    low = high = auc
    for _ in range(6):  # The size hardly changes with the bound, so this settles at once.
        low = wilson(auc, _binomial_size(low, positives, negatives) / scale, z)[0]
        high = wilson(auc, _binomial_size(high, positives, negatives) / scale, z)[1]
    # The smaller class may hold this share of rows that score like the other class, and show none.
    hard = 1 - ((1 - level) / 2) ** (1 / fewer)
    low = min(low, auc - math.hypot(z * math.sqrt(variance), doubt * hard * (auc - 0.5)))
    if value < 0.5:
        low, high = 1 - high, 1 - low
    return Estimate(value, low, high, math.sqrt(variance * design.design_effect), "auc-score")


def estimate_mean_auc(
    value: float, sums: RankSums, against_rest: bool, level: float, design: Design
) -> Estimate:
    """A mean of AUCs over pairs [column, other class].

    A row counts as a positive in its own column and as a negative in the others. Those parts add as if they
    were perfectly correlated, which errs on the wide side.
    """
    weight_sum, sizes = sums.positives[:, 0], class_sizes(sums)[0][:, 0]
    present = weight_sum > 0
    shares = np.outer(present, weight_sum if against_rest else present) * (1 - np.eye(len(weight_sum)))
    shares = np.nan_to_num(ratio(shares, shares.sum(axis=1, keepdims=True))) / present.sum()
    as_positive, as_negative = (shares * np.sqrt(np.nan_to_num(part)) for part in delong_parts(sums))
    in_step, apart = as_negative.sum(axis=0) ** 2, (as_negative**2).sum(axis=0)
    elsewhere = _CORRELATION * in_step + (1 - _CORRELATION) * apart
    by_class = (as_positive.sum(axis=1) + np.sqrt(elsewhere)) ** 2
    # A class of one row shows no spread, so it takes Newcombe's.
    lone = (shares.sum(axis=1) + shares.sum(axis=0)) ** 2 * value * (1 - value) / 3
    variance = float(np.where(sizes < 1 + 1e-9, lone, by_class).sum())
    half = max(float(present.sum() ** 2 / (1 / sizes[present]).sum()) / 2, 1.0)
    return _score_interval(value, variance, half, half, level, design)
