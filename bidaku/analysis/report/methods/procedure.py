"""A study's procedure, in words, with the numbers of its own plans."""

from collections.abc import Mapping, Sequence
from itertools import chain, groupby

from bidaku.analysis.mixed.formula import parse_formula
from bidaku.analysis.report.methods.item_draws import describe_draws, plain_name, spacing_limits
from bidaku.analysis.report.methods.item_kinds import COUNTED, ItemKinds, kind_name, words_of
from bidaku.analysis.report.methods.item_sets import sentences_about
from bidaku.analysis.report.methods.prose import across, sentence
from bidaku.language.english import capitalised, counted, listed, times
from bidaku.language.spelling import Spelling
from bidaku.stimuli.media.audio import duration_ms
from bidaku.study import Cell, Study, draw_plan
from bidaku.study.materials import Materials, pool_name
from bidaku.study.materials.stored import materials_of
from bidaku.study.plans.size import is_speech
from bidaku.study.settings.mixed_phases import group_of, leader_of
from bidaku.tasks.base import Phase
from bidaku.tasks.item_phase import ItemPhase
from bidaku.tasks.item_settings import UNLIMITED
from bidaku.tasks.presentation.markdown import plain_text
from bidaku.tasks.stored import missing_tasks
from bidaku.tasks.trial import Trial

_LISTS = 4
"""A kind of item is counted if this many participants would each get as many of it."""
_PARAGRAPH = "\n\n"
_LONGEST_QUOTATION = 400
_INNER_QUOTES = str.maketrans("“”", "‘’")


def procedure(study: Study) -> str:
    """Return a paragraph for each phase with items, with a blank line between them."""
    if missing := missing_tasks(study.phases):
        return f"The procedure cannot be described here. {missing}"
    named = (parse_formula(each.formula).columns for each in study.shared.analyses)
    modelled = set(chain(*named, *(x.columns_in_settings for x in study.shared.analyses)))
    kinds = ItemKinds(modelled)
    told = [_phases(cell, kinds) for cell in study.cells]
    # The longest first, so that a phase which some conditions skip is told in its place.
    steps = dict.fromkeys(step for each in sorted(told, key=len, reverse=True) for step in each)
    # A page of instructions opens the paragraph of the phase that it is about.
    with_items, heads, head = {x.name for x in study.phases if x.item_set}, {}, ""
    pages = {phase.name for phase in study.phases if phase.role == "instructions"}
    for name, _ in reversed(steps):
        heads[name] = head = name if name in with_items else head * (name in pages)
    paragraphs = []
    for _, own in groupby(steps, lambda step: heads[step[0]]):
        rows = _run_together([[each.get(step, "") for each in told] for step in own])
        paragraphs.append(" ".join(across(study.cells, row) for row in rows))
    paragraphs.append(_order_of_phases(study))
    if any(kinds.examples.values()) and (study.cells[1:] or study.shared.variants > 1):
        paragraphs.append("The examples are from one participant’s materials.")
    return _PARAGRAPH.join(filter(None, paragraphs))


def _order_of_phases(study: Study) -> str:
    if within := study.shared.within:
        return " ".join(_blocks(*each) for each in within.items())
    orders = [[phase.name for phase in cell.design.phases] for cell in study.cells]
    shared = set.intersection(*map(set, orders))
    if len({tuple(name for name in order if name in shared) for order in orders}) == 1:
        return ""
    return across(study.cells, [f"The phases came in the order {listed(x)}." for x in orders])


def _run_together(rows: Sequence[list[str]]) -> list[list[str]]:
    """Join successive sentences that hold in the same cells, so that those are named once."""

    def where_it_holds(row: list[str]) -> object:
        return list(map(bool, row)) if len({*row} - {""}) == 1 else object()

    runs = groupby(filter(any, rows), where_it_holds)
    return [[" ".join(each).strip() for each in zip(*run, strict=True)] for _, run in runs]


def _blocks(factor: str, blocks: Mapping[str, Sequence[str]]) -> str:
    levels = (f"{level} ({listed(f'“{x}”' for x in names)})" for level, names in blocks.items())
    return (
        f"The factor {factor} varied within participants, in a block of phases for each level: "
        f"{listed(levels)}. The order of the blocks was counterbalanced by a Latin square."
    )


def _phases(cell: Cell, kinds: ItemKinds) -> dict[tuple[str, int], str]:
    """Return the sentences about each phase, by its name and their place."""
    materials, variants = materials_of(cell, 1), cell.design.variants
    others = [materials_of(cell, 2)] if variants > 1 else []
    plans = [
        draw_plan(cell, each, "methods" + "'" * place).trials
        for place, each in enumerate([*[materials] * (_LISTS - len(others)), *others])
    ]
    return {
        (phase.name, place): said
        for phase in cell.design.phases
        for lists in [[[t for t in x if t.phase == phase.name and t.attempt == 1] for x in plans]]
        for place, said in enumerate(_about(phase, lists, cell, materials, kinds))
    }


