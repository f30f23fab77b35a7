"""Requirements that a pipeline can pass or fail on."""
