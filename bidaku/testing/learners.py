"""The checks that every learner passes, built in or not."""

import pickle
from collections.abc import Collection
from dataclasses import replace
from random import Random

import numpy as np

from bidaku.errors import UserError
from bidaku.language.corpus import Corpus
from bidaku.language.segmentation import Segmentation, Units
from bidaku.models import Learner, Reading, learner_named
from bidaku.testing.associators import ASSOCIATOR_CHECKS
from bidaku.testing.producers import PRODUCER_CHECKS
from bidaku.testing.rules import (
    Check,
    Settings,
    from_seeds,
    state_is_a_table,
)

_WORDS = Segmentation.parse(
    "pa.bi ti.go ku.da lo.me go.la.tu se.ni.po mu.ke.sa bi.do.ne ta.lu.mi.ko"
).words
_RANDOM = Random(0)
_UTTERANCES = [sum(_RANDOM.sample(_WORDS, 4), ()) for _ in range(30)] + [("zo", "ʃu", "vi") * 9]
"""The last is the longest and has new units, so a learner that looked ahead would show it."""
_PROBES = [*_WORDS[3:6], ("bi", "ku", "la"), ("ʒa", "ʒa", "fo"), _UTTERANCES[0] * 3, _WORDS[3]]
"""One comes twice, so a learner that learned from probes would judge it differently."""


def check_learner(learner: Learner | str, settings: Settings | None = None) -> None:
    """Check that a learner keeps the rules that every built-in one does.

    Parameters
    ----------
    learner : Learner or str
        The learner, or its name if it is installed.
    settings : dict, optional
        It is run some dozens of times on 31 short utterances, or on a few dozen forms with their
        meanings. If that is slow, these can make it quicker.

    Raises
    ------
    AssertionError
        If the learner breaks a rule. The message names the remedy.

    Examples
    --------
    >>> bidaku.testing.check_learner("tp")
    """
    learner = learner_named(learner) if isinstance(learner, str) else learner
    own = (*_KERNEL_CHECKS * bool(learner.kernel), *PRODUCER_CHECKS * learner.produces)
    own += ASSOCIATOR_CHECKS * learner.associates
    for check in (_grids_are_valid, *own, _can_be_sent_to_a_process):
        try:
            problem = check(learner, settings or {})
        except UserError as error:
            raise AssertionError(f"`{learner.name}` cannot be checked. {error}") from error
        if problem:
            raise AssertionError(f"`{learner.name}` {problem}")


def _corpus(probes_before: Collection[int] = (), probes: list[Units] = _PROBES) -> Corpus:
    """Return the utterances, with all the probes before each of the given ones.

    A supervised learner is told of a boundary after every other unit.
    """
    rows = []
    for index, units in enumerate(_UTTERANCES):
        rows += [(probe, True) for probe in probes if index in probes_before] + [(units, False)]
    marked = [Segmentation(units, tuple(range(2, len(units), 2))) for units, _ in rows]
    return Corpus.of_segmented(marked, [is_probe for _, is_probe in rows])


def _first(corpus: Corpus, count: int) -> Corpus:
    return corpus.select(np.arange(count), corpus.probes[:count])


def _agree(part: Reading, whole: Reading) -> bool:
    """Return whether `whole` begins with `part`."""
    return all(
        np.array_equal(own, other[: len(own)], equal_nan=True)
        for own, other in zip((*part, part.evidence), (*whole, whole.evidence), strict=True)
    )


def _grids_are_valid(learner: Learner, settings: Settings) -> str | None:
    if not learner.grid:
        return f"has an empty `grid`. List the values of `{learner.free}` that a fit should try."
    for name, values in {learner.free: learner.grid, **learner.other_grids}.items():
        for value in values:
            try:
                learner.checked({**settings, name: value})
            except UserError as error:
                return (
                    f"refuses {value!r} from its own grid ({error}) Change the grid or the limit."
                )
    return None


def _supervision_is_declared(learner: Learner, settings: Settings) -> str | None:
    try:
        learner.learn(_corpus(), settings)
    except (TypeError, AttributeError, AssertionError):
        # A kernel that has some other fault fails here too, and its own error is shown.
        replace(learner, supervised=lambda _: True).learn(_corpus(), settings)
        return (
            "reads `corpus.gold`, which only a supervised learner is shown. Do without it, or "
            "declare `supervised=lambda settings: True`."
        )
    return None


