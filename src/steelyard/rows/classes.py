"""Which classes there are, in which order, and which one is positive."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

from steelyard.errors import InputError, listing
from steelyard.limits import MAX_CLASSES
from steelyard.messages import Message
from steelyard.rows.column import Array, Label, TaskName
from steelyard.rows.names import find_label, folded, untyped
from steelyard.rows.scalars import is_sequence, plain

Item = TypeVar("Item")
Labels = Iterable[Label] | Mapping[Label, str]

_CONVENTIONS: tuple[list[Label], ...] = ([0, 1], [-1, 1])


@dataclass(frozen=True)
class Classes:
    """`labels` and their display `names` by code; `order` lists the codes as the user wants them shown.

    In a binary task the positive class has code 1. `declared` says that the user gave the classes, in
    `labels=` or as the columns of `proba=`. `listed` says that it was in `labels=`, which gives an order.
    """

    labels: list[Label]
    names: list[str]
    order: list[int]
    positive: Label | None
    declared: bool = False
    listed: bool = False

    @property
    def complete(self) -> bool:
        """Whether the population is known to have these classes and no others."""
        return self.declared or self.positive is not None

    def in_order(self, by_code: Sequence[Item]) -> list[Item]:
        return [by_code[code] for code in self.order]

    def marked(self, marks: Array) -> list[Label]:
        """The labels whose codes are marked, in the user's order."""
        return [self.labels[code] for code in self.order if marks[code]]

    @property
    def code_of(self) -> dict[Label, int]:
        return {label: code for code, label in enumerate(self.labels)}


def tidy(label: Label) -> Label:
    """1.0 and 1 are one label, shown as 1."""
    return int(label) if isinstance(label, float) and label.is_integer() else label


def seen_labels(by_column: Sequence[tuple[str, Iterable[Label]]], listed: bool) -> list[Label]:
    """The sorted labels of the truth (first) and the predictions, once they are known to belong together."""
    columns = [(name, list(labels)) for name, labels in by_column]
    for name, labels in columns:
        if len(labels) > MAX_CLASSES:
            raise InputError(
                "{name} has {count:,} different labels, and the limit is {limit:,} classes. Is it an id? If "
                'it is a quantity, pass `task="regression"`.',
                name=name,
                count=len(labels),
                limit=MAX_CLASSES,
            )
    truth_name, truth = columns[0]
    for name, labels in columns[1:]:
        has_text = isinstance(truth[0], str) or isinstance(labels[0], str)
        if has_text and not listed and set(truth).isdisjoint(labels):
            raise InputError(
                "{truth_name} holds {truth} and {name} holds {labels}: they have no label in common. Spell "
                "the classes alike in both; a probability goes in `score=`.",
                truth_name=truth_name,
                truth=listing(truth, 5),
                name=name,
                labels=listing(labels, 5),
            )
    seen = list(dict.fromkeys(tidy(label) for _, labels in columns for label in labels))
    text = [label for label in seen if isinstance(label, str)]
    if 0 < len(text) < len(seen):
        raise InputError(mixed_message(seen))
    if not listed:
        check_spellings(text, Message("If they are different classes, list every class in `labels=`."))
    return sorted(seen)


def mixed_message(labels: Sequence[Label]) -> str:
    text = next(label for label in labels if isinstance(label, str))
    number = next(label for label in labels if not isinstance(label, str))
    return Message(
        "The labels mix text ({text!r}) with numbers ({number!r}). Make them all one kind.",
        text=text,
        number=number,
    )


def check_spellings(labels: Iterable[Label], otherwise: str) -> None:
    first_spelling: dict[str, Label] = {}
    for label in labels:
        first = first_spelling.setdefault(folded(label), label)
        if first != label:
            raise InputError(
                "The labels {first!r} and {label!r} differ only in case or spaces. Spell them alike. "
                "{otherwise}",
                first=first,
                label=label,
                otherwise=otherwise,
            )


