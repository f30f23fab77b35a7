"""A result as strict JSON data, and back. What is undefined is `null` there and NaN here."""

from typing import Any

import msgspec

from steelyard.errors import InputError, valid_unicode
from steelyard.reports.consistency import check_consistent
from steelyard.results.result import SCHEMA, Result


@valid_unicode()
def to_json(result: Result) -> bytes:
    return msgspec.json.encode(result, enc_hook=lambda scalar: scalar.item())


def from_data(data: Any) -> Result:
    schema = data.get("schema") if isinstance(data, dict) else None
    if not isinstance(schema, int):
        raise InputError(
            "This is no steelyard report: it has no 'schema'. Save one with `--json` or `to_dict()`."
        )
    if schema > SCHEMA:
        raise InputError(
            "This report has format {schema}, which is newer than {newest}. Upgrade steelyard to open it.",
            schema=schema,
            newest=SCHEMA,
        )
    try:
        result = msgspec.convert(_without_nulls(data), Result)
        check_consistent(result)
    except (msgspec.ValidationError, ValueError, RecursionError) as error:
        raise InputError(
            "This report is damaged: {error}. Make it again from the predictions.", error=error
        ) from None
    return result


def _without_nulls(data: Any) -> Any:
    """A field that is left out takes its default, which is NaN or None wherever `null` may stand."""
    if isinstance(data, dict):
        return {key: _without_nulls(value) for key, value in data.items() if value is not None}
    if isinstance(data, list) and data and isinstance(data[0], dict):
        return [_without_nulls(item) for item in data]
    return data
