"""A grammar's sentences as items, with a column for each choice that was made."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, pairwise
from random import Random
from typing import NamedTuple

from bidaku.options import Path, SettingError
from bidaku.stimuli.dealing import is_twin, twin_of
from bidaku.stimuli.grammar.proportions import CHOICES, RuleChoice, as_text
from bidaku.stimuli.grammar.rules import COPY, NO_WORDS, Alternative, Grammar, bare, summed
from bidaku.stimuli.grammar.words import MEDIA, Word, joined, media_of
from bidaku.stimuli.items import Item, foil_columns, require_columns
from bidaku.stimuli.lexicon import LONGEST_SENTENCE
from bidaku.tables import column_name

MOST_SENTENCES = 10_000
WORDS = "word numbers"
"""A sentence's words, by their places in the vocabulary. Its space keeps it out of the export."""
CHANCE_REPEAT = "repeat by chance"
"""Marks a sentence in which two draws from tables put the same word twice running."""
_FEW = 1000
_SPARE = 3
_STEPS_PER_SENTENCE = 30
_MOST_CELLS = 2_000_000
_MOST_COLUMNS = 500
_DEEPEST = 250
_LONGEST_DERIVATION = 5000
_OWN_COLUMNS = {*MEDIA, "length", "path", "slot"}
Chooser = Callable[[Sequence[float]], int]
"""Takes the running totals of some alternatives' weights, and returns the place of one."""


class Bounds(NamedTuple):
    length: Sequence[int]
    """The fewest and the most words, or nothing."""
    different: Sequence[str]
    spaces: bool


def sentences_of(
    grammar: Grammar, bounds: Bounds, wanted: int | None, rng: Random, path: Path
) -> list[Item]:
    """Return every sentence or, if only some are `wanted` of very many, a sample to draw from."""
    if not bounds.length and (loops := grammar.recursive):
        problem = "this rule can repeat, so there is no longest sentence. Give the table a `length`"
        raise SettingError((*path, "grammar", loops[0]), f"{problem}, such as `[3, 8]`.")
    maker = _Maker(grammar, bounds, path)
    limit = min(max(_FEW, _SPARE * wanted), MOST_SENTENCES) if wanted else MOST_SENTENCES
    if (items := maker.every(limit)) is None:
        if not wanted or wanted > MOST_SENTENCES:
            problem = f"this makes over {MOST_SENTENCES:,} sentences, or very intricate ones"
            raise SettingError((*path, "grammar"), f"{problem}. Keep fewer, with a `count`.")
        items = maker.sample(limit, rng)
    columns = dict.fromkeys(column for item in items for column in item if " " not in column)
    if maker.compared or items:
        require_columns([maker.compared], bounds.different, (*path, "different"))
    if not items:
        setting = "different" if maker.compared and bounds.different else "length"
        shortest = grammar.shortest[grammar.start]
        problem = f"the grammar has no such sentence; its shortest has {shortest:,.0f} words"
        raise SettingError((*path, setting), f"{problem}. Loosen this, or change the rules.")
    if len(columns) > _MOST_COLUMNS or len(columns) * len(items) > _MOST_CELLS:
        raise maker.too_large()
    blank = dict.fromkeys(columns, "")
    return [blank | item for item in items]


@dataclass
class _Sentence:
    """One derivation, as far as it has got."""

    choose: Chooser
    words: list[Word] = field(default_factory=list)
    columns: Item = field(default_factory=dict)
    first: list[RuleChoice] = field(default_factory=list)
    """The choices that have weights or lead to some, which are shared out before the `rest`."""
    rest: list[RuleChoice] = field(default_factory=list)
    uses: Counter[str] = field(default_factory=Counter)
    states: list[str] = field(default_factory=list)
    drawn: set[int] = field(default_factory=set)
    """The places of the words that were drawn from tables."""
    steps: int = 0

    def column(self, name: str) -> str:
        self.uses[name] += 1
        return name if self.uses[name] == 1 else f"{name}_{self.uses[name]}"


class _DeadEnd(Exception):
    """No sentence within the bounds begins with these choices."""


