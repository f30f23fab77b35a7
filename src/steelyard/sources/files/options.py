"""What users may say about a file where its content leaves doubt."""

import codecs
from dataclasses import dataclass, field

from steelyard.errors import InputError

DEFAULT_MEMORY = 4 * 10**9
# Reading in blocks takes about this much, so nothing is gained by refusing a file that needs less.
_ALWAYS_LOADED = 64 * 10**6


@dataclass(frozen=True)
class FileOptions:
    """How to read files. Whatever is not given is worked out from their content."""

    encoding: str | None = None
    sheet: str | None = None
    """A sheet's name, or its number from 1."""
    separator: str | None = None
    """One character, or "tab"."""
    decimal: str | None = None
    memory: int | None = field(default=None, compare=False)
    """The bytes that the job may hold, which bounds the formats that must be loaded whole."""

    def __post_init__(self) -> None:
        if self.separator in ("tab", r"\t"):
            object.__setattr__(self, "separator", "\t")
        if self.separator is not None and not _can_separate(self.separator):
            raise InputError(
                "`separator=` takes one ASCII sign, or 'tab', not {separator!r}.", separator=self.separator
            )
        if self.decimal not in (None, ".", ","):
            raise InputError("`decimal=` takes '.' or ',', not {decimal!r}.", decimal=self.decimal)
        if self.encoding is not None:
            try:
                codecs.getincrementaldecoder(self.encoding)
                "a".encode(self.encoding)
            except (LookupError, ValueError):
                raise InputError(
                    "`encoding=` takes a name such as 'utf-8', 'gb18030' or 'cp1252', not {encoding!r}.",
                    encoding=self.encoding,
                ) from None

    def check_fits(self, needed: int, name: str, kind: str) -> None:
        """Refuse a file that has to be loaded whole, once it is known to need too many bytes."""
        limit = self.memory or DEFAULT_MEMORY
        if needed > max(limit, _ALWAYS_LOADED):
            raise InputError(
                "{name} is {kind}, which is loaded whole, and it needs more than the limit of {limit:,g} "
                "MB. Raise `memory=`, or save it as CSV, JSON Lines or plain Parquet, which are read in "
                "blocks.",
                name=name,
                kind=kind,
                limit=limit / 1000000.0,
            )


def _can_separate(sign: str) -> bool:
    return len(sign) == 1 and sign.isascii() and not sign.isalnum() and sign not in '"\r\n'
