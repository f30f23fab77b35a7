"""The verdict on a regression."""

import math

from steelyard.tasks.regression.forecast import forecast_verdict
from steelyard.wording import numbers
from steelyard.wording.phrases import paragraph
from steelyard.wording.verdict import Leader, largest_p, tests_of
from steelyard.wording.view import View

_FEW_ROWS = 1000
_SWAYED_BY_RARE_ERRORS = ("mse", "rmse", "r2", "mae", "mape")


def regression_verdict(leader: Leader) -> list[str]:
    view, truth = leader.view, leader.view.result.truth
    job = (
        view.say("verdict.job.column", column=view.quoted(truth)) if truth else view.say("verdict.job.value")
    )
    return [
        leader.state("verdict.plain", job=job),
        forecast_verdict(leader),
        view.sentence(_against_mean(leader)),
    ]


def _against_mean(leader: Leader) -> str:
    """R² carries the comparison where it is defined. Otherwise the error's own interval does."""
    view, baseline = leader.view, leader.view.result.baseline.metrics
    key = view.result.primary if view.result.primary in baseline else "rmse"
    guessed, r2 = baseline.get(key, math.nan), leader.model.estimate("r2").value
    if math.isnan(guessed) or (math.isnan(r2) and math.isnan(leader.model.estimate(key).value)):
        return ""
    versus = leader.lead(key, guessed) if math.isnan(r2) else leader.lead("r2", 0)
    claim = view.say(
        "verdict.mean.explained" if r2 > 0 and versus != "unclear" else "verdict.mean.plain",
        versus=view.say(f"verdict.versus.{versus}"),
        metric=view.metric_name(key),
        baseline=view.number(guessed, key),
        share=numbers.percent(r2),
    )
    # On another metric, the guess may well be the better of the two.
    return claim if key == view.result.primary else view.say("verdict.mean.squared", claim=claim)


def win_on_few_rows(view: View, leader: str, beaten: list[str]) -> str:
    """Few rows can show whose typical errors are smaller, but may hold none of a model's rare large ones."""
    result = view.result
    if result.primary not in _SWAYED_BY_RARE_ERRORS or result.independent_units >= _FEW_ROWS:
        return ""
    words = {
        "leader": view.quoted(leader),
        "beaten": view.model_list(beaten),
        "metric": view.metric_name(result.primary),
    }
    typical = [test for name, test in tests_of(view, leader, "mae").items() if name in beaten]
    if [view.winner(test) for test in typical] == [leader] * len(beaten):
        lead = view.say("verdict.contest.typical", p=largest_p(typical), **words)
    else:
        lead = view.say("verdict.contest.here", **words)
    # An error of this frequency is absent from a sample of this size with probability 1 - level.
    one_in = math.ceil(1 / (1 - (1 - result.level) ** (1 / result.independent_units)))
    missed = view.say(
        f"verdict.contest.missed.{'clusters' if result.clusters else 'rows'}", one_in=one_in, **words
    )
    return paragraph([lead, missed], view.lang)
