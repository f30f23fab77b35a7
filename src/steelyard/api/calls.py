"""Errors for a wrong call of a public function, which show the right call."""

import difflib
from collections.abc import Callable, Collection
from functools import wraps
from inspect import signature
from typing import Any, ParamSpec, TypeVar

from steelyard.errors import InputError
from steelyard.messages import Message, translated

Arguments = ParamSpec("Arguments")
Returned = TypeVar("Returned")

# What other libraries call our arguments. The first of ours that the function has is suggested.
_OTHER_NAMES = {
    "y_true": ("truth", "y"), "y": ("truth",), "truth": ("y",), "target": ("truth", "y"),
    "y_pred": ("pred", "pred_or_score"), "predictions": ("pred",), "y_score": ("score", "pred_or_score"),
    "y_prob": ("proba",), "y_proba": ("proba",), "sample_weight": ("weight",), "pos_label": ("positive",),
    "groups": ("cluster",), "random_state": ("rng",), "seed": ("rng",), "scoring": ("metrics",),
    "estimator": ("model",), "x": ("X",), "target_names": ("labels",), "confidence_level": ("level",),
    "n_resamples": ("replicates",), "ignore_index": ("ignore",),
}  # fmt: skip


class CallError(InputError, TypeError):
    """Arguments that do not fit a function's signature. It is a `TypeError` too, as Python's own would be."""


def checked_call(
    example: str, options_of: Callable[..., Any] | None = None
) -> Callable[[Callable[Arguments, Returned]], Callable[Arguments, Returned]]:
    """Make a function answer a wrong call with a `CallError` that shows `example`.

    Its errors are in the language of its `lang=`. The function keeps its signature.
    Its `**options` may be the keyword-only arguments of `options_of`.
    """

    def decorate(function: Callable[Arguments, Returned]) -> Callable[Arguments, Returned]:
        own = signature(function)
        known = [name for name, each in own.parameters.items() if each.kind != each.VAR_KEYWORD]
        if options_of is not None:
            passed_on = signature(options_of).parameters
            known += [name for name, each in passed_on.items() if each.kind == each.KEYWORD_ONLY]

        @wraps(function)
        def checked(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Returned:
            if unknown := [name for name in kwargs if name not in known]:
                problem = Message(
                    "has no `{unknown}=`.{suggestion}",
                    unknown=unknown[0],
                    suggestion=_suggestion(unknown[0], known),
                )
                raise CallError(
                    Message(
                        "`{function}` {problem} Call it as in {example}.",
                        function=function.__name__,
                        problem=problem,
                        example=example,
                    )
                )
            try:
                own.bind(*args, **kwargs)
            except TypeError as error:
                raise CallError(
                    Message(
                        "`{function}` cannot take this call: {error}. Call it as in {example}.",
                        function=function.__name__,
                        error=error,
                        example=example,
                    )
                ) from None
            try:
                return function(*args, **kwargs)
            except InputError as error:
                if kwargs.get("lang") == "zh":
                    error.args = (translated(error, "zh"),)
                raise

        return checked

    return decorate


def _suggestion(name: str, known: Collection[str]) -> str:
    meant = [ours for ours in _OTHER_NAMES.get(name, ()) if ours in known]
    meant = meant or difflib.get_close_matches(name.lower(), known)
    return Message(" Did you mean `{meant}=`?", meant=meant[0]) if meant else ""
