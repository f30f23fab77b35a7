import polars as pl
import pytest

from steelyard.errors import InputError
from steelyard.sources.files import FileOptions
from steelyard.sources.join import read_joined
from steelyard.sources.wanted import Wanted


@pytest.fixture
def join(save):
    def join(truth, predictions, wanted=("y", "p")):
        paths = [save(predictions, "pred.csv"), save(truth, "truth.csv")]
        return read_joined(paths, "id", Wanted(wanted), FileOptions())

    return join


def test_rows_are_matched_in_the_order_of_the_truth(join, cells):
    columns = join("id,y\n3,1\n1,0\n2,1\n", "P;ID\nFALSE;1.0\nFALSE; 2\nTRUE;3\n")
    assert {name: cells(column) for name, column in columns.items()} == {
        "id": [3, 1, 2],
        "y": [1, 0, 1],
        "p": [1, 0, 0],
    }
    assert (columns["y"].locate(0), columns["p"].locate(0)) == ("line 2 of truth.csv", "line 4 of pred.csv")


def test_large_ids_match_exactly_across_formats(save, cells):
    pl.DataFrame({"id": [2**60 + 1, 2**60], "s": [0.9, 0.1]}).write_parquet("scores.parquet")
    truth = save(f"id,y\n{2**60},0\n{2**60 + 1},1\n")
    assert cells(
        read_joined([truth, "scores.parquet"], "id", Wanted(("y",), ("s",)), FileOptions())["s"]
    ) == [0.1, 0.9]


def test_a_column_in_both_files_is_named_with_its_file(join, cells):
    files = "id,y\na,1\nb,0\n", "id,y\nb,1\na,0\n"
    with pytest.raises(InputError, match=r"'pred\.csv:y', 'truth\.csv:y'"):
        join(*files, ("y",))
    columns = join(*files, ("truth.csv:y", "pred.csv:y"))
    assert (cells(columns["truth.csv:y"]), cells(columns["pred.csv:y"])) == ([1, 0], [0, 1])


@pytest.mark.parametrize(
    ("predictions", "message"),
    [
        ("id,p\n1,1\n2,1\n1,0\n3,1", r"pred\.csv repeats 1 id .* line 2 .* line 4"),
        (
            "id,p\n1,1\n4,1",
            r"pred\.csv lacks 2 ids of truth\.csv \(2, 3\) and truth\.csv lacks 1 id .*\(4\)",
        ),
        ("id,p\n01,1\n2,1\n3,1", r"lacks 1 id of truth\.csv \('1'\)"),
        ("id,p\n1,1\n,1\n3,1", r"1 row with no 'id', the first in line 3"),
        ("key,p\n1,1", r"pred\.csv: There is no column 'id'"),
        ("id,pp\n1,1", r"no column 'p'\. Did you mean 'pp'"),
        ("id,p\n", r"pred\.csv has column names but no rows"),
    ],
)
def test_refusals(join, predictions, message):
    with pytest.raises(InputError, match=message):
        join("id,y\n1,1\n2,0\n3,1\n", predictions)
