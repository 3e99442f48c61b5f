"""Learning curves of segmentation, and what chance would score.

A trial's score is its token F = 2 hits / (proposed words + true words), where a hit is a proposed
word with both its edges right. A curve is the mean over participants at each trial, smoothed by
lowess (Cleveland, 1979). Chance is the mean F when the response's boundaries are shuffled among its
gaps, as in Meylan, Kurumada, Börschinger, Johnson and Frank (2012), but over every shuffle.
"""

from collections import Counter
from functools import lru_cache
from itertools import chain, pairwise
from math import comb
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from bidaku.analysis.trial_structure import distinct_rows
from bidaku.analysis.trial_table import TrialTable
from bidaku.language.corpus import word_ends
from bidaku.language.scores import token_tally
from bidaku.language.segmentation import Segmentation
from bidaku.tables.blocks import factorized

POINT = ["phase", "condition", "trial"]
"""What identifies a point on a curve. `trial` counts from the start of the phase."""
SPAN = 0.5
_FEWEST_TO_SMOOTH = 8
_MOST_PANELS = 3
_ENOUGH_PEOPLE = 50
"""The lexicon of a condition is counted in so many runs."""


def trial_scores(table: TrialTable) -> pd.DataFrame:
    """Return each scored trial's `POINT`, `participant`, `token_f` and `baseline`."""
    scored = table.first_attempts("segmentation")
    frame = scored.frame
    firsts, codes = _same_objects(scored.structure["key"], scored.structure["answer"])
    pairs = zip(*(scored.structure[name].iloc[firsts] for name in ("key", "answer")), strict=True)
    # Only the cuts matter, and they recur far more than whole answers do.
    shapes, shape_of = factorized((len(key.units), key.cuts, answer.cuts) for key, answer in pairs)
    codes = np.array(shape_of, int)[codes]
    gold = word_ends(Segmentation(("",) * length, cuts) for length, cuts, _ in shapes)
    given = word_ends(Segmentation(("",) * length, cuts) for length, _, cuts in shapes)
    offsets = np.cumsum([0, *(length for length, _, _ in shapes)])
    baselines = [shuffled_f(length, true_cuts, len(cuts)) for length, true_cuts, cuts in shapes]
    return pd.DataFrame(
        {
            "phase": frame["phase"].astype("category").cat.set_categories(scored.phases),
            "condition": scored.conditions,
            "trial": frame["phase_trial"],
            "participant": frame["participant"],
            "token_f": token_tally(given, gold, offsets).f[codes],
            "baseline": np.array(baselines)[codes],
        },
        copy=False,
    )


def _same_objects(*columns: pd.Series) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Return `distinct_rows` by identity. Equal trials share their objects, which hash slowly."""
    return distinct_rows(np.fromiter(map(id, x.to_numpy()), np.intp, len(x)) for x in columns)


def mean_curves(scores: pd.DataFrame) -> pd.DataFrame:
    """Average `trial_scores` over participants: a row per `POINT`, with their number as `n`."""
    means = scores.groupby(POINT, observed=True).agg(
        token_f=("token_f", "mean"), baseline=("baseline", "mean"), n=("token_f", "size")
    )
    return means.reset_index()


@lru_cache(maxsize=2**16)
def shuffled_f(length: int, true_cuts: tuple[int, ...], clicks: int) -> float:
    """Return the mean token F over all the ways to put `clicks` boundaries into a sentence's gaps.

    A word is a hit if its edges are clicked, and the other clicks all fall outside it.
    """
    hits = 0
    for start, end in pairwise((0, *true_cuts, length)):
        edges = (start > 0) + (end < length)
        outside = length - (end - start) - edges
        hits += comb(outside, clicks - edges) if clicks >= edges else 0
    return 2 * hits / comb(length - 1, clicks) / (clicks + len(true_cuts) + 2)


def smooth(trials: ArrayLike, scores: ArrayLike) -> NDArray[np.float64]:
    """Return the lowess fit at each trial, or the scores themselves if they are too few."""
    x, y = np.asarray(trials, float), np.asarray(scores, float)
    if len(x) < _FEWEST_TO_SMOOTH:
        return y
    # Robust reweighting would discard the steep start of a learning curve as outliers.
    return np.clip([_local_line(x - at, y) for at in x], 0, 1)


def _local_line(offsets: NDArray[np.float64], y: NDArray[np.float64]) -> float:
    """Fit a line to the nearest `SPAN` with tricube weights, and return its height at offset 0."""
    distances = abs(offsets)
    radius = np.sort(distances)[int(SPAN * len(y)) - 1]
    weights = (1 - (distances / radius).clip(max=1) ** 3) ** 3
    weights /= weights.sum()
    centred = offsets - (centre := weights @ offsets)
    spread = weights @ centred**2
    slope = weights @ (centred * y) / spread if spread else 0
    return float(weights @ y - slope * centre)


def panels(table: TrialTable) -> dict[str, list[str]]:
    """Group the conditions that have the same number of word types, under a title for each.

    Where those numbers are all equal, or too many to be a design, there is one untitled panel.
    """
    counts = _word_types(table.first_attempts("segmentation"))
    known = sorted(set(counts.values()) - {0}, reverse=True)
    if not 1 < len(known) <= _MOST_PANELS:
        return {"": list(counts)}
    titles = {count: f"{count} word types" for count in known} | {0: "Words not yet counted"}
    members = {n: [name for name in counts if counts[name] == n] for n in titles}
    return {titles[n]: names for n, names in members.items() if names}


def _word_types(table: TrialTable) -> dict[str, int]:
    """Return the size of each condition's lexicon, or 0 while nobody has heard enough to tell."""
    frame, keys = table.frame, table.structure["key"].to_numpy()
    complete = frame["status"] == "complete" if "status" in frame else slice(None)
    finished = set(frame["participant"][complete].unique())
    counts, counted = dict.fromkeys(table.conditions.cat.categories, 0), Counter[str]()
    people: Any = frame.groupby([table.conditions, "participant"], observed=True).indices
    for (condition, participant), rows in people.items():
        if counted[condition] < _ENOUGH_PEOPLE:
            words = Counter(chain.from_iterable(key.words for key in keys[rows]))
            # While some words have been heard only once, others are probably still to come.
            if participant in finished or min(words.values()) > 1:
                counts[condition] = max(counts[condition], len(words))
                counted[condition] += 1
    return counts
