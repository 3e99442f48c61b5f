"""Launching: a study is checked, spoken and frozen, then opened to participants."""

import secrets
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from typing import Any, get_args

from sqlalchemy import Connection, delete, insert, literal, select, update

from bidaku import __version__
from bidaku.analysis.declared.check import check_analyses
from bidaku.analysis.learner_choice import check_learner_settings
from bidaku.app import studies as launched_studies
from bidaku.app.building.launch_media import checked_materials, keep_media, new_media
from bidaku.app.building.relaunch import Relaunch, plan_relaunch
from bidaku.app.building.rescoring import Rescoring
from bidaku.app.building.unfinished import NO_TRIALS, require_finished, to_finish
from bidaku.app.lab import Lab
from bidaku.app.participants.counts import count_runs
from bidaku.app.participants.pools import discard_ready_plans
from bidaku.app.participants.recruiters import RECRUITERS
from bidaku.app.participants.runs import Kind
from bidaku.app.storage.database import now
from bidaku.app.storage.media import name_for
from bidaku.app.storage.schema import (
    jobs,
    links,
    members,
    pools,
    revisions,
    studies,
    variants,
    versions,
)
from bidaku.app.studies import Launched, State
from bidaku.errors import UserError
from bidaku.options import SettingError, suggest
from bidaku.study import Study
from bidaku.study.cells import located
from bidaku.study.export.columns import item_properties
from bidaku.study.materials import AllMaterials
from bidaku.study.materials.rendering import ByPhase, Progress
from bidaku.study.plug_ins import frozen_files


class LaunchedMeanwhile(UserError):
    pass


def launch(
    lab: Lab,
    study: Study,
    progress: Progress = lambda done, total: None,
    *,
    new_for: int | None = None,
    state: State | None = "open",
    new_version: bool = False,
    origin: str | None = None,
    approve: Callable[[Relaunch], None] = lambda plan: None,
) -> Launched:
    """Launch a study, or a change to one. Runs under way keep their version and wording.

    `new_for` is a user who will own the study, which must not exist yet. `state` is for a new
    study or a draft; any other keeps its own. With none, it is a `draft`: closed to people, with
    one version that each change replaces. `new_version` makes one even for an unchanged design.
    `origin` is the study's file. `approve` is shown what a change would do, and raises to stop it.
    """
    check_learner_settings(study)
    with lab.database.read() as connection:
        require_barred_studies(study, connection.scalars(select(studies.c.name)).all())
        current = launched_studies.find(connection, studies.c.name == study.name)
    live = current.study if current and current.state != "draft" else None
    if state or live:
        # A file with no trials, such as a headphone screening alone, was written so on purpose.
        require_finished(each for each in to_finish(study, live) if each.path != NO_TRIALS)
    materials = checked_materials(study)
    check_analyses(study)
    properties = list(item_properties(replace(study, properties=None), materials))
    assets = {name: name_for(study.folder.read(name), ".upload") for name in study.assets}
    plan = None
    if current:
        with lab.database.read() as connection:
            plan = plan_relaunch(connection, current, study, assets, new_version=new_version)
        approve(plan)
    storing: AbstractContextManager[Sequence[Sequence[ByPhase[list[str]]]]] = nullcontext([])
    if plan and plan.kept:
        keep_media(lab, study, plan.kept.version_id, progress)
    else:
        storing = new_media(lab, study, materials, progress)
    frozen = {"files": frozen_files(study), "assets": assets, "stamp": secrets.token_hex(8)}
    rescoring = _prepared_rescoring(lab, plan)
    with storing as media, lab.database.write(alone=True) as connection:
        _require_unchanged(connection, study.name, plan, is_new=bool(new_for))
        study_id = current.id if current else _add_study(connection, study.name, new_for)
        number = plan.number if plan else 1
        if plan and plan.kept:
            corrected = {"properties": properties} if rescoring else {}
            _update_version(connection, plan, study, frozen | corrected)
            if rescoring:
                rescoring.write(connection)
        else:
            version_id = _add_version(
                connection, study_id, number, frozen | {"properties": properties}
            )
            _add_variants(connection, version_id, materials, media)
        this_study = update(studies).filter_by(id=study_id)
        connection.execute(this_study.values(version=number, origin=origin or studies.c.origin))
        if state:
            connection.execute(this_study.filter_by(state="draft").values(state=state))
        launched = launched_studies.with_id(connection, study_id)
    if rescoring:
        rescoring.catch_up(lab.database)
    return launched


