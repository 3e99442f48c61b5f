"""What chains, pairs and sittings add to a plan: its gates, and its trials' columns."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from bidaku.options import SettingError
from bidaku.study.plans.gates import Gate
from bidaku.study.plans.generations import Generation
from bidaku.study.plans.heard_voices import Placed
from bidaku.study.settings.design import Design
from bidaku.study.settings.links import MEANING
from bidaku.study.settings.mixed_phases import group_of
from bidaku.tasks.item_phase import ItemPhase


def gates_of(design: Design, placed: Sequence[Placed]) -> tuple[Gate, ...]:
    """Return the gates, in the order in which a run comes to them."""
    if not design.is_linked:
        return ()
    names = [phase.name for phase in design.phases]
    sittings = {each.first_phase: number for number, each in enumerate(design.sittings, 2)}
    gates = []
    for span in dict.fromkeys(group_of(design.phases, index) for index in range(len(names))):
        group = names[span.start : span.stop]
        numbers = [place["number"] for place, _ in placed if place["phase"] in group]
        if group[0] in sittings:
            gates.append(Gate(numbers[0], "clock", sittings[group[0]]))
        if design.matcher and design.matcher.name in group:
            turns = range(len(numbers) + 1)
            gates += [Gate(numbers[0] + turn, "partner", turn + 1) for turn in turns]
    return tuple(gates)


def with_link_columns(
    placed: Sequence[Placed], gates: Sequence[Gate], generation: Generation | None, seen: set[str]
) -> Sequence[Placed]:
    starts = [gate.trial for gate in gates if gate.waits_for == "clock"]
    if not starts and not generation:
        return placed
    marked = []
    for place, content in placed:
        columns = dict(content.properties)
        if starts:
            columns["sitting"] = str(1 + sum(start <= place["number"] for start in starts))
        if generation:
            columns |= {"chain": str(generation.chain), "generation": str(generation.number)}
        if generation and MEANING in columns:
            columns["seen"] = "yes" if columns[MEANING] in seen else "no"
        marked.append((place, replace(content, properties=columns)))
    return marked


def require_sendable(design: Design, placed: Sequence[Placed], spoken: Collection[str]) -> None:
    """Refuse answers that the next person could not be shown, or played.

    `spoken` are the labels that a launch makes sounds of, if any phase plays labels.
    """
    names = [phase.name for phase in design.phases]
    source = design.chains and design.chains.source
    director = design.game[0].name if design.game else None
    game = {phase.name: phase for phase in design.game if isinstance(phase, ItemPhase)}
    for place, content in placed if source or director else ():
        if (phase := game.get(place["phase"])) and phase.continues(content):
            problem = "a turn is one answer, and this task has several for each item. Use another."
            raise SettingError(("phases", names.index(phase.name), "task"), problem)
        if place["phase"] not in (source, director):
            continue
        path = "phases", names.index(place["phase"])
        options = content.display.get("options", ())
        is_written = all("text" in option for option in options)
        if "keyboard" in content.display or not (
            is_written or (spoken and place["phase"] != director)
        ):
            problem = "another participant is to read these answers, so they must be text."
            raise SettingError(path, f"{problem} Use letters, or `written: yes`.")
        if place["phase"] != source:
            continue
        if MEANING not in content.properties:
            problem = f"an item has no `{MEANING}`, so its answer could not be passed on."
            raise SettingError((*path, "items"), f"{problem} Give it one, or another phase.")
        if spoken and not (options and set(content.options) <= set(spoken)):
            raise SettingError(
                ("chains", "from"),
                "the labels are played, but all sounds are made at launch, and these answers can "
                "be new labels. Show the labels, with `play: none`; or make this phase a choice "
                "among the labels of the first language.",
            )
