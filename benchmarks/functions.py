"""Every function of `steelyard.metrics` beside its fastest peer, each on its own native input.

python -m benchmarks.functions [--only REGEX] [--kinds REGEX] [--rows N ...] [--parts grid inputs special]

Above 100,000 rows scikit-learn is left out if, at that size, it took five times as long as another peer, or
so long that one call would now take over five seconds. So a run of a larger size includes that one. The Rust
peers always run, since their order changes with the size.
"""

import argparse
import operator
import re
import timeit
import tracemalloc
import warnings
from functools import cache, cached_property, partial

import numpy as np
import pandas as pd
import polars as pl

from benchmarks.harness import duration, growth, print_table, ratio
from benchmarks.peers import SKLEARN, compare
from steelyard import metrics

SIZES = (100, 1_000, 100_000, 10_000_000)
_FEW, _TRIAL, _MOST = SIZES[1:]
_FAR_BEHIND, _MOST_SECONDS = 5, 5
WORDS = np.array(["正常", "违约"], object)  # In sorted order, so the second is the positive class.


class Data:
    """Seeded columns, made on first use."""

    def __init__(self, rows, share=0.3, classes=3):
        self.rows, self.classes, self.rng = rows, classes, np.random.default_rng(rows)
        self.y = (self.rng.random(rows) < share).astype(np.int64)
        self.y[:2] = 0, 1  # Both classes, however rare one is.
        self.score = 1 / (1 + np.exp(1 - 1.5 * self.y - self.rng.normal(size=rows)))
        self.pred = (self.score >= 0.5).astype(np.int64)
        self.weight = self.rng.random(rows) + 0.5
        self.amount = self.rng.gamma(2, size=rows) + 0.1
        self.guess = self.amount * self.rng.lognormal(sigma=0.3, size=rows)

    @cached_property
    def kind(self):
        return self.rng.permutation(self.rows) % self.classes

    @cached_property
    def kind_pred(self):
        return np.where(self.rng.random(self.rows) < 0.7, self.kind, self.rng.permutation(self.kind))

    @cached_property
    def table(self):
        table = self.rng.random((self.rows, self.classes))
        return table / table.sum(axis=1, keepdims=True)

    @cached_property
    def rising(self):
        return np.sort(self.score)


def names(text, *columns, **options):
    return dict.fromkeys(text.split(), (columns, options))


# Each function's columns and options. What follows a colon only tells two cases apart.
CASES = {
    **names(
        "accuracy_score balanced_accuracy_score class_likelihood_ratios classification_report "
        "cohen_kappa_score confusion_matrix f1_score fpr_score hamming_loss jaccard_score matthews_corrcoef "
        "multilabel_confusion_matrix npv_score precision_recall_fscore_support precision_score recall_score "
        "specificity_score zero_one_loss",
        "y",
        "pred",
    ),
    **names("fbeta_score", "y", "pred", beta=2),
    **names("f1_score:macro", "kind", "kind_pred", average="macro"),
    **names(
        "average_precision_score brier_score_loss confusion_matrix_at_thresholds d2_brier_score "
        "d2_log_loss_score det_curve hinge_loss ks_score log_loss metric_at_thresholds "
        "precision_recall_curve roc_auc_score roc_curve",
        "y",
        "score",
    ),
    **names("top_k_accuracy_score", "kind", "table"),
    **names("auc", "rising", "score"),
    **names(
        "d2_absolute_error_score d2_pinball_score explained_variance_score max_error mean_absolute_error "
        "mean_absolute_percentage_error mean_gamma_deviance mean_pinball_loss mean_poisson_deviance "
        "mean_squared_error mean_squared_log_error median_absolute_error r2_score root_mean_squared_error "
        "root_mean_squared_log_error",
        "amount",
        "guess",
    ),
    **names("d2_tweedie_score mean_tweedie_deviance", "amount", "guess", power=1.5),
}
TAKE_NO_WEIGHTS = ("auc", "max_error")


def cell(ours, peers, rows):
    """The ratio to the fastest peer. At 1,000 rows the target is 10x scikit-learn and 1x any other."""
    fastest = min(peers, key=peers.get)
    if rows != _FEW:
        return ratio(peers[fastest] / ours, 2) + ("" if fastest == SKLEARN else f" {fastest}")
    parts = [ratio(peers[SKLEARN] / ours, 10)] if SKLEARN in peers else []
    if fastest != SKLEARN:
        parts.append(f"{ratio(peers[fastest] / ours, 1)} {fastest}")
    return ", ".join(parts)


