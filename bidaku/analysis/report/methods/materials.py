"""A study's design and materials, in words."""

from collections import Counter
from collections.abc import Callable
from statistics import fmean

from bidaku.analysis.report.methods.item_sets import describe_tables
from bidaku.analysis.report.methods.links import describe_links
from bidaku.analysis.report.methods.prose import across
from bidaku.analysis.report.methods.voices import describe_voices
from bidaku.language.english import counted, listed
from bidaku.language.phones import without_voice
from bidaku.stimuli.invented_script import pictures_of
from bidaku.stimuli.items import JOINT, is_recording
from bidaku.stimuli.media.audio import TONES
from bidaku.study import Cell, Study
from bidaku.study.checks.acoustics import Recordings
from bidaku.study.checks.findings import span
from bidaku.study.materials import possible_sounds
from bidaku.study.materials.stored import materials_of
from bidaku.study.settings.design import Design
from bidaku.tasks.base import Phase
from bidaku.tasks.item_phase import ItemPhase

_MOST_WORDS = 12
_ASSIGNMENT = (
    "Each participant was assigned to the condition with the fewest people, with ties broken at "
    "random."
)


def design_and_materials(study: Study) -> str:
    """Return a paragraph on each, with a blank line between them."""
    design = " ".join([_factors(study), describe_links(study)]).strip()
    return f"{design}\n\n{_materials(study)}".strip()


def _materials(study: Study) -> str:
    cells, said = study.cells, list[str]()

    def tell(*says: Callable[[Design], str]) -> None:
        said.extend(across(cells, [say(cell.design) for cell in cells]) for say in says)

    played, script = set[str]().union(*map(_played, cells)), cells[0].design.script
    # A syllable that is only ever a picture has no sounds to speak of.
    has_sounds = bool(played or not script or script.per != "syllable")
    tell(*[_inventory] * has_sounds, _lexicon)
    said.append(_example_lexicon(cells[0]) * has_sounds)
    tell(_sentences, _slots)
    said.append(describe_tables(study))
    tell(_script, _variants)
    said += [describe_voices(cells), _recordings(study, played)]
    return " ".join(filter(None, said))


def _factors(study: Study) -> str:
    factors = [f"“{name}” ({listed(x, 'or')})" for name, x in study.shared.factors.items()]
    if not factors:
        return "No factor varied between participants."
    cells = f", which made {len(study.cells)} conditions" if len(factors) > 1 else ""
    varied = f"the factor{'s' * bool(factors[1:])} {listed(factors)}"
    return f"The design varied {varied} between participants{cells}. {_ASSIGNMENT}"


def _inventory(design: Design) -> str:
    if not (language := design.language):
        return ""
    if language.words.forms:
        return f"The words were /{', '.join(language.words.forms)}/."
    if language.syllables:
        syllables = " ".join(language.syllables)
        return f"Words were made of the syllables /{syllables}/, none used twice in a lexicon."
    return (
        "Words were made of consonant–vowel syllables, none used twice in a lexicon, from the "
        f"consonants /{' '.join(language.consonants)}/ and vowels /{' '.join(language.vowels)}/."
    )


def _lexicon(design: Design) -> str:
    if not design.language:
        return ""
    words = design.language.words
    (length, count), *longer = sorted(Counter(words.sizes).items())
    lengths = [f"{count} with {counted(length, 'syllable')}", *(f"{n} with {k}" for k, n in longer)]
    size = counted(len(words.sizes), "word")
    if longer:
        return f"The lexicon had {size} ({listed(lengths)})."
    return f"The lexicon had {size} of {counted(length, 'syllable')}."


def _example_lexicon(cell: Cell) -> str:
    if not (language := cell.design.language) or language.words.forms:
        return ""
    forms = [f"/{without_voice(word['form'])}/" for word in materials_of(cell, 1).words]
    shown = [*forms[:_MOST_WORDS], *["others"] * bool(forms[_MOST_WORDS:])]
    return f"One such lexicon had {listed(shown)}."


def _variants(design: Design) -> str:
    if design.variants == 1 or design.chains:
        return ""
    return (
        f"The materials were generated at random in {design.variants} versions, each for an equal "
        "share of the participants."
    )


def _sentences(design: Design) -> str:
    language = design.language
    if not language or not any(_has_plain_sentences(phase) for phase in design.phases):
        return ""
    if language.slots is None and language.sentence_length > len(language.words.sizes):
        return f"A sentence was any {language.sentence_length} words, with none twice running."
    if language.slots is None:
        return f"A sentence was any {counted(language.sentence_length, 'different word')}."
    return f"A sentence was one word from each of {counted(len(language.slots), 'slot')}."


def _slots(design: Design) -> str:
    if not (_sentences(design) and (language := design.language) and language.slots):
        return ""
    is_sorted = len(set(language.words.sizes)) > 1 and not language.words.forms
    how = ", with the shortest words in the smallest slots" * is_sorted
    return f"The slots held {'–'.join(map(str, language.slots))} words{how}."


def _has_plain_sentences(phase: Phase) -> bool:
    items = phase.item_set
    return bool(items and items.sentences and not (items.source or items.length or items.weights))


def _script(design: Design) -> str:
    if design.script:
        return design.script.describe()
    is_pictured = isinstance(design.spelling, dict) and pictures_of(design.spelling)
    return "Forms were shown in pictures, the same for everybody." if is_pictured else ""


def _played(cell: Cell) -> set[str]:
    with_items = {phase.name for phase in cell.design.phases if isinstance(phase, ItemPhase)}
    sounds = possible_sounds(cell, materials_of(cell, 1))
    return {sound for phase, _, sound in sounds if phase in with_items and sound not in TONES}


def _recordings(study: Study, played: set[str]) -> str:
    names = {name for sound in filter(is_recording, played) for name in sound.split(JOINT)}
    if not names:
        return ""
    recordings = Recordings(study.folder)
    lengths = [recordings[name].length for name in names]
    subject = "The sounds" if all(map(is_recording, played)) else "Other sounds"
    first = " of the first variant" * any(cell.design.variants > 1 for cell in study.cells)
    return (
        f"{subject}{first} came from {counted(len(names), 'recording')} of "
        f"{span(lengths, ',.0f')} ms (mean {fmean(lengths):,.0f} ms)."
    )