def _output_is_as_declared(learner: Learner, settings: Settings) -> str | None:
    corpus = _corpus({0, 20})
    for value in learner.grid[:4] if learner.batch else learner.grid:
        ends, familiarity = reading = learner.read(corpus, {**settings, learner.free: value})
        if not ((reading.evidence >= 0) & (reading.evidence <= 1)).all():
            return "has evidence for a boundary that is not from 0 to 1. Rescale it."
        if not learner.segments and ends.sum() > len(corpus):
            return "marks word boundaries. Declare `segments=True`, or leave `ends` as it is."
        if not np.isnan(familiarity[~corpus.probes]).all():
            return (
                "judges training utterances. Set `familiarity` only where `corpus.probes` is true."
            )
    return None


def _takes_tiny_input(learner: Learner, settings: Settings) -> str | None:
    unit = [Segmentation(("ba",))]
    for corpus, what in (
        (Corpus.of_segmented([]), "an empty corpus"),
        (Corpus.of_segmented(unit), "an utterance of one unit"),
        (Corpus.of_segmented(unit, [True]), "a probe of one unit, before any training"),
    ):
        try:
            learner.read(corpus, settings)
        except Exception as error:
            return f"fails on {what} ({error!r}). A study can begin so: allow for it."
    return None


def _seed_decides(learner: Learner, settings: Settings) -> str | None:
    corpus = _corpus({10})
    (first, *again), others = from_seeds(lambda seed: learner.read(corpus, settings, seed))
    if not all(_agree(first, each) for each in again):
        return (
            "gives different results from one seed. Draw random numbers only from `rng`, and keep "
            "nothing from one run to the next."
        )
    if all(_agree(first, each) for each in others) == learner.is_random(settings):
        depends = "does not depend" if learner.random else "depends"
        return f"{depends} on the seed. Declare `random={not learner.random}`."
    judged = {each.familiarity[corpus.probes].tobytes() for each in (first, *others)}
    if not learner.judges_at_random(settings) and len(judged) > 1:
        return "judges differently from each seed. Leave out `random_only_in_cuts`."
    return None


def _never_looks_ahead(learner: Learner, settings: Settings) -> str | None:
    corpus = _corpus({1, 12})
    whole = learner.read(corpus, settings, 3)
    # A batch learner is only ever shown the past, and each of its readings takes many runs.
    for count in range(1, len(corpus), 10 if learner.batch else 1):
        if not _agree(learner.read(_first(corpus, count), settings, 3), whole):
            return (
                f"answers the first {count} utterances differently when more follow. Use only what "
                "came before (`corpus.alphabet` has later units too), or declare `batch=True`."
            )
    return None


def _probes_leave_no_trace(learner: Learner, settings: Settings) -> str | None:
    many = _corpus({0, 2, 15, 30})
    asked, unasked = learner.read(many, settings, 4), learner.read(_corpus(), settings, 4)
    # The last probes are asked again in reverse order, with none before them.
    judged = asked.familiarity[many.probes][-len(_PROBES) :]
    few = _corpus({30}, _PROBES[::-1])
    again = learner.read(few, settings, 4, probes_only=learner.judges).familiarity[few.probes]
    is_training = np.repeat(~many.probes, np.diff(many.offsets))
    if _agree(asked.part(is_training, ~many.probes), unasked) and np.allclose(
        judged, again[::-1], rtol=1e-9, atol=0, equal_nan=True
    ):
        return None
    return (
        "answers differently after a probe. Where `corpus.probes` is true, learn nothing, and "
        "draw nothing from `rng`."
    )


def _state_is_a_table(learner: Learner, settings: Settings) -> str | None:
    model = learner.train(_corpus(), settings, 5)
    example = '{"word": [...], "count": [...]}'
    return state_is_a_table(lambda: model.state, "the function given to `with_state`", example)


def _can_be_sent_to_a_process(learner: Learner, settings: Settings) -> str | None:
    from joblib import wrap_non_picklable_objects

    try:
        pickle.dumps(wrap_non_picklable_objects(learner, keep_wrapper=False))
    except (pickle.PicklingError, TypeError) as error:
        return (
            f"cannot be sent to another process ({error}). Open files, locks and connections "
            "inside the kernel, not outside it."
        )
    return None


_KERNEL_CHECKS: tuple[Check, ...] = (
    _supervision_is_declared,
    _output_is_as_declared,
    _takes_tiny_input,
    _seed_decides,
    _never_looks_ahead,
    _probes_leave_no_trace,
    _state_is_a_table,
)
