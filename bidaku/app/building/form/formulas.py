"""The usual analysis, written by picking its outcome and its comparison."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from bidaku.analysis.declared.usual import as_term, usual_formula, usual_outcome, usual_phase
from bidaku.analysis.links.independence import linking_term
from bidaku.app.building.form.contents import Contents, Settings, as_group, as_list, as_text
from bidaku.app.building.form.control import Button, Control, last
from bidaku.app.building.form.offers import MEASURES, predictors
from bidaku.app.building.form.spot import Draft, Spot, get_at
from bidaku.errors import UserError
from bidaku.study import load_study
from bidaku.study.files.source import Source
from bidaku.tables import column_name
from bidaku.tasks.trial import OPTION_MEANINGS

_TERM = r"(?:[\w.]+|`[^`]+`)"
_TERMS = rf"{_TERM}(?:\s*\*\s*{_TERM})*"
_INTERCEPT = re.compile(rf"\+\s*\(\s*1\s*\|\s*({_TERM})\s*\)\s*")
_USUAL = re.compile(
    rf"\s*({_TERMS})\s*\+\s*\(\s*{_TERMS}\s*\|\s*participant\s*\)\s*((?:{_INTERCEPT.pattern})*)"
)
_FEWEST_FOR_AN_INTERCEPT = 5
_NO_COMPARISON = ("form", "sound", "picture", "foil", "participant", "correct", OPTION_MEANINGS)


def usual_test(study: Contents) -> str:
    phase = usual_phase(list(filter(None, map(study.phase, study.tests))))
    return phase.name if phase else next(reversed(study.tests), "")


def _usual_outcome(study: Contents, analysis: Settings) -> str:
    return usual_outcome(study.phase(next(iter(study.phases_of(analysis)), "")))


def starting_formula(spot: Spot) -> str:
    study, analysis = spot.study, spot.scopes[-1].given
    return usual_formula(_usual_outcome(study, analysis), study.factors) + _links(study, analysis)


def _links(study: Contents, analysis: Settings) -> str:
    """Return the term for chains or pairs, whose people are not independent."""
    with suppress(UserError):
        whole = load_study(Source.frozen(study.file.removesuffix(".yaml"), study.files))
        return linking_term(whole, study.phases_of(analysis))
    return ""


def _outcomes(study: Contents, analysis: Settings) -> list[str]:
    found = []
    for phase in filter(None, map(study.phase, study.phases_of(analysis))):
        found += ["correct"] * phase.has_key() + ["response"] * (phase.response_kind == "binary")
        found += phase.score_columns
    return [_usual_outcome(study, analysis), *found, "log(rt_ms)", "rt_ms"]


def _comparisons(study: Contents, analysis: Settings) -> list[str]:
    """Return the factors, and the columns in which one participant's trials differ."""
    phases = (study.named_phases.get(name, {}) for name in study.phases_of(analysis))
    sets = [items for phase in phases for items in study.sets_of(phase)]
    filters = [as_group(study.first(items.get("where"))) for items in sets]
    fixed = (
        {column_name(c) for c, x in filters[0].items() if len(as_list(x)) == 1}
        if len(sets) == 1
        else set()
    )
    return [
        name
        for name, values in predictors(study, analysis).items()
        if len(values) != 1 and name not in (*_NO_COMPARISON, *fixed)
    ]


def formula_controls(formula: Control, phase: Sequence[Control]) -> list[Control]:
    """Return the choices that write a formula, and the formula itself."""
    spot = formula.spot
    study, analysis = spot.study, spot.scopes[-1].given
    outcome, tilde, model = (each.strip() for each in as_text(spot.given).partition("~"))
    usual = _USUAL.fullmatch(model)
    terms = [x.strip("` ") for x in usual[1].split("*") if x.strip() != "1"] if usual else []

    def compare(draft: Draft, names: Sequence[str]) -> None:
        within = [x for x in names if x not in (*study.crossed, "generation")]
        formula = usual_formula(outcome or _usual_outcome(study, analysis), names, within)
        spot.put(
            draft, f"{formula} {usual[2]}".strip() if usual else formula + _links(study, analysis)
        )

    def tick(draft: Draft, posted: Sequence[str]) -> None:
        kept = [each for each in terms if each in posted]
        compare(draft, kept + [each for each in posted if each and each not in terms])

    def choose(draft: Draft, posted: Sequence[str]) -> None:
        spot.put(draft, f"{last(posted)} ~ {model if tilde else '1 + (1 | participant)'}")

    outcomes = {x: MEASURES.get(x, x) for x in (*_outcomes(study, analysis), outcome) if x}
    controls = [Control("choice", spot, f"{spot.id}-outcome", "Outcome", value=outcome)]
    controls[0].choices, controls[0].edit = outcomes, choose
    comparing, of_items = Control("note", spot, f"{spot.id}-compare", "Compare"), []
    if usual:
        comparing.kind, comparing.chosen, comparing.edit = "ticks", terms, tick
        comparing.choices = {each: each for each in (*_comparisons(study, analysis), *terms)}
        comparing.hint = "With no tick, the mean is compared with chance."
        of_items = [_item_effects(spot, f"{outcome} ~ {model[: usual.start(2)].strip()}", usual[2])]
    else:
        comparing.hint = "The formula is written by hand."
        text = "Pick a comparison instead"
        press = partial(compare, names=list(study.factors))
        comparing.buttons.append(Button(f"{spot.id}-usual", text, text, press))
    if outcome == _usual_outcome(study, analysis):
        for control in phase:
            _let_outcome_follow(control, spot, model)
    return [
        *(
            replace(each, is_first=True, is_accessory=True)
            for each in (*controls, comparing, *of_items)
        ),
        formula,
    ]


def _item_effects(spot: Spot, formula: str, intercepts: str) -> Control:
    """Return the ticks for the random intercepts that follow the usual `formula`."""
    study, chosen = spot.study, [each.strip("`") for each in _INTERCEPT.findall(intercepts)]
    columns = [
        name
        for name, values in predictors(study, spot.scopes[-1].given).items()
        if name not in (*_NO_COMPARISON, *study.crossed, "phase_trial")
        and not 0 < len(values) < _FEWEST_FOR_AN_INTERCEPT
    ]

    def tick(draft: Draft, posted: Sequence[str]) -> None:
        terms = (f"(1 | {as_term(each)})" for each in posted if each)
        spot.put(draft, " + ".join([formula, *terms]))

    control = Control("ticks", spot, f"{spot.id}-items", "Random effects of items", edit=tick)
    control.hint = "Tick what your items are a sample of, so that the result holds for others too."
    control.choices = {"stimulus": "Each stimulus"} | {
        x: x for x in (*columns, *chosen) if x != "stimulus"
    }
    return replace(control, chosen=chosen)


def _let_outcome_follow(phase: Control, formula: Spot, model: str) -> None:
    edit = phase.edit

    def with_outcome(draft: Draft, posted: Sequence[str]) -> None:
        assert edit
        edit(draft, posted)
        analysis = get_at(draft.settings, formula.path[:-1])
        if formula.study.phases_of(analysis):
            analysis["formula"] = f"{_usual_outcome(formula.study, analysis)} ~ {model}"

    phase.edit = edit and with_outcome
