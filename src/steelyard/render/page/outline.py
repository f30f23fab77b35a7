"""What goes on the page, in its order."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from steelyard.drawing.subject import PlotKind
from steelyard.render.findings import digest
from steelyard.render.page.figures import Picture, page_style, picture
from steelyard.render.page.layout import PageTable, lay_out
from steelyard.render.page.scoreboard import best_note
from steelyard.render.page.slider import Sliders, sliders
from steelyard.render.page.tables import OF_MODEL, page_tables
from steelyard.render.plots.kinds import leading
from steelyard.results.result import Language, Result
from steelyard.sections.registry import SECTIONS
from steelyard.tasks.registry import TASKS
from steelyard.wording.inert import plain
from steelyard.wording.view import View
from steelyard.wording.words import say

# Between these come the parts that the task's tables name, and those of the sections.
_FIRST_PARTS = ("top", "threshold", "metrics", "comparison")
_LAST_PARTS = ("plots", OF_MODEL, "methods")
# The tables of the other parts show only the best of many models, and need a note to say so.
_WITHOUT_NOTE = ("top", "comparison", OF_MODEL, "methods")
_MOST_IN_DETAIL = 3
_MOST_FINDINGS = 3
_MOST_OF_A_CODE = 10
# A page of two models stays under 500 KB. The tables get what the plots, the slider and the rest leave.
_MODEL_BYTES = 245_000
_FIXED_BYTES = 70_000
_FEWEST_TABLE_BYTES = 60_000


@dataclass
class PageBlock:
    """A stretch of one part of the page. `title` is a model's name, where the part has several."""

    title: str = ""
    slider: Sliders | None = None
    pictures: list[Picture] = field(default_factory=list)
    tables: list[PageTable] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def __bool__(self) -> bool:
        return bool(self.slider or self.pictures or self.tables)

    @property
    def size(self) -> int:
        """About how many bytes its slider and its plots take on the page."""
        texts = [text for drawn in self.pictures for text in (drawn.svg, drawn.points)]
        texts += [slider.packed for _, slider in self.slider.models] if self.slider else []
        keys = [key.label for drawn in self.pictures for key in drawn.keys]
        return len("".join(texts + keys).encode()) + 400 * (len(keys) + len(texts))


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


def outline(view: View) -> dict[str, list[PageBlock]]:
    """The parts of the page, by their keys in the catalogue. That called "top" goes under the verdict."""
    blocks, own = _drawn(view)
    taken = _FIXED_BYTES + sum(block.size for block in (*blocks.values(), *own))
    tables = page_tables(view, max(_FEWEST_TABLE_BYTES, _MODEL_BYTES * max(2, len(view.featured)) - taken))
    for part, (shown, left_out) in tables.items():
        blocks[part].tables = [lay_out(view, table) for table in shown]
        if part not in _WITHOUT_NOTE:
            blocks[part].notes += best_note(view, len(view.featured))
        if left_out:
            blocks[part].notes.append(view.say("page.tables_left_out", count=left_out))
    for name, block in zip(view.ranked, own, strict=False):
        block.tables = [laid for laid in blocks[OF_MODEL].tables if laid.table.model == name]
    own[-1].notes = best_note(view, len(own)) + blocks[OF_MODEL].notes
    between = [part for part in (*tables, *blocks) if part not in _LAST_PARTS]
    order = [*_FIRST_PARTS, *between, *_LAST_PARTS]
    parts = {part: own if part == OF_MODEL else [blocks[part]] for part in order}
    return {part: kept for part, every in parts.items() if (kept := list(filter(None, every)))}


@page_style()
def _drawn(view: View) -> tuple[defaultdict[str, PageBlock], list[PageBlock]]:
    """The slider and the plots: a block for each part, and a block for each of the best models."""
    blocks = defaultdict[str, PageBlock](PageBlock)
    for section in SECTIONS:
        blocks[section.part].pictures += _overlays(view, section.plots())
    blocks["threshold"].slider = sliders(view)
    own = [_model(view, name) for name in view.ranked[:_MOST_IN_DETAIL]]
    plots = blocks["plots"]
    plots.pictures = _overlays(view, TASKS[view.result.task].plots())
    if not blocks["threshold"].slider:
        apart = _side_by_side(view, own)
        plots.pictures = _in_rows(apart + plots.pictures)
        if apart and len(own) < len(view.ranked):
            plots.notes.append(view.say("page.best_apart", shown=len(own)))
    return blocks, own


def _is_shown(view: View, kind: PlotKind, name: str, overlaid: bool) -> bool:
    """Whether the page has this plot of a model, either overlaid with other models or by itself."""
    result, model = view.result, view.result.models[name]
    shown = kind.applies(result, model) and kind.on_page(result, model)
    return bool(shown) and overlaid == bool(kind.overlaid(result, model) and not kind.apart)


def _overlays(view: View, kinds: Mapping[str, PlotKind]) -> list[Picture]:
    pictures = []
    for key, kind in kinds.items():
        if names := [name for name in view.result.models if _is_shown(view, kind, name, overlaid=True)]:
            pictures.append(picture(view, key, leading(view, names, kind.most)))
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


def _in_rows(pictures: list[Picture]) -> list[Picture]:
    """Give the models' plots of one kind a row to themselves, so that they stand side by side."""
    counts, kinds = Counter(drawn.kind for drawn in pictures), ["", *(drawn.kind for drawn in pictures)]
    return [
        drawn._replace(starts_row=before != drawn.kind and max(counts[before], counts[drawn.kind]) > 1)
        for before, drawn in zip(kinds, pictures, strict=False)
    ]


def _model(view: View, name: str) -> PageBlock:
    plots = TASKS[view.result.task].plots()
    kinds = [key for key, kind in plots.items() if _is_shown(view, kind, name, overlaid=False)]
    return PageBlock(
        title=plain(name) if view.several else "",
        pictures=[picture(view, key, [name], view.ranked[:_MOST_IN_DETAIL]) for key in kinds],
    )
