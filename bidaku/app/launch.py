"""Launching: a study is checked, spoken and frozen, then opened to participants."""

import secrets
from collections.abc import Mapping, Sequence
from dataclasses import replace
from importlib.metadata import version as release_of
from typing import Any, get_args

from sqlalchemy import Connection, delete, insert, literal, select, update

from bidaku.analysis.check import check_analyses
from bidaku.analysis.simulation import check_learner_settings
from bidaku.app import studies as launched_studies
from bidaku.app.database import now
from bidaku.app.lab import Lab
from bidaku.app.launch_media import checked_materials, keep_media, make_media
from bidaku.app.media import name_for
from bidaku.app.recruiters import RECRUITERS
from bidaku.app.runs import Kind
from bidaku.app.schema import jobs, links, members, pools, studies, variants, versions
from bidaku.app.studies import Launched, State
from bidaku.errors import UserError
from bidaku.options import SettingError, suggest
from bidaku.study import Materials, Study
from bidaku.study.columns import item_properties
from bidaku.study.rendering import ByPhase, Progress
from bidaku.study.study import located


class LaunchedMeanwhile(UserError):
    pass


def launch(
    lab: Lab,
    study: Study,
    progress: Progress = lambda done, total: None,
    *,
    new_for: int | None = None,
    state: State | None = "open",
) -> Launched:
    """A changed design becomes a new version; runs under way keep theirs.

    `new_for` is a user who will own the study, which must not exist yet. `state` is for a new
    study or a draft; any other keeps its own. With none, it is a `draft`: closed to people, with
    one version that each change replaces.
    """
    check_learner_settings(study)
    with lab.database.read() as connection:
        require_barred_studies(study, connection.scalars(select(studies.c.name)).all())
        current = launched_studies.find(connection, studies.c.name == study.name)
        current_assets = current and launched_studies.assets_of(connection, current.version_id)
    materials = checked_materials(study)
    check_analyses(study)
    properties = list(item_properties(replace(study, properties=None), materials))
    assets = {name: name_for(study.folder.read(name), ".upload") for name in study.assets}
    is_revision = current is not None and current.study.runs_like(study)
    is_revision = is_revision and same_stimuli(study, assets, current_assets or {})

    if current and is_revision:
        keep_media(lab, study, current.version_id, progress)
    else:
        media = make_media(lab, study, materials, progress)
    with lab.database.write(alone=True) as connection:
        latest = launched_studies.find(connection, studies.c.name == study.name)
        if (latest and latest.stamp) != (current and current.stamp) or (latest and new_for):
            raise LaunchedMeanwhile(
                f"`{study.name}` has just been launched by somebody else. Try again."
            )
        frozen: dict[str, Any] = {
            "files": dict(study.files),
            "assets": assets,
            "stamp": secrets.token_hex(8),
        }
        if not latest or not is_revision or latest.study.shared.analyses != study.shared.analyses:
            frozen["analyses_set_at"] = now()
        if latest and is_revision:
            connection.execute(update(versions).filter_by(id=latest.version_id).values(frozen))
        else:
            study_id = latest.id if latest else _add_study(connection, study.name, new_for)
            version_id = _add_version(connection, study_id, frozen | {"properties": properties})
            _add_variants(connection, version_id, materials, media)
        if state:
            draft = update(studies).filter_by(name=study.name, state="draft")
            connection.execute(draft.values(state=state))
        return launched_studies.named(connection, study.name)


def same_stimuli(study: Study, assets: Mapping[str, str], before: Mapping[str, str]) -> bool:
    """A file that only the design check reads, such as a dictionary, changes nobody's trials."""
    named = {value for _, value in study.shared.checks if isinstance(value, str)}
    return all(before.get(name) == stored for name, stored in assets.items() if name not in named)


def _add_version(connection: Connection, study_id: int, frozen: Mapping[str, Any]) -> int:
    # Locked, so that nobody can open a draft and join it while it is replaced.
    study = connection.execute(select(studies).filter_by(id=study_id).with_for_update()).one()
    number = study.version + (study.state != "draft")
    if study.state == "draft":
        connection.execute(delete(versions).filter_by(study_id=study_id))
        connection.execute(delete(jobs).filter_by(study_id=study_id).where(jobs.c.kind != "launch"))
    connection.execute(update(studies).filter_by(id=study_id).values(version=number))
    about = {"study_id": study_id, "number": number, "release": release_of("bidaku")}
    added = insert(versions).values(created_at=now(), **frozen, **about)
    return int(connection.execute(added.returning(versions.c.id)).scalar_one())


def require_barred_studies(study: Study, known: Sequence[str]) -> None:
    """A misspelt name would quietly bar nobody."""
    with located(study.cells[0].lines):
        for index, name in enumerate(study.shared.recruitment.bar):
            if name not in known:
                problem = f"no study of this name has been launched. {suggest(name, known)}"
                raise SettingError(("recruitment", "bar", index), problem)


def _add_study(connection: Connection, name: str, owner: int | None) -> int:
    added = insert(studies).values(
        name=name, state="draft", version=1, pilot_key=secrets.token_hex(16), created_at=now()
    )
    study_id: int = connection.execute(added.returning(studies.c.id)).scalar_one()
    tokens = [{"token": secrets.token_hex(8), "recruiter": recruiter} for recruiter in RECRUITERS]
    connection.execute(insert(links).values(study_id=study_id), tokens)
    if owner:
        connection.execute(insert(members).values(study_id=study_id, user_id=owner, role="owner"))
    return study_id


def _add_variants(
    connection: Connection,
    version_id: int,
    materials: Sequence[Sequence[Materials]],
    media: Sequence[Sequence[ByPhase[list[str]]]],
) -> None:
    """In a few statements, since answers wait for them."""
    rows = [
        {"cell": cell, "number": number, "materials": vars(each), "media": media[cell][number - 1]}
        for cell, of_cell in enumerate(materials)
        for number, each in enumerate(of_cell, 1)
    ]
    connection.execute(insert(variants).values(version_id=version_id), rows)
    columns = ["variant_id", "version_id", "cell", "variant", "kind"]
    for kind in get_args(Kind):
        each_variant = select(*variants.c["id", "version_id", "cell", "number"], literal(kind))
        of_version = each_variant.filter_by(version_id=version_id).order_by(variants.c.id)
        connection.execute(insert(pools).from_select(columns, of_version))
