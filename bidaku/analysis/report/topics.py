"""The parts of a report that only some studies have: chains, pairs, and coded answers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any, Self

import pandas as pd

from bidaku.analysis.coding.summary import coding_summary
from bidaku.analysis.exclusions import Dataset
from bidaku.analysis.figures.charts import Chart
from bidaku.analysis.figures.links import chain_charts, pair_charts
from bidaku.analysis.links.change import changes
from bidaku.analysis.links.games import (
    has_pairs,
    success_by_generation,
    success_by_round,
    turns_in,
)
from bidaku.analysis.links.generations import (
    CHAIN,
    Generation,
    generation_measures,
    generations_in,
    has_chains,
    labels_by_generation,
)
from bidaku.analysis.links.mantel import SHUFFLES
from bidaku.analysis.report.columns import p_in_sentence, p_value, report_table
from bidaku.analysis.result_table import ResultTable, ShownColumn
from bidaku.analysis.trial_table import Sample
from bidaku.language.english import counted, listed
from bidaku.study import Study

_LANGUAGES = "chain-languages"
_MEASURES = {
    "error": "transmission error",
    "mantel_z": "structure (Mantel z)",
    "distinct_labels": "distinct labels",
    "entropy": "entropy (bits)",
    "variation": "variation (bits)",
}
_COLUMNS = {
    "error_seen": ShownColumn("error, seen"),
    "error_unseen": ShownColumn("error, unseen"),
    "mantel_r": ShownColumn("Mantel r", "z.2f"),
    "mantel_z": ShownColumn("z", "z.2f"),
    "mantel_p": ShownColumn("p", p_value),
    "distinct_labels": ShownColumn("distinct labels"),
    "first_turn": ShownColumn("from turn"),
    "last_turn": ShownColumn("to turn"),
    "t": ShownColumn("t", "z.2f"),
    "p": ShownColumn("p", p_value),
}
_CHAIN_METHODS = (
    "Only participants whose language was passed on make up a chain. Transmission error is the "
    "mean, over meanings, of the Levenshtein distance between a label and that of the generation "
    "before, in segments and divided by the longer label's length. Structure is the z-score of "
    "Pearson's correlation between the normalised Levenshtein distances of all pairs of labels "
    "and the Hamming distances of their meanings (Mantel, 1967), against the exact mean and "
    "variance of that correlation over all assignments of the labels to the meanings. Its p is "
    f"one-sided, from {SHUFFLES} random assignments. Change along the chains was tested by paired "
    "t-tests, with each chain as one observation."
)
_VARIATION_METHODS = (
    " Variation is the conditional entropy of labels given meanings. Where a meaning had several "
    "labels, its error is the share of them that changed, times the mean distance from those lost "
    "to those gained; and structure takes its most frequent label."
)
_PAIR_METHODS = (
    "A turn was a success if the matcher chose the director's meaning. Change over the game was "
    "tested by a paired t-test, with each pair as one observation."
)


@dataclass(frozen=True, eq=False)
class Topic:
    title: str
    findings: Sequence[str] = ()
    """What was found, in a sentence for each condition."""
    charts: Sequence[Chart] = ()
    tables: Sequence[ResultTable] = ()
    methods: str = ""
    missing: Sequence[str] = ()
    typed: Sequence[str] = ()
    """The names of the tables that hold what participants typed or said."""

    def without_typed_text(self) -> Self:
        return replace(self, tables=[each for each in self.tables if each.name not in self.typed])


def topics_of(data: Dataset) -> list[Topic]:
    if data.table.frame.empty:
        return []
    makers = (has_chains, _chains), (has_pairs, _pairs)
    topics = [make(data) for applies, make in makers if applies(data.table)]
    coded = coding_summary(data.table, data.study)
    if coded.methods or coded.missing:
        topics.append(Topic("Coding", (), (), coded.tables, coded.methods, coded.missing))
    return topics


def planned_topics(study: Study) -> dict[str, str]:
    """Return the methods of those that follow from the design alone, by their titles."""
    designs = [cell.design for cell in study.cells]
    if any(design.chains for design in designs):
        return {"Chains": _CHAIN_METHODS}
    return {"Pairs": _PAIR_METHODS} if any(design.game for design in designs) else {}


def _chains(data: Dataset) -> Topic:
    if not (generations := generations_in(data.table, data.study)):
        return Topic("Chains", missing=["No generation that counts has passed its language on."])
    measures, sample = generation_measures(generations), data.table.sample
    named = {column: name for column, name in _MEASURES.items() if column in measures}
    changed = list(changes(measures, "chain", "generation", named))
    chains = len(measures[CHAIN].drop_duplicates())
    produced = counted(int((measures["generation"] > 0).sum()), "generation")
    labels = labels_by_generation(generations)
    tables = [
        *_change_table("chain", "generation", changed, sample),
        _table("chain-generations", "The measures of every generation", measures, sample),
        _table(_LANGUAGES, "The language of every generation", labels, sample),
    ]
    told = [each for each in changed if each["measure"] != _MEASURES["entropy"]]
    findings = [f"These are {produced} of {counted(chains, 'chain')}."]
    findings += _findings(told, "chain", "generation")
    charts, missing = chain_charts(measures, sample), _gaps(generations, data)
    methods = _CHAIN_METHODS + _VARIATION_METHODS * ("variation" in measures)
    return Topic("Chains", findings, list(charts), tables, methods, list(missing), [_LANGUAGES])


def _gaps(generations: Sequence[Generation], data: Dataset) -> Iterator[str]:
    gaps, short = [], 0
    cells = data.study.cells if data.study and len(data.versions) < 2 else ()
    planned = {
        " / ".join(cell.levels.values()) or "all": cell.design.chains.generations
        for cell in cells
        if cell.design.chains
    }
    for (condition, *_, chain), own in groupby(generations, lambda x: [x.place[n] for n in CHAIN]):
        numbers = {each.number for each in own}
        gaps += [f"{n} of chain {chain}" for n in range(1, max(numbers)) if n not in numbers]
        short += max(numbers) < planned.get(condition, 0)
    if gaps:
        yield (
            "Some generations passed their language on but are left out, though later ones "
            f"learned from them: {listed(gaps)}. To replace one, run it again."
        )
    if short:
        have = "has" if short == 1 else "have"
        yield f"{counted(short, 'chain')} {have} begun, but not reached the last generation."


def _pairs(data: Dataset) -> Topic:
    if (turns := turns_in(data.table)).empty:
        return Topic("Pairs", missing=["No pair that counts has finished a turn."])
    rounds, sample = success_by_round(turns), data.table.sample
    pairs = rounds[["version", "simulated", "pair"]].drop_duplicates()
    findings = [
        f"Of {counted(len(turns), 'turn')} by {counted(len(pairs), 'pair')}, "
        f"{turns['success'].mean():.0%} succeeded."
    ]
    tables = [_table("pair-rounds", "The success of every pair, by round", rounds, sample)]
    # Pairs of one chain are no more independent than the people of one pair.
    if (by_generation := success_by_generation(turns)).empty:
        unit, step, rows, methods = "pair", "round", rounds, _PAIR_METHODS
    else:
        unit, step, rows = "chain", "generation", by_generation
        methods = _PAIR_METHODS.partition(" Change")[0]
        tables.append(_table("pair-generations", "The success of every generation", rows, sample))
    changed = list(changes(rows, unit, step, {"success": "success"}))
    findings += _findings(changed, unit, step)
    tables = [*_change_table(unit, step, changed, sample, "success"), *tables]
    return Topic("Pairs", findings, list(pair_charts(turns, sample)), tables, methods)


def _findings(changed: Sequence[dict[str, Any]], unit: str, step: str) -> Iterator[str]:
    is_one_condition = len({each["condition"] for each in changed}) == 1
    for condition, own in groupby(changed, lambda each: each["condition"]):
        said = "; ".join(
            f"{x['measure']} went from {x['first']:z.2f} in {step} {x['from']} "
            f"to {x['last']:z.2f} in {step} {x['to']}"
            + (
                f" (t({x['n'] - 1}) = {x['t']:z.2f}, {p_in_sentence(x['p'])})"
                if pd.notna(x["t"])
                else ""
            )
            for x in own
        )
        where = "" if is_one_condition else f" of the condition “{condition}”"
        yield f"On average over the {unit}s{where}, {said.replace(' -', ' −')}."


def _test_of(change: dict[str, Any]) -> str:
    if pd.isna(change["t"]):
        return ""
    return f" (t({change['n'] - 1}) = {change['t']:z.2f}, {p_in_sentence(change['p'])})"


def _change_table(
    unit: str, step: str, changed: Sequence[dict[str, Any]], sample: Sample, what: str = ""
) -> Iterator[ResultTable]:
    if changed:
        title = f"Change{f' in {what}' * bool(what)} from the first {step} to the last"
        headings = {
            "from": f"from {step}",
            "n": f"{unit}s",
            "first": "mean at first",
            "last": "at last",
        }
        columns = _COLUMNS | {name: ShownColumn(each) for name, each in headings.items()}
        name = f"{what or unit}-change"
        yield report_table(name, title, pd.DataFrame(changed), columns, sample=sample)


def _table(name: str, title: str, frame: pd.DataFrame, sample: Sample) -> ResultTable:
    alike = [each for each in ("version", "simulated") if frame[each].nunique() == 1]
    frame = frame.drop(columns=alike).astype({"condition": str})
    columns = _COLUMNS | {"seen": ShownColumn("seen", ".0f")}
    return report_table(name, title, frame, columns, sample=sample, is_detail=True)
