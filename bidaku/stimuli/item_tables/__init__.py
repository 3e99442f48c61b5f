"""The settings of a table of items. `sources` gives its rows, and `making` adds its columns."""

from collections.abc import Callable, Collection
from typing import Annotated, Self

from pydantic import Field, model_validator

from bidaku.asking import Ask
from bidaku.options import Options, Path, problem_at, shorthand
from bidaku.stimuli.grammar.rules import (
    MOST_RULES,
    Grammar,
    read_grammar,
    table_named,
    written_symbols,
)
from bidaku.stimuli.grammar.sentences import Bounds
from bidaku.stimuli.item_tables.forms import FormConstraint
from bidaku.stimuli.item_tables.made_columns import Derived
from bidaku.stimuli.item_tables.voices import ItemVoice, voiced_words
from bidaku.stimuli.items import (
    MAX_ITEMS,
    Column,
    Columns,
    Filter,
    Item,
    OneOrMore,
)
from bidaku.stimuli.lexicon import MAX_VARIANTS, Inventory, SentenceLengths

_MADE = "The items are"
OtherTable = Callable[[str, Path], list[Item]]
"""Takes a table's name and the setting that names it, and returns its items."""


class ItemTable(Options):
    """Its settings take effect in the order in which they are listed here."""

    rows: Annotated[
        tuple[dict[Column, OneOrMore], ...] | None,
        Ask("Rows", first=True, one_of=(_MADE, "Typed in the grid"), start=[{"form": "ba.ku"}]),
    ] = Field(None, min_length=1)
    """Columns and their values. A list of values makes one item for each."""
    file: Annotated[
        str | None,
        Ask("File", first=True, one_of=(_MADE, "An uploaded list"), offers="lists", hint=""),
    ] = None
    """A list in the study's folder: CSV, TSV or xlsx."""
    sheet: Annotated[str | None, Ask("Sheet", when={"file": True})] = None
    """Which sheet of a workbook."""
    files: Annotated[
        str | None,
        Ask(
            "Names of the files",
            first=True,
            one_of=(_MADE, "One for each recording or picture"),
            control="template",
            offers="new columns",
            start="{form}.wav",
            hint="Each column is read from that part of a file's name, and * stands for anything.",
        ),
    ] = Field(None, min_length=1, max_length=200)
    """A row for each recording, picture or video with such a name: `"{speaker}_{form}.wav"`. Each
    `{…}` becomes a column, and `*` stands for anything."""
    source: Annotated[
        str | None,
        Ask(
            "Other items",
            first=True,
            one_of=(_MADE, "Made from other items"),
            offers="tables",
            hint="",
        ),
    ] = Field(None, alias="from")
    """Another table's name, or `language` for the generated words."""
    shape: Annotated[
        str | None,
        Ask(
            "Shape",
            first=True,
            one_of=(_MADE, "Generated from a shape"),
            start="CV.CV",
            hint="Such as CV.CV, where each capital stands for a class of sounds.",
        ),
    ] = Field(None, min_length=1, max_length=60)
    """Generate the `form` column from a shape such as `CV.CV`."""
    sounds: Annotated[
        dict[Annotated[str, Field(pattern="^[A-Z]$")], Inventory],
        Ask(
            "Classes of sounds",
            first={"shape": True},
            entry="class",
            hint="A capital letter, and its sounds with commas.",
        ),
    ] = Field(default_factory=dict)
    """What each capital letter stands for, in the shape, its constraints and rules."""
    constraints: Annotated[
        tuple[FormConstraint, ...],
        Ask(
            "Constraints",
            first={"shape": True},
            when={"grammar": False},
            entry="constraint",
            start={"differ": "sound", "among": "C"},
            hint="",
        ),
    ] = ()
    """What a form must be like. Of rows that are not generated, those that fail are dropped."""
    unlike: Annotated[
        str, Ask("Avoid the real words of", hint="A language's code, such as en; or none.")
    ] = "en"
    """The code of a language whose common words are not generated, as forms or as foils; or
    `none`."""
    grammar: Annotated[
        dict[str, OneOrMore],
        Ask(
            "Rules",
            first=True,
            one_of=(_MADE, "The sentences of a grammar"),
            entry="rule",
            control="lines",
            start={"S": "ba X", "X": "ku | po"},
            hint="The first rule makes a sentence. Put | or a new line between "
            "alternatives, and any weight after one, as in: ka (3). A symbol is a rule, "
            "a list's name, or else a word.",
        ),
    ] = Field(default_factory=dict, max_length=MOST_RULES)
    """Generate sentences from rules, starting at the first: `S: nouns ka (3) | nouns po (2)`. A
    symbol is a rule, a table of words, or else a word. Up to 200 rules and 5,000 symbols; over
    10,000 sentences need a `count`. [Grammars](grammars.md) has the rest."""
    length: Annotated[
        SentenceLengths,
        Ask(
            "Words in a sentence",
            first=True,
            when={"grammar": True},
            hint="One number; or the fewest and the most, such as: 3, 8",
        ),
    ] = Field((), max_length=2)
    """How many words the grammar's sentences have, or the fewest and the most, up to 100."""
    different: Annotated[
        Columns, Ask("Choices that are never alike in a sentence", when={"grammar": True}, hint="")
    ] = ()
    """The grammar's choices that are never alike in one sentence, such as `[agent, patient]`."""
    spaces: Annotated[
        bool, Ask("Spaces between the words", first=True, when={"grammar": True}, hint="")
    ] = True
    """With `no`, the grammar's words are joined as one, like the letters of a string."""
    where: Annotated[Filter, Ask("Keep only items where", hint="")] = Field(default_factory=dict)
    """Keep only the items with these values, such as `{list: A}`."""
    count: Annotated[
        int | None,
        Ask("Number of items to keep", first={"shape|grammar": True}, hint="By default, all."),
    ] = Field(None, ge=1, le=MAX_ITEMS)
    """Keep this many, drawn afresh for each variant."""
    per: Annotated[
        Columns, Ask("So many for each", first={"per": True}, when={"count": True}, hint="")
    ] = ()
    """Keep `count` for each value of these columns."""
    cross: Annotated[
        dict[Column, OneOrMore],
        Ask(
            "Cross every item with",
            first={"cross": True},
            keys="new columns",
            entry="crossed column",
            hint="A new column, and its values with commas.",
        ),
    ] = Field(default_factory=dict)
    """Columns whose values are combined with every item."""
    labels: Annotated[str | None, Ask("Deal written labels from", offers="tables", hint="")] = None
    """Deal each item a written `label`: a form of this table, or of the `language`, at random."""
    columns: Annotated[
        dict[Column, Annotated[Derived, shorthand(lambda text: {"template": text})]],
        Ask(
            "Columns made from others",
            first={"shape|columns": True},
            keys="new columns",
            entry="made column",
            hint="",
        ),
    ] = Field(default_factory=dict)
    """Columns made from others, in order, each by a template and any rules:
    `{form: "{ipa}", sound: "{audio_file}"}`."""
    voice: Annotated[
        ItemVoice,
        Ask("Each item's own voice", first={"voice": True}, entry="voice setting", hint=""),
    ] = Field(default_factory=dict)
    """Each item's own voice settings, from its columns: `{pitch_hz: "{pitch}", vot_ms: "{vot}"}`.
    They hold wherever it is played. A blank cell leaves a setting as the phase has it."""
    pictures: Annotated[
        OneOrMore | None,
        Ask(
            "Deal each item a picture",
            first={"pictures": True},
            offers="pictures",
            words={"shapes": "Generated shapes", "glyphs": "Generated letters"},
            hint="",
        ),
    ] = None
    """Deal each item a `picture`: from these files, or `shapes` or `glyphs` for generated ones.
    A template under `columns` can use it."""
    deal: Annotated[Columns, Ask("Deal afresh for each participant", hint="")] = ()
    """Columns whose values are dealt to the items afresh for each participant, together, such as
    `picture`. The deal holds in every phase, and in all that is made from this table."""
    variants: Annotated[
        int | None,
        Ask("Versions of these items", hint="How many times the random choices are made."),
    ] = Field(None, ge=1, le=MAX_VARIANTS)
    """How many times the random choices above are made. By default, once for each of the
    study's variants."""

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        sources = self.rows, self.file, self.files, self.source, self.shape, self.grammar
        if sum(map(bool, sources)) != 1:
            problem = "give one of `rows`, `file`, `files`, `from`, `shape` and `grammar`."
            raise problem_at((), problem)
        if self.constraints and self.grammar:
            problem = "this would upset a grammar's proportions. Put it on the tables of words."
            raise problem_at(("constraints",), problem)
        needs = {"sheet": "file", "per": "count"}
        for name, needed in (needs | dict.fromkeys(Bounds._fields, "grammar")).items():
            is_given = not self.spaces if name == "spaces" else getattr(self, name)
            if is_given and not getattr(self, needed):
                raise problem_at((name,), f"this needs `{needed}`. Add it, or remove this.")
        return self

    def sources(self, tables: Collection[str]) -> list[str]:
        """Return the tables and lists that it is made from, given the names of the study's."""
        named = (table_named(symbol, tables) for symbol in written_symbols(self.grammar))
        return list(dict.fromkeys(filter(None, [self.source, self.labels, *named])))

    def read_grammar(self, tables: Collection[str], other: OtherTable, path: Path) -> Grammar:
        def words(name: str, asked_at: Path) -> list[Item]:
            return voiced_words(other(name, asked_at), asked_at)

        return read_grammar(self.grammar, tables, words, (*path, "grammar"))


Table = Annotated[ItemTable, shorthand(lambda file: {"file": file})]
