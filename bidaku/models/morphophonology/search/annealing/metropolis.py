"""Simulated annealing at one temperature, in compiled code (Kirkpatrick, Gelatt & Vecchi, 1983).

A move that raises the relaxed objective by Δ is accepted with probability min(1, exp(−Δ / T)), as
in Metropolis et al. (1953). The random number u is drawn first, and the test is

    Δ  ≤  −T ln u

so that most bad moves can be rejected after a few words have been scored. Proposals are not
symmetric and early rejection is approximate, so this optimises, and samples no distribution.
"""

from math import inf, log
from typing import NamedTuple

from bidaku.language.rewriting import FIRST_SEGMENT, NOTHING
from bidaku.models.compiled import kernel, signed, step
from bidaku.models.morphophonology.search.annealing.lexicon_moves import (
    MoveCosts,
    Paradigm,
    edited_copy,
    listing_cost,
    load_underlying,
    other_morpheme,
    reassign,
)
from bidaku.models.morphophonology.search.annealing.repairs import guess_repair, place_in
from bidaku.models.morphophonology.search.annealing.rule_moves import (
    invent,
    random_below,
    reorder,
    revise,
)
from bidaku.models.morphophonology.search.encoding.derivations import (
    Array,
    DerivationScratch,
    PackedStrings,
    closest_derivation,
    string,
)
from bidaku.models.morphophonology.search.encoding.rule_rows import (
    CHANGE,
    NO_RULE,
    RULE_WIDTH,
    UNUSABLE,
    RuleComponents,
    tabulate,
)
from bidaku.models.random_stream import Stream, uniform

RESCORE, REVISE, INVENT, REPAIR, SPLIT, MUTATE, REPARSE, MERGE = range(8)
"""The kinds of move. `RESCORE` changes nothing, and only scores the words.

`REVISE` alters a rule at random, and `INVENT` writes one that repairs a word's error. `REPAIR`
edits a morpheme at an error, `SPLIT` does so only for the words that gain, and `MUTATE` edits one
at random. `REPARSE` gives one word another morpheme, and `MERGE` does so for all that share its
own.
"""
_CURRENT, _PROPOSED = range(2)
_REJECTION_MARGIN = 2.5
"""A move is rejected once it is this many edits behind, whatever later words might gain."""


class AnnealingState(NamedTuple):
    """What is annealed besides the paradigm.

    The first axis of `rules`, `tables` and `errors` is `_CURRENT` or `_PROPOSED`.
    """

    rules: Array
    tables: Array
    words: PackedStrings
    errors: Array
    """Each word's edit distance from its derivation, plus the cost of the rules' choices."""
    order: Array
    """The words, with those that have an error first."""
    moved: Array
    """The words that a proposal gives another morpheme."""


class CoolingStage(NamedTuple):
    temperature: float
    kinds: Array
    """The kinds of move, each repeated in proportion to how often it is proposed."""
    work: int
    """About how many derivations to spend."""


class _Proposal(NamedTuple):
    kind: int
    word: int
    """The word that the move is aimed at."""
    slot: int
    old: int
    new: int
    """Words go from morpheme `old` to `new` in this slot. All are -1 if the rules change."""
    threshold: float
    """The largest rise in cost at which the move is accepted."""
    refund: float
    """The most that the lexicon can save by losing the old morpheme."""


@kernel
def anneal(
    scratch: DerivationScratch,
    components: RuleComponents,
    state: AnnealingState,
    paradigm: Paradigm,
    costs: MoveCosts,
    stage: CoolingStage,
    stream: Stream,
) -> None:
    """Propose, score, and accept or undo moves at one temperature, until the work is spent."""
    work = n_wrong = n_rules = size = 0
    while work < stage.work:
        kind = stage.kinds[random_below(stream, len(stage.kinds))] if work else RESCORE
        work += 1
        n_targets = n_wrong if _is_repair(kind) or kind == REPARSE else len(state.order)
        if not n_targets or (kind == REVISE and not n_rules):
            continue
        word = state.order[random_below(stream, n_targets)]
        rank = random_below(stream, (n_rules + 1) * (kind == INVENT))
        if _is_repair(kind):
            work += 1
            load_underlying(scratch, paradigm, word)
            rules = state.tables[_CURRENT, :n_rules]
            edit = guess_repair(scratch, rules, rank, string(state.words, word), stream)
        else:
            edit = _random_edit(components, len(string(state.words, word)), stream)
        if edit[0] < 0:
            continue

        threshold = inf if kind == RESCORE else -stage.temperature * log(1 - uniform(stream))
        slot = old = new = -1
        if kind <= INVENT:
            rows = state.rules
            if not _propose_rules(scratch, components, rows, n_rules, kind, rank, edit, stream):
                continue
            n_proposed, new_size = tabulate(components, rows[_PROPOSED], state.tables[_PROPOSED])
            work += 2
            if new_size == UNUSABLE:
                continue
            threshold -= costs.symbol * (new_size + n_proposed - size - n_rules)
            rules, affected = state.tables[_PROPOSED, :n_proposed], state.order
            n_improvable, refund = n_wrong, 0.0
        else:
            if kind <= MUTATE:
                slot, new = edited_copy(paradigm, word, edit, stream)
            else:
                slot, new = other_morpheme(paradigm, word, stream)
            if new < 0:
                continue
            old, work = paradigm.parses[word, slot], work + len(state.order) // 256
            n_improvable = _list_moved(state.moved, paradigm, word, slot, kind == REPARSE)
            rules, affected = state.tables[_CURRENT, :n_rules], state.moved[:n_improvable]
            refund = listing_cost(paradigm, costs, slot, old) + costs.sharing[1]

        # Both families of move share this one call, since each copy of it is slow to compile.
        proposal = _Proposal(kind, word, slot, old, new, threshold, refund)
        rise, n_scored, derivations = _rise_in_cost(
            scratch, state, paradigm, costs, proposal, rules, affected, n_improvable
        )
        work += derivations
        if rise <= threshold:
            n_wrong = _accept_errors(state, affected, n_wrong, stream)
            if new < 0:
                _accept_rules(state.rules)
                n_rules, size = tabulate(components, state.rules[_CURRENT], state.tables[_CURRENT])
        elif new >= 0:
            for each in affected[:n_scored]:
                reassign(paradigm, costs, each, slot, old)


