"""What one variant of one cell fixes for its participants: words, sentences, foils, pictures."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from random import Random

from bidaku.errors import UserError
from bidaku.language.features import Features, built_in_features
from bidaku.language.phones import without_voice
from bidaku.language.spelling import Spelling
from bidaku.options import Path, SettingError, suggest
from bidaku.stimuli.context import StimulusContext, blaming
from bidaku.stimuli.dealing import Decks, deck_of, filled, other_deals, shuffled
from bidaku.stimuli.file_columns import require_clear_form, require_spoken
from bidaku.stimuli.grammar.proportions import is_from_grammar
from bidaku.stimuli.grammar.violations import Violations, numbered, slot_grammar
from bidaku.stimuli.invented_script import pictures_of
from bidaku.stimuli.item_tables import ItemTable
from bidaku.stimuli.item_voices import in_voice_of, voiced_words, with_foils_alike, with_voices
from bidaku.stimuli.items import LIST_SUFFIXES, Item, filtered, passes, require_columns
from bidaku.stimuli.lexicon import Language, draw_words
from bidaku.stimuli.media.audio import Delivery, check_playable
from bidaku.stimuli.media.pictures import render_visual
from bidaku.stimuli.sequences import slots_of
from bidaku.stimuli.sets import ItemSet
from bidaku.stimuli.targets import between_targets, with_onsets
from bidaku.study.design import Design
from bidaku.study.links import LABEL, MEANING
from bidaku.study.mixed_phases import leader_of
from bidaku.study.plans.spelt_forms import variant_spelling
from bidaku.study.study import Cell, located
from bidaku.tasks.base import Phase
from bidaku.tasks.item_phase import ItemPhase
from bidaku.tasks.presentation.markdown import pictures_named

WORDS_ALONE = "(words)"
"""Stands in for a phase's name, for the words that only experimenters hear one by one."""
DEBRIEF = "(debrief)"
"""Stands in for a phase's name, for the pictures of the debrief."""


@dataclass(frozen=True)
class Materials:
    words: list[Item]
    """The generated lexicon."""
    pools: dict[str, list[Item]]
    """By `pool_name`: all the items, and the rows that can be foils, that anyone might be given."""
    spelling: dict[str, str] = field(default_factory=dict)
    stream_words: dict[str, list[Item]] = field(default_factory=dict)
    """By `pool_name`: the rows that a pool's streams were joined from, to check their order by."""
    decks: dict[str, list[Item]] = field(default_factory=dict)
    """By table: the values that are dealt to its rows for each participant."""

    page_pictures: dict[str, list[str]] = field(default_factory=dict)
    """By phase, and for the `DEBRIEF`: the pictures in its Markdown."""
    meanings: list[str] = field(default_factory=list)
    """With chains: the meaning of each row of their table, whose deck has the first labels."""
    spoken_labels: list[str] = field(default_factory=list)
    """Those labels, if any phase plays them."""

    def dealt(self, rng: Random, inherited: Decks) -> "Materials":
        """Return one participant's, with nothing left to deal. `inherited` is not shuffled."""
        if not self.decks:
            return self
        decks = {**shuffled(self.decks, rng), **inherited}
        pools, words = (
            {name: [filled(item, decks) for item in items] for name, items in each.items()}
            for each in (self.pools, self.stream_words)
        )
        return replace(self, pools=pools, stream_words=words, decks={})

    def possible_in(self, phase: Phase) -> list[Item]:
        """Return its items, and enough of other participants' to have every dealt value."""
        items = self.of_phase(phase)
        sounds = set(phase.possible_sounds(items)) if self.decks else ()
        return [*items, *other_deals(items, self.decks, sounds)]

    def of_phase(self, phase: Phase) -> list[Item]:
        return [
            i for name, pool in self.pools.items() if name.split()[0] == phase.name for i in pool
        ]


def pool_name(phase: Phase, part: int = 0, *, foils: bool = False) -> str:
    return phase.name + f" plus{part}" * bool(part) + " foils" * foils


def seeded(*labels: object) -> Random:
    """Return a random stream of its own for each purpose, so that one draw never shifts another."""
    return Random(repr(labels))


