"""The dashboard's pages about a launched study's data."""

from flask import Flask

from bidaku.app.results.views import chains, coding, data, modelling, paying, reporting, studies


def install(app: Flask) -> None:
    for views in (studies, chains, coding, data, modelling, reporting, paying):
        app.register_blueprint(views.pages)
