"""Learner models, by name. A compiled kernel is loaded only when its learner is run."""

from collections.abc import Iterator, Mapping
from pkgutil import resolve_name

from bidaku.models.learner import Learner
from bidaku.models.reading import Reading
from bidaku.options import Options, look_up

__all__ = ["LEARNERS", "Learner", "Options", "Reading", "learner_named"]

_FAMILIES = ("segmentation", "phonotactics", "morphophonology")


class _Learners(Mapping[str, Learner]):
    """Imports no more families than it must, since that is much of a quick command's time."""

    def _all(self) -> Iterator[Learner]:
        for family in _FAMILIES:
            yield from resolve_name(f"{__name__}.{family}:{family.upper()}")

    def __getitem__(self, name: str) -> Learner:
        if learner := next((each for each in self._all() if each.name == name), None):
            return learner
        raise KeyError(name)

    def __iter__(self) -> Iterator[str]:
        return (each.name for each in self._all())

    def __len__(self) -> int:
        return sum(1 for _ in self._all())


LEARNERS: Mapping[str, Learner] = _Learners()


def learner_named(name: str) -> Learner:
    return look_up("learner", name, LEARNERS)
