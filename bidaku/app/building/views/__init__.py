"""The dashboard's pages for editing, checking and launching a study."""

from flask import Flask

from bidaku.app.building.views import checking, editing, editor, gallery, recruiting, uploading


def install(app: Flask) -> None:
    uploading.install(app)
    for views in (checking, editing, editor, gallery, recruiting, uploading):
        app.register_blueprint(views.pages)
