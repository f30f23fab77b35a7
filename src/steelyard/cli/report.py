"""`steelyard report`."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from steelyard.cli import flags
from steelyard.cli.listing import suggest_command
from steelyard.errors import InputError
from steelyard.messages import Message

if TYPE_CHECKING:
    from steelyard.api.report import Report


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
    lower_is_positive: flags.LowerIsPositive = False,
    task: flags.Task = None,
    as_json: flags.Json = False,
    full: flags.Full = False,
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
    champion: flags.Champion = None,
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
        mend = Message(
            "Name the truth with `--truth`, and a model with `--pred`, `--score`, `--proba`, `--logits` "
            "or `--quantiles`."
        )
        suggest_command(given, mend)

    from steelyard.api.evaluation import evaluate

    judge_files(evaluate, given)


def judge_files(judge: Callable[..., "Report"], given: dict[str, Any]) -> None:
    """Call `judge` with the flags that were `given` to a command, and deliver its report."""
    from steelyard.api.champion import champion_file
    from steelyard.cli.arguments import as_options
    from steelyard.cli.delivery import deliver

    files, as_json, full, output = (given.pop(name) for name in ("files", "as_json", "full", "output"))
    rows_out, reference = given["rows_out"], given.get("reference")
    if rows_out is not None and rows_out.resolve() in [path.resolve() for path in output or []]:
        raise InputError("`rows_out=` and `output=` name the same file. Give each its own.")
    inputs = [*files, *filter(None, [reference, champion_file(given["champion"])])]
    deliver(lambda: judge(data=files, **as_options(given)), inputs, output, as_json, full)
