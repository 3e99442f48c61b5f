"""What a report says of the coding. It reads only the export's columns."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import pandas as pd

from bidaku.analysis.coding.agreement import Agreement, agreement_table, agreements
from bidaku.analysis.result_table import ResultTable, ShownColumn
from bidaku.analysis.trial_table import TrialTable
from bidaku.language.english import counted, listed
from bidaku.language.productions import entropy
from bidaku.study import Study
from bidaku.study.export.codes import UNINTELLIGIBLE, CodingScheme, read_coders_cell
from bidaku.study.settings.coding import TRANSCRIPTION, Code
from bidaku.tables import cell_text


@dataclass
class CodingSummary:
    methods: str = ""
    tables: list[ResultTable] = field(default_factory=list)
    missing: list[str] = field(default_factory=list)
    """Sentences on the answers that have no code, and so are in no analysis of it."""


def coding_summary(table: TrialTable, study: Study | None) -> CodingSummary:
    """Describe these trials' coding, with the coders' agreement and the categories' shares."""
    summary, sentences, compared = CodingSummary(), list[str](), list[Agreement]()
    codes = CodingScheme.of([study] if study else []).codes.values()
    classified = {phase for code in codes if code.categories for phase in code.phase}
    for code in codes:
        rows = _coded_rows(table, code)
        # Recordings can be classified by ear, and then nobody has to transcribe them.
        is_optional = code.name == TRANSCRIPTION and classified.issuperset(code.phase)
        if rows.empty or (is_optional and (rows["status"] == "uncoded").all()):
            continue
        by_coder = list(map(read_coders_cell, rows["coders"]))
        compared += (own := agreements(code, by_coder))
        coders = len(set[str]().union(*by_coder))
        sentences += _sentences(code, rows, coders, own, table.sample.human > 0)
        summary.missing += _missing(code, Counter(rows["status"]), table.sample.human > 0)
        if code.categories and (rows["value"] != "").any():
            summary.tables.append(_category_table(table, code, rows[rows["value"] != ""]))
    if compared:
        summary.tables.append(replace(agreement_table(compared), sample=table.sample))
    return replace(summary, methods=" ".join(sentences))


def _coded_rows(table: TrialTable, code: Code) -> pd.DataFrame:
    """Return the answers that the code applies to. Anonymous data lacks what coders typed."""
    names = {code.name: "value", f"{code.name}_status": "status", f"{code.name}_coders": "coders"}
    rows = table.frame.reindex(columns=list(names)).rename(columns=names).astype(object)
    rows = rows.map(cell_text)
    return rows[rows["status"] != ""]


def _sentences(
    code: Code, rows: pd.DataFrame, coders: int, compared: list[Agreement], has_people: bool
) -> Iterator[str]:
    statuses = Counter(rows["status"])
    done = "transcribed" if code.name == TRANSCRIPTION else f"coded for {code.name}"
    if code.categories:
        done = f"classified by {code.name} ({listed(code.categories, 'or')})"
    derived = statuses["derived"]
    by_hand = len(rows) - statuses["uncoded"] - derived
    source = "by matching the text to the study's templates"
    if code.name == TRANSCRIPTION:
        source = "as typed" if has_people else "as the learner gave them"
    ways = {f"by {counted(coders, 'coder') if coders else 'coders'}": by_hand, source: derived}
    if not (used := [f"{count:,} {way}" for way, count in ways.items() if count]):
        return
    yield f"Answers in {listed(code.phase)} were {done}: of {len(rows):,}, {listed(used)}."
    if by_hand:
        seen = f" They were shown each item's {listed(code.show)}." * bool(code.show)
        yield (
            "Coders were given the answers in a random order, without the participant, the "
            f"condition or each other's codes.{seen}"
        )
    for each in compared:
        measures = [f"Cohen's κ = {each.kappa:z.2f}"] if each.kappa is not None else []
        if each.distance is not None:
            measures.append(f"mean normalised edit distance {each.distance:.3f}")
        who = "The two coders" if coders == 2 else f"Coders {each.first} and {each.second}"
        yield (
            f"{who} agreed on {each.agreement:.1%} of the {counted(each.answers, 'answer')} that "
            f"both coded{''.join(f' ({measure})' for measure in measures)}."
        )
    if differing := statuses["settled"] + statuses["disputed"]:
        yield (
            f"Of {counted(differing, 'disagreement')}, {statuses['settled']:,} "
            f"{'was' if statuses['settled'] == 1 else 'were'} settled by review"
            + ", and the rest left out" * bool(statuses["disputed"])
            + "."
        )
    if code.name == TRANSCRIPTION and (unclear := int((rows["value"] == UNINTELLIGIBLE).sum())):
        yield f"{counted(unclear, 'answer')} could not be made out, and got no score."


def _missing(code: Code, statuses: Counter[str], has_people: bool) -> Iterator[str]:
    if count := statuses["uncoded"]:
        remedy = "Code them on the study's Coding page, or with a coding sheet."
        if not has_people:
            remedy = "Simulated answers get a category only from its templates."
        lack = f"{counted(count, 'answer')} of {statuses.total():,} ha{'ve' if count > 1 else 's'}"
        yield f"{lack} no `{code.name}`. {remedy}"
    if count := statuses["disputed"]:
        yield (
            f"Coders disagree on the `{code.name}` of {counted(count, 'answer')}, which is left "
            "empty until somebody settles it."
        )


def _category_table(table: TrialTable, code: Code, rows: pd.DataFrame) -> ResultTable:
    frame = table.frame.loc[rows.index, ["participant", "phase"]]
    frame = frame.assign(value=rows["value"], condition=table.conditions)
    shares = {f"share_{name}": name for name in code.categories}
    found = []
    for (phase, condition), part in frame.groupby(["phase", "condition"], observed=True):
        people = part.groupby("participant")["value"]
        own = pd.crosstab(part["participant"], part["value"], normalize="index").mean()
        found.append(
            {"phase": phase, "condition": condition, "participants": people.ngroups}
            | {column: float(own.get(name, 0)) for column, name in shares.items()}
            | {"entropy": float(people.agg(entropy).astype(float).mean())}
        )
    columns = {name: ShownColumn(shares.get(name, name)) for name in found[0]}
    columns["entropy"] = ShownColumn("entropy (bits)", ".2f")
    caption = "Each category's share of a participant's coded answers, and the entropy of those "
    caption += "answers, averaged over participants."
    name, title = f"code-{code.name}", f"Answers by {code.name}"
    return ResultTable(name, title, found, columns, caption=caption, sample=table.sample)
