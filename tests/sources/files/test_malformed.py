"""Whatever a file holds, it gives columns or an InputError."""

import csv
import gzip
import io
from contextlib import suppress

import polars as pl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from steelyard.errors import InputError
from steelyard.sources.files import FileOptions, read_table
from steelyard.sources.suggest import suggest
from steelyard.sources.wanted import Wanted

in_one_folder = settings(max_examples=150, suppress_health_check=list(HealthCheck))

TOKENS = [*',,,;\t\n\n\n\r"" .%-$()[]{}:01179yp\0\ufeff猫é', "NA", "TRUE", "1e999", "9" * 45, "1,234", "inf"]
STARTS = ["", "y,p\n", "y;p\n", "y,p\n1,0.5\n", '{"y":1,"p":', '[{"y":1,"p":1},', '{"y":[1],"p":']


def check(name):
    for wanted in (Wanted(("y", "p")), Wanted(("y",), ("p",))):
        with suppress(InputError):
            y, p = read_table([name], wanted).values()
            assert len(y) == len(p) > 0
            assert name in y.locate(len(y) - 1)
    with suppress(InputError):
        suggest([name], FileOptions())


@in_one_folder
@given(
    st.sampled_from(STARTS),
    st.lists(st.sampled_from(TOKENS), max_size=40),
    st.sampled_from(["utf-8", "gb18030", "utf-16"]),
)
def test_any_text(save, small_blocks, start, tokens, encoding):
    check(save((start + "".join(tokens)).encode(encoding)))


@pytest.mark.parametrize("kind", ["csv", "gzip", "parquet", "ipc", "excel", "json"])
@settings(in_one_folder, max_examples=30)
@given(st.floats(0, 1), st.integers(0, 400), st.binary(max_size=4))
def test_damaged_files(save, kind, place, lost, added):
    whole = io.BytesIO()
    getattr(pl.DataFrame({"y": ["a", "b"] * 9, "p": [0.5, 1.0] * 9}), f"write_{kind.replace('gzip', 'csv')}")(
        whole
    )
    content = gzip.compress(whole.getvalue(), mtime=0) if kind == "gzip" else whole.getvalue()
    at = int(place * len(content))
    check(save(content[:at] + added + content[at + lost :]))


@in_one_folder
@given(
    st.lists(st.text(',;\t"\n a猫', max_size=12), min_size=1, max_size=30),
    st.sampled_from(",;\t"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_what_the_csv_module_writes_is_read_back(read, small_blocks, notes, separator, quoting):
    labels = [f"<{note}>" for note in notes]
    content = io.StringIO()
    csv.writer(content, delimiter=separator, quoting=quoting).writerows(
        [["note", "g", "n"], *zip(notes, labels, range(len(notes)), strict=True)]
    )
    assert read(content.getvalue(), "n", groups="g") == [list(range(len(notes))), labels]
