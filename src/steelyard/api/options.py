"""From the keyword arguments that every door shares to checked `Options`."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from numbers import Integral, Real
from typing import Any

import numpy as np

from steelyard.api.champion import ChampionChoice, read_champion
from steelyard.errors import InputError
from steelyard.families.catalogue import split_gap
from steelyard.families.metric import Definition, Metric, key_taken
from steelyard.inference.estimate import Interval, Settings
from steelyard.inference.goal import Costs
from steelyard.results.options import (
    DROPPED,
    Options,
    Thresholds,
    negated_cuts,
    shared_costs,
)
from steelyard.results.requirements import Requirement, split_requirement
from steelyard.results.result import Language
from steelyard.rows.inputs import by_text
from steelyard.tasks.registry import TASKS, find_metric, known_metric

Seed = int | np.random.Generator | None
Metrics = str | Metric | Iterable[str | Metric] | None
Names = str | Iterable[str] | None


def report_options(
    *,
    threshold: Thresholds = None,
    cost_fp: Any = None,
    cost_fn: Any = None,
    lower_is_positive: bool = False,
    prevalence: float | None = None,
    higher_is_better: bool | None = None,
    metrics: Metrics = None,
    require: Names = None,
    champion: ChampionChoice = None,
    level: float = 0.95,
    interval: Interval = "auto",
    replicates: int = 1000,
    rng: Seed = 0,
    lang: Language = "en",
) -> Options:
    requirements = [split_requirement(text) for text in listed(require)]
    named = listed(metrics)
    own = _own_metrics(named)

    def key_of(name: object) -> str:
        if isinstance(name, Metric):
            return name.key
        if isinstance(name, str) and name not in own and (parts := split_gap(name))[1]:
            return key_of(parts[0]) + parts[1]
        return name if isinstance(name, str) and name in own else as_key(name)

    keys = dict.fromkeys(map(key_of, named))
    costs = Costs.of(cost_fp, cost_fn)
    options = Options(
        settings=Settings(level, interval, replicates, seed_of(rng)),
        threshold=by_text(threshold, "threshold") if isinstance(threshold, Mapping) else threshold,
        costs=shared_costs(costs, threshold),
        least_cost=costs is not None,
        lower_is_positive=bool(lower_is_positive),
        prevalence=float(prevalence) if isinstance(prevalence, Real) else prevalence,
        metrics=[key if key in own else known_metric(key) for key in keys],
        own=own,
        requirements=[
            requirement._replace(metric=key_of(requirement.metric)) for requirement in requirements
        ],
        champion=read_champion(champion),
        everyday_row_values=[value for task in TASKS.values() for value in task.metrics.row_values],
        higher_is_better=bool(higher_is_better)
        if isinstance(higher_is_better, np.bool_)
        else higher_is_better,
        lang=lang,
    )
    if options.lower_is_positive:
        options = replace(options, threshold=negated_cuts(options.threshold))
    for requirement in options.requirements:
        if requirement.metric not in own and requirement.versus is None:
            _check_range(requirement)
    found = filter(None, (own.get(key) or find_metric(key) for key in options.named))
    return replace(options, named_metrics=list(found))


def _check_range(requirement: Requirement) -> None:
    key, target = requirement.metric, requirement.target
    metric = Definition(key) if key == DROPPED else find_metric(key)
    if metric and not metric.low <= target <= metric.high:
        raise InputError(
            "`require=` asks {key} to pass {target:g}, which is out of its range. For a share, write 0.8 or "
            "80%.",
            key=key,
            target=target,
        )


def _own_metrics(metrics: list[Any]) -> dict[str, Metric]:
    own: dict[str, Metric] = {}
    for metric in metrics:
        if not isinstance(metric, Metric):
            continue
        if metric.key == DROPPED:
            raise key_taken(metric.key)
        if own.setdefault(metric.key, metric) is not metric:
            raise InputError("Two metrics are named {key!r}. Give each its own name.", key=metric.key)
    return own


def seed_of(rng: Seed) -> int:
    if isinstance(rng, Integral) and rng >= 0:
        return int(rng)
    if rng is not None and not isinstance(rng, np.random.Generator):
        raise InputError("`rng=` takes a whole number from 0 up, or a NumPy Generator, not {rng!r}.", rng=rng)
    return int(np.random.default_rng(rng).integers(2**63))


def listed(names: Any) -> list[Any]:
    if names is None:
        return []
    return list(names) if isinstance(names, Iterable) and not isinstance(names, str | Mapping) else [names]


def as_key(name: object) -> str:
    """The key of the metric that a name or an alias stands for. An unknown name stays as it is."""
    from steelyard.render.explain import metric_key

    if not isinstance(name, str):
        raise InputError(
            "Metrics are named by text, such as 'recall'. To use {name!r}, wrap it: "
            "`sy.FunctionMetric('name', function)`.",
            name=name,
        )
    return metric_key(name) or name
