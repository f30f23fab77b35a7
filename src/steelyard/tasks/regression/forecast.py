"""Whether a quantile forecast keeps its promises: its calibration, findings, verdict and table."""

from collections.abc import Iterator
from typing import Any

from steelyard.families.metric import designs_of, estimate_metrics
from steelyard.inference.clusters import ClusterEffects
from steelyard.results.assessed import Found, surely_above, surely_below
from steelyard.results.estimator import MetricEstimator
from steelyard.results.result import Finding, ModelResult, QuantileResult
from steelyard.summaries.model import ModelSummary
from steelyard.tasks.regression.forecast_metrics import shares_under
from steelyard.tasks.regression.forecast_summary import CROSSED, levels_in
from steelyard.wording import numbers
from steelyard.wording.findings import fill
from steelyard.wording.inert import plain
from steelyard.wording.table import Table
from steelyard.wording.verdict import Leader, Line, Priority
from steelyard.wording.view import View

# Intervals are too narrow where they surely miss this many times as often as they promise.
_MISSES_TOLERATED = 1.1
# A smaller share of truths that equal a quantile goes unmentioned.
_MATERIAL_TIES = 0.005


def calibration(estimator: MetricEstimator, effects: ClusterEffects | None) -> list[QuantileResult]:
    """How often the truth lay under each quantile."""
    statistics, settings, found = estimator.statistics, estimator.settings, []
    for level in levels_in(statistics.means):
        shares = shares_under(level)
        designs = (
            designs_of(shares, effects)
            if effects and settings.interval != "none"
            # Without the rows, blocks of time are taken to matter as much as they do to the coverage.
            else {share.key: estimator.design("coverage") for share in shares}
        )
        below, at_or_below = estimate_metrics(shares, statistics, settings, designs).values()
        found.append(QuantileResult(level=level, below=below, at_or_below=at_or_below))
    return found


def promised(model: ModelResult) -> float:
    """The share of the truths that the interval between the outermost quantiles should hold."""
    return round(model.quantiles[-1].level - model.quantiles[0].level, 10)


def _has_ties(quantiles: list[QuantileResult]) -> bool:
    return any(each.at_or_below.value - each.below.value >= _MATERIAL_TIES for each in quantiles)


def forecast_findings(model: ModelResult, summary: ModelSummary) -> Found:
    if len(model.quantiles) < 2:
        return
    coverage, nominal = model.metrics["coverage"], promised(model)
    if surely_below(coverage, 1 - _MISSES_TOLERATED * (1 - nominal)):
        below, above = model.quantiles[0].below.value, 1 - model.quantiles[-1].at_or_below.value
        yield (
            "narrow-intervals",
            {"coverage": coverage.value, "nominal": nominal, "below": below, "above": above},
        )
    if (crossed := summary.means[CROSSED]).high:
        yield "crossed-quantiles", {"count": round(crossed.mean * crossed.weight_sum), "share": crossed.mean}


def word_narrow(view: View, finding: Finding) -> str:
    details: dict[str, Any] = finding.details
    coverage, _ = numbers.percents_apart(details["coverage"], details["nominal"])
    sides = {side: numbers.percent(details[side]) for side in ("below", "above")}
    return fill(view, finding, coverage=coverage, nominal=numbers.level(details["nominal"]), **sides)


def forecast_verdict(leader: Leader) -> Line:
    """What the widest interval holds, or how often a lone quantile is enough, beside what was promised."""
    view, model = leader.view, leader.model
    if not model.quantiles:
        return Line(Priority.OUTCOME, "")
    if len(model.quantiles) == 1:
        (only,) = model.quantiles
        entry, nominal, held, least = "quantile", only.level, only.at_or_below, only.below
    else:
        entry, nominal = "interval", promised(model)
        held = least = model.estimate("coverage")
    is_short, is_over = surely_below(held, nominal), surely_above(least, nominal)
    tested = "fewer" if is_short else "more" if is_over else "as_promised"
    if is_over and entry == "interval" and _has_ties([model.quantiles[0], model.quantiles[-1]]):
        tested = "tied"
    outcome = view.say(f"verdict.forecast.{tested}") if view.has_intervals else ""
    share = (
        numbers.percents_apart(held.value, nominal)[0] if is_short or is_over else numbers.percent(held.value)
    )
    words = {"subject": leader.subject, "nominal": numbers.level(nominal), "share": share}
    text = view.sentence(view.say(f"verdict.forecast.{entry}", **words), outcome)
    return Line(Priority.SERIOUS if is_short else Priority.OUTCOME, text)


def calibration_table(view: View) -> Iterator[Table]:
    """The share strictly below gets a column only where ties with the truth make it look different."""
    header = [view.say("tables.column.quantile")]
    columns: list[list[str]] = []
    notes = [view.say("tables.note.quantiles")]
    levels = [numbers.level(each.level) for each in next(iter(view.featured.values())).quantiles]
    for name, model in view.featured.items():
        has_ties = _has_ties(model.quantiles)
        notes[1:] = [view.say("tables.note.quantile_ties")] if has_ties else notes[1:]
        for side in ("below", "at_or_below")[not has_ties :]:
            title = view.say(f"tables.column.{side}")
            header.append(
                view.say("tables.title.of_model", title=title, model=plain(name)) if view.several else title
            )
            columns.append([view.interval(getattr(each, side), "coverage") for each in model.quantiles])
    if levels:
        rows = [list(row) for row in zip(levels, *columns, strict=True)]
        yield Table("quantiles", view.say("tables.title.quantiles"), header, rows, notes).folded_if_long()
