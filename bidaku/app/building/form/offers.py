"""What a control offers: the study's own columns, values, lists, phases and levels."""

from collections.abc import Iterable, Mapping

from bidaku.app.building.form.contents import (
    MOST_KINDS,
    Columns,
    Contents,
    Settings,
    as_group,
    as_list,
    as_text,
    joined,
)
from bidaku.app.building.form.spot import Spot, expanded
from bidaku.asking import Offers
from bidaku.models import LEARNERS
from bidaku.stimuli.item_tables import ItemTable
from bidaku.stimuli.items import is_picture
from bidaku.stimuli.sets import ItemSet
from bidaku.stimuli.sets.foils import Foils
from bidaku.study.declarations import declarations
from bidaku.study.plans.column_names import property_name
from bidaku.tables import column_name
from bidaku.tasks.base import Phase
from bidaku.tasks.pass_rule import RECORDED_MEASURES
from bidaku.tasks.presentation.steps import OPTIONS, Step

COMPLETE = ("tables", "lists", "phases", "tests", "questions", "learners")
"""Nothing but what these offer could be right. A column may be one that only a draw would show."""
MEASURES = {
    "correct": "Whether the answer is right",
    "response": "The answer given",
    "rating": "The rating",
    "rt_ms": "Reaction time (ms)",
    "log(rt_ms)": "Reaction time (log)",
}
_SOURCES = {"language": "The generated language", "items": "The main list"}


def offered(spot: Spot, offers: Offers | None) -> dict[str, str]:
    """Return the values, each with what it is called."""
    if not isinstance(offers, str):
        return dict((offers() if callable(offers) else offers) or {})
    called = {"tables": _SOURCES, "measures": MEASURES}.get(offers, {})
    return {name: called.get(name, name) for name in _names(spot, offers)}


def _names(spot: Spot, offers: str) -> list[str]:
    study, group = spot.study, spot.scopes[-1].given
    match offers:
        case "columns":
            return list(columns_at(spot))
        case "predictors":
            return list(predictors(study, _naming_phases(spot)))
        case "values":
            return _values(spot, spot.key or as_text(group.get("factor")))
        case "tables":
            names = [*["language"] * ("language" in study.settings), *study.tables]
            # A list that a table reads is used through that table.
            read = {source for name in study.tables for source in study.lineage(name)}
            names += [name for name in study.uploaded_lists if name not in read]
            own = [name for name, (_, at) in study.tables.items() if at == spot.path[: len(at)]]
            return [name for name in names if name not in own]
        case "lists":
            return study.uploaded_lists
        case "files" | "pictures":
            return [name for name in sorted(study.assets) if offers == "files" or is_picture(name)]
        case "phases":
            return list(study.named_phases)[1:]
        case "tests":
            return study.tests
        case "measures":
            return _measures(spot)
        case "questions":
            return list(_questions(study))
        case "answers":
            return _questions(study).get(as_text(group.get("question")), [])
        case "learners":
            return list(LEARNERS)
        case "learner settings" if spot.key in LEARNERS:
            return list(declarations(LEARNERS[spot.key].all_settings))
    return []


def columns_at(spot: Spot) -> Columns:
    study = spot.study
    for group, given in reversed(spot.scopes):
        if group is Foils and "from" in given:
            return study.source_columns(given)
        if group is ItemSet:
            return study.source_columns(given)
        if group is ItemTable:
            return study.table_columns(str(spot.setting[spot.setting[0] == "tables"]))
        if issubclass(group, Phase):
            extra: Columns = {OPTIONS: ()} if spot.scopes[-1].group is Step else {}
            return {**study.phase_columns(given), **extra}
    phases = study.phases_of(_naming_phases(spot)) or study.named_phases
    return joined(study.phase_columns(study.named_phases.get(name, {})) for name in phases)


def predictors(study: Contents, analysis: Settings) -> Columns:
    """Return the columns of the export that an analysis could use, with their values."""
    phases = study.phases_of(analysis)
    written = [study.named_phases.get(name, {}) for name in phases]
    made = (dict.fromkeys(task.made_columns, ()) for task in map(study.task_of, written) if task)
    own = joined([*map(study.phase_columns, written), *made])
    found: list[Mapping[str, Iterable[str]]] = [
        study.crossed,
        study.within,
        {property_name(c, study.crossed): own[c] for c in own},
    ]
    found += [{"phase": phases}] * (len(phases) > 1)
    if sittings := as_list(study.settings.get("sittings")):
        found.append({"sitting": [str(number + 1) for number in range(len(sittings) + 1)]})
    found += [{"generation": ()}] * ("chains" in study.settings)
    for code in map(as_group, as_list(study.settings.get("coding"))):
        categories = code.get("categories")
        names = list(categories) if isinstance(categories, dict) else study.texts(categories)
        found.append({as_text(code.get("name")): names})
    found.append({name: as_group(x) for name, x in as_group(analysis.get("columns")).items()})
    return joined([*found, {"phase_trial": (), "participant": (), "correct": ("1", "0")}])


def _naming_phases(spot: Spot) -> Settings:
    return next((given for _, given in reversed(spot.scopes) if "phase" in given), {})


def _values(spot: Spot, column: str) -> list[str]:
    is_exported = spot.setting[0] == "analyses"
    columns = predictors(spot.study, _naming_phases(spot)) if is_exported else columns_at(spot)
    values = columns.get(column) or columns.get(column_name(column), ())
    return list(values) if len(values) <= MOST_KINDS else []


def _measures(spot: Spot) -> list[str]:
    study = spot.study
    own = [as_text(given.get("name")) for group, given in spot.scopes if issubclass(group, Phase)]
    names = own or study.phases_of(_naming_phases(spot))
    scores = [score for phase in filter(None, map(study.phase, names)) for score in phase.scores]
    return ["correct", *scores, *RECORDED_MEASURES]


def _questions(study: Contents) -> dict[str, list[str]]:
    """Return each question's name, with the answers that it offers."""
    found = {}
    for phase in study.written_phases:
        task = study.task_of(phase)
        for name, declared in declarations(task).items() if task else ():
            entry = declared.kind.entry
            if entry and entry.is_group and "ask" in declarations(entry.type):
                for question in as_list(expanded(declared.kind, study.first(phase.get(name)))):
                    options = study.texts(as_group(question).get("options"))
                    found[as_text(as_group(question).get("name"))] = options
    return found
