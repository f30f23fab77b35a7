"""What every door returns."""

import json
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from steelyard.errors import InputError, listing
from steelyard.inference.answers import Comparison
from steelyard.inference.estimate import Estimate
from steelyard.render.findings import message
from steelyard.render.output import PathLike, check_not_input, local_path, write_text
from steelyard.render.verdict import verdict
from steelyard.results.options import check_language
from steelyard.results.result import Finding, Language, Result

if TYPE_CHECKING:
    import polars as pl
    from matplotlib.axes import Axes

FORMATS = (".html", ".json", ".md", ".csv")


def worded(result: Result, lang: Language) -> Result:
    """The result with its verdict and its findings' messages in this language."""
    result = replace(result, lang=lang)
    findings = [replace(finding, message=message(finding, result, lang)) for finding in result.findings]
    return replace(result, verdict=verdict(result, lang), findings=findings)


def check_output(path: PathLike, inputs: Sequence[PathLike], formats: Sequence[str] = FORMATS) -> None:
    if local_path(path).suffix.lower() not in formats:
        raise InputError(f"The name {str(path)!r} must end in {' or '.join(formats)}, for its format.")
    check_not_input(path, inputs)


class Report:
    """Metrics with intervals, a verdict, findings and plots.

    `report["roc_auc"]` is an `Estimate`; with several models, `report["tree", "roc_auc"]`.
    `result` holds everything as plain data, under the names of the JSON's keys.
    """

    def __init__(self, result: Result, inputs: Sequence[PathLike] = ()) -> None:
        self.result = result
        self._inputs = inputs

    def __getitem__(self, key: str | tuple[str, str]) -> Estimate:
        models = self.result.models
        if isinstance(key, str) and len(models) > 1:
            raise KeyError(
                f"There are several models. Name one, as in report[{next(iter(models))!r}, {key!r}]."
            )
        name, metric = key if isinstance(key, tuple) else (next(iter(models)), key)
        if (name := str(name)) not in models:
            raise KeyError(f"There is no model {name!r}. The models are {listing(list(models))}.")
        estimates = models[name].metrics | models[name].diagnostics
        if metric not in estimates:
            raise KeyError(f"This report has no {metric!r}. It has {listing(list(estimates), 40)}.")
        return estimates[metric]

    # Without this, Python would iterate by calling `report[0]`, `report[1]`, and so on.
    __iter__ = None

    @property
    def verdict(self) -> str:
        return self.result.verdict

    @property
    def findings(self) -> list[Finding]:
        return self.result.findings

    @property
    def comparisons(self) -> list[Comparison]:
        return self.result.comparisons

    @property
    def passed(self) -> bool:
        """Whether every model meets every `require=`."""
        return all(check.passed for check in self.result.checks)

    def table(self) -> "pl.DataFrame":
        """One row for each model, slice and metric."""
        import polars as pl

        from steelyard.render.spreadsheet import metric_rows

        return pl.DataFrame(metric_rows(self.result), infer_schema_length=None)

    def plot(
        self,
        kind: str | None = None,
        ax: "Axes | None" = None,
        *,
        model: str | list[str] | None = None,
        lang: Language | None = None,
    ) -> "Axes":
        """Draw one plot, on `ax` if given. An unknown `kind` lists those that apply."""
        from steelyard.render.plots import plot

        return plot(self.result, kind, ax, self._language(lang), model)

    def to_dict(self) -> dict[str, Any]:
        """Data for strict JSON: what is undefined is None."""
        from steelyard.results.storage import to_json

        data: dict[str, Any] = json.loads(to_json(self.result))
        return data

    def to_json(self, path: PathLike | None = None, lang: Language | None = None) -> str:
        from steelyard.results.storage import to_json

        result = self.result if lang is None else worded(self.result, check_language(lang))
        return self._written(to_json(result).decode() + "\n", path)

    def to_html(self, path: PathLike | None = None, lang: Language | None = None) -> str:
        """One self-contained page."""
        from steelyard.render.page import page_html

        return self._written(page_html(self.result, self._language(lang)), path)

    def to_markdown(self, path: PathLike | None = None, lang: Language | None = None) -> str:
        from steelyard.render.markdown import to_markdown

        return self._written(to_markdown(self.result, self._language(lang)), path)

    def to_csv(self, path: PathLike | None = None) -> str:
        """The rows of `table`, for a spreadsheet."""
        from steelyard.render.spreadsheet import to_csv

        # Without the byte order mark, Excel misreads Chinese.
        return self._written(to_csv(self.result), path, "utf-8-sig")

    def save(self, path: PathLike) -> None:
        """Write the format that the name's ending sets: .html, .json, .md or .csv."""
        check_output(path, self._inputs)
        writers: list[Callable[[PathLike], str]] = [self.to_html, self.to_json, self.to_markdown, self.to_csv]
        writers[FORMATS.index(Path(path).suffix.lower())](path)

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> "Report":
        """Reopen what `to_dict` or `--json` gave, in this or any earlier release."""
        from steelyard.results.storage import from_data

        return cls(from_data(data))

    @classmethod
    def load(cls, path: PathLike) -> "Report":
        """Reopen a saved JSON report."""
        try:
            data = json.loads(local_path(path).read_bytes())
        except OSError as error:
            raise InputError(f"Cannot read {str(path)!r}: {error.strerror}. Check the path.") from None
        except (ValueError, RecursionError) as error:
            raise InputError(
                f"{str(path)!r} is not JSON, or is cut off ({error}). Give a saved report."
            ) from None
        return cls(cls.from_dict(data).result, [path])

    def in_language(self, lang: Language) -> "Report":
        return Report(worded(self.result, check_language(lang)), self._inputs)

    def __repr__(self) -> str:
        from steelyard.render.terminal import report_text

        return report_text(self.result, self.result.lang)

    def _repr_html_(self) -> str:
        from steelyard.render.page import notebook_html

        return notebook_html(self.result, self.result.lang)

    def _language(self, lang: Language | None) -> Language:
        return self.result.lang if lang is None else check_language(lang)

    def _written(self, text: str, path: PathLike | None, encoding: str = "utf-8") -> str:
        if path is not None:
            check_not_input(path, self._inputs)
            write_text(path, text, encoding)
        return text
