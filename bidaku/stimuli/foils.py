"""The wrong alternatives to an item: made from the language's syllables, or taken from other items.

Non-words and part-words are those of Saffran, Aslin & Newport (1996). Part-words that are matched
to the words in frequency follow Aslin, Saffran & Newport (1998).
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from heapq import nsmallest
from itertools import accumulate, permutations
from random import Random
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from bidaku.asking import Ask
from bidaku.language.segmentation import Segmentation, Units
from bidaku.options import Options, Path, SettingError, problem_at, shorthand
from bidaku.stimuli.dealing import refuse_dealt, twin_of
from bidaku.stimuli.grammar.violations import Edit, as_item
from bidaku.stimuli.items import (
    Column,
    Columns,
    Filter,
    Item,
    filtered,
    foil_columns,
    form_of,
    group_of,
    grouped,
    is_recording,
    own_sound,
    require_columns,
)
from bidaku.stimuli.lexicon import draw_form
from bidaku.stimuli.ordering import evenly

_MOST_CANDIDATES = 200
_MOST_PAIRED = 50
_ROUNDS_OF_CHOOSING = 3
_MATCH_SHARE, _MATCH_COUNT = 0.25, 3


def _known_place(place: str) -> str:
    if not re.fullmatch(r"first|last|inside|[1-9]\d{0,2}", place):
        raise ValueError(f"should be `first`, `last`, `inside` or a number, not “{place:.60}”.")
    return place


Place = Annotated[str, AfterValidator(_known_place)]


class Foils(Options):
    kind: Annotated[
        Literal["non-words", "part-words", "violations", "items"],
        Ask(
            hint="",
            offers={
                "non-words": "Non-words: syllables never heard in that order",
                "part-words": "Part-words: heard across a word boundary",
                "violations": "Violations of the grammar",
                "items": "Other items",
            },
        ),
    ] = "items"
    """`non-words` are syllables of the phase's words, in a run that was never heard whole.
    `part-words` were heard by everyone, across a word boundary, and in those words' own language.
    Both have the word's length, and recur as often as words do. In a sentence, either takes the
    place of one word. `violations` are one edit away from a sentence of a grammar, or of words in
    slots, and are no such sentence. `items` are other rows of the table, used evenly."""
    count: Annotated[int, Ask("Wrong options for each item", first={"kind": "items"}, hint="")] = (
        Field(1, ge=1, le=8)
    )
    """How many for each item."""
    matched: Annotated[
        bool,
        Ask(
            "Part-words are as frequent as the words",
            first=True,
            when={"kind": "part-words"},
            hint="",
        ),
    ] = False
    """Take the part-words that were heard most nearly as often as the word: to within a quarter."""
    edits: Annotated[
        tuple[Edit, ...],
        shorthand(lambda one: [one]),
        Ask(
            "What a violation does to a word",
            when={"kind": "violations"},
            hint="",
            offers={
                "replace": "Replaces it",
                "swap": "Swaps it with the next",
                "insert": "Inserts one",
                "delete": "Deletes it",
            },
        ),
    ] = Field(("replace", "swap"), min_length=1)
    """What violations do to a word, each as often as can be: `replace`, `swap` (with the next),
    `insert` or `delete`. It is exported as `edit`, and its place as `edit_at`."""
    at: Annotated[
        tuple[Place, ...],
        shorthand(lambda one: [one]),
        Ask(
            "Where the violation is",
            when={"kind": "violations"},
            hint="By default, anywhere.",
            offers={"first": "First word", "inside": "Inside", "last": "Last word"},
        ),
    ] = ()
    """Where they do so: `first`, `last`, `inside`, or places from 1. By default anywhere."""
    source: Annotated[
        str | None,
        Ask(
            "Wrong options come from",
            when={"kind": "items"},
            offers="tables",
            words={"": "The same items"},
            hint="",
        ),
    ] = Field(None, alias="from")
    """Another table's name, or a list's file, whose rows are the foils."""
    where: Annotated[Filter, Ask("Only wrong options where", when={"kind": "items"}, hint="")] = (
        Field(default_factory=dict)
    )
    """Which rows of the table can be foils. By default, the phase's own."""
    same: Annotated[
        Columns, Ask("Wrong options match the item in", when={"kind": "items"}, hint="")
    ] = ()
    """Columns in which a row must match the item."""
    of: Annotated[
        Column | None,
        Ask(
            "People choose among",
            first=True,
            when={"kind": "items"},
            words={"": "The items' sounds"},
            hint="",
        ),
    ] = None
    """The column of those rows that is offered, such as `picture`. By default, their sound."""
    heard: Annotated[
        bool | None,
        Ask("Wrong options were met before", when={"kind": ("items", "part-words")}, hint=""),
    ] = None
    """Whether the participant must have met those rows, or must not. By default they follow the
    items' own `heard` and `unheard`. With `no`, part-words span two words that were never heard
    together."""

    @model_validator(mode="after")
    def _fits_its_kind(self) -> Self:
        kinds = {
            "matched": ["part-words"],
            "edits": ["violations"],
            "at": ["violations"],
            "heard": ["items", "part-words"],
            **{name: ["items"] for name in ("source", "where", "same", "of")},
        }
        for name, its in kinds.items():
            if name in self.model_fields_set and self.kind not in its:
                setting = type(self).model_fields[name].alias or name
                raise problem_at((setting,), f"this is only for `kind: {'` or `'.join(its)}`.")
        return self

    @property
    def columns(self) -> list[str]:
        return ["foil", *(f"foil{number}" for number in range(2, self.count + 1))]

    @property
    def is_from_syllables(self) -> bool:
        return self.kind in ("non-words", "part-words")

    def make(
        self,
        words: Sequence[str],
        lexicon: Sequence[str],
        heard: Sequence[str],
        is_real: Callable[[str], bool],
        rng: Random,
        path: Path,
    ) -> dict[str, list[str]]:
        """Generate different foils for each of `words`, which are some of the `lexicon`."""
        taken = set(lexicon)
        syllables = list(dict.fromkeys(s for word in words for s in Segmentation.parse(word).units))
        lengths = {len(Segmentation.parse(word).units) for word in words}
        counts, straddling = _syllable_runs(heard if self.kind == "part-words" else (), lengths)
        if self.heard is False:
            pairs = list(map(" ".join, permutations(words[:_MOST_PAIRED], 2)))
            straddling = {run: None for run in _syllable_runs(pairs, lengths)[1] if not counts[run]}
        speech = "".join(
            f".{each.replace(' ', '.')}.\n" for each in heard if self.kind == "non-words"
        )

        def is_refused(units: Units) -> bool:
            return (form := ".".join(units)) in taken or f".{form}." in speech or is_real(form)

        def one_for(word: Units) -> Units | None:
            if self.kind == "non-words":
                return draw_form(syllables, len(word), is_refused, rng)
            free = [each for each in straddling if len(each) == len(word) and not is_refused(each)]
            rng.shuffle(free)
            distance = (lambda each: abs(counts[each] - counts[word])) if self.matched else len
            return min(free, key=distance, default=None)

        foils: dict[str, list[str]] = {word: [] for word in words}
        for word in [*words] * self.count:
            if (foil := one_for(Segmentation.parse(word).units)) is None:
                cause = (
                    "heard by everyone in earlier phases"
                    if self.kind == "part-words" and self.heard is not False
                    else "possible"
                )
                raise SettingError(path, f"too few {self.kind} as long as “{word}” are {cause}.")
            own, foil_count = counts[Segmentation.parse(word).units], counts[foil]
            if self.matched and abs(own - foil_count) > max(_MATCH_SHARE * own, _MATCH_COUNT):
                raise SettingError(
                    (*path, "matched"),
                    f"“{word}” is heard {own} times, and the nearest part-word {foil_count}. "
                    "Make other words more frequent with `weights`, and test only the rarer ones.",
                )
            foils[word].append(".".join(foil))
            taken.add(foils[word][-1])
        return foils

    def put_in(
        self, sentences: Sequence[Item], foils: dict[str, list[str]], rng: Random
    ) -> list[Item]:
        """Give each sentence foils in which one of its words is replaced, evenly over places."""
        made = [dict(sentence) for sentence in sentences]
        by_length: defaultdict[int, list[Item]] = defaultdict(list)
        for item in made:
            by_length[len(item["form"].split())].append(item)
        for length, items in by_length.items():
            for item, at in zip(items, evenly(range(length), len(items), rng), strict=True):
                words = item["form"].split()
                for column, foil in zip(self.columns, foils[words[at]], strict=True):
                    item[column] = " ".join([*words[:at], foil, *words[at + 1 :]])
        return made

    def words_among(self, pool: Sequence[Item]) -> tuple[Sequence[Item], dict[int, list[Item]]]:
        """Undo `set_apart`: return the words, and each one's foils by its `id`."""
        if self.kind == "items" or foil_columns(pool[0]):
            return pool, {}
        step = 1 + self.count
        starts = range(0, len(pool), step)
        return pool[::step], {id(pool[at]): list(pool[at + 1 : at + step]) for at in starts}

    def set_apart(self, item: Item) -> list[Item]:
        """Return a word and its generated foils as items of their own."""
        if self.kind == "violations":
            return [as_item(item, self.columns, column) for column in (None, *self.columns)]
        word = {column: value for column, value in item.items() if column not in foil_columns(item)}
        blank = {column: value if column == "length" else "" for column, value in word.items()}
        foils = (blank | {"form": item[column], "is_word": "no"} for column in self.columns)
        return [word | {"is_word": "yes"}, *foils]

    def candidates(self, table: Sequence[Item], pool: Sequence[Item], path: Path) -> list[Item]:
        """Return the rows that can be foils, with what is offered as `foil` and columns as
        `foil_…`."""
        refuse_dealt(table, self.where, (*path, "where"))
        rows = filtered(table, self.where, (*path, "where")) if self.where or self.source else pool
        require_columns(rows, [*self.same, *([self.of] if self.of else [])], path)
        candidates = []
        for row in rows:
            if offered := row.get(column := self.of or own_sound(row)):
                others = {f"foil_{name}": value for name, value in row.items() if name != column}
                form = form_of(row, column if is_recording(offered) else "form")
                if twin := row.get(twin_of(column)):
                    others[twin_of("foil")] = twin
                candidates.append({"foil": offered, **others, "foil_form": form})
        return candidates

    def attach(
        self, items: Sequence[Item], candidates: Sequence[Item], rng: Random, path: Path
    ) -> list[Item]:
        """Give each item foils from the candidates, so that each is used about as often."""
        groups = grouped(candidates, [f"foil_{name}" for name in self.same])
        attached = [dict(item) for item in items]
        # In the list's order, its last items would be each other's foils most often.
        turns = rng.sample(attached, len(attached))
        targets, choices = [], []
        for item in turns:
            group = groups.get(group_of(item, self.same), [])
            some = rng.sample(group, min(len(group), _MOST_CANDIDATES))
            own = item.get(self.of or own_sound(item))
            # Another speaker's recording of the same word would be no wrong answer.
            form = None if "form" in self.same else item.get("form") or None
            possible = {x["foil"]: x for x in some if x["foil"] != own and x["foil_form"] != form}
            if len(possible) < self.count:
                raise SettingError(path, f"“{own}” has only {len(possible)} possible foils.")
            targets.append(own or "")
            choices.append(list(possible.values()))
        for item, chosen in zip(turns, _balanced_choice(targets, choices, self.count), strict=True):
            for column, foil in zip(self.columns, chosen, strict=True):
                item |= {column + name.removeprefix("foil"): v for name, v in foil.items()}
        return attached


