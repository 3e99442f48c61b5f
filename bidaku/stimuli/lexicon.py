"""Generated words that share no syllable, and their sentence slots."""

from collections.abc import Callable, Sequence
from random import Random
from typing import Annotated, Any, Self

from pydantic import AfterValidator, Field, field_validator, model_validator

from bidaku.asking import Ask
from bidaku.errors import UserError
from bidaku.language.phones import normalise, phones
from bidaku.language.segmentation import Segmentation, Units
from bidaku.options import ONE_OR_A_LIST, Options, SettingError, problem_at
from bidaku.stimuli.context import StimulusContext
from bidaku.stimuli.items import Item

MAX_VARIANTS = 128
LONGEST_SENTENCE = 100
_TRIES = 1000


def _distinct_phones(inventory: tuple[str, ...]) -> tuple[str, ...]:
    # A tie bar stays where it alone makes the letters one phone.
    inventory = tuple(x if len(phones(normalise(x))) > 1 else normalise(x) for x in inventory)
    for index, phone in enumerate(inventory):
        if phones(phone) != (normalise(phone),):
            raise problem_at((index,), f"“{phone}” is not one phone. Separate phones by commas.")
        if phone in inventory[:index]:
            raise problem_at((index,), f"“{phone}” is listed twice. Remove one.")
    return inventory


Inventory = Annotated[tuple[str, ...], Field(min_length=1), AfterValidator(_distinct_phones)]
Count = Annotated[int, Field(ge=1, le=20)]
SentenceLength = Annotated[int, Field(ge=1, le=LONGEST_SENTENCE)]
SentenceLengths = Annotated[tuple[SentenceLength, ...], ONE_OR_A_LIST]


def _distinct_forms(given: tuple[str, ...]) -> tuple[str, ...]:
    forms = tuple(map(normalise, given))
    for index, form in enumerate(forms):
        try:
            if Segmentation.parse(form).cuts:
                raise problem_at((index,), f"“{form}” has a space. Separate them by commas.")
        except UserError as error:
            raise problem_at((index,), str(error)) from None
        if form in forms[:index]:
            raise problem_at((index,), f"“{form}” is listed twice. Remove one.")
    return forms


TypedForms = Annotated[tuple[str, ...], Field(max_length=1000), AfterValidator(_distinct_forms)]


class Words(Options):
    lengths: Annotated[
        tuple[Count, ...],
        Ask(
            "Syllables in each word",
            first=True,
            one_of=("The words are", "Generated"),
            start=["3", "3", "3", "3"],
            hint="One number for each word: 3, 3, 3, 3 makes four words of three syllables.",
        ),
    ] = Field((), max_length=200)
    """The length of each word, in syllables. No syllable is used twice."""
    forms: Annotated[
        TypedForms,
        Ask(
            "Your words",
            first=True,
            one_of=("The words are", "My own"),
            start=["tu.pi.ro", "go.la.bu", "bi.da.ku", "pa.do.ti"],
            hint="In IPA, with a dot between syllables and a comma between words.",
        ),
    ] = ()
    """In place of `lengths`: the words themselves, such as `[tu.pi.ro, go.la.bu]`. They fill any
    `slots` in the order in which they are listed."""
    variants: Annotated[
        int,
        Ask(
            "Versions of the language",
            first=True,
            when={"forms": False},
            hint="Participants are spread evenly over them.",
        ),
    ] = Field(1, ge=1, le=MAX_VARIANTS)
    """How many times the words are drawn. Participants are spread evenly over the variants."""
    unlike: Annotated[
        str, Ask("Avoid the real words of", hint="A language's code, such as en; or none.")
    ] = "en"
    """The code of a language whose common words are avoided, by spelling; or `none`."""

    @property
    def sizes(self) -> tuple[int, ...]:
        """The length of each word, whether it is generated or typed."""
        return self.lengths or tuple(form.count(".") + 1 for form in self.forms)

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if not (self.lengths or self.forms) and "forms" in self.model_fields_set:
            raise problem_at(("forms",), "there are no words yet. Type or paste them.")
        if bool(self.lengths) == bool(self.forms):
            raise problem_at(("lengths",), "give either `lengths`, or the words as `forms`.")
        return self


