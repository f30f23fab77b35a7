"""What a threshold should achieve."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True, kw_only=True)
class Goal:
    maximize: str | None = None
    beta: float = 1
    min_recall: float | None = None
    min_precision: float | None = None
    max_fpr: float | None = None
    budget: int | float | None = None
    cost_fp: float | None = None
    cost_fn: Any = None
