"""The `steelyard` command. It imports the library only once a command runs, so that `--help` is quick."""

import atexit
import gc
import io
import signal
import sys
from typing import Annotated, NoReturn

import typer

from steelyard import __version__
from steelyard.cli import commands, flags
from steelyard.cli.apply import apply
from steelyard.cli.baseline import baseline
from steelyard.cli.command import Command, Group, language_asked
from steelyard.cli.exits import discard_unwritten_output, exit_code
from steelyard.cli.plan import plan
from steelyard.cli.report import report
from steelyard.cli.scores import scores
from steelyard.messages import Message

app = typer.Typer(
    cls=Group,
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode="markdown",
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (report, scores, commands.counts, baseline, apply, plan, commands.show, commands.explain):
    app.command(cls=Command)(command)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"steelyard {__version__}")
        raise typer.Exit


@app.callback()
def steelyard(
    ctx: typer.Context,
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help=Message("Print the version."))
    ] = False,
    lang: flags.Lang = None,
) -> None:
    """Is the model good enough, which one is better, and where to set the threshold."""
    if lang is not None:  # `--lang` may stand before the command's name as well as after it.
        ctx.default_map = {str(ctx.invoked_subcommand): {"lang": lang}}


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
    lang = language_asked(sys.argv if arguments is None else arguments)
    sys.exit(exit_code(lambda: app(arguments, prog_name="steelyard", obj=lang), lang))
