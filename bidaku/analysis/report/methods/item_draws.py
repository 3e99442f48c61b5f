"""How a phase's items were drawn and spaced, in words."""

from collections.abc import Collection, Sequence

from bidaku.analysis.report.methods.item_kinds import kind_name
from bidaku.language.english import counted, listed
from bidaku.stimuli.ordering import Spacing
from bidaku.stimuli.sets import ItemSet
from bidaku.stimuli.sets.foils import Foils


def describe_draws(
    parts: Sequence[ItemSet], told: Sequence[str], shown: Collection[str], are_counted: bool
) -> list[str]:
    """Return a sentence for each set. If their kinds `are_counted`, that has told them apart.

    `told` has the tables that the materials describe, which alone are worth naming. `shown` has
    the trials' own columns, by which their kinds are named.
    """
    facts = [
        [f"came from the set “{x.source}”"] * (x.source in told and not are_counted)
        + _facts(x, len(parts) == 1, shown)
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


def _facts(items: ItemSet, is_alone: bool, shown: Collection[str]) -> list[str]:
    facts = []
    if is_alone and any(values[1:] or name not in shown for name, values in items.where.items()):
        facts += [f"were limited to {kind_name(items.where)}"]
    facts += [f"were {listed(items.length, 'or')} words long"] if items.length else []
    facts += [
        f"had {counted(count, 'value')} of {plain_name(column)}, picked for each participant"
        for column, count in items.pick.items()
    ]
    if items.foils and items.foils.kind == "violations":
        edits = listed(items.foils.edits, "or")
        places = f", in position {listed(items.foils.at, 'or')}" * bool(items.foils.at)
        facts += [f"had ungrammatical foils, each made by one edit ({edits}{places})"]
    if items.foils and items.foils.kind == "items":
        facts += [_listed_foils(items.foils)]
    facts += _frequencies(items)
    if items.stream and (limits := spacing_limits(items.stream)):
        facts += [f"were ordered with {listed(limits)}"]
    if items.stream and items.stream.rounds > 1:
        facts += [f"were spread evenly over {items.stream.rounds} rounds"]
    even = [listed(f"“{plain_name(each)}”" for each in items.per)] * bool(items.per)
    even += [f"“{plain_name(items.vary)}” (as far as possible)"] if items.vary else []
    facts += [f"were balanced for {listed(even)}"] * bool(even)
    facts += ["were not repeated before all were used"] if items.reuse else []
    known = "known from an earlier phase"
    for columns, how in ((items.unheard, "new to the participant"), (items.heard, known)):
        facts += [
            f"were {how}" if name == "form" else f"had a “{plain_name(name)}” {how}"
            for name in columns
        ]
    return facts


def _listed_foils(foils: Foils) -> str:
    which = kind_name(foils.where) if foils.where else "other items"
    source = f" from the set “{foils.source}”" * bool(foils.source)
    same = f", with the same {listed(map(_named, foils.same))}" * bool(foils.same)
    heard = {None: "", True: ", known from an earlier phase", False: ", new to the participant"}
    return f"were offered beside {which}{source}{same}{heard[foils.heard]}"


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
            return [f"had words as frequent as their {plain_name(column)}"]
    return [f"had word frequencies in the ratio {':'.join(items.weights)}"]


def plain_name(column: str) -> str:
    return "item" if column == "form" else column.replace("_", " ")


def _named(column: str) -> str:
    return "item" if column == "form" else f"“{plain_name(column)}”"


def spacing_limits(spacing: Spacing) -> list[str]:
    apart, runs = spacing.apart.items(), spacing.max_run.items()
    return [
        *(
            f"no {_named(x)} twice in a row"
            if n == 2
            else f"repeats of one {_named(x)} at least {n} places apart"
            for x, n in apart
        ),
        *(f"no more than {n} in a row alike in “{plain_name(x)}”" for x, n in runs),
        *["certain successions ruled out"] * bool(spacing.never),
    ]
