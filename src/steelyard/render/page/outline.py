"""What goes on the page, in its order."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from steelyard.drawing.subject import PlotKind
from steelyard.render.findings import digest
from steelyard.render.page.figures import Picture, page_style, picture
from steelyard.render.page.slider import Sliders, sliders
from steelyard.render.plots.kinds import leading
from steelyard.render.tables import diagnostics_table, leaderboard, methods_table, metrics_table
from steelyard.results.result import Language, Result
from steelyard.sections.registry import SECTIONS
from steelyard.tasks.registry import TASKS
from steelyard.wording.inert import plain
from steelyard.wording.table import Table
from steelyard.wording.view import View
from steelyard.wording.words import say

_MOST_IN_DETAIL = 3
_MOST_FINDINGS = 5
_MOST_OF_A_CODE = 20


@dataclass
class PageBlock:
    """A stretch of one part of the page. `title` is a model's name, where the part has several."""

    title: str = ""
    slider: Sliders | None = None
    pictures: list[Picture] = field(default_factory=list)
    tables: list[Table] = field(default_factory=list)
    folded: list[Table] = field(default_factory=list)
    meanings: dict[str, str] = field(default_factory=dict)
    note: str = ""

    def add(self, tables: Iterable[Table]) -> "PageBlock":
        for table in tables:
            if table.rows and table.page != "absent":
                (self.tables if table.page == "open" else self.folded).append(table)
        return self

    def __bool__(self) -> bool:
        return bool(self.slider or self.pictures or self.tables or self.folded or self.meanings)


class Findings(NamedTuple):
    """The findings that the page shows and folds away, each as a code and a message."""

    in_view: list[tuple[str, str]]
    folded: list[tuple[str, str]]
    left_out: int


def findings(result: Result, lang: Language) -> Findings:
    """Choose which findings to show, so that hundreds of one code neither bury others nor swell the page."""
    every, seen = digest(result, lang), Counter[str]()
    first: list[tuple[str, str]] = []
    repeats: list[tuple[str, str]] = []
    for code, text in every:
        seen[code] += 1
        if seen[code] <= _MOST_OF_A_CODE:
            (first if seen[code] <= 2 else repeats).append((code, text))
    kept = first + repeats
    return Findings(kept[:_MOST_FINDINGS], kept[_MOST_FINDINGS:], len(every) - len(kept))


@page_style()
def outline(view: View) -> dict[str, list[PageBlock]]:
    """The parts of the page, by their keys in the catalogue. That called "top" goes under the verdict."""
    task, models = TASKS[view.result.task], view.result.models
    of_task = list(task.tables(view))
    own = [_model(view, name, of_task) for name in view.ranked[:_MOST_IN_DETAIL]]
    own[0].note = _cut_note(view, len(own))
    shared = PageBlock(
        pictures=_overlays(view, task.plots()), note=_cut_note(view, len(leading(view, models)))
    )
    slider = sliders(view)
    if not slider:
        shared.pictures[:0] = _side_by_side(view, own)
    parts = {
        "top": [PageBlock(slider=slider)],
        "comparison": [PageBlock().add(leaderboard(view))],
        "metrics": [
            PageBlock().add([metrics_table(view), *(table for table in of_task if table.model is None)])
        ],
        "plots": [shared],
        "models" if view.several else "model": own,
    }
    for section in SECTIONS:
        block = parts.setdefault(section.part, [PageBlock()])[0].add(section.page_tables(view))
        block.pictures += _overlays(view, section.plots())
    parts["metrics"][0].add([diagnostics_table(view)])
    parts["methods"] = [PageBlock().add([methods_table(view)])]
    return {key: kept for key, blocks in parts.items() if (kept := list(filter(None, blocks)))}


def _cut_note(view: View, shown: int) -> str:
    count = len(view.result.models)
    return view.say("page.best", shown=shown, count=count) if shown < count else ""


def _is_shown(view: View, kind: PlotKind, name: str, overlaid: bool) -> bool:
    """Whether the page has this plot of a model, either overlaid with other models or by itself."""
    result, model = view.result, view.result.models[name]
    shown = kind.applies(result, model) and kind.on_page(result, model)
    return bool(shown) and overlaid == bool(kind.overlaid(result, model) and not kind.apart)


def _overlays(view: View, kinds: Mapping[str, PlotKind]) -> list[Picture]:
    pictures = []
    for key, kind in kinds.items():
        if names := [name for name in view.result.models if _is_shown(view, kind, name, overlaid=True)]:
            parts = (replace(view, result=part) for part in kind.parts(view.result))
            pictures += [picture(part, key, leading(view, names, kind.most)) for part in parts]
    return pictures


def _side_by_side(view: View, blocks: list[PageBlock]) -> list[Picture]:
    """Take the models' own plots from their blocks, and set those of a kind together."""
    pictures = []
    for block in blocks:
        for drawn in block.pictures:
            titled = say("plots.title.of_model", view.lang, title=drawn.title, model=block.title)
            pictures.append(drawn._replace(title=titled) if block.title else drawn)
        block.pictures = []
    order = list(TASKS[view.result.task].plots())
    return sorted(pictures, key=lambda drawn: order.index(drawn.kind))


def _model(view: View, name: str, tables: list[Table]) -> PageBlock:
    task = TASKS[view.result.task]
    kinds = [key for key, kind in task.plots().items() if _is_shown(view, kind, name, overlaid=False)]
    told = task.meanings(view, name) if view.several else {}
    return PageBlock(
        title=plain(name) if view.several else "",
        pictures=[picture(view, key, [name]) for key in kinds],
        meanings={view.metric_title(key): sentence for key, sentence in told.items()},
    ).add(table for table in tables if table.model == name)
