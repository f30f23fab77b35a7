"""The verdict on a regression."""

import math

from steelyard.tasks.regression.forecast import forecast_verdict
from steelyard.wording import numbers
from steelyard.wording.verdict import Leader, Line, Priority, Statements, largest_p, rivals_named, tests_of
from steelyard.wording.view import View

_FEW_ROWS = 1000
_SWAYED_BY_RARE_ERRORS = ("mse", "rmse", "r2", "mae", "mape")


def regression_verdict(leader: Leader) -> Statements:
    view, truth = leader.view, leader.view.result.truth
    target = view.quoted(truth) if truth else view.say("verdict.target")
    outcomes = [forecast_verdict(leader), _typical_error(leader, target)]
    grade, versus = _against_mean(leader)
    if versus in ("worse", "none", "unclear"):
        outcomes, grade = [*outcomes, leader.line(Priority.SERIOUS, "verdict.graded", grade=grade)], ""
    job = view.say("verdict.job.column", column=target)
    return [*leader.with_grades(outcomes, [grade], job), leader.state("verdict.plain")]


def _typical_error(leader: Leader, target: str) -> Line:
    for key in ("mae", "rmse"):
        if not math.isnan(error := leader.model.estimate(key).value):
            size = leader.view.number(error, key)
            return leader.line(Priority.OUTCOME, f"verdict.error.{key}", size=size, target=target)
    return Line(Priority.OUTCOME, "")


def _against_mean(leader: Leader) -> tuple[str, str]:
    """A grade against always guessing the mean, and its `Leader.lead`.

    R² carries the comparison where it is defined. Otherwise the error's own interval does.
    """
    view, baseline = leader.view, leader.view.result.baseline.metrics
    key = view.result.primary if view.result.primary in baseline else "rmse"
    guessed, r2 = baseline.get(key, math.nan), leader.model.estimate("r2").value
    if math.isnan(guessed) or (math.isnan(r2) and math.isnan(leader.model.estimate(key).value)):
        return "", ""
    versus = leader.lead(key, guessed) if math.isnan(r2) else leader.lead("r2", 0)
    return view.say(
        "verdict.mean.explained" if r2 > 0 and versus != "unclear" else "verdict.mean.plain",
        versus=view.say(f"verdict.versus.{versus}"),
        # On another metric, the guess may well be the better of the two.
        squared="" if key == view.result.primary else view.say("verdict.mean.squared"),
        share=numbers.percent(r2),
    ), versus


def win_on_few_rows(view: View, leader: str, beaten: list[str]) -> Statements:
    """Few rows can show whose typical errors are smaller, but may hold none of a model's rare large ones."""
    result = view.result
    if result.primary not in _SWAYED_BY_RARE_ERRORS or result.independent_units >= _FEW_ROWS:
        return []
    words = {
        "leader": view.quoted(leader),
        "beaten": rivals_named(view, beaten),
        "metric": view.metric_name(result.primary),
    }
    typical = [test for name, test in tests_of(view, leader, "mae").items() if name in beaten]
    if [view.winner(test) for test in typical] == [leader] * len(beaten):
        lead = view.say("verdict.contest.typical", **words)
        test = view.say("verdict.contest.typical_test", p=largest_p(view, typical), **words)
    else:
        lead, test = view.say("verdict.contest.here", **words), ""
    # An error of this frequency is absent from a sample of this size with probability 1 - level.
    one_in = math.ceil(1 / (1 - (1 - result.level) ** (1 / result.independent_units)))
    missed = view.say(
        f"verdict.contest.missed.{'clusters' if result.clusters else 'rows'}", one_in=one_in, **words
    )
    return [Line(Priority.COMPARISON, lead), test, missed]
