"""Polars hangs in a process that was forked after its threads had started."""

import subprocess
import sys

import pytest

PROGRAM = """
import multiprocessing, polars
import steelyard as sy

def accuracy():
    return sy.evaluate("y", pred="p", data="t.csv")["accuracy"].value

sy.evaluate
{before}
with multiprocessing.get_context("fork").Pool(1) as pool:
    try:
        print(pool.apply_async(accuracy).get(120))
    except sy.InputError as error:
        print(error)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks its workers by default")
@pytest.mark.parametrize(
    ("before", "printed"), [("", "0.5"), ("accuracy()", "spawn"), ("polars.read_csv('t.csv')", "spawn")]
)
def test_a_forked_worker_works_or_names_spawn(save, before, printed):
    save("y,p\n1,1\n0,1\n")
    ran = subprocess.run(
        [sys.executable, "-c", PROGRAM.format(before=before)], capture_output=True, check=True
    )
    assert printed in ran.stdout.decode()
