"""A result's plots, in Matplotlib. They follow the user's style and change no global state."""

from collections.abc import Sequence

from matplotlib.axes import Axes

from steelyard.drawing.labels import told_apart
from steelyard.drawing.panel import Panel, given_or_new
from steelyard.errors import InputError, listing
from steelyard.messages import Message
from steelyard.render.plots.kinds import draw, kinds_for, kinds_of, leading, models_with, say_models_left_out
from steelyard.results.result import Language, Result
from steelyard.sections.registry import SECTIONS
from steelyard.tasks.registry import TASKS, view_of
from steelyard.wording.inert import plain
from steelyard.wording.view import View

__all__ = ["kinds_of", "plot"]


def plot(
    result: Result,
    kind: str | None = None,
    ax: Axes | None = None,
    lang: Language | None = None,
    model: str | Sequence[str] | None = None,
) -> Axes:
    """Draw on `ax`, or in a new figure. A kind that holds one model shows the best, unless told which."""
    view, kind = view_of(result, lang), _checked_kind(result, kind)
    names = _chosen(view, kind, model)
    panel = Panel(given_or_new(ax), view.lang, grows=ax is None)
    draw(panel, view, kind, names)
    if len(names) == 1 < len(result.models):
        whole = dict(zip(result.models, told_apart(list(map(plain, result.models))), strict=True))
        panel.title = panel.say("title.of_model", title=panel.title, model=whole[names[0]])
    else:
        say_models_left_out(panel, view, kind, names)
    panel.finish(lay_out=ax is None)
    return panel.ax


def _checked_kind(result: Result, kind: str | None) -> str:
    kinds = kinds_of(result)
    if kind is None and kinds:
        return kinds[0]
    if isinstance(kind, str) and kind in kinds:
        return kind
    every = {name: one for owner in (*TASKS.values(), *SECTIONS) for name, one in owner.plots().items()}
    known = isinstance(kind, str) and kind in every
    available = listing(kinds, len(every)) or Message("none")
    if known:
        raise InputError(
            "A {kind!r} plot needs {needs}. This report has {available}.",
            kind=kind,
            needs=every[str(kind)].needs,
            available=available,
        )
    raise InputError(
        "There is no {kind!r} plot. This report has {available}.", kind=kind, available=available
    )


def _chosen(view: View, kind: str, model: str | Sequence[str] | None) -> list[str]:
    result, chosen = view.result, kinds_for(view)[kind]
    able = models_with(result, chosen)
    overlaid = chosen.overlaid(result, result.models[able[0]])
    if model is None:
        return leading(view, able, chosen.most if overlaid else 1)
    names = list(dict.fromkeys(map(str, model if isinstance(model, list | tuple) else [model])))
    if not names or not set(names) <= set(able):
        raise InputError(
            "`model=` is {model!r}, but the models with a {kind!r} plot are {able}.",
            model=model,
            kind=kind,
            able=listing(able),
        )
    if len(names) > 1 and not overlaid:
        raise InputError("This {kind!r} plot shows one model. Give `model=` one name.", kind=kind)
    return names
