"""Names for other programs, which limit a name's characters and length and may ignore its case."""

from collections.abc import Callable, Sequence
from itertools import count


def distinct_names(names: Sequence[str], cleaned: Callable[[str], str], longest: int) -> list[str]:
    """Each name cleaned and cut to `longest` characters, with a number after any that would repeat.

    Names that need no change are served first, so they stay the same whatever the others are.
    """

    def fitted(name: str, ending: str = "") -> str:
        # Excel counts a character past U+FFFF twice.
        cut = cleaned(name).encode("utf-16-le")[: 2 * (longest - len(ending))].decode("utf-16-le", "ignore")
        return cleaned(cut + ending)

    found, taken = list(names), set()
    for at in sorted(range(len(names)), key=lambda at: fitted(names[at]) != names[at]):
        tries = (fitted(names[at], f"_{number}" if number > 1 else "") for number in count(1))
        found[at] = next(name for name in tries if name.casefold() not in taken)
        taken.add(found[at].casefold())
    return found
