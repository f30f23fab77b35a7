"""Totals rows are told from data by their numbers."""

import numpy as np
import pytest

from steelyard.errors import InputError
from steelyard.sources.files import open_blocks
from steelyard.sources.wanted import Wanted

ROWS = "".join(f"n{row},{row}.5,{row % 2}\n" for row in range(300))


@pytest.mark.parametrize(
    "total",
    [
        *(f"{title},45000,150" for title in ["", "Total (300 rows)", "All", "合计", "Insgesamt"]),
        '"Total","45,000.00",',
        "Mean,150,0.5",
        ",150,0.5",
        "Total,45000,150\n\nSource: finance,,",
    ],
)
def test_totals_are_refused(read, small_blocks, total):
    with pytest.raises(InputError, match=r"line 302 .* totals row"):
        read(f"id,y,p\n{ROWS}{total}")
    with pytest.raises(InputError, match=r"line 302 .* totals row"):
        list(open_blocks(["t.csv"], Wanted(("p",)))(lambda _: None))


def test_totals_on_top(read):
    with pytest.raises(InputError, match=r"line 2 .* totals row"):
        read(f"id,y,p\nTotal,45000,150\n{ROWS}")


def test_totals_of_a_small_european_file(read):
    with pytest.raises(InputError, match=r"line 4 .* totals row"):
        read("id;y;p\n1;1,5;2\n2;3;2\nSumme;4,5;4")


@pytest.mark.parametrize(
    "rows",
    [
        "Shell,1,1\nBP,0,0\nTotal,1,1",
        "Shell,3.5,3\nBP,2.5,2\nTotal,9.5,8",
        "a,Good,Good\nb,Poor,Good\nc,Average,Good",
        "a,1,1\nb,2,2\nc,3,3",
        "1,Good,Good\n2,Good,Good\n3,Total,Total",
        ROWS + "Total,70000,1",
    ],
    ids=lambda rows: rows[-16:],
)
def test_data_may_resemble_totals(read, rows):
    assert len(read(f"id,y,p\n{rows}")[0]) == rows.count("\n") + 1


def test_small_files_of_classes_are_never_refused(read):
    random = np.random.default_rng(0)
    for _ in range(100):
        table = random.integers(random.integers(2, 6), size=(random.integers(3, 10), 2))
        assert read("y,p\n" + "".join(f"{y},{p}\n" for y, p in table)) == table.T.tolist()
