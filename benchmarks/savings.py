"""Seeded simulations of the saving's interval and paired test, against populations whose truth is known.

`python -m benchmarks.savings [TRIALS [first|held-out]]` prints those tables of docs/validation.md.
"""

import sys
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import gammaincinv, ndtr

from benchmarks.harness import print_table
from steelyard.batches.in_memory import read_rows, summarize_model
from steelyard.families.metric import designs_of
from steelyard.inference.clusters import ClusterEffects
from steelyard.inference.estimate import INDEPENDENT, Settings
from steelyard.inference.goal import Costs
from steelyard.inference.influence import ModelRows
from steelyard.inference.margins import class_scales
from steelyard.rows.inputs import sort_inputs
from steelyard.rows.rows import Reading
from steelyard.summaries.reweighting import reweighted_rows
from steelyard.tasks.binary.costs import cell_costs
from steelyard.tasks.binary.saving import TunedStatistics, priced_metrics
from steelyard.tasks.binary.thresholds.choose import choose_threshold, tuning_noise

SETTINGS = Settings()
CLUSTER_SIZE = 20
WITHIN_CLUSTERS = 0.4
BETWEEN_MODELS = 0.7
# Costs of misses with a mean of 1, from a uniform draw. No constant was chosen on these shapes.
AMOUNTS = {
    "exponential": lambda share: -np.log1p(-share),
    "gamma": lambda share: gammaincinv(0.2, share) / 0.2,
    "pareto": lambda share: (1 - share) ** (-1 / 2) / 2,
    "two prices": lambda share: np.where(share > 0.98, 50, 1) / 1.98,
}


@dataclass(frozen=True)
class Market:
    """Two equally good models, whose scores are standard normal and higher by `gap` for positives.

    A false alarm costs 1, and a miss `miss` on average. With `sigma` the costs of misses are log-normal, and
    with `tilt` their logarithm also falls by that much for each unit of the models' shared noise. With
    `amounts` they have that shape of `AMOUNTS`.
    """

    rows: int
    positives: float = 0.1
    miss: float = 5.0
    gap: float = 1.5
    sigma: float = 0.0
    tilt: float = 0.0
    sampling: str = "plain"
    amounts: str | None = None

    @property
    def prevalence(self):
        return self.positives if self.sampling == "enriched" else None

    @property
    def costs(self):
        return Costs(1.0, "amount" if self.sigma or self.amounts else self.miss)

    @property
    def best_threshold(self):
        """The threshold of the least cost, but for the tilt."""
        return self.gap / 2 + np.log((1 - self.positives) / (self.positives * self.miss)) / self.gap

    def cost(self, threshold):
        missed = ndtr(threshold - self.gap + self.tilt * BETWEEN_MODELS**0.5)
        return self.positives * self.miss * missed + (1 - self.positives) * ndtr(-threshold)

    def saving(self, threshold):
        return min(self.cost(np.inf), self.cost(-np.inf)) - self.cost(threshold)

    def draw(self, rng):
        draws, columns = rng.normal(size=(5, self.rows)), {}
        if self.sampling == "clusters":
            columns["cluster"] = cluster = np.arange(self.rows) // CLUSTER_SIZE
            shared = rng.normal(size=(5, cluster[-1] + 1))[:, cluster]
            draws = WITHIN_CLUSTERS**0.5 * shared + (1 - WITHIN_CLUSTERS) ** 0.5 * draws
        if self.sampling == "weights":
            columns["weight"] = rng.lognormal(0, 1, self.rows)
        latent, size, common, *own = draws
        truth = ndtr(latent) < (0.5 if self.prevalence else self.positives)
        noise = BETWEEN_MODELS**0.5 * common + (1 - BETWEEN_MODELS) ** 0.5 * np.array(own)
        scores = dict(zip("ab", noise + self.gap * truth, strict=True))
        if self.sigma:
            logs = self.sigma * size - self.tilt * common - (self.sigma**2 + self.tilt**2) / 2
            columns["cost_fn"] = self.miss * np.exp(logs)
        if self.amounts:
            columns["cost_fn"] = self.miss * AMOUNTS[self.amounts](ndtr(size))
        return read_rows(
            sort_inputs(truth, None, scores, None, None, False, **columns).as_columns({}), Reading()
        )


