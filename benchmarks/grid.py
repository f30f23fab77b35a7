"""Each door, on awkward inputs, beside the fastest way to the same metrics.

python -m benchmarks.grid [--only REGEX] [--rows N ...]

The peers give bare values: no interval, paired test, calibration, curve or verdict. Theirs is the faster of
scikit-learn, and of scors, rapidstats and polars-ds each doing what it does best on its native input.
"""

import argparse
import io
import re
import sys
import timeit
import warnings
from functools import partial
from itertools import takewhile
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
import pandas as pd
import polars as pl
import polars_ds as pds
import rapidstats.metrics as rapid
import scors
from matplotlib.figure import Figure
from sklearn import metrics

import steelyard as sy
from benchmarks import command, page
from benchmarks.harness import duration, print_table, race, ratio, run_process, steelyard

SIZES = (100, 100_000, 10_000_000)
# Above this, scikit-learn is left out where the Rust peers run, since it is several times slower.
_MOST_ROWS_FOR_BOTH = 100_000
FOLDER = TemporaryDirectory()
WORDS = np.array(["正常", "欺诈"], object)


class Job(NamedTuple):
    """`arguments` go to steelyard; each peer is a call that takes none."""

    arguments: dict
    peers: dict


def sample(rows, share=0.2, seed=0):
    rng = np.random.default_rng([rows, seed])
    truth = (np.random.default_rng(rows).random(rows) < share).astype(np.int64)
    truth[:2] = 0, 1
    return truth, 1 / (1 + np.exp(1.5 - 1.7 * truth - rng.normal(size=rows)))


def with_sklearn(truth, score, weight=None):
    flagged = score >= 0.5
    metrics.precision_recall_fscore_support(truth, flagged, sample_weight=weight)
    for metric in (metrics.confusion_matrix, metrics.matthews_corrcoef, metrics.cohen_kappa_score):
        metric(truth, flagged, sample_weight=weight)
    for metric in (
        metrics.roc_curve,
        metrics.average_precision_score,
        metrics.log_loss,
        metrics.brier_score_loss,
    ):
        metric(truth, score, sample_weight=weight)


def with_rust(truth, score, weight=None):
    """KS, log loss and the Brier score stay unweighted, since none of these libraries weighs them."""
    scors.roc_auc(truth, score, weight)
    scors.average_precision(truth, score, weight)
    frame = pl.DataFrame({"truth": truth, "score": score})
    rapid.confusion_matrix(frame["truth"], frame["score"] >= 0.5, sample_weight=weight)
    rapid.max_ks(frame["truth"], frame["score"])
    rapid.brier_loss(frame["truth"], frame["score"])
    frame.select(pds.query_log_loss(pl.col("truth").cast(pl.Float64), "score"))


def binary_peers(rows, parts):
    """`parts` makes the (truth, score, weight) arrays of each model or slice, which the peers pay for too."""
    recipes = {"Rust": with_rust} | ({"scikit-learn": with_sklearn} if rows <= _MOST_ROWS_FOR_BOTH else {})
    return {
        name: lambda recipe=recipe: [recipe(*part) for part in parts()] for name, recipe in recipes.items()
    }


def binary(rows, as_truth=np.asarray, as_score=np.asarray, columns=None, weight=None, **options):
    truth, score = columns or sample(rows)
    truth, score, positive = as_truth(truth), as_score(score), options.get("positive", 1)

    def parts():
        column = np.asarray(truth) if isinstance(truth, list) else truth
        return [(np.asarray(column == positive), np.ascontiguousarray(score), weight)]

    return Job(dict(truth=truth, score=score, weight=weight, **options), binary_peers(rows, parts))


def text(dtype):
    return partial(
        binary,
        as_truth=lambda truth: pd.Series(WORDS[truth], dtype=dtype),
        as_score=pd.Series,
        positive=WORDS[1],
    )


def in_order(rows):
    truth, score = sample(rows)
    return binary(rows, columns=(truth[np.argsort(score)], np.sort(score)))


