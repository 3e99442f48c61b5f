"""The controls that hold one value: text, a number, a choice, a list of ticks, a template."""

import re
from collections.abc import Sequence
from decimal import Decimal
from typing import Any, Literal

from annotated_types import MinLen

from bidaku.app.building.form.contents import (
    MOST_KINDS,
    Contents,
    as_group,
    as_list,
    as_text,
    written_values,
)
from bidaku.app.building.form.control import Control, last
from bidaku.app.building.form.offers import COMPLETE, offered
from bidaku.app.building.form.renaming import as_name, code_renamed, named_anew, require_free
from bidaku.app.building.form.spot import Draft, Spot, as_plain, expanded
from bidaku.language.english import capitalised
from bidaku.stimuli.item_tables.made_columns import TEMPLATE_FIELD, as_template
from bidaku.tables import column_name

NUMBERS = (int, float, Decimal)
_TRUE = ("yes", "true", "on", "y", "t", "1")
_BLANK = " "
"""Stands for a blank cell, since an empty value is what an empty list of ticks sends."""
_MOST_SUGGESTIONS = 200
_COMMA = re.compile("[,،，、]")
"""Arabic and Chinese keyboards have commas of their own."""


def translated(study: Contents, text: Any) -> Any:
    if isinstance(text, list):
        return [translated(study, each) for each in text]
    return study.catalogue(text) if isinstance(text, str) else text


def in_its_language(study: Contents, group: Any, ready_made: Any) -> Any:
    """Translate what participants would read of ready-made settings."""
    if not isinstance(ready_made, dict):
        return ready_made
    worded = getattr(group, "worded", ())
    return {name: translated(study, x) if name in worded else x for name, x in ready_made.items()}


def default_of(spot: Spot) -> Any:
    default = as_plain(spot.declared.default)
    return translated(spot.study, default) if is_worded(spot) else default


def is_worded(spot: Spot) -> bool:
    """Return whether participants read it."""
    name, group = spot.setting[-1], spot.scopes[-1].group
    is_phrase = spot.label == spot.declared.default
    return is_phrase or name in getattr(group, "worded", ())


def blank(spot: Spot) -> Any:
    """Return what stands for no value, where a setting cannot be left out."""
    kind = spot.kind
    if kind.entry:
        needs_one = any(isinstance(mark, MinLen) for mark in kind.marks)
        return (needs_one and not spot.ask.one_of and spot.ask.start) or []
    return {} if kind.is_group or kind.origin is dict else default_of(spot) or ""


def write(spot: Spot, draft: Draft, value: Any) -> None:
    """Write a value. An emptied setting goes back to its default."""
    spot.put(draft, value or (blank(spot) if spot.must_stay else None))


def single(spot: Spot) -> Control:
    kind, ask = spot.kind, spot.ask
    if ask.control == "template":
        return _template(spot)
    if ask.control == "name":
        return _name(spot)
    if kind.type is bool and spot.declared.default is not None:
        return _flag(spot)
    has_offers = ask.offers in COMPLETE or (ask.control != "commas" and offered(spot, ask.offers))
    return (
        choice(spot) if kind.type is bool or kind.origin is Literal or has_offers else _text(spot)
    )


def _flag(spot: Spot) -> Control:
    default = default_of(spot)

    def edit(draft: Draft, posted: Sequence[str]) -> None:
        value = "yes" if "yes" in posted else "no"
        write(spot, draft, None if value == default else value)

    is_on = (spot.given or default).lower() in _TRUE
    return Control.at(spot, "flag", value="yes" * is_on, edit=edit)


def _choices(spot: Spot, kind: Any) -> dict[str, str]:
    called = offered(spot, spot.ask.offers)
    if kind.type is bool:
        return {"yes": "Yes", "no": "No"}
    if kind.origin is Literal:
        return {x: called.get(x, capitalised(x)) for x in map(as_plain, kind.arguments)}
    return called


