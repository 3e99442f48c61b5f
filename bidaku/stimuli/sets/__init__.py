"""The settings of a phase's `items`. A variant fixes their pool, and each participant draws."""

from collections.abc import Callable, Sequence
from functools import cache
from random import Random
from typing import Annotated, Any, Self

from pydantic import (
    BeforeValidator,
    Field,
    ModelWrapValidatorHandler,
    TypeAdapter,
    field_validator,
    model_validator,
)

from bidaku.asking import Ask
from bidaku.fixes import Fix
from bidaku.options import Options, Path, SettingError, problem_at, shorthand
from bidaku.stimuli.items import (
    Column,
    Columns,
    Filter,
    Item,
    OneOrMore,
    require_columns,
)
from bidaku.stimuli.lexicon import SentenceLengths
from bidaku.stimuli.ordering import MAX_TRIALS, repeats_last
from bidaku.stimuli.sets.foils import AnyFoils
from bidaku.stimuli.sets.sampling import Sampler
from bidaku.stimuli.sets.sequences import (
    Streams,
)

_MOST_SETS = 50
_UNIT = "Each trial has"
_YES_OR_NO = {"yes": ["form"], "true": ["form"], "no": [], "false": []}
ByColumns = Annotated[Columns, shorthand(lambda word: _YES_OR_NO.get(word.lower(), word))]


