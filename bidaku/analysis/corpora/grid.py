"""Learners × corpora × tiers × seeds, run side by side and resumed where they were left."""

import re
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import closing
from functools import partial

from bidaku.analysis.corpora.cells import GridCell, RunStore, code_version
from bidaku.analysis.corpora.settings import GridSettings
from bidaku.analysis.corpora.texts import Text
from bidaku.errors import UserError
from bidaku.language.corpus import WordEnds
from bidaku.models.progress import Watcher
from bidaku.models.variant import LearnerVariant
from bidaku.parallel import Workers

MAX_CELLS = 10_000
STEPS_PER_RUN = 1000
"""A cell's share of the progress, so that a long one can report its own."""


class Grid:
    """All the runs of a comparison. Making one checks the settings, and runs nothing."""

    def __init__(
        self, texts: Sequence[Text], design: GridSettings, most_cells: int = MAX_CELLS
    ) -> None:
        self.texts, self.design = texts, design
        if not texts or len({text.name for text in texts}) < len(texts):
            raise UserError("Give at least one corpus, and give each a name of its own.")
        self.variants, tiers = design.variants(), design.named_tiers()
        self.size = len(texts) * len(tiers) * sum(len(self.seeds(x)) for x in self.variants)
        if self.size > most_cells:
            raise UserError(
                f"That makes {self.size:,} runs, and the limit is {most_cells:,}. "
                "Take fewer learners, corpora, tiers or seeds."
            )
        self.tiers = {
            text: {name: text.tier(stated) for name, stated in tiers.items()} for text in texts
        }
        self.cells = {
            (text, name, index): [
                GridCell(f"{text.name} ({name})", tier.corpus, variant, seed)
                for seed in self.seeds(variant)
            ]
            for text in texts
            for name, tier in self.tiers[text].items()
            for index, variant in enumerate(self.variants)
        }

    def seeds(self, variant: LearnerVariant) -> range:
        first = self.design.seed
        return range(first, first + self.design.seeds) if variant.is_random else range(1)

    @property
    def file_names(self) -> dict[str, str]:
        """Each corpus's name in file names. They are ASCII, so a name with none is numbered."""
        return {
            text.name: text.name if re.search("[A-Za-z0-9]", text.name) else f"corpus{number}"
            for number, text in enumerate(self.texts, 1)
        }

    def run(self, store: RunStore, workers: Workers, progress: Watcher | None = None) -> int:
        """Run the cells that `store` lacks, keeping each as it ends. Returns how many it had."""
        cells = {cell.key: cell for group in self.cells.values() for cell in group}
        missing = [cell for key, cell in cells.items() if cell.ends_in(store.get(key)) is None]
        # The quick ones go first, so that a learner which refuses a corpus is soon heard of.
        missing.sort(key=lambda cell: (cell.variant.is_random, cell.seed))
        reused, steps, is_over = len(cells) - len(missing), [0] * len(missing), threading.Event()

        def advance(number: int, done: int, total: int) -> None:
            if is_over.is_set():
                raise CancelledError
            steps[number] = max(steps[number], STEPS_PER_RUN * done // max(total, 1))
            if progress:
                progress(STEPS_PER_RUN * reused + sum(steps), STEPS_PER_RUN * len(cells))

        jobs = [
            (cell, code_version(), None if workers.cluster else partial(advance, number))
            for number, cell in enumerate(missing)
        ]
        try:
            with closing(workers.as_finished(GridCell.run, jobs)) as finished:
                for number, content in finished:
                    store[missing[number].key] = content
                    advance(number, 1, 1)
        finally:
            # A thread cannot be killed, so a learner that is still running is told to give up.
            is_over.set()
        return reused

    def results(self, store: RunStore, text: Text, tier: str, variant: int) -> Iterator[WordEnds]:
        for cell in self.cells[text, tier, variant]:
            if (ends := cell.ends_in(store.get(cell.key))) is None:
                raise UserError(f"A finished run on {cell.place} has been lost. Run again.")
            yield ends
