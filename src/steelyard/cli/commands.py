"""The small commands: `counts`, `show` and `explain`."""

from typing import Annotated

import typer

from steelyard.cli import flags
from steelyard.messages import Message


def counts(
    tp: Annotated[int, typer.Option(metavar="N", help=Message("Positives that were flagged."))],
    fp: Annotated[int, typer.Option(metavar="N", help=Message("Negatives that were flagged: false alarms."))],
    fn: Annotated[int, typer.Option(metavar="N", help=Message("Positives that were not flagged: misses."))],
    tn: Annotated[int, typer.Option(metavar="N", help=Message("Negatives that were not flagged."))],
    positive: flags.Positive = None,
    labels: flags.Labels = None,
    as_json: flags.Json = False,
    full: flags.Full = False,
    output: flags.Output = None,
    lang: flags.Lang = None,
    prevalence: flags.Prevalence = None,
    metrics: flags.Metrics = None,
    require: flags.Require = None,
    champion: flags.Champion = None,
    level: flags.Level = None,
    interval: flags.Interval = None,
    replicates: flags.Replicates = None,
    rng: flags.Rng = None,
) -> None:
    """Judge a model by the four counts of its confusion matrix."""
    given = {name: value for name, value in locals().items() if name not in ("as_json", "full", "output")}

    from steelyard.api.evaluation import from_counts
    from steelyard.cli.arguments import as_options
    from steelyard.cli.delivery import deliver

    deliver(lambda: from_counts(**as_options(given)), [], output, as_json, full)


def show(
    file: Annotated[
        str, typer.Argument(metavar="REPORT.json", help=Message("A report saved with --json or -o."))
    ],
    as_json: flags.Json = False,
    full: flags.Full = False,
    output: flags.Output = None,
    lang: flags.Lang = None,
) -> None:
    """Reopen a saved report, or turn it into another format or language."""
    from steelyard.api.report import Report
    from steelyard.cli.delivery import deliver
    from steelyard.results.options import check_language

    report = Report.load(file)
    deliver(
        lambda: report if lang is None else report.in_language(check_language(lang)),
        [file],
        output,
        as_json,
        full,
    )


def explain(
    topic: Annotated[
        list[str] | None,
        typer.Argument(metavar="[METRIC | SCENARIO]", help=Message("Such as recall, 查全率 or fraud.")),
    ] = None,
    lang: flags.Lang = None,
) -> None:
    """Say what a metric means, or which one suits a situation. With no topic, list them."""
    from steelyard.render.explain import explain as explanation
    from steelyard.results.options import check_language

    words = " ".join(topic or [])
    # A question asked in Chinese is answered in Chinese.
    asked_in = "zh" if any("\u4e00" <= letter <= "\u9fff" for letter in words) else "en"
    print(explanation(words or None, check_language(lang or asked_in), flags=True))
