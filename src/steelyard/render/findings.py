"""Each finding as a plain sentence and what to do about it."""

from decimal import ROUND_CEILING, Context
from typing import Any

from steelyard.render import numbers
from steelyard.render.facts import ranked, weak_slices
from steelyard.render.goals import goal_name
from steelyard.render.inert import plain
from steelyard.render.phrases import capital, class_list, class_name, listed, metric_name, paragraph, quoted
from steelyard.render.words import say
from steelyard.results.result import Finding, Language, Result

# The detail that chooses among a code's sentences.
_VARIANTS = {
    "undefined-metric": "reason",
    "uneven-residuals": "larger",
    "left-out": "what",
    "rows-dropped": "of",
}


def message(finding: Finding, result: Result, lang: Language) -> str:
    return _of_models(_text(finding, result, lang), [finding.model], result, lang)


def digest(result: Result, lang: Language) -> list[tuple[str, str]]:
    """(code, message) of every finding, the best model's first, said once where models share it."""
    place = {name: at for at, name in enumerate(ranked(result))}
    models: dict[tuple[str, str], list[str | None]] = {}
    for finding in sorted(_worst_first(result), key=lambda finding: place.get(finding.model or "", 0)):
        models.setdefault((finding.code, _text(finding, result, lang)), []).append(finding.model)
    return [(plain(code), _of_models(text, names, result, lang)) for (code, text), names in models.items()]


def _worst_first(result: Result) -> list[Finding]:
    """The findings, with those of weak slices from the worst down, which stored reports may not have."""
    rank = {place: at for at, place in enumerate(weak_slices(result), 1)}

    def place(finding: Finding) -> int:
        column, name = (str(finding.details.get(key)) for key in ("column", "slice"))
        return rank.get((finding.model or "", column, name), 0)

    return sorted(result.findings, key=place)


def _of_models(text: str, models: list[str | None], result: Result, lang: Language) -> str:
    names = [quoted(name, lang) for name in models if name is not None]
    if not names or len(result.models) == 1:
        return text
    prefix = say("findings.of_model", lang, model=listed(names, lang))
    # A stored message already names its model.
    return text if text.startswith(prefix) else paragraph([prefix, text], lang)


def _text(finding: Finding, result: Result, lang: Language) -> str:
    try:
        return paragraph([capital(_worded(finding, result, lang))], lang)
    except KeyError:
        # A later release may have saved a code, or details, that have no words here.
        return plain(finding.message or finding.code)


def _worded(finding: Finding, result: Result, lang: Language) -> str:
    key, details = f"findings.{finding.code}", finding.details
    if finding.code == "goal-unsupported":
        return _unsupported_goal(finding, result, lang)
    if finding.code in _VARIANTS:
        key += f".{details[_VARIANTS[finding.code]]}"
    if finding.code == "miscalibrated":
        key += ".fitted" if {"slope", "intercept"} <= details.keys() else ".plain"
    if finding.code == "confidence-as-score":
        key += ".measured" if "auc" in details else ".plain"
    if finding.code == "uneven-residuals" and "precision" not in details:
        key += "-scatter"
    if finding.code == "too-few-positives":
        key += ".counted" if result.effective_rows is None else ".weighted"
    if finding.code == "clipped-probabilities":  # With weights, the count is a sum of weights.
        key += ".counted" if result.effective_rows is None else ".weighted"
    words = {name: _shown(name, value, finding, result, lang) for name, value in details.items()}
    if finding.code == "weak-slice":
        # Release 0.1.0 stored the mean of the other slices as "others".
        form = next(form for form in ("ratio", "others", "overall") if form in details or form == "overall")
        also = say(f"{key}.also", lang, **words) if words.get("slices") else ""
        return paragraph([say(f"{key}.{form}", lang, **words), also, say(f"{key}.advice", lang)], lang)
    several = details.get("metrics") or details.get("labels")
    return say(key, lang, several=len(several) if isinstance(several, list) else 1, **words)


def _shown(name: str, value: Any, finding: Finding, result: Result, lang: Language) -> str:
    match name:
        case "label":
            return class_name(result, value, lang)
        case "labels":
            return class_list(result, value, lang)
        case "metric":
            return metric_name(value, lang)
        case "metrics":
            return listed([metric_name(key, lang) for key in value], lang)
        case "precision" if isinstance(value, str):
            return say(f"findings.uneven-residuals.{value}", lang)
        case "low_below" | "high_from" if isinstance(value, int | float):
            return f"{value:,.10g}"
        case "column":
            return quoted(value, lang)
        case "slice":
            return quoted(f"{finding.details['column']} = {value}", lang)
        case "slices":  # The first has been named already.
            return listed([quoted(name, lang) for name in value[1:]], lang)
        case _ if not isinstance(value, int | float):
            return plain(value)
        case "accuracy" | "baseline" | "recall" | "share":
            return numbers.percent(value)
        case "count" | "rows" | "bins":
            return numbers.amount(value)
        case "ratio":  # A lower bound is rounded down, so that it stays true.
            value = value * 10 // 1 / 10 if finding.details.get("precision") == "at-least" else value
            return f"{value:,.1f}"
        case "bound":  # An upper bound is rounded up, so that it stays true.
            return f"{Context(2, ROUND_CEILING).create_decimal(repr(value)).normalize():f}"
        case "mean":
            return numbers.number(value, "mean_residual")
    return numbers.number(value, str(finding.details.get("metric", "")))


def _unsupported_goal(finding: Finding, result: Result, lang: Language) -> str:
    threshold = result.models[finding.model or next(iter(result.models))].threshold
    if not (threshold and threshold.goal and threshold.shortfall):
        raise KeyError("shortfall")
    lack = threshold.shortfall
    key = f"findings.goal-unsupported.{'unreachable' if lack.needed is None else lack.kind}"
    if lack.needed is not None and (result.effective_rows or result.clusters):
        key += "-effective"
    return say(key, lang, goal=goal_name(threshold.goal, lang), have=lack.have, needed=lack.needed)
