"""What goes on the page, in its order."""

from collections import Counter
from dataclasses import dataclass, field, replace
from itertools import filterfalse
from typing import NamedTuple

from steelyard.render.facts import ranked
from steelyard.render.findings import digest
from steelyard.render.inert import plain
from steelyard.render.meanings import meanings
from steelyard.render.page.figures import Picture, page_style, picture
from steelyard.render.page.slider import Slider, slider
from steelyard.render.phrases import metric_title
from steelyard.render.plots.kinds import KINDS, is_overlaid, leading, models_with
from steelyard.render.plots.thresholds import is_priced
from steelyard.render.tables import Table, tables
from steelyard.render.words import say
from steelyard.results.result import Language, Result

_MOST_IN_DETAIL = 3
_MOST_FINDINGS = 5
_MOST_OF_A_CODE = 20
_MOST_TESTS = 10
_MOST_IN_VIEW = 25
_SHARED = ("roc", "pr", "calibration", "gains", "cost", "net_benefit", "residual_histogram")
_OWN = ("confusion", "roc", "pr", "threshold", "scores", "ks", "predicted", "residuals")
_SECTION_OF = {
    "checks": "top",
    "leaderboard": "comparison",
    "comparisons": "comparison",
    "slices": "slices",
    "methods": "methods",
}


@dataclass
class Subsection:
    """Part of a section. `title` is a model's name, where the section has several."""

    title: str = ""
    slider: Slider | None = None
    pictures: list[Picture] = field(default_factory=list)
    tables: list[Table] = field(default_factory=list)
    folded: list[Table] = field(default_factory=list)
    meanings: dict[str, str] = field(default_factory=dict)
    note: str = ""

    def __bool__(self) -> bool:
        return bool(self.slider or self.pictures or self.tables or self.folded or self.meanings)


class Findings(NamedTuple):
    """Each is a code and a message."""

    in_view: list[tuple[str, str]]
    folded: list[tuple[str, str]]
    left_out: int


def findings(result: Result, lang: Language) -> Findings:
    """Hundreds of one code, as slices can bring, neither bury the others nor swell the page."""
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
def outline(result: Result, lang: Language) -> dict[str, list[Subsection]]:
    """Sections by their keys in the catalogue. That called "top" goes under the verdict."""
    every = tables(result, lang, full=True)
    several = len(result.models) > 1

    def placed(section: str) -> list[Table]:
        return [t for t in every if t.model is None and _SECTION_OF.get(t.key, "metrics") == section]

    detailed = ranked(result)[:_MOST_IN_DETAIL]
    own = [_model(result, name, [table for table in every if table.model == name], lang) for name in detailed]
    own[0].note = _cut_note(len(own), result, lang)
    overlaid = len(leading(result, list(result.models)))
    shared = Subsection(pictures=_shared(result, lang), note=_cut_note(overlaid, result, lang))
    if not any(block.slider for block in own):
        shared.pictures[:0] = _side_by_side(own, lang)
    slices = [
        drawn
        for column, parts in result.slices.items()
        for drawn in _overlay(replace(result, slices={column: parts}), "slices", lang)
    ]
    by_slice = placed("slices")
    sections = {
        "top": [Subsection(tables=placed("top"))],
        "comparison": [_comparison(result, placed("comparison"), lang)],
        "metrics": [Subsection(tables=placed("metrics"))],
        "plots": [shared],
        "models" if several else "model": own,
        "slices": [
            Subsection(
                pictures=slices,
                tables=list(filter(_short, by_slice)),
                folded=list(filterfalse(_short, by_slice)),
            )
        ],
        "methods": [Subsection(tables=placed("methods"))],
    }
    return {key: kept for key, blocks in sections.items() if (kept := list(filter(None, blocks)))}


def _short(table: Table) -> bool:
    return len(table.rows) <= _MOST_IN_VIEW


def _cut_note(shown: int, result: Result, lang: Language) -> str:
    count = len(result.models)
    return say("page.best", lang, shown=shown, count=count) if shown < count else ""


def _overlay(result: Result, kind: str, lang: Language) -> list[Picture]:
    names = leading(result, models_with(result, kind), KINDS[kind].most)
    return [picture(result, kind, names, lang)] if names and is_overlaid(result, kind, names[0]) else []


def _shared(result: Result, lang: Language) -> list[Picture]:
    priced = any(map(is_priced, result.models.values()))
    return [one for kind in _SHARED if priced or kind != "cost" for one in _overlay(result, kind, lang)]


def _side_by_side(blocks: list[Subsection], lang: Language) -> list[Picture]:
    """Take the models' own plots from them, and set those of a kind together."""
    pictures = []
    for block in blocks:
        pictures += [_of(drawn, block.title, lang) if block.title else drawn for drawn in block.pictures]
        block.pictures = []
    return sorted(pictures, key=lambda drawn: _OWN.index(drawn.kind))


def _of(drawn: Picture, name: str, lang: Language) -> Picture:
    return drawn._replace(title=say("plots.title.of_model", lang, title=drawn.title, model=name))


def _comparison(result: Result, own: list[Table], lang: Language) -> Subsection:
    """A long list of tests shows those of its first metric, the verdict's, and folds the rest away."""
    block = Subsection(pictures=_overlay(result, "compare", lang))
    for table in own:
        if table.key != "comparisons" or len(table.rows) <= _MOST_TESTS:
            block.tables.append(table)
            continue
        first = [row for row in table.rows if row[0] == table.rows[0][0]]
        if len(first) <= _MOST_TESTS:
            block.tables.append(replace(table, rows=first))
        block.folded.append(replace(table, title=say("page.every_test", lang)))
    return block


def _model(result: Result, name: str, own: list[Table], lang: Language) -> Subsection:
    model, several = result.models[name], len(result.models) > 1
    # Where `pred` gave the counts, the slider's are other ones, and both show.
    slides = model.threshold is not None
    pictures = [
        picture(result, kind, [name], lang)
        for kind in _OWN
        if name in models_with(result, kind)
        and not (kind in _SHARED and is_overlaid(result, kind, name))
        and not (kind == "confusion" and slides)
    ]
    own = [table for table in own if not (table.key == "confusion" and slides)]
    in_view = [table for table in own if table.key == "classes" and result.positive is None and _short(table)]
    told = meanings(result, name, lang) if several else {}
    return Subsection(
        title=plain(name) if several else "",
        slider=slider(result, model) if model.curves.score else None,
        pictures=pictures,
        tables=in_view,
        folded=[table for table in own if table not in in_view],
        meanings={metric_title(key, lang): sentence for key, sentence in told.items()},
    )
