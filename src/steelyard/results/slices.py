"""Each slice by the rules of the whole, and which slices are weak."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from steelyard.formulas.registry import METRICS
from steelyard.inference.estimate import Estimate
from steelyard.results.counts import class_masses, with_counts
from steelyard.results.fit import Fit
from steelyard.results.result import Detail, Finding, ModelResult, Slice
from steelyard.rows.rows import Rows
from steelyard.summaries.summaries import Summaries

_MOST_CLASSES_SHOWN = 20


@dataclass(frozen=True)
class Slicer:
    """`fits` are those of the whole, and `shown` lists the metrics to give for each model.

    Slices are judged on `yardstick`; one with a single class is not judged.
    """

    summaries: Summaries
    rows: Rows | None
    fits: dict[str, Fit]
    shown: dict[str, list[str]]
    yardstick: str

    def judge(self) -> tuple[dict[str, dict[str, Slice]], list[Finding]]:
        slices: dict[str, dict[str, Slice]] = {}
        findings: list[Finding] = []
        for column, parts in self.summaries.slices.items():
            fits = dict(self._fits(column))
            slices[column] = {
                value: Slice(
                    rows=part.rows,
                    models={name: self._result(name, fit) for name, fit in fits[value].items()},
                )
                for value, part in parts.items()
            }
            for name in self.fits:
                findings += self._flag_weak(
                    column, name, slices[column], {value: fits[value][name] for value in fits}
                )
            findings += self._undefined(column, slices[column])
        return slices, findings

    def _undefined(self, column: str, slices: dict[str, Slice]) -> Iterator[Finding]:
        key = self.yardstick
        count = sum(
            any(
                math.isnan(model.metrics[key].value) for model in part.models.values() if key in model.metrics
            )
            for part in slices.values()
        )
        if count:
            details: dict[str, Detail] = {
                "metrics": [key],
                "reason": "slices",
                "column": column,
                "count": count,
            }
            yield Finding(code="undefined-metric", details=details)

    def _fits(self, column: str) -> Iterator[tuple[str, dict[str, Fit]]]:
        clustered = self.rows if self.rows is not None and self.rows.clusters is not None else None
        members = {} if clustered is None else clustered.slicings[column].members()
        for value, part in self.summaries.slices[column].items():
            rows = None if clustered is None else clustered.take(members[value])
            fits = {}
            for name, whole in self.fits.items():
                evidence = part.models[name].evidence(
                    whole.evidence.cutoff, whole.evidence.probabilities is not None
                )
                fits[name] = Fit(evidence, whole.settings, whole.prevalence).clustered(rows, name)
            yield value, fits

    def _result(self, name: str, fit: Fit) -> ModelResult:
        return with_counts(
            ModelResult(metrics=fit.estimates(self.shown[name])),
            fit,
            self.summaries.classes,
            _MOST_CLASSES_SHOWN,
        )

    def _flag_weak(
        self, column: str, name: str, slices: dict[str, Slice], fits: dict[str, Fit]
    ) -> Iterator[Finding]:
        """Set each slice against the others' mean, at a level shared among all slices (Bonferroni).

        The whole is no yardstick: pooling slices of unlike base rates lifts its AUC above all of theirs.
        """
        key = self.yardstick
        estimates = {
            value: slices[value].models[name].metrics.get(key) or fit.estimates([key])[key]
            for value, fit in fits.items()
            if fit.evidence.task == "regression" or np.count_nonzero(class_masses(fit.evidence)[0]) > 1
        }
        judged = {value: estimate for value, estimate in estimates.items() if math.isfinite(estimate.high)}
        if len(judged) < 2:
            return
        tests = len(self.fits) * sum(map(len, self.summaries.slices.values()))
        risk = (1 - self.fits[name].settings.level) / tests
        sizes = np.array([slices[value].rows for value in judged], float)
        values = np.array([estimate.value for estimate in judged.values()])
        # From the interval, which is never of zero width as a standard error can be.
        z = ndtri((1 + self.fits[name].settings.level) / 2)
        errors = sizes * np.array([estimate.high - estimate.low for estimate in judged.values()]) / (2 * z)
        rest = sizes.sum() - sizes
        others = (sizes @ values - sizes * values) / rest
        strict_z = -ndtri(risk / 2)
        margins = strict_z * np.sqrt(np.maximum(errors @ errors - errors**2, 0)) / rest
        sign = 1 if METRICS[key].higher_is_better else -1
        for (value, estimate), other, margin in zip(judged.items(), others.tolist(), margins, strict=True):
            gap = sign * (other - estimate.value)
            if gap > math.hypot(margin, _reach(estimate, sign)):
                reach = _reach(fits[value].estimates([key], 1 - risk)[key], sign)
                # So far into the tail a score interval flags too often, and a plain one too seldom.
                if gap > math.hypot(margin, np.fmax(reach, (reach + strict_z * estimate.se) / 2)):
                    slices[value].weak.append(name)
                    where = {"column": column, "slice": value, "metric": key}
                    yield Finding(
                        code="weak-slice",
                        model=name,
                        details={**where, "value": estimate.value, "others": other},
                    )


def _reach(estimate: Estimate, sign: int) -> float:
    """How much better than its value the truth could be."""
    return estimate.high - estimate.value if sign > 0 else estimate.value - estimate.low