def _about(
    phase: Phase,
    lists: Sequence[Sequence[Trial]],
    cell: Cell,
    materials: Materials,
    kinds: ItemKinds,
) -> Sequence[str]:
    if phase.role == "consent":
        return ["Participants first gave their consent."]
    if phase.role == "instructions":
        return [_page(phase)]
    trials = lists[0]
    said = [sentence(f"In the “{phase.name}” phase, participants {phase.describe(trials)}")]
    if isinstance(phase, ItemPhase):
        parts, stream = phase.items.parts, materials.stream_words.get(pool_name(phase))
        is_one_stream = stream and len(trials) == 1
        said.append(words_of(stream, phase.items.weights or ()) if stream and is_one_stream else "")
        said.append(_duration(trials[0], phase, cell) if is_one_stream else "")
        whole = [[x for x in each if not phase.continues(x)] for each in lists]
        said.append(kinds.sentence(phase, whole, Spelling(materials.spelling)))
        told = [name for name, x in cell.design.tables.items() if sentences_about(name, x)]
        shown = {name for trial in trials for name in trial.properties}
        said += describe_draws(parts, told, shown, are_counted=said[-1].startswith(COUNTED))
        has_prompt = phase.prompt and (phase.is_probe or "prompt" in phase.model_fields_set)
        said.append(f"The prompt was {_quoted(phase.prompt)}" if has_prompt else "")
        is_ordered, repeats = len(trials) > 1 and not phase.follows, phase.order.repeats
        said.append(f"Each item came {times(repeats)}." * (is_ordered and repeats > 1))
        said += [_order(phase) if is_ordered else "", _steps(phase)]
        said.append(_mix(phase, cell))
        said += _presentation(phase, cell, any(trial.sounds for trial in trials))
    return [*said, _rule(phase, len(trials))]


def _duration(stream: Trial, phase: ItemPhase, cell: Cell) -> str:
    if not (stream.sounds and all(map(is_speech, stream.sounds))):
        return ""
    delivery = phase.delivery(cell.design.voice)
    seconds = sum(duration_ms(sound, delivery, cell.folder) for sound in stream.sounds) / 1000
    return f"The stream was about {seconds:,.0f} s long."


def _page(phase: Phase) -> str:
    if phase.interval:
        return f"There was a rest after every {phase.interval} trials."
    text = plain_text(phase.markdown)
    if not 0 < len(text) <= _LONGEST_QUOTATION:
        return "A page of instructions came next."
    return f"The instructions were {_quoted(text)}"


def _quoted(last: str) -> str:
    return sentence(f"“{last.translate(_INNER_QUOTES)}”")


def _order(phase: ItemPhase) -> str:
    order = phase.order
    how = "randomised for each participant" if order.shuffle else "fixed"
    balanced = listed(f"“{plain_name(each)}”" for each in order.blocks)
    blocks = f", in blocks balanced for {balanced}" if order.blocks else ""
    limits = spacing_limits(order)
    return f"The order was {how}{blocks}{f', with {listed(limits)}' if limits else ''}."


def _mix(phase: ItemPhase, cell: Cell) -> str:
    if not (mix := phase.mix):
        return ""
    phases = cell.design.phases
    index = phases.index(phase)
    others = listed(f"“{each.name}”" for each in phases[group_of(phases, index).start : index])
    rounds = f", in {counted(mix.rounds, 'round')}" if mix.rounds else ""
    rounds = f", in rounds given by the items' {mix.column}" if mix.column else rounds
    if mix.how == "partner":
        return f"Each was about the item that the partner had just named in {others}."
    if mix.how == "same-item":
        leader = leader_of(phases, index).name
        how = f"each followed the same item's trial in “{leader}”"
        how += f" and were {'shuffled' if phase.order.shuffle else 'in that order'}" * bool(rounds)
    else:
        verb = "were shuffled among" if mix.how == "shuffle" else "took turns with"
        how = f"{verb} those of {others}"
    return f"These trials {how}{rounds}{'; the rounds were shuffled' * mix.shuffle_rounds}."


def _steps(phase: ItemPhase) -> str:
    said = "; then ".join(step.describe() for step in phase.steps)
    return said and f"Each trial had {said}."


def _presentation(phase: ItemPhase, cell: Cell, is_heard: bool) -> list[str]:
    delivery = phase.delivery(cell.design.voice)
    replays = f" {times(phase.replay)} at most" * (phase.replay < UNLIMITED)
    gap, keys = phase.gap_before_trial, [key.title() for key in phase.answer_keys]
    facts = {
        "sounds were started with a button": is_heard and phase.start == "button",
        "trials advanced by themselves, with no way to skip them": phase.paced,
        f"a blank screen of {gap or 0:,} ms came before each trial": gap,
        f"sounds or options were {phase.gap_ms:,} ms apart": "gap_ms" in phase.model_fields_set,
        f"the keys were {listed(keys)}" if keys[1:] else f"the key was {listed(keys)}": keys,
        f"words were {delivery.pause_ms} ms apart": is_heard and delivery.pause_ms,
        f"sounds faded in and out over {delivery.fade_ms / 1000:g} s": is_heard
        and delivery.fade_ms,
        f"recordings were levelled to {delivery.level_db or 0:g} dBFS": delivery.level_db,
        f"sounds could be replayed{replays}": phase.replay,
        f"a trial ended by itself after {phase.time_limit_s or 0:g} s": phase.time_limit_s,
        "feedback followed each answer": phase.feedback,
    }
    return [f"{capitalised(x)}." * bool(holds) for x, holds in facts.items()]


def _rule(phase: Phase, trials: int) -> str:
    if not (rule := phase.rule):
        return ""
    marks = []
    for name, (lowest, highest) in rule.bounds.items():
        if name == "correct" and lowest is not None and highest is None:
            share = "every trial" if lowest == 1 else f"{100 * lowest:g}%"
            marks.append(f"get {'it' if trials == 1 else share} right")
        else:
            bounds = {"at least": lowest, "at most": highest}
            within = listed(
                f"{word} {value:g}" for word, value in bounds.items() if value is not None
            )
            marks.append(f"have a mean {plain_name(name)} of {within}")
    among = f", among {kind_name(rule.where, 'trials')}," if rule.where else ""
    fate = "screened out" if rule.otherwise == "screen-out" else "flagged for exclusion"
    attempts = counted(rule.attempts, "attempt")
    return f"Those who did not {listed(marks)}{among} in {attempts} were {fate}."
