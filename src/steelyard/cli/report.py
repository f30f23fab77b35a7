"""`steelyard report`."""

import shlex
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NoReturn

import typer

from steelyard.cli import flags
from steelyard.errors import InputError

if TYPE_CHECKING:
    from steelyard.api.report import Report
    from steelyard.sources.suggest import Suggestion


def report(
    files: flags.Files,
    truth: flags.Truth = None,
    pred: flags.Pred = None,
    score: flags.Score = None,
    proba: flags.Proba = None,
    logits: flags.Logits = None,
    quantiles: flags.Quantiles = None,
    model: flags.Model = None,
    fold: flags.Fold = None,
    run: flags.Run = None,
    by: flags.By = None,
    categorical: flags.Categorical = None,
    explore: flags.Explore = None,
    fairness: flags.Fairness = None,
    time: flags.Time = None,
    period: flags.Period = None,
    positive: flags.Positive = None,
    labels: flags.Labels = None,
    ignore: flags.Ignore = None,
    task: flags.Task = None,
    as_json: flags.Json = False,
    output: flags.Output = None,
    rows_out: flags.RowsOut = None,
    lang: flags.Lang = None,
    threshold: flags.Threshold = None,
    maximize: flags.Maximize = None,
    beta: flags.Beta = None,
    min_recall: flags.MinRecall = None,
    min_precision: flags.MinPrecision = None,
    max_fpr: flags.MaxFpr = None,
    budget: flags.Budget = None,
    cost_fp: flags.CostFp = None,
    cost_fn: flags.CostFn = None,
    weight: flags.Weight = None,
    frequency: flags.Frequency = None,
    cluster: flags.Cluster = None,
    prevalence: flags.Prevalence = None,
    reference: flags.Reference = None,
    missing: flags.Missing = None,
    metrics: flags.Metrics = None,
    require: flags.Require = None,
    level: flags.Level = None,
    interval: flags.Interval = None,
    replicates: flags.Replicates = None,
    rng: flags.Rng = None,
    on: flags.On = None,
    sheet: flags.Sheet = None,
    encoding: flags.Encoding = None,
    separator: flags.Separator = None,
    decimal: flags.Decimal = None,
    memory: flags.Memory = None,
    bins: flags.Bins = None,
) -> None:
    """Judge the predictions in a file. With no column flags, list its columns and suggest a command."""
    given = dict(locals())
    if truth is None or not (pred or score or proba or logits or quantiles):
        mend = (
            "Name the truth with `--truth`, and a model with `--pred`, `--score`, `--proba`, `--logits` "
            "or `--quantiles`."
        )
        suggest_command(given, mend)

    from steelyard.api.evaluation import evaluate

    judge_files(evaluate, given)


def judge_files(judge: Callable[..., "Report"], given: dict[str, Any]) -> None:
    """Call `judge` with the flags that were `given` to a command, and deliver its report."""
    from steelyard.cli.arguments import as_options
    from steelyard.cli.delivery import deliver

    files, as_json, output = (given.pop(name) for name in ("files", "as_json", "output"))
    rows_out, reference = given["rows_out"], given.get("reference")
    if rows_out is not None and rows_out.resolve() in [path.resolve() for path in output or []]:
        raise InputError("`rows_out=` and `output=` name the same file. Give each its own.")
    inputs = [*files, reference] if reference else files
    deliver(lambda: judge(data=files, **as_options(given)), inputs, output, as_json)


def suggest_command(given: dict[str, Any], mend: str, of_scores: bool = False) -> NoReturn:
    """List the file's columns, and suggest flags. They are those of `steelyard scores` if only that fits."""
    from rich.cells import cell_len

    from steelyard.sources.files import FileOptions
    from steelyard.sources.suggest import suggest
    from steelyard.wording.inert import plain, printable

    files, truth = given["files"], given.get("truth")
    reading = {name: given[name] for name in ("sheet", "encoding", "separator", "decimal")}
    suggestion = suggest(files, FileOptions(**reading), truth)
    width = max((cell_len(plain(column.name)) for column in suggestion.columns), default=0)
    print("The columns are:")
    for column in suggestion.columns:
        name = plain(column.name)
        name += " " * (width - cell_len(name))
        print(f"  {name}  {column.kind:<11}  such as {plain(column.example)[:40]}")
    kept = [word for name, value in reading.items() if value is not None for word in (f"--{name}", value)]
    if of_scores or (suggestion.scores and not suggestion.arguments):
        print("\nTry:" if suggestion.scores else "\nNo column of scores stands out. Fill in its name:")
        arguments = suggestion.scores or ["--score", "COLUMN"]
        print(f"  {printable(shlex.join(['steelyard', 'scores', *files, *kept, *arguments]))}")
    else:
        _suggest_report(suggestion, [*files, *kept], truth)
    print(f"\nError: {mend}", file=sys.stderr)
    raise typer.Exit(2)


def _suggest_report(suggestion: "Suggestion", source: list[str], truth: str | None) -> None:
    """`source` has the files and the flags for reading them."""
    from steelyard.wording.inert import printable

    arguments = suggestion.arguments or ["--truth", truth or "COLUMN", "--pred", "COLUMN"]
    command = ["steelyard", "report", *source, *arguments]
    choices = [["--positive", str(label)] for label in suggestion.positive_choices]
    if choices:
        print("\nTry one of these, by the class that a high score stands for:")
    else:
        print(
            "\nTry:" if suggestion.arguments else "\nNo truth and prediction stand out. Fill in their names:"
        )
    for choice in choices or [[]]:
        print(f"  {printable(shlex.join(command + choice))}")
    if suggestion.may_be_raw:
        print("\nIf these columns are features, not predictions, fit some first models:")
        print(f"  {printable(shlex.join(['steelyard', 'baseline', *source, *arguments[:2]]))}")
