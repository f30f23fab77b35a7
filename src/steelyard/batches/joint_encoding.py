"""From joint rows to the encoded rows of each group, with the classes, slices and clusters of the report."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from steelyard.batches.arrangement import Arrangement
from steelyard.batches.joint_rows import as_usable
from steelyard.batches.partial import GroupId, PartialSummary, summary_kind
from steelyard.batches.setup import Setup
from steelyard.errors import InputError, rows_changed
from steelyard.rows.column import Array
from steelyard.rows.groups import Slicing
from steelyard.rows.inputs import Inputs
from steelyard.rows.periods import TIME
from steelyard.rows.rows import Batch, Rows
from steelyard.rows.schema import Reading, Schema
from steelyard.summaries.blocks import Group, Numbering
from steelyard.summaries.timeline import Timeline
from steelyard.tasks.registry import TASKS

# More clusters than this are merged by their hashes into this many, so that their sums take bounded memory.
MOST_CLUSTERS = 1 << 14
# All the slices of one column together have sums for this many clusters, but no slice for fewer than 128.
_MOST_CLUSTERS_OF_SLICES, _FEWEST_CLUSTERS_OF_A_SLICE = 1 << 18, 128


@dataclass(frozen=True)
class JointEncoding:
    """What is known of all the rows, so that any block of them is encoded as it would be among them.

    Attributes
    ----------
    slice_names
        For each `by`, the name of the slice that each value belongs to. The periods are under `TIME`.
    cluster_hashes
        The lowest hashes of the clusters' ids, rising, or None where there are no clusters.
    time_blocks
        The block of time that each date lies in, or None where there are none.
    rows
        How many rows there are in all.
    """

    reading: Reading
    schema: Schema
    slice_names: dict[str, dict[Any, str]]
    cluster_hashes: Array | None
    time_blocks: dict[Any, int] | None
    rows: int

    @classmethod
    def of(
        cls,
        whole: PartialSummary,
        arrangement: Arrangement,
        schema: Schema,
        setup: Setup,
        timeline: Timeline | None,
    ) -> "JointEncoding":
        names: dict[str, dict[Any, str]] = defaultdict(dict)
        for group, final in arrangement.groups.items():
            if group != GroupId(summary_kind(schema)):
                names[str(group.by)][group.value] = str(final.value)
        time_blocks = None
        if timeline is not None:
            names[TIME], time_blocks = timeline.name_of_key, timeline.block_of_key
        if whole.cluster_hashes is not None and len(whole.cluster_hashes) < 2:
            raise InputError(
                "The clusters have one value only, so they give no interval. Name a finer unit in `cluster=`."
            )
        return cls(setup.reading, schema, dict(names), whole.cluster_hashes, time_blocks, whole.observed.rows)

    def numbering(self, by: str | None) -> Numbering | None:
        """How the clusters are numbered in the slices of `by`, or with None in all the rows."""
        if self.cluster_hashes is None:
            return None
        clusters, most = len(self.cluster_hashes), MOST_CLUSTERS
        if by is not None:
            slices = len(set(self.slice_names[by].values()))
            most = min(most, max(_MOST_CLUSTERS_OF_SLICES // slices, _FEWEST_CLUSTERS_OF_A_SLICE))
        return Numbering(min(clusters, most), hashed=clusters > most)

    def groups(self, joint: Inputs, wanted: set[Group]) -> Iterator[tuple[Group, Rows]]:
        """Each wanted group's share of these rows."""
        batch = Batch.of(as_usable(joint), self.reading)
        self._check_known(batch, joint)
        rows = batch.with_costs(batch.encoded(self.schema, TASKS[self.schema.task].encode))
        if None in wanted:
            clusters, time_blocks = self._clusters(joint, None), self._time_blocks(joint)
            yield None, replace(rows, clusters=clusters, time_blocks=time_blocks)
        for by in {group[0] for group in wanted if group}:
            clustered = replace(rows, clusters=self._clusters(joint, by))
            for name, members in self._slicing(joint, by).members().items():
                if (by, name) in wanted:
                    yield (by, name), clustered.take(members)

    def _check_known(self, batch: Batch, joint: Inputs) -> None:
        """Refuse a class or a slice that the first read did not meet."""
        if self.schema.coding and not set(batch.observed.labels) <= set(self.schema.coding):
            raise rows_changed()
        if any(value not in self.slice_names[by] for by, own in joint.by.items() for value in own.categories):
            raise rows_changed()

    def _slicing(self, joint: Inputs, by: str) -> Slicing:
        of_values = np.array([self.slice_names[by][value] for value in joint.by[by].categories], object)
        names, codes = np.unique(of_values, return_inverse=True)
        return Slicing(codes.take(joint.by[by].values), names.tolist())

    def _clusters(self, joint: Inputs, by: str | None) -> Array | None:
        if self.cluster_hashes is None or (numbering := self.numbering(by)) is None:
            return None
        hashes = joint.extras["cluster"].values
        codes: Array = (
            hashes % numbering.size if numbering.hashed else self.cluster_hashes[:-1].searchsorted(hashes)
        )
        return codes.astype(np.int32)

    def _time_blocks(self, joint: Inputs) -> Array | None:
        if self.time_blocks is None:
            return None
        of_dates = np.array([self.time_blocks[key] for key in joint.by[TIME].categories], np.int32)
        return of_dates.take(joint.by[TIME].values)  # type: ignore[no-any-return]
