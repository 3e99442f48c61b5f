"""An example participant's trials in one phase, as a table and for the player."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from hashlib import sha256
from html import escape
from typing import Any, NamedTuple

from bidaku.app.building.copy_files import CopyFiles
from bidaku.app.building.preview.drawing import (
    drawing_of,
    duration,
    file_indices,
    participant,
)
from bidaku.app.building.preview.playing import feedback_on, media_of, playable
from bidaku.errors import UserError
from bidaku.stimuli.items import is_recording
from bidaku.study import Cell
from bidaku.study.checks.length import Stopwatch
from bidaku.study.settings.mixed_phases import group_of
from bidaku.study.wording import Wording
from bidaku.tasks.presentation.markdown import to_html
from bidaku.tasks.trial import Content, Trial

PAGE = 50
_ABOUT_ANSWERS = ("analyses", "exclude", "coding", "bonuses")
_MOST_COLUMNS = 4
_MOST_KINDS = 16
_LONGEST_CELL = 48


class Who(NamedTuple):
    group: int
    person: int


class ExampleRow(NamedTuple):
    number: int
    """From 1, in its phase and any that it is mixed with."""
    cells: Sequence[str]


class Example(NamedTuple):
    title: str = ""
    """The names of the phases that it is of."""
    note: str = ""
    """Why it has no trials, or how they differ from real ones."""
    total: int = 0
    columns: Sequence[str] = ()
    rows: Sequence[ExampleRow] = ()
    tallies: Sequence[tuple[str, str]] = ()
    """Each column that has a few kinds, and how often each comes in the whole phase."""
    trials: Sequence[dict[str, Any]] = ()
    wording: str = ""
    """This changes when the participant's page must be loaded again."""


def example(contents: CopyFiles, state: str, who: Who, wanted: int | str, first: int) -> Example:
    """Return a page of trials. `wanted` is a phase's index in the file, or a part of the study.

    The `state` goes into the names of the trials' files, so that these outlast later edits.
    """
    try:
        drawn = participant(contents, *who)
    except UserError:
        drawn = None
    if not (drawn and (cell := drawn.cell) and drawn.plan):
        return Example(note="Nothing can be shown until the mistakes are mended.")
    design, indices = cell.design, file_indices(cell)
    blank = Example(wording=sha256(design.wording.model_dump_json().encode()).hexdigest()[:12])
    if wanted == "ending":
        return _ending(cell, blank)
    index = wanted if isinstance(wanted, int) else _most_telling(cell, wanted)
    if index in drawn.set_aside or _avoids_any(cell, index, drawn.set_aside):
        return blank._replace(note="This can be shown once the mistakes are mended.")
    if index not in indices.values():
        return blank._replace(note="This group skips this phase.")
    span = group_of(design.phases, list(indices.values()).index(index))
    names = [design.phases[each].name for each in span]
    placed = [x for x in drawn.plan.placed if x[0]["phase"] in names and x[0]["attempt"] == 1]
    first = min(max(first, 0), max(len(placed) - 1, 0)) // PAGE * PAGE
    trials = [Trial(**place, **vars(content)) for place, content in placed[first : first + PAGE]]
    columns = _columns(trials, cell, is_mixed=len(names) > 1)
    watch = Stopwatch(design, drawing_of(contents).recordings)
    prefix = f"{state}~{who.group}~{who.person}"
    uploads = sha256(repr(sorted(contents.assets.items())).encode()).hexdigest()[:12]
    is_game = design.matcher is not None and design.matcher.name in names
    return blank._replace(
        title=" and ".join(names),
        note="You take both roles here, and no message is passed on." * is_game,
        total=len(placed),
        columns=list(columns),
        rows=[
            ExampleRow(first + n + 1, [x[n] for x in columns.values()]) for n in range(len(trials))
        ],
        tallies=list(_tallies([content for _, content in placed], columns)),
        trials=[
            playable(_as_welcome(each, cell), watch, f"{prefix}~{each.number}")
            | {"pictures": [f"{uploads} {name}" for name in each.pictures]}
            | {"heard": _heard(each, watch)}
            for each in trials
        ],
    )


def _avoids_any(cell: Cell, index: int, set_aside: Iterable[int]) -> bool:
    """Return whether a phase's items must be new, and what came before it could not be drawn."""
    indices = file_indices(cell)
    sets = (x.item_set for x in cell.design.phases if indices[x.name] == index and x.item_set)
    is_new = any(part.unheard for each in sets for part in each.parts)
    return is_new and any(each < index for each in set_aside)