def _as_offered(given: str, choices: dict[str, str], spot: Spot) -> str:
    is_column = spot.ask.offers == "columns" and column_name(given) in choices
    return column_name(given) if is_column else given


def choice(spot: Spot) -> Control:
    choices, none = _choices(spot, spot.kind), (spot.ask.words or {}).get("")
    default = "" if none else default_of(spot) or ""
    value = _as_offered(spot.given or default, choices, spot)
    if not default and not (spot.must_stay and value and not none):
        choices = {"": none or ("Choose…" if spot.must_stay else "None"), **choices}
    is_listed = spot.kind.type is bool or spot.kind.origin is Literal or spot.ask.offers in COMPLETE

    def edit(draft: Draft, posted: Sequence[str]) -> None:
        write(spot, draft, None if last(posted) == default else last(posted))

    choices.setdefault(value, value)
    return Control.at(
        spot, "choice", value=value, choices=choices, is_open=not is_listed, edit=edit
    )


def _text(spot: Spot) -> Control:
    given, default, files = spot.given, default_of(spot) or "", spot.study.files
    is_prose = spot.ask.control == "prose" or "\n" in (given or "")
    file = given if is_prose and (given or "").lower().endswith(".md") and given in files else None
    # A task's usual line is there to be edited, or deleted.
    is_filled_in = bool(default) and is_worded(spot) and spot.label != spot.declared.default

    def edit(draft: Draft, posted: Sequence[str]) -> None:
        value = last(posted)
        # A text that another setting shares, such as a copied phase's, must stay as it is there.
        if file and sum(each == file for _, each in written_values(draft.settings)) == 1:
            draft.files[file] = value + "\n"
        elif is_filled_in:
            spot.put(draft, None if value == default and not spot.must_stay else value)
        else:
            write(spot, draft, value + "\n" if "\n" in value else value)

    value = files[file] if file else default if is_filled_in and given is None else given or ""
    return Control.at(
        spot,
        "prose" if is_prose else "numeric" if spot.kind.type in NUMBERS else "line",
        value=value.strip(),
        placeholder="" if is_filled_in else default,
        choices=_suggestions(spot),
        edit=edit,
    )


def _suggestions(spot: Spot) -> dict[str, str]:
    offers = [*(spot.ask.words or {}).items(), *offered(spot, spot.ask.offers).items()]
    return dict(offers[:_MOST_SUGGESTIONS])


def _name(spot: Spot) -> Control:
    what, old = spot.ask.names, spot.given or ""
    noun = spot.scopes[-1].group.__name__.lower() if what != "phases" else "phase"

    def edit(draft: Draft, posted: Sequence[str]) -> None:
        new = as_name(last(posted), "_" if what in ("questions", "codes") else "-", noun)
        if what == "codes":
            codes = as_list(spot.study.settings.get("coding"))
            taken = {as_text(as_group(each).get("name")) for each in codes} - {old}
            require_free(new := column_name(new), taken, noun)
            draft.settings = code_renamed(spot.study, spot.scopes[-1].given, new)
        elif what and old and new != old:
            is_phase = what == "phases"
            require_free(
                new, spot.study.named_phases if is_phase else offered(spot, "questions"), noun
            )
            draft.settings = named_anew(spot.study, what, old, new)
        spot.put(draft, new)

    return Control.at(spot, "name", value=old, edit=edit)


def _template(spot: Spot) -> Control:
    """Return a template as pieces in turn: text, a column, the part of it to take, text, …"""
    pieces = [each or "" for each in TEMPLATE_FIELD.split(as_template(spot.given) or "")]
    choices = offered(spot, spot.ask.offers)
    pieces[1::3] = (_as_offered(each, choices, spot) for each in pieces[1::3])

    def edit(draft: Draft, posted: Sequence[str]) -> None:
        texts, columns, parts = posted[::3], posted[1::3], [*posted[2::3], ""]
        fields = [
            f"{{{column.strip()}{f':{part}' * bool(part)}}}" if column.strip() else ""
            for column, part in zip(columns, parts, strict=False)
        ]
        write(spot, draft, "".join(a + b for a, b in zip(texts, [*fields, ""], strict=False)))

    choices |= {each: each for each in pieces[1::3] if choices and each not in choices}
    has_parts = spot.ask.offers == "columns" and spot.setting[0] != "coding"
    return Control.at(
        spot, "template", chosen=pieces, choices=choices, is_open=has_parts, edit=edit
    )


