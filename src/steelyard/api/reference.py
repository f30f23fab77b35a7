"""`reference=`: each model's scores on the population that it was built for."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from steelyard.errors import InputError
from steelyard.rows.alignment import check_lengths
from steelyard.rows.containers import as_column, is_frame
from steelyard.rows.inputs import Inputs, by_text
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
    if (paths := as_paths(reference)) or is_frame(reference):
        names = list(named.values())
        table = read_table(paths, Wanted((), tuple(names))) if paths else columns_of(reference, names)
        reference = {model: table[name] for model, name in named.items()}
    by_model = reference if isinstance(reference, Mapping) else dict.fromkeys(named, reference)
    if by_model is not reference and len(named) > 1:
        raise InputError(
            "With several models, `reference=` is a dict of scores by model, or a table of them."
        )
    return {model: _ranked(scores) for model, scores in by_text(by_model, "reference").items()}


def _ranked(values: Any) -> Ranking:
    column = as_column(values, "reference")
    check_lengths([column])
    if (missing := missing_rows(column)) is not None:
        refuse(column, missing, "missing value", "Leave those scores out of the reference.")
    scores = read_scores(column)
    if scores.approximate:
        raise unfit_scores(column.name, "as `reference=`")
    return Ranks.of(np.zeros(len(column), np.uint8), scores.values)
