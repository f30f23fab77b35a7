"""Adding up summaries whose batches numbered their classes differently."""

import operator
from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from typing import Any

import numpy as np

from steelyard.rows.codes import code_type
from steelyard.rows.column import Array, Floats, Label
from steelyard.summaries.confusion import Confusion
from steelyard.summaries.model import ModelSummary
from steelyard.summaries.ranks import Ranks

# The label of each code. None stands for a class that the batch had to assume, and that holds no rows.
Coding = Sequence[Label | None]


def recoding(source: Coding, target: Coding) -> Array:
    """The target's code for each of the source's."""
    code_of = {label: code for code, label in enumerate(target)}
    return np.array([code_of.get(label, 0) for label in source], code_type(len(target)))


def merge_models(parts: Sequence[tuple[Array, ModelSummary]], classes: int) -> ModelSummary:
    """All that is bounded in size. Each part comes with its `recoding`."""
    models = [model for _, model in parts]
    return replace(
        models[0],
        confusion=_merge_confusions(parts, classes),
        probabilities=_total([model.probabilities for model in models]),
        errors=_total([model.errors for model in models]),
        scatter=_total([model.scatter for model in models]),
        score_type=np.result_type(*{model.score_type for model in models}).name,
    )


def _total(sums: list[Any]) -> Any:
    return None if any(part is None for part in sums) else reduce(operator.add, sums)


def _merge_confusions(parts: Sequence[tuple[Array, ModelSummary]], classes: int) -> Confusion | None:
    coded = [(table, model.confusion) for table, model in parts if model.confusion is not None]
    if not coded:
        return None
    cells = [(table[part.truth], table[part.predicted], part.mass, part.squares) for table, part in coded]
    truth, predicted, mass, squares = map(np.concatenate, zip(*cells, strict=True))
    return Confusion.of_cells(
        truth, predicted, classes, mass, None if coded[0][1].square is None else squares
    )


def merge_ranks(parts: Sequence[tuple[Array, Ranks]], classes: int) -> Ranks:
    """Each part comes with its `recoding`."""
    table, only = parts[0]
    if len(parts) == 1 and table.tolist() == list(range(classes)):
        return only
    truth = np.concatenate([np.repeat(table, np.diff(part.starts)) for table, part in parts])
    scores = np.concatenate([part.scores for _, part in parts])
    mass = square = None
    if any(part.mass is not None for _, part in parts):
        mass = np.concatenate([part.masses() for _, part in parts])
    if squares := [part.square for _, part in parts if part.square is not None]:
        square = np.concatenate(squares)
    return Ranks.of_entries(truth, scores, classes, mass, square)


def compacted(ranks: Ranks) -> Ranks:
    """With one entry for each tie, where that saves room or one tie would crowd a range of scores."""
    scores, crowd = ranks.scores, max(len(ranks.scores) >> 10, 64)
    ties = np.count_nonzero(scores[1:] == scores[:-1])
    worthwhile = len(scores) // 2 if ranks.mass is None else 0
    if ties <= worthwhile and (ties < crowd or not (scores[crowd:] == scores[:-crowd]).any()):
        return ranks
    firsts = group_starts(scores, ranks.starts)
    return grouped(ranks, firsts, scores[firsts])


def group_starts(values: Floats, starts: Array) -> Array:
    """Where each run of equal values within one class begins."""
    begins = np.ones(len(values) + 1, bool)
    np.not_equal(values[1:], values[:-1], out=begins[1:-1])
    begins[starts] = True
    return np.flatnonzero(begins[:-1])


def grouped(ranks: Ranks, firsts: Array, scores: Floats) -> Ranks:
    """One entry, with its new score, for the entries from each of `firsts` to the next."""
    square = None if ranks.square is None else np.add.reduceat(ranks.square, firsts)
    return Ranks(scores, firsts.searchsorted(ranks.starts), np.add.reduceat(ranks.masses(), firsts), square)


def split_ranks(ranks: Ranks, edges: Floats) -> list[Ranks]:
    """A part for the scores below each rising edge, and one for the rest."""
    if not len(edges):
        return [ranks]
    bounds = (
        np.array([[0, *run.scores.searchsorted(edges), len(run.scores)] for run in ranks.runs()])
        + ranks.starts[:-1, None]
    )

    def part(lows: Array, highs: Array) -> Ranks:
        spans = [slice(low, high) for low, high in zip(lows.tolist(), highs.tolist(), strict=True)]

        def cut(values: Floats) -> Floats:
            return np.concatenate([values[span] for span in spans])

        mass, square = (None if values is None else cut(values) for values in (ranks.mass, ranks.square))
        return Ranks(cut(ranks.scores), np.append(0, np.cumsum(highs - lows)), mass, square)

    return [part(bounds[:, at], bounds[:, at + 1]) for at in range(len(edges) + 1)]
