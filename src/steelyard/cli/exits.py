"""How the command ends. Pipelines rely on exit code 1 meaning a failed requirement and nothing else."""

import errno
import os
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from steelyard.errors import InputError, as_flags
from steelyard.messages import Message, translated

FAILED_GATE, BAD_INPUT, FAULT, INTERRUPTED = 1, 2, 3, 130
_MACHINE_ERRORS = {errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EIO, errno.ENOMEM, errno.EMFILE}
_LONGEST_REASON = 300


class FailedGateError(Exception):
    """The report was delivered whole, and one of its requirements does not hold."""


def exit_code(run: Callable[[], object], lang: str = "en") -> int:
    """Run a command, explain in one line whatever stopped it, and return its exit code."""
    try:
        if sys.stdout is None:
            raise OSError(errno.EBADF, "Standard output is closed")
        try:
            run()
        finally:  # A full disk may show only when the buffer is written.
            sys.stdout.flush()
    except FailedGateError:
        return FAILED_GATE
    except BaseException as error:  # A panic in Polars is no `Exception`.
        code, message = _explained(error)
        if message:
            _tell(as_flags(translated(message, lang)))
        return code
    return 0


def _explained(error: BaseException) -> tuple[int, str]:
    causes = list(_causes(error))
    if any(isinstance(cause, KeyboardInterrupt) for cause in causes):
        return INTERRUPTED, Message("Interrupted.")
    if isinstance(error, SystemExit):
        if isinstance(error.code, int) and error.code != FAILED_GATE:
            return error.code, ""
        # Typer and Rich exit with 1 after a closed pipe or a stream that ends early.
        error = next((cause for cause in causes if isinstance(cause, OSError | EOFError)), error)
    if isinstance(error, InputError):
        is_fault = any(isinstance(cause, OSError) and cause.errno in _MACHINE_ERRORS for cause in causes)
        return FAULT if is_fault else BAD_INPUT, _error(error)
    if isinstance(error, MemoryError):
        return FAULT, _error(
            Message("There is not enough memory. For large files, set a limit, as in `--memory 1GB`.")
        )
    if isinstance(error, BrokenPipeError):
        return FAULT, _error(
            Message("The program that reads the output closed it before it was all written.")
        )
    if isinstance(error, OSError) and error.strerror:
        return FAULT, _error(Message("The system refused to read or write: {error}.", error=error))
    place = traceback.extract_tb(error.__traceback__)[-1]
    return FAULT, _error(
        Message(
            "steelyard failed unexpectedly, at {place}. {kind}: {reason}",
            place=f"{Path(place.filename).name}:{place.lineno}",
            kind=type(error).__name__,
            reason=str(error)[:_LONGEST_REASON],
        )
    )


def _error(reason: object) -> str:
    return Message("Error: {reason}", reason=reason)


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    """Yield an error and each earlier one that was being handled when it arose."""
    while error is not None:
        yield error
        error = error.__context__


def _tell(message: str) -> None:
    from steelyard.wording.inert import printable

    with suppress(OSError):
        print(printable(message), file=sys.stderr, flush=True)


def discard_unwritten_output() -> None:
    """Keep Python from retrying a failed write as it exits, which would change the exit code to 120."""
    for stream in filter(None, (sys.stdout, sys.stderr)):
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
