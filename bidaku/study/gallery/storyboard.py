"""A study at a glance, as SVG: a trial in which people learn, and one in which they are tested."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from textwrap import shorten
from typing import Any

from bidaku.language.english import counted
from bidaku.study.gallery.example import Example
from bidaku.study.gallery.sketch import Box, Sketch
from bidaku.study.study import Study
from bidaku.tasks.base import Phase
from bidaku.tasks.trial import Trial

WIDTH, HEIGHT = 400, 220
_SCREEN_HEIGHT, _GAP, _MARGIN, _ANSWER_HEIGHT = 156, 24, 10, 30
_LONGEST_SENTENCE = 8
"""A sound of more words is drawn as a stream, and so is a trial of more steps."""
_NARROWEST_LETTER = 7.5
_VOICE_SETTING = re.compile(r"\(\w+=([^,)]*)[^)]*\)")
_SMALL = str.maketrans("-0123456789", "₋₀₁₂₃₄₅₆₇₈₉")


def storyboard(study: Study) -> str:
    """Draw one participant's own trials. The picture follows the reader's light or dark theme."""
    example = Example.of(study)
    sketch, phases = Sketch(WIDTH, HEIGHT, study.folder), _telling_phases(example)
    width = (WIDTH - 2 - _GAP * (len(phases) - 1)) / len(phases)
    for index, phase in enumerate(phases):
        screen = Box(1 + index * (width + _GAP), 1, width, _SCREEN_HEIGHT)
        trials = example.trials_of(phase)
        sketch.rectangle(screen, f"screen {phase.role}", 10)
        _Screen(sketch, example, phase).draw(screen.inset(_MARGIN))
        caption = f"{phase.name} · {_amount(phase, trials)}"
        sketch.text(Box(screen.x, screen.bottom + 6, width, 20), caption, 14, f"name {phase.role}")
        if index:
            sketch.text(Box(screen.x - _GAP, 1, _GAP, _SCREEN_HEIGHT), "→", 18, "muted")
    sketch.text(Box(0, HEIGHT - 30, WIDTH, 22), "  ·  ".join(_facts(study)), 14, "muted")
    return sketch.svg()


def _telling_phases(example: Example) -> Sequence[Phase]:
    """Return the phase that the first analysis is of, after the last that prepares for it."""
    design = example.cell.design
    if design.game:
        return design.game
    phases = [phase for phase in design.phases if phase.item_set]
    analysed = [analysis.phase.partition(",")[0] for analysis in design.analyses]
    test = next((phase for phase in phases if phase.name in analysed[:1]), phases[-1])
    before = phases[: phases.index(test)]
    learning = [phase for phase in before if phase.role == "exposure"][-1:] or before[:1]
    return [*learning, test]


def _amount(phase: Phase, trials: Sequence[Trial]) -> str:
    stream = phase.item_set and phase.item_set.stream
    if stream and len(trials) == 1:
        return counted(stream.words, "word" if trials[0].sounds else "sequence")
    return counted(len(trials), "trial")


def _facts(study: Study) -> Iterator[str]:
    design = study.shared
    if len(study.cells) > 1:
        yield counted(len(study.cells), "group")
    if design.matcher:
        yield "in pairs"
    if design.chains:
        yield f"chains of {design.chains.generations} generations"
    if design.sittings:
        yield counted(len(design.sittings) + 1, "sitting")
    if any(phase.response_kind == "recording" for phase in design.phases):
        yield "spoken answers"


def _written(sound: str) -> str:
    """Write a form without its syllables' dots, and a voice's own setting as a subscript."""
    return _VOICE_SETTING.sub(lambda found: found[1].translate(_SMALL), sound).replace(".", "")


class _Screen:
    """One trial: what is shown and heard, above the way to answer. It goes by the kind of response
    and by what the browser is sent, so a new task needs nothing here."""

    def __init__(self, sketch: Sketch, example: Example, phase: Phase) -> None:
        trial, *self.later = example.trials_of(phase)
        self.sketch, self.phase, self.trial = sketch, phase, trial
        self.stress = phase.delivery(example.cell.design.voice).voice.stress
        self.options: list[dict[str, Any]] = trial.display.get("options", [])
        self.steps: list[dict[str, Any]] = trial.display.get("steps", [])
        self.message = example.message_for(trial)

    def draw(self, box: Box) -> None:
        offered = {option["sound"] for option in self.options if "sound" in option}
        sounds = [sound for index, sound in enumerate(self.trial.sounds) if index not in offered]
        frames = [x["shown"] for x in self.steps if x.get("shown") and "option" not in x]
        shown = max([self.trial.display.get("shown", []), *frames], key=len)
        shown = [{"text": f"“{self.message}”"}] if self.message else shown
        if self.phase.response_kind != "none":
            has_stimulus = bool(sounds or shown)
            height = self._answer_height() if has_stimulus else box.height
            box, answer = box.split(box.height - height)
            self._answer(answer)
        if len(frames) > _LONGEST_SENTENCE:
            self._film(box, [frame[0] for frame in frames])
        elif shown and sounds and not any("text" in each for each in shown):
            above, below = box.split(box.height - 26)
            self._things(above.inset(2), shown)
            self.sketch.spoken(below, "  ".join(map(_written, sounds)))
        elif shown:
            self._things(box.inset(4), shown)
        elif sounds:
            self._speech(box, sounds)

    def _answer_height(self) -> float:
        has_pictures = any("picture" in option for option in self.options)
        rows = len(self._grid()[0]) if self._grid() else 1
        return 84 if has_pictures else (_ANSWER_HEIGHT + 6) * rows

    def _grid(self) -> list[list[dict[str, Any]]]:
        """Return the options, column by column."""
        if grid := self.trial.display.get("grid"):
            return list(grid)
        if any("picture" in option for option in self.options):
            across = (len(self.options) + 1) // 2
            return [self.options[column::across] for column in range(across)]
        return [self.options] if self.options else []

    def _speech(self, box: Box, sounds: Sequence[str]) -> None:
        words = sounds[-1].split()
        wave, text = box.split(box.height * 0.33)
        if self.later and self.phase.response_kind == "none":
            # A pattern shows only in several items.
            sounds = [" – ".join(trial.sounds) for trial in (self.trial, *self.later[:2])]
        self.sketch.waveform(wave.inset(2), sounds[-1], len(words) > _LONGEST_SENTENCE)
        if len(words) <= _LONGEST_SENTENCE:
            lines = text.centred(text.width, min(text.height, 28 * len(sounds))).rows(len(sounds))
            most = int(box.width / _NARROWEST_LETTER)
            texts = [shorten(_written(sound), most, placeholder="…") for sound in sounds]
            for line, each in zip(lines, texts, strict=True):
                # Padded, so that all are set in one size.
                self.sketch.text(line, each.center(max(map(len, texts))), 18)
            return
        if sounds[1:]:
            target, text = text.split(24)
            self.sketch.text(target, f"catch “{_written(sounds[0])}”", 15, "name")
        self.sketch.stream(text, map(self._stressed, words))

    def _stressed(self, word: str) -> str:
        syllables = word.split(".")
        if (place := {"initial": 0, "final": -1}.get(self.stress)) is not None:
            syllables[place] = syllables[place].upper()
        return _written(".".join(syllables))

    def _film(self, box: Box, frames: Sequence[dict[str, Any]]) -> None:
        cells = (cell for row in box.rows(3) for cell in row.columns(4))
        for cell, frame in zip(islice(cells, 12), frames, strict=False):
            self._thing(cell, frame)

    def _things(self, box: Box, shown: Sequence[dict[str, Any]]) -> None:
        """Pictures stand side by side, with any writing under them."""
        written = [each for each in shown if "text" in each or "spelt" in each]
        pictures = [each for each in shown if each not in written]
        parts = box.split(box.height - 26) if written and pictures else (box, box)
        for part, things in zip(parts, (pictures, written), strict=True):
            for cell, thing in zip(part.columns(len(things)), things, strict=True):
                self._thing(cell, thing)

    def _thing(self, box: Box, shown: dict[str, Any]) -> None:
        signs = [sign for word in shown.get("spelt", ()) for sign in word] or shown.get("scene")
        if "sound" in shown:
            self.sketch.spoken(box, _written(self.trial.sounds[shown["sound"]]))
        elif "turn" in shown:
            own = (step for step in self.steps if step.get("option") == shown["turn"])
            frames = [each for step in own for each in step.get("shown", ())]
            for cell, frame in zip(box.columns(len(frames)), frames, strict=True):
                self._thing(cell, frame)
        elif signs := signs or [shown.get("picture", shown.get("text", ""))]:
            row = box.centred(min(box.width, box.height * len(signs)), box.height)
            for cell, sign in zip(row.columns(len(signs)), signs, strict=True):
                if isinstance(sign, int):
                    self.sketch.picture(cell, self.trial.pictures[sign])
                else:
                    self.sketch.text(box if len(signs) == 1 else cell, sign, 19)

    def _answer(self, box: Box) -> None:
        kind, sketch, display = self.phase.response_kind, self.sketch, self.trial.display
        line = box.centred(box.width, _ANSWER_HEIGHT)
        if grid := self._grid():
            self._choice(box, grid)
        elif kind == "binary":
            self._choice(line, [[{"text": "Yes"}], [{"text": "No"}]])
        elif kind == "segmentation":
            self._boundaries(line)
        elif kind == "recording":
            sketch.microphone(line)
        elif kind == "presses":
            self._choice(line.centred(110, line.height), [[{"text": "Space"}]])
        elif "keyboard" in display:
            self._choice(line, [[{"picture": x}] for x in display["keyboard"]["spelt"][0][:5]])
        elif kind == "text":
            sketch.rectangle(line, "button", 6)
            sketch.text(line, "type…", 15, "muted")
        else:
            self._choice(line, [[{"text": str(point)}] for point in range(1, 6)])

    def _choice(self, box: Box, columns: Sequence[Sequence[dict[str, Any]]]) -> None:
        trial = self.trial
        is_listed = self.options and trial.key in trial.options
        right = self.options[trial.options.index(trial.key or "")] if is_listed else None
        box = box.centred(box.width, min(box.height, 50 * len(columns[0])))
        for column, options in zip(box.columns(len(columns)), columns, strict=True):
            for cell, option in zip(column.rows(len(options)), options, strict=True):
                self.sketch.rectangle(cell.inset(2), "button" + " right" * (option is right), 6)
                self._thing(cell.inset(4), option)

    def _boundaries(self, box: Box) -> None:
        syllables = self.trial.display["syllables"]
        cells = box.columns(len(syllables))
        for cell, syllable in zip(cells, syllables, strict=True):
            self._thing(cell, syllable if isinstance(syllable, dict) else {"text": syllable})
        place = 0
        for word in self.trial.stimulus.split()[:-1]:
            place += len(word.split("."))
            self.sketch.rectangle(Box(cells[place].x - 1.5, box.y, 3, box.height), "mark", 1.5)
