"""`Report`, which `evaluate` and its relatives return."""

import json
import warnings
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from steelyard.docstrings import SharedParameters
from steelyard.errors import InputError, either, listing
from steelyard.inference.answers import Comparison
from steelyard.inference.estimate import Estimate
from steelyard.render.findings import message
from steelyard.render.output import PathLike, check_not_input, local_path, write_text, write_whole
from steelyard.render.verdict import verdict
from steelyard.results.options import check_language
from steelyard.results.result import Finding, Language, Result

if TYPE_CHECKING:
    import polars as pl
    from matplotlib.axes import Axes

FORMATS = (".html", ".json", ".md", ".csv", ".xlsx")

_OUTPUT = SharedParameters("""
path : str or path, optional
    A file to write it to as well. It is written whole or not at all, and never over an input.
lang : {"en", "zh"}, optional
    The language. By default it is the report's own.
""")


def worded(result: Result, lang: Language) -> Result:
    """The result with its verdict and its findings' messages in this language."""
    result = replace(result, lang=lang)
    findings = [replace(finding, message=message(finding, result, lang)) for finding in result.findings]
    return replace(result, verdict=verdict(result, lang), findings=findings)


def check_output(path: PathLike, inputs: Sequence[PathLike], formats: Sequence[str] = FORMATS) -> None:
    if local_path(path).suffix.lower() not in formats:
        raise InputError(
            "The name {path!r} must end in {formats}, for its format.",
            path=str(path),
            formats=either(formats),
        )
    check_not_input(path, inputs)


