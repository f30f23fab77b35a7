"""From the keyword arguments that every door shares to checked `Options`."""

from collections.abc import Iterable, Mapping
from numbers import Integral, Real
from typing import Any

import numpy as np

from steelyard.errors import InputError
from steelyard.inference.estimate import Interval, Settings
from steelyard.results.options import Options, Thresholds, known_metric, split_requirement
from steelyard.results.result import Language
from steelyard.rows.inputs import by_text

Seed = int | np.random.Generator | None
Names = str | Iterable[str] | None


def report_options(
    *,
    threshold: Thresholds = None,
    prevalence: float | None = None,
    metrics: Names = None,
    require: Names = None,
    level: float = 0.95,
    interval: Interval = "auto",
    replicates: int = 1000,
    rng: Seed = 0,
    lang: Language = "en",
) -> Options:
    requirements = [split_requirement(text) for text in _listed(require)]
    return Options(
        settings=Settings(level, interval, replicates, seed_of(rng)),
        threshold=by_text(threshold, "threshold") if isinstance(threshold, Mapping) else threshold,
        prevalence=float(prevalence) if isinstance(prevalence, Real) else prevalence,
        metrics=list(dict.fromkeys(map(known_metric, map(_key, _listed(metrics))))),
        requirements=[requirement._replace(metric=_key(requirement.metric)) for requirement in requirements],
        lang=lang,
    )


def seed_of(rng: Seed) -> int:
    if isinstance(rng, Integral) and rng >= 0:
        return int(rng)
    if rng is not None and not isinstance(rng, np.random.Generator):
        raise InputError(f"`rng=` takes a whole number from 0 up, or a NumPy Generator, not {rng!r}.")
    return int(np.random.default_rng(rng).integers(2**63))


def _listed(names: Any) -> list[Any]:
    if names is None:
        return []
    return list(names) if isinstance(names, Iterable) and not isinstance(names, str | Mapping) else [names]


def _key(name: object) -> str:
    from steelyard.render.explain import metric_key

    if not isinstance(name, str):
        raise InputError(
            f"Metrics are named by text, such as 'recall'. For {name!r}, see `steelyard.bootstrap`."
        )
    return metric_key(name) or name
