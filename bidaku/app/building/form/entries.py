"""Lists of groups, such as questions or steps; and mappings, such as filters or a spelling."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import replace
from typing import Any

from bidaku.app.building.form import renaming
from bidaku.app.building.form.contents import Settings, as_group, as_text
from bidaku.app.building.form.control import Build, Button, Control, flattened, last
from bidaku.app.building.form.formulas import starting_formula, usual_test
from bidaku.app.building.form.inputs import NUMBERS, blank, choice
from bidaku.app.building.form.offers import COMPLETE, columns_at, offered
from bidaku.app.building.form.spot import Draft, Spot, get_at
from bidaku.errors import UserError
from bidaku.language.english import capitalised
from bidaku.study.declarations import SettingType, declarations, merged
from bidaku.tables import column_name


def started(spot: Spot, start: Any) -> Any:
    """Return a value to begin with. What a group needs is filled in from the study's own."""
    if not spot.kind.is_group:
        return deepcopy(start) if start is not None else _first_offer(spot, ()) or blank(spot)
    if isinstance(start, str):
        return start
    given = deepcopy(dict(start or {}))
    for name, declared in (known := declarations(spot.kind.type)).items():
        if (declared.is_needed or name in given) and not given.get(name):
            member = replace(spot, given=given).member(spot.kind.type, name)
            is_formula = member.ask.control == "formula"
            value = starting_formula(member) if is_formula else _first_offer(member, given.values())
            given[name] = value or blank(member)
    return {name: given[name] for name in known if name in given}


def _first_offer(spot: Spot, taken: Any) -> str:
    if spot.ask.offers == "tests":
        return usual_test(spot.study)
    is_choice = spot.kind.type is not str and not spot.kind.entry and not spot.ask.offers
    offers = list(choice(spot).choices if is_choice else offered(spot, spot.ask.offers))
    offers = offers[::-1] if spot.ask.offers == "phases" else offers
    is_free = spot.ask.control == "template" or spot.ask.offers == "new columns"
    return "" if is_free else next((x for x in offers if x and x not in taken), "")


def _noun(spot: Spot) -> str:
    return as_text(spot.ask.entry) or "entry"


def _adding(noun: str) -> str:
    return f"Add {'an' if noun[0] in 'aeiou' else 'a'} {noun}"


def entries(spot: Spot, build: Build) -> Control:
    noun, given, kind = _noun(spot), spot.given or [], spot.kind.arguments[0]

    def changed(draft: Draft, new: list[Any]) -> None:
        spot.put(draft, new or ([] if spot.must_stay else None))

    def entry(index: int) -> Control:
        control = build(spot.entry(index, index, kind, f"{capitalised(noun)} {index + 1}"))
        before, after, name = given[:index], given[index + 1 :], control.label.lower()
        if index:
            moved = [*before[:-1], given[index], before[-1], *after]
            up = Button(
                f"{control.id}-up", "Move up", f"Move up {name}", lambda x: changed(x, moved)
            )
            control.buttons.append(up)
        id = f"{control.id}-remove"
        control.buttons.append(
            Button(id, "Remove", f"Remove {name}", lambda x: changed(x, before + after))
        )
        return control

    def add(draft: Draft) -> None:
        inner = spot.entry(len(given), len(given), kind, "")
        new = started(inner, spot.ask.start)
        if "name" in as_group(new):
            taken = [as_group(each).get("name") for each in given]
            taken += offered(spot, "questions") if noun == "question" else ()
            new["name"] = renaming.unused(new["name"], taken, "_")
        changed(draft, [*given, new])
        draft.focus = _first_input(build(replace(inner, given=new)))

    buttons = [Button(f"{spot.id}-add", _adding(noun), _adding(noun), add)]
    return Control.at(
        spot, "entries", children=list(map(entry, range(len(given)))), buttons=buttons
    )


def _first_input(control: Control) -> str:
    return next((each.id for each in flattened([control]) if each.edit and each.is_first), "")


def mapping(spot: Spot, build: Build) -> Control:
    rows, given = _Rows(spot, build), spot.given or {}
    is_number = SettingType.of(rows.value_type).type in NUMBERS
    if is_number and not given and (key := rows.usual_key()):
        # The first number can be typed at once, beside the likeliest key.
        children = [rows.row(key, 0)]
    else:
        children = [*(rows.row(key, at) for at, key in enumerate(given)), rows.new_key()]
    control = Control.at(spot, "entries", children=children)
    # A filter is of no use until the items have a column to filter by.
    control.is_first &= bool(given or rows.choices or not rows.is_chosen)
    return control


