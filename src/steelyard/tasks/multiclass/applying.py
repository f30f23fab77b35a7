"""A multiclass report's temperature, put on new probabilities or logits."""

import numpy as np

from steelyard.messages import Message
from steelyard.results.result import ModelResult, Result
from steelyard.rows.column import Array, Column, Floats
from steelyard.rows.logits import softmax
from steelyard.rows.predictions import Predictions
from steelyard.summaries.losses import SMALLEST_PROBABILITY
from steelyard.tasks.applying import Applied
from steelyard.tasks.classification.applying import table_in_order
from steelyard.tasks.classification.reading import tie_order
from steelyard.tasks.outcomes import Named

# A block of this size stays in the processor's cache through every step.
_VALUES_AT_ONCE, _FEWEST_ROWS = 1 << 16, 128


def apply_multiclass(result: Result, model: ModelResult, new: Column) -> Applied:
    output = model.output
    table = table_in_order(new, result.labels, output)
    codes = Predictions(table=table, tie_order=tie_order(result.labels)).predicted
    assert codes is not None
    predicted, titles = Named(codes, result.labels), [f"probability_{label}" for label in result.labels]
    if model.recalibration is None:
        note = Message(
            "There are no probabilities, since the report has no temperature. None can be fitted where "
            "every prediction is right, or from a report or a summary that steelyard 0.1.0 saved."
        )
        return Applied({"predicted": predicted, **dict.fromkeys(["probability", *titles])}, [note])
    proba = _tempered(table, model.recalibration.temperature, output is not None and output.kind == "logits")
    by_class = dict(zip(titles, proba.T, strict=True))
    # A temperature keeps the order of the classes, so the predicted one has the highest probability.
    return Applied({"predicted": predicted, "probability": proba.max(axis=1), **by_class}, [])


def _tempered(table: Array, temperature: float, in_logits: bool) -> Floats:
    """The probabilities in column order, which a data frame takes without a copy."""
    proba = np.empty(table.shape, order="F")
    step = max(_VALUES_AT_ONCE // table.shape[1], _FEWEST_ROWS)
    for start in range(0, len(table), step):
        logits = np.array(table[start : start + step], np.float64, order="F")
        if not in_logits:
            np.log(np.maximum(logits, SMALLEST_PROBABILITY, out=logits), out=logits)
        logits *= 1 / temperature
        proba[start : start + step] = softmax(logits, out=logits)
    return proba
