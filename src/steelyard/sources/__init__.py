"""Files, estimators and engines, to rows or summaries."""
