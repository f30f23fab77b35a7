"""The bare values of a report from other libraries: no interval, test, calibration, curve or verdict.

python -m benchmarks.rivals RIVAL FILE OPTIONS_AS_JSON

"Rust" is scors, rapidstats and polars-ds, each doing what it does best. Each rival imports only what it
uses, since whole processes are timed. Neither allows for clusters.
"""

import json
import sys
from functools import partial

import numpy as np

RUST, SKLEARN = "Rust", "scikit-learn"
_OF_ERRORS = (
    "mean_squared_error mean_absolute_error r2_score mean_absolute_percentage_error "
    "median_absolute_error max_error"
)


def _binary_by_sklearn(truth, score, weight):
    from sklearn import metrics

    flagged = score >= 0.5
    metrics.precision_recall_fscore_support(truth, flagged, sample_weight=weight)
    for metric in (metrics.confusion_matrix, metrics.matthews_corrcoef, metrics.cohen_kappa_score):
        metric(truth, flagged, sample_weight=weight)
    for name in ("roc_curve", "average_precision_score", "log_loss", "brier_score_loss"):
        getattr(metrics, name)(truth, score, sample_weight=weight)


def _binary_by_rust(truth, score, weight):
    """KS, log loss and the Brier score stay unweighted, since none of these libraries weighs them."""
    import polars as pl
    import polars_ds as pds
    import rapidstats.metrics as rapid
    import scors

    scors.roc_auc(truth, score, weight)
    scors.average_precision(truth, score, weight)
    frame = pl.DataFrame({"truth": truth, "score": score})
    rapid.confusion_matrix(frame["truth"], frame["score"] >= 0.5, sample_weight=weight)
    rapid.max_ks(frame["truth"], frame["score"])
    rapid.brier_loss(frame["truth"], frame["score"])
    frame.select(pds.query_log_loss(pl.col("truth").cast(pl.Float64), "score"))


def _best_f1(rival, truth, score):
    if rival == RUST:
        import polars as pl
        import polars_ds as pds

        curve = pl.DataFrame({"truth": truth, "score": score}).select(pds.query_tpr_fpr("truth", "score"))
        rates = curve.unnest(curve.columns[0])
        hits, alarms = rates["tpr"] * truth.sum(), rates["fpr"] * (~truth).sum()
        return (hits / (hits + alarms + truth.sum())).arg_max()
    from sklearn.metrics import precision_recall_curve

    precision, recall, _ = precision_recall_curve(truth, score)
    return np.nanargmax(precision * recall / (precision + recall))


def _with_slices(truth, score, by):
    yield truth, score
    if by is not None:
        import polars as pl

        by = by if isinstance(by, pl.Series) else np.asarray(getattr(by, "codes", by))
        whole = pl.DataFrame({"truth": truth, "score": score, "by": by})
        for part in whole.partition_by("by"):
            if part["truth"].n_unique() == 2:
                yield part["truth"].to_numpy(), part["score"].to_numpy()


def _binary(rival, truth, score, positive=1, weight=None, by=None, threshold=None, cluster=None):
    judge = _binary_by_rust if rival == RUST else _binary_by_sklearn
    truth = np.asarray((np.asarray(truth) if isinstance(truth, list) else truth) == positive)
    weight = None if weight is None else np.asarray(weight)
    for column in score.values() if isinstance(score, dict) else [score]:
        for part in _with_slices(truth, np.ascontiguousarray(column), by):
            judge(*part, weight)
            if threshold is not None:
                _best_f1(rival, *part)


def _multiclass(truth, pred, proba=None):
    from sklearn import metrics

    for name in ("classification_report", "confusion_matrix", "matthews_corrcoef", "cohen_kappa_score"):
        getattr(metrics, name)(truth, pred)
    if proba is not None:
        metrics.log_loss(truth, proba)
        metrics.brier_score_loss(truth, proba)
        for pairing in ("ovr", "ovo"):
            metrics.roc_auc_score(truth, proba, multi_class=pairing)


def _regression(rival, truth, pred):
    if rival == SKLEARN:
        from sklearn import metrics

        return lambda: [getattr(metrics, name)(truth, pred) for name in _OF_ERRORS.split()]
    import polars as pl
    import polars_ds as pds

    queries = [
        each("a", "b") for each in (pds.query_l2, pds.query_l1, pds.query_r2, pds.query_mape, pds.query_l_inf)
    ]
    queries.append((pl.col("a") - pl.col("b")).abs().median())
    return partial(pl.DataFrame({"a": truth, "b": pred}).select, **dict(zip("uvwxyz", queries, strict=True)))


def rivals_for(task, rows):
    """Above 100,000 rows scikit-learn is left out where the others run, being several times slower."""
    if task == "multiclass":
        return [SKLEARN]
    return [RUST, SKLEARN] if rows <= 100_000 else [RUST]


def job(rival, task=None, **arguments):
    """The rival's call for these arguments of `evaluate`."""
    if task == "regression":
        return _regression(rival, **arguments)
    return partial(_multiclass, **arguments) if task == "multiclass" else partial(_binary, rival, **arguments)


def main(rival, path, options):
    library = __import__("polars" if rival == RUST else "pandas")
    frame = (library.read_csv if path.endswith(".csv") else library.read_parquet)(path)
    arguments = json.loads(options)
    for option in arguments.keys() & {"truth", "pred", "weight", "by", "cluster", "proba"}:
        arguments[option] = frame[arguments[option]]
    if "score" in arguments:
        arguments["score"] = {name: frame[name] for name in arguments["score"]}
    job(rival, **arguments)()


if __name__ == "__main__":
    main(*sys.argv[1:])
