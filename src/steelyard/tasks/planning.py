"""How wide each metric's interval is expected to be on a number of rows, before there are any."""

from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from steelyard.inference.intervals.auc import newcombe_variance
from steelyard.inference.intervals.critical import student
from steelyard.inference.intervals.proportions import wilson

MOST_ROWS = 10**12


@dataclass(frozen=True)
class Assumptions:
    """What the user expects of the model and of the rows. Each metric reads only what it needs."""

    expect: float
    prevalence: float
    selection_rate: float
    sd: float
    level: float


class Planner(NamedTuple):
    """`margin` gives half the interval's width on so many rows, from the assumptions in `needs`."""

    margin: Callable[[Assumptions, int], float]
    needs: tuple[str, ...]
    is_possible: Callable[[Assumptions], bool] = lambda _: True

    def rows(self, assumptions: Assumptions, margin: float) -> int:
        """The fewest rows that give this margin, or `MOST_ROWS` if none below it do."""
        return bisect_left(
            range(MOST_ROWS), True, 2, key=lambda rows: self.margin(assumptions, rows) <= margin
        )

    def smallest_class(self, assumptions: Assumptions) -> float:
        """The share of rows in the smallest true or predicted class that the metric depends on."""
        shares = [
            getattr(assumptions, name) for name in ("prevalence", "selection_rate") if name in self.needs
        ]
        return float(min([1, *shares, *(1 - share for share in shares)]))


def _share(part: Callable[[Assumptions], float]) -> Callable[[Assumptions, int], float]:
    """Wilson's interval, for a share that is taken of this `part` of all the rows."""

    def margin(given: Assumptions, rows: int) -> float:
        low, high = wilson(given.expect, rows * part(given), student(given.level))
        return float(high - low) / 2

    return margin


def _f1(given: Assumptions, rows: int) -> float:
    """Wilson's interval of TP / (TP + FP + FN), mapped to F1, as a report has it."""
    union = rows * (given.prevalence + given.selection_rate) * (1 - given.expect / 2)
    low, high = wilson(given.expect / (2 - given.expect), union, student(given.level))
    return float(high / (1 + high) - low / (1 + low))


def _auc(given: Assumptions, rows: int) -> float:
    """The normal interval with Newcombe's variance, as Riley and others (2021) plan by."""
    variance = newcombe_variance(given.expect, rows * given.prevalence, rows * (1 - given.prevalence))
    return float(student(given.level) * variance**0.5)


def _mean(given: Assumptions, rows: int) -> float:
    return float(student(given.level, rows - 1) * given.sd / rows**0.5)


def _cells_fit(true_positives: Callable[[Assumptions], float]) -> Callable[[Assumptions], bool]:
    """Whether a confusion matrix can have this share of true positives, beside the two rates."""

    def is_possible(given: Assumptions) -> bool:
        rates = given.prevalence, given.selection_rate
        return max(sum(rates) - 1, 0) - 1e-12 <= true_positives(given) <= min(rates) + 1e-12

    return is_possible


_OF_CLASS, _OF_FLAGS = ("expect", "prevalence"), ("expect", "prevalence", "selection_rate")
PLANNERS = {
    **dict.fromkeys(("accuracy", "selection_rate"), Planner(_share(lambda _: 1), ("expect",))),
    **dict.fromkeys(("recall", "fnr"), Planner(_share(lambda given: given.prevalence), _OF_CLASS)),
    **dict.fromkeys(("specificity", "fpr"), Planner(_share(lambda given: 1 - given.prevalence), _OF_CLASS)),
    "precision": Planner(
        _share(lambda given: given.selection_rate),
        _OF_FLAGS,
        _cells_fit(lambda given: given.expect * given.selection_rate),
    ),
    "npv": Planner(
        _share(lambda given: 1 - given.selection_rate),
        _OF_FLAGS,
        _cells_fit(lambda given: given.prevalence - (1 - given.expect) * (1 - given.selection_rate)),
    ),
    "f1": Planner(
        _f1, _OF_FLAGS, _cells_fit(lambda given: given.expect * (given.prevalence + given.selection_rate) / 2)
    ),
    "roc_auc": Planner(_auc, _OF_CLASS),
    **dict.fromkeys(("mean", "mae", "mse", "mape", "brier", "log_loss"), Planner(_mean, ("sd",))),
}
