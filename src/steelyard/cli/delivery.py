"""Running a job and handing its report over: to the terminal, to files, and as the exit code."""

import os
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from numba.core import event

from steelyard.api.report import Report, check_output
from steelyard.cli.command import language_asked
from steelyard.cli.exits import FailedGateError
from steelyard.errors import InputError
from steelyard.messages import Message, translated
from steelyard.render.output import local_path
from steelyard.sources.tables import input_files
from steelyard.wording.inert import printable


class _FirstRunNotice(event.Listener):
    """Tells the user why the first run after installing is slow."""

    said = False

    def __init__(self, lang: str) -> None:
        self.lang = lang

    def on_start(self, _: object) -> None:
        if not self.said and sys.stderr.isatty():
            notice = Message("Compiling for this machine. Later runs start at once.")
            print(translated(notice, self.lang), file=sys.stderr)
        self.said = True

    def on_end(self, _: object) -> None:
        pass


def _print_json(text: str) -> None:
    """JSON is UTF-8 whatever the terminal's encoding. A stream such as `StringIO` takes only text."""
    if hasattr(sys.stdout, "buffer"):
        sys.stdout.buffer.write(text.encode())
    else:
        sys.stdout.write(text)


def deliver(
    job: Callable[[], Report],
    inputs: Sequence[str],
    outputs: Sequence[Path] | None,
    as_json: bool,
    full: bool,
) -> None:
    """Run a job, then save and print its report. Outputs are checked first, since the job may be long."""
    outputs = outputs or []
    for path in outputs:
        check_output(path, input_files(list(inputs)))
        if not os.path.isdir(local_path(path).parent):  # noqa: PTH112 (Path.is_dir raises for a long name)
            raise InputError(
                "There is no folder {parent!r} to write {path!r} in. Make it first.",
                parent=str(path.parent),
                path=path.name,
            )
    with event.install_listener("numba:compile", _FirstRunNotice(language_asked(sys.argv))):
        report = job()
    for path in outputs:
        report.save(path)
    if as_json:
        _print_json(report.to_json())
    else:
        from steelyard.render.terminal import print_report

        print_report(report.result, report.result.lang, flags=True, full=full)
    for path in outputs:
        print(translated(Message("Wrote {path}", path=printable(path)), report.result.lang), file=sys.stderr)
    if not report.passed:
        raise FailedGateError
