"""What a task gives for new scores, and the reading of those scores that tasks share."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from steelyard.inference.answers import Threshold
from steelyard.messages import Message
from steelyard.results.result import ModelOutput
from steelyard.rows.column import Array, Column
from steelyard.rows.numbers import float_type, refuse, within
from steelyard.rows.probabilities import HIGHEST_PROBABILITY, LOWEST_PROBABILITY
from steelyard.tasks.outcomes import Named


class Applied(NamedTuple):
    """The columns for the new rows. One that the report cannot give is None, and a note says why."""

    columns: dict[str, Array | Named | None]
    notes: list[str]


def check_unit_range(new: Column, scores: Array) -> None:
    """Refuse new scores that cannot be probabilities, where the report's were."""
    if not within(scores, LOWEST_PROBABILITY, HIGHEST_PROBABILITY):
        refuse(
            new,
            (scores < LOWEST_PROBABILITY) | (scores > HIGHEST_PROBABILITY),
            Message("impossible value") if scores.ndim == 1 else Message("impossible row"),
            Message("The report's scores were probabilities, from 0 to 1. Give the new ones on that scale."),
        )


def flagged_by(
    threshold: Threshold, scores: Array, output: ModelOutput | None, lower_is_positive: bool = False
) -> Array:
    """Which scores reach the threshold, compared in the narrower of their type and that of the report's.

    So a float32 score that went through a text file is still flagged as the report flagged it.
    """
    own = float_type(scores.dtype)
    reported = np.dtype(output.score_type) if output else own
    narrower = min(own, reported, key=lambda dtype: dtype.itemsize)
    if lower_is_positive:
        threshold, scores = replace(threshold, value=-threshold.value), np.negative(scores, dtype=own)
    with np.errstate(over="ignore", under="ignore"):
        cutoff = np.float64(threshold.value)
        # A goal chose its threshold among scores of the reported type, so rounding could only move it.
        if threshold.goal is None or narrower != reported:
            cutoff = min(cutoff, np.float64(narrower.type(cutoff)))
        return np.asarray(scores.astype(narrower, copy=False) >= cutoff)
