"""What a reader should know of a multilabel model and of its labels."""

import numpy as np

from steelyard.inference.estimate import INDEPENDENT
from steelyard.inference.intervals.critical import critical
from steelyard.results.assessed import Assessed, Found, too_good
from steelyard.results.result import Finding
from steelyard.rows.column import Array
from steelyard.rows.weights import effective_size
from steelyard.summaries.summaries import Summaries
from steelyard.tasks.multilabel.summary import of_labels
from steelyard.wording.findings import fill
from steelyard.wording.view import View

FEW_ROWS_OF_A_LABEL = 10
# Fewer rows without labels than this share lower the samples averages by too little to mention.
_MANY_EMPTY_ROWS = 0.05
CODES = ("absent-labels", "rare-labels", "missed-labels", "reversed-labels", "unmet-goals")


def multilabel_findings(model: Assessed, summaries: Summaries) -> Found:
    statistics, result = of_labels(model.estimator.statistics), model.result
    rows, by_label = statistics.rows, list(result.labels.values())

    def of_marked(code: str, marks: Array | list[bool]) -> Found:
        if labels := [label for label, marked in zip(rows.labels, marks, strict=True) if marked]:
            yield code, {"labels": labels}

    sizes = np.nan_to_num(effective_size(*rows.positives)).round()
    yield from of_marked("absent-labels", sizes == 0)
    yield from of_marked("rare-labels", (sizes > 0) & (sizes < FEW_ROWS_OF_A_LABEL))
    empty = rows.total(1.0 - rows.truth.max(axis=0)) / rows.totals[0]
    if empty >= _MANY_EMPTY_ROWS and statistics.decisions is not None:
        yield "rows-without-labels", {"share": empty}
    yield from too_good(result, "f1_micro" if rows.score is None else "roc_auc_macro", summaries.rows)
    if statistics.decisions is not None:
        never = statistics.decisions.sums[0][:, 1::2].sum(axis=1) == 0
        yield from of_marked("missed-labels", never & (sizes > 0))
    if rows.score is not None:
        # One label of many falls under ½ by chance, so the level is shared among them.
        z = critical(1 - (1 - model.estimator.settings.level) / len(by_label), INDEPENDENT)
        aucs = [own.metrics["roc_auc"] for own in by_label]
        reversed_ = np.array([auc.value + z * auc.se < 0.5 and auc.high < 0.5 for auc in aucs])
        yield from of_marked("reversed-labels", reversed_ & (sizes >= FEW_ROWS_OF_A_LABEL))
    yield from of_marked("unmet-goals", [bool(own.threshold and own.threshold.shortfall) for own in by_label])


def label_name(view: View, label: object) -> str:
    """A label's display name in quotes, from the label or from its text."""
    return view.quoted(view.result.names[list(map(str, view.result.labels)).index(str(label))])


def word_labels(view: View, finding: Finding) -> str:
    labels = finding.details["labels"]
    assert isinstance(labels, list)
    # Those past the first few are only counted, so their names are not looked up.
    names = [label_name(view, label) if at < 5 else "" for at, label in enumerate(labels)]
    return fill(view, finding, labels=view.listed(names))
