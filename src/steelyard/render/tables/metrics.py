"""Tables with a metric in each row and a model in each column."""

from collections.abc import Iterable, Iterator

from steelyard.render import numbers
from steelyard.render.facts import ranked
from steelyard.render.inert import plain
from steelyard.render.meanings import meanings
from steelyard.render.phrases import capital, class_name, listed, method_name, metric_name, metric_title
from steelyard.render.tables.table import Table, View, cell


def leaderboard(view: View) -> Iterator[Table]:
    result, keys = view.result, view.headline()
    if len(view.featured) < len(result.models):
        header = [view.say("column.model"), *(metric_title(key, view.lang) for key in keys)]
        rows = [[plain(name), *(cell(result.models[name], key) for key in keys)] for name in ranked(result)]
        notes = view.cut_note("models", len(view.featured), len(result.models))
        yield Table("leaderboard", view.say("title.leaderboard"), header, rows, notes)


def metrics(view: View) -> Iterator[Table]:
    result = view.result
    keys = _union([[result.primary], *(model.metrics for model in view.featured.values())])
    table = _by_model(view, "metrics", keys)
    if any("[" in text for row in table.rows for text in row[1:]):
        table.notes.append(view.say("note.intervals", level=numbers.level(result.level)))
    guessed = result.baseline.metrics
    if (len(view.featured) <= 2 or view.full) and guessed.keys() & keys:
        table.header.append(view.say("column.baseline"))
        for key, row in zip(keys, table.rows, strict=True):
            row.append(numbers.number(guessed[key], key) if key in guessed else "")
        table.notes.append(_baseline_note(view, keys))
    yield table


def _baseline_note(view: View, keys: list[str]) -> str:
    guess = view.result.baseline.guess
    if view.result.task == "regression":
        return view.say("note.mean", guess=numbers.number(float(guess), "mae"))
    note = "note.shares" if {"log_loss", "brier"} & set(keys) else "note.majority"
    return view.say(note, guess=class_name(view.result, guess, view.lang))


def diagnostics(view: View) -> Iterator[Table]:
    yield _by_model(view, "diagnostics", _union(model.diagnostics for model in view.featured.values()))


def expected(view: View) -> Iterator[Table]:
    tuned = {
        name: model.threshold.expected
        for name, model in view.featured.items()
        if model.threshold and model.threshold.expected
    }
    rows = [
        [
            metric_title(key, view.lang),
            *(numbers.interval(own[key], key) if key in own else "" for own in tuned.values()),
        ]
        for key in _union(tuned.values())
    ]
    notes = [view.say("note.expected"), *view.restated_note("expected")]
    yield Table("expected", view.say("title.expected"), _header(view, tuned), rows, notes)


def methods(view: View) -> Iterator[Table]:
    users: dict[str, list[str]] = {}
    for model in view.result.models.values():
        forecasts = model.threshold.expected if model.threshold else {}
        for key, estimate in [*model.metrics.items(), *model.diagnostics.items(), *forecasts.items()]:
            users.setdefault(estimate.method, []).append(key)
    for comparison in view.result.comparisons:
        users.setdefault(comparison.method, []).append(comparison.metric)
    users.pop("none", None)
    rows = []
    for method, keys in users.items():
        names = [metric_name(key, view.lang) for key in dict.fromkeys(keys)]
        rows.append([capital(listed(names, view.lang, len(names), "also")), method_name(method, view.lang)])
    yield Table("methods", view.say("title.methods"), view.header("metric", "method"), rows, labels=2)


def _union(lists: Iterable[Iterable[str]]) -> list[str]:
    return list(dict.fromkeys(key for keys in lists for key in keys))


def _header(view: View, names: Iterable[str]) -> list[str]:
    return [view.say("column.metric"), *(map(plain, names) if view.several else [view.say("column.value")])]


def _by_model(view: View, title: str, keys: list[str]) -> Table:
    models = view.featured
    rows = [[metric_title(key, view.lang), *(cell(model, key) for model in models.values())] for key in keys]
    told = {} if view.several else meanings(view.result, next(iter(models)), view.lang)
    remarks = [told.get(key, "") for key in keys] if told else []
    return Table(title, view.say(f"title.{title}"), _header(view, models), rows, remarks=remarks)
