"""How often equal groups get a `group-gap`, how often a gap's interval and gate hold, and the speed.

python -m benchmarks.fairness [--trials N] [--only rates|speed]
"""

import argparse
import time

import numpy as np
from scipy.special import expit, ndtr, ndtri, softmax

import steelyard as sy
from benchmarks.harness import duration, print_table, ratio

# Each population is a function of a generator. Its groups are equal in everything but their size.


def _groups(sizes):
    return np.repeat([f"g{at}" for at in range(len(sizes))], sizes)


def scores(sizes, share=0.3, threshold=0.5, weighted=False, **options):
    def population(rng):
        truth = rng.random(sum(sizes)) < share
        score = expit(2 * truth - 1.5 + rng.normal(size=len(truth)))
        weight = rng.lognormal(0, 0.8, len(truth)) if weighted else None
        inputs = {"truth": truth, "score": score, "threshold": threshold, "weight": weight}
        return inputs | {"fairness": _groups(sizes)} | options

    return population


def customers(rng):
    """Each customer is in one group, and has ten rows that are much alike."""
    cluster = np.arange(3000) // 10
    truth = (rng.random(300) < 0.3)[cluster]
    score = expit(2 * truth - 1.5 + rng.normal(size=300)[cluster] + 0.5 * rng.normal(size=3000))
    return {"truth": truth, "score": score, "cluster": cluster, "fairness": _groups([2000, 700, 300])}


def branches(rng):
    """Thirty branches serve both groups, and each has its own level of scores."""
    cluster, truth = rng.integers(0, 30, 3000), rng.random(3000) < 0.3
    score = expit(2 * truth - 1.5 + rng.normal(size=30)[cluster] + rng.normal(size=3000))
    return {"truth": truth, "score": score, "cluster": cluster, "fairness": _groups([2000, 1000])}


def vacancies(rng):
    """Each vacancy has one applicant of each group, and flags the better one."""
    merit = rng.normal(size=(2, 500))
    return {
        "truth": rng.random(1000) < expit(merit.ravel()),
        "pred": (merit == merit.max(axis=0)).ravel(),
        "cluster": np.tile(np.arange(500), 2),
        "fairness": _groups([500, 500]),
    }


def classes(sizes):
    def population(rng):
        proba = softmax(1.5 * rng.normal(size=(sum(sizes), 5)) + [1, 0.5, 0, -0.5, -1], axis=1)
        truth = (rng.random((len(proba), 1)) > proba.cumsum(axis=1)).sum(axis=1)
        return {"truth": truth, "pred": proba.argmax(axis=1), "fairness": _groups(sizes)}

    return population


def errors(sizes, skewed):
    def population(rng):
        pred = rng.normal(50, 10, sum(sizes))
        noise = rng.lognormal(0, 0.8, len(pred)) if skewed else rng.normal(size=len(pred))
        return {"truth": pred + noise, "pred": pred, "fairness": _groups(sizes)}

    return population


_UNEVEN, _MANY_SMALL = [3000, 1000, 300, 40, 15], [3000] + [25] * 30
POPULATIONS = {
    "two groups of 1,000": scores([1000, 1000]),
    "five groups, of 3,000 down to 15": scores(_UNEVEN),
    "the same, with uneven weights": scores(_UNEVEN, weighted=True),
    "the same, restated for 5% positives": scores(_UNEVEN, prevalence=0.05),
    "the same, also by ROC AUC, F1 and log loss": scores(_UNEVEN, metrics=["roc_auc", "f1", "log_loss"]),
    "thirty groups of 25, and 2% flagged": scores(_MANY_SMALL, 0.05, 0.75),
    "300 customers of ten rows": customers,
    "30 branches that serve both groups": branches,
    "500 vacancies with one winner each": vacancies,
    "five classes, five groups": classes(_UNEVEN),
    "five classes, thirty groups of 25": classes(_MANY_SMALL),
    "normal errors, five groups": errors(_UNEVEN, False),
    "skewed errors, five groups": errors(_UNEVEN, True),
    "skewed errors, thirty groups of 25": errors(_MANY_SMALL, True),
}