@step
def _is_repair(kind: int) -> bool:
    return INVENT <= kind <= SPLIT


@step
def _rise_in_cost(
    scratch: DerivationScratch,
    state: AnnealingState,
    paradigm: Paradigm,
    costs: MoveCosts,
    proposal: _Proposal,
    rules: Array,
    affected: Array,
    n_improvable: int,
) -> tuple[float, int, int]:
    """Apply a proposal to the affected words, of which only the first `n_improvable` can gain.

    Return the rise in cost, which is infinite if the proposal was rejected early, the number of
    words that were scored, and the number of derivations that this took.
    """
    kind, word, slot, old, new, threshold, refund = proposal
    before, after = state.errors[_CURRENT], state.errors[_PROPOSED]
    rise, possible_gain, n_scored, work = 0.0, 0.0, 0, 0
    for each in affected[:n_improvable]:
        possible_gain += before[each]
    # A new rule is first tried on the word that it was made for.
    for place in range(-(kind == INVENT), len(affected)):
        if rise - refund > min(threshold + possible_gain, max(threshold, 0) + _REJECTION_MARGIN):
            return inf, n_scored, work
        each, n_scored = affected[place] if place >= 0 else word, place + 1
        if new >= 0:
            rise += reassign(paradigm, costs, each, slot, new)
        load_underlying(scratch, paradigm, each)
        edits, bits, derivations = closest_derivation(scratch, rules, string(state.words, each))
        after[each] = edits + max(bits - costs.shared_bits[each], 0) * costs.bits[each]
        work += derivations
        if after[each] >= before[each] and _is_repair(kind) and each == word:
            return inf, n_scored, work
        if after[each] >= before[each] and kind == SPLIT:
            rise, after[each] = rise + reassign(paradigm, costs, each, slot, old), before[each]
        if place >= 0:
            rise, possible_gain = rise + after[each] - before[each], possible_gain - before[each]
    return rise, n_scored, work


@step
def _random_edit(components: RuleComponents, length: int, stream: Stream) -> tuple[int, bool, int]:
    """Draw any edit, since a segment that never surfaces may still block or trigger a rule."""
    draw = uniform(stream)
    new = FIRST_SEGMENT + random_below(stream, len(components.singleton) - FIRST_SEGMENT)
    return random_below(stream, length + 2), draw < 0.65, new if draw > 0.35 else NOTHING


@step
def _propose_rules(
    scratch: DerivationScratch,
    components: RuleComponents,
    rules: Array,
    count: int,
    kind: int,
    rank: int,
    edit: tuple[int, bool, int],
    stream: Stream,
) -> bool:
    """Write the proposed rules, and return whether to score them. A new rule goes at `rank`."""
    proposed, (at, removes, new) = rules[_PROPOSED], edit
    for row in range(len(proposed)):
        for place in range(RULE_WIDTH):
            proposed[row, place] = rules[_CURRENT, row, place]
    if kind == REVISE:
        revise(components, proposed, count, stream)
    elif kind == INVENT:
        is_added = count < len(proposed) and uniform(stream) < 0.75
        row = count if is_added else random_below(stream, count)
        form = scratch.forms[rank, : scratch.lengths[rank]]
        at = place_in(form, at, removes, stream)
        invent(components, proposed[row], form, at, signed(form[at]) * removes, new, stream)
        reorder(proposed, row, rank - (row < rank))
    is_new = kind == RESCORE
    for row in range(len(proposed)):
        for place in range(RULE_WIDTH):
            is_new |= proposed[row, place] != rules[_CURRENT, row, place]
    return is_new


@step
def _list_moved(moved: Array, paradigm: Paradigm, word: int, slot: int, is_alone: bool) -> int:
    """List the word, and then the others that have its morpheme. Return how many there are."""
    moved[0], count = word, 1
    for other in range(0 if is_alone else len(moved)):
        if paradigm.parses[other, slot] == paradigm.parses[word, slot] and other != word:
            moved[count], count = other, count + 1
    return count


@step
def _accept_rules(rules: Array) -> None:
    """Make the proposed rules the current ones, with no empty row between them."""
    count = 0
    for row in range(rules.shape[1]):
        rules[_CURRENT, row, CHANGE] = NO_RULE
        for place in range(RULE_WIDTH):
            rules[_CURRENT, count, place] = rules[_PROPOSED, row, place]
        count += rules[_PROPOSED, row, CHANGE] != NO_RULE


@step
def _accept_errors(state: AnnealingState, affected: Array, n_wrong: int, stream: Stream) -> int:
    """Keep the proposed errors, shuffle the words that have one to the front, and count them."""
    is_same, order = n_wrong > 0, state.order
    for word in affected:
        is_same &= state.errors[_CURRENT, word] == state.errors[_PROPOSED, word]
        state.errors[_CURRENT, word] = state.errors[_PROPOSED, word]
    if is_same:
        return n_wrong
    n_wrong = 0
    for place in range(len(order)):
        word = order[place]
        if state.errors[_CURRENT, word] > 0:
            other = random_below(stream, n_wrong + 1)
            order[place] = order[n_wrong]
            order[n_wrong] = order[other]
            order[other] = word
            n_wrong += 1
    return n_wrong
