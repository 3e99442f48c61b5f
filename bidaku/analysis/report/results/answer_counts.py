"""Answers that no figure shows, counted: those to questionnaires, and those with no score."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress

import pandas as pd

from bidaku.analysis.exclusions import Dataset
from bidaku.analysis.report.columns import report_table
from bidaku.analysis.report.methods.prose import sentence
from bidaku.analysis.report.results.findings import number
from bidaku.analysis.result_table import ResultTable
from bidaku.analysis.trial_table import TrialTable
from bidaku.language.english import counted, listed
from bidaku.study.settings.coding import TRANSCRIPTION
from bidaku.tables import cell_text
from bidaku.tasks.base import Question


def questionnaires(data: Dataset) -> dict[str, str]:
    """Return a paragraph for each form that was answered. It is blank if that cannot be read.

    What was typed is counted and never quoted, since it could identify somebody.
    """
    table = data.table
    forms = table.where(table.structure["response_kind"] == "fields").frame
    told = {}
    for phase, rows in forms.groupby("phase", sort=False):
        own = (x for x in (data.study.phases if data.study else ()) if x.name == phase)
        questions = {q.name: q for x in own for q in x.asked}
        given = list(filter(None, map(_fields, rows.drop_duplicates("participant")["response"])))
        answers = {name: [t for x in given if (t := cell_text(x.get(name)))] for name in questions}
        said = [_summary(x, answers[name]) for name, x in questions.items() if answers[name]]
        if skipped := [f"“{x.ask}”" for name, x in questions.items() if not answers[name]]:
            said.append(sentence(f"Nobody answered {listed(skipped, 'or')}"))
        asked = table.where(table.frame["phase"] == phase).sample
        opening = f"The “{phase}” questions were put to {asked}."
        told[str(phase)] = " ".join([opening, *said]) if given and questions else ""
    return told


def _fields(response: str) -> dict[str, object]:
    """An anonymous export has none, and a spreadsheet may have spoilt them."""
    with suppress(ValueError):
        return found if isinstance(found := json.loads(response), dict) else {}
    return {}


def _summary(question: Question, answers: Sequence[str]) -> str:
    start = f"To “{question.ask}”,"
    if question.options:
        counts = Counter(answers)
        given = [x for x in dict.fromkeys([*question.options, *answers]) if counts[x]]
        each = (f"{counts[x]:,} {'answered ' * (x == given[0])}“{x}”" for x in given)
        return f"{start} {listed(each)}."
    values = pd.to_numeric(pd.Series(answers), errors="coerce").dropna()
    if not question.between or values.empty:
        return f"{start} {len(answers):,} typed an answer."
    if len(values) == 1:
        return f"{start} the one answer was {values.iloc[0]:g}."
    return (
        f"{start} the mean of {len(values):,} answers was {number(values.mean())} (SD = "
        f"{number(values.std(), values.mean())}, from {values.min():g} to {values.max():g})."
    )


def answer_tables(table: TrialTable, stems: dict[str, str]) -> Iterator[ResultTable]:
    """Yield the answers to each item of these phases. `stems` has each phase's file name."""
    for phase, stem in stems.items():
        own = table.where((table.frame["phase"] == phase) & (table.frame["attempt"] == 1))
        is_spoken = (own.structure["response_kind"] == "recording").any()
        column = TRANSCRIPTION if is_spoken else "response"
        if column not in own.frame or own.structure["is_training"].any():
            continue
        answers = pd.DataFrame(
            {
                "condition": own.conditions.astype(str),
                # A choice's options come in any order.
                "item": own.structure["parts"].map(lambda parts: " | ".join(sorted(parts))),
                "answer": own.frame[column].astype(object).map(cell_text),
            }
        )
        answers = answers[answers["answer"] != ""].drop(columns=[] if own.factors else "condition")
        if answers.empty:
            continue
        by = list(answers.columns[:-1])
        counts = answers.value_counts().sort_index().sort_values(ascending=False, kind="stable")
        rows = counts.reset_index(name="times").sort_values(by, kind="stable")
        rows["rate"] = rows["times"] / rows.groupby(by)["times"].transform("sum")
        caption = (
            f"{counted(len(answers), 'answer')} to {counted(answers['item'].nunique(), 'item')}, "
            f"with {counted(answers['answer'].nunique(), 'different answer')} among them."
        )
        title = f"The answers to each item: {phase}"
        yield report_table(stem, title, rows, sample=own.sample, caption=caption)
