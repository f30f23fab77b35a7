"""Other formats, several files, and reading in blocks."""

import gzip
import io
import subprocess
import sys
from datetime import datetime
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
import xlsxwriter

import steelyard as sy
from steelyard.errors import InputError
from steelyard.sources.files import columnar, open_blocks, read_frame, read_table
from steelyard.sources.files.paths import stored_files
from steelyard.sources.wanted import Wanted

TABLE = {"y": ["猫", "狗", "007"], "s": [1 / 3, 1.25e-12, None], "g": [1, 2, 2]}
WANTED = Wanted(("y",), ("s",), ("g",))


def workbook(**sheets):
    content = io.BytesIO()
    with xlsxwriter.Workbook(content) as book:
        for title, rows in sheets.items():
            sheet = book.add_worksheet(title)
            for at, row in enumerate(rows):
                sheet.write_row(at, 0, row)
    return content.getvalue()


def written(method):
    content = io.BytesIO()
    getattr(pl.DataFrame(TABLE), method)(content)
    return content.getvalue()


def is_table(columns):
    """Workbooks keep 16 digits, and pandas writes 15 to JSON."""
    y, s, g = columns
    return (
        (y, g) == (TABLE["y"], TABLE["g"]) and s[2] is None and np.allclose(s[:2], TABLE["s"][:2], 1e-14, 0)
    )


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("kind", ["csv", "parquet", "ipc", "ipc_stream", "json", "ndjson", "excel"])
def test_every_format_gives_the_same(read, kind, pack):
    assert is_table(read(pack(written(f"write_{kind}")), "y", "s", "g"))


@pytest.mark.parametrize("indent", [0, 2])
@pytest.mark.parametrize("orient", ["records", "columns", "split", "table"])
def test_json_as_pandas_writes_it(read, orient, indent):
    content = pd.DataFrame(TABLE).to_json(orient=orient, indent=indent, double_precision=15)
    assert is_table(read(content, "y", "s", "g"))


def test_json_as_python_writes_it(read):
    assert read('{"y": [true, false], "p": [NaN, 1]}') == [[1, 0], [None, 1]]
    assert read('{"y": 1, "p": "1", "x": [1]}\n\n{"y": 0}\n') == [[1, 0], [1, None]]
    with pytest.raises(InputError, match=r"line 3 of t\.csv is not valid JSON"):
        read('{"y": 1, "p": 1}\n\n{"y": 0, "p"\n')


def test_a_sheet_with_a_title_and_gaps(save, cells):
    rows = [[], [None, "Results"], [], [None, "y", "s"], [None, True, 0.5], [], [None, 0, "80%"]]
    columns = read_table([save(workbook(data=rows), "t.xlsx")], Wanted(("y",), ("s",)))
    assert [cells(column) for column in columns.values()] == [[1, 0], [0.5, 0.8]]
    assert [columns["y"].locate(row) for row in (0, 1)] == ["row 5 of t.xlsx", "row 7 of t.xlsx"]


def test_decimal_commas_in_a_sheet_never_change_its_numbers(read):
    assert read(workbook(data=[["y", "p"], ["1,5", 2]])) == [[1.5], [2]]
    assert read(workbook(data=[["y", "p"], [1.234, 2]]), decimal=",") == [[1.234], [2]]
    with pytest.raises(InputError, match="decimal mark"):
        read(workbook(data=[["y", "p"], [1.234, "1,5"]]))


def test_a_sheet_is_chosen_only_where_there_is_no_doubt(read):
    one, two = [["y", "p"], [1, 1]], [["y", "p"], [2, 2]]
    assert read(workbook(notes=[["a", "b"], [1, 2]], empty=[], data=two)) == [[2], [2]]
    with pytest.raises(InputError, match=r"'train', 'test'.*`sheet=`"):
        read(workbook(train=one, test=two))
    for sheet in ["test", "TEST", "2"]:
        assert read(workbook(train=one, test=two), sheet=sheet) == [[2], [2]]
    with pytest.raises(InputError, match="no sheet 'tset'"):
        read(workbook(train=one, test=two), sheet="tset")


def test_a_stray_cell_in_the_far_corner(read):
    rows = [["y", "p"], [1, 1], *[[]] * 999_997, [None] * 16_383 + ["x"]]
    with pytest.raises(InputError, match="reaches to cell XFD1000000"):
        read(workbook(data=rows))


def test_several_files_are_one_table(save, cells):
    save("y,p\n1,1\n", "parts/a.csv")
    save("P;Y\n0,0;1\n", "parts/b.csv")
    save("", "parts/_SUCCESS")
    pl.DataFrame({"y": [False], "p": [0.0]}).write_parquet("parts/c.parquet")
    for paths in (["parts"], ["parts/*.*"], ["parts/[ab].csv", "parts/c.parquet"]):
        columns = read_table(paths, Wanted(("y", "p")))
        assert [cells(column) for column in columns.values()] == [[1, 1, 0], [1, 0, 0]]
    assert columns["y"].locate(1) == "line 2 of parts/b.csv"
    with pytest.raises(InputError, match="given twice"):
        read_table(["parts", "parts/a.csv"], Wanted(("y",)))


@pytest.mark.parametrize("kind", ["csv", "parquet", "ipc"])
def test_a_real_name_is_no_pattern(save, cells, kind):
    save("y\nother\n", "run1")
    assert cells(read_table([save(written(f"write_{kind}"), "run[1]")], WANTED)["y"]) == TABLE["y"]


