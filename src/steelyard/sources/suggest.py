"""What a file's columns look like, and the command that would report on it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import polars as pl

from steelyard.rows.column import Label
from steelyard.rows.names import folded
from steelyard.sources.files import FileOptions, Paths, read_frame

Kind = Literal["id", "labels", "probability", "number", "text"]

_MOST_CLASSES = 20
_ID = re.compile(r"(?i)(^|[\W_])(id|index|uuid|row)$|^column 1$|编号|序号")
_TRUTH = re.compile(r"(?i)tru(e|th)|actual|^obs|gold|真实|实际")
_LIKELY_TRUTH = re.compile(r"(?i)^y$|label|target|class|outcome|标签|类别")
_PREDICTION = re.compile(r"(?i)pred|hat$|estimate|forecast|fitted|^p$|预测")
_SCORE = re.compile(r"(?i)score|prob|logit|margin|risk|得分|分数|概率")


@dataclass(frozen=True)
class ColumnSketch:
    name: str
    kind: Kind
    example: Label


@dataclass(frozen=True)
class Suggestion:
    columns: list[ColumnSketch]
    arguments: list[str]
    """The flags that follow the file names; empty where no truth and prediction stand out."""
    positive_choices: list[Label]
    """Where the command also needs `--positive`, the two labels to choose from."""

    @property
    def may_be_raw(self) -> bool:
        """Whether no column is named like a model's output, so that all may be features."""
        return not any(_predicts(column.name) for column in self.columns)


def suggest(paths: Paths, options: FileOptions) -> Suggestion:
    columns = [column.drop_nulls() for column in read_frame(paths, options)]
    sketches = [ColumnSketch(column.name, _kind(column), column[0]) for column in columns]
    usable = [
        (column, sketch.kind) for column, sketch in zip(columns, sketches, strict=True) if sketch.kind != "id"
    ]
    named = [pair for pair in usable if _TRUTH.search(pair[0].name) or _LIKELY_TRUTH.search(pair[0].name)]
    for truth, kind in sorted(named or usable, key=lambda pair: _rank_as_truth(*pair)):
        others = [pair for pair in usable if pair[0] is not truth]
        flags = (
            _regression_flags(truth, others)
            if kind in ("number", "probability")
            else _class_flags(truth, others)
        )
        if flags:
            labels = truth.unique().sort().to_list() if "--score" in flags else []
            choices = [] if labels in ([0, 1], [-1, 1]) else labels
            return Suggestion(sketches, ["--truth", truth.name, *flags], choices)
    return Suggestion(sketches, [], [])


def _kind(column: pl.Series) -> Kind:
    if column.dtype.is_float() and (column != column.round()).any():
        return "probability" if column.is_between(0, 1).all() else "number"
    distinct = column.n_unique()
    if _ID.search(column.name) and distinct == len(column):
        return "id"
    if distinct <= _MOST_CLASSES:
        return "labels"
    if column.dtype.is_numeric():
        return "number"
    return "labels" if 2 * distinct <= len(column) else "text"


def _rank_as_truth(column: pl.Series, kind: Kind) -> tuple[bool, ...]:
    """By name first; then labels before numbers, from left to right."""
    name = column.name
    return not _TRUTH.search(name), _predicts(name), not _LIKELY_TRUTH.search(name), kind != "labels"


def _predicts(name: str) -> bool:
    return bool(_PREDICTION.search(name) or _SCORE.search(name))


def _class_flags(truth: pl.Series, others: Sequence[tuple[pl.Series, Kind]]) -> list[str]:
    labels = set(truth.unique())
    alike = [column.name for column, kind in others if kind == "labels" and set(column.unique()) <= labels]
    preds = [name for name in alike if _PREDICTION.search(name)]
    probabilities = [column.name for column, kind in others if kind == "probability"]
    by_class = [
        next((name for name in probabilities if _names_class(name, label)), "") for label in sorted(labels)
    ]
    if len(labels) > 1 and all(by_class):
        return [*_flags("--pred", preds if len(preds) == 1 else []), "--proba", ",".join(by_class)]
    numeric = [column.name for column, kind in others if kind in ("number", "probability")]
    scores = [name for name in numeric if _predicts(name)] or probabilities
    if len(labels) == 2 and scores:
        return [*_flags("--pred", preds if len(preds) == len(scores) else []), *_flags("--score", scores)]
    if preds := preds or alike:
        return _flags("--pred", preds)
    named = [(column, kind) for column, kind in others if _PREDICTION.search(column.name)]
    return _regression_flags(truth, named) if truth.dtype.is_numeric() else []


def _regression_flags(truth: pl.Series, others: Sequence[tuple[pl.Series, Kind]]) -> list[str]:
    named = [
        column.name for column, _ in others if column.dtype.is_numeric() and _PREDICTION.search(column.name)
    ]
    preds = named or [column.name for column, kind in others if kind in ("number", "probability")]
    whole = preds and not truth.dtype.is_float()
    return _flags("--pred", preds) + (["--task", "regression"] if whole else [])


def _names_class(name: str, label: Label) -> bool:
    return folded(label) in (folded(name), *map(folded, re.split(r"[\W_]", name)))


def _flags(flag: str, names: Sequence[str]) -> list[str]:
    return [word for name in names for word in (flag, name)]
