"""Trials as a learner that produces meets them: forms with their meanings.

It is told only what a person could see or hear. An item's `meaning` stands for what is shown of it.
"""

from collections.abc import Callable
from typing import NamedTuple

from bidaku.language.learner_input import Event, Matching, Meaning, Naming, Use
from bidaku.stimuli.items import is_file_name, is_picture
from bidaku.stimuli.scenes import written_out
from bidaku.tasks.base import Phase
from bidaku.tasks.trial import OPTION_MEANINGS, Trial, parts_of

PRODUCED_KINDS = ("text", "recording")
"""The kinds of response that are a form of the participant's own."""


class Episode(NamedTuple):
    question: Naming | Matching | None = None
    uses: tuple[Use, ...] = ()
    """What there is to learn, once any question has been answered."""
    repeated: str | None = None
    """The form that was presented, if the participant is then to say or type something."""

    @property
    def events(self) -> tuple[Event, ...]:
        return (self.question, *self.uses) if self.question else self.uses


class EpisodeReader:
    """Reads one participant's trials, in order."""

    def __init__(self, spell: Callable[[str], str]) -> None:
        self._spell = spell
        self._pictured: dict[str, Meaning] = {}
        """What each picture has meant so far."""
        self.has_met_ipa = False

    def read(self, trial: Trial, task: type[Phase]) -> Episode:
        if task.role == "exposure":
            return Episode(uses=self._uses(trial))
        if task.role == "test" and task.response_kind in PRODUCED_KINDS:
            if form := self._form(trial):
                return Episode(None, (Use(self._meaning(trial, form), form),), form)
            return self._naming(trial, ())
        if task.role != "test" or task.response_kind != "category":
            return Episode()
        is_cued = trial.parts == trial.options and trial.properties.get("label") in _texts(trial)
        if is_cued or _is_matcher(trial) or all(map(is_picture, trial.options)):
            return self._matching(trial)
        # Fixed answers about a form, such as `singular` or `plural`, are no names.
        if trial.parts != trial.options and self._form(trial):
            return Episode()
        return self._naming(trial, trial.options)

    def _uses(self, trial: Trial) -> tuple[Use, ...]:
        if trial.members:
            # Nothing says which word goes with which picture.
            named = [tuple(x.split("-")) for x in trial.values_of("meaning")]
            meanings = named or [(written_out(each),) for each in trial.referents]
            forms = trial.values_of("label") if not trial.sounds else self._ipa(trial)
            return tuple(Use(meaning, form) for form in forms for meaning in meanings)
        written = (x for x in trial.parts[::-1] if x != trial.properties.get("meaning"))
        form = self._form(trial) or next((x for x in written if x and not is_file_name(x)), None)
        return (Use(self._meaning(trial, form), form),) if form else ()

    def _naming(self, trial: Trial, options: tuple[str, ...]) -> Episode:
        meaning, alphabet = self._meaning(trial), tuple(trial.display.get("alphabet", ()))
        naming = Naming(meaning, options, alphabet, trial.properties.get("role") == "director")
        is_told = trial.key and trial.display.get("feedback")
        return Episode(naming, (Use(meaning, trial.key or ""),) if is_told else ())

    def _matching(self, trial: Trial) -> Episode:
        if by_partner := _is_matcher(trial):
            form = trial.properties.get("message")
        else:
            heard = [each for each in trial.sounds if not is_file_name(each)]
            form = next(iter([*heard, *_texts(trial)[::-1]]), None)
        if not form:
            return Episode()
        named = parts_of(trial.properties.get(OPTION_MEANINGS, ""))
        meanings = [tuple(each.split("-")) for each in named] or [
            self._pictured.get(each := written_out(x), (each,))
            if is_picture(x)
            else tuple(x.split("-"))
            for x in trial.options
        ]
        # A game shows the target after each turn, as feedback does.
        is_told = trial.key in trial.options and (by_partner or trial.display.get("feedback"))
        told = [meanings[trial.options.index(trial.key or "")]] if is_told else []
        return Episode(
            Matching(form, tuple(meanings)), tuple(Use(x, form, by_partner) for x in told)
        )

    def _form(self, trial: Trial) -> str | None:
        """Return the item's label if that is presented, or else the last form that is."""
        ipa = self._ipa(trial)
        if (label := trial.properties.get("label")) and label in (*trial.parts, *_texts(trial)):
            return label
        return ipa[-1] if ipa else None

    def _ipa(self, trial: Trial) -> list[str]:
        ipa = trial.sounds if trial.forms is None else trial.forms
        found = [each for each in trial.parts if each in ipa]
        self.has_met_ipa |= bool(found)
        return found

    def _meaning(self, trial: Trial, form: str | None = None) -> Meaning:
        shown = [*map(written_out, trial.referents)]
        if not shown:
            own = (form, self._spell(form)) if form else ()
            shown = [each for each in _texts(trial) if each not in own]
        if shown and (named := trial.properties.get("meaning")):
            self._pictured[shown[0]] = tuple(named.split("-"))
            return self._pictured[shown[0]]
        return tuple(dict.fromkeys(shown))


def _is_matcher(trial: Trial) -> bool:
    return trial.properties.get("role") == "matcher"


def _texts(trial: Trial) -> list[str]:
    """Return the texts that are shown, less signs such as a fixation cross."""
    texts = (each.get("text", "") for each in trial.shown)
    return [text for text in texts if any(map(str.isalnum, text))]
