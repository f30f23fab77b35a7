"""Each challenger's change from the champion, in every metric that can be compared."""

import math
from dataclasses import replace

from steelyard.errors import InputError
from steelyard.results.result import Champion, Change, ChangeOutcome, Check, Incomparable
from steelyard.sections.champion.challenge import Challenge
from steelyard.sections.champion.differences import Difference, Identical
from steelyard.sections.champion.incomparable import incomparable


def changes_from_champion(challenge: Challenge, checks: list[Check], file: str | None) -> Champion:
    """The result's `champion`. The gate has made its `checks`, and `file` holds a saved champion."""
    keys, left_out = _compared(challenge)
    # Where a row is predicted several times, a count of predictions would pass for one of rows.
    by_row = {
        name: each if challenge.result.predictions is None else replace(each, mended=None, broken=None)
        for name, each in challenge.by_row.items()
    }
    return Champion(
        name=challenge.champion,
        paired=challenge.is_paired,
        file=file,
        rows=challenge.champion_result.rows,
        changes=[_change(challenge, checks, name, key) for key in keys for name in challenge.challengers],
        by_row=by_row,
        left_out=left_out,
    )


def _compared(challenge: Challenge) -> tuple[list[str], dict[str, Incomparable]]:
    """The metrics to show, and why others cannot be compared.

    The saving and the main measure come first, since the verdict leads with them, and then those of rules.
    """
    evaluation, result = challenge.evaluation, challenge.result
    ruled = [each.metric for each in evaluation.options.requirements if each.versus]
    keys = [result.ranked_by, result.primary, *ruled, *evaluation.selection.compared]
    if not challenge.is_paired and not evaluation.options.metrics:
        # The saved report may have been asked for other metrics than the everyday ones.
        saved = challenge.champion_result.models[challenge.champion].metrics
        shared = [key for key in saved if all(key in each.metrics for each in result.models.values())]
        keys += [] if saved.keys() & keys else shared
    reasons = {
        key: next(
            filter(None, (challenge.why_incomparable(name, key) for name in challenge.challengers)), None
        )
        for key in keys
    }
    left_out = {key: reason for key, reason in reasons.items() if reason}
    # The verdict leads with the first, so that one must have a better direction.
    kept = sorted(
        reasons.keys() - left_out.keys(), key=lambda key: (_is_neutral(challenge, key), keys.index(key))
    )
    if not kept:
        key, reason = next(iter(left_out.items()))
        raise InputError(
            "No metric can be compared with the champion's. {why}", why=incomparable(challenge, key, reason)
        )
    return kept, left_out


def _is_neutral(challenge: Challenge, key: str) -> bool:
    return challenge.figure(challenge.challengers[0], key).higher_is_better is None


def _change(challenge: Challenge, checks: list[Check], name: str, key: str) -> Change:
    difference, level = challenge.difference(name, key), challenge.result.level
    low, high = difference.bounds(level)
    outcome = _outcome(difference, 1 - (1 - level) / len(challenge.challengers))
    # The verdict must not contradict the gate, whose test of a fall is one-sided.
    for check in checks:
        if (check.model, check.metric, check.versus, check.each) == (name, key, "no_drop", False):
            has_fallen = not check.passed and check.doubt is None
            outcome = "worse" if has_fallen else "unclear" if outcome == "worse" else outcome
    return Change(
        model=name,
        metric=key,
        value=difference.challenger.estimate.value,
        champion=difference.champion.estimate.value,
        difference=difference.value,
        low=low,
        high=high,
        method=difference.method if math.isfinite(low) else "none",
        outcome=outcome,
    )


def _outcome(difference: Difference, level: float) -> ChangeOutcome:
    low, high = difference.bounds(level)
    if isinstance(difference, Identical):
        return "same"
    if math.isnan(low) or difference.figure.higher_is_better is None:
        return "untested"
    if low <= 0 <= high:
        return "unclear"
    return "better" if (low > 0) == difference.figure.higher_is_better else "worse"
