"""The gradient of any formula of counts, found by running the formula on dual numbers."""

from collections.abc import Callable
from typing import Any, NamedTuple, cast

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

from steelyard.formulas.counts import CountFormula
from steelyard.jit import kernel
from steelyard.rows.column import Array, Floats
from steelyard.summaries.confusion import Counts

# The derivative of each operation by each of its arguments.
_PARTIALS: dict[Any, Callable[..., tuple[Any, ...]]] = {
    np.add: lambda a, b: (1.0, 1.0),
    np.subtract: lambda a, b: (1.0, -1.0),
    np.multiply: lambda a, b: (b, a),
    np.divide: lambda a, b: (1 / b, -a / b / b),
    np.maximum: lambda a, b: (a >= b, a < b),
    np.minimum: lambda a, b: (a <= b, a > b),
    np.absolute: lambda a: (np.sign(a),),
    np.sqrt: lambda a: (0.5 / np.sqrt(a),),
}


class _Dual(NDArrayOperatorsMixin):
    """A value for each class, or one for all, and its `gradient` by [kind of cell, class].

    A class's own value depends on that class's cells alone. So a sum over the classes keeps the very same
    gradients, and the cost grows with the classes, where finite differences would cost their square.
    """

    def __init__(self, value: Any, gradient: Floats) -> None:
        self.value, self.gradient = value, gradient

    @property
    def ndim(self) -> int:
        return np.ndim(self.value)

    def __getitem__(self, code: int) -> "_Dual":
        return _Dual(self.value[code], self.gradient * (np.arange(len(self.value)) == code))

    def __array_ufunc__(self, operation: Any, method: str, *arguments: Any, **options: Any) -> Any:
        if method == "reduce" and operation is np.add:
            return _Dual(np.add.reduce(self.value, **options), self.gradient)
        values = [_plain(argument) for argument in arguments]
        value = operation(*values)
        if value.dtype == bool:
            return value
        gradient: Any = 0.0
        for argument, partial in zip(arguments, _PARTIALS[operation](*values), strict=True):
            if isinstance(argument, _Dual):
                assert argument.value.shape == value.shape, "a total may not be spread back over the classes"
                gradient = gradient + argument.gradient * partial
        return _Dual(value, gradient)

    def __array_function__(self, function: Any, types: Any, arguments: Any, options: Any) -> Any:
        if function is not np.where:
            return NotImplemented
        condition, choices = _plain(arguments[0]), arguments[1:]
        gradients = (choice.gradient if isinstance(choice, _Dual) else 0.0 for choice in choices)
        return _Dual(np.where(condition, *map(_plain, choices)), np.where(condition, *gradients))


def _plain(number: Any) -> Any:
    return number.value if isinstance(number, _Dual) else number


def differentiable(formula: CountFormula) -> CountFormula:
    """A formula of each class's own counts, made able to carry gradients whatever arithmetic it uses."""

    def with_gradient(cells: Counts) -> Floats:
        if not isinstance(cells.tp, _Dual):
            return formula(cells)
        duals = cast(list[_Dual], cells)
        values = np.array([dual.value for dual in duals])
        # Central differences, but an empty cell can only grow, and a root or a logarithm is steep there.
        smallest = np.where(values > 0, values, np.inf).min(axis=0)
        steps = np.where(values > 0, 1e-5 * values, 0.5 * np.minimum(smallest, values.sum(axis=0) / 100))
        gradient: Any = 0.0
        for cell, dual in enumerate(duals):
            up, down = values.copy(), values.copy()
            up[cell] += steps[cell]
            down[cell] = np.maximum(down[cell] - steps[cell], 0)
            slope = (formula(Counts(*up)) - formula(Counts(*down))) / (up[cell] - down[cell])
            gradient = gradient + dual.gradient * np.nan_to_num(slope)
        return cast(Floats, _Dual(formula(Counts(*values)), gradient))

    return with_gradient


@kernel
def _by_cell(gradients: Floats, truth: Array, predicted: Array, out: Floats) -> None:
    for row in range(len(truth)):
        actual, guess = np.uint64(truth[row]), np.uint64(predicted[row])
        right, wrong = gradients[0, actual], gradients[1, actual] + gradients[2, guess]
        out[row] = right if actual == guess else wrong


class Gradients(NamedTuple):
    """How a metric moves with one more row, by class.

    A correct row moves it by its class's `right`. A wrong one moves it by its true class's `missed` plus its
    predicted class's `taken`.
    """

    right: Floats
    missed: Floats
    taken: Floats

    @classmethod
    def of(cls, formula: CountFormula, counts: Counts) -> "Gradients":
        seeds = np.repeat(np.eye(4)[:, :, None], len(counts.tp), axis=2)
        duals: Any = map(_Dual, counts, seeds)
        with np.errstate(divide="ignore", invalid="ignore"):
            tp, fp, fn, tn = cast(_Dual, formula(Counts(*duals))).gradient
        others = tn.sum() - tn  # A row is a true negative of every class that it does not touch.
        return cls(tp + others, fn + others, fp - tn)

    def at(self, truth: Array, predicted: Array) -> Floats:
        out = np.empty(len(truth))
        _by_cell(np.array(self), truth, predicted, out)
        return out

    def flips(self, counts: Counts) -> Floats:
        """For each class that has rows, how far the metric moves when one turns from wrong to right."""
        elsewhere = (self.taken.sum() - self.taken) / max(len(self.taken) - 1, 1)
        steps: Floats = (self.right - self.missed - elsewhere)[counts.actual > 0]
        return steps
