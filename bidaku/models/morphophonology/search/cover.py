"""The cheapest set of candidates for a slot: facility location, by adds, drops and swaps."""

from typing import NamedTuple

import numpy as np

from bidaku.models.compiled import kernel, step
from bidaku.models.morphophonology.search.derivations import Array

_SLACK = 1e-6
_MOST_MOVES = 3000


class Market(NamedTuple):
    starts: Array
    word: Array
    price: Array
    """Of each claim. A candidate's claims lie between its start and the next."""
    spelling: Array
    """The price of listing each candidate."""
    crowding: Array
    """The price of having each number of morphemes in the slot."""
    unclaimed: Array
    """The price of leaving each word out."""


class Cover(NamedTuple):
    is_chosen: Array
    claim: Array
    owner: Array
    """Each word's cheapest claim among the chosen candidates, and whose it is; or -1."""
    best: Array
    second: Array
    """Each word's price, and what it would be without its owner."""
    loss: Array
    """What dropping each chosen candidate would cost its words."""
    relief: Array
    """How much of that loss a newcomer would take away."""


def cheapest_cover(market: Market, established: int) -> Cover:
    """Starting from the first `established` candidates."""
    words, candidates = len(market.unclaimed), len(market.spelling)
    cover = Cover(
        np.arange(candidates) < established,
        *np.empty((2, words), np.int64),
        *np.empty((2, words)),
        *np.zeros((2, candidates)),
    )
    _improve(market, cover)
    return cover


@kernel
def _improve(market: Market, cover: Cover) -> None:
    """Make the best move until none gains."""
    for _ in range(_MOST_MOVES):
        size, cheapest = _settle(market, cover)
        added, dropped, most = -1, -1, _SLACK
        for candidate in range(len(market.spelling)):
            if not cover.is_chosen[candidate]:
                gain, replaced = _gain(market, cover, candidate, size)
                if gain > most:
                    added, dropped, most = candidate, replaced, gain
        if size > 1:
            saving = market.crowding[size] - market.crowding[size - 1] + market.spelling[cheapest]
            if saving - cover.loss[cheapest] > most:
                added, dropped = -1, cheapest
        if added < 0 and dropped < 0:
            return
        if added >= 0:
            cover.is_chosen[added] = True
        if dropped >= 0:
            cover.is_chosen[dropped] = False
    _settle(market, cover)


@step
def _settle(market: Market, cover: Cover) -> tuple[int, int]:
    """Give each word to its cheapest claim. Returns how many are chosen, and the least needed."""
    for word in range(len(market.unclaimed)):
        cover.best[word] = cover.second[word] = market.unclaimed[word]
        cover.claim[word] = cover.owner[word] = -1
    size, cheapest, least = 0, -1, np.inf
    for candidate in range(len(market.spelling)):
        if cover.is_chosen[candidate]:
            size, cover.loss[candidate] = size + 1, 0.0
            for claim in range(market.starts[candidate], market.starts[candidate + 1]):
                word, price = market.word[claim], market.price[claim]
                cover.second[word] = min(cover.second[word], max(cover.best[word], price))
                if price < cover.best[word]:
                    cover.best[word], cover.claim[word], cover.owner[word] = price, claim, candidate
    for word in range(len(market.unclaimed)):
        if cover.owner[word] >= 0:
            cover.loss[cover.owner[word]] += cover.second[word] - cover.best[word]
    for candidate in range(len(market.spelling)):
        if (
            cover.is_chosen[candidate]
            and cover.loss[candidate] - market.spelling[candidate] < least
        ):
            cheapest, least = candidate, cover.loss[candidate] - market.spelling[candidate]
    return size, cheapest


@step
def _gain(market: Market, cover: Cover, candidate: int, size: int) -> tuple[float, int]:
    """From adding a candidate, and which one it should replace, or -1."""
    claims = range(market.starts[candidate], market.starts[candidate + 1])
    gain = market.crowding[size] - market.crowding[size + 1] - market.spelling[candidate]
    for claim in claims:
        word, price = market.word[claim], market.price[claim]
        gain += max(cover.best[word] - price, 0.0)
        if cover.owner[word] >= 0:
            spared = cover.second[word] - max(price, cover.best[word])
            cover.relief[cover.owner[word]] += max(spared, 0.0)
    replaced, most = -1, 0.0
    for claim in claims:
        owner = cover.owner[market.word[claim]]
        if owner >= 0 and cover.relief[owner] > 0:
            saving = market.crowding[size + 1] - market.crowding[size] + market.spelling[owner]
            saving -= cover.loss[owner] - cover.relief[owner]
            cover.relief[owner] = 0.0
            if saving > most:
                replaced, most = owner, saving
    return gain + most, replaced
