"""A bar on standard error that shows only on a terminal, and leaves no trace."""

import sys
from collections.abc import Callable


class Progress:
    def __init__(self) -> None:
        self._bar = None
        if sys.stderr is not None and sys.stderr.isatty():
            from rich import console, progress

            self._bar = progress.Progress(
                console=console.Console(stderr=True), transient=True, redirect_stdout=False
            )

    def stage(self, title: str, measured: bool = True) -> Callable[[float], None]:
        """Begin a stage. The function that is returned takes the share of it that is done."""
        if (bar := self._bar) is None:
            return lambda _: None
        for earlier in bar.task_ids:
            bar.remove_task(earlier)
        task = bar.add_task(title, total=1 if measured else None)
        bar.start()
        return lambda share: bar.update(task, completed=share)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.stop()