class Report:
    """Metrics with their intervals, a verdict, findings and plots.

    Get one from `evaluate` or `Report.load`. Print it for the tables; in Jupyter it shows as its page.
    `report["roc_auc"]` is an `Estimate`, as is `report["tree", "roc_auc"]` where there are several models.

    Parameters
    ----------
    result : Result
        Everything in the report as frozen data classes, whose fields are the JSON's keys. It is kept as the
        attribute `result`.
    inputs : sequence of paths, optional
        The files that the rows came from, which the report refuses to be saved over.

    Examples
    --------
    >>> import steelyard as sy
    >>> report = sy.from_counts(tp=45, fp=20, fn=5, tn=930)
    >>> report["recall"].value
    0.9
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
        """The conclusion in plain words: a headline and at most three more lines, the most important first.

        Returns
        -------
        str
            The lines, in the report's language. The page and the full report add details for statisticians.

        Examples
        --------
        >>> import steelyard as sy
        >>> report = sy.from_counts(tp=45, fp=20, fn=5, tn=930)
        >>> "90%" in report.verdict
        True
        """
        return self.result.verdict

    @property
    def findings(self) -> list[Finding]:
        """What could mislead a reader of the metrics, or calls for action.

        Returns
        -------
        list of Finding
            Each has a stable `code`, a `message`, the `model` that it concerns, and its `details`.

        Examples
        --------
        >>> import steelyard as sy
        >>> report = sy.evaluate([0] * 50 + [1] * 50, score=range(100, 0, -1))
        >>> "reversed-score" in [finding.code for finding in report.findings]
        True
        """
        return self.result.findings

    @property
    def comparisons(self) -> list[Comparison]:
        """The paired tests between the models.

        Returns
        -------
        list of Comparison
            For two models `a` and `b` and a `metric`: the `difference`, its bounds `low` and `high`, and the
            p-values `p` and `p_adjusted`. The list is empty with one model.

        Examples
        --------
        >>> import steelyard as sy
        >>> report = sy.evaluate([0, 0, 1, 1], pred={"old": [0, 1, 0, 1], "new": [0, 0, 1, 1]})
        >>> {(test.a, test.b) for test in report.comparisons}
        {('old', 'new')}
        """
        return self.result.comparisons

    @property
    def passed(self) -> bool:
        """Whether every model meets every requirement of `require=`.

        Returns
        -------
        bool
            True also where nothing was required. A requirement is judged on the interval's bound, not the
            value.

        Examples
        --------
        >>> import steelyard as sy
        >>> sy.from_counts(tp=45, fp=20, fn=5, tn=930, require="recall>=0.85").passed
        False
        """
        return all(check.passed for check in self.result.checks)

    def table(self) -> "pl.DataFrame":
        """The metrics as a data frame.

        Returns
        -------
        polars.DataFrame
            One row for each model, slice and metric, with the value and its interval.

        Examples
        --------
        >>> import steelyard as sy
        >>> report = sy.from_counts(tp=45, fp=20, fn=5, tn=930)
        >>> report.table().filter(metric="recall")["value"].item()
        0.9
        """
        import polars as pl

        from steelyard.render.spreadsheet import metric_rows

        return pl.DataFrame(metric_rows(self.result), infer_schema_length=None)

    def apply(self, new_scores: Any, model: str | None = None) -> "pl.DataFrame":
        """Put the report's threshold on new scores, and give their recalibrated probabilities.

        Parameters
        ----------
        new_scores : array-like or data frame
            The model's output on new rows, of the kind that was evaluated: scores, probabilities or logits.
            From a data frame, the columns that the report read are picked by name.
        model : str, optional
            The model, which must be named where the report has several.

        Returns
        -------
        polars.DataFrame
            One row for each new one, in the same order. With a positive class, the columns are `score`,
            `flagged` and `probability`. With many classes, they are `predicted`, its `probability`, and
            `probability_LABEL` for each class. With many labels, they are `flagged_LABEL` for each.

        Notes
        -----
        A row that has no score, or a column that the report cannot give, is left null, with a warning.

        Examples
        --------
        >>> import steelyard as sy
        >>> report = sy.evaluate([0, 0, 1, 0, 1, 1], score=[1, 2, 3, 4, 5, 6], threshold=3)
        >>> report.apply([2.5, 3.0])["flagged"].to_list()
        [False, True]
        """
        from steelyard.api.applying import applied_to

        frame, notes = applied_to(self.result, new_scores, model)
        for note in notes:
            warnings.warn(note, stacklevel=2)
        return frame

    @_OUTPUT.fill
    def plot(
        self,
        kind: str | None = None,
        ax: "Axes | None" = None,
        *,
        model: str | list[str] | None = None,
        lang: Language | None = None,
    ) -> "Axes":
        """Draw one plot.

        Parameters
        ----------
        kind : str, optional
            Which plot, such as "roc" or "confusion". By default it is the first of those that apply, which
            the error for an unknown kind lists.
        ax : matplotlib.axes.Axes, optional
            The axes to draw on. By default a new figure is made.
        model : str or list of str, optional
            The models to draw, where the report has several.
        {lang}

        Returns
        -------
        matplotlib.axes.Axes
            The axes that were drawn on.

        Examples
        --------
        >>> import steelyard as sy
        >>> report = sy.from_counts(tp=45, fp=20, fn=5, tn=930)
        >>> len(report.plot("confusion").images)
        1
        """
        from steelyard.render.plots import plot

        return plot(self.result, kind, ax, self._language(lang), model)

    def to_dict(self) -> dict[str, Any]:
        """The data of the report's JSON.

        Returns
        -------
        dict
            Plain lists, dicts, numbers and text. Whatever is undefined is None.

        Examples
        --------
        >>> import steelyard as sy
        >>> report = sy.from_counts(tp=45, fp=20, fn=5, tn=930)
        >>> report.to_dict()["models"]["model"]["metrics"]["recall"]["value"]
        0.9
        """
        from steelyard.reports.storage import to_json

        data: dict[str, Any] = json.loads(to_json(self.result))
        return data

    def to_flat_dict(self) -> dict[str, float]:
        """Each model's figures as one level of numbers, for an experiment tracker such as MLflow.

        Returns
        -------
        dict
            Finite floats under keys such as "tree/roc_auc", "tree/roc_auc_low", "tree/roc_auc_high" and
            "tree/threshold". Whatever is undefined is left out. A character that MLflow refuses becomes "_",
            and a name that would then repeat another gets a number.

        Examples
        --------
        >>> import steelyard as sy
        >>> sy.from_counts(tp=45, fp=20, fn=5, tn=930).to_flat_dict()["model/recall"]
        0.9
        """
        from steelyard.render.flat import flat_dict

        return flat_dict(self.result)

    @_OUTPUT.fill
    def to_json(self, path: PathLike | None = None, lang: Language | None = None) -> str:
        """The report as strict JSON, which `Report.load` reopens.

        Parameters
        ----------
        {path, lang}

        Returns
        -------
        str
            The text. Whatever is undefined is null.

        Examples
        --------
        >>> import steelyard as sy
        >>> report = sy.from_counts(tp=45, fp=20, fn=5, tn=930)
        >>> import json
        >>> json.loads(report.to_json())["rows"]
        1000
        """
        from steelyard.reports.storage import to_json

        result = self.result if lang is None else worded(self.result, check_language(lang))
        return self._written(to_json(result).decode() + "\n", path)

    @_OUTPUT.fill
    def to_html(self, path: PathLike | None = None, lang: Language | None = None) -> str:
        """The report as one web page, which needs no other file and no network.

        Parameters
        ----------
        {path, lang}

        Returns
        -------
        str
            The HTML.

        Examples
        --------
        >>> import steelyard as sy
        >>> report = sy.from_counts(tp=45, fp=20, fn=5, tn=930)
        >>> "</html>" in report.to_html()
        True
        """
        from steelyard.render.page import page_html

        return self._written(page_html(self.result, self._language(lang)), path)

    @_OUTPUT.fill
    def to_text(self, path: PathLike | None = None, lang: Language | None = None, full: bool = False) -> str:
        """The report as plain text, 80 columns wide, as `print` shows it.

        Parameters
        ----------
        {path, lang}
        full : bool, default False
            Give every metric, table and finding, and the verdict's details. Without it, the text is about a
            screen long, and its last line names what it leaves out.

        Returns
        -------
        str
            The text.

        Examples
        --------
        >>> import steelyard as sy
        >>> report = sy.from_counts(tp=45, fp=20, fn=5, tn=930)
        >>> "Specificity" in report.to_text(full=True)
        True
        """
        from steelyard.render.terminal import report_text

        return self._written(report_text(self.result, self._language(lang), full), path)

    @_OUTPUT.fill
    def to_markdown(self, path: PathLike | None = None, lang: Language | None = None) -> str:
        """The report's verdict, tables and findings as Markdown.

        Parameters
        ----------
        {path, lang}

        Returns
        -------
        str
            The text.

        Examples
        --------
        >>> import steelyard as sy
        >>> report = sy.from_counts(tp=45, fp=20, fn=5, tn=930)
        >>> "Recall" in report.to_markdown()
        True
        """
        from steelyard.render.markdown import to_markdown

        return self._written(to_markdown(self.result, self._language(lang)), path)

    @_OUTPUT.fill
    def to_csv(self, path: PathLike | None = None) -> str:
        """The rows of `table` as CSV, for a spreadsheet.

        Parameters
        ----------
        {path}

        Returns
        -------
        str
            The text. The file also starts with a byte order mark, which Excel needs.

        Examples
        --------
        >>> import steelyard as sy
        >>> report = sy.from_counts(tp=45, fp=20, fn=5, tn=930)
        >>> len(report.to_csv().splitlines()) == len(report.table()) + 1
        True
        """
        from steelyard.render.spreadsheet import to_csv

        # Without the byte order mark, Excel misreads Chinese.
        return self._written(to_csv(self.result), path, "utf-8-sig")

    @_OUTPUT.fill
    def to_xlsx(self, path: PathLike | None = None, lang: Language | None = None) -> bytes:
        """The report as an Excel workbook, with a sheet for each table.

        Parameters
        ----------
        {path, lang}

        Returns
        -------
        bytes
            The file's content. Each value and each bound of its interval is a number in a cell of its own.

        Examples
        --------
        >>> import steelyard as sy
        >>> sy.from_counts(tp=45, fp=20, fn=5, tn=930).to_xlsx()[:2]
        b'PK'
        """
        from steelyard.render.workbook import to_xlsx

        content = to_xlsx(self.result, self._language(lang))
        if path is not None:
            check_not_input(path, self._inputs)
            with write_whole(path) as draft:
                draft.write_bytes(content)
        return content

    def save(self, path: PathLike) -> None:
        """Write the report to a file, whole or not at all.

        Parameters
        ----------
        path : str or path
            The file, whose ending sets the format: .html, .json, .md, .csv or .xlsx. It may not be an input.

        Examples
        --------
        >>> import steelyard as sy
        >>> report = sy.from_counts(tp=45, fp=20, fn=5, tn=930)
        >>> report.save("report.json")
        >>> sy.Report.load("report.json")["recall"].value
        0.9
        """
        check_output(path, self._inputs)
        writers: list[Callable[[PathLike], object]] = [
            self.to_html,
            self.to_json,
            self.to_markdown,
            self.to_csv,
            self.to_xlsx,
        ]
        writers[FORMATS.index(Path(path).suffix.lower())](path)

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> "Report":
        """Reopen a report from the data of its JSON.

        Parameters
        ----------
        data : dict
            What `to_dict` or `--json` gave, in this release or any earlier one.

        Returns
        -------
        Report
            The same report, plots included.

        Examples
        --------
        >>> import steelyard as sy
        >>> report = sy.from_counts(tp=45, fp=20, fn=5, tn=930)
        >>> sy.Report.from_dict(report.to_dict())["recall"].value
        0.9
        """
        from steelyard.reports.storage import from_data

        return cls(from_data(data))

    @classmethod
    def load(cls, path: PathLike) -> "Report":
        """Reopen a report from a JSON file.

        Parameters
        ----------
        path : str or path
            A file that this release or any earlier one saved.

        Returns
        -------
        Report
            The same report, plots included.

        Examples
        --------
        >>> import steelyard as sy
        >>> report = sy.from_counts(tp=45, fp=20, fn=5, tn=930)
        >>> report.save("report.json")
        >>> sy.Report.load("report.json")["recall"].value
        0.9
        """
        try:
            data = json.loads(local_path(path).read_bytes())
        except OSError as error:
            raise InputError(
                "Cannot read {path!r}: {reason}. Check the path.", path=str(path), reason=error.strerror
            ) from None
        except (ValueError, RecursionError) as error:
            raise InputError(
                "{path!r} is not JSON, or is cut off ({error}). Give a saved report.",
                path=str(path),
                error=error,
            ) from None
        return cls(cls.from_dict(data).result, [path])

    def in_language(self, lang: Language) -> "Report":
        """The same report in another language.

        Parameters
        ----------
        lang : {"en", "zh"}
            English or Chinese.

        Returns
        -------
        Report
            A new report. This one is unchanged.

        Examples
        --------
        >>> import steelyard as sy
        >>> report = sy.from_counts(tp=45, fp=20, fn=5, tn=930)
        >>> report.in_language("zh").result.lang
        'zh'
        """
        return Report(worded(self.result, check_language(lang)), self._inputs)

    def __repr__(self) -> str:
        return self.to_text()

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
