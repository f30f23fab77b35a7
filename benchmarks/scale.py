"""Past memory: a large Parquet file under `--memory 1GB`, and Spark beside its own evaluator.

python -m benchmarks.scale [files | spark | pair | pair-files | pair-spark] [--rows N]

`pair` measures two models with their paired tests, in a file and then on Spark.
"""

import argparse
import json
import os
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

import steelyard as sy
from benchmarks.harness import duration, print_table, ratio, run_process, steelyard

GROUP_ROWS = 1_000_000
# A prime above any row count here, so that multiplying by it permutes the rows' ranks.
STRIDE = 2_147_483_647


def write_rows(path, rows, start=0, stop=None, rival=False):
    """Row i has rank i·STRIDE mod rows, so all scores differ. Returns the positives' count and rank sum.

    With `rival`, a second model has the same scores with some noise.
    """
    rng, positives, rank_sum = np.random.default_rng(start), 0, 0
    schema = pa.schema({"y": pa.int32(), "score": pa.float64()} | ({"rival": pa.float64()} if rival else {}))
    with pq.ParquetWriter(path, schema, use_dictionary=["y"]) as writer:
        for first in range(start, stop or rows, GROUP_ROWS):
            ranks = np.arange(first, min(first + GROUP_ROWS, stop or rows)) * STRIDE % rows
            score = ((ranks + 0.5) / rows) ** 4
            truth = rng.random(len(ranks)) < score
            positives, rank_sum = positives + int(truth.sum()), rank_sum + int(ranks[truth].sum())
            rivals = [score ** np.exp(0.1 * rng.normal(size=len(score)))] if rival else []
            writer.write_table(pa.table([truth.astype(np.int32), score, *rivals], schema=schema))
    return np.array([positives, rank_sum], object)


