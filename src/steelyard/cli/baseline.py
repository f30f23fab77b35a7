"""`steelyard baseline`."""

import sys
import warnings
from typing import Annotated

from steelyard.cli import flags
from steelyard.errors import require_extra
from steelyard.messages import Message, translated

_SPLIT = Message("Fitting")


def baseline(
    files: flags.Files,
    truth: Annotated[str, flags.flag(_SPLIT, "COL", "The column to predict.")],
    drop: Annotated[
        flags.Texts, flags.flag(_SPLIT, "COL", "A column not to learn from. Repeat for more.")
    ] = None,
    test_size: Annotated[
        flags.Number, flags.flag(_SPLIT, "SHARE", "The share held out. Default 0.25.")
    ] = None,
    cv: Annotated[int | None, flags.flag(_SPLIT, "N", "Cross-validate with N folds instead.")] = None,
    by: flags.By = None,
    categorical: flags.Categorical = None,
    positive: flags.Positive = None,
    labels: flags.Labels = None,
    task: flags.Task = None,
    as_json: flags.Json = False,
    full: flags.Full = False,
    output: flags.Output = None,
    lang: flags.Lang = None,
    threshold: flags.Threshold = None,
    cluster: flags.Cluster = None,
    prevalence: flags.Prevalence = None,
    missing: flags.Missing = None,
    metrics: flags.Metrics = None,
    level: flags.Level = None,
    rng: flags.Rng = None,
    sheet: flags.Sheet = None,
    encoding: flags.Encoding = None,
    separator: flags.Separator = None,
    decimal: flags.Decimal = None,
) -> None:
    """Fit five ordinary models on a raw table, and judge them on rows that they did not see."""
    given = {
        name: value for name, value in locals().items() if name not in ("files", "as_json", "full", "output")
    }
    require_extra("sklearn", "scikit-learn", "`steelyard baseline`")

    from steelyard.api.baseline import baseline_report
    from steelyard.cli.arguments import as_options
    from steelyard.cli.delivery import deliver
    from steelyard.sources.files import FileOptions

    def announce(step: str) -> None:
        print(translated(step, lang or "en"), file=sys.stderr, flush=True)

    reading = FileOptions(**{name: given.pop(name) for name in ("encoding", "sheet", "separator", "decimal")})
    # The user chose none of these models' settings, so scikit-learn's advice on them would not help.
    warnings.filterwarnings("ignore", module="sklearn")
    deliver(
        lambda: baseline_report(files, reading, announce, **as_options(given)), files, output, as_json, full
    )
