"""A chain's language at each generation, laid out so that what changed can be seen."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import nan
from typing import NamedTuple

from sqlalchemy import Connection, select

from bidaku.analysis.links.languages import (
    Language,
    distinct_labels,
    language_of,
    structure,
    transmission_error,
)
from bidaku.app.participants.pools import ANSWERED_TRIALS, materials_in
from bidaku.app.results.link_progress import Chain
from bidaku.app.storage.schema import generations, responses, trials, variants
from bidaku.stimuli.items import foil_columns, is_picture, is_video
from bidaku.stimuli.scenes import pictures_in
from bidaku.study import Materials
from bidaku.study.plans.generations import first_language
from bidaku.study.settings.links import MEANING

_MOST_FOR_STRUCTURE = 300
"""The test takes memory by the square of the meanings, so larger languages wait for the report."""


class Label(NamedTuple):
    pieces: Sequence[tuple[str, bool]]
    """Its text, in stretches that are or are not new."""
    uses: int
    has_changed: bool


@dataclass(frozen=True)
class ShownLanguage:
    number: int
    language: Language
    before: Language | None
    """None for the first language."""
    unseen: frozenset[str] = frozenset()

    def labels(self, meaning: str) -> list[Label]:
        old = self.before.get(meaning, ()) if self.before else ()
        return [
            _label(label, count, old)
            for label, count in Counter(self.language.get(meaning, ())).most_common()
        ]

    @property
    def measures(self) -> dict[str, float]:
        is_small = len(self.language) <= _MOST_FOR_STRUCTURE
        return {
            "Error": transmission_error(self.before or {}, self.language),
            "Structure (z)": structure(self.language).z if is_small else nan,
            "Distinct labels": distinct_labels(self.language),
        }


def _label(label: str, count: int, old: Sequence[str]) -> Label:
    from rapidfuzz.distance import Levenshtein

    if not old or label in old:
        return Label([(label, False)], count, False)
    edits = min((Levenshtein.editops(each, label) for each in old), key=len).as_opcodes()
    pieces = [(label[x.dest_start : x.dest_end], x.tag != "equal") for x in edits]
    return Label([each for each in pieces if each[0]], count, True)


def languages_of(connection: Connection, chain: Chain, numbers: range) -> list[ShownLanguage]:
    """Return those of these generations that exist. Generation 0 is the first language."""
    wanted = generations.c.number.between(numbers[0] - 1, numbers[-1])
    query = select(generations).filter_by(pool_id=chain.pool.id).where(wanted)
    made = {each.number: each for each in connection.execute(query)}
    first = first_language(chain.cell.design, materials_in(connection, chain.pool))
    # An erasure leaves blanks.
    kept = {n: [row for row in x.language if row[1]] for n, x in made.items()}
    languages = {n: language_of(rows) for n, rows in ({0: first} | kept).items()}
    unseen = _unseen(connection, chain, [each.run_id for each in made.values() if each.run_id])
    return [
        ShownLanguage(
            number,
            languages[number],
            languages.get(number - 1),
            frozenset(unseen.get(made[number].run_id, ()) if number else ()),
        )
        for number in numbers
        if number in languages
    ]


def _unseen(connection: Connection, chain: Chain, run_ids: Sequence[int]) -> dict[int, set[str]]:
    """Return, for each run, the meanings that it named without having been taught them."""
    named = ANSWERED_TRIALS.where(
        responses.c.run_id.in_(run_ids), trials.c.phase == chain.settings.source
    )
    unseen = defaultdict(set)
    for row in connection.execute(named):
        if (columns := row.detail["properties"]).get("seen") == "no":
            unseen[row.run_id].add(columns[MEANING])
    return unseen


def pictures_of(connection: Connection, chain: Chain) -> dict[str, list[str]]:
    """Return the stored files that picture each meaning: several for a scene."""
    variant = connection.execute(select(variants).filter_by(id=chain.pool.variant_id)).one()
    files: Mapping[str, Sequence[str]] = {
        name: stored for of_phase in variant.media.values() for name, stored in of_phase.items()
    }
    found: dict[str, list[str]] = {}
    for item in (each for pool in Materials(**variant.materials).pools.values() for each in pool):
        if MEANING in item and not found.get(item[MEANING]):
            columns = (name for name in ("picture", *item) if name not in foil_columns(item))
            shown = next(filter(is_picture, (item.get(name, "") for name in columns)), "")
            names = (each for each in pictures_in(shown) if each in files and not is_video(each))
            found[item[MEANING]] = [files[name][0] for name in names]
    return found
