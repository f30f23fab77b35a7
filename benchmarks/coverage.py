"""How often each default 95% interval holds the true value: `python -m benchmarks.coverage [TABLE]...`."""

import math
import sys
import zlib
from typing import Any, NamedTuple

import numpy as np
from scipy import stats

import steelyard as sy
from benchmarks.harness import print_table
from benchmarks.populations import (
    Binary,
    Labels,
    LongTail,
    MostlyZero,
    Probabilities,
    Regression,
    Thinned,
    UnevenClusters,
    Weighted,
)

TARGET, MIDDLE_TARGET, LOWER_TARGET, WIDEST = 0.92, 0.90, 0.88, 1.10
MARKS = {TARGET: "", MIDDLE_TARGET: "‡", LOWER_TARGET: "†"}
TRIALS = {"balanced": 4000, "rare": 4000, "many-classes": 500, "probabilities": 500, "widths": 500}
TRIALS |= {"long-tails": 500, "uneven-clusters": 1000}
HEAVY_TAILED = ("mse", "r2")
RANKING = ("roc_auc", "average_precision", "ks")


class Setting(NamedTuple):
    name: str
    population: Any
    rows: int
    lenient: tuple[str, ...] = ()
    usual_target: float = TARGET

    def target(self, key):
        return LOWER_TARGET if key in self.lenient else self.usual_target

    def samples(self, trials):
        rng = np.random.default_rng(zlib.crc32(f"{self.name} {self.rows}".encode()))
        return (self.population.sample(rng, self.rows) for _ in range(trials))


def _residuals(shape, r2, rows, predictions="normal"):
    name = f"{shape} residuals, R² {r2}" + ("" if predictions == "normal" else f", {predictions} predictions")
    heavy = rows < 1000 and {shape, predictions} & {"lognormal", "t(5)"}
    return Setting(name, Regression(shape, r2, predictions), rows, HEAVY_TAILED if heavy else ())


