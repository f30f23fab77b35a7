"""Turning the text of flags into the arguments of `evaluate`."""

import re
from dataclasses import fields
from functools import partial
from typing import Any

from steelyard.errors import InputError
from steelyard.inference.goal import Goal
from steelyard.tasks.registry import matrix_reader

_COMMA = re.compile("[,，]")


def as_options(flags: dict[str, Any]) -> dict[str, Any]:
    """Parse the flags. Those that were not given are left out, so that the library's defaults hold."""
    options = {
        name: value if name in ("reference", "champion") else _as_typed(value)
        for name, value in flags.items()
        if value not in (None, [])
    }
    aims = [field.name for field in fields(Goal) if field.name not in ("cost_fp", "cost_fn")]
    goal = {name: options.pop(name) for name in aims if name in options}
    if goal and "threshold" in options:
        raise InputError(
            "`threshold=` sets the threshold and `{goal}=` chooses it. Give one of them.",
            goal=next(iter(goal)),
        )
    options = _parsed(options)
    if matrix_reader(options.get("task")):  # Each flag then lists the columns of one model.
        options |= {name: _tables(options[name], name) for name in ("pred", "score") if name in options}
    return options | {"threshold": Goal(**_parsed(goal))} if goal else options


def _as_typed(value: Any) -> Any:
    """Decode as UTF-8 the bytes that Python leaves undecoded under an ASCII locale. It is not for paths."""
    if isinstance(value, list):
        return list(map(_as_typed, value))
    return (
        value.encode(errors="surrogateescape").decode(errors="replace") if isinstance(value, str) else value
    )


def _parsed(flags: dict[str, Any]) -> dict[str, Any]:
    return {name: _PARSERS[name](value) if name in _PARSERS else value for name, value in flags.items()}


def column_list(text: str) -> list[str]:
    """The names in a flag such as `--score a,b,c`."""
    return _items(_as_typed(text))


def _items(text: str) -> list[str]:
    return [item.strip() for item in _COMMA.split(text) if item.strip()]


def _number(text: str, option: str) -> float:
    try:
        return float(text[:-1]) / 100 if text.endswith("%") else float(text)
    except ValueError:
        raise InputError("`{option}=` takes a number, not {text!r}.", option=option, text=text) from None


def _labels(text: str) -> list[str] | dict[str, str]:
    # The equals sign in a label such as <=50K does not start a display name.
    pairs = [re.split(r"\s*(?<![<>=])=\s*", item, maxsplit=1) for item in _items(text)]
    named = {pair[0]: pair[-1] for pair in pairs}
    return named if len(named) == len(pairs) else [pair[0] for pair in pairs]


def _tables(models: list[str], option: str) -> dict[str, list[str]]:
    named = {}
    for place, text in enumerate(models, 1):
        name, sign, rest = text.partition("=")
        # In "y=cat,y=dog" the signs belong to the columns' names.
        has_name = sign and "=" not in rest and not _COMMA.search(name) and not name.endswith(("<", ">"))
        default = "model" if len(models) == 1 else f"model {place}"
        if option != "proba" and len(models) > 1 and not _COMMA.search(text):
            default = text
        named[name if has_name else default] = _items(rest if has_name else text)
    if len(named) < len(models):
        raise InputError("`{option}=` gives two models the same name. Give each its own.", option=option)
    return named


def _quantiles(models: list[str]) -> dict[str, dict[str, str]]:
    named = {}
    for place, text in enumerate(models, 1):
        # A colon after the first equals sign belongs to a column's name.
        name = text.partition("=")[0].rpartition(":")[0]
        pairs = [item.partition("=") for item in _items(text.removeprefix(f"{name}:"))]
        columns = {level.strip(): column.strip() for level, _, column in pairs}
        if not (columns and all(columns.values())) or len(columns) < len(pairs):
            raise InputError(
                "`quantiles=` takes each level once with its column, as in 0.1=q10,0.9=q90, not {text!r}.",
                text=text,
            )
        named[name or ("model" if len(models) == 1 else f"model {place}")] = columns
    if len(named) < len(models):
        raise InputError("`quantiles=` gives two models the same name. Give each its own.")
    return named


def _thresholds(texts: list[str]) -> float | dict[str, float]:
    by_model = {
        name: _number(value, "threshold") for name, _, value in (text.rpartition("=") for text in texts)
    }
    if len(texts) > 1 and ("" in by_model or len(by_model) < len(texts)):
        raise InputError("Give `threshold=` once for all models, or once for each as MODEL=NUMBER.")
    return by_model.get("", by_model)


def _references(texts: list[str]) -> dict[str, str | None]:
    by_column = {column: group or None for column, _, group in (text.partition("=") for text in texts)}
    if len(by_column) < len(texts):
        raise InputError("`fairness=` names a column twice. Name each once.")
    return by_column


def _amount_or_column(text: str) -> float | str:
    try:
        return float(text)
    except ValueError:
        return text


# These may be typed as percentages.
_SHARES = (
    "min_recall",
    "min_precision",
    "max_fpr",
    "prevalence",
    "level",
    "margin",
    "expect",
    "selection_rate",
)
_PARSERS: dict[str, Any] = {
    "labels": _labels,
    "proba": partial(_tables, option="proba"),
    "logits": partial(_tables, option="logits"),
    "quantiles": _quantiles,
    "threshold": _thresholds,
    "fairness": _references,
    **dict.fromkeys(
        ("metrics", "categorical"), lambda texts: [item for text in texts for item in _items(text)]
    ),
    "budget": lambda text: int(text) if text.isdecimal() else _number(text, "budget"),
    **{name: partial(_number, option=name) for name in _SHARES},
    **dict.fromkeys(("cost_fp", "cost_fn"), _amount_or_column),
}