def rates(name, trials):
    """The share of samples with a `group-gap`, and the lowest coverage among the gaps and the ratio."""
    rng, raised, held = np.random.default_rng(list(POPULATIONS).index(name)), [], {}
    for _ in range(trials):
        result = sy.evaluate(**POPULATIONS[name](rng)).result
        raised.append(any(finding.code == "group-gap" for finding in result.findings))
        for gaps in result.fairness["group"].models["model"].values():
            for key, gap in gaps.items():
                if not np.isnan(gap.low):
                    held.setdefault(key, []).append(gap.low <= key.endswith("_ratio") <= gap.high)
    return np.mean(raised), min(map(np.mean, held.values()))


def gate_rates(rows, fpr, trials):
    """How often `fpr_gap<=0.05` passes, and `group-gap` is raised, where the gap is a hair over 0.05."""
    rng, group, outcomes = np.random.default_rng(rows), _groups([rows, rows]), []
    shift = np.where(group == "g0", ndtri(fpr), ndtri(fpr + 0.0501))
    for _ in range(trials):
        truth = rng.random(2 * rows) < 0.3
        pred = rng.random(2 * rows) < np.where(truth, 0.7, ndtr(shift))
        report = sy.evaluate(truth, pred=pred, fairness=group, require="fpr_gap<=0.05")
        outcomes.append([report.passed, any(finding.code == "group-gap" for finding in report.findings)])
    return np.mean(outcomes, axis=0)


def _cpu_seconds(call, repeats):
    times = []
    for _ in range(repeats):
        start = time.process_time()
        call()
        times.append(time.process_time() - start)
    return min(times)


def speed(rows=100_000):
    """Three rates in four groups, as fairlearn's bare values and as a whole report with intervals."""
    import pandas as pd
    from fairlearn.metrics import MetricFrame, false_positive_rate, selection_rate, true_positive_rate

    rng = np.random.default_rng(0)
    truth = (rng.random(rows) < 0.3).astype(int)
    pred = (2 * truth + rng.normal(size=rows) > 1.5).astype(int)
    codes = rng.integers(0, 4, rows)
    names = np.array(["north", "south", "east", "west"])[codes]
    three = {"selection_rate": selection_rate, "recall": true_positive_rate, "fpr": false_positive_rate}
    for kind, groups in {"numbers": codes, "NumPy text": names, "pandas text": pd.Series(names)}.items():

        def peer(groups=groups):
            return MetricFrame(metrics=three, y_true=truth, y_pred=pred, sensitive_features=groups).by_group

        theirs = _cpu_seconds(peer, 2)
        ours = _cpu_seconds(lambda groups=groups: sy.evaluate(truth, pred=pred, fairness=groups), 20)
        yield kind, duration(theirs), duration(ours), ratio(theirs / ours, 100)


def main(trials, only):
    if only != "speed":
        lines = ((name, *(f"{rate:.1%}" for rate in rates(name, trials))) for name in POPULATIONS)
        print_table(["equal groups", "`group-gap` raised", "lowest coverage"], lines)
        cases = [(rows, fpr) for rows in (200, 1000, 5000) for fpr in (0.01, 0.2)]
        lines = (
            (f"{rows:,}", f"{fpr:.0%}", *(f"{rate:.1%}" for rate in gate_rates(rows, fpr, trials)))
            for rows, fpr in cases
        )
        print_table(["rows a group", "reference's FPR", "gate passed", "`group-gap` raised"], lines)
    if only != "rates":
        print_table(["groups as", "fairlearn, no intervals", "steelyard", "ratio"], speed())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=400)
    parser.add_argument("--only", choices=["rates", "speed"])
    main(**vars(parser.parse_args()))
