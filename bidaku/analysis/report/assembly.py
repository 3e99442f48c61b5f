"""Fitting the declared analyses, and putting them together with the figures as a report."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from bidaku import __version__
from bidaku.analysis.declared.results import AnalysisResults, fit_analysis
from bidaku.analysis.exclusions import Dataset
from bidaku.analysis.figures.charts import Chart, file_stem
from bidaku.analysis.figures.overview import overview, undrawn_phases
from bidaku.analysis.report import outline
from bidaku.analysis.report.account import Account
from bidaku.analysis.report.columns import report_table
from bidaku.analysis.report.document.blocks import (
    Block,
    Document,
    Heading,
    Notice,
    Paragraph,
    Verbatim,
)
from bidaku.analysis.report.document.formats import document_files
from bidaku.analysis.report.document.page import as_html
from bidaku.analysis.report.methods.analyses import general_methods, model_methods
from bidaku.analysis.report.methods.links import real_delays
from bidaku.analysis.report.methods.sections import exclusion_rules, study_methods
from bidaku.analysis.report.r_script import CONVERTED, r_script
from bidaku.analysis.report.results.answer_counts import answer_tables, questionnaires
from bidaku.analysis.report.results.section import ReportSection, section_of
from bidaku.analysis.report.results.tables import codings
from bidaku.analysis.report.topics import Topic, topics_of
from bidaku.analysis.result import Files, ListedResult, Part
from bidaku.analysis.result_table import ResultTable
from bidaku.analysis.trial_structure import TIMED_OUT
from bidaku.analysis.trial_table import Sample, TrialTable
from bidaku.errors import UserError
from bidaku.study.settings.analyses import Analysis
from bidaku.study.versions import versions_label

_STEPS = 100
"""Progress counts each analysis as this many."""
_UNDECLARED = "No analysis was declared, so the report only describes the answers."
_UNREAD = (
    "The answers to the questions of “{}” are not summarised. That takes the study, and data that "
    "is not anonymous."
)
_IN_R = (
    "The script analysis.R repeats the exclusions and the models in R, without the correction for "
    "small samples."
)


@dataclass(frozen=True, eq=False, repr=False)
class Report(ListedResult):
    """A study's results section: its participants, figures, models and methods."""

    listing = "report-files.json"

    title: str
    origin: str
    sample: Sample
    declared: str
    missing: list[str]
    """What a complete report would have, and this one lacks."""
    questionnaires: Sequence[str]
    """A paragraph on the answers to each."""
    notes: Sequence[str]
    account: Account
    topics: list[Topic]
    figures: list[tuple[Chart, ResultTable | None]]
    sections: list[ReportSection]
    methods: Mapping[str, str]
    """Text under each heading, with a blank line between paragraphs."""
    references: Sequence[str]
    """Those that the study gives."""
    r_script: str
    converted: ResultTable | None
    """The trials for the R script to read, if they are not an export's."""

    def html(self) -> str:
        """Return the report as one page that needs no other file."""
        return as_html(self._document())

    def _document(self) -> Document:
        stamp = f"Simulated data: {self.sample}." * bool(self.sample.simulated)
        blocks = outline.with_references(list(self._blocks(stamp)), self.references)
        title = self.title + self.sample.warning
        return Document(title, self.origin, blocks, stamp)

    def _blocks(self, stamp: str) -> Iterator[Block]:
        if stamp:
            yield Notice(stamp, ["Model learners’ answers are no evidence about people."])
        found = list(outline.found(self.topics, self.sections))
        if found or self.figures:
            yield Heading("Findings")
            yield from found or map(Paragraph, self.descriptions)
        if self.missing:
            yield Notice(outline.MISSING, self.missing)
        yield Heading("Participants")
        yield from map(Paragraph, [self.account.summary, self.account.policy, *self.notes])
        yield from self.account.tables
        yield from map(Paragraph, self.questionnaires)
        for topic in self.topics:
            if topic.charts or topic.tables:
                yield Heading(topic.title)
                yield from topic.charts
                yield from topic.tables
        if self.figures:
            yield Heading("Answers in each phase")
            yield from (each for pair in self.figures for each in pair if each)
        yield Heading("Models")
        yield from outline.paragraphs(self.declared if self.sections else _UNDECLARED)
        yield from outline.models(self.sections)
        if self.r_script:
            yield from (Paragraph(_IN_R), Verbatim(self.r_script, "analysis.R"))
        yield Heading("Methods")
        for heading, text in self.methods.items():
            yield from (Heading(heading, 2), *outline.paragraphs(text))

    @property
    def descriptions(self) -> list[str]:
        """The means of each phase, which stand for the findings if no model has any."""
        return [f"{chart.title}. {chart.gist}" for chart, _ in self.figures if chart.gist]

    @property
    def tables(self) -> dict[str, ResultTable]:
        tables = [
            *self.account.tables,
            *(table for topic in self.topics for table in topic.tables),
            *(table for _, table in self.figures if table),
            *(table for section in self.sections for table in section.tables),
        ]
        return {table.name: table for table in tables}

    @property
    def charts(self) -> list[Chart]:
        """In the report's order, which begins with the outcome of each analysis."""
        return [block for block in self._blocks("") if isinstance(block, Chart)]

    def overview(self) -> list[Part]:
        parts: list[Part] = [f"{self.title}{self.sample.warning}\n{self.account.summary}"]
        parts += [" ".join(topic.findings) for topic in self.topics if topic.findings]
        for section in self.sections:
            analysis = section.results.analysis
            parts += [
                f"{analysis.name}: {analysis.formula}",
                *section.findings,
                *section.tables[:1],
            ]
        contents = f"The whole report has {len(self.tables)} tables and {len(self.charts)} figures"
        return [*parts, "\n".join([*self.missing, f"{contents}: save(folder) writes it."])]

    def iter_files(self) -> Files:
        # The figures come first, so that each is laid out once for all its formats.
        for chart in self.charts:
            yield from ((f"figures/{name}", content) for name, content in chart.files().items())
        yield from document_files(self._document(), "report").items()
        methods = "".join(f"{heading}. {text}\n\n" for heading, text in self.methods.items())
        yield "methods.txt", methods.encode()
        if self.r_script:
            yield "analysis.R", self.r_script.encode()
        yield from ((f"tables/{name}.csv", table.csv()) for name, table in self.tables.items())
        if self.converted:
            yield CONVERTED, self.converted.csv()


