"""The peers of each function of `steelyard.metrics`, and a race with them that also checks the values."""

from functools import partial

import numpy as np
import polars as pl
import polars_ds as pds
import rapidstats.metrics as rapid
import scors
import sklearn.metrics

from benchmarks.harness import race
from steelyard import metrics

SKLEARN = "scikit-learn"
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


def peers_of(case, first, second, weight, options, native, convert):
    """`native` is the same rows as plain arrays. `convert(peer)` is a Rust peer's work to get those."""
    name = case.partition(":")[0]
    calls = compiled_peers(case, *native, weight) if native else {}
    if convert:
        calls = {peer: partial(after, partial(convert, peer), call) for peer, call in calls.items()}
    # scikit-learn's sweep takes a pass for each threshold: hours, on more rows.
    if hasattr(sklearn.metrics, name) and (name != "metric_at_thresholds" or len(first) <= 1_000):
        calls[SKLEARN] = call_of(sklearn.metrics, name, first, second, weight, options)
    return calls


def compare(case, first, second, weight, options, left_out=(), native=None, convert=None):
    """Our time and each peer's, once their values agree."""
    name = case.partition(":")[0]
    ours = call_of(metrics, name, first, second, weight, options)
    calls, value, values = peers_of(case, first, second, weight, options, native, convert), ours(), {}
    keeping = {peer: partial(keep, values, peer, calls[peer]) for peer in calls if peer not in left_out}
    times = race({"ours": partial(keep, {}, "ours", ours), **keeping}, 0.1 if len(first) > 1_000 else 0.05)
    agrees = partial(agree, value, tolerance=1e-3 if getattr(second, "dtype", None) == np.float32 else 1e-6)
    for peer, theirs in values.items():
        if not peer.endswith("*") and not agrees(theirs):
            # Where scikit-learn has our value, it is the peer that is wrong. Its time still counts.
            assert peer != SKLEARN, f"{case} differs from {peer}"
            assert agrees(call_of(sklearn.metrics, name, *native, weight, options)()), f"{case} differs"
            times[f"{peer} (wrong: {theirs:.3g} for {value:.3g})"] = times.pop(peer)
    return times.pop("ours"), times


def after(first, call):
    first()
    return call()


def keep(values, key, call):
    values[key] = call()
