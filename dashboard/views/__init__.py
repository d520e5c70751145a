"""One short file per page, each with a `show` function."""