def source_of(design: Design, items: ItemSet) -> str:
    """Return the name of the table that a set draws on."""
    if items.source:
        return items.source
    if design.items and design.items.grammar:
        return "items"
    return "language" if design.language and (items.is_generated or not design.items) else "items"


def table_names(design: Design) -> list[str]:
    return [*["items"] * bool(design.items), *design.tables, *["language"] * bool(design.language)]


def part_path(phase: ItemPhase, index: int, part: int) -> Path:
    return ("phases", index, "items", *list(phase.items.parts_by_path)[part])


def draw_materials(cell: Cell, variant: int, *, trying_media: bool = True) -> Materials:
    """Draw a variant's materials. They are the same in cells whose tables are alike.

    Without `trying_media`, a sound or picture that cannot be made is found only when it is needed.
    """
    with located(cell.lines):
        materials = (maker := _Maker(cell, variant)).materials()
        if trying_media:
            maker.require_presentable(materials)
        return materials


def draw_table(cell: Cell, variant: int, name: str) -> list[Item]:
    """Draw just one of a variant's tables, or its `language`."""
    return _Maker(cell, variant).table(name, ())


def possible_sounds(cell: Cell, materials: Materials) -> Iterator[tuple[str, Delivery, str]]:
    """Yield the phase, delivery and sound of all that can be played, and of each word."""
    voice = cell.design.voice
    yield from ((WORDS_ALONE, Delivery(voice), word["form"]) for word in materials.words)
    for phase in cell.design.phases:
        delivery = phase.delivery(voice)
        for sound in dict.fromkeys(phase.possible_sounds(materials.possible_in(phase))):
            yield phase.name, delivery, sound


def possible_pictures(cell: Cell, materials: Materials) -> Iterator[tuple[str, str]]:
    for phase in cell.design.phases:
        own = phase.possible_pictures(materials.possible_in(phase))
        signs = pictures_of(materials.spelling) if phase.item_set else []
        for picture in dict.fromkeys([*own, *signs]):
            yield phase.name, picture
    for name, pictures in materials.page_pictures.items():
        yield from ((name, picture) for picture in pictures)


def stimulus_context_of(cell: Cell) -> StimulusContext:
    design, features = cell.design, built_in_features()
    letters: Mapping[str, str] | str = design.spelling
    if design.features:
        with blaming(("features",)):
            features = Features.from_table(cell.folder.table(design.features), design.features)
    with blaming(("spelling",)):
        if isinstance(letters, str):
            letters = Spelling.from_table(cell.folder.table(letters), letters).letters
        return StimulusContext(cell.folder, features, Spelling(letters))


