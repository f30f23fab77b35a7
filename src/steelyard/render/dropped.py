"""The verdict's sentence on rows that were left out for a missing value."""

from steelyard.render import numbers
from steelyard.render.phrases import class_name
from steelyard.render.words import say
from steelyard.results.result import Language, Result


def dropped_rows(result: Result, lang: Language) -> str:
    """It names the class that lost most, where a finding does."""
    if not result.dropped:
        return ""
    details = next((found.details for found in result.findings if found.code == "rows-dropped"), {})
    label, share = details.get("label"), details.get("share")
    if label is None or isinstance(label, list) or not isinstance(share, float):
        overall = numbers.percent(result.dropped / (result.dropped + result.rows))
        return say("gate.dropped.rows", lang, count=result.dropped, share=overall)
    kind = "class" if details.get("of") == "class" else "weighted-class"
    words = {"share": numbers.percent(share), "label": class_name(result, label, lang)}
    return say(f"gate.dropped.{kind}", lang, count=result.dropped, **words)