def report(
    data: Dataset | TrialTable,
    analyses: Sequence[Analysis] | None = None,
    *,
    by: Sequence[str] = (),
    declared: str = "",
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Report:
    """Write a study's results section: its participants, figures, models and methods.

    Parameters
    ----------
    data : Dataset
        What `load_data`, `read_dataset` or `simulate` returned.
    analyses : list of Analysis, optional
        The models to fit. By default, those that the study declares.
    by : list of str
        Item columns to group the figures of each phase by. By default, those with few levels.
    declared : str
        A sentence on when the analyses were fixed, which only the caller can know.
    progress : callable
        It is told how many steps are done, and out of how many.

    Returns
    -------
    Report
        Its `tables`, `charts` and `methods`. `save(folder)` writes what `bidaku analyze` does.

    Examples
    --------
    >>> data = bidaku.simulate(bidaku.load_study("triplet-stream"), 6, "tp", lapse=0.3)
    >>> "report.html" in bidaku.report(data).files()
    True
    """
    data = Dataset.of(data)
    if analyses is None:
        analyses = data.study.shared.analyses if data.study else ()
    total = _STEPS * max(1, len(analyses))

    def start_step(index: int) -> Callable[[float], None]:
        progress(_STEPS * index, total)
        return lambda share: progress(round(_STEPS * (index + share)), total)

    charts = overview(data.table, by)
    results = [fit_analysis(data.table, each, start_step(i)) for i, each in enumerate(analyses)]
    account = Account.of(data)
    topics = topics_of(data)
    own_charts = [chart for topic in topics for chart in topic.charts]
    taken = [each.name for each in (*charts, *own_charts)]
    taken += [table.name for topic in topics for table in topic.tables]
    taken += [table.name for table in account.tables]
    undrawn, forms = undrawn_phases(data.table, charts), questionnaires(data)
    topics += _unscored(data.table, undrawn, taken)
    sections = [section_of(each, taken, data.study) for each in results]
    progress(total, total)
    return Report(
        title=data.study.shared.title if data.study and data.is_export else data.source,
        origin=_origin(data),
        sample=data.table.sample,
        declared=declared,
        missing=[
            *undrawn.values(),
            *(_UNREAD.format(phase) for phase, told in forms.items() if not told),
            *_missing(data, account, results),
            *(lack for topic in topics for lack in topic.missing),
        ],
        questionnaires=list(filter(None, forms.values())),
        notes=list(_notes(data)),
        account=account,
        topics=topics,
        figures=[(chart, _numbers(chart)) for chart in charts],
        sections=sections,
        methods=_methods(data, account, topics, results, declared),
        references=data.study.shared.references if data.study else (),
        r_script=r_script(data, results) if results else "",
        converted=ResultTable("", "", data.table.frame) if results and not data.is_export else None,
    )


def _numbers(chart: Chart) -> ResultTable | None:
    if chart.numbers is None:
        return None
    name, title = f"{chart.name}-means", "The numbers in the figure"
    return report_table(name, title, chart.numbers, sample=chart.sample, is_detail=True)


def _notes(data: Dataset) -> Iterator[str]:
    yield from data.notes
    if data.study and data.is_export and data.source:
        yield "The methods describe the study given, which the trials were not checked against."
    if count := data.table.frame["phase"].str.endswith(TIMED_OUT).sum():
        why = "reached their time limit" if data.is_export else "have no answer"
        yield f"Trials that {why} ({count:,}) are not analysed."


def _origin(data: Dataset) -> str:
    name = data.study.name if data.study else ""
    number = f", {versions_label(data.versions)}" if data.versions else ""
    if not data.source:
        about = f"The study {name}{number}"
    else:
        about = f"The file {data.source}{number}{f', with the declarations of {name}' * bool(name)}"
    return f"{about}. {data.table.sample}. Made by bidaku {__version__}."


def _unscored(table: TrialTable, phases: Iterable[str], taken: list[str]) -> list[Topic]:
    stems: dict[str, str] = {}
    for phase in phases:
        taken.append(stems.setdefault(phase, file_stem(f"{phase}-answers", taken)))
    tables = list(answer_tables(table, stems))
    topic = Topic("Answers with no score", tables=tables, typed=[each.name for each in tables])
    return [topic] * bool(tables)


def _missing(data: Dataset, account: Account, results: Sequence[AnalysisResults]) -> Iterator[str]:
    if data.table.frame.empty:
        why = "Every run so far is left out, for the reasons below." * bool(len(data.runs))
        yield f"There are no answers to analyse. {why or 'Nobody has taken part.'}"
        return
    if account.shortfall:
        yield account.shortfall
    for each in results:
        if fitted := sum(fit.model is not None for fit in each.fits):
            if each.problems:
                part = "parts of it are" if fitted == len(each.fits) else "some of its models are"
                yield f"“{each.analysis.name}” is incomplete: {part} missing."
        else:
            yield f"“{each.analysis.name}” has no results. {each.problems[-1]}"


def _methods(
    data: Dataset,
    account: Account,
    topics: Sequence[Topic],
    results: Sequence[AnalysisResults],
    declared: str,
) -> dict[str, str]:
    ruled = (
        data.study.phases if data.study and data.is_export and not data.inclusion.flagged else ()
    )
    applied = [rule for name, rule in data.inclusion.exclusions.items() if name in data.runs]
    paragraphs = {"Participants": f"{account.summary} {exclusion_rules(ruled, applied)}".strip()}
    # A borrowed study says how to analyse somebody else's table, not how it was collected.
    if data.study and data.is_export:
        try:
            paragraphs |= study_methods(data.study)
        except UserError as error:
            paragraphs["Procedure"] = f"It cannot be described on this machine: {error}"
        paragraphs["Procedure"] = " ".join([paragraphs["Procedure"], *real_delays(data.table)])
    if data.history:
        paragraphs["Changes during data collection"] = data.history
    paragraphs |= {topic.title: topic.methods for topic in topics if topic.methods}
    if results:
        each = (model_methods(x.analysis, x.family, codings(x)) for x in results)
        said = [general_methods([x.family for x in results]), *each, declared]
        paragraphs["Analysis"] = "\n\n".join(filter(None, said))
    return paragraphs
