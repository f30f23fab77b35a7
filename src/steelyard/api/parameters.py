"""The descriptions of the parameters that `evaluate` shares with the other public functions."""

from steelyard.docstrings import SharedParameters

OPTIONS = SharedParameters("""
truth : array-like or str
    What really happened in each row: labels, or numbers for a regression. A one-hot matrix, or the names
    of its columns, stands for labels.
pred : array-like, str, list of str or dict, optional
    The predicted labels or numbers. A list of column names, or a dict by name, gives several models.
score : array-like, str, list of str or dict, optional
    One number a row, higher for the positive class. Several models are given as for `pred`. Beside the `pred`
    of more than two classes, it is the confidence in the predicted label.
proba : array-like, str, list of str or dict, optional
    A column of probabilities for each class. A list of column names is one model, and a dict is several.
logits : array-like, str, list of str or dict, optional
    Like `proba`, but before the softmax. A single column is the log-odds of the positive class.
quantiles : dict, optional
    A forecast's column for each level, as in `{0.1: "q10", 0.9: "q90"}`, or a dict of those by model. The
    median among them is the prediction, unless `pred` is given.
data : data frame, dict, path or list of paths, optional
    The table in which columns are looked up by name.
positive : label, optional
    The class to find. It is 1 or True where the labels are 0/1, -1/1 or booleans, and is never guessed.
labels : list or dict, optional
    Every class, in order. A dict also gives each one a name to show.
task : {"binary", "multiclass", "multilabel", "regression", "scores"}, optional
    The kind of problem, where the columns leave it open. "scores" takes `score` and a `truth` of None.
lower_is_positive : bool, default False
    True for a `score` that falls as the positive class gets likelier, as scorecard points do. A row is then
    flagged when `score <= threshold`, and every threshold is in the score's own scale.
by : array-like, str, list of str or dict, optional
    One or more columns to slice the rows by. Numbers are cut at their quartiles. A tuple inside a list or a
    dict crosses its columns, as in `["region", ("sex", "age")]`, and so does the name "sex*age".
categorical : str or list of str, optional
    The columns whose numbers are codes, such as store numbers. They are never cut into bands.
fairness : array-like, str, list of str or dict, optional
    One or more columns of groups, each group to be compared with the largest. A dict from a column's name
    to a group, such as `{"sex": "M"}`, names that reference. A tuple of columns crosses them.
time : array-like or str, optional
    Each row's date, or a whole number that counts time. The report then has each period, and any change.
period : {"day", "week", "month", "quarter", "year"}, optional
    The length of the periods of `time`, and of dates in `by`. It is chosen if left out.
weight : array-like or str, optional
    Each row's sampling weight. The scale of the weights does not matter.
frequency : array-like or str, optional
    The whole number of identical rows that each line stands for.
cluster : array-like or str, optional
    The independent unit of each row, such as the customer, where one unit gives several rows.
reference : array-like, dict, data frame or path, optional
    Earlier scores, against which to measure how far the population has shifted (PSI).
level : float, default 0.95
    The confidence of the intervals, and of any tests and guarantees.
rng : int or numpy.random.Generator, default 0
    The seed of the random draws.
missing : {"error", "drop"}, default "error"
    What to do with a row that has a missing value. "drop" leaves it out for all models alike.
ignore : label or list of labels, optional
    A truth that marks rows to leave out, such as -100 for padding. They do not count as dropped.
bins : int, optional
    Rank the scores in about this many bins, in bounded memory. The report gives the error of that.
""")