TABLES = {
    "balanced": [
        *(Setting(f"AUC {auc}", Binary(auc), rows) for auc in (0.5, 0.75, 0.9, 0.98) for rows in (100, 1000)),
        *(Setting("accuracy 0.98", Binary(0.99816), rows) for rows in (100, 1000)),
        Setting("AUC 0.98, half the spread", Binary(0.98, spread=0.5), 600),
        Setting("AUC 0.95, a tenth hard", Binary(0.999, hard=0.1), 100, RANKING),
    ],
    "rare": [
        *(Setting(f"2%, AUC {auc}", Binary(auc, 0.02), 1000) for auc in (0.75, 0.9, 0.98)),
        *(Setting(f"2%, AUC {auc}, twice the spread", Binary(auc, 0.02, 2), 1000) for auc in (0.9, 0.98)),
        Setting("2%, AUC 0.93, a tenth hard", Binary(0.98, 0.02, hard=0.1), 1000, RANKING),
        Setting("2%, AUC 0.95, a tenth hard", Binary(0.999, 0.02, hard=0.1), 1000, RANKING),
        Setting("10%, AUC 0.95, a tenth hard", Binary(0.999, 0.1, hard=0.1), 1000, RANKING),
        Setting("10%, AUC 0.9", Binary(0.9, 0.1), 100),
    ],
    "weighted": [
        *(
            Setting(f"lognormal, AUC {auc}", Weighted(Binary(auc)), rows)
            for auc in (0.8, 0.98)
            for rows in (100, 1000)
        ),
        Setting("lognormal, 5%, AUC 0.95", Weighted(Binary(0.95, 0.05)), 1000),
        *(Setting("thinned, 5%, AUC 0.95", Thinned(Binary(0.95, 0.05)), rows) for rows in (200, 1000)),
    ],
    "classes": [
        *(
            Setting(f"{classes} classes, accuracy {accuracy}", Labels(classes, accuracy), rows)
            for classes, rows in ((3, 100), (3, 1000), (10, 100), (10, 1000))
            for accuracy in (0.6, 0.98)
        ),
        Setting("10 classes in look-alike pairs, accuracy 0.8", Labels(10, 0.8, paired=True), 1000),
        Setting("3 classes, lognormal weights, accuracy 0.8", Weighted(Labels(3, 0.8)), 300),
    ],
    "many-classes": [
        Setting(f"{classes} classes, accuracy {accuracy}", Labels(classes, accuracy), rows)
        for classes, accuracy, rows in (
            (100, 0.6, 1000),
            (100, 0.98, 1000),
            (100, 0.8, 10_000),
            (300, 0.8, 6000),
        )
    ],
    "probabilities": [
        *(
            Setting(f"{classes} classes, lead {lead}", Probabilities(classes, lead), rows)
            for classes, rows in ((3, 100), (3, 1000), (10, 100), (10, 1000))
            for lead in (1, 3)
        ),
        Setting("3 classes, lognormal weights, lead 2", Weighted(Probabilities(3, 2)), 300),
        Setting("100 classes, lead 3", Probabilities(100, 3), 1000),
    ],
    "regression": [
        *(_residuals("normal", r2, 100) for r2 in (0.05, 0.5, 0.95)),
        _residuals("normal", 0.5, 1000),
        *(
            _residuals(shape, 0.8, rows)
            for shape in ("exponential", "t(5)", "lognormal")
            for rows in (100, 1000)
        ),
        *(_residuals("normal", 0.5, rows, "lognormal") for rows in (100, 1000)),
        *(
            Setting(f"{name} weights, {shape} residuals", weighing(Regression(shape, 0.8)), 300)
            for name, weighing in (("lognormal", Weighted), ("thinned", Thinned))
            for shape in ("normal", "exponential")
        ),
    ],
    # A name that begins "held out" marks a population that played no part in choosing any constant.
    "long-tails": [
        Setting("300 classes, decay 1.1, recall 0.95 to 0.1", LongTail(300, 1.1, 0.95, 0.1), 2000),
        Setting("the same, mistakes spread evenly", LongTail(300, 1.1, 0.95, 0.1, attraction=0), 2000),
        Setting("100 classes, decay 1.1, recall 0.95 to 0.1", LongTail(100, 1.1, 0.95, 0.1), 1000),
        Setting("100 classes, decay 1.1, recall 0.7", LongTail(100, 1.1, 0.7, 0.7), 1000),
        Setting(
            "held out: 500 classes, decay 0.9, recall 0.9 to 0.3", LongTail(500, 0.9, 0.9, 0.3, 0.5), 1500
        ),
        Setting("held out: 50 classes, decay 1.8, recall 0.99 to 0", LongTail(50, 1.8, 0.99, 0), 1000),
        Setting("held out: 150 classes, decay 1.2, recall 0.4 to 0.9", LongTail(150, 1.2, 0.4, 0.9), 800),
        Setting(
            "held out: 200 listed classes, decay 1.3, recall 0.9 to 0.2",
            LongTail(200, 1.3, 0.9, 0.2, 0.5, listed=True),
            3000,
        ),
        Setting(
            "held out: 80 classes, decay 1.2, recall 0.9 to 0.2, lognormal weights",
            Weighted(LongTail(80, 1.2, 0.9, 0.2)),
            600,
        ),
    ],
    "uneven-clusters": [
        Setting(name, population, clusters, usual_target=MIDDLE_TARGET)
        for name, population, clusters in (
            ("σ 1, separation 1.5, slope 0.5", UnevenClusters(1.5, 0.5), 15),
            ("σ 1, separation 2, slope 0.8", UnevenClusters(2, 0.8, noise=0.2), 15),
            ("σ 1.3, separation 2, slope 0.5", UnevenClusters(2, 0.5, 1.3, noise=0.2), 15),
            ("held out: σ 0.8, separation 2.5, slope 0.7", UnevenClusters(2.5, 0.7, 0.8, 0.3, 0.2, 50), 12),
            ("held out: σ 1.2, separation 1.8, slope 0.4", UnevenClusters(1.8, 0.4, 1.2, 0.1, 0.5, 30), 25),
            ("held out: σ 0.9, separation 1, slope −0.5", UnevenClusters(1, -0.5, 0.9, 0.2, 0.3, 40), 20),
        )
    ],
    "mostly-zero": [
        Setting(name, population, rows, usual_target=MIDDLE_TARGET)
        for name, population, sizes in (
            ("5% lognormal target", MostlyZero(stats.lognorm(1), as_target=True), (200, 500)),
            ("5% lognormal residuals", MostlyZero(stats.lognorm(1)), (200, 500)),
            ("5% normal residuals", MostlyZero(stats.norm()), (200,)),
            ("5% lognormal residuals, σ 1.5", MostlyZero(stats.lognorm(1.5)), (200, 500)),
            ("held out: 3% gamma(0.5) target", MostlyZero(stats.gamma(0.5), 0.03, True), (400,)),
            ("held out: 10% Weibull(0.7) target", MostlyZero(stats.weibull_min(0.7), 0.1, True), (150,)),
            ("held out: 5% Pareto(4) residuals", MostlyZero(stats.lomax(4)), (300,)),
            ("held out: 4% t(4) residuals", MostlyZero(stats.t(4), 0.04), (250,)),
        )
        for rows in sizes
    ],
}


