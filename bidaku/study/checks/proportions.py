"""How often participants really meet each of a grammar's weighted choices."""

from collections import Counter
from collections.abc import Iterator

from bidaku.stimuli.grammar.proportions import CHOICES, choices_in
from bidaku.study.checks.findings import Remark, first_few, span
from bidaku.study.checks.planned_runs import PlannedCell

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
