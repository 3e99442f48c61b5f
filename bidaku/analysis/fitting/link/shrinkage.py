"""A random learner's shares in choices, given their means over a few runs.

Most choices at one point of the curves are about as hard as each other, so a few runs on one of
them say less than the many on all. Each mean is therefore drawn towards its point's, and each
point's towards everyone's, as far as their differences are the runs' luck (Efron and Morris, 1975).
With S for the true variance among them and N for that of one run, a mean of n runs keeps

    S / (S + N / n)

of its difference. This estimates what endless runs would give, and uses no participant's answer.
"""

from collections.abc import Sequence

import numpy as np

from bidaku.analysis.fitting.link.calibration import Blocks, Calibrated
from bidaku.analysis.fitting.link.decisions import Array, Decisions, Indices
from bidaku.analysis.fitting.prediction_counts import ratio
from bidaku.models.link import luce_shares

_BORROWED = 12
"""A point's variance is rough, so that of all the points counts as so many more participants."""
_CLEAR = 3
"""In standard errors. A smaller lead of the right option is luck, which a link must not enlarge."""


def shrunk(conditions: Sequence[Blocks], decisions: Decisions, points: Indices) -> Calibrated:
    """Take the shares of each choice's options, with the right one first."""
    means = np.hstack([[*map(x.mean, x.parts)] for x in conditions])
    lengths = [x.means.shape[1] for x in conditions]
    runs = np.repeat([[x.runs[part].sum() for part in x.parts] for x in conditions], lengths, 0).T
    noises = np.concatenate([np.nansum(x.noise, axis=1) for x in conditions])
    if not noises.round(12).any():
        return Calibrated(means, np.zeros((2, len(noises))))
    sizes, chance = decisions.sizes, 1 / decisions.sizes
    group = np.unique(points * (sizes.max() + 1) + sizes, return_inverse=True)[1]
    members = np.bincount(group)

    def by_group(values: Array) -> Array:
        return np.bincount(group, values) / members

    def shares_at(leads: Array) -> Array:
        right = (chance + leads[group])[:, None]
        return np.where(np.arange(sizes.max()) == 0, right, (1 - right) / (sizes[:, None] - 1))

    people, luck = _luck(conditions, decisions.owners, group)
    leads, luck = by_group(means[0, :, 0] - chance), luck / members**2
    apart, noise = means - shares_at(leads), by_group(noises)
    # Luck that a point's choices share has gone into its mean, and so is not among them.
    within = noises / runs[0] - luck[group] / (1 - chance)
    signal = by_group(np.nansum(apart[0] ** 2, axis=1) - within)
    total, own = np.maximum(signal, 0) + noise, people / (people + _BORROWED)
    signal = own * signal + (1 - own) * total * (members @ signal) / (members @ total)
    signal = signal.clip(0)[group]
    kept = ratio(signal, signal + noise[group] / runs, 1)
    found = shares_at(_among_points(leads, luck, members)) + kept[..., None] * apart
    unknown = kept * noises / runs
    return Calibrated(luce_shares(found.clip(0)), np.array([unknown[0], unknown[1:].mean(axis=0)]))


def _luck(conditions: Sequence[Blocks], owners: Indices, group: Indices) -> tuple[Indices, Array]:
    """Return each group's number of participants, and the variance of its right options' sum.

    One run answers all of a participant's choices, so their luck is added up before it is squared.
    """
    count, start = group.max() + 1, 0
    people, luck = np.zeros(count, np.int64), np.zeros(count)
    for blocks in conditions:
        here = slice(start, start := start + blocks.means.shape[1])
        pairs, pair = np.unique(owners[here] * count + group[here], return_inverse=True)
        sums = Blocks(np.array([np.bincount(pair, x[:, 0]) for x in blocks.means]), blocks.runs)
        people += np.bincount(pairs % count, minlength=count)
        luck += np.bincount(pairs % count, sums.noise / blocks.runs.sum(), count)
    return people, luck


def _among_points(leads: Array, luck: Array, members: Indices) -> Array:
    """Take how far each point's right options are above chance, and the variance of that."""
    weights = members / members.sum()
    centre, error = weights @ leads, weights**2 @ luck
    signal = np.array(max(weights @ ((leads - centre) ** 2 - luck) + error, 0))
    is_clear = centre**2 > _CLEAR**2 * error
    return np.asarray(centre * is_clear + ratio(signal, signal + luck, 1) * (leads - centre))
