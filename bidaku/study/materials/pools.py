"""Each phase's pools: all the items, and the foils, that a variant's participants can get."""

from collections.abc import Iterable, Sequence
from functools import partial
from random import Random

from bidaku.errors import UserError
from bidaku.language.phones import without_voice
from bidaku.options import Path, SettingError
from bidaku.stimuli.context import blaming
from bidaku.stimuli.grammar.proportions import is_from_grammar
from bidaku.stimuli.grammar.violations import Violations, numbered, slot_grammar
from bidaku.stimuli.item_tables.voices import (
    in_voice_of,
    voiced_words,
    with_foils_alike,
    with_voices,
)
from bidaku.stimuli.items import Item, filtered, passes
from bidaku.stimuli.sets import ItemSet
from bidaku.stimuli.sets.pools import pool_of
from bidaku.stimuli.sets.sequences import slots_of
from bidaku.stimuli.sets.syllable_foils import syllable_foils
from bidaku.stimuli.sets.targets import between_targets, with_onsets
from bidaku.study.materials import (
    part_path,
    pool_name,
    seeded,
)
from bidaku.study.materials.tables import VariantTables, source_of, table_names
from bidaku.study.settings.mixed_phases import leader_of
from bidaku.tasks.item_phase import ItemPhase


class PoolMaker:
    """Takes the phases in order, since a foil depends on what has been heard before it."""

    def __init__(self, tables: VariantTables) -> None:
        self._tables, self._design = tables, tables.design
        self.pools: dict[str, list[Item]] = {}
        self.stream_words: dict[str, list[Item]] = {}
        """These two are as in `Materials`, for the phases that have been added so far."""
        self._sequences: list[str] = []
        """The sentences and streams that anybody may have heard."""
        self._sure_sequences: list[list[str]] = []
        """For each item set, those that every participant has heard."""

    def add(self, phase: ItemPhase, index: int) -> list[Item]:
        """Make the pools of a phase, and return the items of all its sets."""
        pools = [self._pool(phase, index, part) for part in range(len(phase.items.parts))]
        for part, pool in zip(phase.items.parts, pools, strict=True):
            forms = [item["form"] for item in pool if " " in item.get("form", "")]
            self._sequences += forms
            if part.stream and part.stream.replace:
                forms = [run for item in pool for run in between_targets(item)]
            self._sure_sequences.append([] if part.count or part.heard else forms)
        return [item for pool in pools for item in pool]

    def _pool(self, phase: ItemPhase, index: int, part: int) -> list[Item]:
        design, items, name = self._design, phase.items.parts[part], pool_name(phase, part)
        path = part_path(phase, index, part)
        items.require_unambiguous(path)
        if phase.follows:
            return self._leaders_pool(phase, leader_of(design.phases, index), path)
        table = self._voiced(source_of(design, items), phase, path)
        # A phase named `words` must not repeat the lexicon's random numbers.
        rng = seeded(design.seed, name + " phase" * (name == "words"), self._tables.variant)
        sets = [x for each in design.phases if each.item_set for x in each.item_set.parts]
        traced = sorted({c for each in sets for c in (*each.heard, *each.unheard)} - {"form"})
        length = design.language.sentence_length if design.language else 4
        make_foils = partial(self._generated_foils, items, table, rng, path)
        pool = pool_of(items, table, make_foils, length, traced, rng, path)
        if items.foils and items.foils.kind == "violations":
            with blaming((*path, "foils")):
                pool = self._with_violations(items, pool, rng)
        if items.foils and items.foils.kind == "items":
            rows = self._foil_rows(phase, items, table, (*path, "foils"))
            rivals = items.foils.candidates(rows, pool, (*path, "foils"))
            self.pools[pool_name(phase, part, foils=True)] = rivals
        elif items.foils and not phase.takes_foils:
            pool = [each for item in pool for each in items.foils.set_apart(item)]
        if items.stream:
            self.stream_words[name] = [row for row in table if passes(row, items.where)]
        if phase.response_kind == "presses":
            folder = self._tables.context.folder
            pool = with_onsets(pool, table, phase.delivery(design.voice), folder, path)
        pool = self.pools[name] = items.labelled(pool, path)
        items.require_its_columns(pool, path)
        return pool

    def _leaders_pool(self, phase: ItemPhase, leader: ItemPhase, path: Path) -> list[Item]:
        parts = range(len(leader.items.parts))
        rows = [item for part in parts for item in self.pools[pool_name(leader, part)]]
        pool = self.pools[phase.name] = filtered(rows, phase.items.where, (*path, "where"))
        if foils := phase.items.foils:
            at = (*path, "foils")
            rows = self._foil_rows(phase, phase.items, rows, at)
            self.pools[pool_name(phase, foils=True)] = foils.candidates(rows, pool, at)
        return pool

    def _foil_rows(
        self, phase: ItemPhase, items: ItemSet, own: list[Item], path: Path
    ) -> list[Item]:
        """Return the table whose rows are set against the items: another, or their `own`."""
        assert items.foils
        if not phase.takes_foils:
            raise SettingError(path, "only a `choice` has these. Use `plus` instead.")
        if items.foils.source:
            return self._voiced(items.foils.source, phase, (*path, "from"))
        if items.foils.where and (items.stream or (items.sentences and not is_from_grammar(own))):
            problem = "this would set single words against sequences. Name a table with `from`."
            raise SettingError((*path, "where"), problem)
        return own

    def _generated_foils(
        self, items: ItemSet, table: Sequence[Item], rng: Random, path: Path, words: list[str]
    ) -> dict[str, list[str]]:
        assert items.foils
        unlike = self._tables.unlike(source_of(self._design, items))
        is_real = self._tables.context.real_word_test(unlike, path)
        make = partial(syllable_foils, items.foils, is_real=is_real, rng=rng, path=(*path, "foils"))
        lexicon = [word for item in table for word in (item["form"], *item["form"].split())]
        if items.foils.kind == "part-words":
            return make(words, lexicon, self._heard_with(words))
        # A non-word is new in any voice, and is said in its word's.
        plain, taken, heard = ([*map(without_voice, x)] for x in (words, lexicon, self._sequences))
        made = make(list(dict.fromkeys(plain)), taken, heard)
        return {x: [in_voice_of(x, foil) for foil in made[without_voice(x)]] for x in words}

    def _heard_with(self, words: Iterable[str]) -> list[str]:
        """Return what everyone has heard of these words' language; or, if they are new, of any."""
        wanted = set(words)
        own = [each for each in self._sure_sequences if wanted.intersection(" ".join(each).split())]
        return [sequence for each in own or self._sure_sequences for sequence in each]

    def _with_violations(self, items: ItemSet, pool: list[Item], rng: Random) -> list[Item]:
        assert items.foils
        tables, source = self._tables, source_of(self._design, items)
        table, path = tables.definitions.get(source, (None, ()))
        while table and table.source and table.source in tables.definitions:
            table, path = tables.definitions[table.source]
        rows = voiced_words(tables.table(source, ()), path)
        if table and table.grammar:
            grammar = table.read_grammar(table_names(self._design), tables.table, path)
            spaces = table.spaces
        elif items.sentences and (slots := slots_of([x for x in rows if passes(x, items.where)])):
            grammar, spaces = slot_grammar(slots), True
            pool = [numbered(sentence, grammar) for sentence in pool]
        else:
            raise UserError(
                "only a grammar says what a violation is. Take the items from a table with a "
                "`grammar`, or make `sentences` of words that have slots."
            )
        violations = Violations(grammar, items.foils.edits, items.foils.at, rng, spaces=spaces)
        columns = items.foils.columns
        return [with_foils_alike(each, columns) for each in violations.attach(pool, columns)]

    def _voiced(self, name: str, phase: ItemPhase, path: Path) -> list[Item]:
        """Return a table, with its items' own voices on whichever columns any phase plays."""
        phases = [each for each in self._design.phases if isinstance(each, ItemPhase)]
        key = getattr(phase, "key", None) if phase.takes_foils else None
        return with_voices(
            self._tables.table(name, path),
            lambda row: [column for each in phases for column in each.played(row)],
            None if phase.fixed_options() else key,
            path,
        )
