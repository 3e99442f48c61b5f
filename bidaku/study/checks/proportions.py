"""How often participants really meet each of a grammar's weighted choices."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from bidaku.stimuli.grammar.proportions import CHOICES, choices_in
from bidaku.stimuli.items import Item
from bidaku.study.checks.findings import Remark, first_few, span
from bidaku.study.checks.planned_runs import PlannedCell
from bidaku.study.materials import pool_name
from bidaku.study.materials.tables import source_of
from bidaku.study.settings.design import Design

_MOST_COLUMNS = 6


def proportions(group: PlannedCell) -> Iterator[Remark]:
    for per_run in group.phases:
        first = per_run[0]
        pool = first.source.materials.of_phase(first.phase)
        derivations = {item[CHOICES]: None for item in pool if CHOICES in item}
        weighted = {x.column: None for text in derivations for x in choices_in(text) if x.weight}
        figures = []
        for column in [x for x in weighted if any(x in item for item in pool)][:_MOST_COLUMNS]:
            counts = [
                Counter(
                    trial.properties.get(planned.source.exported(column))
                    for trial in planned.trials
                    if trial.properties.get("is_word") != "no"
                )
                for planned in per_run
            ]
            values = sorted({value for each in counts for value in each if value})
            spans = [f"{x} {span((each[x] for each in counts), 'd')}" for x in values]
            figures.append(f"`{column}`: {first_few(spans)}")
        if figures:
            about = f"Trials of `{first.phase.name}` with each weighted choice, for a participant"
            yield Remark("proportions", first.path, about, figures="; ".join(figures))


def unused_weights(group: PlannedCell) -> Iterator[Remark]:
    """Weights act only when a number of sentences is drawn. Otherwise each sentence comes once."""
    design = group.cell.design
    drawn: set[str] = set()
    whole: dict[str, Remark] = {}
    for planned in (per_run[0] for per_run in group.phases):
        for index, (at, part) in enumerate(planned.phase.items.parts_by_path.items()):
            table, is_sampled = _first_source(design, source_of(design, part))
            pool = planned.source.materials.pools[pool_name(planned.phase, index)]
            if is_sampled or part.count or part.is_generated:
                drawn.add(table)
            elif table not in whole and (columns := _unequally_weighted(pool)):
                whole[table] = Remark(
                    "unused-weights",
                    (*planned.path, "items", *at),
                    f"No phase draws a number of sentences from `{table}`, so each comes once, "
                    "whatever the weights of these choices",
                    "Give the training phase's items a number, as in `sentences: 100`.",
                    examples=[f"`{column}`" for column in columns],
                )
    yield from (remark for table, remark in whole.items() if table not in drawn)


def _first_source(design: Design, name: str) -> tuple[str, bool]:
    """Return the table that this one comes from, and whether any on the way has a `count`."""
    table = design.all_tables.get(name)
    first, is_sampled = (
        _first_source(design, table.source) if table and table.source else (name, False)
    )
    return first, is_sampled or bool(table and table.count)


def _unequally_weighted(pool: Iterable[Item]) -> list[str]:
    weights = defaultdict(set)
    for item in pool:
        for choice in choices_in(item.get(CHOICES, "")):
            weights[choice.column].add(choice.weight or 1)
    return [column for column, its in weights.items() if len(its) > 1]
