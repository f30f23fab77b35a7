"""Rankings whose parts stay on an engine."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, NamedTuple, TypeVar

import numpy as np

from steelyard.errors import InputError
from steelyard.rows.column import Floats
from steelyard.sources.large.engine import Engine
from steelyard.sources.large.ranges import Bucket, PartId, ShufflePlan
from steelyard.summaries.batches.partial import RankingId
from steelyard.summaries.ranks import Flagged, Ranking, Ranks

Outcome = TypeVar("Outcome")
Work = Callable[[Ranks], Any]

# Past this many rounds, whatever is still unanswered is asked on its own when it is needed.
_MOST_ROUNDS = 100


class Part(NamedTuple):
    """What the driver knows of a part. It has `distinct` scores at the least."""

    name: PartId
    bucket: int
    own: Flagged
    extent: tuple[float, float]
    distinct: int


class _UnansweredError(Exception):
    """Ends a rehearsal at a question whose answer has yet to be fetched."""


@dataclass(frozen=True, eq=False)
class Stored(Ranking):
    store: "Store"
    parts: list[Part]

    def map(self, work: Callable[[Ranks], Outcome]) -> list[Outcome]:
        return self.store.answer(self, work)

    @cached_property
    def whole(self) -> Flagged:
        return Flagged(*np.sum([part.own for part in self.parts], axis=0))

    @cached_property
    def extent(self) -> tuple[float, float]:
        return self.parts[-1].extent[0], self.parts[0].extent[1]

    def distinct(self, most: int) -> Floats | None:
        return None if sum(part.distinct for part in self.parts) > most else super().distinct(most)


class Store:
    """Shuffles the runs that the engine kept, and then takes questions to the parts."""

    def __init__(self, engine: Engine, plan: ShufflePlan) -> None:
        self._engine = engine
        self._answers: dict[tuple[Stored, bytes], list[Any]] = {}
        self._waiting: dict[tuple[Stored, bytes], Work] | None = None
        engine.shuffle(plan.cut, plan.merge, plan.buckets)
        surveys = engine.ask({bucket: partial(_survey, bucket) for bucket in range(plan.buckets)})
        parts: dict[RankingId, list[Part]] = defaultdict(list)
        for part in sorted(
            (part for some in surveys.values() for part in some), key=lambda part: -part.name[1]
        ):
            parts[part.name[0]].append(part)
        self.rankings = {key: Stored(self, some) for key, some in parts.items()}

    def answer(self, ranking: Stored, work: Work) -> list[Any]:
        if self._engine.dumps is None:
            return self._fetch([(ranking, work)])[0]
        question = ranking, self._engine.dumps(work)
        if question not in self._answers:
            if self._waiting is not None:
                self._waiting[question] = work
                raise _UnansweredError
            self._answers[question] = self._fetch([(ranking, work)])[0]
        return list(self._answers[question])

    def rehearse(self, tasks: Sequence[Callable[[], Outcome]]) -> dict[int, Outcome]:
        """Run the tasks in step, with one job for the next question of all; later runs find their answers.

        Returns the outcome of each task that came to its end, by position.
        """
        outcomes: dict[int, Outcome] = {}
        for _ in range(_MOST_ROUNDS):
            waiting: dict[tuple[Stored, bytes], Work] = {}
            self._waiting = waiting
            try:
                for at, task in enumerate(tasks):
                    if at not in outcomes:
                        with suppress(_UnansweredError):
                            outcomes[at] = task()
            finally:
                self._waiting = None
            if not waiting:
                break
            answers = self._fetch([(ranking, work) for (ranking, _), work in waiting.items()])
            self._answers.update(zip(waiting, answers, strict=True))
        return outcomes

    def _fetch(self, questions: list[tuple[Stored, Work]]) -> list[list[Any]]:
        by_bucket = defaultdict(list)
        for ranking, work in questions:
            above = np.zeros_like(ranking.whole.weight_sum)
            for part in ranking.parts:
                by_bucket[part.bucket].append((work, part.name, above, ranking.whole.weight_sum))
                above = above + part.own.weight_sum
        answers = self._engine.ask({bucket: partial(_work_on, some) for bucket, some in by_bucket.items()})
        for answer in answers.values():
            if isinstance(answer, InputError):
                raise answer
        queues = {bucket: iter(some) for bucket, some in answers.items()}
        return [[next(queues[part.bucket]) for part in ranking.parts] for ranking, _ in questions]


def _survey(bucket: int, parts: Bucket) -> list[Part]:
    def distinct(ranks: Ranks) -> int:
        return 1 + max(int(np.count_nonzero(run.scores[1:] != run.scores[:-1])) for run in ranks.runs())

    return [Part(name, bucket, ranks.own, ranks.extent, distinct(ranks)) for name, ranks in parts.items()]


def _work_on(questions: list[tuple[Work, PartId, Floats, Floats]], parts: Bucket) -> Any:
    """The answers, or the error of a user's function, whose message an engine would bury."""
    try:
        return [
            work(replace(parts[name], above=above, totals=totals)) for work, name, above, totals in questions
        ]
    except InputError as error:
        return error.with_traceback(None)
