"""Only the tasks and the metric families know a task by its name or a metric by its key."""

import ast
from pathlib import Path

import pytest

import steelyard
from steelyard.tasks.registry import DIAGNOSTICS, METRICS, TASKS

SOURCE = Path(steelyard.__file__).parent
# A place is a folder, a file, or one top-level definition of a file.
OWNERS = ("tasks/", "families/")
# These follow scikit-learn: its names of metrics, and its classifiers and regressors.
SCIKIT_LEARN = ("metrics/", "api/bootstrap_schema.py:_KEYS")
ESTIMATORS = ("sources/estimators/", "rows/fitted.py", "api/estimators.py:_class_options", "api/baseline.py")
# These work out which task the input is of, or read it before that is known.
SCHEMA_INFERENCE = (
    "rows/column.py:TaskName",
    "rows/column.py:TASKS_WITHOUT_TRUTH",
    "rows/schema.py",
    "rows/classes.py",
    "rows/one_hot.py:_check_zeros_and_ones",
    "api/bootstrap_schema.py",
    "sources/files/reader.py",
    "sources/suggest/candidates.py",
    "sources/suggest/__init__.py:suggest",
)
# Here `classes` or `positive` is an optional argument, whose absence does not tell the task.
OPTIONAL_ARGUMENTS = (
    "api/evaluation.py:_two_labels",
    "batches/setup.py:_with_plain_labels",
    "rows/codes.py:recode",
    "sources/large/on_spark.py:_with_headers",
)
# A goal's aims, a flag of `plan` and the columns of the table of classes are spelt like keys.
SPELT_LIKE_KEYS = (
    "inference/goal.py",
    "cli/arguments.py:_SHARES",
    "sections/gate/tuning.py:_FLATTERING",
    "inference/clusters/__init__.py",
)

# The stored format of a summary spells out the tasks, and has fields that are named like two metrics.
MAY_NAME_TASKS = (
    *OWNERS,
    "metrics/",
    *ESTIMATORS,
    *SCHEMA_INFERENCE,
    *OPTIONAL_ARGUMENTS,
    "batches/storage.py",
)
MAY_NAME_KEYS = (*OWNERS, *SCIKIT_LEARN, *SPELT_LIKE_KEYS, "batches/loading.py")
NULLABLE = ("classes", "positive")


def texts_looked_for(node):
    """The text literals that this node compares something with, or looks something up by."""
    match node:
        case ast.Compare(left=left, comparators=others):
            parts = [left, *others]
        case ast.MatchValue(value=value) | ast.Subscript(slice=value):
            parts = [value]
        case ast.Call(func=ast.Attribute(attr="get" | "pop"), args=[first, *_]):
            parts = [first]
        case ast.Tuple() | ast.List() | ast.Set() if all(isinstance(one, ast.Constant) for one in node.elts):
            parts = node.elts
        case ast.Dict(keys=keys):
            parts = keys
        case _:
            parts = []
    return {part.value for part in parts if isinstance(part, ast.Constant) and isinstance(part.value, str)}


def compared_with_none(node):
    """The name of what this node compares with None."""
    match node:
        case ast.Compare(
            left=ast.Name(id=name) | ast.Attribute(attr=name), comparators=[ast.Constant(value=None)]
        ):
            return name
    return None


def breaches(tree, names, nullable=()):
    """The lines that use one of `names`, or branch on one of `nullable` being None, which no assert does."""
    asserted = {node.test for node in ast.walk(tree) if isinstance(node, ast.Assert)}
    return {
        node.lineno
        for node in ast.walk(tree)
        if texts_looked_for(node) & names or (compared_with_none(node) in nullable and node not in asserted)
    }


@pytest.fixture(scope="module")
def definitions():
    """Each top-level statement of the source, with its place."""
    found = []
    for path in sorted(SOURCE.rglob("*.py")):
        for node in ast.parse(path.read_text("utf-8")).body:
            name = ast.unparse(node.targets[0]) if isinstance(node, ast.Assign) else getattr(node, "name", "")
            found.append((f"{path.relative_to(SOURCE).as_posix()}:{name}", node))
    return found


def outside(definitions, allowed, names, nullable=()):
    others = ((place, node) for place, node in definitions if not place.startswith(allowed))
    return [f"{place}, line {line}" for place, node in others for line in breaches(node, names, nullable)]


def test_nothing_else_asks_which_task_it_is(definitions):
    assert outside(definitions, MAY_NAME_TASKS, set(TASKS), NULLABLE) == []


def test_nothing_else_knows_a_metric_by_its_key(definitions):
    assert outside(definitions, MAY_NAME_KEYS, {*METRICS, *DIAGNOSTICS}) == []


@pytest.mark.parametrize(
    "source",
    [
        'task == "binary"',
        'key in ("rmse", "mae")',
        'LOSSES = {"rmse"}',
        'metrics["rmse"]',
        'metrics.get("rmse")',
        '{"binary": 1}[task]',
        'match task:\n case "binary": pass',
        "1 if rows.classes is None else 2",
        "if positive is not None: pass",
    ],
)
def test_the_check_sees_each_way_of_asking(source):
    assert breaches(ast.parse(source), {"binary", "rmse"}, NULLABLE)


def test_the_check_lets_messages_and_assertions_pass():
    assert not breaches(ast.parse("assert classes is not None\nprint('binary')"), {"binary"}, NULLABLE)
