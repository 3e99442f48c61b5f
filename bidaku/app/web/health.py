"""Whether the server can take participants."""

from flask import Blueprint
from flask.typing import ResponseReturnValue
from sqlalchemy import select

from bidaku.app import schema
from bidaku.app.web.context import reader

pages = Blueprint("health", __name__)


@pages.get("/healthz")
def health() -> ResponseReturnValue:
    reader().execute(select(schema.facts.c.name).limit(1)).all()
    return {"status": "ok"}
