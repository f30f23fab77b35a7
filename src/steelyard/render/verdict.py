"""The few sentences that open a report: which model, how good, where to cut, and where it fails."""

import math

from steelyard.inference.answers import Comparison, Threshold
from steelyard.inference.goal import Goal
from steelyard.render import numbers
from steelyard.render.dropped import dropped_rows
from steelyard.render.facts import estimate_of, ranked, weak_slices, winner
from steelyard.render.goals import flags_nothing, goal_name
from steelyard.render.phrases import capital, listed, metric_name, paragraph, quoted, requirement
from steelyard.render.standing import standing
from steelyard.render.words import say
from steelyard.results.result import Language, ModelResult, Result

_MOST_NAMED = 3
_FEW_ROWS = 1000
_SWAYED_BY_RARE_ERRORS = ("mse", "rmse", "r2", "mae", "mape")


def verdict(result: Result, lang: Language) -> str:
    leader = ranked(result)[0]
    contest, won = _contest(result, leader, lang)
    subject = say("verdict.it", lang) if won else _subject(result, leader, lang)
    sentences = [
        contest,
        *standing(result, leader, subject, _goal(result, result.models[leader], lang), lang),
        *_weak_slices(result, lang),
        dropped_rows(result, lang),
        _checks(result, lang),
    ]
    return paragraph(map(capital, sentences), lang)


def _subject(result: Result, name: str, lang: Language) -> str:
    return quoted(name, lang) if len(result.models) > 1 else say("verdict.the_model", lang)


def _contest(result: Result, leader: str, lang: Language) -> tuple[str, bool]:
    """The leader against each rival, on the adjusted p alone; and whether it beats them all."""
    if len(result.models) == 1 or math.isnan(estimate_of(result.models[leader], result.primary).value):
        return "", False
    tests = _tests_of(result, leader, result.primary)
    words = {"leader": quoted(leader, lang), "metric": metric_name(result.primary, lang)}
    if not tests:
        return say("verdict.contest.untested", lang, count=len(result.models), **words), False
    beaten = [name for name, test in tests.items() if winner(test, result) == leader]
    rivals = [name for name in tests if name not in beaten]
    words |= {"beaten": _models(beaten, lang), "rivals": _models(rivals, lang, "either")}
    size = result.clusters or result.effective_rows or result.rows
    if beaten and result.primary in _SWAYED_BY_RARE_ERRORS and size < _FEW_ROWS:
        return _contest_on_few_rows(result, leader, beaten, rivals, size, lang), not rivals
    if rivals:
        more = _rows_needed([tests[name] for name in rivals], lang)
        return say(f"verdict.contest.{'partly' if beaten else 'open'}", lang, more=more, **words), False
    return say("verdict.contest.won", lang, p=_largest_p(list(tests.values())), **words), True


def _tests_of(result: Result, leader: str, key: str) -> dict[str, Comparison]:
    """The leader's paired tests on one metric, by rival."""
    return {
        test.b if test.a == leader else test.a: test
        for test in result.comparisons
        if test.metric == key and leader in (test.a, test.b) and not math.isnan(test.p_adjusted)
    }


def _largest_p(tests: list[Comparison]) -> str:
    p = numbers.p_value(max(test.p_adjusted for test in tests))
    return p.replace("<", "< ") if p.startswith("<") else f"{'=' if len(tests) == 1 else '≤'} {p}"


def _contest_on_few_rows(
    result: Result, leader: str, beaten: list[str], rivals: list[str], size: float, lang: Language
) -> str:
    """Few rows can show whose typical errors are smaller, but may hold none of a model's rare large ones."""
    words = {"leader": quoted(leader, lang), "metric": metric_name(result.primary, lang)}
    words |= {"beaten": _models(beaten, lang), "rivals": _models(rivals, lang, "either")}
    typical = [test for name, test in _tests_of(result, leader, "mae").items() if name in beaten]
    if [winner(test, result) for test in typical] == [leader] * len(beaten):
        lead = say("verdict.contest.typical", lang, p=_largest_p(typical), **words)
    else:
        lead = say("verdict.contest.here", lang, **words)
    # An error of this frequency is absent from a sample of this size with probability 1 - level.
    one_in = math.ceil(1 / (1 - (1 - result.level) ** (1 / size)))
    unit = "clusters" if result.clusters else "rows"
    missed = say(f"verdict.contest.missed.{unit}", lang, one_in=one_in, **words)
    return paragraph(
        [lead, missed, say("verdict.contest.open", lang, more="", **words) if rivals else ""], lang
    )


def _models(names: list[str], lang: Language, last: str = "last") -> str:
    return listed([quoted(name, lang) for name in names], lang, _MOST_NAMED, last)


def _rows_needed(tests: list[Comparison], lang: Language) -> str:
    needed = [test.rows_needed for test in tests]
    if None in needed:
        return ""
    return say("verdict.contest.more", lang, rows=max(filter(None, needed)))


def _goal(result: Result, model: ModelResult, lang: Language) -> list[str]:
    threshold = model.threshold
    if threshold is None or threshold.goal is None:
        return []
    words = {"goal": goal_name(threshold.goal, lang), "threshold": numbers.cutoff(threshold.printed)}
    if threshold.shortfall:
        form = "unreachable" if threshold.shortfall.needed is None else "unsupported"
    else:
        form = (
            "nothing"
            if flags_nothing(result, model) and threshold.goal.aim in ("maximize", "cost")
            else "met"
        )
    ties = "verdict.cut.ties" if result.effective_rows is None else "verdict.cut.weighted_ties"
    return [
        say(f"verdict.cut.{form}", lang, **words),
        say(ties, lang, count=numbers.amount(threshold.left_tied)) if threshold.left_tied else "",
        _expectation(threshold.goal, threshold, lang),
    ]


def _expectation(goal: Goal, threshold: Threshold, lang: Language) -> str:
    keys = ["recall", "fpr" if goal.aim == "max_fpr" else "precision"]
    if goal.aim in ("maximize", "cost"):
        keys.insert(0, goal.maximize or "cost")
    figures = [
        f"{metric_name(key, lang)} {numbers.interval(estimate, key)}"
        for key in keys
        if (estimate := threshold.expected.get(key)) and not math.isnan(estimate.value)
    ]
    return say("verdict.cut.expect", lang, figures=listed(figures, lang, last="also")) if figures else ""


def _weak_slices(result: Result, lang: Language) -> list[str]:
    """The worst slices come first. Models that are weak in the same places share a sentence."""
    places: dict[str, list[str]] = {}
    for name, column, value in weak_slices(result):
        places.setdefault(name, []).append(quoted(f"{column} = {value}", lang))
    sharing: dict[str, list[str]] = {}
    for name, where in places.items():
        sharing.setdefault(listed(where, lang, _MOST_NAMED), []).append(name)
    return [
        say(
            "verdict.weak",
            lang,
            subject=_models(names, lang) if len(names) > 1 else _subject(result, names[0], lang),
            count=len(names),
            where=where,
        )
        for where, names in list(sharing.items())[:_MOST_NAMED]
    ]


def _checks(result: Result, lang: Language) -> str:
    failed = [
        say("verdict.checks.of", lang, check=requirement(check, lang), model=quoted(check.model, lang))
        if len(result.models) > 1
        else requirement(check, lang)
        for check in result.checks
        if not check.passed
    ]
    if failed:
        checks = listed(failed, lang, _MOST_NAMED, "also")
        return say("verdict.checks.failed", lang, count=len(failed), checks=checks)
    return say("verdict.checks.passed", lang, count=len(result.checks)) if result.checks else ""
