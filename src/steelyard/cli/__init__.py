"""The `steelyard` command. It imports the library only once a command runs, so that `--help` is quick."""

import atexit
import gc
import io
import sys
from typing import Annotated, NoReturn

import typer

from steelyard import __version__
from steelyard.cli import commands
from steelyard.cli.baseline import baseline
from steelyard.cli.report import report
from steelyard.errors import InputError, as_flags

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode="markdown",
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (report, commands.counts, baseline, commands.show, commands.explain):
    app.command()(command)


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


def main(arguments: list[str] | None = None) -> None:
    if arguments is None:  # A process of its own, whose libraries make many objects and little garbage.
        gc.set_threshold(200_000)
        atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app(arguments, prog_name="steelyard")
    except InputError as error:
        _fail(as_flags(str(error)))
    except MemoryError:
        _fail("There is not enough memory. For large files, set a limit such as `--memory 1GB`.")


def _fail(message: str) -> NoReturn:
    from steelyard.render.inert import plain

    print(f"Error: {plain(message)}", file=sys.stderr)
    sys.exit(2)
