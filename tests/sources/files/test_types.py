"""A column means from a file what it means in a frame, on every path."""

import json
from datetime import timedelta
from pathlib import Path
from uuid import UUID

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import steelyard as sy
from steelyard.errors import InputError
from steelyard.sources.files import open_blocks, read_table
from steelyard.sources.wanted import Wanted

STREAMED = pytest.mark.parametrize("memory", [None, "10kB"])


@pytest.mark.parametrize("dtype", [pl.Float32, pl.Float16])
@pytest.mark.parametrize(
    "path", ["parquet", "ipc", "ipc_stream", "parts", "joined", "lazy", "streamed", "bins"]
)
def test_a_narrow_float_lies_on_its_threshold(save, path, dtype):
    frame = pl.DataFrame({"y": [1, 1, 0, 0] * 200, "s": pl.Series([0.9, 0.9, 0.2, 0.95] * 200, dtype=dtype)})
    assert frame["s"][0] < 0.9
    frame = frame.with_row_index("id")
    getattr(frame, f"write_{path if 'ipc' in path else 'parquet'}")("a")
    frame.select("id", "s").reverse().write_parquet("b")
    options = {
        "parts": {"data": ["a", save(Path("a").read_bytes(), "c")]},
        "joined": {"data": [save(frame.drop("s").write_csv()), "b"], "on": "id"},
        "lazy": {"data": pl.scan_parquet("a"), "memory": "10kB"},
        "streamed": {"data": "a", "memory": "10kB"},
        "bins": {"data": "a", "bins": 100},
    }.get(path, {"data": "a"})
    assert sy.evaluate("y", score="s", threshold=0.9, **options)["recall"].value == 1


@pytest.mark.parametrize("kind", ["csv", "ndjson", "parquet"])
@pytest.mark.parametrize("base", [2**60, -(2**62), 2**63])
def test_long_integers_keep_their_digits(save, small_blocks, cells, kind, base):
    scores = [*range(100), *(base + row for row in range(100)), None, *range(100)]
    frame = pl.DataFrame({"y": 1, "s": pl.Series(scores, dtype=pl.UInt64 if base > 0 else pl.Int64)})
    getattr(frame, f"write_{kind}")("t")
    wanted = Wanted(("y",), ("s",))
    assert cells(read_table(["t"], wanted)["s"]) == scores
    assert [cell for block in open_blocks(["t"], wanted)(float) for cell in cells(block["s"])] == scores


@pytest.mark.parametrize("kind", ["csv", "ndjson", "parquet", "excel"])
@pytest.mark.parametrize("values", [["a", "b"], [1, 2], [0.5, 1.5], [*range(5000)], [None]], ids=len)
def test_an_empty_cell_of_a_slice_is_missing(save, cells, kind, values):
    getattr(pl.DataFrame({"y": 1, "g": [None, *values, None]}), f"write_{kind}")("t.xlsx")
    wanted = Wanted(("y",), groups=("g",))
    blocks = open_blocks(["t.xlsx"], wanted)(float)
    assert cells(read_table(["t.xlsx"], wanted)["g"]) == [None, *values, None]
    assert [cell for block in blocks for cell in cells(block["g"])] == [None, *values, None]


UNUSUAL = {
    "period": (pd.PeriodIndex(["2024-03", None, "2023-12"], freq="M"), ["2024-03", None, "2023-12"]),
    "quarter": (pd.PeriodIndex(["2024Q1"], freq="Q"), ["2024Q1"]),
    "interval": (pd.IntervalIndex.from_breaks([0, 5, 9]), ["(0, 5]", "(5, 9]"]),
    "duration": (pa.array([timedelta(hours=1), None, timedelta(milliseconds=500)]), [3600, None, 0.5]),
    "uuid": (pa.array([UUID(int=2**127).bytes, None], pa.uuid()), [str(UUID(int=2**127)), None]),
    "bytes": (pa.array([b"\xff\x01", "猫".encode()]), ["ff01", "猫"]),
    "json": (pa.array(["[]"], pa.json_()), ["[]"]),
}


@pytest.mark.parametrize(("values", "expected"), UNUSUAL.values(), ids=UNUSUAL)
def test_unusual_parquet_types(save, cells, values, expected):
    is_pandas = isinstance(values, pd.Index)
    if is_pandas and pl.__version__.startswith("1."):
        pytest.skip("Polars 1 reads pandas' own types as the numbers that store them")
    pq.write_table(pa.table(pd.DataFrame({"g": values}) if is_pandas else {"g": values}), "t")
    assert cells(read_table(["t"], Wanted((), groups=("g",)))["g"]) == expected


