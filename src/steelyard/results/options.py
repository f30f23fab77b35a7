"""What the user asked of a report, checked before any row is read."""

import math
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from numbers import Integral, Real
from pathlib import Path
from typing import Any, cast, get_args

from steelyard.errors import InputError, check_choice, listing
from steelyard.families.catalogue import Catalogue, split_gap
from steelyard.families.metric import Metric, key_taken
from steelyard.inference.estimate import Settings
from steelyard.inference.goal import Costs, Goal, cost_identity, costs_of
from steelyard.results.champion import GivenChampion
from steelyard.results.requirements import Requirement
from steelyard.results.result import Language
from steelyard.rows.scores import negated
from steelyard.summaries.model import RowValue
from steelyard.summaries.ranks import Ranking

Cut = float | Goal
Thresholds = Cut | Mapping[str, Cut] | None

DROPPED = "dropped"


@dataclass(frozen=True, kw_only=True)
class Options:
    """`reference` holds each model's scores on the population that it was built for.

    `metrics` has the keys that the user named, and `own` the metrics behind those that the user defined.
    `named_metrics` has the metric behind every key in `metrics` and `requirements`, of whatever task.
    `costs` are those of every model, and None where there are none or the models' goals have different ones.
    With `least_cost` they were given beside the goals, and choose the threshold of a model that has none.
    Under `lower_is_positive` the scores are negated, and so are `threshold` and `reference`.
    """

    settings: Settings = field(default_factory=Settings)
    threshold: Thresholds = None
    costs: Costs | None = None
    least_cost: bool = False
    lower_is_positive: bool = False
    prevalence: float | None = None
    reference: Mapping[str, Ranking] = field(default_factory=dict)
    metrics: list[str] = field(default_factory=list)
    own: Mapping[str, Metric] = field(default_factory=dict)
    requirements: list[Requirement] = field(default_factory=list)
    champion: GivenChampion | None = None
    named_metrics: list[Metric] = field(default_factory=list)
    everyday_row_values: list[RowValue] = field(default_factory=list)
    higher_is_better: bool | None = None
    lang: Language = "en"
    truth: str | None = None

    def __post_init__(self) -> None:
        check_language(self.lang)
        if not isinstance(self.higher_is_better, bool | None):
            raise InputError(
                "`higher_is_better=` is True or False, not {higher_is_better!r}.",
                higher_is_better=self.higher_is_better,
            )
        share = self.prevalence
        if share is not None and not (isinstance(share, Real) and 0 < share < 1):
            raise InputError(
                "`prevalence=` is a share between 0 and 1, such as 0.02, not {share!r}.", share=share
            )
        if self.requirements and self.settings.interval == "none":
            raise InputError('`require=` is judged on an interval, so it cannot go with `interval="none"`.')
        if self.requirements and self.settings.level <= 0.5:
            raise InputError("`require=` is judged on a one-sided bound, which needs a `level=` above 0.5.")
        if self.champion is None and any(rule.versus for rule in self.requirements):
            raise InputError(
                "A rule of `require=` speaks of the champion. Name a model or a saved report in `champion=`."
            )
        for cut in cuts_of(self.threshold):
            if not (isinstance(cut, Goal) or (isinstance(cut, Real) and math.isfinite(cut))):
                raise InputError(
                    "`threshold=` takes a number, a Goal, or a dict of them by model, not {cut!r}.", cut=cut
                )
            if isinstance(cut, Integral) and float(cut) != int(cut):
                raise InputError(
                    "`threshold={cut}` has more digits than a float can hold. Subtract the same number from "
                    "it and from every score first.",
                    cut=cut,
                )

    @property
    def named(self) -> list[str]:
        """The keys in `metrics=` and in `require=`. A gap between groups names the metric that it is in."""
        required = [requirement.metric for requirement in self.requirements]
        stems = [split_gap(key)[0] if self.is_between_groups(key) else key for key in required]
        return list(dict.fromkeys([*self.metrics, *stems]))

    def is_champion(self, model: str) -> bool:
        return self.champion is not None and self.champion.name == model

    @property
    def champion_files(self) -> list[Path]:
        """The champion's saved report, if it was read from a file."""
        return [self.champion.path] if self.champion and self.champion.path else []

    def is_between_groups(self, key: str) -> bool:
        """Whether a key is that of a gap or a ratio between groups, and not a user's own."""
        return key not in self.own and bool(split_gap(key)[1])

    @property
    def row_values(self) -> list[RowValue]:
        """What the tasks and the named metrics need gathered from the rows."""
        return self._with_everyday(value for metric in self.named_metrics for value in metric.row_values)

    @property
    def row_values_to_keep(self) -> list[RowValue]:
        """The `row_values` to gather where summaries may be binned, or saved without the metrics."""
        return self._with_everyday(
            value for metric in self.named_metrics for value in metric.row_values_to_keep
        )

    def _with_everyday(self, named: Iterable[RowValue]) -> list[RowValue]:
        return list({value.name: value for value in (*self.everyday_row_values, *named)}.values())

    def check_without_rows(self) -> None:
        if needy := [metric.key for metric in self.named_metrics if metric.needs_rows]:
            raise InputError(
                "The metric {needy!r} needs all the rows at once, which batches and engines do not keep. "
                "Write it as a MeanMetric or a CountMetric, or evaluate a sample in memory.",
                needy=needy[0],
            )

    def metrics_for(self, catalogue: Catalogue, has_rows: bool) -> list[Metric]:
        """The task's everyday metrics, which findings read whatever is shown, and then those named."""
        own = {key: catalogue.adapted(metric) for key, metric in self.own.items()}
        named = list(filter(None, (own.get(key) or catalogue.find(key) for key in self.named)))
        # The findings tell by these keys that a model has scores, so they are taken even where it has none.
        of_scores = {metric.key for metric in catalogue.everyday if metric.reads in ("score", "proba")}
        if taken := self.own.keys() & of_scores:
            raise key_taken(min(taken))
        if not has_rows:
            self.check_without_rows()
        return list(dict.fromkeys([*catalogue.everyday, *named]))

    def cut_for(self, model: str) -> Cut | None:
        return self.threshold.get(model) if isinstance(self.threshold, Mapping) else self.threshold

    def cut_of_score(self, model: str) -> Cut | None:
        """The cut of a model whose counts are not settled by `pred=`, which is perhaps that of least cost."""
        cut = self.cut_for(model)
        return self.costs.as_goal() if cut is None and self.costs and self.least_cost else cut

    def costs_for(self, model: str) -> Costs | None:
        return self.costs or costs_of(self.cut_for(model))

    @property
    def cost_columns(self) -> dict[str, Any]:
        """The columns, or their names, that give each row its own cost, by option."""
        columns: dict[str, Any] = {}
        for costs in filter(None, [self.costs, *map(costs_of, cuts_of(self.threshold))]):
            for option, column in costs.columns.items():
                if cost_identity(columns.setdefault(option, column)) != cost_identity(column):
                    raise InputError(
                        "The goals take `{option}=` from different columns. Give them all the same one.",
                        option=option,
                    )
        return columns


