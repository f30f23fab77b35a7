"""How often the rules against a champion decide wrongly. The aim is at most 6%.

A margin rule is tried where the challenger is worse by a hair more than the margin, so every pass is wrong.
`no_drop` is tried on equal models, so every failure is wrong. Each table can be run alone, as
in `python -m benchmarks.champion margin paired`.
"""

import sys
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit, ndtr

import steelyard as sy
from benchmarks.gate import MOST, QUANTILES, design, normals
from benchmarks.harness import print_table

TRIALS = 1000
POSITIVES, GAP, CUT = 0.3, 1.7, 1.1
LOSSES = ("brier", "mae", "rmse")


@dataclass(frozen=True)
class Rivals:
    """A champion and its challengers, whose noise correlates at `alike`.

    With `saved`, the champion was judged on that many rows of its own, in a report at `saved_level`.
    A challenger's signal is weaker by `worse`, or its errors larger by that share.
    """

    rows: int
    alike: float = 0.9
    sampling: str = ""
    saved: int | None = None
    saved_level: float = 0.95
    challengers: int = 1
    worse: float = 0.0
    keys = ("roc_auc", "recall", "accuracy", "f1", "brier")
    # `no_drop` needs a report for each metric, so it is tried on fewer.
    keys_alone = ("roc_auc", "f1")

    def truths(self, worse):
        gap = GAP - worse
        recall, fpr = ndtr(gap - CUT), ndtr(-CUT)
        tp, fp = POSITIVES * recall, (1 - POSITIVES) * fpr
        low, high = (expit(QUANTILES + shift - CUT) for shift in (0, gap))
        return {
            "roc_auc": ndtr(gap / 2**0.5),
            "recall": recall,
            "accuracy": tp + 1 - POSITIVES - fp,
            "f1": 2 * tp / (POSITIVES + tp + fp),
            "brier": POSITIVES * np.mean((1 - high) ** 2) + (1 - POSITIVES) * np.mean(low**2),
        }

    def noises(self, rng, rows, cluster):
        shared = normals(rng, rows, cluster)
        for name in ["old", *(f"new{at}" for at in range(self.challengers))]:
            noise = self.alike**0.5 * shared + (1 - self.alike) ** 0.5 * normals(rng, rows, cluster)
            yield name, noise, 0 if name == "old" else self.worse

    def sample(self, rng, rows):
        columns = design(rng, rows, self.sampling)
        truth = ndtr(normals(rng, rows, columns["cluster"])) < POSITIVES
        noises = self.noises(rng, rows, columns["cluster"])
        scores = {name: expit(noise + (GAP - worse) * truth - CUT) for name, noise, worse in noises}
        return "score", scores, {"truth": truth, **columns}

    def trials(self, count, seed, keys, report=None):
        """Each trial's arguments of `evaluate`, without the rules. A `report` is the champion of all."""
        for trial in range(count):
            rng = np.random.default_rng([seed, trial])
            kind, outputs, columns = self.sample(rng, self.rows)
            champion = "old" if report is None else report
            if self.saved:
                del outputs["old"]
            if self.saved and report is None:
                _, earlier, own = self.sample(rng, self.saved)
                champion = sy.evaluate(**own, **{kind: earlier["old"]}, metrics=keys, level=self.saved_level)
            yield {kind: outputs, "champion": champion, **columns}

    def margins(self):
        """The rules whose margin is the true fall, less a hair."""
        before, after = self.truths(0), self.truths(self.worse)
        gaps = {key: abs(after[key] - before[key]) - 1e-9 for key in self.keys}
        return {
            key: f"{key}{'<=champion+' if key in LOSSES else '>=champion-'}{gap:.12f}"
            for key, gap in gaps.items()
        }


@dataclass(frozen=True)
class Regressors(Rivals):
    """Errors are normal or, with "skewed", log-normal with σ = 0.7."""

    keys = keys_alone = ("mae", "rmse")

    def errors(self, noise):
        return np.exp(0.7 * noise) if "skewed" in self.sampling else noise

    def truths(self, worse):
        errors = (1 + worse) * self.errors(QUANTILES)
        return {"mae": abs(errors).mean(), "rmse": np.mean(errors**2) ** 0.5}

    def sample(self, rng, rows):
        columns, truth = design(rng, rows, self.sampling), rng.normal(scale=3, size=rows)
        noises = self.noises(rng, rows, columns["cluster"])
        preds = {name: truth + (1 + worse) * self.errors(noise) for name, noise, worse in noises}
        return "pred", preds, {"truth": truth, **columns}


