"""`evaluate_scores`: a report on one number for each item, with no truth."""

from typing import Any

from steelyard.api.calls import checked_call
from steelyard.api.evaluation import evaluate
from steelyard.api.parameters import OPTIONS
from steelyard.api.report import Report
from steelyard.errors import InputError
from steelyard.rows.column import TASKS_WITHOUT_TRUTH


@checked_call('evaluate_scores("correct", data=table, model="system", on="item")', options_of=evaluate)
@OPTIONS.fill
def evaluate_scores(
    score: Any,
    *,
    data: Any = None,
    model: Any = None,
    on: Any = None,
    higher_is_better: bool = True,
    **options: Any,
) -> Report:
    """Judge answers that have been scored already, as in an LLM evaluation, by their mean score.

    Scores of 0 and 1 get Wilson's interval and McNemar's test. Models are paired by item.

    Parameters
    ----------
    score : array-like, str, list of str or dict
        One number for each answer. A list of column names, or a dict by name, gives several models.
    {data}
    model : array-like or str, optional
        For long format: the column that names the model behind each answer. It needs `on`.
    on : array-like or str, optional
        The id of each answer's item. A model's answers to one item are averaged, so that items count alike
        and the interval rests on their number. Without `model`, it joins several files of `data`.
    higher_is_better : bool, default True
        False for a cost, such as a latency or an error rate.
    **options
        Those of `evaluate` that need no truth, such as `by`, `time`, `weight`, `cluster`, `require`,
        `champion`, `missing` and `lang`.

    Returns
    -------
    Report
        The metric `mean` with its interval, the verdict, the findings and the plots.

    Raises
    ------
    InputError
        For bad input, with what is wrong, where, and how to mend it.

    See Also
    --------
    summarize : With `task="scores"`, the same from scores that come in batches.

    Examples
    --------
    >>> print(f"{evaluate_scores([1] * 45 + [0] * 5)['mean']:.4f}")
    0.9000 [0.7864, 0.9565]
    """
    if score is None:
        raise InputError("There is nothing to evaluate. Give the scores, or the name of their column.")
    if options.pop("task", None) not in (None, *TASKS_WITHOUT_TRUTH):
        raise InputError("Scored answers are a task of their own. Leave `task=` out, or use `evaluate`.")
    return evaluate(
        None, score=score, data=data, task="scores", model=model, on=on, higher_is_better=higher_is_better,
        **options,
    )  # fmt: skip