def slices(rows):
    truth, score = sample(rows)
    group = pd.Categorical.from_codes(np.arange(rows) // 2 % min(1000, rows // 20), range(1000))

    def parts():
        whole = pl.DataFrame({"truth": truth == 1, "score": score, "group": group.codes})
        frames = [frame for frame in [whole, *whole.partition_by("group")] if frame["truth"].n_unique() == 2]
        return [(frame["truth"].to_numpy(), frame["score"].to_numpy()) for frame in frames]

    return Job(dict(truth=truth, score=score, by=group), binary_peers(rows, parts))


def models(rows):
    truth, scores = sample(rows)[0], {f"m{seed}": sample(rows, seed=seed)[1] for seed in range(20)}
    return Job(
        dict(truth=truth, score=scores),
        binary_peers(rows, lambda: [(truth == 1, score) for score in scores.values()]),
    )


def classes(rows, count, with_proba=False):
    rng, count = np.random.default_rng(rows), min(count, rows // 2)
    truth = rng.permutation(rows) % count
    pred = np.where(rng.random(rows) < 0.7, truth, rng.integers(0, count, rows))
    proba = rng.dirichlet(np.ones(count), rows) if with_proba else None

    def peer():
        for metric in (
            metrics.classification_report,
            metrics.confusion_matrix,
            metrics.matthews_corrcoef,
            metrics.cohen_kappa_score,
        ):
            metric(truth, pred)
        if with_proba:
            for metric in (
                metrics.log_loss,
                metrics.brier_score_loss,
                *(partial(metrics.roc_auc_score, multi_class=how) for how in ("ovr", "ovo")),
            ):
                metric(truth, proba)

    return Job(dict(truth=truth, pred=pred, proba=proba, task="multiclass"), {"scikit-learn": peer})


def regression(rows):
    rng = np.random.default_rng(rows)
    truth = rng.lognormal(3, 0.5, rows)
    pred = truth + rng.normal(0, 3, rows)
    frame = pl.DataFrame({"a": truth, "b": pred})
    queries = [
        query("a", "b")
        for query in (pds.query_l2, pds.query_l1, pds.query_r2, pds.query_mape, pds.query_l_inf)
    ]
    queries = [
        query.alias(str(at))
        for at, query in enumerate([*queries, (pl.col("a") - pl.col("b")).abs().median()])
    ]
    names = (
        "mean_squared_error mean_absolute_error r2_score mean_absolute_percentage_error "
        "median_absolute_error max_error"
    )
    peers = {
        "Rust": partial(frame.select, queries),
        "scikit-learn": lambda: [getattr(metrics, name)(truth, pred) for name in names.split()],
    }
    return Job(dict(truth=truth, pred=pred), peers)


def best_f1(rows):
    truth, score = sample(rows)
    job = binary(rows, threshold=sy.Goal(maximize="f1"))

    def tuned(peer):
        precision, recall, _ = metrics.precision_recall_curve(truth, score)
        np.nanargmax(precision * recall / (precision + recall))
        peer()

    return job._replace(peers={name: partial(tuned, peer) for name, peer in job.peers.items()})


INPUTS = {
    "NumPy": binary,
    "lists": partial(binary, as_truth=np.ndarray.tolist, as_score=np.ndarray.tolist),
    "pandas object": text(object),
    "pandas categorical": text("category"),
    "Polars text": partial(
        binary,
        as_truth=lambda truth: pl.Series(WORDS.tolist()).gather(truth),
        as_score=pl.Series,
        positive=WORDS[1],
    ),
    "float32": partial(binary, as_score=np.float32),
    "strided": partial(
        binary, as_truth=lambda truth: truth.repeat(2)[::2], as_score=lambda score: score.repeat(2)[::2]
    ),
    "heavy ties": partial(binary, as_score=lambda score: 0.05 + 0.9 * score.round(1)),
    "sorted scores": in_order,
    "1 positive in 10,000": lambda rows: binary(rows, columns=sample(rows, 1e-4)),
    "weights": lambda rows: binary(rows, weight=np.random.default_rng(0).lognormal(size=rows)),
    "clusters": lambda rows: binary(rows, cluster=np.random.default_rng(0).permutation(rows) // 20),
    "best F1": best_f1,
    "1,000 slices": slices,
    "20 models": models,
    "1,000 classes": partial(classes, count=1000),
    "3 classes, proba": partial(classes, count=3, with_proba=True),
    "regression": regression,
}


def in_batches(arguments):
    """Ten batches, as a training loop would give them."""
    size = len(arguments["truth"]) // 10
    columns = {key: value for key, value in arguments.items() if isinstance(value, np.ndarray)}
    batches = (
        {key: value[at : at + size] for key, value in columns.items()} for at in range(0, 10 * size, size)
    )
    return sum(sy.summarize(**arguments | batch) for batch in batches).report()


def picture(draw):
    figure = Figure()
    draw(ax=figure.subplots())
    figure.savefig(io.BytesIO(), format="png")


def roc_plot(rows):
    truth, score = sample(rows)
    peer = partial(picture, partial(metrics.RocCurveDisplay.from_predictions, truth, score))
    return Job(dict(truth=truth, score=score), {"scikit-learn": peer})


def residual_plot(rows):
    arguments = regression(rows).arguments
    # All the rows, as ours shows them; by default it would draw a sample of 1,000.
    draw = partial(
        metrics.PredictionErrorDisplay.from_predictions, *arguments.values(), subsample=min(rows, 1_000_000)
    )
    return Job(arguments, {"scikit-learn": partial(picture, draw)})


def plotted(kind):
    return lambda arguments: picture(partial(sy.evaluate(**arguments).plot, kind))


def auc_alone(make):
    """The same input for one function, beside scors and the conversion that it needs."""

    def job(rows):
        truth, score, weight, positive = map(
            make(rows).arguments.get, ("truth", "score", "weight", "positive")
        )

        def peer():
            column = np.asarray(truth) if isinstance(truth, list) else truth
            scors.roc_auc(np.asarray(column == (positive or 1)), np.ascontiguousarray(score), weight)

        return Job(
            dict(y_true=truth, y_score=score, sample_weight=weight, pos_label=positive), {"Rust": peer}
        )

    return job


def processes(ours, script):
    return Job({"command": ours}, {"script": partial(run_process, script)})


def from_a_file(rows):
    case, path = command.Case("binary", (0, 1), rows), Path(FOLDER.name, f"scores-{rows}.csv")
    case.write(path, rows)
    return processes(*case.commands(path))


def to_a_page(rows):
    """The script draws one bootstrap replicate, so it has next to no intervals."""
    path, html = Path(FOLDER.name, f"models-{rows}.csv"), Path(FOLDER.name, "report.html")
    page.write_predictions(path, rows)
    flags = ["--truth", "y", "--score", "a", "--score", "b", "--by", "region"]
    return processes(
        steelyard("report", path, *flags, "-o", html), [sys.executable, "-c", page.SCRIPT, path, html, 1]
    )


ROWS = {
    **{
        f"`roc_auc_score`, {name}": (auc_alone(make), lambda arguments: sy.metrics.roc_auc_score(**arguments))
        for name, make in takewhile(lambda entry: entry[0] != "clusters", INPUTS.items())
    },
    **{
        f"`evaluate`, {name}": (make, lambda arguments: sy.evaluate(**arguments))
        for name, make in INPUTS.items()
    },
    **{
        f"`summarize`, {name}": (INPUTS[name], in_batches)
        for name in ("NumPy", "weights", "1,000 classes", "regression")
    },
    "`evaluate` and a ROC plot": (roc_plot, plotted("roc")),
    "`evaluate` and a residual plot": (residual_plot, plotted("residuals")),
    "the command, a CSV": (from_a_file, lambda arguments: run_process(**arguments)),
    "the command, a CSV to a page": (to_a_page, lambda arguments: run_process(**arguments)),
}


def line(title, sizes):
    make, door = ROWS[title]
    yield title
    for rows in sizes:
        job = make(rows)
        door(make(min(rows, 1000)).arguments)  # Compiles what this job needs.
        times = race({"ours": partial(door, job.arguments), **job.peers}, 0.5)
        ours = times.pop("ours")
        yield f"{ratio(min(times.values()) / ours, 2)}, {duration(ours)}"
    if sizes[-1] == SIZES[-1]:
        tenth, whole = (
            min(timeit.repeat(partial(door, arguments), number=1, repeat=3 if ours < 5 else 1))
            for arguments in (make(sizes[-1] // 10).arguments, job.arguments)
        )
        yield f"{whole / tenth:.1f}x" if whole / tenth <= 13 else f"**{whole / tenth:.1f}x (miss)**"


def main(only="", rows=SIZES):
    warnings.simplefilter("ignore")
    header = [
        "door, input",
        *(f"{size:,} rows" for size in rows),
        *["time for 10x the rows"] * (rows[-1] == SIZES[-1]),
    ]
    print_table(header, (line(title, rows) for title in ROWS if re.search(only, title)))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="")
    parser.add_argument("--rows", type=int, nargs="+", default=SIZES)
    main(**vars(parser.parse_args()))
