"""The rows themselves as a summary, for a task whose metrics read several values of one row together."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from steelyard.errors import InputError, listing
from steelyard.rows.column import Array, Floats, Label
from steelyard.rows.observed import sorted_labels
from steelyard.rows.weights import Weights


@dataclass(frozen=True, eq=False)
class KeptRows:
    """Matrices of one shape, by the option that each came from, and the weights of their rows.

    `headers` has the label of each column, with its display name. With `open_ended`, other batches may have
    further labels, which are 0 in these rows. With `may_count_from_one`, labels in lists were taken for the
    numbers of unnamed columns, though no list holds the 0 that would confirm it.
    """

    matrices: Mapping[str, Array]
    headers: Mapping[Label, str]
    open_ended: bool
    weights: Weights
    may_count_from_one: bool = False

    def __len__(self) -> int:
        return len(self.matrices["truth"])

    def with_headers(self, headers: Mapping[Label, str]) -> "KeptRows":
        """The same rows with these columns, which include their own."""
        if list(headers) == list(self.headers):
            return self
        if not self.open_ended and headers.keys() != self.headers.keys():
            raise InputError(
                "These summaries do not belong together: one has the labels {headers}, and together they "
                "have {all_headers}. Give every batch the same columns.",
                headers=listing(list(self.headers)),
                all_headers=listing(list(headers)),
            )
        place = {label: at for at, label in enumerate(headers)}

        def widened(matrix: Array) -> Array:
            wide = np.zeros((len(matrix), len(headers)), matrix.dtype, order="F")
            wide[:, [place[label] for label in self.headers]] = matrix
            return wide

        matrices = {option: widened(matrix) for option, matrix in self.matrices.items()}
        return replace(self, matrices=matrices, headers=headers)

    @classmethod
    def merged(cls, parts: Sequence["KeptRows"]) -> "KeptRows":
        """The rows of all the parts, one under another."""
        headers = {label: name for part in parts for label, name in part.headers.items()}
        if open_ended := all(part.open_ended for part in parts):
            headers = {label: headers[label] for label in sorted_labels(headers)}
        parts = [part.with_headers(headers) for part in parts]

        def joined(amounts: list[Floats | None]) -> Floats | None:
            if all(own is None for own in amounts):
                return None
            pairs = zip(parts, amounts, strict=True)
            return np.concatenate([np.ones(len(part)) if own is None else own for part, own in pairs])

        weights = Weights(
            joined([part.weights.weight for part in parts]),
            joined([part.weights.frequency for part in parts]),
        )
        matrices = {
            option: np.hstack([part.matrices[option].T for part in parts]).T for option in parts[0].matrices
        }
        return cls(matrices, headers, open_ended, weights, all(part.may_count_from_one for part in parts))
