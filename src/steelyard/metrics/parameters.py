"""The descriptions of the parameters that several functions take."""

from steelyard.docstrings import SharedParameters

_COMMON = SharedParameters("""
sample_weight : array-like of shape (rows,), optional
    How much each row counts. No weight may be negative, and not all may be zero.
normalize : bool, default True
    Whether to divide by the number of rows, or by the sum of their weights.
""")

LABELS = SharedParameters(
    """
y_true : array-like of shape (rows,)
    The true class of each row: whole numbers, booleans or text.
y_pred : array-like of shape (rows,)
    The predicted class of each row.
""",
    _COMMON,
)

MULTILABEL = SharedParameters(
    """
y_true : array-like of shape (rows,) or (rows, labels)
    The true class of each row. Multilabel input is a table of 0 and 1, dense or sparse, with a column for
    each label.
y_pred : array-like of shape (rows,) or (rows, labels)
    The predictions, in the same form as `y_true`.
labels : array-like, optional
    The classes to report on, in this order; for multilabel input, the numbers of their columns. Rows of
    other classes still count, as negatives. By default: every class in `y_true` or `y_pred`, sorted.
pos_label : label, default 1
    The positive class, where `average="binary"`.
average : {"binary", "micro", "macro", "weighted", "samples"} or None
    How to combine the classes, each of which is scored against all the others.

    - "binary": score only `pos_label`, and ignore `labels`. There must be at most two classes.
    - "micro": add up the counts of all classes, and score the totals.
    - "macro": take the mean of the classes' scores, so that a rare class counts as much as a common one.
    - "weighted": take that mean with each class weighted by its number of true rows.
    - "samples": score the labels of each multilabel row, and take the mean over the rows.
    - None: return the score of each class.
zero_division : {"warn", 0, 1, nan}, default "warn"
    The score to give where the formula divides by zero, as precision does for a class that is never
    predicted. "warn" gives 0 and an `UndefinedMetricWarning`. With nan, a mean leaves that score out.
""",
    _COMMON,
)

SCORES = SharedParameters(
    """
y_true : array-like of shape (rows,)
    The true class of each row.
y_score : array-like of shape (rows,)
    Each row's score: any finite number, higher where the positive class is more likely.
pos_label : label, optional
    The positive class. It may be left out for labels that are 0/1, -1/1 or booleans, where it is 1.
""",
    _COMMON,
)

RANKINGS = SharedParameters(
    """
y_true : array-like of shape (rows,) or (rows, labels)
    The true class of each row or, for multilabel input, a table of 0 and 1 with a column for each label.
y_score : array-like of shape (rows,) or (rows, classes)
    With two classes, one score a row, higher for the positive class. Otherwise a column for each class, in
    sorted order unless a frame's columns are named after the classes.
average : {"macro", "micro", "weighted", "samples"} or None, default "macro"
    How to combine several columns. It has no effect with one score a row.

    - "macro": take the mean of the columns' values.
    - "micro": rank all the cells of the table together.
    - "weighted": take the mean with each column weighted by its number of positive rows.
    - "samples": rank the cells of each row, and take the mean over the rows.
    - None: return the value of each column.
""",
    _COMMON,
)

PROBABILITIES = SharedParameters(
    """
y_true : array-like of shape (rows,) or (rows, classes)
    The true class of each row, or a table of 0 and 1 with a column for each class.
y_proba : array-like of shape (rows,) or (rows, classes)
    A column of probabilities for each class, in sorted order unless a frame's columns are named after the
    classes. With two classes it may be one column: that of the positive class, by default the greater label.
y_pred : array-like, optional
    Another name for `y_proba`.
labels : array-like, optional
    Every class. Give it where `y_true` lacks some of the classes that the columns stand for.
pos_label : label, optional
    The class whose probability a single column holds. It must be given where the labels are text.
""",
    _COMMON,
)

ONE_OUTPUT = SharedParameters(
    """
y_true : array-like of shape (rows,)
    The true numbers.
y_pred : array-like of shape (rows,)
    The predicted numbers.
power : float, default 0
    The variance is taken to grow as the mean to this power: 0 is the normal distribution, 1 Poisson's and 2
    the gamma. No distribution lies between 0 and 1. Unless it is 0, predictions must be positive. From 1 up
    the truth may not be negative, and from 2 up it must be positive.
""",
    _COMMON,
)

OUTPUTS = SharedParameters(
    """
y_true : array-like of shape (rows,) or (rows, outputs)
    The true numbers, with a column for each output where there are several.
y_pred : array-like of shape (rows,) or (rows, outputs)
    The predicted numbers, in the same shape.
multioutput : {"uniform_average", "raw_values"} or array-like of shape (outputs,), default "uniform_average"
    How to combine the outputs: by their mean, not at all, or by a mean with these weights.
alpha : float, default 0.5
    The quantile that the model predicts, from 0 to 1.
""",
    _COMMON,
)

EXPLAINED = SharedParameters(
    """
multioutput : {"uniform_average", "raw_values", "variance_weighted"} or array-like, default "uniform_average"
    How to combine the outputs: by their mean, not at all, by a mean weighted by the variance of each one's
    truth, or by a mean with these weights.
force_finite : bool, default True
    What to do for a constant truth, where the formula divides by zero. True gives 1 for a perfect model and
    0 for any other. False gives NaN and minus infinity.
""",
    OUTPUTS,
)

DISPLAYS = SharedParameters(
    """
ax : matplotlib.axes.Axes, optional
    The axes to draw on. By default a new figure is made.
estimator : estimator
    A fitted model with scikit-learn's interface.
X : array-like of shape (rows, features)
    The rows for the model to predict.
y : array-like of shape (rows,)
    The truth of those rows.
name : str or list of str, optional
    The curve's name in the legend, or one for each curve.
response_method : {"auto", "predict_proba", "decision_function"}, default "auto"
    The method that gives the scores. "auto" takes the first of the two that the model has.
pos_label : label, optional
    The positive class, which the axes name. By default it is a model's second class, or the label 1.
""",
    SCORES,
)
