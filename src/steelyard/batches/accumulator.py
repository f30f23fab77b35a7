"""The one way from rows to summaries, for rows in memory, batches, files, Dask and Spark."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from steelyard.batches import buffer
from steelyard.batches.adding import merge_partials, regrouped
from steelyard.batches.arrangement import Arrangement
from steelyard.batches.in_memory import RowGroups, summarize_rows
from steelyard.batches.joint_encoding import JointEncoding
from steelyard.batches.partial import Coding, PartialSummary, RankingId
from steelyard.batches.rereading import Pass, Reread, through
from steelyard.batches.setup import Setup
from steelyard.batches.summarizing import EncodedBatch, with_dates
from steelyard.errors import InputError, listing
from steelyard.rows.dropping import ALL_IGNORED, Dropped, usable_rows
from steelyard.rows.inputs import Inputs
from steelyard.rows.rows import Batch, Rows
from steelyard.rows.schema import Schema, infer_schema
from steelyard.rows.strays import Strays, find_strays, merge_strays
from steelyard.summaries.questions import Question
from steelyard.summaries.ranks import Ranking
from steelyard.summaries.summaries import Summaries
from steelyard.summaries.time_summary import TimeSummary
from steelyard.summaries.timeline import Timeline
from steelyard.tasks.registry import TASKS

# Partial summaries of a like size are merged 2⁴ at a time.
_FAN_IN_BITS = 4


class Finalized(NamedTuple):
    """The summaries of all the rows, and the rows themselves where they were kept."""

    summaries: Summaries
    rows: Rows | None


@dataclass(frozen=True)
class Accumulator:
    """Rows that have been taken in so far. `update` and `merge` return a new one, and change nothing.

    The rows lie in `partials`, which are merged only as often as keeps their number small; in `buffered`,
    which holds small batches until they are worth summarizing; or, if they are all one batch, in `kept`.
    `proba_coding` has the class of each column of `proba`, once a batch has shown them. `times` has what
    `time=` needs beyond the groups.
    """

    setup: Setup
    rows: int = 0
    dropped: Dropped = field(default_factory=Dropped)
    strays: dict[str, Strays] = field(default_factory=dict)
    partials: tuple[PartialSummary, ...] = ()
    proba_coding: Coding = ()
    buffered: tuple[Inputs, ...] = ()
    buffered_values: int = 0
    kept: Batch | None = None
    times: tuple[TimeSummary, ...] = ()

    def update(self, columns: Inputs, keep_rows: bool = False) -> "Accumulator":
        """Take in one batch. With `keep_rows` it is the only one, and `finalize` hands its rows back."""
        setup = self.setup
        columns = with_dates(columns, setup)
        usable = setup.reading.usable(columns, may_be_empty=not keep_rows)
        times: tuple[TimeSummary, ...] = ()
        if setup.time is not None:
            times = (TimeSummary.of(columns, usable, setup.reading, keep_rows, setup.earlier is not None),)
        if not len(usable.columns.truth):
            return self.merge(Accumulator(setup, dropped=usable.dropped, times=times))
        batch = Batch.of(usable, setup.reading)
        strays = {} if batch.lower_is_positive else find_strays(batch.columns.score, usable.weights.frequency)
        new = Accumulator(setup, batch.observed.rows, batch.dropped, strays, times=times)
        if keep_rows:
            return replace(new, kept=batch)
        encoded = EncodedBatch.of(batch, setup)  # A bad batch is refused now, even if it is to wait.
        coding = encoded.coding if setup.proba else ()
        # A user's function is called at once, so that its errors come with the batch that causes them.
        if setup.earlier is None and not setup.calls_user_functions and buffer.is_small(batch.columns):
            copy = buffer.copied(batch.columns)
            return self.merge(
                replace(new, proba_coding=coding, buffered=(copy,), buffered_values=buffer.count_values(copy))
            )
        return self.merge(replace(new, proba_coding=coding, partials=(encoded.summarized(setup),)))

    def merge(self, other: "Accumulator") -> "Accumulator":
        """An accumulator that holds this one's rows and then the other's."""
        self._check_mergeable(other)
        if other.setup.row_values and not self.setup.row_values:  # One from a file has no functions.
            return replace(self, setup=replace(self.setup, row_values=other.setup.row_values)).merge(other)
        new, buffered = other.partials, self.buffered + other.buffered
        values = self.buffered_values + other.buffered_values
        if new and self.buffered:  # Batches stay in their order, since the first one declares that of slices.
            new = (*self._summarized(self.buffered), *new)
            buffered, values = other.buffered, other.buffered_values
        if len(buffered) >= buffer.MOST_BATCHES or values >= buffer.MOST_VALUES:
            new, buffered, values = (*new, *self._summarized(buffered)), (), 0
        times = self.times + other.times
        return Accumulator(
            self.setup,
            self.rows + other.rows,
            self.dropped + other.dropped,
            merge_strays(self.strays, other.strays),
            self._tiered(self.partials + new) if new else self.partials,
            self.proba_coding or other.proba_coding,
            buffered,
            values,
            times=(TimeSummary.merged(times),) if len(times) >= buffer.MOST_BATCHES else times,
        )

    def finalize(
        self,
        spilled: Mapping[RankingId, Ranking] | None = None,
        again: Pass | None = None,
        ask: Callable[[Iterable[Question]], None] | None = None,
    ) -> Finalized:
        """Infer the schema from all the rows, and give their summaries under it.

        `spilled` has the report's rankings, if they lie elsewhere, and `ask` takes questions to them. `again`
        goes through the rows once more, if they can be read again.
        """
        source = self.kept or self.whole()
        schema = infer_schema(source.observed, self.setup.reading)
        if isinstance(source, Batch):
            summaries, rows = self._of_kept(source, schema)
        else:
            summaries, rows = self._of_partial(source, schema, spilled, again, ask), None
        timeline = summaries.timeline
        if self.setup.reading.lower_is_positive:
            models = {name: replace(model, is_negated=True) for name, model in summaries.models.items()}
            summaries = replace(summaries, models=models)
        by_class = self.dropped.by_class if schema.coding else {}
        summaries = replace(
            summaries,
            # Rows that are too recent to have a truth were not left out by a choice that could flatter.
            dropped=self.dropped.rows - (int(timeline.pending.sum()) if timeline else 0),
            dropped_by_class=by_class,
            ignored=self.dropped.ignored,
            dropped_weights=self.dropped.weights,
            strays=self.strays,
            fairness=self.setup.fairness,
            outputs=self.setup.outputs(source.observed, schema),
        )
        return Finalized(summaries, rows)

    def _of_kept(self, batch: Batch, schema: Schema) -> Finalized:
        rows = batch.as_all_rows(schema, TASKS[schema.task].encode, self.setup.reading.period)
        timeline = self._timeline(schema)
        summaries = summarize_rows(rows, self.setup.row_values)
        if timeline is None:
            return Finalized(summaries, rows)
        slicing, time_blocks = timeline.of_rows(batch.columns.extras["time"], self.times[0])
        periods = RowGroups(rows, slicing, self.setup.row_values)
        return Finalized(
            replace(summaries, periods=periods, timeline=timeline), replace(rows, time_blocks=time_blocks)
        )

    def _of_partial(
        self,
        whole: PartialSummary,
        schema: Schema,
        spilled: Mapping[RankingId, Ranking] | None,
        again: Pass | None,
        ask: Callable[[Iterable[Question]], None] | None,
    ) -> Summaries:
        setup, timeline = self.setup, self._timeline(schema)
        arrangement = Arrangement.of(whole, schema, setup, timeline)
        if again is None and whole.joint_rows is not None:
            again = through(whole.joint_rows)
        blocks = None
        if again is not None and setup.needs_joint_rows:
            blocks = Reread(JointEncoding.of(whole, arrangement, schema, setup, timeline), again, ask)
        whole = regrouped(replace(whole, coding=arrangement.coding), [whole], arrangement.groups, setup)
        rankings = whole.rankings if spilled is None else spilled
        return replace(arrangement.assemble(whole, rankings, schema, setup, blocks), timeline=timeline)

    def arrangement(self) -> Arrangement:
        """How `finalize` arranges the groups and the classes, which spilled rankings must follow."""
        whole = self.whole()
        schema = infer_schema(whole.observed, self.setup.reading)
        return Arrangement.of(whole, schema, self.setup, self._timeline(schema))

    def _timeline(self, schema: Schema) -> Timeline | None:
        if self.setup.time is None:
            return None
        return Timeline.of(TimeSummary.merged(self.times), self.setup.time, self.setup.reading.period, schema)

    def compacted(self) -> "Accumulator":
        """The same rows in one partial summary at most."""
        partials = [*self.partials, *self._summarized(self.buffered)]
        merged = (merge_partials(partials, self.setup),) if partials else ()
        times = (TimeSummary.merged(self.times),) if self.times else ()
        return replace(self, times=times, partials=merged, buffered=(), buffered_values=0)

    def whole(self) -> PartialSummary:
        """The partial summary of all the rows, of which there must be some."""
        if self.rows:
            return self.compacted().partials[0]
        if self.dropped.rows:
            raise InputError("Every row has a missing value or counts for nothing, so no rows are left.")
        if self.dropped.ignored:
            raise InputError(ALL_IGNORED)
        raise InputError("There are no rows to evaluate, or all have a weight or a count of zero.")

    def _check_mergeable(self, other: "Accumulator") -> None:
        assert self.kept is None, "rows that were kept are the only batch"
        assert other.kept is None, "rows that were kept are the only batch"
        if other.setup is not self.setup:
            self.setup.check_same(other.setup)
        mine, theirs = list(self.proba_coding), list(other.proba_coding)
        if mine and theirs and mine != theirs and self.setup.earlier is None:
            option = "logits" if self.setup.logits else "proba"
            raise InputError(
                "These summaries do not belong together: the columns of `{option}=` stand for {mine} in one "
                "and {theirs} in the other. Give every batch all the classes, in the columns' order, in "
                "`labels=`.",
                option=option,
                mine=listing(mine),
                theirs=listing(theirs),
            )

    def _summarized(self, buffered: Iterable[Inputs]) -> list[PartialSummary]:
        reading = self.setup.reading
        batches = (
            Batch.of(usable_rows(columns, "error"), reading) for columns in buffer.concatenated(buffered)
        )
        return [EncodedBatch.of(batch, self.setup).summarized(self.setup) for batch in batches]

    def _tiered(self, partials: Iterable[PartialSummary]) -> tuple[PartialSummary, ...]:
        """The same rows in few partial summaries. Merging only those of like size keeps the work low."""
        tiers: dict[int, list[PartialSummary]] = defaultdict(list)
        for partial in partials:
            while len(tier := tiers[_tier_of(partial)]) == (1 << _FAN_IN_BITS) - 1:
                partial = merge_partials([*tier, partial], self.setup)
                tier.clear()
            tier.append(partial)
        return tuple(partial for _, tier in sorted(tiers.items(), reverse=True) for partial in tier)


def _tier_of(partial: PartialSummary) -> int:
    """0 for a summary of fewer than 2⁴ batches, 1 for fewer than 2⁸, and so on."""
    return (partial.batches.bit_length() - 1) // _FAN_IN_BITS
