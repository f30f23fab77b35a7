"""The metrics that apply to any number of classes, with or without a positive one."""

import math
from dataclasses import dataclass

import numpy as np

from steelyard.families.catalogue import Diagnostic
from steelyard.families.counts import Accuracy, ClassAverage, FunctionOfCounts
from steelyard.families.means import MeanOverRows
from steelyard.formulas import counts
from steelyard.inference import corrections
from steelyard.inference.estimate import Design, Estimate, Settings
from steelyard.inference.influence import ByRow, ModelRows
from steelyard.inference.intervals.critical import within
from steelyard.inference.intervals.means import Mean, estimate_loss
from steelyard.messages import Message
from steelyard.rows.column import Floats
from steelyard.summaries import losses
from steelyard.summaries.model import ProbabilityLosses, SufficientStatistics
from steelyard.summaries.moments import Moments
from steelyard.summaries.table_losses import loss_of_logit, table_losses


@dataclass(eq=False)
class ProbabilityLoss(MeanOverRows):
    """A loss of predicted probabilities. Its baseline gives every row the shares of the classes."""

    takes_groups = True

    @property
    def reads(self) -> str:
        return "proba"

    def applies(self, statistics: SufficientStatistics) -> bool:
        return statistics.probabilities is not None


def _losses(statistics: SufficientStatistics) -> ProbabilityLosses:
    assert statistics.probabilities is not None
    return statistics.probabilities


def _class_shares(statistics: SufficientStatistics) -> Floats:
    sums = statistics.by_class.weight_sum
    shares: Floats = sums[sums > 0] / sums.sum()
    return shares


def _chances_of_truth(model: ModelRows, span: slice) -> Floats:
    output = model.output("proba")[span].astype(np.float64, copy=False)
    return losses.chance_of_truth(model.rows.truth[span], output)


class LogLoss(ProbabilityLoss):
    def moments(self, statistics: SufficientStatistics) -> Moments:
        return _losses(statistics).log_loss

    def by_row(self, model: ModelRows) -> ByRow:
        truth, given = model.rows.truth, model.rows.models[model.name]
        if (logit := given.logit) is not None:
            return lambda span: loss_of_logit(truth[span], logit[span])
        if given.table is not None:
            return table_losses(truth, given).log_loss.__getitem__
        return lambda span: losses.log_loss(_chances_of_truth(model, span))

    def baseline(self, statistics: SufficientStatistics) -> float:
        shares = _class_shares(statistics)
        return float(shares @ np.log(1 / shares))

    def interval(
        self, statistics: SufficientStatistics, value: float, settings: Settings, design: Design
    ) -> Estimate:
        # The loss of a confident mistake: one chance in 20 for two even classes, and less for a rare one.
        sums = statistics.by_class.weight_sum
        rarest = sums.min(axis=-1, where=sums > 0, initial=np.inf) / sums.sum(axis=-1)
        blunder = np.log(corrections.CONFIDENT_MISTAKE / rarest**2)
        return estimate_loss(Mean.of(self.moments(statistics)), settings.level, design, blunder)


class BrierScore(ProbabilityLoss):
    """The Brier score. With two classes their sum is halved, so that it equals that of one score."""

    def moments(self, statistics: SufficientStatistics) -> Moments:
        return _losses(statistics).brier

    def by_row(self, model: ModelRows) -> ByRow:
        truth, output = model.rows.truth, model.output("proba")
        if output.ndim == 1:
            return lambda span: losses.squared_error(1.0, _chances_of_truth(model, span))
        return lambda span: losses.squared_distance(truth[span], output[span])

    def baseline(self, statistics: SufficientStatistics) -> float:
        shares = _class_shares(statistics)
        return float(1 - shares @ shares) * self._worst(statistics) / 2

    def interval(
        self, statistics: SufficientStatistics, value: float, settings: Settings, design: Design
    ) -> Estimate:
        mean, worst = Mean.of(self.moments(statistics)), self._worst(statistics)
        return within(estimate_loss(mean, settings.level, design, worst, bounded=True), 0.0, worst)

    def _worst(self, statistics: SufficientStatistics) -> float:
        return 2.0 if statistics.by_class.weight_sum.shape[-1] != 2 else 1.0


ACCURACY = Accuracy("accuracy")
BALANCED_ACCURACY = ClassAverage("balanced_accuracy", counts.recall, depends_on_class_mix=False)
MCC = FunctionOfCounts("mcc", counts.mcc, low=-1)
KAPPA = FunctionOfCounts("kappa", counts.kappa, low=-1)
LOG_LOSS = LogLoss("log_loss", higher_is_better=False, high=math.inf)
BRIER = BrierScore("brier", higher_is_better=False, high=2)

ACCURACY_GAIN = Diagnostic("accuracy_gain", low=-1, needs=Message("predicted classes"), needs_threshold=True)
CALIBRATION_ERROR = Diagnostic(
    "calibration_error",
    higher_is_better=False,
    needs=Message("probabilities, or the confidence in each predicted label"),
)
