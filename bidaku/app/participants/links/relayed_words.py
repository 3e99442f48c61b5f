"""Erasing what somebody typed from the runs that were shown it: a partner's, or an heir's.

Only bidaku's copies go. What those people typed themselves stays, and so do their times and
scores. A word that was chosen from the study's own options is nobody's writing, and stays too.
A chain records whose answer each label is, so nothing is blanked for looking like a word.
"""

from collections.abc import Mapping
from dataclasses import replace

from sqlalchemy import Connection, select, update

from bidaku.app.participants import runs as run_standing
from bidaku.app.participants.links.chains import labels_given, locked_pool
from bidaku.app.participants.links.label_copies import LabelCopies
from bidaku.app.participants.links.pairs import SEATS, seat_of
from bidaku.app.participants.pools import StoredTrials, materials_in
from bidaku.app.storage.database import Record
from bidaku.app.storage.schema import generations, places, responses
from bidaku.errors import UserError
from bidaku.study.settings.design import Design


def erase_relayed_words(connection: Connection, run: Record) -> list[Record]:
    """Blank the copies of a run's typed words, and return the other runs that had any.

    Raises `UserError` if somebody is still learning them.
    """
    design, changed = run_standing.cell_of(connection, run).design, []
    if (seat := seat_of(connection, run.id)) is None:
        return []
    if seat.partner_id:
        # Locked, or it could be copying a message at this moment.
        partner = run_standing.locked_by_id(connection, seat.partner_id)
        _blank_messages(connection, partner, design)
        # A pair is named after one of its two, and no export is to have the erased one's number.
        connection.execute(update(places).filter_by(run_id=partner.id).values(pair=partner.id))
        changed.append(partner)
    kinds = {phase.name: phase.response_kind for phase in design.phases}
    if seat.generation and design.chains and kinds[design.chains.source] == "text":
        changed += _blank_in_chain(connection, run, design)
    return changed


def _blank_messages(connection: Connection, run: Record, design: Design) -> None:
    """Blank what the run's partner typed to it. A learner's own moves may echo that, and go too."""
    is_learner, is_typed = run.kind == "stand-in", design.game[0].response_kind == "text"
    roles = ("matcher", "director") if is_learner else ("matcher",) * is_typed
    stored = StoredTrials(connection)
    blanked = [
        replace(
            trial,
            display=trial.display | {"turn": trial.display.get("turn", {}) | {"message": ""}},
            properties=trial.properties | {"message": ""},
        )
        for trial in stored.read(run.plan_id, 1, run.length)
        if "message" in trial.properties and trial.properties.get("role") in roles
    ]
    stored.write(run.plan_id, blanked)
    _blank_outcome(connection, run)
    if is_learner:
        connection.execute(update(responses).filter_by(run_id=run.id).values(response=""))


def _blank_outcome(connection: Connection, run: Record) -> None:
    """Keep only the score of the last turn that was shown. The turn itself is in the trials."""
    if outcome := connection.scalar(select(places.c.outcome).filter_by(run_id=run.id)):
        outcome |= {"message": "", "target": None, "chosen": None}
        connection.execute(update(places).filter_by(run_id=run.id).values(outcome=outcome))


def _blank_in_chain(connection: Connection, author: Record, design: Design) -> list[Record]:
    """Blank a run's labels in each language that has them, and for all who were taught them."""
    materials = materials_in(connection, locked_pool(connection, author.pool_id))

    def meanings_in(authors: Mapping[str, int] | None) -> set[str]:
        return {meaning for meaning, run_id in (authors or {}).items() if run_id == author.id}

    for each in connection.execute(select(generations).filter_by(pool_id=author.pool_id)).all():
        if own := meanings_in(each.authors):
            left = [(meaning, "" if meaning in own else x) for meaning, x in each.language]
            connection.execute(update(generations).filter_by(id=each.id).values(language=left))
    given, changed = labels_given(connection, author, materials), []
    seats = SEATS.where(places.c.pool_id == author.pool_id).order_by(places.c.run_id)
    for seat in connection.execute(seats).all():
        if not (own := meanings_in(seat.authors)):
            continue
        labels = [(meaning, x if meaning in own else "") for meaning, x in given]
        copies = LabelCopies(design, materials, labels)
        heir = run_standing.by_id(connection, seat.run_id)
        if _blank_labels(connection, heir, copies, design):
            changed.append(heir)
        if seat.partner_id and "stand-in" in (heir.kind, seat.partner_kind):
            # The two have swapped trials, and a learner's moves echo what it was taught.
            partner = run_standing.by_id(connection, seat.partner_id)
            _blank_labels(connection, partner, copies, design)
            changed.append(partner)
            _blank_messages(connection, partner, design)
        if heir.kind == "stand-in":
            _blank_messages(connection, heir, design)
    return [run for run in changed if run.kind != "stand-in"]


def _blank_labels(connection: Connection, run: Record, copies: LabelCopies, design: Design) -> bool:
    """Blank the copies in a run's trials and answers, and return whether it had any."""
    stored = StoredTrials(connection)
    before = stored.read(run.plan_id, 1, run.length)
    changed = [(old, new) for old in before if (new := copies.blanked(old)) is not old]
    if not changed:
        return False
    if run.kind != "stand-in":
        _end(connection, run)
    stored.write(run.plan_id, (new for _, new in changed))
    kinds = {phase.name: phase.response_kind for phase in design.phases}
    for old, new in changed:
        # Such answers are copies of what was shown.
        answer = update(responses).filter_by(run_id=run.id, trial=old.number).values(response="")
        if kinds[old.phase] == "category":
            connection.execute(
                answer.where(responses.c.response.in_({*old.options} - {*new.options}))
            )
        elif kinds[old.phase] == "segmentation" and new.parts != old.parts:
            connection.execute(answer)
    _blank_outcome(connection, run)
    return True


def _end(connection: Connection, heir: Record) -> None:
    """Nobody could go on with blank trials, so end a run that has already given up its place."""
    if heir.status in ("active", "paused") and heir.excluded is None:
        raise UserError(
            f"Nothing was erased, because participant {heir.id} is still learning the words "
            f"that this one typed. Try again when {heir.id} has ended, or exclude them first."
        )
    run_standing.quit_run(connection, heir.id)