class _Maker:
    def __init__(self, grammar: Grammar, bounds: Bounds, path: Path) -> None:
        self.grammar, self.bounds, self.path = grammar, bounds, path
        self.fewest = min(bounds.length, default=1)
        self.most = max(bounds.length, default=LONGEST_SENTENCE)
        self.media = media_of(grammar.vocabulary, (*path, "grammar")) if grammar.vocabulary else []
        self.lengths = grammar.lengths(self.most)
        self.wanted = (2 << self.most) - (1 << self.fewest)
        """The lengths that a sentence may have, as `Grammar.lengths` gives them."""
        self.options = {
            name: [(each, self._lengths_of(each.symbols)) for each in grammar.alternatives(name)]
            for name in grammar.rules
        }
        self.totals = {
            name: list(accumulate(word.weight or 1 for word in words))
            for name, words in grammar.terminals.items()
        }
        self.names = {name: column_of(name) for name in (*grammar.rules, *grammar.tables)}
        self.compared: Item = {}
        """The columns of the sentences that had a length within the bounds."""
        self.steps = 0

    def _lengths_of(self, symbols: Sequence[str]) -> int:
        return summed(*(self.lengths[bare(symbol)] for symbol in symbols))

    def every(self, limit: int) -> list[Item] | None:
        """Return all derivations, turning the choices like an odometer; or None if too many."""
        items: list[Item] = []
        trail: list[list[int]] = []
        depth = 0

        def choose(totals: Sequence[float]) -> int:
            nonlocal depth
            if depth == len(trail):
                trail.append([0, len(totals)])
            depth += 1
            return trail[depth - 1][0]

        while len(items) <= limit and self.steps <= limit * _STEPS_PER_SENTENCE:
            depth = 0
            if item := self._derive(choose):
                items.append(item)
            while trail and trail[-1][0] + 1 == trail[-1][1]:
                trail.pop()
            if not trail:
                return items
            trail[-1][0] += 1
        return None

    def sample(self, count: int, rng: Random) -> list[Item]:
        """Return up to `count` different sentences, each from a walk that follows the weights."""

        def choose(totals: Sequence[float]) -> int:
            return rng.choices(range(len(totals)), cum_weights=totals)[0]

        found: dict[str, Item] = {}
        self.steps = 0
        while len(found) < count and self.steps < (count + _FEW) * _STEPS_PER_SENTENCE:
            if item := self._derive(choose):
                found.setdefault(item[CHOICES], item)
        if not found:
            raise self.too_large()
        return list(found.values())

    def too_large(self) -> SettingError:
        return SettingError(
            (*self.path, "grammar"),
            "its sentences take too many choices to make. Give the table a shorter `length` or a "
            "lower `count`, or simplify the rules.",
        )

    def _derive(self, choose: Chooser) -> Item | None:
        sentence = _Sentence(choose)
        try:
            self._expand(sentence, self.grammar.start, "", NO_WORDS, 0)
        except _DeadEnd:
            return None
        words, columns = sentence.words, sentence.columns
        self.compared |= columns
        values = list(filter(None, map(columns.get, self.bounds.different)))
        if len(set(values)) < len(values):
            return None
        if taken := _OWN_COLUMNS & columns.keys() or foil_columns(columns):
            problem = f"a rule or table would make a column `{min(taken)}`, which is taken."
            raise SettingError((*self.path, "grammar"), f"{problem} Rename it.")
        item = joined(words, self.media, spaces=self.bounds.spaces) | {"length": str(len(words))}
        item |= {"path": "-".join(sentence.states)} if sentence.states else {}
        item |= columns | {CHOICES: as_text(sentence.first + sentence.rest)}
        item[WORDS] = " ".join(str(word.number) for word in words)
        if any(
            {at, at + 1} <= sentence.drawn and one.text == other.text
            for at, (one, other) in enumerate(pairwise(words))
        ):
            item[CHANCE_REPEAT] = "yes"
        return item

    def _expand(self, sentence: _Sentence, symbol: str, role: str, owed: int, depth: int) -> None:
        """Add a symbol's words, leaving room for what follows them, whose lengths are `owed`."""
        self.steps += 1
        sentence.steps += 1
        if depth > _DEEPEST or sentence.steps > _LONGEST_DERIVATION:
            raise self.too_large()
        if symbol in self.grammar.tables:
            self._draw_word(sentence, symbol, sentence.column(role + self.names[symbol]))
        elif symbol in self.grammar.terminals:
            sentence.words += self.grammar.terminals[symbol]
        elif depth and (inner := role_of(self.grammar, symbol)):
            column = sentence.column(role + self.names[symbol])
            if inner in self.grammar.tables:
                self._draw_word(sentence, inner, column)
                return
            start, sentence.columns[column] = len(sentence.words), ""
            self._expand(sentence, inner, f"{column}_", owed, depth + 1)
            text = joined(sentence.words[start:], self.media[:1], spaces=self.bounds.spaces)
            sentence.columns |= {column + x.removeprefix(self.media[0]): text[x] for x in text}
        else:
            symbols = self._choose_alternative(sentence, symbol, role, owed).symbols
            self._expand_all(sentence, symbols, role, owed, depth + 1)

    def _expand_all(
        self, sentence: _Sentence, symbols: Sequence[str], role: str, owed: int, depth: int
    ) -> None:
        made: dict[str, list[Word]] = {}
        for place, symbol in enumerate(symbols, 1):
            after, start = summed(owed, self._lengths_of(symbols[place:])), len(sentence.words)
            if symbol.startswith(COPY):
                sentence.words += made[bare(symbol)]
            else:
                self._expand(sentence, symbol, role, after, depth)
                made[symbol] = sentence.words[start:]
            if not self._fits(sentence, after):
                raise _DeadEnd

    def _fits(self, sentence: _Sentence, rest: int) -> bool:
        return bool(rest << len(sentence.words) & self.wanted)

    def _choose_alternative(
        self, sentence: _Sentence, name: str, role: str, owed: int
    ) -> Alternative:
        self.steps += len(self.options[name]) // 10
        fitting = [x for x, own in self.options[name] if self._fits(sentence, summed(own, owed))]
        if not fitting:
            raise _DeadEnd
        chosen = fitting[sentence.choose(list(accumulate(each.weight or 1 for each in fitting)))]
        if name.isdecimal():
            sentence.states.append(name)
        if len(self.grammar.rules[name]) > 1:
            column = sentence.column(role + self.names[name])
            self._record(sentence, name, RuleChoice(column, str(chosen), chosen.weight))
            if not name.isdecimal():
                sentence.columns[column] = str(chosen)
        return chosen

    def _draw_word(self, sentence: _Sentence, table: str, column: str) -> None:
        word = self.grammar.terminals[table][sentence.choose(self.totals[table])]
        self._record(
            sentence, table, RuleChoice(column, f"{word.text} #{word.number}", word.weight)
        )
        sentence.drawn.add(len(sentence.words))
        sentence.words.append(word)
        own = next(filter(word.row.get, MEDIA))
        named = {own: column, twin_of(own): twin_of(column)}
        self.steps += len(word.row) // 10
        sentence.columns[column] = word.text
        for name, value in word.row.items():
            if " " not in name or is_twin(name):
                sentence.columns[named.get(name) or f"{column}_{name}"] = value
        if own != "form":
            sentence.columns[f"{column}_{own}"] = word.text
            if twin := word.row.get(twin_of(own)):
                sentence.columns[twin_of(f"{column}_{own}")] = twin

    def _record(self, sentence: _Sentence, symbol: str, choice: RuleChoice) -> None:
        (sentence.first if symbol in self.grammar.weighted else sentence.rest).append(choice)


def role_of(grammar: Grammar, name: str) -> str | None:
    """Return the symbol that a rule such as `Agent: nouns` only gives another name to."""
    [first, *others] = grammar.rules[name]
    return None if others or len(first.symbols) != 1 or name.isdecimal() else first.symbols[0]


def column_of(symbol: str) -> str:
    """Return the column that a rule, a table or a list's file gives its name to."""
    return column_name(symbol.strip("-").rpartition("/")[2].partition(".")[0])