def exact_auc(rows, positives, rank_sum):
    """Mann and Whitney's, in whole numbers."""
    return (rank_sum - positives * (positives - 1) // 2) / (positives * (rows - positives))


def file_run(folder, rows, memory, repeats):
    data, output = Path(folder, "rows.parquet"), Path(folder, "report.json")
    auc = exact_auc(rows, *write_rows(data, rows))
    command = steelyard("report", data, "--truth", "y", "--score", "score", "--memory", memory, "-o", output)
    process = run_process(command, repeats)
    return process, abs(
        json.loads(output.read_text())["models"]["score"]["metrics"]["roc_auc"]["value"] - auc
    )


def files(rows=200_000_000, memory="1GB"):
    with TemporaryDirectory() as folder:
        # The small run is repeated, so that no compiling counts in it.
        runs = {
            size: file_run(folder, size, memory, repeats) for size, repeats in ((rows // 10, 2), (rows, 1))
        }
    print(f"Parquet with all-distinct scores, --memory {memory}\n")
    print_table(
        ["rows", "time", "peak memory", "AUC's error"],
        (
            [f"{size:,}", duration(run.seconds), f"{run.peak_mb:,.0f} MB", f"{off:.0e}"]
            for size, (run, off) in runs.items()
        ),
    )
    (small, _), (large, off) = runs.values()
    growth = large.seconds / small.seconds
    met = growth <= 12 and large.peak_mb < 1500 and off < 1e-12
    print(f"Time grows {growth:.1f}x. Target (exact, 1,500 MB, 12x): {'met' if met else 'MISSED'}\n")


def pair_files(rows=200_000_000, memory="1GB"):
    with TemporaryDirectory() as folder:
        data, output = Path(folder, "rows.parquet"), Path(folder, "report.json")

        def run(scores, memory):
            flags = (
                "--truth",
                "y",
                *(f"--score={name}" for name in scores),
                "--memory",
                memory,
                "-o",
                output,
            )
            return run_process(steelyard("report", data, *flags))

        write_rows(data, GROUP_ROWS, rival=True)
        run(["score", "rival"], "10MB")  # No compiling counts in the runs that follow.
        write_rows(data, rows, rival=True)
        one, two = run(["score"], memory), run(["score", "rival"], memory)
        tests = json.loads(output.read_text())["comparisons"]
    print(f"Parquet with {rows:,} rows of all-distinct scores, --memory {memory}\n")
    runs = {"one model": one, f"two models, {len(tests)} paired tests": two}
    print_table(
        ["", "time", "peak memory"],
        ([name, duration(run.seconds), f"{run.peak_mb:,.0f} MB"] for name, run in runs.items()),
    )
    times = two.seconds / one.seconds
    met = tests and times <= 3 and two.peak_mb < 1500
    print(f"Two take {times:.2f}x one. Target (1,500 MB, 3x): {'met' if met else 'MISSED'}\n")


@contextmanager
def spark_frame(rows, rival=False):
    """A frame of two partitions, and the exact AUC of its score."""
    from pyspark.sql import SparkSession

    os.environ |= {"PYSPARK_PYTHON": sys.executable, "SPARK_LOCAL_IP": "127.0.0.1"}
    settings = {
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.driver.memory": "4g",
    }

    builder = SparkSession.builder.master("local[2]").config(map=settings)
    with TemporaryDirectory() as folder, builder.getOrCreate() as session:
        halves = ((0, rows // 2), (rows // 2, rows))
        sums = sum(write_rows(Path(folder, f"{span[0]}.parquet"), rows, *span, rival) for span in halves)
        yield session.read.parquet(folder), exact_auc(rows, *sums)


def evaluated(frame, column="score", **bins):
    from pyspark.ml.evaluation import BinaryClassificationEvaluator

    return BinaryClassificationEvaluator(rawPredictionCol=column, labelCol="y", **bins).evaluate(frame)


def spark(rows=10_000_000):
    calls = {
        "steelyard, the whole report": lambda frame: (
            sy.evaluate("y", score="score", data=frame)["roc_auc"].value
        ),
        "evaluator, default bins": evaluated,
        "evaluator, numBins=0": lambda frame: evaluated(frame, numBins=0),
    }
    race(calls, rows)


def pair_spark(rows=10_000_000):
    def report(frame):
        result = sy.evaluate("y", score=["score", "rival"], data=frame).result
        assert result.comparisons
        return result.models["score"].metrics["roc_auc"].value

    def both(frame):
        evaluated(frame, "rival", numBins=0)
        return evaluated(frame, numBins=0)

    race(
        {"steelyard, two models with paired tests": report, "evaluator on both, numBins=0": both}, rows, True
    )


def race(calls, rows, rival=False):
    with spark_frame(rows, rival) as (frame, auc):
        for call in calls.values():  # Warms the JVM and the Python workers for all alike.
            call(frame.sample(0.01, seed=0))
        print(f"Spark local[2], {rows:,} all-distinct scores\n")
        print_table(["", "time", "against steelyard", "AUC's error"], spark_rows(calls, frame, auc))


def spark_rows(calls, frame, auc):
    ours = None
    for name, call in calls.items():
        start = time.perf_counter()
        value = call(frame)
        seconds = time.perf_counter() - start
        ours = ours or seconds
        yield (
            name,
            duration(seconds),
            ratio(seconds / ours, 5 if "numBins" in name else 0),
            f"{abs(value - auc):.0e}",
        )


PARTS = {
    "files": [files],
    "spark": [spark],
    "pair": [pair_files, pair_spark],
    "pair-files": [pair_files],
    "pair-spark": [pair_spark],
}


def main(parts=("files", "spark", "pair"), rows=None):
    for measure in (measure for part in parts for measure in PARTS[part]):
        measure(*[rows] if rows else [])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", choices=PARTS)
    parser.add_argument("--rows", type=int)
    arguments = parser.parse_args()
    main(*[[arguments.part]] if arguments.part else [], rows=arguments.rows)
