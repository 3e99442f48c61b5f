from tests.support.pages import app  # noqa: F401
