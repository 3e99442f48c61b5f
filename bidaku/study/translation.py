"""A study's usual texts in its own language, wherever its file gives none."""

from collections.abc import Iterator, Mapping
from typing import Any

from bidaku.options import Options, Path, within
from bidaku.stimuli.folder import Folder
from bidaku.study.files.source import MAX_MEGABYTES
from bidaku.study.settings.design import Design
from bidaku.study.wording import Wording
from bidaku.study.wording.catalogue import (
    SUFFIX,
    Catalogue,
    blank_text,
    built_in_text,
    is_english,
    read_catalogue,
    translatable,
)
from bidaku.tasks.base import Phase
from bidaku.tasks.builtin.form import QUESTIONNAIRES


def read_translated(settings: Mapping[str, Any], folder: Folder, files: dict[str, str]) -> Design:
    """Read one cell's settings. The catalogue that they need is kept in `files`."""
    with within(("wording",)):
        language = Wording.read(settings.get("wording", {})).language
    if is_english(language):
        return Design.read(settings)
    file = f"{language}{SUFFIX}"
    with within(("wording", "language")):
        if file not in files:
            files[file] = _catalogue_text(file, language, folder)
        catalogue = read_catalogue(files[file], file)
    given = {**settings, "wording": _phrases(catalogue) | settings["wording"]}
    if isinstance(phases := settings.get("phases"), list):
        # Before they are read, since an exclusion names an answer as participants see it.
        given["phases"] = [_with_questions(each, catalogue) for each in phases]
    design = Design.read(given)
    pairs = zip(design.phases, given["phases"], strict=True)
    return design.model_copy(update={"phases": tuple(_with_prompts(*x, catalogue) for x in pairs)})


def left_in_english(design: Design, files: Mapping[str, str]) -> Iterator[Path]:
    """Yield the settings in which a study in another language still has bidaku's own English."""
    if is_english(language := design.wording.language):
        return
    file = f"{language}{SUFFIX}"
    english = translatable().difference(read_catalogue(files[file], file).translations.values())
    if Wording.model_fields.keys() - design.wording.model_fields_set - {"direction"}:
        yield ("wording",)
    for index, phase in enumerate(design.phases):
        for name in (*phase.worded, *phase.in_english):
            value = _usual(phase, name)
            is_usual = value and name not in phase.model_fields_set
            if is_usual or english.intersection(_texts(value)):
                yield "phases", index, name
        if english.intersection(question.ask for question in phase.asked):
            yield "phases", index, "questions"


def _catalogue_text(file: str, language: str, folder: Folder) -> str:
    if file in folder.contents:
        return folder.text(file, MAX_MEGABYTES)
    # A version that was launched without a catalogue goes on saying what it said.
    return blank_text() if folder.is_launched else built_in_text(language)


def _phrases(catalogue: Catalogue) -> dict[str, str]:
    usual = {name: field.default for name, field in Wording.model_fields.items()}
    return {name: catalogue(x) for name, x in usual.items() if x in catalogue.translations}


def ready_made_questions(name: str, catalogue: Catalogue) -> list[dict[str, Any]]:
    return [
        {key: x if key == "name" else _translated(x, catalogue) for key, x in question.items()}
        for question in QUESTIONNAIRES[name]
    ]


def _with_questions(phase: Any, catalogue: Catalogue) -> Any:
    name = phase.get("questions") if isinstance(phase, dict) else None
    if isinstance(name, str) and name in QUESTIONNAIRES:
        return phase | {"questions": ready_made_questions(name, catalogue)}
    return phase


def _with_prompts(phase: Phase, given: Mapping[str, Any], catalogue: Catalogue) -> Phase:
    usual = {name: _usual(phase, name) for name in phase.worded if name not in given}
    translated = {name: _translated(value, catalogue) for name, value in usual.items()}
    return phase.model_copy(update={k: x for k, x in translated.items() if x != usual[k]})


def _usual(phase: Options, name: str) -> Any:
    """A task's usual prompt can depend on its other settings."""
    return getattr(phase, f"shown_{name}", getattr(phase, name, None))


def _texts(value: Any) -> list[str]:
    return [x for x in (value if isinstance(value, tuple) else [value]) if isinstance(x, str)]


def _translated(value: Any, catalogue: Catalogue) -> Any:
    if isinstance(value, tuple | list):
        return type(value)(_translated(each, catalogue) for each in value)
    return catalogue(value) if isinstance(value, str) else value
