from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from bidaku.asking import Ask, Starter
from bidaku.language.english import counted, listed
from bidaku.options import Path, SettingError, problem_at
from bidaku.stimuli.invented_script import in_pictures
from bidaku.stimuli.items import (
    Column,
    Columns,
    Item,
    foil_columns,
    form_of,
    is_picture,
    is_recording,
    is_video,
    own_sound,
    require_columns,
)
from bidaku.stimuli.ordering import evenly
from bidaku.stimuli.scenes import written_out
from bidaku.tasks.base import OWN_MODULES, TrialContext
from bidaku.tasks.item_phase import with_referent
from bidaku.tasks.keyed_phase import KeyedPhase
from bidaku.tasks.presentation.keys import Keys, require_key_count
from bidaku.tasks.presentation.script import Value
from bidaku.tasks.presentation.shown import visible
from bidaku.tasks.presentation.steps import OPTIONS
from bidaku.tasks.trial import OPTION_MEANINGS, Content, Trial, flattened

_WORDS = "Choose between two words or sentences"
_ABOUT = "A forced choice (2AFC) between an item and a foil."
_GENERATED_FOILS = {
    "non-words": "non-word of the same length, made of the language's syllables",
    "part-words": "part-word of the same length, heard across a word boundary",
}


class Choice(KeyedPhase):
    """The participant picks one of several sounds, pictures, spellings or fixed answers.
    The right one is in each position equally often."""

    prompt: str = "Which one sounds like it comes from the language?"
    """The line shown on each trial."""
    options: Annotated[
        Columns,
        Ask(
            "Columns to choose between",
            "get",
            first={"items.foils": False},
            when={"answers": False},
            hint="In place of wrong options. The first that you tick is the right one.",
        ),
    ] = Field((), max_length=9)
    """The columns to choose between. The first is right, unless `key` holds the right value.
    By default, the item and its foils."""
    written: Annotated[
        bool, Ask("Options are written, not spoken", "get", when={"answers": False}, hint="")
    ] = False
    """Show the options as text, and do not play them."""
    answers: Annotated[
        tuple[str, ...],
        Ask(
            "The same answers on every trial",
            "do",
            first={"answers": True},
            control="lines",
            hint="One on each line, such as singular and plural.",
        ),
    ] = Field((), max_length=9)
    """In place of `options`: the same answers on every trial, such as `[singular, plural]`."""
    key: Annotated[Column | None, Ask(first={"answers": True})] = None
    """The column that holds the right answer. Where it is blank, none is right or wrong."""
    keys: Annotated[
        Keys, Ask(hint="One for each option, such as: a, l. By default, its number.")
    ] = ()
    """The key for each option as they stand on the screen, such as `[a, l]` or `[left, right]`.
    By default, its number."""

    role = "test"
    response_kind = "category"
    browser_module = OWN_MODULES / "choice.js"
    starters = (
        Starter(_WORDS, "test", {"items": {"foils": "non-words"}}, suits="language", about=_ABOUT),
        Starter(_WORDS, "test", {"items": {"foils": "violations"}}, suits="grammar", about=_ABOUT),
        Starter(_WORDS, "test", suits="foils", about=_ABOUT),
        Starter(_WORDS, "test", {"items": {"foils": "items"}}, about=_ABOUT),
        Starter(
            "Choose a picture",
            "test",
            {"prompt": "Which one has this name?", "items": {"foils": {"of": "picture"}}},
            needs_pictures=True,
            about="They hear a word, and pick what it means.",
        ),
        Starter(
            "Sort items into categories",
            "test",
            {"prompt": "Which kind is this?", "answers": ["One", "The other"]},
            about="The same answers on every trial, such as singular and plural.",
        ),
    )
    answer_meaning = "the option chosen; `stimulus` has the options in order, joined by ` | `"
    takes_foils = True
    made_columns = (OPTION_MEANINGS,)

    @model_validator(mode="after")
    def _has_one_kind_of_option(self) -> Self:
        foils = [part.foils for part in self.items.parts if part.foils]
        if len({each.of for each in foils} | {self._offered_column}) > 1:
            raise problem_at(("items", "plus"), "its foils must be `of` what the others' are.")
        if self.answers and (self.options or foils or self.written):
            raise problem_at(
                ("answers",), "these are the options. Remove `options`, `foils` and `written`."
            )
        if self.options and not all(set(each.columns) <= set(self.options) for each in foils):
            raise problem_at(("options",), "this leaves out the `foils`. Remove one of the two.")
        if self.answers:
            require_key_count(self.keys, len(self.answers))
        in_turn = [index for index, step in enumerate(self.steps) if step.presents_options]
        if in_turn and (self.answers or in_turn[1:]):
            problem = "`answers` are only shown" if self.answers else "they have come already"
            raise problem_at(("steps", in_turn[-1]), f"{problem}. Remove `options` from this step.")
        return self

    @property
    def _is_written(self) -> bool:
        if self.written or not self.steps:
            return self.written
        is_played = any(OPTIONS in step.play for step in self.steps)
        return not is_played and any(OPTIONS in step.show for step in self.steps)

    @property
    def _shows_in_turn(self) -> bool:
        return any(step.each_ms and OPTIONS in step.show for step in self.steps)

    @property
    def _offered_column(self) -> str | None:
        return self.items.foils.of if self.items.foils else None

    @property
    def offers_referents(self) -> bool:
        is_other = self._offered_column not in (None, "form", "sound", "label")
        return is_other or self.options[:1] == ("picture",)

    @property
    def has_referents(self) -> bool:
        shows_one = not self.answers and bool(set(self.show_columns) - {"form"})
        return shows_one or self.offers_referents

    def has_key(self) -> bool:
        return self.key is not None or not self.answers

    def fixed_options(self) -> tuple[str, ...]:
        return self.answers

    def plays_options(self, trial: Trial) -> bool:
        return "sound" in trial.display["options"][0]

    def offered(self, item: Item) -> Sequence[str]:
        if self.answers or self.options:
            return () if self.answers else self.options
        own = self._offered_column or ("form" if self._is_written else own_sound(item))
        return [own, *foil_columns(item)]

    def is_heard(self, item: Item) -> bool:
        """Return whether the options are played."""
        return bool(self._spoken_options(item))

    def _spoken_options(self, item: Item) -> Sequence[str]:
        columns = () if self._is_written else self.offered(item)
        return () if any(is_picture(item.get(each, "")) for each in columns) else columns

    def cues(self, item: Item) -> Sequence[str]:
        """Return the columns played before the options: never the item, if it is one of them."""
        return self._cues(item, self._spoken_options(item))

    def _cues(self, item: Item, options: Sequence[str]) -> Sequence[str]:
        is_itself = self._offered_column in (None, "form", "sound")
        if self.play_columns is None and is_itself and (options or self.written):
            return ()
        return super().played(item)

    def played(self, item: Item) -> Sequence[str]:
        options = self._spoken_options(item)
        return [*self._cues(item, options), *options]

    def shown(self, item: Item) -> Sequence[str]:
        return [*self.show_columns, *(() if self.is_heard(item) else self.offered(item))]

    def shown_in_units(self, item: Item) -> set[str]:
        return super().shown_in_units(item).union(self.offered(item) if self._shows_in_turn else ())

    def require_usable(self, pool: Sequence[Item], path: Path) -> None:
        super().require_usable(pool, path)
        require_columns(pool, self.options, (*path, "options"))
        if len(set(self.answers)) < max(len(self.answers), 2 * bool(self.answers)):
            raise SettingError((*path, "answers"), "give two or more, all different.")
        for index, step in enumerate(self.steps):
            if OPTIONS in step.play and not all(map(self.is_heard, pool)):
                problem = "these options are pictures or written. Name them under `show`."
                raise SettingError((*path, "steps", index, "play"), problem)

    def stimulus_has_form(self, item: Item) -> bool:
        return not {"form", "sound"}.isdisjoint(self.offered(item) or self.played(item))

    def contents(self, items: Sequence[Item], context: TrialContext) -> list[Content]:
        arranged = self.arranged(items, context)
        if self.answers:
            labels = [{"text": answer} for answer in self.answers]
            return [self.content(i, context, self.key_of(i), options=labels) for i in arranged]
        offers = [[c for c in self.offered(item) if item.get(c)] for item in arranged]
        rights = [self._right_column(*each, context) for each in zip(arranged, offers, strict=True)]
        kinds = Counter(zip(map(len, offers), map(bool, rights), strict=True))
        places = {k: evenly(range(k[0]), kinds[k], context.rng) for k in sorted(kinds)}
        contents_made = []
        offer = cache(lambda item, order, right: self._offer(dict(item), order, right, context))
        for item, columns, right in zip(arranged, offers, rights, strict=True):
            first = right or columns[0]
            order = context.rng.sample([c for c in columns if c != first], len(columns) - 1)
            order.insert(places[len(columns), bool(right)].pop(), first)
            contents_made.append(offer(tuple(item.items()), tuple(order), right))
        return contents_made

    def _right_column(
        self, item: Item, columns: Sequence[str], context: TrialContext
    ) -> str | None:
        values = [item[column] for column in columns]
        if len(set(values)) < max(len(values), 2):
            raise SettingError(
                (*context.path, *(["options"] if self.options else ["items", "foils"])),
                f"a choice needs two or more different options, not just: {', '.join(values)}. "
                "Add `foils` to the items, or name the columns under `options`.",
            )
        if self.keys and len(self.keys) < len(values):
            problem = f"give one key for each option: {len(values)}, not {len(self.keys)}."
            raise SettingError((*context.path, "keys"), problem)
        if not self.key and (first := self.offered(item)[0]) not in columns:
            problem = f"`{first}`, the right option, is blank beside: {', '.join(values)}."
            raise SettingError(context.path, f"{problem} Fill it in.")
        key = self.key_of(item) if self.key else values[0]
        if key is not None and key not in values:
            raise SettingError(
                (*context.path, "key"), f"“{key}” is not among: {', '.join(values)}."
            )
        return key and columns[values.index(key)]

    def _offer(
        self, item: Item, order: Sequence[str], right: str | None, context: TrialContext
    ) -> Content:
        names = [form_of(item, column) for column in order]
        # Two speakers' recordings of one word are told apart by their files.
        labels = names if len(set(names)) == len(names) else [item[column] for column in order]
        base = self.before_steps(item, context, labels[order.index(right)] if right else None)
        cues = [column for column in self.cues(item) if item.get(column)]
        sounds, pictures = [item[column] for column in cues], list(base.pictures)
        options: list[dict[str, Any]]
        values = []
        if self.is_heard(item):
            options = [{"sound": len(sounds) + index} for index in range(len(order))]
            sounds += [item[column] for column in order]
        else:
            ipa = {*context.ipa_columns}
            ipa.update(foil_columns(item) if self.offered(item)[0] in ipa else ())
            values = [(x, c in ipa or x != item[c]) for x, c in zip(names, order, strict=True)]
            _require_unlike_pictures(values, context)
            options = [
                {"turn": index} if self._shows_in_turn else visible(*value, pictures, context)
                for index, value in enumerate(values)
            ]
        referents = [item[c] for c in self.show_columns if is_picture(item.get(c, ""))]
        cues += (c for c in self.show_columns if c in context.ipa_columns and item.get(c))
        forms = _for_learners(names, form_of(item, cues[0]) if cues else None, referents)
        offer = replace(
            base,
            display=base.display | {"options": options},
            sounds=tuple(sounds),
            pictures=tuple(pictures),
            forms=None if forms == tuple(sounds) else forms,
            options=tuple(labels),
            parts=tuple(labels),
            properties=base.properties | self._option_meanings(item, order),
        )
        return self.with_steps(offer, [item], context, options=values)

    def _option_meanings(self, item: Item, order: Sequence[str]) -> dict[str, str]:
        """Return what each picture means, if the foils are other items with a `meaning`."""
        own = self._offered_column
        meanings = [item.get("meaning" if c == own else f"{c}_meaning", "") for c in order]
        is_known = all(meanings) and all(is_picture(item[c]) for c in order)
        return {OPTION_MEANINGS: flattened(meanings)} if is_known else {}

    def describe(self, trials: Sequence[Trial]) -> str:
        cues = [f"the {listed(self.play)} played"] if self.play else []
        if not cues and trials[0].sounds and trials[0].sounds[0] not in trials[0].options:
            cues = ["the item played"]
        cues += [f"the {listed(self.show)} shown"] if self.show else []
        between = self._between(trials[0]) + f", with {listed(cues)}" * bool(cues)
        return f"made {counted(len(trials), 'forced choice')} between {between}"

    def _between(self, trial: Trial) -> str:
        if self.answers:
            return listed(f"“{answer}”" for answer in self.answers)
        if (foils := self.items.foils) and foils.kind in _GENERATED_FOILS:
            one, many = f"a {_GENERATED_FOILS[foils.kind]}", f"{foils.count} {foils.kind}"
            if foils.heard is False:
                one = "a part-word of the same length, spanning two words never heard together"
            if self.items.sentences:
                return f"a sentence and the same with one word replaced by {one}"
            matched = ", and about as frequent as the word" * foils.matched
            return f"a word and {one if foils.count == 1 else many}{matched}"
        if foils and foils.kind == "violations":
            return f"a sentence and {counted(foils.count, 'violation')} of it"
        media = {"sound": "spoken options", "picture": "pictures", "text": "written options"}
        media["turn"] = "options shown one after another"
        media |= {"scene": "scenes", "spelt": "options spelt in pictures"}
        [medium] = trial.display["options"][0]
        if all(map(is_video, trial.options)):
            media["picture"] = "silent videos that played side by side"
        return f"{len(trial.options)} {media[medium]}"


def _require_unlike_pictures(values: Sequence[Value], context: TrialContext) -> None:
    """Two phones can share a picture, and one scene can be written in two ways."""
    seen: dict[str, str] = {}
    for value, is_ipa in values:
        spelt = in_pictures(value, context.spelling) if is_ipa and not is_picture(value) else []
        other = seen.setdefault(repr(spelt) if spelt else written_out(value), value)
        if other != value:
            problem = f"the options “{other:.60}” and “{value:.60}” would look the same."
            raise SettingError(context.path, f"{problem} Set each against another foil.")


def _for_learners(
    names: Sequence[str], cue: str | None, pictures: Sequence[str]
) -> tuple[str, ...]:
    """Return one utterance for each option, or none if a learner could not tell them apart."""
    if all(map(is_picture, names)):
        return tuple(with_referent(cue, name) for name in names) if cue else ()
    if any(is_recording(name) or "" in name.replace(" ", ".").split(".") for name in names):
        return ()
    return tuple(with_referent(name, pictures[0]) if pictures else name for name in names)
