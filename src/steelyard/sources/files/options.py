"""What users may say about a file where its content leaves doubt."""

import codecs
from dataclasses import dataclass

from steelyard.errors import InputError


@dataclass(frozen=True)
class FileOptions:
    """Each is worked out from the file unless given."""

    encoding: str | None = None
    sheet: str | None = None
    """A sheet's name, or its number from 1."""
    separator: str | None = None
    """One character, or "tab"."""
    decimal: str | None = None

    def __post_init__(self) -> None:
        if self.separator in ("tab", r"\t"):
            object.__setattr__(self, "separator", "\t")
        if self.separator is not None and not _can_separate(self.separator):
            raise InputError(f"`separator=` takes one ASCII sign, or 'tab', not {self.separator!r}.")
        if self.decimal not in (None, ".", ","):
            raise InputError(f"`decimal=` takes '.' or ',', not {self.decimal!r}.")
        if self.encoding is not None:
            try:
                codecs.getincrementaldecoder(self.encoding)
                "a".encode(self.encoding)
            except (LookupError, ValueError):
                raise InputError(
                    f"`encoding=` takes a name such as 'utf-8', 'gb18030' or 'cp1252', not {self.encoding!r}."
                ) from None


def _can_separate(sign: str) -> bool:
    return len(sign) == 1 and sign.isascii() and not sign.isalnum() and sign not in '"\r\n'
