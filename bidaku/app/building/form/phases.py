"""Adding, moving, copying and removing phases."""

from copy import deepcopy
from dataclasses import replace
from typing import Any, NamedTuple

from bidaku.app.building.form.changes import Changed
from bidaku.app.building.form.contents import Settings, as_group, as_list
from bidaku.app.building.form.inputs import in_its_language
from bidaku.app.building.form.renaming import unused
from bidaku.app.building.form.spot import as_help, set_at
from bidaku.app.building.form.study_form import StudyForm
from bidaku.app.building.unfinished import PLACEHOLDER
from bidaku.asking import Starter
from bidaku.errors import UserError
from bidaku.options import look_up
from bidaku.study.declarations import declarations, summary
from bidaku.study.files.editing import with_swapped
from bidaku.study.settings.design import Design
from bidaku.tasks import TASKS
from bidaku.tasks.base import Phase

_HEADINGS = {
    "exposure": "Learning",
    "test": "Test",
    "instructions": "Text and questions",
    "questionnaire": "Text and questions",
    "consent": "Before the start",
    "screening": "Before the start",
}


class Offer(NamedTuple):
    key: str
    heading: str
    title: str
    about: str


def _starters(name: str, task: type[Phase]) -> dict[str, list[Starter]]:
    """Return the ways to start a task, by their titles."""
    about = as_help(summary(task), task).partition(". ")[0].rstrip(".") + "."
    usual = Starter(name.replace("-", " ").capitalize(), name)
    found: dict[str, list[Starter]] = {}
    for each in vars(task).get("starters") or [usual]:
        whole = replace(each, about=each.about or about)
        found.setdefault(each.title, []).append(whole)
    return found


def _ways() -> dict[str, tuple[str, list[Starter]]]:
    return {
        f"{name}-{number}": (name, starters)
        for name, task in TASKS.items()
        for number, starters in enumerate(_starters(name, task).values(), 1)
    }


def offered_phases(form: StudyForm) -> list[Offer]:
    has_consent = any(each.task and each.task.role == "consent" for each in form.phases)
    return [
        Offer(key, heading, starters[0].title, starters[0].about)
        for role, heading in _HEADINGS.items()
        for key, (name, starters) in _ways().items()
        if TASKS[name].role == role and not (role == "consent" and has_consent)
    ]


def with_phase(form: StudyForm, offer: str, after: int) -> Changed:
    """Add a phase that works with the study's items. A study with none gets a language."""
    name, starters = look_up("kind of phase", offer, _ways())
    task, settings = TASKS[name], deepcopy(form.settings)
    if "items" in task.model_fields and not form.tables and "language" not in settings:
        settings["language"] = deepcopy(declarations(Design)["language"].ask.start)
    now = form.with_files({form.file: form.text_with(settings)})
    source = _source(now, starters[0])
    kinds = {
        "any": True,
        "language": _is_run_together(now, source),
        "grammar": now.is_grammar(source),
    }
    kinds["foils"] = "foil" in now.table_columns(source)
    starter = next((each for each in starters if kinds[each.suits]), starters[-1])
    phase = {"name": unused(starter.name, form.named_phases), "task": name}
    phase |= in_its_language(form, task, deepcopy(dict(starter.settings)))
    for key, declared in declarations(task).items():
        if declared.is_needed and declared.kind.type is str:
            phase.setdefault(key, PLACEHOLDER)
    if "items" in task.model_fields:
        _draw_on(now, settings, phase, source, starter)
    phases = settings["phases"] = as_list(settings.get("phases"))
    first = int(bool(form.phases and form.phases[0].task and form.phases[0].task.role == "consent"))
    index = 0 if task.role == "consent" else min(max(after + 1, first), len(phases))
    phases.insert(index, phase)
    return _changed(form, form.text_with(settings), index, f"Add {phase['name']}")


def _is_run_together(form: StudyForm, source: str) -> bool:
    """Return whether a source is words to find in speech, whose syllables can make foils."""
    sets = (items for phase in form.written_phases for items in form.sets_of(phase))
    is_in_stream = any("stream" in items and source in form.sources(items) for items in sets)
    return source == "language" or (is_in_stream and "sound" not in form.table_columns(source))


def _source(form: StudyForm, starter: Starter) -> str:
    usual = form.usual_source(as_group(starter.settings.get("items")))
    return usual if usual in ("language", *form.tables) else next(iter(form.tables), usual)


def _draw_on(
    form: StudyForm, settings: Settings, phase: Settings, source: str, starter: Starter
) -> None:
    """Fit a new phase to what its source has."""
    columns = form.table_columns(source)
    if starter.needs_pictures and "picture" not in columns:
        if source == "language":
            source, settings["items"] = "items", {"from": "language", "pictures": "shapes"}
        else:
            table, path = form.tables[source]
            set_at(settings, path, table | {"pictures": "shapes"})
    elif columns and "form" not in columns:
        own = "picture" if "picture" in columns else next(iter(columns))
        if "sound" not in columns:
            phase |= {"play": "none", "show": own}
        if phase.get("show") == "form":
            phase["show"] = own
        if phase.get("key") == "form":
            del phase["key"]
    if source not in ("items", "language"):
        phase["items"] = {"from": source, **phase.get("items", {})}


def with_phase_copied(form: StudyForm, index: int) -> Changed:
    settings, name = deepcopy(form.settings), _title(form, index)
    copy = as_group(settings["phases"][index]) | {"name": unused(name, form.named_phases)}
    settings["phases"].insert(index + 1, copy)
    return _changed(form, form.text_with(settings), index + 1, f"Copy {name}")


def with_phase_moved(form: StudyForm, index: int, to: int) -> Changed:
    name, text = _title(form, index), form.files[form.file]
    to = min(max(to, 0), len(form.phases) - 1)
    for place in range(index, to) if index < to else range(index - 1, to - 1, -1):
        text = with_swapped(text, ("phases", place))
    return _changed(form, text, to, f"Move {name}")


def without_phase(form: StudyForm, index: int) -> Changed:
    """Remove a phase. Where it was one of several that something names, the others stay."""
    settings, name = deepcopy(form.settings), _title(form, index)
    if len(form.phases) == 1:
        raise UserError("A study needs a phase. Add another before you remove this one.")
    del settings["phases"][index]
    for entry in map(
        as_group, (*as_list(settings.get("analyses")), *as_list(settings.get("coding")))
    ):
        if name in (names := form.phases_of(entry)) and names[1:]:
            entry["phase"] = _but(names, name)
    for blocks in map(as_group, as_group(settings.get("within")).values()):
        blocks |= {level: _but(x, name) for level, x in blocks.items() if isinstance(x, list)}
    return _changed(form, form.text_with(settings), max(index - 1, 0), f"Remove {name}")


def _but(names: list[Any], name: str) -> list[Any]:
    return [each for each in names if each != name]


def _title(form: StudyForm, index: int) -> str:
    if not 0 <= index < len(form.phases):
        raise UserError("There is no such phase any more. Look at the timeline again.")
    return form.phases[index].title


def _changed(form: StudyForm, text: str, index: int, said: str) -> Changed:
    return Changed({**form.files, form.file: text}, f"phase-{index}", "", said)
