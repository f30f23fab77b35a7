"""Packed files and workbooks: damage, and small files that unpack to something huge."""

import gzip
import io
import zipfile
from contextlib import suppress

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import steelyard as sy
from steelyard.errors import InputError
from steelyard.sources.files import decoding

CSV = "y,p\n1,1\n0,1\n"


def zipped(members):
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, member in members.items():
            archive.writestr(name, member)
    return content.getvalue()


def workbook(**columns):
    pl.DataFrame(columns).write_excel(content := io.BytesIO())
    return content.getvalue()


def test_zip_and_zstandard(read, save):
    pd.read_csv(io.StringIO(CSV)).to_csv("pandas.csv.zip")
    assert sy.evaluate("y", score="p", data="pandas.csv.zip", bins=100)["accuracy"].value == 0.5
    from_a_mac = zipped({"in/": "", "in/t.csv": CSV, "__MACOSX/in/._t.csv": "x"})
    zstandard = pa.compress(CSV.encode(), "zstd", asbytes=True)
    for content in (from_a_mac, zstandard, zipped({"t.xlsx": workbook(y=[1, 0], p=[1, 1])})):
        assert read(content) == [[1, 0], [1, 1]]
        with pytest.raises(InputError, match="damaged"):
            read(content[:-5])
    with pytest.raises(InputError, match=r"2 files \('a.csv', 'b.csv'\)"):
        read(zipped({"a.csv": CSV, "b.csv": CSV}))


def test_a_flipped_bit_never_changes_a_workbook_silently(read):
    columns = {"y": [*range(300)], "p": [*range(300, 600)]}
    content, random, refused = workbook(**columns), np.random.default_rng(0), 150
    for at in random.integers(len(content), size=refused):
        flipped = bytearray(content)
        flipped[at] ^= 1 << random.integers(8)
        with suppress(InputError):
            assert read(bytes(flipped)) == [*columns.values()]
            refused -= 1
    assert refused > 100


@pytest.mark.parametrize("error", ["#SPILL!", "#CALC!", "#GETTING_DATA"])
def test_any_error_in_a_sheet_is_a_missing_value(read, error):
    with zipfile.ZipFile(io.BytesIO(workbook(y=[1, 0], p=[1, 1], z=[7, 8]))) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    cell = f' t="e"><f>A1:A9</f><v>{error}</v>'.encode()
    content = zipped({name: part.replace(b"><v>7</v>", cell) for name, part in parts.items()})
    assert read(content, numbers="z") == [[1, 0], [1, 1], [None, 8]]


@pytest.mark.parametrize("options", [{}, {"bins": 100}])
@pytest.mark.parametrize("start", ["[", "[\n", '{"rows": ['])
def test_a_json_document_past_the_memory_is_refused_unparsed(save, start, options):
    # The document is never closed, so parsing it would give another error.
    path = save(gzip.compress((start + '{"y":1,"p":1},' * 600_000).encode(), 1))
    with pytest.raises(InputError, match=r"JSON document.*limit of 100 MB.*`memory=`"):
        sy.evaluate("y", score="p", data=path, memory="100MB", **options)


@pytest.mark.parametrize("magic", [b"PAR1\x15", b"\xff" * 4])
def test_other_formats_that_load_whole_keep_to_the_memory(save, magic):
    with pytest.raises(InputError, match="limit of 50 MB"):
        sy.evaluate("y", pred="p", data=save(gzip.compress(magic + bytes(70 * 10**6), 1)), memory="50MB")


@pytest.mark.parametrize(("start", "blank"), [(CSV, "\n"), (CSV, " ,\r\n"), ('{"y":1,"p":1}\n' * 2, "\n")])
def test_endless_blank_lines_are_refused(read, monkeypatch, start, blank):
    monkeypatch.setattr(decoding, "MOST_BLANK_LINES", 1000)
    assert len(read(start + blank * 1000)[0]) == 2
    with pytest.raises(InputError, match="1,000 blank lines"):
        read(start + blank * 1001)
