"""Terminal text, plots and pages from a result, in English or Chinese."""
