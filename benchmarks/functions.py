"""Every function of `steelyard.metrics` beside its fastest peer, each on its own native input.

python -m benchmarks.functions [--only REGEX] [--rows N ...] [--parts grid inputs special]
"""

import argparse
import re
import sys
import tracemalloc
import warnings
from functools import cached_property, partial

import numpy as np
import pandas as pd
import polars as pl
import polars_ds as pds
import rapidstats.metrics as rapid
import scors
import sklearn.metrics

from benchmarks.harness import duration, print_table, race, ratio, run_process
from steelyard import metrics

SIZES = (1_000, 100_000, 10_000_000)
SKLEARN = "scikit-learn"


class Data:
    """Seeded columns, made on first use."""

    def __init__(self, rows, share=0.3, classes=3):
        self.rows, self.classes, self.rng = rows, classes, np.random.default_rng(rows)
        self.y = (self.rng.random(rows) < share).astype(np.int64)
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
RAPID_CELLS = {
    "accuracy_score": "acc",
    "balanced_accuracy_score": "balanced_accuracy",
    "f1_score": "fbeta",
    "fpr_score": "fpr",
    "jaccard_score": "threat_score",
    "matthews_corrcoef": "mcc",
    "npv_score": "npv",
    "precision_score": "precision",
    "recall_score": "tpr",
    "specificity_score": "tnr",
}
RAPID_WEIGHTED = {"roc_auc_score": rapid.roc_auc, "average_precision_score": rapid.average_precision}
RAPID_PLAIN = {
    "brier_score_loss": rapid.brier_loss,
    "ks_score": rapid.max_ks,
    "mean_squared_error": rapid.mean_squared_error,
    "r2_score": rapid.r2,
    "root_mean_squared_error": rapid.root_mean_squared_error,
}
POLARS_DS = {
    "average_precision_score": lambda a, b: pds.query_binary_metrics(a, b).struct.field("avg_precision"),
    "brier_score_loss": pds.query_l2,
    "log_loss": pds.query_log_loss,
    "matthews_corrcoef": pds.query_mcc,
    "max_error": pds.query_l_inf,
    "mean_absolute_error": pds.query_l1,
    "mean_absolute_percentage_error": pds.query_mape,
    "mean_squared_error": pds.query_l2,
    "mean_squared_log_error": pds.query_msle,
    "r2_score": pds.query_r2,
    "roc_auc_score": pds.query_roc_auc,
    "root_mean_squared_error": lambda a, b: pds.query_l2(a, b).sqrt(),
}
SCORS = {"roc_auc_score": scors.roc_auc, "average_precision_score": scors.average_precision}


def compiled_peers(name, first, second, weight):
    """The calls of the libraries written in Rust. A name with a star returns another form, left unchecked."""
    if second.ndim > 1:
        return {}
    a, b = (pl.Series(part.astype(bool) if part.dtype.kind == "i" else part) for part in (first, second))
    w = None if weight is None else pl.Series(weight)
    frame, calls = pl.DataFrame({"a": first, "b": second}), {}
    if name in RAPID_CELLS:
        calls["rapidstats"] = lambda: getattr(
            rapid.confusion_matrix(a, b, sample_weight=w), RAPID_CELLS[name]
        )
    if name in ("confusion_matrix", "class_likelihood_ratios", "fbeta_score"):
        calls["rapidstats*"] = partial(rapid.confusion_matrix, a, b, sample_weight=w)
    # It works out every metric at each threshold, which at millions of rows takes many gigabytes.
    if name.endswith("_at_thresholds") and len(first) <= 1_000_000:
        wanted = ["fbeta"] if name == "metric_at_thresholds" else ["tn", "fp", "fn", "tp"]
        calls["rapidstats*"] = partial(
            rapid.confusion_matrix_at_thresholds, a, b, metrics=wanted, sample_weight=w
        )
    if name in RAPID_WEIGHTED:
        calls["rapidstats"] = partial(RAPID_WEIGHTED[name], a, b, sample_weight=w)
    if name in SCORS:
        calls["scors"] = partial(SCORS[name], first.astype(bool), np.ascontiguousarray(second), weight)
    if weight is None and name in RAPID_PLAIN:
        calls["rapidstats"] = partial(RAPID_PLAIN[name], a, b)
    # Its rankings refuse float32.
    if weight is None and name in POLARS_DS and not (name in SCORS and second.dtype == np.float32):
        query = POLARS_DS[name]("a", "b")
        calls["polars-ds"] = lambda: frame.select(query).item()
    if weight is None and name == "roc_curve":
        calls["polars-ds*"] = partial(frame.select, pds.query_tpr_fpr("a", "b"))
    if weight is None and name in ("confusion_matrix", "f1_score", "precision_score", "recall_score"):
        query_cells = pds.query_confusion_matrix("a", "b", all_metrics=name != "confusion_matrix")
        calls["polars-ds*"] = partial(frame.select, query_cells)
    return calls


