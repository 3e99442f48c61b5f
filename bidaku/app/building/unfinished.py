"""What a study still has from its starting point, and participants should not meet."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from typing import Any, NamedTuple

from bidaku.errors import UserError
from bidaku.options import Options, Path
from bidaku.study import Cell, Study
from bidaku.study.gallery import ENTRIES, built_in_study
from bidaku.study.settings.design import Design
from bidaku.study.translation import left_in_english
from bidaku.study.wording.catalogue import is_english

PLACEHOLDER = "Write the text here."
_NO_TITLE = "A new study"
_NO_CONSENT = "Say here what the study involves, and ask for consent."
_NO_INSTRUCTIONS = "Say here what to do."
_STARTING_TEXTS = (PLACEHOLDER, _NO_CONSENT, _NO_INSTRUCTIONS)
BLANK = f"""\
title: {_NO_TITLE}
participants_per_cell: 20

phases:
  - name: consent
    task: consent
    text: {_NO_CONSENT}
  - name: instructions
    task: page
    text: {_NO_INSTRUCTIONS}
"""
NO_TRIALS: Path = ("phases",)
"""The path at which a lack of trials is reported."""
_ROLES_WITH_TRIALS = ("exposure", "test", "questionnaire")
_PASSAGE_WORDS = 4
"""So many words in a row are English if a built-in text has them, whatever was edited around."""
_CALLED = {"options": "answer options", "ends": "ends of the scale"}
_Words = tuple[str, ...]


class Unfinished(NamedTuple):
    path: Path
    """Of its setting, with the phases numbered as the file has them."""
    message: str
    blocks_launch: bool


def unfinished(study: Study) -> list[Unfinished]:
    """List what must be written before a launch, and then what has not been translated."""
    return [*to_finish(study), *_in_any_cell(study, _untranslated)]


def to_finish(study: Study, live: Study | None = None) -> list[Unfinished]:
    """List what keeps a study from participants. What they get already, in `live`, does not."""
    known = {each.message for each in to_finish(live)} if live else set()
    return [each for each in _in_any_cell(study, _unwritten) if each.message not in known]


def require_finished(left: Iterable[Unfinished]) -> None:
    if problem := " ".join(each.message for each in left):
        raise UserError(problem)


def _in_any_cell(
    study: Study, find: Callable[[Study, Cell], Iterator[Unfinished]]
) -> list[Unfinished]:
    found: dict[str, Unfinished] = {}
    for cell in study.cells:
        for each in find(study, cell):
            found.setdefault(each.message, each._replace(path=cell.lines.in_file(each.path)))
    return list(found.values())


def has_trials(design: Design) -> bool:
    return any(phase.role in _ROLES_WITH_TRIALS for phase in design.phases)


def _unwritten(study: Study, cell: Cell) -> Iterator[Unfinished]:
    design = cell.design
    if not has_trials(design):
        is_alone = any(has_trials(other.design) for other in study.cells)
        who = f"The group “{cell.label}”" if is_alone else "The study"
        problem = f"{who} has no trials. Add a phase in which people hear, see or answer something."
        yield Unfinished(NO_TRIALS, problem, True)
    if _words(design.title) == _words(_NO_TITLE):
        problem = f"The title is still “{_NO_TITLE}”. Write the one that participants will see."
        yield Unfinished(("title",), problem, True)
    for path, text in _texts(design, ()):
        if any(start in text for start in _STARTING_TEXTS):
            problem = f"{_owner(design, path)} still has its starting text. Write your own."
            yield Unfinished(path, problem, True)


def _untranslated(study: Study, cell: Cell) -> Iterator[Unfinished]:
    design = cell.design
    if is_english(design.wording.language):
        return
    # “No” is also Spanish, which only the study's own word for it can tell.
    own = {_words(design.wording.yes), _words(design.wording.no)}
    paths = [
        path
        for path, text in _texts(design, ())
        if _words(text) not in own and not _english().isdisjoint(_passages(text))
    ]
    for path in (*paths, *left_in_english(design, study.files)):
        # A questionnaire is not named again after its questions.
        if not any(path == each[: len(path)] != each for each in paths):
            yield Unfinished(path, f"Still in English: {_place(design, path)}.", False)


def _texts(setting: Any, path: Path, is_worded: bool = False) -> Iterator[tuple[Path, str]]:
    """Yield each text that participants read, in a setting or below it."""
    if isinstance(setting, Options):
        worded = getattr(setting, "worded", ()) if path else ("title", "debrief")
        for name, value in setting:
            # A step's text is read too, though it cannot be changed without a new version.
            yield from _texts(value, (*path, name), name in (*worded, "text"))
    elif isinstance(setting, tuple):
        for index, each in enumerate(setting):
            yield from _texts(each, path if isinstance(each, str) else (*path, index), is_worded)
    elif isinstance(setting, str) and is_worded:
        yield path, setting


def _words(text: str) -> _Words:
    return tuple(re.findall(r"[^\W\d_]+", text.casefold()))


def _passages(text: str) -> set[_Words]:
    """Return the runs of words in a text. A short text is one run."""
    words = _words(text)
    starts = range(max(len(words) - _PASSAGE_WORDS, 0) + 1)
    return {words[start : start + _PASSAGE_WORDS] for start in starts} - {()}


@cache
def _english() -> frozenset[_Words]:
    """Return the passages of every text of the built-in studies."""
    designs = (cell.design for name in ENTRIES for cell in built_in_study(name).cells)
    texts = {text for design in designs for _, text in _texts(design, ())}
    return frozenset(passage for text in texts for passage in _passages(text))


def _owner(design: Design, path: Path) -> str:
    match path:
        case ("phases", int(index), "questions", int(number), _):
            return f"Question {number + 1} of {design.phases[index].name}"
        case ("phases", int(index), *_):
            return f"The phase “{design.phases[index].name}”"
    return _place(design, path).capitalize()


def _place(design: Design, path: Path) -> str:
    """Name a setting, as in “the prompt of test”."""
    called = _CALLED.get(str(path[-1]), path[-1])
    match path:
        case ("phases", int(index), "questions", int(number), _):
            question = f"question {number + 1} of {design.phases[index].name}"
            return question if path[-1] == "ask" else f"the {called} of {question}"
        case ("phases", int(index), *_):
            return f"the {called} of {design.phases[index].name}"
        case ("sittings", int(index), *_):
            return f"the {called} before sitting {index + 2}"
        case ("wording",):
            return "some of the fixed phrases"
    return f"the {called}"
