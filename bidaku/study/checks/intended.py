"""Structure that a study is about, which in another study would be a confound."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from itertools import pairwise

from bidaku.stimuli.grammar.proportions import CHOICES
from bidaku.stimuli.grammar.sentences import CHANCE_REPEAT
from bidaku.stimuli.items import foil_columns, form_of, own_sound
from bidaku.study.checks.planned_runs import PlannedCell, PlannedPhase, words_of
from bidaku.tasks.trial import Trial

_PATTERN_SHARE = 0.4
"""Of a phase's sentences. Even among three words, chance doubles one at a place in a third."""


def doubled_places(utterance: str) -> frozenset[int]:
    pairs = enumerate(pairwise(words_of(utterance)))
    return frozenset(place for place, (one, other) in pairs if one == other)


def patterned_repeats(per_run: Sequence[PlannedPhase]) -> set[str]:
    """Return the utterances in which a word is meant to follow itself, as in ABB.

    A grammar's rules say so. In a list, different words are doubled at one place: in much of the
    phase, or in all the sentences that have one value of a column.
    """
    meant: set[str] = set()
    classes: dict[tuple[str, str], set[str]] = defaultdict(set)
    for source in dict.fromkeys(planned.source for planned in per_run):
        phase = source.phase
        for item in source.materials.of_phase(phase):
            columns = {own_sound(item), *foil_columns(item), *phase.played(item)}
            columns.update(phase.shown(item))
            sentences = {text for x in columns if words_of(text := form_of(item, x))[1:]}
            if CHOICES not in item:
                for label in (("", ""), *item.items()):
                    classes[label] |= sentences
            elif CHANCE_REPEAT not in item:
                meant |= sentences
    for (column, _), sentences in classes.items():
        meant |= _alike_in_doubling(sentences, len(sentences) * (1 if column else _PATTERN_SHARE))
    return meant


def _alike_in_doubling(utterances: Iterable[str], enough: float) -> set[str]:
    patterns = defaultdict(list)
    for utterance in utterances:
        if places := doubled_places(utterance):
            patterns[len(words_of(utterance)), places].append(utterance)
    return {
        utterance
        for (_, places), alike in patterns.items()
        if len(alike) >= enough and len({words_of(each)[min(places)] for each in alike}) > 1
        for utterance in alike
    }


def _is_from_grammar(planned: PlannedPhase) -> bool:
    return any(CHOICES in item for item in planned.source.materials.of_phase(planned.phase))


def rival_variants(planned: PlannedPhase) -> set[str]:
    """Return the foils that training offers as other ways to say the same thing.

    Each was presented whole, and with any cue that its trial has. Only frequency can make such an
    option the wrong one, so frequency is what the test is about.
    """
    lessons = {
        frozenset(_contents(each, trial)) for each in planned.training for trial in each.trials
    }
    known = frozenset[str]().union(*lessons)
    verdicts: dict[str, bool] = {}
    for trial, is_target, place in planned.contrasts:
        if not is_target and trial.parts and not verdicts.get(foil := trial.parts[place]):
            offered = trial.parts if planned.phase.offers_stimuli(trial) else [foil]
            cues = (_contents(planned, trial) - _with_words(offered)) & known
            verdicts[foil] = any(foil in lesson and cues <= lesson for lesson in lessons)
    return {foil for foil, is_variant in verdicts.items() if is_variant}


def _contents(planned: PlannedPhase, trial: Trial) -> set[str]:
    shown = (trial.values_of(planned.source.exported(each)) for each in planned.phase.show_columns)
    return _with_words(planned.presented(trial)).union(trial.referents, *shown)


def _with_words(utterances: Collection[str]) -> set[str]:
    return {*utterances, *(word for utterance in utterances for word in words_of(utterance))}


def is_about_segmenting(group: PlannedCell, planned: PlannedPhase) -> bool:
    """Return whether it matters how the words of this phase's sentences can be found.

    It does not if they are written apart, or if every test is of whole sentences. Nor does it for a
    grammar's, unless a test asks for boundaries or sets words against fragments.
    """
    if not any(trial.sounds for trial in planned.trials):
        return False
    later = [each for each in group.runs[0].phases if each.index >= planned.index]
    if any(each.phase.response_kind == "segmentation" for each in later):
        return True
    tests = [each for each in later if each.phase.is_probe]
    if _is_from_grammar(planned):
        kinds = {x.foils.kind for each in tests for x in each.phase.items.parts if x.foils}
        return bool(kinds & {"non-words", "part-words"})
    return not tests or not all(words_of(x)[1:] for each in tests for x in each.utterances)