def several(spot: Spot) -> Control:
    """Return the control for a list of texts or numbers."""
    words, kind, ask = spot.ask.words or {}, spot.kind, spot.ask
    is_word = isinstance(spot.given, str) and spot.given in words
    given = [spot.given] if is_word else as_list(spot.given and expanded(kind, spot.given))
    given = [each for each in given if each or isinstance(spot.given, list)]
    choices = _choices(spot, kind.entry)
    is_ticked = ask.control is None and (choices or ask.offers in (*COMPLETE, "pictures"))
    if is_ticked and (
        len(choices) <= MOST_KINDS or ask.offers in (*COMPLETE, "columns", "predictors")
    ):
        return _ticks(spot, given if spot.given is not None else default_of(spot) or [], choices)
    is_lines = ask.control == "lines" or any(map(_COMMA.search, given))

    def edit(draft: Draft, posted: Sequence[str]) -> None:
        _write_list(spot, draft, _split(last(posted), is_lines=is_lines))

    joint = "\n" if is_lines else ", "
    return Control.at(
        spot,
        "lines" if is_lines else "line",
        value=joint.join(given),
        placeholder=joint.join(default_of(spot) or ()),
        choices=_suggestions(spot),
        edit=edit,
    )


def _split(typed: str, *, is_lines: bool = False) -> list[str]:
    entries = typed.splitlines() if is_lines else _COMMA.split(typed)
    return list(filter(None, map(str.strip, entries)))


def _write_list(spot: Spot, draft: Draft, entries: list[str]) -> None:
    is_word = len(entries) == 1 and (
        entries[0] in (spot.ask.words or ()) or expanded(spot.kind, entries[0]) == entries
    )
    write(spot, draft, entries[0] if is_word else entries)


def _ticks(spot: Spot, given: list[str], choices: dict[str, str]) -> Control:
    words = dict(spot.ask.words or {})
    ticked = [_as_offered(each, choices, spot) or _BLANK for each in given]
    choices = words | {value or _BLANK: called or "(blank)" for value, called in choices.items()}
    choices |= {each: each for each in ticked if each not in choices}

    def edit(draft: Draft, posted: Sequence[str]) -> None:
        now = [x for each in posted for x in ([each] if each in choices else _split(each))]
        added = [each for each in now if each not in ticked]
        # The order of the ticks is the order in which columns are played or shown.
        kept = [each for each in ticked if each in now and not (added and each in words)]
        word = [each for each in added if each in words][:1]
        _write_list(spot, draft, word or [each.strip() for each in kept + added])

    assert spot.kind.entry
    is_open = spot.kind.entry.origin is not Literal and spot.ask.offers not in COMPLETE
    return Control.at(spot, "ticks", chosen=ticked, choices=choices, is_open=is_open, edit=edit)


def pair(spot: Spot) -> Control:
    """Return the two ends of a scale or a range."""
    default = default_of(spot)
    halves = [*(spot.given or default or ()), "", ""][:2]
    labels = spot.ask.entry if isinstance(spot.ask.entry, tuple) else ("From", "To")

    def half(index: int) -> Control:
        def edit(draft: Draft, posted: Sequence[str]) -> None:
            new = [last(posted) if place == index else x for place, x in enumerate(halves)]
            write(spot, draft, new if any(new) and new != default else None)

        inner = spot.entry(index, index, spot.kind.arguments[index], labels[index])
        kind: Any = "numeric" if inner.kind.type in NUMBERS else "line"
        return Control.at(inner, kind, value=halves[index], edit=edit)

    return Control.at(spot, "pair", children=[half(0), half(1)])
