"""The rules that every kind of learner keeps. Each returns how one is broken, or else None."""

from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from bidaku.errors import UserError
from bidaku.models import Learner

T = TypeVar("T")
Settings = Mapping[str, Any]
Check = Callable[[Learner, Settings], str | None]


def takes_every_case(cases: Mapping[str, T], run: Callable[[T], object]) -> str | None:
    for what, case in cases.items():
        try:
            run(case)
        except UserError:
            raise
        except Exception as error:
            return f"fails on {what} ({error!r}). A study can have that: allow for it."
    return None


def runs_over_its_grid(
    learner: Learner, settings: Settings, run: Callable[[Settings], object]
) -> str | None:
    for value in learner.grid:
        try:
            run({**settings, learner.free: value})
        except (ArithmeticError, LookupError, ValueError) as error:
            return f"fails where `{learner.free}` is {value} ({error!r}). Allow for it."
    return None


def from_seeds(run: Callable[[int], T]) -> tuple[list[T], list[T]]:
    """Return the results of several runs at once from one seed, and of two from others."""
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(run, [1, 1, 1, 1, 2, 3]))
    return results[:4], results[4:]


def seed_decides(
    learner: Learner, settings: Settings, run: Callable[[int], object], differs: str
) -> str | None:
    """`differs` says what the learner does if the results of `run` are not equal."""
    (first, *again), others = from_seeds(run)
    if any(each != first for each in again):
        return (
            f"{differs} from one seed. Draw random numbers only from `rng`, and keep nothing from "
            "one participant to the next."
        )
    is_random = any(each != first for each in others)
    # With a kernel too, it may be only that which is random.
    if is_random != learner.is_random(settings) and (is_random or not learner.kernel):
        depends = "depends" if is_random else "does not depend"
        return f"{depends} on the seed. Declare `random={is_random}`."
    return None


def state_is_a_table(
    state: Callable[[], Iterable[object]], source: str, example: str
) -> str | None:
    """`source` is the learner's own code that gives its state, and `example` a right one."""
    try:
        if all(isinstance(heading, str) for heading in state()):
            return None
    except (AttributeError, TypeError, ValueError):
        pass
    return (
        f"has a state that is no table. Have {source} return lists of one length under headings, "
        f"as in {example}."
    )
