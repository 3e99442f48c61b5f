"""Each chain's languages, read back from a table of trials, and their measures."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from math import nan
from typing import Any

import pandas as pd

from bidaku.analysis.links.languages import (
    Language,
    distinct_labels,
    entropies,
    language_of,
    structure,
    structure_p,
    transmission_error,
)
from bidaku.analysis.trial_structure import TIMED_OUT
from bidaku.analysis.trial_table import TrialTable
from bidaku.study import Study
from bidaku.tables import cell_text

_COLUMNS = frozenset({"chain", "generation", "passed_on", "meaning", "label"})
CHAIN = ["condition", "version", "simulated", "chain"]
"""What tells one chain from another: each version and each pilot counts its own from 1."""


@dataclass(frozen=True)
class Generation:
    condition: str
    version: int
    simulated: bool
    chain: int
    number: int
    """0 for the first language, which nobody produced."""
    language: Language
    participants: tuple[str, ...] = ()
    inherited: Language | None = None
    """The language of the generation before."""
    seen: frozenset[str] = frozenset()
    """The meanings whose labels were shown in training."""

    @property
    def place(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in CHAIN} | {"generation": self.number}


def has_chains(table: TrialTable) -> bool:
    return set(table.frame) >= _COLUMNS


def generations_in(table: TrialTable, study: Study | None = None) -> list[Generation]:
    """Return the generations that were passed on, in order, with each chain's first language.

    The `study` says which phase is passed on. Without it, that is the last in which meanings
    were named.
    """
    if not has_chains(table):
        return []
    trials = _trials(table)
    phases = {x.design.chains.source for x in study.cells if x.design.chains} if study else set()
    found: list[Generation] = []
    for (condition, version, simulated, chain), rows in trials.groupby(CHAIN, observed=True):
        which = str(condition), int(str(version)), bool(simulated), int(str(chain))
        found += _chain(which, rows, phases)
    return found


def texts_in(frame: pd.DataFrame, column: str) -> pd.Series:
    """Return a column as the export spells it. One that the table lacks is blank."""
    cells = frame[column] if column in frame else pd.Series("", frame.index)
    return cells.astype(object).map(cell_text).astype(object)


def numbers_in(frame: pd.DataFrame, column: str) -> pd.Series:
    return pd.to_numeric(texts_in(frame, column), errors="coerce")


def _trials(table: TrialTable) -> pd.DataFrame:
    frame, structure = table.frame, table.structure
    text, number = partial(texts_in, frame), partial(numbers_in, frame)
    trials = frame[["participant", "simulated", "trial", "attempt", "response"]].assign(
        condition=table.conditions,
        version=number("version").fillna(1).astype(int),
        phase=frame["phase"].str.removesuffix(TIMED_OUT),
        is_naming=structure["is_scored"] & (text("role") != "matcher"),
        **{name: text(name) for name in ("meaning", "label", "seen")},
        **{name: number(name) for name in ("chain", "generation", "turn")},
    )
    is_in_chain = (number("passed_on") == 1) & trials["chain"].notna() & (trials["generation"] > 0)
    return trials[is_in_chain & (trials["meaning"] != "")].astype({"chain": int, "generation": int})


def _chain(
    which: tuple[str, int, bool, int], trials: pd.DataFrame, phases: set[str]
) -> Iterator[Generation]:
    labelled = trials[trials["label"] != ""]
    varies = bool(labelled.groupby(["generation", "meaning"])["label"].nunique().max() > 1)
    produced = {
        (n := int(str(number))): _generation(Generation(*which, n, {}), rows, phases, varies)
        for number, rows in trials.sort_values("trial", kind="stable").groupby("generation")
    }
    if first := produced.get(1):
        yield Generation(*which, 0, first.inherited or {})
    for number, each in produced.items():
        # What the next generation was given is the record of what was passed on.
        received = produced[number + 1].inherited if number + 1 in produced else None
        before = produced[number - 1].language if number - 1 in produced else {}
        inherited = {**before, **(each.inherited or {})}
        # A meaning that got no answer keeps its label.
        language = {**inherited, **each.language, **(received or {})}
        yield replace(each, language=language, inherited=inherited)


def _generation(
    empty: Generation, trials: pd.DataFrame, phases: set[str], varies: bool
) -> Generation:
    labelled, named = trials[trials["label"] != ""], trials[trials["is_naming"]]
    is_source = named["phase"].isin(phases or named["phase"].tail(1))
    answers = named[is_source]
    if answers["turn"].notna().any():
        # A pair passes on the language of whoever directed last.
        last = answers["participant"].iloc[int(answers["turn"].argmax())]
        answers = answers[answers["participant"] == last]
    answers = answers[answers["response"] != ""]
    # One phase of one run has a meaning's labels in their proportions.
    source = ["participant", "phase", "attempt"]
    first = labelled.groupby("meaning")[source].transform("first")
    labelled = labelled[(labelled[source] == first).all(axis=1)]
    language, inherited = (
        language_of(
            (rows if varies else rows.drop_duplicates("meaning", keep="last")).itertuples(False)
        )
        for rows in (answers[["meaning", "response"]], labelled[["meaning", "label"]])
    )
    return replace(
        empty,
        language=language,
        participants=tuple(trials["participant"].unique()),
        inherited=inherited,
        seen=frozenset(trials["meaning"][trials["seen"] == "yes"]),
    )


def generation_measures(generations: Sequence[Generation]) -> pd.DataFrame:
    """Return a row for each generation: its error, structure, distinct labels and entropy.

    If any meaning has several labels, `variation` is H(label | meaning).
    """
    measures = pd.DataFrame([_measures(each) for each in generations])
    varies = generations and measures["variation"].any()
    return measures if varies else measures.drop(columns="variation", errors="ignore")


def _measures(generation: Generation) -> dict[str, Any]:
    language, before, seen = generation.language, generation.inherited or {}, generation.seen
    agreement, (entropy, variation) = structure(language), entropies(language)
    return generation.place | {
        "participants": " ".join(generation.participants),
        "meanings": len(language),
        "seen": len(seen) if generation.number else nan,
        "error": transmission_error(before, language),
        "error_seen": transmission_error(before, language, seen),
        "error_unseen": transmission_error(before, language, before.keys() - seen),
        "mantel_r": agreement.r,
        "mantel_z": agreement.z,
        "mantel_p": structure_p(language),
        "distinct_labels": distinct_labels(language),
        "entropy": entropy,
        "variation": variation,
    }


def labels_by_generation(generations: Sequence[Generation]) -> pd.DataFrame:
    """Return a row for each generation, meaning and label, with its share of the meaning."""
    return pd.DataFrame(
        each.place
        | {"meaning": meaning, "label": label, "share": count / len(labels)}
        | {"seen": ("yes" if meaning in each.seen else "no") if each.number else ""}
        for each in generations
        for meaning, labels in sorted(each.language.items())
        for label, count in Counter(labels).most_common()
    )
