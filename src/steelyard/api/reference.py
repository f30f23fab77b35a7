"""`reference=`: each model's scores on the population that it was built for."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from steelyard.errors import InputError
from steelyard.messages import Message
from steelyard.rows.alignment import check_lengths
from steelyard.rows.column import Column, Label
from steelyard.rows.containers import as_column, as_table, is_frame
from steelyard.rows.inputs import Inputs, by_text, is_names
from steelyard.rows.logits import sigmoid
from steelyard.rows.long_format import MODELS, Keys
from steelyard.rows.numbers import as_floats, missing_rows, refuse, within
from steelyard.rows.scores import read_scores, unfit_scores
from steelyard.sources.files import read_table
from steelyard.sources.tables import as_paths, columns_of
from steelyard.sources.wanted import Wanted
from steelyard.summaries.ranks import Ranking, Ranks


def read_reference(reference: Any, inputs: Inputs, lower_is_positive: bool) -> dict[str, Ranking]:
    """From scores, a dict of scores by model, or a table or file with the same score columns."""
    if reference is None:
        return {}
    logits = inputs.proba if inputs.logits else {}
    if not (outputs := inputs.score | logits):
        raise InputError(
            "`reference=` holds earlier scores to compare with, so it needs `score=` or `logits=`."
        )
    named = {model: _column_name(output) or model for model, output in outputs.items()}
    long = inputs.by.get(MODELS)
    if (paths := as_paths(reference)) or is_frame(reference):
        wanted = Wanted((), tuple(named.values()), (long,) if isinstance(long, str) else ())
        table = read_table(paths, wanted) if paths else columns_of(reference, wanted.names)
        reference = {model: table[name] for model, name in named.items()}
        if wanted.groups:
            reference = _by_model(table[wanted.numbers[0]], table[wanted.groups[0]])
    by_model = reference if isinstance(reference, Mapping) else dict.fromkeys(named, reference)
    if by_model is not reference and (len(named) > 1 or long is not None):
        raise InputError(
            "With several models, `reference=` is a dict of scores by model, or a table of them."
        )
    return {
        model: _ranked(scores, model in logits, lower_is_positive)
        for model, scores in by_text(by_model, "reference").items()
    }


def _column_name(output: Any) -> str | None:
    """The name of the one column that holds a model's output, if it was given by name."""
    only = output[0] if is_names(output) and len(output) == 1 else output
    return only if isinstance(only, str) else None


def _by_model(scores: Any, names: Any) -> dict[Label, Column]:
    """Split the scores of a table in long format."""
    column, models = (
        as_column(scores, "reference"),
        Keys.of(as_column(names, "reference"), Message("model's name")),
    )
    return {
        models.label(code): column.take(np.flatnonzero(models.codes == code)) for code in range(models.size)
    }


def _ranked(values: Any, in_logits: bool, lower_is_positive: bool) -> Ranking:
    column = as_table(values, "reference")
    if in_logits and column.values.shape[1:] not in ((), (1,)):
        raise InputError(
            "Beside `logits=`, `reference=` is one number a row: the log-odds of the positive class. With "
            "a logit for each of two classes, subtract the other's from that of the positive class."
        )
    column = as_column(column, "reference")
    check_lengths([column])
    if (missing := missing_rows(column)) is not None:
        refuse(column, missing, Message("missing value"), Message("Leave those scores out of the reference."))
    scores = read_scores(column, lower_is_positive)
    if scores.approximate:
        raise unfit_scores(column.name, Message("as `reference=`"))
    if in_logits and within(scores.values, 0, 1):
        raise InputError(
            "Beside `logits=`, `reference=` holds logits too, but these all lie between 0 and 1, as "
            "probabilities do. Give it their log-odds, or pass probabilities as `score=`."
        )
    ranked = sigmoid(as_floats(column)) if in_logits else scores.values
    return Ranks.of(np.zeros(len(column), np.uint8), ranked)
