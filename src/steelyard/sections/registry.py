"""Every section, in the order in which they are built and told."""

from steelyard.sections.champion.section import AgainstChampion
from steelyard.sections.comparisons.section import Comparisons
from steelyard.sections.dropped.section import DroppedRows
from steelyard.sections.fairness.section import GroupComparisons
from steelyard.sections.folds.section import Folds
from steelyard.sections.gate.section import Gate
from steelyard.sections.periods.section import Periods
from steelyard.sections.runs.section import Runs
from steelyard.sections.section import Section
from steelyard.sections.slices.section import Slices
from steelyard.sections.weak_spots.section import WeakSpots

SECTIONS: list[Section] = [
    AgainstChampion(),
    Comparisons(),
    Periods(),
    Slices(),
    WeakSpots(),
    GroupComparisons(),
    Runs(),
    Folds(),
    DroppedRows(),
    Gate(),
]
