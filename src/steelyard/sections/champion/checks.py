"""The rules that set a challenger against the champion: a margin that must be shown, and `no_drop`."""

import math
from collections.abc import Iterator

from steelyard.errors import InputError, listing
from steelyard.families.catalogue import DiagnosticMetric
from steelyard.families.metric import Definition, GateQuestion
from steelyard.inference import corrections
from steelyard.inference.answers import Doubt
from steelyard.results.requirements import Requirement
from steelyard.results.result import Check
from steelyard.sections.champion.challenge import Challenge
from steelyard.sections.champion.differences import Identical
from steelyard.sections.champion.incomparable import incomparable
from steelyard.sections.comparisons.paired import why_unpaired
from steelyard.sections.gate.checks import HOLDS, independent_rows, scalable_rows, slice_column
from steelyard.sections.gate.outlook import with_outlook

# The title of a `by` column and the name of one of its slices, or two Nones for all the rows.
Place = tuple[str | None, str | None]


def champion_checks(challenge: Challenge) -> Iterator[Check]:
    """Judge every challenger by every rule that names the champion.

    A margin must be shown everywhere, so the number of such checks needs no correction. Any one `no_drop`
    can fail the gate by chance, so those share the risk (Bonferroni).
    """
    rules = [_validated(each, challenge) for each in challenge.evaluation.options.requirements if each.versus]
    places = {rule: _places(rule, challenge) for rule in rules}
    challenges: dict[Place, Challenge | None] = {(None, None): challenge}
    keys = list(dict.fromkeys(rule.metric for rule in rules if rule.each))
    for column in dict.fromkeys(column for own in places.values() for column, _ in own if column):
        challenges |= {(column, group): part for group, part in challenge.in_slices(column, keys).items()}
    no_drops = len(challenge.challengers) * sum(
        len(places[rule]) for rule in places if rule.versus == "no_drop"
    )
    whole_risk = (1 - challenge.result.level) * corrections.GATE_CHAMPION_RISK
    for name in challenge.challengers:
        for rule, own in places.items():
            risk = whole_risk / (no_drops if rule.versus == "no_drop" else 1)
            yield from (_check(rule, name, challenges[place], place, risk) for place in own)


def _places(rule: Requirement, challenge: Challenge) -> list[Place]:
    if rule.each is None:
        return [(None, None)]
    column, result = slice_column(rule, challenge.evaluation), challenge.result
    if result.is_refitted:
        raise InputError(
            "Under folds or training runs, models are compared on all the rows alone. Leave `in each` out of "
            "the rules that name the champion."
        )
    if column not in challenge.champion_result.slices:
        raise InputError(
            "The champion's report has no slices by {column!r}. Make it again with that column in `by=`.",
            column=column,
        )
    return [(column, group) for group in result.slices[column]]


def _validated(rule: Requirement, challenge: Challenge) -> Requirement:
    """The rule with the operator that `no_drop` stands for. One that cannot be judged is refused."""
    key, first = rule.metric, challenge.challengers[0]
    for name in challenge.challengers:
        model = challenge.result.models[name]
        # A slice has only those diagnostics that are worked out as metrics are.
        tested = challenge.estimators[name].metrics
        known = [each for each in model.metrics | model.diagnostics if not rule.each or each in tested]
        if key not in known:
            raise InputError(
                "`require=` cannot set {key!r} against the champion here. Choose from {choices}.",
                key=key,
                choices=listing(known, 40),
            )
        if reason := challenge.why_incomparable(name, key):
            raise InputError(incomparable(challenge, key, reason))
        difference = challenge.difference(name, key)
        if math.isfinite(difference.value) and math.isnan(difference.bounds(challenge.result.level)[0]):
            raise _untested(challenge, key)
    return _directed(rule, challenge.figure(first, key))


