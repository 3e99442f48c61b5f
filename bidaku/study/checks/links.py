"""What chains, pairs and sittings ask of the people who are recruited for them."""

from collections.abc import Iterator
from math import ceil

from bidaku.fixes import Fix
from bidaku.language.english import counted
from bidaku.study.checks.findings import Remark
from bidaku.study.checks.length import Length
from bidaku.study.checks.planned_runs import PlannedCell
from bidaku.study.settings.links import MEANING
from bidaku.study.settings.within import order_factors
from bidaku.study.study import Study

_TURN_MARGIN = 3
"""Some people take this many times the assumed time over an answer."""


def chains(group: PlannedCell, length: Length) -> Iterator[Remark]:
    design = group.cell.design
    if not (own := design.chains):
        return
    at_once = counted(own.count * design.group_size, "place")
    hours = own.generations * length.minutes / 60
    yield Remark(
        "chains",
        ("chains",),
        "A generation begins only when the one before it has passed its language on. One that is "
        f"abandoned holds its chain up for {design.timeout_minutes:g} minutes",
        "Recruit a few at a time.",
        figures=f"{counted(own.count, 'chain')} of {counted(own.generations, 'generation')}: "
        f"{at_once} at a time, and {hours:.1f} hours of work on each chain",
    )
    meanings = set(group.variants[0].meanings)
    trials = [trial for run in group.runs for trial in run.plan.trials]
    if not any(trial.properties.get("seen") == "yes" for trial in trials):
        about = "No phase teaches the labels, so nothing is passed on"
        remedy = "Add a `listen` phase that shows the `label` of the chains' items."
        yield Remark("untaught-language", ("chains",), about, remedy)
    asked = {trial.properties.get(MEANING) for trial in trials if trial.phase == own.source}
    # A sample of the meanings for each participant leaves out none by design.
    source = next(each for each in design.phases if each.name == own.source).item_set
    is_sampled = source is not None and any(part.count for part in source.parts)
    if not is_sampled and (unasked := meanings - asked):
        about = f"`{own.source}` never asks about some meanings, so their labels can never change"
        remedy = "Give it all the items."
        yield Remark("unasked-meanings", ("chains", "from"), about, remedy, sorted(unasked))


def pairs(group: PlannedCell, length: Length) -> Iterator[Remark]:
    design = group.cell.design
    if not design.matcher:
        return
    path = "phases", design.phases.index(design.matcher), "mix"
    if name := design.pairs.confederate:
        about = f"Everybody's partner is the learner `{name}`, and the methods say so"
        remedy = "If participants are led to expect a person, tell them the truth in the `debrief`."
        yield Remark("confederate", ("pairs", "confederate"), about, remedy)
    elif design.participants_per_cell % 2:
        about = "An odd number of people cannot all have a partner"
        at, even = ("participants_per_cell",), design.participants_per_cell + 1
        yield Remark("odd-one-out", at, about, fix=Fix(f"Take {even} people", {at: str(even)}))
    if (needed := _TURN_MARGIN * length.longest_move_seconds) > design.pairs.turn_seconds:
        enough = 10 * ceil(needed / 10)
        yield Remark(
            "short-turns",
            ("pairs", "turn_seconds") if "pairs" in design.model_fields_set else path,
            f"Somebody who takes over {design.pairs.turn_seconds:g} s to move is dropped",
            fix=Fix(f"Allow {enough} s", {("pairs", "turn_seconds"): str(enough)}),
            figures=f"a move takes about {length.longest_move_seconds:.0f} s",
        )


def moving_sittings(study: Study) -> Iterator[Remark]:
    """Find a sitting that comes between two blocks in one of their orders, and not in another."""
    orders = order_factors(study.shared.within)
    for factor, blocks in study.shared.within.items():
        usual: dict[tuple[str, ...], list[bool]] = {}
        for cell in study.cells:
            names = [phase.name for phase in cell.design.phases]
            starts = {each.first_phase for each in cell.design.sittings}
            firsts = sorted(min(map(names.index, block)) for block in blocks.values())
            begins_sitting = [names[index] in starts for index in firsts]
            others = tuple(level for name, level in cell.levels.items() if name not in orders)
            if usual.setdefault(others, begins_sitting) != begins_sitting:
                about = (
                    f"A sitting begins with a block of `{factor}`, and moves with it, so that the "
                    "orders are split into sittings at different places"
                )
                remedy = "Put a `page` between the blocks, and begin the sitting there."
                yield Remark("moving-sitting", ("sittings",), about, remedy)
