"""What Typer prints of a command, in the user's language: its help, and errors in its flags."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import typer
from typer.core import TyperArgument, TyperCommand, TyperGroup, TyperOption

from steelyard.errors import InputError, either
from steelyard.messages import Message, translated

# Typer has no public name for this class, and its module differs between versions.
_UsageError: Any = typer.BadParameter.__base__


def language_asked(arguments: Sequence[str]) -> str:
    """Find `--lang` before the flags are parsed, since the help and their errors need it."""
    words = [word for argument in arguments for word in argument.split("=", 1)]
    return "zh" if ("--lang", "zh") in pairwise(words) else "en"


class Command(TyperCommand):
    """A command whose context holds the language in `obj`."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        try:
            values, _, given = self.make_parser(ctx).parse_args(list(args))
        except _UsageError as error:
            raise _bad_flag(self, ctx, error) from None
        _refuse_repeats(given)
        try:
            return super().parse_args(ctx, args)
        except _UsageError as error:
            raise _bad_value(ctx, error, values) from None

    def format_help(self, ctx: Any, formatter: Any) -> None:
        _translate_help(self, ctx)
        super().format_help(ctx, formatter)

    def format_usage(self, ctx: Any, formatter: Any) -> None:
        _write_usage(self, ctx, formatter)

    def get_help_option(self, ctx: Any) -> Any:
        return _described(super().get_help_option(ctx), ctx)


class Group(TyperGroup):
    """The `steelyard` command itself, which lists the others."""

    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        if args[0] not in self.commands:
            raise InputError(
                "There is no command {name!r}. Use {commands}.",
                name=args[0],
                commands=either([*self.commands]),
            )
        return super().resolve_command(ctx, args)

    def format_help(self, ctx: Any, formatter: Any) -> None:
        _translate_help(self, ctx)
        commands: list[Any] = list(self.commands.values())
        for command in commands:
            command.help = _help_text(command.help, ctx)
            command.rich_help_panel = translated(Message("Commands"), ctx.obj)
        super().format_help(ctx, formatter)

    def format_usage(self, ctx: Any, formatter: Any) -> None:
        _write_usage(self, ctx, formatter)

    def get_help_option(self, ctx: Any) -> Any:
        return _described(super().get_help_option(ctx), ctx)


def _refuse_repeats(given: Sequence[Any]) -> None:
    """Refuse a second value for a flag that takes one, where Typer would keep the last."""
    for option, times in Counter(given).items():
        if times > 1 and isinstance(option, TyperOption) and not (option.multiple or option.is_flag):
            raise InputError(
                "{flag} is given {times} times, but takes one value. Give it once.",
                flag=_name(option),
                times=times,
            )


def _bad_flag(command: Any, ctx: Any, error: Any) -> InputError:
    """The error for a flag that does not exist, or that has a value too few or too many."""
    typed = error.option_name
    option = next((each for each in command.params if typed in (*each.opts, *each.secondary_opts)), None)
    if option is None:
        near = [f"`{name}`" for name in getattr(error, "possibilities", None) or []]
        hint = Message(" Did you mean {near}?", near=either(near)) if near else ""
        return InputError(
            "There is no flag `{flag}`.{hint} `{command} --help` lists them all.",
            flag=typed,
            hint=hint,
            command=ctx.command_path,
        )
    if option.is_flag:
        return InputError("`{flag}` takes no value. Give it alone.", flag=typed)
    return InputError("`{flag}` needs a value after it.", flag=typed)


def _bad_value(ctx: Any, error: Any, values: dict[str, Any]) -> InputError:
    """The error for a word too many, a value that is missing, or one that is not of its flag's type."""
    parameter = getattr(error, "param", None)
    if parameter is None:
        return InputError(
            "Some words belong to no flag: {words}. See `{command} --help`.",
            words=error.message.partition(" (")[2].removesuffix(")"),
            command=ctx.command_path,
        )
    if not isinstance(value := values.get(parameter.name), str):
        return InputError(
            "{name} is missing. See `{command} --help`.", name=_name(parameter), command=ctx.command_path
        )
    return InputError(
        "{name} cannot be {value!r}. See `{command} --help`.",
        name=_name(parameter),
        value=value,
        command=ctx.command_path,
    )


def _name(parameter: Any) -> str:
    if isinstance(parameter, TyperArgument):
        return str(parameter.metavar)
    return either([f"`{spelling}`" for spelling in parameter.opts])


def _translate_help(command: Any, ctx: Any) -> None:
    """Typer builds the commands anew for each run, so their text may be changed in place."""
    from typer import rich_utils

    rich_utils.REQUIRED_LONG_STRING = translated(Message("[required]"), ctx.obj)
    rich_utils.OPTIONS_PANEL_TITLE = translated(Message("Options"), ctx.obj)
    rich_utils.ARGUMENTS_PANEL_TITLE = translated(Message("Arguments"), ctx.obj)
    command.help = _help_text(command.help, ctx)
    for parameter in command.params:
        parameter.help = _help_text(parameter.help, ctx)
        if panel := parameter.rich_help_panel:
            parameter.rich_help_panel = translated(Message(panel), ctx.obj)


def _help_text(english: str, ctx: Any) -> str:
    """Rich wraps only at spaces and cuts what is too long, so Chinese gets a space after each clause."""
    return (
        re.sub("([，。；：、])", r"\1 ", translated(Message(english), ctx.obj)).rstrip()
        if ctx.obj == "zh"
        else english
    )


def _write_usage(command: Any, ctx: Any, formatter: Any) -> None:
    prefix = translated(Message("Usage: "), ctx.obj)
    formatter.write_usage(ctx.command_path, " ".join(command.collect_usage_pieces(ctx)), prefix)


def _described(help_option: Any, ctx: Any) -> Any:
    help_option.help = translated(Message("Show this help."), ctx.obj)
    return help_option
