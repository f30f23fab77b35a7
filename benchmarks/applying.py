"""The CPU time of applying and exporting a report, beside the obvious scikit-learn and pandas script."""

import resource
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import joblib
import numpy as np
import pandas as pd
from scipy.special import expit, logit, softmax
from sklearn.linear_model import LogisticRegression

import steelyard as sy
from benchmarks.harness import duration, print_table, ratio, steelyard

# The peer's model is fitted beforehand, as the report's is.
SCRIPT = """
import sys, joblib, pandas as pd
from scipy.special import logit
model, rows = joblib.load(sys.argv[1]), pd.read_csv(sys.argv[2], dtype={"id": str})
rows["flagged"] = rows["p"] >= 0.3
rows["probability"] = model.predict_proba(logit(rows[["p"]].to_numpy()))[:, 1]
rows.to_csv(sys.argv[3], index=False)
"""


def cpu(call, repeats):
    """The least CPU time of a call and of the processes that it starts."""

    def now():
        return time.process_time() + sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    def once():
        start = now()
        call()
        return now() - start

    return min(once() for _ in range(repeats))


def line(job, own, peer, repeats):
    ours, theirs = cpu(own, repeats), cpu(peer, repeats)
    return job, duration(ours), duration(theirs), ratio(theirs / ours, 1)


def applied(rows, folder):
    rng = np.random.default_rng(0)
    score = expit(rng.normal(-1, 2, rows))
    truth = rng.random(rows) < score**0.7
    report = sy.evaluate(truth, score={"p": score}, threshold=0.3)
    model = LogisticRegression().fit(logit(score)[:, None], truth)

    def by_hand():
        probability = model.predict_proba(logit(score)[:, None])[:, 1]
        return pd.DataFrame({"score": score, "flagged": score >= 0.3, "probability": probability})

    yield line(f"`report.apply`, {rows:,} rows", lambda: report.apply(score), by_hand, 15)
    saved, fitted, new, out = (folder / name for name in ("report.json", "model", "new.csv", "out.csv"))
    report.save(saved)
    joblib.dump(model, fitted)
    pd.DataFrame({"id": [f"{row:08}" for row in range(rows)], "p": score}).to_csv(new, index=False)
    yield line(
        f"`steelyard apply`, {rows:,} rows",
        lambda: subprocess.run(steelyard("apply", saved, new, "-o", out), check=True, capture_output=True),
        lambda: subprocess.run([sys.executable, "-c", SCRIPT, fitted, new, out], check=True),
        2,
    )


def tempered(shape, _):
    rng = np.random.default_rng(0)
    logits = rng.normal(0, 4, shape)
    truth = (logits / 2 + rng.gumbel(size=shape)).argmax(axis=1)
    report = sy.evaluate(truth, logits=logits, labels=list(range(shape[1])), interval="none")

    def by_hand():
        proba = softmax(logits / 2, axis=1)
        return pd.DataFrame(proba).assign(predicted=proba.argmax(axis=1), probability=proba.max(axis=1))

    job = f"`report.apply`, {shape[0]:,} rows of {shape[1]:,} classes"
    yield line(job, lambda: report.apply(logits), by_hand, 7)


def exported(slices, folder):
    """The peer writes only the table of every value, which is the workbook's last sheet."""
    rng = np.random.default_rng(0)
    score = rng.random(100 * slices)
    by = [f"store {row % slices}" for row in range(len(score))]
    report, out = sy.evaluate(rng.random(len(score)) < score, score=score, by=by), folder / "report.xlsx"
    table = report.table().to_pandas()
    yield line(
        f"xlsx, {slices:,} slices", lambda: report.save(out), lambda: table.to_excel(out, index=False), 3
    )


if __name__ == "__main__":
    with TemporaryDirectory() as name:
        jobs = [(applied, 1000), (applied, 1_000_000), (tempered, (300_000, 10)), (tempered, (5000, 1000))]
        jobs += [(exported, 3), (exported, 1000)]
        lines = (each for job, size in jobs for each in job(size, Path(name)))
        print_table(["job", "steelyard", "script", "ratio"], lines)