def call_of(library, name, first, second, weight, options):
    options = options if weight is None else {**options, "sample_weight": weight}
    if name == "metric_at_thresholds":
        options = {**options, "metric_func": library.f1_score}
    return partial(getattr(library, name), first, second, **options)


def agree(ours, theirs, tolerance):
    if isinstance(theirs, tuple):
        return all(agree(mine, other, tolerance) for mine, other in zip(ours, theirs, strict=True))
    if isinstance(theirs, str):  # Weighted supports differ in their last digits.
        mine, other = ([line.split()[:-1] for line in text.splitlines()] for text in (ours, theirs))
        return mine == other
    return np.shape(ours) == np.shape(theirs) and np.allclose(ours, theirs, rtol=tolerance, atol=1e-7)


def compare(case, first, second, weight, options, native=None, seconds=0.1):
    """Our time and each peer's, once their values agree. `native` is the same rows as plain arrays."""
    name = case.partition(":")[0]
    ours = call_of(metrics, name, first, second, weight, options)
    calls = compiled_peers(case, *native, weight) if native else {}
    # scikit-learn's sweep takes a pass for each threshold: hours, above the smallest size.
    if hasattr(sklearn.metrics, name) and (name != "metric_at_thresholds" or len(first) <= SIZES[0]):
        calls[SKLEARN] = call_of(sklearn.metrics, name, first, second, weight, options)
    value, values = ours(), {}
    keeping = {peer: partial(keep, values, peer, call) for peer, call in calls.items()}
    times = race({"ours": partial(keep, {}, "ours", ours), **keeping}, seconds)
    tolerance = 1e-3 if getattr(second, "dtype", None) == np.float32 else 1e-6
    for peer, theirs in values.items():
        if not peer.endswith("*") and not agree(value, theirs, tolerance):
            # Where scikit-learn has our value, it is the peer that is wrong. Its time still counts.
            assert peer != SKLEARN and SKLEARN in values, f"{case} differs from {peer}"  # noqa: PT018
            times[f"{peer} (wrong: {theirs:.3g} for {value:.3g})"] = times.pop(peer)
    return times.pop("ours"), times


def keep(values, key, call):
    values[key] = call()


def cell(ours, peers, rows):
    """How many times faster than the fastest peer. On few rows: 10x scikit-learn, and no slower than any."""
    if not peers:
        return f"{duration(ours)}, no peer"
    fastest = min(peers, key=peers.get)
    if rows > SIZES[0]:
        return ratio(peers[fastest] / ours, 2) + ("" if fastest == SKLEARN else f" {fastest}")
    parts = [ratio(peers[SKLEARN] / ours, 10)] if SKLEARN in peers else []
    if fastest != SKLEARN:
        parts.append(f"{ratio(peers[fastest] / ours, 1)} {fastest}")
    return ", ".join(parts)


