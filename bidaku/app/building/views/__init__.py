"""The dashboard's pages for editing, checking and launching a study."""

from flask import Flask

from bidaku.app.building.views import (
    checking,
    design,
    editing,
    editor,
    gallery,
    grid,
    preview,
    recruiting,
    uploading,
)


def install(app: Flask) -> None:
    uploading.install(app)
    for views in (checking, design, editing, editor, gallery, grid, preview, recruiting, uploading):
        app.register_blueprint(views.pages)
