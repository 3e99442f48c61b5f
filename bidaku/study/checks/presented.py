"""The words, recordings and pictures that a trial presents, and whether training had them."""

import re
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from bidaku.language.phones import STRESS, normalise
from bidaku.stimuli.folder import Folder
from bidaku.stimuli.items import JOINT, Item, form_of, is_picture, is_recording
from bidaku.stimuli.scenes import is_scene, written_out
from bidaku.study.checks.planned_runs import PlannedPhase, words_of
from bidaku.study.materials import digest_of
from bidaku.tasks.item_phase import ItemPhase
from bidaku.tasks.trial import Trial

_INAUDIBLE = re.compile(rf"\.|(?<!\S){STRESS}")
"""Stress counts only inside a word, where it can be all that sets a foil apart."""
Exposure = Literal["new", "whole", "in a sequence"]


class Stimulus(NamedTuple):
    place: str
    """`right option`, `wrong option`, `option`, or a cue such as `sound 0` or `picture 1`."""
    names: tuple[str, ...]
    """Its IPA first, where that is known, and then any recording of it."""


def stimuli_of(planned: PlannedPhase, trial: Trial) -> list[Stimulus]:
    """Return what the trial presents. Text beside a sound is a gloss, and does not count."""
    phase, known = planned.phase, planned.source.transcriptions
    options = trial.options if phase.offers_stimuli(trial) else ()
    is_played = phase.plays_options(trial)
    cues = trial.sounds[: -len(options)] if is_played else trial.sounds
    pictures = [each for each in trial.referents if each not in map(written_out, options)]
    found = [Stimulus(f"sound {n}", (known.get(x, x), x)) for n, x in enumerate(cues)]
    found += [Stimulus(f"picture {n}", (picture,)) for n, picture in enumerate(pictures)]
    if not cues:
        texts = _shown(planned, trial) if options else list(trial.parts)
        if "form" in phase.show_columns and len(texts) > 1:
            texts = planned.values(trial, "form")
        found += [Stimulus("text", (text,)) for text in texts if text and not is_picture(text)][:1]
    for place, option in enumerate(options, len(cues)):
        side = "" if trial.key is None else "right " if option == trial.key else "wrong "
        sound = trial.sounds[place] if is_played else option
        found.append(Stimulus(f"{side}option", (known.get(sound, option), sound)))
    return found


def _shown(planned: PlannedPhase, trial: Trial) -> list[str]:
    columns = map(planned.source.exported, planned.phase.show_columns)
    return [value for column in columns for value in trial.values_of(column)]


def names_in(phase: ItemPhase, item: Item) -> Iterator[tuple[str, str]]:
    """Yield what a trial of this item would play or show, as `Stimulus.names`."""
    played = [column for column in phase.played(item) if item.get(column)]
    for column in (*played, *phase.shown(item)):
        if (value := item.get(column)) and (column in played or is_picture(value) or not played):
            yield form_of(item, column), value


class Identities(dict[str, str]):
    """Equal for two spellings of a form, and for two copies of a file."""

    def __init__(self, folder: Folder) -> None:
        self.folder = folder

    def __missing__(self, name: str) -> str:
        if not (is_recording(name) or is_picture(name)):
            self[name] = _INAUDIBLE.sub("", normalise(name))
        elif JOINT in name or is_scene(name):
            parts = (self[each] for each in written_out(name).split(JOINT) if each)
            self[name] = JOINT.join(parts)
        else:
            self[name] = digest_of(name, self.folder)
        return self[name]


class PresentedItems:
    """All that some phases present."""

    def __init__(self, names: Iterable[str], identities: Identities) -> None:
        names = set(names) - {""}
        words = {word for x in names for word in words_of(x)}
        self._identities = identities
        self._whole = {identities[name] for name in names}
        self._words = {identities[word] for word in words}

    @classmethod
    def given(cls, per_run: Iterable[PlannedPhase], identities: Identities) -> "PresentedItems":
        """One participant's."""
        names: list[str] = []
        for planned in per_run:
            names += planned.utterances
            for trial in planned.trials:
                names += (*trial.sounds, *trial.referents)
                if planned.phase.show_columns:
                    names += (*_shown(planned, trial), *trial.values_of("form"))
        return cls(names, identities)

    @classmethod
    def possible(cls, per_run: Iterable[PlannedPhase], identities: Identities) -> "PresentedItems":
        """That of anybody who has the variant of these phases."""
        items = ((x.phase, item) for x in per_run for item in x.source.materials.of_phase(x.phase))
        return cls((n for each in items for names in names_in(*each) for n in names), identities)

    def exposure_to(self, names: Iterable[str]) -> Exposure:
        identities = [self._identities[name] for name in names]
        if not self._whole.isdisjoint(identities):
            return "whole"
        return "new" if self._words.isdisjoint(identities) else "in a sequence"
