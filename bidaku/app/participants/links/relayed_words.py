"""Erasing what somebody typed from the runs that were shown it: a partner's, or an heir's.

Only bidaku's copies go. What those people typed themselves stays, and so do their times and
scores. A word that was chosen from the study's own options is nobody's writing, and stays too.
"""

from collections.abc import Iterator, Mapping, Set
from dataclasses import dataclass, replace
from typing import Self

from sqlalchemy import Connection, select, update

from bidaku.app.participants import runs as run_standing
from bidaku.app.participants.links.chains import language_produced, locked_pool
from bidaku.app.participants.links.pairs import seat_of
from bidaku.app.participants.pools import StoredTrials, materials_in
from bidaku.app.participants.runs import RUNS
from bidaku.app.storage.database import Record
from bidaku.app.storage.schema import generations, places, responses, runs
from bidaku.errors import UserError
from bidaku.stimuli.dealing import filled
from bidaku.study import Materials
from bidaku.study.settings.design import Design
from bidaku.study.settings.links import LABEL, MEANING
from bidaku.tasks.trial import Trial

Words = Set[tuple[str, str]]
"""Meanings, each with a label that was typed for it."""
_NO_WORDS = ("none", "binary", "ordinal", "number", "presses")
"""The kinds of response whose options and answers cannot repeat a label."""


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
        materials = materials_in(connection, locked_pool(connection, run.pool_id))
        copies = _Copies.in_chain(design, materials)
        words = _typed(connection, run, materials)
        changed += _blank_downstream(connection, run, words, materials, copies)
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


def _typed(connection: Connection, run: Record, materials: Materials) -> Words:
    nothing = [(meaning, "") for meaning in materials.meanings]
    return {(x, label) for x, label in language_produced(connection, run, nothing) if label}


def _blank_downstream(
    connection: Connection, author: Record, words: Words, materials: Materials, copies: "_Copies"
) -> list[Record]:
    """Blank the words in the language that a run passed on, and for all who were taught it."""
    place, changed = seat_of(connection, author.id), []
    # Of a pair, the one who does not lead is the one whose language is passed on.
    if not (words and place and place.standing in ("passed", "rerun")) or place.leads:
        return []
    own = generations.c.run_id == author.id
    if language := connection.scalar(select(generations.c.language).where(own)):
        left = [(x, "" if (x, label) in words else label) for x, label in language]
        connection.execute(update(generations).where(own).values(language=left))
    for heir in list(_heirs(connection, author, place.generation, words)):
        if heir.status in ("active", "paused") and heir.excluded is None:
            raise UserError(
                f"Nothing was erased, because participant {heir.id} is still learning the words "
                f"that this one typed. Try again when {heir.id} has ended, or exclude them first."
            )
        # A meaning that got no answer kept its label, and so passed the word further on.
        renamed = {meaning for meaning, _ in _typed(connection, heir, materials)}
        carried = {(meaning, label) for meaning, label in words if meaning not in renamed}
        # Somebody who timed out could not go on with what is left of their trials.
        run_standing.quit_run(connection, heir.id)
        copies.blank(connection, heir, words)
        if (seat := seat_of(connection, heir.id)) and seat.partner_kind == "stand-in":
            learner = run_standing.by_id(connection, seat.partner_id)
            copies.blank(connection, learner, words)
            for player in (heir, learner):
                _blank_messages(connection, player, copies.design)
        changed += [heir, *_blank_downstream(connection, heir, carried, materials, copies)]
    return changed


def _heirs(connection: Connection, author: Record, number: int, words: Words) -> Iterator[Record]:
    """Yield the runs that were taught these words. After a rerun, others had somebody else's."""
    later = RUNS.join(places, places.c.run_id == runs.c.id).where(
        places.c.pool_id == author.pool_id,
        places.c.generation == number + 1,
        runs.c.started_at >= author.finished_at,
    )
    meanings = {meaning for meaning, _ in words}
    for run in connection.execute(later.order_by(runs.c.id)).all():
        trials = StoredTrials(connection).read(run.plan_id, 1, run.length)
        taught = {(x.properties.get(MEANING), x.properties.get(LABEL)) for x in trials}
        if (of_those := {x for x in taught if x[0] in meanings and x[1]}) and of_those <= words:
            yield run


@dataclass(frozen=True)
class _Copies:
    """Where a chain's trials can have an inherited label."""

    design: Design
    phases: Set[str]
    columns: Set[str]
    """Those that are made from the label."""
    fixed: Set[str]
    """The cells that are the same in every generation, such as the names of pictures."""

    @classmethod
    def in_chain(cls, design: Design, materials: Materials) -> Self:
        assert design.chains
        marked = {**materials.decks, design.chains.table: [{LABEL: "\0"}] * len(materials.meanings)}
        cells = {
            (name.split()[0], column, text)
            for name, pool in materials.pools.items()
            for item in pool
            for column, text in filled(item, marked).items()
        }
        made = [(phase, column) for phase, column, text in cells if "\0" in text]
        fixed = {text for *_, text in cells if "\0" not in text}
        columns = {column for _, column in made}
        if design.game and design.game[0].response_kind == "category":
            # A director who picks a label sends a copy of it.
            columns.add("message")
        return cls(design, {phase for phase, _ in made}, columns, fixed)

    def blank(self, connection: Connection, run: Record, words: Words) -> None:
        kinds = {phase.name: phase.response_kind for phase in self.design.phases}
        stored, blanked = StoredTrials(connection), []
        for trial in stored.read(run.plan_id, 1, run.length):
            if trial.phase not in self.phases or not self._has_any(trial, words):
                continue
            blanked.append(self._without_labels(trial, kinds[trial.phase] not in _NO_WORDS))
            if kinds[trial.phase] in ("category", "segmentation"):
                # Such an answer is a copy of what was shown.
                answer = update(responses).filter_by(run_id=run.id, trial=trial.number)
                is_label = responses.c.response.not_in({*trial.options} & self.fixed)
                connection.execute(answer.where(is_label).values(response=""))
        stored.write(run.plan_id, blanked)
        _blank_outcome(connection, run)

    def _has_any(self, trial: Trial, words: Words) -> bool:
        rows = (trial.properties, *trial.members)
        cells = {text for row in rows for name, text in row.items() if self._is_made(name)}
        texts = {*cells, *trial.parts, *trial.options} - self.fixed
        return any(label in text for _, label in words for text in texts)

    def _is_made(self, column: str) -> bool:
        """A foil's column, for one, has its name after a prefix."""
        return any(f"_{column}".endswith(f"_{made}") for made in self.columns)

    def _without_labels(self, trial: Trial, in_options: bool) -> Trial:
        def kept(text: str) -> str:
            return text if text in self.fixed else ""

        def cells(row: Mapping[str, str]) -> dict[str, str]:
            return {name: kept(text) if self._is_made(name) else text for name, text in row.items()}

        if in_options:
            options = tuple(map(kept, trial.options))
            trial = replace(trial, options=options, key=kept(trial.key or "") or None)
        return replace(
            trial,
            # The screen can spell a label in pictures, so only its times and switches are kept.
            display={name: x for name, x in trial.display.items() if isinstance(x, int | float)},
            pictures=(),
            forms=trial.forms and (),
            parts=tuple(map(kept, trial.parts)),
            properties=cells(trial.properties),
            members=tuple(map(cells, trial.members)),
        )
