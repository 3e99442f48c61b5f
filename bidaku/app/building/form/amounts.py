"""One control for the number of trials, whichever setting the source of the items calls for."""

from collections.abc import Sequence
from dataclasses import replace
from math import prod

from bidaku.app.building.form.contents import Settings, as_group, as_text
from bidaku.app.building.form.control import Build, Control
from bidaku.app.building.form.spot import Draft, Spot, get_at
from bidaku.stimuli.sets import ItemSet

_LABEL = "Number of trials"


def with_source_stated(spot: Spot) -> Spot:
    """Keep a set to its source, where a change of its other settings would imply another."""
    study, given = spot.study, as_group(spot.given)
    if "from" in given or not study.settings.keys() >= {"items", "language"}:
        return spot
    return replace(spot, implied={**spot.implied, (*spot.path, "from"): study.usual_source(given)})


def with_amounts(spot: Spot, controls: dict[str, list[Control]], build: Build) -> None:
    """Rework the controls of a set of items."""
    study, given = spot.study, as_group(spot.given)
    source = study.sources(given)[0]
    is_grammar = study.is_grammar(source)
    for control in controls["from"]:
        if control.kind == "choice" and not control.value:
            control.choices = {key: x for key, x in control.choices.items() if key}
            control.value = source if source in control.choices else ""
            control.choices = (
                control.choices if control.value else {"": "Choose…", **control.choices}
            )
        control.is_first = control.is_set or len(control.choices) != 1 or not control.value
    has_kinds = any(x[1:] for column, x in study.source_columns(given).items() if column != "form")
    for control in controls["where"]:
        control.is_first = control.is_set or (has_kinds and source != "language")
    unit = controls["words"].pop(0)
    unit.spot = replace(unit.spot, under="get")
    is_usual = unit.spot.holds({"role": "exposure"})
    unit.is_first = bool(given.keys() & {"sentences", "stream"}) or (is_usual and not is_grammar)
    controls["where"] = [*controls["where"], unit]
    if given.keys() & {"sentences", "stream"}:
        for control in controls.get("sentences", ()):
            control.hint = _in_all(control, given)
        return
    kind = study.first(study.group(given.get("foils"), "kind").get("kind"))
    is_dealt_evenly = (
        source == "language" or "weights" in given or kind in ("non-words", "part-words")
    )
    written = [name for name in ("words", "count") if name in given]
    name = written[0] if written else "words" if is_dealt_evenly else "count"
    trials = replace(
        spot.member(ItemSet, name), id=f"{spot.id}-trials", label=_LABEL, anchor=spot.anchor
    )
    control = build(trials.asking(first=True, one_of=None))
    control.placeholder, control.hint = "one for each item", _in_all(control, given)
    if name == "count" and control.edit:
        _take_reuse_along(control, spot)
    controls["words"] = [control]
    if len(written) < 2:
        controls["count"] = []


def _take_reuse_along(count: Control, items: Spot) -> None:
    edit = count.edit

    def with_reuse(draft: Draft, posted: Sequence[str]) -> None:
        assert edit
        edit(draft, posted)
        if "count" not in (now := as_group(get_at(draft.settings, items.path))) and "reuse" in now:
            replace(items.member(ItemSet, "reuse"), implied={}).put(draft, None)

    count.edit = with_reuse


def _in_all(control: Control, items: Settings) -> str:
    """Say what else the number is multiplied by."""
    spot, study = control.spot, control.spot.study
    phase = next(given for _, given in spot.scopes if "task" in given)
    repeats = as_text(study.group(phase.get("order")).get("repeats"))
    foils = study.group(items.get("foils"), "kind")
    factors = {}
    if foils and not spot.holds({"takes_foils": True}):
        count = as_text(foils.get("count", "1"))
        factors["their foils"] = 1 + int(count) if count.isdecimal() else 2
    if repeats.isdecimal() and int(repeats) > 1:
        factors["repeats"] = int(repeats)
    if per := study.texts(items.get("per")):
        return (
            f"For each {' and '.join(per)}"
            + f", before {' and '.join(factors)}" * bool(factors)
            + "."
        )
    if "plus" in items:
        return "Besides those of the items that are mixed in."
    if factors and control.kind == "numeric" and control.value.isdecimal():
        total = int(control.value) * prod(factors.values())
        return f"With {' and '.join(factors)}, that makes {total:,}."
    return ""
