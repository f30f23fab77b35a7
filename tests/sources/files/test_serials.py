"""A column of many ids gives the same clusters, whatever turns up late in it."""

import numpy as np
import pytest

import steelyard as sy

ROWS, IDS = 12_000, 6_000
LATE = {
    "nothing": (["7", "8"], IDS),
    "padding": (["007", "07"], IDS + 2),
    "a word": (["guest", "7"], IDS + 1),
    "spaces": ([" 7", "8 "], IDS),
    "beyond floats": ([str(2**60), str(2**60 + 1)], IDS + 2),
    "beyond 64 bits": ([str(2**70), str(2**70 + 1)], IDS + 2),
    "a fraction": (["7.5", "7"], IDS + 1),
}


def written(folder, late):
    """Two files, so that the late ids come in a block of their own."""
    ids = [*(np.arange(ROWS) % IDS).tolist()], late
    for name, part in zip(("early.csv", "late.csv"), ids, strict=True):
        lines = (f"{row % 2},{row % 3 % 2},{each}\n" for row, each in enumerate(part))
        (folder / name).write_text("y,p,id\n" + "".join(lines))
    return [folder / "early.csv", folder / "late.csv"]


@pytest.mark.parametrize(("late", "clusters"), LATE.values(), ids=LATE)
def test_late_ids(tmp_path, late, clusters):
    report = sy.evaluate("y", pred="p", cluster="id", data=written(tmp_path, late))
    assert report.to_dict()["clusters"] == clusters


@pytest.mark.parametrize("gap", ["", "NA"])
def test_a_missing_id_is_named_by_its_line(tmp_path, gap):
    with pytest.raises(sy.InputError, match=r"1 missing value.*line 3 of .*late\.csv"):
        sy.evaluate("y", pred="p", cluster="id", data=written(tmp_path, ["7", gap]))


@pytest.mark.parametrize("late", [["7", "8"], ["7.5", " 8"]])
def test_streamed_slices_of_many_whole_numbers_are_those_in_memory(tmp_path, late):
    files = written(tmp_path, late)
    held, streamed = (
        sy.evaluate("y", pred="p", by="id", data=files, memory=memory).to_dict()["slices"]["id"]
        for memory in (None, "100kB")
    )
    assert len(held) == 4
    assert {name: part["rows"] for name, part in streamed.items()} == {
        name: part["rows"] for name, part in held.items()
    }
