"""The `steelyard` command. It imports the library only once a command runs, so that `--help` is quick."""

import atexit
import gc
import io
import signal
import sys
from collections import Counter
from typing import Annotated, Any, NoReturn

import typer
from typer.core import TyperCommand, TyperOption

from steelyard import __version__
from steelyard.cli import commands
from steelyard.cli.baseline import baseline
from steelyard.cli.exits import discard_unwritten_output, exit_code
from steelyard.cli.report import report
from steelyard.cli.scores import scores
from steelyard.errors import InputError


class _Command(TyperCommand):
    """A command that refuses a second value for a flag that takes one, where Typer would keep the last."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        _, _, given = self.make_parser(ctx).parse_args(list(args))
        for option, times in Counter(given).items():
            if times > 1 and isinstance(option, TyperOption) and not (option.multiple or option.is_flag):
                name = " or ".join(f"`{spelling}`" for spelling in option.opts)
                raise InputError(f"{name} is given {times} times, but takes one value. Give it once.")
        return super().parse_args(ctx, args)


app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode="markdown",
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (report, scores, commands.counts, baseline, commands.show, commands.explain):
    app.command(cls=_Command)(command)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"steelyard {__version__}")
        raise typer.Exit


@app.callback()
def steelyard(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Is the model good enough, which one is better, and where to set the threshold."""


def main(arguments: list[str] | None = None) -> NoReturn:
    """Run the command on `arguments`, or as a process of its own on those of the command line."""
    if arguments is None:
        # The libraries make many objects and little garbage, so collecting it would only cost time.
        gc.set_threshold(200_000)
        atexit.register(gc.freeze)
        atexit.register(discard_unwritten_output)
        # Exiting by an exception removes temporary files and drafts.
        signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    sys.exit(exit_code(lambda: app(arguments, prog_name="steelyard")))
