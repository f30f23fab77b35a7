"""How often `explore=` names a spot under a true model, and how often it puts a planted pocket first."""

import sys

import numpy as np
from scipy.special import expit, ndtr, softmax

import steelyard as sy
from benchmarks.harness import print_table

TASKS = ["score", "rare", "labels", "proba", "regression", "heavy tails", "two models"]
SAMPLES = ["plain", "weights", "clusters"]
CHANNELS = np.array(["branch", "broker", "online", "phone", "partner"])


def features(rng, rows, columns=20):
    """Mostly normal numbers, with an income, a count, a channel, and a column with missing values."""
    table = {f"x{at}": rng.normal(size=rows) for at in range(columns - 3)}
    table["x2"][rng.random(rows) < 0.1] = np.nan
    table["income"] = np.exp(rng.normal(10.4, 0.45, rows)).round()
    table["loans"] = rng.poisson(1.5, rows)
    table["channel"] = CHANNELS[rng.integers(5, size=rows)]
    return table


def pocket_of(table):
    """About 3% of the rows."""
    return (table["channel"] == "broker") & (table["income"] > 52_000)


def case(rng, task, sample="plain", rows=5000, columns=20, planted=False):
    """The arguments of `evaluate` for a true model, whose outputs are shuffled in the pocket if `planted`.

    Two columns make some rows much harder than others. Clusters of 20 rows share two other columns, and an
    effect that the model does not know.
    """
    table, shared, given = features(rng, rows, columns), np.zeros(rows), {}
    if sample == "weights":
        given["weight"] = rng.lognormal(0, 0.8, rows) * (1 + (table["x3"] > 0))
    if sample == "clusters":
        cluster = given["cluster"] = np.arange(rows) // 20
        table["x3"], table["x4"], shared = rng.normal(size=(3, rows // 20 + 1))[:, cluster]
    noise = 0.7 * shared + np.sqrt(1 - 0.49 * (sample == "clusters")) * rng.normal(size=rows)
    signal = 1.2 * table["x0"] + 0.8 * table["x1"]
    if task in ("regression", "heavy tails"):
        option, output = "pred", 100 * np.exp(signal / 3)
        noise = noise / np.sqrt(rng.chisquare(3, rows) / 3) if task == "heavy tails" else noise
        truth = output * (1 + 0.15 * noise)
    elif task == "proba":
        option, output = (
            "proba",
            softmax(np.column_stack([signal, table["x1"], -signal, 0 * signal - 1]), axis=1),
        )
        truth = (output.cumsum(axis=1)[:, :-1] < ndtr(noise)[:, None]).sum(axis=1)
    elif task == "labels":  # A label says nothing of how hard a row is, so here all of a label are alike.
        option, output = "pred", (signal > 0.5).astype(int)
        truth = (ndtr(noise) < np.where(output, 0.75, 0.1)).astype(int)
    else:
        option, output = "score", expit(signal - (4.5 if task == "rare" else 1.5))
        truth = (ndtr(noise) < output).astype(int)
    outputs = {"a": output.copy()}
    if task == "two models":  # Each sees the signal through its own noise, so neither is better anywhere.
        outputs = {name: expit(signal - 1.5 + 0.3 * rng.normal(size=rows)) for name in "ab"}
    for each in outputs.values() if planted else ():
        each[pocket_of(table)] = rng.permutation(each[pocket_of(table)])
    return dict(truth=truth, explore=table, **{option: outputs}, **given)


def any_spot(rng, trials, *kind, **sizes):
    return np.mean([bool(sy.evaluate(**case(rng, *kind, **sizes)).result.weak_spots) for _ in range(trials)])


def pocket_first(rng, trials, *kind, rows=20_000):
    """The share of trials whose first spot is on the pocket's two columns, and of those with no other."""
    found = []
    for _ in range(trials):
        spots = sy.evaluate(**case(rng, *kind, rows=rows, planted=True)).result.weak_spots
        first = bool(spots) and {each.column for each in spots[0].where} == {"channel", "income"}
        found.append((first, first and len(spots) == 1))
    return np.mean(found, axis=0)


def false_spots(trials=100):
    rng = np.random.default_rng(2027)
    print(f"Any spot under a true model: 5,000 rows, 20 columns, {trials} trials\n")
    rows = ([task, *(f"{any_spot(rng, trials, task, each):.1%}" for each in SAMPLES)] for task in TASKS)
    print_table(["outputs", *SAMPLES], rows)


def pockets(trials=30):
    rng = np.random.default_rng(2028)
    print(f"A 3% pocket comes first (and alone): 20,000 rows, 20 columns, {trials} trials\n")
    rows = (
        [task, *("{:.0%} ({:.0%})".format(*pocket_first(rng, trials, task, each)) for each in SAMPLES)]
        for task in TASKS
    )
    print_table(["outputs", *SAMPLES], rows)


if __name__ == "__main__":
    for part in sys.argv[1:] or ["false", "pockets"]:
        {"false": false_spots, "pockets": pockets}[part]()
