"""Where participants' answers depend on each other, so that counting people overstates the data.

Web workers use this module, so it loads no pandas.
"""

import re
from collections.abc import Iterable, Iterator

from bidaku.language.english import listed
from bidaku.study import Study
from bidaku.study.settings.analyses import Analysis


def linking_column(study: Study, phase: str) -> str | None:
    """Return the column that names the independent units in a phase, unless people are."""
    for design in (cell.design for cell in study.cells):
        if design.chains:
            return "chain"
        if design.group_size > 1:
            onward = design.phases[design.phases.index(design.game[0]) :]
            if any(each.name == phase for each in onward):
                return "pair"
    return None


def linking_term(study: Study, phases: Iterable[str]) -> str:
    """Return what a formula about these phases must add, such as ` + (1 | chain)`."""
    unit = next(filter(None, (linking_column(study, phase) for phase in phases)), None)
    return f" + (1 | {unit})" if unit else ""


def ignored_links(study: Study, analysis: Analysis) -> Iterator[str]:
    """Yield a warning if the model has no term for the chains or the pairs."""
    for unit in sorted({linking_column(study, phase) or "" for phase in analysis.phases} - {""}):
        if not re.search(rf"\b{unit}\b", analysis.formula) and analysis.each != unit:
            yield (
                f"This model takes the people of one {unit} to be independent, so its p-values "
                f"may be too small. Add (1 | {unit}) to its formula."
            )


def why_no_power(study: Study, phases: Iterable[str]) -> str:
    """Return why power cannot be estimated for these phases. It is blank if it can."""
    linked = {phase: unit for phase in phases if (unit := linking_column(study, phase))}
    if not linked:
        return ""
    unit, named = min(linked.values()), listed(f"`{phase}`" for phase in linked)
    return (
        f"Power is not estimated for {named}. The people of one {unit} are not independent, and "
        f"the simulation would treat them as if they were, and so ask for too few. To see how much "
        f"{unit}s differ, pilot the study with a learner: its report tests change with each {unit} "
        "as one observation."
    )
