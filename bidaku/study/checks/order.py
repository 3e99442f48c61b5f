"""Rules on order, checked on the trials and streams as they finally stand."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from math import gcd

from bidaku.fixes import Fix
from bidaku.language.phones import without_voice
from bidaku.options import Path
from bidaku.stimuli.grammar.proportions import is_from_grammar
from bidaku.stimuli.items import JOINT, Item, grouped, in_common, own_sound, passes
from bidaku.stimuli.ordering import Spacing
from bidaku.stimuli.sets.sequences import Stream
from bidaku.study.checks.findings import Remark, span
from bidaku.study.checks.intended import doubled_places, patterned_repeats
from bidaku.study.checks.planned_runs import PlannedCell, PlannedPhase, words_of
from bidaku.study.materials import part_path, pool_name
from bidaku.tasks.builtin.word_by_word import WORD_POSITION
from bidaku.tasks.trial import Trial

_Breach = tuple[Path, str]


def broken_orders(group: PlannedCell) -> Iterator[Remark]:
    for per_run in group.phases:
        phase = per_run[0].phase
        breaches = [breach for planned in per_run for breach in _among_trials(planned)]
        for part, items in enumerate(phase.items.parts):
            for planned in per_run[: len(group.variants)] if items.stream else ():
                breaches += _within_streams(planned, part)
        for path, example in breaches:
            about = f"`{phase.name}` does not keep to its order"
            yield Remark("broken-order", path, about, "Loosen the rule, or add items.", [example])


def _among_trials(planned: PlannedPhase) -> Iterator[_Breach]:
    order, path = planned.phase.order, (*planned.path, "order")
    if not (order.apart or order.max_run or order.never or order.blocks):
        return
    for trials in planned.attempts:
        items = list(map(planned.item, trials))
        yield from _breaches(items, order, path)
        if kinds := _kinds(planned, trials, order.blocks):
            size = len(kinds) // gcd(*Counter(kinds).values())
            if any(
                sorted(kinds[at : at + size]) != sorted(kinds[:size])
                for at in range(0, len(kinds), size)
            ):
                yield (*path, "blocks"), f"blocks of {size} differ in their mix"


def _kinds(
    planned: PlannedPhase, trials: Sequence[Trial], columns: Sequence[str]
) -> list[tuple[str, ...]]:
    """Return each trial's values, fillers aside; or nothing, if those of any trial are in doubt."""
    kinds = [
        list(grouped((each.item for each in planned.origins(trial)), columns))
        for trial in (trials if columns else ())
    ]
    is_certain = all(len(each) == 1 for each in kinds)
    return [kind for [kind] in kinds if any(kind)] if is_certain else []


def uneven_blocks(group: PlannedCell) -> Iterator[Remark]:
    """Blocks only order what was drawn, and a draw by chance may lack a kind or have it twice."""
    for per_run in group.phases:
        phase, path = per_run[0].phase, (*per_run[0].path, "items")
        items, columns = phase.items, phase.order.blocks
        if not items.count or {*items.per, items.vary}.issuperset(columns):
            continue
        if len({tuple(sorted(_kinds(each, each.trials, columns))) for each in per_run}) > 1:
            yield Remark(
                "uneven-blocks",
                (*per_run[0].path, "order", "blocks"),
                f"In `{phase.name}`, chance decides how often each {' and '.join(columns)} comes",
                "Draw as many of each, with `vary` or `per`.",
                fix=items.spreading(columns, path),
            )


def _within_streams(planned: PlannedPhase, part: int) -> Iterator[_Breach]:
    items, pool = planned.phase.items.parts[part], pool_name(planned.phase, part)
    assert items.stream
    if not (table := planned.source.materials.stream_words.get(pool)):
        return
    identity = own_sound(table[0])
    words = {name: in_common(rows) for (name,), rows in grouped(table, [identity]).items()}
    rules: Stream = items.stream
    if "slot" not in table[0]:
        rules = rules.model_copy(update={"apart": {identity: 2} | rules.apart})
    for stream in planned.source.materials.pools[pool]:
        names = stream.get(identity, "").split(JOINT if identity == "sound" else " ")
        inserted = stream.get("target") if rules.insert else None
        tokens = [{} if name == inserted else words.get(without_voice(name), {}) for name in names]
        path = part_path(planned.phase, planned.index, part)
        yield from _breaches(tokens, rules, (*path, "stream"))


def _breaches(items: Sequence[Item], rules: Spacing, path: Path) -> Iterator[_Breach]:
    for column, distance in rules.apart.items():
        last: dict[str, int] = {}
        for at, item in enumerate(items):
            if value := item.get(column):
                if (gap := at - last.get(value, -distance)) < distance:
                    yield (*path, "apart"), f"`{column}` “{value}” recurs {gap} apart"
                last[value] = at
    for column, longest in rules.max_run.items():
        for value, run in groupby(item.get(column) for item in items):
            if value and (length := len(list(run))) > longest:
                yield (*path, "max_run"), f"`{column}` “{value}” comes {length} times running"
    for number, (first, then) in enumerate(rules.never, 1):
        if any(passes(one, first) and passes(other, then) for one, other in pairwise(items)):
            yield (*path, "never"), f"pair {number} under `never` occurs"


def repeats(group: PlannedCell) -> Iterator[Remark]:
    """Find repetitions that no rule of the study forbids."""
    for per_run in group.phases:
        name, path = per_run[0].phase.name, per_run[0].path
        utterances = dict.fromkeys(u for planned in per_run for u in planned.utterances)
        places = {each: found for each in utterances if (found := doubled_places(each))}
        meant = patterned_repeats(per_run) if places else ()
        odd = (each for each in places if each not in meant)
        doubled = {words_of(each)[at]: None for each in odd for at in sorted(places[each])}
        if doubled:
            about = f"In `{name}`, words stand out by following themselves"
            remedy = "Reorder them, or let `sentences` or `stream` join the words."
            if any(map(is_from_grammar, per_run[0].source.materials.pools.values())):
                remedy = "Name those choices under `different`, or write a meant repeat with `=`."
            yield Remark("repeats", (*path, "items"), about, remedy, doubled)
        counts = [
            sum(
                one.stimulus == other.stimulus and other.properties.get(WORD_POSITION, "1") == "1"
                for one, other in pairwise(planned.trials)
            )
            for planned in per_run
        ]
        if any(counts):
            about = f"In `{name}`, a trial can have the same stimulus as the one before"
            fix = Fix("If that matters, keep them apart", {(*path, "order", "apart", "form"): "2"})
            figures = f"{span(counts, 'd')} of {len(per_run[0].trials):,} trials"
            yield Remark("repeated-trials", path, about, figures=figures, fix=fix)