def test_stored_files_leave_standard_input_unread(save):
    names = [save("y", "parts/a.csv"), save("y", "b.csv")]
    assert stored_files(["parts", "-", "*.csv", "nowhere"]) == list(map(Path, names))


def test_folders_of_a_partitioned_table_are_a_column(save, cells):
    pd.DataFrame({"y": [1, 0, 1], "month": [2, 10, 10], "city": ["a/b", "北京", None]}).to_parquet(
        "parts", partition_cols=["month", "city"]
    )
    columns = read_table(["parts"], Wanted(("y",), groups=("month", "city")))
    rows = set(zip(*map(cells, columns.values()), strict=True))
    assert rows == {(1, 2, "a/b"), (0, 10, "北京"), (1, 10, None)}


@pytest.mark.parametrize("memory", [None, "10kB"])
def test_a_column_of_lists_holds_probabilities(save, memory):
    frame = pl.DataFrame({"y": [0, 1, 2] * 99, "P": [[0.5, 0.3, 0.2]] * 297})
    frame.write_parquet("t.parquet")
    report = sy.evaluate("y", proba="P", data="t.parquet", memory=memory)
    assert report["log_loss"].value == pytest.approx(-np.log([0.5, 0.3, 0.2]).mean())
    for role in ["pred", "score"]:
        with pytest.raises(InputError, match=r"[cC]olumn 'P'"):
            sy.evaluate("y", data="t.parquet", memory=memory, **{role: "P"})


@pytest.mark.parametrize("kind", ["csv", "parquet", "excel"])
def test_dates_are_named_alike(read, kind):
    content = io.BytesIO()
    frame = pl.DataFrame({"y": [0, 1], "day": [datetime(2024, 1, 1), datetime(2024, 1, 2, 9, 30)]})
    getattr(frame, f"write_{kind}")(content, **({"datetime_format": "%F %T"} if kind == "csv" else {}))
    assert read(content.getvalue(), "y", groups="day")[1] == ["2024-01-01", "2024-01-02 09:30:00"]


@pytest.mark.parametrize(
    ("kind", "option"),
    [
        ("csv", {"sheet": "1"}),
        ("excel", {"separator": ";"}),
        ("parquet", {"encoding": "gbk"}),
        ("json", {"decimal": ","}),
    ],
)
def test_an_option_that_no_file_can_use(read, kind, option):
    with pytest.raises(InputError, match=f"`{next(iter(option))}=` does not apply"):
        read(written(f"write_{kind}"), "y", **option)


def test_an_option_may_serve_one_file_of_several(save):
    data = [save("id,y\n1,1\n2,0", "a.csv"), save(workbook(only=[["id", "p"], [2, 1], [1, 1]]), "b.xlsx")]
    assert sy.evaluate("y", pred="p", data=data, on="id", sheet="only")["accuracy"].value == 0.5


def test_a_sheet_with_totals(read):
    with pytest.raises(InputError, match=r"row 4 .* totals row"):
        read(workbook(data=[["id", "y", "p"], ["a", 1.5, 2], ["b", 3, 2], [None, 4.5, 4]]))


def test_a_missing_file(save):
    with pytest.raises(InputError, match="no file at 'nowhere/\\*'"):
        read_table(["nowhere/*"], WANTED)


@pytest.mark.parametrize("kind", ["csv", "parquet"])
def test_standard_input_can_be_read_twice(monkeypatch, cells, kind):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(written(f"write_{kind}"))))
    assert read_frame(["-"]).to_dict(as_series=False) == TABLE
    assert cells(read_table(["-"], WANTED)["y"]) == TABLE["y"]


def test_a_frame_types_each_column_alone(save):
    frame = read_frame([save("a;b;c;d;e;\n1;0,5;TRUE;12;007;\nNA;2%;FALSE;A/5;8;\n")])
    assert frame.schema == {"a": pl.Int64, "b": pl.Float64, "c": pl.Boolean, "d": pl.String, "e": pl.String}
    assert frame.rows() == [(1, 0.5, True, "12", "007"), (None, 0.02, False, "A/5", "8")]


@pytest.mark.parametrize("kind", ["csv", "parquet", "ndjson"])
@pytest.mark.parametrize("last", ["1", "2.5", "01"])
def test_blocks_add_up_to_the_table(save, small_blocks, monkeypatch, cells, kind, last):
    monkeypatch.setattr(columnar, "BLOCK_ROWS", 50)
    random = np.random.default_rng(0)
    frame = pl.DataFrame(
        {"y": [*"01" * 100, last], "s": random.random(201), "g": random.choice([*"abcdefgh"], 201)}
    )
    for part, rows in [("a", frame[:120]), ("b", frame[120:])]:
        getattr(rows, f"write_{kind}")(part)
    shares = []
    blocks = list(open_blocks(["a", "b"], WANTED)(shares.append))
    assert len(blocks) > 3
    assert shares == sorted(shares)
    assert shares[0] < shares[-1] == 1
    for name, whole in read_table(["a", "b"], WANTED).items():
        parts = [block[name] for block in blocks]
        assert [cell for part in parts for cell in cells(part)] == cells(whole)
        assert all(part.categories == whole.categories for part in parts)
        assert parts[-1].locate(len(parts[-1]) - 1) == whole.locate(200)


def test_polars_is_imported_on_first_use():
    code = "import sys, steelyard.sources.files; sys.exit('polars' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


@pytest.mark.parametrize("lines", [1, 3])
def test_json_lines_whose_first_record_holds_a_list(read, lines):
    record = '{"y": 1, "s": 0.9, "messages": [{"role": "user"}]}\n'
    assert read(record * lines, "y", "s") == [[1] * lines, [0.9] * lines]
