"""Participants' answers to questionnaires, in the words that the study now has for them."""

import json
from collections.abc import Mapping
from functools import cache

from sqlalchemy import ColumnElement, Connection, and_

from bidaku.app import studies
from bidaku.app.participants.runs import RUNS
from bidaku.app.storage.schema import responses, runs, trials
from bidaku.study import Study

_ANSWERS = (
    RUNS.join(responses, responses.c.run_id == runs.c.id)
    .join(trials, and_(trials.c.plan_id == runs.c.plan_id, trials.c.number == responses.c.trial))
    .with_only_columns(
        *RUNS.selected_columns["id", "version_id", "stamp", "cell"], responses.c.response
    )
    .order_by(responses.c.run_id, responses.c.trial)
)


def form_answers(
    connection: Connection, frozen: Mapping[int, Study], *chosen: ColumnElement[bool]
) -> dict[int, dict[str, str]]:
    """Return each chosen run's answers, by question. `frozen` has their versions, by id.

    An option whose text was corrected is still one answer, for the rules that exclude people and
    for whoever counts it. A revision keeps the options' number and order.
    """

    @cache
    def corrections(version_id: int, stamp: str, cell: int) -> dict[tuple[str, str], str]:
        wordings = studies.frozen_study(connection, version_id, stamp), frozen[version_id]
        then, now = ([q for x in s.cells[cell].design.phases for q in x.asked] for s in wordings)
        return {
            (old.name, before): after
            for old, new in zip(then, now, strict=False)
            for before, after in zip(old.options, new.options, strict=False)
        }

    asking = {phase.task for study in frozen.values() for phase in study.phases if phase.asked}
    # Testing the answer first spares looking up nearly every trial.
    forms = _ANSWERS.where(*chosen, responses.c.response.startswith("{"), trials.c.task.in_(asking))
    found: dict[int, dict[str, str]] = {}
    for run_id, *wording, response in connection.execute(forms) if asking else ():
        corrected = corrections(*wording)
        given = json.loads(response).items()
        found.setdefault(run_id, {}).update({q: corrected.get((q, x), x) for q, x in given})
    return found