class ItemSet(Options):
    """Its settings take effect in the order in which they are listed here."""

    source: Annotated[str | None, Ask("Items come from", first=True, offers="tables", hint="")] = (
        Field(None, alias="from")
    )
    """A table's name, a list's file, or `language`. By default the study's `items`, or for
    `words`, `sentences` and `stream` its language, unless those items are a grammar's."""
    where: Annotated[Filter, Ask("Only items where", first=True, hint="")] = Field(
        default_factory=dict
    )
    """Keep only items with these values, such as `{block: test}`. For the participant's own level
    of a factor, write `{list: {by: FACTOR}}`."""
    words: Annotated[
        int | None, Ask("Number of trials", "many", first=True, one_of=(_UNIT, "One item"), hint="")
    ] = Field(None, ge=1, le=MAX_TRIALS)
    """Use the items this many times in all, each equally often to within one."""
    sentences: Annotated[
        int | None,
        Ask(
            "Number of trials",
            "many",
            first=True,
            one_of=(_UNIT, "A sentence of several items"),
            start="12",
            hint="",
        ),
    ] = Field(None, ge=1, le=MAX_TRIALS)
    """Join them into this many sentences: by their `slot` column, or else in any order. Of a
    grammar, take this many sentences in its proportions, repeating any as those require."""
    length: Annotated[
        SentenceLengths,
        Ask(
            "Words in a sentence",
            first=True,
            when={"sentences": True},
            hint="Or several lengths, such as: 2, 4",
        ),
    ] = ()
    """Words in a sentence that has no slots, up to 100; or several lengths, used equally often.
    By default the language's `sentence_length`, or 4."""
    stream: Annotated[
        Streams | None, Ask(one_of=(_UNIT, "A continuous stream of items"), start="120")
    ] = None
    """Join this many of them into one continuous stream."""
    weights: Annotated[
        OneOrMore | None,
        Ask(
            "How often each word comes",
            first={"stream": True},
            when={"words|sentences|stream": True},
            offers="columns",
            control="commas",
            start="even",
            words={"even": "Equally often", "zipf": "Zipfian"},
            hint="Such as 2, 2, 1, 1; or zipf; or a column. By default, equally.",
        ),
    ] = None
    """Their frequencies in any of those three: `even`; `zipf`, from the first to the last in each
    slot; a column; or a list of numbers. A word can then recur in a sentence, but not at once."""
    foils: Annotated[
        AnyFoils | None,
        Ask(
            "Wrong options (foils)",
            first={"takes_foils|foils": True},
            when={"answers": False, "options": False},
        ),
    ] = None
    """What each is set against. Outside a choice, generated foils are trials of their own, told
    apart by the column `is_word`, and each word that is drawn brings its foils."""
    pick: Annotated[
        dict[Column, Annotated[int, Field(ge=1)]],
        Ask(
            "Keep only so many values of a column",
            "many",
            when={"count": True},
            entry="column",
            hint="They are chosen afresh for each participant.",
        ),
    ] = Field(default_factory=dict)
    """Keep only so many values of a column, chosen for each participant: `{pair: 2}`. With
    `unheard: pair`, that holds two pairs out of training."""
    count: Annotated[
        int | None,
        Ask(
            "Items drawn for each participant",
            "many",
            when={"sentences": False, "stream": False},
            hint="",
        ),
    ] = Field(None, ge=1, le=MAX_TRIALS)
    """Draw this many for each participant. Without it, all are used. A grammar's sentences are
    drawn in its proportions."""
    per: Annotated[
        Columns,
        Ask("So many trials for each", "many", first={"per": True}, when={"count": True}, hint=""),
    ] = ()
    """Draw `count` for each value of these columns."""
    vary: Annotated[
        Column | None,
        Ask(
            "Spread the draw evenly over",
            "many",
            first={"count": True},
            when={"count": True},
            words={"": "No column"},
            hint="A column whose values should come equally often.",
        ),
    ] = None
    """A column whose values the draw spreads as evenly as it can."""
    reuse: Annotated[
        bool,
        Ask(
            "Repeat items if there are too few",
            "many",
            when={"count": True},
            hint="All are used before any comes again.",
        ),
    ] = False
    """Let `count` exceed the items there are. All are used before any comes again."""
    unheard: Annotated[
        ByColumns,
        Ask(
            "Only what is new",
            first={"unheard": True},
            words={"yes": "The item itself"},
            hint="No earlier phase has had the item, or its value in a column.",
        ),
    ] = ()
    """`yes`: no earlier phase has these items. A column: none has their values of it."""
    heard: Annotated[
        ByColumns,
        Ask(
            "Only what they have met",
            first={"heard": True},
            words={"yes": "The item itself"},
            hint="An earlier phase has had the item, or its value in a column.",
        ),
    ] = ()
    """`yes`: use only items that this participant has met. A column: only such values of it."""
    label: Annotated[
        dict[Column, str],
        shorthand(lambda text: {"label": text}),
        Ask(
            "Label these items",
            keys="new columns",
            entry="label",
            hint="A column of your own, and its value for all these items.",
        ),
    ] = Field(default_factory=dict)
    """A name for these items, which becomes their column `label`; or columns of your own, as in
    `{kind: old, answer: yes}`. Labelled sets of one phase never draw the same item."""
    plus: Annotated[
        "AnySet | tuple[AnySet, ...] | None",
        Ask(
            "More items mixed in",
            first={"plus": True},
            entry="set of items",
            like=lambda: _MoreSets,
            hint="Such as fillers or attention checks.",
        ),
    ] = None
    """More items to mix in, such as fillers or attention checks: one set, or a list of up to 50."""

    _has_heard_no: bool = False

    @field_validator("plus", mode="before")
    @classmethod
    def _one_or_a_list(cls, given: Any) -> Any:
        """Choose the reading here, so that a mistake is reported once and at its own line."""
        return _plus_reader(is_list=isinstance(given, list | tuple)).validate_python(given)

    @model_validator(mode="wrap")
    @classmethod
    def _notes_heard_no(cls, given: Any, read: ModelWrapValidatorHandler[Self]) -> Self:
        items = read(given)
        if isinstance(given, dict) and isinstance(given.get("heard"), str):
            items._has_heard_no = not items.heard
        return items

    def require_unambiguous(self, path: Path) -> None:
        """Refuse `heard: no`. Studies that were launched with it take it for no filter at all."""
        if self._has_heard_no:
            problem = (
                "`no` could mean new items, or any items. For new ones, write `unheard: yes` in "
                "its place. For any, remove it, or write `[]`."
            )
            fix = Fix("Use only new items", {(*path, "heard"): None, (*path, "unheard"): "yes"})
            raise SettingError((*path, "heard"), problem, fix)

    @property
    def is_generated(self) -> bool:
        """Whether the pool's frequencies are fixed, so that no item can be dropped from it."""
        return bool(self.sentences or self.words or self.stream)

    @property
    def parts(self) -> list["ItemSet"]:
        return list(self.parts_by_path.values())

    @property
    def parts_by_path(self) -> dict[Path, "ItemSet"]:
        """This set and all that are mixed into it, each under the path of its settings."""
        more: dict[Path, ItemSet] = {}
        if isinstance(self.plus, tuple):
            more = {("plus", index): each for index, each in enumerate(self.plus)}
        elif self.plus:
            more = {("plus",): self.plus}
        inner = ((at, each.parts_by_path) for at, each in more.items())
        return {(): self} | {(*at, *path): x for at, parts in inner for path, x in parts.items()}

    @model_validator(mode="after")
    def _is_coherent(self) -> Self:
        if sum(map(bool, (self.words, self.sentences, self.stream))) > 1:
            raise problem_at((), "give only one of `words`, `sentences` and `stream`.")
        if self.foils and self.stream and self.foils.kind != "items":
            raise problem_at(("foils",), "a stream's foils are other items. Name them with `from`.")
        if self.weights and not self.is_generated:
            raise problem_at(("weights",), "this needs `words`, `sentences` or `stream`. Add one.")
        needs = dict.fromkeys(["pick", "per", "vary", "reuse"], "count") | {"length": "sentences"}
        for name, needed in needs.items():
            if getattr(self, name) and getattr(self, needed) is None:
                raise problem_at((name,), f"this needs `{needed}`. Add it.")
        return self

    def labelled(self, pool: list[Item], path: Path) -> list[Item]:
        if taken := self.label.keys() & pool[0].keys():
            raise SettingError(
                (*path, "label"),
                f"the items already have a column `{min(taken)}`. Name another, as in "
                f"`label: {{set: {self.label[min(taken)]}}}`.",
            )
        return [item | self.label for item in pool] if self.label else pool

    def require_its_columns(self, items: Sequence[Item], path: Path) -> None:
        require_columns(items, self.pick, (*path, "pick"))
        require_columns(items, self.per, (*path, "per"))
        require_columns(items, [self.vary] if self.vary else (), (*path, "vary"))
        for name, columns in {"unheard": self.unheard, "heard": self.heard}.items():
            require_columns(items, [each for each in columns if each != "form"], (*path, name))

    def spreading(self, columns: Sequence[str], path: Path) -> Fix | None:
        """Return the remedy for a draw that leaves to chance how often a column's values come."""
        if not self.count or self.per or self.vary or len(columns) != 1:
            return None
        return Fix(f"Draw evenly over {columns[0]}", {(*path, "vary"): columns[0]})

    def draw(
        self,
        pool: Sequence[Item],
        is_allowed: Callable[[Item], bool] | None,
        rng: Random,
        path: Path,
        *,
        keeps_order: bool = False,
    ) -> list[Item]:
        """Draw one participant's items. Their order is the pool's only if it `keeps_order`."""
        foils_of: dict[int, list[Item]] = {}
        if self.foils and "is_word" not in self.per:
            pool, foils_of = self.foils.words_among(pool)
        sampler = Sampler(self.count, self.vary, self.reuse, is_allowed, rng, path)
        drawn = sampler.sample(sampler.picked(pool, self.pick), self.per)
        if keeps_order and self.count:
            places = {id(item): place for place, item in enumerate(pool)}
            drawn = repeats_last(sorted(drawn, key=lambda item: places[id(item)]))
        return [each for item in drawn for each in (item, *foils_of.get(id(item), ()))]


AnySet = Annotated[ItemSet, shorthand(lambda source: {"from": source})]
_MoreSets = Annotated[
    tuple[AnySet, ...], BeforeValidator(lambda given: given if isinstance(given, list) else [given])
]


@cache
def _plus_reader(*, is_list: bool) -> TypeAdapter[Any]:
    sets = Annotated[tuple[AnySet, ...], Field(max_length=_MOST_SETS)]
    return TypeAdapter(sets) if is_list else TypeAdapter(AnySet | None)
