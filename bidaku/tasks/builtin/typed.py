from collections.abc import Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from random import Random
from string import ascii_lowercase
from typing import Annotated, Any, ClassVar, Self

from pydantic import Field, field_validator, model_validator

from bidaku.asking import Ask, Starter
from bidaku.errors import UserError
from bidaku.language.learner_input import Prediction
from bidaku.language.phones import phones, without_voice
from bidaku.language.productions import (
    DISTANCE_SCORES,
    PRODUCTION_SCORES,
    RECALL_SCORES,
    comparable,
    score_production,
)
from bidaku.language.spelling import Spelling, bare_words
from bidaku.language.typed_alphabet import TypedAlphabet, read_units, syllables_from, units_in
from bidaku.options import ONE_OR_A_LIST, SettingError, problem_at
from bidaku.stimuli.invented_script import in_pictures
from bidaku.stimuli.items import Item, is_picture
from bidaku.tasks.base import OWN_MODULES, TrialContext
from bidaku.tasks.keyed_phase import KeyedPhase
from bidaku.tasks.presentation import picture_keyboard as keyboard
from bidaku.tasks.responses import BadAnswer, is_blank
from bidaku.tasks.trial import Content, ScoredResponse, Trial

_MOST_BUTTONS = 60


class Production(KeyedPhase):
    """A task whose answer is a form. Its trials' `options` are the ways to write the key."""

    score_columns: ClassVar[dict[str, str]] = {
        "similarity": "From 0 to 1: twice the letters shared with the key, over all letters.",
        **PRODUCTION_SCORES,
    }
    shares: ClassVar[tuple[str, ...]] = ("similarity", *RECALL_SCORES)
    unrewarded: ClassVar[tuple[str, ...]] = DISTANCE_SCORES

    def keyed_content(self, item: Item, context: TrialContext, **display: Any) -> Content:
        """Return the item's trial, with all that `score_response` needs."""
        key = self.key_of(item)
        content = self.content(item, context, key := key and without_voice(key), **display)
        if key is None:
            return content
        spelling = context.spelling
        if self.key not in context.ipa_columns or in_pictures(key, spelling):
            return replace(content, options=(key, key))
        dotted = " ".join(".".join(map(spelling, word.split("."))) for word in bare_words(key))
        options = (spelling(key), key, *[dotted] * (dotted != " ".join(bare_words(key))))
        more = {"multigraphs": signs} if (signs := _multigraphs(spelling)) else {}
        return replace(content, options=options, display=content.display | more)

    @classmethod
    def score_response(cls, trial: Trial, answer: str) -> ScoredResponse:
        if trial.key is None:
            return ScoredResponse(answer, None, dict.fromkeys(Production.score_columns))
        return _scored(answer, answer, trial.options or [trial.key], trial.display)