def _prepared_rescoring(lab: Lab, plan: Relaunch | None) -> Rescoring | None:
    if not (plan and plan.correction):
        return None
    rescoring = Rescoring(plan.current.version_id, plan.correction)
    with lab.database.read() as connection:
        rescoring.prepare(connection)
    return rescoring


def _require_unchanged(
    connection: Connection, name: str, plan: Relaunch | None, *, is_new: bool
) -> None:
    """Lock the study against arrivals, and see that the plan made before the lock still holds."""
    connection.execute(select(studies.c.id).filter_by(name=name).with_for_update())
    latest = launched_studies.find(connection, studies.c.name == name)
    found, planned = (x and (x.stamp, x.state == "draft") for x in (latest, plan and plan.current))
    if found != planned or (latest and is_new):
        raise LaunchedMeanwhile(f"`{name}` has just been launched by somebody else. Try again.")
    seemed_empty = plan and plan.changes_version and not plan.left_behind
    if latest and seemed_empty and count_runs(connection, latest, "person").total:
        raise LaunchedMeanwhile(
            f"Somebody started `{name}` while this change was prepared, and a new version "
            "would leave them behind. Nothing was changed. Try again."
        )


def _update_version(
    connection: Connection, plan: Relaunch, study: Study, frozen: Mapping[str, Any]
) -> None:
    kept = plan.kept
    assert kept
    values = {**frozen, "former_recruiters": _former_recruiters(connection, kept, study)}
    if kept.study.shared.declared != study.shared.declared:
        values["analyses_set_at"] = now()
    if plan.revisions:
        discard_ready_plans(connection, kept.version_id)
    if plan.revisions and kept.state != "draft":
        earlier = {"number": kept.revision, "files": dict(kept.study.files), "stamp": kept.stamp}
        earlier["corrections"] = plan.correction and plan.correction.described
        connection.execute(
            insert(revisions).values(version_id=kept.version_id, replaced_at=now(), **earlier)
        )
        values["revision"] = kept.revision + 1
    connection.execute(update(versions).filter_by(id=kept.version_id).values(values))


def _former_recruiters(connection: Connection, kept: Launched, study: Study) -> dict[str, Any]:
    before = launched_studies.recruitment_of(connection, kept.version_id)
    still_there = {"bar", *study.shared.recruitment.model_dump(exclude_defaults=True)}
    return before.model_dump(mode="json", exclude_defaults=True, exclude=still_there)


def _add_version(
    connection: Connection, study_id: int, number: int, frozen: Mapping[str, Any]
) -> int:
    # Only a draft's number comes twice. Its previews, pilots and results go with its design.
    if connection.execute(delete(versions).filter_by(study_id=study_id, number=number)).rowcount:
        connection.execute(delete(jobs).filter_by(study_id=study_id).where(jobs.c.kind != "launch"))
    about = {"study_id": study_id, "number": number, "release": __version__}
    added = insert(versions).values(created_at=now(), analyses_set_at=now(), **frozen, **about)
    return int(connection.execute(added.returning(versions.c.id)).scalar_one())


def require_barred_studies(study: Study, known: Sequence[str]) -> None:
    """Refuse an unknown study under `bar`, since a misspelt name would bar nobody."""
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
    materials: AllMaterials,
    media: Sequence[Sequence[ByPhase[list[str]]]],
) -> None:
    """Store the variants and their pools in few statements, since answers wait for them."""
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
