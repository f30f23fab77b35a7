"""Folders and globs: what Spark writes, tables with a log, and many small parts."""

import glob
import json
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import steelyard as sy
from steelyard.errors import InputError
from steelyard.sources.files import FileOptions, formats, read_table
from steelyard.sources.wanted import Wanted


@pytest.fixture
def ids(cells):
    return lambda *paths: cells(read_table(paths, Wanted(("y",)))["y"])


def part(name, *rows):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    pl.DataFrame({"y": rows, "p": rows}).write_parquet(name)


def commit(version, *actions):
    log = Path(f"table/_delta_log/{version:020}.json")
    log.parent.mkdir(parents=True, exist_ok=True)
    log.write_text("\n".join(map(json.dumps, actions)))


@pytest.fixture
def delta(save):
    """A table that was written and then overwritten, beside a part that was never committed."""
    for name, rows in {"old": (1, 2), "new one": (3, 4), "uncommitted": (5,)}.items():
        part(f"table/m=1/{name}.parquet", *rows)
    commit(0, {"metaData": {"configuration": {}}}, {"add": {"path": "m=1/old.parquet"}})
    commit(1, {"add": {"path": "m=1/new%20one.parquet"}}, {"remove": {"path": "m=1/old.parquet"}})


@pytest.mark.parametrize("typed", ["table", "table/m=1", "table/*", "table/**", "table/*/*.parquet"])
def test_a_delta_table_gives_its_own_rows(delta, ids, typed):
    assert ids(typed) == [3, 4]
    if "**" not in typed:  # As a shell expands it.
        assert ids(*glob.glob(typed)) == [3, 4]  # noqa: PTH207
    assert sy.evaluate("y", score="p", data=typed, bins=100, positive=4).to_dict()["rows"] == 2


def test_a_removed_file_is_read_only_when_named_alone(delta, ids):
    assert ids("table/m=1/old.parquet") == [1, 2]
    with pytest.raises(InputError, match="lists none of these"):
        ids("table/m=1/o*")


@pytest.mark.parametrize(
    ("version", "action"),
    [
        (2, {"add": {"path": "m=1/old.parquet", "deletionVector": {"cardinality": 1}}}),
        (2, {"metaData": {"configuration": {"delta.columnMapping.mode": "name"}}}),
        (2, {"add": {"path": "s3://bucket/part.parquet"}}),
        (7, {"commitInfo": {}}),
    ],
)
def test_a_delta_table_that_needs_a_full_reader(delta, ids, version, action):
    commit(version, action)
    with pytest.raises(InputError, match="scan_delta"):
        ids("table")


@pytest.mark.parametrize("typed", ["table", "table/data/*.parquet"])
@pytest.mark.parametrize(("log", "kind"), [("metadata/v1.metadata.json", "Iceberg"), (".hoodie/x", "Hudi")])
def test_other_tables_with_a_log_are_refused(save, ids, log, kind, typed):
    part("table/data/a.parquet", 1)
    save("{}", f"table/{log}")
    with pytest.raises(InputError, match=f"{kind} table"):
        ids(typed)


def test_a_spark_stream_gives_its_committed_parts(save, ids):
    part("out/part-a.parquet", 1)
    part("out/part-b.parquet", 2)
    save('v1\n{"path":"file:///elsewhere/part-b.parquet","action":"add"}', "out/_spark_metadata/0")
    assert ids("out") == [2]


@pytest.mark.parametrize("typed", ["out", "out/*", "out/**", "out/**/*.csv"])
def test_markers_empty_parts_and_unfinished_work_are_no_rows(save, ids, typed):
    save("", "out/part-00000.csv")
    save("y\n1\n2\n", "out/part-00001.csv")
    save("", "out/_SUCCESS")
    save("y\n9\n", "out/_temporary/part-00002.csv")
    assert ids(typed) == [1, 2]
    if typed != "out/**":
        assert ids(*glob.glob(typed, recursive=True)) == [1, 2]  # noqa: PTH207
    assert ids("out/_temporary/*") == [9]


