"""Which columns of its items a study uses. The others may hold anything, such as people's names.

A column is known by its name, in whichever table it stands. No file is read to decide.
"""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from itertools import count
from typing import Any, Self, get_args

from bidaku.options import Options
from bidaku.stimuli.grammar.sentences import column_of
from bidaku.stimuli.invented_script import SCRIPT_COLUMN, InventedScript
from bidaku.stimuli.item_tables import ItemTable
from bidaku.stimuli.item_tables.forms import FormConstraint
from bidaku.stimuli.item_tables.made_columns import Derived, columns_in_template
from bidaku.stimuli.items import Column
from bidaku.stimuli.lexicon import Language
from bidaku.stimuli.sets import ItemSet
from bidaku.stimuli.sets.foils import Foils
from bidaku.stimuli.sets.sequences import Stream
from bidaku.study.declarations import SettingType
from bidaku.study.export.columns import item_properties
from bidaku.study.materials.tables import table_names, tables_in_use
from bidaku.study.plans.column_names import property_name
from bidaku.study.settings.analyses import Analysis
from bidaku.study.settings.check_settings import UNITS, CheckSettings
from bidaku.study.settings.coding import Code
from bidaku.study.settings.design import Design
from bidaku.study.settings.links import LABEL, MEANING, Chains
from bidaku.study.study import Study
from bidaku.tables import column_name
from bidaku.tasks.base import Phase

_CONVENTIONAL = re.compile(
    r"form|sound|picture|foil\d*|slot|length|is_word|target|(syllable_)?onsets"
)
_WITH_COLUMNS = ("items", "violations")
_OF_A_FOIL = re.compile(r"foil\d*_(.+)")
_FORMULA_NAME = re.compile(r"`([^`]+)`|([^\W\d][\w.]*+)(?!\s*\()")
_COLUMN_MARK = get_args(Column)[1]


@dataclass(frozen=True)
class UsedColumns:
    """`column in used` tells whether a column, as its list names it, may be published."""

    named: frozenset[str]
    """By a setting, an analysis, or whoever chose to keep it."""
    has_item_foils: bool
    """Whether rows serve as foils, and so bring each of their columns `x` along as `foil_x`."""
    symbols: frozenset[str] = frozenset()
    """The grammars' rules and tables. Each names a column, and begins the names of its words'."""

    @classmethod
    def of(cls, study: Study, keep_columns: Collection[str] = ()) -> Self:
        """`keep_columns` may be named as in a list, or as in the export."""
        designs = [cell.design for cell in study.cells]
        groups = [group for design in designs for group in _groups_in_use(design)]
        kept = set(map(column_name, keep_columns))
        exported = kept.union(*map(_named_by_analysis, study.shared.analyses))
        named = kept.union(*map(_named_by, groups))
        named.update(own for name in exported for own in _own_names(name, study))
        has_item_foils = any(
            isinstance(each, Foils) and each.kind in _WITH_COLUMNS for each in groups
        )
        if has_item_foils:
            named |= {found[1] for name in named if (found := _OF_A_FOIL.fullmatch(name))}
        symbols = frozenset(
            column_of(symbol)
            for design in designs
            for table in tables_in_use(design).values()
            if table.grammar
            for symbol in (*table.grammar, *table.sources(table_names(design)))
        )
        named |= {rest for name in named for rest in _without_prefixes(name, symbols)}
        return cls(frozenset(named), has_item_foils, symbols)

    def __contains__(self, column: str) -> bool:
        # No list's column has a space, so one that has is the study's own record.
        if column in self.named or _CONVENTIONAL.fullmatch(column) or " " in column:
            return True
        if self.has_item_foils and (found := _OF_A_FOIL.fullmatch(column)) and found[1] in self:
            return True
        if any(
            not rest or rest in self.named or _CONVENTIONAL.fullmatch(rest)
            for rest in _without_prefixes(column, self.symbols)
        ):
            return True
        return column.endswith("_form") and column.removesuffix("_form") in self

    def neutral_names(self) -> Iterator[str]:
        """Yield names for the columns of numbers that replace unused columns."""
        return (name for number in count(1) if (name := f"unused_{number}") not in self)


