"""Metrics of how the scores order the rows."""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass

import numpy as np

from steelyard.families.counts import a_class_has_no_rows
from steelyard.families.linearized import LinearizedMetric
from steelyard.families.metric import Cause
from steelyard.inference import corrections
from steelyard.inference.bootstrap import Resampler
from steelyard.inference.estimate import Estimate, Settings
from steelyard.inference.influence import Influence, ModelRows
from steelyard.rows.column import Floats
from steelyard.rows.weights import effective_size
from steelyard.summaries.model import SufficientStatistics


@dataclass(eq=False)
class FunctionOfRanks(LinearizedMetric):
    """A metric that needs no threshold, and in which each class has the same leverage whatever its size.

    Attributes
    ----------
    by_chance
        What scores that know nothing would get, as a number or a function of the classes' shares.
    """

    _: KW_ONLY
    by_chance: float | Callable[[Floats], float]
    undefined_when: tuple[Cause, ...] = (a_class_has_no_rows,)
    depends_on_class_mix: bool = False

    ranks_rows = True
    needs_ranking = True

    @abstractmethod
    def replicates(self, model: ModelRows, resampler: Resampler) -> Floats:
        """The metric in each bootstrap replicate."""

    @property
    def reads(self) -> str:
        return "score"

    def applies(self, statistics: SufficientStatistics) -> bool:
        return statistics.ranks is not None

    def baseline(self, statistics: SufficientStatistics) -> float:
        sums = statistics.by_class.weight_sum
        return self.by_chance(sums / sums.sum()) if callable(self.by_chance) else self.by_chance

    def fewest_rows(self, level: float) -> int:
        return 0

    def leverage(self, model: ModelRows) -> Influence:
        return model.balanced_leverage

    def step(self, model: ModelRows) -> float:
        sizes = model.class_weight_sums[model.class_weight_sums > 0]
        return float(np.sqrt(np.mean(sizes**-2.0)))

    def percentiles_mislead(self, statistics: SufficientStatistics) -> bool:
        weight_sum, squared_weight_sum = statistics.rankings[0].whole
        return bool((effective_size(weight_sum, squared_weight_sum) < corrections.BOOTSTRAP_CLASS_ROWS).any())

    def bootstrap(self, model: ModelRows, settings: Settings) -> Estimate:
        unreliable = self.percentiles_mislead(model.statistics)
        return self.percentile_interval(
            model, settings, lambda drawn: self.replicates(model, drawn), unreliable
        )
