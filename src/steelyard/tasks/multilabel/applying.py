"""A multilabel report's thresholds, put on new scores."""

from steelyard.results.result import ModelResult, Result
from steelyard.rows.column import Column
from steelyard.rows.numbers import as_numbers
from steelyard.tasks.applying import Applied, flagged_by
from steelyard.tasks.multilabel.labels import arranged
from steelyard.tasks.multilabel.reading import read_matrix


def apply_multilabel(result: Result, model: ModelResult, new: Column) -> Applied:
    in_logits = model.output is not None and model.output.kind == "logits"
    matrix = read_matrix("logits" if in_logits else "score", new, new.name)
    as_numbers(matrix)  # It refuses infinity.
    scores = arranged(matrix, dict(zip(result.labels, result.names, strict=True)))
    found = Applied({}, [])
    for label, own in zip(result.labels, scores.T, strict=True):
        threshold = model.labels[str(label)].threshold
        assert threshold is not None
        found.columns[f"flagged_{label}"] = flagged_by(threshold, own, model.output)
    return found
