"""A column reads alike, however its container holds the rows."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import steelyard as sy
from steelyard.rows.containers import as_column

WORDS = ["", "no", "欺诈", "a label of more than twelve bytes", None]


def unshared(words):
    """Equal texts that are not one object."""
    return [word and "".join(list(word)) for word in words]


def in_two_chunks(words):
    halves = words[: len(words) // 2], words[len(words) // 2 :]
    return pl.concat([pl.Series(half, dtype=pl.String) for half in halves], rechunk=False)


CONTAINERS = {
    "objects": lambda words: np.array(words, object),
    "strided objects": lambda words: np.array(words, object).repeat(2)[::2],
    "unshared objects": lambda words: np.array(unshared(words), object),
    "pandas": lambda words: pd.Series(words, dtype=object),
    "unshared pandas": lambda words: pd.Series(unshared(words), dtype=object),
    "Polars": in_two_chunks,
    "Polars categorical": lambda words: pl.Series(words, dtype=pl.Categorical),
    "Polars enum": lambda words: pl.Series(words, dtype=pl.Enum(WORDS[:-1])),
    "Arrow": lambda words: pa.array(words, pa.string()),
}


def read_back(values):
    column = as_column(values, "truth")
    assert len(set(column.categories)) == len(column.categories)
    absent = np.zeros(len(column), bool) if column.absent is None else column.absent
    return [None if gap else column.categories[code] for code, gap in zip(column.values, absent, strict=True)]


@pytest.mark.parametrize("container", CONTAINERS)
@given(st.lists(st.sampled_from(WORDS), min_size=1).flatmap(lambda few: st.lists(st.sampled_from(few))))
def test_text_keeps_its_rows(container, words):
    assert read_back(CONTAINERS[container](words)) == words


@pytest.mark.parametrize("container", ["unshared objects", "unshared pandas", "Polars"])
def test_a_rare_label_after_many_rows(container):
    words = ["yes", "no"] * 2_000 + ["maybe"]
    assert read_back(CONTAINERS[container](words)) == words


@pytest.fixture
def numbered():
    rng = np.random.default_rng(0)
    truth, group = rng.integers(0, 2, (2, 50))
    return pd.DataFrame(np.column_stack([truth, *rng.random((2, 50)), group]))


@pytest.mark.parametrize("score", [[1, 2], range(1, 3), pd.Index([1, 2]), {"1": 1, "2": np.int64(2)}])
def test_whole_numbers_name_columns(numbered, score):
    expected = sy.evaluate("0", score=["1", "2"], by="3", weight="2", data=numbered.rename(columns=str))
    report = sy.evaluate(0, score=score, by=3, weight=2, data=numbered)
    for part in ("models", "comparisons", "slices"):
        assert report.to_dict()[part] == expected.to_dict()[part]
    summary = sy.summarize(0, score=score, weight=2, data=numbered)
    assert summary.report()["2", "roc_auc"].value == pytest.approx(expected["2", "roc_auc"].value)


def test_whole_numbers_that_repeat_are_rows(numbered):
    assert sy.evaluate(0, pred=numbered[0].astype(int).tolist(), data=numbered)["accuracy"].value == 1


def test_a_number_that_names_no_column_or_two(numbered):
    with pytest.raises(sy.InputError, match="There is no column '7'"):
        sy.evaluate(0, score=7, data=numbered)
    with pytest.raises(sy.InputError, match="Several columns match"):
        sy.evaluate(0, score=1, data=numbered.rename(columns={2: "1"}))


@pytest.mark.parametrize("last", [1, 255, 256, -1, 2**40, 0.5, True])
def test_a_list_that_starts_with_small_whole_numbers(last):
    assert as_column([0, 1, last], "truth").values.tolist() == [0, 1, last]


def test_strided_labels_in_several_blocks():
    truth, pred = np.random.default_rng(0).integers(-1, 3, (100_000, 2)).T
    assert sy.metrics.accuracy_score(truth, pred) == np.mean(truth == pred)


@pytest.mark.parametrize("task", ["multiclass", "regression"])
def test_a_whole_number_beyond_the_floats(task):
    with pytest.raises(sy.InputError, match="1 infinite value, at position 1"):
        sy.evaluate([1, 10**400], pred=[1, 1], task=task)


@pytest.mark.parametrize("label", [np.inf, -np.inf, np.nan])
def test_a_listed_label_that_json_cannot_hold(label):
    with pytest.raises(sy.InputError, match="which is no label"):
        sy.evaluate([0, 1], pred=[1, 1], labels=[0, 1, label])


TRUTH = np.arange(60) % 3
PROBA = np.random.default_rng(0).dirichlet([1, 1, 1], 60)
ROWS = PROBA.tolist()
ARROW_LISTS = [pa.list_(pa.float64()), pa.large_list(pa.float64()), pa.list_(pa.float64(), 3)]
LISTS = [
    *(lambda rows, kind=kind: pd.Series(rows, dtype=pd.ArrowDtype(kind)) for kind in ARROW_LISTS),
    *(lambda rows, kind=kind: pa.array(rows, kind) for kind in ARROW_LISTS),
    lambda rows: pl.Series(rows, dtype=pl.List(pl.Float64)),
    lambda rows: pl.Series(rows, dtype=pl.Array(pl.Float64, 3)),
    pd.Series,
    list,
]


def metrics_of(report):
    return next(iter(report.result.models.values())).metrics


@pytest.mark.parametrize("container", LISTS)
def test_a_list_of_probabilities_in_each_row(container):
    expected = metrics_of(sy.evaluate(TRUTH, proba=PROBA))
    assert metrics_of(sy.evaluate(TRUTH, proba=container(ROWS))) == expected
    for gap in (None, [0.5, None, 0.5]):
        with pytest.raises(sy.InputError, match="1 missing value, at position 0"):
            sy.evaluate([0, *TRUTH], proba=container([gap, *ROWS]))
        assert metrics_of(sy.evaluate([0, *TRUTH], proba=container([gap, *ROWS]), missing="drop")) == expected


@pytest.mark.parametrize("container", [LISTS[0], LISTS[6], list])
def test_lists_of_unequal_lengths(container):
    with pytest.raises(sy.InputError, match="not all of one length"):
        sy.evaluate([0, 1], proba=container([[0.5, 0.5, 0.0, 0.0], [0.5, 0.5]]))


@pytest.mark.parametrize("container", LISTS[:3])
def test_lists_of_arrow_types_on_dask(container):
    dd = pytest.importorskip("dask.dataframe")
    frame = dd.from_pandas(pd.DataFrame({"y": TRUTH, "p": container(ROWS)}), npartitions=2)
    expected = sy.evaluate(TRUTH, proba=PROBA)["log_loss"].value
    assert sy.evaluate("y", proba="p", data=frame)["log_loss"].value == pytest.approx(expected)


def test_an_arrow_record_batch():
    batch = pa.record_batch({"y": TRUTH, **{f"p_{code}": PROBA[:, code].copy() for code in range(3)}})
    expected, names = metrics_of(sy.evaluate(TRUTH, proba=PROBA)), batch.schema.names[1:]
    assert metrics_of(sy.evaluate("y", proba=names, data=batch)) == expected
    assert metrics_of(sy.evaluate(batch.select(["y"]), proba=batch.select(names))) == expected


def test_xarray_names_columns_and_slices_by_its_coordinates():
    xr = pytest.importorskip("xarray")
    truth = np.array(["ant", "bee", "cat"])[TRUTH]
    data = xr.Dataset(
        {"y": ("row", truth), "p": (("row", "class"), PROBA[:, ::-1])},
        coords={"class": ["cat", "bee", "ant"], "site": ("row", np.arange(60) % 2)},
    )
    expected = metrics_of(sy.evaluate(truth, proba=PROBA))
    for report in (
        sy.evaluate(data.y, proba=data.p, by=data.site),
        sy.evaluate("y", proba="p", by="site", data=data),
    ):
        assert metrics_of(report) == expected
        assert list(report.result.slices["site"]) == ["0", "1"]


class Tensor:
    """Like PyTorch's, it will not become an array while it has gradients."""

    dtype = "float32"

    def __init__(self, values, requires_grad=True):
        self.values, self.requires_grad = np.asarray(values), requires_grad
        self.ndim = self.values.ndim

    def __len__(self):
        return len(self.values)

    def detach(self):
        return Tensor(self.values, False)

    def __array__(self, dtype=None, copy=None):
        if self.requires_grad:
            raise RuntimeError("Can't call numpy() on Tensor that requires grad.")
        return self.values


