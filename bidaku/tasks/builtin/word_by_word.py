from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from random import Random
from typing import Annotated, Self

from pydantic import Field, model_validator

from bidaku.asking import Ask, Starter
from bidaku.language.english import counted
from bidaku.language.learner_input import Prediction
from bidaku.options import Path, SettingError, problem_at
from bidaku.stimuli.items import Columns, Item, require_columns
from bidaku.stimuli.ordering import evenly
from bidaku.tasks.base import OWN_MODULES, TrialContext
from bidaku.tasks.item_phase import ItemPhase
from bidaku.tasks.presentation.keys import Keys, require_key_count
from bidaku.tasks.presentation.shown import units_of, visible
from bidaku.tasks.presentation.steps import OPTIONS, Step
from bidaku.tasks.trial import Content, Trial

WORD_POSITION = "word_position"
"""The column that numbers the trials of one sentence, from 1."""
Sentence = tuple[str, ...]


_TITLE = "Follow sentences word by word"
_ABOUT = "A serial reaction task, a maze, or self-paced reading."


class WordByWord(ItemPhase):
    """The participant hears a sentence one word at a time, and picks each word from its column on
    the screen. Each word is a trial, timed from its onset, with the columns `word`, `word_position`
    and `word_options`. Steps before the one with `answer: yes` come only before the first word."""

    prompt: str = "Pick each word as soon as you hear it."
    """The line shown on each trial."""
    choices: Annotated[
        int,
        Ask(
            "Words to choose between",
            "do",
            first=True,
            when={"options": False},
            hint="With 1, a press only moves on.",
        ),
    ] = Field(2, ge=1, le=9)
    """How many words stand in each column. The wrong ones make up other sentences of the phase.
    With 1, a press only moves on, and no answer is right or wrong."""
    options: Annotated[
        Columns,
        Ask(
            "Columns with the right and wrong sentences",
            "do",
            hint="The first that you tick is the right one.",
        ),
    ] = Field((), max_length=9)
    """In place of `choices`: the columns with the right sentence and then the wrong ones. Pictures
    are joined by ` + `, one for each word."""
    keys: Keys = ()
    """The key for each row, from the top. By default its number, or Space if there is one row."""
    alone: Annotated[
        bool,
        Ask(
            "Show only the word that is due",
            "do",
            first=True,
            hint="As in a maze, or in self-paced reading.",
        ),
    ] = False
    """Show only the word that is due, beside its wrong ones, as in a maze or self-paced reading."""

    role = "test"
    response_kind = "category"
    is_training = True
    browser_module = OWN_MODULES / "word-by-word.js"
    starters = (
        Starter(_TITLE, "training", {"items": {"sentences": "12"}}, suits="language", about=_ABOUT),
        Starter(_TITLE, "training", about=_ABOUT),
    )
    made_columns = (WORD_POSITION, "word", "word_options")
    answer_meaning = "the word chosen; `stimulus` has the whole sentence"

    @model_validator(mode="after")
    def _has_options(self) -> Self:
        if self.options and "choices" in self.model_fields_set:
            raise problem_at(("options",), "give either this or `choices`.")
        if self.steps and not any(step.answer for step in self.steps):
            raise problem_at(("steps",), "give the step that comes for each word `answer: yes`.")
        before = {column for step in self.steps[: self._opening] for column in step.play}
        if any(before.intersection(step.play) for step in self.steps[self._opening :]):
            raise problem_at(("steps",), "a column is played whole or word by word, and not both.")
        require_key_count(self.keys, self._rows)
        return self

    @property
    def _rows(self) -> int:
        return len(self.options) or self.choices

    @property
    def _opening(self) -> int:
        """The first of the steps that come for each word."""
        return next((index for index, step in enumerate(self.steps) if step.answer), 0)

    @property
    def _offered(self) -> Sequence[str]:
        return self.options or ("form",)

    @property
    def is_timed(self) -> bool:
        return True

    def has_key(self) -> bool:
        return self._rows > 1

    @property
    def answer_keys(self) -> tuple[str, ...]:
        return self.keys or ("space",) * (self._rows == 1)

    @property
    def shown_prompt(self) -> str:
        if "prompt" in self.model_fields_set:
            return self.prompt
        if self._rows == 1:
            return "Press for the next word."
        return "Pick the word that comes next." if self.play_columns == () else self.prompt

    def continues(self, content: Content) -> bool:
        return content.properties[WORD_POSITION] != "1"

    def shown(self, item: Item) -> Sequence[str]:
        return [*self.show_columns, *self._offered]

    def shown_in_units(self, item: Item) -> set[str]:
        return super().shown_in_units(item).union(self._offered)

    def possible_sounds(self, pool: Sequence[Item]) -> list[str]:
        words = [x for item in pool for c in self._spoken(item) for x in units_of(item[c])]
        before = [column for step in self.steps[: self._opening] for column in step.play]
        return words + [item[c] for item in pool for c in before if item.get(c)]

    def require_usable(self, pool: Sequence[Item], path: Path) -> None:
        require_columns(pool, self._offered, (*path, "options"))
        super().require_usable(pool, path)
        for item in pool:
            sentences = [item.get(column, "") for column in (*self._offered, *self._spoken(item))]
            lengths = {len(units_of(sentence)) for sentence in sentences}
            if len(lengths) > 1 or 0 in lengths:
                named = ", ".join(f"“{each:.60}”" for each in sentences)
                problem = f"these need equally many words: {named}. Join recordings with ` + `."
                raise SettingError((*path, "items"), problem)

    def contents(self, items: Sequence[Item], context: TrialContext) -> list[Content]:
        arranged = self.arranged(items, context)
        sentences = list(dict.fromkeys(tuple(units_of(x[self._offered[0]])) for x in items))
        offers = [self._sentences_for(item, sentences, context) for item in arranged]
        longest = max(map(len, sentences))
        rows = [evenly(range(self._rows), len(arranged), context.rng) for _ in range(longest)]
        made: list[Content] = []
        is_ipa = self._offered[0] in context.ipa_columns
        words_of = cache(lambda item, pictures: self._words_of(dict(item), pictures, context))
        for item, offer in zip(arranged, offers, strict=True):
            grid = []
            for place, (right, *wrong) in enumerate(zip(*offer, strict=True)):
                grid.append(context.rng.sample(wrong, len(wrong)))
                grid[-1].insert(rows[place].pop(), right)
            pictures: list[str] = []
            shown = [[visible(x, is_ipa, pictures, context) for x in column] for column in grid]
            made += [
                replace(
                    word,
                    display=word.display | self._layout(shown, column),
                    options=tuple(options),
                    properties=word.properties | {"word_options": " ".join(options)},
                )
                for word, options, column in zip(
                    words_of(tuple(item.items()), tuple(pictures)), grid, shown, strict=True
                )
            ]
        return made

    def _layout(self, grid: Sequence[object], column: object) -> dict[str, object]:
        return {"grid": [column], "alone": True} if self.alone else {"grid": grid}

    def _sentences_for(
        self, item: Item, sentences: Sequence[Sentence], context: TrialContext
    ) -> list[Sentence]:
        """Return the right sentence, and then wrong ones. No two have a word in the same place."""
        own, *given = (tuple(units_of(item[column])) for column in self._offered)
        chosen = [own]
        if self._rows == 1:
            return chosen
        for other in given or _shuffled(sentences, context.rng):
            if len(other) == len(own) and all(all(map(str.__ne__, other, x)) for x in chosen):
                chosen.append(other)
            if len(chosen) == self._rows:
                return chosen
        problem = f"“{' '.join(own):.60}” needs {counted(self._rows - 1, 'other sentence')} with "
        problem += "a different word in every place. Add items, or give them under `options`."
        raise SettingError((*context.path, "options" if given else "items"), problem)

    def _words_of(
        self, item: Item, pictures: Sequence[str], context: TrialContext
    ) -> list[Content]:
        """Return a trial for each word, still without the options, which show these `pictures`."""
        words, spoken = units_of(item[self._offered[0]]), self._spoken(item)
        steps = self.steps or (Step(show=(*self.show, OPTIONS), play=spoken, answer=True),)
        first = self.model_copy(update={"steps": steps, "show": ()})
        later = first.model_copy(update={"steps": steps[self._opening :], "trial_gap_ms": 0})
        properties = self.before_steps(item, context).properties
        sentence = item.get("form") or item[self._offered[0]]
        trials = []
        for place, word in enumerate(words):
            phase = later if place else first
            part = item | {column: units_of(item[column])[place] for column in spoken}
            key = word if self.has_key() else None
            content = replace(
                phase.before_steps(part, context, key, column=0 if self.alone else place),
                pictures=tuple(pictures),
                # A learner meets the sentence once, and whole.
                forms=(sentence,) if place == len(words) - 1 and "form" in item else (),
                parts=(sentence,),
                properties=properties | {WORD_POSITION: str(place + 1), "word": word},
            )
            trials.append(phase.with_steps(content, [part], context))
        return trials

    def _spoken(self, item: Item) -> tuple[str, ...]:
        """Return the columns that are played word by word."""
        named = [column for step in self.steps[self._opening :] for column in step.play]
        return tuple(filter(item.get, named if self.steps else self.played(item)))

    def describe(self, trials: Sequence[Trial]) -> str:
        sentences = sum(not self.continues(trial) for trial in trials)
        verb = "heard" if trials[0].sounds else "went through"
        picked = f"picked each word from among {self._rows} on the screen"
        return (
            f"{verb} {counted(sentences, 'sentence')} one word at a time"
            + ", with the other words hidden" * self.alone
            + f", and {picked if self.has_key() else 'pressed a key to go on'}"
        )

    @classmethod
    def answer_seconds(cls, trial: Trial) -> float:
        return 1

    @classmethod
    def simulate(cls, trial: Trial, predictions: Sequence[Prediction], rng: Random) -> int:
        """A learner picks the word that it hears, and has no reaction time."""
        heard = trial.key if trial.sounds else None
        return trial.options.index(heard) + 1 if heard else cls.guess(trial, rng)


def _shuffled(sentences: Sequence[Sentence], rng: Random) -> Iterator[Sentence]:
    """Yield a few at random, which is nearly always enough, before going through them all."""
    yield from rng.choices(sentences, k=20)
    yield from rng.sample(sentences, len(sentences))