@STREAMED
@pytest.mark.parametrize("kind", ["parquet", "ipc", "ndjson", "json"])
def test_lists_as_probabilities_in_the_command(save, command, kind, memory):
    frame = pl.DataFrame({"y": [0, 1, 2, 0] * 99, "P": [[0.5, 0.3, 0.2]] * 3 * 99 + [None] * 99})
    getattr(frame, f"write_{kind}")("t")
    flags = ["--missing", "drop", "--json", *(["--memory", memory] if memory else [])]
    report = command("report", "t", "--truth", "y", "--proba", "P", *flags).json
    (model,) = report["models"].values()
    expected = -np.log([0.5, 0.3, 0.2])[frame["y"][: 3 * 99]].mean()
    assert model["metrics"]["log_loss"]["value"] == pytest.approx(expected)


@pytest.mark.parametrize("last", ["[1]", "0.5", '["a", "b"]', "[[1], [0]]"])
def test_a_wrong_list_is_named_by_its_line(save, last):
    content = '{"y": 0, "P": [0.5, 0.5]}\n' * 2 + f'{{"y": 1, "P": {last}}}'
    with pytest.raises(InputError, match="line 3 of"):
        sy.evaluate("y", proba="P", data=save(content))


def spark_output(labels):
    """A perfect model's rows, as Spark saves them after StringIndexer has numbered `labels` in this order."""
    index = np.arange(300) % len(labels)
    vectors = [
        {"type": 1, "size": None, "indices": None, "values": row}
        for row in np.eye(len(labels))[index].tolist()
    ]
    frame = pl.DataFrame(
        {
            "other": np.sort(index) * 1.0,
            "t": np.array(labels)[index],
            "label": index * 1.0,
            "probability": vectors,
        }
    )
    orders = {"other": sorted(labels), "label": labels}
    fields = [
        {
            "name": name,
            "metadata": {"ml_attr": {"vals": list(map(str, orders[name]))}} if name in orders else {},
        }
        for name in frame.columns
    ]
    return frame, {"org.apache.spark.sql.parquet.row.metadata": json.dumps({"fields": fields})}


@STREAMED
@pytest.mark.parametrize("truth", ["t", "label"])
@pytest.mark.parametrize("labels", [["fox", "cat", "dog"], [2, 0, 1], [1, 0]])
def test_a_spark_vector_follows_the_recorded_order(save, labels, truth, memory):
    frame, metadata = spark_output(labels)
    frame.write_parquet("t", metadata=metadata)
    assert sy.evaluate(truth, proba="probability", data="t", memory=memory)["accuracy"].value == 1


@STREAMED
@pytest.mark.parametrize("kind", ["parquet", "ndjson"])
def test_a_spark_vector_with_no_recorded_order_asks_for_labels(save, kind, memory):
    frame, _ = spark_output(labels := ["fox", "cat", "dog"])
    if kind == "ndjson":  # Spark leaves out null fields.
        frame = frame.with_columns(
            probability=pl.struct(pl.col("probability").struct.field("type", "values"))
        )
    getattr(frame, f"write_{kind}")("t")
    job = {"truth": "t", "proba": "probability", "data": "t", "memory": memory}
    with pytest.raises(InputError, match="`labels=`"):
        sy.evaluate(**job)
    assert sy.evaluate(**job, labels=labels)["accuracy"].value == 1


@STREAMED
def test_an_empty_cell_is_a_slice_of_its_own(save, memory):
    path = save("y,p,g\n" + "1,1,a\n0,1,\n0,0,\n" * 200)
    report = sy.evaluate("y", pred="p", by="g", data=path, memory=memory).to_dict()
    assert sorted(part["rows"] for part in report["slices"]["g"].values()) == [200, 400]


@STREAMED
def test_a_part_may_have_no_list_at_all(save, memory):
    for name, cell in {"a": None, "b": [0.75, 0.25]}.items():
        pl.DataFrame({"y": [0, 1] * 200, "P": pl.Series([cell] * 400, dtype=pl.List(float))}).write_parquet(
            name
        )
    report = sy.evaluate("y", proba="P", data=["a", "b"], missing="drop", memory=memory)
    assert report["brier"].value == (0.25**2 + 0.75**2) / 2


@STREAMED
@pytest.mark.parametrize("proba", ["P", ["p0", "p1"]])
def test_narrow_probabilities_lie_on_their_threshold(save, proba, memory):
    p1 = pl.Series([0.7, 0.7, 0.2, 0.9] * 200, dtype=pl.Float32)
    frame = pl.DataFrame({"y": [1, 1, 0, 0] * 200, "p0": 1 - p1, "p1": p1})
    frame.with_columns(P=pl.concat_list("p0", "p1")).write_parquet("t")
    assert sy.evaluate("y", proba=proba, data="t", threshold=0.7, memory=memory)["recall"].value == 1