POPULATIONS = {
    "paired": {
        "60 rows": Rivals(60),
        "300 rows, nearly alike": Rivals(300, alike=0.99),
        "3,000 rows": Rivals(3000),
        "300 rows, weights": Rivals(300, sampling="weights"),
        "30 clusters of 20": Rivals(600, sampling="clusters"),
    },
    "saved": {
        "60 rows against 60": Rivals(60, saved=60),
        "2,000 against 100 at `level=0.8`": Rivals(2000, saved=100, saved_level=0.8),
        "100 against 2,000": Rivals(100, saved=2000),
    },
    "regression": {
        "30 rows, skewed": Regressors(30, sampling="skewed"),
        "1,000 rows, skewed": Regressors(1000, sampling="skewed"),
        "30 against 1,000 saved, skewed": Regressors(30, sampling="skewed", saved=1000),
        "1,000 against 30 saved, skewed": Regressors(1000, sampling="skewed", saved=30),
    },
}
SEVERAL = {
    "three rules, three challengers": (Rivals(300, challengers=3), ["roc_auc", "recall", "f1"]),
    "three rules, three challengers, saved": (
        Rivals(300, saved=300, challengers=3),
        ["roc_auc", "recall", "f1"],
    ),
}
TOO_FEW_ROWS = {
    **{f"`{key}`, paired": (Rivals(400), key) for key in ("roc_auc", "recall", "f1")},
    "`mae`, paired": (Regressors(400), "mae"),
    **{f"`{key}`, against 8,000 saved": (Rivals(400, saved=8000), key) for key in ("roc_auc", "recall")},
}


def wrong_passes(rivals, trials, seed=0):
    rivals = replace(rivals, worse=0.1)
    rules, keys = list(rivals.margins().values()), list(rivals.keys)
    reports = (
        sy.evaluate(**given, metrics=keys, require=rules) for given in rivals.trials(trials, seed, keys)
    )
    return dict(
        zip(keys, np.mean([[c.passed for c in r.result.checks] for r in reports], axis=0), strict=True)
    )


def wrong_failures(rivals, trials, seed=0, together=None):
    """For each metric, how often `no_drop` fails as the gate's only rule. Or that of the rules `together`."""
    gates = {"gate": together} if together else {key: [key] for key in rivals.keys_alone}
    failed = [
        [
            not sy.evaluate(**given, metrics=keys, require=[f"no_drop({key})" for key in keys]).passed
            for keys in gates.values()
        ]
        for given in rivals.trials(trials, seed, list(rivals.keys))
    ]
    return dict(zip(gates, np.mean(failed, axis=0), strict=True))


def passes_at_rows_needed(rivals, key, trials, seed=0):
    """The rows that a failed check asks for, and how often so many pass where its value is the true one."""
    rivals = replace(rivals, worse=0.1)
    before, after = rivals.truths(0)[key], rivals.truths(rivals.worse)[key]
    # The target lies one standard error short of the truth, so that a typical sample fails.
    (given,) = rivals.trials(1, seed, [key])
    (change,) = sy.evaluate(**given, metrics=key).result.champion.changes
    slack, sign = (change.high - change.low) / 4, -1 if key in LOSSES else 1

    def rule(value):
        return f"{key}{'>=' if sign > 0 else '<='}champion{value - sign * slack:+.12f}"

    (check,) = sy.evaluate(**given, metrics=key, require=rule(change.difference)).result.checks
    # A saved champion stays as it is, and only the challenger gets more rows.
    saved = given["champion"] if rivals.saved else None
    before = change.champion if rivals.saved else before
    larger = replace(rivals, rows=check.rows_needed).trials(trials, seed + 1, [key], saved)
    passed = [sy.evaluate(**given, metrics=key, require=rule(after - before)).passed for given in larger]
    return check.rows_needed, np.mean(passed)


def _cell(rate):
    return f"{rate:.1%}" if rate <= MOST else f"**{rate:.1%}**"


def main(names=()):
    tables = {"margin": wrong_passes, "no_drop": wrong_failures}
    kinds = [name for name in names if name in POPULATIONS] or POPULATIONS
    wanted = [name for name in names if name not in POPULATIONS] or [*tables, "several", "rows"]
    for table in (name for name in tables if name in wanted):
        for kind in kinds:
            rates = {label: tables[table](each, TRIALS) for label, each in POPULATIONS[kind].items()}
            header = [f"{table}, {kind}", *(f"`{key}`" for key in next(iter(rates.values())))]
            print_table(header, ([label, *map(_cell, row.values())] for label, row in rates.items()))
    if "several" in wanted:
        rates = {
            label: wrong_failures(each, TRIALS, together=keys) for label, (each, keys) in SEVERAL.items()
        }
        print_table(
            ["`no_drop`", "gate fails"], ([label, _cell(rate["gate"])] for label, rate in rates.items())
        )
    if "rows" in wanted:
        found = ((label, *passes_at_rows_needed(*case, TRIALS)) for label, case in TOO_FEW_ROWS.items())
        rows = ([label, f"{needed:,}", f"{rate:.0%}"] for label, needed, rate in found)
        print_table(["failed on 400 rows", "rows asked for", "passes with them"], rows)


if __name__ == "__main__":
    main(sys.argv[1:])