class _Maker:
    def __init__(self, cell: Cell, variant: int) -> None:
        self.cell, self.design, self.variant = cell, cell.design, variant
        self.context = stimulus_context_of(cell)
        self.tables: dict[str, list[Item] | None] = {}
        self.pools: dict[str, list[Item]] = {}
        self.stream_words: dict[str, list[Item]] = {}
        self.decks: dict[str, list[Item]] = {}
        self.meanings: list[str] = []
        self.sequences: list[str] = []
        self.sure_sequences: list[list[str]] = []
        """For each item set, those that every participant hears."""

    def materials(self) -> Materials:
        words = self.table("language", ()) if self.design.language else []
        for index, phase in enumerate(self.design.phases):
            if isinstance(phase, ItemPhase):
                pools = [self._pool(phase, index, part) for part in range(len(phase.items.parts))]
                items = [item for pool in pools for item in pool]
                phase.require_usable(items, ("phases", index))
                self._require_whole_sounds(phase, items, ("phases", index))
                played = "phases", index, "steps" if phase.steps else "play"
                if not phase.delivery(self.design.voice).voice.recordings:
                    require_spoken(items, phase.play_columns or (), self.cell.folder, played)
                if phase.play_columns is None:
                    require_clear_form(items, ("phases", index))
                for part, pool in zip(phase.items.parts, pools, strict=True):
                    forms = [item["form"] for item in pool if " " in item.get("form", "")]
                    self.sequences += forms
                    if part.stream and part.stream.replace:
                        forms = [run for item in pool for run in between_targets(item)]
                    self.sure_sequences.append([] if part.count or part.heard else forms)
        if items := [item for pool in self.pools.values() for item in pool]:
            require_columns(items, self.design.ipa_columns, ("ipa_columns",))
        materials = Materials(words, self.pools, {}, self.stream_words, self.decks)
        possible = {}
        for index, phase in enumerate(self.design.phases):
            with blaming(("phases", index)):
                possible[phase.name] = materials.possible_in(phase)
        rng = seeded(self.design.seed, "script", self.variant)
        spelling = variant_spelling(self.design, self.context.spelling, possible, rng)
        texts = {x.name: x.markdown for x in self.design.phases} | {DEBRIEF: self.design.debrief}
        pages = {name: found for name, text in texts.items() if (found := pictures_named(text))}
        materials = replace(materials, spelling=spelling, page_pictures=pages)
        return self._with_first_language(materials)

    def table(self, name: str, asked_at: Path) -> list[Item]:
        if name not in self.tables:
            self.tables[name] = None
            self.tables[name] = self._make_table(name, asked_at)
        if (table := self.tables[name]) is None:
            raise SettingError(asked_at, f"the table `{name}` is made from itself.")
        return table

    @cached_property
    def definitions(self) -> Mapping[str, tuple[ItemTable, Path]]:
        named = {name: (table, ("tables", name)) for name, table in self.design.tables.items()}
        return {"items": (self.design.items, ("items",))} | named if self.design.items else named

    def _make_table(self, name: str, asked_at: Path) -> list[Item]:
        if name == "language" and (language := self.design.language):
            rng = seeded(self.design.seed, "words", self._own_variant(language.words.variants))
            return draw_words(language, self.context, rng)
        if name in self.definitions:
            table, path = self.definitions[name]
        elif name.lower().endswith(LIST_SUFFIXES):
            table, path = ItemTable(file=name), asked_at
        elif name == "items":
            raise SettingError(
                asked_at, "this has no items. Add `items` or `language` to the study."
            )
        else:
            hint = suggest(name, table_names(self.design))
            raise SettingError(asked_at, f"there is no table `{name}`. {hint}")
        rng = seeded(self.design.seed, "table", name, self._own_variant(table.variants))
        inherited = [LABEL] if self.design.chains and name == self.design.chains.table else []
        names = table_names(self.design)
        items = table.expand(name, names, self.context, self.table, rng, path, inherited)
        self.decks |= {name: deck_of(items, name)} if table.deal or inherited else {}
        if inherited:
            require_columns(items, [MEANING], path)
            self.meanings = [item[MEANING] for item in items]
        return items

    def _with_first_language(self, materials: Materials) -> Materials:
        if (chains := self.design.chains) is None:
            return materials
        if not self.meanings:
            raise SettingError(("chains", "table"), "no phase takes its items from this table.")
        for name, most in (
            ("sample", len(set(self.meanings))),
            ("fewest_labels", len(self.meanings)),
        ):
            if (getattr(chains, name) or 0) > most:
                raise SettingError(("chains", name), f"the table has only {most}. Lower this.")
        marked = materials.dealt(Random(0), {chains.table: [{LABEL: "\0"}] * len(self.meanings)})
        sounds = (x.possible_sounds(marked.of_phase(x)) for x in self.design.phases)
        is_spoken = any("\0" in sound for own in sounds for sound in own)
        labels = [row[LABEL] for row in self.decks[chains.table]] if is_spoken else []
        return replace(materials, meanings=self.meanings, spoken_labels=labels)

    def _own_variant(self, variants: int | None) -> int:
        """Return a table's variant. One with fewer than the study goes through them in turn."""
        return (self.variant - 1) % variants + 1 if variants else self.variant

    def _pool(self, phase: ItemPhase, index: int, part: int) -> list[Item]:
        items, name = phase.items.parts[part], pool_name(phase, part)
        path = part_path(phase, index, part)
        if phase.follows:
            return self._leaders_pool(phase, leader_of(self.design.phases, index), path)
        table = self._voiced(source := source_of(self.design, items), phase, path)
        # A phase named `words` must not repeat the lexicon's random numbers.
        rng = seeded(self.design.seed, name + " phase" * (name == "words"), self.variant)

        def make_foils(words: list[str]) -> dict[str, list[str]]:
            assert items.foils
            is_real = self.context.real_word_test(self._unlike(source), path)
            lexicon = [word for item in table for word in (item["form"], *item["form"].split())]
            heard = self._heard_with(words) if items.foils.kind == "part-words" else self.sequences
            rest = is_real, rng, (*path, "foils")
            if items.foils.kind == "part-words":
                return items.foils.make(words, lexicon, heard, *rest)
            # A non-word is new in any voice, and is said in its word's.
            plain, taken, heard = (list(map(without_voice, x)) for x in (words, lexicon, heard))
            made = items.foils.make(list(dict.fromkeys(plain)), taken, heard, *rest)
            return {x: [in_voice_of(x, foil) for foil in made[without_voice(x)]] for x in words}

        sets = [
            part for each in self.design.phases if each.item_set for part in each.item_set.parts
        ]
        traced = sorted({c for each in sets for c in (*each.heard, *each.unheard)} - {"form"})
        length = self.design.language.sentence_length if self.design.language else 4
        pool = items.pool(table, make_foils, length, traced, rng, path)
        if items.foils and items.foils.kind == "violations":
            with blaming((*path, "foils")):
                pool = self._with_violations(items, source, pool, rng)
        if items.foils and items.foils.kind == "items":
            if not phase.takes_foils:
                raise SettingError(
                    (*path, "foils"), "only a `choice` has these. Use `plus` instead."
                )
            rows = table
            if items.foils.source:
                rows = self._voiced(items.foils.source, phase, (*path, "foils", "from"))
            elif items.foils.where and (
                items.stream or (items.sentences and not is_from_grammar(table))
            ):
                problem = "this would set single words against sequences. Name a table with `from`."
                raise SettingError((*path, "foils", "where"), problem)
            rivals = items.foils.candidates(rows, pool, (*path, "foils"))
            self.pools[pool_name(phase, part, foils=True)] = rivals
        elif items.foils and not phase.takes_foils:
            pool = [each for item in pool for each in items.foils.set_apart(item)]
        if items.stream:
            self.stream_words[name] = [row for row in table if passes(row, items.where)]
        if phase.response_kind == "presses":
            delivery = phase.delivery(self.design.voice)
            pool = with_onsets(pool, table, delivery, self.cell.folder, path)
        pool = items.labelled(pool, path)
        items.require_its_columns(pool, path)
        self.pools[name] = pool
        return pool

    def _leaders_pool(self, phase: ItemPhase, leader: ItemPhase, path: Path) -> list[Item]:
        parts = range(len(leader.items.parts))
        rows = [item for part in parts for item in self.pools[pool_name(leader, part)]]
        pool = self.pools[phase.name] = filtered(rows, phase.items.where, (*path, "where"))
        if foils := phase.items.foils:
            at = (*path, "foils")
            rows = self._voiced(foils.source, phase, (*at, "from")) if foils.source else rows
            self.pools[pool_name(phase, foils=True)] = foils.candidates(rows, pool, at)
        return pool

    def _with_violations(
        self, items: ItemSet, source: str, pool: list[Item], rng: Random
    ) -> list[Item]:
        assert items.foils
        table, path = self.definitions.get(source, (None, ()))
        while table and table.source and table.source in self.definitions:
            table, path = self.definitions[table.source]
        rows = voiced_words(self.table(source, ()), path)
        words = [row for row in rows if passes(row, items.where)]
        if table and table.grammar:
            grammar, spaces = (
                table.read_grammar(table_names(self.design), self.table, path),
                table.spaces,
            )
        elif items.sentences and (slots := slots_of(words)):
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

    def _require_whole_sounds(self, phase: ItemPhase, items: Sequence[Item], path: Path) -> None:
        """All audio is made at launch: each deal of a sentence, but not of a stream."""
        values = {value for deck in self.decks.values() for row in deck for value in row.values()}
        marked = [filled(item, self.decks, prefix="\0") for item in items] if values else []
        made = {f"\0{value}" for value in values}
        if not any(part.stream for part in phase.items.parts):
            made.update(value for item in marked for value in item.values())
        if any("\0" in x and x not in made for x in phase.possible_sounds(marked)):
            raise SettingError(
                path,
                "this plays sounds that are put together from dealt columns, and would have to be "
                "made for each participant. Deal the words' other columns, such as `picture`, or "
                "use `variants`.",
            )

    def _voiced(self, name: str, phase: ItemPhase, path: Path) -> list[Item]:
        """Return a table, with its items' own voices on whichever columns any phase plays."""
        phases = [each for each in self.design.phases if isinstance(each, ItemPhase)]
        key = getattr(phase, "key", None) if phase.takes_foils else None
        return with_voices(
            self.table(name, path),
            lambda row: [column for each in phases for column in each.played(row)],
            None if phase.fixed_options() else key,
            path,
        )

    def _heard_with(self, words: Iterable[str]) -> list[str]:
        """Return what everyone has heard of these words' language; or, if they are new, of any."""
        wanted = set(words)
        own = [each for each in self.sure_sequences if wanted.intersection(" ".join(each).split())]
        return [sequence for each in own or self.sure_sequences for sequence in each]

    def _unlike(self, source: str) -> str:
        """Return the language whose words are no foils: the table's own, or that of what it is made
        of."""
        table, _ = self.definitions.get(source, (None, ()))
        if table and "unlike" in table.model_fields_set:
            return table.unlike
        if table and table.source:
            return self._unlike(table.source)
        return self.design.language.words.unlike if self.design.language else "en"

    def _require_speakable(self, language: Language) -> None:
        if language.is_typed or self.design.voice.recordings:
            return
        delivery = Delivery(self.design.voice)
        for index, vowel in enumerate(language.vowels):
            self._require_playable(vowel, delivery, ("language", "vowels", index))
        for index, consonant in enumerate(language.consonants):
            # A variant may put any vowel on either side of any consonant.
            syllables = [consonant + vowel for vowel in language.vowels]
            text = ".".join([*syllables, syllables[0]])
            self._require_playable(text, delivery, ("language", "consonants", index))

    def require_presentable(self, materials: Materials) -> None:
        if self.design.language:
            self._require_speakable(self.design.language)
        places = {phase.name: self._origin(phase, i) for i, phase in enumerate(self.design.phases)}
        if self.design.voice.recordings:
            places[WORDS_ALONE] = ("voice", "recordings")
        # Any run of the language's own syllables has been found speakable already.
        proven = {phase.name for phase in self.design.phases if self._only_joins_words(phase)}
        for name, delivery, sound in possible_sounds(self.cell, materials):
            if name not in proven:
                self._require_playable(sound, delivery, places.get(name, ("language",)))
        places[DEBRIEF] = ("debrief",)
        signs = set(materials.spelling.values())
        spelt_at = ("script" if self.design.script else "spelling",)
        for name, picture in possible_pictures(self.cell, materials):
            if "." in picture and picture not in self.cell.folder.checked:
                with blaming(spelt_at if picture in signs else places[name]):
                    render_visual(picture, self.cell.folder)
                self.cell.folder.checked.add(picture)

    def _only_joins_words(self, phase: Phase) -> bool:
        if not isinstance(phase, ItemPhase) or phase.play_columns is not None or phase.voice:
            return False
        if self.design.voice.recordings or (self.design.language and self.design.language.is_typed):
            return False
        return all(
            (each.sentences or each.words)
            and (not each.foils or each.foils.is_from_syllables)
            and source_of(self.design, each) == "language"
            for each in phase.items.parts
        )

    def _origin(self, phase: Phase, index: int) -> Path:
        if isinstance(phase, ItemPhase) and phase.voice:
            return ("phases", index, "voice")
        if self.design.voice.recordings:
            return ("voice", "recordings")
        source = source_of(self.design, phase.item_set) if phase.item_set else ""
        if source in self.definitions:
            return self.definitions[source][1]
        return ("language",) if source == "language" else ("phases", index)

    def _require_playable(self, sound: str, delivery: Delivery, path: Path) -> None:
        if (sound, delivery) not in self.cell.folder.checked:
            with blaming(path):
                check_playable(sound, delivery, self.cell.folder)
            self.cell.folder.checked.add((sound, delivery))
