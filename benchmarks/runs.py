"""How often equal configurations, and equal learners under repeated cross-validation, are said to differ."""

import sys

import numpy as np
from scipy.special import ndtr
from sklearn.model_selection import RepeatedKFold, ShuffleSplit

import steelyard as sy
from benchmarks.harness import print_table

# The rows, each configuration's runs, and the standard deviation of a run's skill.
RUNS = [(300, (5, 5), 0.3), (300, (2, 2), 0.3), (300, (1, 4), 0.3), (300, (3, 3), 0.0)]
SPLITTERS = {
    "5 folds, 4 repeats": lambda seed: RepeatedKFold(n_splits=5, n_repeats=4, random_state=seed),
    "15 shuffled splits": lambda seed: ShuffleSplit(15, test_size=0.2, random_state=seed),
}


def trial_of_runs(rng, rows, counts, spread, lead=0.0):
    """Whether the AUCs differ, and whether the first interval holds the configuration's mean AUC."""
    truth, configs = rng.integers(2, size=rows), np.repeat([0, 1], counts)
    skills = 1 + lead * configs + spread * rng.normal(size=len(configs))
    # A row's noise is partly its own, partly a configuration's on that row, and partly a run's.
    noise = 0.8 * rng.normal(size=rows) + 0.36 * rng.normal(size=(2, rows))[configs]
    scores = skills[:, None] * truth + noise + 0.48 * rng.normal(size=noise.shape)
    runs, ids = np.indices(scores.shape).reshape(2, -1)
    report = sy.evaluate(
        truth[ids], score=scores.ravel(), model=configs[runs], run=runs, on=ids, metrics="auc", replicates=20
    )
    auc = report["1", "roc_auc"]
    return report.result.comparisons[0].p < 0.05, auc.low < ndtr(
        (1 + lead) / np.sqrt(2 + spread**2)
    ) < auc.high


class Nearest:
    """The mean of the three nearest training rows in one column, which is an unstable learner."""

    def __init__(self, column):
        self.column = column

    def fit(self, features, truth):
        self.known, self.truth = features[:, self.column], truth
        return self

    def predict(self, features):
        distances = abs(features[:, [self.column]] - self.known)
        return self.truth[np.argpartition(distances, 3)[:, :3]].mean(axis=1)


def trial_of_learners(rng, splitter):
    """Whether the RMSEs of two learners differ, where each reads one of two equally useful columns."""
    features = rng.normal(size=(100, 2))
    truth = features.sum(axis=1) + rng.normal(size=100)
    models, cv = {"first": Nearest(0), "second": Nearest(1)}, splitter(rng.integers(2**31))
    report = sy.evaluate_model(models, features, truth, cv=cv, metrics="rmse", replicates=20)
    return report.result.comparisons[0].p < 0.05


if __name__ == "__main__":
    trials, rng, lines = int(sys.argv[1]) if sys.argv[1:] else 200, np.random.default_rng(1), []
    for rows, counts, spread in RUNS:
        differ, covered = np.mean([trial_of_runs(rng, rows, counts, spread) for _ in range(trials)], axis=0)
        lines.append(
            [f"{counts[0]} and {counts[1]} runs, spread {spread}", f"{differ:.1%}", f"{covered:.1%}"]
        )
    found = np.mean([trial_of_runs(rng, 300, (5, 5), 0.1, 0.4)[0] for _ in range(trials)])
    lines.append(["5 and 5 runs, spread 0.1, one better by 0.4", f"{found:.1%}", ""])
    for name, splitter in SPLITTERS.items():
        lines.append([name, f"{np.mean([trial_of_learners(rng, splitter) for _ in range(trials)]):.1%}", ""])
    print_table(["setting", "said to differ", "interval covers"], lines)
