"""A set's pool: all the words, sentences or streams that a variant's participants might get."""

from collections import Counter
from collections.abc import Collection, Sequence
from random import Random

from bidaku.options import Path, SettingError
from bidaku.stimuli.dealing import fixed_columns, refuse_dealt, with_twins
from bidaku.stimuli.grammar.proportions import CHOICES, ProportionalDraw, is_from_grammar
from bidaku.stimuli.grammar.sentences import CHANCE_REPEAT, WORDS
from bidaku.stimuli.items import (
    Item,
    filtered,
)
from bidaku.stimuli.ordering import evenly
from bidaku.stimuli.sets import ItemSet
from bidaku.stimuli.sets.sequences import (
    TokenSampler,
    draw_sentences,
    has_slots,
    joinable,
    shared_columns,
    token_sampler,
)
from bidaku.stimuli.sets.syllable_foils import (
    MakeFoils,
    foils_beside,
    foils_inside,
    require_synthesised,
)


def pool_of(
    settings: ItemSet,
    table: Sequence[Item],
    make_foils: MakeFoils,
    sentence_length: int,
    traced: Collection[str],
    rng: Random,
    path: Path,
) -> list[Item]:
    """Make the pool. Sentences and streams keep their words' values of the `traced` columns."""
    refuse_dealt(table, settings.where, (*path, "where"))
    words = rows = filtered(table, settings.where, (*path, "where"))
    if settings.is_generated:
        refuse_dealt(rows, ["slot", *(settings.weights or ())], path)
    is_grammar = is_from_grammar(rows)
    if is_grammar and settings.length:
        problem = "the grammar makes the sentences. Give its table the `length`."
        raise SettingError((*path, "length"), problem)
    if is_joined := bool(settings.stream or (settings.sentences and not is_grammar)):
        words = joinable(list(map(fixed_columns, rows)), traced, path)
    if settings.length and has_slots(words):
        raise SettingError((*path, "length"), "the words' slots fix the length. Remove it.")
    sample = token_sampler(words, settings.weights, rng, (*path, "weights"))
    if is_grammar and not settings.weights:
        sample = ProportionalDraw(rng, path, reuse=True).draw

    count = settings.words or settings.sentences
    if settings.stream:
        pool = settings.stream.draw(words, sample, rng, (*path, "stream"))
    elif is_joined:
        pool = _sentences(settings, words, settings.length or (sentence_length,), sample, rng, path)
    else:
        # Each token is a row of its own, as it will be once it has been stored.
        pool = list(map(dict, sample(rows, count))) if count else rows

    if (foils := settings.foils) and foils.is_from_syllables:
        require_synthesised(rows, (*path, "foils"))
        forms = list(dict.fromkeys(row["form"] for row in rows))
        if is_joined or (is_grammar and any(" " in form for form in forms)):
            made = make_foils(list(dict.fromkeys(" ".join(forms).split())))
            pool = foils_inside(pool, made, foils.columns, rng)
        else:
            pool = foils_beside(pool, make_foils(forms), foils.columns, rotate=bool(count))
    if not is_joined:
        return pool
    shared = shared_columns(words)
    return with_twins([_without_derivation(shared | sequence) for sequence in pool], rows, path)


def _sentences(
    settings: ItemSet,
    words: Sequence[Item],
    lengths: Sequence[int],
    sample: TokenSampler,
    rng: Random,
    path: Path,
) -> list[Item]:
    assert settings.sentences
    counts = Counter(evenly(lengths, settings.sentences, rng)) if lengths[1:] else None
    sentences = []
    for length, count in (counts or {lengths[0]: settings.sentences}).items():
        can_recur = settings.weights or (not has_slots(words) and length > len(words) > 1)
        sentences += draw_sentences(words, count, length, sample if can_recur else None, rng, path)
    return sentences


def _without_derivation(sequence: Item) -> Item:
    """A stream of a grammar's sentences is not one of them."""
    return {c: value for c, value in sequence.items() if c not in (CHOICES, WORDS, CHANCE_REPEAT)}
