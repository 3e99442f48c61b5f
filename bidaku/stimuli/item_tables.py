"""Tables of items: written out, read from a list, generated, or made from another table."""

import re
from collections.abc import Callable, Collection, Sequence
from itertools import product
from math import prod
from random import Random
from typing import Annotated, Self

from pydantic import Field, model_validator

from bidaku.asking import Ask
from bidaku.language.marks import unenclosed
from bidaku.language.phones import normalise
from bidaku.language.segmentation import Segmentation
from bidaku.options import Options, Path, SettingError, problem_at, shorthand
from bidaku.stimuli.context import StimulusContext, blaming
from bidaku.stimuli.dealing import mark, refuse_dealt, twin_of
from bidaku.stimuli.file_columns import complete_file_names, require_whole_forms
from bidaku.stimuli.forms import FormConstraint, constrained, generate_forms
from bidaku.stimuli.grammar.proportions import ProportionalDraw, is_from_grammar
from bidaku.stimuli.grammar.rules import (
    MOST_RULES,
    Grammar,
    read_grammar,
    table_named,
    written_symbols,
)
from bidaku.stimuli.grammar.sentences import Bounds, sentences_of
from bidaku.stimuli.item_voices import ItemVoice, give_voices, voiced_words
from bidaku.stimuli.items import (
    GENERATED_PICTURES,
    MAX_ITEMS,
    Column,
    Columns,
    Filter,
    Item,
    OneOrMore,
    filtered,
    grouped,
    is_picture,
    is_recording,
    require_columns,
)
from bidaku.stimuli.lexicon import MAX_VARIANTS, Inventory, SentenceLengths
from bidaku.stimuli.made_columns import Derived
from bidaku.stimuli.media.named_files import rows_of_files

_MOST_COLUMNS = 500
_MADE = "The items are"
OtherTable = Callable[[str, Path], list[Item]]
"""Takes a table's name and the setting that names it, and returns its items."""
_FAILED_FORMULA = re.compile(r"#(N/A|NAME\?|(REF|VALUE|DIV/0|NUM|NULL|SPILL|UNCALCULATED)!)")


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

    def expand(
        self,
        name: str,
        tables: Collection[str],
        context: StimulusContext,
        other: OtherTable,
        rng: Random,
        path: Path,
        inherited: Sequence[str] = (),
    ) -> list[Item]:
        """Return its items. The `inherited` columns get twins, as dealt ones do, for a chain."""
        if self.grammar:
            bounds = Bounds(self.length, self.different, self.spaces)
            items = sentences_of(
                self.read_grammar(tables, other, path), bounds, self.count, rng, path
            )
        else:
            items = self._source(context, other, rng, path)
        if self.constraints and not self.shape:
            refuse_dealt(items, ["form"], (*path, "constraints"))
            items = constrained(items, self.sounds, self.constraints, context, path)
        refuse_dealt(items, self.where, (*path, "where"))
        refuse_dealt(items, self.per, (*path, "per"))
        items = self._sample(filtered(items, self.where, (*path, "where")), rng, path)
        if twice := items[0].keys() & self.cross.keys():
            raise SettingError(
                (*path, "cross"), f"the items already have `{min(twice)}`. Rename it."
            )
        _require_few(len(items) * prod(map(len, self.cross.values())), path)
        # The deal comes as soon as its columns are made, so that what is made from them follows it.
        made = ["", *self.cross, *(order := self._columns_in_order())]
        dealt = inherited or self.deal
        last = [column for column in made if not column or column in dealt][-1]
        # Each crossed row has a label of its own.
        is_after_cross = last in self.cross or bool(inherited or self.labels)

        def deal_if(is_time: bool) -> None:
            if is_time and dealt:
                require_columns(items, dealt, path if inherited else (*path, "deal"))
                mark(items, name, dealt)

        items = list(map(dict, items))
        deal_if(not last and not is_after_cross)
        items = [item | more for item in items for more in _combinations(self.cross)]
        if self.labels:
            at = (*path, "labels")
            _deal_labels(items, other(self.labels, at), context, rng, at)
        deal_if(is_after_cross and last not in order)
        for column in order:
            if column in self.columns:
                at = (*path, "columns", column)
                self.columns[column].add_to(items, column, self.sounds, context, rng, at)
            if column == "picture" and self.pictures:
                _deal_pictures(items, self.pictures, rng, (*path, "pictures"))
            deal_if(column == last)
        with blaming(path):
            self._complete_file_names(items, context)
            give_voices(items, self.voice, (*path, "voice"))
            if self.file:
                require_whole_forms(items, self.file, context.folder)
            for item in items:
                for column in ("form", "foil"):
                    if (text := item.get(column)) and not (is_recording(text) or is_picture(text)):
                        item[column] = str(Segmentation.parse(normalise(unenclosed(text))))
        return items

    def _columns_in_order(self) -> list[str]:
        """Return the columns that are made. `pictures` come last, or as soon as they are needed."""
        order = list(self.columns)
        if self.pictures and "picture" not in order:
            needs = ("{picture}" in each.template.lower() for each in self.columns.values())
            order.insert([*needs, True].index(True), "picture")
        return order

    def _complete_file_names(self, items: Sequence[Item], context: StimulusContext) -> None:
        """A name that a template made from a dealt column gets its suffix in the twin too."""
        made = [
            column for column in ("sound", "picture") if column in self.columns.keys() - self.deal
        ]
        names = [(x, column, x[column]) for x in items for column in made if twin_of(column) in x]
        complete_file_names(items, context.folder)
        for item, column, name in names:
            item[twin_of(column)] += item[column].removeprefix(name)

    def _source(
        self, context: StimulusContext, other: OtherTable, rng: Random, path: Path
    ) -> list[Item]:
        if self.source:
            return other(self.source, (*path, "from"))
        if self.files:
            with blaming((*path, "files")):
                items = rows_of_files(self.files, context.folder)
            _require_few(len(items), path)
            return items
        if self.file:
            with blaming((*path, "file")):
                table = context.folder.table(self.file, self.sheet)
            if not table.rows:
                raise SettingError((*path, "file"), f"{self.file} has column names but no items.")
            _require_few(len(table.rows), path)
            if len(table.columns) > _MOST_COLUMNS:
                problem = f"{self.file} has over {_MOST_COLUMNS} columns. Keep only those in use."
                raise SettingError((*path, "file"), problem)
            for line, cells in zip(table.lines, table.rows, strict=True):
                if failed := next(filter(_FAILED_FORMULA.fullmatch, cells), None):
                    problem = f"{self.file}:{line} has {failed} in place of a formula's value."
                    remedy = "Open it in a spreadsheet, mend or clear the cell, and save it."
                    raise SettingError((*path, "file"), f"{problem} {remedy}")
            return [dict(zip(table.columns, row, strict=True)) for row in table.rows]
        if self.shape:
            is_real = context.real_word_test(self.unlike, (*path, "unlike"))
            recipe = self.shape, self.sounds, self.constraints, context
            forms = generate_forms(*recipe, wanted=self.count, rng=rng, path=path)
            if not (nonce := [item for item in forms if not is_real(item["form"])]):
                raise SettingError(path, "no nonce word meets all the constraints. Drop one.")
            return nonce
        rows = self.rows or ()
        _require_few(sum(prod(map(len, row.values())) for row in rows), path)
        for index, row in enumerate(rows):
            if odd := row.keys() ^ rows[0].keys():
                problem = f"only some rows have `{min(odd)}`. Give it in all."
                raise SettingError((*path, "rows", index), problem)
        return [item for row in rows for item in _combinations(row)]

    def _sample(self, items: list[Item], rng: Random, path: Path) -> list[Item]:
        if self.count is None:
            return items
        require_columns(items, self.per, (*path, "per"))
        groups = grouped(items, self.per).values()
        if (fewest := min(map(len, groups))) < self.count:
            raise SettingError(
                (*path, "count"), f"only {fewest} were found to draw from. Lower it."
            )
        sample: Callable[[list[Item], int], list[Item]] = rng.sample
        if is_from_grammar(items):
            sample = ProportionalDraw(rng, (*path, "count"), reuse=False).draw
        kept = {id(item) for group in groups for item in sample(group, self.count)}
        return [item for item in items if id(item) in kept]


