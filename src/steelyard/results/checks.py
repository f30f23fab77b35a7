"""The gate for pipelines: requirements, judged on one-sided bounds."""

import operator

from steelyard.inference.thresholds import guaranteed_bound
from steelyard.results.fit import Fit
from steelyard.results.options import Requirement
from steelyard.results.result import Check

_HOLDS = {">=": operator.ge, ">": operator.gt, "<=": operator.le, "<": operator.lt}
# Where a goal can promise a metric, the gate uses the goal's own bound, so that the two agree.
_PROMISED = {"recall": ">", "precision": ">", "specificity": ">", "fpr": "<"}


def check(name: str, fit: Fit, requirement: Requirement) -> Check:
    """An undefined metric has no bound, and so fails."""
    key, sign, target = requirement
    if _PROMISED.get(key) == sign[0]:
        bound = guaranteed_bound(key, fit.evidence, fit.settings, fit.design(key), fit.prevalence)
    else:
        estimate = fit.estimates([key], 2 * fit.settings.level - 1)[key]
        bound = estimate.value if key == "max_error" else estimate.low if sign[0] == ">" else estimate.high
    return Check(
        model=name,
        metric=key,
        operator=sign,
        target=target,
        bound=bound,
        passed=bool(_HOLDS[sign](bound, target)),
    )