def coverage(setting, trials):
    """For each metric, the share of samples whose interval holds the truth, among those that define it."""
    truths = setting.population.values
    held = {key: [] for key in truths}
    for sample in setting.samples(trials):
        report = sy.evaluate(**sample)
        for key, truth in truths.items():
            if not math.isnan((estimate := report[key]).value):
                held[key].append(estimate.low <= truth <= estimate.high)
    return {key: np.mean(hits) if len(hits) >= trials / 2 else math.nan for key, hits in held.items()}


def auc_widths(setting, trials):
    """The mean width of the default AUC interval, over that of DeLong's."""
    estimates = [sy.evaluate(**sample)["roc_auc"] for sample in setting.samples(trials)]
    return np.mean([auc.high - auc.low for auc in estimates]) / np.mean([3.92 * auc.se for auc in estimates])


WIDTHS = [
    *(Setting(f"AUC {auc}", Binary(auc), 600) for auc in (0.75, 0.9, 0.98)),
    *(Setting(f"AUC 0.98, spread {spread}", Binary(0.98, spread=spread), 600) for spread in (0.5, 2)),
    *(Setting(f"10%, AUC 0.98, spread {spread}", Binary(0.98, 0.1, spread), 3000) for spread in (0.5, 1, 2)),
]


def _cell(share, target):
    if math.isnan(share):
        return "–"
    text = f"{100 * share:.1f}" + MARKS[target]
    return text if share >= target else f"**{text} (miss)**"


def _row(setting, trials):
    cells = (_cell(share, setting.target(key)) for key, share in coverage(setting, trials).items())
    return [setting.name, f"{setting.rows:,}", *cells]


def _width_row(setting, trials):
    wider = auc_widths(setting, trials)
    return [
        setting.name,
        f"{setting.rows:,}",
        f"{wider:.3f}" if wider <= WIDEST else f"**{wider:.3f} (miss)**",
    ]


def main(tables=(*TABLES, "widths")):
    for name in tables:
        trials = TRIALS.get(name, 2000)
        print(f"### {name}, {trials:,} trials\n")
        if name == "widths":
            print_table(["setting", "rows", "width over DeLong's"], (_width_row(s, trials) for s in WIDTHS))
        else:
            keys = (f"`{key}`" for key in TABLES[name][0].population.values)
            size = "clusters" if name == "uneven-clusters" else "rows"
            print_table(["setting", size, *keys], (_row(setting, trials) for setting in TABLES[name]))


if __name__ == "__main__":
    main(sys.argv[1:] or (*TABLES, "widths"))