class TypedAnswer(Production):
    """The participant types an answer, which is [scored](productions.md) against any `key`. A key
    that is IPA may be typed so, or in the study's spelling. Dots and stress marks do not count,
    nor case unless the key has capitals, nor spaces if it is one word."""

    prompt: str = "Type what you heard."
    """The line shown on each trial."""
    symbols: Annotated[
        tuple[str, ...], Ask("Buttons for special letters", "do", hint="Such as: ʃ, ŋ, ə")
    ] = Field((), max_length=_MOST_BUTTONS)
    """Buttons that type these, such as `[ʃ, ŋ, ə]`; up to 60. If any is a picture, or is spelt as
    one, they are the only keys. By default a key that is spelt in pictures gets them all, and an
    `alphabet` of syllables gets those."""
    alphabet: Annotated[
        tuple[str, ...],
        ONE_OR_A_LIST,
        Ask(
            "All that can be typed",
            "do",
            hint="Letters, such as a-z; or syllables, such as: ka, ki, space",
        ),
    ] = ()
    """All that can be typed: letters, such as `aeiouptk` or `a-z`, or a list, such as
    `[ka, ki, mo, space]`. It is needed if another participant will see the answers."""
    max_length: Annotated[
        int, Ask("Longest answer", "do", when={"alphabet": True}, hint="In characters.")
    ] = Field(40, ge=1, le=500)
    """With an `alphabet`, the most characters that an answer can have."""
    word_boundaries: Annotated[bool, Ask("Spaces must be in the right places", "do", hint="")] = (
        True
    )
    """Whether a sentence needs its spaces in the right places. Say `no` where nobody could know
    them, as in the recall of a string of syllables."""

    role = "test"
    response_kind = "text"
    browser_module = OWN_MODULES / "typed.js"
    starters = (
        Starter(
            "Type what they hear",
            "production",
            {"key": "form"},
            about="It is scored against the item.",
        ),
        Starter(
            "Type the name of a picture",
            "production",
            {"prompt": "What is this called?", "play": "none", "show": "picture", "key": "form"},
            needs_pictures=True,
            about="It is scored against the right name.",
        ),
    )

    @field_validator("alphabet")
    @classmethod
    def _read_alphabet(cls, written: tuple[str, ...]) -> tuple[str, ...]:
        try:
            return read_units(written)
        except UserError as error:
            raise ValueError(str(error)) from None

    @model_validator(mode="after")
    def _fits_its_alphabet(self) -> Self:
        if "max_length" in self.model_fields_set and not self.alphabet:
            raise problem_at(("max_length",), "this goes with an `alphabet`. Add one.")
        if self.alphabet and max(map(len, self.alphabet)) > self.max_length:
            raise problem_at(("max_length",), "a unit of the `alphabet` is longer. Raise this.")
        letters = set("".join(self.alphabet))
        if odd := [each for each in self.symbols if letters and not letters.issuperset(each)]:
            raise problem_at(
                ("symbols",), f"“{odd[0]:.60}” is not in the `alphabet`. Add it there."
            )
        return self

    def present(self, item: Item, context: TrialContext) -> Content:
        content = self.keyed_content(item, context, symbols=self.symbols)
        spelling = context.spelling if (self.key or "form") in context.ipa_columns else None
        if keys := keyboard.keys_for(self.symbols, content.key or "", spelling):
            if self.alphabet:
                problem = "this answer is typed on a keyboard of pictures. Remove this."
                raise SettingError((*context.path, "alphabet"), problem)
            return keyboard.with_keyboard(content, keys, spelling, context)
        has_spaces = " " in self.alphabet if self.alphabet else context.spaces_count
        if self.word_boundaries and has_spaces:
            content = replace(content, display=content.display | {"word_boundaries": True})
        return self._in_alphabet(content, context) if self.alphabet else content

    def _in_alphabet(self, content: Content, context: TrialContext) -> Content:
        alphabet = TypedAlphabet(self.alphabet, self.max_length)
        display = content.display | {"alphabet": self.alphabet, "max_length": self.max_length}
        has_syllables = any(len(phones(unit, ())) > 1 for unit in self.alphabet)
        if has_syllables and not self.symbols and len(self.alphabet) <= _MOST_BUTTONS:
            display["symbols"] = tuple(unit for unit in self.alphabet if unit != " ")
        has_spaces = " " in self.alphabet
        ways = [
            alphabet.tidied(way)
            for option in content.options
            for way in (option, comparable("", option, has_spaces)[1])
        ]
        typable = [each for each in ways if not alphabet.problem_with(each)]
        if ways and not typable:
            raise SettingError(
                (*context.path, "alphabet"),
                f"the key “{ways[1]:.60}” {alphabet.problem_with(ways[1])}, so it cannot be typed. "
                "Add to this, or raise `max_length`.",
            )
        options = (*typable[:1], *map(alphabet.tidied, content.options[1:]))
        return replace(content, display=display, options=options)

    def possible_pictures(self, pool: Sequence[Item]) -> list[str]:
        return [*super().possible_pictures(pool), *filter(is_picture, self.symbols)]

    def describe(self, trials: Sequence[Trial]) -> str:
        how = " on a keyboard of pictures" * ("keyboard" in trials[0].display)
        if self.alphabet:
            units = ", ".join(unit.replace(" ", "space") for unit in self.alphabet)
            units = "a to z" if "".join(self.alphabet) == ascii_lowercase else units
            how = f", of up to {self.max_length} characters from a fixed set ({units})"
        return f"{self.describe_items(trials)} and typed an answer to each{how}"

    @classmethod
    def score_response(cls, trial: Trial, answer: str) -> ScoredResponse:
        if "keyboard" in trial.display:
            return _scored_in_pictures(trial, keyboard.pressed(trial, answer))
        if alphabet := _alphabet_of(trial):
            answer = alphabet.tidied(answer)
            if problem := alphabet.problem_with(answer):
                raise BadAnswer(f"it {problem}.")
        return super().score_response(trial, answer)

    @classmethod
    def left_blank(cls, trial: Trial, answer: str) -> bool:
        return is_blank(answer)

    @classmethod
    def solution(cls, trial: Trial) -> dict[str, Any]:
        if "keyboard" in trial.display:
            return {"shown": keyboard.right_answer_shown(trial)}
        return {"text": trial.options[0]}

    @classmethod
    def simulate(cls, trial: Trial, predictions: Sequence[Prediction], rng: Random) -> Any:
        answer = super().simulate(trial, predictions, rng)
        said = predictions[-1].said if predictions else None
        if "keyboard" in trial.display and answer != trial.options[0]:
            units = trial.options[1:]
            answer = " ".join(str(units.index(each) + 1) for each in units_in(said or "", units))
        elif alphabet := _alphabet_of(trial):
            ways = (answer, said or "") if said or answer in trial.options else ("",)
            answer = max(map(alphabet.salvaged, ways), key=len)
        return answer or cls.guess(trial, rng)

    @classmethod
    def guess(cls, trial: Trial, rng: Random) -> Any:
        if alphabet := _alphabet_of(trial):
            syllables = rng.choices(syllables_from(alphabet.units), k=rng.randint(2, 3))
            return alphabet.salvaged("".join(syllables))
        if "keyboard" not in trial.display:
            return super().guess(trial, rng)
        length = len(trial.options[0].split()) or 1
        return " ".join(str(rng.randrange(1, len(trial.options))) for _ in range(length))


