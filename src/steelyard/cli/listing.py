"""What a command prints when no columns are named: the file's columns, and a command to try."""

import shlex
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NoReturn

from steelyard.errors import InputError
from steelyard.messages import Message, translated

if TYPE_CHECKING:
    from steelyard.sources.suggest import ColumnSketch, Suggestion

_KINDS = {
    "id": Message("id"),
    "date": Message("date"),
    "labels": Message("labels"),
    "probability": Message("probability"),
    "number": Message("number"),
    "text": Message("text"),
    "list": Message("list"),
}


def suggest_command(given: dict[str, Any], mend: str, of_scores: bool = False) -> NoReturn:
    """List the file's columns, and suggest flags. They are those of `steelyard scores` if only that fits."""
    from steelyard.sources.files import FileOptions
    from steelyard.sources.suggest import suggest
    from steelyard.wording.inert import printable

    files, truth, lang = given["files"], given.get("truth"), given["lang"] or "en"
    reading = {name: given[name] for name in ("sheet", "encoding", "separator", "decimal")}
    suggestion = suggest(files, FileOptions(**reading), truth)
    _print_columns(suggestion.columns, lang)
    kept = reading | {"lang": given["lang"]}
    source = [
        *files,
        *(word for name, value in kept.items() if value is not None for word in (f"--{name}", value)),
    ]
    if of_scores or (suggestion.scores and not suggestion.arguments):
        advice = _for_scores(suggestion, source)
    else:
        advice = _for_report(suggestion, source, truth)
    for heading, commands in advice:
        print(f"\n{translated(heading, lang)}")
        for command in commands:
            print(f"  {printable(shlex.join(['steelyard', *command]))}")
    print(flush=True)
    raise InputError(mend)


def _print_columns(columns: list["ColumnSketch"], lang: str) -> None:
    from rich.cells import cell_len, set_cell_size

    from steelyard.wording.inert import plain

    width = max((cell_len(plain(column.name)) for column in columns), default=0)
    print(translated(Message("The columns are:"), lang))
    for column in columns:
        name, kind = plain(column.name), translated(_KINDS[column.kind], lang)
        example = translated(Message("such as {example}", example=plain(column.example)[:40]), lang)
        print(f"  {set_cell_size(name, width)}  {set_cell_size(kind, 11)}  {example}")


# A heading, and the commands that stand under it.
_Advice = Iterator[tuple[str, list[list[str]]]]


def _for_scores(suggestion: "Suggestion", source: list[str]) -> _Advice:
    if suggestion.scores:
        yield Message("Try:"), [["scores", *source, *suggestion.scores]]
    else:
        yield (
            Message("No column of scores stands out. Fill in its name:"),
            [["scores", *source, "--score", "COLUMN"]],
        )


def _for_report(suggestion: "Suggestion", source: list[str], truth: str | None) -> _Advice:
    """`source` has the files and the flags for reading them."""
    arguments = suggestion.arguments or ["--truth", truth or "COLUMN", "--pred", "COLUMN"]
    command = ["report", *source, *arguments]
    if choices := [[*command, "--positive", str(label)] for label in suggestion.positive_choices]:
        yield Message("Try one of these, by the class that a high score stands for:"), choices
    elif suggestion.arguments:
        yield Message("Try:"), [command]
    else:
        yield Message("No truth and prediction stand out. Fill in their names:"), [command]
    if suggestion.may_be_raw:
        heading = Message("If these columns are features, not predictions, fit some first models:")
        yield heading, [["baseline", *source, *arguments[:2]]]
