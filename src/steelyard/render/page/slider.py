"""The page's one slider, which serves each of the leading models that has a score."""

from typing import NamedTuple

from steelyard.drawing.subject import MOST_OVERLAID
from steelyard.tasks.registry import TASKS
from steelyard.wording.inert import plain
from steelyard.wording.slider import Slider
from steelyard.wording.view import View


class Sliders(NamedTuple):
    """Each model's name and slider, from the best model down. A report's only model needs no name."""

    models: list[tuple[str, Slider]]
    notes: list[str]


def sliders(view: View) -> Sliders | None:
    task, models = TASKS[view.result.task], view.result.models
    scored = [name for name in view.ranked if models[name].curves.score]
    shown = [
        (plain(name) if view.several else "", slider)
        for name in scored[:MOST_OVERLAID]
        if (slider := task.slider(view, models[name]))
    ]
    if not shown:
        return None
    notes = view.restated_note("confusion")
    if len(shown) < len(scored):
        notes.append(view.say("slider.best", shown=len(shown), count=len(scored)))
    return Sliders(shown, notes)
