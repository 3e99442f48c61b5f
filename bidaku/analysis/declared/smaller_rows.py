"""Rows that are smaller than a trial: a sentence's words, or a stream's targets."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, pairwise
from math import nan

import pandas as pd

from bidaku.analysis.task_traits import tasks_of_kind
from bidaku.analysis.trial_structure import is_speech, parse_sentence
from bidaku.analysis.trial_table import TrialTable
from bidaku.options import SettingError
from bidaku.tables import cell_text
from bidaku.tasks.responses import ResponseKind

TOKEN_COLUMNS = ("word", "length", "position", "occurrences", "correct")
TARGET_COLUMNS = ("target_number", "target_ms", "correct", "detection_ms")
MADE_COLUMNS = {"trials": (), "tokens": TOKEN_COLUMNS, "targets": TARGET_COLUMNS}


def _require_kind(table: TrialTable, scored: pd.DataFrame, kind: ResponseKind, rows: str) -> None:
    if not (table.structure["response_kind"][scored.index] == kind).all():
        tasks = " or ".join(f"`{name}`" for name in tasks_of_kind(table.tasks, [kind]))
        raise SettingError(("rows",), f"only a {tasks} phase has {rows}. Use `trials`.")


def token_rows(table: TrialTable, scored: pd.DataFrame) -> pd.DataFrame:
    structure = table.structure
    is_segmented = structure["response_kind"] == "segmentation"
    _require_kind(table, scored, "segmentation", "tokens")
    is_heard = (structure["is_training"] | is_segmented) & structure["parts"].map(is_speech)
    heard = table.frame[["participant", "trial"]].join(structure[["parts", "answer"]])[is_heard]
    tokens = pd.DataFrame(
        _scored_tokens(heard.sort_values("trial", kind="stable"), set(scored.index)),
        columns=["row", *TOKEN_COLUMNS],
    ).set_index("row")
    return scored.drop(columns=list(TOKEN_COLUMNS), errors="ignore").join(tokens)


def _scored_tokens(
    heard: pd.DataFrame, scored: set[int]
) -> Iterator[tuple[int, str, int, int, int, int]]:
    """Yield each token. It is correct when both its edges are marked, and nothing between them."""
    occurrences: Counter[tuple[str, str]] = Counter()
    columns = (heard[name].tolist() for name in ("participant", "parts", "answer"))
    for row, participant, parts, given in zip(heard.index, *columns, strict=True):
        *earlier, words = (parse_sentence(part).words for part in parts)
        if row not in scored:
            earlier, words = [*earlier, words], ()
        occurrences.update((participant, ".".join(units)) for units in chain(*earlier))
        ends = dict(pairwise((0, *given.cuts, len(given.units)))) if words else {}
        start = 0
        for position, units in enumerate(words, 1):
            word, end = ".".join(units), start + len(units)
            occurrences[participant, word] += 1
            count = occurrences[participant, word]
            yield row, word, len(units), position, count, int(ends.get(start) == end)
            start = end


def target_rows(table: TrialTable, scored: pd.DataFrame) -> pd.DataFrame:
    _require_kind(table, scored, "presses", "targets")
    if lacking := [name for name in ("onsets", "hits") if name not in scored]:
        raise SettingError(("rows",), f"targets need the column `{lacking[0]}`. Use `trials`.")
    targets = []
    for row, *cells in scored[["onsets", "response", "hits"]].itertuples():
        try:
            onsets, presses, (hits,) = (sorted(map(float, cell_text(x).split())) for x in cells)
            delays = _delays(sorted(set(onsets)), presses, int(hits))
        except (ValueError, OverflowError):
            problem = "`onsets`, `response` and `hits` should hold numbers, as in an export."
            raise SettingError(("rows",), problem) from None
        for number, onset in enumerate(sorted(set(onsets)), 1):
            targets.append((row, number, onset, int(onset in delays), delays.get(onset, nan)))
    made = pd.DataFrame(targets, columns=["row", *TARGET_COLUMNS]).set_index("row")
    return scored.drop(columns=list(TARGET_COLUMNS), errors="ignore").join(made, how="inner")


def _delays(onsets: Sequence[float], presses: Sequence[float], hits: int) -> dict[float, float]:
    """Return the time from each target that was hit to its press.

    A press is for the latest target that has none yet. The window for a hit is in no table, but it
    only cuts off the slowest of these pairs, and `hits` says how many it left.
    """
    delays: dict[float, float] = {}
    for press in presses:
        if waiting := [onset for onset in onsets if onset <= press and onset not in delays]:
            delays[waiting[-1]] = press - waiting[-1]
    return dict(sorted(delays.items(), key=lambda pair: pair[1])[:hits])