Table = Annotated[ItemTable, shorthand(lambda file: {"file": file})]


def _require_few(count: int, path: Path) -> None:
    if count > MAX_ITEMS:
        raise SettingError(path, f"this makes over {MAX_ITEMS:,} items. Use fewer.")


def _combinations(columns: dict[str, tuple[str, ...]]) -> list[Item]:
    return [dict(zip(columns, values, strict=True)) for values in product(*columns.values())]


def _deal_labels(
    items: Sequence[Item], words: Sequence[Item], context: StimulusContext, rng: Random, path: Path
) -> None:
    require_columns(words, ["form"], path)
    refuse_dealt(words, ["form"], path)
    if "label" in items[0]:
        raise SettingError(path, "the items have a `label` column already. Remove one of the two.")
    labels = list(dict.fromkeys(context.spelling(x["form"]) for x in words if x.get("form")))
    if len(labels) < len(items):
        raise SettingError(path, f"{len(items)} items cannot share {len(labels)} labels.")
    for item, label in zip(items, rng.sample(labels, len(items)), strict=True):
        item["label"] = label


def _deal_pictures(items: Sequence[Item], given: Sequence[str], rng: Random, path: Path) -> None:
    pictures = GENERATED_PICTURES.get(given[0], given) if len(given) == 1 else given
    if odd := next((each for each in pictures if not is_picture(each)), None):
        raise SettingError(path, f"“{odd}” is not a picture. List PNG or JPEG files, or `shapes`.")
    if len(set(pictures)) < len(pictures):
        raise SettingError(
            path, "a picture is listed twice, so two items could get it. Remove one."
        )
    if "picture" in items[0]:
        raise SettingError(
            path, "the items have a `picture` column already. Remove one of the two."
        )
    if len(pictures) < len(items):
        raise SettingError(path, f"{len(items)} items cannot share {len(pictures)} pictures.")
    for item, picture in zip(items, rng.sample(pictures, len(items)), strict=True):
        item["picture"] = picture
