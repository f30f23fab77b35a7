"""`reference=`: each model's scores on the population that it was built for."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from steelyard.errors import InputError
from steelyard.rows.alignment import check_lengths
from steelyard.rows.column import Column, Label
from steelyard.rows.containers import as_column, is_frame
from steelyard.rows.inputs import Inputs, by_text
from steelyard.rows.long_format import MODELS, Keys
from steelyard.rows.numbers import missing_rows, refuse
from steelyard.rows.scores import read_scores, unfit_scores
from steelyard.sources.files import read_table
from steelyard.sources.tables import as_paths, columns_of
from steelyard.sources.wanted import Wanted
from steelyard.summaries.ranks import Ranking, Ranks


def read_reference(reference: Any, inputs: Inputs) -> dict[str, Ranking]:
    """From scores, a dict of scores by model, or a table or file with the same score columns."""
    if reference is None:
        return {}
    if not inputs.score:
        raise InputError("`reference=` holds earlier scores to compare with, so it needs `score=`.")
    named = {model: score if isinstance(score, str) else model for model, score in inputs.score.items()}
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
    return {model: _ranked(scores) for model, scores in by_text(by_model, "reference").items()}


def _by_model(scores: Any, names: Any) -> dict[Label, Column]:
    """Split the scores of a table in long format."""
    column, models = as_column(scores, "reference"), Keys.of(as_column(names, "reference"), "model's name")
    return {
        models.label(code): column.take(np.flatnonzero(models.codes == code)) for code in range(models.size)
    }


def _ranked(values: Any) -> Ranking:
    column = as_column(values, "reference")
    check_lengths([column])
    if (missing := missing_rows(column)) is not None:
        refuse(column, missing, "missing value", "Leave those scores out of the reference.")
    scores = read_scores(column)
    if scores.approximate:
        raise unfit_scores(column.name, "as `reference=`")
    return Ranks.of(np.zeros(len(column), np.uint8), scores.values)
