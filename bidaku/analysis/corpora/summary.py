"""What a comparison found, and how it was made, each in a paragraph."""

from collections.abc import Iterator, Mapping, Sequence

from bidaku import __version__
from bidaku.analysis.corpora.evaluations import ALL_CUTS, NO_CUTS
from bidaku.analysis.corpora.grid import Grid
from bidaku.analysis.result_table import ResultTable, Row
from bidaku.language.english import counted, listed

_BASELINES = (NO_CUTS, ALL_CUTS)


def conclusion(tables: Mapping[str, ResultTable]) -> str:
    """Name each corpus's best learner on the first tier, and say how the other tiers change it."""
    scores, tests = tables["scores"].rows, tables["tests"].rows if "tests" in tables else ()
    return " ".join(
        sentence
        for corpus in dict.fromkeys(row["corpus"] for row in scores)
        for sentence in _findings(
            *([x for x in y if x["corpus"] == corpus] for y in (scores, tests))
        )
    )


def _findings(scores: Sequence[Row], tests: Sequence[Row]) -> Iterator[str]:
    corpus, tier = scores[0]["corpus"], scores[0]["tier"]
    ranked = sorted((x for x in scores if x["tier"] == tier), key=lambda x: -(x["token_f"] or 0))
    top = next(row for row in ranked if row["learner"] not in _BASELINES)
    baseline = next(row for row in ranked if row["learner"] in _BASELINES)
    yield (
        f"On {corpus} ({tier}), the best learner is {top['learner']}, with a token F of "
        f"{_percent(top['token_f'])}, against {_percent(baseline['token_f'])} for the better "
        "baseline."
    )
    p_values = {
        row["second"]: f" (rank-sum test over seeds, p = {row['p']:.2g})"
        for row in tests
        if (row["within"], row["first"], row["measure"]) == (top["learner"], tier, "boundary F")
    }
    if others := [
        f"{_percent(row['boundary_f'])} on {row['tier']}{p_values.get(row['tier'], '')}"
        for row in scores
        if row["learner"] == top["learner"] and row is not top
    ]:
        yield f"Its boundary F is {_percent(top['boundary_f'])} there, and {'; '.join(others)}."


def _percent(share: float | None) -> str:
    return "undefined" if share is None else f"{100 * share:.1f}"


def methods(grid: Grid) -> str:
    design, tiers = grid.design, list(grid.design.named_tiers())
    corpora = listed(f"{x.name} ({counted(len(x.corpus), 'utterance')})" for x in grid.texts)
    said = [
        f"{listed(x.label for x in grid.variants)} segmented {corpora}, on the "
        f"{listed(tiers)} tier{'s' * (len(tiers) > 1)}.",
        "Scores are against the true words on each tier, and leave the edges of utterances out of "
        "the boundaries.",
    ]
    if design.seeds > 1 and any(each.is_random for each in grid.variants):
        said.append(
            f"A random learner's scores are means over the seeds {design.seed} to "
            f"{design.seed + design.seeds - 1}, with Student's 95% intervals, and are compared by "
            "Wilcoxon's two-sided rank-sum test, uncorrected."
        )
    return " ".join([*said, f"The comparison was made with bidaku {__version__}."])
