"""How a study links its participants, in words: its chains, its pairs and its sittings."""

from collections.abc import Iterator

import pandas as pd

from bidaku.analysis.report.methods.prose import across
from bidaku.analysis.trial_table import TrialTable
from bidaku.language.english import counted, listed
from bidaku.models import LEARNERS
from bidaku.study import Study
from bidaku.study.settings.design import Design
from bidaku.tables import cell_text


def describe_links(study: Study) -> str:
    told = [[*_chains(x.design), *_pairs(x.design), _sittings(x.design)] for x in study.cells]
    rows = (row for row in zip(*told, strict=True) if any(row))
    return " ".join(across(study.cells, row) for row in rows)


def _chains(design: Design) -> list[str]:
    """Every cell has as many sentences, so that each is compared with its like."""
    if not (chains := design.chains):
        return [""] * 7
    who = "pair" if design.group_size > 1 else "participant"
    each = " in each condition" * bool(design.factors)
    speaker = "one of its pair" if who == "pair" else "its participant"
    return [
        f"The study had {counted(chains.count, 'transmission chain')}"
        f"{each}, of {counted(chains.generations, 'generation')} with one {who} in each.",
        f"A generation's language was what {speaker} last called each meaning in the "
        f"“{chains.source}” phase, and the next generation was trained on that.",
        f"Training had {chains.sample} of the meanings, drawn at random for each generation."
        if chains.sample
        else "Training had all the meanings.",
        "Only one of any training meanings that shared a label was kept, at random."
        * (chains.homonyms == "drop"),
        f"A language with fewer than {chains.fewest_labels} different labels was not passed on."
        * (chains.fewest_labels > 1),
        "An experimenter approved each language before it was passed on." * chains.approve,
        "The places of those who did not finish or pass a language on were given to others.",
    ]


def _pairs(design: Design) -> list[str]:
    if not design.game:
        return [""] * 3
    pairs, (director, matcher) = design.pairs, design.game
    if name := pairs.confederate:
        title = f"{LEARNERS[name].title}, “{name}”" if name in LEARNERS else f"“{name}”"
        stated = listed(f"{key} = {x}" for key, x in design.learners.get(name, {}).items())
        partner = (
            "Each participant's partner was a confederate, and not a person: a model learner "
            f"({title}{f', with {stated}' * bool(stated)}) that had the same training, and whose "
            f"moves were shown after {pairs.confederate_seconds:g} s."
        )
    else:
        partner = (
            "Participants were paired when they reached a waiting room, and were let go if no "
            f"partner came within {pairs.wait_minutes:g} minutes."
        )
    shown = f"Both saw each outcome and their shared score for {pairs.outcome_seconds:g} s. "
    return [
        partner,
        f"Partners took turns as director (“{director.name}”) and matcher (“{matcher.name}”), and "
        "the matcher was shown the director's answer.",
        f"{shown * bool(pairs.outcome_seconds)}A game ended if either took over "
        f"{pairs.turn_seconds:g} s to move.",
    ]


def _sittings(design: Design) -> str:
    if not design.sittings:
        return ""
    later = [
        f"Sitting {number} began with the “{each.first_phase}” phase, and could be started "
        f"{each.hours[0]:g} to {each.hours[1]:g} hours after the end of the one before."
        for number, each in enumerate(design.sittings, 2)
    ]
    return " ".join([f"The study was taken in {len(later) + 1} sittings.", *later])


def real_delays(table: TrialTable) -> Iterator[str]:
    """Yield a sentence on the delays before each later sitting, as they came about."""
    frame = table.frame
    if not {"sitting", "delay_hours"} <= set(frame):
        return
    if table.sample.simulated:
        yield "Simulated participants did not wait between sittings."
    sittings = frame[~frame["simulated"]].drop_duplicates(["participant", "sitting"])
    number, hours = (
        pd.to_numeric(sittings[name].astype(object).map(cell_text), errors="coerce")
        for name in ("sitting", "delay_hours")
    )
    conditions = table.conditions[sittings.index]
    for sitting, delays in hours.dropna().groupby(number):
        by_condition = delays.groupby(conditions, observed=True)
        said = [
            _spread(own) + f" in {name}" * (len(by_condition) > 1) for name, own in by_condition
        ]
        yield f"The real delay before sitting {float(str(sitting)):g} was {listed(said)}."


def _spread(hours: pd.Series) -> str:
    if len(hours) == 1:
        return f"{hours.iloc[0]:.1f} hours"
    return (
        f"{hours.mean():.1f} hours on average (SD {hours.std():.1f}, range {hours.min():.1f}–"
        f"{hours.max():.1f}, n = {len(hours)})"
    )