def unused_columns(study: Study, keep_columns: Collection[str] = ()) -> set[str]:
    """Return the export's names of the items' columns that the study does not use."""
    used = UsedColumns.of(study, keep_columns)
    return {
        name
        for name in set(item_properties(study)).difference(study.shared.added_columns)
        if not any(own in used for own in _own_names(name, study))
    }


def columns_named_by(phases: Iterable[Options]) -> set[str]:
    """Return the columns that the phases' settings name, at any depth."""
    return set[str]().union(*map(_named_by, _groups(phases)))


def _without_prefixes(column: str, symbols: Collection[str]) -> set[str]:
    """Return what follows the symbols in a column's name: `gloss` in `agent_nouns_2_gloss`."""
    parts, starts = column.split("_") if symbols else [], {0}
    for end in range(1, len(parts) + 1):
        is_number = end > 1 and end - 1 in starts and parts[end - 1].isdecimal()
        if is_number or any("_".join(parts[start:end]) in symbols for start in starts):
            starts.add(end)
    return {"_".join(parts[start:]) for start in starts if start}


def _own_names(exported: str, study: Study) -> list[str]:
    """Return the names that a list could have for this column of the export."""
    names = exported, exported.removeprefix("item_")
    return [name for name in names if property_name(name, study.shared.taken_names) == exported]


def _groups_in_use(design: Design) -> list[Options]:
    others = [value for name, value in design if name not in ("items", "tables")]
    return [design, *_groups([*others, *tables_in_use(design).values()])]


def _groups(values: Iterable[Any]) -> Iterator[Options]:
    """Yield every group of settings among these values, at any depth."""
    for value in values:
        if isinstance(value, Options):
            yield value
            yield from _groups(each for name, each in value if name != "rows")
        elif isinstance(value, Mapping | tuple):
            yield from _groups(value.values() if isinstance(value, Mapping) else value)


def _named_by(group: Options) -> Iterator[str]:
    """Yield the columns that a group of settings reads or makes.

    Most are declared as a `Column`.
    """
    for name, kind in _setting_types(type(group)).items():
        yield from _declared(getattr(group, name), kind)
    if isinstance(group, ItemTable) and group.grammar:
        yield from ("path", "weight")
    if isinstance(group, ItemTable) and group.labels:
        yield LABEL
    match group:
        case Derived():
            yield from columns_in_template(group.template)
        case ItemTable():
            yield from columns_in_template(" ".join(group.voice.values()))
        case ItemSet(weights=(str(column),)) if column not in ("even", "zipf"):
            yield column
        case CheckSettings():
            yield from {*group.heard.values(), *group.unheard.values()} - set(UNITS)
        case FormConstraint(agree=str(feature)):
            yield column_name(feature)
        case Foils(kind="violations"):
            yield from ("grammatical", "edit", "edit_at")
        case Stream() if group.targets:
            yield "position"
        case Phase():
            yield from group.made_columns
        case InventedScript():
            yield SCRIPT_COLUMN
        case Code():
            yield from group.columns
        case Chains():
            yield from (MEANING, LABEL)
        case Language():
            yield "word_number"


@cache
def _setting_types(group: type[Options]) -> dict[str, SettingType]:
    fields = group.model_fields.items()
    return {name: SettingType.of(x.annotation, x.metadata) for name, x in fields if name != "rows"}


def _declared(value: Any, kind: SettingType) -> Iterator[str]:
    if isinstance(value, str) and _COLUMN_MARK in kind.marks:
        yield value
    elif isinstance(value, dict) and kind.origin is dict:
        for pair in value.items():
            for each, its_type in zip(pair, kind.arguments, strict=True):
                yield from _declared(each, SettingType.of(its_type))
    elif isinstance(value, tuple) and kind.origin is tuple:
        types = kind.arguments[:1] * len(value) if ... in kind.arguments else kind.arguments
        for each, its_type in zip(value, types, strict=True):
            yield from _declared(each, SettingType.of(its_type))


def _named_by_analysis(analysis: Analysis) -> set[str]:
    """Return the columns that an analysis uses, as the export names them."""
    named = {quoted or bare for quoted, bare in _FORMULA_NAME.findall(analysis.formula)}
    named.update(analysis.columns_in_settings, analysis.coding, analysis.reference)
    named.update(each.factor for each in analysis.comparisons)
    return set(map(column_name, named))
