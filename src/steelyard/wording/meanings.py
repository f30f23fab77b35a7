"""Each metric in a sentence, with the user's own counts."""

import math
import re
from collections.abc import Collection, Mapping

from steelyard.wording import numbers
from steelyard.wording.phrases import metric_words, paragraph
from steelyard.wording.view import View
from steelyard.wording.words import has, template

_COUNT = re.compile(r"\{(total|right|tp|fp|fn|tn|positives|negatives|flagged|cleared)\}")


def meanings(
    view: View, name: str, words: Mapping[str, str], restated: Collection[str] = ()
) -> dict[str, str]:
    """A sentence for each of a model's metrics and diagnostics that is defined.

    `words` fill the sentences. One that cites the rows' own counts may have a twin that speaks of the
    population instead, which is used for the `restated` keys.
    """
    model, sentences = view.result.models[name], {}
    for key, estimate in (model.metrics | model.diagnostics).items():
        topic, own = metric_words(view.definition(key))
        entry = f"meanings.{topic}"
        if key in restated and has(f"{entry}_restated"):
            entry += "_restated"
        if has(entry) and key not in view.result.own_metrics and not math.isnan(value := estimate.value):
            own |= {"value": view.number(value, key), "share": numbers.percent(value)}
            weighted = view.result.effective_rows is not None and _COUNT.search(template(entry, view.lang))
            by_weight = view.say("meanings.by_weight") if weighted else ""
            sentences[key] = paragraph([view.say(entry, **own, **words), by_weight], view.lang)
    return sentences
