"""`plan`: the rows that are needed to measure a metric to within a margin."""

import math
from dataclasses import dataclass, field
from numbers import Real

from steelyard.api.calls import checked_call
from steelyard.api.options import as_key
from steelyard.errors import InputError, listing
from steelyard.inference.estimate import Settings
from steelyard.results.options import check_language
from steelyard.results.result import Language
from steelyard.tasks.planning import MOST_ROWS, PLANNERS, Assumptions
from steelyard.wording import numbers
from steelyard.wording.words import say

# With fewer rows than this in a true or a predicted class, the width differs much from sample to sample.
_FEW = 30


@dataclass(frozen=True)
class Plan:
    """The answer of `plan`. Printing it gives that answer in words.

    Parameters
    ----------
    metric : str
        The metric's key.
    margin : float
        Half the width of the interval that was asked for.
    level : float
        The confidence of that interval.
    rows : int
        The fewest rows on which the interval is expected to be that narrow.
    positives : int or None
        How many of those rows are expected to be positive, where a prevalence was given.
    text : str
        The answer and its assumptions, in words.

    Examples
    --------
    >>> import steelyard as sy
    >>> sy.plan("recall", expect=0.9, margin=0.03, prevalence=0.02).positives
    387
    """

    metric: str
    margin: float
    level: float
    rows: int
    positives: int | None
    text: str = field(repr=False)

    def __str__(self) -> str:
        return self.text


@checked_call('plan("recall", expect=0.9, margin=0.03, prevalence=0.02)')
def plan(
    metric: str,
    *,
    margin: float,
    expect: float | None = None,
    prevalence: float | None = None,
    selection_rate: float | None = None,
    sd: float | None = None,
    level: float = 0.95,
    lang: Language = "en",
) -> Plan:
    """Work out how many independent rows are needed to measure a metric to within a margin.

    Parameters
    ----------
    metric : str
        A share ("accuracy", "recall", "specificity", "precision", "npv", "fpr", "fnr", "selection_rate"),
        "f1", "roc_auc", or a mean over the rows ("mean", "mae", "mse", "mape", "brier", "log_loss").
    margin : float
        Half the width of the interval, as in 0.03 for ±0.03.
    expect : float, optional
        The value that you expect. Every metric but a mean needs it.
    prevalence : float, optional
        The share of positive rows. Every metric needs it but accuracy, the selection rate and a mean.
    selection_rate : float, optional
        The share of rows that the model flags, for precision, NPV and F1. By default it is the prevalence.
    sd : float, optional
        For a mean, the standard deviation of the rows' values, such as that of their absolute errors.
    level : float, default 0.95
        The confidence of the interval.
    lang : {"en", "zh"}, default "en"
        The language of the printed answer.

    Returns
    -------
    Plan
        Its `rows` is the answer. About half of all samples of that size give a somewhat wider interval.

    References
    ----------
    Riley, Debray, Collins, Archer, Ensor, van Smeden and Snell (2021). Minimum sample size for external
    validation of a clinical prediction model with a binary outcome. Statistics in Medicine 40, 4230-4251.

    Examples
    --------
    >>> import steelyard as sy
    >>> sy.plan("roc_auc", expect=0.77, margin=0.05, prevalence=0.43).rows
    347
    """
    check_language(lang)
    key = as_key(metric)
    if key not in PLANNERS:
        raise InputError(
            "Rows cannot be planned for {key!r}. Choose from {keys}.",
            key=metric,
            keys=listing([*PLANNERS], 40),
        )
    planner = PLANNERS[key]
    is_mean = "sd" in planner.needs
    margin = _between("margin", margin, math.inf if is_mean else 0.5)
    given = Assumptions(
        # A mean's own value does not bear on its margin, so it may be any number.
        expect=math.nan if is_mean else _guess("expect", expect, 1),
        prevalence=_guess("prevalence", prevalence, 1),
        selection_rate=_guess("selection_rate", prevalence if selection_rate is None else selection_rate, 1),
        sd=_guess("sd", sd, math.inf),
        level=Settings(level).level,
    )
    if lacking := [option for option in planner.needs if math.isnan(getattr(given, option))]:
        raise InputError(
            "The rows needed for {key} depend on `{option}=`. Give your best guess of it.",
            key=key,
            option=lacking[0],
        )
    if not planner.is_possible(given):
        raise InputError(
            "No model has {key} = {expect:g} where {prevalence} of the rows are positive and "
            "{flagged} are flagged. Change `expect=`, or give another `selection_rate=`.",
            key=key,
            expect=given.expect,
            prevalence=numbers.level(given.prevalence),
            flagged=numbers.level(given.selection_rate),
        )
    if (rows := planner.rows(given, margin)) == MOST_ROWS:
        raise InputError("That needs over {limit:,} rows. Allow a wider `margin=`.", limit=MOST_ROWS)
    positives = None if prevalence is None else round(rows * given.prevalence)
    return Plan(key, margin, level, rows, positives, _text(key, given, margin, rows, lang))


def _guess(option: str, value: object, highest: float) -> float:
    return math.nan if value is None else _between(option, value, highest)


def _between(option: str, value: object, highest: float) -> float:
    if isinstance(value, bool) or not (isinstance(value, Real) and 0 < float(value) < highest):
        if highest == math.inf:
            raise InputError(
                "`{option}=` must be a number above 0, not {value!r}.", option=option, value=value
            )
        raise InputError(
            "`{option}=` must be above 0 and below {highest:g}, not {value!r}. For 3%, write 0.03.",
            option=option,
            highest=highest,
            value=value,
        )
    return float(value)


def _text(key: str, given: Assumptions, margin: float, rows: int, lang: Language) -> str:
    metric, level = say(f"names.metric.{key}", lang), numbers.level(given.level)
    lines = [say("plan.rows", lang, rows=rows, metric=metric, margin=f"{margin:,.10g}", level=level)]
    for option in PLANNERS[key].needs:
        value = getattr(given, option)
        lines.append(
            say(
                f"plan.{option}",
                lang,
                value=f"{value:,.10g}",
                share=numbers.level(value),
                count=round(rows * value),
            )
        )
    if rows * PLANNERS[key].smallest_class(given) < _FEW:
        lines.append(say("plan.few", lang))
    return "\n".join([*lines, say("plan.typical", lang)])
