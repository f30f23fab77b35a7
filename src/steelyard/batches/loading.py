"""Reading an accumulator from a file, in the format of `storage`."""

import math
import zipfile
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from steelyard.batches.accumulator import Accumulator
from steelyard.batches.hashing import lowest_hashes
from steelyard.batches.partial import GroupId, GroupSummary, PartialSummary, RankingId, SummaryKind
from steelyard.batches.setup import OwnMetricTraits, Setup
from steelyard.batches.storage import (
    FORMAT,
    HEADER,
    NUMBERS,
    Header,
    SavedColumn,
    SavedModel,
    SavedRanks,
    SavedRows,
    SavedSetup,
    Span,
    Version,
)
from steelyard.batches.validation import validate, validate_joint_rows, validate_times
from steelyard.errors import InputError
from steelyard.rows.column import TASKS_WITHOUT_TRUTH, Column, Floats, TaskName
from steelyard.rows.dropping import Dropped, Weighed
from steelyard.rows.inputs import Inputs
from steelyard.rows.observed import LabelSet, Observed, TableHeader
from steelyard.rows.rows import COSTS
from steelyard.rows.schema import Reading
from steelyard.rows.strays import Strays
from steelyard.rows.weights import Weights
from steelyard.summaries import confidence, tempering
from steelyard.summaries.binning import Binned, Binning
from steelyard.summaries.confusion import Confusion
from steelyard.summaries.error_profile import ErrorProfile
from steelyard.summaries.errors import Errors
from steelyard.summaries.histogram import Axis, Histogram
from steelyard.summaries.kept_rows import KeptRows
from steelyard.summaries.model import ModelSummary, ProbabilityLosses
from steelyard.summaries.moments import Moments
from steelyard.summaries.ranks import Ranks
from steelyard.summaries.scatter import Scatter
from steelyard.summaries.time_summary import OutputId, TimeSummary