def cuts_of(threshold: Thresholds) -> list[Cut]:
    if isinstance(threshold, Mapping):
        return list(threshold.values())
    return [] if threshold is None else [threshold]


def shared_costs(given: Costs | None, threshold: Thresholds) -> Costs | None:
    """The costs that were given for the report, or else those of the goals if they agree."""
    distinct = {each.identity: each for each in (given, *map(costs_of, cuts_of(threshold))) if each}
    if given and len(distinct) > 1:
        raise InputError("The goal has other costs than `cost_fp=` and `cost_fn=`. Give the costs once.")
    return next(iter(distinct.values())) if len(distinct) == 1 else None


def negated_cuts(threshold: Thresholds) -> Thresholds:
    """The same thresholds for the negated scores."""

    def one(cut: Cut) -> Cut:
        return cut if isinstance(cut, Goal) else negated(float(cut))

    if isinstance(threshold, Mapping):
        return {name: one(cut) for name, cut in threshold.items()}
    return None if threshold is None else one(threshold)


def check_language(lang: str) -> Language:
    check_choice("lang", lang, get_args(Language))
    return cast(Language, lang)


def check_models(option: str, by_model: Iterable[str], models: Collection[str]) -> None:
    if unknown := [name for name in by_model if name not in models]:
        raise InputError(
            "`{option}=` names {unknown}, but the models are {models}.",
            option=option,
            unknown=listing(unknown),
            models=listing(list(models)),
        )
