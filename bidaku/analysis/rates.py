"""Proportions by participant: accuracy in forced choice, and how often the answer was yes."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from bidaku.analysis.tested_tier import MOST_LEVELS
from bidaku.analysis.trial_table import TrialTable
from bidaku.options import look_up
from bidaku.tables.blocks import factorized

RESAMPLES = 2000
_RESAMPLES_AT_ONCE = 100
_MOST_KINDS = 12
_FEWEST_REPEATS = 4
_MOST_IN_STUDY = 2 * MOST_LEVELS + 1
"""Training and test may each have their own levels, and other phases a blank."""
_OF_ONE_ITEM = ("onsets", "picture", "sound", "target", "word_number", "word", "word_options")
"""However few their values, these name items and not kinds of item."""


def accuracies(table: TrialTable) -> pd.DataFrame:
    """Return each participant's `condition`, proportion correct as `rate`, and any `chance`."""
    frame = table.frame
    trials = pd.DataFrame(
        {
            "condition": table.conditions,
            "participant": frame["participant"],
            "rate": frame["correct"],
            "chance": chances(table),
        }
    )
    return trials.groupby(["condition", "participant"], observed=True).mean().reset_index()


def chances(table: TrialTable) -> pd.Series:
    """Return one over the number of options for each choice, and NaN where that is unknown."""
    options = table.structure["options"].map(len).astype(float)
    return 1 / options.where((table.structure["response_kind"] == "category") & (options > 1))


def choice_entropies(table: TrialTable) -> pd.DataFrame:
    """Return each participant's `condition`, and the `entropy` of their answers in bits.

    It is H(answer | question), where a question is a stimulus with its options in any order
    (Ferdinand, Kirby & Smith, 2019). There are no rows unless questions typically recur.
    """
    structure, who = table.structure, ["condition", "participant"]
    # A production's options are the spellings of its key, which the participant never sees.
    offered = zip(structure["options"], structure["response_kind"] == "category", strict=True)
    asked = zip(structure["parts"], (x if shown else () for x, shown in offered), strict=True)
    questions, codes = factorized(asked)
    _, unordered = factorized(
        repr((sorted(parts), sorted(options))) for parts, options in questions
    )
    trials = pd.DataFrame(
        {
            "condition": table.conditions,
            "participant": table.frame["participant"],
            "question": np.array(unordered, int)[np.array(codes, int)],
            "answer": structure["answer"],
        }
    )[~structure["is_training"]].dropna()
    times_asked, times_given = (
        trials.groupby(["participant", *by], observed=True)["answer"].transform("size")
        for by in (["question"], ["question", "answer"])
    )
    trials["entropy"] = np.log2(times_asked / times_given)
    if not (times_asked >= _FEWEST_REPEATS).mean() > 0.9:
        trials = trials.iloc[:0]
    means = trials.groupby(who, observed=True)["entropy"].mean().reset_index()
    return means.assign(condition=means["condition"].cat.remove_unused_categories())


def yes_rates(table: TrialTable, by: Sequence[str] = ()) -> pd.DataFrame:
    """Return `item_means` of the proportion of yes answers."""
    return item_means(table, table.structure["answer"].astype(bool), by)


def item_means(table: TrialTable, values: pd.Series, by: Sequence[str] = ()) -> pd.DataFrame:
    """Return each participant's `condition` and mean value (`rate`) for each `kind` of item."""
    frame = table.frame
    trials = pd.DataFrame(
        {
            "kind": kinds(table, by),
            "condition": table.conditions,
            "participant": frame["participant"],
            "rate": values,
        }
    )
    return trials.groupby(["kind", "condition", "participant"], observed=True).mean().reset_index()


def mean_rates(
    rates: pd.DataFrame, by: Sequence[str], clusters: pd.Series | None = None
) -> pd.DataFrame:
    """Return means over participants, with `n` and a 95% bootstrap interval, `low` to `high`.

    People who share one of `clusters`, which is indexed by participant, are resampled together.
    """
    groups = rates.groupby(list(by), observed=True)
    means = groups["rate"].agg(rate="mean", n="size").reset_index()
    means[["low", "high"]] = [_interval(_totals(own, clusters)) for _, own in groups]
    return means


def _totals(rates: pd.DataFrame, clusters: pd.Series | None) -> NDArray[np.float64]:
    """Return each cluster's sum and size, sorted so that the rows' order does not matter."""
    if clusters is None:
        return np.stack([np.sort(rates["rate"]), np.ones(len(rates))])
    totals = rates["rate"].groupby(clusters[rates["participant"]].to_numpy()).agg(["sum", "size"])
    return totals.sort_values(["sum", "size"]).to_numpy(float).T


def _interval(totals: NDArray[np.float64]) -> tuple[float, float]:
    (sums, sizes), rng, means = totals, np.random.default_rng(0), []
    if len(sums) < 2:
        return np.nan, np.nan
    for _ in range(RESAMPLES // _RESAMPLES_AT_ONCE):
        drawn = rng.integers(len(sums), size=(_RESAMPLES_AT_ONCE, len(sums)))
        means.append(sums.take(drawn).sum(axis=1) / sizes.take(drawn).sum(axis=1))
    low, high = np.quantile(means, [0.025, 0.975])
    return low, high


def kinds(table: TrialTable, by: Sequence[str] = ()) -> pd.Series:
    """Name each item by these properties; by default, by those that have few levels."""
    known = {name: name for name in (*table.properties, "stimulus")}
    names = [look_up("item column", name, known) for name in dict.fromkeys(by)]
    return table.cells(
        names or _with_few_levels(table), lambda name, level: f"{name}: {level or '(none)'}", ", "
    )


def _with_few_levels(table: TrialTable) -> list[str]:
    frame = table.frame
    levels = {name: frame[name].nunique() for name in table.properties}
    # A second response, such as confidence, is read against the first.
    if firsts := [
        x for x in ("first_correct", "first_response") if 1 < levels.get(x, 0) <= MOST_LEVELS
    ]:
        return firsts[:1]
    names = [
        name
        for name, count in levels.items()
        if 1 < count <= MOST_LEVELS and name not in _OF_ONE_ITEM
    ]
    # A test may use only two of the study's many fillers, which does not make them kinds.
    names = [x for x in names if len(frame[x].cat.categories) <= _MOST_IN_STUDY] or names
    while names and len(frame[names].drop_duplicates()) > _MOST_KINDS:
        names.remove(max(reversed(names), key=levels.__getitem__))
    return names
