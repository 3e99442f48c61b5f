"""Renaming a part of a study, in everything that names it.

A setting names what it offers, so this follows the declarations, a plug-in's among them.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from types import UnionType
from typing import Any

from bidaku.analysis.declared.usual import as_term
from bidaku.app.building.form.contents import (
    Contents,
    Settings,
    as_group,
    as_list,
    as_text,
    is_varied,
)
from bidaku.app.building.form.spot import asked_type, entry_of, expanded
from bidaku.errors import UserError
from bidaku.language.english import comma_separated
from bidaku.options import Path
from bidaku.stimuli.item_tables.made_columns import TEMPLATE_FIELD, as_template
from bidaku.study.declarations import Declaration, SettingType, declarations, merged
from bidaku.study.plans.column_names import property_name
from bidaku.study.settings.design import Design
from bidaku.study.settings.within import order_factors
from bidaku.tables import column_name
from bidaku.tasks.base import Phase

_LONGEST_NAME = 60
_IN_FORMULA = re.compile(r"""(["']).*?\1|`(?P<quoted>[^`]*)`|(?P<bare>[^\W\d][\w.]*+)(?!\s*\()""")
_SYMBOL = re.compile(r"(?<![^\s|])([=-]*)([^\s|()]+?)(-*)(?![^\s|(])")
_NAMED_BY = {"phases": ("phases", "tests"), "tables": ("tables",), "questions": ("questions",)}


@dataclass(frozen=True)
class Mention:
    """A place where a setting may name something."""

    of: Any
    """What it offers; or `formula`, or `symbols` for a grammar's."""
    path: Path
    owner: str = ""
    """The column or predictor whose value it is."""


Rewrite = Callable[[Mention, str], str]


def as_name(typed: str, joint: str, noun: str) -> str:
    """Return what was typed as a name that the data and formulas can have: `Test 2` is `Test-2`."""
    words = "".join(c if f"a{c}".isidentifier() or c == "-" else " " for c in typed).split()
    if not (name := joint.join(words)[:_LONGEST_NAME].strip("-")):
        raise UserError(f"Give the {noun} a name, with a letter or a digit in it.")
    return name if name[0].isidentifier() else f"{noun}{joint}{name}"[:_LONGEST_NAME]


def unused(name: str, taken: Any, joint: str = "-") -> str:
    numbered = (f"{name}{joint}{number}" for number in range(2, len(taken) + 3))
    return next(each for each in (name, *numbered) if each not in taken)


def require_free(name: str, taken: Any, noun: str) -> None:
    if name in taken:
        raise UserError(f"There is already a {noun} called “{name}”. Choose another name.")


def with_key(mapping: Settings, old: str, new: str) -> Settings:
    return {new if key == old else key: value for key, value in mapping.items()}


class _Rewriter:
    def __init__(self, study: Contents, rewrite: Rewrite) -> None:
        self.study, self.rewrite = study, rewrite

    def value(self, declared: Declaration, given: Any, at: Mention) -> Any:
        kind, ask = asked_type(declared), declared.ask
        if is_varied(given):
            return self._varied(declared, given, at)
        if kind.origin is UnionType:
            is_mapping = isinstance(given, dict)
            member = next(x for x in kind.arguments if (x is str) != is_mapping)
            ask = replace(ask, offers="files" if is_mapping else ask.offers)
            return self.value(replace(declared, kind=SettingType.of(member), ask=ask), given, at)
        if kind.is_group or kind.entry or kind.origin is dict:
            return self._compound(declared, given, at)
        if ask.control == "template":
            return self._template(as_template(given), replace(at, of=ask.offers), given)
        of = "formula" if ask.control == "formula" else ask.offers
        return self.rewrite(replace(at, of=of), given) if isinstance(given, str) else given

    def _varied(self, declared: Declaration, given: Settings, at: Mention) -> Settings:
        levels = self.study.crossed.get(as_text(given["by"]), ())
        own = {key: x for key, x in given.items() if key != "by"} or {x: x for x in levels}
        new = {key: self.value(declared, each, at) for key, each in own.items()}
        return given if new == own else {"by": given["by"], **new}

    def _compound(self, declared: Declaration, given: Any, at: Mention) -> Any:
        kind = asked_type(declared)
        whole = written_out(kind, given)
        if isinstance(whole, list) and kind.entry:
            entry = entry_of(declared, kind.arguments[0])
            places = (replace(at, path=(*at.path, index)) for index in range(len(whole)))
            new: Any = [self.value(entry, *each) for each in zip(whole, places, strict=True)]
        elif isinstance(whole, dict) and kind.is_group:
            new = self.group(kind.type, whole, at.path)
        elif isinstance(whole, dict) and kind.origin is dict:
            new = self._mapping(declared, whole, at)
        else:
            return given
        if new == whole:
            return given
        entries = list(new.values()) if isinstance(new, dict) else new
        is_short = whole != given and len(entries) == 1 and written_out(kind, entries[0]) == new
        return entries[0] if is_short else new

    def group(self, group: Any, given: Settings, path: Path) -> Settings:
        known = declarations((self.study.task_of(given) or Phase) if group is Phase else group)
        owner = as_text(given.get("factor"))
        return {
            name: self.value(known[name], each, Mention(None, (*path, name), owner))
            if name in known
            else each
            for name, each in given.items()
        }

    def _mapping(self, declared: Declaration, given: Settings, at: Mention) -> Settings:
        key_type, value_type = asked_type(declared).arguments
        keys = declared.ask.keys or merged(SettingType.of(key_type).marks).offers
        entry = entry_of(declared, value_type)
        return {
            self.rewrite(replace(at, of=keys), key): self.value(
                entry, each, Mention(None, (*at.path, key), key)
            )
            for key, each in given.items()
        }

    def _template(self, template: Any, at: Mention, given: Any) -> Any:
        def field(found: re.Match[str]) -> str:
            return f"{{{self.rewrite(at, found[1])}{f':{found[2]}' if found[2] else ''}}}"

        new = TEMPLATE_FIELD.sub(field, template) if isinstance(template, str) else template
        return given if new == template else new


def written_out(kind: SettingType, given: Any) -> Any:
    """Return a list or a group in full, however briefly it is written."""
    if kind.type is Phase:
        return given
    if kind.is_group and "template" in (known := declarations(kind.type)):
        given = given if as_group(given).keys() & known.keys() else as_template(given)
    return expanded(kind, given)


def rewritten(study: Contents, rewrite: Rewrite) -> Settings:
    return _Rewriter(study, rewrite).group(Design, study.settings, ())


def _in_formula(formula: str, names: Mapping[str, str]) -> str:
    def name(found: re.Match[str]) -> str:
        old = found["quoted"] or found["bare"]
        return as_term(names[old]) if old in names else found[0]

    return _IN_FORMULA.sub(name, formula)


def _predictors_renamed(names: Mapping[str, str]) -> Rewrite:
    def rewrite(at: Mention, text: str) -> str:
        if at.of == "formula":
            return _in_formula(text, names)
        # An interaction's Bayes factor is keyed by its terms.
        terms = (names.get(term, term) for term in text.split(":"))
        return ":".join(terms) if at.of == "predictors" else text

    return rewrite


def _values_renamed(column: str, values: Mapping[str, str]) -> Rewrite:
    """Follow a predictor's values through the analyses."""
    compared = re.compile(rf"""(`?\b{re.escape(column)}`?\s*[=!]=\s*)(["'])(.*?)\2""")

    def rewrite(at: Mention, text: str) -> str:
        if at.of == "formula":
            return compared.sub(lambda x: f"{x[1]}{x[2]}{values.get(x[3], x[3])}{x[2]}", text)
        is_its = at.of == "values" and at.owner == column and at.path[0] == "analyses"
        return values.get(text, text) if is_its else text

    return rewrite


def with_branches(given: Any, factor: str, change: Callable[[Settings], Any]) -> Any:
    """Change every setting that differs by a factor."""
    if isinstance(given, list):
        return [with_branches(each, factor, change) for each in given]
    if not isinstance(given, dict):
        return given
    inner = {key: with_branches(each, factor, change) for key, each in given.items()}
    return change(inner) if inner.get("by") == factor else inner


def named_anew(study: Contents, what: str, old: str, new: str) -> Settings:
    """Return the settings in which all that named a phase, table or question has its new name."""
    in_data = _values_renamed("phase", {old: new} if what == "phases" else {})

    def rewrite(at: Mention, text: str) -> str:
        if what == "tables" and "grammar" in at.path[1:3] and at.owner and at.path[0] != "phases":
            return _SYMBOL.sub(lambda x: f"{x[1]}{new}{x[3]}" if x[2] == old else x[0], text)
        return new if at.of in _NAMED_BY[what] and text == old else in_data(at, text)

    return rewritten(study, rewrite)


def factor_renamed(study: Contents, old: str, new: str) -> Settings:
    require_free(new, [*study.crossed, *study.within], "factor")
    is_within = old in study.within and old not in study.factors
    endings = ("", "_order", "_position") if is_within else ("",)
    settings = rewritten(study, _predictors_renamed({old + x: new + x for x in endings}))
    holder, ending = ("within", "_order") if is_within else ("factors", "")
    settings[holder] = with_key(settings[holder], old, new)
    return as_group(with_branches(settings, old + ending, lambda x: x | {"by": new + ending}))


def level_renamed(study: Contents, factor: str, old: str, new: str) -> Settings:
    written: list[str] | Settings
    if factor in study.factors:
        require_free(new, study.factors[factor], "level")
        varies, levels = factor, {x: new if x == old else x for x in study.factors[factor]}
        holder, written = "factors", list(levels.values())
    else:
        require_free(new, study.within[factor], "level")
        blocks, varies = with_key(study.within[factor], old, new), f"{factor}_order"
        orders = order_factors({factor: blocks})[varies]
        levels = dict(zip(study.crossed.get(varies, ()), orders, strict=False))
        holder, written = "within", blocks
    own, in_order = _values_renamed(factor, {old: new}), _values_renamed(varies, levels)
    is_within = holder == "within"
    settings = rewritten(study, lambda at, x: in_order(at, own(at, x) if is_within else x))
    settings[holder] = settings[holder] | {factor: written}

    def branches(varied: Settings) -> Settings:
        # A setting that is the level's own name keeps the value that it had.
        own = {key: x for key, x in varied.items() if key != "by"} or {x: x for x in levels}
        keys = {key: ", ".join(levels.get(x, x) for x in comma_separated(key)) for key in own}
        is_same = {key: comma_separated(key) == comma_separated(keys[key]) for key in own}
        return {"by": varies} | {key if is_same[key] else keys[key]: own[key] for key in own}

    return as_group(with_branches(settings, varies, branches))


def code_renamed(study: Contents, code: Settings, new: str) -> Settings:
    old = column_name(as_text(code.get("name")))
    names = {old + ending: new + ending for ending in ("", "_status", "_coders")}
    return _in_analyses_of(study, code, _predictors_renamed(names))


def category_renamed(study: Contents, code: Settings, old: str, new: str) -> Settings:
    name = column_name(as_text(code.get("name")))
    return _in_analyses_of(study, code, _values_renamed(name, {old: new}))


def _in_analyses_of(study: Contents, code: Settings, rewrite: Rewrite) -> Settings:
    phases, analyses = set(study.phases_of(code)), as_list(study.settings.get("analyses"))
    own = {
        ("analyses", n) for n, x in enumerate(analyses) if phases & {*study.phases_of(as_group(x))}
    }
    return rewritten(study, lambda at, text: rewrite(at, text) if at.path[:2] in own else text)


def column_renamed(
    study: Contents, source: str, old: str, new: str, *, is_made: bool = False
) -> Settings:
    """Rename a column of a table or a list's file, wherever its items go.

    A table can make a column with the name of one that it is given. `is_made` says which is meant.
    """
    old, new = column_name(old), column_name(new)
    in_data = _predictors_renamed(
        {property_name(old, study.crossed): property_name(new, study.crossed)}
    )

    def made_by(table: str) -> list[str]:
        given = study.tables.get(table, ({}, ()))[0].get("columns")
        return list(map(column_name, study.group(given)))

    def comes_through(tables: Sequence[str]) -> bool:
        for table in tables:
            if old in made_by(table) or table == source:
                return table == source and is_made == (old in made_by(table))
        return False

    def is_reached_in(table: str, inside: Path) -> bool:
        if old in (made := made_by(table)) and not _precedes(inside, old, made):
            return is_made and table == source
        return not is_made if table == source else comes_through(study.lineage(table)[1:])

    def is_used_in(phase: Settings) -> bool:
        names = (name for items in study.sets_of(phase) for name in study.sources(items))
        return any(comes_through(study.lineage(name)) for name in names)

    def is_reached(path: Path) -> bool:
        if path[0] in ("items", "tables"):
            depth = path[0] == "tables"
            return is_reached_in(str(path[depth]), path[depth + 1 :])
        if path[0] == "phases":
            return is_used_in(study.written_phases[int(path[1])])
        if path[0] in ("analyses", "coding"):
            names = study.phases_of(as_group(as_list(study.settings[path[0]])[int(path[1])]))
            return any(is_used_in(study.named_phases.get(name, {})) for name in names)
        return True

    def rewrite(at: Mention, text: str) -> str:
        if at.of in ("columns", "new columns") and column_name(text) == old:
            return new if is_reached(at.path) else text
        renamed = in_data(at, text)
        return renamed if renamed != text and is_reached(at.path) else text

    return rewritten(study, rewrite)


def _precedes(setting: Path, column: str, made: Sequence[str]) -> bool:
    """Return whether a table's setting takes effect before it has made this column."""
    if setting[:1] != ("columns",):
        return setting[:1] not in (("voice",), ("deal",))
    return bool(setting[1:]) and column_name(str(setting[1])) in made[: made.index(column) + 1]