class _Reader:
    def __init__(self, numbers: Floats, header: Header) -> None:
        self.numbers, self.header = numbers, header
        self.starts = np.empty(0, np.int64)

    def get(self, span: Span) -> Floats:
        if not span[0] <= span[1] <= len(self.numbers):
            raise ValueError("some numbers are missing")
        return self.numbers[span[0] : span[1]].astype(np.float64)

    def ranks(self, saved: SavedRanks) -> Ranks:
        weight_sum, squared_weight_sum = (
            None if span is None else self.get(span) for span in (saved.mass, saved.square)
        )
        if not saved.same_starts:
            self.starts = np.array(saved.starts, np.int64)
        ranks = Ranks(self.get(saved.scores), self.starts, weight_sum, squared_weight_sum)
        return ranks if saved.binned is None else Binned.at(ranks, *saved.binned)

    def rows(self, saved: SavedRows) -> KeptRows:
        shape = len(saved.headers), saved.rows
        matrices = {str(option): self.get(span).reshape(shape).T for option, span in saved.matrices.items()}
        weights = Weights(
            *(None if span is None else self.get(span) for span in (saved.weight, saved.frequency))
        )
        return KeptRows(matrices, dict(saved.headers), saved.open_ended, weights, saved.may_count_from_one)

    def column(self, saved: SavedColumn) -> Column:
        values = self.get(saved.values).view(saved.type)[: math.prod(saved.shape)].reshape(saved.shape)
        labels: Any = saved.categories
        return Column(saved.option, values, labels, headers=saved.headers)

    def joint_rows(self, columns: list[SavedColumn], setup: Setup) -> Inputs:
        def of(option: str) -> dict[str, Column]:
            return {saved.key: self.column(saved) for saved in columns if saved.option == option}

        extras = {
            option: own[""] for option in ("cluster", *COSTS, "weight", "frequency") if (own := of(option))
        }
        return Inputs(
            setup.models, of("truth")[""], of("pred"), of("score"), of("proba"), of("by"), extras,
            logits=setup.logits, quantiles=of("quantiles"), levels=setup.levels, has_point=setup.has_point,
        )  # fmt: skip

    def model(self, saved: SavedModel, kind: SummaryKind) -> ModelSummary:
        sums = {name: self.get(span) for name, span in saved.sums.items()}

        confusion = probabilities = errors = scatter = None
        if "confusion" in sums:
            truth, predicted, weight_sum, squared_weight_sum = sums["confusion"].reshape(4, -1)
            squared_weight_sums = squared_weight_sum if self.header.setup.weight else None
            confusion = Confusion(
                len(self.header.labels),
                truth.astype(int),
                predicted.astype(int),
                weight_sum,
                squared_weight_sums,
            )
        if "log_loss" in sums:
            probabilities = ProbabilityLosses(
                log_loss=_moments(sums["log_loss"]),
                brier=_moments(sums["brier"]),
                clipped=saved.counts["clipped"],
            )
        if kind == "quantities" and self.header.setup.task not in TASKS_WITHOUT_TRUTH:
            errors = Errors(
                truth=_moments(sums["truth"]),
                residual=_moments(sums["residual"]),
                squared=_moments(sums["squared"]),
                absolute=_moments(sums["absolute"]),
                percentage=_moments(sums["percentage"]),
                truth_by_error=_moments(sums["truth_by_error"]),
                zeros=int(saved.counts["zeros"]),
            )
        if "truth_grid" in sums:
            pairs = sums["pairs"].reshape(-1, 2) if "pairs" in sums else None
            scatter = Scatter(_histogram(sums["truth_grid"]), _histogram(sums["residual_grid"]), pairs)
        profile = ErrorProfile(sums["profile"].reshape(-1, 7)) if "profile" in sums else None
        task: TaskName = "multiclass" if errors is None else "regression"
        return ModelSummary(
            task, confusion=confusion, probabilities=probabilities, errors=errors, scatter=scatter,
            score_type=saved.score_type, profile=profile,
            kept=None if saved.kept is None else self.rows(saved.kept),
            confidence=sums["confidence"].reshape(confidence.SHAPE) if "confidence" in sums else None,
            tempering=sums["tempering"].reshape(tempering.SHAPE) if "tempering" in sums else None,
            means={name: _moments(self.get(span)) for name, span in saved.means.items()},
            histograms={name: _histogram(self.get(span)) for name, span in saved.histograms.items()},
        )  # fmt: skip

    def accumulator(self) -> Accumulator:
        accumulator, saved = self._without_times(), self.header.times
        if (saved is None) != (accumulator.setup.time is None):
            raise ValueError("the dates are missing")
        if saved is None:
            return accumulator
        outputs = {OutputId(key, model, at): self.ranks(ranks) for key, model, at, ranks in saved.outputs}
        keys = np.array(saved.keys, np.int64)
        times = TimeSummary(keys, self.get(saved.labelled), self.get(saved.unlabelled), outputs)
        validate_times(times, next(iter(accumulator.partials), None), accumulator.setup)
        return replace(accumulator, times=(times,))

    def _without_times(self) -> Accumulator:
        header = self.header
        weights = {label: Weighed(rows, weight_sum) for label, rows, weight_sum in header.dropped_weights}
        setup, dropped = (
            _setup(header.setup),
            Dropped(header.dropped, dict(header.dropped_by_class), weights, header.ignored),
        )
        if header.truth is None:
            if header.groups or not setup.models:
                raise ValueError("the truth is missing")
            return Accumulator(setup, dropped=dropped)
        observed = Observed(
            rows=max((saved.rows for saved in header.groups), default=0),
            truth=LabelSet.of(header.truth.name, header.truth.values),
            preds={name: LabelSet.of(pred.name, pred.values) for name, pred in header.preds.items()},
            tables={
                name: TableHeader("logits" if setup.logits else "proba", headers, setup.logits)
                for name, headers in header.headers.items()
            },
            scored=bool(setup.score),
        )
        whole = PartialSummary(observed, header.nominal, header.labels)
        for saved in header.groups:
            group = GroupId(saved.view, saved.by, saved.value)
            models = {name: self.model(model, saved.view) for name, model in saved.models.items()}
            whole.groups[group] = GroupSummary(saved.rows, models)
            for name, model in saved.models.items():
                for column, ranks in enumerate(model.rankings):
                    whole.rankings[RankingId(group, name, column)] = self.ranks(ranks)
        validate(whole, setup)
        if header.joint_rows is not None:
            whole = replace(
                whole, joint_rows=tuple(self.joint_rows(columns, setup) for columns in header.joint_rows)
            )
        validate_joint_rows(whole, setup)
        if setup.clustered:
            hashes = [joint.extras["cluster"].values for joint in whole.joint_rows or ()]
            whole = replace(whole, cluster_hashes=lowest_hashes(hashes))
        strays = {name: Strays(each.rows, each.value, each.where) for name, each in header.strays.items()}
        return Accumulator(
            setup, observed.rows, dropped, strays, (whole,), whole.coding if setup.proba else ()
        )