class Series:
    """One function on one kind of input at rising sizes, which remembers the peers' times at 100,000 rows."""

    def __init__(self, case):
        self.case, self.trial = case, {}

    def cell(self, first, second, weight, options, **native):
        rows = len(first)
        limit = min(_FAR_BEHIND * min(self.trial.values(), default=0), _MOST_SECONDS * _TRIAL / rows)
        left_out = [SKLEARN] if self.trial.get(SKLEARN, 0) > limit else []
        ours, peers = compare(self.case, first, second, weight, options, left_out, **native)
        if rows == _TRIAL:
            self.trial = peers
        if peers:
            return cell(ours, peers, rows)
        return f"{duration(ours)}, " + (f"peer over {_MOST_SECONDS} s" if left_out else "no peer")


def grid(only, sizes):
    print("Times faster than the fastest peer, which is scikit-learn unless named.")
    print("A starred peer returns its values in another form, so they are not compared.\n")
    datasets = [Data(rows) for rows in sizes]

    def line(case):
        columns, options = CASES[case]
        plain, weighted = Series(case), Series(case)
        yield case
        for data in datasets:
            pair = [getattr(data, column) for column in columns]
            yield plain.cell(*pair, None, options, native=pair)
            yield "–" if case in TAKE_NO_WEIGHTS else weighted.cell(*pair, data.weight, options, native=pair)

    header = [title for rows in sizes for title in (f"{rows:,} rows", "weighted")]
    print_table(["function", *header], (line(case) for case in sorted(CASES) if re.search(only, case)))


def tied(rows):
    data = Data(rows)
    data.score = 0.05 + 0.9 * data.score.round(1)
    return data


def ordered(rows):
    data = Data(rows)
    order = np.argsort(data.score)
    data.y, data.pred, data.score = data.y[order], data.pred[order], data.score[order]
    return data


def pandas_text(dtype):
    return lambda part: pd.Series(WORDS[part], dtype=dtype) if part.dtype.kind == "i" else pd.Series(part)


def polars_text(part):
    return pl.Series(WORDS.tolist()).gather(part) if part.dtype.kind == "i" else pl.Series(part)


# How each kind's rows are made, what holds them, and whether the Rust peers take that as it is.
KINDS = {
    "lists": (Data, np.ndarray.tolist, False),
    "pandas": (Data, pd.Series, False),
    "pandas object": (Data, pandas_text(object), False),
    "pandas str": (Data, pandas_text("str"), False),
    "pandas categorical": (Data, pandas_text("category"), False),
    "Polars": (Data, pl.Series, True),
    "Polars text": (Data, polars_text, False),
    "float32": (Data, lambda part: part.astype(np.float32) if part.dtype.kind == "f" else part, True),
    "strided": (Data, lambda part: part.repeat(2)[::2], False),
    "heavy ties": (tied, np.asarray, True),
    "sorted scores": (ordered, np.asarray, True),
    "1 positive in 10,000": (partial(Data, share=1e-4), np.asarray, True),
}
SIX = "accuracy_score matthews_corrcoef roc_auc_score average_precision_score log_loss mean_squared_error"


def convert_for(peer, columns):
    """What a user must do to the columns before a Rust peer takes them."""
    for column, is_text in columns:
        if is_text:
            operator.eq(column, WORDS[1])
        elif isinstance(column, list):
            (np.asarray if peer == "scors" else pl.Series)(column)
        elif isinstance(column, pd.Series):
            column.to_numpy()
        elif isinstance(column, np.ndarray):
            np.ascontiguousarray(column)


class Held:
    """One kind's columns at one size, each put into its container once."""

    def __init__(self, data, hold, is_native):
        self.data, self.hold, self.is_native, self.columns = data, hold, is_native, {}

    def arguments(self, case):
        """The two columns, the options, and what the Rust peers get."""
        plain = {name: getattr(self.data, name) for name in CASES[case][0]}
        self.columns |= {name: self.hold(part) for name, part in plain.items() if name not in self.columns}
        pair = [self.columns[name] for name in plain]
        texts = [isinstance(column[0], str) for column in pair]
        options = {"pos_label": WORDS[1]} if texts[0] and case == "average_precision_score" else {}
        if self.is_native:
            return pair, options, {"native": [np.asarray(column) for column in pair]}
        convert = partial(convert_for, columns=list(zip(pair, texts, strict=True)))
        return pair, options, {"native": [*plain.values()], "convert": convert}

    def seconds(self, case):
        pair, options, _ = self.arguments(case)
        return min(timeit.repeat(partial(getattr(metrics, case), *pair, **options), number=1, repeat=3))


