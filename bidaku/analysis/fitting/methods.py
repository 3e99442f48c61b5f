"""How a fit was made: as a paragraph for a paper, and in enough detail to make it again."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any, Protocol

from bidaku import __version__
from bidaku.analysis.fitting.participants import Cohort
from bidaku.analysis.fitting.resampling import SPLITS
from bidaku.analysis.fitting.search import Search
from bidaku.analysis.result import Files, Part, as_json, as_text
from bidaku.language.english import counted, listed
from bidaku.models.learner import spelled

_LINKS = {
    "segmentation": "a logistic link with a temperature, a bias and a lapse rate",
    "category": "Luce's rule, with a temperature and a lapse rate",
    "binary": "a logistic regression",
}
_ORDERED_LINK = "an ordered logistic regression"


@dataclass(frozen=True)
class FitMethods:
    cohort: Cohort
    searches: Sequence[Search]
    seed: int
    repeats: Mapping[str, int]
    """How often a random learner took each participant's place, by condition."""
    resamples: int
    by: Sequence[str] = ()
    recovery: int = 0

    def of_trials(self, sample: str) -> str:
        task = self.cohort.task
        link = _LINKS.get(task.response_kind, _ORDERED_LINK)
        said = [
            f"Each learner took the trials of {sample}, in their order.",
            *self._runs(),
            f"At each setting, its output was linked to every {task.decision} by {link}, estimated "
            "by maximum likelihood with a weak prior.",
        ]
        if self.cohort.bias_by_condition:
            said.append("Each condition had a bias of its own.")
        if self.resamples:
            said.append(
                f"Learners were compared by {SPLITS} × 2 cross-validation over participants, with "
                "each other and with the best of several models that learn nothing. The 95% "
                f"intervals are from {self.resamples:,} bootstrap resamples of participants within "
                "conditions, in each of which the settings were chosen again."
            )
        if self.recovery:
            said.append(f"For model recovery, each learner gave {self.recovery:,} experiments.")
        return " ".join([*said, self._software])

    def of_means(self, count: int) -> str:
        places = max(self.cohort.sizes.values())
        said = [
            f"Each learner took the study in {places} simulated participants' places a condition.",
            *self._runs(),
            f"Each of the {count} published means was predicted by the settings and link that fit "
            "the others best, by least squares.",
        ]
        if self.resamples:
            said.append(
                f"The 95% intervals are from {self.resamples:,} draws of the means with their "
                "standard errors, and from resamples of the simulated participants."
            )
        return " ".join([*said, self._software])

    def to_dict(self) -> dict[str, Any]:
        return {
            "version": __version__,
            "seed": self.seed,
            "repeats": dict(self.repeats),
            "resamples": self.resamples,
            "recovery": self.recovery,
            "response_kind": self.cohort.task.response_kind,
            "phases": self.cohort.observed["phase"].astype(str).unique().tolist(),
            "by": list(self.by),
            "bias_by_condition": self.cohort.bias_by_condition,
            "participants": self.cohort.sizes,
            "learners": {x.name: _settings(x) for x in self.searches},
        }

    @property
    def has_random_runs(self) -> bool:
        return any(
            any(map(x.learner.is_random, chain(*x.settings.values()))) for x in self.searches
        )

    @property
    def _software(self) -> str:
        return f"The fit was made with bidaku {__version__}, and the seed {self.seed}."

    def _runs(self) -> Iterator[str]:
        yield from (f"{x.title} was tried {_searched(x)}." for x in self.searches)
        if self.has_random_runs:
            fewest, most = min(self.repeats.values()), max(self.repeats.values())
            runs = f"{fewest} to " * (fewest < most) + counted(most, "run")
            yield f"A random learner made {runs} in each participant's place."


def _searched(search: Search) -> str:
    def values(name: str) -> str:
        return f"{name} ({', '.join(map(spelled, search.axes[name]))})"

    grid = listed(values(name) for name in search.axes if name not in search.limits)
    some = f"{search.on_grid} random combinations of " * (search.on_grid < search.combinations)
    limits = f", and then in turn at {listed(map(values, search.limits))}" * bool(search.limits)
    return f"at {some}{grid or 'fixed settings'}{limits}"


def _settings(search: Search) -> dict[str, Any]:
    """Return the candidates, and by condition the settings that they leave as they are."""
    searched = search.axes.keys() - set(search.limits)
    return {
        "learner": search.learner.name,
        "tried": [*map(search.describe, range(len(search)))],
        "fixed": {
            condition: own[0].model_dump(mode="json", exclude=searched)
            for condition, own in search.settings.items()
        },
    }


class _Reported(Protocol):
    @property
    def conclusion(self) -> str: ...
    @property
    def methods(self) -> str: ...
    @property
    def notes(self) -> list[str]: ...
    def printed(self) -> list[Part]: ...


def record_files(fit: _Reported, made: FitMethods) -> Files:
    """Yield what the command printed with the methods, and the same for a program to read."""
    text = as_text([*fit.printed(), "\n".join(fit.notes), f"Methods. {fit.methods}"])
    yield "fit-record.txt", f"{text}\n".encode()
    said = {"conclusion": fit.conclusion, "methods": fit.methods, "notes": fit.notes}
    yield "fit-record.json", as_json(said | made.to_dict()).encode()
