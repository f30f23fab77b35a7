"""Which engine a frame belongs to, told without importing any."""


def library_of(data: object) -> str | None:
    """ "dask", "pyspark" or "polars" for their lazy frames, else None."""
    for kind in type(data).__mro__:
        library = kind.__module__.partition(".")[0]
        if (library, kind.__name__) in (
            ("dask", "DataFrame"),
            ("pyspark", "DataFrame"),
            ("polars", "LazyFrame"),
        ):
            return library
    return None


def is_lazy(data: object) -> bool:
    return library_of(data) is not None
