"""A study's procedure, in words, with the numbers of its own plans."""

from collections.abc import Mapping, Sequence
from itertools import chain, groupby

from bidaku.analysis.mixed.formula import parse_formula
from bidaku.analysis.report.item_kinds import COUNTED, ItemKinds, kind_name, words_of
from bidaku.analysis.report.item_sets import sentences_about
from bidaku.analysis.report.prose import across, sentence
from bidaku.language.english import counted, listed, times
from bidaku.language.spelling import Spelling
from bidaku.stimuli.ordering import Spacing
from bidaku.stimuli.sets import ItemSet
from bidaku.study import Cell, Study, draw_plan
from bidaku.study.materials import Materials, pool_name
from bidaku.study.materials.stored import materials_of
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
        whole = [[x for x in each if not phase.continues(x)] for each in lists]
        said.append(kinds.sentence(phase, whole, Spelling(materials.spelling)))
        told = [name for name, x in cell.design.tables.items() if sentences_about(name, x)]
        said += _draws(parts, told, are_counted=said[-1].startswith(COUNTED))
        has_prompt = phase.prompt and (phase.is_probe or "prompt" in phase.model_fields_set)
        said.append(f"The prompt was {_quoted(phase.prompt)}" if has_prompt else "")
        is_ordered, repeats = len(trials) > 1 and not phase.follows, phase.order.repeats
        said.append(f"Each item came {times(repeats)}." * (is_ordered and repeats > 1))
        said += [_order(phase) if is_ordered else "", _steps(phase)]
        said.append(_mix(phase, cell))
        said += _presentation(phase, cell, any(trial.sounds for trial in trials))
    return [*said, _rule(phase, len(trials))]


def _page(phase: Phase) -> str:
    if phase.interval:
        return f"There was a rest after every {phase.interval} trials."
    text = plain_text(phase.markdown)
    if not 0 < len(text) <= _LONGEST_QUOTATION:
        return "A page of instructions came next."
    return f"The instructions were {_quoted(text)}"


def _quoted(last: str) -> str:
    return sentence(f"“{last.translate(_INNER_QUOTES)}”")


def _draws(parts: Sequence[ItemSet], told: Sequence[str], are_counted: bool) -> list[str]:
    """Return a sentence for each set. If their kinds `are_counted`, that has told them apart.

    `told` has the tables that the materials describe, which alone are worth naming.
    """
    facts = [
        [f"came from the set “{x.source}”"] * (x.source in told and not are_counted)
        + _facts(x, len(parts) == 1)
        for x in parts
    ]
    if all(each == facts[0] for each in facts):
        return [f"The items {_once(facts[0])}." * bool(facts[0]), *[""] * len(parts[1:])]
    return [
        f"{_subject(items, place, are_counted)} {_once(own)}." * bool(own)
        for place, (items, own) in enumerate(zip(parts, facts, strict=True))
    ]


def _subject(items: ItemSet, place: int, is_counted: bool) -> str:
    """Name one of a phase's several sets of items."""
    kind = items.where | {name: (value,) for name, value in items.label.items()}
    name = kind_name(kind, labels=items.label)
    if items.count and not (items.per or items.foils or (is_counted and kind)):
        return f"{'Another' if place else 'Of these,'} {items.count:,} {name}"
    return f"The {name}" if kind else "Other items" if place else "Some items"


def _facts(items: ItemSet, is_alone: bool) -> list[str]:
    facts = []
    if is_alone and any(values[1:] for values in items.where.values()):
        facts += [f"were limited to {kind_name(items.where, 'those')}"]
    facts += [f"were {listed(items.length, 'or')} words long"] if items.length else []
    facts += [
        f"had {counted(count, 'value')} of {_plain(column)}, picked for each participant"
        for column, count in items.pick.items()
    ]
    if items.foils and items.foils.kind == "violations":
        edits = listed(items.foils.edits, "or")
        places = f", in position {listed(items.foils.at, 'or')}" * bool(items.foils.at)
        facts += [f"had ungrammatical foils, each made by one edit ({edits}{places})"]
    if items.foils and items.foils.source:
        facts += [f"had foils from the set “{items.foils.source}”"]
    facts += _frequencies(items)
    if items.stream and (limits := _spacing(items.stream)):
        facts += [f"were ordered with {listed(limits)}"]
    if items.stream and items.stream.rounds > 1:
        facts += [f"were spread evenly over {items.stream.rounds} rounds"]
    even = [listed(f"“{_plain(each)}”" for each in items.per)] * bool(items.per)
    even += [f"“{_plain(items.vary)}” (as far as possible)"] if items.vary else []
    facts += [f"were balanced for {listed(even)}"] * bool(even)
    facts += ["were not repeated before all were used"] if items.reuse else []
    known = "known from an earlier phase"
    for columns, how in ((items.unheard, "new to the participant"), (items.heard, known)):
        facts += [
            f"were {how}" if name == "form" else f"had a “{_plain(name)}” {how}" for name in columns
        ]
    return facts


def _once(facts: Sequence[str]) -> str:
    """List facts, with a comma before the last if any has an “and” of its own."""
    if facts[1:] and any(" and " in each or " or " in each for each in facts):
        return f"{', '.join(facts[:-1])}, and {facts[-1]}"
    return listed(facts)


def _frequencies(items: ItemSet) -> list[str]:
    match items.weights:
        case None | () | ("even",):
            return []
        case _ if items.stream and not items.plus:
            return []  # They are told with the stream's words.
        case ("zipf",):
            return ["had Zipfian word frequencies"]
        case (column,):
            return [f"had words as frequent as their {_plain(column)}"]
    return [f"had word frequencies in the ratio {':'.join(items.weights)}"]


def _plain(column: str) -> str:
    return "item" if column == "form" else column.replace("_", " ")


def _named(column: str) -> str:
    return "item" if column == "form" else f"“{_plain(column)}”"


def _spacing(spacing: Spacing) -> list[str]:
    apart, runs = spacing.apart.items(), spacing.max_run.items()
    return [
        *(
            f"no {_named(x)} twice in a row"
            if n == 2
            else f"repeats of one {_named(x)} at least {n} places apart"
            for x, n in apart
        ),
        *(f"no more than {n} in a row alike in “{_plain(x)}”" for x, n in runs),
        *["certain successions ruled out"] * bool(spacing.never),
    ]


def _order(phase: ItemPhase) -> str:
    order = phase.order
    how = "randomised for each participant" if order.shuffle else "fixed"
    balanced = listed(f"“{_plain(each)}”" for each in order.blocks)
    blocks = f", in blocks balanced for {balanced}" if order.blocks else ""
    limits = _spacing(order)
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
    return [f"{x[0].upper()}{x[1:]}." * bool(holds) for x, holds in facts.items()]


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
            marks.append(f"have a mean {_plain(name)} of {within}")
    among = f", among {kind_name(rule.where, 'trials')}," if rule.where else ""
    fate = "screened out" if rule.otherwise == "screen-out" else "flagged for exclusion"
    attempts = counted(rule.attempts, "attempt")
    return f"Those who did not {listed(marks)}{among} in {attempts} were {fate}."
