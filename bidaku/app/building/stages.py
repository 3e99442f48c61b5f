"""A study's pages, in four stages, and who is shown which."""

from collections.abc import Callable, Collection
from typing import NamedTuple

from sqlalchemy import Connection

from bidaku.app import studies
from bidaku.app.accounts.roles import Role
from bidaku.app.studies import Launched
from bidaku.study.export.codes import CodingScheme


class StagePage(NamedTuple):
    label: str
    endpoint: str
    role: Role
    applies: Callable[[Connection, Launched], bool] = lambda connection, launched: True


def _is_draft(_: Connection, launched: Launched) -> bool:
    return launched.state == "draft"


def _is_launched(_: Connection, launched: Launched) -> bool:
    return launched.state != "draft"


def _has_chains(_: Connection, launched: Launched) -> bool:
    return bool(launched.study.shared.chains)


def _has_coding(connection: Connection, launched: Launched) -> bool:
    """Return whether there is something to code, or typed text that could be."""
    return bool(CodingScheme.of(studies.all_versions(connection, launched.id).values()).phases)


STAGES = {
    "Overview": (StagePage("Overview", "studies.overview", "viewer"),),
    "Design": (
        StagePage("Design", "design.page", "editor"),
        StagePage("Files", "uploading.files", "editor"),
        StagePage("Study file", "editor.file", "editor"),
        StagePage("Conditions", "studies.conditions", "viewer"),
        StagePage("Check", "checking.check", "viewer"),
        StagePage("Power", "reporting.power", "viewer"),
    ),
    "Run": (
        StagePage("Launch", "editing.steps", "editor", _is_draft),
        StagePage("Recruit", "recruiting.links", "editor"),
        StagePage("Participants", "data.participants", "viewer"),
        StagePage("Chains", "chains.progress", "viewer", _has_chains),
        StagePage("Pay", "paying.pay", "editor"),
        StagePage("Changes", "editing.steps", "editor", _is_launched),
    ),
    "Results": (
        StagePage("Report", "reporting.report", "viewer"),
        StagePage("Models", "modelling.models", "viewer"),
        StagePage("Coding", "coding.overview", "coder", _has_coding),
        StagePage("Data", "data.downloads", "viewer"),
    ),
    "Settings": (
        StagePage("Team", "editing.team", "owner"),
        StagePage("Copy or delete", "editing.manage", "editor"),
    ),
}
"""The study's first page, and then each stage's pages. A stage opens on the first of them."""


def stages_for(
    connection: Connection, launched: Launched, roles: Collection[Role]
) -> dict[str, list[StagePage]]:
    """Return the pages that somebody with these roles has, and no stage that has none."""
    own = {
        stage: [page for page in pages if page.role in roles and page.applies(connection, launched)]
        for stage, pages in STAGES.items()
    }
    return {stage: pages for stage, pages in own.items() if pages}


def stage_of(label: str) -> str | None:
    found = (stage for stage, pages in STAGES.items() if label in (x.label for x in pages))
    return next(found, None)
