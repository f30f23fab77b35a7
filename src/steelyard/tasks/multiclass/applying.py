"""A multiclass report's temperature, put on new probabilities or logits."""

import numpy as np

from steelyard.messages import Message
from steelyard.results.result import ModelResult, Result
from steelyard.rows.column import Column
from steelyard.rows.logits import softmax
from steelyard.rows.predictions import Predictions
from steelyard.summaries.losses import SMALLEST_PROBABILITY
from steelyard.tasks.applying import Applied
from steelyard.tasks.classification.applying import table_in_order
from steelyard.tasks.classification.reading import tie_order
from steelyard.tasks.outcomes import Named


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
    logits = table if output and output.kind == "logits" else np.log(table.clip(min=SMALLEST_PROBABILITY))
    proba = softmax(np.divide(logits, model.recalibration.temperature, dtype=np.float64))
    by_class = dict(zip(titles, proba.T, strict=True))
    return Applied(
        {"predicted": predicted, "probability": proba[np.arange(len(codes)), codes], **by_class}, []
    )
