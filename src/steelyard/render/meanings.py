"""Each metric in a sentence, with the user's own counts."""

import math
import re

from steelyard.render import numbers
from steelyard.render.facts import right_rows
from steelyard.render.phrases import class_name, metric_words, paragraph
from steelyard.render.words import has, say, template
from steelyard.results.result import Language, ModelResult, Result

_COUNT = re.compile(r"\{(total|right|tp|fp|fn|tn|positives|negatives|flagged|cleared)\}")
_RESTATED_IN_EVERY_RELEASE = ("precision", "npv")


def meanings(result: Result, model_name: str, lang: Language) -> dict[str, str]:
    """For each of the model's metrics and diagnostics that is defined."""
    model = result.models[model_name]
    counts = _counts(result, model, lang)
    sentences = {}
    for key, estimate in (model.metrics | model.diagnostics).items():
        restated = result.restated_for or (result.prevalence and key in _RESTATED_IN_EVERY_RELEASE)
        # A sentence that cites the rows' own counts has a twin that speaks of the population instead.
        topic, words = metric_words(key)
        entry = f"meanings.{topic}"
        if restated and has(f"{entry}_restated"):
            entry += "_restated"
        if has(entry) and key not in result.own_metrics and not math.isnan(value := estimate.value):
            words |= {"value": numbers.number(value, key), "share": numbers.percent(value)}
            sentence = say(entry, lang, **words, **counts)
            weighted = result.effective_rows is not None and _COUNT.search(template(entry, lang))
            sentences[key] = paragraph([sentence, say("meanings.by_weight", lang) if weighted else ""], lang)
    return sentences


def _counts(result: Result, model: ModelResult, lang: Language) -> dict[str, str]:
    amounts = {"total": sum(result.support), "right": right_rows(model)}
    words = {"prevalence": numbers.level(result.prevalence or 0)}
    if result.positive is not None:
        words["positive"] = class_name(result, result.positive, lang)
        if model.confusion:
            at = model.confusion.labels.index(result.positive)
            cells = {(truth == at, said == at): count for truth, said, count in model.confusion.entries()}
            tn, fp, fn, tp = (
                cells.get((truth, said), 0) for truth in (False, True) for said in (False, True)
            )
            amounts |= {"tp": tp, "fp": fp, "tn": tn, "positives": tp + fn, "negatives": tn + fp}
            amounts |= {"flagged": tp + fp, "cleared": tn + fn}
    return words | {name: numbers.amount(amount) for name, amount in amounts.items()}
