"""Looking a built-in metric up by its key."""

import math
from functools import lru_cache

from steelyard.families.catalogue import Catalogue
from steelyard.families.metric import Definition, Metric
from steelyard.rows.column import Task
from steelyard.tasks.binary import metrics as binary
from steelyard.tasks.multiclass import metrics as multiclass
from steelyard.tasks.regression import metrics as regression

CATALOGUES: dict[Task, Catalogue] = {
    "binary": binary.METRICS,
    "multiclass": multiclass.METRICS,
    "regression": regression.METRICS,
}
# Every metric that the manual lists, and every diagnostic.
METRICS = {key: metric for each in CATALOGUES.values() for key, metric in each.listed.items()}
DIAGNOSTICS = {figure.key: figure for each in CATALOGUES.values() for figure in each.diagnostics}


def tasks_with(key: str) -> list[Task]:
    return [task for task, catalogue in CATALOGUES.items() if catalogue.find(key)]


@lru_cache(maxsize=1024)
def find_metric(key: str) -> Metric | None:
    return next(filter(None, (catalogue.find(key) for catalogue in CATALOGUES.values())), None)


def built_in(key: str) -> Definition | None:
    """The metric or the diagnostic with this key."""
    return find_metric(key) or DIAGNOSTICS.get(key)


def users_own(key: str, higher_is_better: bool | None = True) -> Definition:
    """What is known of a user's metric once its function is gone, as in a saved report."""
    return Definition(key, higher_is_better=higher_is_better, low=-math.inf, high=math.inf, has_unit=True)
