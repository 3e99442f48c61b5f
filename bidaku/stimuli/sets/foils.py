"""The settings of an item's wrong alternatives, and the choice of those from other items."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from heapq import nsmallest
from random import Random
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from bidaku.asking import Ask
from bidaku.options import ONE_OR_A_LIST, Options, Path, SettingError, problem_at, shorthand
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

_MOST_CANDIDATES = 200
_ROUNDS_OF_CHOOSING = 3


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
        ONE_OR_A_LIST,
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
        ONE_OR_A_LIST,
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