def grid(only, sizes):
    print("Times faster than the fastest peer, which is scikit-learn unless named.")
    print("A starred peer returns its values in another form, so they are not compared.\n")
    datasets = [Data(rows) for rows in sizes]

    def line(case):
        columns, options = CASES[case]
        yield case
        for data in datasets:
            pair = [getattr(data, column) for column in columns]
            for weight in (None, data.weight):
                if weight is not None and case in TAKE_NO_WEIGHTS:
                    yield "–"
                else:
                    yield cell(*compare(case, *pair, weight, options, pair), data.rows)

    header = [title for rows in sizes for title in (f"{rows:,} rows", "weighted")]
    print_table(["function", *header], (line(case) for case in sorted(CASES) if re.search(only, case)))


def inputs(only, rows):
    """Containers go to scikit-learn as they are; the Rust peers race wherever the container is theirs."""
    usual, rare, tied, ordered = Data(rows), Data(rows, share=1e-4), Data(rows), Data(rows)
    tied.score, order = 0.05 + 0.9 * tied.score.round(1), np.argsort(usual.score)
    ordered.y, ordered.pred, ordered.score = usual.y[order], usual.pred[order], usual.score[order]
    words = np.array(["正常", "欺诈"], object)

    def text(dtype):
        return lambda part: pd.Series(words[part], dtype=dtype) if part.dtype.kind == "i" else pd.Series(part)

    kinds = {
        "lists": (usual, np.ndarray.tolist, False),
        "pandas": (usual, pd.Series, False),
        "pandas object": (usual, text(object), False),
        "pandas str": (usual, text("str"), False),
        "pandas categorical": (usual, text("category"), False),
        "Polars": (usual, pl.Series, True),
        "float32": (usual, lambda part: part.astype(np.float32) if part.dtype.kind == "f" else part, True),
        "strided": (usual, lambda part: part.repeat(2)[::2], False),
        "heavy ties": (tied, np.asarray, True),
        "sorted scores": (ordered, np.asarray, True),
        "1 positive in 10,000": (rare, np.asarray, True),
    }
    cases = (
        "accuracy_score matthews_corrcoef roc_auc_score average_precision_score log_loss mean_squared_error"
    )
    chosen = [case for case in cases.split() if re.search(only, case)]

    def line(title, data, convert, races_rust):
        yield title
        for case in chosen:
            pair = [convert(getattr(data, column)) for column in CASES[case][0]]
            is_text = convert(data.y[:1])[0] in words.tolist()
            options = {"pos_label": words[1]} if is_text and case == "average_precision_score" else {}
            native = [np.asarray(part) for part in pair] if races_rust else None
            yield cell(*compare(case, *pair, None, options, native), rows)

    print_table([f"{rows:,} rows", *chosen], (line(title, *kind) for title, kind in kinds.items()))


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
    print(
        f"Macro F1 of 1M rows and 100,000 classes peaks at {tracemalloc.get_traced_memory()[1] / 1e6:.0f} MB."
    )
    tracemalloc.stop()
    script = "from {}.metrics import roc_auc_score; roc_auc_score([0, 1, 1], [0.2, 0.6, 0.7])"
    ours, theirs = (
        run_process([sys.executable, "-c", script.format(library)], repeats=4).seconds
        for library in ("steelyard", "sklearn")
    )
    print(f"Import and first call: {duration(ours)}, {ratio(theirs / ours, 1)} as fast as scikit-learn.\n")


def main(only="", sizes=SIZES, parts=("grid", "inputs", "special")):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        if "grid" in parts:
            grid(only, sizes)
        if "inputs" in parts:
            inputs(only, SIZES[1] if SIZES[1] in sizes else sizes[0])
        if "special" in parts:
            special(only)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", help="a pattern for the functions' names")
    parser.add_argument("--rows", type=int, nargs="+", default=SIZES)
    parser.add_argument("--parts", nargs="+", default=["grid", "inputs", "special"])
    arguments = parser.parse_args()
    main(arguments.only, arguments.rows, arguments.parts)
