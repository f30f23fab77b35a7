"""Exit code 1 means a failed requirement and nothing else."""

import contextlib
import errno
import io
import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import polars as pl
import pytest
import typer

from steelyard.api import evaluation
from steelyard.cli import app

HOLDS = ["counts", "--tp", "90", "--fp", "5", "--fn", "5", "--tn", "90", "--require", "recall>=0.5"]
STEELYARD = [sys.executable, "-m", "steelyard"]
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's devices and signals")


@pytest.fixture(params=["full disk", "closed pipe"])
def broken_stream(request):
    if request.param == "full disk":
        descriptor = os.open("/dev/full", os.O_WRONLY)
    else:
        reader, descriptor = os.pipe()
        os.close(reader)
    yield descriptor
    os.close(descriptor)


@on_linux
@pytest.mark.parametrize("arguments", [HOLDS, [*HOLDS, "--json"], ["--version"], ["--help"]])
def test_output_that_cannot_be_written_exits_3(broken_stream, arguments):
    ran = subprocess.run([*STEELYARD, *arguments], stdout=broken_stream, stderr=subprocess.PIPE, text=True)
    assert (ran.returncode, ran.stderr.count("\n")) == (3, 1)
    assert ran.stderr.startswith("Error: The ")


@on_linux
@pytest.mark.parametrize(("arguments", "codes"), [(["--version"], {3}), (["--no-such-flag"], {2, 3})])
def test_errors_that_cannot_be_written_either(broken_stream, arguments, codes):
    ran = subprocess.run([*STEELYARD, *arguments], stdout=broken_stream, stderr=broken_stream)
    assert ran.returncode in codes


def test_closed_output_exits_3(command, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", None)
        assert command(*HOLDS).code == 3


@pytest.mark.parametrize(
    ("error", "code", "message"),
    [
        (ZeroDivisionError("two\nlines"), 3, "test_exits.py"),
        (pl.exceptions.PanicException("in Rust"), 3, "in Rust"),
        (EOFError("cut off"), 3, "cut off"),
        (SystemExit(1), 3, "unexpectedly"),
        (SystemExit("a library gave up"), 3, "gave up"),
        (MemoryError(), 3, "--memory"),
        (KeyboardInterrupt(), 130, "Interrupted"),
    ],
)
def test_whatever_stops_a_job_is_one_line(command, monkeypatch, error, code, message):
    def fail(**options):
        raise error

    monkeypatch.setattr(evaluation, "from_counts", fail)
    ran = command(*HOLDS)
    assert (ran.code, ran.out) == (code, "")
    assert message in ran.err.splitlines()[-1]
    assert ran.err.count("\n") == 1 or isinstance(error, EOFError)  # Typer prints "Aborted." first.


@pytest.mark.parametrize(("cause", "code"), [(errno.ENOSPC, 3), (errno.EACCES, 2)])
def test_a_full_disk_is_a_fault_and_a_closed_folder_is_bad_input(command, monkeypatch, tmp_path, cause, code):
    def fail(*paths):
        raise OSError(cause, os.strerror(cause))

    monkeypatch.setattr(Path, "replace", fail)
    monkeypatch.setattr(os, "replace", fail)
    ran = command(*HOLDS, "-o", tmp_path / "report.json")
    assert ran.code == code
    assert os.strerror(cause) in ran.err


@on_linux
@pytest.mark.parametrize(("sent", "code"), [(signal.SIGINT, 130), (signal.SIGTERM, 143)])
def test_a_signal_leaves_no_temporary_file(tmp_path, sent, code):
    with subprocess.Popen(
        [*STEELYARD, "report", "-", "--truth", "y", "--pred", "p"],
        stdin=subprocess.PIPE,
        stderr=subprocess.PIPE,
        env=os.environ | {"TMPDIR": str(tmp_path)},
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # Background jobs ignore it.
    ) as process:
        # This is more than a pipe holds, so the write returns only once the command is reading.
        process.stdin.write(b"y,p\n" + b"1,1\n" * 100_000)
        process.stdin.flush()
        assert list(tmp_path.iterdir())
        process.send_signal(sent)
        _, errors = process.communicate(timeout=60)
    assert (process.returncode, list(tmp_path.iterdir())) == (code, [])
    assert b"Traceback" not in errors


def test_a_flag_with_one_value_is_refused_twice_in_every_command(command):
    flags = [
        (name, option.opts)
        for name, each in typer.main.get_command(app).commands.items()
        for option in each.params
        if option.opts[0].startswith("-") and not (option.multiple or option.is_flag)
    ]
    assert {("report", "--truth"), ("counts", "--tp"), ("explain", "--lang")} <= {
        (name, spellings[0]) for name, spellings in flags
    }
    for name, spellings in flags:
        ran = command(name, spellings[0], "1", f"{spellings[-1]}=2")
        assert ran.code == 2
        assert f"`{spellings[-1]}` is given 2 times" in ran.err


def test_switches_and_lists_may_repeat(command):
    assert len(command(*HOLDS, "--require", "precision>=0.5", "--json", "--json").json["checks"]) == 2


def test_json_reaches_a_stream_that_takes_only_text(command):
    with contextlib.redirect_stdout(io.StringIO()) as stream:
        ran = command("counts", "--tp", 45, "--fp", 20, "--fn", 5, "--tn", 930, "--json")
    assert (ran.code, json.loads(stream.getvalue())["rows"]) == (0, 1000)
