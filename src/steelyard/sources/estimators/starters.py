"""The models that `steelyard baseline` fits, each with its own preprocessing inside."""

from typing import Any

import polars as pl
from sklearn import dummy, ensemble, linear_model, tree
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

DUMMY = "dummy"
# Rarer values of a text column share one indicator, so that an id cannot blow the table up.
_MOST_CATEGORIES = 50


def is_mostly_numbers(column: pl.Series) -> bool:
    """Whether a column of text is a quantity with a stray word in it, which encoding as text would ruin."""
    if column.dtype != pl.String:
        return False
    numbers = column.str.replace(",", ".").cast(pl.Float64, strict=False)
    return numbers.n_unique() > _MOST_CATEGORIES // 2 and numbers.count() >= 0.9 * column.count()


def as_features(frame: pl.DataFrame) -> pl.DataFrame:
    """Numbers as floats, with NaN for what is missing or infinite; everything else as text."""
    numeric = pl.selectors.numeric() | pl.selectors.boolean()
    numbers = numeric.cast(pl.Float64)
    return frame.with_columns(
        pl.when(numbers.is_finite()).then(numbers).otherwise(float("nan")).name.keep(),
        (~numeric).cast(pl.String).fill_null(""),
    )


def starter_models(features: pl.DataFrame, regression: bool, seed: int) -> dict[str, Any]:
    text = [name for name, dtype in features.schema.items() if dtype == pl.String]
    numbers = [name for name in features.columns if name not in text]
    encoder = OneHotEncoder(
        handle_unknown="infrequent_if_exist", max_categories=_MOST_CATEGORIES, sparse_output=False
    )
    scaler = make_pipeline(
        SimpleImputer(strategy="median", add_indicator=True, keep_empty_features=True), StandardScaler()
    )
    prepare = make_column_transformer((encoder, text), (scaler, numbers))
    kind = "Regressor" if regression else "Classifier"
    models = {
        DUMMY: getattr(dummy, f"Dummy{kind}")(),
        "linear": linear_model.Ridge() if regression else linear_model.LogisticRegression(max_iter=1000),
        "tree": getattr(tree, f"DecisionTree{kind}")(min_samples_leaf=10, random_state=seed),
        "forest": getattr(ensemble, f"RandomForest{kind}")(min_samples_leaf=3, n_jobs=-1, random_state=seed),
        "boosting": getattr(ensemble, f"HistGradientBoosting{kind}")(early_stopping=False, random_state=seed),
    }
    return {name: make_pipeline(prepare, model) for name, model in models.items()}