class Language(Options):
    consonants: Annotated[
        Inventory,
        Ask(
            "Consonants",
            first=True,
            when={"syllables": False, "words.forms": False},
            hint="In IPA, with commas.",
        ),
    ] = ("p", "t", "k", "b", "d", "g", "m", "n", "l", "r", "f", "v", "s", "h")
    """IPA; by default those that the built-in voice says most clearly. A syllable is one
    consonant and one vowel."""
    vowels: Annotated[
        Inventory,
        Ask("Vowels", first=True, when={"syllables": False, "words.forms": False}, hint=""),
    ] = ("a", "e", "i", "o", "u")
    """IPA."""
    syllables: Annotated[
        TypedForms,
        Ask(
            "Or your own syllables",
            first=True,
            when={"words.forms": False},
            hint="Such as: ba, tik, o",
        ),
    ] = ()
    """In place of `consonants` and `vowels`: the syllables that words are made of, such as
    `[ba, tik, o]`."""
    words: Words
    """The lexicon."""
    slots: Annotated[
        tuple[Annotated[int, Field(ge=1)], ...] | None,
        Ask(
            "Words that can fill each place in a sentence",
            words={"any": "Any word anywhere"},
            start="any",
            hint="Such as: 1, 5, 1, 5. By default, any word goes anywhere.",
        ),
    ] = Field(None, min_length=1, max_length=20)
    """How many words can fill each place in a sentence, as in `[1, 5, 1, 5]`. The shortest
    words go to the smallest slots. `any` lets every word go anywhere."""
    sentence_length: Annotated[
        SentenceLength, Ask("Words in a sentence", when={"slots": False}, hint="")
    ] = 4
    """Words in a sentence when `slots` is `any`. None occurs twice in it, unless it is longer than
    the lexicon; and then none comes twice running."""

    @field_validator("slots", mode="before")
    @classmethod
    def _any_is_no_slots(cls, given: Any) -> Any:
        return None if given == "any" else given

    @property
    def inventory(self) -> list[str]:
        """The syllables that generated words are made of."""
        return [*self.syllables] or [c + vowel for c in self.consonants for vowel in self.vowels]

    @property
    def is_typed(self) -> bool:
        """Whether its words or syllables are given, and not made of consonants and vowels."""
        return bool(self.syllables or self.words.forms)

    @model_validator(mode="after")
    def _is_possible(self) -> Self:
        needed, types = sum(self.words.lengths), len(self.words.sizes)
        for name in sorted({"consonants", "vowels", "syllables"} & self.model_fields_set):
            if self.words.forms or (self.syllables and name != "syllables"):
                given = "words.forms" if self.words.forms else "syllables"
                raise problem_at((name,), f"`{given}` takes the place of this. Remove one.")
        if long := [each for each in self.syllables if "." in each]:
            raise problem_at(("syllables",), f"“{long[0]}” is several. Separate them by commas.")
        if both := set(self.consonants) & set(self.vowels):
            raise problem_at(("vowels",), f"“{min(both)}” is also a consonant. Remove one.")
        if needed > len(self.inventory):
            more = "syllables" if self.syllables else "consonants or vowels"
            raise problem_at(
                ("words", "lengths"),
                f"these words need {needed} different syllables, but the inventory makes only "
                f"{len(self.inventory)}. Add {more}, or use fewer or shorter words.",
            )
        if self.slots and sum(self.slots) != types:
            raise problem_at(
                ("slots",),
                f"the slots hold {sum(self.slots)} words, but "
                f"`words.{'forms' if self.words.forms else 'lengths'}` lists {types}. "
                "Make the two agree.",
            )
        if self.slots and "sentence_length" in self.model_fields_set:
            places = len(self.slots)
            if places != self.sentence_length:
                raise problem_at(("sentence_length",), f"`slots` has {places} places. Use that.")
        return self


def draw_words(language: Language, context: StimulusContext, rng: Random) -> list[Item]:
    """Draw the lexicon, slot by slot, with `form`, `length`, `word_number` and any `slot`."""
    is_real = context.real_word_test(language.words.unlike, ("language", "words", "unlike"))
    free = language.inventory
    words = [tuple(form.split(".")) for form in language.words.forms]
    for length in language.words.lengths:
        word = draw_form(free, length, lambda units: is_real(".".join(units)), rng)
        if word is None:
            raise SettingError(
                ("language", "words"),
                "the syllables that are left make only real words. "
                "Add consonants or vowels, or set `unlike: none`.",
            )
        words.append(word)
        free = [syllable for syllable in free if syllable not in word]
    items = {
        word: {"form": ".".join(word), "length": str(len(word)), "word_number": str(number)}
        for number, word in enumerate(words, 1)
    }
    if language.slots is None:
        return list(items.values())
    if language.words.forms:
        numbers = (n for n, size in enumerate(language.slots, 1) for _ in range(size))
        return [item | {"slot": str(n)} for item, n in zip(items.values(), numbers, strict=True)]
    slots = enumerate(_fill_slots(words, language.slots, rng), 1)
    return [items[word] | {"slot": str(number)} for number, slot in slots for word in slot]


def draw_form(
    syllables: Sequence[str], length: int, is_refused: Callable[[Units], bool], rng: Random
) -> Units | None:
    tries = range(_TRIES if length <= len(syllables) else 0)
    forms = (tuple(rng.sample(syllables, length)) for _ in tries)
    return next((form for form in forms if not is_refused(form)), None)


def _fill_slots(
    words: Sequence[Units], sizes: Sequence[int], rng: Random
) -> tuple[tuple[Units, ...], ...]:
    """Give the shortest words to the smallest slots, and deal at random among equal slots."""
    waiting = sorted(rng.sample(words, len(words)), key=len)
    slots: dict[int, tuple[Units, ...]] = {}
    for size in sorted(set(sizes)):
        places = [place for place, each in enumerate(sizes) if each == size]
        share = size * len(places)
        dealt, waiting = rng.sample(waiting[:share], share), waiting[share:]
        slots |= {place: tuple(dealt[turn :: len(places)]) for turn, place in enumerate(places)}
    return tuple(slots[place] for place in range(len(sizes)))