MARKETS = {
    "200 rows": Market(200),
    "2,000 rows": Market(2000),
    "2,000 rows, 1% positive, a miss costs 50": Market(2000, 0.01, 50),
    "500 rows, the two policies cost the same": Market(500, 0.1, 9),
    "the same, a weak model": Market(500, 0.1, 9, gap=0.3),
    "500 rows, flagging all is cheaper": Market(500, 0.3, 10),
    "1,000 rows, amounts with σ = 1": Market(1000, sigma=1),
    "1,000 rows, amounts with σ = 2": Market(1000, sigma=2),
    "the same, flagging all is cheaper": Market(1000, miss=30, sigma=2),
    "1,000 rows, σ = 1.5, dear rows score low": Market(1000, miss=9, sigma=1.5, tilt=0.5),
    "1,000 rows, log-normal weights": Market(1000, sampling="weights"),
    "50 clusters of 20 rows": Market(1000, sampling="clusters"),
    "the same, σ = 1 and equal policies": Market(1000, miss=9, sigma=1, sampling="clusters"),
    "400 balanced rows, `prevalence=0.02`": Market(400, 0.02, 25, sampling="enriched"),
}
HELD_OUT = {
    "300 rows, exponential amounts": Market(300, amounts="exponential"),
    "800 rows, gamma amounts of shape 0.2": Market(800, amounts="gamma"),
    "1,500 rows, Pareto amounts of index 2": Market(1500, amounts="pareto"),
    "600 rows, Pareto, flagging all is cheaper": Market(600, 0.2, 12, amounts="pareto"),
    "1,200 rows, one amount in 50 is 50 times the rest": Market(1200, miss=7, amounts="two prices"),
}
TABLES = {"first": MARKETS, "held-out": HELD_OUT}


def trial(market, rows):
    """Whether each interval holds the truth, and the tuned saving's errors before and after correction."""
    (cost, metric), fixed = priced_metrics(market.costs), market.best_threshold
    population = rows
    if market.prevalence:
        population = reweighted_rows(rows, class_scales(np.bincount(rows.truth), market.prevalence))

    def at(name, cut, of=population):
        return summarize_model(of, name, for_plots=False).statistics(cut, False).of(None, of, name)

    def tuned(name):
        chosen = choose_threshold(
            market.costs.as_goal(),
            at(name, None, rows),
            SETTINGS,
            prevalence=market.prevalence,
            rows=rows,
            name=name,
        )
        expected, statistics = chosen.expected["saving"], at(name, chosen.value)
        if expected.method == "cross-fitted":
            optimism = metric.value(statistics) - expected.value
            statistics = TunedStatistics.beside(statistics, optimism, tuning_noise(statistics.by_class))
        return statistics, expected

    def misses_difference(first, second):
        (test,) = metric.compare([ModelRows.of(first), ModelRows.of(second)], SETTINGS)
        return not test.low <= market.saving(first.cutoff) - market.saving(second.cutoff) <= test.high

    a, b = at("a", fixed), at("b", fixed)
    effects = ClusterEffects.of(population, "a", a)
    design = designs_of([metric], effects)[metric.key] if effects else INDEPENDENT
    cells = cell_costs(market.costs, at("a", fixed, rows)).restated(market.prevalence)
    plain, one_sided = (
        metric.of_cells(cells, replace(SETTINGS, level=level), design) for level in (0.95, 0.9)
    )
    (tuned_a, expected), (tuned_b, _) = tuned("a"), tuned("b")
    truth, of_tuned = market.saving(fixed), market.saving(tuned_a.cutoff)
    spent = cost.of_cells(cells, SETTINGS, design)
    return {
        **({"`cost` covered": spent.low <= market.cost(fixed) <= spent.high} if market.amounts else {}),
        "covered": plain.low <= truth <= plain.high,
        "wrong pass": one_sided.low > truth,
        "false difference": misses_difference(a, b),
        "tuned: covered": expected.low <= of_tuned <= expected.high,
        "both tuned": misses_difference(tuned_a, tuned_b),
        "one tuned": misses_difference(tuned_a, b),
        "bias": metric.value(tuned_a) - of_tuned,
        "bias of `expected`": expected.value - of_tuned,
    }


def record(market, trials):
    """The mean of each outcome of `trial`."""
    rng = np.random.default_rng(market.rows)
    outcomes = [trial(market, market.draw(rng)) for _ in range(trials)]
    return {key: float(np.mean([each[key] for each in outcomes])) for key in outcomes[0]}


def main(trials=450, *tables):
    for table in tables or TABLES:
        records = {name: record(market, int(trials)) for name, market in TABLES[table].items()}
        lines = [[name, *(_cell(*item) for item in found.items())] for name, found in records.items()]
        print_table(["rows", *next(iter(records.values()))], lines)


def _cell(key, value):
    return f"{value:+.3f}" if key.startswith("bias") else f"{value:.1%}"


if __name__ == "__main__":
    main(*sys.argv[1:])
