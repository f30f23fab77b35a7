"""What a model put out in each period, whether or not the truth is known: PSI and the share flagged."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import scipy

from steelyard.inference import credit
from steelyard.inference.estimate import INDEPENDENT, Design, Estimate, Settings
from steelyard.rows.column import Floats
from steelyard.sections.periods.build import ModelByPeriod
from steelyard.sections.section import Evaluation
from steelyard.summaries.ranks import Ranking, Ranks
from steelyard.summaries.time_summary import number_of, pooled
from steelyard.summaries.timeline import Timeline
from steelyard.tasks.binary.metrics import SELECTION_RATE, STABILITY_INDEX
from steelyard.tasks.groups import estimate_share

PSI, FLAGGED = STABILITY_INDEX.key, SELECTION_RATE.key
# The first periods become the reference until they hold this many rows, or a third of all the periods.
_REFERENCE_ROWS = 5_000


def first_periods(timeline: Timeline) -> list[str]:
    """The periods against which PSI is measured without `reference=`. A lone period has none before it."""
    names, reached = timeline.periods.names, np.cumsum(timeline.labelled + timeline.unlabelled)
    count = min(int(reached.searchsorted(_REFERENCE_ROWS)) + 1, max(len(names) // 3, 1))
    return names[:count] if len(names) > 1 else []


@dataclass(frozen=True)
class Outputs:
    """One model's outputs by period. `bands` and `reference` are the `band_shares` that PSI compares.

    `first` has the periods that make up the reference, and `flagged` is empty without a positive class.
    """

    bands: dict[str, tuple[Floats, float]]
    reference: tuple[Floats, float] | None
    first: list[str]
    flagged: dict[str, Estimate]

    @classmethod
    def of(cls, evaluation: Evaluation, name: str, model: ModelByPeriod) -> "Outputs":
        timeline, kind = evaluation.summaries.timeline, evaluation.task.prediction_kind(evaluation.summaries)
        assert timeline is not None
        names, labelled = timeline.periods.names, model.scores
        # The clusters of a period without labelled rows are taken to matter as much as is typical.
        typical = Design(*np.median(list(model.designs.values()), axis=0).tolist())
        designs = {period: model.designs.get(period, typical) for period in names}
        predictions: dict[str, Sequence[Ranking]] = {
            period: timeline.predictions.get((name, period), []) for period in names
        }
        scores: dict[str, Sequence[Ranking]] = {
            period: [*timeline.scores.get((name, period), []), *filter(None, [labelled.get(period)])]
            for period in names
        }
        settings, cutoff = evaluation.options.settings, evaluation.estimators[name].statistics.cutoff
        flagged = {}
        if not (labelled or timeline.predictions):
            return cls({}, None, [], {})
        for period, design in designs.items():
            if cutoff is not None:
                flagged[period] = _share_within(scores[period], cutoff, np.inf, settings, design)
            elif kind.flagging is not None and predictions[period]:
                low = number_of(kind.flagging)
                flagged[period] = _share_within(
                    predictions[period], low, np.nextafter(low, np.inf), settings, design
                )

        outputs, given = scores if labelled else predictions, evaluation.options.reference.get(name)
        first = [] if given else first_periods(timeline)
        reference = [given] if given else [part for period in first for part in outputs[period]]
        if not reference:
            return cls({}, None, [], flagged)
        if labelled or not kind.are_classes:
            edges = credit.psi_edges(reference[0] if len(reference) == 1 else pooled(_held(reference)))
        else:  # Each predicted class is a band.
            every = _held([part for parts in outputs.values() for part in parts])
            edges = np.unique(np.concatenate([np.unique(part.scores) for part in every]))[::-1].copy()
        bands = {period: _band_shares(parts, edges, designs[period]) for period, parts in outputs.items()}
        return cls(bands, _band_shares(reference, edges, INDEPENDENT if given else typical), first, flagged)

    def psi(self, settings: Settings) -> dict[str, Estimate]:
        """The index of each period, or of none where there is no reference."""
        if self.reference is None:
            return {}
        return {
            period: credit.psi_of_shares(own, self.reference, settings) for period, own in self.bands.items()
        }

    def p_of_shift(self, period: str) -> float:
        """Pearson's test that a period and the reference have the same shares in the bands."""
        assert self.reference is not None
        (own, size), (expected, reference_size) = self.bands[period], self.reference
        both = (own * size + expected * reference_size) / (size + reference_size)
        held = both > 0
        statistic = ((own - expected)[held] ** 2 / both[held]).sum() / (1 / size + 1 / reference_size)
        return float(scipy.special.chdtrc(max(held.sum() - 1, 1), statistic))

    def later_psi(self, settings: Settings) -> dict[str, Estimate]:
        """The same for the periods that are no part of the reference."""
        return {period: each for period, each in self.psi(settings).items() if period not in self.first}


def _band_shares(parts: Sequence[Ranking], edges: Floats, design: Design) -> tuple[Floats, float]:
    shares, size = credit.band_shares(parts, edges)
    return shares, size / design.design_effect


def _share_within(
    parts: Sequence[Ranking], low: float, high: float, settings: Settings, design: Design
) -> Estimate:
    above, reached, whole = np.sum([part.flagged(np.array([high, low, -np.inf])) for part in parts], (0, 2)).T
    return estimate_share(reached - above, whole, settings, design)


def _held(rankings: Sequence[Ranking]) -> list[Ranks]:
    """The parts of the rankings, fetched from wherever they lie."""
    return [part for ranking in rankings for part in ranking.map(lambda part: part)]
