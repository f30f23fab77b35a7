"""The metrics of a multilabel task, and the best that one answer for every row scores on each."""

import numpy as np

from steelyard.families.catalogue import Catalogue
from steelyard.families.metric import Cause
from steelyard.messages import Message
from steelyard.rows.column import Floats
from steelyard.tasks.binary.metrics import METRICS as BINARY
from steelyard.tasks.multilabel.over_labels import MeanAuc, MeanAveragePrecision, MeanF1, MeanOfCounts
from steelyard.tasks.multilabel.over_rows import RatioOverRows, mean_of_rows
from steelyard.tasks.multilabel.own_counts import over_labels
from steelyard.tasks.multilabel.summary import LabelRows, RowCounts


def _precision(counts: RowCounts) -> tuple[Floats, Floats]:
    return counts.hits, counts.predicted


def _recall(counts: RowCounts) -> tuple[Floats, Floats]:
    return counts.hits, counts.actual


def _f1(counts: RowCounts) -> tuple[Floats, Floats]:
    return 2 * counts.hits, counts.actual + counts.predicted


def _mistakes(counts: RowCounts) -> tuple[Floats, Floats]:
    wrong = counts.actual + counts.predicted - 2 * counts.hits
    return wrong, np.full(len(wrong), float(counts.labels))


def _exact_matches(counts: RowCounts) -> tuple[Floats, Floats]:
    return (_mistakes(counts)[0] == 0).astype(np.float64), np.ones(len(counts.hits))


def _shares(rows: LabelRows) -> Floats:
    return rows.positives.weight_sum / rows.totals[0]


def _f1_of_commonest_labels(rows: LabelRows) -> float:
    """The micro F1 of always predicting the k commonest labels, with the best k."""
    found = np.sort(_shares(rows))[::-1].cumsum()
    return float((2 * found / (found[-1] + np.arange(1, len(found) + 1))).max())


def _f1_of_every_label(rows: LabelRows) -> float:
    return float(np.mean(2 * _shares(rows) / (1 + _shares(rows))))


def _loss_of_majorities(rows: LabelRows) -> float:
    return float(np.minimum(_shares(rows), 1 - _shares(rows)).mean())


def _share_of_commonest_set(rows: LabelRows) -> float:
    sets = np.zeros(len(rows.kept), np.uint64)
    for first in range(
        0, len(rows.truth), 32
    ):  # The sets so far are numbered, to make room for 32 more bits.
        sets = np.unique(sets, return_inverse=True)[1].astype(np.uint64) if first else sets
        bits = np.zeros(len(sets), np.uint32)
        for marks in rows.truth[first : first + 32]:
            bits += bits
            bits += marks
        sets = sets << np.uint64(32) | bits
    if (weights := rows.weights.weight_sum) is None:
        return float(np.unique(sets, return_counts=True)[1].max() / len(sets))
    return float(np.bincount(np.unique(sets, return_inverse=True)[1], weights).max() / rows.totals[0])


def _because(reason: str) -> list[Cause]:
    return [lambda _: {"reason": reason}]


_NONE_TRUE, _NONE_PREDICTED = _because("no-true-labels"), _because("no-predicted-labels")
_OF = BINARY.listed

PRECISION_MICRO = RatioOverRows("precision_micro", _precision, undefined_when=_NONE_PREDICTED)
RECALL_MICRO = RatioOverRows("recall_micro", _recall, undefined_when=_NONE_TRUE)
F1_MICRO = RatioOverRows("f1_micro", _f1, _f1_of_commonest_labels, undefined_when=_NONE_TRUE)
# Their binary metrics make the table by label.
OVER_LABELS = [
    MeanOfCounts("precision_macro", _OF["precision"], trials=(0, 1, 0, 1), undefined_when=_NONE_PREDICTED),
    MeanOfCounts("recall_macro", _OF["recall"], trials=(0, 0, 1, 1), undefined_when=_NONE_TRUE),
    MeanF1("f1_macro", _OF["f1"], _f1_of_every_label, trials=(0, 1, 1, 2), undefined_when=_NONE_TRUE),
    MeanAuc("roc_auc_macro", _OF["roc_auc"], lambda _: 0.5, undefined_when=_because("constant-labels")),
    MeanAveragePrecision(
        "average_precision_macro",
        _OF["average_precision"],
        lambda rows: float(_shares(rows).mean()),
        undefined_when=_NONE_TRUE,
    ),
]

METRICS = Catalogue(
    everyday=[
        PRECISION_MICRO,
        RECALL_MICRO,
        F1_MICRO,
        *OVER_LABELS[:3],
        RatioOverRows("precision_samples", mean_of_rows(_precision)),
        RatioOverRows("recall_samples", mean_of_rows(_recall)),
        RatioOverRows("f1_samples", mean_of_rows(_f1)),
        RatioOverRows("hamming_loss", _mistakes, _loss_of_majorities, higher_is_better=False),
        RatioOverRows("subset_accuracy", _exact_matches, _share_of_commonest_set),
        *OVER_LABELS[3:],
    ],
    on_request=[],
    diagnostics=[],
    primary={"f1_micro": "f1_micro", "roc_auc_macro": "roc_auc_macro"},
    if_meant={"binary": Message(" Name an average over the labels, such as 'f1_macro'.")},
    adapted=over_labels,
    gaps=[RECALL_MICRO, PRECISION_MICRO, F1_MICRO],
    headline=["f1_micro", "f1_macro", "roc_auc_macro", "average_precision_macro", "hamming_loss"],
    compared=["f1_micro", "f1_macro", "hamming_loss", "roc_auc_macro", "average_precision_macro"],
)
