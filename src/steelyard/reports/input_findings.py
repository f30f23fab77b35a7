"""Findings about slips that the input may hold: stray scores, and slices that look alike."""

from steelyard.errors import listing
from steelyard.results.result import Detail, Finding
from steelyard.rows.slice_names import look_alike
from steelyard.summaries.summaries import Summaries


def input_findings(summaries: Summaries) -> list[Finding]:
    findings = []
    for name, strays in summaries.strays.items():
        if strays.are_few(summaries.rows):
            details: dict[str, Detail] = {
                "count": strays.rows,
                "first": repr(strays.value),
                "where": strays.where,
            }
            findings.append(Finding(code="stray-scores", model=name, details=details))
    for column, slices in summaries.slices.items():
        # Ids that differ in case can make thousands of such sets, and the first shows the cause.
        for spellings in look_alike(list(slices))[:1]:
            details = {"column": column, "spellings": listing(spellings)}
            findings.append(Finding(code="similar-slices", details=details))
    return findings
