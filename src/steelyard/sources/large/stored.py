"""Rankings whose parts stay on an engine, and the questions that are put to them in batches."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np

from steelyard.batches.partial import RankingId
from steelyard.errors import InputError
from steelyard.rows.column import Floats
from steelyard.sources.large.engine import Engine
from steelyard.sources.large.ranges import Bucket, PartId, ShufflePlan
from steelyard.summaries.questions import Question, Work
from steelyard.summaries.ranks import Flagged, Ranking, Ranks, Returned

# The driver gets the distinct scores of all the rows where they are as few as a curve or a fit would read.
_MOST_DISTINCT = 2_000


class Part(NamedTuple):
    """What the driver knows of one range of a ranking. `distinct` has its scores, if they are few."""

    name: PartId
    bucket: int
    own: Flagged
    extent: tuple[float, float]
    distinct: Floats | None


@dataclass(frozen=True, eq=False)
class Stored(Ranking):
    """A ranking in the `store`, with its parts from the highest scores down."""

    store: "Store"
    name: RankingId
    parts: list[Part]

    def map(self, work: Callable[[Ranks], Returned]) -> list[Returned]:
        return self.store.answer(self, work)

    def flagged(self, thresholds: Floats) -> Flagged:
        return Flagged(*np.sum(self.map(Question.flagged(self, thresholds).work), axis=0))

    def cutoffs(self, weight_sums: Floats, classes: Sequence[int] = (0, 1)) -> Floats:
        highest: Floats = np.max(self.map(Question.cutoffs(self, weight_sums, classes).work), axis=0)
        return highest

    @cached_property
    def whole(self) -> Flagged:
        return Flagged(*np.sum([part.own for part in self.parts], axis=0))

    @cached_property
    def extent(self) -> tuple[float, float]:
        return self.parts[-1].extent[0], self.parts[0].extent[1]

    def distinct(self, most: int) -> Floats | None:
        if most > _MOST_DISTINCT or self.name.group.by is not None:
            return super().distinct(most)
        known = [part.distinct for part in reversed(self.parts) if part.distinct is not None]
        return (
            np.concatenate(known) if len(known) == len(self.parts) and sum(map(len, known)) <= most else None
        )


class Store:
    """Shuffles the runs that the engine kept into parts, and then takes questions to them.

    A job on Dask or Spark is slow to start, so `ask` takes many questions in one and remembers the answers.
    """

    def __init__(self, engine: Engine, plan: ShufflePlan) -> None:
        self._engine = engine
        self._answers: dict[tuple[Ranking, bytes], list[Any]] = {}
        self._times_asked = Counter[tuple[str, int, bytes]]()
        engine.shuffle(plan.cut, plan.merge, plan.buckets)
        surveys = engine.ask({bucket: partial(_survey, bucket) for bucket in range(plan.buckets)})
        parts: dict[RankingId, list[Part]] = defaultdict(list)
        for part in sorted(
            (part for some in surveys.values() for part in some), key=lambda part: -part.name[1]
        ):
            parts[part.name[0]].append(part)
        self.rankings = {name: Stored(self, name, some) for name, some in parts.items()}

    def ask(self, questions: Iterable[Question]) -> None:
        """Fetch the answers to all these in one job, for when the rankings are asked the same."""
        if (dumps := self._engine.dumps) is not None:
            keyed = {
                (question.ranking, dumps(question.work)): question
                for question in questions
                if isinstance(question.ranking, Stored)
            }
            if new := {key: question for key, question in keyed.items() if key not in self._answers}:
                self._answers.update(zip(new, self._fetch([*new.values()]), strict=True))

    def answer(self, ranking: Stored, work: Work) -> list[Any]:
        """The work's outcome on each part. What a second slice is asked goes to all the model's slices."""
        if self._engine.dumps is None:
            return self._fetch([Question(ranking, work)])[0]
        key, (group, model, column) = (ranking, self._engine.dumps(work)), ranking.name
        if key not in self._answers:
            self._times_asked[model, column, key[1]] += group.by is not None
            asked = [ranking]
            if self._times_asked[model, column, key[1]] > 1:
                asked += [other for name, other in self.rankings.items() if name[1:] == (model, column)]
            self.ask(Question(each, work) for each in asked)
        return list(self._answers[key])

    def _fetch(self, questions: list[Question]) -> list[list[Any]]:
        by_bucket, buckets = defaultdict(list), []
        for ranking, work in questions:
            assert isinstance(ranking, Stored)
            above = np.zeros_like(ranking.whole.weight_sum)
            for part in ranking.parts:
                by_bucket[part.bucket].append((work, part.name, above, ranking.whole.weight_sum))
                above = above + part.own.weight_sum
            buckets.append([part.bucket for part in ranking.parts])
        answers = self._engine.ask({bucket: partial(_work_on, some) for bucket, some in by_bucket.items()})
        for answer in answers.values():
            if isinstance(answer, InputError):
                raise answer
        queues = {bucket: iter(some) for bucket, some in answers.items()}
        return [[next(queues[bucket]) for bucket in some] for some in buckets]


def _survey(bucket: int, parts: Bucket) -> list[Part]:
    return [
        Part(
            name,
            bucket,
            ranks.own,
            ranks.extent,
            ranks.distinct(_MOST_DISTINCT if name[0].group.by is None else 0),
        )
        for name, ranks in parts.items()
    ]


def _work_on(questions: list[tuple[Work, PartId, Floats, Floats]], parts: Bucket) -> Any:
    """The answers, or the error of a user's function, whose message an engine would bury."""
    try:
        return [
            work(replace(parts[name], above=above, totals=totals)) for work, name, above, totals in questions
        ]
    except InputError as error:
        return error.with_traceback(None)