def _as_welcome(trial: Trial, cell: Cell) -> Trial:
    """People read the consent text on the page that their link opens, with the title."""
    design = cell.design
    if not (design.consent and trial.phase == design.consent.name):
        return trial
    contact = f"{design.wording.contact} {design.contact}" * bool(design.contact)
    html = f"<h1>{escape(design.title)}</h1>{trial.display['html']}"
    return replace(trial, display={"html": f'{html}<p class="hint">{escape(contact)}</p>'})


def _most_telling(cell: Cell, part: str) -> int:
    """Return the phase in which a change to this part of the study is most likely to be seen."""
    phases = cell.design.phases
    with_items = [each for each in phases if each.item_set]
    tests = [each for each in with_items if each.role == "test"] * (part in _ABOUT_ANSWERS)
    shown = iter([] if part == "about" else tests or with_items)
    return file_indices(cell)[next(shown, phases[0]).name]


def _ending(cell: Cell, blank: Example) -> Example:
    wording = cell.design.wording
    ending = {
        "heading": wording.finished,
        "html": to_html(f"{wording.saved}\n\n{cell.design.debrief}"),
    }
    return blank._replace(title="the ending", trials=[{"ending": ending}])


def _columns(trials: Sequence[Trial], cell: Cell, *, is_mixed: bool) -> dict[str, list[str]]:
    """Return what was presented and the key, then the items' columns that tell most."""
    columns = {
        "Phase": [trial.phase * is_mixed for trial in trials],
        "Presented": [trial.stimulus for trial in trials],
        "Right answer": [trial.key or "" for trial in trials],
    }
    names = {name: None for trial in trials for name in trial.properties}
    own = {name: [trial.properties.get(name, "") for trial in trials] for name in names}
    telling = [
        name
        for name, values in own.items()
        if values not in columns.values() and name not in cell.design.run_columns
    ]
    # A column that sorts the items into a few kinds says more than one that names each, or none.
    telling.sort(key=lambda name: not 1 < len(set(own[name])) <= max(len(trials) // 2, 2))
    columns |= {name: own[name] for name in telling[:_MOST_COLUMNS]}
    return {name: list(map(_short, values)) for name, values in columns.items() if any(values)}


def _short(text: str) -> str:
    return text if len(text) <= _LONGEST_CELL else f"{text[:_LONGEST_CELL].rstrip()}…"


def _heard(trial: Trial, watch: Stopwatch) -> str:
    """Return all that a trial plays, which a still screen does not show, and for how long."""
    with suppress(UserError):
        if seconds := sum(watch.sound_seconds(trial)):
            return f"Plays for {duration([seconds])}: {' | '.join(trial.sounds)}"
    return ""


def _tallies(trials: Sequence[Content], columns: Iterable[str]) -> Iterator[tuple[str, str]]:
    stimuli = {each.parts for each in trials}
    if 1 < len(stimuli) < len(trials):
        yield "Repeats", f"{len(stimuli):,} different stimuli in {len(trials):,} trials"
    sequences = (x for each in trials for x in each.sounds if " " in x and not is_recording(x))
    counts = {"Words": Counter(word for each in sequences for word in each.split())}
    counts["Right answer"] = Counter(each.key for each in trials if each.key)
    own = (name for name in columns if name not in counts)
    counts |= {name: Counter(x.properties.get(name, "") for x in trials) for name in own}
    for name, kinds in counts.items():
        if 1 < len(kinds) <= _MOST_KINDS:
            yield (
                name,
                ", ".join(f"{_short(x) or '(blank)'} ×{n:,}" for x, n in sorted(kinds.items())),
            )


def wording_of(contents: CopyFiles, group: int) -> Wording:
    cell = participant(contents, group, 0).cell
    return cell.design.wording if cell else Wording()


def media(contents: CopyFiles, who: Who, number: int, part: str) -> tuple[str, bytes]:
    return media_of(*_trial(contents, who, number), part)


def feedback(contents: CopyFiles, who: Who, number: int, response: Any) -> dict[str, Any]:
    return feedback_on(_trial(contents, who, number)[1], response)


def _trial(contents: CopyFiles, who: Who, number: int) -> tuple[Cell, Trial]:
    drawn = participant(contents, *who)
    if not (drawn.cell and drawn.plan and 1 <= number <= len(drawn.plan.placed)):
        raise UserError("There is no such trial.")
    place, content = drawn.plan.placed[number - 1]
    return drawn.cell, Trial(**place, **vars(content))
