"""Columns that are made from others, by a template and any rules."""

import re
from collections.abc import Mapping, Sequence
from functools import partial
from random import Random
from typing import Annotated, Any

from pydantic import Field, model_validator

from bidaku.asking import Ask
from bidaku.language.rules import Rule, derive
from bidaku.options import Options, Path, SettingError, shorthand
from bidaku.stimuli.context import StimulusContext, blaming
from bidaku.stimuli.dealing import as_twin, refuse_dealt, twin_of
from bidaku.stimuli.grammar.proportions import is_from_grammar
from bidaku.stimuli.items import JOINT, Item, OneOrMore, is_picture, require_columns
from bidaku.tables import column_name

TEMPLATE_FIELD = re.compile(r"\{(.*?)(?::(\d+))?\}")
_LONGEST_VALUE = 50_000
_LONGEST_COLUMN = 30_000_000
_MOST_INSERTIONS = 12


class Derived(Options):
    template: Annotated[
        str, Ask("Made of", first=True, control="template", offers="columns", hint="")
    ] = Field(max_length=2000)
    """`{stem}` is a column's value, and `{pair:2}` the second part of one such as `k-s`."""
    rules: Annotated[
        Annotated[OneOrMore, shorthand(lambda text: re.findall(r"\S.*", text))] | None,
        Ask(
            "Sound rules",
            first={"rules": True},
            control="lines",
            hint="One on each line, applied in order, such as: t -> d / V _ V",
        ),
    ] = None
    """Rewrite rules, applied in order: `"[+syllabic] -> [-back] / [-back] [-syllabic]* _"`."""

    @model_validator(mode="before")
    @classmethod
    def _from_unquoted_braces(cls, given: Any) -> Any:
        is_whole = isinstance(given, dict) and "template" in given
        return (
            given if is_whole or as_template(given) is given else {"template": as_template(given)}
        )

    def add_to(
        self,
        items: Sequence[Item],
        column: str,
        sounds: Mapping[str, tuple[str, ...]],
        context: StimulusContext,
        rng: Random,
        path: Path,
        *,
        is_dealt: bool,
    ) -> None:
        """A column that `is_dealt` moves as a whole, and so need not follow those it is made of."""
        with blaming(path):
            rules = [Rule.parse(each, context.features, sounds) for each in self.rules or ()]
            # Each can double a form's length.
            if sum(rule.source is None for rule in rules) > _MOST_INSERTIONS:
                raise SettingError(path, f"at most {_MOST_INSERTIONS} rules can insert sounds.")
            for item in items:
                text = filled_template(self.template, item, path)
                if len(text) > min(_LONGEST_VALUE, _LONGEST_COLUMN // len(items)):
                    raise SettingError(
                        path, f"this makes values of {len(text):,} characters. Shorten it."
                    )
                twin = "" if is_dealt else _twin_text(self, item, path)
                item.pop(twin_of(column), None)
                if is_from_grammar([item]) or (JOINT in text and is_picture(_without_blanks(text))):
                    text, twin = _without_blanks(text), _without_blanks(twin)
                item[column] = derive(text, rules, context.features, rng.choice) if rules else text
                item |= {twin_of(column): twin} if twin else {}


def as_template(given: Any) -> Any:
    """Recover a template such as `{stem}`, which YAML reads as a group of one empty setting."""
    is_unquoted = isinstance(given, dict) and list(given.values()) == [""]
    return f"{{{min(given)}}}" if is_unquoted else given


def columns_in_template(template: str) -> list[str]:
    return [column_name(name) for name, _ in TEMPLATE_FIELD.findall(template)]


def filled_template(template: str, item: Item, path: Path) -> str:
    return TEMPLATE_FIELD.sub(partial(_part, item, path=path), template)


def _part(item: Item, field: re.Match[str], path: Path) -> str:
    column, number = column_name(field[1]), field[2]
    require_columns([item], [column], path)
    if number is None:
        return item[column]
    parts = item[column].split("-")
    if not 1 <= int(number) <= len(parts):
        problem = f"“{item[column]}” has no part {number}. Join its parts with hyphens, as in k-s."
        raise SettingError(path, problem)
    return parts[int(number) - 1]


def _twin_text(derived: Derived, item: Item, path: Path) -> str:
    """Return the template filled from the item's twins, if it uses a column that is dealt."""
    fields = [(column_name(name), part) for name, part in TEMPLATE_FIELD.findall(derived.template)]
    if not any(twin_of(column) in item for column, _ in fields):
        return ""
    refuse_dealt([item], [column for column, part in fields if part or derived.rules], path)
    return TEMPLATE_FIELD.sub(partial(_part, as_twin(item), path=path), derived.template)


def _without_blanks(text: str) -> str:
    """Close the gaps that a template has where a sentence or a scene lacks a part."""
    return JOINT.join(
        filter(None, (" ".join(part.split()) for part in re.split(r"(?<= )\+(?= )", text)))
    )
