"""The measures of credit scoring: the decile table, Gini and the population stability index."""

import math
from collections.abc import Sequence

import numpy as np

from steelyard.formulas.counts import ratio
from steelyard.inference.answers import Decile
from steelyard.inference.bands import amounts, decile_edges
from steelyard.inference.estimate import Estimate, Settings
from steelyard.inference.intervals.critical import student_or_nan
from steelyard.rows.column import Floats
from steelyard.rows.weights import effective_size
from steelyard.summaries.ranks import Ranking


def deciles(ranking: Ranking) -> list[Decile]:
    """The table of tenths of the rows, from the highest scores down."""
    edges = decile_edges(ranking)
    reached = ranking.flagged(edges).weight_sum
    within = reached.copy()
    within[:, 1:] -= reached[:, :-1]
    # Beside far heavier rows, a band's weight can be lost to rounding.
    held = within.sum(axis=0) > 0
    edges, reached, within = edges[held], reached[:, held], within[:, held]
    rows = within.sum(axis=0)
    rates = within[1] / rows
    false_rates, gains = ratio(reached, reached[:, -1:])
    lifts = ratio(rates * rows.sum(), reached[1, -1])
    table = np.array([edges, rates, lifts, gains, np.abs(gains - false_rates)]).T.tolist()
    return [
        Decile(lowest_score=edge, rows=size, positives=positives, rate=rate, lift=lift, gain=gain, ks=ks)
        for size, positives, (edge, rate, lift, gain, ks) in zip(
            amounts(rows, ranking.whole), amounts(within[1], ranking.whole), table, strict=True
        )
    ]


def gini(auc: Estimate) -> Estimate:
    """Somers' D, or the accuracy ratio: twice the AUC, less one."""
    return Estimate(2 * auc.value - 1, 2 * auc.low - 1, 2 * auc.high - 1, 2 * auc.se, auc.method)


def psi(ranking: Ranking, reference: Ranking, settings: Settings) -> Estimate:
    """The population stability index of the scores against the reference, with an interval.

    It is Σ (a − r)·ln(a/r), for the shares a and r in each tenth of the reference. The outer tenths have no
    limit, and an empty one counts as half a row.
    """
    edges = psi_edges(reference)
    return psi_of_shares(band_shares([ranking], edges), band_shares([reference], edges), settings)


def psi_edges(reference: Ranking) -> Floats:
    """The lowest score of each band, falling."""
    edges = np.append(decile_edges(reference)[:-1], -np.inf)
    if len(edges) == 1:  # A constant reference: what lies above it, on it and below it.
        edges = np.array([np.nextafter(reference.extent[1], np.inf), reference.extent[0], -np.inf])
    return edges


def psi_of_shares(own: tuple[Floats, float], reference: tuple[Floats, float], settings: Settings) -> Estimate:
    """The index from the `band_shares` of the rows and of the reference."""
    (actual, rows), (expected, reference_rows) = own, reference
    occupied = actual + expected > 0
    actual, expected = (
        np.where(shares > 0, shares, 0.5 / size)[occupied]
        for shares, size in ((actual, rows), (expected, reference_rows))
    )
    logs = np.log(actual / expected)
    value, z = float((actual - expected) @ logs), student_or_nan(settings)
    if math.isnan(z):
        return Estimate(value)
    # With no shift at all, the index is `scale` times a chi-squared variable.
    scale, degrees_of_freedom = 1 / rows + 1 / reference_rows, max(len(logs) - 1, 1)
    variance = _variance(logs - expected / actual, actual) / rows
    variance += _variance(logs + actual / expected, expected) / reference_rows
    growth, floor = (
        max(variance / value if value > 1e-12 else 0, 4 * scale),
        2 * degrees_of_freedom * scale**2,
    )
    # Every true index t within z standard errors, √(growth·t + floor), of the value less chance's part.
    unbiased = max(value - degrees_of_freedom * scale, 0)
    centre = unbiased + z * z * growth / 2
    reach = math.sqrt(centre**2 - unbiased**2 + z * z * floor)
    se = math.sqrt(growth * unbiased + floor)
    return Estimate(value, max(centre - reach, 0), max(centre + reach, value), se, "noise-adjusted")


def band_shares(parts: Sequence[Ranking], edges: Floats) -> tuple[Floats, float]:
    """The share of the rows in each band, and the effective size of all the rows."""
    weight_sum, squared_weight_sum = np.sum([part.flagged(edges) for part in parts], axis=(0, 2))
    size = float(effective_size(weight_sum[-1], squared_weight_sum[-1]))
    return np.diff(weight_sum, prepend=0) / weight_sum[-1], size


def _variance(values: Floats, shares: Floats) -> float:
    return float(shares @ (values - shares @ values) ** 2)
