"""The log loss that `miscalibrated` promises after recalibrating, beside that on fresh rows."""

import numpy as np
from scipy.special import expit

import steelyard as sy
from benchmarks.harness import print_table


def two_classes(distort, mean=-1.0):
    def draw(rng, rows):
        log_odds = rng.normal(mean, 1.5, rows)
        return (rng.random(rows) < expit(log_odds)).astype(int), {"score": expit(distort(log_odds))}

    return draw


def many_classes(classes, sharpness):
    def draw(rng, rows):
        logits = rng.normal(0, 2, (rows, classes))
        return (logits + rng.gumbel(size=logits.shape)).argmax(axis=1), {"logits": sharpness * logits}

    return draw


POPULATIONS = {
    "too extreme and too high": (two_classes(lambda x: 3 * x + 6), 100),
    "too extreme": (two_classes(lambda x: 3 * x), 1000),
    "bent, so that no line fits": (two_classes(lambda x: x + x * x / 3 + 1), 1000),
    "2% positives, too high": (two_classes(lambda x: x + 3, -5.0), 1000),
    "5 classes, overconfident": (many_classes(5, 4), 200),
    "30 classes, underconfident": (many_classes(30, 0.4), 1000),
}


def losses(draw, rows, trials, fresh=20_000):
    """For each trial with the finding: the loss before, that promised, and that on fresh rows."""
    rng, found = np.random.default_rng(0), []
    for _ in range(trials):
        truth, output = draw(rng, rows)
        report = sy.evaluate(truth, **output, labels=range(30) if truth.max() > 4 else None)
        for details in (each.details for each in report.findings if each.code == "miscalibrated"):
            truth, output = draw(rng, fresh)
            table = report.apply(*output.values())[:, 2:].to_numpy()
            table = np.column_stack([1 - table, table]) if table.shape[1] == 1 else table
            loss = -np.log(table[np.arange(fresh), truth]).mean()
            found.append([details["log_loss"], details["recalibrated_log_loss"], loss])
    return np.array(found)


def line(name, draw, rows, trials=300):
    before, promised, fresh = losses(draw, rows, trials).T
    means = (f"{each.mean():.3f}" for each in (before, promised, fresh))
    return name, f"{rows:,}", len(before), *means, f"{(promised - fresh).std():.3f}"


if __name__ == "__main__":
    header = [
        "model",
        "rows",
        "findings",
        "log loss before",
        "promised",
        "on fresh rows",
        "spread of the miss",
    ]
    print_table(header, (line(name, *population) for name, population in POPULATIONS.items()))
