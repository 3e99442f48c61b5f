"""A comparison of learners across corpora, as tables, figures and files."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from bidaku import __version__
from bidaku.analysis.corpora import error_tables, score_tables, summary
from bidaku.analysis.corpora.cells import RunStore
from bidaku.analysis.corpora.evaluations import Evaluation, evaluate
from bidaku.analysis.corpora.grid import Grid
from bidaku.analysis.corpora.settings import GridSettings
from bidaku.analysis.corpora.texts import Text
from bidaku.analysis.result import Files, ListedResult, Part, as_json
from bidaku.analysis.result_table import ResultTable
from bidaku.language.corpus_files import segmented_text
from bidaku.models.progress import Watcher
from bidaku.parallel import Workers
from bidaku.tables import csv_chunks

if TYPE_CHECKING:
    from bidaku.analysis.figures.charts import Chart

_FEWEST_SEEDS = 4
"""With three a side, a rank-sum test cannot give a p below 0.1."""


def compare(
    texts: Sequence[Text],
    design: GridSettings | Mapping[str, Any] | None = None,
    *,
    store: RunStore | None = None,
    workers: int | None = None,
    cluster: str | None = None,
    progress: Watcher | None = None,
) -> "CorpusComparison":
    """Run each learner on each tier of each corpus, once for each seed if it is random.

    Parameters
    ----------
    texts : list of Text
        The corpora, with their true words.
    design : dict, optional
        The settings of `bidaku compare`, such as `learners`, `tiers` and `seeds`.
    store : mapping, optional
        Each run goes into it as it ends, and one that is there already is not run again.
    workers : int, optional
        By default, one for each core.
    cluster : str, optional
        A Dask scheduler's address. Neither this, `workers` nor `store` changes the result.
    progress : callable, optional
        It is told as runs end.

    Returns
    -------
    CorpusComparison
        Its `conclusion`, `tables` and `charts`. `save(folder)` writes what `bidaku compare` does.

    Examples
    --------
    >>> text = bidaku.Text("nursery", bidaku.read_corpus("nursery"))
    >>> result = bidaku.compare([text], {"learners": ["puddle", "tp-batch"]})
    >>> result.tables["scores"].frame["learner"].nunique()  # With two baselines.
    4
    """
    grid, store = Grid(texts, GridSettings.read(design or {})), {} if store is None else store
    reused = grid.run(store, Workers(workers, cluster=cluster), progress)
    return CorpusComparison(grid, list(evaluate(grid, store)), reused)


@dataclass(frozen=True, eq=False, repr=False)
class CorpusComparison(ListedResult):
    """The scores of each learner on each tier of each corpus, as tables and figures."""

    listing = "written.json"
    grid: Grid
    evaluations: Sequence[Evaluation]
    reused: int
    """How many runs were found in the store."""

    @property
    def conclusion(self) -> str:
        """Each corpus's best learner, and what the other tiers do to it."""
        return summary.conclusion(self.tables)

    @property
    def methods(self) -> str:
        """A paragraph on how the comparison was made."""
        return summary.methods(self.grid)

    def overview(self) -> list[Part]:
        return [self.conclusion, self.tables["scores"], f"Its tables are {', '.join(self.tables)}."]

    @cached_property
    def tables(self) -> dict[str, ResultTable]:
        evaluations, count = self.evaluations, self.grid.design.count
        gold_ratios = {x: score_tables.true_ratios(x, count == "tokens") for x in self.grid.texts}
        complexities = error_tables.complexities(self.grid.texts)
        ranking = {row["corpus"]: row["complexity"] for row in complexities.rows}
        tables = [
            score_tables.corpora(evaluations),
            score_tables.scores(evaluations),
            score_tables.roots(evaluations),
            score_tables.places(evaluations, gold_ratios, count),
            score_tables.tests(evaluations, gold_ratios),
            score_tables.proto_lexicons(evaluations),
            error_tables.by_corpus(evaluations, ranking),
            error_tables.by_learner(evaluations),
            complexities,
        ]
        return {table.name: table for table in tables if table.rows}

    @cached_property
    def charts(self) -> list["Chart"]:
        from bidaku.analysis.corpora.figures import charts

        return charts(self.tables, self.evaluations, self.grid.file_names)

    @property
    def notes(self) -> list[str]:
        texts, variants = self.grid.texts, self.grid.variants
        notes = [note for text in texts for note in text.notes]
        if any(each.is_supervised for each in variants):
            notes.append("A supervised learner was shown the true words of the corpus.")
        if any(each.is_random for each in variants) and self.grid.design.seeds < _FEWEST_SEEDS:
            notes.append(
                f"A rank-sum test needs {_FEWEST_SEEDS} seeds to be able to reach p < .05."
            )
        if len({text.synthesis is None for text in texts}) > 1:
            notes.append("Verb synthesis is left out of complexity, since some corpora lack it.")
        return notes

    def to_dict(self) -> dict[str, Any]:
        learners = [
            {
                "learner": each.label,
                "name": each.learner.name,
                "supervised": each.is_supervised,
                "settings": each.settings.model_dump(mode="json"),
            }
            for each in self.grid.variants
        ]
        return {
            "conclusion": self.conclusion,
            "methods": self.methods,
            "version": __version__,
            "design": self.grid.design.model_dump(mode="json"),
            "learners": learners,
            **{name: table.rows for name, table in self.tables.items()},
            "notes": self.notes,
        }

    def iter_files(self) -> Files:
        yield "comparison.json", as_json(self.to_dict()).encode()
        yield "comparison-record.txt", f"{self.conclusion}\n\nMethods. {self.methods}\n".encode()
        runs = [
            each.names | {"seed": seed} | run
            for each in self.evaluations
            for seed, run in zip(each.seeds, each.runs, strict=True)
        ]
        for table in (*self.tables.values(), ResultTable("runs", "Every run", runs)):
            yield f"{table.name}.csv", table.csv()
        yield from self._words()
        for chart in self.charts:
            yield from ((f"figures/{name}", content) for name, content in chart.files().items())

    def _words(self) -> Files:
        """Yield each learner's proto-lexicon, and its segmentation with the first seed."""
        from bidaku.analysis.figures.charts import file_stem

        stems: list[str] = []
        for each in self.evaluations:
            if each.kind == "gold":
                true = each.tokens
            elif each.kind == "learner" and each.first_ends is not None:
                corpus = self.grid.file_names[each.text.name]
                stems.append(file_stem(f"{corpus:.60}_{each.tier}_{each.learner:.120}", stems))
                rows = (
                    ("".join(word), count / len(each.runs), each.found_in[word], true[word])
                    for word, count in each.tokens.most_common()
                )
                columns = "word", "mean_count", "runs", "true_count"
                yield f"lexicons/{stems[-1]}.csv", b"".join(csv_chunks(columns, rows))
                text = segmented_text(each.corpus, each.first_ends)
                yield f"segmentations/{stems[-1]}.txt", text.encode()
