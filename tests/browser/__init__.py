"""A package, so that these tests share their browser, and close it before any others run."""