def _setup(saved: SavedSetup) -> Setup:
    labels: Any = saved.labels
    if labels is not None:
        named = any(name is not None for _, name in labels)
        labels = dict(labels) if named else [label for label, _ in labels]
    return Setup(
        pred=saved.pred,
        score=saved.score,
        proba=saved.proba,
        by=saved.by,
        crossed=saved.crossed,
        fairness=saved.fairness,
        weighted=saved.weight,
        reading=Reading(
            saved.task,
            labels,
            saved.positive,
            period=saved.period,
            ignore=saved.ignore,
            lower_is_positive=saved.lower_is_positive,
        ),
        time=saved.time,
        logits=saved.logits,
        levels=saved.levels,
        has_point=saved.has_point,
        score_columns=saved.score_columns,
        clustered=saved.cluster,
        costs=saved.costs,
        given_costs={str(option): cost for option, cost in saved.given_costs.items()},
        bins=None if saved.bins is None else Binning(saved.bins.bins, saved.bins.marks),
        metrics=saved.metrics,
        own={key: OwnMetricTraits(own.higher_is_better, own.reads) for key, own in saved.own.items()},
    )


def _moments(floats: Floats) -> Moments:
    mean, low, high = floats[:3].tolist()
    return Moments(mean, floats[3:].reshape(2, 5), low, high)


def _histogram(floats: Floats) -> Histogram:
    x, y = (Axis(*ends) for ends in floats[:4].reshape(2, 2).tolist())
    return Histogram(x, y, floats[4:].reshape(len(x.edges()) - 1, len(y.edges()) - 1))


def load_accumulator(path: Path) -> tuple[Accumulator, str | None]:
    """The accumulator that a file holds, and the name of its truth column."""
    try:
        stream = path.open("rb")
    except OSError as error:
        raise InputError("Cannot read {path!r}: {reason}.", path=str(path), reason=error.strerror) from None
    try:
        with stream, zipfile.ZipFile(stream) as archive, np.errstate(invalid="raise"):
            if any(entry.compress_type != zipfile.ZIP_STORED for entry in archive.infolist()):
                raise ValueError("it was packed again")
            text = archive.read(HEADER)
            version = msgspec.json.decode(text, type=Version).steelyard_summary
            if version <= FORMAT:
                header = msgspec.json.decode(text, type=Header)
                return _Reader(np.frombuffer(archive.read(NUMBERS), "<f8"), header).accumulator(), header.name
    except (
        zipfile.BadZipFile,
        msgspec.MsgspecError,
        ValueError,
        LookupError,
        ArithmeticError,
        EOFError,
        OSError,
        RuntimeError,
    ):
        raise InputError(
            "{path!r} is damaged, cut off, or no saved summary. Copy it again, or summarize anew.",
            path=str(path),
        ) from None
    raise InputError(
        "{path!r} has format {version}, which is newer than {format}. Upgrade steelyard to open it.",
        path=str(path),
        version=version,
        format=FORMAT,
    )
