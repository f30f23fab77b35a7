"""False differences and power of the paired tests that batches approximate, beside those in memory.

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
    """`noise` is the size of each model's own error, and `shared` that of the part that a cluster shares."""

    rows: int = 30_000
    prevalence: float = 0.4
    noise: float = 0.5
    clusters: int = 0
    shared: float = 0.0
    skew: float = 0.0


POPULATIONS = {
    "typical": Population(),
    "correlated": Population(noise=0.01),
    "nearly-identical": Population(noise=0.001),
    "rare-positives": Population(rows=60_000, prevalence=0.005),
    "12-clusters": Population(clusters=12, shared=0.05),
    "correlated-300-clusters": Population(noise=0.01, clusters=300, shared=0.003),
    "hashed-clusters": Population(rows=60_000, clusters=25_000, shared=0.5),
    "hashed-uneven-clusters": Population(rows=60_000, clusters=40_000, shared=0.5, skew=1.0),
}


def draw(rng, population, lead):
    """The columns of one sample, in which model a has `lead` more signal than model b."""
    rows, prevalence, noise, clusters, shared, skew = population
    truth = rng.random(rows) < prevalence
    signal, cluster = rng.normal(1.2 * truth), None
    errors = noise * rng.normal(size=(2, rows))
    if clusters:
        sizes = np.exp(skew * rng.normal(size=clusters))
        cluster = rng.permutation(np.repeat(np.arange(clusters), rng.multinomial(rows, sizes / sizes.sum())))
        errors += shared * rng.normal(size=(2, clusters))[:, cluster] * (truth - 0.5)
    return truth, {"a": expit(signal + errors[0] + lead * truth), "b": expit(signal + errors[1])}, cluster


def compared(summaries, rows):
    models = [
        ModelRows.of(model.statistics(None, False).of(summaries.classes, rows, name))
        for name, model in summaries.models.items()
    ]
    return [METRICS.listed[key].compare(models, Settings())[0] for key in KEYS]


def in_memory(truth, scores, cluster):
    inputs = sort_inputs(truth, None, scores, None, None, False, cluster=cluster)
    rows = read_rows(inputs.as_columns({}), Reading())
    return compared(summarize_rows(rows), rows)


def in_batches(truth, scores, cluster):
    """The rows are in random order, so each cluster is split across the batches."""

    def batch(rows):
        own = {name: score[rows] for name, score in scores.items()}
        return sy.summarize(truth[rows], score=own, cluster=None if cluster is None else cluster[rows])

    total = batch(slice(len(truth) // 3)) + batch(slice(len(truth) // 3, None))
    return compared(total._accumulator.finalize().summaries, None)


def lead_for_half_power(rng, population):
    """The lead at which the AUC's test in memory finds about half of the differences."""
    seed, step = rng.integers(2**32), population.noise / 10
    none, some = (in_memory(*draw(np.random.default_rng(seed), population, lead))[0] for lead in (0, step))
    return step * (none.high - none.low) / 2 / (some.difference - none.difference)


def rates(rng, population, lead, trials):
    """The share of trials with p < 0.05, as [memory or batches, metric], and the last method in batches."""
    found = np.zeros((2, len(KEYS)))
    for _ in range(trials):
        sample = draw(rng, population, lead)
        both = in_memory(*sample), in_batches(*sample)
        found += [[test.p < 0.05 for test in tests] for tests in both]
    return found / trials, both[1][0].method


def table_rows(names, trials):
    for name in names:
        rng, population = np.random.default_rng(list(POPULATIONS).index(name)), POPULATIONS[name]
        false, method = rates(rng, population, 0.0, trials)
        power, _ = rates(rng, population, lead_for_half_power(rng, population), trials // 3)
        cells = [f"{own[1]:.1%} ({own[0]:.1%})" for each in (false, power) for own in each.T]
        yield name, f"`{method}`", *cells


def main(names=(), trials=1500):
    header = ["population", "method", "false, AUC", "false, AP", "power, AUC", "power, AP"]
    print_table(header, table_rows(names or POPULATIONS, trials))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="POPULATION")
    parser.add_argument("--trials", type=int, default=1500)
    arguments = parser.parse_args()
    main(arguments.names, arguments.trials)