def _directed(rule: Requirement, figure: Definition) -> Requirement:
    key, higher = rule.metric, figure.higher_is_better
    if rule.versus == "no_drop":
        if higher is None:
            raise InputError(
                "Neither direction of {key} is the better one, so `no_drop` cannot judge it. Give a margin, "
                "as in {key}<=champion+0.01.",
                key=key,
            )
        return rule._replace(operator=">=" if higher else "<=")
    if higher is not None and higher != (rule.operator[0] == ">"):
        raise InputError(
            "The rule on {key} is in the wrong direction: it would pass a model that is far worse than the "
            "champion. Write {key}{sign}{margin:g}.",
            key=key,
            sign=">=champion-" if higher else "<=champion+",
            margin=abs(rule.target),
        )
    if abs(rule.target) >= figure.high - figure.low:
        raise InputError(
            "A margin of {margin:g} is the whole range of {key} or more. For one point, write 0.01.",
            margin=abs(rule.target),
            key=key,
        )
    return rule


def _untested(challenge: Challenge, key: str) -> InputError:
    if not challenge.is_paired:
        return InputError(
            "{key!r} has no interval in the champion's report or in this one, so the two cannot be compared. "
            'Choose another metric, or make the report again without `interval="none"`.',
            key=key,
        )
    if why_unpaired(challenge.evaluation):
        return InputError(
            "The models' predictions of each row were not kept together, so they cannot be paired with the "
            "champion's. Evaluate the rows themselves, or give the champion as a saved report."
        )
    if challenge.result.decisive and isinstance(challenge.figure(challenge.champion, key), DiagnosticMetric):
        return InputError(
            "{key!r} has no paired test. Write the rule on {other}, which changes by the same amount, as in "
            "{other}>=champion.",
            key=key,
            other=challenge.result.decisive,
        )
    return InputError(
        "{key!r} has no paired test, so it cannot be set against the champion's. Choose another metric, or "
        "give it a fixed target.",
        key=key,
    )


def _check(rule: Requirement, name: str, challenge: Challenge | None, place: Place, risk: float) -> Check:
    value = bound = math.nan
    doubt: Doubt | None = "no-champion"
    at_least, level = rule.operator[0] == ">", 1 - 2 * risk
    if challenge is not None:
        difference = challenge.difference(name, rule.metric)
        # A margin is judged on the worst that the change could be, and a fall on the best.
        value, bound = difference.value, difference.bounds(level)[at_least == (rule.versus == "no_drop")]
        doubt = "undefined" if math.isnan(bound) else _doubt(rule, challenge, name)
        if doubt == "few-rows" and isinstance(difference, Identical):
            doubt = None
    bound = math.nan if doubt else bound
    check = Check(
        model=name, metric=rule.metric, operator=rule.operator, target=rule.target, versus=rule.versus,
        value=value, bound=bound, passed=bool(HOLDS[rule.operator](bound, rule.target)), doubt=doubt,
        column=place[0], group=place[1], each=rule.each is not None,
    )  # fmt: skip
    if challenge is None:
        return check
    rows = scalable_rows(challenge.result, challenge.estimators[name], challenge.result.rows)
    taken = risk if challenge.is_paired else risk * difference.challenger.share_of_risk
    return with_outlook(check, rows, taken, risk, difference.champion_margin(level, at_least))


def _doubt(rule: Requirement, challenge: Challenge, name: str) -> Doubt | None:
    """Why the rows cannot support a rule. A few rows show no fall, and must not pass for that."""
    estimator = challenge.estimators[name]
    metric, sample = estimator.metrics.get(rule.metric), estimator.sample
    fewest = 0 if metric is None else metric.fewest_rows(estimator.settings.level)
    rows = min(independent_rows(estimator, rule.metric), challenge.champion_result.rows)
    if rows < max(fewest, corrections.GATE_FEWEST_ROWS):
        return "few-rows"
    if metric is None:
        return None
    question = GateQuestion(
        rule.operator[0] == ">", sample.statistics, estimator.settings, sample.design(metric.key), None
    )
    doubt = metric.supported(float(metric.value(sample.statistics)), question)[1]
    return None if doubt == "absent-classes" else doubt
