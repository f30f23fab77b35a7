"""What each option adds to a report of two models: in Python, for the page, and as a command.

python -m benchmarks.features [--rows N ...] [--only PATTERN]
"""

import argparse
import re
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl
from scipy.special import expit

import steelyard as sy
from benchmarks.harness import duration, print_table, race, run_process, steelyard

CLASSES, LABELS = 12, 8
PAIR = dict(truth="churned", score=["old", "new"])


def customers(rows, seed=2027):
    """Columns for every task. The scores have four decimals, so many tie, and the amounts are skewed."""
    rng = np.random.default_rng(seed)

    def blurred(values, noise):
        return values + noise * rng.normal(size=values.shape)

    risk = blurred(np.full(rows, -2.5), 1.6)
    amount = rng.lognormal(5, 1.1, rows).round(2)
    kind, tags = rng.integers(0, CLASSES, rows), rng.random((LABELS, rows)) < 0.2
    forecast = np.exp(blurred(np.log(amount), 0.3))
    return pl.DataFrame(
        {
            "churned": (rng.random(rows) < expit(risk)).astype(int),
            "old": expit(blurred(risk, 0.9)).round(4),
            "new": expit(blurred(risk, 0.7)).round(4),
            "old_points": (600 - 30 * blurred(risk, 0.9)).round(),
            "new_points": (600 - 30 * blurred(risk, 0.7)).round(),
            "amount": amount,
            "region": rng.choice([f"region {number}" for number in range(31)], rows),
            "sex": rng.choice(["female", "male"], rows),
            "age": rng.integers(18, 90, rows),
            "date": np.datetime64("2025-01-01") + rng.integers(0, 730, rows),
            "household": rng.integers(0, rows // 3, rows),
            "fold": rng.integers(0, 5, rows),
            "kind": kind,
            **{f"logit{code}": blurred(2.5 * (kind == code), 1).round(4) for code in range(CLASSES)},
            **{f"tag{code}": tags[code].astype(int) for code in range(LABELS)},
            **{f"p{code}": expit(blurred(3.0 * tags[code] - 2, 1)).round(4) for code in range(LABELS)},
            **{f"q{level}": (forecast * factor).round(2) for level, factor in ((1, 0.68), (5, 1), (9, 1.47))},
        }
    )


def cases(saved):
    """Each case's arguments of `evaluate`, and any flags that are not spelt as those are."""
    logits = [f"logit{code}" for code in range(CLASSES)]
    tags, probabilities = ([f"{name}{code}" for code in range(LABELS)] for name in ("tag", "p"))
    gate = ["roc_auc>=champion-0.5", "no_drop(average_precision)"]
    options = {
        "no option": {},
        "named metrics": dict(metrics=["partial_auc_0.1", "recall_at_specificity_0.9", "f2"]),
        "crossed slices": dict(by="region*sex"),
        "periods": dict(time="date"),
        "weak spots": dict(explore="region,sex,age,amount"),
        "fairness": dict(fairness="sex"),
        "clusters": dict(cluster="household"),
        "folds": dict(fold="fold"),
        "a champion": dict(champion="old", require=gate),
        "a saved champion": dict(champion=f"{saved}:old", require=gate),
        "a rule in each slice": dict(champion="old", by="sex", require="roc_auc>=champion-0.5 in each sex"),
        "fixed costs": dict(cost_fp=20, cost_fn=250),
        "a column of costs": dict(cost_fp=20, cost_fn="amount"),
        "scorecard points": dict(score=["old_points", "new_points"], lower_is_positive=True),
    }
    found = {name: (PAIR | given, flags_of(PAIR | given)) for name, given in options.items()}
    found["weak spots"][0]["explore"] = options["weak spots"]["explore"].split(",")
    return found | {
        f"logits of {CLASSES} classes": (
            dict(truth="kind", logits=logits, labels=list(range(CLASSES))),
            ["--truth=kind", f"--logits={','.join(logits)}"],
        ),
        f"{LABELS} labels a row": (
            dict(truth=tags, score=probabilities, task="multilabel"),
            [f"--truth={','.join(tags)}", f"--score={','.join(probabilities)}", "--task=multilabel"],
        ),
        "three quantiles": (
            dict(truth="amount", quantiles={0.1: "q1", 0.5: "q5", 0.9: "q9"}),
            ["--truth=amount", "--quantiles=0.1=q1,0.5=q5,0.9=q9"],
        ),
    }


def flags_of(options):
    flags = []
    for option, given in options.items():
        flag = f"--{option.replace('_', '-')}"
        values = given if isinstance(given, list) else [given]
        flags += [flag if value is True else f"{flag}={value}" for value in values]
    return flags


def timings(frame, folder, only):
    data, saved, page = (Path(folder, name) for name in ("rows.parquet", "saved.json", "page.html"))
    frame.write_parquet(data)
    sy.evaluate(data=frame, **PAIR).save(saved)
    for name, (options, flags) in cases(saved).items():
        if not re.search(only, name):
            continue
        report = sy.evaluate(data=frame, **options)
        calls = {
            "evaluate": lambda options=options: sy.evaluate(data=frame, **options),
            "page": report.to_html,
        }
        best = race(calls, turns=2)
        command = run_process(steelyard("report", data, *flags, "-o", page), repeats=2)
        times = map(duration, (best["evaluate"], best["page"], command.seconds))
        yield name, *times, f"{command.peak_mb:,.0f} MB", f"{page.stat().st_size / 1e3:.0f} KB"


def main(sizes, only):
    for rows in sizes:
        print(f"{rows:,} rows\n")
        with TemporaryDirectory() as folder:
            header = ["with", "`evaluate`", "its page", "the command, with the page", "its peak", "page size"]
            print_table(header, timings(customers(rows), folder, only))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs="+", default=[3_000, 2_000_000])
    parser.add_argument("--only", default="")
    arguments = parser.parse_args()
    main(arguments.rows, arguments.only)
