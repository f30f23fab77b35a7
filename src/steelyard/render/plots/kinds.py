"""The kinds of plot that a result has, from its task and from the sections, and drawing one of them."""

from collections.abc import Collection, Sequence

from steelyard.drawing.colours import MARKERS, line_styles
from steelyard.drawing.panel import Panel
from steelyard.drawing.subject import MOST_OVERLAID, PlotKind, Series, Subject
from steelyard.results.result import Result
from steelyard.rows.inputs import UNNAMED_MODEL
from steelyard.sections.registry import SECTIONS
from steelyard.tasks.registry import TASKS, view_of
from steelyard.wording.view import View


def kinds_for(view: View) -> dict[str, PlotKind]:
    owners = (TASKS[view.result.task], *SECTIONS)
    return {name: kind for owner in owners for name, kind in owner.plots().items()}


def models_with(result: Result, kind: PlotKind) -> list[str]:
    return [name for name, model in result.models.items() if kind.applies(result, model)]


def kinds_of(result: Result) -> list[str]:
    """The names of the kinds that apply, the most natural first."""
    return [name for name, kind in kinds_for(view_of(result)).items() if models_with(result, kind)]


def leading(view: View, names: Collection[str], most: int = MOST_OVERLAID) -> list[str]:
    """The best `most` of these models, in the user's order."""
    best = [name for name in view.ranked if name in names][:most]
    return [name for name in names if name in best]


def draw(
    panel: Panel, view: View, kind_name: str, names: Sequence[str], beside: Sequence[str] | None = None
) -> None:
    """Draw these models, and give the panel its title. A model keeps its colour from plot to plot.

    The scales also hold the models `beside` them, which by default are the leading ones.
    """
    kind, models = kinds_for(view)[kind_name], view.result.models
    coloured = list(dict.fromkeys([*leading(view, models), *names]))
    styles = line_styles(panel.ax, len(coloured)) if kind.by_model else [{}] * len(coloured)
    shown = [panel.say("key.model")] if list(models) == [UNNAMED_MODEL] else models
    labels = dict(zip(models, panel.legend_names(shown), strict=True))
    places = {name: coloured.index(name) for name in names}
    series = [
        Series(name, labels[name], models[name], styles[at], MARKERS[at % len(MARKERS)])
        for name, at in places.items()
    ]
    panel.title = panel.say(f"title.{kind_name}")
    others = [models[name] for name in dict.fromkeys([*names, *(coloured if beside is None else beside)])]
    kind.draw(panel, Subject(view, series, others))


def say_models_left_out(panel: Panel, view: View, kind_name: str, names: Sequence[str]) -> None:
    """Say in the title of an overlay that it has only these models, where others have such a plot too."""
    able = models_with(view.result, kinds_for(view)[kind_name])
    if len(names) < len(able):
        key = "title.best" if set(names) == set(leading(view, able, len(names))) else "title.some"
        panel.title = panel.say(key, title=panel.title, shown=len(names), count=len(able))
