"""A learner after training, frozen: it answers questions, and its state can be looked at."""

import textwrap
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from html import escape
from typing import TYPE_CHECKING, Any

from bidaku.errors import UserError
from bidaku.language.corpus import Corpus, WordEnds
from bidaku.language.segmentation import Segmentation, Units
from bidaku.models.exposure import CorpusExposure, Item, ListExposure
from bidaku.models.reading import Judgment, LearnedState, Reading, require_familiarity
from bidaku.options import Options

if TYPE_CHECKING:
    import pandas as pd

_ROWS_SHOWN = 10


@dataclass(frozen=True, eq=False, repr=False)
class TrainedModel:
    """What `Learner.train` returns. It learns nothing from the items that it is asked about."""

    name: str
    title: str
    segments: bool
    judges: bool
    settings: Options
    exposure: CorpusExposure | ListExposure
    reading: Reading | None
    """Of the exposure, unless only its counts were needed."""
    learned: LearnedState
    read_probes: Callable[[Corpus], Reading]

    def segment(self, item: Item) -> Segmentation:
        """Return the item with the word boundaries that the model finds in it."""
        if not self.segments:
            raise UserError(f"`{self.name}` cannot mark word boundaries. Use `score` or `judge`.")
        return self._probe([self._units(item)])[0][0]

    def score(self, item: Item) -> float:
        """Return how well formed the item is. Higher is better."""
        return self.judge(item).score

    def judge(self, item: Item) -> Judgment:
        """Return the item's score, its familiarity, and what decided them."""
        return self.judgments([item])[0]

    verdict = judge

    def judgments(self, items: Iterable[Item]) -> list[Judgment]:
        """Judge many items in one run."""
        if not self.judges:
            raise UserError(f"`{self.name}` cannot judge items. Use `segment`.")
        asked = [self._units(item) for item in ([items] if isinstance(items, str) else items)]
        return [*map(self.learned.judge, asked)] if self.learned.judge else self._probe(asked)[1]

    def predict(self, items: Iterable[Item]) -> "pd.DataFrame":
        """Return a row for each item, with all that the learner can say about it."""
        import pandas as pd

        given = [items] if isinstance(items, str) else list(items)
        asked, judge = [self._units(item) for item in given], self.learned.judge
        cut, judged = self._probe(asked) if self.segments or not judge else ([], [])
        judged = [*map(judge, asked)] if judge else judged
        columns: dict[str, Any] = {"item": given}
        if self.segments:
            columns["segmentation"] = [*map(str, cut)]
        for name in ("score", "familiarity", "reason") if judge else ("score",) * self.judges:
            columns[name] = [getattr(each, name) for each in judged]
        return pd.DataFrame(columns)

    @property
    def ends(self) -> WordEnds:
        """For each unit of the exposure, whether the learner ended a word there as it learned."""
        return (self.reading or self.read_probes(self.exposure.corpus)).ends

    @cached_property
    def state(self) -> "pd.DataFrame":
        """What the model has learned. It is empty if the learner does not offer its state."""
        import pandas as pd

        return pd.DataFrame(self.learned.table())

    @property
    def grammar(self) -> str:
        """The state as a linguist would write it, or "" if the learner has no such notation."""
        return self.learned.grammar()

    def __repr__(self) -> str:
        rows = self.state.head(_ROWS_SHOWN).to_string(index=False, max_colwidth=50)
        return "\n".join([*self._caption(), *[rows] * (not self.state.empty)])

    def _repr_html_(self) -> str:
        rows = self.state.head(_ROWS_SHOWN).to_html(index=False) * (not self.state.empty)
        return f"<p>{'<br>'.join(map(escape, self._caption()))}</p>{rows}"

    def _caption(self) -> list[str]:
        changed = self.settings.model_dump(exclude_defaults=True).items()
        settings = ", ".join(
            f"{name}={textwrap.shorten(str(value), 30, placeholder='…')}" for name, value in changed
        )
        lines = [f"{self.title}{f' ({settings})' * bool(settings)}, trained on {self.exposure}."]
        if len(self.state) > _ROWS_SHOWN:
            lines.append(f"The first {_ROWS_SHOWN} of the {len(self.state):,} rows of `state`:")
        return lines

    def _units(self, item: Item) -> Units:
        if not (units := self.exposure.units_of(item)) and not self.learned.judge:
            raise UserError("An item to segment or judge is empty. Leave it out.")
        return units

    def _probe(self, items: list[Units]) -> tuple[list[Segmentation], list[Judgment]]:
        if not items:
            return [], []
        corpus = self.exposure.corpus.tested_on(Corpus.of(items))
        ends, familiarity = self.read_probes(corpus)
        judged = familiarity[corpus.probes & self.judges]
        require_familiarity(self.name, judged)
        probes = range(len(corpus) - len(items), len(corpus))
        return (
            [corpus.segmentation(index, ends) for index in probes],
            [*map(Judgment.of_familiarity, judged.tolist())],
        )