@pytest.mark.parametrize("container", [list, tuple, iter])
def test_tensors_with_gradients_one_a_row(container):
    expected = metrics_of(sy.evaluate(TRUTH, proba=PROBA))
    assert (
        metrics_of(
            sy.evaluate(container(list(map(Tensor, TRUTH))), proba=container(list(map(Tensor, PROBA))))
        )
        == expected
    )
    assert metrics_of(sy.evaluate(TRUTH, proba=[list(map(Tensor, row)) for row in PROBA])) == expected


DURATIONS = [
    lambda hours: hours.astype("m8[h]"),
    lambda hours: pd.Series(hours.astype("m8[h]").astype("m8[ns]")),
    lambda hours: pd.Series(hours.astype("m8[h]").astype("m8[s]"), dtype=pd.ArrowDtype(pa.duration("s"))),
    lambda hours: pl.Series(hours.astype("m8[h]").astype("m8[ms]")),
    lambda hours: pa.array(hours.astype("m8[h]").astype("m8[us]")),
    lambda hours: hours.astype("m8[h]").tolist(),
    lambda hours: list(pd.to_timedelta(hours, unit="h")),
]


@pytest.mark.parametrize("container", DURATIONS)
@pytest.mark.parametrize("hours", [np.arange(60) * 7, np.array([240, 48, 5])[np.arange(60) // 20]])
def test_durations_are_sliced_as_numbers_of_seconds(container, hours):
    expected = sy.evaluate(TRUTH, proba=PROBA, by={"wait": hours * 3600}).result.slices["wait"]
    options = {"proba": PROBA, "by": {"wait": container(hours)}}
    for report in (sy.evaluate(TRUTH, **options), sy.summarize(TRUTH, **options).report()):
        slices = report.result.slices["wait"]
        assert [(name, part.rows) for name, part in slices.items()] == [
            (name, part.rows) for name, part in expected.items()
        ]