def inputs(only, kinds, sizes):
    """Containers go to scikit-learn as they are; the Rust peers pay for converting those not theirs."""
    cases = [case for case in SIX.split() if re.search(only, case)]
    titles = [title for title in KINDS if re.search(kinds, title)]
    series = {(title, case): Series(case) for title in titles for case in cases}
    made, growths = cache(lambda make, rows: make(rows)), []

    def line(title, rows):
        make, *container = KINDS[title]
        held = Held(made(make, rows), *container)
        yield title
        for case in cases:
            pair, options, native = held.arguments(case)
            yield series[title, case].cell(*pair, None, options, **native)
        if rows == _MOST:
            tenth = Held(made(make, rows // 10), *container)
            growths.append([title, *(growth(held.seconds(case) / tenth.seconds(case)) for case in cases)])

    for rows in sizes if cases else ():
        print_table([f"{rows:,} rows", *cases], (line(title, rows) for title in titles))
    if growths:
        print_table([f"time at {_MOST:,} rows ÷ at {_MOST // 10:,}", *cases], growths)


def special(only):
    ten, thousand, huge = (
        Data(1_000_000, classes=10),
        Data(20_000, classes=1000),
        Data(1_000_000, classes=100_000),
    )
    few = Data(100_000, classes=10)
    words = np.array([f"类别{digit}" for digit in "零一二三四五六七八九"])
    macro, report = {"average": "macro"}, "classification_report"
    cases = [
        (report, "1M rows, 10 integer classes", ten.kind, ten.kind_pred, {}, 30),
        (report, "1M rows, 10 text classes", words[ten.kind], words[ten.kind_pred], {}, 100),
        ("f1_score", "1M rows, 100,000 classes", huge.kind, huge.kind_pred, macro, 2),
        *(
            (name, "20,000 rows, 1,000 classes", thousand.kind, second, options, 2)
            for name, second, options in [
                ("f1_score", thousand.kind_pred, macro),
                ("confusion_matrix", thousand.kind_pred, {}),
                ("log_loss", thousand.table, {}),
                ("roc_auc_score", thousand.table, {"multi_class": "ovr"}),
            ]
        ),
        ("roc_auc_score", "100,000 rows, 10 classes, ovo", few.kind, few.table, {"multi_class": "ovo"}, 2),
        ("brier_score_loss", "100,000 rows, 10 classes", few.kind, few.table, {}, 2),
        ("f1_score", "100,000 rows, 10 labels each", few.table > 0.1, few.table > 0.12, macro, 2),
        ("mean_squared_error", "100,000 rows, 10 outputs", few.table, few.table**2, {}, 2),
    ]

    def lines():
        for name, title, first, second, options, target in cases:
            if re.search(only, name):
                ours, peers = compare(name, first, second, None, options)
                yield name, title, duration(ours), ratio(peers[SKLEARN] / ours, target)

    print_table(["function", "input", "time", "against scikit-learn"], lines())
    tracemalloc.start()
    metrics.f1_score(huge.kind, huge.kind_pred, average="macro")
    peak = tracemalloc.get_traced_memory()[1] / 1e6
    print(f"Macro F1 of 1M rows and 100,000 classes peaks at {peak:.0f} MB.\n")
    tracemalloc.stop()


def main(only, kinds, rows, parts):
    sizes = sorted({*rows, _TRIAL} if max(rows) > _TRIAL else rows)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        if "grid" in parts:
            grid(only, sizes)
        if "inputs" in parts:
            inputs(only, kinds, [size for size in sizes if size != _FEW])
        if "special" in parts:
            special(only)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", help="a pattern for the functions' names")
    parser.add_argument("--kinds", default="", help="a pattern for the other kinds of input")
    parser.add_argument("--rows", type=int, nargs="+", default=SIZES)
    parser.add_argument("--parts", nargs="+", default=["grid", "inputs", "special"])
    main(**vars(parser.parse_args()))
