"""What a threshold should achieve."""

import math
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

from steelyard.errors import InputError, together
from steelyard.limits import MAX_MAGNITUDE

_MAXIMIZED = ("f1", "fbeta", "youden")
PROMISES = ("min_recall", "min_precision", "max_fpr")


@dataclass(frozen=True, eq=False)
class Costs:
    """What a false positive costs, and what a false negative does. Each is a number, a column or its name."""

    cost_fp: Any
    cost_fn: Any

    @classmethod
    def of(cls, cost_fp: object, cost_fn: object) -> "Costs | None":
        """The costs as the user gave them, checked. None if neither was given."""
        if cost_fp is None and cost_fn is None:
            return None
        if cost_fp is None or cost_fn is None:
            raise InputError("Give both costs: `cost_fp=` for a false alarm and `cost_fn=` for a miss.")
        return cls(checked_cost("cost_fp", cost_fp), checked_cost("cost_fn", cost_fn))

    @property
    def columns(self) -> dict[str, Any]:
        """The costs that are columns, by option."""
        return {option: cost for option, cost in vars(self).items() if not isinstance(cost, Real)}

    @property
    def by_row(self) -> tuple[bool, bool]:
        """Whether each negative has its own cost, and whether each positive has."""
        return "cost_fp" in self.columns, "cost_fn" in self.columns

    @property
    def factors(self) -> tuple[float, float]:
        """Each class's one cost, or 1 where a column gives its costs."""
        of_alarm, of_miss = self.by_row
        return 1.0 if of_alarm else self.cost_fp, 1.0 if of_miss else self.cost_fn

    @property
    def identity(self) -> tuple[object, object]:
        """A value that is equal for equal costs."""
        return cost_identity(self.cost_fp), cost_identity(self.cost_fn)

    def as_goal(self) -> "Goal":
        """The goal of the least cost."""
        return Goal(cost_fp=self.cost_fp, cost_fn=self.cost_fn)


@dataclass(frozen=True, kw_only=True, slots=True)
class Goal:
    """What a threshold should achieve.

    Pass one as `threshold=`, and steelyard chooses the threshold. A goal has one aim. `min_recall`,
    `min_precision` and `max_fpr` are promises about new rows, which hold with the report's `level` as their
    probability. Where the rows are too few for a promise, the report says so.

    Parameters
    ----------
    maximize : {"f1", "fbeta", "youden"}, optional
        The metric to make as high as possible. Youden's index is recall less the false positive rate.
    beta : float, default 1
        For "fbeta": how many times as important recall is as precision.
    min_recall : float, optional
        The least share of the positive rows to flag.
    min_precision : float, optional
        The least share of the flagged rows that are to be positive.
    max_fpr : float, optional
        The largest share of the negative rows to flag.
    budget : int or float, optional
        The most rows to flag: a count, or a share below 1.
    cost_fp : float, array-like or str, optional
        What a false positive costs. With no other aim, the threshold makes the total of both costs least.
        Beside another aim, the costs price the threshold that it chooses.
    cost_fn : float, array-like or str, optional
        What a false negative costs. Either cost may be a column, or its name, with each row's own.

    Examples
    --------
    >>> import steelyard as sy
    >>> goal = sy.Goal(maximize="f1")
    >>> sy.evaluate([0, 0, 1, 1], score=[0.1, 0.2, 0.3, 0.4], threshold=goal)["f1"].value
    1.0
    """

    maximize: str | None = None
    beta: float = 1
    min_recall: float | None = None
    min_precision: float | None = None
    max_fpr: float | None = None
    budget: int | float | None = None
    cost_fp: Any = None
    cost_fn: Any = None

    def __post_init__(self) -> None:
        aims = self._aims()
        if not aims:
            raise InputError(
                'A goal needs an aim: `maximize="f1"`, `min_recall=`, `min_precision=`, `max_fpr=`, '
                "`budget=`, or `cost_fp=` with `cost_fn=`."
            )
        if len(aims) > 1:
            given = together([f"`{aim}=`" for aim in aims])
            raise InputError(
                "A goal has one aim, but this one has {given}. Keep one, and check the rest with `require=`.",
                given=given,
            )
        costs = Costs.of(self.cost_fp, self.cost_fn)
        for option, value in (self._tidied() | (vars(costs) if costs else {})).items():
            object.__setattr__(self, option, value)

    @property
    def aim(self) -> str:
        """Which aim the goal has.

        Returns
        -------
        str
            The name of the option that is set, or "cost".

        Examples
        --------
        >>> Goal(min_recall=0.9).aim
        'min_recall'
        """
        return self._aims()[0]

    @property
    def cost_column(self) -> Any:
        """The column that holds the cost of missing each row.

        Returns
        -------
        array-like, str or None
            `cost_fn`, or None where that is one number or is not set.

        Examples
        --------
        >>> Goal(cost_fp=5, cost_fn="amount").cost_column
        'amount'
        """
        return None if isinstance(self.cost_fn, Real) else self.cost_fn

    def _aims(self) -> list[str]:
        aims = [aim for aim in ("maximize", *PROMISES, "budget") if getattr(self, aim) is not None]
        return aims if aims or (self.cost_fp is None and self.cost_fn is None) else ["cost"]

    def _tidied(self) -> dict[str, Any]:
        """Check the aim's options, and return them as plain Python values."""
        aim, beta = self.aim, _positive("beta", self.beta)
        maximize = _maximized(self.maximize) if aim == "maximize" else None
        if beta != 1 and maximize not in ("f1", "fbeta"):
            raise InputError('`beta=` goes with `maximize="fbeta"` only.')
        if aim == "maximize":
            return {"maximize": maximize if beta == 1 else "fbeta", "beta": beta}
        if aim == "budget":
            return {"budget": _budget(self.budget)}
        return {} if aim == "cost" else {aim: _promised(aim, getattr(self, aim))}