def _balanced_choice(
    targets: Sequence[str], choices: Sequence[Sequence[Item]], count: int
) -> list[list[Item]]:
    """Choose `count` foils for each item: the least often paired with it, then the least used."""
    uses: Counter[str] = Counter()
    pairings: defaultdict[str, Counter[str]] = defaultdict(Counter)
    chosen: list[list[Item]] = [[] for _ in targets]
    # The last items get what is left. Choosing again lets earlier ones make way for them.
    for _ in range(_ROUNDS_OF_CHOOSING):
        for own, possible, taken in zip(targets, choices, chosen, strict=True):
            paired = pairings[own]
            for counter in (uses, paired):
                counter.subtract(foil["foil"] for foil in taken)
            taken[:] = nsmallest(count, possible, lambda x: (paired[x["foil"]], uses[x["foil"]]))  # noqa: B023
            for counter in (uses, paired):
                counter.update(foil["foil"] for foil in taken)
        if max(uses.values()) == 1:
            break
    return chosen


def row_of(candidate: Item) -> Item:
    return {name.removeprefix("foil_"): value for name, value in candidate.items()}


AnyFoils = Annotated[Foils, shorthand(lambda kind: {"kind": kind})]


def _syllable_runs(
    heard: Sequence[str], lengths: set[int]
) -> tuple[Counter[Units], dict[Units, None]]:
    """Count each run of syllables that was heard, and list those that straddle one boundary."""
    counts: Counter[Units] = Counter()
    straddling: dict[Units, None] = {}
    for sequence in map(Segmentation.parse, heard):
        units, cuts = sequence.units, set(sequence.cuts)
        edges = {0, *cuts, len(units)}
        word_at = list(accumulate(place in cuts for place in range(len(units))))
        for length in sorted(lengths):
            runs = [units[start : start + length] for start in range(len(units) - length + 1)]
            counts.update(runs)
            for start, (first, last) in enumerate(
                zip(word_at, word_at[length - 1 :], strict=False)
            ):
                if last == first + 1 and not (start in edges and start + length in edges):
                    straddling[runs[start]] = None
    return counts, straddling