class _Rows:
    def __init__(self, spot: Spot, build: Build) -> None:
        self.spot, self.build, self.given = spot, build, spot.given or {}
        key_type, self.value_type = spot.kind.arguments
        own = merged(SettingType.of(key_type).marks)
        self.keys, self.is_name = spot.ask.keys or own.offers, own.control == "name"
        self.is_chosen = self.keys not in (None, "new columns")
        self.choices = offered(spot, self.keys)

    def usual_key(self) -> str:
        """Return the column that a limit is most likely about: the right answer, for a run."""
        spot = self.spot
        if spot.ask.start in self.choices:
            return str(spot.ask.start)
        keys = [as_text(given.get("key")) for _, given in spot.scopes]
        kinds = [c for c, values in columns_at(spot).items() if len(values) > 1 and c != "form"]
        return next((x for x in (*keys, *kinds, *self.choices) if x in self.choices), "")

    def _value_spot(self, key: str, position: int) -> Spot:
        return self.spot.entry(key, position, self.value_type, key)

    def _write(self, draft: Draft, new: Settings) -> None:
        self.spot.put(draft, new or ({} if self.spot.must_stay else None))

    def row(self, key: str, position: int) -> Control:
        spot, inner = self.spot, self._value_spot(key, position)
        if len(self.given) < 2 and inner.kind.type in NUMBERS and key == self.usual_key():
            inner = replace(inner, anchor=spot.anchor)
        value = self.build(inner)
        rest = {name: each for name, each in self.given.items() if name != key}
        id, label = f"{value.id}-remove", f"Remove {key}"
        buttons = [Button(id, "Remove", label, lambda draft: self._write(draft, rest))]

        def rename(draft: Draft, posted: Sequence[str]) -> None:
            if (new := self._typed_key(posted, key)) != key:
                self._rename(draft, key, new, position)

        head = self._key_control(
            f"{inner.id}-key", f"{capitalised(_noun(spot))} {position + 1}", key
        )
        head.edit = rename
        row = Control.at(inner, "row", id=f"{inner.id}-row", head=head, children=[value])
        return replace(row, buttons=buttons * (key in self.given), is_accessory=True)

    def _key_control(self, id: str, label: str, key: str) -> Control:
        if not self.is_chosen or not self.choices:
            return Control("name" if key else "new", self.spot, id, label, value=key)
        taken = {column_name(each) for each in self.given} - {column_name(key)}
        choices = {x: called for x, called in self.choices.items() if column_name(x) not in taken}
        key = column_name(key) if key not in choices and column_name(key) in choices else key
        choices = choices if key in choices else {key: key or f"{label}…", **choices}
        is_open = self.keys not in COMPLETE and isinstance(self.keys, str)
        return Control("choice", self.spot, id, label, value=key, choices=choices, is_open=is_open)

    def _typed_key(self, posted: Sequence[str], old: str) -> str:
        noun, key = _noun(self.spot), last(posted)
        if self.is_name:
            key = renaming.as_name(key, "-" if self.spot.ask.names == "tables" else "_", "list")
        if not key or key == "by":
            raise UserError(f"“{key}” cannot name a {noun}. Type another name, or remove it.")
        taken = [*self.given, *(("items", "language") if self.spot.ask.names == "tables" else ())]
        if key != old:
            renaming.require_free(key, taken, noun)
        return key

    def _rename(self, draft: Draft, old: str, new: str, position: int) -> None:
        spot, study = self.spot, self.spot.study
        if spot.ask.names == "within":
            draft.settings = renaming.factor_renamed(study, old, new)
        elif spot.path[0] == "within":
            draft.settings = renaming.level_renamed(study, spot.key, old, new)
        elif spot.ask.names == "tables":
            draft.settings = renaming.named_anew(study, "tables", old, new)
            spot.put(draft, renaming.with_key(get_at(draft.settings, spot.path), old, new))
        elif self.keys == "new columns" and spot.setting[0] in ("items", "tables"):
            table = str(spot.setting[spot.setting[0] == "tables"])
            is_made = spot.setting[-1] == "columns"
            draft.settings = renaming.column_renamed(study, table, old, new, is_made=is_made)
        else:
            if spot.ask.names == "categories":
                draft.settings = renaming.category_renamed(study, spot.scopes[-1].given, old, new)
            # Another column has other values.
            is_new = old not in self.given or spot.ask.offers == "values"
            value = self._start(new, position) if is_new else self.given[old]
            self._write(draft, renaming.with_key(self.given | {old: value}, old, new))

    def _start(self, key: str, position: int) -> Any:
        spot, inner = self.spot, self._value_spot(key, position)
        has_start = not spot.ask.one_of and inner.kind.type not in NUMBERS
        return started(inner, spot.ask.start if has_start else None)

    def new_key(self) -> Control:
        def add(draft: Draft, posted: Sequence[str]) -> None:
            if last(posted):
                key, position = self._typed_key(posted, ""), len(self.given)
                value = self._start(key, position)
                self._write(draft, self.given | {key: value})
                inner = replace(self._value_spot(key, position), given=value)
                draft.focus = _first_input(self.build(inner))

        id = f"{self.spot.id}-new-{len(self.given)}"
        control = self._key_control(id, _adding(_noun(self.spot)), "")
        control.edit = add
        return control
