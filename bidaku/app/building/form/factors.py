"""The groups of a study: its factors and their levels, as rows to add, rename and remove."""

import re
from collections.abc import Sequence
from dataclasses import replace
from string import ascii_uppercase
from typing import Any

from bidaku.analysis.declared.usual import as_term
from bidaku.app.building.form import renaming
from bidaku.app.building.form.contents import OTHERWISE, Settings, as_group, as_list
from bidaku.app.building.form.control import Button, Control, last
from bidaku.app.building.form.spot import Draft, Spot
from bidaku.app.building.form.varying import branch_for
from bidaku.errors import UserError
from bidaku.language.english import comma_separated

_HINT = (
    "Each person gets one level of each factor. "
    "Any setting can then differ between the groups: look for “Vary by” under it."
)
_LONGEST_LEVEL = 60


def factor_controls(spot: Spot) -> Control:
    factors = spot.study.factors

    def add(draft: Draft) -> None:
        name = renaming.unused("group", [*spot.study.crossed, *spot.study.within], "_")
        spot.put(draft, as_group(spot.given) | {name: ["A", "B"]})
        draft.focus = f"{spot.id}-{len(factors)}-name"

    places = (spot.entry(name, at, str, f"Factor {at + 1}") for at, name in enumerate(factors))
    buttons = [Button(f"{spot.id}-add", "Add a factor", "Add a factor", add)]
    control = Control.at(spot, "entries", children=list(map(_factor, places)), buttons=buttons)
    return replace(control, label="Between-participant factors", hint=_HINT, is_first=True)


def _factor(spot: Spot) -> Control:
    study, factor = spot.study, spot.key
    levels = study.factors[factor]

    def rename(draft: Draft, posted: Sequence[str]) -> None:
        if (new := renaming.as_name(last(posted), "_", "factor")) != factor:
            draft.settings = renaming.factor_renamed(study, factor, new)

    def remove(draft: Draft) -> None:
        draft.settings = _without_factor(draft.settings, factor, levels)

    def add_level(draft: Draft) -> None:
        letters = (each for each in ascii_uppercase[len(levels) :] if each not in levels)
        new = next(letters, renaming.unused("level", levels))
        draft.settings = _with_level(draft.settings, factor, levels, new)
        draft.focus = f"{spot.id}-{len(levels)}"

    name = Control.at(spot, "name", id=f"{spot.id}-name", label="Name of the factor", value=factor)
    rows = Control.at(spot, "entries", id=f"{spot.id}-levels", label="Levels")
    name.edit, rows.children = rename, [_level(spot, at) for at in range(len(levels))]
    rows.buttons.append(
        Button(f"{spot.id}-add", "Add a level", f"Add a level to {factor}", add_level)
    )
    buttons = [Button(f"{spot.id}-remove", "Remove", f"Remove the factor {factor}", remove)]
    return Control.at(spot, "box", children=[name, rows], buttons=buttons)


def _level(of: Spot, position: int) -> Control:
    study, factor = of.study, of.key
    levels = study.factors[factor]
    level, spot = levels[position], replace(of, given=levels).entry(position, position, str, "")

    def rename(draft: Draft, posted: Sequence[str]) -> None:
        new = " ".join(last(posted).split())
        if new in ("", "by", OTHERWISE) or "," in new or len(new) > _LONGEST_LEVEL:
            raise UserError(f"“{new:.60}” cannot name a level. Use a short name with no comma.")
        if new != level:
            draft.settings = renaming.level_renamed(study, factor, level, new)

    def remove(draft: Draft) -> None:
        draft.settings = _without_level(draft.settings, factor, levels, level)

    name = Control.at(spot, "name", label=f"Level {position + 1}", value=level, edit=rename)
    buttons = [Button(f"{spot.id}-remove", "Remove", f"Remove {level}", remove)] * (len(levels) > 1)
    return Control.at(
        spot, "row", id=f"{spot.id}-row", head=name, buttons=buttons, is_accessory=True
    )


def _with_level(settings: Settings, factor: str, levels: list[str], new: str) -> Settings:
    """Add a level, which starts with the last one's value of every setting that differs."""

    def branches(varied: Settings) -> Settings:
        model = branch_for(varied, levels[-1]) if levels else None
        if len(varied) == 1 or model is None:
            return varied
        return varied | {new: varied.get(OTHERWISE, model)}

    settings["factors"][factor] = [*levels, new]
    return as_group(renaming.with_branches(settings, factor, branches))


def _without_level(settings: Settings, factor: str, levels: list[str], level: str) -> Settings:
    def branches(varied: Settings) -> Any:
        keys = {key: [x for x in comma_separated(key) if x != level] for key in varied}
        kept = {", ".join(keys[key]): value for key, value in varied.items() if keys[key]}
        return kept if len(kept) > 1 or len(varied) == 1 else branch_for(varied, level)

    settings["factors"][factor] = [each for each in levels if each != level]
    for analysis in map(as_group, as_list(settings.get("analyses"))):
        if as_group(analysis.get("reference")).get(factor) == level:
            _drop(analysis, "reference", factor)
        if level in (wanted := as_list(as_group(analysis.get("where")).get(factor))) and wanted[1:]:
            wanted.remove(level)
    return as_group(renaming.with_branches(settings, factor, branches))


def _without_factor(settings: Settings, factor: str, levels: list[str]) -> Settings:
    """Give everybody what the first level had, and take the factor out of the analyses."""
    first = levels[0] if levels else ""

    def value(varied: Settings) -> Any:
        own = first if len(varied) == 1 else branch_for(varied, first)
        return own if own is not None else next(x for key, x in varied.items() if key != "by")

    _drop(settings, "factors", factor)
    term = rf"(?<![\w.`]){re.escape(as_term(factor))}(?![\w.`(])"
    for analysis in map(as_group, as_list(settings.get("analyses"))):
        for name in ("where", "coding", "reference"):
            _drop(analysis, name, factor)
        if isinstance(formula := analysis.get("formula"), str):
            formula = re.sub(rf"\s*[*:]\s*{term}|{term}\s*[*:]\s*|\s*\+\s*{term}", "", formula)
            analysis["formula"] = re.sub(rf"(?<=~)\s*{term}", " 1", formula)
    return as_group(renaming.with_branches(settings, factor, value))


def _drop(group: Settings, name: str, key: str) -> None:
    if key in as_group(group.get(name)):
        del group[name][key]
        if not group[name]:
            del group[name]