def _alphabet_of(trial: Trial) -> TypedAlphabet | None:
    units = trial.display.get("alphabet")
    return TypedAlphabet(tuple(units), trial.display["max_length"]) if units else None


def _multigraphs(spelling: Spelling) -> list[str]:
    """Return the spellings of single phones that have several letters."""
    signs = {sign for unit, sign in spelling.letters.items() if len(phones(unit)) == 1}
    return sorted(sign for sign in signs if len(phones(sign)) > 1 and not is_picture(sign))


def _scored(
    response: str, said: str, keys: Sequence[str], display: dict[str, Any]
) -> ScoredResponse:
    # Spaces never counted in a trial that an earlier release drew, which has no such mark.
    spaces: bool | None = False
    if display.get("word_boundaries"):
        spaces = True if "alphabet" in display else None
    multigraphs = display.get("multigraphs", ())
    correct, scores = score_production(said, keys, word_boundaries=spaces, multigraphs=multigraphs)
    pairs = {comparable(said, key, spaces) for key in keys}
    similarity = max(SequenceMatcher(None, *pair, autojunk=False).ratio() for pair in pairs)
    return ScoredResponse(response, correct, {"similarity": similarity, **scores})


def _scored_in_pictures(trial: Trial, given: Sequence[int]) -> ScoredResponse:
    """Each picture is one segment. It is a syllable too, unless the key is spelt in phones."""
    response = keyboard.transcribed(trial, given)
    if trial.key is None:
        return Production.score_response(trial, response)
    wanted = keyboard.pressed(trial, trial.options[0])
    said, key = (".".join(chr(ord("一") + n) for n in each) for each in (given, wanted))
    scored = _scored(response, said, [key], {})
    if is_picture(trial.key):
        return scored
    _, in_phones = score_production(trial.key if scored.correct else response, trial.key)
    return replace(scored, scores=scored.scores | {x: in_phones[x] for x in RECALL_SCORES})
