from tests.support.pages import app, only_svg  # noqa: F401
