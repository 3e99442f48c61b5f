"""One analysis's part of a report."""

from typing import NamedTuple

from bidaku.analysis.declared.results import AnalysisResults
from bidaku.analysis.figures.charts import Chart, file_stem
from bidaku.analysis.links.independence import ignored_links
from bidaku.analysis.report.columns import report_table
from bidaku.analysis.report.results.coefficients import coefficient_chart
from bidaku.analysis.report.results.effect_charts import effect_chart, residual_chart
from bidaku.analysis.report.results.findings import findings
from bidaku.analysis.report.results.observed import Observed
from bidaku.analysis.report.results.tables import model_tables, shared_notes
from bidaku.analysis.result_table import ResultTable
from bidaku.language.english import listed
from bidaku.study import Study


class ReportSection(NamedTuple):
    results: AnalysisResults
    findings: list[str]
    """Paragraphs."""
    chart: Chart | None
    """The outcome, by the predictors."""
    diagnostics: list[Chart]
    """The coefficients, and the residuals."""
    tables: list[ResultTable]
    notes: list[str]

    @property
    def title(self) -> str:
        return self.results.analysis.name + self.results.sample.warning

    @property
    def charts(self) -> list[Chart]:
        return [*filter(None, [self.chart]), *self.diagnostics]


def section_of(results: AnalysisResults, taken: list[str], study: Study | None) -> ReportSection:
    """`taken` has the names of the report's files so far, and gets those of this section's."""
    analysis, models = results.analysis, Observed.of(results)

    def new_name(name: str) -> str:
        taken.append(file_stem(name, taken))
        return taken[-1]

    stem = new_name(analysis.name)
    chances = {fit.chance for fit in results.fits}
    chance = chances.pop() if len(chances) == 1 else None
    chart = effect_chart(results, models, new_name(f"{stem}-effects"), chance)
    diagnostics = (
        coefficient_chart(results, stem),
        residual_chart(results, models, new_name(f"{stem}-residuals")),
    )
    tables = list(model_tables(results, stem))
    if chart and chart.numbers is not None:
        title, sample = "The numbers in the figure", results.sample
        tables.append(report_table(chart.name, title, chart.numbers, sample=sample, is_detail=True))
    said = [each for x in models for each in findings(analysis, x, _opening(results, x))]
    notes = [*shared_notes(results), *(ignored_links(study, analysis) if study else ())]
    said[:0] = _trimming(results) if said else []
    return ReportSection(results, said, chart, list(filter(None, diagnostics)), tables, notes)


def _opening(results: AnalysisResults, observed: Observed) -> str:
    fit, each, sample = observed.fit, results.analysis.each, results.sample
    # In the sentence itself, which may be copied without its heading.
    kind = "human and simulated " if all(sample) else "simulated " * bool(sample.simulated)
    return (
        f"{f'For {each} {fit.level}, the' if each else 'The'} model was fitted to "
        f"{observed.model.observations:,} observations of {fit.participants:,} {kind}"
        f"participant{'s' * (fit.participants > 1)}."
    )


def _trimming(results: AnalysisResults) -> list[str]:
    if not results.trimmed:
        return []
    # Rules on different measures may have had different numbers of rows to judge.
    totals = [0, *(each.of for each in results.trimmed)]
    counts = (
        f"{x.rows:,}{f' of {x.of:,} observations' * (x.of != before)} "
        f"({x.rows / max(x.of, 1):.1%}) for {x.reason}"
        for x, before in zip(results.trimmed, totals, strict=False)
    )
    return [f"Trimming left out {listed(counts)}."]
