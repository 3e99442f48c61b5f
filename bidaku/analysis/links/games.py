"""How often a pair's matcher found the director's meaning."""

from functools import partial
from math import ceil

import pandas as pd

from bidaku.analysis.links.generations import numbers_in
from bidaku.analysis.rates import chances
from bidaku.analysis.trial_table import TrialTable

_COLUMNS = frozenset({"pair", "partner", "turn", "role", "success"})
_PAIR = ["condition", "version", "simulated", "pair"]
_MOST_ROUNDS = 8


def has_pairs(table: TrialTable) -> bool:
    return set(table.frame) >= _COLUMNS


def turns_in(table: TrialTable) -> pd.DataFrame:
    """Return a row for each finished turn of each pair, with its `success` and `chance`.

    A turn is in the table twice, unless one partner is a confederate or is left out. In a chain,
    it has its `chain` and `generation` only if the pair's language was passed on.
    """
    frame, number = table.frame, partial(numbers_in, table.frame)
    is_in_chain = number("passed_on") == 1
    trials = pd.DataFrame(
        {
            "condition": table.conditions,
            "version": number("version").fillna(1).astype(int),
            "simulated": frame["simulated"],
            **{name: number(name) for name in ("pair", "turn", "success")},
            **{name: number(name).where(is_in_chain) for name in ("chain", "generation")},
            "chance": chances(table).where(frame["role"] == "matcher"),
        }
    ).dropna(subset=["pair", "turn", "success"])
    trials = trials.astype({"pair": int, "turn": int})
    return trials.groupby([*_PAIR, "turn"], observed=True).first().reset_index()


def success_by_round(turns: pd.DataFrame) -> pd.DataFrame:
    """Return each pair's share of successes in each round, which is a run of turns.

    A round has an even number of turns, so that both partners direct equally often in it.
    """
    length = 2 * ceil(turns["turn"].max() / _MOST_ROUNDS / 2)
    first = (turns["turn"] - 1) // length * length + 1
    last = (first + length - 1).clip(upper=turns["turn"].max())
    rounds = turns.assign(round=first // length + 1, first_turn=first, last_turn=last)
    return _means(rounds, [*_PAIR, "round", "first_turn", "last_turn"])


def success_by_generation(turns: pd.DataFrame) -> pd.DataFrame:
    """Return the share of successes of each pair that is a generation of a chain."""
    in_chains = turns.dropna(subset=["chain", "generation"])
    in_chains = in_chains.astype({"chain": int, "generation": int})
    return _means(in_chains, [*_PAIR[:-1], "chain", "generation", "pair"])


def _means(turns: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    groups = turns.groupby(by, observed=True)
    means = groups.agg(
        turns=("turn", "size"), success=("success", "mean"), chance=("chance", "mean")
    )
    return means.reset_index()
