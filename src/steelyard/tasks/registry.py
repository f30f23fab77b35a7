"""Every task by its name, and looking a built-in metric up among them."""

import difflib
from functools import lru_cache

from steelyard.errors import InputError, listing
from steelyard.families.metric import Definition, Metric
from steelyard.results.result import Language, Result
from steelyard.rows.inputs import MatrixReader
from steelyard.tasks.binary.task import Binary
from steelyard.tasks.multiclass.task import Multiclass
from steelyard.tasks.multilabel.task import Multilabel
from steelyard.tasks.regression.task import Regression
from steelyard.tasks.scores.task import Scores
from steelyard.tasks.task import Task
from steelyard.wording.view import View

TASKS: dict[str, Task] = {
    "binary": Binary(),
    "multiclass": Multiclass(),
    "regression": Regression(),
    "multilabel": Multilabel(),
    "scores": Scores(),
}

# Every metric that the manual lists, and every diagnostic.
# Where two tasks have a key, it stands for the first one's metric.
METRICS: dict[str, Metric] = {}
for _task in TASKS.values():
    METRICS |= {key: metric for key, metric in _task.metrics.listed.items() if key not in METRICS}
DIAGNOSTICS = {figure.key: figure for task in TASKS.values() for figure in task.metrics.diagnostics}


def view_of(result: Result, lang: Language | None = None, full: bool = False) -> View:
    return View(result, TASKS[result.task].catalogue(result), lang or result.lang, full)


def matrix_reader(task: object) -> MatrixReader | None:
    """The reader of the task that the user named, if its truth is a matrix."""
    return TASKS[task].matrix_reader if isinstance(task, str) and task in TASKS else None


def tasks_with(key: str) -> list[str]:
    return [name for name, task in TASKS.items() if task.metrics.find(key)]


@lru_cache(maxsize=1024)
def find_metric(key: str) -> Metric | None:
    return next(filter(None, (task.metrics.find(key) for task in TASKS.values())), None)


def built_in(key: str) -> Definition | None:
    """The metric or the diagnostic with this key."""
    return find_metric(key) or DIAGNOSTICS.get(key)


def known_metric(key: str) -> str:
    if built_in(key) is None:
        near = difflib.get_close_matches(key.lower(), [*METRICS, *DIAGNOSTICS]) or list(METRICS)
        raise InputError("There is no metric {key!r}. Choose from {near}.", key=key, near=listing(near, 40))
    return key
