"""Agreement between coders. Web workers use this module, so it loads no pandas."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations
from statistics import fmean
from typing import NamedTuple

from bidaku.analysis.result_table import ResultTable, ShownColumn
from bidaku.language.productions import edit_distance
from bidaku.study.export.codes import NOTHING_SAID, UNINTELLIGIBLE, comparable
from bidaku.study.settings.coding import TRANSCRIPTION, Code

Pairs = Sequence[tuple[str, str]]
"""Two coders' values, for each answer that both coded."""
_COLUMNS = {
    "code": ShownColumn("code"),
    "first": ShownColumn("coder"),
    "second": ShownColumn("and coder"),
    "answers": ShownColumn("answers coded by both"),
    "agreement": ShownColumn("agreement", ".1%"),
    "kappa": ShownColumn("Cohen's κ", "z.2f"),
    "distance": ShownColumn("edit distance", ".3f"),
}


class Agreement(NamedTuple):
    """Of two coders on one code, before any disagreement was settled."""

    code: str
    first: str
    second: str
    answers: int
    agreement: float
    kappa: float | None
    """For categories, unless both coders only ever gave the same one."""
    distance: float | None
    """For transcriptions: the mean edit distance in segments, over the longer one's length."""


def cohens_kappa(pairs: Pairs) -> float | None:
    """Return κ = (p_o − p_e) / (1 − p_e), or None where p_e is 1: Cohen (1960).

    >>> cohens_kappa([("a", "a"), ("a", "b"), ("b", "b"), ("b", "b")])
    0.5
    """
    count = len(pairs)
    firsts, seconds = (Counter(pair[side] for pair in pairs) for side in (0, 1))
    observed = count * sum(first == second for first, second in pairs)
    expected = sum(firsts[value] * seconds[value] for value in firsts)
    return (observed - expected) / (count**2 - expected) if expected < count**2 else None


def agreements(code: Code, answers: Iterable[Mapping[str, str]]) -> list[Agreement]:
    """Compare every two coders who have answers in common. Each answer has its values by coder."""
    shared: dict[tuple[str, str], list[tuple[str, str]]] = defaultdict(list)
    for values in answers:
        for a, b in combinations(sorted(values), 2):
            shared[a, b].append((comparable(code, values[a]), comparable(code, values[b])))
    return [
        Agreement(
            code.name,
            *coders,
            len(pairs),
            fmean(first == second for first, second in pairs),
            cohens_kappa(pairs) if code.categories else None,
            fmean(_distance(*pair) for pair in pairs) if code.name == TRANSCRIPTION else None,
        )
        for coders, pairs in sorted(shared.items())
    ]


def _distance(first: str, second: str) -> float:
    if {first, second} & {NOTHING_SAID, UNINTELLIGIBLE}:
        return float(first != second)
    return edit_distance(first, second, normalised=True)


def agreement_table(found: Sequence[Agreement]) -> ResultTable:
    rows = [each._asdict() for each in found]
    columns = {x: _COLUMNS[x] for x in _COLUMNS if any(row[x] is not None for row in rows)}
    caption = "Before any disagreement was settled."
    if "distance" in columns:
        caption += " The distance is a mean, from 0 for the same segments to 1 for none the same."
    return ResultTable(
        "coder-agreement", "Agreement between coders", rows, columns, caption=caption
    )
