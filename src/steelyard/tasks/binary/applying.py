"""A binary report's threshold and recalibration, put on new scores."""

import math
from dataclasses import replace

import numpy as np

from steelyard.errors import InputError
from steelyard.inference.logistic import clipped_logit
from steelyard.messages import Message
from steelyard.results.result import ModelResult, Recalibration, Result
from steelyard.rows.column import Array, Column, Floats
from steelyard.rows.logits import as_logits, positive_logit, sigmoid
from steelyard.rows.numbers import as_numbers, float_type
from steelyard.rows.observed import TableHeader
from steelyard.rows.probabilities import names_any
from steelyard.rows.scores import check_fit_floats
from steelyard.tasks.applying import Applied, check_unit_range, flagged_by
from steelyard.tasks.classification.applying import table_in_order
from steelyard.tasks.classification.reading import tie_order


def apply_binary(result: Result, model: ModelResult, new: Column) -> Applied:
    given, notes = _one_number_a_row(result, model, new), list[str]()
    in_logits = model.output is not None and model.output.kind == "logits"
    score = sigmoid(given.astype(np.float64)) if in_logits else given
    if model.reliability:
        check_unit_range(new, score)

    flagged = probability = None
    if model.threshold is not None:
        flagged = flagged_by(model.threshold, score, model.output, result.lower_is_positive)
    else:
        notes.append(
            Message(
                "No row is flagged or cleared, since the report has no threshold. Evaluate the score with "
                "`threshold=` or a goal, and without `pred=`."
            )
        )
    if (fitted := model.recalibration or _stored_line(result, model)) is not None:
        probability = _probabilities(fitted, given)
    elif model.output is None:
        notes.append(
            Message(
                "There are no probabilities, since this report was saved by steelyard 0.1.0 without a "
                "recalibration. Evaluate the rows again to get them."
            )
        )
    else:
        notes.append(
            Message(
                "There are no probabilities, since no recalibration could be fitted. It needs rows of both "
                "classes, and scores that floats can hold."
            )
        )
    if flagged is None and probability is None:
        raise InputError(
            "This report has nothing to apply. {threshold} {recalibration}",
            threshold=notes[0],
            recalibration=notes[1],
        )
    return Applied({"score": score, "flagged": flagged, "probability": probability}, notes)


def _one_number_a_row(result: Result, model: ModelResult, new: Column) -> Array:
    """The score or the logit of the positive class, from its own column or from one for each class."""
    output = model.output
    kind = output.kind if output else "proba"
    if new.values.ndim == 1:
        check_fit_floats(new, "with a report's threshold")
        values = as_numbers(new)
        if kind == "logits":
            return as_logits(replace(new, values=values[:, None], categories=None))[:, 0]
        return values.astype(np.float64) if values.dtype.char in "?g" else values
    # What `predict_proba` gives may stand for a probability, unless `labels=` leaves its order in doubt.
    takes_pairs = kind != "logits" and model.reliability and tie_order(result.labels) is None
    if not ((takes_pairs and _is_pair(new, result)) or (output and output.labels)):
        raise InputError(
            "The report's model gave one number a row, but the shape of {new} is {shape}. Give that one "
            "column.",
            new=new.name,
            shape=new.values.shape,
        )
    table = table_in_order(new, result.labels, output)
    table = table[:, ::-1] if result.labels[0] == result.positive else table
    return positive_logit(table) if kind == "logits" else table[:, 1].astype(float_type(new.values.dtype))


def _is_pair(new: Column, result: Result) -> bool:
    """Whether there are two columns that may be the classes', unlike those of an id and a score."""
    if new.values.shape[1:] != (2,):
        return False
    header = TableHeader.of(new)
    return header.is_numbered or names_any(header, result.labels)


def _stored_line(result: Result, model: ModelResult) -> Recalibration | None:
    """The recalibration of a report of 0.1.0, whose slope and intercept are the sample's own."""
    slope, intercept = (model.estimate(f"calibration_{key}").value for key in ("slope", "intercept"))
    if not math.isfinite(slope + intercept):
        return None
    if (share := result.prevalence) is not None and not result.all_restated:
        positives = result.support[result.labels.index(result.positive)]  # type: ignore[arg-type]
        intercept += math.log(share / (1 - share) * (sum(result.support) - positives) / positives)
    return Recalibration(slope=slope, intercept=intercept, of_logit=True)


@np.errstate(over="ignore", under="ignore")
def _probabilities(fitted: Recalibration, given: Array) -> Floats:
    values = given.astype(np.float64, copy=False)
    logits = fitted.intercept + fitted.slope * (clipped_logit(values) if fitted.of_logit else values)
    probabilities: Floats = 1 / (1 + np.exp(-logits))
    return probabilities