def checked_cost(option: str, cost: object) -> Any:
    """A number as a plain one above 0. A column is checked when it is read."""
    return _positive(option, cost) if isinstance(cost, Real) else cost


def cost_identity(cost: object) -> object:
    """A value that is equal for equal costs. Columns of numbers are equal only if they are one object."""
    return cost if isinstance(cost, Real | str) else ("column", id(cost))


def costs_of(cut: object) -> Costs | None:
    """The costs of a goal that has any."""
    return Costs.of(cut.cost_fp, cut.cost_fn) if isinstance(cut, Goal) else None


def _number(value: object) -> float:
    """NaN, which fails every check of a range, for whatever is no number."""
    return float(value) if isinstance(value, Real) and not isinstance(value, bool) else math.nan


def _maximized(name: object) -> str:
    folded = str(name).lower().replace("-", "").replace("_", "")
    if folded not in _MAXIMIZED:
        raise InputError(
            '`maximize=` must be f1, fbeta or youden, not {name!r}. For F2, pass `maximize="fbeta"` and '
            "`beta=2`.",
            name=getattr(name, "key", name),
        )
    return folded


def _positive(option: str, value: object) -> float:
    number = _number(value)
    if not 0 < number < math.inf:
        raise InputError("`{option}=` must be a number above 0, not {value!r}.", option=option, value=value)
    if not 1 / MAX_MAGNITUDE < number < MAX_MAGNITUDE:
        raise InputError(
            "`{option}=` is {number:g}. Scale it to be nearer to 1.", option=option, number=number
        )
    return number


def _promised(option: str, value: object) -> float:
    number, example = _number(value), 0.05 if option == "max_fpr" else 0.95
    if number == round(example):
        raise InputError(
            "No number of rows can promise a `{option}=` of {number:g} on new ones. Ask for {example}, say.",
            option=option,
            number=number,
            example=example,
        )
    if not 0 < number < 1:
        raise InputError(
            "`{option}=` is a share between 0 and 1, such as {example}, not {value!r}.",
            option=option,
            example=example,
            value=value,
        )
    return number


def _budget(value: object) -> int | float:
    number = _number(value)
    if 0 < number < 1:
        return number
    if number == 1 and not isinstance(value, Integral):
        raise InputError("A `budget=` of 1.0 could be one row or all. Give 1, or a share below 1.")
    if not (number >= 1 and number.is_integer()):
        raise InputError(
            "`budget=` is a count of rows, such as 200, or a share below 1, such as 0.05, not {value!r}.",
            value=value,
        )
    return int(number)
