"""Whether a series of estimates changed, and since when: one test over all the periods."""

from typing import NamedTuple

import numpy as np
import scipy

from steelyard.inference import corrections
from steelyard.rows.column import Floats


class Change(NamedTuple):
    """A change from the period at `since` on, with the mean values before it and from it on."""

    since: int
    before: float
    after: float
    p: float


def find_change(values: Floats, errors: Floats, sizes: Floats, direction: int = 0) -> Change | None:
    """The step or the ramp that fits the values best, with a p-value that allows for having chosen it.

    `errors` are the values' standard errors and `sizes` their periods' effective sizes. With a `direction` of
    1 or -1, only a rise or a fall counts. The result is None where there is nothing to test.
    """
    (known,) = (np.isfinite(values) & np.isfinite(errors) & (sizes > 0)).nonzero()
    values, errors, sizes, count = values[known], errors[known], sizes[known], len(known)
    if count < 2 or not errors.any() or values.min() == values.max():
        return None
    # A lucky period understates its own error, so none counts as more precise than its size makes typical.
    weights = 1 / np.maximum(errors**2, np.average(errors**2 * sizes, weights=sizes) / sizes)
    deviations = values - np.average(values, weights=weights)
    z = _fitted_changes(deviations, weights)
    is_ramp, last_before = np.unravel_index(np.argmax(direction * z if direction else abs(z)), z.shape)
    since, best = int(last_before) + 1, z[is_ramp, last_before]

    shape = np.clip(np.arange(count) - since + 1.0, 0, count if is_ramp else 1)
    shape -= np.average(shape, weights=weights)
    residuals = (deviations - shape * best / np.sqrt(weights @ shape**2)) * np.sqrt(weights)
    dispersion, degrees_of_freedom = _dispersion(residuals)
    t = (direction * best if direction else abs(best)) / np.sqrt(dispersion)
    # Bonferroni's bound over the dates. Steps and ramps are so alike that it covers both.
    p = float(scipy.special.stdtr(degrees_of_freedom, -t)) * (count - 1) * (1 if direction else 2)
    before, after = (
        np.average(values[part], weights=sizes[part]) for part in (slice(since), slice(since, None))
    )
    return Change(int(known[since]), float(before), float(after), min(p, 1.0))


def _fitted_changes(deviations: Floats, weights: Floats) -> Floats:
    """The z of a step and of a ramp that begin at each period but the first, as [shape, period]."""

    def from_each(terms: Floats) -> Floats:
        return np.cumsum(terms[::-1])[::-1]

    # A ramp is the sum of the steps that begin at its own period and at every later one.
    steps, step_products = from_each(weights), from_each(weights * deviations)
    ramps, ramp_products = from_each(steps), from_each(step_products)
    sums, products = np.array([steps, ramps])[:, 1:], np.array([step_products, ramp_products])[:, 1:]
    squares = np.array([steps, 2 * from_each(ramps) - ramps])[:, 1:]
    z: Floats = products / np.sqrt(np.maximum(squares - sums**2 / weights.sum(), weights.min() / 4))
    return z


def _dispersion(residuals: Floats) -> tuple[float, float]:
    """How many times more the periods vary than their errors imply, and the degrees of freedom of that."""
    count, squares = len(residuals), float(residuals @ residuals)
    degrees_of_freedom = count - 2 + corrections.CHANGE_PRIOR_PERIODS
    dispersion = (squares + corrections.CHANGE_PRIOR_PERIODS) / degrees_of_freedom
    if count >= corrections.CHANGE_FEWEST_FOR_CORRELATION and squares:
        # Neighbours that err alike make long runs. A fitted change hides some of that (Kendall, 1954).
        seen = float(residuals[1:] @ residuals[:-1]) / squares
        correlation = min(max(seen + 2 * (1 + 3 * seen) / count, 0), 0.95)
        dispersion *= (1 + correlation) / (1 - correlation)
    return max(dispersion, 1.0), degrees_of_freedom
