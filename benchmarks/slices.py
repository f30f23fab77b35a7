"""How often a slice is flagged among identical ones, and how often a truly weak one is found.

python -m benchmarks.slices [--trials N]
"""

import argparse

import numpy as np
from scipy.special import expit

import steelyard as sy
from benchmarks.harness import print_table

SLICES = 50
SETTINGS = [
    ("roc_auc", 100, 0.3),
    ("roc_auc", 400, 0.05),
    ("f1", 100, 0.3),
    ("f1", 400, 0.05),
    ("rmse", 100, None),
    ("mae", 100, None),
]


def flagged(rng, key, rows, share, harm=0.0):
    """The weak slices of one sample. `harm` is the share of the signal that slice 0 loses."""
    group = np.arange(SLICES * rows) % SLICES
    signal = 1 - harm * (group == 0)
    if share is None:
        truth = rng.normal(10, 3, len(group))
        output = {"pred": truth + (rng.gamma(2, size=len(group)) - 2) / signal}
    else:
        truth = rng.random(len(group)) < share
        output = {"score": expit(2 * signal * truth - 1.5 + rng.normal(size=len(group)))}
    report = sy.evaluate(truth, **output, by=np.char.mod("%02d", group), metrics=key)
    return [name for name, part in report.result.slices["slice"].items() if part.weak]


def rates(setting, trials):
    rng = np.random.default_rng(SETTINGS.index(setting))
    false = np.mean([bool(flagged(rng, *setting)) for _ in range(trials)])
    found = np.mean(["00" in flagged(rng, *setting, harm=0.6) for _ in range(trials // 4)])
    return false, found


def main(trials=1000):
    def line(setting):
        key, rows, share = setting
        data = "skewed residuals" if share is None else f"{share:.0%} positives"
        return f"`{key}`", rows, data, *(f"{rate:.1%}" for rate in rates(setting, trials))

    header = ["main metric", "rows a slice", "data", "any flagged, all alike", "the weak one found"]
    print_table(header, map(line, SETTINGS))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=1000)
    main(parser.parse_args().trials)
