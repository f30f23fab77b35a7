"""Each finding as a plain sentence and what to do about it."""

from typing import Any

from steelyard.render import numbers
from steelyard.render.goals import goal_name
from steelyard.render.inert import plain
from steelyard.render.phrases import capital, class_name, listed, metric_name, paragraph, quoted
from steelyard.render.words import say
from steelyard.results.result import Finding, Language, Result

# The detail that chooses among a code's sentences.
_VARIANTS = {"undefined-metric": "reason", "uneven-residuals": "larger", "left-out": "what"}


def message(finding: Finding, result: Result, lang: Language) -> str:
    try:
        text = capital(_worded(finding, result, lang))
    except KeyError:
        # A later release may have saved a code, or details, that have no words here.
        return plain(finding.message or finding.code)
    if finding.model is not None and len(result.models) > 1:
        text = say("findings.of_model", lang, model=quoted(finding.model, lang), text=text)
    return paragraph([text], lang)


def _worded(finding: Finding, result: Result, lang: Language) -> str:
    key, details = f"findings.{finding.code}", finding.details
    if finding.code == "goal-unsupported":
        return _unsupported_goal(finding, result, lang)
    if finding.code in _VARIANTS:
        key += f".{details[_VARIANTS[finding.code]]}"
    if finding.code == "miscalibrated":
        key += ".fitted" if {"slope", "intercept"} <= details.keys() else ".plain"
    words = {name: _shown(name, value, finding, result, lang) for name, value in details.items()}
    several = details.get("metrics") or details.get("labels")
    return say(key, lang, several=len(several) if isinstance(several, list) else 1, **words)


def _shown(name: str, value: Any, finding: Finding, result: Result, lang: Language) -> str:
    match name:
        case "label":
            return class_name(result, value, lang)
        case "labels":
            return listed([class_name(result, label, lang) for label in value], lang)
        case "metric":
            return metric_name(value, lang)
        case "metrics":
            return listed([metric_name(key, lang) for key in value], lang)
        case "column":
            return quoted(value, lang)
        case "slice":
            return quoted(f"{finding.details['column']} = {value}", lang)
        case _ if not isinstance(value, int | float):
            return plain(value)
        case "accuracy" | "baseline" | "recall":
            return numbers.percent(value)
        case "count" | "rows" | "bins":
            return numbers.amount(value)
        case "ratio":
            return f"{value:,.1f}"
        case "mean":
            return numbers.number(value, "mean_residual")
    return numbers.number(value, str(finding.details.get("metric", "")))


def _unsupported_goal(finding: Finding, result: Result, lang: Language) -> str:
    threshold = result.models[finding.model or next(iter(result.models))].threshold
    if not (threshold and threshold.goal and threshold.shortfall):
        raise KeyError("shortfall")
    lack = threshold.shortfall
    key = f"findings.goal-unsupported.{'unreachable' if lack.needed is None else lack.kind}"
    return say(key, lang, goal=goal_name(threshold.goal, lang), have=lack.have, needed=lack.needed)
