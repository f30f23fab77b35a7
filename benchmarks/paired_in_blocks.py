"""False differences and power of the paired tests that large data approximates, beside those in memory.

python -m benchmarks.paired_in_blocks [POPULATION ...] [--trials N]
"""

import argparse
from typing import NamedTuple

import numpy as np
from scipy.special import expit

import steelyard as sy
from benchmarks.harness import print_table
from steelyard.batches.in_memory import read_rows, summarize_rows
from steelyard.inference.estimate import Settings
from steelyard.inference.influence import ModelRows
from steelyard.rows.inputs import sort_inputs
from steelyard.rows.schema import Reading
from steelyard.tasks.binary.metrics import METRICS

KEYS = ("roc_auc", "average_precision")


class Population(NamedTuple):
    """`noise` is the size of each model's own error, and `shared` that of the part that a cluster shares.

    The sizes of the clusters are lognormal with σ = `skew`, and so are the weights with σ = `weights`.
    """

    rows: int = 25_000
    prevalence: float = 0.35
    noise: float = 0.7
    weights: float = 0.0
    clusters: int = 0
    shared: float = 0.0
    skew: float = 0.0
    bins: int | None = None


# None of these played a part in choosing the quantiles or the number of groups.
POPULATIONS = {
    "typical": Population(),
    "close-weighted": Population(noise=0.02, weights=0.8),
    "nearly-identical": Population(rows=40_000, prevalence=0.25, noise=0.0002),
    "close-rare-positives": Population(rows=100_000, prevalence=0.02, noise=0.005),
    "close-200-clusters": Population(noise=0.02, clusters=200, shared=0.005),
    "even-clusters": Population(rows=45_000, clusters=22_000, shared=0.6),
    "uneven-clusters": Population(rows=45_000, clusters=45_000, shared=0.6, skew=1.2),
    "10000-bins": Population(rows=20_000, bins=10_000),
    "1000-bins": Population(rows=20_000, bins=1000),
}


def draw(rng, population, lead):
    """The columns of one sample, in which model a has `lead` more signal than model b."""
    rows, prevalence, noise, weights, clusters, shared, skew, _ = population
    truth = rng.random(rows) < prevalence
    signal, errors = rng.normal(1.2 * truth), noise * rng.normal(size=(2, rows))
    extras = {"weight": rng.lognormal(0, weights, rows)} if weights else {}
    if clusters:
        sizes = np.exp(skew * rng.normal(size=clusters))
        cluster = rng.permutation(np.repeat(np.arange(clusters), rng.multinomial(rows, sizes / sizes.sum())))
        errors += shared * rng.normal(size=(2, clusters))[:, cluster] * (truth - 0.5)
        extras["cluster"] = cluster
    return truth, {"a": expit(signal + errors[0] + lead * truth), "b": expit(signal + errors[1])}, extras


def compared(summaries, rows):
    """The report's tests, without the rest of a report, which would take most of the time."""
    models = [
        ModelRows.of(model.statistics(None, False).of(summaries.classes, rows, name))
        for name, model in summaries.models.items()
    ]
    return [METRICS.listed[key].compare(models, Settings())[0] for key in KEYS]


def in_memory(truth, scores, extras):
    inputs = sort_inputs(truth, None, scores, None, None, False, **extras)
    rows = read_rows(inputs.as_columns({}), Reading())
    return compared(summarize_rows(rows), rows)


def approximated(truth, scores, extras, bins):
    if bins is not None:
        return sy.evaluate(truth, score=scores, **extras, bins=bins, metrics=KEYS).result.comparisons
    total = sy.summarize(truth, score=scores, **extras)
    return compared(total._accumulator.finalize().summaries, None)


def lead_for_half_power(rng, population):
    """The lead at which the AUC's test in memory finds about half of the differences."""
    seed, step = rng.integers(2**32), population.noise / 10
    none, some = (in_memory(*draw(np.random.default_rng(seed), population, lead))[0] for lead in (0, step))
    return step * (none.high - none.low) / 2 / (some.difference - none.difference)


def rates(rng, population, lead, trials):
    """The share of trials with p < 0.05, as [in memory or approximated, metric], and the last method."""
    found = np.zeros((2, len(KEYS)))
    for _ in range(trials):
        sample = draw(rng, population, lead)
        both = in_memory(*sample), approximated(*sample, population.bins)
        found += [[test.p < 0.05 for test in tests] for tests in both]
    return found / trials, both[1][0].method


def table_rows(names, trials):
    for name in names:
        rng, population = np.random.default_rng(list(POPULATIONS).index(name)), POPULATIONS[name]
        false, method = rates(rng, population, 0.0, trials)
        power, _ = rates(rng, population, lead_for_half_power(rng, population), trials // 3)
        cells = [f"{own[1]:.1%} ({own[0]:.1%})" for each in (false, power) for own in each.T]
        yield name, f"`{method}`", *cells


def main(names=(), trials=1000):
    header = ["population", "method", "false, AUC", "false, AP", "power, AUC", "power, AP"]
    print_table(header, table_rows(names or POPULATIONS, trials))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="POPULATION")
    parser.add_argument("--trials", type=int, default=1000)
    arguments = parser.parse_args()
    main(arguments.names, arguments.trials)
