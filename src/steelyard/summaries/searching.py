"""Kernels that look up weights and scores among sorted scores. Class k's are `starts[k]:starts[k + 1]`."""

import numpy as np

from steelyard.jit import kernel
from steelyard.rows.column import Array, Floats


@kernel
def class_sums(amounts: Floats | None, starts: Array) -> Floats:
    """The sum of each class's amounts. Without amounts, each entry counts once."""
    sums = np.zeros(len(starts) - 1)
    for code in range(len(sums)):
        if amounts is None:
            sums[code] = starts[code + 1] - starts[code]
        else:  # From the top, as every other pass adds them, so that a whole class comes to exactly this.
            total = 0.0
            for entry in range(starts[code + 1] - 1, starts[code] - 1, -1):
                total += amounts[entry]
            sums[code] = total
    return sums


@kernel
def running_sums(amounts: Floats, starts: Array) -> Floats:
    """For each entry, the sum of the amounts from it to its class's highest score."""
    sums = np.empty(len(amounts))
    for code in range(len(starts) - 1):
        total = 0.0
        for entry in range(starts[code + 1] - 1, starts[code] - 1, -1):
            total += amounts[entry]
            sums[entry] = total
    return sums


@kernel
def _amount_from(scores: Floats, start: int, stop: int, sums_from: Floats | None, threshold: float) -> float:
    low, high = start, stop
    while low < high:
        middle = (low + high) >> 1
        low, high = (middle + 1, high) if scores[middle] < threshold else (low, middle)
    if sums_from is None:
        return float(stop - low)
    return float(sums_from[low]) if low < stop else 0.0


@kernel
def amounts_from(scores: Floats, starts: Array, sums_from: Floats | None, thresholds: Floats) -> Floats:
    """The amount with `score >= threshold`, as [class, threshold]. `sums_from` is from `running_sums`."""
    amounts = np.empty((len(starts) - 1, len(thresholds)))
    for code in range(len(starts) - 1):
        for at in range(len(thresholds)):
            amounts[code, at] = _amount_from(
                scores, starts[code], starts[code + 1], sums_from, thresholds[at]
            )
    return amounts


@kernel
def highest_cutoffs(
    scores: Floats, starts: Array, sums_from: Floats | None, chosen: Array, weight_sums: Floats
) -> Floats:
    """For each sum of weights, the highest score that flags that much of the chosen classes; else -inf."""
    cutoffs = np.empty(len(weight_sums))
    for at in range(len(weight_sums)):
        best = -np.inf
        for code in chosen:
            low, high = starts[code], starts[code + 1]
            while low < high:
                middle = (low + high) >> 1
                # Ties below `middle` are left out, which can move the entry found but not its score.
                flagged = float(starts[code + 1] - middle) if sums_from is None else sums_from[middle]
                for other in chosen:
                    if other != code:
                        flagged += _amount_from(
                            scores, starts[other], starts[other + 1], sums_from, scores[middle]
                        )
                low, high = (middle + 1, high) if flagged >= weight_sums[at] else (low, middle)
            if low > starts[code]:
                best = max(best, scores[low - 1])
        cutoffs[at] = best
    return cutoffs


@kernel
def first_distinct(rising: Floats, most: int) -> Floats:
    """The lowest distinct scores, up to `most` of them."""
    found, count = np.empty(min(most, len(rising))), 0
    for score in rising:
        if count == 0 or score != found[count - 1]:
            if count == most:
                break
            found[count] = score
            count += 1
    return found[:count]