def listed_labels(labels: Labels, seen: Sequence[Label]) -> dict[Label, str]:
    """The user's `labels=` as the data spells them, in order, with their display names."""
    if isinstance(labels, str) or not isinstance(labels, Iterable):
        raise InputError("`labels=` must be a list of labels, or a dict from labels to display names.")
    names = labels if isinstance(labels, Mapping) else {}
    known = {label: label for label in seen}
    listed: dict[Label, str] = {}
    for entry in labels:
        given = None if is_sequence(entry) else plain(entry)
        if given is None or given in (math.inf, -math.inf):
            raise InputError(
                "`labels=` holds {entry!r}, which is no label. List only real classes.", entry=entry
            )
        typed = str(given) if seen and isinstance(seen[0], str) else tidy(untyped(given))
        label = known.get(typed, typed)
        if label in listed:
            raise InputError("`labels=` lists {label!r} twice. List each class once.", label=label)
        listed[label] = str(names.get(entry, label))
    if unlisted := [label for label in seen if label not in listed]:
        raise InputError(
            "`labels=` leaves out {unlisted}, which the rows hold. List every class.",
            unlisted=listing(unlisted),
        )
    if len(set(listed.values())) < len(listed):
        raise InputError("`labels=` gives two classes the same name. Give each its own.")
    if len(listed) > MAX_CLASSES:
        raise InputError(
            "`labels=` lists {count:,} classes, and the limit is {limit:,}.",
            count=len(listed),
            limit=MAX_CLASSES,
        )
    return listed


def choose_classes(named: dict[Label, str], positive: object, task: TaskName | None, scored: bool) -> Classes:
    """Choose the classes from the labels in display order. `scored` says that a model has one score a row."""
    convention = _convention(named)
    if convention and len(named) == 1:
        boolean = isinstance(next(iter(named)), bool)
        pair = [False, True] if boolean else convention
        named = {label: named.get(label, str(label)) for label in pair}
    labels = list(named)
    if task == "multiclass" and (scored or positive is not None):
        raise InputError(
            '`task="multiclass"` takes neither `positive=` nor one score a row. Use `pred=`, `proba=` or '
            "`logits=`. Beside `pred=`, a `score=` is the confidence in its label."
        )
    wants_binary = scored or positive is not None or task == "binary"
    if task == "multiclass" or not (wants_binary or convention):
        return Classes(labels, list(named.values()), list(range(len(labels))), None)
    if len(labels) > 2:
        raise InputError(
            "A positive class and `score=` need two classes, but the labels are {labels}. For more classes "
            "give `pred=`, or a column for each class in `proba=` or `logits=`, and no `positive=`; or "
            "recode the truth to two. If the score is the confidence in the label of `pred=`, pass "
            '`task="multiclass"`.',
            labels=listing(labels),
        )
    if positive is None and not convention:
        raise InputError(
            "Which class is positive? The labels are {labels}. Name the one that a high score stands for, "
            "as in `positive={label!r}` or `positive={other!r}`.",
            labels=listing(labels),
            label=labels[-1],
            other=labels[0],
        )
    if (chosen := positive_class(named, positive)) is None:
        raise InputError(
            "`positive={positive!r}` is not among the labels, which are {labels}. Name one of them or, if "
            "no row has the positive class, list both classes in `labels=`.",
            positive=plain(positive),
            labels=listing(labels),
        )
    if len(labels) == 1:
        named = {f"not {chosen}": f"not {named[chosen]}", **named}
    coded = sorted(named, key=lambda label: label == chosen)
    return Classes(coded, [named[label] for label in coded], [coded.index(label) for label in named], chosen)


def _convention(labels: Iterable[Label]) -> list[Label] | None:
    return next((pair for pair in _CONVENTIONS if set(labels) <= set(pair)), None)


def positive_class(named: Mapping[Label, str], positive: object) -> Label | None:
    """The label that `positive` or its display name stands for, or None where none of these does.

    Without `positive` it is 1 for labels of 0/1 or -1/1, and is never guessed for others.
    """
    wanted = plain(1 if positive is None and _convention(named) else positive)
    if wanted is None:
        return None
    found = find_label(wanted, list(named))
    return next((label for label, name in named.items() if name == wanted), None) if found is None else found
