"""A small file of predictions to try steelyard on.

Three models' cross-validated probabilities that a breast tumour is malignant. The tumours are those of the
Breast Cancer Wisconsin (Diagnostic) data set by Wolberg, Street and Mangasarian (UCI Machine Learning
Repository), as bundled with scikit-learn. `examples/make_demo.py` rebuilds the file.
"""

from pathlib import Path


def path() -> Path:
    """Where the file is.

    Returns
    -------
    pathlib.Path
        A CSV with the columns diagnosis, size, logistic, tree and forest.

    Examples
    --------
    >>> path().name
    'tumours.csv'
    """
    return Path(__file__).with_name("tumours.csv")
