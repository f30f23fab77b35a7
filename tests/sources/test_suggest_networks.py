"""The command that is suggested for a network's outputs is the right one, and runs."""

import numpy as np
import polars as pl
import pytest
from scipy.special import softmax

from steelyard.sources.files import FileOptions
from steelyard.sources.suggest import suggest

RNG = np.random.default_rng(0)
TRUTH = RNG.integers(3, size=200)
ONE_HOT = np.eye(3, dtype=int)[TRUTH]
LOGITS = RNG.normal(size=(200, 3)) + 2 * ONE_HOT
PROBA, NAMES = softmax(LOGITS, 1), np.array(["cat", "dog", "fox"])
PADDED = np.where(np.arange(200) % 4, TRUTH, -100)


def spread(prefix, table, labels=range(3)):
    return {f"{prefix}_{label}": column for label, column in zip(labels, table.T, strict=False)}


@pytest.mark.parametrize("suffix", ["parquet", "jsonl"])
@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        ({"label": TRUTH, "logits": LOGITS.tolist()}, "--truth label --logits logits"),
        ({"label": TRUTH, "probs": PROBA.tolist()}, "--truth label --proba probs"),
        ({"label": TRUTH, "embedding": LOGITS.tolist()}, ""),
        ({"label": TRUTH, **spread("logit", LOGITS)}, "--truth label --logits logit_0,logit_1,logit_2"),
        ({"label": TRUTH == 1, "logit": LOGITS[:, 1]}, "--truth label --logits logit"),
        ({"label": PADDED, "logits": LOGITS.tolist()}, "--truth label --logits logits --ignore=-100"),
        ({"label": PADDED, "pred": LOGITS.argmax(1)}, "--truth label --pred pred --ignore=-100"),
        (
            {"labels": ONE_HOT.tolist(), "logits": LOGITS.tolist()},
            "--truth labels --logits logits --task multiclass",
        ),
        (
            spread("true", ONE_HOT, NAMES) | spread("p", PROBA, NAMES),
            "--truth true_cat,true_dog,true_fox --proba p_cat,p_dog,p_fox --task multiclass",
        ),
        (
            {"truth": NAMES[TRUTH], "pred": NAMES[LOGITS.argmax(1)], "confidence": PROBA.max(1)},
            "--truth truth --pred pred --score confidence",
        ),
    ],
)
def test_the_suggested_command(tmp_path, command, suffix, columns, expected):
    path, frame = tmp_path / f"t.{suffix}", pl.DataFrame(columns)
    frame.write_parquet(path) if suffix == "parquet" else frame.write_ndjson(path)
    arguments = suggest([path], FileOptions()).arguments
    assert " ".join(arguments) == expected
    if expected:
        assert command("report", path, *arguments).code == 0
