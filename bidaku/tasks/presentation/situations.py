"""Trials as a cross-situational learner meets them: words, and what they might refer to.

A simulation reads these from its trials, and a fit from the export's columns of the same names.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, Self

from bidaku.language.learner_input import NameChoice, ReferentChoice, Situation, SituationEvent
from bidaku.language.phones import without_voice
from bidaku.stimuli.items import JOINT, form_of, is_file_name, is_picture
from bidaku.stimuli.scenes import written_out
from bidaku.tasks.trial import Trial, flattened

WORDS, REFERENTS, KEY, FEEDBACK = "trial_words", "trial_referents", "trial_key", "trial_feedback"
SITUATION_COLUMNS = {
    WORDS: "The words of a trial that has both words and referents, joined by ` | `.",
    REFERENTS: "The pictures that came with them, or else the texts, joined by ` | `.",
    KEY: "The right option, in a choice among either.",
    FEEDBACK: "1 if the participant was then told the right option.",
}
_NAMING_COLUMNS = ("form", "label")


class Presented(NamedTuple):
    """What one trial presented. In a choice, either the words or the referents are the options."""

    words: tuple[str, ...] = ()
    referents: tuple[str, ...] = ()
    key: str = ""
    has_feedback: bool = False

    @classmethod
    def in_trial(cls, trial: Trial) -> Self:
        """It is empty unless the trial has both words and referents."""
        if not trial.options:
            words = tuple(part for part in trial.parts if part and not is_picture(part))
            referents = _shown_referents(trial)
        elif trial.options != trial.parts:
            return cls()
        elif not any(map(is_picture, trial.options)) and (shown := _shown_referents(trial)):
            words, referents = trial.options, shown
        else:
            words, referents = _cues(trial), trial.options
        if not (words and referents):
            return cls()
        key = trial.key if trial.key in trial.options else ""
        return cls(words, referents, key or "", bool(key and trial.display.get("feedback")))

    @property
    def cells(self) -> dict[str, str]:
        words, referents = flattened(self.words), flattened(self.referents)
        return {
            WORDS: words,
            REFERENTS: referents,
            KEY: self.key,
            FEEDBACK: "1" * self.has_feedback,
        }

    def options_with(self, option: str) -> tuple[str, ...]:
        """Return the referents or the words, whichever has this option, or else nothing."""
        return next((each for each in (self.referents, self.words) if option in each), ())

    def choice(self, options: Sequence[str]) -> ReferentChoice | NameChoice:
        words, referents = _words_in(self.words), _written_out(self.referents)
        if options == self.referents:
            return ReferentChoice(words, referents)
        return NameChoice(tuple(_words_in([name]) for name in self.words), referents)

    @property
    def situation(self) -> Situation:
        """What there is to learn from. Feedback leaves only the right option."""
        words, referents = (
            (self.key,) if self.has_feedback and self.key in each else each
            for each in (self.words, self.referents)
        )
        return Situation(_words_in(words), _written_out(referents))


class ReferentTrial(NamedTuple):
    presented: Presented
    is_training: bool
    options: tuple[str, ...] = ()
    """Those that the learner is to choose among, if it is asked."""


def events_in(trials: Iterable[ReferentTrial]) -> Iterator[SituationEvent]:
    """Yield one participant's situations, and a choice for each trial that has options.

    A test teaches nothing about words that have been taught. But in some studies every trial is
    a choice, and those trials are all that there is to learn from.
    """
    taught: set[str] = set()
    for presented, is_training, options in trials:
        if options:
            yield presented.choice(options)
        situation = presented.situation
        if not (situation.words and situation.referents):
            continue
        if is_training or presented.has_feedback:
            taught.update(situation.words)
            yield situation
        elif not taught.issuperset(situation.words):
            yield situation


def _shown_referents(trial: Trial) -> tuple[str, ...]:
    """Return the pictures; or beside a spoken word, texts such as its translation."""
    if trial.referents or not trial.sounds:
        return trial.referents
    return tuple(text for text in _shown_values(trial) if not _is_name(trial, text))


def _cues(trial: Trial) -> tuple[str, ...]:
    """Return the words that come before a choice among things that are shown."""
    if any("sound" in option for option in trial.display.get("options", ())):
        return ()
    item = trial.properties
    forms = {value: form_of(item, column) for column, value in item.items()}
    if heard := tuple(forms.get(sound, sound) for sound in trial.sounds):
        return heard
    if not all(map(is_picture, trial.options)):
        return ()
    # What is shown of a form is its spelling, which no column has.
    is_spelt = "form" in item and any({"text", "spelt"} & each.keys() for each in trial.shown)
    return tuple(_shown_values(trial)) or ((item["form"],) if is_spelt else ())


def _shown_values(trial: Trial) -> list[str]:
    """Return the texts that come from the items, and so are no instruction or fixation cross."""
    values = {value for item in trial.members or [trial.properties] for value in item.values()}
    texts = (str(each.get("text", "")) for each in trial.shown)
    return [text for text in dict.fromkeys(texts) if text and text in values]


def _is_name(trial: Trial, text: str) -> bool:
    return any(text in trial.values_of(column) for column in _NAMING_COLUMNS)


def _words_in(utterances: Iterable[str]) -> tuple[str, ...]:
    """A word is the same in any voice. A recording with no transcription goes by its file."""
    split = (x.split(JOINT) if is_file_name(x) else without_voice(x).split() for x in utterances)
    return tuple(word for words in split for word in words)


def _written_out(referents: Iterable[str]) -> tuple[str, ...]:
    return tuple(map(written_out, referents))
