"""Items that participants already know as words, by their spelling or by their sound."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache

from bidaku.errors import UserError
from bidaku.fixes import Fix
from bidaku.language.marks import unenclosed
from bidaku.language.phones import LENGTH, phones, sound
from bidaku.language.real_words import (
    has_word_list,
    real_word_test,
    scripts_of,
    scripts_of_language,
)
from bidaku.language.spelling import Spelling
from bidaku.language.word_lists.pronouncing import ARPABET, dictionary_entries
from bidaku.stimuli.context import blaming
from bidaku.stimuli.folder import MAX_LIST_MEGABYTES
from bidaku.stimuli.items import foil_columns, form_of, is_picture, is_recording
from bidaku.study.checks.findings import Remark
from bidaku.study.checks.leakage import sounds_of
from bidaku.study.checks.planned_runs import PhaseItems, PlannedCell
from bidaku.study.materials import pool_name
from bidaku.study.settings.design import Design
from bidaku.study.settings.links import LABEL
from bidaku.study.study import Study
from bidaku.study.wording.catalogue import base_language

# Phones that an English listener would take for another.
_HEARD_AS = dict(
    zip("aɒʌɚɜeorɾɫɐ", ("ɑ", "ɑ", "ə", "ɝ", "ɝ", "eɪ", "oʊ", "ɹ", "ɹ", "l", "ə"), strict=True)
)
Dictionary = dict[tuple[str, ...], list[str]]


@cache
def _symbol(phone: str) -> str:
    bare = sound(ARPABET.get(phone, phone)).strip(f"{LENGTH}:ʰ")
    return _HEARD_AS.get(bare, bare)


def _sounds(pronunciation: str) -> tuple[str, ...]:
    """Return the phones in a pronunciation in the ARPAbet, or in IPA with or without spaces."""
    symbols = pronunciation.upper().split()
    in_arpabet = pronunciation.isupper() or any(map(str.isdigit, pronunciation))
    if in_arpabet and all(map(ARPABET.__contains__, symbols)):
        return tuple(map(_symbol, symbols))
    return tuple(map(_symbol, phones(unenclosed(pronunciation))))


def read_dictionary(study: Study) -> Dictionary:
    """Return the spellings of each pronunciation, from lines such as `TUBA(1)  T UW1 B AH0`."""
    if (file := study.shared.checks.pronunciations) is None:
        return {}
    dictionary: Dictionary = {}
    with blaming(("checks", "pronunciations")):
        text = study.folder.text(file, MAX_LIST_MEGABYTES)
        for line, spelling, pronunciation in dictionary_entries(text.splitlines()):
            if not pronunciation:
                raise UserError(
                    f"{file}:{line} should be a word, then its phones: TUBA T UW1 B AH0"
                )
            for variant in pronunciation.split(", "):
                dictionary.setdefault(_sounds(variant), []).append(spelling.lower())
        if not dictionary:
            raise UserError(f"{file} has no words. Give a dictionary in CMUdict's format.")
    return dictionary


@dataclass(frozen=True)
class KnownWords:
    code: str
    is_common: Callable[[str], bool]
    dictionary: Dictionary

    def can_read(self, spelling: str) -> bool:
        """Return whether it is written as the language's words are, and so could be one of them."""
        return self.code != "none" and bool(scripts_of(spelling) & scripts_of_language(self.code))

    def sounding_like(self, word: str) -> str | None:
        # A dictionary is full of rare names, which no participant would think of.
        spellings = self.dictionary.get(tuple(map(_symbol, sounds_of(word))), ())
        return next((s for s in spellings if self.code == "none" or self.is_common(s)), None)


def known_words(study: Study) -> KnownWords:
    own = base_language(study.shared.wording.language)
    code = study.shared.checks.language or (own if has_word_list(own) else "none")
    with blaming(("checks", "language")):
        is_common = real_word_test(code)
    return KnownWords(code, is_common, read_dictionary(study))


def _forms(source: PhaseItems) -> Iterator[str]:
    """Yield all that any participant might get, and not only the sampled ones."""
    phase, pools = source.phase, source.materials.pools
    for part in range(len(phase.items.parts)):
        for name in (pool_name(phase, part), pool_name(phase, part, foils=True)):
            if pool := pools.get(name):
                offered = phase.shown(pool[0])[len(phase.show_columns) :]
                columns = ["form", *foil_columns(pool[0]), *phase.played(pool[0]), *offered]
                for column in dict.fromkeys(c for c in columns if c != "target"):
                    yield from (form_of(item, column) for item in pool)


def _labels(group: PlannedCell) -> dict[str, str]:
    """Return the words of the labels that were dealt, or that begin a chain. They are spelt."""
    design = group.cell.design
    if not (design.chains or any(table.labels for table in design.all_tables.values())):
        return {}
    trials = (trial for run in group.runs for trial in run.plan.trials)
    return {word: word for x in trials for word in x.properties.get(LABEL, "").split()}


def _avoiding(design: Design, code: str) -> Fix | None:
    """Return the remedy for generated words that avoid another language's words than these."""
    words = design.language.words if design.language and not design.items else None
    if not words or words.forms or words.unlike == code:
        return None
    return Fix(f"Generate words that are unlike `{code}`", {("language", "words", "unlike"): code})


def real_words(
    groups: Sequence[PlannedCell], known: KnownWords
) -> Iterator[tuple[PlannedCell | None, Remark]]:
    checked, unknown, is_readable = set[str](), set[str](), False
    for group in groups:
        spelling = Spelling(group.variants[0].spelling)
        sources = [planned.source for per_run in group.phases for planned in per_run]
        forms = dict.fromkeys(form for source in dict.fromkeys(sources) for form in _forms(source))
        unknown |= set(filter(is_recording, forms))
        spoken = " ".join(form for form in forms if form not in unknown and not is_picture(form))
        words, labels = dict.fromkeys(spoken.split()), _labels(group)
        checked |= words.keys() | labels.keys()
        spelt = {word: spelling(word) for word in words} | labels
        spelt = {word: written for word, written in spelt.items() if known.can_read(written)}
        is_readable = is_readable or bool(spelt)
        hits = {
            "are spelt like": [(w, s) for w, s in spelt.items() if known.is_common(s)],
            "sound like": [
                (w, x) for w in words if known.dictionary and (x := known.sounding_like(w))
            ],
        }
        for way, pairs in hits.items():
            if pairs:
                about = f"Items {way} words that participants know"
                examples = [f"{word} ({real})" for word, real in pairs]
                path = ("items",) if group.cell.design.items else ("language",)
                fix = _avoiding(group.cell.design, known.code) if way == "are spelt like" else None
                remedy = "" if fix else "Replace them."
                yield group, Remark("real-words", path, about, remedy, examples, fix=fix)
    by_spelling = "not by spelling" if known.code == "none" else f"by spelling (`{known.code}`)"
    if checked and known.code != "none" and not is_readable:
        by_spelling = f"not by spelling, since none is written in the script of `{known.code}`"
    by_sound = "by sound" if known.dictionary else "not by sound"
    about = f"{len(checked):,} words and foils were checked: {by_spelling}, and {by_sound}"
    about += f". {len(unknown):,} recordings have no `form`, and were not" * bool(unknown)
    about += "; nor can a learner hear them, so in a pilot it guesses" * bool(unknown)
    remedy = "To check by sound, name a dictionary under `checks: {pronunciations: FILE}`."
    yield None, Remark("word-lists", (), about, "" if known.dictionary else remedy)
