"""What a chain's generation is taught, and the language that it passes on."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import cycle, islice
from random import Random
from typing import NamedTuple

from bidaku.options import SettingError
from bidaku.stimuli.items import Item, is_file_name
from bidaku.study.cells import Cell
from bidaku.study.materials import Materials, seeded
from bidaku.study.settings.design import Design
from bidaku.study.settings.links import LABEL, MEANING, Chains
from bidaku.study.study import Study
from bidaku.tasks.base import Phase
from bidaku.tasks.trial import ScoredResponse, Trial

Language = Sequence[Sequence[str]]
"""A meaning and its label, for each row of the chains' table."""


class Generation(NamedTuple):
    chain: int = 1
    number: int = 1
    language: Language | None = None
    """What the generation before it produced. The first learns the variant's own."""
    authors: Mapping[str, int] = {}
    """For each meaning whose label is a stored run's answer, that run's id."""


FIRST_GENERATION = Generation()


def chain_number(study: Study, cell: int, variant: int) -> int:
    return sum(each.design.variants for each in study.cells[:cell]) + variant


def first_language(design: Design, materials: Materials) -> Language:
    assert design.chains
    labels = (row[LABEL] for row in materials.decks[design.chains.table])
    return list(zip(materials.meanings, labels, strict=True))


def inherited(cell: Cell, materials: Materials, generation: Generation, rng: Random) -> Materials:
    """Deal the materials, with the generation's labels, and only its sample for training."""
    if (chains := cell.design.chains) is None:
        return materials.dealt(rng, {})
    language = generation.language or first_language(cell.design, materials)
    own = materials.dealt(rng, {chains.table: [{LABEL: label} for _, label in language]})
    unseen = set(materials.meanings) - _sample(cell, chains, language, generation)
    teaching = {phase.name for phase in cell.design.phases if _teaches(phase, chains)}
    pools = {
        name: [x for x in pool if _meaning_of(x) not in unseen]
        if name.split()[0] in teaching
        else pool
        for name, pool in own.pools.items()
    }
    if empty := next((name.split()[0] for name, pool in pools.items() if not pool), None):
        problem = f"this can leave `{empty}` with no items. Raise it, or give that phase more."
        raise SettingError(("chains", "sample"), problem)
    return replace(own, pools=pools)


def _meaning_of(row: Item) -> str | None:
    """A row that can be a foil has its columns as `foil_…`, and the one on offer as `foil`."""
    return row.get(MEANING) or row.get(f"foil_{MEANING}") or row.get("foil")


def _teaches(phase: Phase, chains: Chains) -> bool:
    return phase.name != chains.source and (phase.is_training or getattr(phase, "feedback", False))


def _sample(cell: Cell, chains: Chains, language: Language, generation: Generation) -> set[str]:
    """Both of a pair get the same sample, as does anybody who takes the place again."""
    labels: dict[str, set[str]] = defaultdict(set)
    for meaning, label in language:
        labels[meaning].add(label)
    rng = seeded(cell.design.seed, "bottleneck", generation.chain, generation.number)
    sample = rng.sample(list(labels), chains.sample or len(labels))
    if chains.homonyms == "keep":
        return set(sample)
    kept, taken = set[str](), set[str]()
    for meaning in sample:
        if taken.isdisjoint(labels[meaning]):
            kept.add(meaning)
            taken |= labels[meaning]
    return kept


def seen_meanings(design: Design, items: Mapping[str, list[Item]]) -> set[str]:
    """Return the meanings that one participant's items teach."""
    if not design.chains:
        return set()
    taught = (items.get(x.name, ()) for x in design.phases if _teaches(x, design.chains))
    return {item[MEANING] for own in taught for item in own if MEANING in item}


def produced(
    chains: Chains, learnt: Language, answered: Iterable[tuple[Trial, ScoredResponse]]
) -> Language:
    """Return the language in a run's answers: for a meaning with n rows, its last n answers.

    A meaning that was not asked about, or not answered in time, keeps its labels.
    """
    said: dict[str, list[str]] = defaultdict(list)
    for trial, scored in answered:
        is_label = scored.response and not is_file_name(scored.response)
        is_whole = not scored.scores.get("timed_out") and "not scored" not in scored.scores
        if trial.phase == chains.source and is_label and is_whole:
            said[trial.properties.get(MEANING, "")].append(scored.response)
    rows: dict[str, list[str]] = defaultdict(list)
    for meaning, label in learnt:
        rows[meaning].append(label)
    labels = {
        meaning: islice(cycle(said[meaning][-len(own) :] or own), len(own))
        for meaning, own in rows.items()
    }
    return [(meaning, next(labels[meaning])) for meaning, _ in learnt]
