import subprocess
import sys

import pytest

from steelyard.render import output

KILLED = """
import os, signal, sys
from steelyard.render.output import write_whole

with write_whole(sys.argv[1]) as draft:
    draft.write_text("half")
    os.kill(os.getpid(), signal.SIGKILL)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has files without a name")
def test_a_killed_process_leaves_no_draft(tmp_path):
    (tmp_path / "rows.csv").write_text("old")
    assert subprocess.run([sys.executable, "-c", KILLED, tmp_path / "rows.csv"], check=False).returncode == -9
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("rows.csv", "old")]


@pytest.mark.parametrize("nameless", [True, False])
def test_a_replaced_file_keeps_its_permissions(tmp_path, monkeypatch, nameless):
    if not nameless:
        monkeypatch.delattr("os.O_TMPFILE", raising=False)
    (path := tmp_path / "report.md").touch(0o600)
    output.write_text(path, "new")
    assert [*tmp_path.iterdir()] == [path]
    assert (path.read_text(), path.stat().st_mode & 0o777) == ("new", 0o600)