def test_other_files_are_never_passed_over(save, ids):
    assert ids(save("y\n1\n", "a.csv"), save("y\n2\n", "_b.csv")) == [1, 2]
    with pytest.raises(InputError, match=r"june\.csv is empty"):
        ids("a.csv", save("", "june.csv"))
    with pytest.raises(InputError, match="is empty"):
        ids(save("", "part-0"), save("", "part-1"))


@pytest.mark.parametrize("memory", [None, "10kB"])
@pytest.mark.parametrize("typed", ["out", "out/*"])
@pytest.mark.parametrize("kind", ["csv", "ndjson"])
@pytest.mark.parametrize("folders", [2, 20])
def test_partition_folders_are_a_column_in_any_format(save, kind, folders, typed, memory):
    for folder in range(folders):
        frame = pl.DataFrame({"y": [0, 1] * (100 + folder), "p": 1})
        save(getattr(frame, f"write_{kind}")(), f"out/city=a%2F{folder}/part-0")
    slices = sy.evaluate("y", pred="p", by="city", data=typed, memory=memory).to_dict()["slices"]["city"]
    assert {name: each["rows"] for name, each in slices.items()} == {
        f"a/{folder}": 200 + 2 * folder for folder in range(folders)
    }


def outcome(wanted, cells):
    try:
        columns = read_table(["parts"], wanted).values()
    except InputError as error:
        return str(error)
    return [(cells(column), list(map(column.locate, range(len(column))))) for column in columns]


ROWS = "a,1,2.5\nb,0,3.5\na,1,1.5\nb,1,4\na,0,2\nb,0,6\n"
ODD_PARTS = {
    "none": "g,y,s\n" + ROWS,
    "no rows": "g,y,s\n",
    "no line end": "g,y,s\na,1,2",
    "other order": "y,s,g\n1,2,a\n",
    "blank rows": "g,y,s\n\n" + ROWS + ",,\n\n",
    "quotes": 'g,y,s\n"x\ny",1,2\n5" z,0,1\n' + ROWS,
    "backslashes": 'g,y,s\n"x \\"y\\"",1,2\n',
    "another encoding": "g,y,s\n恶性,1,2\n".encode("gbk"),
    "a word": "g,y,s\n" + ROWS + "a,1,oops\n",
    "a long row": "g,y,s\n" + ROWS + "a,1,2,3\n",
    "an open quote": "g,y,s\n" + ROWS + '"a,1,2\n',
    "a stray quote": 'g,y,s\n"' + ROWS + 'a",1,2\n',
    "totals": "g,y,s\n" + ROWS + "Total,3,19.5\n",
    "totals on top": "g,y,s\nTotal,3,19.5\n" + ROWS,
    "means": "g,y,s\n" + ROWS + "Average,0.5,3.25\n",
}


@pytest.mark.parametrize("odd", ODD_PARTS.values(), ids=ODD_PARTS)
def test_parts_read_together_are_as_read_one_by_one(save, cells, monkeypatch, odd):
    for name, content in zip("abc", [ODD_PARTS["none"], odd, ODD_PARTS["none"]], strict=True):
        save(content, f"parts/{name}.csv")
    wanted = Wanted(("y",), ("s",), ("g",))
    one_by_one = outcome(wanted, cells)
    monkeypatch.setattr(formats, "MANY_FILES", 1)
    assert outcome(wanted, cells) == one_by_one


@pytest.mark.parametrize(("header", "names"), [("y,s\n", ["y", "s"]), ("", ["column 1", "column 2"])])
def test_many_parts_take_one_parse(save, cells, header, names):
    scores = np.random.default_rng(0).random((50, 10)).tolist()
    for at, some in enumerate(scores):
        save(header + "".join(f"{row % 2},{score}\n" for row, score in enumerate(some)), f"parts/{at:02}")
    assert len(formats.open_sources(["parts"], FileOptions(), names)) == 1
    column = read_table(["parts"], Wanted((names[0],), (names[1],)))[names[1]]
    assert cells(column) == np.ravel(scores).tolist()
    assert column.locate(493) == f"line {5 if header else 4} of parts/49"
